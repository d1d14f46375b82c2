#include "support/run.h"

#include <stdio.h>

#include "support/clock.h"
#include "support/exposition.h"
#include "support/scratch.h"
#include "support/umad.h"
#include "test.h"

struct run run = {
	.config = { .shard = { 0, 1 },
		    .topology_interval = 10 * MINUTE,
		    .max_objects = 1000,
		    .max_owners = 100,
		    .task_threshold = 2 * MINUTE },
	.timeout = 25 * SECOND,
};

static void keep(struct output *output)
{
	if (output->outcome.message[0] || output->outcome.truncated || output->outcome.look_again)
		run.outcome = output->outcome;
	for (size_t i = 0; i < MAX_TABLES && output->rows.tables[i]; i++) {
		const struct table *table = output->rows.tables[i];
		const struct buffer *rows = &output->rows.data[i];

		for (size_t at = 0; at < rows->length; at += table->row_size)
			memcpy(rows_add(snapshot_own_rows(run.snapshot), table), rows->data + at,
			       table->row_size);
	}
}

static void run_jobs(const struct collector *collector, struct context *context)
{
	struct output listing = { 0 }, output = { 0 };

	collector_list(collector, context, &listing);
	keep(&listing);
	for (size_t i = 0; i < BUFFER_COUNT(&listing.targets, struct target); i++) {
		context->deadline = clock_now() + run.timeout;
		collector_collect(collector, context,
				  &BUFFER_ITEMS(&listing.targets, struct target)[i], &output);
		keep(&output);
		output_clear(&output);
	}
	output_free(&listing);
	output_free(&output);
}

int64_t run_collector(const char *name)
{
	static struct context context = { .config = &run.config };
	const struct collector *collector = collectors[collector_find(name)];
	int64_t started;

	snapshot_free(run.snapshot);
	run.snapshot = snapshot_new(&run.config);
	kernel.sent.length = run.text.length = 0;
	run.config.sysfs = run.config.procfs = run.config.pod_logs = scratch_root();
	run.outcome = (struct outcome){ 0 };
	context.round++;
	context.interval = collector->interval;
	context.must_give_way = run.must_give_way;
	clock_advance(collector->interval / collector_slices(collector, collector->interval));
	started = clock_now();
	run_jobs(collector, &context);

	snapshot_seal(run.snapshot);
	render_all(&run.text, run.snapshot, &prometheus_syntax, SIZE_MAX);
	ck_assert_pstr_eq(exposition_fault(run.text.data), NULL);
	ck_assert_int_eq(kernel.open_ports, 0);
	return clock_now() - started;
}

const char *series(const char *format, ...)
{
	static char value[64];
	char start[512] = "\n";
	const char *line, *space;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(start + 1, sizeof(start) - 1, format, arguments);
	va_end(arguments);
	line = strstr(run.text.data, start);
	if (!line)
		return "none";
	space = memrchr(line, ' ', strcspn(line + 1, "\n"));
	TEXT_FORMAT(value, "%.*s", (int)strcspn(space + 1, "\n"), space + 1);
	return value;
}

size_t count_series(const char *start)
{
	size_t found = 0;

	for (const char *line = run.text.data; *line; line = strchr(line, '\n') + 1)
		found += text_starts(line, start);
	return found;
}
