#include "shell.h"
#include "test.h"

static const struct {
	const char *name, *word;
} words[] = {
	{ "mlx5_0", "mlx5_0" },
	{ "ib0.8001", "ib0.8001" },
	{ "0000:3b:00.0", "0000:3b:00.0" },
	{ "a-b", "a-b" },
	{ "a b", "'a b'" },
	{ "a;reboot", "'a;reboot'" },
	{ "$(reboot)", "'$(reboot)'" },
	{ "a\"b", "'a\"b'" },
	{ "*", "'*'" },
	{ "~root", "'~root'" },
	{ "a=b", "'a=b'" },
	{ "", "NAME" },
	{ "-rf", "NAME" },
	{ "a'b", "NAME" },
	{ "a`b", "NAME" },
	{ "a\\", "NAME" },
	{ "a\nb", "NAME" },
	{ "\033[2J", "NAME" },
	{ "a\x7f", "NAME" },
	{ "caf\xc3\xa9", "NAME" },
};

TEST_EACH(a_name_is_one_word_of_a_command_or_is_left_out, words)
{
	struct shell_word word = shell_word(words[_i].name, "NAME");

	ck_assert_str_eq(word.text, words[_i].word);
}

TEST(a_long_name_never_loses_its_closing_quote)
{
	struct shell_word word;
	char name[sizeof(word.text)] = "";
	size_t longest = sizeof(word.text) - sizeof("''");

	memset(name, ';', longest);
	word = shell_word(name, "DEVICE");
	ck_assert_uint_eq(strlen(word.text), longest + 2);
	ck_assert(text_ends(word.text, ";'"));

	name[longest] = ';';
	word = shell_word(name, "DEVICE");
	ck_assert_str_eq(word.text, "DEVICE");
}
