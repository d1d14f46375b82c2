/* The host's RDMA devices and their ports, as the collectors of one worker share them. */
#ifndef ACCESS_SYSFS_INVENTORY_H
#define ACCESS_SYSFS_INVENTORY_H

#include "access/attachment.h"
#include "access/sysfs/attribute.h"
#include "access/sysfs/files.h"
#include "rows/port.h"

struct adapter_port {
	int32_t number;
	char *path;
	enum link_layer link_layer;
	struct watch watch;

	/* The port's own interface: see interface.h. */
	char netdev[NETDEV_NAME_SIZE];
	char netdev_accepted[NETDEV_NAME_SIZE]; /* the last that proved to be no namesake */
	bool netdev_has_siblings; /* on its parent device: other ports', or IPoIB children */
	uint64_t netdev_round;
	struct attribute netdev_slot;
	unsigned int netdev_searches;
	int64_t netdev_search_at;
};

struct adapter {
	char name[DEVICE_NAME_SIZE];
	char *path;
	uint64_t inode;
	bool in_pod; /* then it is not in the inventory, and its paths are confined */
	char bus_name[PCI_ADDRESS_SIZE]; /* of its parent device; see inventory_at() */
	bool has_bus_name;

	/* The rest is filled by adapter_refresh(). */
	struct device_row identity;
	struct adapter_port *ports;
	size_t n_ports;
	struct watch watch, ports_watch;
	uint64_t refreshed_round;
	bool loaded, settled;
	struct reading management; /* never forgotten, since the EEPROM is slow to read */
	unsigned int failed_loads;
	int64_t reload_at;

	struct attachments attachments; /* released whenever the adapter is forgotten or reloaded */
};

struct inventory {
	struct reader reader;
	struct adapter **adapters; /* in natural order */
	size_t count;
	struct listing listing;
	uint64_t listed_round;
	int error;
};

/*
 * The devices that pass the filter, listed once a round without touching any of them. A host
 * without RDMA has none. Returns NULL, and fails the job, if they cannot be listed.
 */
struct inventory *inventory_list(struct context *context, struct output *output);

/* Whether the filter left out a device of the latest listing. */
bool inventory_leaves_out_any(struct context *context);

/* Makes each of them a target. Returns how many there are. */
size_t inventory_list_targets(struct context *context, struct output *output);

/* The listed device of this name, refreshed, or NULL. */
struct adapter *inventory_find(struct context *context, const char *name);

/* The target's device, refreshed. Returns NULL, and fails the job, if it has gone. */
struct adapter *inventory_open(struct context *context, const struct target *target,
			       struct output *output);

/* The listed device of the PCI function with this address, or NULL. It asks no device anything. */
const struct adapter *inventory_at(struct inventory *inventory, const char *pci_address);

/* The listed device whose virtual function this is, or NULL. */
const struct adapter *inventory_parent(struct context *context, const struct adapter *adapter);

struct reader *inventory_reader(struct context *context);

/* For a device that the caller has listed itself. */
struct adapter *adapter_new(const char *sysfs, const char *name, uint64_t inode);
void adapter_free(struct reader *reader, struct adapter *adapter);

/* Brings identity and ports up to date, once a round. The kernel answers from memory. */
void adapter_refresh(struct context *context, struct adapter *adapter);

/* Whether it manages NVLink switches. The first call may ask the adapter, so it can block. */
bool adapter_is_management(const struct config *config, struct adapter *adapter);

/* Drops all that is known of it, so that the next refresh starts again. */
void adapter_forget(struct reader *reader, struct adapter *adapter);

static inline bool port_is_infiniband(const struct adapter_port *port)
{
	return port->link_layer == LINK_LAYER_INFINIBAND;
}

#endif
