#include "http/listen.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

#include "log.h"
#include "systemd.h"
#include "text.h"

/* Splits "host:port", "[v6]:port" or ":port". Returns the port, or NULL. */
static const char *split_address(const char *address, char host[NI_MAXHOST])
{
	const char *colon = strrchr(address, ':'), *end;
	size_t length = colon ? (size_t)(colon - address) : 0;
	uint64_t port;

	end = colon ? text_scan(colon + 1, 10, &port) : NULL;
	if (!end || *end || port > UINT16_MAX || length >= NI_MAXHOST)
		return NULL;
	if (address[0] == '[' && length > 2 && colon[-1] == ']')
		text_copy(host, length - 1, address + 1);
	else if (!memchr(address, ':', length) && address[0] != '[')
		text_copy(host, length + 1, address);
	else
		return NULL;
	return colon + 1;
}

/* Returns the socket or a negative errno. */
static int listen_on(const struct addrinfo *address, bool both_families)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int on = 1, only_v6 = !both_families, error;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (address->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &only_v6, sizeof(only_v6));
	if (!bind(fd, address->ai_addr, address->ai_addrlen) && !listen(fd, SOMAXCONN))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

/* No host means every address: one IPv6 socket that takes IPv4 too, or IPv4 alone. */
static int listen_on_best(const struct addrinfo *found, bool any_host)
{
	int families[] = { any_host ? AF_INET6 : AF_INET, any_host ? AF_INET : AF_INET6 };
	int fd = -EAFNOSUPPORT;

	for (size_t i = 0; i < ARRAY_SIZE(families) && fd == -EAFNOSUPPORT; i++) {
		const struct addrinfo *address = found;

		while (address && address->ai_family != families[i])
			address = address->ai_next;
		if (address)
			fd = listen_on(address, any_host);
	}
	return fd;
}

static int listen_at(const char *address, struct buffer *sockets)
{
	const struct addrinfo hints = { .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
					.ai_socktype = SOCK_STREAM };
	char host[NI_MAXHOST];
	const char *port = split_address(address, host);
	struct addrinfo *found;
	int error, fd;

	if (!port) {
		log_plainly("--web.listen-address: expected :PORT, HOST:PORT or [IPV6]:PORT, not "
			    "\"%.100s\"",
			    address);
		return EX_USAGE;
	}
	error = getaddrinfo(host[0] ? host : NULL, port, &hints, &found);
	if (error) {
		log_plainly("--web.listen-address: %s: %s", host, gai_strerror(error));
		return EX_USAGE;
	}
	fd = listen_on_best(found, !host[0]);
	freeaddrinfo(found);
	if (fd < 0) {
		log_plainly("cannot listen on %s: %s%s", address, strerror(-fd),
			    fd == -EADDRINUSE ?
				    "; stop what holds the port, or change --web.listen-address" :
				    "");
		return EXIT_FAILURE;
	}
	buffer_add(sockets, &fd, sizeof(fd));
	return 0;
}

int listen_all(const struct options *options, struct buffer *sockets)
{
	const struct buffer *addresses = &options->listen_addresses;
	int status = 0;

	if (options->systemd_socket) {
		if (systemd_take_sockets(sockets))
			return 0;
		log_plainly(
			"--web.systemd-socket: no listening socket was passed; start the .socket "
			"unit, or drop the flag");
		return EX_USAGE;
	}
	for (size_t i = 0; !status && i < BUFFER_COUNT(addresses, const char *); i++)
		status = listen_at(BUFFER_ITEMS(addresses, const char *)[i], sockets);
	return status;
}

void listen_describe(int socket, char *text, size_t size)
{
	struct sockaddr_storage address = { 0 };
	char host[NI_MAXHOST], port[NI_MAXSERV];
	socklen_t length = sizeof(address);

	if (getsockname(socket, (struct sockaddr *)&address, &length) ||
	    getnameinfo((struct sockaddr *)&address, length, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV))
		text_format(text, size, "descriptor %d", socket);
	else
		text_format(text, size, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
			    port);
}
