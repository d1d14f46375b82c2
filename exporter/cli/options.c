#include "cli/options.h"

#include <stdlib.h>

#include "cli/flag.h"
#include "plan/plan.h"
#include "snapshot/node_names.h"
#include "text.h"

/* doctor is for someone who is waiting, and cannot watch a task for two minutes. */
#define TASK_THRESHOLD (120 * SECOND)
#define DOCTOR_TASK_THRESHOLD (2 * SECOND)

#define UNSET (-1)

static const char *const command_names[] = { "the server", "dump", "doctor", "report", "topology" };

struct parser {
	struct options *options;
	char *const *rest;
	struct buffer *error;
};

static bool fail(struct parser *parser, const char *format, ...) PRINTF(2);
static bool fail(struct parser *parser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(parser->error, format, arguments);
	va_end(arguments);
	return false;
}

static const char *set_collector(const struct flag *flag, void *field, const char *text)
{
	struct collector_options *collector = field;

	collector->named = true;
	return set_switch(flag, &collector->enabled, text);
}

/* The flags that each collector gets from its descriptor. */
static bool find_collector_flag(const char *name, struct flag *flag)
{
	for (size_t i = 0; text_starts(name, "collector.") && i < n_collectors; i++) {
		const char *own = name + strlen("collector."), *suffix;
		size_t base =
			offsetof(struct options, collectors) + i * sizeof(struct collector_options);

		if (collectors[i]->doctor_only || !text_starts(own, collectors[i]->name))
			continue;
		suffix = own + strlen(collectors[i]->name);
		*flag = (struct flag){ name, "DURATION", set_duration, .offset = base };
		if (text_equal(suffix, ".timeout")) {
			flag->offset += offsetof(struct collector_options, timeout);
		} else if (text_equal(suffix, ".interval") && collectors[i]->interval) {
			flag->offset += offsetof(struct collector_options, interval);
		} else if (!suffix[0]) {
			*flag = (struct flag){ name, NULL, set_collector, .offset = base };
		} else {
			continue;
		}
		return true;
	}
	return false;
}

bool options_find_flag(enum command command, const char *name, struct flag *flag)
{
	bool found = false;

	for (size_t i = 0; i < n_flags; i++) {
		if (!text_equal(flags[i].name, name))
			continue;
		if (!found || (flags[i].commands & COMMAND_BIT(command)))
			*flag = flags[i];
		found = true;
	}
	return found || find_collector_flag(name, flag);
}

static bool refuse_for_command(struct parser *parser, const struct flag *flag)
{
	const char *before = "";

	fail(parser, "--%s is for ", flag->name);
	for (size_t i = 0; i < ARRAY_SIZE(command_names); i++) {
		if (flag->commands & COMMAND_BIT(i)) {
			fail(parser, "%s%s", before, command_names[i]);
			before = " and ";
		}
	}
	return fail(parser, ", not for %s", command_names[parser->options->command]);
}

static bool apply(struct parser *parser, const struct flag *flag, const char *value)
{
	struct options *options = parser->options;
	const char *expected;
	char *given;

	if (flag->commands && !(flag->commands & COMMAND_BIT(options->command)))
		return refuse_for_command(parser, flag);
	if (!value && *parser->rest && !text_starts(*parser->rest, "--"))
		value = *parser->rest++;
	if (!value)
		return fail(parser, "--%s needs a value: %s", flag->name, flag->placeholder);
	expected = flag->set(flag, (char *)options + flag->offset, value);
	if (expected)
		return fail(parser, "--%s: expected %s, not \"%.100s\"", flag->name, expected,
			    value);
	given = xprintf("--%s=%s", flag->name, value);
	text_list_add(&options->given, given);
	free(given);
	return true;
}

