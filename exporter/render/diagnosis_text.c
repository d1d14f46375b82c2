#include "checks/check.h"
#include "render/diagnosis.h"
#include "render/finding_groups.h"
#include "render/sheets.h"

#define WIDTH 100
#define FIELD_INDENT 12
#define GAP 2

/* Without --verbose, a list ends after this many and says how many more there are. */
#define MOST_LISTED 8

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

struct page {
	struct buffer *out;
	const struct snapshot *snapshot;
	bool colour;
	bool verbose;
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

		if (width > *widest)
			*widest = width;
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

		if (column == 0)
			buffer_printf(out, "\n%*s", GAP, "");
		else
			buffer_printf(out, "%*s", (int)padding + GAP, "");
		padding = widths[column] - add_cell(out, text);
	}
	buffer_putc(out, '\n');
}

static void print_sheet(struct page *page, sheet_builder build)
{
	struct sheet sheet = { .is_brief = !page->verbose };

	build(&sheet, page->snapshot);
	if (!sheet_is_empty(&sheet)) {
		buffer_putc(page->out, '\n');
		styled(page, BOLD, sheet.title);
		print_cells(page->out, &sheet);
		if (sheet.n_left_out)
			buffer_printf(page->out, "  and %zu more; --verbose lists them\n",
				      sheet.n_left_out);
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

static void list_other_places(const struct page *page, struct buffer *out, struct view group)
{
	for (size_t i = 1; i < group.count; i++) {
		if (!page->verbose && i > MOST_LISTED) {
			buffer_printf(out, " and %zu more", group.count - i);
			return;
		}
		if (i > 1)
			buffer_puts(out, ", ");
		name_place(out, group.rows[i]);
	}
}

static void print_heading(struct page *page, const struct finding_row *finding)
{
	if (finding->severity == SEVERITY_INFO)
		styled(page, BOLD, severity_names[finding->severity]);
	else
		styled(page, colour_of((enum verdict)finding->severity),
		       severity_names[finding->severity]);
	buffer_printf(page->out, " %s: ", finding->check);
	text_escape(page->out, TEXT_LINE, finding->summary);
}

static const char *evidence_of(const struct finding_row *finding)
{
	return finding->evidence;
}

static const char *advice_of(const struct finding_row *finding)
{
	return finding->advice;
}

/* Prints the first's text, and the others' where it differs by more than their names. */
static void print_for_group(struct page *page, const char *name, struct view group,
			    const char *(*text_of)(const struct finding_row *finding))
{
	const struct finding_row *first = view_first(group);
	struct buffer line = { 0 };
	size_t differing = 0;

	print_field(page, name, text_of(first));
	for (size_t i = 1; i < group.count; i++) {
		const struct finding_row *other = group.rows[i];

		if (!says_something_else(page->snapshot, first, text_of(first), other,
					 text_of(other)))
			continue;
		differing++;
		if (!page->verbose && differing > MOST_LISTED)
			continue;
		line.length = 0;
		name_place(&line, other);
		buffer_printf(&line, ": %s", text_of(other));
		print_field(page, "", buffer_string(&line));
	}
	if (!page->verbose && differing > MOST_LISTED)
		buffer_printf(page->out, "%*sand %zu more; --verbose lists them\n", FIELD_INDENT,
			      "", differing - MOST_LISTED);
	buffer_free(&line);
}

static void print_in_full(struct page *page, struct view group)
{
	const struct finding_row *first = view_first(group);
	struct buffer others = { 0 };

	buffer_putc(page->out, '\n');
	print_heading(page, first);
	buffer_putc(page->out, '\n');
	list_other_places(page, &others, group);
	print_field(page, "Also on:", buffer_string(&others));
	print_for_group(page, "Evidence:", group, evidence_of);
	print_field(page, "Apps see:", first->symptom);
	print_for_group(page, "Try:", group, advice_of);
	buffer_free(&others);
}

static void print_in_one_line(struct page *page, struct view group)
{
	struct buffer others = { 0 };

	print_heading(page, view_first(group));
	list_other_places(page, &others, group);
	if (others.length) {
		buffer_puts(page->out, " Also on ");
		text_escape(page->out, TEXT_LINE, buffer_string(&others));
		buffer_putc(page->out, '.');
	}
	buffer_putc(page->out, '\n');
	buffer_free(&others);
}

/* Prints the groups of one check that are information. Returns how many it has taken. */
static size_t print_information(struct page *page, const struct view *groups, size_t count)
{
	const struct finding_row *first = view_first(groups[0]);
	size_t taken = 0;

	for (; taken < count; taken++) {
		const struct finding_row *finding = view_first(groups[taken]);

		if (finding->rank != first->rank)
			break;
		if (taken < MOST_LISTED)
			print_in_one_line(page, groups[taken]);
	}
	if (taken > MOST_LISTED)
		buffer_printf(page->out, "info %s: and %zu more; --verbose lists them\n",
			      first->check, taken - MOST_LISTED);
	return taken;
}

static void print_findings(struct page *page, struct view findings, bool is_healthy)
{
	struct finding_groups all;
	bool is_first_line = true;
	size_t count, next = 0;

	finding_groups_init(&all, page->snapshot, findings);
	count = BUFFER_COUNT(&all.views, struct view);
	while (next < count) {
		const struct view *group = &BUFFER_ITEMS(&all.views, struct view)[next];
		const struct finding_row *first = view_first(*group);

		if (page->verbose || first->severity > SEVERITY_INFO) {
			print_in_full(page, *group);
			next++;
		} else if (is_healthy && checks[first->rank]->is_everyday) {
			next++;
		} else {
			if (is_first_line)
				buffer_putc(page->out, '\n');
			is_first_line = false;
			next += print_information(page, group, count - next);
		}
	}
	finding_groups_release(&all);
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

static enum verdict print_verdict(struct page *page, struct view findings)
{
	struct buffer reason = { 0 };
	enum verdict verdict = verdict_of(page->snapshot, findings, &reason);

	styled(page, colour_of(verdict), verdict_names[verdict]);
	buffer_puts(page->out, ": ");
	text_escape(page->out, TEXT_LINE, buffer_string(&reason));
	buffer_putc(page->out, '\n');

	reason.length = 0;
	describe_origin(&reason, page->snapshot);
	if (reason.length) {
		text_escape(page->out, TEXT_LINE, buffer_string(&reason));
		buffer_putc(page->out, '\n');
	}
	buffer_free(&reason);
	return verdict;
}

/* An OK says these in its own line. */
static void print_caveats(struct page *page, enum verdict verdict)
{
	struct buffer gap = { 0 };

	if (verdict == VERDICT_OK || verdict == VERDICT_UNKNOWN)
		return;
	if (verdict_has_gaps(page->snapshot, &gap)) {
		buffer_puts(page->out, "\nNot checked: ");
		text_escape(page->out, TEXT_LINE, buffer_string(&gap));
		buffer_putc(page->out, '\n');
	}
	if (only_queried_managers(page->snapshot))
		buffer_puts(page->out,
			    "\nSeeing a rogue subnet manager takes --collector.sm.method=walk.\n");
	buffer_free(&gap);
}

/* A healthy host shows its ports, and beyond them only the tables that a flag has asked for. */
void diagnosis_as_text(struct buffer *out, const struct snapshot *snapshot, struct view findings,
		       struct text_options options)
{
	struct page page = { out, snapshot, options.colour, options.verbose };
	enum verdict verdict = print_verdict(&page, findings);
	bool in_full = options.verbose || verdict != VERDICT_OK;

	print_sheet(&page, sheet_of_ports);
	if (in_full || !only_queried_managers(snapshot))
		print_sheet(&page, sheet_of_managers);
	if (in_full)
		print_sheet(&page, sheet_of_owners);
	print_sheet(&page, sheet_of_cables);
	print_findings(&page, findings, verdict == VERDICT_OK);
	print_caveats(&page, verdict);
	if (options.verbose)
		print_skipped(&page, snapshot_view(snapshot, &skip_table));
}
