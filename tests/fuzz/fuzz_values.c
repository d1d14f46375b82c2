/* The contents and the name of a sysfs file, and any text on its way to any output. */
#include <inttypes.h>

#include "access/sysfs/parse.h"
#include "fuzz.h"
#include "port/hw_counters.h"

static void check_parsers(const char *text)
{
	static const value_parser parsers[] = {
		parse_decimal,	  parse_hex,	    parse_state,      parse_rate,
		parse_width,	  parse_is_sm,	    parse_guid,	      parse_gid,
		parse_hw_counter, parse_pcie_speed, parse_pcie_width, parse_lifespan,
	};

	for (size_t i = 0; i < ARRAY_SIZE(parsers); i++) {
		uint64_t first = 0, second = UINT64_MAX;
		int error = parsers[i](text, &first);

		assert(!error || error == -EINVAL || error == -ENODATA);
		assert(parsers[i](text, &second) == error);
		assert(error || first == second);
	}
}

static void check_against_libc(const char *text)
{
	bool digits = text[0] && !text[strspn(text, "0123456789")];
	uint64_t ours, theirs;
	char printed[20];

	errno = 0;
	theirs = strtoull(text, NULL, 10);
	if (digits && !errno)
		assert(!parse_decimal(text, &ours) && ours == theirs);
	else
		assert(parse_decimal(text, &ours) == -EINVAL);

	if (parse_guid(text, &ours))
		return;
	TEXT_FORMAT(printed, "%04" PRIx64 ":%04" PRIx64 ":%04" PRIx64 ":%04" PRIx64, ours >> 48,
		    ours >> 32 & 0xffff, ours >> 16 & 0xffff, ours & 0xffff);
	assert(!strcasecmp(printed, text));
}

static bool stays_between_quotes(const char *text, const char *escapes)
{
	for (; *text; text++) {
		if (*text == '"' || (*text == '\\' && (!*++text || !strchr(escapes, *text))))
			return false;
	}
	return true;
}

static void check_escaping(const char *text, const char *canonical, enum text_style style)
{
	static const char *const forbidden[] = { [TEXT_LABEL] = "\n",
						 [TEXT_JSON] = "\n\t",
						 [TEXT_HTML] = "<>\"'",
						 [TEXT_LINE] = "\n\t" };
	struct buffer out = { 0 }, again = { 0 };

	text_escape(&out, style, text);
	assert(is_utf8(buffer_string(&out)) && !strpbrk(out.data, forbidden[style]));
	for (const unsigned char *c = (unsigned char *)out.data; *c; c++)
		assert((*c >= ' ' && *c != 0x7f) || *c == '\t' || *c == '\n');
	if (style == TEXT_LABEL || style == TEXT_JSON)
		assert(stays_between_quotes(out.data, style == TEXT_JSON ? "\\\"nt" : "\\\"n"));

	text_escape(&again, style, canonical);
	assert(text_equal(buffer_string(&again), out.data));
	buffer_free(&out);
	buffer_free(&again);
}

static void check_counter_name(const char *file)
{
	char name[24], again[sizeof(name) + 1];

	hw_counter_name(name, sizeof(name), file);
	assert(!name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] && !strstr(name, "__"));
	assert(!name[0] == !file[0]);
	hw_counter_name(again, sizeof(again), name);
	assert(text_equal(name, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = input_text((struct input){ data, size }), *canonical = xprintf("%s", text);

	check_parsers(text);
	check_against_libc(text);
	check_counter_name(text);
	text_canonicalize(canonical);
	for (enum text_style style = TEXT_LABEL; style <= TEXT_LINE; style++)
		check_escaping(text, canonical, style);
	free(text);
	free(canonical);
	return 0;
}
