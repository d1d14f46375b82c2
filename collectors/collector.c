#include "collector.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"

int target_compare(const void *a, const void *b)
{
	const struct target *left = a, *right = b;
	int difference = strverscmp(left->device, right->device);

	return difference ? difference : (left->port > right->port) - (left->port < right->port);
}

void output_clear(struct output *output)
{
	memset(&output->outcome, 0, sizeof(output->outcome));
	rows_clear(&output->rows);
	output->targets.length = 0;
}

void output_free(struct output *output)
{
	rows_free(&output->rows);
	buffer_free(&output->targets);
}

void output_target(struct output *output, const char *device, int32_t port)
{
	struct target *target = buffer_push(&output->targets, sizeof(*target));

	TEXT_COPY(target->device, device);
	target->port = port;
}

void output_failure(struct output *output, const char *format, ...)
{
	va_list arguments;

	output->outcome.failed = true;
	va_start(arguments, format);
	vsnprintf(output->outcome.message, sizeof(output->outcome.message), format, arguments);
	va_end(arguments);
}

void output_unavailable(struct output *output, const char *reason, const char *format, ...)
{
	va_list arguments;

	TEXT_COPY(output->outcome.unavailable, reason);
	va_start(arguments, format);
	vsnprintf(output->outcome.message, sizeof(output->outcome.message), format, arguments);
	va_end(arguments);
}

unsigned int collector_slices(const struct collector *collector, int64_t interval)
{
	return latest(earliest(collector->slices, interval / SECOND), 1);
}

bool collector_declares(const struct collector *collector, const struct table *table)
{
	for (size_t i = 0; i < MAX_TABLES; i++) {
		if (collector->tables[i] == table)
			return true;
	}
	return false;
}

/* Only declared tables leave the worker, so the rows of any other would vanish unnoticed. */
static void assert_declared(const struct collector *collector, const struct rows *rows)
{
	for (size_t i = 0; i < MAX_TABLES && rows->tables[i]; i++) {
		if (collector_declares(collector, rows->tables[i]))
			continue;
		fprintf(stderr, "the %s collector fills the table %s, which its .tables lacks\n",
			collector->name, rows->tables[i]->name);
		abort();
	}
}

void collector_list(const struct collector *collector, struct context *context,
		    struct output *output)
{
	collector->list(context, output);
	assert_declared(collector, &output->rows);
}

void collector_collect(const struct collector *collector, struct context *context,
		       const struct target *target, struct output *output)
{
	collector->collect(context, target, output);
	assert_declared(collector, &output->rows);
}

void *context_service(struct context *context, const struct service *service)
{
	size_t i = 0;

	while (context->services[i].service && context->services[i].service != service) {
		i++;
		assert(i < MAX_SERVICES);
	}
	if (!context->services[i].service) {
		context->services[i].service = service;
		context->services[i].state = xcalloc(1, service->size);
	}
	return context->services[i].state;
}

void context_release(struct context *context)
{
	for (size_t i = 0; i < MAX_SERVICES && context->services[i].service; i++) {
		if (context->services[i].service->release)
			context->services[i].service->release(context->services[i].state);
		free(context->services[i].state);
	}
	memset(context->services, 0, sizeof(context->services));
}
