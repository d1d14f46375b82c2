#include "physical/visits.h"

#include "physical/steps.h"

/* Firmware can be slow, so many nodes are asked at once. The pace is what bounds the load. */
#define NODES_AT_ONCE GMP_WINDOW
#define PACKET_GAP (80 * MICROSECOND)
#define PACKET_GAP_BESIDE_SWEEP (2 * MILLISECOND)
#define LONGEST_BURST MILLISECOND

/* After this many unanswered questions in a row, the rest of a step is given up. */
#define MOST_SILENCES 3

/* A question that keeps failing is left out of 1 turn, then 2, 4 and so on up to this. */
#define LONGEST_REST 32

struct visit {
	struct subject subject;
	size_t step;
	unsigned int index; /* the next to consider */

	/* Of this step. */
	unsigned int silences;
	bool has_begun, was_answered;
};

struct visits {
	const struct visit_plan *plan;
	struct buffer due; /* struct node_record * */
	size_t n_started;
	int64_t next_packet_at;
	struct visit all[NODES_AT_ONCE];
};

static const struct question_step *step_of(const struct visit *visit)
{
	return &question_steps[visit->step];
}

static unsigned int count_indexes(const struct node_record *record, enum scope scope)
{
	switch (scope) {
	case OF_NODE:
		return 1;
	case OF_SENSOR:
		return record->health ? MOST_SENSORS : 0;
	case OF_FAN:
		return record->health ? MOST_FANS : 0;
	default:
		return record->n_ports;
	}
}

/* Each step has a rest for the whole of it, followed by one for each index. */
static struct rest *rests_of(const struct visit *visit)
{
	struct node_record *record = visit->subject.record;
	size_t first = 0, count = 0;

	for (size_t step = 0; step < n_question_steps; step++) {
		if (step == visit->step)
			first = count;
		count += 1 + count_indexes(record, question_steps[step].scope);
	}
	if (!record->rests.length)
		buffer_push(&record->rests, count * sizeof(struct rest));
	return &BUFFER_ITEMS(&record->rests, struct rest)[first];
}

/* An empty cage may well be refused, and nothing is missing then. */
static void note_gap(const struct visit *visit, unsigned int index, enum physical_gap gap)
{
	struct node_record *record = visit->subject.record;

	if (step_of(visit)->scope == OF_PORT && record->ports[index].has_state &&
	    !record->ports[index].is_up)
		return;
	if (!record->gap)
		record->gap = gap;
}

static void rest_after(struct rest *rest, enum physical_gap gap)
{
	if (gap == GAP_NONE) {
		*rest = (struct rest){ 0 };
		return;
	}
	if (rest->failures < UINT8_MAX)
		rest->failures++;
	rest->turns_left = back_off(rest->failures, 1, LONGEST_REST);
	rest->gap = gap;
}

/* Whether to leave the question out of this turn, which then counts toward its rest. */
static bool takes_rest(const struct visit *visit, unsigned int index, struct rest *rest)
{
	/* What failed while the link was down may work now. */
	if (step_of(visit)->scope == OF_PORT && visit->subject.record->ports[index].has_come_up)
		return false;
	if (!rest->turns_left)
		return false;
	rest->turns_left--;
	note_gap(visit, index, rest->gap);
	return true;
}

static void keep_pace(struct visits *visits)
{
	int64_t now = clock_now(), gap = PACKET_GAP;

	/* It does not stop altogether, since the sweeps of a sick fabric can follow without a
	 * break. */
	if (context_must_give_way(visits->plan->context))
		gap = PACKET_GAP_BESIDE_SWEEP;
	visits->next_packet_at = latest(visits->next_packet_at, now) + gap;
	if (visits->next_packet_at > now + LONGEST_BURST)
		clock_sleep_until(visits->next_packet_at - LONGEST_BURST / 2);
}

static void on_answer(void *data, const struct mad_request *request,
		      const struct mad_answer *answer);

static void ask(struct visits *visits, struct visit *visit, unsigned int index)
{
	const struct question_step *step = step_of(visit);
	struct mad_request request = step->request;

	request.lid = subject_lid(&visit->subject, step->scope, index);
	if (step->scope != OF_END_PORT)
		request.port = index;
	request.subject = visit - visits->all;
	request.done = on_answer;
	keep_pace(visits);
	mad_queue(visits->plan->engine, &request);
}

