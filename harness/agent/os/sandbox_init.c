#include "harness/agent/os/platform.h"

#include "harness/agent/os/sandbox_init.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/agent/os/sandbox.h"
#include "harness/agent/os/sandbox_use.h"
#include "harness/agent/os/spare.h"

#ifdef PLATFORM_LINUX
#include <sys/prctl.h>

#define CHECK_NANOSECONDS 250000000
#define MOST_GAUGES 16

/* The host's memory, or the disk that has a path. */
typedef struct {
    const char *path;      /* NULL for memory */
    long long first, most; /* what the host had to spare at the start, and at best */
} Gauge;

typedef struct {
    SandboxLimits limits;
    Gauge gauges[MOST_GAUGES];
    size_t gauge_count;
    Words env;
    int gate;
    char **program;
} Init;

static long long read_spare(const Gauge *gauge)
{
    return gauge->path ? spare_disk(gauge->path) : spare_memory();
}

static void add_gauge(Init *init, const char *path)
{
    Gauge gauge = {.path = path};

    gauge.first = gauge.most = read_spare(&gauge);
    if (init->gauge_count < MOST_GAUGES)
        init->gauges[init->gauge_count++] = gauge;
}

static void read_options(Init *init, char **argv)
{
    for (; argv[0] && argv[1] && strcmp(argv[0], "--") != 0; argv += 2) {
        long long number = strtoll(argv[1], NULL, 10);

        if (strcmp(argv[0], "--memory") == 0)
            init->limits.memory = number;
        else if (strcmp(argv[0], "--disk") == 0)
            init->limits.disk = number;
        else if (strcmp(argv[0], "--processes") == 0)
            init->limits.processes = number;
        else if (strcmp(argv[0], "--gate") == 0)
            init->gate = (int)number;
        else if (strcmp(argv[0], "--watch") == 0)
            add_gauge(init, argv[1]);
        else
            words_add(&init->env, argv[1]);
    }
    init->program = argv[0] ? argv + 1 : argv;
}

static long long read_use(const Init *init, const Gauge *gauge)
{
    const char *paths[MOST_GAUGES] = {0};

    /* The first gauge is that of memory. */
    for (size_t i = 1; i < init->gauge_count; i++)
        paths[i - 1] = init->gauges[i].path;
    SandboxUse use = sandbox_use(paths);

    if (use.hidden)
        return LLONG_MAX;
    return gauge->path ? use.disk : use.memory;
}

/*
 * To add up the sandbox's own use would disturb a measurement, so that is done only once the host has lost as much as
 * the limit. The reserve catches what cannot be added up, such as the kernel's buffers.
 */
static bool is_within_limit(const Init *init, Gauge *gauge)
{
    const char *what = gauge->path ? "disk space" : "memory";
    long long spare = read_spare(gauge), limit = gauge->path ? init->limits.disk : init->limits.memory;

    if (spare > gauge->most)
        gauge->most = spare;
    if (spare < 0)
        return true;
    if (gauge->most - spare > limit && read_use(init, gauge) > limit)
        dprintf(STDERR_FILENO, "\nerror: the sandbox was ended, since it used more than %lld MB of %s\n", limit >> 20,
                what);
    else if (spare < gauge->first / SANDBOX_RESERVE_PARTS)
        dprintf(STDERR_FILENO, "\nerror: the sandbox was ended, since the host had nearly no %s left\n", what);
    else
        return true;
    return false;
}

static struct rlimit *lowered(struct rlimit *limit, long long value)
{
    if ((rlim_t)value < limit->rlim_max)
        limit->rlim_max = (rlim_t)value;
    limit->rlim_cur = limit->rlim_max;
    return limit;
}

static bool lower_limits(const SandboxLimits *limits)
{
    struct rlimit size, count;

    return getrlimit(RLIMIT_FSIZE, &size) == 0 && setrlimit(RLIMIT_FSIZE, lowered(&size, limits->disk)) == 0 &&
           getrlimit(RLIMIT_NPROC, &count) == 0 && setrlimit(RLIMIT_NPROC, lowered(&count, limits->processes)) == 0;
}

/* The environment is set only here, since LD_LIBRARY_PATH would load a variant's libraries into process 1. */
static _Noreturn void start_program(const Init *init, const sigset_t *mask)
{
    char unused;

    sigprocmask(SIG_SETMASK, mask, NULL);
    for (size_t i = 0; i < init->env.count; i++)
        putenv(init->env.items[i]);
    if (init->gate && read(init->gate, &unused, 1) == 0)
        close(init->gate);
    execvp(init->program[0], init->program);
    dprintf(STDERR_FILENO, "error: could not run %s: %s\n", init->program[0], strerror(errno));
    _exit(PROCESS_NOT_STARTED);
}

static int supervise(Init *init, pid_t program, const sigset_t *child_signal)
{
    for (double checked = clock_now();;) {
        int status;

        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == program)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        sigtimedwait(child_signal, NULL, &(struct timespec){.tv_nsec = CHECK_NANOSECONDS});
        if (clock_now() - checked < CHECK_NANOSECONDS / 1e9)
            continue;
        checked = clock_now();
        for (size_t i = 0; i < init->gauge_count; i++) {
            if (!is_within_limit(init, &init->gauges[i]))
                return 128 + SIGKILL;
        }
    }
}

int sandbox_init_main(char **argv)
{
    static Init init;
    sigset_t child_signal, mask;
    struct stat log;

    add_gauge(&init, NULL);
    for (const char *const *path = ARGV("/proc/self/fd/1", "/proc/self/fd/2"); *path; path++) {
        if (stat(*path, &log) == 0 && S_ISREG(log.st_mode))
            add_gauge(&init, *path);
    }
    read_options(&init, argv);
    /* If memory does run out, the kernel ends a process of a sandbox first. */
    file_write("/proc/self/oom_score_adj", "1000", strlen("1000"), &(Fault){0});
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    /* A driver is stopped after every turn, which must not wake this process. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    bool ready = init.program[0] && prctl(PR_SET_DUMPABLE, 0) == 0 && lower_limits(&init.limits) &&
                 sigprocmask(SIG_BLOCK, &child_signal, &mask) == 0;
    pid_t program = ready ? fork() : -1;

    if (program == 0)
        start_program(&init, &mask);
    if (program < 0) {
        perror("error: could not start a program in the sandbox");
        return PROCESS_NOT_STARTED;
    }
    /* The program stays in the process group that is stopped between turns, and this process leaves it. */
    setsid();
    return supervise(&init, program, &child_signal);
}
#else
int sandbox_init_main(char **argv)
{
    (void)argv;
    fputs("error: a sandbox needs Linux\n", stderr);
    return PROCESS_NOT_STARTED;
}
#endif
