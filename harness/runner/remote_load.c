/*
 * A trial whose load runs on another host. The server's agent starts the server on a TCP port, and waits for two
 * signals. Before each, the driver's agent runs pgbench: to warm up, and then to measure.
 */
#include "harness/runner/run.h"

#include <string.h>
#include <sys/random.h>

#include "harness/load/sql_text.h"

#define SERVING "serving "
#define WATCHING "watching"

bool remote_load_connect(Worker *worker, GError **error)
{
    const Host *host = list_length(worker->queue->host->drivers) ? list_at(worker->queue->host->drivers, 0) : NULL;

    if (!host)
        return true;
    g_autofree char *owner = g_strdup_printf("experiment %s, for its driver", worker->run->experiment->id);
    g_autofree char *token = g_strconcat(worker->token, "-driver", NULL);
    Worker *driver = worker->driver = g_new0(Worker, 1);

    *driver = (Worker){
        worker->run, worker->queue, {host, list_at(host->urls, 0), "driver", worker->run->notifier}, .supplied = true};
    if (!(driver->client = client_connect(&driver->options, error)))
        return false;
    if (facts_number(client_facts(driver->client), "revision") < PROTOCOL_REVISION)
        return error_set(error, ERROR_FAILED,
                         "the driver's agent is from an earlier release\nhint: Upgrade "
                         "pgjoust-agent there to the one that came with this pgjoust.");
    return client_lock(driver->client, owner, token, error);
}

void remote_load_close(Worker *worker)
{
    if (worker->driver)
        client_close(worker->driver->client);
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

/* A message is read from its start, so these fields beat the trial's own. */
static bool drive(Worker *worker, const Message *head, const Message *request, const char *phase, const char *doing,
                  Message *result, GError **error)
{
    g_auto(Message) own = {0};

    message_add(&own, "phase", phase);
    message_add_all(&own, head);
    message_add_all(&own, request);
    message_clear(result);
    return worker_job(worker->driver, "drive", &own, doing, result, error);
}

static bool make_head(Worker *worker, const Message *request, Message *head, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const Variant *client = NULL;

    EACH (Variant, variant, experiment->variants) {
        const Build *build = worker->builds[variant->index];

        if (!client && build && g_strcmp0(build->key, message_get(request, "client", "")) == 0)
            client = variant;
    }
    g_autofree char *key = prepare_driver_build(worker->driver, client, error);

    message_add(head, "server", key);
    message_add(head, "client", key);
    return key != NULL;
}

static bool is_ok(const Message *result)
{
    return strcmp(message_get(result, "status", "ok"), "ok") == 0;
}

bool remote_load_run(Worker *worker, const char *id, const Message *request, const char *doing, Message *result,
                     GError **error)
{
    const char *address = worker->queue->host->address;
    g_autoptr(Arena) arena = arena_new();
    g_auto(Message) serve = {0}, head = {0}, load = {0}, served = {0};
    const char *password = arena_take(arena, new_password(error));

    if (!password || !make_head(worker, request, &head, error))
        return false;
    g_autoptr(GString) opening = g_string_append_c(g_string_new("sql"), '\0');

    g_string_append_printf(opening, "ALTER ROLE postgres PASSWORD %s", sql_literal(arena, password));
    message_add_all(&serve, request);
    message_add(&serve, "listen", address ? address : "*");
    message_add_bytes(&serve, "opening", opening->str, opening->len);
    const char *note = arena_take(arena, client_advance_job(worker->client, id, "trial", &serve, NULL, SERVING, error));

    if (note && *note) {
        message_add(&head, "connection",
                    arena_printf(arena, "PGHOST=%s", address ? address : machine_fact(worker->machine, "hostname")));
        message_add(&head, "connection", arena_printf(arena, "PGPORT=%s", note + strlen(SERVING)));
        message_add(&head, "connection", arena_printf(arena, "PGPASSWORD=%s", password));
        if (!drive(worker, &head, request, "warmup", doing, &load, error) ||
            !arena_take(arena, client_advance_job(worker->client, id, NULL, NULL, note, WATCHING, error)) ||
            (is_ok(&load) && !drive(worker, &head, request, "measure", doing, &load, error)))
            return false;
        note = arena_take(arena, client_advance_job(worker->client, id, NULL, NULL, WATCHING, NULL, error));
    }
    if (!note || !client_run_job(worker->client, id, "trial", &serve, doing, &served, error))
        return false;
    /* What befell the server explains what befell its load. */
    message_add(result, "status", message_get(is_ok(&served) ? &load : &served, "status", "not-started"));
    message_add_all(result, &load);
    message_add_all(result, &served);
    return true;
}
