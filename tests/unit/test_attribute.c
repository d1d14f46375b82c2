#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "access/sysfs/attribute.h"
#include "access/sysfs/files.h"
#include "access/sysfs/parse.h"
#include "support/scratch.h"
#include "test.h"

static struct reader reader;
static struct attribute attribute;

static struct reading read_value(void)
{
	if (!attribute_exists(&attribute))
		attribute_init(&attribute, scratch_root(), "file");
	return attribute_value(&reader, &attribute, parse_hw_counter);
}

/* A directory opens, but refuses every read, even root's. */
static void break_file(void)
{
	remove(scratch_path("file"));
	scratch_directory("file");
}

static void mend_file(const char *text)
{
	remove(scratch_path("file"));
	scratch_write(text, "file");
}

/* Tries every second, and returns how many reads reached the file. */
static uint32_t attempts_in(int64_t duration)
{
	reader.errors = 0;
	for (int64_t end = reader.now + duration; reader.now < end; reader.now += SECOND)
		read_value();
	return reader.errors;
}

TEST_TIMES(each_read_sees_the_current_value_with_or_without_a_spare_descriptor, 2)
{
	reader.spare_descriptors = _i;
	scratch_write("1000\n", "file");
	ck_assert_uint_eq(read_value().value, 1000);
	ck_assert_uint_eq(reader.spare_descriptors, 0);
	scratch_write("7\n", "file");
	ck_assert_uint_eq(read_value().value, 7);

	attribute_release(&reader, &attribute);
	ck_assert_uint_eq(reader.spare_descriptors, _i);
	ck_assert_uint_eq(reader.errors, 0);
}

TEST(a_missing_file_is_absent_and_no_error)
{
	assert_absent(read_value());
	ck_assert(!attribute_exists(&attribute));
	ck_assert_uint_eq(reader.errors, 0);
	ck_assert(!reader.lost_device);
}

static const struct {
	const char *text;
	size_t length;
	enum reading_state state;
} contents[] = {
	{ BYTES("12"), READING_OK },
	{ BYTES(""), READING_FAILED },
	{ BYTES("N/A (no PMA)\n"), READING_FAILED },
	{ BYTES("12\0x\n"), READING_FAILED },
	{ BYTES("18446744073709551615\n"), READING_ABSENT },
};

TEST_EACH(only_nonsense_counts_as_a_read_error, contents)
{
	scratch_write_bytes(contents[_i].text, contents[_i].length, "file");
	ck_assert_int_eq(read_value().state, contents[_i].state);
	ck_assert_uint_eq(reader.errors, contents[_i].state == READING_FAILED);
}

TEST(one_failure_does_not_cost_the_next_read)
{
	break_file();
	ck_assert_int_eq(read_value().state, READING_FAILED);
	mend_file("5\n");
	ck_assert_uint_eq(read_value().value, 5);
}

TEST(a_file_that_keeps_failing_is_left_alone_for_longer_and_longer)
{
	static const int pauses[] = { 5, 10, 20, 40, 80 };

	break_file();
	read_value();
	read_value();
	for (size_t i = 0; i < ARRAY_SIZE(pauses); i++) {
		reader.errors = 0;
		reader.now += pauses[i] * SECOND - 1;
		ck_assert_int_eq(read_value().state, READING_FAILED);
		ck_assert_uint_eq(reader.errors, 0);
		reader.now++;
		read_value();
		ck_assert_uint_eq(reader.errors, 1);
	}
}

TEST(a_file_that_never_worked_is_tried_hourly)
{
	break_file();
	attempts_in(3 * HOUR);
	ck_assert_uint_eq(attempts_in(4 * HOUR), 4);
}

TEST(a_file_that_used_to_work_is_tried_every_minute_and_comes_back)
{
	mend_file("1\n");
	read_value();
	break_file();
	attempts_in(10 * MINUTE);
	ck_assert_uint_eq(attempts_in(HOUR), 60);

	mend_file("2\n");
	reader.now += MINUTE;
	ck_assert_uint_eq(read_value().value, 2);
	break_file();
	ck_assert_uint_eq(attempts_in(2 * SECOND), 2);
}

TEST(losing_a_file_that_worked_means_that_the_device_has_gone)
{
	scratch_write("1\n", "file");
	read_value();
	unlink(scratch_path("file"));
	assert_absent(read_value());
	ck_assert(reader.lost_device);
}

TEST(a_watch_sees_a_new_subdirectory)
{
	struct watch watch = { 0 };

	ck_assert(!watch_start(&reader, &watch, scratch_root(), "ports"));
	scratch_directory("ports");
	ck_assert_int_eq(utimensat(AT_FDCWD, scratch_path("ports"), (struct timespec[2]){ 0 }, 0),
			 0);
	ck_assert(watch_start(&reader, &watch, scratch_root(), "ports"));
	ck_assert(!watch_changed(&reader, &watch));
	scratch_directory("ports/2");
	ck_assert(watch_changed(&reader, &watch));
	attribute_release(&reader, &watch.directory);
}

TEST(directories_are_listed_in_natural_order)
{
	struct listing listing = { 0 };

	scratch_directory("mlx5_10");
	scratch_directory("mlx5_2");
	scratch_directory("efa_0");
	ck_assert_int_eq(listing_read(&listing, "%s", scratch_root()), 0);
	ck_assert_uint_eq(listing.count, 3);
	ck_assert_str_eq(listing.entries[0].name, "efa_0");
	ck_assert_str_eq(listing.entries[1].name, "mlx5_2");
	ck_assert_str_eq(listing.entries[2].name, "mlx5_10");
	ck_assert_int_eq(listing_read(&listing, "%s", scratch_path("none")), -ENOENT);
	ck_assert_uint_eq(listing.count, 0);
	listing_free(&listing);
}
