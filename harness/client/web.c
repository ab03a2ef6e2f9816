/* A link to `pgjoust-agent serve`. docs/protocol.md lists its three requests. */
#include "harness/client/link.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/http/http.h"

typedef struct {
    Link link;
    HttpClient *http;
    char *url; /* of the session */
    double stall;
} Web;

static bool explain_status(long status, GBytes *body, GError **error)
{
    if (status == 401)
        return error_set(error, ERROR_FAILED,
                         "the agent refused the token\nhint: The host's \"token_file\" must hold the same token as the "
                         "agent's --token-file.");
    if (status == 413)
        return error_set(error, ERROR_FAILED,
                         "a request was refused as too large\nhint: The agent takes 8 MiB; a proxy may take less.");
    if (status == 410)
        return error_set(error, ERROR_TRANSIENT, "the link to the agent was lost");

    gsize size;
    const char *data = g_bytes_get_data(body, &size);
    g_autofree char *start = g_strndup(size ? data : "", MIN(size, 1000)), *said = g_strstrip(text_printable(start));

    return error_set(error, status >= 502 || status == 408 || status == 429 ? ERROR_TRANSIENT : ERROR_FAILED,
                     "the host answered with HTTP status %ld%s%s", status, *said ? "\n" : "", said);
}

static bool request(Web *web, const char *method, const char *url, const Buffer *frame, Buffer *reply, GError **error)
{
    HttpRequest order = {.method = method,
                         .url = url,
                         .body = frame->data,
                         .size = frame->size,
                         .max_reply = PROTOCOL_MAX_FRAME,
                         .stall = web->stall};
    long status;
    g_autoptr(GBytes) body = http_send(web->http, &order, &status, error);

    if (!body)
        return false;
    buffer_append(reply, g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    return status == 200 || explain_status(status, body, error);
}

static bool exchange(Link *link, const Buffer *frame, Message *reply, GError **error)
{
    Web *web = (Web *)link;
    g_auto(Buffer) body = {0};
    Fault fault = {.text = "a reply was cut short"};

    return request(web, "POST", web->url, frame, &body, error) &&
           (message_decode(&body, reply, &fault) == FRAME_OK || error_set(error, ERROR_TRANSIENT, "%s", fault.text));
}

static void close_web(Link *link, bool broken)
{
    Web *web = (Web *)link;
    HttpRequest goodbye = {.method = "DELETE",
                           .url = web->url,
                           .max_reply = 4096,
                           .stall = broken ? 1 : LINK_GRACE_SECONDS,
                           .ignore_interrupt = true};
    long status;

    if (link->version)
        g_bytes_unref(http_send(web->http, &goodbye, &status, NULL));
    http_client_free(web->http);
    g_free(web->url);
    g_free(web);
}

static char *read_token(const Host *host, GError **error)
{
    const char *path = host->token_file ? host->token_file : g_getenv("PGJOUST_TOKEN_FILE");
    g_autofree char *token = path ? files_read_text(path, error) : NULL;

    if (token && protocol_is_token(g_strstrip(token)))
        return g_steal_pointer(&token);
    if (token)
        error_set(error, ERROR_INPUT, "%s holds no token\ndetail: " PROTOCOL_TOKEN_RULE, path);
    if (!path)
        error_set(error, ERROR_INPUT,
                  "an HTTP agent needs a token\nhint: Give the host a \"token_file\", or set PGJOUST_TOKEN_FILE.");
    return NULL;
}

Link *link_open_http(const ClientOptions *options, const Address *address, GError **error)
{
    const Host *host = options->host;
    g_autofree char *token = read_token(host, error), *session = g_uuid_string_random();
    g_auto(Buffer) greeting = {0};
    Fault fault;

    (void)address;
    if (!token)
        return NULL;
    Web *web = g_new(Web, 1);

    *web = (Web){
        .link = {exchange, close_web, 0},
        .http = http_client_new(&(HttpOptions){token, host->ca_file, .pin = host->pin}),
        .url = g_strconcat(options->url, g_str_has_suffix(options->url, "/") ? "" : "/", "sessions/", session, NULL),
        .stall = host->stall,
    };
    g_autofree char *url = g_strdup_printf("%s?idle=%d", web->url, link_idle_seconds(host));

    if (request(web, "PUT", url, &(Buffer){0}, &greeting, error) &&
        (protocol_read_greeting(&greeting, &web->link.version, &fault) == FRAME_OK ||
         error_set(error, ERROR_FAILED, "what answers at %s is no pgjoust-agent", options->url)))
        return &web->link;
    if (error && strstr((*error)->message, "certificate is not trusted"))
        error_append(error, "\nhint: The host's \"pin\" or \"ca_file\" must match the agent's --cert.");
    if (error && strstr((*error)->message, "Empty reply") && g_str_has_prefix(options->url, "http:"))
        error_append(error, "\nhint: If the agent has a --cert, use https://.");
    close_web(&web->link, true);
    return NULL;
}
