#include "cli/flag.h"
#include "cli/options.h"
#include "test.h"

static struct options options;
static struct buffer error;

/* Parses arguments that are written with one space between them. */
static bool parse(const char *line)
{
	static char words[512], *arguments[32];
	char *rest = NULL;
	size_t count = 0;

	options_release(&options);
	TEXT_COPY(words, line);
	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		arguments[count++] = word;
	arguments[count] = NULL;
	return options_parse(&options, arguments, &error);
}

#define must_parse(line) ck_assert_msg(parse(line), "%s", buffer_string(&error))

static const struct collector_options *settings_of(const char *collector)
{
	ck_assert_int_ge(collector_find(collector), 0);
	return &options.collectors[collector_find(collector)];
}

TEST(defaults_are_those_documented)
{
	must_parse("");
	ck_assert_int_eq(options.command, COMMAND_SERVE);
	ck_assert_uint_eq(BUFFER_COUNT(&options.listen_addresses, char *), 1);
	ck_assert_str_eq(BUFFER_ITEMS(&options.listen_addresses, char *)[0], ":14791");
	ck_assert_str_eq(options.telemetry_path, "/metrics");
	ck_assert_str_eq(options.config.sysfs, "/sys");
	ck_assert_str_eq(options.config.procfs, "/proc");
	ck_assert_int_eq(options.config.sm_method, SM_QUERY);
	ck_assert_int_eq(options.config.topology_interval, 10 * MINUTE);
	ck_assert(!options.config.compat && !options.config.cm_messages &&
		  !options.config.workloads);
}

static const struct {
	const char *name;
	bool enabled;
	int64_t interval;
} defaults[] = {
	{ "port", true, 0 },
	{ "resource", true, 0 },
	{ "netdev", true, 0 },
	{ "connection", true, 5 * MINUTE },
	{ "task", true, 30 * SECOND },
	{ "sm", true, MINUTE },
	{ "module", false, 5 * MINUTE },
	{ "fabric", false, 30 * SECOND },
	{ "physical", false, 10 * MINUTE },
};

TEST_EACH(collectors_have_their_documented_defaults, defaults)
{
	must_parse("");
	ck_assert_int_eq(settings_of(defaults[_i].name)->enabled, defaults[_i].enabled);
	ck_assert_int_eq(settings_of(defaults[_i].name)->interval, defaults[_i].interval);
}

static const char *const spellings[] = {
	"dump --path.sysfs=dump --compat.node-exporter",
	"--path.sysfs dump --compat.node-exporter dump",
	"--compat.node-exporter=true dump --path.sysfs=/first --path.sysfs dump",
};

TEST_EACH(values_and_the_command_can_be_placed_either_way, spellings)
{
	must_parse(spellings[_i]);
	ck_assert_int_eq(options.command, COMMAND_DUMP);
	ck_assert_str_eq(options.config.sysfs, "dump");
	ck_assert(options.config.compat);
}

TEST(listen_addresses_add_up_and_replace_the_default)
{
	must_parse("--web.listen-address=127.0.0.1:1 --web.listen-address [::1]:2");
	ck_assert_uint_eq(BUFFER_COUNT(&options.listen_addresses, char *), 2);
	ck_assert_str_eq(BUFFER_ITEMS(&options.listen_addresses, char *)[1], "[::1]:2");
}

TEST(collectors_are_chosen_whatever_the_order_of_the_flags)
{
	must_parse("--collector.sm --collector.disable-defaults --collector.port.timeout=1s");
	ck_assert_uint_eq(options_enabled(&options), collector_bit(collector_find("sm")));

	must_parse("--no-collector.sm --collector.sm.interval=5s --collector.sm.timeout 2s");
	ck_assert(!settings_of("sm")->enabled && settings_of("port")->enabled);
	ck_assert_int_eq(settings_of("sm")->interval, 5 * SECOND);
	ck_assert_int_eq(settings_of("sm")->timeout, 2 * SECOND);
}

