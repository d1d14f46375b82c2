/* The dump command. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checks/check.h"
#include "commands/commands.h"
#include "log.h"
#include "render/render.h"
#include "runtime/runtime.h"

#define PIECE_SIZE 65536

static int write_metrics(const struct options *options, const struct snapshot *snapshot, int fd)
{
	struct buffer text = { 0 };
	struct renderer renderer;
	struct catalog catalog;
	int error = 0;

	catalog_init(&catalog, options->config.compat);
	renderer_init(&renderer, options->json ? &json_syntax : &prometheus_syntax, &catalog,
		      snapshot);
	for (bool more = true; more && !error; text.length = 0) {
		more = renderer_fill(&renderer, &text, PIECE_SIZE);
		error = buffer_write(&text, fd);
	}
	buffer_free(&text);
	renderer_release(&renderer);
	catalog_release(&catalog);
	return error;
}

/* The mode that the file has, or that a new one would get: its reader is often another user. */
static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

/* The temporary name does not end in .prom, so the textfile collector never reads half a file. */
static int replace_file(const struct options *options, const struct snapshot *snapshot,
			const char *path)
{
	char *temporary = xprintf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int error = fd < 0 ? -errno : write_metrics(options, snapshot, fd);

	if (!error && (fchmod(fd, mode_for(path)) || fsync(fd) || rename(temporary, path)))
		error = -errno;
	if (fd >= 0) {
		close(fd);
		if (error)
			unlink(temporary);
	}
	free(temporary);
	return error;
}

/* Renaming over /dev/null, a pipe or a link would destroy it. */
static int write_file(const struct options *options, const struct snapshot *snapshot)
{
	struct stat status;
	char *real;
	int error, fd;

	if (stat(options->output, &status) || S_ISREG(status.st_mode)) {
		real = realpath(options->output, NULL);
		error = replace_file(options, snapshot, real ? real : options->output);
		free(real);
		return error;
	}
	fd = open(options->output, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = write_metrics(options, snapshot, fd);
	close(fd);
	return error;
}

int dump_main(const struct options *options)
{
	struct snapshot *snapshot = runtime_run_once(options);
	int error;

	if (!snapshot)
		return EXIT_FAILURE;
	checks_run(snapshot);
	error = options->output ? write_file(options, snapshot) :
				  write_metrics(options, snapshot, STDOUT_FILENO);
	if (error && error != -EPIPE)
		log_fatal("cannot write %s: %s", options->output ? options->output : "the output",
			  strerror(-error));
	snapshot_free(snapshot);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
