#include "support/umad.h"

#include <infiniband/umad.h>
#include <poll.h>

#include "test.h"

#define GET 0x01
#define GET_TABLE 0x12
#define RESPONSE 0x80
#define RETURNING 0x80
#define HEADER_SIZE 24

/* No real descriptor is this high, so poll() can tell ours. */
#define FIRST_FD (1 << 30)

int __real_poll(struct pollfd *fds, nfds_t count, int timeout_ms);
int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout_ms);

struct delivery {
	int fd;
	struct packet request;
	struct buffer reply; /* freed once it has been read */
	int status;
	int64_t due_at;
};

struct kernel kernel;

static struct target ports[8]; /* by descriptor; closed ones have no device */
static struct delivery deliveries[64];
static int p_key_index; /* of the packet that was built last */

static struct target *port_of(int fd)
{
	ck_assert(fd >= FIRST_FD && fd < FIRST_FD + (int)ARRAY_SIZE(ports));
	ck_assert_str_ne(ports[fd - FIRST_FD].device, "");
	return &ports[fd - FIRST_FD];
}

static bool is_smp(int class)
{
	return class == CLASS_SUBNET || class == CLASS_DIRECTED;
}

uint64_t get_number(const void *bytes, size_t offset, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | ((const uint8_t *)bytes)[offset + i];
	return value;
}

void put_number(void *bytes, size_t offset, size_t size, uint64_t value)
{
	for (; size--; value >>= 8)
		((uint8_t *)bytes)[offset + size] = value;
}

size_t n_sent_of(uint8_t class, uint16_t attribute)
{
	size_t count = 0;

	for (size_t i = 0; i < n_sent(); i++)
		count += sent_packet(i)->class == class && sent_packet(i)->attribute == attribute;
	return count;
}

int umad_open_port(const char *device, int port)
{
	int fd = 0;

	errno = kernel.open_errno;
	if (errno)
		return -EIO;
	if (kernel.finds_no_device)
		return -EINVAL;
	while (ports[fd].device[0])
		fd++;
	TEXT_COPY(ports[fd].device, device);
	ports[fd].port = port;
	kernel.open_ports++;
	return FIRST_FD + fd;
}

int umad_close_port(int fd)
{
	for (size_t i = 0; i < ARRAY_SIZE(deliveries); i++) {
		if (deliveries[i].fd == fd)
			buffer_free(&deliveries[i].reply);
	}
	port_of(fd)->device[0] = '\0';
	kernel.open_ports--;
	return 0;
}

/* An agent's number is its class. */
int umad_register(int fd, int class, int version, uint8_t rmpp, long methods[16 / sizeof(long)])
{
	const char *lacking = is_smp(class) ? kernel.without_qp0 : kernel.without_qp1;

	if (text_equal(port_of(fd)->device, lacking ? lacking : "")) {
		errno = EPROTONOSUPPORT;
		return -EPERM;
	}
	ck_assert_int_eq(version, class == CLASS_ADMINISTRATION ? 2 : 1);
	ck_assert_int_eq(rmpp, class == CLASS_ADMINISTRATION);
	ck_assert_msg(!methods, "an agent would take requests that are meant for others");
	return class;
}

int umad_unregister(int fd, int agent)
{
	(void)fd;
	(void)agent;
	return 0;
}

/* The real one does nothing until a real port has been opened. */
int umad_set_pkey(void *umad, int index)
{
	(void)umad;
	p_key_index = index;
	return 0;
}

/*
 * In mstflint's tables the bits that make a Get write are PPCNT's `clr`, in byte 4, and MTMP's
 * `mtr` and `mte`, in byte 8. Attribute 0x50 is the configuration space.
 */
static void check_vendor_manners(const struct packet *packet)
{
	static const uint8_t zeros[MAD_SIZE];
	const uint8_t *contents = packet->mad + AT_REGISTER;

	ck_assert(packet->attribute == GENERAL_INFO || packet->attribute == ACCESS_REGISTER);
	ck_assert_mem_eq(packet->mad + AT_M_KEY, zeros, AT_REGISTER - AT_M_KEY);
	ck_assert_int_eq(contents[4] & 0x80, 0);
	ck_assert_mem_eq(contents + 8, zeros, MAD_SIZE - AT_REGISTER - 8);
}

static void check_manners(const struct packet *packet, int agent)
{
	static const uint8_t zeros[MAD_SIZE];
	bool smp = is_smp(packet->class);

	ck_assert_int_eq(packet->class, agent);
	ck_assert_int_eq(packet->mad[AT_METHOD],
			 agent == CLASS_ADMINISTRATION && packet->attribute != OFFER ? GET_TABLE :
										       GET);
	if (!kernel.redirects)
		ck_assert(packet->qp == !smp && (smp || packet->qkey == 0x80010000));

	/* No key, and no selection of counters to reset. */
	if (packet->class == CLASS_VENDOR) {
		check_vendor_manners(packet);
	} else if (!smp) {
		ck_assert_mem_eq(packet->mad + AT_M_KEY, zeros, AT_RECORD_SIZE - AT_M_KEY);
		ck_assert_mem_eq(packet->mad + AT_DATA + 2, zeros, MAD_SIZE - AT_DATA - 2);
	}
}

