#include "access/proc/surroundings.h"

#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "access/proc/thread.h"
#include "access/sysfs/files.h"
#include "text.h"

#define MOUNT_SIZE 600
#define MOST_MOUNTINFO_BYTES (16 << 20)

/* On the host, process 2 is the kernel's. */
bool sees_host_processes(const struct config *config)
{
	struct thread_status second;

	return thread_read_status(config, 2, &second) && text_equal(second.name, "kthreadd");
}

/* Each namespace has a net/dev of its own. Unlike the link ns/net, it needs no privilege. */
bool has_host_network(const struct config *config)
{
	char path[PATH_MAX];
	struct stat host, own;

	TEXT_FORMAT(path, "%s/2/net/dev", config->procfs);
	if (!sees_host_processes(config) || stat(path, &host) || stat("/proc/self/net/dev", &own))
		return false;
	return host.st_ino == own.st_ino;
}

/* Writes the device and the directory of it that a process has at `place`, or "" if none. */
static void find_mount(char mount[MOUNT_SIZE], const char *process, const char *place)
{
	char *path = xprintf("%s/mountinfo", process), *rest = NULL;
	char device[32], root[512], point[512];
	struct buffer text = { 0 };

	mount[0] = '\0';
	buffer_read_file(&text, path, MOST_MOUNTINFO_BYTES);
	for (char *line = strtok_r(buffer_string(&text), "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		/* A line starts "36 35 98:0 /root /mount/point". Later mounts hide earlier ones. */
		if (sscanf(line, "%*s %*s %31s %511s %511s", device, root, point) == 3 &&
		    text_equal(point, place))
			text_format(mount, MOUNT_SIZE, "%s %s", device, root);
	}
	buffer_free(&text);
	free(path);
}

/* Process 1 is the host's init, or in a container with its own PIDs the application. */
static bool differs_from_first_process(const struct config *config, const char *place)
{
	char *first = xprintf("%s/1", config->procfs), ours[MOUNT_SIZE], theirs[MOUNT_SIZE];
	bool can_tell;

	find_mount(theirs, first, "/");
	can_tell = theirs[0];
	find_mount(theirs, first, place);
	find_mount(ours, "/proc/self", place);
	free(first);
	return can_tell && !text_equal(ours, theirs);
}

bool is_in_own_container(const struct config *config)
{
	if (getenv(OWN_CONTAINER_VARIABLE) || differs_from_first_process(config, "/"))
		return true;

	/* Applications run doctor in their containers, but not a server. */
	return !config->diagnosing && !sees_host_processes(config);
}

bool shares_device_files(const struct config *config)
{
	return text_equal(config->sysfs, "/sys") && !is_in_own_container(config) &&
	       !differs_from_first_process(config, "/dev") &&
	       !differs_from_first_process(config, "/dev/infiniband");
}

struct reading locked_memory_limit(const char *process_directory)
{
	uint64_t capabilities, limit;
	char text[16384];

	FILE_TEXT(text, "%s/status", process_directory);
	if (!thread_find_number(text, "\nCapEff:", 16, &capabilities) ||
	    (capabilities & UINT64_C(1) << CAP_IPC_LOCK))
		return (struct reading){ 0 };

	/* The soft limit comes first, and is "unlimited" where there is none. */
	FILE_TEXT(text, "%s/limits", process_directory);
	if (!thread_find_number(text, "\nMax locked memory", 10, &limit))
		return (struct reading){ 0 };
	return reading_of(limit);
}
