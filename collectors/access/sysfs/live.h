#ifndef ACCESS_SYSFS_LIVE_H
#define ACCESS_SYSFS_LIVE_H

#include <stdbool.h>

/* Whether this is the running kernel's sysfs. A copy describes some other machine. */
bool sysfs_is_live(const char *sysfs);

#endif