static void measure_load(const struct packet *newest)
{
	size_t by_qp[2] = { 0 }, to_lid = 0;

	for (size_t i = 0; i < ARRAY_SIZE(deliveries); i++) {
		if (!deliveries[i].reply.data)
			continue;
		by_qp[deliveries[i].request.qp != 0]++;
		to_lid +=
			newest->class != CLASS_DIRECTED && deliveries[i].request.lid == newest->lid;
	}
	kernel.most_smps = latest(kernel.most_smps, by_qp[0]);
	kernel.most_gmps = latest(kernel.most_gmps, by_qp[1]);
	kernel.most_to_one_lid = latest(kernel.most_to_one_lid, to_lid);
}

static enum fate answer(struct delivery *delivery, int timeout_ms)
{
	uint8_t *mad = buffer_push(&delivery->reply, MAD_SIZE);
	enum fate fate;

	memcpy(mad, delivery->request.mad, MAD_SIZE);
	mad[AT_METHOD] |= RESPONSE;
	fate = kernel.respond(&delivery->request, &delivery->reply);
	mad = (uint8_t *)delivery->reply.data;
	mad[AT_STATUS] |= delivery->request.class == CLASS_DIRECTED ? RETURNING : 0;
	delivery->due_at = clock_now() + ROUND_TRIP;
	if (fate == TIMED_OUT) {
		memcpy(mad, delivery->request.mad, HEADER_SIZE);
		delivery->reply.length = HEADER_SIZE;
		delivery->status = ETIMEDOUT;
		delivery->due_at = clock_now() + timeout_ms * MILLISECOND;
	}
	/* The kernel keeps the upper half of the id for itself. */
	put_number(mad, AT_ID, 4, 0xdeadbeef);
	return fate;
}

int umad_send(int fd, int agent, void *umad, int length, int timeout_ms, int retries)
{
	const ib_mad_addr_t *address = umad_get_mad_addr(umad);
	const uint8_t *mad = umad_get_mad(umad);
	struct delivery *delivery = deliveries;
	enum fate fate;

	ck_assert(length == MAD_SIZE && timeout_ms > 0 && !retries);
	while (delivery->reply.data)
		ck_assert(++delivery < deliveries + ARRAY_SIZE(deliveries));
	*delivery = (struct delivery){
		.fd = fd,
		.request = { .from = *port_of(fd),
			     .lid = be16toh(address->lid),
			     .qp = be32toh(address->qpn),
			     .qkey = be32toh(address->qkey),
			     .service_level = address->sl,
			     .p_key_index = p_key_index,
			     .has_grh = address->grh_present,
			     .class = mad[AT_CLASS],
			     .attribute = get_number(mad, AT_ATTRIBUTE, 2) },
	};
	memcpy(delivery->request.mad, mad, MAD_SIZE);
	memcpy(delivery->request.gid, address->gid, sizeof(address->gid));
	check_manners(&delivery->request, agent);
	if ((kernel.refuses_smps && is_smp(agent)) ||
	    (kernel.requires_grh && !address->grh_present)) {
		errno = EINVAL;
		return -EIO;
	}
	buffer_add(&kernel.sent, &delivery->request, sizeof(delivery->request));

	fate = answer(delivery, timeout_ms);
	measure_load(&delivery->request);
	if (fate == VANISHED || fate == REFUSED)
		buffer_free(&delivery->reply);
	return fate == REFUSED ? -EIO : 0;
}

static struct delivery *first_due(int fd)
{
	struct delivery *first = NULL;

	for (struct delivery *next = deliveries; next < deliveries + ARRAY_SIZE(deliveries);
	     next++) {
		if (next->reply.data && next->fd == fd && (!first || next->due_at < first->due_at))
			first = next;
	}
	return first;
}

int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
	int64_t wake_at = clock_now() + timeout_ms * MILLISECOND;
	int ready = 0;

	if (!count || fds[0].fd < FIRST_FD) {
		ready = __real_poll(fds, count, timeout_ms);
		if (!ready)
			clock_sleep_until(wake_at);
		return ready;
	}
	for (nfds_t i = 0; i < count; i++) {
		if (first_due(fds[i].fd))
			wake_at = earliest(wake_at, first_due(fds[i].fd)->due_at);
	}
	clock_sleep_until(wake_at);
	for (nfds_t i = 0; i < count; i++) {
		const struct delivery *first = first_due(fds[i].fd);

		fds[i].revents = first && first->due_at <= clock_now() ? POLLIN : 0;
		ready += fds[i].revents != 0;
	}
	return ready;
}

int umad_recv(int fd, void *umad, int *length, int timeout_ms)
{
	int64_t deadline = clock_now() + timeout_ms * MILLISECOND;
	struct delivery *first = first_due(fd);
	int room = *length;

	ck_assert_int_gt(timeout_ms, 0);
	if (kernel.receive_errno)
		return -kernel.receive_errno;
	clock_sleep_until(earliest(deadline, first ? first->due_at : NEVER));
	if (!first || first->due_at > deadline)
		return -ETIMEDOUT;
	*length = (int)first->reply.length;
	if (*length > room)
		return -ENOSPC;
	((ib_user_mad_t *)umad)->status = first->status;
	memcpy(umad_get_mad(umad), first->reply.data, *length);
	buffer_free(&first->reply);
	return first->request.class;
}
