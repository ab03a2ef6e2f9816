#include "harness/serve/relay.h"

#include "harness/base/child.h"
#include "harness/base/units.h"

/* How long an agent may take to end its job. */
#define GRACE_SECONDS 10

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)

/* Counted by reference: the table has one, and so has each request. */
typedef struct {
    GMutex mutex; /* held for the whole of a request */
    Child *agent;
    Buffer input;
    int version, idle_seconds;
    gint closed; /* atomic: it tells a request that waits to give up */
} Session;

struct Relay {
    const char *const *command;
    GMutex mutex;
    GHashTable *sessions; /* by id */
};

static void session_clear(void *data)
{
    Session *session = data;

    if (session->agent)
        child_stop(session->agent, GRACE_SECONDS);
    child_free(session->agent);
    buffer_clear(&session->input);
    g_mutex_clear(&session->mutex);
}

static void session_release(void *session)
{
    g_atomic_rc_box_release_full(session, session_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_release)

Relay *relay_new(const char *const *command)
{
    Relay *relay = g_new0(Relay, 1);

    relay->command = command;
    relay->sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, session_release);
    g_mutex_init(&relay->mutex);
    return relay;
}

void relay_free(Relay *relay)
{
    g_hash_table_unref(relay->sessions);
    g_mutex_clear(&relay->mutex);
    g_free(relay);
}

static Session *find(Relay *relay, const char *id, bool create)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);
    Session *session = g_hash_table_lookup(relay->sessions, id);

    if (!session && create && g_hash_table_size(relay->sessions) < RELAY_MAX_SESSIONS) {
        session = g_atomic_rc_box_new0(Session);
        g_mutex_init(&session->mutex);
        g_hash_table_insert(relay->sessions, g_strdup(id), session);
    }
    return session ? g_atomic_rc_box_acquire(session) : NULL;
}

void relay_close(Relay *relay, const char *id)
{
    g_autoptr(Session) session = find(relay, id, false); /* so that the wait for its end is outside the mutex */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);

    if (session)
        g_atomic_int_set(&session->closed, 1);
    g_hash_table_remove(relay->sessions, id);
}

static gboolean has_ended(void *id, void *data, void *unused)
{
    Session *session = data;

    (void)id, (void)unused;
    if (!g_mutex_trylock(&session->mutex))
        return FALSE;
    bool ended = session->agent && child_has_ended(session->agent);

    g_mutex_unlock(&session->mutex);
    return ended;
}

void relay_expire(Relay *relay)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);

    g_hash_table_foreach_remove(relay->sessions, has_ended, NULL);
}

/* Waits a moment for more input. */
static bool receive(Session *session, double start, GError **error)
{
    char chunk[65536];
    gssize size = child_read(session->agent, chunk, sizeof chunk);

    if (size < 0) {
        child_stop(session->agent, 2);
        g_autofree char *said = g_strstrip(g_strdup(child_errors(session->agent)));

        return error_set(error, session->version ? ERROR_TRANSIENT : ERROR_FAILED, "%s",
                         *said ? said : "the agent has ended");
    }
    buffer_append(&session->input, chunk, (size_t)size);
    if (g_atomic_int_get(&session->closed) || !interrupt_check(NULL))
        return error_set(error, ERROR_TRANSIENT, "the session was closed");
    return clock_seconds() < start + session->idle_seconds ||
           error_set(error, ERROR_TRANSIENT, "the agent does not answer");
}

static bool start_agent(const Relay *relay, Session *session, int idle_seconds, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *idle = g_strdup_printf("%d", idle_seconds);
    Fault fault;

    g_strv_builder_addv(builder, (const char **)relay->command);
    g_strv_builder_add_many(builder, "--idle", idle, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    session->idle_seconds = idle_seconds;
    session->agent = child_start((const char *const *)argv, error);
    for (double start = clock_seconds(); session->agent && receive(session, start, error);) {
        if (protocol_read_greeting(&session->input, &session->version, &fault) == FRAME_OK)
            return true;
    }
    return false;
}

bool relay_open(Relay *relay, const char *id, int idle_seconds, Buffer *greeting, GError **error)
{
    g_autoptr(Session) session = find(relay, id, true);

    if (!session)
        return error_set(error, ERROR_TRANSIENT, "the agent has %d sessions already", RELAY_MAX_SESSIONS);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->mutex);

    if (!session->agent && !start_agent(relay, session, idle_seconds, error)) {
        relay_close(relay, id);
        return false;
    }
    char line[64];

    buffer_append(greeting, line, (size_t)g_snprintf(line, sizeof line, PROTOCOL_GREETING "%d\n", session->version));
    return true;
}

static bool converse(Session *session, const Buffer *frame, Buffer *reply, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->mutex);
    g_auto(Message) message = {0};
    Fault fault;

    if (!session->version || g_atomic_int_get(&session->closed))
        return error_set(error, ERROR_TRANSIENT, "the session is not open");
    if (!child_write(session->agent, frame->data, frame->size, session->idle_seconds, error))
        return false;
    for (double start = clock_seconds(); receive(session, start, error);) {
        FrameStatus status = message_decode(&session->input, &message, &fault);

        if (status == FRAME_BAD)
            return error_set(error, ERROR_TRANSIENT, "%s", fault.text);
        if (status == FRAME_OK) {
            message_encode(&message, reply);
            return true;
        }
    }
    return false;
}

bool relay_exchange(Relay *relay, const char *id, Buffer *frame, Buffer *reply, GError **error)
{
    g_autoptr(Session) session = find(relay, id, false);
    g_auto(Message) request = {0};
    g_auto(Buffer) whole = {0};
    Fault fault;

    if (!session)
        return error_set(error, ERROR_TRANSIENT, "there is no such session");
    /* The body must be exactly one frame, or requests and replies would get out of step. */
    if (message_decode(frame, &request, &fault) != FRAME_OK || frame->size)
        return error_set(error, ERROR_INPUT, "the body is not one whole frame");
    message_encode(&request, &whole);
    if (converse(session, &whole, reply, error))
        return true;
    relay_close(relay, id);
    return false;
}
