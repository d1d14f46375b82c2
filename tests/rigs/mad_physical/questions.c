/* Takes requests apart, and logs them. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"

static void read_register_index(struct question *q, const uint8_t *data)
{
	/* Bits 9:8 of the port number and the choice of numbering share byte 2. */
	unsigned int port = (data[2] & 0x30) << 4 | data[1];
	bool is_ib_number = data[2] >> 6 == 1;

	q->head = get(data, 8);
	q->by_port = q->register_id == PPCNT || q->register_id == PDDR;
	if (q->by_port)
		q->index = is_ib_number ? port : port % 2 ? (port + 1) / 2 : 0;
	else if (q->register_id == MTMP)
		q->index = get(data + 2, 2) & 0xfff;
	else if (q->register_id == MFSM)
		q->index = data[0];
	/* These bits clear the counters, and the highest temperature, even in a Get. */
	if ((q->register_id == PPCNT && data[4] & 0x80) ||
	    (q->register_id == MTMP && data[8] & 0x40))
		q->changes = true;
}

bool read_question(struct question *q, const uint8_t *mad)
{
	uint32_t modifier = get(mad + AT_MODIFIER, 4);

	*q = (struct question){ .attribute = get(mad + AT_ATTRIBUTE, 2), .at = AT_DATA };
	switch (mad[AT_CLASS]) {
	case CLASS_SMP:
	case CLASS_DIRECTED:
		q->space = SMP;
		q->index = modifier & 0xff;
		break;
	case CLASS_PMA:
		q->space = PMA;
		q->index = mad[AT_DATA + 1];
		break;
	case CLASS_VENDOR:
		q->space = VENDOR;
		q->at = AT_VENDOR_DATA;
		break;
	default:
		return false;
	}
	q->size = q->space == SMP ? SMP_DATA_SIZE : MAD_SIZE - q->at;
	q->changes = mad[AT_METHOD] != GET || (q->space == VENDOR && q->attribute == CONFIG_SPACE);
	if (q->space != VENDOR || q->attribute != REGISTER_BLOCK)
		return true;

	q->register_id = modifier;
	q->block_start = get(mad + AT_BLOCK_NUMBER, 2) * BLOCK_SIZE;
	q->at = AT_BLOCK;
	q->size = BLOCK_SIZE;
	q->is_register = true;
	read_register_index(q, mad + q->at);
	return true;
}

bool is_simulated(const struct question *q)
{
	static const uint8_t pma[] = { 0x01, 0x12, 0x15, 0x16, 0x1c, 0x1d };

	if (q->space == SMP)
		return q->attribute <= 0x20 || q->attribute == 0xff90;
	return q->space == PMA && q->attribute <= 0xff && memchr(pma, q->attribute, sizeof(pma));
}

void log_request(const struct packet *request, const struct question *q)
{
	const char *path = getenv("MAD_PHYSICAL_LOG");
	const uint8_t *mad = request->mad;
	FILE *file = path ? fopen(path, "ae") : NULL;
	size_t size = MAD_SIZE;

	if (!file)
		return;
	while (size > AT_KEY && !mad[size - 1])
		size--;
	fprintf(file, "%s %u %02x/%04x/%02x ", q->changes ? "CHANGES" : "reads",
		be16toh(request->header.lid), mad[AT_CLASS], q->attribute, mad[AT_METHOD]);
	for (size_t i = 0; i < size; i++)
		fprintf(file, "%02x", i >= AT_TID && i < AT_ATTRIBUTE ? 0 : mad[i]);
	fputc('\n', file);
	fclose(file);
}
