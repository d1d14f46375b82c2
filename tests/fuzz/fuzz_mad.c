/*
 * By its first byte: a reply to a request of one class, a series of discoveries' surveys, or the
 * answers to a walk.
 */
#include <infiniband/umad.h>

#include "access/mad/builtin_walk.h"
#include "fabric/counters.h"
#include "fabric/fec.h"
#include "fuzz.h"
#include "sm/census.h"

#define AT_METHOD 3
#define AT_ATTRIBUTE 16
#define RESPONSE 0x80

static void check_management(const uint8_t *attribute)
{
	struct port_info info = port_info_decode(attribute, NULL);
	struct sm_info manager = sm_info_decode(attribute);
	char description[NODE_DESC_SIZE];

	assert(best_lanes(info.active_width) <= 12);
	assert(!best_lane_rate(info.active_speed) == !info.active_speed);
	assert(best_lane_rate(info.enabled_speeds) <= 25000000000);
	assert(manager.state < 16 && manager.priority < 16);
	assert(node_info_decode(attribute).local_port == attribute[36]);
	assert(fec_mode_decode(attribute) <= FEC_OTHER);
	node_desc_decode(description, attribute);
	assert(!memcmp(description, attribute, strlen(description)));
}

/* Whatever is on offer, no count is taken from both attributes. */
static void check_counters(const uint8_t *attribute)
{
	uint8_t sets = counter_sets_decode(attribute);
	struct link narrow = { 0 }, wide = { 0 };

	counters_decode(&narrow, attribute, sets);
	counters_decode_wide(&wide, attribute, sets);
	for (const struct column *column = link_columns; column_exists(column); column++) {
		struct reading reading = row_get(&narrow, column->offset);

		if (!reading_known(reading))
			continue;
		assert(!reading_known(row_get(&wide, column->offset)));
		assert(reading.value >> column->bits == 0);
	}
	assert(reading_known(narrow.link_downed) || reading_known(wide.link_downed));
	assert(fec_blocks_decode(attribute, FEC_RS).value <= UINT32_MAX);
	assert(reading_known(fec_blocks_decode(attribute, FEC_FIRE_CODE)));
}

static void check_records(const struct mad_answer *table)
{
	struct buffer census = { 0 };
	const struct manager *managers;
	size_t count;

	census_start(&census);
	census_add_records(&census, table);
	managers = census_managers(&census, &count);
	assert(count * SM_INFO_SIZE <= table->length);
	for (size_t i = 0; i < count; i++) {
		for (size_t other = 0; other < i; other++)
			assert(managers[i].guid.value != managers[other].guid.value);
	}
	buffer_free(&census);
}

static void check_reply(enum mad_class class, struct input mad)
{
	struct mad_request request = { .class = class };
	struct mad_answer answer;

	if (mad.size > AT_ATTRIBUTE + 1)
		request.attribute = mad.data[AT_ATTRIBUTE] << 8 | mad.data[AT_ATTRIBUTE + 1];
	answer = mad_decode_answer(&request, mad.data, mad.size);
	if (answer.error) {
		assert(answer.error < 0 && !answer.data);
		return;
	}
	assert(answer.data + answer.length == mad.data + mad.size);
	if (class == MAD_TABLE)
		check_records(&answer);
	else if (class == MAD_PERFORMANCE)
		check_counters(answer.data);
	else if (class == MAD_VENDOR)
		assert(answer.length >= VENDOR_ANSWER_SIZE);
	else
		check_management(answer.data);
}

/* GUIDs and port numbers are small, so that surveys meet the same nodes again. */
static void take_node(struct input *input, struct node *node, struct buffer *ports)
{
	node->type = input_byte(input) % 4;
	node->last_port = input_byte(input) % 4;
	node->route.hops = input_byte(input) % (IB_SUBNET_PATH_HOPS_MAX + 1);
	memset(node->description, input_byte(input), NODE_DESC_SIZE);
	for (unsigned int number = 0; number <= node->last_port; number++) {
		struct port *port = buffer_push(ports, sizeof(*port));

		/* The fields that the topology works out for itself hold rubbish. */
		memset(port, input_byte(input), sizeof(*port));
		port->far_guid = input_byte(input) % 8;
		port->far_number = input_byte(input) % 5;
	}
}

