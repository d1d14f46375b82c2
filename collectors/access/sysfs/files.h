/* Looking once at a file, a link or a directory. Each takes its path as a printf format. */
#ifndef ACCESS_SYSFS_FILES_H
#define ACCESS_SYSFS_FILES_H

#include "table.h"

/* Reads as much as fits, less trailing white space. Returns 0, or a negative errno and "". */
int file_text(char *text, size_t size, const char *format, ...) PRINTF(3);
#define FILE_TEXT(array, ...) file_text(array, sizeof(array), __VA_ARGS__)

/* Absent if the file is missing or says "unknown"; failed if it is unreadable or makes no sense. */
struct reading file_value(value_parser parse, const char *format, ...) PRINTF(2);

/* The same for text already in hand. */
struct reading parsed_value(value_parser parse, const char *text);

bool file_exists(const char *format, ...) PRINTF(1);

/* Reads a link's target. Returns 0, or a negative errno and "". */
int link_target(char *target, size_t size, const char *format, ...) PRINTF(3);

struct entry {
	const char *name;
	uint64_t inode;
	unsigned char type; /* DT_* */
};

/* A directory's entries, in natural order (mlx5_2 before mlx5_10). Zeroed means empty. */
struct listing {
	const char *prefix; /* if set, only the names that start with it are taken */
	struct entry *entries;
	size_t count;
	struct buffer names, items;
};

/* Replaces the listing, reusing its memory. Returns 0, or a negative errno and no entries. */
int listing_read(struct listing *listing, const char *format, ...) PRINTF(2);
void listing_free(struct listing *listing);

#endif
