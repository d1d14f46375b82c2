#include <stdlib.h>

#include "rows/port.h"
#include "snapshot/snapshot.h"
#include "test.h"

static const struct config config;
static struct snapshot *snapshot;

static void *add_row(const struct table *table)
{
	if (!snapshot)
		snapshot = snapshot_new(&config);
	return rows_add(snapshot_own_rows(snapshot), table);
}

/* The LID tells rows with equal keys apart. */
static void add_port(const char *device, int32_t port, uint64_t lid)
{
	struct port_row *row = add_row(&port_table);

	TEXT_COPY(row->device, device);
	row->port = port;
	row->lid = reading_of(lid);
}

static const char *lids_of(struct view view)
{
	static struct buffer text;

	text.length = 0;
	FOR_EACH_ROW(port_row, row, view)
		buffer_printf(&text, "%d", (int)row->lid.value);
	return buffer_string(&text);
}

static void add_five_ports(void)
{
	add_port("mlx5_10", 1, 5);
	add_port("mlx5_2", 10, 4);
	add_port("mlx5_2", 9, 3);
	add_port("efa_0", 1, 1);
	add_port("mlx5_2", 0, 2);
	snapshot_seal(snapshot);
}

TEST(rows_are_in_natural_order)
{
	add_five_ports();
	ck_assert_str_eq(lids_of(snapshot_view(snapshot, &port_table)), "12345");
	ck_assert_uint_eq(snapshot_view(snapshot, &device_table).count, 0);
}

TEST(rows_are_selected_by_their_first_key)
{
	add_five_ports();
	ck_assert_str_eq(lids_of(snapshot_select(snapshot, &port_table, "mlx5_2")), "234");
	ck_assert_str_eq(lids_of(snapshot_select(snapshot, &port_table, "mlx5_10")), "5");
	ck_assert_str_eq(lids_of(snapshot_select(snapshot, &port_table, "mlx5_1")), "");
}

TEST(a_row_is_found_by_all_its_keys)
{
	struct port_row like = { .device = "mlx5_2", .port = 9 };
	const struct port_row *found;

	add_five_ports();
	found = snapshot_find(snapshot, &port_table, &like);
	ck_assert_ptr_nonnull(found);
	assert_reading(found->lid, 3);
	like.port = 8;
	ck_assert_ptr_null(snapshot_find(snapshot, &port_table, &like));
}

TEST(keys_that_would_print_alike_are_one_row)
{
	add_port("bad\xfe", 1, 1);
	add_port("bad\001", 1, 2);
	add_port("none", -1, 3);
	add_port("none", -2, 4);
	snapshot_seal(snapshot);
	ck_assert_str_eq(lids_of(snapshot_view(snapshot, &port_table)), "13");
}

TEST(a_second_seal_adds_new_tables_and_leaves_the_old)
{
	add_five_ports();
	add_row(&device_table);
	ck_assert_uint_eq(snapshot_view(snapshot, &device_table).count, 0);
	snapshot_seal(snapshot);
	ck_assert_uint_eq(snapshot_view(snapshot, &device_table).count, 1);
	ck_assert_str_eq(lids_of(snapshot_view(snapshot, &port_table)), "12345");
}

TEST_TIMES(of_rows_in_any_order_the_first_with_each_key_stays, 10)
{
	uint64_t first[100] = { 0 };
	size_t distinct = 0;
	unsigned int seed = _i;
	int32_t previous = -1;

	for (int turn = 1; turn <= 2 + 30 * _i; turn++) {
		int32_t port = rand_r(&seed) % (int)ARRAY_SIZE(first);

		add_port("hca", port, turn);
		distinct += !first[port];
		first[port] = first[port] ? first[port] : (uint64_t)turn;
	}
	snapshot_seal(snapshot);
	ck_assert_uint_eq(snapshot_view(snapshot, &port_table).count, distinct);
	FOR_EACH_ROW(port_row, row, snapshot_view(snapshot, &port_table)) {
		ck_assert_int_gt(row->port, previous);
		assert_reading(row->lid, first[row->port]);
		previous = row->port;
	}
}
