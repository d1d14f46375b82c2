/* What a module's readings mean, wherever they came from. */
#include "rows/module.h"
#include "text.h"

/* Modules are rated for 55 to 95 degrees. An alarm far from that is an unprogrammed field. */
#define LEAST_TEMPERATURE_LIMIT (40.0 * MODULE_DEGREE)
#define MOST_TEMPERATURE_LIMIT (125.0 * MODULE_DEGREE)

/* An erased field of a module's memory. */
#define ERASED 0xffff

/* A lane with no signal reads its sensor's noise. No link works 10 dB under the low alarm. */
#define DARK_RATIO 10

void module_take_text(char text[MODULE_TEXT_SIZE], const uint8_t *bytes)
{
	memcpy(text, bytes, MODULE_TEXT_SIZE - 1);
	text[MODULE_TEXT_SIZE - 1] = '\0';
	text_trim(text);
}

struct reading module_temperature(int16_t in_256ths)
{
	return reading_of_signed((int64_t)in_256ths * (MODULE_DEGREE / 256));
}

static void drop_unmeasured_light(struct light *light)
{
	bool has_light = false;

	for (size_t lane = 0; lane < MODULE_LANES; lane++) {
		if (light->lanes[lane].value == ERASED)
			light->lanes[lane] = (struct reading){ 0 };
		if (reading_positive(light->lanes[lane]))
			has_light = true;
	}
	if (reading_known(light->low_limit) && light->low_limit.value < light->high_limit.value)
		return;
	light->low_limit = (struct reading){ 0 };
	light->high_limit = (struct reading){ 0 };

	/* With no limits and no light at all, it has no sensors. Many active cables are so. */
	if (!has_light)
		*light = (struct light){ 0 };
}

static bool is_blank(struct reading temperature)
{
	struct reading erased = module_temperature((int16_t)ERASED);

	return temperature.value == 0 || reading_quantity(temperature) == reading_quantity(erased);
}

/* Few passive cables have a sensor, and the rest leave anything in its place. */
static void drop_unmeasured_temperature(struct module *module)
{
	double limit = reading_quantity(module->temperature_limit);
	bool is_passive = module->medium == MEDIUM_PASSIVE_COPPER;
	bool has_limit = limit >= LEAST_TEMPERATURE_LIMIT && limit <= MOST_TEMPERATURE_LIMIT;

	if (is_passive && !has_limit)
		module->temperature = (struct reading){ 0 };
	if (is_blank(module->temperature) && (is_passive || !has_limit))
		module->temperature = (struct reading){ 0 };
	if (!has_limit || !reading_known(module->temperature))
		module->temperature_limit = (struct reading){ 0 };
}

void module_drop_unmeasured(struct module *module)
{
	if (module_is_copper(module)) {
		module->received = (struct light){ 0 };
		module->transmitted = (struct light){ 0 };
	}
	drop_unmeasured_light(&module->received);
	drop_unmeasured_light(&module->transmitted);
	drop_unmeasured_temperature(module);
}

enum light_level module_light_level(const struct module *module, const struct light *light,
				    unsigned int lane)
{
	uint64_t power = light->lanes[lane].value;

	if (!reading_known(light->lanes[lane]))
		return LIGHT_UNKNOWN;
	if (reading_known(module->lanes_off) && (module->lanes_off.value >> lane & 1))
		return LIGHT_OFF;

	/* Many modules report their smallest step in place of 0. */
	if (power <= 1)
		return LIGHT_DARK;
	if (!reading_known(light->low_limit) || !reading_known(light->high_limit))
		return LIGHT_UNKNOWN;
	if (power <= light->low_limit.value / DARK_RATIO)
		return LIGHT_DARK;
	if (power < light->low_limit.value)
		return LIGHT_WEAK;
	if (power > light->high_limit.value)
		return LIGHT_STRONG;
	return LIGHT_GOOD;
}

bool module_is_too_hot(const struct module *module)
{
	return reading_known(module->temperature) && reading_known(module->temperature_limit) &&
	       reading_quantity(module->temperature) > reading_quantity(module->temperature_limit);
}
