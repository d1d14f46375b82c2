#include "access/mad/vendor.h"

#include <infiniband/mad.h>
#include <string.h>

/* The attributes. */
#define GENERAL_INFO 0x0017
#define ACCESS_REGISTER 0x0051

/* Where each begins in a packet. A register follows a block number, which is always 0 here. */
#define GENERAL_INFO_OFFSET 32
#define REGISTER_OFFSET 36

/* The registers. A register's number is the attribute's modifier. */
#define PPCNT 0x5008
#define PDDR 0x5031
#define MFCR 0x9001
#define MFSM 0x9003
#define FORE 0x9007
#define MTCAP 0x9009
#define MTMP 0x900a
#define MSGI 0x9021

/* In byte 2 of PPCNT and PDDR: the port's number is InfiniBand's, and not the chip's own. */
#define IB_NUMBERING 0x40

/* In byte 4 of PDDR. The top bit of that byte in PPCNT would clear the counters. */
#define IN_MICROWATTS 0x20

#define NOWHERE (-1)

static const struct layout {
	uint16_t register_number; /* 0 for GeneralInfo */
	int index_at;		  /* the byte that holds the port, sensor or fan */
	int page_at;		  /* the byte of `head` that picks a page */
	uint8_t head[8];	  /* the rest of the register is zero */
} layouts[N_VENDOR_QUESTIONS] = {
	[VENDOR_GENERAL_INFO] = { 0, NOWHERE, NOWHERE },
	[VENDOR_LINK_STATE] = { PDDR, 1, 7, { [2] = IB_NUMBERING, [7] = 0 } },
	[VENDOR_MODULE] = { PDDR, 1, 7, { [2] = IB_NUMBERING, [4] = IN_MICROWATTS, [7] = 3 } },
	[VENDOR_MODULE_IN_DBM] = { PDDR, 1, 7, { [2] = IB_NUMBERING, [7] = 3 } },
	[VENDOR_DOWN_REASON] = { PDDR, 1, 7, { [2] = IB_NUMBERING, [7] = 6 } },
	[VENDOR_BIT_ERRORS] = { PPCNT, 1, 3, { [2] = IB_NUMBERING, [3] = 0x16 } },
	[VENDOR_SYSTEM] = { MSGI, NOWHERE, NOWHERE },
	[VENDOR_SENSORS] = { MTCAP, NOWHERE, NOWHERE },
	[VENDOR_SENSOR] = { MTMP, 3, NOWHERE },
	[VENDOR_FANS] = { MFCR, NOWHERE, NOWHERE },
	[VENDOR_FAN] = { MFSM, 0, NOWHERE },
	[VENDOR_FAN_ALARMS] = { FORE, NOWHERE, NOWHERE },
};

uint16_t vendor_attribute(enum vendor_question question)
{
	return layouts[question].register_number ? ACCESS_REGISTER : GENERAL_INFO;
}

void vendor_encode(enum vendor_question question, uint8_t index, uint8_t *mad)
{
	const struct layout *layout = &layouts[question];

	mad_set_field(mad, 0, IB_MAD_ATTRID_F, vendor_attribute(question));
	mad_set_field(mad, 0, IB_MAD_ATTRMOD_F, layout->register_number);
	memcpy(mad + REGISTER_OFFSET, layout->head, sizeof(layout->head));
	if (layout->index_at != NOWHERE)
		mad[REGISTER_OFFSET + layout->index_at] = index;
}

const uint8_t *vendor_answer(enum vendor_question question, uint8_t index, const uint8_t *mad)
{
	const struct layout *layout = &layouts[question];
	const uint8_t *contents = mad + REGISTER_OFFSET;

	if (!layout->register_number)
		return mad + GENERAL_INFO_OFFSET;
	if (mad_get_field((void *)mad, 0, IB_MAD_ATTRMOD_F) != layout->register_number)
		return NULL;
	if (layout->index_at != NOWHERE && contents[layout->index_at] != index)
		return NULL;
	if (layout->page_at != NOWHERE &&
	    contents[layout->page_at] != layout->head[layout->page_at])
		return NULL;
	return contents;
}
