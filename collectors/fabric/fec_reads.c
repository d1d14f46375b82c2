#include "fabric/fec_reads.h"

#include "fabric/counters.h"
#include "fabric/fec.h"
#include "fabric/visit.h"

/* A node has its turn in one sweep of this many, or sooner if sweeps are far apart. */
#define SWEEPS_FOR_A_TURN 4
#define OLDEST_COUNT (3 * MINUTE)

/*
 * The main process leaves out what is counted in the sweep that finds a drop and in the next. So
 * both read the count; a later turn would take those errors for new ones.
 */
#define READS_AFTER_DROP 2

static void on_mode(void *data, const struct mad_request *request, const struct mad_answer *answer);
static void on_blocks(void *data, const struct mad_request *request,
		      const struct mad_answer *answer);

static struct fec_memory *fec_of(const struct sweep *sweep, const struct port *port)
{
	return &memory_of(sweep, port)->lasting.fec;
}

static struct fec_memory *end_fec_of(const struct sweep *sweep, const struct port *port)
{
	return fec_of(sweep, end_port_of(topology_of(sweep), port));
}

/* It is absent if this sweep has not read the port's errors. */
static struct reading drops_of(const struct sweep *sweep, const struct port *port)
{
	const struct link *link = sweep_link(sweep, port);

	return link ? link->link_downed : (struct reading){ 0 };
}

static bool has_turn(const struct sweep *sweep, const struct port *port)
{
	return (sweep->memory->sweeps + port->node) % SWEEPS_FOR_A_TURN == 0;
}

static void forget_link(struct fec_memory *fec)
{
	fec->mode = FEC_UNKNOWN;
	fec->mode_is_settled = fec->counter_is_refused = false;
	fec->blocks = (struct reading){ 0 };
	fec->reads_owed = READS_AFTER_DROP;
}

/* A link may train with another mode each time. */
static void notice_drop(const struct sweep *sweep, const struct port *port)
{
	const struct port *far = far_end(topology_of(sweep), port);
	struct fec_memory *fec = fec_of(sweep, port);
	struct reading drops = drops_of(sweep, port);
	bool has_dropped = !port_info_is_up(&port->info);

	if (reading_known(drops)) {
		if (reading_known(fec->drops) && fec->drops.value != drops.value)
			has_dropped = true;
		fec->drops = drops;
	}
	if (!has_dropped || !port->number)
		return;
	forget_link(fec);
	if (far && far_end(topology_of(sweep), far) == port)
		forget_link(fec_of(sweep, far));
}

/* A count whose time has come is dropped first, so that it is never served after a failed read. */
static void drop_count_if_due(const struct sweep *sweep, const struct port *port, bool read_all,
			      int64_t now)
{
	struct fec_memory *fec = fec_of(sweep, port);

	if (read_all || fec->reads_owed || has_turn(sweep, port) ||
	    now - fec->read_at > OLDEST_COUNT)
		fec->blocks = (struct reading){ 0 };
	if (fec->reads_owed)
		fec->reads_owed--;
}

static bool offers_mode(const struct sweep *sweep, const struct port *port)
{
	return fec_mode_is_offered(&end_port_of(topology_of(sweep), port)->info);
}

static bool offers_counter(const struct sweep *sweep, const struct port *port)
{
	return (end_memory_of(sweep, port)->counter_sets & COUNTERS_FEC) &&
	       !fec_of(sweep, port)->counter_is_refused;
}

static struct port *cabled_end(const struct sweep *sweep, const struct port *port)
{
	return port->cabled ? far_end(topology_of(sweep), port) : NULL;
}

static bool wants_mode(const struct sweep *sweep, const struct port *port)
{
	const struct port *far = cabled_end(sweep, port);

	if (fec_of(sweep, port)->mode_is_settled || visit_of(sweep, port)->fec_mode_was_asked ||
	    !sweep_link(sweep, port) || !port_info_is_up(&port->info))
		return false;
	return !far || !visit_of(sweep, far)->awaits_fec_mode;
}

static bool wants_blocks(const struct sweep *sweep, const struct port *port)
{
	const struct fec_memory *fec = fec_of(sweep, port);

	return !reading_known(fec->blocks) && fec_mode_has_counter(fec->mode) &&
	       offers_counter(sweep, port) && reading_known(drops_of(sweep, port)) &&
	       !visit_of(sweep, port)->fec_blocks_were_asked;
}

/* Each of the next two asks about the first port, from this one on, that is worth asking about. */
static void ask_mode(struct sweep *sweep, struct port *port)
{
	struct mad_request request = { MAD_SUBNET, IB_ATTR_PORT_INFO_EXT, .done = on_mode };

	if (!port || !offers_mode(sweep, port) ||
	    *losses_of(sweep, port, TOPIC_FEC_MODE) >= MOST_LOSSES)
		return;
	while (port && !wants_mode(sweep, port))
		port = next_port(sweep, port);
	if (port && sweep_ask(sweep, port, request)) {
		visit_of(sweep, port)->fec_mode_was_asked = true;
		visit_of(sweep, port)->awaits_fec_mode = true;
	}
}

