#include "harness/agent/os/process.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef PLATFORM_LINUX
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#define MOST_CAPTURED ((size_t)256 << 20)

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

void words_add(Words *words, const char *word)
{
    Buffer copy = {0};

    buffer_append(&copy, word, strlen(word));
    words->items = checked_realloc(words->items, (words->count + 2) * sizeof(char *));
    words->items[words->count++] = copy.data;
    words->items[words->count] = NULL;
}

void words_add_all(Words *words, const char *const *more)
{
    for (; *more; more++)
        words_add(words, *more);
}

void words_add_format(Words *words, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *word = checked_realloc(NULL, size);

    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(word, size, format, arguments);
    va_end(arguments);
    words_add(words, word);
    free(word);
}

bool words_contain(const Words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strcmp(words->items[i], word) == 0)
            return true;
    }
    return false;
}

void words_add_texts(Words *words, Texts texts, const char *flag)
{
    for (size_t i = 0; i < texts.count; i++) {
        if (flag)
            words_add(words, flag);
        words_add(words, texts.items[i]);
    }
}

void words_clear(Words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (Words){0};
}

static void replace_environment(const Words *extra)
{
    static const char *const kept[] = {"PATH",         "HOME", "TMPDIR", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH",
                                       "LIBRARY_PATH", "CPATH"};
    Words env = {0};

    words_add(&env, "LC_ALL=C");
    for (char **item = environ; *item; item++) {
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
            if (strncmp(*item, kept[i], strlen(kept[i])) == 0 && (*item)[strlen(kept[i])] == '=')
                words_add(&env, *item);
        }
    }
    environ = env.items;
    for (size_t i = 0; extra && i < extra->count; i++)
        putenv(extra->items[i]);
}

static bool redirect(int target, const char *path, int flags)
{
    int fd = open(path ? path : "/dev/null", flags | O_CLOEXEC | O_NOFOLLOW, 0600);

    return fd >= 0 && dup2(fd, target) >= 0;
}

#ifdef PLATFORM_LINUX
/* The CPUs that this process had when it first asked. */
static const cpu_set_t *allowed_cpus(void)
{
    static cpu_set_t allowed;

    return CPU_COUNT(&allowed) > 0 || sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? &allowed : NULL;
}

bool process_pin(pid_t pid, int nth)
{
    const cpu_set_t *allowed = allowed_cpus();
    cpu_set_t one;

    if (!allowed)
        return false;
    nth %= CPU_COUNT(allowed);
    CPU_ZERO(&one);
    for (size_t cpu = 0; nth >= 0; cpu++) {
        if (CPU_ISSET(cpu, allowed) && nth-- == 0)
            CPU_SET(cpu, &one);
    }
    return sched_setaffinity(pid, sizeof one, &one) == 0;
}

void process_unpin(void)
{
    if (allowed_cpus())
        sched_setaffinity(0, sizeof(cpu_set_t), allowed_cpus());
}
#else
bool process_pin(pid_t pid, int nth)
{
    (void)pid, (void)nth;
    errno = ENOSYS;
    return false;
}

void process_unpin(void)
{
}
#endif

static bool tie(const Ties *ties)
{
#ifdef PLATFORM_LINUX
    prctl(PR_SET_PDEATHSIG, ties->death_signal);
#endif
    return (!ties->grouped || setpgid(0, ties->group) == 0) && (!ties->pinned || process_pin(0, ties->cpu));
}

/* bubblewrap leads a process group, since a program can signal its own group from within a sandbox. */
static void enter_sandbox(const Confinement *sandbox, const Command *command)
{
    Words argv = {0};

    words_add_all(&argv, (const char *const *)sandbox->bubblewrap.items);
    words_add_all(&argv, ARGV("--chdir", command->folder ? command->folder : "/", "--"));
    words_add_all(&argv, (const char *const *)sandbox->init.items);
    for (size_t i = 0; command->env && i < command->env->count; i++)
        words_add_all(&argv, ARGV("--env", command->env->items[i]));
    if (command->gate) {
        words_add(&argv, "--gate");
        words_add_format(&argv, "%d", dup(command->gate));
    }
    words_add(&argv, "--");
    words_add_all(&argv, command->argv);
    replace_environment(NULL);
    if (tie(&command->ties) && (command->ties.grouped || setpgid(0, 0) == 0))
        execvp(argv.items[0], argv.items);
}

