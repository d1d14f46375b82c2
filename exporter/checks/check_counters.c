/* Checks of counters that mean something by their value alone. check_errors.c judges rises. */
#include <inttypes.h>

#include "checks/check.h"
#include "checks/ports.h"
#include "rows/port.h"

/* Transmit wait and 32-bit traffic counts fill up on any busy port, the latter within seconds. */
static bool fills_in_normal_use(const struct port_row *port, const struct column *column)
{
	size_t first = offsetof(struct link, traffic);

	if (column->offset >= first && column->offset < first + sizeof(struct traffic))
		return row_get(&port->link, column->offset).value == UINT32_MAX;
	return column->offset == offsetof(struct link, transmit_wait);
}

static void report_ceiling(struct inspection *inspection, const struct port_row *port,
			   const struct column *column)
{
	/* A virtual function repeats its parent's counters, and cannot reset them. */
	bool harmless = fills_in_normal_use(port, column) || port_row_is_auxiliary(port) ||
			port->function == FUNCTION_VIRTUAL;
	struct finding_row *finding = finding_add(
		inspection, harmless ? SEVERITY_INFO : SEVERITY_WARNING, port->device, port->port);
	uint64_t value = row_get(&port->link, column->offset).value;

	TEXT_COPY(finding->subject, column_counter_name(column));
	SUMMARY(finding,
		"The %s counter of %s port %d is full, so its rate reads 0 whatever happens.",
		finding->subject, port->device, port->port);
	finding_cite(finding, "it stands at %" PRIu64 ", the most that %d bits hold", value,
		     __builtin_popcountll(value));
	if (column->shift || text_ends(finding->subject, "_packets"))
		ADVICE(finding, "A reset would last only seconds under load. `perfquery -x` shows "
				"64-bit counts, if the adapter has them.");
	else if (port_row_is_infiniband(port))
		ADVICE(finding,
		       "Note the port's counters, then reset them: `perfquery -R -C %s -P %d`.",
		       SHELL_WORD(port->device), port->port);
	else
		ADVICE(finding,
		       "perfquery cannot reset an Ethernet port's counters; watch `ethtool -S %s` "
		       "instead.",
		       SHELL_WORD_OR(port->netdev, "INTERFACE"));
}

static void check_counter_at_ceiling(struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		for (const struct column *column = link_columns; column_exists(column); column++) {
			if (column->bits &&
			    row_get(&port->link, column->offset).state == READING_AT_CEILING)
				report_ceiling(inspection, port, column);
		}
	}
}

const struct check counter_at_ceiling_check = {
	.name = "counter_at_ceiling",
	.run = check_counter_at_ceiling,
	.needs = { &port_table },
};

/* Drivers' counters that each point to one cause. */
struct cause {
	const char *const *counters;
	const char *what;
	const char *advice;
};

static void report_counts(struct inspection *inspection, const struct table *table,
			  const struct cause *cause)
{
	for (const char *const *name = cause->counters; *name; name++) {
		FOR_EACH_ROW(hw_counter_row, counter, rows_with(inspection, table, *name)) {
			struct finding_row *finding;

			if (!reading_positive(counter->value))
				continue;
			finding = finding_add(inspection, SEVERITY_INFO, counter->device,
					      counter->port);
			TEXT_COPY(finding->subject, *name);
			SUMMARY(finding, "%s has seen %s since its driver was loaded.",
				counter->device, cause->what);
			finding_cite(finding, "%s is %" PRIu64, *name, counter->value.value);
			TEXT_COPY(finding->advice, cause->advice);
		}
	}
}

static void check_cause(struct inspection *inspection, const struct cause *cause)
{
	report_counts(inspection, &port_hw_table, cause);
	report_counts(inspection, &device_hw_table, cause);
}

static void check_remote_invalid_request(struct inspection *inspection)
{
	static const char *const counters[] = {
		"req_remote_invalid_request", "sq_num_rire", "rq_num_rire",
		"remote_invalid_req_err",     NULL,
	};
	static const struct cause cause = {
		counters,
		"requests refused as invalid",
		"See with `rdma statistic` whether it still rises. The likeliest cause is a READ "
		"to a queue pair whose max_dest_rd_atomic (responder_resources) is 0; others are "
		"an operation that it does not allow, and a message that is too long.",
	};

	check_cause(inspection, &cause);
}

const struct check remote_invalid_request_check = {
	.name = "remote_invalid_request",
	.run = check_remote_invalid_request,
	.needs = { &port_hw_table, &device_hw_table },

	.symptom = "\"remote invalid request error\" (completion status 9)",
};

static void check_local_length_error(struct inspection *inspection)
{
	static const char *const counters[] = { "resp_local_length_error", "rq_num_lle",
						"sq_num_lle", NULL };
	static const struct cause cause = {
		counters,
		"messages too long for their buffer",
		"See with `rdma statistic` whether it still rises, and compare the buffer sizes of "
		"the two ends: for NFS, the inline thresholds. On RoCE, two ends with different "
		"MTUs also cause it.",
	};

	check_cause(inspection, &cause);
}

const struct check local_length_error_check = {
	.name = "local_length_error",
	.run = check_local_length_error,
	.needs = { &port_hw_table, &device_hw_table },

	.symptom = "\"local length error\" (completion status 1)",
};
