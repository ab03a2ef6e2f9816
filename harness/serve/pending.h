/*
 * The connections that have not yet shown the token. They are few and short-lived, so there is always room for the
 * owner's next one. Any thread may call these.
 */
#pragma once

#include <glib.h>
#include <sys/socket.h>

#define PENDING_MAX 128
#define PENDING_SECONDS 10

typedef struct Pending Pending;

Pending *pending_new(void);
void pending_free(Pending *pending);

/* If that makes too many, shuts down the oldest connection of the address that has the most. */
void pending_add(Pending *pending, int socket, const struct sockaddr *address);

/* For a connection that has shown the token, and for every connection before its socket is closed. */
void pending_remove(Pending *pending, int socket);

/* Shuts down those whose time is up. At most once a minute, returns a line for the log, which the caller frees. */
char *pending_expire(Pending *pending);
