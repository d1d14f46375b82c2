/*
 * Stands in for libibumad's system calls. It fails the test at once if a packet could change
 * anything. Offsets are the InfiniBand specification's, so libibmad does not judge its own work.
 */
#ifndef SUPPORT_UMAD_H
#define SUPPORT_UMAD_H

#include "collector.h"

#define MAD_SIZE 256
#define ROUND_TRIP (200 * MICROSECOND)

enum {
	CLASS_SUBNET = 0x01,
	CLASS_ADMINISTRATION = 0x03,
	CLASS_PERFORMANCE = 0x04,
	CLASS_VENDOR = 0x0a,
	CLASS_DIRECTED = 0x81,
};

enum {
	OFFER = 0x01, /* ClassPortInfo */
	NODE_DESCRIPTION = 0x10,
	NODE_INFO = 0x11,
	PORT_COUNTERS = 0x12,
	PORT_INFO = 0x15,
	GENERAL_INFO = 0x17,
	SM_INFO_RECORD = 0x18,
	PORT_COUNTERS_EXTENDED = 0x1d,
	SM_INFO = 0x20,
	ACCESS_REGISTER = 0x51,
};

/* Offsets in a packet. */
enum {
	AT_CLASS = 1,
	AT_METHOD = 3,
	AT_STATUS = 4,
	AT_HOPS = 7,
	AT_ID = 8,
	AT_ATTRIBUTE = 16,
	AT_MODIFIER = 20,
	AT_M_KEY = 24,
	AT_GENERAL_INFO = 32,
	AT_REGISTER = 36,
	AT_RECORD_SIZE = 44,
	AT_RECORDS = 56,
	AT_DATA = 64,
	AT_PATH = 128,
};

#define STATUS_BUSY 0x01
#define STATUS_REDIRECT 0x02
#define STATUS_UNSUPPORTED 0x0c

struct packet {
	struct target from;
	uint16_t lid;
	uint32_t qp, qkey;
	uint8_t service_level;
	uint16_t p_key_index;
	bool has_grh;
	uint8_t gid[16];
	uint8_t class;
	uint16_t attribute;
	uint8_t mad[MAD_SIZE];
};

enum fate {
	ANSWERED,
	TIMED_OUT, /* the kernel hands the request back after its timeout */
	VANISHED,  /* not even that */
	REFUSED,   /* the write fails */
};

struct kernel {
	/* `reply` starts as a successful answer of MAD_SIZE bytes that echoes the request. */
	enum fate (*respond)(const struct packet *request, struct buffer *reply);
	int open_errno, receive_errno;
	bool finds_no_device; /* libibumad does not find the port's umadN */
	bool redirects;	      /* performance packets may go to other queue pairs than 1 */

	/* As on an mlx5 virtual function, these make the write fail. */
	bool refuses_smps, requires_grh;

	/* The names of a planarized adapter's two devices, which each lack a queue pair. */
	const char *without_qp0, *without_qp1;

	struct buffer sent; /* struct packet */
	int open_ports;
	size_t most_smps, most_gmps, most_to_one_lid; /* on the wire at once */
};

extern struct kernel kernel;

static inline size_t n_sent(void)
{
	return BUFFER_COUNT(&kernel.sent, struct packet);
}

static inline const struct packet *sent_packet(size_t index)
{
	return &BUFFER_ITEMS(&kernel.sent, struct packet)[index];
}

size_t n_sent_of(uint8_t class, uint16_t attribute);

/* Big-endian numbers of `size` bytes. */
uint64_t get_number(const void *bytes, size_t offset, size_t size);
void put_number(void *bytes, size_t offset, size_t size, uint64_t value);

#endif
