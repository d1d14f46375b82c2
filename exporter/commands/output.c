#include "commands/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log.h"

/* The mode that the file has, or that a new one would get: its reader is often another user. */
static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	if (stat(path, &status))
		return 0666 & ~mask;
	return status.st_mode & 0777;
}

/* The temporary name does not end in .prom, so the textfile collector never reads half a file. */
static int replace_file(const char *path, output_writer writer, const void *data)
{
	char *temporary = xprintf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int error = fd < 0 ? -errno : writer(data, fd);

	if (!error && (fchmod(fd, mode_for(path)) || fsync(fd) || rename(temporary, path)))
		error = -errno;
	if (fd >= 0) {
		close(fd);
		if (error)
			unlink(temporary);
	}
	free(temporary);
	return error;
}

/* Renaming over /dev/null, a pipe or a link would destroy it. */
static int write_file(const char *path, output_writer writer, const void *data)
{
	struct stat status;
	char *real;
	int error, fd;

	if (stat(path, &status) || S_ISREG(status.st_mode)) {
		real = realpath(path, NULL);
		error = replace_file(real ? real : path, writer, data);
		free(real);
		return error;
	}
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = writer(data, fd);
	close(fd);
	return error;
}

int output_write(const char *path, output_writer writer, const void *data)
{
	int error = path ? write_file(path, writer, data) : writer(data, STDOUT_FILENO);

	if (error && error != -EPIPE)
		log_plainly("cannot write %s: %s", path ? path : "the output", strerror(-error));
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
