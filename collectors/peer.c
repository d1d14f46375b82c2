/* doctor's --peer: which interface the route to a host leaves by. The host is sent nothing. */
#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>

#include "access/netlink/rtnetlink.h"
#include "rows/peer.h"
#include "text.h"

static const struct label keys[] = {
	{ LABEL("peer", LABEL_TEXT, peer_row, peer), .privacy = PRIVATE_HOST,
	  .help = "The host, as --peer gave it." },
	{ 0 },
};

static const struct label details[] = {
	{ LABEL("address", LABEL_TEXT, peer_row, address), .privacy = PRIVATE_HOST,
	  .help = "The address that it resolves to." },
	{ LABEL("source", LABEL_TEXT, peer_row, source), .privacy = PRIVATE_HOST,
	  .help = "The address that this host would send from." },
	{ LABEL("netdev", LABEL_TEXT, peer_row, netdev), .privacy = PUBLIC,
	  .help = "The interface that the route leaves by." },
	{ LABEL("problem", LABEL_TEXT, peer_row, problem), .privacy = PRIVATE_MESSAGE,
	  .help = "Why there is no route." },
	{ 0 },
};

const struct table peer_table = {
	.name = "peers",
	.help = "The route to each --peer.",
	.row_size = sizeof(struct peer_row),
	.most_rows = 1000,
	.keys = keys,
	.details = details,
};

/* Takes the first address, as an application would. Returns getaddrinfo()'s status. */
static int resolve(const char *host, struct ip_address *address, uint32_t *scope)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *found;
	int error = getaddrinfo(host, NULL, &hints, &found);

	if (error)
		return error;
	address->family = found->ai_family;
	if (found->ai_family == AF_INET) {
		memcpy(address->bytes, &((struct sockaddr_in *)found->ai_addr)->sin_addr, 4);
	} else {
		memcpy(address->bytes, &((struct sockaddr_in6 *)found->ai_addr)->sin6_addr, 16);
		*scope = ((struct sockaddr_in6 *)found->ai_addr)->sin6_scope_id;
	}
	freeaddrinfo(found);
	return 0;
}

/* The route to one of our own addresses is by lo, but rdma_cm uses the interface that has it. */
static uint32_t owner_of(const struct ip_address *address, uint32_t otherwise)
{
	const struct interface_address *own;
	struct buffer addresses = { 0 };

	addresses_read(&addresses);
	own = addresses_find(&addresses, address);
	if (own)
		otherwise = own->interface;
	buffer_free(&addresses);
	return otherwise;
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	const char *host = BUFFER_ITEMS(&context->config->peers, const char *)[target->port];
	struct peer_row *row = rows_add(&output->rows, &peer_table);
	struct ip_address address = { 0 };
	struct ip_route route;
	uint32_t scope = 0;
	int error = resolve(host, &address, &scope);

	TEXT_COPY(row->peer, host);
	if (error) {
		TEXT_FORMAT(row->problem, "its name does not resolve (%s)", gai_strerror(error));
		return;
	}
	inet_ntop(address.family, address.bytes, row->address, sizeof(row->address));
	error = route_read(&address, scope, &route);
	if (error) {
		TEXT_FORMAT(row->problem, "there is no route to it (%s)", strerror(-error));
		return;
	}
	if (route.source.family)
		inet_ntop(route.source.family, route.source.bytes, row->source,
			  sizeof(row->source));
	if_indextoname(route.local ? owner_of(&address, route.interface) : route.interface,
		       row->netdev);
}

/* A target's port is the peer's place on the command line. */
static void list(struct context *context, struct output *output)
{
	for (size_t i = 0; i < BUFFER_COUNT(&context->config->peers, const char *); i++)
		output_target(output, "", (int32_t)i);
}

const struct collector peer_collector = {
	.name = "peer",
	.worker = "peer",
	.doctor_only = true,
	.interval = MINUTE,
	.timeout = 4 * SECOND,
	.tables = { &peer_table },
	.list = list,
	.collect = collect,
};
