#include "harness/agent/measure/instance.h"

#include <signal.h>
#include <string.h>

#include "harness/agent/build/layout.h"
#include "harness/agent/data/spare_wal.h"
#include "harness/agent/os/reap.h"
#include "harness/agent/session/cache.h"

static const char prewarm_sql[] = "SELECT sum(pg_prewarm(oid)) FROM pg_class "
                                  "WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm', 't')";

bool instance_write_scripts(const Server *server, Fault *fault)
{
    int number = 0;

    for (const Field *script = NULL; (script = message_find(server->job->request, "script", script));) {
        Path path = path_format("%s/script-%d.sql", server->drivers.text, ++number);

        if (!file_write(path.text, script->value.data, script->value.size, fault))
            return false;
    }
    return true;
}

/* The server finds the rest of its install from its own path. */
static bool use_layout(Instance *instance, Fault *fault)
{
    Server *server = &instance->server;
    const Message *request = server->job->request;
    Path copy = server_writable(server, "layout"), log = path_format("%s/link.log", server->folder.text);
    bool shuffled = message_find(request, "layout", NULL);

    if (!shuffled && !message_find(request, "padding", NULL))
        return true;
    job_note(server->job, "link");
    server->program = path_format("%s/bin/postgres", copy.text);
    if (!folder_make(JOIN(copy.text, "bin"), fault))
        return false;
    for (const char *const *folder = ARGV("lib", "share"); *folder; folder++) {
        if (!folder_alias(JOIN(server->install.text, *folder), JOIN(copy.text, *folder), fault))
            return false;
    }
    /* The command that links is the variant's own. */
    Confinement sandbox = server_confinement(server, JOIN(copy.text, "bin"));

    if (!shuffled)
        instance->linker = layout_start_padded(&sandbox, server->install.text, message_get_int(request, "padding", 0),
                                               server->program.text, log.text);
    bool linked =
        !shuffled || layout_link_shuffled(&sandbox, server->install.text, message_get_int(request, "layout", 0),
                                          server->program.text, log.text);

    sandbox_clear(&sandbox);
    if (linked || !job_is_sandboxed(server->job))
        return linked || fault_set(fault, "could not link a layout: %s", file_first_line(log.text).text);
    /* The build has linked one, so this variant's command chooses when to fail. Its server then does not start. */
    return folder_make_empty(JOIN(copy.text, "bin"), fault);
}

void instance_await_link(Instance *instance)
{
    Server *server = &instance->server;

    if (!instance->linker)
        return;
    bool padded =
        instance->linker > 0 &&
        process_finish(instance->linker, (double)message_get_int(server->job->request, "link_limit", 60)) == 0;

    if (!padded && instance->linker > 0)
        kill(-instance->linker, SIGKILL);
    instance->linker = 0;
    message_add_int(&server->job->result, "padded", padded);
    if (!padded)
        server->program = path_format("%s/bin/postgres", server->install.text);
}

/*
 * Call when a trial has ended on a full disk. If the room comes back once the trial's own files are gone, and the cache
 * has nothing to give, then each repeat would fill the disk again.
 */
