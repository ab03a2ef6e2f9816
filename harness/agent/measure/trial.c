/*
 * The trial job: one server, a run of the driver to warm it up, and a second run that the driver times itself. The
 * client parses what the driver printed. This is "turns: off", and all that a client of revision 1 knows.
 *
 * With a "listen" address, the trial only serves. Each run of the driver is then a drive job on another host.
 */
#include "harness/agent/session/job.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/agent/data/restore.h"
#include "harness/agent/measure/coverage.h"
#include "harness/agent/measure/perf.h"
#include "harness/agent/measure/probe.h"

#define MAX_LATENCY_LOG ((size_t)2 << 20)

/* Starts a driver with the request's NAME_arg fields. Returns 0 if there are none. */
static pid_t start_driver(const Server *server, const char *program, const char *name)
{
    Words args = {0};

    words_add_fields(&args, server->job->request, path_format("%s_arg", name).text, NULL);
    pid_t pid = args.count ? server_spawn(server, server->client.text, name, ARGV(program), &args) : 0;

    words_clear(&args);
    return pid;
}

/*
 * The load, with any background sessions beside it. Sets `step` to the one whose status it returns. pgbench's -T is no
 * deadline when the server is stuck, so each run has one of its own.
 */
static int run_load(const Server *server, const char *name, const char *background_name, Probes *probes,
                    const char **step)
{
    const Message *request = server->job->request;
    double limit = (double)message_get_int(request, path_format("%s_limit", name).text, 60);

    job_note(server->job, *step = name);
    HostUsage host = usage_of_host();
    long long cpu = usage_of_children();
    double start = clock_now();
    pid_t background = start_driver(server, "pgbench", background_name);
    pid_t driver = start_driver(server, message_get(request, "driver", "pgbench"), name);
    int status = driver ? process_finish(driver, limit) : 0;

    if (status != 0)
        return status;
    LoadUsage usage = {.wall = (long long)((clock_now() - start) * 1e6), .driver_cpu = usage_of_children() - cpu};

    usage_add(&usage.host, host, usage_of_host());
    probes_stop(probes, server, &usage);
    cpu = usage_of_children();
    status = background ? process_finish(background, limit) : 0;
    if (status != 0)
        *step = background_name;
    if (probes->enabled)
        message_add_int(&server->job->result, "background_cpu_us", usage_of_children() - cpu);
    return status;
}

static int measure(Instance *instance)
{
    const Server *server = &instance->server;
    Probes probes;

    probes_start(&probes, server);
    coverage_begin(instance);
    double start = clock_now();
    pid_t perf = perf_start(server);
    int status = run_load(server, "measure", "background", &probes, &instance->step);

    if (status == 0) {
        coverage_end(instance, clock_now() - start);
        perf_stop(server, perf);
        server_attach(server, "background", "background.out", 65536);
    }
    return status;
}

typedef struct {
    const char *folder;
    long long total_size, stride, line;
    Buffer text;
} Latencies;

/* The first pass, with no stride yet, only adds up the sizes. The third column is the time, whatever the flags. */
static bool gather_latencies(const Entry *entry, void *context, Fault *fault)
{
    Latencies *latencies = context;
    char line[256], value[32];

    (void)fault;
    if (strncmp(entry->name, "pgbench_log.", 12) != 0 || !S_ISREG(entry->stat.st_mode))
        return true;
    if (!latencies->stride) {
        latencies->total_size += entry->stat.st_size;
        return true;
    }
    int fd = beneath_open(latencies->folder, entry->name, O_RDONLY);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

    if (!file)
        return false;
    while (latencies->text.size < 2 * MAX_LATENCY_LOG && fgets(line, sizeof line, file)) {
        if (latencies->line++ % latencies->stride == 0 && sscanf(line, "%*s %*s %30s", value) == 1) {
            buffer_append(&latencies->text, value, strlen(value));
            buffer_append(&latencies->text, "\n", 1);
        }
    }
    fclose(file);
    return true;
}

