#include "access/mad/local_port.h"

#include <errno.h>
#include <stdlib.h>

#include "access/mad/m_key.h"
#include "access/sysfs/identity.h"
#include "access/sysfs/inventory.h"
#include "access/sysfs/parse.h"
#include "text.h"

#define FIRST_SMI_RETRY (2 * MINUTE)

struct local_ports {
	struct buffer ports; /* struct local_port */
};

static void release_port(struct local_port *port)
{
	attachments_release(&port->attachments);
	mad_release(&port->engine);
}

static void release(void *state)
{
	struct buffer *ports = &((struct local_ports *)state)->ports;

	for (size_t i = 0; i < BUFFER_COUNT(ports, struct local_port); i++)
		release_port(&BUFFER_ITEMS(ports, struct local_port)[i]);
	buffer_free(ports);
}

static struct buffer *known_ports(struct context *context)
{
	static const struct service service = { sizeof(struct local_ports), release };

	return &((struct local_ports *)context_service(context, &service))->ports;
}

/* Forgets the ports that are no longer among the targets. */
static void forget_unlisted(struct buffer *known, const struct buffer *targets)
{
	struct local_port *ports = BUFFER_ITEMS(known, struct local_port);
	size_t kept = 0;

	for (size_t i = 0; i < BUFFER_COUNT(known, struct local_port); i++) {
		if (search(&ports[i].target, targets->data, BUFFER_COUNT(targets, struct target),
			   sizeof(struct target), target_compare))
			ports[kept++] = ports[i];
		else
			release_port(&ports[i]);
	}
	known->length = kept * sizeof(*ports);
}

/*
 * Omni-Path speaks another management protocol. Virtual functions and smi sub-devices are further
 * views of a port that is listed already.
 */
static bool is_candidate(const struct device_row *identity)
{
	return !identity_is_omni_path(identity) && identity->function != FUNCTION_VIRTUAL &&
	       identity->function != FUNCTION_SMI;
}

void local_ports_list(struct context *context, struct output *output)
{
	const struct inventory *inventory = inventory_list(context, output);

	for (size_t i = 0; inventory && i < inventory->count; i++) {
		struct adapter *adapter = inventory->adapters[i];

		adapter_refresh(context, adapter);
		for (size_t p = 0; p < adapter->n_ports && is_candidate(&adapter->identity); p++) {
			if (port_is_infiniband(&adapter->ports[p]))
				output_target(output, adapter->name, adapter->ports[p].number);
		}
	}

	/* libibumad would remember a missing module for the rest of its life. */
	if (output->targets.length &&
	    !file_exists("%s/class/infiniband_mad/abi_version", context->config->sysfs)) {
		output->targets.length = 0;
		output_unavailable(output, "no_umad",
				   "cannot send management datagrams, since the ib_umad module is "
				   "not loaded; try `modprobe ib_umad`");
	}
	forget_unlisted(known_ports(context), &output->targets);
}

static struct local_port *find_or_add(struct buffer *known, const struct target *target)
{
	struct local_port *ports = BUFFER_ITEMS(known, struct local_port), *added;

	for (size_t i = 0; i < BUFFER_COUNT(known, struct local_port); i++) {
		if (!target_compare(&ports[i].target, target))
			return &ports[i];
	}
	added = buffer_push(known, sizeof(*added));
	added->target = *target;
	return added;
}

static void explain_refusal(struct output *output, int error)
{
	output_failure(output, "cannot open the port's umad device: %s", strerror(-error));
	if (error == -EACCES || error == -EPERM)
		output_unavailable(output, "umad_permission",
				   "no permission to open /dev/infiniband/umad*, so subnet "
				   "managers and the fabric cannot be seen; grant it on one or two "
				   "hosts, and turn this collector off on the rest");
	else if (error == -ENOENT || error == -EINVAL || error == -ENODEV || error == -EOPNOTSUPP)
		output_unavailable(output, "no_umad",
				   "there is no /dev/infiniband/umad* for this port; load ib_umad, "
				   "and in a container pass the device in");
}

/*
 * Asks the port for its PortInfo. A virtual machine's adapter will not answer subnet management,
 * even about itself, so sysfs is the fallback. The state stays 0 if that fails too.
 */
static void read_state(struct local_port *port, const struct adapter *adapter, int64_t deadline)
{
	struct mad_request request = { MAD_DIRECTED, IB_ATTR_PORT_INFO, .port = port->target.port };
	const char *path = adapter->path;
	int number = port->target.port;
	uint8_t attribute[IB_SMP_DATA_SIZE];
	struct reading sm_lid;

	if (clock_now() < port->smi_retry_at)
		port->smi_error = -EAGAIN;
	else
		port->smi_error = mad_ask(&port->engine, request, attribute, deadline);
	if (!port->smi_error) {
		port->info = port_info_decode(attribute, NULL);
		return;
	}
	sm_lid = file_value(parse_hex, "%s/ports/%d/sm_lid", path, number);
	port->info = (struct port_info){
		.sm_lid = sm_lid.value,
		.sm_service_level = file_value(parse_hex, "%s/ports/%d/sm_sl", path, number).value,
	};
	if (reading_known(sm_lid))
		port->info.state = file_value(parse_state, "%s/ports/%d/state", path, number).value;
}

struct local_port *local_port_open(struct context *context, const struct target *target,
				   struct output *output)
{
	struct adapter *adapter = inventory_open(context, target, output);
	struct buffer problem = { 0 };
	struct local_port *port;
	uint64_t m_key;
	int error;

	/* An adapter that manages NVLink switches has a small subnet and a manager of its own. */
	if (!adapter || adapter_is_management(context->config, adapter))
		return NULL;
	if (!m_key_read(context->config, &m_key, &problem)) {
		output_failure(output, "%s", buffer_string(&problem));
		buffer_free(&problem);
		return NULL;
	}
	port = find_or_add(known_ports(context), target);
	if (m_key != port->engine.m_key)
		port->smi_retry_at = port->smi_failures = 0;
	error = mad_open(&port->engine, target, m_key);
	if (error) {
		explain_refusal(output, error);
		return NULL;
	}
	read_state(port, adapter, context->deadline);
	if (port->info.state > PORT_DOWN || (!port->smi_error && target->port == 0))
		return port;
	if (!port->info.state)
		output_failure(output, "cannot read the port's state");
	local_port_close(port);
	return NULL;
}

void local_port_close(struct local_port *port)
{
	if (!port->smi_error)
		port->smi_failures = 0;
	else if (port->smi_error == -ETIMEDOUT)
		port->smi_retry_at =
			clock_now() + back_off(++port->smi_failures, FIRST_SMI_RETRY, HOUR);
	mad_rest(&port->engine);
}
