/*
 * A block whose load runs on another host. The server's agent plays it with served work, which waits for a signal in
 * each phase. Before each signal, the driver's agent plays that phase as a block whose instance is remote.
 */
#include "harness/runner/run.h"

#include <string.h>
#include <sys/random.h>

#include "harness/load/sql_text.h"

bool remote_load_connect(Worker *worker, GError **error)
{
    const Host *host = list_length(worker->queue->host->drivers) ? list_at(worker->queue->host->drivers, 0) : NULL;

    if (!host)
        return true;
    g_autofree char *owner = g_strdup_printf("experiment %s, for its driver", worker->run->experiment->id);
    g_autofree char *token = g_strconcat(worker->token, "-driver", NULL);
    Worker *driver = worker->driver = g_new0(Worker, 1);

    *driver = (Worker){.run = worker->run,
                       .queue = worker->queue,
                       .options = {host, list_at(host->urls, 0), "driver", worker->run->notifier},
                       .supplied = true};
    driver->client = client_connect(&driver->options, error);
    return driver->client && client_lock(driver->client, owner, token, error);
}

void remote_load_close(Worker *worker)
{
    if (worker->driver) {
        client_close(worker->driver->client);
        g_free(worker->driver->libraries);
    }
    g_clear_pointer(&worker->driver, g_free);
}

static char *new_password(GError **error)
{
    guchar secret[24];

    if (getentropy(secret, sizeof secret) == 0)
        return g_base64_encode(secret, sizeof secret);
    error_set(error, ERROR_FAILED, "could not make a password for the server");
    return NULL;
}

/* The key, on the driver's host, of the build whose programs the side runs. */
static const char *build_client(Worker *worker, Arena *arena, const SideRequest *side, GError **error)
{
    const Variant *client = NULL;

    EACH (Variant, variant, worker->run->experiment->variants) {
        const Build *build = worker->builds[variant->index];

        if (!client && build && g_strcmp0(build->key, side->common.client) == 0)
            client = variant;
    }
    return arena_take(arena, prepare_driver_build(worker->driver, client, error));
}

/* The side without its drivers. Its server takes connections from the driver's host, with this password. */
static SideRequest *serving_side(Arena *arena, const SideRequest *whole, const char *address, const char *password)
{
    const char *sql = arena_printf(arena, "ALTER ROLE postgres PASSWORD %s", sql_literal(arena, password));
    SideRequest *side = ARENA_NEW(arena, SideRequest, 1);

    /* The matrix's check leaves only workloads that have no actions. */
    g_assert(!whole->actions.count);
    *side = *whole;
    side->work = "served";
    side->drivers.count = 0;
    side->common.listen = address ? address : "*";
    side->actions.items = ARENA_NEW(arena, ActionRequest, 1);
    side->actions.items[side->actions.count++] =
        (ActionRequest){.list = LIST_OPENING, .verb = VERB_SQL, .words = texts_of(arena_list_of(arena, sql))};
    return side;
}

/* Plays one phase on the driver's host. `side` has the build and the connection there. */
static bool drive(Worker *worker, Arena *arena, const JobOrder *order, SideRequest *side, const char *phase,
                  SideResult *load, GError **error)
{
    const char *const steps[] = {"restore", "start", "connect", phase, "stop"};
    BlockRequest request = *(const BlockRequest *)order->request;
    BlockResult result;

    request.steps = (Texts){.items = steps, .count = G_N_ELEMENTS(steps)};
    request.sides.items = side;
    if (!worker_job(worker->driver, arena, JOB_BLOCK, &request, order->doing, &result, error))
        return false;
    if (result.sides.count != 1)
        return error_set(error, ERROR_FAILED, "the result of the driver's agent lacks its load");
    *load = result.sides.items[0];
    return true;
}

/* A failure of the server is the cause of the driver's, and so is the one to report. */
static void add_load(SideResult *served, const SideResult *load)
{
    if (served->status == RUN_OK)
        served->status = load->status;
    if (load->logs.output || load->logs.errors) {
        served->logs.output = load->logs.output;
        served->logs.errors = load->logs.errors;
    }
    served->latencies = load->latencies;
    served->driver_cpu_us = load->driver_cpu_us;
    served->background = load->background;
}

bool remote_load_run(Worker *worker, Arena *arena, const JobOrder *order, BlockResult *result, GError **error)
{
    BlockRequest request = *(const BlockRequest *)order->request;
    const SideRequest *whole = request.sides.items;
    const char *address = worker->queue->host->address, *password = arena_take(arena, new_password(error));
    const char *client = password ? build_client(worker, arena, whole, error) : NULL;
    SideResult load = {.status = RUN_NOT_STARTED};
    JobOrder serving = *order;

    if (!client)
        return false;
    request.sides.items = serving_side(arena, whole, address, password);
    serving.request = &request;
    const char *note = arena_take(arena, client_begin_job(worker->client, &serving, PROTOCOL_SERVING, error));

    if (note && *note) {
        const char *const connection[] = {
            arena_printf(arena, "PGHOST=%s", address ? address : machine_fact(worker->machine, "hostname")),
            arena_printf(arena, "PGPORT=%s", note + strlen(PROTOCOL_SERVING)),
            arena_printf(arena, "PGPASSWORD=%s", password)};
        SideRequest side = {.common = {.server = client,
                                       .client = client,
                                       .connections = whole->common.connections,
                                       .driver_prefix = whole->common.driver_prefix,
                                       .client_env = {.items = connection, .count = G_N_ELEMENTS(connection)},
                                       .limit = whole->common.limit},
                            .instances = {.items = &(InstanceRequest){.role = ROLE_REMOTE}, .count = 1},
                            .scripts = whole->scripts,
                            .work = whole->work,
                            .drivers = {.items = whole->drivers.items, .count = whole->drivers.count}};

        load.status = RUN_OK;
        if (!drive(worker, arena, order, &side, "warmup", &load, error) ||
            !arena_take(arena,
                        client_advance_job(worker->client, order->id, NULL, NULL, note, PROTOCOL_WATCHING, error)) ||
            (load.status == RUN_OK && !drive(worker, arena, order, &side, "measure", &load, error)))
            return false;
        note = arena_take(arena,
                          client_advance_job(worker->client, order->id, NULL, NULL, PROTOCOL_WATCHING, NULL, error));
    }
    if (!note || !client_job(worker->client, arena, &serving, result, error))
        return false;
    if (result->sides.count)
        add_load(result->sides.items, &load);
    return true;
}
