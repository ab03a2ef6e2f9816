/* Looking after a host outside any experiment. */
#pragma once

#include "harness/client/client.h"
#include "harness/store/store.h"

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_BAD } Health;

typedef struct {
    const char *check;
    Health health;
    const char *found;
    const char *remedy; /* NULL if it is ok */
} Diagnosis;

/* Diagnoses from an agent's facts, in the arena. */
GPtrArray *doctor_diagnose(Arena *arena, const GPtrArray *facts);

/* A Machine for each host, without an agent: with the facts of its last experiment, if any, and of this machine. */
GPtrArray *doctor_known_machines(Arena *arena, Store *store, const Matrix *matrix, GError **error);

/* Waits for the host's lock, and trims its cache to so many bytes. Gives the bytes that this freed. */
bool doctor_trim(Client *client, double limit, double *freed, GError **error);
