#include "access/ethtool/statistics.h"

#include <assert.h>
#include <errno.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/ethtool.h>
#include <linux/sockios.h>

#include "text.h"

static_assert(STATISTIC_NAME_SIZE == ETH_GSTRING_LEN, "the size of a name");

/*
 * Most kernels ignore the count that they are given, and write as many names or values as the
 * driver has by then. So each answer gets far more room than it needs, which costs nothing until it
 * is written to, and then a guard on which a longer answer fails with EFAULT. The guard's size is a
 * multiple of every page size.
 */
#define GUARD_SIZE ((size_t)65536)
#define ROOM_SIZE ((size_t)MOST_STATISTICS * STATISTIC_NAME_SIZE + GUARD_SIZE)
#define AREA_SIZE (ROOM_SIZE + GUARD_SIZE)

enum area {
	NAMES_BEFORE,
	VALUES,
	NAMES_AFTER,
	N_AREAS,
};

#define ATTEMPTS 2

static int ask(const char *interface, void *command)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { .ifr_data = command };
	int error = 0;

	if (fd < 0)
		return -errno;
	TEXT_COPY(request.ifr_name, interface);
	if (ioctl(fd, SIOCETHTOOL, &request))
		error = -errno;
	close(fd);
	return error;
}

int ethtool_driver(const char *interface, char *driver, size_t size)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	int error = ask(interface, &info);

	text_format(driver, size, "%.*s", (int)sizeof(info.driver), info.driver);
	return error;
}

static void *area_of(const struct statistics *statistics, enum area area)
{
	return (char *)statistics->memory + area * AREA_SIZE;
}

static int reserve(struct statistics *statistics)
{
	void *memory = mmap(NULL, N_AREAS * AREA_SIZE, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return -errno;
	statistics->memory = memory;

	/* A huge page would make the room cost memory after all. */
	madvise(memory, N_AREAS * AREA_SIZE, MADV_NOHUGEPAGE);
	for (enum area area = 0; area < N_AREAS; area++) {
		if (mprotect(area_of(statistics, area), ROOM_SIZE, PROT_READ | PROT_WRITE))
			return -errno;
	}
	return 0;
}

static int read_count(const char *interface, struct ethtool_sset_info *info, uint32_t *count)
{
	int error;

	info->cmd = ETHTOOL_GSSET_INFO;
	info->sset_mask = UINT64_C(1) << ETH_SS_STATS;
	error = ask(interface, info);
	*count = info->sset_mask ? info->data[0] : 0;
	if (!error && *count > MOST_STATISTICS)
		return -E2BIG;
	return error;
}

static int read_names(const char *interface, struct ethtool_gstrings *names, uint32_t count)
{
	int error;

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	names->len = count;
	error = ask(interface, names);
	if (!error && names->len != count)
		return -EAGAIN;
	return error;
}

static int read_values(const char *interface, struct ethtool_stats *values, uint32_t count)
{
	int error;

	values->cmd = ETHTOOL_GSTATS;
	values->n_stats = count;
	error = ask(interface, values);
	if (!error && values->n_stats != count)
		return -EAGAIN;
	return error;
}

/*
 * Moving PFC to another priority changes mlx5's names and keeps their count. So the names are read
 * on both sides of the values.
 */
static int try_to_read(const char *interface, struct statistics *statistics)
{
	struct ethtool_gstrings *before = area_of(statistics, NAMES_BEFORE);
	struct ethtool_gstrings *after = area_of(statistics, NAMES_AFTER);
	struct ethtool_stats *values = area_of(statistics, VALUES);
	uint32_t count;
	int error = read_count(interface, area_of(statistics, VALUES), &count);

	if (error || !count)
		return error;
	error = read_names(interface, before, count);
	if (!error)
		error = read_values(interface, values, count);
	if (!error)
		error = read_names(interface, after, count);
	if (error)
		return error;
	if (memcmp(before->data, after->data, (size_t)count * STATISTIC_NAME_SIZE) != 0)
		return -EAGAIN;
	statistics->count = count;
	statistics->names = (const void *)before->data;
	statistics->values = (const void *)values->data;
	return 0;
}

int statistics_read(const char *interface, struct statistics *statistics)
{
	int error;

	*statistics = (struct statistics){ 0 };
	error = reserve(statistics);
	if (error)
		return error;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		error = try_to_read(interface, statistics);
		if (error != -EAGAIN)
			break;
	}
	return error;
}

void statistics_free(struct statistics *statistics)
{
	if (statistics->memory)
		munmap(statistics->memory, N_AREAS * AREA_SIZE);
	*statistics = (struct statistics){ 0 };
}
