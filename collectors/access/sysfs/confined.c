#include "access/sysfs/confined.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "text.h"

#ifndef SYS_openat2
#define SYS_openat2 437
#endif

static int confined_root = -1;

void confined_enter(int root)
{
	confined_root = root;
}

void confined_leave(void)
{
	close(confined_root);
	confined_root = -1;
}

bool path_is_confined(const char *path)
{
	return text_starts(path, CONFINED_SYSFS "/");
}

int open_restricted(int directory, const char *path, int flags, uint64_t restrictions)
{
	const struct {
		uint64_t flags, mode, resolve;
	} how = { .flags = flags | O_CLOEXEC, .resolve = restrictions };
	long fd = syscall(SYS_openat2, directory, path, &how, sizeof(how));

	return fd < 0 ? -errno : (int)fd;
}

/* Within the mount every file and link is the kernel's own, and ".." cannot leave its root. */
int path_open(const char *path, int flags)
{
	int fd;

	if (path_is_confined(path))
		return open_restricted(confined_root, path + strlen(CONFINED_SYSFS "/"), flags,
				       LOOKUP_IN_ONE_MOUNT);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}
