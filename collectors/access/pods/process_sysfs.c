#include "access/pods/process_sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "access/sysfs/confined.h"
#include "access/sysfs/files.h"
#include "access/sysfs/parse.h"
#include "rows/common.h"
#include "text.h"

/* A process can make any number of mounts, but /sys is among the first that a runtime makes. */
#define MOST_MOUNTINFO_BYTES (256 << 10)
#define MOST_NET_DEV_BYTES (256 << 10)

/* A lookup from the cache also fails if a mount anywhere on the host changes meanwhile. */
#define CACHED_ATTEMPTS 3

/* A line of mountinfo, such as "36 35 0:21 / /sys rw,nosuid shared:7 - sysfs sysfs rw". */
struct mount {
	dev_t device;
	bool is_root;
	char type[WORD_SIZE];
};

/* Reads a process's mountinfo a line at a time, so that a search can stop early. */
struct mount_reader {
	FILE *file;
	char *line;
	size_t capacity, bytes_read;
};

static struct mount_reader mounts_open(const struct config *config, uint32_t process)
{
	char path[PATH_MAX];

	TEXT_FORMAT(path, "%s/%u/mountinfo", config->procfs, process);
	return (struct mount_reader){ .file = fopen(path, "re") };
}

static bool mounts_next(struct mount_reader *reader, struct mount *mount)
{
	char major_text[WORD_SIZE], minor_text[WORD_SIZE], point[3];
	uint64_t major_number, minor_number;
	const char *tail;
	ssize_t length;

	if (!reader->file)
		return false;
	length = getline(&reader->line, &reader->capacity, reader->file);
	if (length < 0)
		return false;
	reader->bytes_read += length;

	/* The kernel escapes the spaces in paths, so none can imitate the separator. */
	tail = strstr(reader->line, " - ");
	if (!tail || sscanf(tail, " - %15s", mount->type) != 1 ||
	    sscanf(reader->line, "%*s %*s %15[0-9]:%15s %*s %2s", major_text, minor_text, point) !=
		    3 ||
	    !text_number(major_text, &major_number) || !text_number(minor_text, &minor_number))
		return false;
	mount->device = makedev(major_number, minor_number);
	mount->is_root = text_equal(point, "/");
	return true;
}

static void mounts_close(struct mount_reader *reader)
{
	if (reader->file)
		fclose(reader->file);
	free(reader->line);
}

/* fstatfs() would be simpler, but on FUSE it waits for the pod's own program to answer. */
static bool is_sysfs(const struct config *config, uint32_t process, dev_t device)
{
	struct mount_reader reader = mounts_open(config, process);
	struct mount mount;
	bool found = false;

	while (!found && reader.bytes_read < MOST_MOUNTINFO_BYTES && mounts_next(&reader, &mount))
		found = mount.device == device;
	mounts_close(&reader);
	return found && text_equal(mount.type, "sysfs");
}

/* The roots that no pod serves: the host's own, and the overlays that its runtime has mounted. */
struct host_roots {
	struct buffer devices; /* dev_t */
	uint64_t round;
};

static void release_host_roots(void *state)
{
	buffer_free(&((struct host_roots *)state)->devices);
}

static bool is_served_by_host(struct context *context, dev_t device)
{
	static const struct service service = { sizeof(struct host_roots), release_host_roots };
	struct host_roots *roots = context_service(context, &service);

	if (roots->round != context->round) {
		struct mount_reader reader = mounts_open(context->config, 1);
		struct mount mount;

		roots->round = context->round;
		roots->devices.length = 0;
		while (mounts_next(&reader, &mount)) {
			if (mount.is_root || text_equal(mount.type, "overlay"))
				buffer_add(&roots->devices, &mount.device, sizeof(mount.device));
		}
		mounts_close(&reader);
	}
	for (size_t i = 0; i < BUFFER_COUNT(&roots->devices, dev_t); i++) {
		if (BUFFER_ITEMS(&roots->devices, dev_t)[i] == device)
			return true;
	}
	return false;
}

/* Gives what the kernel remembers of an open directory. Returns its device number, or 0. */
static dev_t identify_directory(int fd, uint64_t *inode)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status) ||
	    !S_ISDIR(status.stx_mode))
		return 0;
	*inode = status.stx_ino;
	return makedev(status.stx_dev_major, status.stx_dev_minor);
}

/*
 * A root can be FUSE, or an overlay on FUSE, where a lookup waits for ever. A mount point is always
 * in the kernel's cache, but some file systems insist on checking it; only the host's may.
 */
