#include "port/hw_counters.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "access/sysfs/files.h"
#include "access/sysfs/parse.h"
#include "text.h"

/*
 * The kernel caches a directory's values for `lifespan`, but mlx5 arms that cache only when its
 * first counter is read. Until then each file costs up to three firmware commands.
 */
#define PRIMES_THE_CACHE "rx_write_requests"

/* Room for the number that tells apart two files with one metric name. */
#define SUFFIX_SIZE 8

static bool is_small_or_digit(unsigned char c)
{
	return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

void hw_counter_name(char *name, size_t size, const char *file)
{
	unsigned char previous = '\0';
	size_t length = 0;

	for (; *file && length + 2 < size; previous = *file++) {
		unsigned char c = *file;

		if (c >= 'A' && c <= 'Z') {
			if (is_small_or_digit(previous))
				name[length++] = '_';
			name[length++] = (char)tolower(c);
		} else if (is_small_or_digit(c)) {
			name[length++] = (char)c;
		} else if (!length || name[length - 1] != '_') {
			name[length++] = '_';
		}
	}
	name[length] = '\0';
}

const struct hw_counter *hw_counters_find(const struct hw_counters *set, const char *name)
{
	for (size_t i = 0; i < set->count; i++) {
		if (text_equal(set->counters[i].name, name))
			return &set->counters[i];
	}
	return NULL;
}

static void add_counter(struct hw_counters *set, const char *directory, const char *file)
{
	struct hw_counter *counter = &set->counters[set->count];
	char plain[sizeof(counter->name) - SUFFIX_SIZE];

	hw_counter_name(plain, sizeof(plain), file);
	TEXT_COPY(counter->name, plain);
	for (unsigned int n = 2; hw_counters_find(set, counter->name); n++)
		TEXT_FORMAT(counter->name, "%s_%u", plain, n);
	attribute_init(&counter->attribute, directory, file);
	set->count++;
}

/* A file that is already spelt like its metric goes before any other that would take the name. */
static int turn_of(const char *file)
{
	char name[FIELD_SIZE(struct hw_counter, name)];

	if (text_equal(file, "lifespan"))
		return -1;
	if (text_ends(file, PRIMES_THE_CACHE))
		return 0;
	hw_counter_name(name, sizeof(name), file);
	return text_equal(name, file) ? 1 : 2;
}

bool hw_counters_plan(struct reader *reader, struct hw_counters *set, const char *directory)
{
	struct listing files = { 0 };
	char path[PATH_MAX];

	if (!watch_start(reader, &set->watch, directory, "hw_counters"))
		return false;
	TEXT_FORMAT(path, "%s/hw_counters", directory);
	if (listing_read(&files, "%s", path))
		reader->errors++;
	set->counters = xcalloc(files.count, sizeof(*set->counters));
	for (int turn = 0; turn <= 2; turn++) {
		for (size_t i = 0; i < files.count; i++) {
			if (turn_of(files.entries[i].name) == turn)
				add_counter(set, path, files.entries[i].name);
		}
	}
	listing_free(&files);
	return true;
}

void hw_counters_release(struct reader *reader, struct hw_counters *set)
{
	for (size_t i = 0; i < set->count; i++)
		attribute_release(reader, &set->counters[i].attribute);
	attribute_release(reader, &set->watch.directory);
	free(set->counters);
	*set = (struct hw_counters){ 0 };
}

void hw_counters_read(struct reader *reader, struct hw_counters *set, const char *device,
		      int32_t port, struct rows *rows)
{
	for (size_t i = 0; i < set->count; i++) {
		struct hw_counter *counter = &set->counters[i];
		struct hw_counter_row *row;

		counter->value = attribute_value(reader, &counter->attribute, parse_hw_counter);
		if (!reading_known(counter->value))
			continue;
		row = rows_add(rows, port == NO_PORT ? &device_hw_table : &port_hw_table);
		TEXT_COPY(row->device, device);
		row->port = port;
		memcpy(row->name, counter->name, sizeof(row->name));
		row->value = counter->value;
	}
}
