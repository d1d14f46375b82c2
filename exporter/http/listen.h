/* Listening sockets. */
#ifndef HTTP_LISTEN_H
#define HTTP_LISTEN_H

#include "cli/options.h"

/* Appends each socket, as an int. Returns 0, or an exit status once it has said what is wrong. */
int listen_all(const struct options *options, struct buffer *sockets);

/* The address that a socket is bound to, as a URL would have it. */
void listen_describe(int socket, char *text, size_t size);

#endif
