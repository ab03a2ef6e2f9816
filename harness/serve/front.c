#include "harness/serve/front.h"

#include <microhttpd.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/serve/pending.h"

/* Well above PENDING_MAX, since a connection that is shut down counts until its thread has ended. */
#define MAX_CONNECTIONS 768U
#define CONNECTION_IDLE_SECONDS 60U
#define MAX_SESSION_IDLE_SECONDS (25 * 3600)
#define SESSIONS "/sessions/"
#define SCHEME "Bearer "

struct Front {
    FrontOptions options;
    struct MHD_Daemon *daemon;
    Pending *pending;
    GMutex mutex;
    char complaint[256]; /* the library's first, which says why it could not start */
};

typedef struct {
    Buffer body;
    bool too_large;
} Upload;

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *data, size_t size)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)data, MHD_RESPMEM_MUST_COPY);

    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, status, response);

    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return respond(connection, status, why, strlen(why));
}

static enum MHD_Result refuse_size(struct MHD_Connection *connection)
{
    return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "a body may have 8 MiB");
}

/* Compares whole digests, so that the time taken reveals nothing about the token, not even its length. */
static bool same_secret(const char *a, const char *b)
{
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, a, -1);
    g_autofree char *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, b, -1);
    volatile int difference = 0;

    for (size_t i = 0; first[i]; i++)
        difference |= first[i] ^ second[i];
    return difference == 0;
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* Called before a connection's first byte is read, and before its socket is closed. */
static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    const Front *front = context;

    (void)state;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        pending_add(front->pending, socket_of(connection),
                    MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    else
        pending_remove(front->pending, socket_of(connection));
}

/* Checks a request by its headers alone, so that no body is stored for a client without the token. */
static enum MHD_Result admit(const Front *front, struct MHD_Connection *connection, void **state)
{
    const char *given = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);

    if (!given || !g_str_has_prefix(given, SCHEME) || !same_secret(given + strlen(SCHEME), front->options.token))
        return refuse(connection, MHD_HTTP_UNAUTHORIZED, "the token is missing or wrong");
    pending_remove(front->pending, socket_of(connection));
    if (length && g_ascii_strtoull(length, NULL, 10) > PROTOCOL_MAX_FRAME)
        return refuse_size(connection);
    *state = g_new0(Upload, 1);
    return MHD_YES;
}

static bool open_session(Relay *relay, struct MHD_Connection *connection, const char *id, Buffer *reply, GError **error)
{
    const char *text = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "idle");
    gint64 idle = 60;

    if (text && (!parse_integer(text, &idle) || idle < 1 || idle > MAX_SESSION_IDLE_SECONDS))
        return error_set(error, ERROR_INPUT, "idle must be 1 to %d seconds", MAX_SESSION_IDLE_SECONDS);
    return relay_open(relay, id, (int)idle, reply, error);
}

static enum MHD_Result route(Relay *relay, struct MHD_Connection *connection, const char *method, const char *path,
                             Buffer *body)
{
    const char *id = g_str_has_prefix(path, SESSIONS) ? path + strlen(SESSIONS) : NULL;
    bool opening = strcmp(method, MHD_HTTP_METHOD_PUT) == 0;
    g_autoptr(GError) error = NULL;
    g_auto(Buffer) reply = {0};

    if (!protocol_is_id(id))
        return refuse(connection, MHD_HTTP_NOT_FOUND, "the agent serves only " SESSIONS "ID");
    if (opening)
        open_session(relay, connection, id, &reply, &error);
    else if (strcmp(method, MHD_HTTP_METHOD_POST) == 0)
        relay_exchange(relay, id, body, &reply, &error);
    else if (strcmp(method, MHD_HTTP_METHOD_DELETE) == 0)
        relay_close(relay, id);
    else
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "use PUT, POST or DELETE");
    if (!error)
        return respond(connection, MHD_HTTP_OK, buffer_text(&reply), reply.size);
    return refuse(connection,
                  error_is(error, ERROR_INPUT)    ? MHD_HTTP_BAD_REQUEST
                  : error_is(error, ERROR_FAILED) ? MHD_HTTP_INTERNAL_SERVER_ERROR
                  : opening                       ? MHD_HTTP_SERVICE_UNAVAILABLE
                                                  : MHD_HTTP_GONE,
                  error->message);
}

/* Called once with the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data, size_t *size, void **state)
{
    const Front *front = context;
    Upload *upload = *state;

    (void)version;
    if (!upload)
        return admit(front, connection, state);
    if (*size) {
        /* A chunked body has no stated length, and can be answered only at its end. */
        upload->too_large |= upload->body.size + *size > PROTOCOL_MAX_FRAME;
        if (!upload->too_large)
            buffer_append(&upload->body, data, *size);
        *size = 0;
        return MHD_YES;
    }
    return upload->too_large ? refuse_size(connection)
                             : route(front->options.relay, connection, method, path, &upload->body);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    Upload *upload = *state;

    (void)context, (void)connection, (void)why;
    if (upload)
        buffer_clear(&upload->body);
    g_free(upload);
}

static G_GNUC_PRINTF(2, 0) void on_complaint(void *context, const char *format, va_list arguments)
{
    Front *front = context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&front->mutex);

    if (!front->complaint[0])
        g_vsnprintf(front->complaint, sizeof front->complaint, format, arguments);
}

Front *front_start(const FrontOptions *options, GError **error)
{
    g_autoptr(Front) front = g_new0(Front, 1);
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ERROR_LOG |
                           (options->key ? MHD_USE_TLS : 0) |
                           (options->address->sa_family == AF_INET6 ? MHD_USE_DUAL_STACK : 0);
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_SOCK_ADDR, 0, (void *)options->address},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, CONNECTION_IDLE_SECONDS, NULL},
        {options->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)options->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)options->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };

    front->options = *options;
    front->pending = pending_new();
    g_mutex_init(&front->mutex);
    front->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, front, MHD_OPTION_EXTERNAL_LOGGER, on_complaint, front,
                         MHD_OPTION_NOTIFY_CONNECTION, on_connection, front, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
                         NULL, MHD_OPTION_ARRAY, items, MHD_OPTION_END);
    if (front->daemon)
        return g_steal_pointer(&front);
    /* The library's message names the port in its own argument, which is not the port of the address. */
    const char *cause = g_str_has_prefix(front->complaint, "Failed to bind") ? strchr(front->complaint, ':') : NULL;

    error_set(error, ERROR_FAILED, "could not listen: %s",
              cause ? g_strstrip((char *)cause + 1) : g_strstrip(front->complaint));
    return NULL;
}

int front_port(const Front *front)
{
    return MHD_get_daemon_info(front->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

char *front_expire(Front *front)
{
    return pending_expire(front->pending);
}

void front_stop(Front *front)
{
    if (front->daemon)
        MHD_stop_daemon(front->daemon);
    pending_free(front->pending);
    g_mutex_clear(&front->mutex);
    g_free(front);
}