static bool parse_flag(struct parser *parser, const char *argument)
{
	const char *equals = strchrnul(argument, '='), *value = *equals ? equals + 1 : NULL;
	enum command command = parser->options->command;
	struct flag flag;
	char name[100];

	text_copy(name, earliest(sizeof(name), equals - argument + 1), argument);
	if (text_starts(name, "--") && options_find_flag(command, name + strlen("--"), &flag)) {
		if (!value && !flag.placeholder)
			value = "true";
		return apply(parser, &flag, value);
	}
	if (text_starts(name, "--no-") &&
	    options_find_flag(command, name + strlen("--no-"), &flag) && !flag.placeholder) {
		if (value)
			return fail(parser, "%s takes no value", name);
		return apply(parser, &flag, "false");
	}
	return fail(parser, "unknown flag %s; --help lists them", name);
}

static int command_named(const char *name)
{
	for (int i = COMMAND_DUMP; i < (int)ARRAY_SIZE(command_names); i++) {
		if (text_equal(command_names[i], name))
			return i;
	}
	return UNSET;
}

/* The command may come after flags, and decides what some of them mean. */
static char *const *find_command(struct parser *parser)
{
	for (char *const *next = parser->rest; *next; next++) {
		struct flag flag;

		if (command_named(*next) != UNSET) {
			parser->options->command = command_named(*next);
			return next;
		}
		if (next[1] && text_starts(*next, "--") &&
		    options_find_flag(COMMAND_SERVE, *next + 2, &flag) && flag.placeholder)
			next++;
	}
	return NULL;
}

static void set_defaults(struct options *options)
{
	for (size_t i = 0; i < n_flags; i++) {
		if (flags[i].preset)
			flags[i].set(&flags[i], (char *)options + flags[i].offset, flags[i].preset);
	}
	for (size_t i = 0; i < n_collectors; i++) {
		options->collectors[i].timeout = collectors[i]->timeout;
		options->collectors[i].interval = collectors[i]->interval;
	}
	options->config.sm_method = UNSET;
}

static bool needs_fabric(const struct options *options)
{
	const struct collector_options *physical = &options->collectors[collector_find("physical")];

	/* Findings about the physical layer take the names of nodes and cables from the fabric. */
	if (physical->named && physical->enabled)
		return true;
	return options->config.hosts || options->config.plan_flags.length ||
	       options->command == COMMAND_TOPOLOGY;
}

static bool is_enabled(const struct options *options, size_t index)
{
	bool is_fabric = text_equal(collectors[index]->name, "fabric");

	if (options->command == COMMAND_TOPOLOGY)
		return is_fabric;
	if (collectors[index]->doctor_only)
		return options->config.diagnosing;
	if (options->collectors[index].named)
		return options->collectors[index].enabled;
	if (is_fabric && needs_fabric(options))
		return true;
	if (options->disable_defaults)
		return false;

	/* All that a report holds is used, whatever it took to collect. */
	return collectors[index]->by_default || options->from;
}

static void ask_for(struct options *options, const char *name, bool asked)
{
	int index = collector_find(name);
	const struct collector_options *collector = &options->collectors[index];
	bool turned_off = collector->named || options->disable_defaults;

	if (asked && (collector->enabled || !turned_off))
		options->config.asked_for |= collector_bit(index);
}

static void note_asked_for(struct options *options)
{
	const struct config *config = &options->config;

	for (size_t i = 0; i < n_collectors; i++)
		ask_for(options, collectors[i]->name, options->collectors[i].named);
	ask_for(options, "sm", config->expected_sm_guids.length || config->sm_method == SM_WALK);
	ask_for(options, "fabric", needs_fabric(options));
	ask_for(options, "peer", config->peers.length);
}

/* Defaults that depend on other flags. */
static void settle(struct options *options)
{
	struct config *config = &options->config;
	int fabric = collector_find("fabric");

	config->diagnosing =
		options->command == COMMAND_DOCTOR || options->command == COMMAND_REPORT;
	config->filters_devices = pattern_is_given(&config->device_include) ||
				  pattern_is_given(&config->device_exclude);
	config->workloads = config->export_workloads || config->diagnosing;
	for (size_t i = 0; i < n_collectors; i++)
		options->collectors[i].enabled = is_enabled(options, i);
	note_asked_for(options);
	if (config->sm_method == UNSET)
		config->sm_method = options->collectors[fabric].enabled ? SM_WALK : SM_QUERY;
	if (!config->task_threshold)
		config->task_threshold =
			config->diagnosing ? DOCTOR_TASK_THRESHOLD : TASK_THRESHOLD;
	if (config->diagnosing)
		options->collectors[collector_find("task")].timeout += config->task_threshold;
	if (!options->listen_addresses.length)
		add_text(NULL, &options->listen_addresses, DEFAULT_ADDRESS);
}

