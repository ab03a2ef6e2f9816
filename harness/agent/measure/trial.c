/* The trial job: identical data, a fresh server, a warm-up, one measurement. The client parses what pgbench printed. */
#include "harness/agent/session/job.h"

#include <stdio.h>
#include <string.h>

#include "harness/agent/build/layout.h"
#include "harness/agent/data/restore.h"
#include "harness/agent/measure/perf.h"
#include "harness/agent/measure/probe.h"
#include "harness/agent/os/reap.h"
#include "harness/agent/session/cache.h"

#define MAX_LATENCY_LOG ((size_t)2 << 20)

static const char prewarm_sql[] = "SELECT sum(pg_prewarm(oid)) FROM pg_class "
                                  "WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm', 't')";

static bool write_scripts(const Server *server, Fault *fault)
{
    int number = 0;

    for (const Field *script = NULL; (script = message_find(server->job->request, "script", script));) {
        Path path = path_format("%s/script-%d.sql", server->folder.text, ++number);

        if (!file_write(path.text, script->value.data, script->value.size, fault))
            return false;
    }
    return true;
}

/* The server finds the rest of its install from its own path. */
static bool use_layout(Server *server, Fault *fault)
{
    Path copy = path_format("%s/layout", server->folder.text), log = path_format("%s/link.log", server->folder.text);

    job_note(server->job, "link");
    server->program = path_format("%s/bin/postgres", copy.text);
    for (const char *const *folder = ARGV("lib", "share"); *folder; folder++) {
        if (!folder_link(JOIN(server->install.text, *folder), JOIN(copy.text, *folder), fault))
            return false;
    }
    return folder_make(JOIN(copy.text, "bin"), fault) &&
           (layout_link(server->install.text, message_get_int(server->job->request, "layout", 0), server->program.text,
                        log.text) ||
            fault_set(fault, "could not link a layout: %s", file_first_line(log.text).text));
}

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
    pid_t background = start_driver(server, "pgbench", background_name);
    pid_t driver = start_driver(server, message_get(request, "driver", "pgbench"), name);
    int status = driver ? process_finish(driver, limit) : 0;

    if (status != 0)
        return status;
    probes_stop(probes, server);
    long long cpu = probe_children_cpu();

    status = background ? process_finish(background, limit) : 0;
    if (status != 0)
        *step = background_name;
    if (probes->enabled)
        message_add_int(&server->job->result, "background_cpu_us", probe_children_cpu() - cpu);
    return status;
}

static int measure(const Server *server, const char **step)
{
    Probes probes;

    probes_start(&probes, server);
    pid_t perf = perf_start(server);
    int status = run_load(server, "measure", "background", &probes, step);

    if (status == 0) {
        perf_stop(server, perf);
        server_attach(server, "background", "background.out", 65536);
    }
    return status;
}

/* Returns the trial's status, and the step at which it ended. */
static const char *run_steps(Server *server, bool prewarm_buffers, const char **step)
{
    int status = 0;

    *step = "start";
    if (!server_start(server, NULL))
        return "not-started";
    if (prewarm_buffers)
        status = server_run(server, server->client.text, *step = "prewarm",
                            ARGV("psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-c",
                                 "CREATE EXTENSION IF NOT EXISTS pg_prewarm", "-c", prewarm_sql),
                            NULL, 3600);
    if (status == 0)
        status = run_load(server, "warmup", "warmup_background", &(Probes){0}, step);
    if (status == 0)
        status = measure(server, step);
    if (status == PROCESS_RUNNING)
        return server_is_alive(server) ? "hung" : "crashed";
    /* After a backend's crash the postmaster needs a moment to exit. */
    for (int i = 0; status != 0 && i < 25 && server_is_alive(server); i++)
        clock_sleep(0.02);
    if (!server_is_alive(server))
        return "crashed";
    return status == 0 ? "ok" : "aborted";
}

typedef struct {
    long long total_size, stride, line;
    Buffer text;
} Latencies;

