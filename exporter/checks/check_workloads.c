/* Checks of the programs that use RDMA. */
#include <inttypes.h>

#include "checks/check.h"
#include "rows/connection.h"
#include "rows/resource.h"
#include "rows/task.h"

#define NEAR_LIMIT 0.8

#define OWNER_TEXT_SIZE 192

/* Writes "ib_write_bw (pid 4242, Slurm job 17)". */
static void describe_owner(char text[OWNER_TEXT_SIZE], const struct thread_owner *owner)
{
	const char *kind = "unit";

	if (text_equal(owner->kind, "slurm"))
		kind = "Slurm job";
	else if (text_equal(owner->kind, "pod"))
		kind = "pod";

	if (!reading_known(owner->process))
		text_copy(text, OWNER_TEXT_SIZE,
			  "a thread that has ended, or cannot be seen from here");
	else if (!owner->workload[0])
		text_format(text, OWNER_TEXT_SIZE, "%s (pid %" PRIu64 ")", owner->command,
			    owner->process.value);
	else
		text_format(text, OWNER_TEXT_SIZE, "%s (pid %" PRIu64 ", %s %s)", owner->command,
			    owner->process.value, kind, owner->workload);
}

static void report_stuck(struct inspection *inspection, const struct stuck_task_row *task)
{
	struct finding_row *finding = finding_add(
		inspection, task->in_rdma_code ? SEVERITY_CRITICAL : SEVERITY_WARNING, "", NO_PORT);
	char owner[OWNER_TEXT_SIZE];

	describe_owner(owner, &task->owner);
	TEXT_COPY(finding->subject, task->owner.command);
	if (task->in_rdma_code)
		SUMMARY(finding, "%s is stuck in the kernel's RDMA code.", owner);
	else
		SUMMARY(finding,
			"%s uses RDMA and is stuck in the kernel, though perhaps on something "
			"else, such as NFS.",
			owner);
	finding_cite(finding,
		     "thread %d has been in state D for at least %" PRIu64 " s without waking",
		     task->thread, task->seconds.value);
	if (task->wait_channel[0])
		finding_cite(finding, "it waits in %s", task->wait_channel);
	else
		finding_cite(finding, "where it waits cannot be seen without CAP_SYS_PTRACE");
	ADVICE(finding,
	       "As root, `cat /proc/%d/stack` shows what it waits for. If that never comes, only a "
	       "reboot frees it.",
	       task->thread);
}

static void check_stuck_task(struct inspection *inspection)
{
	FOR_EACH_ROW(tasks_row, tasks, rows_in(inspection, &tasks_table)) {
		if (tasks->denied)
			check_skip(inspection, "the open files and wait channels of some processes "
					       "cannot be seen without more privilege; of those, "
					       "only owners of RDMA objects were looked at");
		if (tasks->confined)
			check_skip(inspection,
				   "only the processes of this PID namespace can be seen");
	}
	FOR_EACH_ROW(stuck_task_row, task, rows_in(inspection, &stuck_task_table))
		report_stuck(inspection, task);
}

const struct check stuck_task_check = {
	.name = "stuck_task",
	.run = check_stuck_task,
	.needs = { &stuck_task_table },
	.uses = { &tasks_table },

	.symptom = "a process that kill -9 does not end; \"blocked for more than 120 seconds\" "
		   "in dmesg",
};

static void check_qp_error(struct inspection *inspection)
{
	const struct qp_error_row *previous = NULL;
	struct finding_row *finding = NULL;
	char owner[OWNER_TEXT_SIZE];

	FOR_EACH_ROW(qp_error_row, row, rows_in(inspection, &qp_error_table)) {
		if (!previous || previous->port != row->port ||
		    !text_equal(previous->device, row->device)) {
			finding = finding_add(inspection, SEVERITY_WARNING, row->device, row->port);
			SUMMARY(finding,
				"Queue pairs on %s stay in the error state: a connection has "
				"failed.",
				row->device);
			ADVICE(finding, "Find the first completion error in the owner's log; `rdma "
					"resource show qp` lists the queue pairs. For \"remote "
					"invalid request\" on a READ, the likeliest cause is "
					"max_dest_rd_atomic (responder_resources) left at 0.");
		}
		describe_owner(owner, &row->owner);
		finding_cite(finding,
			     "%s has %" PRIu64 " in two dumps running, from number %" PRIu64, owner,
			     row->count.value, row->first_number.value);
		previous = row;
	}
}

const struct check qp_error_check = {
	.name = "qp_error",
	.run = check_qp_error,
	.needs = { &qp_error_table },

	.symptom = "a completion error such as \"remote invalid request\" or \"retry exceeded\", "
		   "then \"Work Request Flushed Error\"",
};

static bool is_near(struct reading used, struct reading limit)
{
	return reading_known(used) && reading_positive(limit) &&
	       (double)used.value / (double)limit.value >= NEAR_LIMIT;
}

static void check_cgroup_limits(struct inspection *inspection)
{
	FOR_EACH_ROW(workload_row, row, rows_in(inspection, &workload_table)) {
		struct finding_row *finding;

		if (!is_near(row->charged, row->allowed))
			continue;
		finding = finding_add(inspection, SEVERITY_WARNING, row->device, NO_PORT);
		TEXT_FORMAT(finding->subject, "%s%s%s", row->type, row->workload[0] ? " " : "",
			    row->workload);
		SUMMARY(finding, "The cgroup %s is near its %s limit on %s.", row->cgroup,
			row->type, row->device);
		finding_cite(finding, "%" PRIu64 " of %" PRIu64 " are in use", row->charged.value,
			     row->allowed.value);
		if (row->workload[0])
			finding_cite(finding, "the owner is %s %s", row->kind, row->workload);
		ADVICE(finding, "Raise that cgroup's rdma.max, or look for a leak with `rdma "
				"resource show qp`.");
	}
}

static void check_resource_near_limit(struct inspection *inspection)
{
	FOR_EACH_ROW(resource_row, row, rows_in(inspection, &resource_table)) {
		struct finding_row *finding;

		if (!is_near(row->count, row->limit))
			continue;
		finding = finding_add(inspection, SEVERITY_WARNING, row->device, NO_PORT);
		TEXT_COPY(finding->subject, row->type);
		SUMMARY(finding, "%s is near its limit of %s objects.", row->device, row->type);
		finding_cite(finding, "%" PRIu64 " of %" PRIu64 " are in use", row->count.value,
			     row->limit.value);
		ADVICE(finding, "`rdma resource show %s` lists them with their owners.",
		       SHELL_WORD(row->type));
	}
	check_cgroup_limits(inspection);
}

const struct check resource_near_limit_check = {
	.name = "resource_near_limit",
	.run = check_resource_near_limit,
	.needs = { &resource_table, &workload_table },

	.symptom = "at the limit, \"Resource temporarily unavailable\" under a cgroup, or "
		   "\"Cannot allocate memory\" or \"Invalid argument\" from the device",
};
