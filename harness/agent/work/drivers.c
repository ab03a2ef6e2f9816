#include "harness/agent/work/drivers.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/agent/measure/rest.h"
#include "harness/agent/os/usage.h"

/* The letter of a server process's state, or 0 if it has ended: its id may then be a stranger's. */
static char state_of(const Drivers *drivers, pid_t pid)
{
    pid_t parent = 0;
    char state = process_state(pid, &parent);

    return parent == drivers->server->postmaster ? state : '\0';
}

/* A backend names its client in its title once it has read the client's first message. */
static bool is_backend(pid_t pid)
{
    char title[256];

    process_read(pid, "cmdline", title, sizeof title);
    return strstr(title, "[local]") != NULL;
}

/* Sets `found` to the server's backends that are not in `known`. */
static void find_backends(const Drivers *drivers, const Pids *known, Pids *found)
{
    size_t kept = 0;

    found->count = 0;
    pids_add_children(found, drivers->server->postmaster);
    for (size_t i = 0; i < found->count; i++) {
        if (!pids_contain(known, found->items[i]) && is_backend(found->items[i]))
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
}

/* A driver runs until it is told to end, so one that ends sooner has failed, whatever its exit code. */
static void note_end(Drivers *drivers, size_t driver, int status)
{
    drivers->pids.items[driver] = 0;
    if (drivers->status == 0)
        drivers->status = status ? status : 1;
}

/* In a sandbox, a driver is two processes. */
static void signal_driver(pid_t pid, int signal)
{
    kill(process_inner(pid), signal);
    kill(pid, signal);
}

static void await_stop(Drivers *drivers, size_t driver)
{
    int status = 0;
    pid_t pid;

    while ((pid = waitpid(drivers->pids.items[driver], &status, WUNTRACED)) < 0 && errno == EINTR)
        continue;
    if (pid < 0 || !WIFSTOPPED(status))
        note_end(drivers, driver, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static bool count_log(const Entry *entry, void *count, Fault *fault)
{
    (void)fault;
    *(size_t *)count += text_starts_with(entry->name, "txlog.");
    return true;
}

static size_t count_logs(const Drivers *drivers)
{
    size_t count = 0;
    Fault ignored;

    folder_list(drivers->server->drivers.text, count_log, &count, &ignored);
    return count;
}

/*
 * Returns with the driver stopped, and its backends in `own`. pgbench makes and closes one more connection before it
 * opens its log. That one's backend may still be ending, so they are counted again once they have come to rest.
 */
static void await_connections(Drivers *drivers, size_t driver, size_t logs, const Pids *known, Pids *own)
{
    size_t clients = (size_t)drivers->request->drivers.items[driver].clients;
    pid_t pid = drivers->pids.items[driver];

    for (double end = clock_now() + server_limit(drivers->server); drivers->status == 0;) {
        size_t before = own->count;
        int status = process_wait(pid, 0.001 + (double)(before < clients ? clients - before : 0) / 1e4);

        if (status != PROCESS_RUNNING)
            note_end(drivers, driver, status);
        else if (clock_now() > end)
            drivers->status = PROCESS_RUNNING;
        bool logging = count_logs(drivers) > logs;

        find_backends(drivers, known, own);
        end = own->count > before ? clock_now() + server_limit(drivers->server) : end;
        if (drivers->status || !logging || own->count < clients)
            continue;
        signal_driver(pid, SIGSTOP);
        await_stop(drivers, driver);
        if (rest_await(own, server_limit(drivers->server)).hung)
            drivers->status = PROCESS_RUNNING;
        find_backends(drivers, known, own);
        if (drivers->status || own->count >= clients)
            return;
        signal_driver(pid, SIGCONT);
    }
}

/* The backends that appear while one driver connects are that driver's. `known` has all that came before. */
static void start_driver(Drivers *drivers, size_t driver, Pids *known)
{
    const Server *server = drivers->server;
    const DriverRequest *request = &drivers->request->drivers.items[driver];
    Ties ties = {.grouped = true,
                 .group = drivers->group,
                 .pinned = request->pinned,
                 .cpu = (int)request->cpu,
                 .death_signal = SIGKILL};
    size_t logs = count_logs(drivers);
    Words arguments = {0};
    Pids own = {0};

    words_add_texts(&arguments, request->command, NULL);
    pid_t pid = arguments.count ? server_spawn_tied(server, server->client.text, "load",
                                                    (const char *const *)arguments.items, NULL, ties)
                                : -1;

    words_clear(&arguments);
    pids_add(&drivers->pids, pid > 0 ? pid : 0);
    if (pid <= 0) {
        drivers->status = PROCESS_NOT_STARTED;
        return;
    }
    drivers->group = driver ? drivers->group : pid;
    await_connections(drivers, driver, logs, known, &own);
    for (size_t i = 0; i < own.count; i++) {
        pids_add(known, own.items[i]);
        pids_add(&drivers->backends, own.items[i]);
        if (ties.pinned)
            process_pin(own.items[i], ties.cpu);
    }
    free(own.items);
}

bool drivers_start(Drivers *drivers, const Server *server, const SideRequest *request)
{
    Pids known = {0};

    drivers->server = server;
    drivers->request = request;
    drivers->status = request->drivers.count ? 0 : PROCESS_NOT_STARTED;
    find_backends(drivers, &(Pids){0}, &known);
    for (size_t i = 0; drivers->status == 0 && i < request->drivers.count; i++)
        start_driver(drivers, i, &known);
    free(known.items);
    return drivers->status == 0;
}

/* One signal to the group reaches all drivers before any of them can take this process's CPU. */
void drivers_resume(const Drivers *drivers)
{
    if (drivers->group > 0)
        kill(-drivers->group, SIGCONT);
}

void drivers_pause(Drivers *drivers)
{
    assert(drivers->group > 0);
    kill(-drivers->group, SIGSTOP);
    for (size_t i = 0; i < drivers->pids.count; i++)
        await_stop(drivers, i);
}

void drivers_sleep(const Drivers *drivers, double seconds)
{
    for (double end = clock_now() + seconds, left; (left = end - clock_now()) > 0;) {
        siginfo_t ended = {0};

        if (waitid(P_PID, (id_t)drivers->group, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
            return;
        clock_sleep(left < 1 ? left : 1);
    }
}

long long drivers_cpu(const Drivers *drivers)
{
    long long sum = 0;

    for (size_t i = 0; i < drivers->pids.count; i++)
        sum += usage_of_threads(process_inner(drivers->pids.items[i]));
    return sum;
}

int drivers_stop(Drivers *drivers)
{
    /* A driver ends when it gets SIGALRM, or else when it finds this file. */
    int stop = beneath_open(drivers->server->drivers.text, "stop", O_WRONLY | O_CREAT | O_EXCL);

    if (stop >= 0)
        close(stop);
    for (size_t i = 0; i < drivers->pids.count; i++) {
        if (drivers->pids.items[i] > 0 && (drivers->status || drivers->request->ends_on_alarm))
            kill(process_inner(drivers->pids.items[i]), drivers->status ? SIGKILL : SIGALRM);
    }
    drivers_resume(drivers);
    for (size_t i = 0; i < drivers->pids.count; i++) {
        int status = drivers->pids.items[i] > 0
                         ? process_finish(drivers->pids.items[i], drivers->status ? 0 : server_limit(drivers->server))
                         : 0;

        drivers->pids.items[i] = 0;
        drivers->status = drivers->status ? drivers->status : status;
    }
    drivers->group = 0;
    return drivers->status;
}

void drivers_clear(Drivers *drivers)
{
    for (size_t i = 0; drivers->status == PROCESS_RUNNING && i < drivers->backends.count; i++) {
        if (state_of(drivers, drivers->backends.items[i]))
            kill(drivers->backends.items[i], SIGSTOP);
    }
    free(drivers->pids.items);
    free(drivers->backends.items);
    *drivers = (Drivers){0};
}
