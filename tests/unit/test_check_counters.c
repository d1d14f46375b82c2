/* The checks of counters: by their rise, and by their value alone. */
#include "support/host.h"

static void raise_symbol_errors(uint64_t amount, int seconds)
{
	struct port_row *port = add_port("mlx5_0");

	port->link.symbol_error = reading_of(40000 + amount);
	add_rise(port, "symbol_error", amount, seconds);
}

FIRES(link_errors, WARNING, while_they_rise)
{
	raise_symbol_errors(11, 300);
	says("symbol_error by 11 in 5 min");
}

FIRES(link_errors, INFO, at_the_rate_that_infiniband_allows)
{
	raise_symbol_errors(10, 300);
	says("symbol_error 40010");
}

FIRES(link_errors, INFO, after_a_few_in_doctors_second)
{
	raise_symbol_errors(9, 1);
}

QUIET(link_errors, for_discards_which_say_nothing_of_the_cable)
{
	struct port_row *port = add_port("mlx5_0");

	port->link.symbol_error = reading_of(0);
	port->link.port_xmit_discards = reading_of(500);
}

QUIET(link_errors, on_a_function_that_repeats_its_parent)
{
	struct port_row *function = add_function("mlx5_1", add_port("mlx5_0"));

	function->link.symbol_error = reading_of(500);
	add_rise(function, "symbol_error", 500, 1);
}

static void drop_link(uint64_t times)
{
	struct port_row *port = add_port("mlx5_0");

	port->link.link_downed = reading_of(57);
	add_rise(port, "link_downed", times, 3600);
}

FIRES(link_flapping, WARNING, with_three_drops_in_an_hour)
{
	drop_link(3);
	says("keeps dropping: 3 in 60 min");
}

FIRES(link_flapping, INFO, with_two_drops_in_an_hour)
{
	drop_link(2);
	says("has had 57 drops");
}

FIRES(link_flapping, INFO, with_a_full_counter)
{
	add_port("mlx5_0")->link.link_downed = reading_of_counter(255, 8, 0);
	says("at least 255 drops");
	also_finds("counter_at_ceiling");
}

QUIET(link_flapping, without_a_drop)
{
	add_port("mlx5_0")->link.link_downed = reading_of(0);
}

static void retransmit(struct port_row *port, uint64_t amount)
{
	port->transport.retransmit = reading_of(90000);
	add_rise(port, "retransmit", amount, 1);
}

FIRES(transport_errors, WARNING, while_they_rise)
{
	retransmit(add_roce_port("mlx5_0", "eth0"), 11);
	ADD(port_hw_table, hw_counter_row, .device = "mlx5_0", .port = 1,
	    .name = "roce_adp_retrans", .value = reading_of(90000));
	says("retransmit by 11 in 1.0 s");
	says("roce_adp_retrans is 90000");
	says("PFC");
}

FIRES(transport_errors, INFO, at_the_threshold)
{
	retransmit(add_roce_port("mlx5_0", "eth0"), 10);
	says("retransmit 90000");
}

FIRES(transport_errors, INFO, on_an_auxiliary_port)
{
	retransmit(add_function("mlx5_1", add_port("mlx5_0")), 10000);
}

FIRES(transport_errors, WARNING, when_one_connection_has_given_up)
{
	struct port_row *port = add_port("mlx5_0");

	port->transport.retries_exceeded = reading_of(1);
	add_rise(port, "retries_exceeded", 1, 300);
	never_says("PFC");
}

FIRES(transport_errors, INFO, does_not_blame_the_network_for_a_slow_receiver)
{
	add_roce_port("mlx5_0", "eth0")->transport.out_of_buffer = reading_of(50);
	says("no buffer ready");
}

FIRES(transport_errors, WARNING, advises_for_the_type_that_rises)
{
	struct port_row *port = add_roce_port("mlx5_0", "eth0");

	port->transport.ack_timeout = reading_of(3);
	port->transport.remote_invalid_request = reading_of(50);
	add_rise(port, "remote_invalid_request", 50, 1);
	says("Requests were refused");
}

QUIET(transport_errors, for_congestion_control_at_work)
{
	struct port_row *port = add_roce_port("mlx5_0", "eth0");

	port->transport.cnp_sent = reading_of(1000000);
	port->transport.ecn_marked = reading_of(1000000);
}

FIRES(counter_at_ceiling, WARNING, for_an_error_counter)
{
	add_port("mlx5_0")->link.port_xmit_discards = reading_of_counter(65535, 16, 0);
	says("`perfquery -R -C mlx5_0 -P 1`");
}

FIRES(counter_at_ceiling, INFO, for_a_32_bit_traffic_counter)
{
	add_port("mlx5_0")->link.traffic.received_bytes = reading_of_counter(UINT32_MAX, 32, 2);
	says("perfquery -x");
}

QUIET(counter_at_ceiling, one_below)
{
	add_port("mlx5_0")->link.port_xmit_discards = reading_of_counter(65534, 16, 0);
}

static void count(const char *name, uint64_t value)
{
	struct hw_counter_row *counter = ADD(port_hw_table, hw_counter_row, .device = "mlx5_0",
					     .port = 1, .value = reading_of(value));

	TEXT_COPY(counter->name, name);
}

FIRES(remote_invalid_request, INFO, after_one)
{
	count("req_remote_invalid_request", 1);
	says("max_dest_rd_atomic");
}

QUIET(remote_invalid_request, after_another_error)
{
	count("req_remote_invalid_request", 0);
	count("req_remote_access_errors", 1);
}

FIRES(local_length_error, INFO, after_one)
{
	count("resp_local_length_error", 1);
	says("resp_local_length_error is 1");
}

QUIET(local_length_error, after_another_error)
{
	count("resp_local_length_error", 0);
	count("resp_cqe_error", 1);
}
