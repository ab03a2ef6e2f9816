/* Samples wait events, and reads the server's counters before and after a trial. */
#include "harness/agent/instrument/instrument.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/usage.h"

/* Has psql run its last query again. */
#define AGAIN "\\g\n"

/* The sampler is a psql that reads from a named pipe, so that no sample falls between turns. */
typedef struct {
    pid_t psql, backend;
    int pipe;
    long long psql_cpu, backend_cpu; /* at the start */
} Sampler;

static bool is_wanted(const SideRequest *request)
{
    return request->probed && request->sample_sql && request->snapshot_sql;
}

static void sample(Side *side, void *state, double seconds)
{
    (void)side, (void)seconds;
    file_write_all(((Sampler *)state)->pipe, AGAIN, strlen(AGAIN));
}

/* Its first line is its backend's process id. Its start-up is over, and out of the measurement, with the second. */
static void await_first_sample(Sampler *sampler, const Server *server)
{
    Buffer text = {0};

    for (double end = clock_now() + 1; sampler->psql > 0 && clock_now() < end;) {
        buffer_clear(&text);
        file_read(JOIN(server->folder.text, "samples.out"), 4096, &text);
        if (strstr(buffer_text(&text), "\nsample"))
            break;
        if (process_wait(sampler->psql, 0.002) != PROCESS_RUNNING)
            sampler->psql = -1;
    }
    sampler->backend = server_process(server, (pid_t)strtol(buffer_text(&text), NULL, 10));
    buffer_clear(&text);
}

static void start(Side *side, void *state, double seconds)
{
    const Server *server = side->primary;
    const char *sql = side->request->sample_sql;
    Path path = path_format("%s/sample.sql", server->folder.text);
    Sampler *sampler = state;

    side->result->before = server_query(server, "before", side->request->snapshot_sql);
    mkfifo(path.text, 0600);
    sampler->pipe = open(path.text, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    file_write_all(sampler->pipe, sql, strlen(sql));
    sample(side, state, seconds);
    sampler->psql =
        server_spawn(server, server->client.text, "samples", ARGV("psql", "-X", "-A", "-t", "-f", path.text), NULL);
    await_first_sample(sampler, server);
    sampler->psql_cpu = usage_of_process(sampler->psql);
    sampler->backend_cpu = usage_of_process(sampler->backend);
}

static void end(Side *side, void *state, double seconds)
{
    const Sampler *sampler = state;
    const Server *server = side->primary;
    SideResult *result = side->result;
    long long backend = usage_of_process(sampler->backend) - sampler->backend_cpu;
    long long psql = usage_of_process(sampler->psql) - sampler->psql_cpu;

    (void)seconds;
    result->sampler_backend_cpu_us = backend < 0 ? 0 : backend;
    result->sampler_cpu_us = psql < 0 ? 0 : psql;
    process_finish(sampler->psql, 0);
    close(sampler->pipe);
    result->samples = server_read(server, "samples.out", (size_t)(server->terse ? 128 : 1024) << 10);
    result->after = server_query(server, "after", side->request->snapshot_sql);
}

const Instrument waits_instrument = {
    .is_wanted = is_wanted,
    .state_size = sizeof(Sampler),
    .hooks = {[MOMENT_TRIAL_START] = start, [MOMENT_SAMPLE] = sample, [MOMENT_TRIAL_END] = end}};
