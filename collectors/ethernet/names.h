/* What each driver calls the counters that we export. */
#ifndef ETHERNET_NAMES_H
#define ETHERNET_NAMES_H

#include "access/ethtool/statistics.h"
#include "rows/ethernet.h"

/* All that is read of one interface. */
struct ethernet_sample {
	struct ethernet_row interface;
	struct priority_row priorities[PRIORITY_GLOBAL + 1];
};

/* Whether the table has this driver. Another's statistics are not worth asking for. */
bool names_know_driver(const char *driver);

/* Fills the sample's counters from the statistics of the driver that it names. */
void names_translate(const struct statistics *statistics, struct ethernet_sample *sample);

/* Fills a counter that is still absent from a standard statistic, and notes where it came from. */
void names_fill_gap(struct ethernet_sample *sample, const char *counter, struct reading value);

#endif
