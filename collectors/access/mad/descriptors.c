/* Opening and closing the engine's umad devices. */
#include <errno.h>
#include <infiniband/umad.h>

#include "access/mad/packet.h"

/* The port stays open for this long after a request is abandoned, in case its answer comes. */
#define LATEST_ANSWER (30 * SECOND)

static void close_port(struct mad_engine *engine)
{
	if (!engine->open)
		return;
	for (size_t i = 0; i < N_MAD_CLASSES; i++) {
		if (engine->agents[i] >= 0)
			umad_unregister(mad_fd_of(engine, i), engine->agents[i]);
	}
	umad_close_port(engine->fd);
	if (engine->plane)
		umad_close_port(engine->smi_fd);
	engine->open = engine->broken = engine->refused = false;
	engine->abandoned = engine->plane = 0;
}

/* Returns a descriptor, or a negative errno. */
static int open_port(const struct target *port)
{
	int fd;

	if (strlen(port->device) >= UMAD_CA_NAME_LEN)
		return -ENAMETOOLONG;

	/* libibumad turns every failure to open into -EIO, and leaves the cause in errno. */
	errno = 0;
	fd = umad_open_port(port->device, port->port);
	if (fd == -EIO && errno)
		return -errno;
	return fd;
}

/* Here every failure is -EPERM, and again the cause is in errno. */
static void register_class(struct mad_engine *engine, enum mad_class class)
{
	const struct mad_class_traits *traits = &mad_classes[class];

	errno = 0;
	engine->agents[class] = umad_register(mad_fd_of(engine, class), traits->number,
					      traits->version, traits->rmpp, NULL);
	if (engine->agents[class] < 0 && errno)
		engine->agents[class] = -errno;
}

int mad_open(struct mad_engine *engine, const struct target *port, uint64_t m_key)
{
	engine->m_key = m_key;
	if (engine->open)
		return 0;
	engine->fd = engine->smi_fd = open_port(port);
	if (engine->fd < 0)
		return engine->fd;
	engine->open = true;
	for (size_t i = 0; i < N_MAD_CLASSES; i++) {
		if (i == MAD_VENDOR)
			engine->agents[i] = -EPERM;
		else
			register_class(engine, i);
	}
	return 0;
}

int mad_allow_vendor(struct mad_engine *engine)
{
	if (!mad_can_send(engine, MAD_VENDOR))
		register_class(engine, MAD_VENDOR);
	return mad_can_send(engine, MAD_VENDOR) ? 0 : engine->agents[MAD_VENDOR];
}

int mad_open_plane(struct mad_engine *engine, const struct target *plane)
{
	int fd = open_port(plane);

	if (fd < 0)
		return fd;
	engine->smi_fd = fd;
	engine->plane = plane->port;
	register_class(engine, MAD_DIRECTED);
	register_class(engine, MAD_SUBNET);
	return 0;
}

void mad_rest(struct mad_engine *engine)
{
	if (!engine->abandoned || engine->broken || engine->refused ||
	    clock_now() - engine->abandoned_at > LATEST_ANSWER)
		close_port(engine);
	for (size_t i = 0; i < ARRAY_SIZE(engine->queues); i++) {
		buffer_free(&engine->queues[i].requests);
		engine->queues[i].taken = 0;
	}
}

void mad_release(struct mad_engine *engine)
{
	close_port(engine);
	mad_rest(engine);
	buffer_free(&engine->packet);
}
