#include "harness/agent/measure/side.h"

#include <assert.h>
#include <signal.h>
#include <string.h>

#include "harness/agent/build/layout.h"
#include "harness/agent/os/reap.h"
#include "harness/agent/session/cache.h"

#define USUAL_LINK_SECONDS 60
#define PREWARM_SECONDS 3600

static const char prewarm_sql[] = "SELECT sum(pg_prewarm(oid)) FROM pg_class "
                                  "WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm', 't')";

/* The instances that run on this host. */
static size_t local_count(const Side *side)
{
    return side->instances[0].role == ROLE_REMOTE ? 0 : side->instance_count;
}

static bool write_scripts(const Side *side, Fault *fault)
{
    Texts scripts = side->request->scripts;

    for (size_t i = 0; i < scripts.count; i++) {
        Path path = path_format("%s/script-%zu.sql", side->primary->drivers.text, i + 1);

        if (!file_write(path.text, scripts.items[i], strlen(scripts.items[i]), fault))
            return false;
    }
    return true;
}

/* The server finds the rest of its install from its own path. */
static bool use_layout(Side *side, Fault *fault)
{
    Server *server = side->primary;
    const char *install = server->install.text;
    Path copy = server_writable(server, "layout"), log = path_format("%s/link.log", server->folder.text);
    bool linked = true;

    if (side->request->layout == LAYOUT_NONE)
        return true;
    job_note(side->job, "link");
    server->program = path_format("%s/bin/postgres", copy.text);
    if (!folder_make(JOIN(copy.text, "bin"), fault))
        return false;
    for (const char *const *folder = ARGV("lib", "share"); *folder; folder++) {
        if (!folder_alias(JOIN(install, *folder), JOIN(copy.text, *folder), fault))
            return false;
    }
    /* The command that links is the variant's own. */
    Confinement sandbox = server_confinement(server, JOIN(copy.text, "bin"));

    if (side->request->layout == LAYOUT_PADDED)
        side->linker = layout_start_padded(&sandbox, install, side->block->seed, server->program.text, log.text);
    else
        linked = layout_link_shuffled(&sandbox, install, side->block->seed, server->program.text, log.text);
    sandbox_clear(&sandbox);
    if (linked || !side->job->options.sandboxed)
        return linked || fault_set(fault, "could not link a layout: %s", file_first_line(log.text).text);
    /* The build has linked one, so this variant's command chooses when to fail. Its server then does not start. */
    return folder_make_empty(JOIN(copy.text, "bin"), fault);
}

static bool restore(Side *side, Instance *instance, Fault *fault)
{
    if (!instance_check_data(instance, fault) || !restore_begin(&instance->copy, fault))
        return false;
    if (instance_furnish(instance, side->request, fault))
        return true;
    if (!side->job->options.sandboxed || fault->code == FAULT_HOPELESS)
        return false;
    Path cause = path_format("error: %s\n", fault->text);

    side->result->status = RUN_NOT_STARTED;
    return file_write(side->primary->log.text, cause.text, strlen(cause.text), fault);
}

static bool check_inputs(const Side *side, Fault *fault)
{
    for (size_t i = 0; i < side->request->actions.count; i++) {
        const char *blob = side->request->actions.items[i].input;

        if (blob && !cache_check_blob(side->job->work, blob, fault))
            return false;
    }
    return true;
}

