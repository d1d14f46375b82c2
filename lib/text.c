#include "text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define NOT_A_CHARACTER UINT32_MAX

/* Decodes the UTF-8 character at `bytes`, and returns its length. An invalid byte has length 1. */
static size_t decode(const unsigned char *bytes, uint32_t *character)
{
	/* The least character that needs each length; a longer encoding than needed is invalid. */
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint32_t value;
	size_t length;

	if (bytes[0] < 0x80) {
		*character = bytes[0];
		return 1;
	}
	*character = NOT_A_CHARACTER;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 1;
	if (bytes[0] >= 0xf0)
		length = 4;
	else if (bytes[0] >= 0xe0)
		length = 3;
	else
		length = 2;
	value = bytes[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 1;
	*character = value;
	return length;
}

/* Control characters, those that break or reorder a line, and U+FFFD itself. */
static bool is_replaced(uint32_t c)
{
	if (c < 0x20)
		return c != '\t' && c != '\n';
	return (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffd || c == NOT_A_CHARACTER;
}

static const char *escape_of(enum text_style style, uint32_t character)
{
	static const char *const escapes[][128] = {
		[TEXT_LABEL] = { ['\\'] = "\\\\", ['"'] = "\\\"", ['\n'] = "\\n" },
		[TEXT_JSON] = { ['\\'] = "\\\\", ['"'] = "\\\"", ['\n'] = "\\n", ['\t'] = "\\t" },
		[TEXT_HTML] = { ['&'] = "&amp;",
				['<'] = "&lt;",
				['>'] = "&gt;",
				['"'] = "&quot;",
				['\''] = "&#39;" },
		[TEXT_LINE] = { ['\n'] = " ", ['\t'] = " " },
	};

	if (is_replaced(character))
		return REPLACEMENT;
	return character < 128 ? escapes[style][character] : NULL;
}

/* Most text is device names and numbers, which no style changes. */
static const char *skip_harmless(const char *text)
{
	while ((*text >= ']' && *text <= '~') || (*text >= '(' && *text <= ';') ||
	       (*text >= 'A' && *text <= 'Z'))
		text++;
	return text;
}

void text_escape(struct buffer *out, enum text_style style, const char *text)
{
	const char *plain = text;

	for (text = skip_harmless(text); *text; text = skip_harmless(text)) {
		uint32_t character;
		size_t length = decode((const unsigned char *)text, &character);
		const char *escape = escape_of(style, character);

		if (escape) {
			buffer_add(out, plain, text - plain);
			buffer_puts(out, escape);
			plain = text + length;
		}
		text += length;
	}
	buffer_add(out, plain, text - plain);
}

void text_quote(struct buffer *out, enum text_style style, const char *text)
{
	buffer_putc(out, '"');
	text_escape(out, style, text);
	buffer_putc(out, '"');
}

void text_wrap(struct buffer *out, const char *text, int indent, int width)
{
	struct buffer safe = { 0 };
	int column = indent;

	text_escape(&safe, TEXT_LINE, text);
	for (const char *word = buffer_string(&safe); *word; word += strspn(word, " ")) {
		int length = (int)strcspn(word, " ");

		if (column > indent && column + 1 + length > width) {
			buffer_printf(out, "\n%*s", indent, "");
			column = indent;
		}
		if (column > indent) {
			buffer_putc(out, ' ');
			column++;
		}
		buffer_add(out, word, length);
		column += length;
		word += length;
	}
	buffer_putc(out, '\n');
	buffer_free(&safe);
}

void text_canonicalize(char *text)
{
	char *to;

	while (*text >= ' ' && *text <= '~')
		text++;
	for (to = text; *text;) {
		uint32_t character;
		size_t length = decode((const unsigned char *)text, &character);

		if (is_replaced(character)) {
			*to++ = '\xff';
		} else {
			memmove(to, text, length);
			to += length;
		}
		text += length;
	}
	*to = '\0';
}

void text_copy(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	memcpy(to, from, length);
	to[length] = '\0';
}

void text_format(char *to, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(to, size, format, arguments);
	va_end(arguments);
}

void text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
}

/* Returns 16, which is too large for either base, if it is not a digit. */
static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	if (c >= 'a' && c <= 'f')
		return c - 'a' + 10;
	if (c >= 'A' && c <= 'F')
		return c - 'A' + 10;
	return 16;
}

const char *text_scan(const char *text, unsigned int base, uint64_t *value)
{
	const char *end = text;
	uint64_t sum = 0;

	for (;; end++) {
		unsigned int digit = digit_value(*end);

		if (digit >= base)
			break;
		if (__builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return NULL;
	}
	*value = sum;
	return end == text ? NULL : end;
}

bool text_number(const char *text, uint64_t *value)
{
	bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	const char *end = hex ? text_scan(text + 2, 16, value) : text_scan(text, 10, value);

	return end && !*end;
}

bool text_ends(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && text_equal(text + length - tail, suffix);
}

void text_list_add(struct buffer *list, const char *text)
{
	*(char **)buffer_push(list, sizeof(char *)) = xprintf("%s", text);
}

void text_list_free(struct buffer *list)
{
	for (size_t i = 0; i < text_list_count(list); i++)
		free(BUFFER_ITEMS(list, char *)[i]);
	buffer_free(list);
}
