/* Text from devices, other hosts and users, made safe for wherever it is going. */
#ifndef TEXT_H
#define TEXT_H

#include "buffer.h"

/* Windows editors start a UTF-8 file with this. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum text_style {
	TEXT_LABEL, /* between the quotes of a Prometheus label or a logfmt value */
	TEXT_JSON,  /* between the quotes of a JSON string */
	TEXT_HTML,
	TEXT_LINE, /* part of one line on a terminal */
};

/*
 * Appends `text` as valid UTF-8. Invalid bytes, control characters other than tab and newline,
 * and characters that reorder a line become U+FFFD.
 */
void text_escape(struct buffer *out, enum text_style style, const char *text);

/* The same, between double quotes. */
void text_quote(struct buffer *out, enum text_style style, const char *text);

/* Appends it as TEXT_LINE, folded at `width`, and a newline. The cursor is at `indent` already. */
void text_wrap(struct buffer *out, const char *text, int indent, int width);

/* Rewrites `text` in place so that two texts that would print alike are equal. */
void text_canonicalize(char *text);

/* Copies as much as fits, and always terminates. */
void text_copy(char *to, size_t size, const char *from);
void text_format(char *to, size_t size, const char *format, ...) PRINTF(3);
#define TEXT_COPY(array, from) text_copy(array, sizeof(array), from)
#define TEXT_FORMAT(array, ...) text_format(array, sizeof(array), __VA_ARGS__)

/* Cuts white space off the end. */
void text_trim(char *text);

/*
 * Reads digits of base 10 or 16, with no sign, space or prefix. Returns the text after them, or
 * NULL if there are none or they overflow.
 */
const char *text_scan(const char *text, unsigned int base, uint64_t *value);

/* Whether all of `text` is a decimal number, or a hexadecimal one after "0x". */
bool text_number(const char *text, uint64_t *value);

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix);

/* A buffer as a list of texts, which holds a copy of each. */
void text_list_add(struct buffer *list, const char *text);
void text_list_free(struct buffer *list);

static inline size_t text_list_count(const struct buffer *list)
{
	return BUFFER_COUNT(list, char *);
}

static inline const char *text_list_at(const struct buffer *list, size_t index)
{
	return BUFFER_ITEMS(list, char *)[index];
}

#endif
