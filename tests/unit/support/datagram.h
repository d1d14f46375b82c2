/* A netlink datagram as the kernel would send it, built one message after another. */
#ifndef SUPPORT_DATAGRAM_H
#define SUPPORT_DATAGRAM_H

#include "access/netlink/netlink.h"

/* The message can be added to until the next is started. */
struct nlmsghdr *datagram_add(uint16_t type);

/* Hands the messages to netlink_dispatch(), and starts a new datagram. */
int datagram_dispatch(netlink_handler handler, void *data);

/*
 * The linker sends netlink_ask() here. This builds the reply, less its end, and returns 0; or
 * returns the kernel's error. While it is NULL there is no netlink.
 */
extern int (*netlink_responder)(const struct nlmsghdr *request);

#endif
