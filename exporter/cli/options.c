#include "cli/options.h"

#include "cli/flag.h"
#include "snapshot/node_names.h"
#include "text.h"

/* doctor is for someone who is waiting, and cannot watch a task for two minutes. */
#define TASK_THRESHOLD (120 * SECOND)
#define DOCTOR_TASK_THRESHOLD (2 * SECOND)

#define UNSET (-1)

static const char *const command_names[] = { "the server", "dump", "doctor" };

struct parser {
	struct options *options;
	char *const *rest;
	struct buffer *error;
	uint32_t named; /* collectors that a flag has turned on or off */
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

/* The flags that each collector gets from its descriptor. */
static bool find_collector_flag(struct parser *parser, const char *name, struct flag *flag)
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
			*flag = (struct flag){ name, NULL, set_switch, .offset = base };
			flag->offset += offsetof(struct collector_options, enabled);
			parser->named |= collector_bit(i);
		} else {
			continue;
		}
		return true;
	}
	return false;
}

/* Of flags with one name, this finds the command's own if there is one. */
static bool find_flag(struct parser *parser, const char *name, struct flag *flag)
{
	bool found = false;

	for (size_t i = 0; i < n_flags; i++) {
		if (text_equal(flags[i].name, name) &&
		    (!found || flags[i].commands & 1U << parser->options->command)) {
			*flag = flags[i];
			found = true;
		}
	}
	return found || find_collector_flag(parser, name, flag);
}

static bool apply(struct parser *parser, const struct flag *flag, const char *value)
{
	enum command command = parser->options->command;
	const char *expected;

	if (flag->commands && !(flag->commands & 1U << command))
		return fail(parser, "--%s is for %s, not for %s", flag->name,
			    command_names[__builtin_ctz(flag->commands)], command_names[command]);
	if (!value && *parser->rest && !text_starts(*parser->rest, "--"))
		value = *parser->rest++;
	if (!value)
		return fail(parser, "--%s needs a value: %s", flag->name, flag->placeholder);
	expected = flag->set(flag, (char *)parser->options + flag->offset, value);
	return !expected ||
	       fail(parser, "--%s: expected %s, not \"%.100s\"", flag->name, expected, value);
}

static bool parse_flag(struct parser *parser, const char *argument)
{
	const char *equals = strchrnul(argument, '='), *value = *equals ? equals + 1 : NULL;
	struct flag flag;
	char name[100];

	text_copy(name, earliest(sizeof(name), equals - argument + 1), argument);
	if (text_starts(name, "--") && find_flag(parser, name + 2, &flag))
		return apply(parser, &flag, value || flag.placeholder ? value : "true");
	if (text_starts(name, "--no-") && find_flag(parser, name + 5, &flag) && !flag.placeholder)
		return value ? fail(parser, "%s takes no value", name) :
			       apply(parser, &flag, "false");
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
		struct parser scratch = *parser;
		struct flag flag;

		if (command_named(*next) != UNSET) {
			parser->options->command = command_named(*next);
			return next;
		}
		if (next[1] && text_starts(*next, "--") && find_flag(&scratch, *next + 2, &flag) &&
		    flag.placeholder)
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

/* Defaults that depend on other flags. */
static void settle(struct options *options, uint32_t named)
{
	struct config *config = &options->config;
	int fabric = collector_find("fabric");

	config->diagnosing = options->command == COMMAND_DOCTOR;
	config->workloads = config->export_workloads || config->diagnosing;
	for (size_t i = 0; i < n_collectors; i++) {
		if (collectors[i]->doctor_only)
			options->collectors[i].enabled = config->diagnosing;
		else if (!(named & collector_bit(i)))
			options->collectors[i].enabled =
				collectors[i]->by_default && !options->disable_defaults;
	}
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

static bool check_expectations(struct parser *parser, const struct buffer *expectations,
			       const char *flag)
{
	const struct buffer *subnets = &parser->options->config.subnets;

	for (size_t i = 0; i < BUFFER_COUNT(expectations, struct expectation); i++) {
		const char *name = BUFFER_ITEMS(expectations, struct expectation)[i].subnet;
		bool known = !name[0];

		for (size_t s = 0; s < BUFFER_COUNT(subnets, struct subnet_rule); s++)
			known |=
				text_equal(BUFFER_ITEMS(subnets, struct subnet_rule)[s].name, name);
		if (!known)
			return fail(parser, "--%s: no --subnet flag defines \"%s\"", flag, name);
	}
	return true;
}

bool options_parse(struct options *options, char *const *arguments, struct buffer *error)
{
	struct parser parser = { .options = options, .rest = arguments, .error = error };
	const struct config *config = &options->config;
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
				"unexpected argument \"%.100s\"; the commands are dump and doctor",
				argument);
		if (!parse_flag(&parser, text_equal(argument, "-h") ? "--help" : argument))
			return false;
	}
	settle(options, parser.named);
	return check_expectations(&parser, &config->expected_sm_guids, "expect.sm-guid") &&
	       check_expectations(&parser, &config->expected_active_ports, "expect.active-ports") &&
	       check_expectations(&parser, &config->expected_rates, "expect.rate");
}

void options_release(struct options *options)
{
	struct config *config = &options->config;

	for (size_t i = 0; i < BUFFER_COUNT(&config->subnets, struct subnet_rule); i++)
		set_pattern(NULL, &BUFFER_ITEMS(&config->subnets, struct subnet_rule)[i].devices,
			    "");
	set_pattern(NULL, &config->device_include, "");
	set_pattern(NULL, &config->device_exclude, "");
	set_pattern(NULL, &config->device_management, "");
	buffer_free(&config->subnets);
	buffer_free(&config->expected_sm_guids);
	buffer_free(&config->expected_active_ports);
	buffer_free(&config->expected_rates);
	buffer_free(&config->peers);
	buffer_free(&options->listen_addresses);
	node_names_free(config->node_names);
}

uint32_t options_enabled(const struct options *options)
{
	uint32_t enabled = 0;

	for (size_t i = 0; i < n_collectors; i++)
		enabled |= options->collectors[i].enabled ? collector_bit(i) : 0;
	return enabled;
}
