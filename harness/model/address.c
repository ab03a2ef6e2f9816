#include "harness/model/address.h"

#include <string.h>

#include "harness/base/text.h"

bool address_is_loopback(const char *name)
{
    return strcmp(name, "localhost") == 0 || strcmp(name, "::1") == 0 ||
           (g_str_has_prefix(name, "127.") && g_hostname_is_ip_address(name));
}

static bool is_plain(const char *word)
{
    return g_regex_match_simple("^[A-Za-z0-9_:][A-Za-z0-9_.,:+-]*$", word, G_REGEX_DOLLAR_ENDONLY, 0);
}

bool address_parse(const char *url, Address *address, GError **error)
{
    g_autofree char *full = strstr(url, "://") ? g_strdup(url) : g_strconcat("ssh://", url, NULL);
    g_autofree char *scheme = NULL, *password = NULL, *path = NULL, *query = NULL,
                    *shown = text_without_credentials(url);

    *address = (Address){.port = -1};
    if (strcmp(url, "local") == 0) {
        address->name = g_strdup(url);
        return true;
    }
    bool split = g_uri_split_with_user(full, G_URI_FLAGS_HAS_PASSWORD, &scheme, &address->user, &password, NULL,
                                       &address->name, &address->port, &path, &query, NULL, NULL);
    bool http = g_strcmp0(scheme, "http") == 0 || g_strcmp0(scheme, "https") == 0,
         slurm = g_strcmp0(scheme, "slurm") == 0;

    if (password || (http && (address->user || query)))
        return error_set(
            error, ERROR_INPUT,
            "a host's address must not hold a password or token\nhint: Use an ssh key, or \"token_file\".");
    if (!split || !address->name || query || (!http && !slurm && strcmp(scheme, "ssh") != 0) ||
        (!http && path[0] && strcmp(path, "/") != 0) || !(is_plain(address->name) || (slurm && !address->name[0])) ||
        (address->user && !is_plain(address->user)))
        return error_set(error, ERROR_INPUT,
                         "\"%s\" is no host\nhint: Use local, ssh://user@box, an alias from ~/.ssh/config, "
                         "https://box:8432 or slurm://partition.",
                         shown);
    if (strcmp(scheme, "http") == 0 && !address_is_loopback(address->name))
        return error_set(error, ERROR_INPUT,
                         "%s would send the agent's token in the clear\nhint: Use https://, or a tunnel to localhost.",
                         shown);
    address->transport = http ? TRANSPORT_HTTP : slurm ? TRANSPORT_SLURM : TRANSPORT_SSH;
    return true;
}

void address_clear(Address *address)
{
    g_clear_pointer(&address->name, g_free);
    g_clear_pointer(&address->user, g_free);
}
