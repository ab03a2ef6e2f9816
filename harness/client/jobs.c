#include "harness/client/jobs.h"

#include <string.h>

static Message encode(const JobOrder *order)
{
    Message message = {0};

    record_encode(&JobOptions_spec, &order->options, &message);
    record_encode(job_specs[order->kind].request, order->request, &message);
    return message;
}

bool client_read_result(Arena *arena, JobKind kind, const Message *message, void *result, GError **error)
{
    const RecordSpec *spec = job_specs[kind].result;
    Fault fault;

    memset(result, 0, spec->size);
    return record_decode(spec, message, result, arena_own(arena, g_new0(Pool, 1), pool_free), &fault) ||
           error_set(error, ERROR_FAILED, "the agent's result is malformed: %s", fault.text);
}

bool client_job(Client *client, Arena *arena, const JobOrder *order, void *result, GError **error)
{
    const char *kind = job_specs[order->kind].name;
    const char *id = order->id ? order->id : arena_printf(arena, "%s-%08x%08x", kind, g_random_int(), g_random_int());
    g_auto(Message) request = encode(order), reply = {0};

    return client_run_job(client, id, kind, &request, order->doing, &reply, error) &&
           (order->id || client_forget_job(client, id, error)) &&
           client_read_result(arena, order->kind, &reply, result, error);
}

char *client_begin_job(Client *client, const JobOrder *order, const char *until, GError **error)
{
    g_auto(Message) request = encode(order);

    return client_advance_job(client, order->id, job_specs[order->kind].name, &request, NULL, until, error);
}