TEST(the_physical_collector_turns_on_the_fabric_unless_told_not_to)
{
	must_parse("--collector.physical");
	ck_assert(settings_of("fabric")->enabled);
	must_parse("--collector.physical --no-collector.fabric");
	ck_assert(!settings_of("fabric")->enabled);
	must_parse("--no-collector.physical");
	ck_assert(!settings_of("fabric")->enabled);
}

TEST(the_fabric_collector_makes_walk_the_default_method)
{
	must_parse("--collector.fabric");
	ck_assert_int_eq(options.config.sm_method, SM_WALK);
	ck_assert_uint_eq(options.config.shard.count, 1);
	must_parse("--collector.sm.method=query --collector.fabric");
	ck_assert_int_eq(options.config.sm_method, SM_QUERY);
}

TEST(doctor_looks_at_owners_and_peers_and_has_time_to_watch_a_task)
{
	must_parse("--format json --peer a --peer=b --collector.task.threshold=1m doctor");
	ck_assert(options.json && options.config.diagnosing && options.config.workloads);
	ck_assert_uint_eq(BUFFER_COUNT(&options.config.peers, char *), 2);
	ck_assert(settings_of("peer")->enabled);
	ck_assert_int_gt(settings_of("task")->timeout, MINUTE);
}

TEST(device_filters_are_unanchored_and_exclusion_wins)
{
	must_parse("--device.include=x5_[0-9]+|efa --device.exclude=_1$");
	ck_assert(config_wants_device(&options.config, "mlx5_10"));
	ck_assert(config_wants_device(&options.config, "efa_0"));
	ck_assert(!config_wants_device(&options.config, "mlx5_1"));
	ck_assert(!config_wants_device(&options.config, "rxe0"));

	must_parse("--device.include= --device.exclude=");
	ck_assert(config_wants_device(&options.config, "rxe0"));
}

static const struct {
	const char *flags, *wanted, *unwanted;
} filters[] = {
	{ "--device.include=mlx5_\\d+", "mlx5_12", "mlx5_d" },
	{ "--device.include=^mlx5_[a\\d]$", "mlx5_3", "mlx5_d" },
	{ "--device.include=^[\\w]+$", "mlx5_3", "a-b" },
	{ "--device.include=\\Amlx5_\\D\\w+\\z", "mlx5_bond_0", "mlx5_10" },
	{ "--device.include=^(?:efa|rxe)0", "rxe0", "siw0" },
	{ "--device.include=a\\\\d", "a\\d", "a1" },
	{ "--device.include=mlx5_1\\b", "mlx5_1", "mlx5_10" },
	{ "--device.include=mlx5_0,mlx5_1", "mlx5_0", "mlx5_2" },
	{ "--device.include=mlx5_0,mlx5_1", "mlx5_1", "mlx5_10" },
	{ "--device.include=mlx5_1,mlx5_0,", "mlx5_0", "mlx5_10" },
	{ "--device.include=mlx5,efa", "mlx5_10", "rxe0" },
	{ "--device.include=_(0,1)$", "mlx5_1", "mlx5_2" },
	{ "--device.include=_[0,1]$", "mlx5_1", "mlx5_2" },
	{ "--device.include=^[],[:digit:],]+$", "],1", "|" },
	{ "--device.include=_[0-9]{2,3}$", "mlx5_10", "mlx5_1" },
	{ "--device.include=a\\,b", "a,b", "a" },
	{ "--device.include=efa --device.include=rxe", "efa_0", "mlx5_0" },
	{ "--device.include=efa --device.include=rxe", "rxe0", "mlx5_0" },
	{ "--device.exclude=efa --device.exclude=rxe", "mlx5_0", "efa_0" },
	{ "--device.exclude=efa --device.exclude= --device.exclude=mlx", "efa_0", "mlx5_0" },
	{ "--device.exclude=, --device.include=efa", "efa_0", "mlx5_0" },
	{ "--device.include= --device.include=efa", "efa_0", "mlx5_0" },
	{ "--device.exclude=0000:21:00.0,0000:41:00.0", "0000:21:00.1", "0000:41:00.0" },
};

