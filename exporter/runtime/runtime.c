#include "runtime/runtime.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "log.h"
#include "log_queue.h"
#include "rows/graph.h"
#include "rows/sm.h"
#include "runtime/health.h"

/* How much of a server's log may wait for its reader, and for how long after a signal to stop. */
#define LOG_BACKLOG ((size_t)256 << 10)
#define LOG_PATIENCE (250 * MILLISECOND)

int runtime_init(struct runtime *runtime, const struct options *options)
{
	static const int handled[] = { SIGTERM, SIGINT, SIGHUP, SIGCHLD };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaddset(&signals, handled[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	/* A parent may have left it ignored, and then children could not be waited for. */
	signal(SIGCHLD, SIG_DFL);
	*runtime = (struct runtime){
		.options = options,
		.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
		.started_at = clock_wall(),
	};
	if (runtime->signals < 0)
		return -errno;
	log_queue_start(options->command == COMMAND_SERVE ? LOG_BACKLOG : SIZE_MAX);
	runtime->pool = pool_new(options);

	/* The fabric's memory keeps the history of that collector's counters. */
	runtime->history = history_new(options_enabled(options) &
				       ~collector_bit(collector_of_table(&graph_node_table)));
	feed_init(&runtime->feed, options);
	poller_reset(&runtime->poller);
	return 0;
}

void runtime_release(struct runtime *runtime)
{
	pool_free(runtime->pool);
	feed_release(&runtime->feed);
	history_free(runtime->history);
	close(runtime->signals);
	buffer_free(&runtime->poller.fds);
	if (runtime->stop_signal) {
		log_queue_stop(clock_now() + LOG_PATIENCE);
		return;
	}

	/* The log's reader may never come, so the wait must be interruptible. */
	sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	log_queue_stop(NEVER);
}

/* A child that has ended and has not been reaped, or 0. This leaves it so. */
static pid_t find_ended_child(void)
{
	siginfo_t child = { 0 };

	return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) ? 0 : child.si_pid;
}

/*
 * The pool and the state file want their children's statuses, so they look first. A child that had
 * ended before they looked, and is still there, is one from child_stop(), or an orphan that came to
 * us as PID 1.
 */
static void reap_children(struct runtime *runtime)
{
	pid_t child;

	while ((child = find_ended_child())) {
		pool_reap(runtime->pool);
		memory_save(runtime->feed.memory);
		waitpid(child, NULL, WNOHANG);
	}
}

static void take_signals(struct runtime *runtime)
{
	struct signalfd_siginfo signal;

	while (read(runtime->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGCHLD)
			reap_children(runtime);
		else if (signal.ssi_signo == SIGHUP)
			runtime->reload = true;
		else
			runtime->stop_signal = (int)signal.ssi_signo;
	}
}

static void remember_results(struct runtime *runtime)
{
	const struct scheduler *scheduler = pool_scheduler(runtime->pool);

	feed_update(&runtime->feed,
		    scheduler_job_list(scheduler, collector_of_table(&graph_node_table)),
		    scheduler_job_list(scheduler, collector_of_table(&census_table)));
}

void runtime_wait(struct runtime *runtime)
{
	size_t signals = poller_add(&runtime->poller, runtime->signals, POLLIN);
	bool has_polled;

	pool_prepare(runtime->pool, &runtime->poller);
	log_catch_up();
	if (log_queue_is_waiting())
		poller_add(&runtime->poller, STDERR_FILENO, POLLOUT);
	has_polled = poller_wait(&runtime->poller);
	pool_handle(runtime->pool, &runtime->poller);
	if (!has_polled || poller_events(&runtime->poller, signals))
		take_signals(runtime);
	if (runtime->stop_signal)
		return;
	pool_tick(runtime->pool);
	remember_results(runtime);
}

struct demand runtime_demand(struct runtime *runtime, uint32_t wanted)
{
	struct demand demand = { .collectors = wanted };

	/* A round that has in fact ended must not be shared. */
	pool_tick(runtime->pool);
	demand.first_round = scheduler_want(pool_scheduler(runtime->pool), wanted);
	pool_tick(runtime->pool);
	return demand;
}

bool runtime_ready(const struct runtime *runtime, const struct demand *demand)
{
	return scheduler_settled(pool_scheduler(runtime->pool), demand->collectors,
				 demand->first_round, clock_now());
}

static bool is_shown_as_it_is(const struct table *table)
{
	return !table->is_remembered;
}

static void add_job_list(struct snapshot *snapshot, const struct job_list *list,
			 const struct moment *moment)
{
	for (size_t i = 0; i <= list->n_jobs; i++) {
		const struct job *job = i ? &list->jobs[i - 1] : &list->listing;

		if (job_list_is_fresh(list, job, moment->first_round, moment->now))
			result_add_to(job->result, snapshot, is_shown_as_it_is);
	}
	health_add_collector(snapshot_own_rows(snapshot), list, moment);
	health_add_settings(snapshot_own_rows(snapshot), list, snapshot_config(snapshot));
}

/* When the collector's latest job gave its result. */
static int64_t last_result_at(const struct runtime *runtime, size_t collector)
{
	const struct job_list *list = scheduler_job_list(pool_scheduler(runtime->pool), collector);
	int64_t time = list->listing.result_at;

	for (size_t i = 0; i < list->n_jobs; i++)
		time = latest(time, list->jobs[i].result_at);
	return time;
}

/* A device that has no job of its own, as in the fabric, is as recent as the latest job. */
static int64_t read_at(void *data, size_t collector, const struct target *target)
{
	const struct runtime *runtime = data;
	const struct job_list *list = scheduler_job_list(pool_scheduler(runtime->pool), collector);
	struct target device = *target;
	const struct job *job;

	/* A job starts with its target. */
	job = search(target, list->jobs, list->n_jobs, sizeof(*job), target_compare);
	device.port = NO_PORT;
	if (!job)
		job = search(&device, list->jobs, list->n_jobs, sizeof(*job), target_compare);
	if (job && job->result)
		return job->result_at;
	return last_result_at(runtime, collector);
}

struct snapshot *runtime_snapshot(struct runtime *runtime, const struct demand *demand)
{
	const struct options *options = runtime->options;
	struct moment moment = { demand->first_round, clock_now(), clock_wall() };
	struct snapshot *snapshot = snapshot_new(&options->config);
	struct usage usage = pool_usage(runtime->pool);

	for (size_t i = 0; i < n_collectors; i++) {
		if (demand->collectors & collector_bit(i))
			add_job_list(snapshot, scheduler_job_list(pool_scheduler(runtime->pool), i),
				     &moment);
	}

	remember_results(runtime);
	feed_add_to(&runtime->feed, demand->collectors, snapshot);

	/* In a textfile these would collide with node_exporter's own. */
	health_add_process(snapshot_own_rows(snapshot), &options->config,
			   options->command == COMMAND_SERVE ? &usage : NULL, runtime->started_at);
	if (options->command == COMMAND_SERVE)
		health_add_log(snapshot_own_rows(snapshot));
	snapshot_seal(snapshot);
	history_update(runtime->history, snapshot, read_at, runtime);
	return snapshot;
}

static void wait_for_results(struct runtime *runtime, const struct demand *demand)
{
	while (!runtime->stop_signal && !runtime_ready(runtime, demand)) {
		poller_reset(&runtime->poller);
		runtime_wait(runtime);
	}
}

static void wait_until(struct runtime *runtime, int64_t time)
{
	while (!runtime->stop_signal && clock_now() < time) {
		poller_reset(&runtime->poller);
		poller_wake_at(&runtime->poller, time);
		runtime_wait(runtime);
	}
}

static bool wants_second_look(const struct runtime *runtime, size_t collector)
{
	const struct job_list *list = scheduler_job_list(pool_scheduler(runtime->pool), collector);

	for (size_t i = 0; i < list->n_jobs; i++) {
		if (list->jobs[i].result && list->jobs[i].result->reply.outcome.look_again)
			return true;
	}
	return false;
}

/* All devices share one wait, and time that other collectors have taken counts toward it. */
static void look_again(struct runtime *runtime, const struct demand *first)
{
	int64_t first_look_at = 0;
	struct demand second;
	uint32_t wanted = 0;

	for (size_t i = 0; i < n_collectors; i++) {
		if (wants_second_look(runtime, i)) {
			wanted |= collector_bit(i);
			first_look_at = latest(first_look_at, last_result_at(runtime, i));
		}
	}
	if (!wanted)
		return;

	/* Taking a snapshot is what shows the first look to the history. */
	snapshot_free(runtime_snapshot(runtime, first));
	wait_until(runtime, first_look_at + runtime->options->config.window);
	if (runtime->stop_signal)
		return;
	second = runtime_demand(runtime, wanted);
	wait_for_results(runtime, &second);
}

struct snapshot *runtime_run_once(const struct options *options)
{
	struct snapshot *snapshot = NULL;
	struct runtime runtime;
	struct demand demand;
	int error = runtime_init(&runtime, options);

	if (error) {
		log_plainly("cannot watch for signals: %s", strerror(-error));
		return NULL;
	}
	demand = runtime_demand(&runtime, options_enabled(options));
	wait_for_results(&runtime, &demand);
	if (options->config.diagnosing && options->config.window && !runtime.stop_signal)
		look_again(&runtime, &demand);
	if (runtime.stop_signal)
		log_plainly("interrupted");
	else
		snapshot = runtime_snapshot(&runtime, &demand);
	runtime_release(&runtime);

	/* Writing the result can block too, and must stay interruptible. */
	sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	return snapshot;
}
