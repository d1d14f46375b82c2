/* A module's memory, which whoever made the module has filled. */
#include "../unit/support/module_bytes.h"
#include "fuzz.h"

static void check_light(const struct module *module, const struct light *light)
{
	assert(reading_known(light->low_limit) == reading_known(light->high_limit));
	assert(!reading_known(light->low_limit) ||
	       light->low_limit.value < light->high_limit.value);
	for (unsigned int lane = 0; lane < MODULE_LANES; lane++) {
		enum light_level level = module_light_level(module, light, lane);

		assert(light->lanes[lane].value <= UINT16_MAX);
		if (module_is_copper(module))
			assert(level == LIGHT_UNKNOWN);
		if (level == LIGHT_WEAK || level == LIGHT_STRONG)
			assert(reading_known(light->low_limit) && light->lanes[lane].value > 1);
	}
}

static void check_series(const struct module_row *row)
{
	static const struct config config;
	struct snapshot *snapshot = snapshot_new(&config);

	*(struct module_row *)rows_add(snapshot_own_rows(snapshot), &module_table) = *row;
	check_rendering(snapshot);
	snapshot_free(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct module_bytes memory = { data, size };
	const struct byte_source source = { module_bytes_read, &memory };
	struct module_row row = { .device = "mlx5_0", .port = 1 };
	const struct module *module = &row.module;

	if (module_decode(&source, &row.module)) {
		assert(!reading_known(module->info) && !module->serial[0]);
		return 0;
	}
	assert(memmem(data, size, module->serial, strlen(module->serial)));
	check_light(module, &module->received);
	check_light(module, &module->transmitted);
	if (module_is_too_hot(module))
		assert(reading_quantity(module->temperature) > 40.0 * MODULE_DEGREE);
	check_series(&row);
	return 0;
}
