/*
 * The least that a scrape can cost: read each file through a kept descriptor, then compress a
 * response that is already written.
 *
 * usage: floor ROUNDS RESPONSE <LIST_OF_FILES; it prints the CPU seconds of one round.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "access/sysfs/attribute.h"
#include "http/gzip.h"
#include "text.h"

static double cpu_seconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void open_all(struct buffer *fds)
{
	struct reader limits;
	char path[4096];

	reader_init(&limits);
	while (fgets(path, sizeof(path), stdin)) {
		int fd;

		text_trim(path);
		fd = open(path, O_RDONLY);
		if (fd < 0)
			err(1, "%s", path);
		buffer_add(fds, &fd, sizeof(fd));
	}
}

static void run_round(const struct buffer *fds, struct gzip *gzip, const struct buffer *response,
		      struct buffer *packed)
{
	struct gzip_flow flow = { response->data, response->length, true,
				  buffer_room(packed, response->length), response->length };
	char text[128];

	for (size_t i = 0; i < BUFFER_COUNT(fds, int); i++) {
		if (pread(BUFFER_ITEMS(fds, int)[i], text, sizeof(text), 0) < 0)
			err(1, "pread");
	}
	gzip_begin(gzip);
	if (!gzip_compress(gzip, &flow))
		errx(1, "the response does not shrink");
}

int main(int argc, char **argv)
{
	struct buffer fds = { 0 }, response = { 0 }, packed = { 0 };
	struct gzip *gzip = gzip_new();
	uint64_t rounds;
	double start;

	if (argc != 3 || !text_number(argv[1], &rounds) ||
	    buffer_read_file(&response, argv[2], SIZE_MAX - 1))
		errx(1, "usage: floor ROUNDS RESPONSE <LIST_OF_FILES");
	open_all(&fds);
	run_round(&fds, gzip, &response, &packed);
	start = cpu_seconds();
	for (uint64_t i = 0; i < rounds; i++)
		run_round(&fds, gzip, &response, &packed);
	printf("%.9f\n", (cpu_seconds() - start) / (double)rounds);
	return 0;
}
