#include "access/mad/m_key.h"
#include "support/scratch.h"
#include "test.h"

static struct buffer error;

static bool read_key(const char *text, size_t length, uint64_t *key)
{
	scratch_write_bytes(text, length, "key");
	return m_key_read(&(struct config){ .m_key_file = scratch_path("key") }, key, &error);
}

TEST(without_a_file_the_key_is_zero)
{
	uint64_t key = 1;

	ck_assert(m_key_read(&(struct config){ 0 }, &key, &error));
	ck_assert_uint_eq(key, 0);
}

static const struct {
	const char *text;
	uint64_t key;
} keys[] = {
	{ "0x1234", 0x1234 },
	{ "0XFEDCBA9876543210\n", 0xfedcba9876543210 },
	{ "4660\n", 0x1234 },
	{ "0\n", 0 },
	{ "\xef\xbb\xbf# compute\r\n\t0x1234 # since May\r\n\r\n", 0x1234 },
};

TEST_EACH(a_key_is_taken_as_people_save_it, keys)
{
	uint64_t key;

	ck_assert(read_key(keys[_i].text, strlen(keys[_i].text), &key));
	ck_assert_uint_eq(key, keys[_i].key);
}

static const struct {
	const char *text;
	size_t length;
} bad_keys[] = {
	{ BYTES("") },
	{ BYTES("# 0x98765432\n") },
	{ BYTES("0x98765432\n0x1\n") },
	{ BYTES("m_key 0x98765432\n") },
	{ BYTES("0000000098765432\n") },
	{ BYTES("98765432ab\n") },
	{ BYTES("0x98765432987654329\n") },
	{ BYTES("0x98765432\0 1\n") },
};

TEST_EACH(a_doubtful_key_is_refused_without_being_shown, bad_keys)
{
	uint64_t key;

	ck_assert(!read_key(bad_keys[_i].text, bad_keys[_i].length, &key));
	assert_contains(buffer_string(&error), scratch_path("key"));
	assert_lacks(error.data, "98765432");
}
