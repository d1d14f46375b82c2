#include "exposition.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS

/* Table 3-7 of the Unicode standard: the well-formed sequences, by their first two bytes. */
static size_t sequence_length(const unsigned char *bytes)
{
	static const struct {
		unsigned char first[2], second[2], length;
	} forms[] = {
		{ { 0xc2, 0xdf }, { 0x80, 0xbf }, 2 }, { { 0xe0, 0xe0 }, { 0xa0, 0xbf }, 3 },
		{ { 0xe1, 0xec }, { 0x80, 0xbf }, 3 }, { { 0xed, 0xed }, { 0x80, 0x9f }, 3 },
		{ { 0xee, 0xef }, { 0x80, 0xbf }, 3 }, { { 0xf0, 0xf0 }, { 0x90, 0xbf }, 4 },
		{ { 0xf1, 0xf3 }, { 0x80, 0xbf }, 4 }, { { 0xf4, 0xf4 }, { 0x80, 0x8f }, 4 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (bytes[0] >= forms[i].first[0] && bytes[0] <= forms[i].first[1] &&
		    bytes[1] >= forms[i].second[0] && bytes[1] <= forms[i].second[1])
			return forms[i].length;
	}
	return 0;
}

bool is_utf8(const char *text)
{
	for (const unsigned char *bytes = (const unsigned char *)text; *bytes;) {
		size_t length = *bytes < 0x80 ? 1 : sequence_length(bytes);

		for (size_t i = 2; i < length; i++) {
			if (bytes[i] < 0x80 || bytes[i] > 0xbf)
				return false;
		}
		if (!length)
			return false;
		bytes += length;
	}
	return true;
}

/* Each skip_ function returns the text after the thing, or NULL if that is malformed. */
static char *skip_name(char *text)
{
	size_t length = strspn(text, NAME_CHARACTERS);

	return length && !strchr(DIGITS, text[0]) ? text + length : NULL;
}

static char *skip_label(char *text)
{
	text = skip_name(text);
	if (!text || !text_starts(text, "=\""))
		return NULL;
	for (text += 2; *text != '"'; text++) {
		if (!*text || (*text == '\\' && (!*++text || !strchr("\\\"n", *text))))
			return NULL;
	}
	return text + 1;
}

static char *skip_labels(char *text)
{
	if (*text != '{')
		return text;
	do
		text = skip_label(text + 1);
	while (text && *text == ',');
	return text && *text == '}' ? text + 1 : NULL;
}

static bool is_number(const char *text)
{
	size_t whole;

	if (text[0] == '-')
		text++;
	whole = strspn(text, DIGITS);
	if (whole && text[whole] == '.' && text[whole + 1])
		return !text[whole + 1 + strspn(text + whole + 1, DIGITS)];
	return whole && !text[whole];
}

struct exposition {
	struct buffer families, series; /* const char * */
	const char *family;
	bool typed;
};

static const char *read_help(struct exposition *exposition, char *name)
{
	char *end = skip_name(name);

	if (!end || *end != ' ' || !end[1] || strchr(end, '\\'))
		return "a HELP line is malformed";
	*end = '\0';
	buffer_add(&exposition->families, &name, sizeof(name));
	exposition->family = name;
	exposition->typed = false;
	return NULL;
}

/* Returns the text after the current family's name, or NULL if the line names another. */
static char *skip_family(const struct exposition *exposition, char *text)
{
	char *end = text + strspn(text, NAME_CHARACTERS);

	return strlen(exposition->family) == (size_t)(end - text) &&
			       text_starts(text, exposition->family) ?
		       end :
		       NULL;
}

static const char *read_type(struct exposition *exposition, char *name)
{
	const char *type = skip_family(exposition, name);

	if (!type || exposition->typed)
		return "a TYPE line does not follow its HELP line";
	exposition->typed = true;
	if (text_equal(type, " counter"))
		return text_ends(exposition->family, "_total") ? NULL : "a counter lacks _total";
	return text_equal(type, " gauge") ? NULL : "a type is unknown";
}

static const char *read_sample(struct exposition *exposition, char *line)
{
	char *end = skip_family(exposition, line);

	if (!end || !exposition->typed)
		return "a sample is outside its family";
	end = skip_labels(end);
	if (!end || *end != ' ' || !is_number(end + 1))
		return "a sample is malformed";
	*end = '\0';
	buffer_add(&exposition->series, &line, sizeof(line));
	return NULL;
}

static const char *read_lines(struct exposition *exposition, char *line)
{
	const char *fault = NULL;

	for (char *end; *line && !fault; line = end + 1) {
		end = strchr(line, '\n');
		if (!end)
			return "the last line has no newline";
		*end = '\0';
		if (text_starts(line, "# HELP "))
			fault = read_help(exposition, line + strlen("# HELP "));
		else if (text_starts(line, "# TYPE "))
			fault = read_type(exposition, line + strlen("# TYPE "));
		else
			fault = read_sample(exposition, line);
	}
	return fault;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool has_duplicate(const struct buffer *list)
{
	const char **strings = BUFFER_ITEMS(list, const char *);
	size_t count = BUFFER_COUNT(list, const char *);

	sort(strings, count, sizeof(*strings), compare_strings);
	for (size_t i = 1; i < count; i++) {
		if (text_equal(strings[i - 1], strings[i]))
			return true;
	}
	return false;
}

const char *exposition_fault(const char *text)
{
	struct exposition exposition = { .family = "" };
	char *copy = xprintf("%s", text);
	const char *fault = is_utf8(text) ? read_lines(&exposition, copy) : "it is not UTF-8";

	if (!fault && has_duplicate(&exposition.families))
		fault = "a family appears twice";
	if (!fault && has_duplicate(&exposition.series))
		fault = "a series appears twice";
	buffer_free(&exposition.families);
	buffer_free(&exposition.series);
	free(copy);
	return fault;
}

const char *render_all(struct buffer *out, const struct snapshot *snapshot,
		       const struct syntax *syntax, size_t piece)
{
	static struct catalog catalogs[2];
	bool compat = snapshot_config(snapshot)->compat, more;
	struct buffer part = { 0 };
	struct renderer renderer;

	if (!catalogs[compat].count)
		catalog_init(&catalogs[compat], compat);
	renderer_init(&renderer, syntax, &catalogs[compat], snapshot);
	do {
		part.length = 0;
		more = renderer_fill(&renderer, &part, piece);
		buffer_add(out, part.data, part.length);
	} while (more);
	renderer_release(&renderer);
	buffer_free(&part);
	return buffer_string(out);
}
