/* Jobs by their records in protocol/jobs.h. A result's texts and lists live in the arena. */
#pragma once

#include "harness/client/client.h"
#include "harness/protocol/jobs.h"

typedef struct {
    JobKind kind;
    const char *id; /* NULL for a job whose result nobody needs after this session */
    JobOptions options;
    const void *request;
    const char *doing; /* names it in status notices */
} JobOrder;

/* Runs a job to its end, as client_run_job() does. The agent keeps a result that has an id. */
bool client_job(Client *client, Arena *arena, const JobOrder *order, void *result, GError **error);

/* Starts a job that has an id, and returns as client_advance_job() does. */
char *client_begin_job(Client *client, const JobOrder *order, const char *until, GError **error);

bool client_read_result(Arena *arena, JobKind kind, const Message *message, void *result, GError **error);
