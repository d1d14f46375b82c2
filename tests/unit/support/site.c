#include "support/site.h"

#include "fabric/events.h"
#include "log.h"
#include "rows/sm.h"
#include "snapshot/tables.h"

#define MOST_NODES 400
#define PORTS 12

struct site_node {
	struct graph_node_row row;
	enum site_health health;
	bool is_reached;
	struct graph_port_row ports[PORTS + 1];
	struct graph_counter_row counters[PORTS + 1];
};

static struct site_node nodes[MOST_NODES];
static size_t n_nodes;
static struct planned_cable_row plan[MOST_NODES];
static int32_t n_planned;
static struct memory *memory;
static struct snapshot *last_sweep, *last_census;
static uint64_t now = 1800000000000;
static struct buffer text;

static struct site_node *find(const char *name)
{
	for (size_t i = 0; i < n_nodes; i++) {
		const char *description = nodes[i].row.node_desc;

		if (text_equal(description, name) ||
		    (text_starts(description, name) && description[strlen(name)] == ' '))
			return &nodes[i];
	}
	return NULL;
}

static struct site_node *named(const char *name)
{
	struct site_node *node = find(name);

	ck_assert_msg(node, "the site has no %s", name);
	return node;
}

static struct site_node *beyond(const struct graph_port_row *port)
{
	return reading_known(port->remote_node_guid) ? &nodes[port->remote_node_guid.value - 1] :
						       NULL;
}

struct graph_node_row *site_node(const char *name)
{
	return &named(name)->row;
}

struct graph_node_row *site_add(const char *name, enum node_role role)
{
	struct site_node *node = &nodes[n_nodes++];

	ck_assert_uint_lt(n_nodes, MOST_NODES);
	node->row.node_guid = reading_of(n_nodes);
	node->row.role = role;
	node->row.last_port = role == ROLE_SWITCH ? PORTS : 1;
	node->row.has_factory_name = description_is_factory(name);
	TEXT_COPY(node->row.node_desc, name);
	for (int port = 1; port <= PORTS; port++) {
		node->ports[port].node_guid = node->counters[port].node_guid = node->row.node_guid;
		node->ports[port].port = node->counters[port].port = port;
		for (size_t i = 0; i < N_CABLE_COUNTERS; i++)
			node->counters[port].counts[i] = reading_of(0);
	}
	return &node->row;
}

void site_unplug(const char *name, int number)
{
	struct graph_port_row *port = &named(name)->ports[number];

	if (beyond(port))
		beyond(port)->ports[port->remote_port].remote_node_guid = (struct reading){ 0 };
	port->remote_node_guid = (struct reading){ 0 };
}

void site_set_rate(const char *name, int number, uint64_t gigabits)
{
	struct graph_port_row *port = &named(name)->ports[number];

	port->rate = beyond(port)->ports[port->remote_port].rate = reading_of(GIGABITS(gigabits));
}

void site_set_generation(uint64_t gigabits)
{
	for (size_t i = 0; i < n_nodes; i++) {
		for (int number = 1; number <= PORTS; number++) {
			struct graph_port_row *port = &nodes[i].ports[number];

			port->rate = port->expected_rate = reading_of(GIGABITS(gigabits));
		}
	}
}

struct graph_port_row *site_plug(const char *a, int port_a, const char *b, int port_b)
{
	struct graph_port_row *ends[] = { &named(a)->ports[port_a], &named(b)->ports[port_b] };

	site_unplug(a, port_a);
	site_unplug(b, port_b);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		ends[i]->remote_node_guid = ends[1 - i]->node_guid;
		ends[i]->remote_port = ends[1 - i]->port;
		ends[i]->rate = ends[i]->expected_rate = reading_of(GIGABITS(400));
		ends[i]->width = ends[i]->expected_width = reading_of(4);
	}
	return ends[0];
}

void site_set(const char *name, enum site_health health)
{
	named(name)->health = health;
}

