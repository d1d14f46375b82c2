/* What the parts of the rig share. mad_physical.c says how to use it. */
#ifndef MAD_PHYSICAL_RIG_H
#define MAD_PHYSICAL_RIG_H

#include <rdma/ib_user_mad.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Byte offsets in a MAD. */
enum {
	AT_CLASS = 1,
	AT_METHOD = 3,
	AT_STATUS = 4,
	AT_TID = 8,
	AT_TID_LOW = 12,
	AT_ATTRIBUTE = 16,
	AT_MODIFIER = 20,
	AT_KEY = 24,
	AT_VENDOR_DATA = 32,
	AT_BLOCK_NUMBER = 32,
	AT_BLOCK = 36,
	AT_DATA = 64,
	MAD_SIZE = 256,
};

enum {
	CLASS_SMP = 0x01,
	CLASS_PMA = 0x04,
	CLASS_VENDOR = 0x0a,
	CLASS_DIRECTED = 0x81
};
enum {
	GET = 0x01,
	RESPONSE = 0x80,
	RETURNING = 0x8000
};
enum {
	NODE_INFO = 0x11,
	CONFIG_SPACE = 0x50,
	REGISTER_BLOCK = 0x51
};
enum {
	PPCNT = 0x5008,
	PDDR = 0x5031,
	MFSM = 0x9003,
	MTMP = 0x900a
};

#define SMP_DATA_SIZE 64
#define BLOCK_SIZE 220
#define MOST_BYTES (2 * BLOCK_SIZE)
#define ANY UINT64_MAX

enum space {
	SMP,
	PMA,
	VENDOR,
	REGISTER,
	N_SPACES
};

/* Big-endian, at a byte offset from the start of the attribute or register. */
struct field {
	const char *name;
	uint16_t offset;
	uint8_t size;
	uint8_t count; /* of an array */
	uint32_t mask; /* of a field that has only some bits of its bytes */
};

struct subject {
	const char *name;
	enum space space;
	uint16_t id;
	uint64_t page_mask, page; /* picks a page by the request's first 8 bytes */
	const struct field *fields;
};

enum verdict {
	UNMATCHED,
	ANSWER,
	UNSUPPORTED,
	BUSY,
	INVALID,
	SILENT,
	N_VERDICTS
};

struct verdict_traits {
	const char *word;
	uint8_t status, register_status;
};

struct line {
	uint64_t guid, lid, index, id, key; /* or ANY */
	enum space space;
	uint64_t page_mask, page;
	enum verdict verdict;
	int delay_ms;
	uint8_t *bytes, *mask; /* MOST_BYTES of each, kept apart so that a search is quick */
};

struct packet {
	struct ib_user_mad_hdr header;
	uint8_t mad[MAD_SIZE];
};

/* A request, taken apart. The register members are for register accesses only. */
struct question {
	enum space space;
	uint16_t attribute;
	size_t at, size; /* of the attribute's or register's bytes in the MAD */
	uint64_t index;
	bool is_register;
	size_t block_start;
	uint16_t register_id;
	uint64_t head; /* the register's first 8 bytes */
	bool by_port, changes;
};

static inline uint64_t get(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

static inline void put(uint8_t *bytes, size_t size, uint64_t value)
{
	for (; size--; value >>= 8)
		bytes[size] = value;
}

/* The program that loads the rig must not see these names. */
#pragma GCC visibility push(hidden)

extern const struct subject subjects[];
extern const size_t n_subjects;
extern const struct verdict_traits verdicts[N_VERDICTS];

extern struct line *lines;
extern size_t n_lines;

void load_if_changed(void);
_Noreturn void fail(const char *problem, const char *what);

/* Returns false for the classes that are left alone. */
bool read_question(struct question *q, const uint8_t *mad);

/* Whether ibsim has an answer of its own, for the lines to amend. */
bool is_simulated(const struct question *q);

void log_request(const struct packet *request, const struct question *q);

#pragma GCC visibility pop

#endif
