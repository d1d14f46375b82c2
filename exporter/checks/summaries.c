#include "checks/summaries.h"

#include "checks/finding.h"
#include "text.h"

struct uplink_row {
	struct reading node_guid;
	char subnet[SUBNET_NAME_SIZE];
	struct reading uplinks, active_uplinks;
} PACKED;

static const struct label uplink_keys[] = {
	{ NODE_GUID_LABEL(uplink_row) },
	{ SUBNET_LABEL(uplink_row) },
	{ 0 },
};

static const struct column uplink_columns[] = {
	{ GAUGE("uplinks", uplink_row, uplinks),
	  .help = "Cables from this switch to a higher tier that are up, were within a week, or "
		  "are "
		  "planned. Switches of the top tier have no series." },
	{ GAUGE("active_uplinks", uplink_row, active_uplinks),
	  .help = "Those of its uplinks that are active." },
	{ 0 },
};

const struct table uplink_table = {
	.name = "uplinks",
	.help = "The uplinks of each switch of this shard that answers.",
	.prefix = "rdma_fabric_switch_",
	.row_size = sizeof(struct uplink_row),
	.keys = uplink_keys,
	.groups = { { uplink_columns } },
};

struct outage_row {
	char subject[FIELD_SIZE(struct finding_row, subject)];
	char subnet[SUBNET_NAME_SIZE];
	char summary[FIELD_SIZE(struct finding_row, summary)];
	struct reading info;
} PACKED;

static const struct label outage_keys[] = {
	{ LABEL("subject", LABEL_TEXT, outage_row, subject), .privacy = PUBLIC,
	  .help = "That of its switch_down finding." },
	{ SUBNET_LABEL(outage_row) },
	{ LABEL("summary", LABEL_TEXT, outage_row, summary), .privacy = PUBLIC,
	  .help = "The finding's sentence." },
	{ 0 },
};

static const struct column outage_columns[] = {
	{ GAUGE("outage_info", outage_row, info),
	  .help = "What went down with a switch that does not answer, in words; always 1." },
	{ 0 },
};

const struct table outage_table = {
	.name = "outages",
	.help = "The effects of each dead switch, for its alert to print.",
	.prefix = "rdma_fabric_switch_",
	.row_size = sizeof(struct outage_row),
	.keys = outage_keys,
	.groups = { { outage_columns } },
};

static void add_outages(struct rows *rows)
{
	const struct buffer *findings = rows_of(rows, &finding_table);

	for (size_t i = 0; i < BUFFER_COUNT(findings, struct finding_row); i++) {
		const struct finding_row *finding = &BUFFER_ITEMS(findings, struct finding_row)[i];
		struct outage_row *row;

		if (!text_equal(finding->check, "switch_down"))
			continue;
		row = rows_add(rows, &outage_table);
		TEXT_COPY(row->subject, finding->subject);
		TEXT_COPY(row->subnet, finding->subnet);
		TEXT_COPY(row->summary, finding->summary);
		row->info = reading_of(1);
	}
}

void summaries_add(struct rows *rows, const struct graph *graph)
{
	add_outages(rows);
	FOR_EACH_NODE(node, graph) {
		struct uplink_row *row;

		if (!node->uplinks || !node->in_shard || !node->row ||
		    node->row->presence != NODE_ANSWERS)
			continue;
		row = rows_add(rows, &uplink_table);
		row->node_guid = node->guid;
		TEXT_COPY(row->subnet, node->subnet);
		row->uplinks = reading_of(node->uplinks);
		row->active_uplinks = reading_of(node->active_uplinks);
	}
}
