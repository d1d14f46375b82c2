/*
 * What the ethernet and module collectors add to a finding about one of this host's ports. No
 * verdict rests on it, so a check need not name their tables.
 */
#ifndef CHECKS_INTERFACE_EVIDENCE_H
#define CHECKS_INTERFACE_EVIDENCE_H

#include "checks/check.h"
#include "node_description.h"

/* A label's value, such as "no_cable", as "no cable". */
struct words reason_in_words(const char *reason);

/* For each of the port's interfaces that has no link: the driver's reason, and its module. */
void cite_down_interfaces(const struct inspection *inspection, struct finding_row *finding);

/* The module of each of the port's interfaces, with whatever is past its alarms. */
void cite_modules(const struct inspection *inspection, struct finding_row *finding);

#endif
