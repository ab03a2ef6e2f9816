#include "harness/agent/measure/probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QUERY_SECONDS 30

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

    probes->sampler = server_spawn(server, server->client.text, "samples",
                                   ARGV("psql", "-X", "-A", "-t", "-f", JOIN(server->folder.text, "sample.sql")), NULL);
    for (double end = clock_now() + 1; probes->sampler > 0 && clock_now() < end;) {
        buffer_clear(&text);
        file_read(JOIN(server->folder.text, "samples.out"), 4096, &text);
        if (strstr(buffer_text(&text), "\nsample"))
            break;
        if (process_wait(probes->sampler, 0.002) != PROCESS_RUNNING)
            probes->sampler = -1;
    }
    probes->sampler_backend = server_process(server, (pid_t)strtol(buffer_text(&text), NULL, 10));
    probes->sampler_cpu = usage_of_process(probes->sampler);
    probes->sampler_backend_cpu = usage_of_process(probes->sampler_backend);
    buffer_clear(&text);
}

/* A sampler that is to be asked for each sample reads from a named pipe, which stays open. */
static bool write_sampler_input(Probes *probes, const Server *server, const Buffer *sql)
{
    Path path = path_format("%s/sample.sql", server->folder.text);
    Fault ignored;

    if (!message_find(server->job->request, "resample_sql", NULL))
        return file_write(path.text, sql->data, sql->size, &ignored);
    return mkfifo(path.text, 0600) == 0 &&
           (probes->sampler_fd = open(path.text, O_RDWR | O_NONBLOCK | O_CLOEXEC)) >= 0 &&
           file_write_all(probes->sampler_fd, sql->data, sql->size);
}

void probes_sample(const Probes *probes, const Server *server)
{
    const char *sql = message_get(server->job->request, "resample_sql", "");

    if (probes->enabled)
        file_write_all(probes->sampler_fd, sql, strlen(sql));
}

void probes_start(Probes *probes, const Server *server)
{
    const Field *sql = message_find(server->job->request, "sample_sql", NULL);

    query(server, "settings_sql", "settings");
    *probes = (Probes){.sampler_fd = -1};
    probes->enabled = sql && write_sampler_input(probes, server, &sql->value);
    if (!probes->enabled)
        return;
    query(server, "snapshot_sql", "before");
    start_sampler(probes, server);
    probes->start = usage_of_server(server->postmaster);
}

/* Returns the CPU time of the sampler's backend. */
static long long stop_sampler(const Probes *probes, const Server *server)
{
    long long backend = usage_of_process(probes->sampler_backend) - probes->sampler_backend_cpu;
    long long client = usage_of_process(probes->sampler) - probes->sampler_cpu;

    message_add_int(&server->job->result, "probe_cpu_us", backend < 0 || client < 0 ? 0 : backend + client);
    process_finish(probes->sampler, 0);
    if (probes->sampler_fd >= 0)
        close(probes->sampler_fd);
    server_attach(server, "samples", "samples.out", (size_t)(server->terse ? 128 : 1024) << 10);
    return backend < 0 ? 0 : backend;
}

void probes_stop(Probes *probes, const Server *server, const LoadUsage *load)
{
    if (!probes->enabled)
        return;
    ServerUsage start = probes->start, end = usage_of_server(server->postmaster);
    Message *result = &server->job->result;
    long long sampler_backend = stop_sampler(probes, server);

    message_add_int(result, "wall_us", load->wall);
    message_add_int(result, "driver_cpu_us", load->driver_cpu);
    if (start.cpu >= 0 && end.cpu >= 0) {
        message_add_int(result, "server_cpu_us", end.cpu - start.cpu - sampler_backend);
        message_add_int(result, "server_read_bytes", end.read_bytes - start.read_bytes);
    }
    /* These are given wherever the host has them, even if the load ended within one clock tick. */
    if (usage_of_host().total > 0) {
        message_add_int(result, "host_total_us", load->host.total);
        message_add_int(result, "host_busy_us", load->host.busy);
        message_add_int(result, "host_steal_us", load->host.steal);
        message_add_int(result, "host_switches", load->host.switches);
    }
    query(server, "snapshot_sql", "after");
}
