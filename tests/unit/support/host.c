#include "support/host.h"

#include <stdlib.h>

#include "rows/netdev.h"
#include "support/hostile_names.h"

struct config host_config = { .diagnosing = true, .window = SECOND };

struct kept_row {
	const struct table *table;
	void *row;
};

static struct buffer kept_rows;

/* Each of these is a list of const char *. */
static struct buffer wanted_texts, unwanted_texts, other_checks, fired_checks, quiet_checks;

void *host_add(const struct table *table, const void *row)
{
	struct kept_row kept = { table, xcalloc(1, table->row_size) };

	memcpy(kept.row, row, table->row_size);
	buffer_add(&kept_rows, &kept, sizeof(kept));
	return kept.row;
}

/* The table's rows must start with the name of their device. */
static void *find_row(const struct table *table, const char *device)
{
	for (size_t i = 0; i < BUFFER_COUNT(&kept_rows, struct kept_row); i++) {
		const struct kept_row *kept = &BUFFER_ITEMS(&kept_rows, struct kept_row)[i];

		if (kept->table == table && text_equal(kept->row, device))
			return kept->row;
	}
	ck_abort_msg("%s has no row in %s", device, table->name);
	return NULL;
}

struct device_row *host_device(const char *device)
{
	return find_row(&device_table, device);
}

struct netdev_row *host_interface(const char *device)
{
	return find_row(&netdev_table, device);
}

struct port_row *add_port(const char *name)
{
	static unsigned int number;
	struct device_row *device = ADD(device_table, device_row, .driver = "mlx5_core",
					.board_id = "MT_0000000838", .function = FUNCTION_PHYSICAL);
	struct port_netdev_row *seen = ADD(port_netdev_table, port_netdev_row, .port = 1);
	struct port_row *port = ADD(port_table, port_row, .port = 1, .function = FUNCTION_PHYSICAL,
				    .link_layer = LINK_LAYER_INFINIBAND);

	number++;
	TEXT_COPY(device->device, name);
	TEXT_FORMAT(device->pci_address, "0000:%02x:00.0", number);
	TEXT_COPY(seen->device, name);
	TEXT_COPY(port->device, name);
	port->node_guid = reading_of(0x1000 + number);
	port->lid = reading_of(10 + number);
	port->link.state = reading_of(PORT_ACTIVE);
	port->link.physical_state = reading_of(PHYSICAL_LINK_UP);
	port->link.rate = reading_of(GIGABITS(400));
	return port;
}

struct port_row *add_roce_port(const char *device, const char *netdev)
{
	struct port_row *port = add_port(device);
	struct netdev_row *interface = ADD(netdev_table, netdev_row, .port = 1, .up = reading_of(1),
					   .mtu = reading_of(9000), .addresses = reading_of(1));

	port->link_layer = LINK_LAYER_ETHERNET;
	port->lid = (struct reading){ 0 };
	TEXT_COPY(port->netdev, netdev);
	TEXT_COPY(interface->device, device);
	TEXT_COPY(interface->netdev, netdev);
	return port;
}

static struct port_row *add_numbered(int count, bool roce)
{
	char device[DEVICE_NAME_SIZE], netdev[NETDEV_NAME_SIZE];
	struct port_row *port = NULL;

	for (int i = 0; i < count; i++) {
		TEXT_FORMAT(device, "mlx5_%d", i);
		TEXT_FORMAT(netdev, "eth%d", i);
		port = roce ? add_roce_port(device, netdev) : add_port(device);
	}
	return port;
}

struct port_row *add_rails(int count)
{
	return add_numbered(count, false);
}

struct port_row *add_roce_rails(int count)
{
	return add_numbered(count, true);
}

struct port_row *add_function(const char *device, const struct port_row *parent)
{
	struct port_row *port = add_port(device);

	host_device(device)->function = FUNCTION_VIRTUAL;
	port->function = FUNCTION_VIRTUAL;
	TEXT_COPY(port->parent, parent->device);
	return port;
}

void take_down(struct port_row *port)
{
	port->link.state = reading_of(PORT_DOWN);
	port->link.physical_state = reading_of(PHYSICAL_POLLING);
}

void add_rise(const struct port_row *port, const char *counter, uint64_t amount, int seconds)
{
	struct rise_row *rise =
		ADD(rise_table, rise_row, .port = port->port, .amount = reading_of(amount),
		    .milliseconds = reading_of((uint64_t)seconds * 1000));

	TEXT_COPY(rise->device, port->device);
	TEXT_COPY(rise->counter, counter);
}

void add_other_rise(const struct table *table, const void *row, const char *counter,
		    uint64_t amount, int seconds)
{
	struct other_rise_row rise = rise_keys_of(table, row, counter);

	rise.amount = reading_of(amount);
	rise.milliseconds = reading_of((uint64_t)seconds * 1000);
	host_add(&other_rise_table, &rise);
}

void expect_flag(struct buffer *expectations, const char *subnet, uint64_t value)
{
	struct expectation *expectation = buffer_push(expectations, sizeof(*expectation));

	TEXT_COPY(expectation->subnet, subnet);
	expectation->value = value;
}

/* Of rows with equal keys the first stays, so the test's own rows come before the defaults. */
struct snapshot *host_snapshot(void)
{
	struct snapshot *snapshot = snapshot_new(&host_config);
	struct rows *rows = snapshot_own_rows(snapshot);

