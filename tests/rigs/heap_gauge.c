/*
 * heap_gauge: show how many bytes a process holds from malloc, while it runs.
 *
 * Use: HEAP_GAUGE_DIR=DIR LD_PRELOAD=heap_gauge.so PROGRAM
 *
 * Each process keeps a struct gauge in the file DIR/PID. To see the least that it holds during
 * some work, write a large number to "lowest" before the work.
 *
 * Resident memory is too coarse for this, since a small leak fills freed space for a long time.
 * The rig needs glibc, and does not work under AddressSanitizer, which has its own allocator.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* dlsym cannot find these, since it allocates. */
void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void glibc_free(void *block) __asm__("__libc_free");

struct gauge {
	_Atomic int64_t held, lowest;
};

/* It counts before the file is mapped, and between a fork and an exec. */
static struct gauge unpublished;
static struct gauge *gauge = &unpublished;

static int64_t size_of(void *block)
{
	return (int64_t)malloc_usable_size(block);
}

static void add(int64_t bytes)
{
	int64_t held = atomic_fetch_add(&gauge->held, bytes) + bytes;

	if (held < gauge->lowest)
		gauge->lowest = held;
}

static void *counted(void *block)
{
	add(size_of(block));
	return block;
}

void *malloc(size_t size)
{
	return counted(glibc_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
	return counted(glibc_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
	int64_t before = size_of(ptr);
	void *block = glibc_realloc(ptr, size);

	if (block || !size)
		add(size_of(block) - before);
	return block;
}

void *memalign(size_t alignment, size_t size)
{
	return counted(glibc_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	void *block = memalign(alignment, size);

	if (!block)
		return ENOMEM;
	*memptr = block;
	return 0;
}

void free(void *ptr)
{
	add(-size_of(ptr));
	glibc_free(ptr);
}

static void unpublish(void)
{
	gauge = &unpublished;
}

__attribute__((constructor)) static void publish(void)
{
	const char *directory = getenv("HEAP_GAUGE_DIR");
	struct gauge *shared;
	char path[PATH_MAX];
	int fd;

	if (!directory)
		return;
	snprintf(path, sizeof(path), "%s/%d", directory, getpid());
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	if (fd < 0 || ftruncate(fd, sizeof(*shared)))
		abort();
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		abort();
	close(fd);
	shared->held = unpublished.held;
	gauge = shared;
	pthread_atfork(NULL, NULL, unpublish);
}
