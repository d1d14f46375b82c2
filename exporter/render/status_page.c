#include "render/status_page.h"

#include <unistd.h>

#include "checks/verdict.h"
#include "render/sheets.h"
#include "snapshot/own_tables.h"
#include "version.h"

static const char head[] =
	"<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<link rel=\"icon\" href=\"data:,\">\n"
	"<style>\n"
	":root { color-scheme: light dark; --page: #fff; --text: #1c2128; --dim: #59636e;\n"
	"  --line: #d1d9e0; --ok: #1a7f37; --warning: #8a5a00; --critical: #c2202b; --link: "
	"#0758b8 }\n"
	"@media (prefers-color-scheme: dark) { :root { --page: #14181d; --text: #e4e9ef;\n"
	"  --dim: #9aa5b1; --line: #39424c; --ok: #4ac26b; --warning: #e3b341; --critical: "
	"#ff7b72;\n"
	"  --link: #6cb6ff } }\n"
	"body { background: var(--page); color: var(--text); font: 15px/1.45 system-ui, "
	"sans-serif;\n"
	"  max-width: 68rem; margin: 0 auto; padding: 1rem; overflow-wrap: break-word }\n"
	"h1 { font-size: 1.4rem; margin-bottom: 0 } h2 { font-size: 1.1rem; margin: 1.8rem 0 .4rem "
	"}\n"
	"a { color: var(--link) } th, dt, .dim { color: var(--dim); font-weight: normal }\n"
	".sheet { overflow-x: auto } table { border-collapse: collapse; width: 100% }\n"
	"th, td { text-align: left; vertical-align: top; padding: .25rem 1rem .25rem 0;\n"
	"  border-bottom: 1px solid var(--line) }\n"
	".note { border-left: 4px solid var(--tone); padding: .1rem .8rem; margin: .8rem 0 }\n"
	".note b { color: var(--tone) } .OK { --tone: var(--ok) } .info, .UNKNOWN { --tone: "
	"var(--dim) }\n"
	".warning, .WARNING { --tone: var(--warning) } .critical, .CRITICAL { --tone: "
	"var(--critical) }\n"
	"dl { display: grid; grid-template-columns: 6rem minmax(0, 1fr); margin: .3rem 0 }\n"
	"td { overflow-wrap: anywhere; min-width: 5.5rem }\n"
	"dd { margin: 0 } summary { cursor: pointer } code { font-size: .92em }\n"
	"</style>\n";

static void element(struct buffer *out, const char *tag, const char *text)
{
	buffer_printf(out, "<%s>", tag);
	text_escape(out, TEXT_HTML, text);
	buffer_printf(out, "</%s>", tag);
}

static void add_sheet(struct buffer *out, const struct snapshot *snapshot, sheet_builder build)
{
	struct sheet sheet = { 0 };
	const char *text;

	build(&sheet, snapshot);
	text = sheet.cells.data;
	if (!sheet_is_empty(&sheet)) {
		element(out, "h2", sheet.title);
		buffer_puts(out, "\n<div class=\"sheet\"><table>");
		for (size_t i = 0; i < sheet.n_cells; i++, text += strlen(text) + 1) {
			buffer_puts(out, i % sheet.n_columns ? "" : "\n<tr>");
			element(out, i < sheet.n_columns ? "th" : "td", text);
		}
		buffer_puts(out, "\n</table></div>\n");
	}
	buffer_free(&sheet.cells);
}

static void add_field(struct buffer *out, const char *name, const char *text)
{
	if (!text || !text[0])
		return;
	element(out, "dt", name);
	element(out, "dd", text);
}

/* Advice marks its commands with backquotes. */
static void add_advice(struct buffer *out, const struct finding_row *finding)
{
	char advice[sizeof(finding->advice)], *rest = advice;

	TEXT_COPY(advice, finding->advice);
	buffer_puts(out, "<dt>Try</dt><dd>");
	for (bool is_command = false; rest; is_command = !is_command) {
		const char *part = strsep(&rest, "`");

		if (is_command)
			element(out, "code", part);
		else
			text_escape(out, TEXT_HTML, part);
	}
	buffer_puts(out, "</dd>");
}

static void add_finding(struct buffer *out, const struct finding_row *finding)
{
	buffer_printf(out, "<details class=\"note %s\"%s><summary><b>%s</b> %s: ",
		      severity_names[finding->severity],
		      finding->severity > SEVERITY_INFO ? " open" : "",
		      severity_names[finding->severity], finding->check);
	text_escape(out, TEXT_HTML, finding->summary);
	buffer_puts(out, "</summary><dl>");
	add_field(out, "Evidence", finding->evidence);
	add_field(out, "Apps see", finding->symptom);
	add_advice(out, finding);
	buffer_puts(out, "</dl></details>\n");
}

static void add_heading(struct buffer *out, const struct snapshot *snapshot,
			const char *metrics_path)
{
	const struct origin_row *origin = view_first(snapshot_view(snapshot, &origin_table));
	char host[256] = "", title[300];
	struct buffer source = { 0 };

	if (origin)
		TEXT_COPY(host, origin->host);
	else
		gethostname(host, sizeof(host) - 1);
	TEXT_FORMAT(title, "RDMA health of %s", host);
	element(out, "title", title);
	element(out, "h1", title);
	buffer_puts(out, "\n<p class=\"dim\">" PROGRAM " " VERSION " &middot; <a href=\"");
	text_escape(out, TEXT_HTML, metrics_path);
	buffer_puts(out, "\">Metrics</a></p>\n");
	describe_origin(&source, snapshot);
	if (source.length)
		element(out, "p", buffer_string(&source));
	buffer_free(&source);
}

void status_page(struct buffer *out, const struct snapshot *snapshot, const char *metrics_path)
{
	static const sheet_builder sheets[] = { sheet_of_ports,	 sheet_of_managers,
						sheet_of_cables, sheet_of_resources,
						sheet_of_owners, sheet_of_collectors };
	struct buffer storage = { 0 }, reason = { 0 };
	struct view findings = findings_worst_first(snapshot, &storage);
	const char *verdict = verdict_names[verdict_of(snapshot, findings, &reason)];

	buffer_puts(out, head);
	add_heading(out, snapshot, metrics_path);
	buffer_printf(out, "<p class=\"note %s\"><b>%s</b> ", verdict, verdict);
	text_escape(out, TEXT_HTML, buffer_string(&reason));
	buffer_puts(out, findings.count ? "</p>\n<h2>Findings</h2>\n" : "</p>\n");
	FOR_EACH_ROW(finding_row, finding, findings)
		add_finding(out, finding);
	for (size_t i = 0; i < ARRAY_SIZE(sheets); i++)
		add_sheet(out, snapshot, sheets[i]);
	buffer_puts(out, "</html>\n");
	buffer_free(&storage);
	buffer_free(&reason);
}
