/*
 * A stranger's report, through its flags and the checks to every output, and then written and read
 * again. The length of the input chooses between doctor's view and the server's.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "checks/check.h"
#include "cli/saved_flags.h"
#include "fuzz.h"
#include "render/diagnosis.h"
#include "render/status_page.h"

struct judged {
	struct options options;
	struct report *report;
	struct snapshot *snapshot; /* NULL if the report was refused */
};

static int empty_file(void)
{
	int fd = memfd_create("report", 0);

	assert(fd >= 0);
	return fd;
}

/* Reads the file from its start, and closes it. */
static void judge(struct judged *judged, int fd, bool as_doctor)
{
	static char *const arguments[] = { "doctor", "--from=-", NULL };
	struct options *options = &judged->options;
	struct buffer error = { 0 };
	bool parsed = options_parse(options, as_doctor ? arguments : arguments + 1, &error);

	assert(parsed);
	lseek(fd, 0, SEEK_SET);
	judged->report = report_read(fd, &error);
	judged->snapshot = NULL;
	close(fd);
	if (judged->report && saved_flags_adopt(options, judged->report, &error)) {
		judged->snapshot =
			report_snapshot(judged->report, &options->config, options_enabled(options));
		checks_run(judged->snapshot);
	}
	assert(!judged->snapshot == (error.length > 0));
	buffer_free(&error);
}

static void release(struct judged *judged)
{
	snapshot_free(judged->snapshot);
	options_release(&judged->options);
	report_free(judged->report);
}

static void check_text(struct buffer *out)
{
	const char *text = buffer_string(out);

	assert(strlen(text) == out->length && is_utf8(text) && !strpbrk(text, "\033\r\b"));
	out->length = 0;
}

static void check_outputs(struct snapshot *snapshot)
{
	struct buffer out = { 0 }, storage = { 0 };
	struct view findings = findings_worst_first(snapshot, &storage);

	if (snapshot_config(snapshot)->diagnosing) {
		diagnosis_as_text(&out, snapshot, findings, (struct text_options){ 0 });
		check_text(&out);
		diagnosis_as_text(&out, snapshot, findings,
				  (struct text_options){ .verbose = true });
		check_text(&out);
		diagnosis_as_json(&out, snapshot, findings);
		check_text(&out);
	} else {
		status_page(&out, snapshot, "/metrics");
		assert(!strstr(buffer_string(&out), "<script"));
		check_text(&out);
		check_rendering(snapshot);
	}
	buffer_free(&out);
	buffer_free(&storage);
}

/* Returns the file that `report --from` would write. */
static int copy_of(const struct judged *judged, bool anonymous)
{
	struct report_contents contents = { judged->snapshot, judged->report->origin };
	int fd = empty_file(), error;

	if (anonymous) {
		contents.anonymizer = anonymizer_new(contents.snapshot, &contents.origin);
		saved_flags_list(&judged->options, judged->report, contents.anonymizer,
				 &contents.flags);
		text_list_free(&contents.flags);
		anonymizer_settle(contents.anonymizer);
	}
	saved_flags_list(&judged->options, judged->report, contents.anonymizer, &contents.flags);
	error = report_write(&contents, fd);
	assert(!error);
	text_list_free(&contents.flags);
	anonymizer_free(contents.anonymizer);
	return fd;
}

static void check_copy(const struct judged *original, bool anonymous)
{
	struct view before = snapshot_view(original->snapshot, &finding_table), after;
	struct judged copy;

	judge(&copy, copy_of(original, anonymous), original->options.config.diagnosing);
	assert(copy.snapshot);
	after = snapshot_view(copy.snapshot, &finding_table);
	assert(after.count == before.count);
	for (size_t i = 0; i < before.count; i++) {
		const struct finding_row *old = before.rows[i], *new = after.rows[i];

		assert(text_equal(new->check, old->check) && new->severity == old->severity);
		assert(anonymous || text_equal(new->summary, old->summary));
		assert(anonymous || text_equal(new->evidence, old->evidence));
	}
	release(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = empty_file();
	ssize_t written = write(fd, data, size);
	struct judged judged;

	assert(written == (ssize_t)size);
	judge(&judged, fd, size % 2);
	if (judged.snapshot) {
		check_outputs(judged.snapshot);
		check_copy(&judged, false);
		check_copy(&judged, true);
	}
	release(&judged);
	return 0;
}