	for (size_t i = 0; i < BUFFER_COUNT(&kept_rows, struct kept_row); i++) {
		const struct kept_row *kept = &BUFFER_ITEMS(&kept_rows, struct kept_row)[i];

		memcpy(rows_add(rows, kept->table), kept->row, kept->table->row_size);
	}
	rows_add(rows, &host_table);
	for (size_t i = 0; i < n_collectors; i++) {
		struct job_row *job = rows_add(rows, &job_table);

		*job = (struct job_row){ .port = NO_PORT, .success = reading_of(1), .answered = 1 };
		TEXT_COPY(job->collector, collectors[i]->name);
	}
	snapshot_seal(snapshot);
	return snapshot;
}

static void list_add(struct buffer *list, const char *text)
{
	buffer_add(list, &text, sizeof(text));
}

static bool list_has(const struct buffer *list, const char *text)
{
	for (size_t i = 0; i < BUFFER_COUNT(list, const char *); i++) {
		if (text_equal(BUFFER_ITEMS(list, const char *)[i], text))
			return true;
	}
	return false;
}

void says(const char *text)
{
	list_add(&wanted_texts, text);
}

void never_says(const char *text)
{
	list_add(&unwanted_texts, text);
}

void also_finds(const char *check)
{
	list_add(&other_checks, check);
}

void note_test_of(const char *check, int severity)
{
	list_add(severity == NO_FINDING ? &quiet_checks : &fired_checks, check);
}

bool has_test_of(const char *check, bool fires)
{
	return list_has(fires ? &fired_checks : &quiet_checks, check);
}

static void assert_words(const struct finding_row *finding)
{
	LOCAL_BUFFER(words);

	ck_assert(finding->summary[0] && finding->evidence[0] && finding->advice[0]);
	buffer_printf(&words, "%s\n%s\n%s", finding->summary, finding->evidence, finding->advice);
	for (size_t i = 0; i < BUFFER_COUNT(&wanted_texts, const char *); i++)
		assert_contains(buffer_string(&words),
				BUFFER_ITEMS(&wanted_texts, const char *)[i]);
	for (size_t i = 0; i < BUFFER_COUNT(&unwanted_texts, const char *); i++)
		assert_lacks(buffer_string(&words), BUFFER_ITEMS(&unwanted_texts, const char *)[i]);
}

static bool is_registered(const char *check)
{
	for (size_t i = 0; i < n_checks; i++) {
		if (text_equal(checks[i]->name, check))
			return true;
	}
	return false;
}

/* Judges the host again with the suffix on each text of that name, in whichever table. */
static void judge_with_suffix(const char *label, const char *suffix)
{
	const struct kept_row *rows = BUFFER_ITEMS(&kept_rows, struct kept_row);
	size_t count = BUFFER_COUNT(&kept_rows, struct kept_row), restored = 0;
	struct snapshot *snapshot;
	LOCAL_BUFFER(originals);

	for (size_t i = 0; i < count; i++) {
		buffer_add(&originals, rows[i].row, rows[i].table->row_size);
		hostile_append(rows[i].table, rows[i].row, label, suffix);
	}
	snapshot = host_snapshot();
	for (size_t i = 0; i < count; i++) {
		memcpy(rows[i].row, originals.data + restored, rows[i].table->row_size);
		restored += rows[i].table->row_size;
	}
	checks_run(snapshot);
	FOR_EACH_ROW(finding_row, finding, snapshot_view(snapshot, &finding_table))
		ck_assert_msg(hostile_is_harmless(finding->advice), "%s lets a hostile %s act: %s",
			      finding->check, label, finding->advice);
	snapshot_free(snapshot);
}

static void assert_no_name_becomes_a_command(void)
{
	LOCAL_BUFFER(labels);

	for (size_t i = 0; i < BUFFER_COUNT(&kept_rows, struct kept_row); i++) {
		const struct kept_row *kept = &BUFFER_ITEMS(&kept_rows, struct kept_row)[i];

		hostile_list_labels(kept->table, kept->row, &labels);
	}
	for (size_t i = 0; i < BUFFER_COUNT(&labels, const char *); i++) {
		judge_with_suffix(BUFFER_ITEMS(&labels, const char *)[i], WITH_SEMICOLON);
		judge_with_suffix(BUFFER_ITEMS(&labels, const char *)[i], WITH_BACKQUOTES);
	}
}

void judge_host(const char *check, int severity)
{
	struct snapshot *snapshot = host_snapshot();
	LOCAL_BUFFER(found_others);
	size_t found = 0;

	ck_assert_msg(is_registered(check), "there is no check called %s", check);
	checks_run(snapshot);
	FOR_EACH_ROW(finding_row, finding, snapshot_view(snapshot, &finding_table)) {
		if (text_equal(finding->check, check)) {
			ck_assert_msg(finding->severity == severity, "%s is %s: %s", check,
				      severity_names[finding->severity], finding->summary);
			assert_words(finding);
			found++;
		} else if (finding->severity != SEVERITY_INFO) {
			ck_assert_msg(list_has(&other_checks, finding->check), "%s also holds: %s",
				      finding->check, finding->summary);
			list_add(&found_others, finding->check);
		}
	}
	ck_assert_uint_eq(found, severity == NO_FINDING ? 0 : 1);
	for (size_t i = 0; i < BUFFER_COUNT(&other_checks, const char *); i++) {
		const char *other = BUFFER_ITEMS(&other_checks, const char *)[i];

		ck_assert_msg(list_has(&found_others, other), "%s does not hold", other);
	}
	snapshot_free(snapshot);
	if (found)
		assert_no_name_becomes_a_command();
}
