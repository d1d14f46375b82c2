#include "snapshot/memory_tables.h"

#define NUMBER(row, field) LABEL(#field, LABEL_NUMBER, row, field)
#define FLAG(row, field) LABEL(#field, LABEL_FLAG, row, field)

static const struct label outlook_details[] = {
	{ LABEL("shard", LABEL_INDEX, outlook_row, shard),
	  .help = "This exporter's share, from 0." },
	{ LABEL("shards", LABEL_INDEX, outlook_row, shards), .help = "How many shares there are." },
	{ NUMBER(outlook_row, watched_since),
	  .help = "When the first sweep ended, in milliseconds since 1970." },
	{ NUMBER(outlook_row, swept_at), .help = "When the graph was last brought up to date." },
	{ FLAG(outlook_row, has_past),
	  .help = "Whether the graph is a server's, and so knows nodes that have gone." },
	{ 0 },
};

const struct table outlook_table = {
	.name = "graph_outlook",
	.help = "One row, about how the graph came to be known.",
	.row_size = sizeof(struct outlook_row),
	.details = outlook_details,
};

static const struct label step_keys[] = {
	{ NODE_GUID_LABEL(cable_step_row) },
	{ PORT_LABEL(cable_step_row) },
	{ LABEL("counter", LABEL_ENUM, cable_step_row, counter), .names = cable_counter_names,
	  .help = "A field of graph_counters, or seen_down for a sweep that found the link down. "
		  "symbol_error_12_minutes and symbol_error_125_minutes keep symbol errors for "
		  "that "
		  "long, without those from a link's dropping or training." },
	{ NUMBER(cable_step_row, from),
	  .help = "The time of the sweep before the rise, in milliseconds since 1970." },
	{ 0 },
};

static const struct label step_details[] = {
	{ NUMBER(cable_step_row, to), .help = "The time of the sweep after it." },
	{ NUMBER(cable_step_row, amount), .help = "By how much the counter rose." },
	{ 0 },
};

const struct table cable_step_table = {
	.name = "graph_steps",
	.help = "The rises of the cables' counters: errors of the last 5 minutes, drops of the "
		"last hour, and symbol errors of the last 125 minutes.",
	.row_size = sizeof(struct cable_step_row),
	.most_rows = 4000000,
	.keys = step_keys,
	.details = step_details,
};

static const struct label manager_keys[] = {
	{ DEVICE_LABEL(known_manager_row) },
	{ PORT_LABEL(known_manager_row) },
	{ LABEL("sm_guid", LABEL_GUID, known_manager_row, guid),
	  .help = "The GUID of the manager's port." },
	{ 0 },
};

static const struct label manager_details[] = {
	{ NODE_GUID_LABEL(known_manager_row) },
	{ NODE_NAME_LABEL("node_desc", known_manager_row, node_desc, node_guid),
	  .help = "The description of its node." },
	{ FLAG(known_manager_row, is_master),
	  .help = "Whether it is the last master that was seen." },
	{ FLAG(known_manager_row, had_partner),
	  .help = "Whether it has been a standby, or a master with one." },
	{ NUMBER(known_manager_row, unseen_since),
	  .help = "When it stopped answering, in milliseconds since 1970." },
	{ NUMBER(known_manager_row, misses),
	  .help = "How many rounds in a row have missed it, counted up to 3." },
	{ 0 },
};

const struct table known_manager_table = {
	.name = "known_managers",
	.help = "Each subnet manager that each local port has seen within a week.",
	.row_size = sizeof(struct known_manager_row),
	.keys = manager_keys,
	.details = manager_details,
};

static const char *const event_kind_names[] = {
	[EVENT_UNKNOWN] = "",
	[EVENT_SWITCH_GONE] = "switch_gone",
	[EVENT_SWITCH_BACK] = "switch_back",
	[EVENT_SWITCH_NEW] = "switch_new",
	[EVENT_SWITCH_REPLACED] = "switch_replaced",
	[EVENT_SWITCH_FORGOTTEN] = "switch_forgotten",
	[EVENT_SWITCH_ISOLATED] = "switch_isolated",
	[EVENT_SWITCH_REJOINED] = "switch_rejoined",
	[EVENT_SIGHT_LOST] = "sight_lost",
	[EVENT_SIGHT_BACK] = "sight_back",
	[EVENT_LINK_DOWN] = "link_down",
	[EVENT_LINK_SILENT] = "link_silent",
	[EVENT_LINK_UP] = "link_up",
	[EVENT_LINK_BOUNCED] = "link_bounced",
	[EVENT_LINK_FLAPPING] = "link_flapping",
	[EVENT_LINKS_DOWN] = "links_down",
	[EVENT_LINKS_UP] = "links_up",
	[EVENT_CABLE_NEW] = "cable_new",
	[EVENT_CABLE_MOVED] = "cable_moved",
	[EVENT_CABLES_SWAPPED] = "cables_swapped",
	[EVENT_NEW_MASTER] = "new_master",
	[EVENT_MORE] = "more",
	NULL,
};

static const struct label event_keys[] = {
	{ NUMBER(event_row, number), .help = "Its place among all events." },
	{ 0 },
};

static const struct label event_details[] = {
	{ NUMBER(event_row, time), .help = "When it was seen, in milliseconds since 1970." },
	{ LABEL("kind", LABEL_ENUM, event_row, kind), .names = event_kind_names,
	  .help = "What happened, such as switch_gone, link_down, cable_moved or new_master." },
	{ SUBNET_LABEL(event_row) },
	{ LABEL("node_guid", LABEL_GUID, event_row, near.guid),
	  .help = "The node that it happened to." },
	{ LABEL("port", LABEL_INDEX, event_row, near.port), .help = "Its port." },
	{ NODE_NAME_LABEL("node_name", event_row, near.name, near.guid),
	  .help = "Its description, unless that is the maker's." },
	{ LABEL("remote_node_guid", LABEL_GUID, event_row, far.guid),
	  .help = "The node at the far end, or the one that replaces a switch." },
	{ LABEL("remote_port", LABEL_INDEX, event_row, far.port), .help = "Its port." },
	{ NODE_NAME_LABEL("remote_node_name", event_row, far.name, far.guid),
	  .help = "Its description, unless that is the maker's." },
	{ LABEL("former_node_guid", LABEL_GUID, event_row, former.guid),
	  .help = "Where a moved cable used to lead, the other node of a swap, or the former "
		  "master." },
	{ LABEL("former_port", LABEL_INDEX, event_row, former.port), .help = "Its port." },
	{ NODE_NAME_LABEL("former_node_name", event_row, former.name, former.guid),
	  .help = "Its description, unless that is the maker's." },
	{ NUMBER(event_row, count), .help = "How many cables or changes it stands for." },
	{ 0 },
};

const struct table event_table = {
	.name = "events",
	.help = "The latest changes of the fabric.",
	.row_size = sizeof(struct event_row),
	.keys = event_keys,
	.details = event_details,
};
