/* A netlink datagram, handed to each decoder in turn. */
#include "access/netlink/devlink.h"
#include "access/netlink/nldev_port.h"
#include "access/netlink/rtnetlink.h"
#include "fuzz.h"

#define ROOM 3

static void dispatch(struct input input, netlink_handler handler, void *data)
{
	int status = netlink_dispatch(input.data, input.size, 0, handler, data);

	assert(status <= 1 && status >= -4095);
}

static void check_summary(struct input input)
{
	struct buffer devices = { 0 };

	dispatch(input, nldev_decode_summary, &devices);
	for (size_t i = 0; i < BUFFER_COUNT(&devices, struct nldev_device); i++) {
		const struct nldev_device *device = &BUFFER_ITEMS(&devices, struct nldev_device)[i];

		assert(memmem(input.data, input.size, device->name, strlen(device->name)));
		assert(device->n_counts <= MAX_RESOURCE_TYPES);
		for (size_t c = 0; c < device->n_counts; c++) {
			assert(strlen(device->counts[c].type) < WORD_SIZE);
			assert(memmem(input.data, input.size, &device->counts[c].count,
				      sizeof(uint64_t)));
		}
	}
	buffer_free(&devices);
}

static void check_objects(struct input input, enum object_type type)
{
	struct buffer objects = { 0 };
	struct nldev_dump dump = { type, &objects, ROOM, NEVER };

	dispatch(input, nldev_decode_objects, &dump);
	assert(dump.room <= ROOM &&
	       BUFFER_COUNT(&objects, struct nldev_object) == ROOM - dump.room);
	for (size_t i = 0; i < BUFFER_COUNT(&objects, struct nldev_object); i++) {
		const struct nldev_object *object = &BUFFER_ITEMS(&objects, struct nldev_object)[i];

		assert(object->type == type);
		assert(memmem(input.data, input.size, object->module, strlen(object->module)));
	}
	buffer_free(&objects);
}

static void check_address(struct input input, const struct ip_address *address)
{
	assert(address->family == AF_INET || address->family == AF_INET6);
	assert(memmem(input.data, input.size, address->bytes, address->family == AF_INET ? 4 : 16));
}

static void check_addresses_and_route(struct input input)
{
	struct buffer found = { 0 };
	struct ip_route route = { 0 };

	dispatch(input, address_decode, &found);
	for (size_t i = 0; i < BUFFER_COUNT(&found, struct interface_address); i++)
		check_address(input, &BUFFER_ITEMS(&found, struct interface_address)[i].address);
	buffer_free(&found);

	dispatch(input, route_decode, &route);
	if (route.source.family)
		check_address(input, &route.source);
}

static void check_interface_name(struct input input, const char *name, size_t size)
{
	assert(memchr(name, '\0', size));
	assert(memmem(input.data, input.size, name, strlen(name)));
}

static void check_rules(struct input input)
{
	struct buffer rules = { 0 };

	dispatch(input, rule_decode, &rules);
	for (size_t i = 0; i < BUFFER_COUNT(&rules, struct ip_rule); i++) {
		const struct ip_rule *rule = &BUFFER_ITEMS(&rules, struct ip_rule)[i];

		if (rule->source.family)
			check_address(input, &rule->source);
		else
			assert(rule->source_length == 0);
		check_interface_name(input, rule->input, sizeof(rule->input));
		check_interface_name(input, rule->output, sizeof(rule->output));
	}
	buffer_free(&rules);
}

static void check_reporters(struct input input)
{
	struct buffer reporters = { 0 };

	dispatch(input, devlink_reporter_decode, &reporters);
	for (size_t i = 0; i < BUFFER_COUNT(&reporters, struct devlink_reporter); i++) {
		const struct devlink_reporter *one =
			&BUFFER_ITEMS(&reporters, struct devlink_reporter)[i];

		assert(memmem(input.data, input.size, one->name, strlen(one->name)));
		assert(memmem(input.data, input.size, &one->errors, sizeof(one->errors)));
	}
	buffer_free(&reporters);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };

	check_summary(input);
	dispatch(input, nldev_decode_port, &(struct nldev_port){ 0 });
	for (enum object_type type = OBJECT_QP; type < N_OBJECT_TYPES; type++)
		check_objects(input, type);
	check_addresses_and_route(input);
	check_rules(input);
	check_reporters(input);
	return 0;
}