static _Noreturn void become(const Confinement *confinement, const Command *command)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    const int append = O_WRONLY | O_CREAT | O_APPEND;

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        signal(signals[i], SIG_DFL);
    if (!redirect(STDIN_FILENO, NULL, O_RDONLY) || !redirect(STDOUT_FILENO, command->out, append) ||
        !redirect(STDERR_FILENO, command->err ? command->err : command->out, append) ||
        (command->pipe && dup2(command->pipe, STDOUT_FILENO) < 0))
        _exit(PROCESS_NOT_STARTED);
    if (confinement->as_agent) {
        replace_environment(command->env);
        if (tie(&command->ties) && (!command->folder || chdir(command->folder) == 0))
            execvp(command->argv[0], (char *const *)command->argv);
    } else {
        enter_sandbox(confinement, command);
    }
    dprintf(STDERR_FILENO, "error: could not run %s: %s\n", confinement->as_agent ? command->argv[0] : "bwrap",
            strerror(errno));
    _exit(PROCESS_NOT_STARTED);
}

pid_t process_start(const Confinement *confinement, const Command *command)
{
    assert(confinement->as_agent != (confinement->bubblewrap.count > 0));
    pid_t pid = fork();

    if (pid == 0)
        become(confinement, command);
    return pid;
}

/* Sleeps until the process ends, for so long at most. False if the system cannot tell when it does. */
static bool sleep_while_it_runs(pid_t pid, double seconds)
{
#if defined(PLATFORM_LINUX) && defined(SYS_pidfd_open)
    int fd = (int)syscall(SYS_pidfd_open, pid, 0);

    if (fd >= 0) {
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, seconds < 3600 ? (int)(seconds * 1000) + 1 : 3600000);
        close(fd);
    }
    return fd >= 0;
#else
    (void)pid, (void)seconds;
    return false;
#endif
}

int process_wait(pid_t pid, double seconds)
{
    return process_wait_measured(pid, seconds, &(long long){0});
}

int process_wait_measured(pid_t pid, double seconds, long long *peak_kb)
{
    double start = clock_now();
    struct rusage usage = {0};
    int status;

    for (;;) {
        pid_t ended = pid > 0 ? wait4(pid, &status, WNOHANG, &usage) : -1;
        double waited = clock_now() - start;

        *peak_kb = usage.ru_maxrss;
        if (ended < 0)
            return PROCESS_NOT_STARTED;
        if (ended > 0)
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        if (waited >= seconds)
            return PROCESS_RUNNING;
        /* Quick for short programs, and rare beside one that is being measured. */
        if (!sleep_while_it_runs(pid, seconds - waited))
            clock_sleep(waited < 0.2 ? 0.002 : 0.05);
    }
}

int process_finish(pid_t pid, double seconds)
{
    int status = process_wait(pid, seconds);

    if (status == PROCESS_RUNNING) {
        kill(pid, SIGKILL);
        process_wait(pid, 5);
    }
    return status;
}

int process_run(const Confinement *confinement, const Command *command, double seconds)
{
    return process_finish(process_start(confinement, command), seconds);
}

bool process_pipe(int fds[2])
{
    return pipe(fds) == 0 && fcntl(fds[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(fds[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool process_capture(const Confinement *confinement, const char *const *argv, Buffer *out)
{
    char chunk[16384];
    int fds[2];

    if (!process_pipe(fds))
        return false;
    pid_t pid = process_start(confinement, &(Command){.argv = argv, .pipe = fds[1]});

    close(fds[1]);
    while (out->size < MOST_CAPTURED && poll(&(struct pollfd){fds[0], POLLIN, 0}, 1, 60000) != 0) {
        ssize_t size = read(fds[0], chunk, sizeof chunk);

        if (size > 0)
            buffer_append(out, chunk, (size_t)size);
        else if (size == 0 || errno != EINTR)
            break;
    }
    close(fds[0]);
    return process_finish(pid, 5) == 0;
}

Path process_first_line(const Confinement *confinement, const char *const *argv)
{
    Buffer out = {0};
    Path line = {""};

    if (process_capture(confinement, argv, &out))
        line = path_format("%.*s", (int)strcspn(buffer_text(&out), "\n"), buffer_text(&out));
    buffer_clear(&out);
    return line;
}

Path process_find(const char *program)
{
    for (const char *next = getenv("PATH"); next && *next; next += strspn(next, ":")) {
        size_t length = strcspn(next, ":");
        Path path = path_format("%.*s/%s", (int)length, next, program);

        if (access(path.text, X_OK) == 0)
            return path;
        next += length;
    }
    return (Path){""};
}

const char *process_gnu_make(void)
{
    return process_find("gmake").text[0] ? "gmake" : "make";
}

double clock_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_sleep(double seconds)
{
    time_t whole = (time_t)seconds;

    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}
