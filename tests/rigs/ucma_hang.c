/*
 * ucma_hang: a process that sleeps in state D in the kernel's RDMA code, until it is killed.
 *
 * Use: ucma_hang
 *
 * One thread queries a CM ID, and so holds it while the answer waits for a page that userfaultfd
 * never supplies. The first thread prints "ready" and destroys the ID, which waits for that hold.
 * The ID is bound to no device, so RDMA netlink does not list it. It must be run as root.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <rdma/rdma_user_cm.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_BYTES 4096

struct held_id {
	int manager;
	uint32_t id;
	void *missing_page;
};

static void command(int manager, uint32_t number, const void *request, uint16_t request_size,
		    uint16_t response_size)
{
	struct {
		struct rdma_ucm_cmd_hdr header;
		char body[512];
	} message = { .header = { .cmd = number, .in = request_size, .out = response_size } };

	memcpy(message.body, request, request_size);
	if (write(manager, &message, sizeof(message.header) + request_size) < 0)
		err(1, "command %u of rdma_cm", number);
}

static uint32_t create_id(int manager)
{
	struct rdma_ucm_create_id_resp response = { 0 };
	struct rdma_ucm_create_id request = { .response = (uintptr_t)&response, .ps = RDMA_PS_TCP };

	command(manager, RDMA_USER_CM_CMD_CREATE_ID, &request, sizeof(request), sizeof(response));
	return response.id;
}

static void *query_id(void *data)
{
	const struct held_id *held = data;
	struct rdma_ucm_query request = { .response = (uintptr_t)held->missing_page,
					  .id = held->id };

	command(held->manager, RDMA_USER_CM_CMD_QUERY_ROUTE, &request, sizeof(request),
		sizeof(struct rdma_ucm_query_route_resp));
	return NULL;
}

static void destroy_id(const struct held_id *held)
{
	struct rdma_ucm_destroy_id_resp response;
	struct rdma_ucm_destroy_id request = { .response = (uintptr_t)&response, .id = held->id };

	command(held->manager, RDMA_USER_CM_CMD_DESTROY_ID, &request, sizeof(request),
		sizeof(response));
}

/* Whoever touches the page waits, and a message about that can be read from `faults`. */
static void *map_missing_page(int faults)
{
	void *page =
		mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register registration = {
		.range = { .start = (uintptr_t)page, .len = PAGE_BYTES },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};

	if (page == MAP_FAILED)
		err(1, "mmap");
	if (ioctl(faults, UFFDIO_API, &api) || ioctl(faults, UFFDIO_REGISTER, &registration))
		err(1, "cannot register the page with userfaultfd");
	return page;
}

int main(void)
{
	int faults = (int)syscall(SYS_userfaultfd, 0);
	struct held_id held;
	struct uffd_msg fault;
	pthread_t thread;

	if (faults < 0)
		err(1, "userfaultfd");
	held.manager = open("/dev/infiniband/rdma_cm", O_RDWR);
	if (held.manager < 0)
		err(1, "/dev/infiniband/rdma_cm");
	held.id = create_id(held.manager);
	held.missing_page = map_missing_page(faults);
	if (pthread_create(&thread, NULL, query_id, &held))
		errx(1, "cannot start a thread");
	if (read(faults, &fault, sizeof(fault)) < 0)
		err(1, "cannot read from userfaultfd");

	puts("ready");
	fflush(stdout);
	destroy_id(&held);
	errx(1, "the ID was destroyed without a wait");
}
