/* libmicrohttpd, driven from the main loop. */
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H

#include "runtime/runtime.h"
#include "snapshot/report.h"

struct server;

/*
 * Serves the report, or if that is NULL what the runtime collects. Returns NULL, having said why,
 * with the exit status in `status`.
 */
struct server *server_start(struct runtime *runtime, const struct report *report, int *status);
void server_stop(struct server *server);

/* Reads --web.config.file again. If that fails the old settings stay. */
void server_reload(struct server *server);

/* Before and after each wait. */
void server_prepare(struct server *server, struct poller *poller);
void server_handle(struct server *server, const struct poller *poller);

#endif
