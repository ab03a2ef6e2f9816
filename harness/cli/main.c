#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "harness/cli/command.h"
#include "harness/cli/destination.h"
#include "harness/cli/help.h"
#include "harness/cli/terminal.h"
#include "harness/model/experiment.h"

extern const char commit_name[];

static void on_signal(int number)
{
    (void)number;
    interrupt_request();
}

/* A second signal ends the program at once. A hang-up that nohup ignores stays ignored. */
static void handle_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND}, hang_up;

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static int print_help(const Command *command, FILE *stream)
{
    g_autofree char *text = help_text(command);

    fputs(text, stream);
    return stream == stdout ? EXIT_DONE : EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    Call call = {arena, .notifier = terminal_notifier()};
    bool help = argc > 1 && g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, argv[1]);

    pgjoust_set_commit(commit_name);
    if (argc < 2 || (help && argc == 2))
        return print_help(NULL, help ? stdout : stderr);
    if (strcmp(argv[1], "--version") == 0)
        return printf("pgjoust %s\n", pgjoust_version()) < 0;
    handle_signals();
    if (call_parse(&call, help ? (char *[]){argv[2], "--help", NULL} : argv + 1, &error)) {
        if (call_flag(&call, "help"))
            return print_help(call.command, stdout);
        if (destination_check(&call, &error) && call.command->run(&call, &error)) {
            terminal_clear();
            return call.status;
        }
    }
    terminal_error(error);
    if (error_is(error, ERROR_INTERRUPTED))
        return EXIT_INTERRUPTED;
    return error_is(error, ERROR_INPUT) ? EXIT_BAD_INPUT : EXIT_FAILED;
}