static int open_sys_below(struct context *context, int root)
{
	int fd = -EAGAIN;
	uint64_t inode;

	for (int attempt = 0; fd == -EAGAIN && attempt < CACHED_ATTEMPTS; attempt++)
		fd = open_restricted(root, "sys", O_PATH, LOOKUP_WITHOUT_LINKS | LOOKUP_FROM_CACHE);
	if (fd != -EAGAIN && fd != -EINVAL)
		return fd;
	if (!is_served_by_host(context, identify_directory(root, &inode)))
		return fd;
	return open_restricted(root, "sys", O_PATH, LOOKUP_WITHOUT_LINKS);
}

static int open_sys(struct context *context, uint32_t process)
{
	char path[PATH_MAX];
	int root, fd;

	TEXT_FORMAT(path, "%s/%u/root", context->config->procfs, process);
	root = path_open(path, O_PATH);
	if (root < 0)
		return root;
	fd = open_sys_below(context, root);
	close(root);
	return fd;
}

/*
 * A directory has the same inode number in every namespace's sysfs, which tells the root from a
 * part that was mounted in its place. While it is open, no other mount can take its device number.
 */
dev_t process_sysfs_enter(struct context *context, uint32_t process)
{
	int fd = open_sys(context, process);
	struct stat host;
	uint64_t inode = 0;
	dev_t device;

	if (fd < 0)
		return 0;
	device = identify_directory(fd, &inode);
	if (!device || stat(context->config->sysfs, &host) || device == host.st_dev ||
	    inode != host.st_ino || !is_sysfs(context->config, process, device)) {
		close(fd);
		return 0;
	}
	confined_enter(fd);
	return device;
}

struct interface_count {
	char name[NETDEV_NAME_SIZE];
	uint64_t received_bytes;
};

/* A line of net/dev is "  eth0: 1296 16 0 ...". The two of its heading have no colon. */
static void read_interfaces(const struct config *config, uint32_t process, struct buffer *counts)
{
	char path[PATH_MAX], number[24], *rest = NULL;
	struct buffer text = { 0 };

	TEXT_FORMAT(path, "%s/%u/net/dev", config->procfs, process);
	buffer_read_file(&text, path, MOST_NET_DEV_BYTES);
	for (char *line = strtok_r(buffer_string(&text), "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		struct interface_count count = { 0 };

		if (sscanf(line, " %15[^:]: %23s", count.name, number) == 2 &&
		    text_number(number, &count.received_bytes))
			buffer_add(counts, &count, sizeof(count));
	}
	buffer_free(&text);
}

/* Replaces each count with the one in sysfs. Returns false if that has none. */
static bool count_in_sysfs(struct buffer *counts)
{
	for (size_t i = 0; i < BUFFER_COUNT(counts, struct interface_count); i++) {
		struct interface_count *count = &BUFFER_ITEMS(counts, struct interface_count)[i];
		struct reading bytes =
			file_value(parse_decimal,
				   CONFINED_SYSFS "/class/net/%s/statistics/rx_bytes", count->name);

		if (!reading_known(bytes) || bytes.value < count->received_bytes)
			return false;
		count->received_bytes = bytes.value;
	}
	return true;
}

static bool has_caught_up(const struct buffer *earlier, const struct buffer *later)
{
	const struct interface_count *from = BUFFER_ITEMS(earlier, struct interface_count);
	const struct interface_count *to = BUFFER_ITEMS(later, struct interface_count);

	if (earlier->length != later->length)
		return false;
	for (size_t i = 0; i < BUFFER_COUNT(earlier, struct interface_count); i++) {
		if (!text_equal(from[i].name, to[i].name) ||
		    to[i].received_bytes < from[i].received_bytes)
			return false;
	}
	return true;
}

static size_t count_sysfs_interfaces(void)
{
	struct listing entries = { 0 };
	size_t count = 0;

	/* The bonding driver keeps a file there too. */
	listing_read(&entries, CONFINED_SYSFS "/class/net");
	for (size_t i = 0; i < entries.count; i++)
		count += entries.entries[i].type == DT_LNK;
	listing_free(&entries);
	return count;
}

/*
 * The kernel does not say which namespace a sysfs shows. But /proc/PID/net is always the process's
 * own, so the two must have the same interfaces, and each count in sysfs must lie between those
 * that /proc gives before and after it.
 */
bool process_sysfs_is_own(const struct config *config, uint32_t process)
{
	struct buffer counts = { 0 }, later = { 0 };
	bool is_own = false;

	read_interfaces(config, process, &counts);
	if (BUFFER_COUNT(&counts, struct interface_count) == count_sysfs_interfaces() &&
	    counts.length && count_in_sysfs(&counts)) {
		read_interfaces(config, process, &later);
		is_own = has_caught_up(&counts, &later);
	}
	buffer_free(&counts);
	buffer_free(&later);
	return is_own;
}
