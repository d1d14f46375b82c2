/* What the fabric collector remembers of a subnet from one sweep to the next. */
#ifndef FABRIC_MEMORY_H
#define FABRIC_MEMORY_H

#include "access/mad/subnet.h"
#include "fabric/wait_time.h"

/* What is known of a port's error correction. Most of it is forgotten when the link drops. */
struct fec_memory {
	uint8_t mode;		 /* enum fec_mode */
	bool mode_is_settled;	 /* the node has told it, or will not */
	bool counter_is_refused; /* although the node offers it */
	bool is_silent;		 /* of an end port: a question about FEC got no answer last time */
	uint8_t reads_owed;	 /* sweeps that must read the count, whoever's turn it is */
	struct reading drops;	 /* the port's link_downed */
	struct reading blocks;
	int64_t read_at;
};

/* What a discovery does not make doubtful. */
struct lasting_memory {
	struct fec_memory fec;
	struct wait_time wait;
};

/* What sweeps have learnt of a port since a discovery last found its node. */
struct port_memory {
	uint64_t node_guid;
	uint8_t number;
	uint8_t counter_sets;	  /* of an end port: see counters.h; 0 until asked */
	uint8_t counter_silences; /* of an end port: sweeps in a row that got no counters */
	uint8_t absences;  /* of an end port: sweeps in a row that asked in vain, while it was
			      missing */
	bool was_directed; /* of an end port: it last answered by directed route */
	struct reading link_downed;
	struct lasting_memory lasting;
};

struct fabric_memory {
	size_t sweeps;
	uint64_t generation;	   /* of the topology that `ports` matches */
	struct port_memory *ports; /* for each port of that topology */
	size_t n_ports;
};

/* The subnet's memory. Its `ports` match the subnet's topology until the next discovery. */
struct fabric_memory *fabric_memory_of(struct subnet *subnet);

#endif
