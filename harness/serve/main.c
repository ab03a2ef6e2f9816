/* The installed pgjoust-agent. It is the agent that is embedded in pgjoust, plus the command `serve`. */
#include <locale.h>
#include <netdb.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/agent/session/command.h"
#include "harness/base/files.h"
#include "harness/serve/front.h"

static const char usage[] =
    "Usage: pgjoust-agent serve --token-file FILE [OPTION...]\n"
    "       pgjoust-agent stdio [OPTION...]\n"
    "\n"
    "Builds PostgreSQL and runs trials for pgjoust. Whoever has the token can run any code as this agent's user.\n"
    "\n" COMMAND_OPTIONS_HELP "\n"
    "serve:\n"
    "  --token-file FILE  what clients must present; make one with: openssl rand -hex 32\n"
    "  --listen ADDRESS   where to listen (default: 127.0.0.1)\n"
    "  --port NUMBER      on which port (default: 8432)\n"
    "  --cert FILE        the TLS certificate, as PEM; needed on any address but loopback\n"
    "  --key FILE         its private key\n"
    "\n"
    "stdio:\n" COMMAND_STDIO_HELP;

typedef struct {
    char *token_file, *listen, *cert, *key, *work, *lock, *user;
    int port;
} Flags;

static void flags_clear(Flags *flags)
{
    char *strings[] = {flags->token_file, flags->listen, flags->cert, flags->key,
                       flags->work,       flags->lock,   flags->user};

    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}

typedef struct addrinfo AddressInfo;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

static bool parse_flags(int argc, char **argv, Flags *flags, GError **error)
{
    const GOptionEntry entries[] = {
        {"token-file", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->token_file},
        {"listen", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->listen},
        {"port", .arg = G_OPTION_ARG_INT, .arg_data = &flags->port},
        {"cert", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->cert},
        {"key", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->key},
        {"work", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->work},
        {"lock", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->lock},
        {"user", .arg = G_OPTION_ARG_FILENAME, .arg_data = &flags->user},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) cause = NULL;

    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &cause))
        return error_set(error, ERROR_INPUT, "%s", cause->message);
    if (argc > 1)
        return error_set(error, ERROR_INPUT, "serve takes only options");
    if (flags->port < 0 || flags->port > 65535)
        return error_set(error, ERROR_INPUT, "%d is no port", flags->port);
    if (!flags->cert != !flags->key)
        return error_set(error, ERROR_INPUT, "--cert and --key go together");
    return flags->token_file ||
           error_set(error, ERROR_INPUT,
                     "serve needs --token-file\nhint: Make one with: (umask 077; openssl rand -hex 32 >token)");
}

static char *read_secret(const char *path, GError **error)
{
    struct stat status;

    if (stat(path, &status) != 0 || !(status.st_mode & (S_IROTH | S_IWOTH)))
        return files_read_text(path, error);
    error_set(error, ERROR_INPUT, "%s is open to every user of this host\nhint: Run: chmod 600 %s", path, path);
    return NULL;
}

static char *read_token(const char *path, GError **error)
{
    g_autofree char *token = read_secret(path, error);

    if (token && protocol_is_token(g_strstrip(token)))
        return g_steal_pointer(&token);
    if (token)
        error_set(error, ERROR_INPUT, "%s holds no token\ndetail: " PROTOCOL_TOKEN_RULE, path);
    return NULL;
}

static bool is_loopback(const void *address)
{
    const struct sockaddr_in *four = address;

    return four->sin_family == AF_INET ? ntohl(four->sin_addr.s_addr) >> 24 == 127
                                       : IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static AddressInfo *find_address(const char *name, const Flags *flags, GError **error)
{
    g_autofree char *port = g_strdup_printf("%d", flags->port);
    g_autoptr(AddressInfo) found = NULL;
    int status = getaddrinfo(name, port, &(AddressInfo){.ai_socktype = SOCK_STREAM}, &found);

    if (status != 0)
        error_set(error, ERROR_INPUT, "could not listen on \"%s\": %s", name, gai_strerror(status));
    else if (!flags->key && !is_loopback(found->ai_addr))
        error_set(
            error, ERROR_INPUT,
            "on %s the token would travel in the clear\nhint: Give --cert and --key, or use a tunnel to loopback.",
            name);
    else
        return g_steal_pointer(&found);
    return NULL;
}

static char **agent_command(const char *program, const Flags *flags)
{
    const char *const passed[][2] = {{"--work", flags->work}, {"--lock", flags->lock}, {"--user", flags->user}};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, program, "stdio", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        if (passed[i][1])
            g_strv_builder_add_many(builder, passed[i][0], passed[i][1], NULL);
    }
    return g_strv_builder_end(builder);
}

static bool run(const FrontOptions *options, const char *name, GError **error)
{
    g_auto(Buffer) greeting = {0};

    /* One session is opened at once, so that an unusable work folder is reported now and not to the first client. */
    if (!relay_open(options->relay, "first", 60, &greeting, error))
        return false;
    relay_close(options->relay, "first");
    g_autoptr(Front) front = front_start(options, error);

    if (!front)
        return false;
    fprintf(stderr, "pgjoust-agent: listening on %s://%s%s%s:%d\n", options->key ? "https" : "http",
            strchr(name, ':') ? "[" : "", name, strchr(name, ':') ? "]" : "", front_port(front));
    while (interrupt_sleep(1, NULL)) {
        g_autofree char *news = front_expire(front);

        if (news)
            fprintf(stderr, "pgjoust-agent: %s\n", news);
        relay_expire(options->relay);
    }
    return true;
}

static bool serve(const char *program, const Flags *flags, GError **error)
{
    const char *name = flags->listen ? flags->listen : "127.0.0.1";
    g_autofree char *token = read_token(flags->token_file, error), *certificate = NULL, *key = NULL;
    g_autoptr(AddressInfo) address = token ? find_address(name, flags, error) : NULL;

    if (!address)
        return false;
    if (flags->key) {
        certificate = files_read_text(flags->cert, error);
        key = certificate ? read_secret(flags->key, error) : NULL;
        if (!key)
            return false;
    }
    g_auto(GStrv) command = agent_command(program, flags);
    g_autoptr(Relay) relay = relay_new((const char *const *)command);

    return run(
        &(FrontOptions){
            .address = address->ai_addr, .token = token, .certificate = certificate, .key = key, .relay = relay},
        name, error);
}

static void on_stop(int signal_number)
{
    (void)signal_number;
    interrupt_request(); /* NOLINT(bugprone-signal-handler): it only sets a flag */
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "serve") != 0 || strcmp(argv[argc - 1], "--help") == 0)
        return command_main(argc, argv, usage);

    g_auto(Flags) flags = {.port = 8432};
    g_autoptr(GError) error = NULL;

    setlocale(LC_CTYPE, "");
    signal(SIGTERM, on_stop);
    signal(SIGINT, on_stop);
    signal(SIGHUP, on_stop);
    signal(SIGPIPE, SIG_IGN);
    if (parse_flags(argc - 1, argv + 1, &flags, &error) && serve(argv[0], &flags, &error))
        return 0;
    return command_fail(error_is(error, ERROR_INPUT) ? 2 : 1, error->message);
}