void site_count(const char *name, int port, enum cable_counter counter, uint64_t total)
{
	named(name)->counters[port].counts[counter] = reading_of(total);
}

static void reach_from_first_host(void)
{
	bool is_growing = true;

	for (size_t i = 0; i < n_nodes; i++)
		nodes[i].is_reached = nodes[i].row.is_local;
	while (is_growing) {
		is_growing = false;
		for (size_t i = 0; i < n_nodes * PORTS; i++) {
			struct site_node *far = beyond(&nodes[i / PORTS].ports[1 + i % PORTS]);

			if (nodes[i / PORTS].is_reached && far && !far->is_reached &&
			    far->health == SITE_WELL)
				is_growing = far->is_reached = true;
		}
	}
}

static void add_port_rows(struct rows *rows, const struct site_node *node, int number)
{
	const struct site_node *far = beyond(&node->ports[number]);
	struct graph_port_row *port = rows_add(rows, &graph_port_table);
	bool has_link = far && far->health != SITE_OFF;

	if (has_link && far->is_reached) {
		*port = node->ports[number];
		port->status = LINK_UP;
	} else {
		*port = (struct graph_port_row){ node->row.node_guid, number,
						 has_link ? LINK_UNANSWERED : LINK_DOWN,
						 .remote_port = NO_PORT };
	}
	port->state = reading_of(has_link ? PORT_ACTIVE : PORT_DOWN);
	port->physical_state = reading_of(has_link ? PHYSICAL_LINK_UP : PHYSICAL_POLLING);
	*(struct graph_counter_row *)rows_add(rows, &graph_counter_table) = node->counters[number];
}

void site_wait(int64_t duration)
{
	now += duration / MILLISECOND;
}

static void take_sweep(size_t count)
{
	snapshot_free(last_sweep);
	last_sweep = snapshot_new(&host_config);
	for (const struct site_node *node = nodes; node < nodes + count; node++) {
		struct rows *rows = snapshot_own_rows(last_sweep);

		if (!node->is_reached)
			continue;
		*(struct graph_node_row *)rows_add(rows, &graph_node_table) = node->row;
		for (int number = 1; number <= node->row.last_port; number++)
			add_port_rows(rows, node, number);
	}
	snapshot_seal(last_sweep);
	site_wait(30 * SECOND);
	memory_take_sweeps(memory, last_sweep, false, now);
}

void site_sweep(void)
{
	reach_from_first_host();
	take_sweep(n_nodes);
}

void site_sweep_nothing(void)
{
	take_sweep(0);
}

static void add_manager(struct rows *rows, const char *name, enum sm_state state)
{
	struct sm_row *sm = rows_add(rows, &sm_table);

	*sm = (struct sm_row){ .device = "mlx5_0",
			       .port = 1,
			       .guid = reading_of(site_node(name)->node_guid.value + 0x1000),
			       .node_guid = site_node(name)->node_guid,
			       .responding = reading_of(1),
			       .state = reading_of(state) };
	TEXT_COPY(sm->node_desc, site_node(name)->node_desc);
}

void site_census(const char *master, const char *standby, bool is_complete)
{
	struct rows *rows;

	snapshot_free(last_census);
	last_census = snapshot_new(&host_config);
	rows = snapshot_own_rows(last_census);
	*(struct census_row *)rows_add(rows, &census_table) =
		(struct census_row){ .device = "mlx5_0",
				     .port = 1,
				     .method = "walk",
				     .masters = reading_of(1),
				     .complete = reading_of(is_complete) };
	add_manager(rows, master, SM_MASTER);
	if (standby)
		add_manager(rows, standby, SM_STANDBY);
	snapshot_seal(last_census);
	site_wait(MINUTE);
	memory_take_censuses(memory, last_census, now);
}

void site_restart(void)
{
	if (memory)
		memory_free(memory);
	memory = memory_new(&host_config, true, now);
}

