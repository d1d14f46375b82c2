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

int doctor_main(const struct options *options, const struct report *source)
{
	struct buffer out = { 0 }, storage = { 0 }, reason = { 0 };
	struct snapshot *snapshot;
	struct view findings;
	enum verdict verdict;
	int error;

	/* The diagnosis says all that the log would, and its first line must be the first. */
	if (options->log_level != LOG_DEBUG)
		log_configure(LOG_ERROR, options->log_format);
	snapshot = source_snapshot(options, source);
	if (!snapshot)
		return VERDICT_UNKNOWN;
	checks_run(snapshot);
	findings = findings_worst_first(snapshot, &storage);
	verdict = verdict_of(snapshot, findings, &reason);
	if (options->json)
		diagnosis_as_json(&out, snapshot, findings);
	else
		diagnosis_as_text(&out, snapshot, findings, wants_colour());
	error = buffer_write(&out, STDOUT_FILENO);
	if (error && error != -EPIPE)
		log_plainly("cannot write the output: %s", strerror(-error));

	buffer_free(&out);
	buffer_free(&storage);
	buffer_free(&reason);
	snapshot_free(snapshot);
	if (verdict == VERDICT_WARNING && options->fail_on_critical)
		return VERDICT_OK;
	return verdict;
}
