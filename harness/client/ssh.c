/* The system's ssh, so that ~/.ssh/config, jump hosts and agents work as they do for the user. */
#include "harness/client/deploy.h"

#define OPTIONS_HINT "Check ~/.ssh/config, and the host's \"ssh\" options."

static const Refusal refusals[] = {
    {"HOST IDENTIFICATION HAS CHANGED", "the host's ssh key has changed",
     "If you know why, remove the old key with ssh-keygen -R, and log in once by hand."},
    {"Host key verification failed", "the host's ssh key is not known", "Log in once by hand, and check the key."},
    {"Permission denied (", "ssh refused the login", "pgjoust asks for no password: use a key, and ssh-add."},
    {"Too many authentication failures", "ssh refused the login", "Name the right key with IdentityFile."},
    {"Name or service not known", "ssh knows no such host", "Check the name, and ~/.ssh/config."},
    {"ad configuration option", "ssh refused its options", OPTIONS_HINT},
    {"Can't open user config file", "ssh refused its options", OPTIONS_HINT},
    {"usage: ssh", "ssh refused its options", OPTIONS_HINT},
    {NULL, NULL, NULL},
};

Link *link_open_ssh(const ClientOptions *options, const Address *address, GError **error)
{
    /* The host runs strangers' patches, so it gets no way to use the user's keys or display. */
    static char *const fixed[] = {
        "-T", "-a", "-x", "-oBatchMode=yes", "-oRemoteCommand=none", "-oClearAllForwardings=yes"};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_autofree char *port = g_strdup_printf("-p%d", address->port);

    /* ssh uses the first value of an option, so the matrix's options come first. */
    g_ptr_array_add(argv, "ssh");
    g_ptr_array_extend(argv, options->host->ssh, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(argv, fixed[i]);
    if (address->port >= 0)
        g_ptr_array_add(argv, port);
    if (address->user) {
        g_ptr_array_add(argv, "-l");
        g_ptr_array_add(argv, address->user);
    }
    g_ptr_array_add(argv, "--");
    g_ptr_array_add(argv, address->name);
    return deploy_remote(options, argv, refusals, NULL, error);
}