static void ask_blocks(struct sweep *sweep, struct port *port)
{
	struct mad_request request = { MAD_PERFORMANCE, IB_GSI_PORT_EXT_SPEEDS_COUNTERS,
				       .done = on_blocks };

	if (!port || *losses_of(sweep, port, TOPIC_FEC_BLOCKS) >= MOST_LOSSES)
		return;
	while (port && !wants_blocks(sweep, port))
		port = next_port(sweep, port);
	if (port && sweep_ask(sweep, port, request))
		visit_of(sweep, port)->fec_blocks_were_asked = true;
}

/* Notes whether the node is silent. Returns false unless it has answered or refused. */
static bool take_outcome(struct sweep *sweep, const struct port *port, enum topic topic, int error)
{
	struct visit *end = end_visit_of(sweep, port);
	bool is_lost = error == -ETIMEDOUT || error == -EBUSY || error == -ECOMM;

	count_loss(sweep, port, topic, is_lost ? -ETIMEDOUT : 0);
	if (is_lost)
		end->has_lost_fec_answer = true;
	end_fec_of(sweep, port)->is_silent = end->has_lost_fec_answer;
	return !is_lost;
}

static void settle_mode(struct fec_memory *fec, enum fec_mode mode)
{
	fec->mode = mode;
	fec->mode_is_settled = true;
}

/* Both ends of a link use the same mode, so the far end need not be asked. */
static void on_mode(void *data, const struct mad_request *request, const struct mad_answer *answer)
{
	struct sweep *sweep = data;
	struct port *port = subject_of(sweep, request);
	const struct port *far = cabled_end(sweep, port);

	visit_of(sweep, port)->awaits_fec_mode = false;
	if (take_outcome(sweep, port, TOPIC_FEC_MODE, answer->error)) {
		enum fec_mode mode = answer->error ? FEC_UNKNOWN : fec_mode_decode(answer->data);

		settle_mode(fec_of(sweep, port), mode);
		if (far && mode != FEC_UNKNOWN)
			settle_mode(fec_of(sweep, far), mode);
	}
	ask_mode(sweep, next_port(sweep, port));
}

static void on_blocks(void *data, const struct mad_request *request,
		      const struct mad_answer *answer)
{
	struct sweep *sweep = data;
	struct port *port = subject_of(sweep, request);
	struct fec_memory *fec = fec_of(sweep, port);

	if (take_outcome(sweep, port, TOPIC_FEC_BLOCKS, answer->error) && answer->error)
		fec->counter_is_refused = true;
	if (!answer->error) {
		fec->blocks = fec_blocks_decode(answer->data, fec->mode);
		fec->read_at = clock_now();
	}
	ask_blocks(sweep, next_port(sweep, port));
}

static int ask_nodes(struct sweep *sweep, void (*ask)(struct sweep *sweep, struct port *port),
		     bool with_silent, int64_t deadline)
{
	const struct topology *topology = topology_of(sweep);

	for (struct port *end = topology->ports; end < topology->ports + topology->n_ports; end++) {
		if (visit_of(sweep, end)->presence != PRESENT)
			continue;
		if (!fec_of(sweep, end)->is_silent || (with_silent && has_turn(sweep, end)))
			ask(sweep, first_port(sweep, end));
	}
	return mad_run(&sweep->local->engine, sweep, deadline);
}

int fec_reads_run(struct sweep *sweep, bool read_all, int64_t deadline)
{
	const struct topology *topology = topology_of(sweep);
	int64_t now = clock_now();
	int error = 0;

	for (size_t i = 0; i < topology->n_ports; i++)
		notice_drop(sweep, &topology->ports[i]);
	for (size_t i = 0; i < topology->n_ports; i++)
		drop_count_if_due(sweep, &topology->ports[i], read_all, now);

	/*
	 * Nodes that have been silent wait for the second pass, so that they cannot use up the
	 * others' time. That pass also asks for a mode where the link's other end did not give it.
	 */
	for (int pass = 1; pass <= 2 && !error; pass++) {
		error = ask_nodes(sweep, ask_mode, pass == 2, deadline);
		if (!error)
			error = ask_nodes(sweep, ask_blocks, pass == 2, deadline);
	}
	return error == -ETIME ? 0 : error;
}

struct reading fec_reads_blocks(const struct sweep *sweep, const struct port *port)
{
	if (!reading_known(drops_of(sweep, port)))
		return (struct reading){ 0 };
	return fec_of(sweep, port)->blocks;
}

/* Whether a later sweep may bring a count. */
static bool may_have_count(const struct sweep *sweep, const struct port *port)
{
	const struct fec_memory *fec = fec_of(sweep, port);
	const struct port *far = cabled_end(sweep, port);

	if (!offers_counter(sweep, port))
		return false;
	if (fec->mode != FEC_UNKNOWN)
		return fec_mode_has_counter(fec->mode);
	if (offers_mode(sweep, port) && !fec->mode_is_settled)
		return true;
	return far && sweep_link(sweep, far) && offers_mode(sweep, far) &&
	       !fec_of(sweep, far)->mode_is_settled;
}

void fec_reads_fill_row(const struct sweep *sweep, const struct port *port,
			struct fabric_port_row *row)
{
	row->fec_mode = fec_of(sweep, port)->mode;
	if (row->fec_mode != FEC_UNKNOWN)
		row->fec_info = reading_of(1);
	row->fec_uncorrectable_blocks = fec_reads_blocks(sweep, port);
	if (reading_known(drops_of(sweep, port)) && !reading_known(row->fec_uncorrectable_blocks) &&
	    may_have_count(sweep, port))
		row->fec_counters_missing = reading_of(1);
}
