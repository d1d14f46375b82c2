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

void report_clear(struct report *report)
{
	memset(&report->outcome, 0, sizeof(report->outcome));
	rows_clear(&report->rows);
	report->targets.length = 0;
}

void report_free(struct report *report)
{
	rows_free(&report->rows);
	buffer_free(&report->targets);
}

void report_target(struct report *report, const char *device, int32_t port)
{
	struct target *target = buffer_push(&report->targets, sizeof(*target));

	TEXT_COPY(target->device, device);
	target->port = port;
}

void report_failure(struct report *report, const char *format, ...)
{
	va_list arguments;

	report->outcome.failed = true;
	va_start(arguments, format);
	vsnprintf(report->outcome.message, sizeof(report->outcome.message), format, arguments);
	va_end(arguments);
}

void report_unavailable(struct report *report, const char *reason, const char *format, ...)
{
	va_list arguments;

	TEXT_COPY(report->outcome.unavailable, reason);
	va_start(arguments, format);
	vsnprintf(report->outcome.message, sizeof(report->outcome.message), format, arguments);
	va_end(arguments);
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
