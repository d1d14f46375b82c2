#include "checks/port_count.h"

#include "snapshot/own_tables.h"

bool port_is_counted(const struct port_row *port, const struct expectation *expectation)
{
	return port_row_carries_jobs(port) && !port_row_is_unassigned(port) &&
	       expectation_applies(expectation, port->subnet);
}

struct port_count count_ports(const struct inspection *inspection,
			      const struct expectation *expectation)
{
	struct port_count count = { 0 };

	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (!port_is_counted(port, expectation))
			continue;
		if (port->function == FUNCTION_PHYSICAL)
			count.physical++;
		if (!reading_known(port->link.state))
			count.unknown++;
		if (!port_row_is_active(port))
			continue;
		count.active++;
		if (port->function == FUNCTION_VIRTUAL)
			count.active_virtual++;
	}
	FOR_EACH_ROW(job_row, job, jobs_of(inspection, &port_table)) {
		if (job->answered)
			continue;
		if (!expectation->subnet[0] ||
		    expectation_applies(expectation, subnet_of(inspection, job->device)))
			count.unknown++;
	}
	return count;
}