TEST_EACH(a_filter_means_what_it_seems_to, filters)
{
	must_parse(filters[_i].flags);
	ck_assert(config_wants_device(&options.config, filters[_i].wanted));
	ck_assert(!config_wants_device(&options.config, filters[_i].unwanted));
}

TEST(subnets_and_management_devices_are_written_as_filters_are)
{
	must_parse("--subnet=storage=mlx5_1,mlx5_2 --subnet=compute=mlx5_\\d+ "
		   "--device.management=_4 --device.management=_5");
	ck_assert_str_eq(config_subnet(&options.config, "mlx5_1"), "storage");
	ck_assert_str_eq(config_subnet(&options.config, "mlx5_10"), "compute");
	ck_assert(pattern_matches(&options.config.device_management, "mlx5_4"));
	ck_assert(pattern_matches(&options.config.device_management, "mlx5_5"));
}

TEST(the_first_matching_rule_names_the_subnet)
{
	must_parse("--subnet=storage=_[12]$ --subnet compute=^mlx5");
	ck_assert_str_eq(config_subnet(&options.config, "mlx5_1"), "storage");
	ck_assert_str_eq(config_subnet(&options.config, "mlx5_3"), "compute");
	ck_assert_str_eq(config_subnet(&options.config, "rxe0"), "");
}

static const struct {
	const char *line, *names;
} mistakes[] = {
	{ "--bogus=1", "--bogus" },
	{ "-x", "-x" },
	{ "serve", "serve" },
	{ "dump dump", "dump" },
	{ "--path.sysfs", "--path.sysfs" },
	{ "--path.sysfs=", "--path.sysfs" },
	{ "--path.sysfs --help", "--path.sysfs" },
	{ "--no-path.sysfs", "--no-path.sysfs" },
	{ "--no-collector.sm=true", "--no-collector.sm" },
	{ "--collector.sm=yes", "true or false" },
	{ "--collector.smx", "--collector.smx" },
	{ "--collector.port.interval=1s", "--collector.port.interval" },
	{ "--collector.sm.interval=30", "--collector.sm.interval" },
	{ "--collector.sm.method=guess", "query|walk" },
	{ "--device.include=(", "--device.include" },
	{ "--device.include=\\p{Digit}", "escape" },
	{ "--device.include=[\\D]", "escape" },
	{ "--device.exclude=(.*)\\1", "back-reference" },
	{ "--device.exclude=a\\", "--device.exclude" },
	{ "--device.exclude=[[:digit", "--device.exclude" },
	{ "--subnet=compute", "--subnet" },
	{ "--subnet==mlx5", "--subnet" },
	{ "--subnet=compute=", "--subnet" },
	{ "--subnet=thirty_two_bytes_are_one_too_many=x", "--subnet" },
	{ "--web.telemetry-path=metrics", "--web.telemetry-path" },
	{ "--web.telemetry-path=/-/ready", "--web.telemetry-path" },
	{ "--web.max-requests=-1", "--web.max-requests" },
	{ "--output=file", "dump" },
	{ "dump --peer=host", "doctor" },
	{ "doctor --format=prometheus", "text|json" },
	{ "--collector.peer", "--collector.peer" },
	{ "--collector.connection.max-objects=0", "max-objects" },
	{ "--subnet=compute=mlx5 --expect.rate=storage=200", "storage" },
	{ "dump --format=text", "prometheus|json" },
};

TEST_EACH(a_mistake_is_refused_by_name, mistakes)
{
	ck_assert(!parse(mistakes[_i].line));
	assert_contains(buffer_string(&error), mistakes[_i].names);
	assert_lacks(error.data, "\n");
}

