#include "render/sheets.h"

#include <inttypes.h>

#include "checks/managers.h"
#include "checks/neighbors.h"
#include "checks/ports.h"
#include "rows/address.h"
#include "rows/connection.h"
#include "rows/pod.h"
#include "rows/resource.h"
#include "rows/sm.h"
#include "snapshot/own_tables.h"
#include "text.h"

#define MOST_OWNERS 10
#define MOST_FUNCTIONS 8

#define MANAGER_HEADINGS "Host|State|Priority|LID|Port GUID|Seen from"

static void port_cell(struct sheet *sheet, const char *device, int32_t port)
{
	if (port < 0)
		sheet_cell(sheet, "%s", device);
	else
		sheet_cell(sheet, "%s/%d", device, port);
}

/* A port that is down still shows a rate, which means nothing. */
static void rate_cell(struct sheet *sheet, const struct link *link)
{
	if (reading_known(link->rate) && !reading_is(link->state, PORT_DOWN))
		sheet_cell(sheet, "%g Gb/s", gigabits(link->rate));
	else
		sheet_cell(sheet, EMPTY_CELL);
}

static void pkeys_cell(struct sheet *sheet, struct view pkeys)
{
	struct buffer text = { 0 };

	FOR_EACH_ROW(pkey_row, row, pkeys)
		buffer_printf(&text, "%s%s", text.length ? " " : "", row->pkey);
	sheet_cell(sheet, "%s", buffer_string(&text));
	buffer_free(&text);
}

static void add_port(struct sheet *sheet, const struct snapshot *snapshot,
		     const struct port_row *port)
{
	const struct gid_table_row *gids = view_first(
		snapshot_select_port(snapshot, &gid_table_table, port->device, port->port));
	struct netdev_row like = { .port = port->port };
	const struct reading absent = { 0 };
	const struct netdev_row *netdev;

	TEXT_COPY(like.device, port->device);
	TEXT_COPY(like.netdev, port->netdev);
	netdev = snapshot_find(snapshot, &netdev_table, &like);

	port_cell(sheet, port->device, port->port);
	if (snapshot_select(snapshot, &device_pod_table, port->device).count)
		sheet_cell(sheet, "%s (%s, in a pod)", link_layer_names[port->link_layer],
			   role_name(port));
	else if (port->function == FUNCTION_PHYSICAL && !port->is_switchdev_uplink)
		sheet_cell(sheet, "%s", link_layer_names[port->link_layer]);
	else
		sheet_cell(sheet, "%s (%s)", link_layer_names[port->link_layer], role_name(port));
	sheet_cell(sheet, "%s", port_state_name(port->link.state));
	sheet_cell(sheet, "%s", physical_state_name(port->link.physical_state));
	rate_cell(sheet, &port->link);
	sheet_number(sheet, port->lid);
	sheet_number(sheet, port->sm_lid);
	sheet_cell(sheet, "%s", port->netdev);
	sheet_number(sheet, netdev ? netdev->mtu : absent);
	sheet_number(sheet, gids ? gids->index : absent);
	pkeys_cell(sheet, snapshot_select_port(snapshot, &pkey_table, port->device, port->port));
	sheet_cell(sheet, "%s", neighbor_in_words(snapshot, port->device, port->port).text);
}

/* A card can have hundreds of these. */
static bool is_one_of_many(const struct port_row *port)
{
	return port->parent[0] || port->function == FUNCTION_REPRESENTOR;
}

void sheet_of_ports(struct sheet *sheet, const struct snapshot *snapshot)
{
	size_t many = 0;

	sheet_begin(
		sheet, "Ports",
		"Port|Link layer|State|Physical|Rate|LID|SM LID|Interface|MTU|GID index|Partition "
		"keys|Cabled to");
	FOR_EACH_ROW(port_row, port, snapshot_view(snapshot, &port_table)) {
		if (sheet->is_brief && is_one_of_many(port) && ++many > MOST_FUNCTIONS)
			sheet->n_left_out++;
		else
			add_port(sheet, snapshot, port);
	}
	sheet_drop_empty_columns(sheet);
}

/* Eight adapters on one subnet see the same managers. */
static bool was_listed(struct view managers, const struct sm_row *sm)
{
	for (size_t i = 0; managers.rows[i] != sm; i++) {
		if (((const struct sm_row *)managers.rows[i])->guid.value == sm->guid.value)
			return true;
	}
	return false;
}

void sheet_of_managers(struct sheet *sheet, const struct snapshot *snapshot)
{
	struct view managers = snapshot_view(snapshot, &sm_table);
	bool has_places = snapshot_view(snapshot, &sm_place_table).count;

	if (has_places)
		sheet_begin(sheet, "Subnet managers", MANAGER_HEADINGS "|Place");
	else
		sheet_begin(sheet, "Subnet managers", MANAGER_HEADINGS);
	FOR_EACH_ROW(sm_row, sm, managers) {
		if (was_listed(managers, sm))
			continue;
		sheet_cell(sheet, "%s", manager_name(snapshot, sm).text);
		sheet_cell(sheet, "%s",
			   reading_is(sm->responding, 0) ? "not answering" :
							   sm_state_name(sm->state));
		sheet_number(sheet, sm->priority);
		sheet_number(sheet, sm->lid);
		if (reading_known(sm->guid))
			sheet_cell(sheet, "0x%016" PRIx64, sm->guid.value);
		else
			sheet_cell(sheet, EMPTY_CELL);
		port_cell(sheet, sm->device, sm->port);
		if (has_places)
			sheet_cell(sheet, "%s", manager_place(snapshot, sm).text);
	}
}