bool side_open(Side *side, size_t number, int copy, Fault *fault)
{
    const SideRequest *request = side->request;

    assert(!side->opened);
    if (request->instances.count < 1 || request->instances.count > SIDE_MOST_INSTANCES)
        return fault_set_code(fault, FAULT_HOPELESS, "a side needs a primary, and may have one replica");
    side->opened = true;
    side->instance_count = request->instances.count;
    side->primary = &side->instances[0].server;
    side->actions = (Actions){.request = request,
                              .result = side->result,
                              .server = side->primary,
                              .replica = &side->instances[1].server,
                              .in_suite = side->block->later_rows.count > 0};
    if (!check_inputs(side, fault))
        return false;
    if (side->inherited) {
        side->primary->request = &request->common;
        side->step = "start";
        if (request->layout == LAYOUT_PADDED)
            side_add_probe(side, "padded", !side->unpadded);
        return true;
    }
    for (size_t i = 0; i < side->instance_count; i++) {
        if (!instance_open(&side->instances[i], side->job, request, &request->instances.items[i],
                           copy + (int)i * PROTOCOL_MAX_SIDES, path_format("%zu-%zu", number, i).text, fault))
            return false;
        side->instances[i].server.primary = i ? side->primary : NULL;
    }
    side->step = local_count(side) ? "start" : NULL;
    side->primary->terse = side->block->sides.count > 1;
    if (!write_scripts(side, fault) || !use_layout(side, fault))
        return false;
    job_note(side->job, "restore");
    for (size_t i = 0; i < local_count(side); i++) {
        if (!restore(side, &side->instances[i], fault))
            return false;
    }
    return true;
}

void side_add_probe(Side *side, const char *name, long long value)
{
    SideResult *result = side->result;
    ProbeResult *probes = pool_new(side->job->pool, (result->probes.count + 1) * sizeof *probes);

    for (size_t i = 0; i < result->probes.count; i++)
        probes[i] = result->probes.items[i];
    probes[result->probes.count++] = (ProbeResult){.name = name, .value = value};
    result->probes.items = probes;
}

void side_await_link(Side *side)
{
    long long limit = side->request->link_limit ? side->request->link_limit : USUAL_LINK_SECONDS;

    if (!side->linker)
        return;
    bool padded = side->linker > 0 && process_finish(side->linker, (double)limit) == 0;

    if (!padded && side->linker > 0)
        kill(-side->linker, SIGKILL);
    side->linker = 0;
    side->unpadded = !padded;
    side_add_probe(side, "padded", padded);
    if (!padded)
        side->primary->program = path_format("%s/bin/postgres", side->primary->install.text);
}

void side_start(Side *side)
{
    side_await_link(side);
    side->free_mb = folder_free_mb(side->job->work);
    for (size_t i = 0; !side->inherited && side->result->status == RUN_OK && i < local_count(side); i++) {
        side->instances[i].server.program = side->primary->program;
        if (!server_start(&side->instances[i].server, NULL))
            side->result->status = RUN_NOT_STARTED;
    }
}

void side_play_opening(Side *side)
{
    Server *primary = side->primary;

    if (side->result->status != RUN_OK || !local_count(side))
        return;
    if (!actions_play(&side->actions, LIST_OPENING)) {
        side_check_exit(side, side->actions.status);
    } else if (side->request->cached == CACHED_IN_BUFFERS) {
        side->step = "prewarm";
        side_check_exit(side, server_run(primary, primary->client.text, side->step,
                                         ARGV("psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-c",
                                              "CREATE EXTENSION IF NOT EXISTS pg_prewarm", "-c", prewarm_sql),
                                         NULL, PREWARM_SECONDS));
    }
    /* Beside a driver's load, the instruments would count these sessions. */
    if (!actions_next(&side->actions, LIST_TIMED, NULL))
        actions_close(&side->actions);
}

static bool is_alive(Side *side)
{
    for (size_t i = 0; i < local_count(side); i++) {
        if (!server_is_alive(&side->instances[i].server))
            return false;
    }
    return true;
}

bool side_check_exit(Side *side, int status)
{
    /* After a backend's crash the postmaster needs a moment to exit. */
    for (int i = 0; status > 0 && i < 25 && local_count(side) && is_alive(side); i++)
        clock_sleep(0.02);
    if (!is_alive(side))
        side->result->status = RUN_CRASHED;
    else if (status != 0)
        side->result->status = status == PROCESS_RUNNING ? RUN_HUNG : RUN_ABORTED;
    return side->result->status == RUN_OK;
}