static bool has_subnet(const struct config *config, const char *name)
{
	for (size_t i = 0; i < BUFFER_COUNT(&config->subnets, struct subnet_rule); i++) {
		if (text_equal(BUFFER_ITEMS(&config->subnets, struct subnet_rule)[i].name, name))
			return true;
	}
	return false;
}

static bool check_subnet(const struct options *options, const char *name, const char *flag,
			 struct buffer *error)
{
	if (!name[0] || has_subnet(&options->config, name))
		return true;
	buffer_printf(error, "--%s: no --subnet flag%s defines \"%s\"", flag,
		      options->from ? " of the report" : "", name);
	return false;
}

static bool check_expectations(const struct options *options, const struct buffer *expectations,
			       const char *flag, struct buffer *error)
{
	for (size_t i = 0; i < BUFFER_COUNT(expectations, struct expectation); i++) {
		const char *name = BUFFER_ITEMS(expectations, struct expectation)[i].subnet;

		if (!check_subnet(options, name, flag, error))
			return false;
	}
	return true;
}

bool options_check_subnets(const struct options *options, struct buffer *error)
{
	const struct config *config = &options->config;

	for (size_t i = 0; i < BUFFER_COUNT(&config->plan_flags, struct plan_flag); i++) {
		const char *name = BUFFER_ITEMS(&config->plan_flags, struct plan_flag)[i].subnet;

		if (!check_subnet(options, name, "expect.topology", error))
			return false;
	}
	return check_expectations(options, &config->expected_sm_guids, "expect.sm-guid", error) &&
	       check_expectations(options, &config->expected_active_ports, "expect.active-ports",
				  error) &&
	       check_expectations(options, &config->expected_rates, "expect.rate", error);
}

bool options_parse(struct options *options, char *const *arguments, struct buffer *error)
{
	struct parser parser = { .options = options, .rest = arguments, .error = error };
	char *const *command;

	*options = (struct options){ .arguments = arguments };
	set_defaults(options);
	command = find_command(&parser);
	while (*parser.rest) {
		const char *argument = *parser.rest;

		if (parser.rest++ == command)
			continue;
		if (argument[0] != '-')
			return fail(
				&parser,
				"unexpected argument \"%.100s\"; the commands are dump, doctor, "
				"report and topology",
				argument);
		if (!parse_flag(&parser, text_equal(argument, "-h") ? "--help" : argument))
			return false;
	}
	settle(options);

	/* A report brings its own subnets, so they are checked once it has been read. */
	return options->from || options_check_subnets(options, error);
}

void options_release_subnets(struct options *options)
{
	struct buffer *subnets = &options->config.subnets;

	for (size_t i = 0; i < BUFFER_COUNT(subnets, struct subnet_rule); i++)
		pattern_release(&BUFFER_ITEMS(subnets, struct subnet_rule)[i].devices);
	buffer_free(subnets);
}

void options_release(struct options *options)
{
	struct config *config = &options->config;

	options_release_subnets(options);
	pattern_release(&config->device_include);
	pattern_release(&config->device_exclude);
	pattern_release(&config->device_management);
	text_list_free(&options->given);
	buffer_free(&config->expected_sm_guids);
	buffer_free(&config->expected_active_ports);
	buffer_free(&config->expected_rates);
	buffer_free(&config->plan_flags);
	buffer_free(&config->peers);
	buffer_free(&options->listen_addresses);
	node_names_free(config->node_names);
	plans_free(config->plans);
}

uint32_t options_enabled(const struct options *options)
{
	uint32_t enabled = 0;

	for (size_t i = 0; i < n_collectors; i++) {
		if (options->collectors[i].enabled)
			enabled |= collector_bit(i);
	}
	return enabled;
}