TEST(help_names_every_collector_within_80_columns)
{
	LOCAL_BUFFER(help);

	options_help(&help);
	for (const char *line = buffer_string(&help); *line; line += strcspn(line, "\n") + 1)
		ck_assert_msg(strcspn(line, "\n") <= 80, "too long: %.100s", line);
	for (size_t i = 0; i < n_collectors; i++) {
		char flag[64];

		TEXT_FORMAT(flag, "--no-collector.%s ", collectors[i]->name);
		ck_assert_int_eq(!strstr(help.data, flag), collectors[i]->doctor_only);
	}
}

/* 0 stands for a refusal. */
static const struct {
	const char *text;
	int64_t duration;
} durations[] = {
	{ "1ms", MILLISECOND },
	{ "500ms", 500 * MILLISECOND },
	{ "1.5s", 1500 * MILLISECOND },
	{ "5m", 5 * MINUTE },
	{ "1h30m", 90 * MINUTE },
	{ "", 0 },
	{ "0s", 0 },
	{ "0.5ms", 0 },
	{ "-1s", 0 },
	{ "s", 0 },
	{ "1m30", 0 },
	{ "1d", 0 },
	{ "1e3s", 0 },
	{ "1.2.3s", 0 },
	{ "99999999999999999999h", 0 },
};

TEST_EACH(durations_need_a_unit_and_a_sane_size, durations)
{
	int64_t duration = 0;

	ck_assert_int_eq(!set_duration(NULL, &duration, durations[_i].text),
			 durations[_i].duration != 0);
	ck_assert_int_eq(duration, durations[_i].duration);
}

/* A count of 0 stands for a refusal. */
static const struct {
	const char *text;
	struct shard shard;
} shards[] = {
	{ "0/1", { 0, 1 } }, { "2/3", { 2, 3 } }, { "3/3", { 0 } },  { "0/0", { 0 } },
	{ "1", { 0 } },	     { "/2", { 0 } },	  { "-1/2", { 0 } }, { "0/4294967297", { 0 } },
};

TEST_EACH(shards_count_from_zero, shards)
{
	struct shard shard = { 0 };

	ck_assert_int_eq(!set_shard(NULL, &shard, shards[_i].text), shards[_i].shard.count != 0);
	ck_assert_uint_eq(shard.index, shards[_i].shard.index);
	ck_assert_uint_eq(shard.count, shards[_i].shard.count);
}

/* No subnet stands for a refusal. */
static const struct {
	flag_setter set;
	const char *text, *subnet;
	uint64_t value;
} expectations[] = {
	{ expect_guid, "0x0002C90300a1b2c1", "", 0x0002c90300a1b2c1 },
	{ expect_guid, "0002:c903:00a1:b2c1", "", 0x0002c90300a1b2c1 },
	{ expect_guid, "compute=0002c90300a1b2c1", "compute", 0x0002c90300a1b2c1 },
	{ expect_guid, "1234", NULL, 0 },
	{ expect_count, "storage=2", "storage", 2 },
	{ expect_count, "=2", NULL, 0 },
	{ expect_rate, "400", "", 50000000000 },
	{ expect_rate, "old=2.5", "old", 312500000 },
	{ expect_rate, "0", NULL, 0 },
	{ expect_rate, "400G", NULL, 0 },
};

TEST_EACH(expectations_take_an_optional_subnet, expectations)
{
	LOCAL_BUFFER(list);
	const char *expected = expectations[_i].set(NULL, &list, expectations[_i].text);
	const struct expectation *added = BUFFER_ITEMS(&list, struct expectation);

	ck_assert_int_eq(!expected, expectations[_i].subnet != NULL);
	if (!expected) {
		ck_assert_str_eq(added->subnet, expectations[_i].subnet);
		ck_assert_uint_eq(added->value, expectations[_i].value);
	}
}
