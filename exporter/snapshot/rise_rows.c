#include "snapshot/rise_rows.h"

#include <inttypes.h>

#include "rows/port.h"
#include "text.h"

#define RISE_DETAILS(row)                                                                          \
	{ LABEL("amount", LABEL_NUMBER, row, amount), .help = "By how much it rose." },            \
	{                                                                                          \
		LABEL("milliseconds", LABEL_NUMBER, row, milliseconds),                            \
			.help = "For how long it was watched."                                     \
	}

static const struct label rise_keys[] = {
	{ DEVICE_LABEL(rise_row) },
	{ PORT_LABEL(rise_row) },
	{ LABEL("counter", LABEL_TEXT, rise_row, counter), .privacy = PUBLIC,
	  .help = "The field of the ports table that rose." },
	{ 0 },
};

static const struct label rise_details[] = { RISE_DETAILS(rise_row), { 0 } };

const struct table rise_table = {
	.name = "rises",
	.help = "The error counters of each port that rose while they were watched.",
	.row_size = sizeof(struct rise_row),
	.most_rows = 200000,
	.keys = rise_keys,
	.details = rise_details,
};

static const struct label other_rise_keys[] = {
	{ LABEL("table", LABEL_TEXT, other_rise_row, table), .privacy = PUBLIC,
	  .help = "The table that has the counter." },
	{ DEVICE_LABEL(other_rise_row) },
	{ NODE_GUID_LABEL(other_rise_row) },
	{ PORT_LABEL(other_rise_row) },
	{ LABEL("other_keys", LABEL_TEXT, other_rise_row, other_keys), .privacy = PUBLIC,
	  .help = "The other keys of its row, such as an interface and a priority." },
	{ LABEL("counter", LABEL_TEXT, other_rise_row, counter), .privacy = PUBLIC,
	  .help = "The field that rose." },
	{ 0 },
};

static const struct label other_rise_details[] = { RISE_DETAILS(other_rise_row), { 0 } };

const struct table other_rise_table = {
	.name = "other_rises",
	.help = "The counters of other tables than the ports' that rose while they were watched.",
	.row_size = sizeof(struct other_rise_row),
	.most_rows = 600000,
	.keys = other_rise_keys,
	.details = other_rise_details,
};

const struct table *rise_table_for(const struct table *table)
{
	return table == &port_table ? &rise_table : &other_rise_table;
}

static void add_other_key(struct other_rise_row *rise, const struct label *key, const void *row)
{
	size_t used = strlen(rise->other_keys), room = sizeof(rise->other_keys) - used;
	const char *separator = used ? " " : "";
	char *end = rise->other_keys + used;

	if (label_is_text(key))
		text_format(end, room, "%s%s", separator, row_text(row, key));
	else if (key->kind == LABEL_INDEX)
		text_format(end, room, "%s%d", separator, row_index(row, key));
	else
		text_format(end, room, "%s%" PRIu64, separator, row_get(row, key->offset).value);
}

struct other_rise_row rise_keys_of(const struct table *table, const void *row, const char *counter)
{
	struct other_rise_row rise = { .port = NO_PORT };

	TEXT_COPY(rise.table, table->name);
	TEXT_COPY(rise.counter, counter);
	for (const struct label *key = table->keys; key->name; key++) {
		if (text_equal(key->name, "device"))
			TEXT_COPY(rise.device, row_text(row, key));
		else if (text_equal(key->name, "node_guid"))
			rise.node_guid = row_get(row, key->offset);
		else if (text_equal(key->name, "port"))
			rise.port = row_index(row, key);
		else
			add_other_key(&rise, key, row);
	}
	return rise;
}

static struct rise_row port_rise_keys_of(const struct port_row *port, const char *counter)
{
	struct rise_row rise = { .port = port->port };

	TEXT_COPY(rise.device, port->device);
	TEXT_COPY(rise.counter, counter);
	return rise;
}

void rise_add(struct rows *rows, const struct table *table, const void *row, const char *counter,
	      struct rise rise)
{
	struct reading milliseconds = reading_of(latest((int64_t)(rise.seconds * 1000 + 0.5), 1));

	if (table == &port_table) {
		struct rise_row *added = rows_add(rows, &rise_table);

		*added = port_rise_keys_of(row, counter);
		added->amount = reading_of(rise.amount);
		added->milliseconds = milliseconds;
	} else {
		struct other_rise_row *added = rows_add(rows, &other_rise_table);

		*added = rise_keys_of(table, row, counter);
		added->amount = reading_of(rise.amount);
		added->milliseconds = milliseconds;
	}
}

static struct rise rise_from(struct reading amount, struct reading milliseconds)
{
	if (!reading_known(amount) || !reading_known(milliseconds))
		return (struct rise){ 0 };
	return (struct rise){ amount.value, reading_quantity(milliseconds) / 1000 };
}

struct rise rise_find(const struct snapshot *snapshot, const struct table *table, const void *row,
		      const char *counter)
{
	if (table == &port_table) {
		struct rise_row like = port_rise_keys_of(row, counter);
		const struct rise_row *found = snapshot_find(snapshot, &rise_table, &like);

		if (found)
			return rise_from(found->amount, found->milliseconds);
	} else if (snapshot_view(snapshot, &other_rise_table).count) {
		struct other_rise_row like = rise_keys_of(table, row, counter);
		const struct other_rise_row *found =
			snapshot_find(snapshot, &other_rise_table, &like);

		if (found)
			return rise_from(found->amount, found->milliseconds);
	}
	return (struct rise){ 0 };
}
