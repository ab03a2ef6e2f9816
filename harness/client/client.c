/*
 * The requests of docs/protocol.md, over any Link. An agent ends when its client falls silent, so a thread pings it
 * while the caller is busy elsewhere.
 */
#include "harness/client/client.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

#define SAME_AGENT_HINT "hint: Both must be of one version. Install the pgjoust-agent that was built with this pgjoust."

struct Client {
    ClientOptions options;
    Arena *arena;
    GPtrArray *facts;
    GThread *pinger;
    CancelToken *cancel; /* that of the thread that connected, which the pinger follows too */

    GMutex mutex; /* guards the rest */
    GCond wake;
    Link *link;
    GError *failure; /* what put the link out of step, for good */
    bool closing;
    double last_used;
    gint64 bytes_sent;
};

static bool exchange_locked(Client *client, const Message *request, Message *reply, GError **error)
{
    g_auto(Buffer) frame = {0};

    message_encode(request, &frame);
    if (frame.size > PROTOCOL_MAX_FRAME)
        return error_set(
            error, ERROR_FAILED,
            "a request of %s is larger than the agent's limit of 8 MiB\nhint: Let the set-up script generate its rows.",
            format_size((double)frame.size).text);
    if (!client->failure && client->link->exchange(client->link, &frame, reply, &client->failure)) {
        client->bytes_sent += (gint64)frame.size;
        client->last_used = clock_seconds();
        return true;
    }
    g_propagate_error(error, g_error_copy(client->failure));
    return false;
}

/* Starts a request. */
static Message compose(const char *op, const char *id)
{
    Message request = {0};

    message_add(&request, "op", op);
    message_add(&request, "id", id);
    return request;
}

static bool ask(Client *client, const Message *request, Message *reply, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    Fault fault;

    message_clear(reply);
    if (!exchange_locked(client, request, reply, error))
        return false;
    if (!message_get_fault(reply, &fault))
        return true;
    g_autofree char *shown = text_printable(fault.text);
    bool hopeless = fault.code == FAULT_HOPELESS || fault.code == FAULT_TRIAL_FILLS_DISK;

    return error_set(error, hopeless ? ERROR_FAILED : ERROR_TRANSIENT, "%s", shown);
}

/* The longest that the client or the agent stays silent while the link works. */
static double heartbeat_seconds(const Client *client)
{
    return MIN(client->options.host->stall / 3, 10);
}

static void *keep_alive(void *data)
{
    Client *client = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    g_auto(Message) ping = compose("ping", NULL);

    cancel_follow(client->cancel);
    while (!client->closing && !client->failure) {
        double left = client->last_used + heartbeat_seconds(client) - clock_seconds();
        g_auto(Message) reply = {0};

        if (left > 0)
            g_cond_wait_until(&client->wake, &client->mutex, g_get_monotonic_time() + (gint64)(left * G_USEC_PER_SEC));
        else
            exchange_locked(client, &ping, &reply, NULL);
    }
    return NULL;
}

static bool greet(Client *client, GError **error)
{
    g_auto(Message) hello = compose("hello", NULL), reply = {0};

    if (client->link->version != PROTOCOL_VERSION)
        return error_set(error, ERROR_FAILED,
                         "the agent speaks protocol %d, and this pgjoust speaks %d\n" SAME_AGENT_HINT,
                         client->link->version, PROTOCOL_VERSION);
    if (!ask(client, &hello, &reply, error))
        return false;
    g_autofree char *version = text_printable(message_get(&reply, "version", "unknown"));

    if (strcmp(version, PGJOUST_VERSION) != 0)
        return error_set(error, ERROR_FAILED,
                         "the agent is version %s, and this pgjoust is " PGJOUST_VERSION "\n" SAME_AGENT_HINT, version);
    for (size_t i = 0; i < reply.count; i++)
        pairs_set(client->arena, client->facts, arena_take(client->arena, text_printable(reply.fields[i].name.data)),
                  arena_take(client->arena, text_printable(reply.fields[i].value.data)));
    return true;
}

