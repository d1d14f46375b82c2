#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

#include "access/mad/discovery.h"
#include "access/mad/m_key.h"
#include "commands/commands.h"
#include "http/hasher.h"
#include "log.h"
#include "plan/plan.h"
#include "runtime/worker.h"
#include "snapshot/node_names.h"
#include "snapshot/tables.h"
#include "text.h"
#include "version.h"

#define LARGE_BLOCK (256 * 1024)

static bool check_directory(const char *flag, const char *path, struct buffer *error)
{
	struct stat status;
	int cause = 0;

	if (stat(path, &status))
		cause = errno;
	else if (!S_ISDIR(status.st_mode))
		cause = ENOTDIR;
	if (cause)
		buffer_printf(error, "--%s: %s: %s", flag, path, strerror(cause));
	return !cause;
}

/* Finds now what would otherwise fail later, in a worker. */
static bool check_host_files(const struct config *config, struct buffer *error)
{
	uint64_t m_key;

	return check_directory("path.sysfs", config->sysfs, error) &&
	       check_directory("path.procfs", config->procfs, error) &&
	       m_key_read(config, &m_key, error);
}

/* A mistake in a table stops every command at once, rather than losing a field some day. */
static void assert_sound_tables(void)
{
	struct buffer fault = { 0 };

	if (!saved_tables_are_sound(&fault)) {
		log_plainly("%s", buffer_string(&fault));
		abort();
	}
}

static int print_about(const struct options *options)
{
	struct buffer text = { 0 };
	int error;

	if (options->help)
		options_help(&text);
	else
		buffer_puts(&text, PROGRAM ", version " VERSION " (revision " REVISION ")\n");
	error = buffer_write(&text, STDOUT_FILENO);
	buffer_free(&text);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_command(struct options *options, const struct report *source)
{
	switch (options->command) {
	case COMMAND_DUMP:
		return dump_main(options, source);
	case COMMAND_DOCTOR:
		return doctor_main(options, source);
	case COMMAND_REPORT:
		return report_main(options, source);
	case COMMAND_TOPOLOGY:
		return topology_main(options, source);
	default:
		return serve_main(options, source);
	}
}

static int run(struct options *options, struct buffer *error)
{
	struct report *source = NULL;
	int status;

	assert_sound_tables();
	if (options->help || options->version)
		return print_about(options);
	if (!options->from && !check_host_files(&options->config, error))
		return EX_USAGE;
	if (!node_names_load(&options->config, NULL, error))
		return EX_USAGE;

	/* This comes before a report adds its own flags, which name another host's files. */
	if (!plans_load(&options->config, NULL, error))
		return EX_USAGE;
	if (options->from) {
		source = source_load(options, error);
		if (!source)
			return EX_USAGE;
	}
	log_configure(options->log_level, options->log_format);
	status = run_command(options, source);
	report_free(source);
	return status;
}

/*
 * glibc takes ever larger blocks from its heap once it has freed one, and seldom gives that heap
 * back. A sweep's rows are such blocks, so the size from which a block is mapped by itself is
 * fixed.
 */
static void return_large_blocks(const struct options *options)
{
	if (options->collectors[collector_find("fabric")].enabled)
		mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
}

int main(int argc, char **argv)
{
	const char *role = argc > 1 ? argv[1] : "";
	bool is_worker = text_equal(role, WORKER_ROLE);
	struct buffer error = { 0 };
	struct options options;
	int status = EX_USAGE;

	/* A child would be called "exe", after the link that started it. */
	prctl(PR_SET_NAME, PROGRAM);
	/* A closed pipe, or a limit on the size of files, is an error like any other. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (text_equal(role, DISCOVERY_ROLE))
		return discovery_main();
	if (text_equal(role, HASHER_ROLE))
		return hasher_main();

	if (options_parse(&options, argv + (argc > 0) + is_worker, &error)) {
		return_large_blocks(&options);
		status = is_worker ? worker_main(&options) : run(&options, &error);
	}
	if (error.length)
		log_plainly("%s", buffer_string(&error));
	buffer_free(&error);
	options_release(&options);
	return status;
}
