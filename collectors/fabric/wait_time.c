#include "fabric/wait_time.h"

#include "node_description.h"

/*
 * The bytes that a port could have sent in one tick, by "Congestion Assessment" in NVIDIA's
 * ibdiagnet manual. The standard's own formula is wrong for Quantum. Returns 0 for other models.
 */
static double bytes_of_tick(uint16_t device_id, uint64_t lanes)
{
	switch (device_id) {
	case DEVICE_QUANTUM:
	case DEVICE_QUANTUM_2:
	case DEVICE_QUANTUM_3:
		return 8;
	case DEVICE_SWITCH_X:
	case DEVICE_SWITCH_IB:
	case DEVICE_SWITCH_IB_2:
		return 32.0 * (double)lanes;
	default:
		return 0;
	}
}

/* What a lane carries after encoding, in Gb/s, or 0 if that is not known. */
static double data_gigabits(uint64_t nominal_megabits)
{
	switch (nominal_megabits) {
	case 2500: /* SDR and DDR send 10 bits for 8 */
	case 5000:
		return (double)nominal_megabits / 1000 * 8 / 10;
	case 10000: /* QDR carries 8 and FDR10 carries 10, and PortInfo shows both as QDR */
		return 0;
	case 14000: /* FDR sends 66 bits for 64 */
		return 14.0625 * 64 / 66;
	default: /* from EDR on, the nominal rate is that of the data */
		return (double)nominal_megabits / 1000;
	}
}

static double tick_length_of(uint16_t device_id, const struct link *link)
{
	uint64_t lanes = link->width.value;
	double gigabits = data_gigabits(link->rate.value / lanes * 8 / 1000000) * (double)lanes;

	if (gigabits <= 0)
		return 0;
	return bytes_of_tick(device_id, lanes) * 8 / gigabits;
}

struct reading wait_time_advance(struct wait_time *time, uint16_t device_id,
				 const struct link *link)
{
	struct reading ticks = link->transmit_wait, before = time->ticks;
	const struct reading unknown = { 0 };

	if (reading_positive(link->rate) && reading_positive(link->width))
		time->tick_length = tick_length_of(device_id, link);

	/* A full counter would make a congested port look idle. */
	if (ticks.state != READING_OK || !reading_known(link->link_downed))
		return unknown;
	time->ticks = ticks;
	if (time->tick_length <= 0)
		return unknown;

	/*
	 * A link that has never dropped has had only one rate, so all its ticks can be valued, and
	 * a restart of the exporter changes nothing. Otherwise the time counts from the first
	 * reading, and Prometheus sees a restart as a reset. That reading alone says nothing of the
	 * port.
	 */
	if (!reading_known(before) && link->link_downed.value)
		return unknown;

	/* When the ticks are cleared, so is the time. */
	if (ticks.value < before.value) {
		before.value = 0;
		time->nanoseconds = 0;
	}
	time->nanoseconds += (double)(ticks.value - before.value) * time->tick_length;
	if (time->nanoseconds >= (double)INT64_MAX)
		return unknown;
	return reading_of((uint64_t)(time->nanoseconds + 0.5));
}