/*
 * Call when a trial has ended on a full disk. If the room comes back once the trial's own files are gone, and the cache
 * has nothing to give, then each repeat would fill the disk again.
 */
static void explain_full_disk(const Side *side, Fault *fault)
{
    const Server *server = side->primary;
    const char *work = side->job->work;
    long long free_mb = side->free_mb;
    CacheSize size;
    Fault ignored;

    reap_descendants();
    if (!folder_remove(server->folder.text, &ignored) || !folder_remove(server->drivers.text, &ignored) ||
        !folder_remove(server_program_folder(server).text, &ignored) ||
        !restore_begin(&side->instances[0].copy, &ignored) || cache_disk_is_full(work) ||
        folder_free_mb(work) < free_mb - free_mb / 10 || !cache_trim(work, 0, &size, &ignored) ||
        size.before - size.after > (free_mb << 20) / 10)
        return;
    fault_set_code(fault, FAULT_TRIAL_FILLS_DISK,
                   "one trial wrote more than the %lld MB that were free, and the disk of %s is full", free_mb, work);
}

/*
 * A failure is not the variant's if files were purged while it ran. Those that a server never writes show that, unless
 * the server is one that needs a sandbox.
 */
static bool check_purge(const Side *side, Fault *fault)
{
    const Instance *primary = &side->instances[0];

    return instance_check_data(primary, fault) &&
           (side->job->options.sandboxed || file_exists(JOIN(primary->server.data.text, "PG_VERSION")) ||
            fault_set(fault, "files were removed from %s during a trial", path_parent(primary->copy.master.text).text));
}

/* What the executions gave is dropped with a side that fails here, so that none of them is taken for the cause. */
static void play_closing(Side *side)
{
    if (side->result->status != RUN_OK || actions_play(&side->actions, LIST_CLOSING))
        return;
    side_check_exit(side, side->actions.status);
    side->result->first = side->result->counted = NULL;
}

bool side_close(Side *side, Fault *fault)
{
    SideResult *result = side->result;

    assert(side->opened && !side->closed && !side->held.count);
    play_closing(side);
    side->closed = true;
    for (size_t i = 0; i < local_count(side); i++) {
        if (server_has_crashed(&side->instances[i].server))
            result->status = RUN_CRASHED;
        if (i > 0)
            result->logs.replica_log = server_read(&side->instances[i].server, "server.log", 4096);
    }
    /* Read before the stop, so that the log's last lines are about the trial. The data is restored, not recovered. */
    bool failed = result->status != RUN_OK;
    bool has_logs = local_count(side) || side->step; /* a remote instance has none until its driver has run */
    bool ok = (!has_logs || server_report(side->primary, failed, side->step, &result->logs, fault)) &&
              (!failed || !local_count(side) || check_purge(side, fault));
    bool full = !ok && local_count(side) && job_disk_is_full(side->job, side->primary->log.text);
    bool hands_on = side->heir && ok && !failed && !result->writes && side->instance_count == 1;

    for (size_t i = hands_on ? 0 : local_count(side); i-- > 0;)
        server_stop(&side->instances[i].server);
    actions_close(&side->actions);
    buffer_clear(&side->actions.asked.text);
    if (hands_on) {
        side->heir->instances[0] = side->instances[0];
        side->heir->inherited = true;
        side->heir->unpadded = side->unpadded;
        return true;
    }
    if (full)
        explain_full_disk(side, fault);
    for (size_t i = 0; ok && i < local_count(side); i++)
        ok = restore_end(&side->instances[i].copy, fault);
    return ok;
}

bool side_abandon(Side *side, Fault *fault)
{
    assert(side->inherited && !side->opened);
    server_stop(&side->instances[0].server);
    return restore_end(&side->instances[0].copy, fault);
}
