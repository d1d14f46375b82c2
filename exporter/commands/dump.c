/* The dump command: the metrics, once. */
#include <stdlib.h>

#include "checks/check.h"
#include "commands/commands.h"
#include "commands/output.h"
#include "render/render.h"

#define PIECE_SIZE 65536

struct dump {
	const struct snapshot *snapshot;
	const struct syntax *syntax;
};

static int write_metrics(const void *data, int fd)
{
	const struct dump *dump = data;
	struct buffer text = { 0 };
	struct renderer renderer;
	struct catalog catalog;
	int error = 0;

	catalog_init(&catalog, snapshot_config(dump->snapshot)->compat);
	renderer_init(&renderer, dump->syntax, &catalog, dump->snapshot);
	for (bool more = true; more && !error; text.length = 0) {
		more = renderer_fill(&renderer, &text, PIECE_SIZE);
		error = buffer_write(&text, fd);
	}
	buffer_free(&text);
	renderer_release(&renderer);
	catalog_release(&catalog);
	return error;
}

int dump_main(const struct options *options, const struct report *source)
{
	struct snapshot *snapshot = source_snapshot(options, source);
	struct dump dump = { snapshot, options->json ? &json_syntax : &prometheus_syntax };
	int status;

	if (!snapshot)
		return EXIT_FAILURE;
	checks_run(snapshot);
	status = output_write(options->output, write_metrics, &dump);
	snapshot_free(snapshot);
	return status;
}
