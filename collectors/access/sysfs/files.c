#include "access/sysfs/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "access/sysfs/confined.h"
#include "text.h"

/* A path that does not fit becomes "", which nothing opens. */
#define FORMAT_PATH(path, format)                                                                  \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		if ((size_t)vsnprintf(path, sizeof(path), format, arguments) >= sizeof(path))      \
			(path)[0] = '\0';                                                          \
		va_end(arguments);                                                                 \
	} while (0)

static int read_text(char *text, size_t size, const char *path)
{
	int fd = path_open(path, O_RDONLY);
	ssize_t length;
	int error = 0;

	text[0] = '\0';
	if (fd < 0)
		return fd;
	length = read(fd, text, size - 1);
	if (length < 0)
		error = -errno;
	else
		text[length] = '\0';
	close(fd);
	text_trim(text);
	return error;
}

int file_text(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return read_text(text, size, path);
}

struct reading parsed_value(value_parser parse, const char *text)
{
	uint64_t value;
	int error = parse(text, &value);

	if (error == -ENODATA)
		return (struct reading){ .state = READING_ABSENT };
	if (error)
		return (struct reading){ .state = READING_FAILED };
	return reading_of(value);
}

struct reading file_value(value_parser parse, const char *format, ...)
{
	char path[PATH_MAX], text[128];
	int error;

	FORMAT_PATH(path, format);
	error = read_text(text, sizeof(text), path);
	if (error == -ENOENT)
		return (struct reading){ .state = READING_ABSENT };
	if (error)
		return (struct reading){ .state = READING_FAILED };
	return parsed_value(parse, text);
}

bool file_exists(const char *format, ...)
{
	char path[PATH_MAX];
	int fd;

	FORMAT_PATH(path, format);
	fd = path_open(path, O_PATH);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Returns the target's length, or a negative errno. */
static ssize_t read_link(const char *path, char *target, size_t size)
{
	ssize_t length;
	int fd;

	if (!path_is_confined(path)) {
		length = readlink(path, target, size);
		return length < 0 ? -errno : length;
	}
	fd = path_open(path, O_PATH | O_NOFOLLOW);
	if (fd < 0)
		return fd;
	length = readlinkat(fd, "", target, size);
	if (length < 0)
		length = -errno;
	close(fd);
	return length;
}

int link_target(char *target, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	ssize_t length;

	FORMAT_PATH(path, format);
	length = read_link(path, target, size - 1);
	if (length < 0) {
		target[0] = '\0';
		return (int)length;
	}
	target[length] = '\0';
	return 0;
}

static int compare_entries(const void *a, const void *b)
{
	return strverscmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static int gather_entries(struct listing *listing, DIR *directory)
{
	for (;;) {
		const struct dirent *found;
		struct entry *entry;

		errno = 0;
		found = readdir(directory);
		if (!found)
			return -errno;
		if (text_equal(found->d_name, ".") || text_equal(found->d_name, "..") ||
		    (listing->prefix && !text_starts(found->d_name, listing->prefix)))
			continue;
		entry = buffer_push(&listing->items, sizeof(*entry));
		entry->inode = found->d_ino;
		entry->type = found->d_type;
		buffer_add(&listing->names, found->d_name, strlen(found->d_name) + 1);
	}
}

/* Like opendir(), which takes two system calls fewer than fdopendir(). */
static DIR *open_directory(const char *path)
{
	DIR *directory;
	int fd;

	if (!path_is_confined(path))
		return opendir(path);
	fd = path_open(path, O_RDONLY | O_DIRECTORY);
	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	directory = fdopendir(fd);
	if (!directory)
		close(fd);
	return directory;
}

int listing_read(struct listing *listing, const char *format, ...)
{
	char path[PATH_MAX];
	const char *name;
	DIR *directory;
	int error;

	listing->count = listing->names.length = listing->items.length = 0;
	FORMAT_PATH(path, format);
	directory = open_directory(path);
	if (!directory)
		return -errno;
	error = gather_entries(listing, directory);
	closedir(directory);
	if (error)
		return error;

	listing->entries = BUFFER_ITEMS(&listing->items, struct entry);
	listing->count = BUFFER_COUNT(&listing->items, struct entry);
	name = listing->names.data;
	for (size_t i = 0; i < listing->count; i++) {
		listing->entries[i].name = name;
		name += strlen(name) + 1;
	}
	sort(listing->entries, listing->count, sizeof(struct entry), compare_entries);
	return 0;
}

void listing_free(struct listing *listing)
{
	buffer_free(&listing->names);
	buffer_free(&listing->items);
	*listing = (struct listing){ 0 };
}
