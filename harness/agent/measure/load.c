#include "harness/agent/measure/load.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/agent/measure/usage.h"

#define DRAIN_POLL_SECONDS 20e-6

static double time_limit(const Load *load)
{
    return (double)message_get_int(load->server->job->request, "load_limit", 60);
}

/* The letter of a server process's state, or 0 if it has ended: its id may then be a stranger's. */
static char state_of(const Load *load, pid_t pid)
{
    pid_t parent = 0;
    char state = process_state(pid, &parent);

    return parent == load->server->postmaster ? state : '\0';
}

/* A backend names its client in its title once it has read the client's first message. */
static bool is_backend(pid_t pid)
{
    char title[256];

    process_read(pid, "cmdline", title, sizeof title);
    return strstr(title, "[local]") != NULL;
}

/* Sets `found` to the server's backends that are not in `known`. */
static void find_backends(const Load *load, const Pids *known, Pids *found)
{
    size_t kept = 0;

    found->count = 0;
    pids_add_children(found, load->server->postmaster);
    for (size_t i = 0; i < found->count; i++) {
        if (!pids_contain(known, found->items[i]) && is_backend(found->items[i]))
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
}

void load_find_processes(Load *load)
{
    Pids all = {0};

    load->others.count = 0;
    pids_add_children(&all, load->server->postmaster);
    for (size_t i = 0; i < all.count; i++) {
        if (!is_backend(all.items[i]))
            pids_add(&load->others, all.items[i]);
    }
    pids_clear(&all);
}

void load_hold_server(const Load *load, bool held)
{
    for (size_t i = 0; i < load->others.count; i++) {
        if (state_of(load, load->others.items[i]))
            kill(load->others.items[i], held ? SIGSTOP : SIGCONT);
    }
}

/* A driver runs until it is told to end, so one that ends sooner has failed, whatever its exit code. */
static void note_end(Load *load, size_t driver, int status)
{
    load->drivers.items[driver] = 0;
    if (load->status == 0)
        load->status = status ? status : 1;
}

/* In a sandbox, a driver is two processes. */
static void signal_driver(pid_t pid, int signal)
{
    kill(process_inner(pid), signal);
    kill(pid, signal);
}

static void await_stop(Load *load, size_t driver)
{
    int status = 0;
    pid_t pid;

    while ((pid = waitpid(load->drivers.items[driver], &status, WUNTRACED)) < 0 && errno == EINTR)
        continue;
    if (pid < 0 || !WIFSTOPPED(status))
        note_end(load, driver, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/* A process that goes to sleep may have woken one that was passed already, so only a whole quiet pass will do. */
static double drain(Load *load, const Pids *pids)
{
    double quiet_since = clock_now(), end = quiet_since + time_limit(load);

    for (size_t i = 0, quiet = 0; quiet < pids->count;) {
        char state = state_of(load, pids->items[i]);

        if (state != 'R' && state != 'D') {
            quiet++;
            i = (i + 1) % pids->count;
            continue;
        }
        if (quiet_since > end) {
            load->status = PROCESS_RUNNING;
            break;
        }
        clock_sleep(DRAIN_POLL_SECONDS);
        quiet = 0;
        quiet_since = clock_now();
    }
    return quiet_since;
}

static bool count_log(const Entry *entry, void *count, Fault *fault)
{
    (void)fault;
    *(size_t *)count += text_starts_with(entry->name, "txlog.");
    return true;
}

static size_t count_logs(const Load *load)
{
    size_t count = 0;
    Fault ignored;

    folder_list(load->server->drivers.text, count_log, &count, &ignored);
    return count;
}

/*
 * Returns with the driver stopped, and its backends in `own`. pgbench makes and closes one more connection before it
 * opens its log. That one's backend may still be ending, so they are counted again once they have come to rest.
 */
static void await_connections(Load *load, size_t driver, size_t logs, const Pids *known, Pids *own)
{
    size_t clients =
        (size_t)message_get_int(load->server->job->request, path_format("load_%zu_clients", driver).text, 1);
    pid_t pid = load->drivers.items[driver];

    for (double end = clock_now() + time_limit(load); load->status == 0;) {
        size_t before = own->count;
        int status = process_wait(pid, 0.001 + (double)(before < clients ? clients - before : 0) / 1e4);

        if (status != PROCESS_RUNNING)
            note_end(load, driver, status);
        else if (clock_now() > end)
            load->status = PROCESS_RUNNING;
        bool logging = count_logs(load) > logs;

        find_backends(load, known, own);
        end = own->count > before ? clock_now() + time_limit(load) : end;
        if (load->status || !logging || own->count < clients)
            continue;
        signal_driver(pid, SIGSTOP);
        await_stop(load, driver);
        drain(load, own);
        find_backends(load, known, own);
        if (load->status || own->count >= clients)
            return;
        signal_driver(pid, SIGCONT);
    }
}

/* The backends that appear while one driver connects are that driver's. `known` has all that came before. */
static void start_driver(Load *load, size_t driver, Pids *known)
{
    const Server *server = load->server;
    const Message *request = server->job->request;
    int cpu = (int)message_get_int(request, path_format("load_%zu_cpu", driver).text, -1);
    size_t logs = count_logs(load);
    Words arguments = {0};
    Pids own = {0};

    words_add_fields(&arguments, request, path_format("load_%zu_arg", driver).text, NULL);
    pid_t pid = server_spawn_tied(server, server->client.text, "load", ARGV(message_get(request, "driver", "")),
                                  &arguments, (Ties){true, cpu >= 0, load->group, cpu, SIGKILL});

    words_clear(&arguments);
    pids_add(&load->drivers, pid > 0 ? pid : 0);
    if (pid <= 0) {
        load->status = PROCESS_NOT_STARTED;
        return;
    }
    load->group = driver ? load->group : pid;
    await_connections(load, driver, logs, known, &own);
    for (size_t i = 0; i < own.count; i++) {
        pids_add(known, own.items[i]);
        pids_add(&load->backends, own.items[i]);
        if (cpu >= 0)
            process_pin(own.items[i], cpu);
    }
    free(own.items);
}

bool load_start(Load *load, const Server *server)
{
    long long drivers = message_get_int(server->job->request, "loads", 1);
    Pids known = {0};

    load->server = server;
    find_backends(load, &(Pids){0}, &known);
    for (size_t i = 0; load->status == 0 && (long long)i < drivers; i++)
        start_driver(load, i, &known);
    free(known.items);
    return load->status == 0;
}

/* One signal to the group reaches all drivers before any of them can take this process's CPU. */
void load_resume(const Load *load)
{
    if (load->group > 0)
        kill(-load->group, SIGCONT);
}

double load_pause(Load *load)
{
    kill(-load->group, SIGSTOP);
    for (size_t i = 0; i < load->drivers.count; i++)
        await_stop(load, i);
    return drain(load, &load->backends);
}

void load_sleep(const Load *load, double seconds)
{
    for (double end = clock_now() + seconds, left; (left = end - clock_now()) > 0;) {
        siginfo_t ended = {0};

        if (waitid(P_PID, (id_t)load->group, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
            return;
        clock_sleep(left < 1 ? left : 1);
    }
}

long long load_driver_cpu(const Load *load)
{
    long long sum = 0;

    for (size_t i = 0; i < load->drivers.count; i++)
        sum += usage_of_threads(process_inner(load->drivers.items[i]));
    return sum;
}

int load_stop(Load *load)
{
    /* A driver ends when it gets SIGALRM, or else when it finds this file. */
    int stop = beneath_open(load->server->drivers.text, "stop", O_WRONLY | O_CREAT | O_EXCL);

    if (stop >= 0)
        close(stop);
    for (size_t i = 0; i < load->drivers.count; i++) {
        if (load->drivers.items[i] > 0 &&
            (load->status || message_get_int(load->server->job->request, "load_alarm", 0)))
            kill(process_inner(load->drivers.items[i]), load->status ? SIGKILL : SIGALRM);
    }
    load_resume(load);
    for (size_t i = 0; i < load->drivers.count; i++) {
        int status = load->drivers.items[i] > 0
                         ? process_finish(load->drivers.items[i], load->status ? 0 : time_limit(load))
                         : 0;

        load->drivers.items[i] = 0;
        load->status = load->status ? load->status : status;
    }
    load->group = 0;
    return load->status;
}

void load_clear(Load *load)
{
    for (size_t i = 0; load->status == PROCESS_RUNNING && i < load->backends.count; i++) {
        if (state_of(load, load->backends.items[i]))
            kill(load->backends.items[i], SIGSTOP);
    }
    free(load->drivers.items);
    free(load->backends.items);
    free(load->others.items);
    *load = (Load){0};
}
