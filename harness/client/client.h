/*
 * A session with one agent, over any transport. One thread uses a Client at a time; different ones may run in parallel.
 *
 * ERROR_TRANSIENT means that the link or the host is in trouble: close the client, and connect again later. What no
 * retry can mend, such as a wrong token or a changed host key, is ERROR_FAILED. Every wait ends on an interrupt.
 */
#pragma once

#include "harness/client/link.h"

typedef struct Client Client;

/* Reaches the host, puts the agent there if need be, waits out Slurm's queue, and greets the agent. */
Client *client_connect(const ClientOptions *options, GError **error);

/* Ends the agent, and with it any job that runs. Accepts NULL. */
void client_close(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_close)

/* What the agent said of its machine (Pair). The client owns it. */
const GPtrArray *client_facts(const Client *client);

/*
 * Queues for the host's lock, and says who holds it and how many are ahead. The wait counts against no deadline: see
 * cancel_set_activity(). `owner` is what others are told. An agent that an earlier session with the same `token` left
 * behind is ended. All below need the lock.
 */
bool client_lock(Client *client, const char *owner, const char *token, GError **error);

/* Sends a blob unless the agent has it. Returns its id, for the caller to free. */
char *client_upload(Client *client, GBytes *content, GError **error);

/*
 * Runs a job to its end, or fetches the result that this id has already. `doing` names it in status notices. A fault
 * is ERROR_FAILED or ERROR_TRANSIENT, by its code. The agent keeps a result until client_forget_job().
 */
bool client_run_job(Client *client, const char *id, const char *kind, const Message *request, const char *doing,
                    Message *result, GError **error);

/*
 * Starts a job, or lets it go on if `signal` is the note with which it waits. Returns once its note starts with
 * `until`, with that note, for the caller to free; or once it has ended, with an empty one. client_run_job() then
 * finishes it.
 */
char *client_advance_job(Client *client, const char *id, const char *kind, const Message *request, const char *signal,
                         const char *until, GError **error);

/* The result of a job that ended in an earlier session. It stays empty if there is none. Starts nothing. */
bool client_find_job(Client *client, const char *id, Message *result, GError **error);

bool client_forget_job(Client *client, const char *id, GError **error);

/* In this session's requests. */
gint64 client_bytes_sent(const Client *client);
