/*
 * A stranger's JSON file as a series of tokens, within limits. YAJL does the parsing: it builds no
 * tree, which for a large fabric would take gigabytes, and it hands numbers over as their digits.
 */
#ifndef SNAPSHOT_JSON_H
#define SNAPSHOT_JSON_H

#include "buffer.h"

enum json_type {
	JSON_NULL,
	JSON_FALSE,
	JSON_TRUE,
	JSON_NUMBER,
	JSON_STRING,
	JSON_OBJECT, /* its start */
	JSON_ARRAY,
	JSON_KEY,
	JSON_END, /* of an object or an array */
};

struct json_token {
	enum json_type type;
	char *text;	    /* of a number, string or key, or else ""; the handler may change it */
	unsigned int depth; /* how many objects and arrays are around it */
};

/* Returns false to end the reading. */
typedef bool (*json_handler)(void *data, struct json_token *token);

struct json_limits {
	uint64_t bytes;
	uint64_t token_bytes; /* with the white space before it */
	unsigned int depth;
};

/* Returns false if the handler ended the reading, or else with the cause appended to `error`. */
bool json_read(int fd, const struct json_limits *limits, json_handler handler, void *data,
	       struct buffer *error);

#endif
