#include "http/server.h"

#include <netdb.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

#include "http/listen.h"
#include "http/routes.h"
#include "http/tls.h"
#include "log.h"
#include "version.h"

/* For a request's line and headers, and the response's headers. */
#define CONNECTION_MEMORY ((size_t)32 << 10)

/* The library takes one listening socket for each daemon. */
struct daemon {
	struct MHD_Daemon *mhd;
	int epoll;
	size_t slot;
	int64_t run_at;
};

struct server {
	struct site site;
	struct daemon *daemons;
	size_t n_daemons;
};

static struct client *client_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

static void secure(struct site *site, struct client *client)
{
	const union MHD_ConnectionInfo *info =
		MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);

	client->tls = site->tls;
	if (!tls_apply(client->tls, info->tls_session))
		clients_evict(&site->clients, client);
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
			  enum MHD_ConnectionNotificationCode event)
{
	struct client *client = *context;
	struct site *site = data;
	int socket;

	if (event != MHD_CONNECTION_NOTIFY_STARTED) {
		tls_drop(client->tls);
		clients_remove(&site->clients, client);
		return;
	}
	socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	*context = clients_add(&site->clients, connection, socket);
	if (site->tls)
		secure(site, *context);
}

/*
 * The library calls once with the headers and again at the request's end. An answer to the first
 * call closes the connection, which is right only for a request that brings a body.
 */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *upload,
				  size_t *upload_size, void **request)
{
	struct client *client = client_of(connection);
	bool first_call = !*request;

	(void)version;
	(void)upload;
	*request = client;
	if (client->state == CLIENT_CLOSING || *upload_size)
		return MHD_NO;
	if (first_call && routes_take(method))
		return MHD_YES;
	return routes_answer(data, client, method, path);
}

static void on_completion(void *data, struct MHD_Connection *connection, void **request,
			  enum MHD_RequestTerminationCode how)
{
	struct site *site = data;

	(void)request;
	(void)how;
	clients_move(&site->clients, client_of(connection), CLIENT_IDLE);
}

/* The library insists on a certificate or this. A session that secure() missed gets none. */
static int no_certificate(void)
{
	return -1;
}

static bool start_daemon(struct server *server, int socket)
{
	struct daemon *daemon = &server->daemons[server->n_daemons];
	struct site *site = &server->site;
	struct MHD_OptionItem tls_options[] = {
		{ site->tls ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, 0, no_certificate },
		{ MHD_OPTION_END },
	};
	char address[NI_MAXHOST];

	listen_describe(socket, address, sizeof(address));
	// clang-format off
	daemon->mhd = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (site->tls ? MHD_USE_TLS : 0),
		0, NULL, NULL, on_request, site,
		MHD_OPTION_LISTEN_SOCKET, socket,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int)site->clients.limit + CLIENT_HEADROOM,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, site,
		MHD_OPTION_NOTIFY_COMPLETED, on_completion, site,
		MHD_OPTION_ARRAY, tls_options,
		MHD_OPTION_END);
	// clang-format on
	if (!daemon->mhd) {
		log_plainly("libmicrohttpd cannot serve on %s", address);
		return false;
	}
	daemon->epoll = MHD_get_daemon_info(daemon->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	server->n_daemons++;
	log_say(LOG_INFO, PROGRAM " " VERSION " is serving %s://%s%s", site->tls ? "https" : "http",
		address, site->runtime->options->telemetry_path);
	return true;
}

/* Changes nothing unless all of the file is good. */
static bool configure(struct server *server, const char *path, struct buffer *error)
{
	struct site *site = &server->site;
	struct web_config config = { 0 };
	struct tls *tls = NULL;
	bool good = web_config_load(&config, path, error);

	if (good && server->n_daemons && config.tls != site->config.tls) {
		buffer_puts(error, "turning TLS on or off takes a restart");
		good = false;
	}

	/* A file that is being rewritten is empty for a moment, and that must not open the door. */
	if (good && site->config.users.length && !config.users.length && !config.tls) {
		buffer_puts(error, "removing the last user takes a restart");
		good = false;
	}
	if (good && config.tls)
		good = (tls = tls_new(&config, error));
	if (!good) {
		web_config_release(&config);
		return false;
	}
	web_config_release(&site->config);
	tls_drop(site->tls);
	site->config = config;
	site->tls = tls;
	if (config.users.length && !site->auth)
		site->auth = auth_new();
	return true;
}