static void resource_cell(struct sheet *sheet, struct view resources, const char *type)
{
	FOR_EACH_ROW(resource_row, row, resources) {
		if (!text_equal(row->type, type))
			continue;
		if (reading_known(row->limit))
			sheet_cell(sheet, "%" PRIu64 " of %" PRIu64, row->count.value,
				   row->limit.value);
		else
			sheet_number(sheet, row->count);
		return;
	}
	sheet_cell(sheet, EMPTY_CELL);
}

void sheet_of_resources(struct sheet *sheet, const struct snapshot *snapshot)
{
	static const char *const types[] = { "qp", "cm_id", "cq", "mr", "pd", "srq", "ctx" };
	const char *previous = NULL;

	sheet_begin(sheet, "Resources", "Device|QPs|CM IDs|CQs|MRs|PDs|SRQs|Contexts");
	FOR_EACH_ROW(resource_row, row, snapshot_view(snapshot, &resource_table)) {
		if (previous && text_equal(previous, row->device))
			continue;
		previous = row->device;
		sheet_cell(sheet, "%s", row->device);
		for (size_t i = 0; i < ARRAY_SIZE(types); i++)
			resource_cell(sheet,
				      snapshot_select(snapshot, &resource_table, row->device),
				      types[i]);
	}
}

static int compare_holdings(const void *a, const void *b)
{
	const struct workload_row *left = *(const void *const *)a, *right = *(const void *const *)b;

	if (left->count.value != right->count.value)
		return compare_numbers(right->count.value, left->count.value);
	return table_compare_rows(&workload_table, left, right);
}

/* The kernel's own few are on every device, and are no news. */
void sheet_of_owners(struct sheet *sheet, const struct snapshot *snapshot)
{
	struct buffer holdings = { 0 };
	size_t count;

	sheet_begin(sheet, "Largest owners of queue pairs", "Owner|Device|QPs");
	FOR_EACH_ROW(workload_row, row, snapshot_view(snapshot, &workload_table)) {
		if (text_equal(row->type, "qp") && !text_equal(row->workload, "ib_core"))
			buffer_add(&holdings, &row, sizeof(const void *));
	}
	count = BUFFER_COUNT(&holdings, const void *);
	sort(holdings.data, count, sizeof(const void *), compare_holdings);
	for (size_t i = 0; i < count && i < MOST_OWNERS; i++) {
		const struct workload_row *row = BUFFER_ITEMS(&holdings, const void *)[i];

		sheet_cell(sheet, "%s%s%s", row->kind, row->workload[0] ? " " : "", row->workload);
		sheet_cell(sheet, "%s", row->device);
		sheet_number(sheet, row->count);
	}
	if (count > MOST_OWNERS)
		sheet->n_left_out = count - MOST_OWNERS;
	buffer_free(&holdings);
}

static void add_collector(struct sheet *sheet, const struct snapshot *snapshot, const char *name)
{
	struct view jobs = snapshot_select(snapshot, &job_table, name);
	struct view missing = snapshot_select(snapshot, &unavailable_table, name);
	const struct job_row *failed = NULL;
	uint64_t good = 0, microseconds = 0;

	if (!jobs.count && !missing.count)
		return;
	FOR_EACH_ROW(job_row, job, jobs) {
		good += job->success.value;
		microseconds += job->duration.value;
		if (!failed && reading_is(job->success, 0))
			failed = job;
	}
	sheet_cell(sheet, "%s", name);
	sheet_cell(sheet, "%" PRIu64 " of %zu", good, jobs.count);
	sheet_cell(sheet, "%.1f ms", (double)microseconds / 1000);
	if (missing.count)
		sheet_cell(sheet, "%s", ((const struct unavailable_row *)missing.rows[0])->message);
	else if (failed)
		sheet_cell(sheet, "%s%s%s", failed->device, failed->device[0] ? ": " : "",
			   failed->problem);
	else
		sheet_cell(sheet, snapshot_select(snapshot, &truncation_table, name).count ?
					  "cut short by a cap or a deadline" :
					  EMPTY_CELL);
}

void sheet_of_collectors(struct sheet *sheet, const struct snapshot *snapshot)
{
	sheet_begin(sheet, "Collectors", "Collector|Jobs succeeded|Time|Problem");
	for (size_t i = 0; i < n_collectors; i++)
		add_collector(sheet, snapshot, collectors[i]->name);
}

void describe_origin(struct buffer *out, const struct snapshot *snapshot)
{
	const struct origin_row *origin = view_first(snapshot_view(snapshot, &origin_table));

	if (!origin)
		return;
	buffer_puts(out, origin->anonymized ? "From an anonymized report" : "From a report");
	if (origin->host[0])
		buffer_printf(out, " of %s", origin->host);
	if (origin->time[0])
		buffer_printf(out, ", made at %s", origin->time);
	if (origin->version[0])
		buffer_printf(out, " by version %s", origin->version);
	if (origin->kernel[0])
		buffer_printf(out, " on Linux %s", origin->kernel);
	buffer_putc(out, '.');
}
