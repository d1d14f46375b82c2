/*
 * One pass over a subnet, routed by LID, so that it follows the subnet manager around a broken
 * cable. A node that is silent by LID is asked by directed route. Each node is asked one question
 * of each class at a time; the window spans nodes.
 */
#ifndef FABRIC_SWEEP_H
#define FABRIC_SWEEP_H

#include "access/mad/subnet.h"
#include "fabric/memory.h"
#include "rows/fabric.h"

enum presence {
	UNASKED,
	ASKED,
	PRESENT,
	SILENT,
};

enum topic {
	TOPIC_STATE,
	TOPIC_COUNTERS,
	TOPIC_WIDE_COUNTERS,
	TOPIC_FEC_MODE,
	TOPIC_FEC_BLOCKS,
	N_TOPICS,
};

/* What this sweep has learnt of one port. */
struct visit {
	uint8_t presence;	  /* of an end port */
	uint8_t losses[N_TOPICS]; /* of an end port: questions in a row that it did not answer */
	uint8_t links_lost;	  /* of an end port: those that this sweep found newly down */
	bool has_state;		  /* this sweep has updated its state in the topology */
	uint32_t row;		  /* 1 + its index among the output's port rows, or 0 */
	uint32_t far_link;	  /* 1 + its index among the sweep's far links, or 0 */

	/* How an end port is reached. */
	bool is_suspect;
	bool is_directed;     /* it has a LID, but subnet management goes by directed route */
	bool is_second_way;   /* the way that was tried first has failed */
	bool lid_is_in_doubt; /* another node may answer to it */

	/* How far the questions about its state have got. */
	bool has_had_turn, awaits_state;

	/* How far those about FEC have got. */
	bool fec_mode_was_asked, awaits_fec_mode, fec_blocks_were_asked;
	bool has_lost_fec_answer; /* of an end port */
};

struct sweep {
	struct subnet *subnet;
	struct local_port *local;
	struct shard shard;
	struct rows *rows;
	struct fabric_memory *memory;
	struct visit *visits;	 /* for each port of the topology */
	struct buffer far_links; /* struct link: the errors of other shards' ends of our cables */

	void (*on_present)(struct sweep *sweep, struct port *end);
	struct buffer waiting; /* uint32_t: indices of the end ports to ask, but for suspects */
	size_t waiting_asked;
	size_t probes;	/* of those, how many have yet to answer or fail */
	size_t detours; /* nodes that were silent by LID, and answered by directed route */

	/*
	 * A suspect is an end port that the latest discovery missed. Suspects are asked last, and
	 * no more are asked once a few have stayed silent.
	 */
	struct buffer suspects; /* uint32_t: indices of the topology's ports */
	size_t suspects_asked, suspects_silent;

	bool is_torn; /* a switch died during the sweep, so that some rows are from before that */
};

/*
 * Fills `visits`, and adds a row with counters for each port of this shard whose node answers.
 * Returns 0; -ETIME with what it has; or another negative errno. Call sweep_release() afterwards.
 */
int sweep_run(struct sweep *sweep, int64_t deadline);
void sweep_release(struct sweep *sweep);

struct fabric_port_row *sweep_row(const struct sweep *sweep, const struct port *port);

/* Where the port's counters are, or NULL if this shard does not read them. */
struct link *sweep_link(const struct sweep *sweep, const struct port *port);

/* The best of the node's ports. */
enum presence sweep_presence(const struct sweep *sweep, const struct node *node);

#endif