static void explain_full_disk(const Instance *instance, Fault *fault)
{
    Job *job = instance->server.job;
    long long free_mb = instance->free_mb;
    CacheSize size;
    Fault ignored;

    reap_descendants();
    if (!folder_remove(instance->server.folder.text, &ignored) ||
        !folder_remove(instance->server.drivers.text, &ignored) ||
        !folder_remove(server_program_folder(&instance->server).text, &ignored) ||
        !restore_begin(&instance->copy, &ignored) || cache_disk_is_full(job->work) ||
        folder_free_mb(job->work) < free_mb - free_mb / 10 || !cache_trim(job->work, 0, &size, &ignored) ||
        size.before - size.after > (free_mb << 20) / 10)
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

/*
 * A failure is not the variant's if files were purged while it ran. Those that a server never writes show that, unless
 * the server is one that needs a sandbox.
 */
static bool check_failure(const Server *server, const char *data_set, Fault *fault)
{
    return check_data(data_set, fault) &&
           (job_is_sandboxed(server->job) || file_exists(JOIN(server->data.text, "PG_VERSION")) ||
            fault_set(fault, "files were removed from %s during a trial", data_set));
}

/* The replica has a copy of the same data, which for a standby is as good as a base backup. */
static bool open_replica(Instance *instance, Fault *fault)
{
    const Job *job = instance->server.job;

    if (!message_find(job->request, "replica", NULL))
        return true;
    instance->replica_job = job_part(job, job->request, "replica", job->instance + PROTOCOL_MAX_INSTANCES);
    if (!folder_make(instance->replica_job.scratch.text, fault) ||
        !server_prepare(&instance->replica, &instance->replica_job, fault))
        return false;
    instance->replica.primary = &instance->server;
    instance->replica.data = instance->replica_copy.live;
    return true;
}

bool instance_open(Instance *instance, Job *job, int copy, Fault *fault)
{
    const char *key = job_id_field(job, "data", fault);
    Server *server = &instance->server;

    *instance = (Instance){.step = "start"};
    instance->actions = (Actions){.server = server, .replica = &instance->replica};
    if (!key || !server_prepare(server, job, fault) || !instance_write_scripts(server, fault) ||
        !use_layout(instance, fault))
        return false;
    instance->data_set = cache_use(job->work, "data", key);
    Path lent = job_writable(job, JOIN("data", key));
    const char *apart = job_is_sandboxed(job) ? lent.text : NULL;

    instance->copy = restore_copy(instance->data_set.text, apart, copy);
    instance->replica_copy = restore_copy(instance->data_set.text, apart, copy + PROTOCOL_MAX_INSTANCES);
    server->data = instance->copy.live;
    return check_data(instance->data_set.text, fault) && open_replica(instance, fault);
}

static bool prewarm_is(const Instance *instance, const char *where)
{
    return strcmp(message_get(instance->server.job->request, "prewarm", "os"), where) == 0;
}

static bool furnish_copy(const Instance *instance, const DataCopy *copy, bool standby, Fault *fault)
{
    const char *data = copy->live.text;

    /* The system drops only those pages from its cache that the disk has. */
    if (prewarm_is(instance, "none"))
        restore_flush(data);
    return restore_set_cached(data, !prewarm_is(instance, "none"), fault) &&
           spare_wal_add(data, message_get_int(instance->server.job->request, "spare_wal_mb", 0), fault) &&
           (!standby || file_write(JOIN(data, "standby.signal"), "", 0, fault));
}

/* Data from a sandbox may have a folder where a file must go, or the other way round. That is the variant's failure. */
static bool prepare_copy(Instance *instance, const DataCopy *copy, bool standby, Fault *fault)
{
    const Job *job = instance->server.job;

    if (!restore_begin(copy, fault))
        return false;
    if (furnish_copy(instance, copy, standby, fault))
        return true;
    if (!job_is_sandboxed(job))
        return false;
    Path cause = path_format("error: %s\n", fault->text);

    instance->failure = "not-started";
    return file_write(instance->server.log.text, cause.text, strlen(cause.text), fault);
}

bool instance_restore(Instance *instance, Fault *fault)
{
    const Job *job = instance->server.job;
    bool standby = strcmp(message_get(job->request, "replica", ""), "standby") == 0;

    job_note(job, "restore");
    return prepare_copy(instance, &instance->copy, false, fault) &&
           (!instance->replica.job || prepare_copy(instance, &instance->replica_copy, standby, fault));
}

void instance_start(Instance *instance)
{
    Server *server = &instance->server;

    instance_await_link(instance);
    instance->free_mb = folder_free_mb(server->job->work);
    instance->replica.program = server->program;
    if (instance->failure || !server_start(server, NULL) ||
        (instance->replica.job && !server_start(&instance->replica, NULL))) {
        instance->failure = "not-started";
        return;
    }
    if (!actions_play(&instance->actions, "opening"))
        instance_check_exit(instance, instance->actions.status);
    else if (prewarm_is(instance, "buffers"))
        instance_check_exit(instance, server_run(server, server->client.text, instance->step = "prewarm",
                                                 ARGV("psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-c",
                                                      "CREATE EXTENSION IF NOT EXISTS pg_prewarm", "-c", prewarm_sql),
                                                 NULL, 3600));
    /* Beside a load, the probes would count these sessions. */
    if (!message_find(server->job->request, "timed", NULL))
        actions_close(&instance->actions);
}

static bool is_alive(Instance *instance)
{
    return server_is_alive(&instance->server) && (!instance->replica.job || server_is_alive(&instance->replica));
}

void instance_check_exit(Instance *instance, int status)
{
    /* After a backend's crash the postmaster needs a moment to exit. */
    for (int i = 0; status > 0 && i < 25 && is_alive(instance); i++)
        clock_sleep(0.02);
    if (!is_alive(instance))
        instance->failure = "crashed";
    else if (status != 0)
        instance->failure = status == PROCESS_RUNNING ? "hung" : "aborted";
}

static void attach_replica_log(Instance *instance)
{
    server_attach(&instance->replica, "replica_log", "server.log", 4096);
    message_add_all(&instance->server.job->result, &instance->replica_job.result);
    message_clear(&instance->replica_job.result);
}

bool instance_close(Instance *instance, Fault *fault)
{
    Server *server = &instance->server;

    if (server_has_crashed(server) || (instance->replica.job && server_has_crashed(&instance->replica)))
        instance->failure = "crashed";
    if (instance->replica.job)
        attach_replica_log(instance);
    /* Read before the stop, so that the log's last lines are about the trial. The data is restored, not recovered. */
    bool ok = server_report(server, instance->failure ? instance->failure : "ok", instance->step, fault) &&
              (!instance->failure || check_failure(server, instance->data_set.text, fault));
    bool full = !ok && job_disk_is_full(server->job, server->log.text);

    server_stop(&instance->replica);
    server_stop(server);
    actions_close(&instance->actions);
    buffer_clear(&instance->actions.asked.text);
    if (full)
        explain_full_disk(instance, fault);
    return ok && restore_end(&instance->copy, fault) && restore_end(&instance->replica_copy, fault);
}