static void take_survey(struct input *input, struct buffer *bytes)
{
	struct survey survey = { .n_nodes = input_byte(input) % 6 };
	struct buffer ports = { 0 };
	uint64_t guid = 0;

	survey.origin_guid = input_byte(input) % 8;
	survey.origin_port = input_byte(input) % 4;
	buffer_push(bytes, sizeof(survey));
	for (uint32_t i = 0; i < survey.n_nodes; i++) {
		struct node *node = buffer_push(bytes, sizeof(*node));

		node->guid = guid += input_byte(input) % 3;
		take_node(input, node, &ports);
	}
	survey.n_ports = BUFFER_COUNT(&ports, struct port);
	memcpy(bytes->data, &survey, sizeof(survey));
	buffer_add(bytes, ports.data, ports.length);
	buffer_free(&ports);
}

static void check_port(const struct topology *topology, const struct port *port)
{
	const struct node *node = node_of(topology, port);
	const struct port *far = far_end(topology, port);
	struct route route;

	assert(topology_node(topology, node->guid) == node &&
	       strlen(node->description) < NODE_DESC_SIZE);
	assert(port == &topology->ports[node->first_port + port->number]);
	assert(node_of(topology, end_port_of(topology, port)) == node);
	assert(!far ||
	       (node_of(topology, far)->guid == port->far_guid && far->number == port->far_number));
	if (route_to(topology, port, &route))
		assert(is_found(topology, port) && route.hops < IB_SUBNET_PATH_HOPS_MAX);
	if (route_beyond(topology, port, &route))
		assert(route.ports[route.hops] == port->number);
}

static void check_surveys(struct input input)
{
	struct topology topology = { 0 };
	struct buffer bytes = { 0 };

	for (int64_t now = 0; input.size; now += input_byte(&input) * MINUTE) {
		const struct node *before = topology.nodes;

		bytes.length = 0;
		take_survey(&input, &bytes);
		if (topology_update(&topology, bytes.data, bytes.length, now)) {
			assert(topology.nodes == before);
			continue;
		}
		assert(is_found(&topology, &topology.ports[topology.origin]));
		for (size_t i = 0; i < topology.n_ports; i++)
			check_port(&topology, &topology.ports[i]);
	}
	topology_free(&topology);
	buffer_free(&bytes);
}

/* These two stand in for the kernel, and answer each of a walk's requests from the input. */
static struct input answers;
static struct buffer unanswered;

int umad_send(int fd, int agent, void *umad, int length, int timeout_ms, int retries)
{
	(void)fd;
	(void)agent;
	(void)timeout_ms;
	(void)retries;
	buffer_add(&unanswered, umad_get_mad(umad), length);
	return 0;
}

int umad_recv(int fd, void *umad, int *length, int timeout_ms)
{
	uint8_t *mad = umad_get_mad(umad), *data = mad + IB_SMP_DATA_OFFS;
	uint8_t choice = input_byte(&answers);

	(void)fd;
	(void)timeout_ms;
	*length = IB_MAD_SIZE;
	memcpy(mad, unanswered.data, IB_MAD_SIZE);
	buffer_consume(&unanswered, IB_MAD_SIZE);
	mad[AT_METHOD] |= RESPONSE;
	((ib_user_mad_t *)umad)->status = choice ? 0 : ETIMEDOUT;
	if (mad[AT_ATTRIBUTE + 1] == IB_ATTR_NODE_INFO) {
		mad_set_field64(data, 0, IB_NODE_GUID_F, choice % 8);
		mad_set_field(data, 0, IB_NODE_TYPE_F, choice / 8 % 4);
		mad_set_field(data, 0, IB_NODE_NPORTS_F, input_byte(&answers));
		mad_set_field(data, 0, IB_NODE_LOCAL_PORT_F, input_byte(&answers) % 6);
	} else {
		memset(data, choice, IB_SMP_DATA_SIZE);
		if (choice % 2)
			mad_set_field(data, 0, IB_PORT_PHYS_STATE_F, PHYSICAL_LINK_UP);
	}
	return 0;
}

/* Whatever the nodes say, each cable has two ends that name each other. */
static void check_walk(struct input input)
{
	struct topology topology = { 0 };
	struct mad_engine engine = { 0 };

	answers = input;
	builtin_walk_run(&topology, &engine, NEVER);
	for (size_t i = 0; i < topology.n_ports; i++) {
		const struct port *port = &topology.ports[i], *far = far_end(&topology, port);

		check_port(&topology, port);
		if (port->cabled)
			assert(port->number && far && far_end(&topology, far) == port);
	}
	topology_free(&topology);
	mad_release(&engine);
	buffer_free(&unanswered);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	unsigned int kind = input_byte(&input) % (N_MAD_CLASSES + 2);

	if (kind < N_MAD_CLASSES)
		check_reply(kind, input);
	else if (kind == N_MAD_CLASSES)
		check_surveys(input);
	else
		check_walk(input);
	return 0;
}