void server_reload(struct server *server)
{
	const char *path = server->site.runtime->options->web_config_file;
	struct clients *clients = &server->site.clients;
	struct buffer error = { 0 };

	if (!path)
		return;
	if (!configure(server, path, &error)) {
		log_say(LOG_ERROR, "keeping the old web settings: %s: %s", path,
			buffer_string(&error));
		buffer_free(&error);
		return;
	}

	/* The old certificates let these in. Busy connections end with their response. */
	while (server->site.tls && !TAILQ_EMPTY(&clients->lists[CLIENT_IDLE]))
		clients_evict(clients, TAILQ_FIRST(&clients->lists[CLIENT_IDLE]));
	log_say(LOG_INFO, "reloaded %s", path);
}

static int configure_at_start(struct server *server, const char *path)
{
	struct buffer error = { 0 };
	bool good = !path || configure(server, path, &error);

	if (!good)
		log_plainly("--web.config.file: %s: %s", path, buffer_string(&error));
	buffer_free(&error);
	return good ? 0 : EX_USAGE;
}

struct server *server_start(struct runtime *runtime, const struct report *report, int *status)
{
	struct server *server = xcalloc(1, sizeof(*server));
	struct buffer sockets = { 0 };

	server->site.runtime = runtime;
	server->site.report = report;
	clients_init(&server->site.clients);
	catalog_init(&server->site.catalog, runtime->options->config.compat);
	*status = configure_at_start(server, runtime->options->web_config_file);
	if (!*status)
		*status = listen_all(runtime->options, &sockets);
	server->daemons = xcalloc(BUFFER_COUNT(&sockets, int), sizeof(*server->daemons));
	for (size_t i = 0; i < BUFFER_COUNT(&sockets, int); i++) {
		if (*status)
			close(BUFFER_ITEMS(&sockets, int)[i]);
		else if (!start_daemon(server, BUFFER_ITEMS(&sockets, int)[i]))
			*status = EXIT_FAILURE;
	}
	buffer_free(&sockets);
	if (!*status)
		return server;
	server_stop(server);
	return NULL;
}

static void resume(struct server *server, struct client *client)
{
	clients_move(&server->site.clients, client,
		     client->state == CLIENT_WAITING ? CLIENT_READY : CLIENT_NEW);
	MHD_resume_connection(client->connection);
	for (size_t i = 0; i < server->n_daemons; i++)
		server->daemons[i].run_at = 0;
}

static void resume_all(struct server *server, enum client_state state)
{
	struct client *parked;

	while ((parked = TAILQ_FIRST(&server->site.clients.lists[state])))
		resume(server, parked);
}

void server_stop(struct server *server)
{
	/* The library aborts if it is stopped with a connection parked. */
	resume_all(server, CLIENT_LOGGING_IN);
	resume_all(server, CLIENT_WAITING);
	for (size_t i = 0; i < server->n_daemons; i++)
		MHD_stop_daemon(server->daemons[i].mhd);
	auth_free(server->site.auth);
	tls_drop(server->site.tls);
	web_config_release(&server->site.config);
	body_cache_release(&server->site.cache);
	catalog_release(&server->site.catalog);
	free(server->daemons);
	free(server);
}

/* Returns the earliest deadline of those that still wait. */
static int64_t resume_ready(struct server *server, int64_t now)
{
	struct client *client = TAILQ_FIRST(&server->site.clients.lists[CLIENT_WAITING]), *next;
	int64_t deadline = NEVER;

	for (; client; client = next) {
		next = TAILQ_NEXT(client, link);
		if (now >= client->answer_by ||
		    runtime_ready(server->site.runtime, &client->demand))
			resume(server, client);
		else
			deadline = earliest(deadline, client->answer_by);
	}
	return deadline;
}

void server_prepare(struct server *server, struct poller *poller)
{
	int64_t now = clock_now();

	if (server->site.auth)
		auth_prepare(server->site.auth, poller);
	poller_wake_at(poller, resume_ready(server, now));
	poller_wake_at(poller, clients_expire(&server->site.clients, now));
	for (struct daemon *d = server->daemons; d < server->daemons + server->n_daemons; d++) {
		MHD_UNSIGNED_LONG_LONG milliseconds;

		if (MHD_get_timeout(d->mhd, &milliseconds) == MHD_YES)
			d->run_at = earliest(d->run_at, now + (int64_t)milliseconds * MILLISECOND);
		poller_wake_at(poller, d->run_at);
		d->slot = poller_add(poller, d->epoll, POLLIN);
	}
}

void server_handle(struct server *server, const struct poller *poller)
{
	int64_t now = clock_now();

	if (server->site.auth && auth_handle(server->site.auth, poller))
		resume_all(server, CLIENT_LOGGING_IN);
	resume_ready(server, now);
	for (struct daemon *d = server->daemons; d < server->daemons + server->n_daemons; d++) {
		if (!poller_events(poller, d->slot) && now < d->run_at)
			continue;
		d->run_at = NEVER;
		MHD_run(d->mhd);
	}
}
