#include "render/diagnosis.h"
#include "render/sheets.h"

#define WIDTH 100
#define FIELD_INDENT 12
#define GAP 2

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

struct page {
	struct buffer *out;
	bool colour;
};

static void styled(struct page *page, const char *style, const char *text)
{
	buffer_printf(page->out, "%s%s%s", page->colour ? style : "", text,
		      page->colour ? PLAIN : "");
}

static const char *colour_of(enum verdict verdict)
{
	static const char *const colours[] = { "\033[1;32m", "\033[1;33m", "\033[1;31m",
					       "\033[1;35m" };

	return colours[verdict];
}

/* Appends a cell, and returns how many characters it has. */
static size_t add_cell(struct buffer *out, const char *text)
{
	size_t start = out->length, width = 0;

	text_escape(out, TEXT_LINE, text);
	for (size_t i = start; i < out->length; i++)
		width += (out->data[i] & 0xc0) != 0x80;
	return width;
}

static void measure_columns(const struct sheet *sheet, size_t *widths)
{
	const char *text = sheet->cells.data;
	struct buffer scratch = { 0 };

	for (size_t i = 0; i < sheet->n_cells; i++, text += strlen(text) + 1) {
		size_t width = add_cell(&scratch, text), *widest = &widths[i % sheet->n_columns];

		*widest = width > *widest ? width : *widest;
	}
	buffer_free(&scratch);
}

static void print_cells(struct buffer *out, const struct sheet *sheet)
{
	size_t widths[MAX_SHEET_COLUMNS] = { 0 }, padding = 0;
	const char *text = sheet->cells.data;

	measure_columns(sheet, widths);
	for (size_t i = 0; i < sheet->n_cells; i++, text += strlen(text) + 1) {
		size_t column = i % sheet->n_columns;

		buffer_printf(out, "%s%*s", column ? "" : "\n", (int)(column ? padding : 0) + GAP,
			      "");
		padding = widths[column] - add_cell(out, text);
	}
	buffer_putc(out, '\n');
}

static void print_sheet(struct page *page, const struct snapshot *snapshot, sheet_builder build)
{
	struct sheet sheet = { 0 };

	build(&sheet, snapshot);
	if (!sheet_is_empty(&sheet)) {
		buffer_putc(page->out, '\n');
		styled(page, BOLD, sheet.title);
		print_cells(page->out, &sheet);
	}
	buffer_free(&sheet.cells);
}

/* Lines are not folded, so that a command can be copied and a message searched for. */
static void print_field(struct page *page, const char *name, const char *text)
{
	if (!text || !text[0])
		return;
	buffer_printf(page->out, "  %-*s", FIELD_INDENT - 2, name);
	text_escape(page->out, TEXT_LINE, text);
	buffer_putc(page->out, '\n');
}

/* Eight ports with the same remark need it explained once. */
static void print_finding(struct page *page, const struct finding_row *finding,
			  const struct finding_row *previous)
{
	if (previous && previous->severity == SEVERITY_INFO && previous->rank == finding->rank) {
		print_field(page, "Also:", finding->summary);
		return;
	}
	buffer_putc(page->out, '\n');
	styled(page, finding->severity ? colour_of((enum verdict)finding->severity) : BOLD,
	       severity_names[finding->severity]);
	buffer_printf(page->out, " %s: ", finding->check);
	text_escape(page->out, TEXT_LINE, finding->summary);
	buffer_putc(page->out, '\n');
	print_field(page, "Evidence:", finding->evidence);
	print_field(page, "Apps see:", finding->symptom);
	print_field(page, "Try:", finding->advice);
}

static void print_skipped(struct page *page, struct view skipped)
{
	struct buffer line = { 0 };

	if (skipped.count) {
		buffer_putc(page->out, '\n');
		styled(page, BOLD, "Skipped, or checked only in part");
		buffer_putc(page->out, '\n');
	}
	for (size_t i = 0; i < skipped.count; i++) {
		const struct skip_row *skip = skipped.rows[i];
		const struct skip_row *next = skipped.rows[i + 1 < skipped.count ? i + 1 : i];

		buffer_printf(&line, "%s%s", line.length ? ", " : "", skip->check);
		if (next != skip && text_equal(next->reason, skip->reason))
			continue;
		buffer_printf(&line, ": %s", skip->reason);
		buffer_puts(page->out, "  - ");
		text_wrap(page->out, buffer_string(&line), 4, WIDTH);
		line.length = 0;
	}
	buffer_free(&line);
}

static void print_verdict(struct page *page, const struct snapshot *snapshot, struct view findings)
{
	struct buffer reason = { 0 };
	enum verdict verdict = verdict_of(snapshot, findings, &reason);

	styled(page, colour_of(verdict), verdict_names[verdict]);
	buffer_puts(page->out, ": ");
	text_escape(page->out, TEXT_LINE, buffer_string(&reason));
	buffer_putc(page->out, '\n');

	reason.length = 0;
	describe_origin(&reason, snapshot);
	if (reason.length) {
		text_escape(page->out, TEXT_LINE, buffer_string(&reason));
		buffer_putc(page->out, '\n');
	}
	buffer_free(&reason);
}

void diagnosis_as_text(struct buffer *out, const struct snapshot *snapshot, struct view findings,
		       bool colour)
{
	static const sheet_builder sheets[] = { sheet_of_ports, sheet_of_managers, sheet_of_owners,
						sheet_of_cables };
	const struct finding_row *previous = NULL;
	struct page page = { out, colour };

	print_verdict(&page, snapshot, findings);
	for (size_t i = 0; i < ARRAY_SIZE(sheets); i++)
		print_sheet(&page, snapshot, sheets[i]);
	FOR_EACH_ROW(finding_row, finding, findings) {
		print_finding(&page, finding, previous);
		previous = finding;
	}
	print_skipped(&page, snapshot_view(snapshot, &skip_table));
}
