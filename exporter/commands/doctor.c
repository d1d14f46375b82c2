/* The doctor command: one round of every collector, explained. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "checks/check.h"
#include "commands/commands.h"
#include "log.h"
#include "render/diagnosis.h"

static bool wants_colour(void)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(no_color && no_color[0]) &&
	       !(terminal && text_equal(terminal, "dumb"));
}

#define DETECTOR_OK 0
#define DETECTOR_PROBLEM 1
#define DETECTOR_UNKNOWN 2

/* A warning that does not count must not hide that something was not looked at. */
static int exit_status(const struct options *options, const struct snapshot *snapshot,
		       enum verdict verdict)
{
	if (verdict == VERDICT_WARNING && options->fail_on_critical)
		verdict = verdict_would_be_unknown(snapshot) ? VERDICT_UNKNOWN : VERDICT_OK;
	if (options->exit_codes == EXIT_CODES_NAGIOS)
		return verdict;
	if (verdict == VERDICT_OK)
		return DETECTOR_OK;
	return verdict == VERDICT_UNKNOWN ? DETECTOR_UNKNOWN : DETECTOR_PROBLEM;
}

int doctor_main(const struct options *options, const struct report *source)
{
	struct buffer out = { 0 }, storage = { 0 }, reason = { 0 };
	struct snapshot *snapshot;
	struct view findings;
	int status, error;

	/* The diagnosis says all that the log would, and its first line must be the first. */
	if (options->log_level != LOG_DEBUG)
		log_configure(LOG_ERROR, options->log_format);
	snapshot = source_snapshot(options, source);
	if (!snapshot)
		return exit_status(options, NULL, VERDICT_UNKNOWN);
	checks_run(snapshot);
	findings = findings_worst_first(snapshot, &storage);
	status = exit_status(options, snapshot, verdict_of(snapshot, findings, &reason));
	if (options->json)
		diagnosis_as_json(&out, snapshot, findings);
	else
		diagnosis_as_text(&out, snapshot, findings,
				  (struct text_options){ .colour = wants_colour(),
							 .verbose = options->verbose });
	error = buffer_write(&out, STDOUT_FILENO);
	if (error && error != -EPIPE)
		log_plainly("cannot write the output: %s", strerror(-error));

	buffer_free(&out);
	buffer_free(&storage);
	buffer_free(&reason);
	snapshot_free(snapshot);
	return status;
}
