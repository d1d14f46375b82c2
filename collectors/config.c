#include "config.h"

const char *const sm_method_names[] = { [SM_QUERY] = "query", [SM_WALK] = "walk", NULL };
const char *const fabric_series_names[] = { [SERIES_ALL] = "all", [SERIES_LEAN] = "lean", NULL };
const char *const discovery_method_names[] = {
	[DISCOVERY_AUTO] = "auto",
	[DISCOVERY_LIBRARY] = "library",
	[DISCOVERY_BUILTIN] = "builtin",
	NULL,
};

bool config_wants_device(const struct config *config, const char *device)
{
	if (pattern_is_given(&config->device_include) &&
	    !pattern_matches(&config->device_include, device))
		return false;
	return !pattern_matches(&config->device_exclude, device);
}

const char *config_subnet(const struct config *config, const char *device)
{
	const struct subnet_rule *rules = BUFFER_ITEMS(&config->subnets, struct subnet_rule);

	for (size_t i = 0; i < BUFFER_COUNT(&config->subnets, struct subnet_rule); i++) {
		if (pattern_matches(&rules[i].devices, device))
			return rules[i].name;
	}
	return "";
}
