#include "adapter/temperatures.h"

#include <errno.h>
#include <limits.h>

#include "access/refusals.h"
#include "rows/adapter.h"
#include "text.h"

/* In thousandths of a degree. Outside this range a figure is a code, such as mlx5's for below 0. */
#define COLDEST (-60000)
#define HOTTEST 200000

/* The most rounds for which a sensor that refuses to be read is left alone. */
#define MOST_SKIPPED_ROUNDS 59

/* `stem` is the path of the sensor's files, less the end of their names. */
static struct reading read_millidegrees(const char *stem, const char *ending)
{
	char text[32];
	uint64_t size;
	int error = FILE_TEXT(text, "%s_%s", stem, ending);
	bool is_negative = text[0] == '-';

	if (error && error != -ENOENT)
		return (struct reading){ .state = READING_FAILED };
	if (!text_number(is_negative ? text + 1 : text, &size))
		return (struct reading){ 0 };
	if (is_negative && size <= -COLDEST)
		return reading_of_signed(-(int64_t)size);
	if (!is_negative && size <= HOTTEST)
		return reading_of(size);
	return (struct reading){ 0 };
}

/* `max` is only a warning on bnxt_en and ice, so it does not stand in for a missing `crit`. */
static struct reading read_limit(const char *stem)
{
	struct reading limit = read_millidegrees(stem, "crit");

	if (!reading_positive(limit))
		limit = read_millidegrees(stem, "emergency");
	if (!reading_positive(limit))
		return (struct reading){ 0 };
	return limit;
}

static bool is_taken(struct rows *rows, const char *sensor)
{
	const struct buffer *made = rows_of(rows, &temperature_table);

	for (size_t i = 0; i < BUFFER_COUNT(made, struct temperature_row); i++) {
		if (text_equal(BUFFER_ITEMS(made, struct temperature_row)[i].sensor, sensor))
			return true;
	}
	return false;
}

/* `name` is as temp1. */
static void add_sensor(struct adapter *adapter, const char *directory, const char *name,
		       struct rows *rows)
{
	struct refusal *refusal = refusal_of(&adapter->attachments, name, 0);
	struct temperature_row row = { 0 };
	char stem[PATH_MAX];

	if (refusal_skips_round(refusal))
		return;
	TEXT_FORMAT(stem, "%s/%s", directory, name);
	row.temperature = read_millidegrees(stem, "input");
	refusal_record(refusal, row.temperature.state == READING_FAILED, MOST_SKIPPED_ROUNDS);

	/* The sensor of a cage reads exactly 0 when that is empty, or holds passive copper. */
	if (!reading_known(row.temperature) || row.temperature.value == 0)
		return;
	row.limit = read_limit(stem);
	TEXT_COPY(row.device, adapter->name);
	FILE_TEXT(row.sensor, "%s_label", stem);
	if (!row.sensor[0] || is_taken(rows, row.sensor))
		TEXT_COPY(row.sensor, name);
	*(struct temperature_row *)rows_add(rows, &temperature_table) = row;
}

static void add_chip(struct context *context, struct adapter *adapter, const char *chip,
		     struct rows *rows)
{
	struct listing files = { .prefix = "temp" };
	char directory[PATH_MAX], name[SENSOR_NAME_SIZE];

	TEXT_FORMAT(directory, "%s/device/hwmon/%s", adapter->path, chip);
	listing_read(&files, "%s", directory);
	for (size_t i = 0; i < files.count && clock_now() < context->deadline; i++) {
		if (!text_ends(files.entries[i].name, "_input"))
			continue;
		TEXT_COPY(name, files.entries[i].name);
		name[strcspn(name, "_")] = '\0';
		add_sensor(adapter, directory, name, rows);
	}
	listing_free(&files);
}

void temperatures_add(struct context *context, struct adapter *adapter, struct rows *rows)
{
	struct listing chips = { .prefix = "hwmon" };

	listing_read(&chips, "%s/device/hwmon", adapter->path);
	for (size_t i = 0; i < chips.count; i++)
		add_chip(context, adapter, chips.entries[i].name, rows);
	listing_free(&chips);
}