/* The first pass, with no stride yet, only adds up the sizes. The third column is the time, whatever the flags. */
static bool gather_latencies(const Entry *entry, void *context, Fault *fault)
{
    Latencies *latencies = context;
    char line[256], value[32];

    if (strncmp(entry->name, "pgbench_log.", 12) != 0)
        return true;
    if (!latencies->stride) {
        latencies->total_size += entry->stat.st_size;
        return true;
    }
    FILE *file = fopen(entry->path, "r");

    if (!file)
        return fault_errno(fault, "could not open %s", entry->path);
    while (fgets(line, sizeof line, file)) {
        if (latencies->line++ % latencies->stride == 0 && sscanf(line, "%*s %*s %30s", value) == 1) {
            buffer_append(&latencies->text, value, strlen(value));
            buffer_append(&latencies->text, "\n", 1);
        }
    }
    fclose(file);
    return true;
}

static bool attach_latencies(const Server *server, Fault *fault)
{
    Latencies latencies = {0};
    bool ok = folder_list(server->folder.text, gather_latencies, &latencies, fault);

    /* The column is under a third of a line. */
    latencies.stride = 1 + latencies.total_size / 3 / (long long)MAX_LATENCY_LOG;
    ok = ok && folder_list(server->folder.text, gather_latencies, &latencies, fault);
    if (latencies.text.size)
        message_add_bytes(&server->job->result, "latencies", latencies.text.data, latencies.text.size);
    buffer_clear(&latencies.text);
    return ok;
}

/*
 * Call when a trial has ended on a full disk. If the room comes back once the trial's own files are gone, and the cache
 * has nothing to give, then each repeat would fill the disk again.
 */
static void explain_full_disk(Server *server, const char *data_set, long long free_mb, Fault *fault)
{
    Job *job = server->job;
    CacheSize size;
    Fault ignored;

    reap_descendants();
    if (!folder_remove(server->folder.text, &ignored) || !restore_begin(data_set, &ignored) ||
        cache_disk_is_full(job->work) || folder_free_mb(job->work) < free_mb - free_mb / 10 ||
        !cache_trim(job->work, 0, &size, &ignored) || size.before - size.after > (free_mb << 20) / 10)
        return;
    job->hopeless = true;
    fault_set(fault, "one trial wrote more than the %lld MB that were free, and the disk of %s is full", free_mb,
              job->work);
}

static bool check_data(const char *data_set, Fault *fault)
{
    return restore_master_is_whole(data_set) ||
           fault_set(fault, "data set %s is damaged, or no longer in the cache", path_name(data_set));
}

/* A failure is not the variant's if files were purged while it ran. Those that a server never writes show that. */
static bool check_failure(const Server *server, const char *data_set, Fault *fault)
{
    return check_data(data_set, fault) && (file_exists(JOIN(server->data.text, "PG_VERSION")) ||
                                           fault_set(fault, "files were removed from %s during a trial", data_set));
}

bool job_trial(Job *job, Fault *fault)
{
    const char *key = job_id_field(job, "data", fault), *prewarm = message_get(job->request, "prewarm", "os"), *step;
    double start = clock_now();
    Server server;

    if (!key || !server_prepare(&server, job, fault) || !write_scripts(&server, fault) ||
        (message_find(job->request, "layout", NULL) && !use_layout(&server, fault)))
        return false;
    Path data_set = cache_use(job->work, "data", key);

    if (!check_data(data_set.text, fault))
        return false;
    server.data = path_format("%s/live", data_set.text);
    job_note(job, "restore");
    if (!restore_begin(data_set.text, fault) ||
        !restore_set_cached(server.data.text, strcmp(prewarm, "none") != 0, fault))
        return false;

    long long free_mb = folder_free_mb(job->work);
    const char *status = run_steps(&server, strcmp(prewarm, "buffers") == 0, &step);

    if (server_has_crashed(&server))
        status = "crashed";
    /* Read before the stop, so that the log's last lines are about the trial. The data is restored, not recovered. */
    bool ok = server_report(&server, status, step, fault) && attach_latencies(&server, fault) &&
              (strcmp(status, "ok") == 0 || check_failure(&server, data_set.text, fault));
    bool full = !ok && job_disk_is_full(job, server.log.text);

    server_stop(&server);
    if (full)
        explain_full_disk(&server, data_set.text, free_mb, fault);
    ok = ok && restore_end(data_set.text, fault);
    message_add_int(&job->result, "elapsed_ms", (long long)((clock_now() - start) * 1000));
    return ok;
}