void site_build(void)
{
	char leaf[16], name[32];

	log_configure(LOG_ERROR + 1, LOG_LOGFMT);
	if (!host_config.shard.count)
		host_config.shard.count = 1;
	site_add("spine1", ROLE_SWITCH);
	site_add("spine2", ROLE_SWITCH);
	for (int i = 0; i < 4; i++) {
		TEXT_FORMAT(leaf, "leaf%d", i + 1);
		site_add(leaf, ROLE_SWITCH);
		for (int uplink = 0; uplink < 4; uplink++)
			site_plug(leaf, 5 + uplink, uplink < 2 ? "spine1" : "spine2",
				  2 * i + 1 + uplink % 2);
		for (int port = 1; port <= SITE_HOSTS_ON_LEAF; port++) {
			TEXT_FORMAT(name, "host%d mlx5_0", SITE_HOSTS_ON_LEAF * i + port);
			site_add(name, ROLE_ADAPTER);
			site_plug(leaf, port, name, 1);
		}
	}
	site_node("host1")->is_local = true;
	site_restart();
	site_sweep();
}

static struct planned_end planned_end(const char *name, int port, enum node_role role_if_absent)
{
	const struct site_node *node = find(name);
	struct planned_end end = { .port = port, .role = role_if_absent };

	TEXT_COPY(end.name, name);
	if (node) {
		end.guid = node->row.node_guid;
		end.role = node->row.role;
	}
	return end;
}

struct planned_cable_row *site_plan(const char *a, int port_a, const char *b, int port_b,
				    enum node_role role_if_absent)
{
	struct planned_cable_row *row = &plan[n_planned++];

	row->plan = 1;
	row->line = n_planned + 1;
	row->ends[0] = planned_end(a, port_a, role_if_absent);
	row->ends[1] = planned_end(b, port_b, role_if_absent);
	return row;
}

static void borrow_table(struct snapshot *to, const struct snapshot *from,
			 const struct table *table)
{
	struct view rows = from ? snapshot_view(from, table) : (struct view){ 0 };

	for (size_t i = 0; i < rows.count; i++)
		snapshot_borrow(to, table, rows.rows[i], 1);
}

struct snapshot *site_snapshot(void)
{
	struct snapshot *snapshot = snapshot_new(&host_config);

	memory_add_graph(memory, snapshot);
	memory_add_managers(memory, snapshot);
	memory_add_events(memory, snapshot);
	borrow_table(snapshot, last_sweep, &graph_counter_table);
	borrow_table(snapshot, last_census, &census_table);
	borrow_table(snapshot, last_census, &sm_table);
	snapshot_borrow(snapshot, &planned_cable_table, plan, n_planned);
	snapshot_seal(snapshot);
	return snapshot;
}

void site_show(void)
{
	struct snapshot *snapshot = site_snapshot();

	for (const struct table *const *table = saved_tables(); *table; table++) {
		struct view rows = snapshot_view(snapshot, *table);

		for (size_t i = 0; i < rows.count; i++)
			host_add(*table, rows.rows[i]);
	}
	snapshot_free(snapshot);
}

const char *site_faults(void)
{
	struct snapshot *snapshot = site_snapshot();
	LOCAL_BUFFER(storage);

	checks_run(snapshot);
	text.length = 0;
	FOR_EACH_ROW(finding_row, finding, findings_worst_first(snapshot, &storage)) {
		if (finding->severity > SEVERITY_INFO)
			buffer_printf(&text, "%s: %s\n", finding->check, finding->summary);
	}
	snapshot_free(snapshot);
	return buffer_string(&text);
}

const char *site_events(void)
{
	struct snapshot *snapshot = site_snapshot();
	struct graph *graph = graph_new(snapshot);

	text.length = 0;
	FOR_EACH_ROW(event_row, event, snapshot_view(snapshot, &event_table)) {
		event_describe(&text, graph, event);
		buffer_putc(&text, '\n');
	}
	graph_free(graph);
	snapshot_free(snapshot);
	return buffer_string(&text);
}
