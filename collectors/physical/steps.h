/* What a node is asked in its turn, in order, and what becomes of each answer. */
#ifndef PHYSICAL_STEPS_H
#define PHYSICAL_STEPS_H

#include "physical/records.h"

/* The node whose turn it is. */
struct subject {
	struct subnet *subnet;
	const struct node *node;
	struct node_record *record;
	bool is_second_look; /* doctor's, at the ports that had errors in its first */
};

/* What a step's index counts. */
enum scope {
	OF_NODE, /* there is only index 0 */
	OF_END_PORT,
	OF_PORT,
	OF_SENSOR,
	OF_FAN,
};

/* One question, which is put for each index that it applies to. */
struct question_step {
	enum scope scope;
	struct mad_request request;
	bool (*applies)(const struct subject *subject, unsigned int index);
	enum physical_gap (*take)(const struct subject *subject, unsigned int index,
				  const uint8_t *answer);
	void (*conclude)(const struct subject *subject); /* after the last index; may be NULL */
	bool is_in_second_look;
};

extern const struct question_step question_steps[];
extern const size_t n_question_steps;

/* Call this before the first step. With a fresh topology no port need be asked for its state. */
void subject_prepare(const struct subject *subject, bool topology_is_fresh);

/* The LID for the step's question. It is known whenever the step applies. */
uint16_t subject_lid(const struct subject *subject, enum scope scope, unsigned int index);

/* Whether the port is worth a second look. */
bool port_has_errors(const struct port_record *port);

#endif
