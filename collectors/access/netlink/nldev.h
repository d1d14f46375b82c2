/* RDMA netlink: what `rdma res` shows. None of it needs privilege. */
#ifndef ACCESS_NETLINK_NLDEV_H
#define ACCESS_NETLINK_NLDEV_H

#include "access/netlink/netlink.h"
#include "rows/common.h"

#define MAX_RESOURCE_TYPES 24

struct nldev_device {
	char name[DEVICE_NAME_SIZE];
	uint32_t index; /* a device that is made again gets a new one */
	size_t n_counts;
	struct {
		char type[WORD_SIZE];
		uint64_t count;
	} counts[MAX_RESOURCE_TYPES];
};

/* One worker's latest summary. */
struct nldev {
	struct buffer devices; /* struct nldev_device, by name */
	int error;
	int64_t retry_at;
};

/* Starts a request about the device with this index, as netlink_request() does. */
struct nlmsghdr *nldev_request(void *space, uint16_t command, bool dump, uint32_t index);

struct nldev *nldev_of(struct context *context);

/* Fetches every device's counts. The kernel answers from memory. Returns 0 or a negative errno. */
int nldev_summarize(struct nldev *nldev);
const struct nldev_device *nldev_find(const struct nldev *nldev, const char *name);

/* The device with its driver's own objects counted too, or as it was if it has since gone. */
struct nldev_device nldev_count_fully(const struct nldev_device *device);

/* Summarizes, and makes a target of each wanted device. Says so if netlink cannot see one. */
void nldev_list_targets(struct context *context, struct output *output);

enum object_type {
	OBJECT_QP,
	OBJECT_CM_ID,
	OBJECT_CTX,
	OBJECT_CQ,
	OBJECT_MR,
	OBJECT_PD,
	OBJECT_SRQ,
	N_OBJECT_TYPES,
};

/* As the summary spells it. */
const char *object_type_name(enum object_type type);

/* For a type or state that the kernel did not give. */
#define NLDEV_UNKNOWN 0xfe

struct nldev_object {
	uint32_t thread; /* that made it; 0 if that has ended, or is in another PID namespace */
	char module[28]; /* "" unless the kernel owns it */
	uint32_t number; /* of a queue pair, or of the one that a CM ID has */
	int32_t port;
	uint8_t type; /* enum object_type */
	uint8_t qp_type, state;
};

/* A listing under way. */
struct nldev_dump {
	enum object_type type;
	struct buffer *objects; /* struct nldev_object */
	uint64_t room;		/* how many more objects may be added */
	int64_t deadline;
	int32_t port; /* 0 for the whole device */
	bool plain;   /* without the driver's own kinds of object */
};

/*
 * Appends a device's objects of one type. Each queue pair can cost a firmware command. Returns 0;
 * -E2BIG if room or time ran out first; or another negative errno.
 */
int nldev_dump(const struct nldev_device *device, struct nldev_dump dump);

/* A netlink_handler for a struct nldev_dump. */
int nldev_decode_objects(const struct nlmsghdr *message, void *dump);

/* A netlink_handler that appends to a buffer of struct nldev_device. */
int nldev_decode_summary(const struct nlmsghdr *message, void *devices);

#endif
