#include "checks/module_words.h"

#include <math.h>

#include "text.h"

#define TWO_DB_LESS 0.63

struct words module_in_words(const struct module *module)
{
	const char *space = module->vendor[0] && module->part[0] ? " " : "";
	const char *part = module->vendor[0] || module->part[0] ? module->part : "an unnamed part";
	struct words words;

	TEXT_FORMAT(words.text, "%s%s%s%s%s", module->vendor, space, part,
		    module->serial[0] ? ", serial " : "", module->serial);
	return words;
}

struct words light_in_words(struct reading power)
{
	struct words words = { "no light" };

	if (reading_positive(power))
		TEXT_FORMAT(words.text, "%.1f dBm",
			    10 * log10(reading_quantity(power) / MODULE_MILLIWATT));
	return words;
}

struct words degrees_in_words(struct reading temperature, int exponent)
{
	struct words words;

	TEXT_FORMAT(words.text, "%.1f C", reading_quantity(temperature) * pow(10, exponent));
	return words;
}

/* The lanes at this level, a bit for each. */
static unsigned int lanes_at(const struct module *module, const struct light *light,
			     enum light_level level)
{
	unsigned int lanes = 0;

	for (unsigned int lane = 0; lane < MODULE_LANES; lane++) {
		if (module_light_level(module, light, lane) == level)
			lanes |= 1U << lane;
	}
	return lanes;
}

bool light_is_past_alarm(const struct module *module, const struct light *light)
{
	return lanes_at(module, light, LIGHT_WEAK) || lanes_at(module, light, LIGHT_STRONG);
}

static void begin_clause(struct buffer *out)
{
	if (out->length)
		buffer_puts(out, ", and ");
}

/* Appends "lane 3 receives" or "lanes 1, 3 receive". */
static void add_lanes(struct buffer *out, unsigned int lanes, const char *verb)
{
	bool is_one = __builtin_popcount(lanes) == 1;
	const char *separator = is_one ? "lane " : "lanes ";

	begin_clause(out);
	for (unsigned int lane = 0; lane < MODULE_LANES; lane++) {
		if (!(lanes & 1U << lane))
			continue;
		buffer_printf(out, "%s%u", separator, lane + 1);
		separator = ", ";
	}
	buffer_printf(out, " %s%s", verb, is_one ? "s" : "");
}

static void describe_level(struct buffer *out, const struct module *module,
			   const struct light *light, enum light_level level, const char *verb)
{
	unsigned int lanes = lanes_at(module, light, level);
	bool is_weak = level == LIGHT_WEAK;
	struct reading worst = { 0 };

	if (!lanes)
		return;
	for (unsigned int lane = 0; lane < MODULE_LANES; lane++) {
		struct reading power = light->lanes[lane];

		if (!(lanes & 1U << lane))
			continue;
		if (!reading_known(worst) || (power.value < worst.value) == is_weak)
			worst = power;
	}
	add_lanes(out, lanes, verb);
	if (__builtin_popcount(lanes) > 1)
		buffer_puts(out, is_weak ? " as little as" : " as much as");
	buffer_printf(out, " %s, %s alarm of %s", light_in_words(worst).text,
		      is_weak ? "under its low" : "over its high",
		      light_in_words(is_weak ? light->low_limit : light->high_limit).text);
}

void describe_light_alarms(struct buffer *out, const struct module *module)
{
	describe_level(out, module, &module->received, LIGHT_WEAK, "receive");
	describe_level(out, module, &module->received, LIGHT_STRONG, "receive");
	describe_level(out, module, &module->transmitted, LIGHT_WEAK, "send");
	describe_level(out, module, &module->transmitted, LIGHT_STRONG, "send");
}

void describe_heat_alarm(struct buffer *out, const struct module *module)
{
	if (!module_is_too_hot(module))
		return;
	begin_clause(out);
	buffer_printf(
		out, "it is at %s, over its alarm of %s",
		degrees_in_words(module->temperature, MODULE_TEMPERATURE_EXPONENT).text,
		degrees_in_words(module->temperature_limit, MODULE_TEMPERATURE_EXPONENT).text);
}

static void describe_darkness(struct buffer *out, const struct module *module,
			      const struct light *light, const char *verb)
{
	unsigned int lanes = lanes_at(module, light, LIGHT_DARK);

	if (!lanes)
		return;
	add_lanes(out, lanes, verb);
	buffer_puts(out, " no light");
}

void describe_module_faults(struct buffer *out, const struct module *module, bool link_is_up)
{
	describe_light_alarms(out, module);
	if (!link_is_up) {
		describe_darkness(out, module, &module->received, "receive");
		describe_darkness(out, module, &module->transmitted, "send");
	}
	describe_heat_alarm(out, module);
}

int module_faintest_lane(const struct module *module)
{
	const struct light *light = &module->received;
	uint64_t brightest = 0;
	int faintest = -1;

	for (int lane = 0; lane < MODULE_LANES; lane++) {
		enum light_level level = module_light_level(module, light, lane);

		if (!reading_known(light->lanes[lane]) || level == LIGHT_OFF || level == LIGHT_DARK)
			continue;
		if (faintest < 0 || light->lanes[lane].value < light->lanes[faintest].value)
			faintest = lane;
		if (light->lanes[lane].value > brightest)
			brightest = light->lanes[lane].value;
	}
	if (faintest < 0 ||
	    reading_quantity(light->lanes[faintest]) > TWO_DB_LESS * (double)brightest)
		return -1;
	return faintest;
}

bool modules_are_one(const struct module *a, const struct module *b)
{
	return a->serial[0] && text_equal(a->serial, b->serial) && text_equal(a->part, b->part);
}

const char *advice_for_module(const struct module *module, bool judges_light)
{
	if (judges_light && light_is_past_alarm(module, &module->transmitted))
		return "The module's own laser is out of its range: replace the module.";
	if (judges_light && lanes_at(module, &module->received, LIGHT_WEAK))
		return "Clean the connectors at both ends, and look for a tight bend in the fibre. "
		       "Then replace the fibre, or the module at the far end.";
	if (judges_light && lanes_at(module, &module->received, LIGHT_STRONG))
		return "The far end sends too much light for this receiver: use two modules of one "
		       "reach, or an attenuator.";
	return "Check the fans, the inlet temperature, and that nothing blocks the air around the "
	       "cage. If its neighbours are cool, replace the module.";
}
