/*
 * Paths into a sysfs that someone else has mounted. Its owner can mount anything over any part of
 * it, so the kernel is told to fail a lookup that would leave the one mount.
 */
#ifndef ACCESS_SYSFS_CONFINED_H
#define ACCESS_SYSFS_CONFINED_H

#include <stdbool.h>
#include <stdint.h>

/* Paths below that sysfs start with this. Code that passed one to open() would get ENOTDIR. */
#define CONFINED_SYSFS "/dev/null/pod"

/* Makes CONFINED_SYSFS stand for this root of a sysfs, until confined_leave() closes it. */
void confined_enter(int root);
void confined_leave(void);

bool path_is_confined(const char *path);

/* open() for any path, confined or not. Returns a descriptor or a negative errno. */
int path_open(const char *path, int flags);

/* The RESOLVE_ flags of <linux/openat2.h>, which the headers of Linux 4.18 lack. */
#define LOOKUP_IN_ONE_MOUNT 0x01
#define LOOKUP_WITHOUT_LINKS 0x04
#define LOOKUP_FROM_CACHE 0x20 /* Linux 5.12 */

/* openat2(), of Linux 5.6. Returns a descriptor or a negative errno. */
int open_restricted(int directory, const char *path, int flags, uint64_t restrictions);

#endif
