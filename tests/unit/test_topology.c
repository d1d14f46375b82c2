#include "access/mad/discovery.h"
#include "fabric/memory.h"
#include "support/clock.h"
#include "support/network.h"
#include "test.h"

enum {
	OWN = 0x10,
	LEAF = 0x20,
	SPINE = 0x30,
	HOST = 0x40
};

static struct fake_node *leaf, *spine, *host;
static struct topology topology;

static void discover(void)
{
	ck_assert_int_eq(discovery_run(&topology, &(struct target){ "hca", 2 }, 0, NEVER), 0);
}

/* The host has a port on each switch. */
static void build(void)
{
	struct fake_node *own = add_host(OWN);

	leaf = add_switch(LEAF, 8);
	spine = add_switch(SPINE, 8);
	host = add_host(HOST);
	plug(own, 2, leaf, 1);
	plug(leaf, 8, spine, 3);
	plug(host, 1, leaf, 4);
	plug(host, 2, spine, 5);
	make_local("hca", own, 2);
	discover();
}

static const struct port *port_of(uint64_t guid, int number)
{
	const struct node *node = topology_node(&topology, guid);

	ck_assert_ptr_nonnull(node);
	return &topology.ports[node->first_port + number];
}

static const char *path_to(uint64_t guid, int number)
{
	static struct buffer text;
	struct route route;

	text.length = 0;
	if (!route_to(&topology, port_of(guid, number), &route))
		return "none";
	for (int hop = 1; hop <= route.hops; hop++)
		buffer_printf(&text, "%d", route.ports[hop]);
	return buffer_string(&text);
}

TEST(a_route_ends_at_the_very_port)
{
	build();
	ck_assert_str_eq(path_to(OWN, 2), "");
	ck_assert_str_eq(path_to(OWN, 1), "none");
	ck_assert_str_eq(path_to(SPINE, 7), "28");
	ck_assert_str_eq(path_to(HOST, 1), "24");
	ck_assert_str_eq(path_to(HOST, 2), "285");
}

TEST(an_unplugged_cable_is_remembered_but_not_used)
{
	build();
	unplug(host, 1);
	discover();
	ck_assert_ptr_eq(far_end(&topology, port_of(LEAF, 4)), port_of(HOST, 1));
	ck_assert(!is_dangling(&topology, port_of(LEAF, 4)));
	ck_assert(!is_found(&topology, port_of(HOST, 1)));
	ck_assert_str_eq(path_to(HOST, 1), "none");
	ck_assert(is_found(&topology, port_of(HOST, 2)));
}

TEST(a_link_to_a_dead_node_dangles)
{
	build();
	spine->dead = true;
	discover();
	ck_assert(is_dangling(&topology, port_of(LEAF, 8)));
	ck_assert(!topology_node(&topology, SPINE)->found);
	ck_assert_str_eq(path_to(SPINE, 0), "none");
	ck_assert_str_eq(path_to(HOST, 2), "none");
}

TEST(a_description_that_was_lost_is_filled_from_the_last_discovery)
{
	build();
	host->description[0] = '\0';
	TEXT_COPY(leaf->description, "renamed");
	discover();
	ck_assert_str_eq(topology_node(&topology, HOST)->description, "host 40");
	ck_assert_str_eq(topology_node(&topology, LEAF)->description, "renamed");
}

TEST(a_node_is_forgotten_after_an_hour_once_no_port_names_it)
{
	build();
	unplug(spine, 3);
	unplug(spine, 5);
	clock_advance(HOUR - 1);
	plug(leaf, 8, add_switch(0x25, 8), 3);
	plug(host, 2, leaf, 5);
	discover();
	ck_assert_ptr_nonnull(topology_node(&topology, SPINE));
	clock_advance(1);
	discover();
	ck_assert_ptr_null(topology_node(&topology, SPINE));
	ck_assert_uint_eq(topology.n_nodes, 4);
	ck_assert_ptr_eq(far_end(&topology, port_of(LEAF, 8)), port_of(0x25, 3));
}

TEST(a_last_far_end_is_kept_for_as_long_as_its_port_stays_empty)
{
	build();
	unplug(spine, 3);
	for (int i = 0; i < 3; i++) {
		clock_advance(HOUR);
		discover();
	}
	ck_assert_ptr_eq(far_end(&topology, port_of(LEAF, 8)), port_of(SPINE, 3));
}

static struct port_memory *remembered(uint64_t guid, int number)
{
	static struct subnet subnet;

	subnet.topology = topology;
	return &fabric_memory_of(&subnet)->ports[port_of(guid, number) - topology.ports];
}

TEST(what_sweeps_learnt_of_a_node_lasts_until_a_discovery_finds_it)
{
	build();
	remembered(LEAF, 3)->counter_silences = 1;
	remembered(SPINE, 3)->counter_silences = 2;
	ck_assert_uint_eq(remembered(LEAF, 3)->counter_silences, 1);

	/* The new host sorts before the spine, so the spine's ports move. */
	spine->dead = true;
	plug(add_host(0x25), 1, leaf, 2);
	discover();
	ck_assert_uint_eq(remembered(LEAF, 3)->counter_silences, 0);
	ck_assert_uint_eq(remembered(SPINE, 3)->counter_silences, 2);

	/* It is found and lost again with no sweep between. */
	spine->dead = false;
	discover();
	spine->dead = true;
	discover();
	ck_assert_uint_eq(remembered(SPINE, 3)->counter_silences, 0);
}

struct small_survey {
	struct survey survey;
	struct node nodes[2];
	struct port ports[4];
};

#define AT(field) offsetof(struct small_survey, field)

static const struct {
	size_t offset;
	uint8_t value;
} damage[] = {
	{ AT(survey.origin_guid), 9 },	 { AT(survey.origin_port), 2 },
	{ AT(survey.n_nodes), 3 },	 { AT(survey.n_ports), 5 },
	{ AT(nodes[0].guid), 2 },	 { AT(nodes[1].last_port), 2 },
	{ AT(nodes[1].route.hops), 64 },
};

TEST_EACH(a_survey_that_makes_no_sense_changes_nothing, damage)
{
	struct small_survey bytes = {
		.survey = { .origin_guid = 2, .origin_port = 1, .n_nodes = 2, .n_ports = 4 },
		.nodes = { { .guid = 1, .last_port = 1 }, { .guid = 2, .last_port = 1 } },
	};

	ck_assert_int_eq(topology_update(&topology, &bytes, sizeof(bytes), 1), 0);
	((uint8_t *)&bytes)[damage[_i].offset] = damage[_i].value;
	ck_assert_int_eq(topology_update(&topology, &bytes, sizeof(bytes), 2), -EBADMSG);
	ck_assert_int_eq(topology_node(&topology, 1)->seen_at, 1);
}
