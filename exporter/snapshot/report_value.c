#include "snapshot/report_value.h"

#include "text.h"

#define A_READING "a whole number below 2^64, null or \"failed\""

static bool read_unsigned(const struct json_token *token, uint64_t most, uint64_t *value)
{
	return token->type == JSON_NUMBER && text_number(token->text, value) && *value <= most;
}

/* A text that is too long is cut, as a collector would have cut it. */
static const char *store_text(const struct schema_field *field, char *to, struct json_token *token)
{
	if (token->type != JSON_STRING)
		return "a string";
	text_canonicalize(token->text);
	text_copy(to, field->size, token->text);
	return NULL;
}

/* A name that only a later version knows stays 0, which means unknown. */
static const char *store_enum(const struct schema_field *field, char *to,
			      const struct json_token *token)
{
	if (token->type != JSON_STRING)
		return "a string";
	*to = 0;
	for (size_t i = 0; field->label->names[i]; i++) {
		if (text_equal(field->label->names[i], token->text))
			*to = (char)i;
	}
	return NULL;
}

static const char *store_flag(char *to, const struct json_token *token)
{
	if (token->type != JSON_TRUE && token->type != JSON_FALSE)
		return "true or false";
	*to = token->type == JSON_TRUE;
	return NULL;
}

static const char *store_index(char *to, const struct json_token *token)
{
	int32_t index = -1;
	uint64_t value;

	if (read_unsigned(token, INT32_MAX, &value))
		index = (int32_t)value;
	else if (token->type != JSON_NULL)
		return "a whole number below 2^31, or null";
	memcpy(to, &index, sizeof(index));
	return NULL;
}

static bool read_number(const struct schema_field *field, const struct json_token *token,
			struct reading *reading)
{
	bool negative = token->text[0] == '-';
	uint64_t value;

	if (token->type != JSON_NUMBER || !text_number(token->text + negative, &value))
		return false;
	if (negative && !(field->column && field->column->is_signed))
		return false;
	reading->value = value;
	reading->negative = negative && value;
	return true;
}

static const char *store_reading(const struct schema_field *field, struct reading *reading,
				 const struct json_token *token)
{
	uint64_t guid;

	*reading = (struct reading){ 0 };
	if (token->type == JSON_NULL)
		return NULL;
	if (token->type == JSON_STRING && text_equal(token->text, "failed")) {
		reading->state = READING_FAILED;
		return NULL;
	}
	if (field->kind == LABEL_GUID) {
		if (token->type != JSON_STRING || !text_starts(token->text, "0x") ||
		    !text_number(token->text, &guid))
			return "a GUID such as \"0x0002c90300a1b2c0\", null or \"failed\"";
		*reading = reading_of(guid);
		return NULL;
	}

	/* Its members follow, and value_store_object() stores them. */
	if (token->type == JSON_OBJECT)
		return NULL;
	if (!read_number(field, token, reading))
		return A_READING;
	reading->state = READING_OK;
	return NULL;
}

const char *value_store(const struct schema_field *field, void *row, struct json_token *token)
{
	char *to = (char *)row + field->offset;

	switch (field->kind) {
	case LABEL_TEXT:
		return store_text(field, to, token);
	case LABEL_ENUM:
		return store_enum(field, to, token);
	case LABEL_FLAG:
		return store_flag(to, token);
	case LABEL_INDEX:
		return store_index(to, token);
	default:
		return store_reading(field, row_reading(row, field->offset), token);
	}
}

const char *value_take_member(struct reading_object *object, const struct schema_field *field,
			      const char *key, const struct json_token *token)
{
	uint64_t shift;

	if (text_equal(key, "value")) {
		object->has_value = read_number(field, token, &object->reading);
		if (!object->has_value)
			return "a whole number below 2^64 as its value";
	} else if (text_equal(key, "shift")) {
		if (!read_unsigned(token, MAX_SHIFT, &shift))
			return "a shift from 0 to 63";
		object->reading.shift = shift;
	} else if (text_equal(key, "full")) {
		if (token->type != JSON_TRUE && token->type != JSON_FALSE)
			return "true or false for full";
		object->full = token->type == JSON_TRUE;
	}
	return NULL;
}

const char *value_store_object(const struct schema_field *field, void *row,
			       const struct reading_object *object)
{
	struct reading *reading = row_reading(row, field->offset);

	if (!object->has_value)
		return "an object with a value";
	*reading = object->reading;
	reading->state = object->full ? READING_AT_CEILING : READING_OK;
	return NULL;
}
