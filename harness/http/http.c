#include "harness/http/http.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/base/units.h"

struct HttpClient {
    CURL *curl;
    struct curl_slist *headers;
    char cause[CURL_ERROR_SIZE];
    double stall, last_moved;
    curl_off_t moved;
    bool ignore_interrupt;
};

static int on_progress(void *context, curl_off_t down_total, curl_off_t down, curl_off_t up_total, curl_off_t up)
{
    HttpClient *client = context;

    (void)down_total, (void)up_total;
    if (down + up != client->moved) {
        client->moved = down + up;
        client->last_moved = clock_seconds();
    }
    return clock_seconds() > client->last_moved + client->stall || !(client->ignore_interrupt || interrupt_check(NULL));
}

static void *start_curl(void *unused)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return unused;
}

HttpClient *http_client_new(const HttpOptions *options)
{
    static GOnce once = G_ONCE_INIT;
    HttpClient *client = g_new0(HttpClient, 1);

    g_once(&once, start_curl, NULL);
    CURL *curl = client->curl = curl_easy_init();

    client->headers = curl_slist_append(NULL, "Expect:");
    if (options->json)
        client->headers = curl_slist_append(client->headers, "Content-Type: application/json");
    if (options->token) {
        g_autofree char *header = g_strconcat("Authorization: Bearer ", options->token, NULL);

        client->headers = curl_slist_append(client->headers, header);
        client->headers = curl_slist_append(client->headers, "Content-Type: application/octet-stream");
    }
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->cause);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    if (options->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, options->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    /* libcurl checks a pin even when it checks no chain, and refuses the option where it cannot. */
    if (options->pin && curl_easy_setopt(curl, CURLOPT_PINNEDPUBLICKEY, options->pin) == CURLE_OK &&
        !options->ca_file) {
        curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    return client;
}

void http_client_free(HttpClient *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    g_free(client);
}

static bool perform(HttpClient *client, const char *url, double stall, GError **error)
{
    client->cause[0] = '\0';
    client->stall = stall;
    client->last_moved = clock_seconds();
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    /* Plain HTTP is allowed only to loopback. It must not go through a proxy, which would see the token. */
    if (g_str_has_prefix(url, "http://") && client->headers->next)
        curl_easy_setopt(client->curl, CURLOPT_PROXY, "");

    CURLcode code = curl_easy_perform(client->curl);
    const char *cause = client->cause[0] ? client->cause : curl_easy_strerror(code);

    switch (code) {
    case CURLE_OK:
        return true;
    case CURLE_ABORTED_BY_CALLBACK:
        return (client->ignore_interrupt || interrupt_check(error)) &&
               error_set(error, ERROR_TRANSIENT, "no answer for %s", format_duration(stall).text);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_PINNEDPUBKEYNOTMATCH:
    case CURLE_SSL_CACERT_BADFILE:
        return error_set(error, ERROR_FAILED, "the server's certificate is not trusted\ndetail: %s.", cause);
    default:
        /* This is what OpenSSL says when the server answers in plain HTTP. */
        if (strstr(cause, "wrong version number"))
            return error_set(error, ERROR_FAILED, "the server does not speak TLS");
        /* A plain server may also hang up without an answer, which looks like any lost connection. */
        return error_set(error, ERROR_TRANSIENT, "%s%s", cause,
                         code == CURLE_SSL_CONNECT_ERROR ? " (it may be that the server does not speak TLS)" : "");
    }
}

typedef struct {
    GByteArray *bytes;
    size_t limit;
} Sink;

static size_t on_data(char *data, size_t one, size_t size, void *context)
{
    Sink *sink = context;

    (void)one;
    if (sink->bytes->len + size > sink->limit)
        return 0;
    g_byte_array_append(sink->bytes, (const guint8 *)data, (guint)size);
    return size;
}

GBytes *http_send(HttpClient *client, const HttpRequest *request, long *status, GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    Sink sink = {body, request->max_reply};
    CURL *curl = client->curl;

    client->ignore_interrupt = request->ignore_interrupt;
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->size ? request->body : "");
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
    if (!perform(client, request->url, request->stall, error))
        return NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    return g_byte_array_free_to_bytes(g_steal_pointer(&body));
}

GBytes *http_get(const char *url, size_t limit, GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    g_autofree char *shown = text_without_credentials(url);
    HttpClient *client = http_client_new(&(HttpOptions){0});
    Sink sink = {body, limit};

    curl_easy_setopt(client->curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(client->curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(client->curl, CURLOPT_REDIR_PROTOCOLS_STR, "https");
    curl_easy_setopt(client->curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(client->curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)limit);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, &sink);
    bool ok = perform(client, url, 60, error);

    http_client_free(client);
    if (ok)
        return g_byte_array_free_to_bytes(g_steal_pointer(&body));
    g_prefix_error(error, "could not download %s: ", shown);
    return NULL;
}

bool http_download(const char *url, const char *path, GError **error)
{
    g_autofree char *partial = g_strdup_printf("%s.%d", path, (int)getpid()), *shown = text_without_credentials(url);

    if (!files_make_parent(path, error))
        return false;
    FILE *file = fopen(partial, "wbe");

    if (!file)
        return error_set(error, ERROR_FAILED, "could not create %s: %s", partial, g_strerror(errno));
    HttpClient *client = http_client_new(&(HttpOptions){0});

    curl_easy_setopt(client->curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(client->curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(client->curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, file);
    bool ok = perform(client, url, 60, error);

    http_client_free(client);
    if ((fclose(file) != 0 || (ok && rename(partial, path) != 0)) && ok)
        ok = error_set(error, ERROR_FAILED, "could not write %s: %s", path, g_strerror(errno));
    if (!ok) {
        unlink(partial);
        g_prefix_error(error, "could not download %s: ", shown);
    }
    return ok;
}
