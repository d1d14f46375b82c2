#include "checks/interface_evidence.h"

#include "checks/module_words.h"
#include "rows/ethernet.h"

struct words reason_in_words(const char *reason)
{
	struct words words;

	TEXT_COPY(words.text, reason);
	for (char *letter = words.text; *letter; letter++) {
		if (*letter == '_')
			*letter = ' ';
	}
	return words;
}

static struct view rows_for(const struct inspection *inspection, const struct table *table,
			    const struct finding_row *finding)
{
	return snapshot_select_port(inspection->snapshot, table, finding->device, finding->port);
}

static void cite_module(struct finding_row *finding, const struct module_row *row)
{
	struct buffer faults = { 0 };

	if (row->no_answer) {
		finding_cite(finding, "no module answers in the cage of %s", row->netdev);
		return;
	}
	describe_module_faults(&faults, &row->module, row->link_is_up);
	finding_cite(finding, "the module of %s is %s%s%s", row->netdev,
		     module_in_words(&row->module).text, faults.length ? ": " : "",
		     buffer_string(&faults));
	buffer_free(&faults);
}

void cite_down_interfaces(const struct inspection *inspection, struct finding_row *finding)
{
	FOR_EACH_ROW(ethernet_row, row, rows_for(inspection, &ethernet_table, finding)) {
		if (!row->down_reason[0])
			continue;
		finding_cite(finding, "the driver's reason for %s is \"%s%s%s\"", row->netdev,
			     reason_in_words(row->down_reason).text,
			     row->down_detail[0] ? ": " : "", row->down_detail);
	}

	/* The module is read less often, and one that was read with a link says nothing of now. */
	FOR_EACH_ROW(module_row, row, rows_for(inspection, &module_table, finding)) {
		if (!row->link_is_up)
			cite_module(finding, row);
	}
}

void cite_modules(const struct inspection *inspection, struct finding_row *finding)
{
	FOR_EACH_ROW(module_row, row, rows_for(inspection, &module_table, finding))
		cite_module(finding, row);
}
