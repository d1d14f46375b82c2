/*
 * Every vendor packet that this program can send. Some of NVIDIA's Gets clear counters if a bit in
 * them is set, so a caller cannot supply bytes: it picks a question from a fixed table, and a port,
 * sensor or fan. The layouts are those of mstflint's register tables.
 */
#ifndef ACCESS_MAD_VENDOR_H
#define ACCESS_MAD_VENDOR_H

#include "util.h"

/* Other makers may give this class other meanings. */
#define VENDOR_CLASS 0x0a
#define NVIDIA_VENDOR_ID 0x0002c9

enum vendor_question {
	VENDOR_GENERAL_INFO,
	VENDOR_LINK_STATE,    /* PDDR, page 0 */
	VENDOR_MODULE,	      /* PDDR, page 3, with light in microwatts if the firmware can */
	VENDOR_MODULE_IN_DBM, /* the same, with light in whole dBm */
	VENDOR_DOWN_REASON,   /* PDDR, page 6 */
	VENDOR_BIT_ERRORS,    /* PPCNT, group 0x16 */
	VENDOR_SYSTEM,	      /* MSGI */
	VENDOR_SENSORS,	      /* MTCAP */
	VENDOR_SENSOR,	      /* MTMP */
	VENDOR_FANS,	      /* MFCR */
	VENDOR_FAN,	      /* MFSM */
	VENDOR_FAN_ALARMS,    /* FORE */
	N_VENDOR_QUESTIONS,
};

/* An answer has at least this many bytes of its attribute or register. */
#define VENDOR_ANSWER_SIZE 220

uint16_t vendor_attribute(enum vendor_question question);

/* Completes a whole packet that has its common header, and is otherwise zero. */
void vendor_encode(enum vendor_question question, uint8_t index, uint8_t *mad);

/* The attribute or register in a whole packet, or NULL if it answers some other question. */
const uint8_t *vendor_answer(enum vendor_question question, uint8_t index, const uint8_t *mad);

#endif
