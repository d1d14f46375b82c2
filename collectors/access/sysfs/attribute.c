#include "access/sysfs/attribute.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "access/sysfs/confined.h"
#include "access/sysfs/files.h"
#include "text.h"

/* Enough for about 350 adapters. The kernel holds a page for each that has been read. */
#define MOST_KEPT 24000
#define RESERVED_DESCRIPTORS 64

#define FIRST_RETRY (5 * SECOND)
#define SLOWEST_RETRY_OF_GOOD_FILE MINUTE
#define SLOWEST_RETRY HOUR

void reader_init(struct reader *reader)
{
	const rlim_t wanted = MOST_KEPT + RESERVED_DESCRIPTORS;
	struct rlimit limit;

	*reader = (struct reader){ 0 };
	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
	if (limit.rlim_cur > RESERVED_DESCRIPTORS && !setrlimit(RLIMIT_NOFILE, &limit))
		reader->spare_descriptors = limit.rlim_cur - RESERVED_DESCRIPTORS;
}

void attribute_init(struct attribute *attribute, const char *directory, const char *name)
{
	*attribute = (struct attribute){ .path = xprintf("%s/%s", directory, name) };
}

static void forget_descriptor(struct reader *reader, struct attribute *attribute)
{
	if (!attribute->open)
		return;
	close(attribute->fd);
	attribute->open = false;
	reader->spare_descriptors++;
}

void attribute_release(struct reader *reader, struct attribute *attribute)
{
	forget_descriptor(reader, attribute);
	free(attribute->path);
	*attribute = (struct attribute){ 0 };
}

/* Returns a descriptor to hand to put_descriptor(), or a negative errno. */
static int get_descriptor(struct reader *reader, struct attribute *attribute)
{
	if (attribute->open)
		return attribute->fd;
	attribute->fd = path_open(attribute->path, O_RDONLY);
	if (attribute->fd < 0)
		return attribute->fd;

	/* One kept in a pod would hold its mount, and go on reading after the device had left. */
	if (reader->spare_descriptors && !path_is_confined(attribute->path)) {
		reader->spare_descriptors--;
		attribute->open = true;
	}
	return attribute->fd;
}

static void put_descriptor(const struct attribute *attribute)
{
	if (!attribute->open)
		close(attribute->fd);
}

/* A read at offset 0 makes sysfs produce the value again, so the file need not be reopened. */
static ssize_t read_afresh(struct reader *reader, struct attribute *attribute, char *text,
			   size_t size)
{
	int fd = get_descriptor(reader, attribute);
	ssize_t length;

	if (fd < 0)
		return fd;
	length = pread(fd, text, size, 0);
	if (length < 0)
		length = -errno;
	put_descriptor(attribute);
	return length;
}

static void note_failure(struct reader *reader, struct attribute *attribute, int error)
{
	int64_t slowest = attribute->worked ? SLOWEST_RETRY_OF_GOOD_FILE : SLOWEST_RETRY;
	bool was_open = attribute->open;

	forget_descriptor(reader, attribute);
	if (attribute->worked && (error == -ENODEV || error == -ENOENT))
		reader->lost_device = true;
	if (error == -ENOENT && !was_open) {
		attribute_release(reader, attribute);
		return;
	}
	reader->errors++;
	attribute->failures++;
	attribute->retry_at = reader->now + back_off(attribute->failures, FIRST_RETRY, slowest);
}

int attribute_text(struct reader *reader, struct attribute *attribute, char *text, size_t size)
{
	ssize_t length;

	text[0] = '\0';
	if (!attribute_exists(attribute))
		return -ENOENT;
	if (reader->now < attribute->retry_at)
		return -EAGAIN;
	length = read_afresh(reader, attribute, text, size - 1);
	if (length < 0) {
		note_failure(reader, attribute, (int)length);
		return (int)length;
	}
	attribute->worked = true;
	attribute->failures = 0;

	/* A NUL would hide what follows it, and "12\0x" is not the number 12. */
	for (char *nul = memchr(text, '\0', length); nul; nul = memchr(text, '\0', length))
		*nul = '\xff';
	text[length] = '\0';
	text_trim(text);
	return 0;
}

struct reading attribute_value(struct reader *reader, struct attribute *attribute,
			       value_parser parse)
{
	struct reading reading = { 0 };
	char text[128];

	if (attribute_text(reader, attribute, text, sizeof(text))) {
		reading.state = attribute_exists(attribute) ? READING_FAILED : READING_ABSENT;
		return reading;
	}
	reading = parsed_value(parse, text);
	if (reading.state == READING_FAILED)
		reader->errors++;
	return reading;
}

static bool stat_directory(struct reader *reader, struct watch *watch, struct stat *status)
{
	int fd = get_descriptor(reader, &watch->directory);
	bool found;

	if (fd < 0)
		return false;
	found = !fstat(fd, status) && S_ISDIR(status->st_mode);
	put_descriptor(&watch->directory);
	return found;
}

bool watch_start(struct reader *reader, struct watch *watch, const char *directory,
		 const char *name)
{
	struct stat status;

	attribute_init(&watch->directory, directory, name);
	if (!stat_directory(reader, watch, &status)) {
		attribute_release(reader, &watch->directory);
		return false;
	}
	watch->links = status.st_nlink;
	watch->modified = status.st_mtim;
	return true;
}

/*
 * In sysfs a new subdirectory changes the link count. In a copy of sysfs on an ordinary file
 * system, any new or removed entry changes the modification time.
 */
bool watch_changed(struct reader *reader, struct watch *watch)
{
	struct stat status;

	if (!attribute_exists(&watch->directory))
		return false;
	return !stat_directory(reader, watch, &status) || status.st_nlink != watch->links ||
	       status.st_mtim.tv_sec != watch->modified.tv_sec ||
	       status.st_mtim.tv_nsec != watch->modified.tv_nsec;
}

bool watch_lacks(const struct watch *watch, const char *path)
{
	struct stat status;

	return watch->directory.open && fstatat(watch->directory.fd, path, &status, 0) &&
	       errno == ENOENT;
}
