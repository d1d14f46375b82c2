/* What a node's description and model say of it, and how people call its ports. */
#ifndef NODE_DESCRIPTION_H
#define NODE_DESCRIPTION_H

#include "rows/graph.h"

/* NodeInfo.DeviceID, as NVIDIA's devices give it. */
#define DEVICE_SWITCH_X 0xc738
#define DEVICE_SWITCH_IB 0xcb20
#define DEVICE_SWITCH_IB_2 0xcf08
#define DEVICE_AGGREGATION_NODE 0xcf09
#define DEVICE_QUANTUM 0xd2f0
#define DEVICE_QUANTUM_2 0xd2f2
#define DEVICE_QUANTUM_3 0xd2f4

/* Words that are returned by value. The text is good until the end of the statement. */
struct words {
	char text[192];
};

/* `type` is NodeInfo's: 1 for an adapter, 2 for a switch and 3 for a router. */
enum node_role node_role_of(unsigned int type, uint64_t device_id, const char *description);

/* Whether the description is empty or the maker's, and so is shared with other nodes. */
bool description_is_factory(const char *description);

/*
 * A managed switch's "MF0;leaf1:MQM8700/U1" becomes "leaf1", and a director's chip
 * "MF0;core:MCS8500/L20/U2" becomes "core/L20/U2". Any other text only loses its trailing spaces.
 */
struct words description_shorten(const char *description);

/* The length of the host's name in an adapter's description: 6 for "node01 mlx5_0". */
size_t description_host_length(const char *description);

/* What decides how a switch's panel is labelled. Zeroed means that it is not known. */
struct switch_model {
	uint64_t device_id;
	int last_port;
};

/* The panel's label for a port, such as "16/2", or "" if that is only the port's number. */
struct words panel_label(struct switch_model model, int port);

/* The port that has this label, or NO_PORT. */
int panel_port(struct switch_model model, const char *label);

/* "port 32", or "port 32 (cage 16/2)". */
struct words port_in_words(struct switch_model model, int port);

#endif
