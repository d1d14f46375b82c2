#include "snapshot/json.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

#include "text.h"

#define CHUNK_SIZE 65536

struct reader {
	const struct json_limits *limits;
	json_handler handler;
	void *data;
	struct buffer *error;
	struct buffer text;
	unsigned int depth;
	uint64_t position;	   /* of the chunk that is being parsed */
	uint64_t since_last_token; /* bytes, in whole chunks */
	bool any_token;
};

static int hand_over(struct reader *reader, enum json_type type, const void *bytes, size_t length)
{
	struct json_token token = { .type = type, .depth = reader->depth };

	reader->text.length = 0;
	buffer_add(&reader->text, bytes, length);

	/* A NUL would hide what follows it, so it becomes a byte that prints as U+FFFD. */
	for (size_t i = 0; i < length; i++) {
		if (!reader->text.data[i])
			reader->text.data[i] = '\xff';
	}
	token.text = buffer_string(&reader->text);
	reader->since_last_token = 0;
	reader->any_token = true;
	return reader->handler(reader->data, &token);
}

static int on_null(void *reader)
{
	return hand_over(reader, JSON_NULL, "", 0);
}

static int on_boolean(void *reader, int value)
{
	return hand_over(reader, value ? JSON_TRUE : JSON_FALSE, "", 0);
}

static int on_number(void *reader, const char *digits, size_t length)
{
	return hand_over(reader, JSON_NUMBER, digits, length);
}

static int on_string(void *reader, const unsigned char *bytes, size_t length)
{
	return hand_over(reader, JSON_STRING, bytes, length);
}

static int on_key(void *reader, const unsigned char *bytes, size_t length)
{
	return hand_over(reader, JSON_KEY, bytes, length);
}

static int enter(struct reader *reader, enum json_type type)
{
	int go_on;

	if (reader->depth == reader->limits->depth) {
		buffer_printf(reader->error, "it is nested more than %u deep",
			      reader->limits->depth);
		return false;
	}
	go_on = hand_over(reader, type, "", 0);
	reader->depth++;
	return go_on;
}

static int on_object(void *reader)
{
	return enter(reader, JSON_OBJECT);
}

static int on_array(void *reader)
{
	return enter(reader, JSON_ARRAY);
}

static int on_end(void *data)
{
	struct reader *reader = data;

	reader->depth--;
	return hand_over(reader, JSON_END, "", 0);
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_end,
	.yajl_start_array = on_array,
	.yajl_end_array = on_end,
};

static bool refuse_size(struct reader *reader)
{
	buffer_printf(reader->error, "it is larger than the limit of %" PRIu64 " MiB",
		      reader->limits->bytes >> 20);
	return false;
}

static void explain_syntax(struct reader *reader, yajl_handle parser)
{
	char *message = (char *)yajl_get_error(parser, 0, NULL, 0);

	text_trim(message);
	buffer_printf(reader->error, "it is not JSON in UTF-8 near byte %" PRIu64 " (%s)",
		      reader->position + yajl_get_bytes_consumed(parser), message);
	yajl_free_error(parser, (unsigned char *)message);
}

static bool parse_chunk(struct reader *reader, yajl_handle parser, const char *bytes, size_t length)
{
	size_t mark = strlen(BYTE_ORDER_MARK);
	yajl_status status;

	if (reader->position + length > reader->limits->bytes)
		return refuse_size(reader);
	if (!reader->position && length >= mark && !memcmp(bytes, BYTE_ORDER_MARK, mark)) {
		reader->position = mark;
		bytes += mark;
		length -= mark;
	}
	reader->since_last_token += length;
	status = yajl_parse(parser, (const unsigned char *)bytes, length);
	if (status == yajl_status_error)
		explain_syntax(reader, parser);
	if (status != yajl_status_ok)
		return false;
	reader->position += length;

	/* The library goes over an unfinished token again with each chunk. */
	if (reader->since_last_token <= reader->limits->token_bytes)
		return true;
	buffer_printf(reader->error,
		      "a value or a blank near byte %" PRIu64
		      " is longer than the limit of %" PRIu64 " MiB",
		      reader->position, reader->limits->token_bytes >> 20);
	return false;
}

static bool finish(struct reader *reader, yajl_handle parser)
{
	yajl_status status = yajl_complete_parse(parser);

	if (status == yajl_status_error && !reader->any_token)
		buffer_puts(reader->error, "it is empty, or cut short");
	else if (status == yajl_status_error)
		buffer_printf(reader->error, "it is cut short after %" PRIu64 " bytes",
			      reader->position);
	return status == yajl_status_ok;
}

/* Fills the chunk even from a pipe that trickles. Returns its length or a negative errno. */
static ssize_t read_chunk(int fd, char *chunk)
{
	ssize_t filled = 0;

	while (filled < CHUNK_SIZE) {
		ssize_t length = read(fd, chunk + filled, CHUNK_SIZE - filled);

		if (length < 0)
			return -errno;
		if (length == 0)
			break;
		filled += length;
	}
	return filled;
}

static bool parse_file(struct reader *reader, yajl_handle parser, int fd)
{
	char chunk[CHUNK_SIZE];
	struct stat status;

	if (!fstat(fd, &status) && (uint64_t)status.st_size > reader->limits->bytes)
		return refuse_size(reader);
	for (;;) {
		ssize_t length = read_chunk(fd, chunk);

		if (length < 0) {
			buffer_puts(reader->error, strerror((int)-length));
			return false;
		}
		if (length == 0)
			return finish(reader, parser);
		if (!parse_chunk(reader, parser, chunk, length))
			return false;
	}
}

bool json_read(int fd, const struct json_limits *limits, json_handler handler, void *data,
	       struct buffer *error)
{
	struct reader reader = {
		.limits = limits, .handler = handler, .data = data, .error = error
	};
	yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
	bool good = parse_file(&reader, parser, fd);

	yajl_free(parser);
	buffer_free(&reader.text);
	return good;
}
