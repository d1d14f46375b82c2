#include "runtime/outbox.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct outbox {
	atomic_uint length;
	bool overflowed;
	char bytes[OUTBOX_SIZE];
};

int outbox_create(void)
{
	int fd = memfd_create("outbox", MFD_CLOEXEC);

	if (fd < 0)
		return -1;
	if (ftruncate(fd, sizeof(struct outbox))) {
		close(fd);
		return -1;
	}
	return fd;
}

struct outbox *outbox_map(int fd)
{
	void *memory = mmap(NULL, sizeof(struct outbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void outbox_unmap(struct outbox *outbox)
{
	if (outbox)
		munmap(outbox, sizeof(*outbox));
}

bool outbox_put(struct outbox *outbox, const struct iovec *parts, int count)
{
	size_t length;

	if (!outbox || outbox->overflowed)
		return false;
	length = atomic_load(&outbox->length);
	for (int i = 0; i < count; i++) {
		if (length + parts[i].iov_len > OUTBOX_SIZE) {
			outbox->overflowed = true;
			return false;
		}
		memcpy(outbox->bytes + length, parts[i].iov_base, parts[i].iov_len);
		length += parts[i].iov_len;
	}
	atomic_store(&outbox->length, length);
	return true;
}

/* A damaged worker may have written any length. */
void outbox_take(const struct outbox *outbox, size_t *taken, struct buffer *out)
{
	size_t length;

	if (!outbox)
		return;
	length = atomic_load(&outbox->length);
	if (length <= *taken || length > OUTBOX_SIZE)
		return;
	buffer_add(out, outbox->bytes + *taken, length - *taken);
	*taken = length;
}

void outbox_reset(struct outbox *outbox, size_t *taken)
{
	*taken = 0;
	if (!outbox)
		return;
	outbox->overflowed = false;
	atomic_store(&outbox->length, 0);
}