/* Returns false if the step has nothing more to ask. */
static bool continue_step(struct visits *visits, struct visit *visit)
{
	const struct question_step *step = step_of(visit);
	unsigned int count = count_indexes(visit->subject.record, step->scope);

	if (visit->subject.is_second_look && !step->is_in_second_look)
		return false;
	while (visit->index < count && visit->silences < MOST_SILENCES) {
		unsigned int index = visit->index++;

		if ((step->scope == OF_PORT && index == 0) ||
		    !step->applies(&visit->subject, index))
			continue;
		if (!visit->has_begun && takes_rest(visit, index, rests_of(visit)))
			return false;
		visit->has_begun = true;
		if (takes_rest(visit, index, rests_of(visit) + 1 + index))
			continue;
		ask(visits, visit, index);
		return true;
	}
	return false;
}

static void end_step(struct visit *visit)
{
	if (visit->was_answered)
		rest_after(rests_of(visit), GAP_NONE);
	else if (visit->silences >= MOST_SILENCES)
		rest_after(rests_of(visit), GAP_SILENT);
	if (step_of(visit)->conclude && !visit->subject.is_second_look)
		step_of(visit)->conclude(&visit->subject);
	*visit = (struct visit){ .subject = visit->subject, .step = visit->step + 1 };
}

/* Returns false if the node's turn is over. */
static bool continue_turn(struct visits *visits, struct visit *visit)
{
	struct node_record *record = visit->subject.record;

	if (!visit->subject.is_second_look &&
	    clock_now() - record->visited_at > visits->plan->longest_turn) {
		if (!record->gap)
			record->gap = GAP_TOO_SLOW;
		return false;
	}
	for (; visit->step < n_question_steps; end_step(visit)) {
		if (continue_step(visits, visit))
			return true;
	}
	return false;
}

/* Returns false if no node is waiting. */
static bool begin_turn(struct visits *visits, struct visit *visit)
{
	const struct visit_plan *plan = visits->plan;
	struct node_record *record;

	if (visits->n_started == BUFFER_COUNT(&visits->due, struct node_record *))
		return false;
	record = BUFFER_ITEMS(&visits->due, struct node_record *)[visits->n_started++];
	*visit = (struct visit){ .subject = {
					 .subnet = plan->subnet,
					 .node = &plan->subnet->topology
							  .nodes[record - plan->records->nodes],
					 .record = record,
					 .is_second_look = plan->is_second_look,
				 } };
	subject_prepare(&visit->subject, plan->topology_is_fresh && !plan->is_second_look);
	return true;
}

static void carry_on(struct visits *visits, struct visit *visit)
{
	while (!continue_turn(visits, visit)) {
		visit->subject.record->due_since = 0;
		if (!begin_turn(visits, visit))
			return;
	}
}

static enum physical_gap gap_of_error(int error)
{
	if (error == -ETIMEDOUT || error == -ECOMM)
		return GAP_SILENT;
	if (error == -EBADMSG)
		return GAP_NONSENSE;
	return GAP_REFUSED;
}

static void on_answer(void *data, const struct mad_request *request,
		      const struct mad_answer *answer)
{
	struct visits *visits = data;
	struct visit *visit = &visits->all[request->subject];
	unsigned int index = visit->index - 1;
	enum physical_gap gap;
	struct rest *rest;

	if (answer->error)
		gap = gap_of_error(answer->error);
	else
		gap = step_of(visit)->take(&visit->subject, index, answer->data);
	if (gap == GAP_SILENT) {
		visit->silences++;
	} else {
		visit->silences = 0;
		visit->was_answered = true;
	}
	rest = rests_of(visit) + 1 + index;
	rest_after(rest, gap);
	note_gap(visit, index, gap);

	/* A discovery finds the node's new LID. If the LID is shared, another would not help. */
	if (gap == GAP_WRONG_LID && rest->failures == 1)
		visit->subject.subnet->changed = true;
	carry_on(visits, visit);
}

/* Of nodes that became due together, those with the most ports go first. */
static int compare_urgency(const void *a, const void *b)
{
	const struct node_record *left = *(const void *const *)a, *right = *(const void *const *)b;
	int order = compare_numbers(left->due_since, right->due_since);

	if (!order)
		order = compare_numbers(right->n_ports, left->n_ports);
	return order ? order : compare_numbers(left->guid, right->guid);
}

int visits_run(const struct visit_plan *plan)
{
	struct visits visits = { .plan = plan };
	int error;

	for (size_t i = 0; i < plan->records->n_nodes; i++) {
		struct node_record *record = &plan->records->nodes[i];

		if (record->due_since)
			buffer_add(&visits.due, &record, sizeof(struct node_record *));
	}
	sort(visits.due.data, BUFFER_COUNT(&visits.due, struct node_record *),
	     sizeof(struct node_record *), compare_urgency);
	for (size_t i = 0; i < NODES_AT_ONCE && begin_turn(&visits, &visits.all[i]); i++)
		carry_on(&visits, &visits.all[i]);
	error = mad_run(plan->engine, &visits, plan->deadline);
	buffer_free(&visits.due);
	return error;
}
