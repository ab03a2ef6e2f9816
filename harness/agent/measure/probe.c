#include "harness/agent/measure/probe.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define QUERY_SECONDS 30

long long probe_children_cpu(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    return ((long long)usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

#ifdef PLATFORM_LINUX
/* The number that stands so many words after `key` in a file, or 0. */
static long long number_after(const char *file, const char *key, int words)
{
    Buffer text = {0};

    file_read(file, (size_t)4 << 20, &text);
    const char *at = strstr(buffer_text(&text), key);

    for (at = at ? at + strlen(key) : ""; words > 0; words--) {
        at += strspn(at, " ");
        at += strcspn(at, " ");
    }
    long long number = strtoll(at, NULL, 10);

    buffer_clear(&text);
    return number;
}

static long long from_ticks(long long ticks)
{
    return ticks * (1000000 / sysconf(_SC_CLK_TCK));
}

/* The first field of schedstat is in nanoseconds, where stat has only ticks. */
static long long process_cpu(long long pid)
{
    long long exact = number_after(path_format("/proc/%lld/schedstat", pid).text, "", 0) / 1000;
    Path stat = path_format("/proc/%lld/stat", pid);

    return exact ? exact : from_ticks(number_after(stat.text, ") ", 11) + number_after(stat.text, ") ", 12));
}

static void add_process(Usage *usage, long long pid)
{
    usage->server_cpu += process_cpu(pid);
    usage->server_read += number_after(path_format("/proc/%lld/io", pid).text, "\nread_bytes:", 0);
}

/* Returns whether no backend was waited for meanwhile: it would count twice, or not at all. */
static bool read_server(Usage *usage, pid_t postmaster)
{
    Path stat = path_format("/proc/%d/stat", postmaster);
    long long ended_faults = number_after(stat.text, ") ", 8);
    DIR *all = opendir("/proc");

    usage->server_cpu = from_ticks(number_after(stat.text, ") ", 13) + number_after(stat.text, ") ", 14));
    usage->server_read = 0;
    add_process(usage, postmaster);
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        long long pid = strtoll(entry->d_name, NULL, 10);

        if (pid > 0 && number_after(path_format("/proc/%lld/stat", pid).text, ") ", 1) == postmaster)
            add_process(usage, pid);
    }
    if (all)
        closedir(all);
    return ended_faults == number_after(stat.text, ") ", 8);
}

static void read_system(Usage *usage, pid_t postmaster)
{
    enum { USER, NICE, SYSTEM, STEAL = 7 };

    for (int column = USER; column <= STEAL; column++) {
        long long time = from_ticks(number_after("/proc/stat", "cpu ", column));

        usage->host_total += time;
        usage->host_busy += column <= SYSTEM ? time : 0;
        usage->host_steal += column == STEAL ? time : 0;
    }
    usage->host_switches = number_after("/proc/stat", "\nctxt", 0);
    for (int tries = 0; !read_server(usage, postmaster); tries++) {
        if (tries == 100) {
            usage->server_cpu = -1;
            return;
        }
        clock_sleep(0.01);
    }
}
#else
static long long process_cpu(long long pid)
{
    (void)pid;
    return 0;
}

static void read_system(Usage *usage, pid_t postmaster)
{
    (void)postmaster;
    usage->server_cpu = -1;
}
#endif

static Usage read_usage(const Server *server)
{
    Usage usage = {.wall = (long long)(clock_now() * 1e6), .children_cpu = probe_children_cpu()};

    read_system(&usage, server->pid);
    return usage;
}

/* Runs the SQL in a field of the request, and attaches what it prints as `name`. */
static void query(const Server *server, const char *field, const char *name)
{
    const char *sql = message_get(server->job->request, field, NULL);

    if (sql && server_run(server, server->client.text, name, ARGV("psql", "-X", "-A", "-t", "-c", sql), NULL,
                          QUERY_SECONDS) == 0)
        server_attach(server, name, path_format("%s.out", name).text, (size_t)256 << 10);
}

/* Its first line is its backend's process id. Its start-up is over, and out of the measurement, with the second. */
static void start_sampler(Probes *probes, const Server *server)
{
    Buffer text = {0};

    probes->sampler =
        server_spawn(server, server->client.text, "samples", ARGV("psql", "-X", "-A", "-t", "-f", "sample.sql"), NULL);
    for (double end = clock_now() + 1; probes->sampler > 0 && clock_now() < end;) {
        buffer_clear(&text);
        file_read(JOIN(server->folder.text, "samples.out"), 4096, &text);
        if (strstr(buffer_text(&text), "\nsample"))
            break;
        if (process_wait(probes->sampler, 0.002) != PROCESS_RUNNING)
            probes->sampler = -1;
    }
    probes->sampler_backend = (pid_t)strtol(buffer_text(&text), NULL, 10);
    probes->sampler_cpu = process_cpu(probes->sampler);
    probes->sampler_backend_cpu = process_cpu(probes->sampler_backend);
    buffer_clear(&text);
}

void probes_start(Probes *probes, const Server *server)
{
    const Field *sql = message_find(server->job->request, "sample_sql", NULL);
    Fault fault;

    query(server, "settings_sql", "settings");
    *probes = (Probes){.enabled = sql && file_write(JOIN(server->folder.text, "sample.sql"), sql->value.data,
                                                    sql->value.size, &fault)};
    if (!probes->enabled)
        return;
    query(server, "snapshot_sql", "before");
    start_sampler(probes, server);
    probes->start = read_usage(server);
}

/* Returns the CPU time of the sampler's backend. */
static long long stop_sampler(const Probes *probes, const Server *server)
{
    long long backend = process_cpu(probes->sampler_backend) - probes->sampler_backend_cpu;
    long long client = process_cpu(probes->sampler) - probes->sampler_cpu;

    message_add_int(&server->job->result, "probe_cpu_us", backend < 0 || client < 0 ? 0 : backend + client);
    process_finish(probes->sampler, 0);
    server_attach(server, "samples", "samples.out", (size_t)1 << 20);
    return backend < 0 ? 0 : backend;
}

void probes_stop(Probes *probes, const Server *server)
{
    if (!probes->enabled)
        return;
    Usage start = probes->start, end = read_usage(server);
    Message *result = &server->job->result;
    long long sampler_backend = stop_sampler(probes, server);

    message_add_int(result, "wall_us", end.wall - start.wall);
    message_add_int(result, "driver_cpu_us", end.children_cpu - start.children_cpu);
    if (start.server_cpu >= 0 && end.server_cpu >= 0) {
        message_add_int(result, "server_cpu_us", end.server_cpu - start.server_cpu - sampler_backend);
        message_add_int(result, "server_read_bytes", end.server_read - start.server_read);
    }
    if (end.host_total > start.host_total) {
        message_add_int(result, "host_total_us", end.host_total - start.host_total);
        message_add_int(result, "host_busy_us", end.host_busy - start.host_busy);
        message_add_int(result, "host_steal_us", end.host_steal - start.host_steal);
        message_add_int(result, "host_switches", end.host_switches - start.host_switches);
    }
    query(server, "snapshot_sql", "after");
}
