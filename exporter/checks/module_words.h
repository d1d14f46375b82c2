/* A transceiver's readings in words, for this host's ports and the fabric's alike. */
#ifndef CHECKS_MODULE_WORDS_H
#define CHECKS_MODULE_WORDS_H

#include "node_description.h"
#include "rows/module.h"

/* "Mellanox MFS1S00-H010V, serial MT2049FT01234". */
struct words module_in_words(const struct module *module);

/* "-12.3 dBm", or "no light". */
struct words light_in_words(struct reading power);

/* "78.5 C". The exponent is that of the reading's column. */
struct words degrees_in_words(struct reading temperature, int exponent);

/* Whether a lane of `light`, which is one of the module's two, is weaker or stronger than allowed.
 */
bool light_is_past_alarm(const struct module *module, const struct light *light);

static inline bool module_has_light_alarm(const struct module *module)
{
	return light_is_past_alarm(module, &module->received) ||
	       light_is_past_alarm(module, &module->transmitted);
}

/*
 * Each appends what is past the module's own alarms, after ", and " if `out` has text already:
 * "lane 3 receives -12.3 dBm, under its low alarm of -10.0 dBm", or "it is at 78.5 C, over ...".
 */
void describe_light_alarms(struct buffer *out, const struct module *module);
void describe_heat_alarm(struct buffer *out, const struct module *module);

/* Appends those, and for a link that is down also the lanes that have no light. */
void describe_module_faults(struct buffer *out, const struct module *module, bool link_is_up);

/* The lane in use, from 0, that receives the least light, if that is 2 dB under another's; or -1.
 */
int module_faintest_lane(const struct module *module);

/* Whether two ports share one module, as the halves of a split cage do. */
bool modules_are_one(const struct module *a, const struct module *b);

/* What to do about the module's alarms. */
const char *advice_for_module(const struct module *module, bool judges_light);

#endif
