/*
 * text_without_credentials(). It scans the text and uses no URL parser, since a mistyped URL may hold a password too.
 */
#include "harness/base/text.h"

#include <string.h>

#define SPACES " \t\r\n"

/* Parameters by which gitweb, cgit and the forges say which file is meant. "amp" is what HTML leaves of "&amp;". */
static const char *const public_parameters[] = {"a",   "amp", "at",  "download", "f",      "file", "format",
                                                "h",   "hb",  "hp",  "id",       "id2",    "p",    "path",
                                                "raw", "ref", "sha", "inline",   "branch", "sf",   NULL};

/* The URL scheme that ends at this colon, in lower case, for the caller to free. */
static char *scheme_before(const char *text, const char *colon)
{
    const char *start = colon;

    while (start > text && (g_ascii_isalnum(start[-1]) || start[-1] == '+'))
        start--;
    return g_ascii_strdown(start, colon - start);
}

/* The "@" after a URL's user and password, or NULL. */
static const char *end_of_user(const char *authority)
{
    size_t length = strcspn(authority, "/?#\"<>" SPACES);
    const char *at = g_strrstr_len(authority, (gssize)length, "@"), *colon = memchr(authority, ':', length);

    if (at || !colon || *authority == '[')
        return at;
    /* If no port follows the colon, then a password does, with a "/", "?" or "#" that should have been encoded. */
    if (colon + 1 + strspn(colon + 1, G_CSET_DIGITS) == authority + length)
        return NULL;
    at = authority + strcspn(authority, "@\"<>" SPACES);
    return *at == '@' ? at : NULL;
}

/*
 * A hidden value gets a short hash, so that URLs of different files still differ. A password gets none, since the hash
 * would help to guess it.
 */
static void append_parameter(GString *out, const char *text, size_t length)
{
    const char *equals = memchr(text, '=', length), *value = equals ? equals + 1 : text;
    g_autofree char *name = g_ascii_strdown(text, equals ? equals - text : (gssize)length);
    size_t size = length - (size_t)(value - text);

    if (!size || g_strv_contains(public_parameters, name) || g_str_has_prefix(value, "***")) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, value, (gssize)size);
    bool password = equals && (strstr(name, "pass") || strstr(name, "pw"));

    g_string_append_printf(out, "%.*s***%.8s", (int)(value - text), text, password ? "" : hash);
}

/* Appends a URL from its host on, without the punctuation that follows it in a sentence. Returns where it ends. */
static const char *append_place(GString *out, const char *host)
{
    const char *at = host, *end;

    /* Another URL may follow without a space, or be part of this one's path. */
    while (*at && !strchr("?#\"'<>\\" SPACES, *at) && !g_str_has_prefix(at, "://"))
        at++;
    g_string_append_len(out, host, at - host);
    if (*at != '?' && *at != '#')
        return at;
    for (end = at + strcspn(at, "\"'<>\\" SPACES); end > at && strchr(".,:;)]}", end[-1]);)
        end--;
    while (at < end) {
        char separator = *at++;
        size_t length = MIN(strcspn(at, "&;#\"'<>\\" SPACES), (size_t)(end - at));

        g_string_append_c(out, separator);
        if (separator == '#' && !memchr(at, '=', length))
            g_string_append_len(out, at, (gssize)length);
        else
            append_parameter(out, at, length);
        at += length;
    }
    return end;
}

char *text_without_credentials(const char *text)
{
    GString *out = g_string_new(NULL);
    const char *done = text;

    for (const char *colon; (colon = strstr(done, ":/"));) {
        g_autofree char *scheme = scheme_before(text, colon);
        const char *authority = colon + (colon[2] == '/' ? 3 : 2);

        g_string_append_len(out, done, authority - done);
        done = authority;
        /* A URL that was taken for a file's path has lost one of its slashes. */
        if (colon[2] != '/' && !g_strv_contains((const char *const[]){"http", "https", "ftp", "ssh", NULL}, scheme))
            continue;
        const char *at = end_of_user(authority);

        /* For ssh the user is a login name, and never a token. */
        if (at && strstr(scheme, "ssh"))
            g_string_append_printf(out, "%.*s@", (int)MIN(strcspn(authority, ":"), (size_t)(at - authority)),
                                   authority);
        done = append_place(out, at ? at + 1 : authority);
    }
    return g_string_free(g_string_append(out, done), FALSE);
}

bool text_has_credentials(const char *text)
{
    g_autofree char *shown = text_without_credentials(text);

    return strcmp(shown, text) != 0;
}
