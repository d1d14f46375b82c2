/* Reads the file of lines. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "rig.h"

const struct verdict_traits verdicts[N_VERDICTS] = {
	[UNSUPPORTED] = { "unsupported", 0x0c, 0x14 },
	[BUSY] = { "busy", 0x01, 0x01 },
	[INVALID] = { "invalid", 0x1c, 0x1c },
	[SILENT] = { "silent", 0, 0 },
};

struct line *lines;
size_t n_lines;
static size_t line_number;

_Noreturn void fail(const char *problem, const char *what)
{
	fprintf(stderr, "mad_physical: line %zu: %s: %s\n", line_number, problem, what);
	abort();
}

/* Cuts off the next word, and drops its quotes. Returns NULL at the end or at a comment. */
static char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, " \t\n"), *in = word, *out = word;
	bool quoted = false;

	if (!*word || *word == '#')
		return NULL;
	for (; *in && (quoted || !isspace((unsigned char)*in)); in++) {
		if (*in == '"')
			quoted = !quoted;
		else
			*out++ = *in;
	}
	*rest = *in ? in + 1 : in;
	*out = '\0';
	if (quoted)
		fail("no closing quote", word);
	return word;
}

static const char *after(const char *word, const char *prefix)
{
	return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

/* A negative number comes back in two's complement. */
static uint64_t parse_number(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);

	if (end == text || *end)
		fail("not a number", text);
	return value;
}

static uint64_t parse_number_or_any(const char *text)
{
	return strcmp(text, "*") ? parse_number(text) : ANY;
}

static void set_bits(struct line *line, size_t offset, size_t size, uint64_t mask, uint64_t value)
{
	put(line->bytes + offset, size, (get(line->bytes + offset, size) & ~mask) | (value & mask));
	put(line->mask + offset, size, get(line->mask + offset, size) | mask);
}

static void parse_bytes(struct line *line, size_t offset, const char *hex)
{
	if (strlen(hex) % 2 || hex[strspn(hex, "0123456789abcdefABCDEF")] || offset > MOST_BYTES ||
	    strlen(hex) / 2 > MOST_BYTES - offset)
		fail("bad bytes", hex);
	for (; *hex; hex += 2)
		set_bits(line, offset++, 1, 0xff, strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16));
}

static void parse_text(struct line *line, const struct field *field, const char *text)
{
	if (strlen(text) > field->size)
		fail("too long", text);
	for (size_t i = 0; i < field->size; i++)
		set_bits(line, field->offset + i, 1, 0xff, *text ? *text++ : 0);
}

static void parse_numbers(struct line *line, const struct field *field, char *list)
{
	uint64_t mask;
	int shift;

	if (field->size > sizeof(mask))
		fail("text needs quotes", list);
	mask = field->mask ? field->mask : UINT64_MAX >> (64 - 8 * field->size);
	shift = __builtin_ctzll(mask);
	for (size_t i = 0; list; i++) {
		const char *text = strsep(&list, ",");
		uint64_t value = parse_number(text);

		if (i == field->count || (*text == '-' ? ~value : value) > mask >> shift)
			fail("does not fit", text);
		set_bits(line, field->offset + i * field->size, field->size, mask, value << shift);
	}
}

static void parse_item(struct line *line, const struct field *field, char *value, bool is_text)
{
	const char *name = strsep(&value, "=");

	if (!value) {
		for (line->verdict = UNSUPPORTED; line->verdict < N_VERDICTS; line->verdict++)
			if (!strcmp(name, verdicts[line->verdict].word))
				return;
		fail("unknown word", name);
	}
	while (field && field->name && strcmp(field->name, name))
		field++;
	if (*name == '@')
		parse_bytes(line, parse_number(name + 1), value);
	else if (!strcmp(name, "key"))
		line->key = parse_number(value);
	else if (!strcmp(name, "delay"))
		line->delay_ms = parse_number(value);
	else if (!field || !field->name)
		fail("unknown field", name);
	else if (is_text)
		parse_text(line, field, value);
	else
		parse_numbers(line, field, value);
}

/* Returns the subject's fields, if it has any. */
static const struct field *parse_subject(struct line *line, const char *name)
{
	static const char *const prefixes[N_SPACES] = { "smp:", "pma:", "vendor:", "register:" };

	for (const struct subject *s = subjects; s < subjects + n_subjects; s++) {
		if (strcmp(name, s->name))
			continue;
		line->space = s->space;
		line->id = s->id;
		line->page_mask = s->page_mask;
		line->page = s->page;
		return s->fields;
	}
	if (!strcmp(name, "registers"))
		name = "register:*";
	for (line->space = SMP; line->space < N_SPACES; line->space++) {
		if (after(name, prefixes[line->space])) {
			line->id = parse_number_or_any(after(name, prefixes[line->space]));
			return NULL;
		}
	}
	fail("unknown subject", name);
}

static void parse_line(char *rest)
{
	char *node = next_word(&rest), *index = next_word(&rest), *subject = next_word(&rest);
	struct line line = { .guid = ANY, .lid = ANY, .key = ANY, .verdict = ANSWER };
	const struct field *fields;

	if (!node)
		return;
	if (!subject)
		fail("too few words", node);
	if (after(node, "lid:"))
		line.lid = parse_number(after(node, "lid:"));
	else
		line.guid = parse_number_or_any(node);
	line.index = parse_number_or_any(index);
	line.bytes = calloc(2, MOST_BYTES);
	if (!line.bytes)
		fail("out of memory", node);
	line.mask = line.bytes + MOST_BYTES;
	fields = parse_subject(&line, subject);
	for (;;) {
		bool is_text = after(rest + strcspn(rest, "="), "=\"");
		char *item = next_word(&rest);

		if (!item)
			break;
		parse_item(&line, fields, item, is_text);
	}
	lines = reallocarray(lines, n_lines + 1, sizeof(line));
	if (!lines)
		fail("out of memory", node);
	lines[n_lines++] = line;
}

void load_if_changed(void)
{
	static struct stat seen;
	const char *path = getenv("MAD_PHYSICAL");
	char text[4096];
	struct stat info;
	FILE *file;

	if (!path)
		return;
	if (!stat(path, &info) && info.st_ino == seen.st_ino && info.st_size == seen.st_size &&
	    !memcmp(&info.st_mtim, &seen.st_mtim, sizeof(seen.st_mtim)))
		return;
	while (n_lines)
		free(lines[--n_lines].bytes);
	line_number = 0;
	file = fopen(path, "re");
	if (!file || fstat(fileno(file), &seen))
		fail(strerror(errno), path);
	while (fgets(text, sizeof(text), file)) {
		line_number++;
		parse_line(text);
	}
	fclose(file);
}