/* If a log cannot be read, the trial has no latencies. */
static void attach_latencies(const Server *server)
{
    Latencies latencies = {.folder = server->drivers.text};
    Fault ignored;
    bool ok = folder_list(latencies.folder, gather_latencies, &latencies, &ignored);

    /* The column is under a third of a line. */
    latencies.stride = 1 + latencies.total_size / 3 / (long long)MAX_LATENCY_LOG;
    ok = ok && folder_list(latencies.folder, gather_latencies, &latencies, &ignored);
    if (ok && latencies.text.size)
        message_add_bytes(&server->job->result, "latencies", latencies.text.data, latencies.text.size);
    buffer_clear(&latencies.text);
}

static int run_warmup(const Server *server, const char **step)
{
    return run_load(server, "warmup", "warmup_background", &(Probes){0}, step);
}

/*
 * The port is free now, and hardly taken a moment later. Other hosts get in only by the password that "opening" sets.
 */
static bool open_to_network(Server *server, Fault *fault)
{
    static const char rules[] = "local all all trust\nlocal replication all trust\nhost all all all scram-sha-256\n";
    struct sockaddr_in address = {.sin_family = AF_INET};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool found = fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
                 getsockname(fd, (struct sockaddr *)&address, &size) == 0;

    if (fd >= 0)
        close(fd);
    server->port = ntohs(address.sin_port);
    return (found || fault_errno(fault, "could not find a free port")) &&
           file_write(JOIN(server->data.text, "pg_hba.conf"), rules, strlen(rules), fault);
}

/* The client signals when the other host has ended its warm-up, and again when it has ended the measurement. */
static void serve_other_host(Instance *instance)
{
    Server *server = &instance->server;
    Probes probes;

    job_await_signal(server->job, path_format("serving %d", server->port).text);
    probes_start(&probes, server);
    HostUsage host = usage_of_host();
    double start = clock_now();

    job_await_signal(server->job, "watching");
    LoadUsage usage = {.wall = (long long)((clock_now() - start) * 1e6)};

    usage_add(&usage.host, host, usage_of_host());
    probes_stop(&probes, server, &usage);
    instance_check_exit(instance, 0);
}

bool job_trial(Job *job, Fault *fault)
{
    double start = clock_now();
    bool remote = message_find(job->request, "listen", NULL);
    Instance instance;
    Server *server = &instance.server;

    if (!instance_open(&instance, job, 0, fault) || !instance_restore(&instance, fault) ||
        (remote && !open_to_network(server, fault)))
        return false;
    restore_flush(server->data.text);
    instance_start(&instance);
    if (!instance.failure && remote)
        serve_other_host(&instance);
    if (!instance.failure && !remote)
        instance_check_exit(&instance, run_warmup(server, &instance.step));
    if (!instance.failure && !remote)
        instance_check_exit(&instance, measure(&instance));
    bool ok = instance_close(&instance, fault);

    attach_latencies(server);
    message_add_int(&job->result, "elapsed_ms", (long long)((clock_now() - start) * 1000));
    return ok;
}

bool job_drive(Job *job, Fault *fault)
{
    bool warming = strcmp(message_get(job->request, "phase", ""), "warmup") == 0;
    long long cpu = usage_of_children();
    const char *step;
    Server server;

    if (!server_prepare(&server, job, fault) || !instance_write_scripts(&server, fault))
        return false;
    int status = warming ? run_warmup(&server, &step) : run_load(&server, "measure", "background", &(Probes){0}, &step);

    message_add_int(&job->result, "driver_cpu_us", usage_of_children() - cpu);
    server_attach(&server, "background", "background.out", 65536);
    message_add(&job->result, "status", status == 0 ? "ok" : status == PROCESS_RUNNING ? "hung" : "aborted");
    server_attach(&server, "stdout", path_format("%s.out", step).text, (size_t)256 << 10);
    server_attach(&server, "stderr", path_format("%s.err", step).text, (size_t)1 << 20);
    attach_latencies(&server);
    return true;
}
