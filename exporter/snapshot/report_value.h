/* One value of a report, checked and stored in its row. */
#ifndef SNAPSHOT_REPORT_VALUE_H
#define SNAPSHOT_REPORT_VALUE_H

#include "schema.h"
#include "snapshot/json.h"

/* A reading that is written as an object, while its members arrive. It starts zeroed. */
struct reading_object {
	struct reading reading;
	bool has_value;
	bool full;
};

/* Each returns NULL, or what was expected instead. */
const char *value_store(const struct schema_field *field, void *row, struct json_token *token);
const char *value_take_member(struct reading_object *object, const struct schema_field *field,
			      const char *key, const struct json_token *token);
const char *value_store_object(const struct schema_field *field, void *row,
			       const struct reading_object *object);

#endif