Client *client_connect(const ClientOptions *options, GError **error)
{
    static Link *(*const transports[])(const ClientOptions *, const Address *, GError **) = {
        [TRANSPORT_LOCAL] = link_open_local,
        [TRANSPORT_SSH] = link_open_ssh,
        [TRANSPORT_HTTP] = link_open_http,
        [TRANSPORT_SLURM] = link_open_slurm,
    };
    g_auto(Address) address = {0};
    Link *link =
        address_parse(options->url, &address, error) ? transports[address.transport](options, &address, error) : NULL;

    if (!link)
        return NULL;
    g_autoptr(Client) client = g_new0(Client, 1);

    client->options = *options;
    client->arena = arena_new();
    client->facts = arena_list(client->arena);
    client->link = link;
    client->cancel = cancel_current();
    g_mutex_init(&client->mutex);
    g_cond_init(&client->wake);
    if (!greet(client, error))
        return NULL;
    client->pinger = g_thread_new("ping", keep_alive, client);
    return g_steal_pointer(&client);
}

void client_close(Client *client)
{
    if (!client)
        return;
    g_mutex_lock(&client->mutex);
    client->closing = true;
    g_cond_signal(&client->wake);
    g_mutex_unlock(&client->mutex);
    if (client->pinger)
        g_thread_join(client->pinger);
    client->link->close(client->link, client->failure && !error_is(client->failure, ERROR_INTERRUPTED));
    cancel_set_activity(ACTIVITY_NONE);
    g_clear_error(&client->failure);
    g_cond_clear(&client->wake);
    g_mutex_clear(&client->mutex);
    arena_free(client->arena);
    g_free(client);
}

const GPtrArray *client_facts(const Client *client)
{
    return client->facts;
}

/* `announced` is what was last said. Another host of the caller's own experiment on the same machine is no news. */
static void announce_wait(const Client *client, const Message *reply, const char *owner, GString *announced)
{
    const ClientOptions *options = &client->options;
    g_autofree char *holder = text_printable(message_get(reply, "holder", ""));
    long long place = message_get_int(reply, "place", 0);
    g_autofree char *where = place > 0 ? g_strdup_printf("; place %lld in the queue", place) : g_strdup("");
    g_autofree char *news = g_strconcat(holder, where, NULL);

    if (strcmp(news, announced->str) == 0)
        return;
    g_string_assign(announced, news);
    if (strcmp(holder, owner) != 0)
        notify(options->notifier, NOTICE_EVENT, "%s: waiting for the host's lock, which is held by %s", options->label,
               news);
    notify(options->notifier, NOTICE_STATUS, "%s: waiting for its turn%s", options->label, where);
}

bool client_lock(Client *client, const char *owner, const char *token, GError **error)
{
    g_auto(Message) request = compose("lock", NULL), reply = {0};
    g_autoptr(GString) announced = g_string_new(NULL);
    bool held = false;

    message_add(&request, "owner", owner);
    message_add(&request, "token", token);
    for (int tries = 0; ask(client, &request, &reply, error); tries++) {
        held = !message_find(&reply, "holder", NULL);
        if (held)
            break;
        cancel_set_activity(ACTIVITY_WAITING);
        announce_wait(client, &reply, owner, announced);
        /* To ask again is also what keeps the place in the queue. */
        if (!interrupt_sleep(tries < 20 ? 0.1 : 1, error))
            break;
    }
    cancel_set_activity(held ? ACTIVITY_WORKING : ACTIVITY_NONE);
    notify_step_end(client->options.notifier);
    return held;
}

