#include "harness/agent/os/platform.h"

#include "harness/agent/session/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/confine.h"
#include "harness/agent/os/sandbox_init.h"
#include "harness/agent/session/account.h"
#include "harness/agent/session/errand.h"
#include "harness/agent/session/session.h"

int command_fail(int status, const char *message)
{
    /* The HTTP front passes on what its agents said. */
    fprintf(stderr, "%s%s\n", strstr(message, PROTOCOL_ERROR) == message ? "" : PROTOCOL_ERROR, message);
    return status;
}

static const char *env_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);

    return value && *value ? value : fallback;
}

/* The commands that the agent gives to its own copy in a sandbox. The leak checker cannot run there, hence _exit(). */
static void run_inner_command(char **argv)
{
    static const struct {
        const char *name;
        int (*run)(char **argv);
    } commands[] = {{"init", sandbox_init_main}, {"build", confine_main}, {"send", errand_send_main}};

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(argv[0], SANDBOX_AGENT) == 0 && argv[1] && strcmp(argv[1], commands[i].name) == 0)
            _exit(commands[i].run(argv + 2));
    }
}

int command_main(int argc, char **argv, const char *usage)
{
    const char *wanted = NULL, *idle = "60", *user = env_or("PGJOUST_USER", "nobody");
    SessionOptions options = {.lock_file = env_or("PGJOUST_LOCK", "/tmp/pgjoust.lock")};
    const struct {
        const char *flag, **value;
    } flags[] = {{"--work", &wanted}, {"--lock", &options.lock_file}, {"--user", &user}, {"--idle", &idle}};
    const size_t n_flags = sizeof flags / sizeof *flags;
    Fault fault;
    Path work;

    run_inner_command(argv);
    if (argc > 1 && strcmp(argv[argc - 1], "--help") == 0)
        return fputs(usage, stdout) < 0;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return printf("pgjoust-agent, protocol %d\n", PROTOCOL_VERSION) < 0;
    if (argc < 2 || strcmp(argv[1], "stdio") != 0) {
        fputs(usage, stderr);
        return 2;
    }
    for (int i = 2; i < argc; i += 2) {
        size_t flag = 0;

        while (flag < n_flags && strcmp(argv[i], flags[flag].flag) != 0)
            flag++;
        if (flag == n_flags || i + 1 == argc)
            return command_fail(2, path_format("%s is no option, or lacks its value", argv[i]).text);
        *flags[flag].value = argv[i + 1];
    }
    options.idle_seconds = strtod(idle, NULL);
    if (!(options.idle_seconds > 0))
        return command_fail(2, "--idle needs a number of seconds");
    if (!account_enter(wanted, user, &work, &fault))
        return command_fail(1, fault.text);
    options.work = work.text;
    return session_run(&options, &fault) ? 0 : command_fail(1, fault.text);
}
