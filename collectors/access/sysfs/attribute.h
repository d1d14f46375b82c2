/*
 * Files that are read again and again. Their descriptors stay open while there are some to
 * spare, and one that keeps failing is left alone for longer and longer, because some adapters
 * write to the kernel log at each refused read.
 */
#ifndef ACCESS_SYSFS_ATTRIBUTE_H
#define ACCESS_SYSFS_ATTRIBUTE_H

#include <sys/stat.h>

#include "table.h"

/* What a run of reads shares. */
struct reader {
	size_t spare_descriptors;
	int64_t now;
	uint32_t errors;  /* reads that failed or made no sense; the caller resets it */
	bool lost_device; /* a file that used to work has been removed; the caller resets it */
};

/* Sets `spare_descriptors` from this process's limit, which it raises as far as is useful. */
void reader_init(struct reader *reader);

/* Zeroed means a file that does not exist. */
struct attribute {
	char *path;
	int fd;
	bool open;
	bool worked;
	unsigned int failures;
	int64_t retry_at;
};

void attribute_init(struct attribute *attribute, const char *directory, const char *name);
void attribute_release(struct reader *reader, struct attribute *attribute);

/* False once a read has found the file missing. */
static inline bool attribute_exists(const struct attribute *attribute)
{
	return attribute->path;
}

/* Returns 0; or "" and -ENOENT, -EAGAIN while backing off, or the read's negative errno. */
int attribute_text(struct reader *reader, struct attribute *attribute, char *text, size_t size);
struct reading attribute_value(struct reader *reader, struct attribute *attribute,
			       value_parser parse);

/* A directory whose entries are remembered elsewhere. Zeroed means unused. */
struct watch {
	struct attribute directory;
	nlink_t links;
	struct timespec modified;
};

/* Returns false, and leaves it unused, if there is no such directory. */
bool watch_start(struct reader *reader, struct watch *watch, const char *directory,
		 const char *name);
bool watch_changed(struct reader *reader, struct watch *watch);

/* True only if the path below it is known not to exist; cheaper than trying it from the root. */
bool watch_lacks(const struct watch *watch, const char *path);

#endif