static bool send_blob(Client *client, const char *id, GBytes *content, GError **error)
{
    gsize size, offset = 0;
    const char *data = g_bytes_get_data(content, &size);

    do {
        g_auto(Message) piece = compose("blob.put", id), reply = {0};
        gsize length = MIN(size - offset, PROTOCOL_BLOB_CHUNK);

        if (size > PROTOCOL_BLOB_CHUNK)
            notify(client->options.notifier, NOTICE_STATUS, "%s: sending source, %d%% of %s", client->options.label,
                   (int)(offset * 100 / size), format_size((double)size).text);
        message_add_int(&piece, "size", (long long)size);
        message_add_int(&piece, "offset", (long long)offset);
        message_add_bytes(&piece, "data", length ? data + offset : "", length);
        if (!ask(client, &piece, &reply, error))
            return false;
        offset += length;
    } while (offset < size);
    return true;
}

char *client_upload(Client *client, GBytes *content, GError **error)
{
    g_autofree char *id = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
    g_auto(Message) question = compose("blob.has", id), reply = {0};
    bool ok = ask(client, &question, &reply, error);

    if (ok && !message_get_int(&reply, "has", 0))
        ok = send_blob(client, id, content, error);
    notify_step_end(client->options.notifier);
    return ok ? g_steal_pointer(&id) : NULL;
}

/* Leaves `result` empty if the agent knows no such job. `doing` may be NULL; so may `until`, a note to return at. */
static bool await_job(Client *client, const char *id, const char *doing, const char *until, Message *result,
                      GError **error)
{
    for (g_autofree char *note = g_strdup("");;) {
        g_auto(Message) request = compose("job.wait", id);

        message_add_int(&request, "wait_ms", (long long)(heartbeat_seconds(client) * 1000));
        message_add(&request, "note", note);
        bool ok = ask(client, &request, result, error);
        const char *state = message_get(result, "state", "");
        Fault fault;

        if (doing && message_get_fault(result, &fault) && fault.code == FAULT_TRIAL_FILLS_DISK)
            error_append(error,
                         "\ndetail: The trial was %s. What it wrote has been removed.\nhint: Free some space, use "
                         "shorter trials, or give the host a \"work\" folder on a larger disk.",
                         doing);
        if (!ok || strcmp(state, "running") != 0) {
            if (!ok || strcmp(state, "done") != 0)
                message_clear(result);
            return ok;
        }
        g_free(note);
        note = text_printable(message_get(result, "note", ""));
        if (until && g_str_has_prefix(note, until))
            return true;
        if (doing && *note)
            notify(client->options.notifier, NOTICE_STATUS, "%s: %s (%s)", client->options.label, doing, note);
    }
}

bool client_run_job(Client *client, const char *id, const char *kind, const Message *request, const char *doing,
                    Message *result, GError **error)
{
    g_auto(Message) start = compose("job.start", id), reply = {0};

    message_add(&start, "kind", kind);
    message_add_all(&start, request);
    if (doing)
        notify(client->options.notifier, NOTICE_STATUS, "%s: %s", client->options.label, doing);
    bool ok = ask(client, &start, &reply, error) && await_job(client, id, doing, NULL, result, error);

    notify_step_end(client->options.notifier);
    return ok && (result->count || error_set(error, ERROR_TRANSIENT, "the agent has lost job %s", id));
}

char *client_advance_job(Client *client, const char *id, const char *kind, const Message *request, const char *signal,
                         const char *until, GError **error)
{
    g_auto(Message) order = compose(signal ? "job.signal" : "job.start", id), reply = {0};

    message_add(&order, signal ? "note" : "kind", signal ? signal : kind);
    if (!signal)
        message_add_all(&order, request);
    if (!ask(client, &order, &reply, error) || !await_job(client, id, NULL, until, &reply, error))
        return NULL;
    return text_printable(strcmp(message_get(&reply, "state", ""), "running") == 0 ? message_get(&reply, "note", "")
                                                                                   : "");
}

bool client_find_job(Client *client, const char *id, Message *result, GError **error)
{
    return await_job(client, id, NULL, NULL, result, error);
}

bool client_forget_job(Client *client, const char *id, GError **error)
{
    g_auto(Message) request = compose("job.cancel", id), reply = {0};

    return ask(client, &request, &reply, error);
}

gint64 client_bytes_sent(const Client *client)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new((GMutex *)&client->mutex);

    return client->bytes_sent;
}
