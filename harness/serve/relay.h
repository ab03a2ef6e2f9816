/*
 * The sessions of an HTTP agent. Each is a process that runs `pgjoust-agent stdio`, so HTTP adds no second agent, and
 * the token and the TLS key are in no process that runs a patch. Any thread may call these.
 *
 * ERROR_INPUT is the client's mistake. ERROR_TRANSIENT means that the session is gone, or that there is no room for it.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/protocol/message.h"

#define RELAY_MAX_SESSIONS 16

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

typedef struct Relay Relay;

/* `command` starts an agent. It must outlive the relay. */
Relay *relay_new(const char *const *command);

/* Ends all sessions. */
void relay_free(Relay *relay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relay, relay_free)

/* Starts a session, which ends after so many seconds without a request. Appends its greeting. May be repeated. */
bool relay_open(Relay *relay, const char *id, int idle_seconds, Buffer *greeting, GError **error);

/* Passes on one frame, and appends the reply's. */
bool relay_exchange(Relay *relay, const char *id, Buffer *frame, Buffer *reply, GError **error);

/* Returns once the session's agent has ended, unless a request is still waiting for it. */
void relay_close(Relay *relay, const char *id);

/* Forgets the sessions whose agents have ended. */
void relay_expire(Relay *relay);
