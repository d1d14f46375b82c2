#include "render/diagnosis.h"

static void json_member(struct buffer *out, const char *before, const char *key, const char *text)
{
	buffer_printf(out, "%s\"%s\": ", before, key);
	text_quote(out, TEXT_JSON, text);
}

/* The first six members are rdma_finding's labels, and like them are "" where they do not apply. */
void diagnosis_as_json(struct buffer *out, const struct snapshot *snapshot, struct view findings)
{
	const char *opening = "\n  {";
	struct buffer reason = { 0 };

	buffer_puts(out, "{\"findings\": [");
	FOR_EACH_ROW(finding_row, finding, findings) {
		char port[16] = "";

		if (finding->port >= 0)
			TEXT_FORMAT(port, "%d", finding->port);
		json_member(out, opening, "check", finding->check);
		json_member(out, ", ", "severity", severity_names[finding->severity]);
		json_member(out, ", ", "device", finding->device);
		json_member(out, ", ", "port", port);
		json_member(out, ", ", "subnet", finding->subnet);
		json_member(out, ", ", "subject", finding->subject);
		json_member(out, ", ", "summary", finding->summary);
		json_member(out, ", ", "evidence", finding->evidence);
		json_member(out, ", ", "advice", finding->advice);
		buffer_putc(out, '}');
		opening = ",\n  {";
	}
	buffer_puts(out, "\n], \"skipped\": [");
	opening = "\n  {";
	FOR_EACH_ROW(skip_row, skip, snapshot_view(snapshot, &skip_table)) {
		json_member(out, opening, "check", skip->check);
		json_member(out, ", ", "reason", skip->reason);
		buffer_putc(out, '}');
		opening = ",\n  {";
	}
	json_member(out, "\n], ", "verdict",
		    verdict_names[verdict_of(snapshot, findings, &reason)]);
	json_member(out, ", ", "reason", buffer_string(&reason));
	buffer_puts(out, "}\n");
	buffer_free(&reason);
}
