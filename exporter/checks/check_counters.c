/* Checks of counters that mean something by their value alone. Rates are for alert rules. */
#include <inttypes.h>

#include "checks/checks.h"
#include "checks/ports.h"

static void report_ceiling(struct inspection *inspection, const struct port_row *port,
			   const struct column *column)
{
	/* Transmit wait fills up on any busy fabric; a virtual function repeats its parent. */
	bool harmless = column->offset == offsetof(struct link, transmit_wait) ||
			port_row_is_auxiliary(port) || text_equal(port->function, "virtual");
	struct finding_row *finding = finding_add(
		inspection, harmless ? SEVERITY_INFO : SEVERITY_WARNING, port->device, port->port);
	uint64_t value = row_get(&port->link, column->offset).value;

	TEXT_COPY(finding->subject, column_counter_name(column));
	SUMMARY(finding,
		"The %s counter of %s port %d is full, so its rate reads 0 whatever happens.",
		finding->subject, port->device, port->port);
	finding_cite(finding, "it stands at %" PRIu64 ", the most that %d bits hold", value,
		     __builtin_popcountll(value));
	if (port_row_is_infiniband(port))
		ADVICE(finding,
		       "Note the port's counters, then reset them: `perfquery -R -C %s -P %d`.",
		       port->device, port->port);
	else
		ADVICE(finding,
		       "perfquery cannot reset an Ethernet port's counters; watch `ethtool -S %s` "
		       "instead.",
		       port->netdev[0] ? port->netdev : "INTERFACE");
}

void check_counter_at_ceiling(struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		for (const struct column *column = link_columns; column_exists(column); column++) {
			if (column->bits &&
			    row_get(&port->link, column->offset).state == READING_AT_CEILING)
				report_ceiling(inspection, port, column);
		}
	}
}

struct telltale {
	const char *const *counters;
	const char *what;
	const char *advice;
};

static void report_counts(struct inspection *inspection, const struct table *table,
			  const struct telltale *telltale)
{
	for (const char *const *name = telltale->counters; *name; name++) {
		FOR_EACH_ROW(hw_counter_row, counter,
			     snapshot_select(inspection->snapshot, table, *name)) {
			struct finding_row *finding;

			if (!reading_positive(counter->value))
				continue;
			finding = finding_add(inspection, SEVERITY_INFO, counter->device,
					      counter->port);
			TEXT_COPY(finding->subject, *name);
			SUMMARY(finding, "%s has seen %s since its driver was loaded.",
				counter->device, telltale->what);
			finding_cite(finding, "%s is %" PRIu64, *name, counter->value.value);
			TEXT_COPY(finding->advice, telltale->advice);
		}
	}
}

static void check_telltale(struct inspection *inspection, const struct telltale *telltale)
{
	report_counts(inspection, &port_hw_table, telltale);
	report_counts(inspection, &device_hw_table, telltale);
}

void check_remote_invalid_request(struct inspection *inspection)
{
	static const char *const counters[] = {
		"req_remote_invalid_request", "sq_num_rire", "rq_num_rire",
		"remote_invalid_req_err",     NULL,
	};
	static const struct telltale telltale = {
		counters,
		"requests refused as invalid",
		"See with `rdma statistic` whether it still rises. The likeliest cause is a READ "
		"to a queue pair whose max_dest_rd_atomic (responder_resources) is 0; others are "
		"an operation that it does not allow, and a message that is too long.",
	};

	check_telltale(inspection, &telltale);
}

void check_local_length_error(struct inspection *inspection)
{
	static const char *const counters[] = { "resp_local_length_error", "rq_num_lle",
						"sq_num_lle", NULL };
	static const struct telltale telltale = {
		counters,
		"messages too long for their buffer",
		"See with `rdma statistic` whether it still rises, and compare the buffer sizes of "
		"the two ends: for NFS, the inline thresholds.",
	};

	check_telltale(inspection, &telltale);
}
