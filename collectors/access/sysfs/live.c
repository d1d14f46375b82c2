#include "access/sysfs/live.h"

#include <limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "text.h"

bool sysfs_is_live(const char *sysfs)
{
	struct statfs filesystem;
	char path[PATH_MAX];

	TEXT_FORMAT(path, "%s/class/net", sysfs);
	return statfs(path, &filesystem) == 0 && filesystem.f_type == SYSFS_MAGIC;
}
