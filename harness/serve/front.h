/* The HTTP server: who may ask, and how much. docs/protocol.md lists the requests. */
#pragma once

#include <sys/socket.h>

#include "harness/serve/relay.h"

/* All of it must outlive the front. */
typedef struct {
    const struct sockaddr *address;
    const char *token;
    const char *certificate, *key; /* PEM text; both NULL for plain HTTP */
    Relay *relay;
} FrontOptions;

typedef struct Front Front;

/* Serves in threads of its own. */
Front *front_start(const FrontOptions *options, GError **error);

int front_port(const Front *front);

/* Closes connections that are late with the token. Returns a line for the log, which the caller frees, or NULL. */
char *front_expire(Front *front);

/* Waits for the requests in progress, which interrupt_request() cuts short. */
void front_stop(Front *front);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Front, front_stop)
