/* Looking after a host outside any experiment. */
#pragma once

#include "harness/client/client.h"

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_BAD } Health;

typedef struct {
    const char *check;
    Health health;
    const char *found;
    const char *remedy; /* NULL if it is ok */
} Diagnosis;

/* Diagnoses from an agent's facts, in the arena. */
GPtrArray *doctor_diagnose(Arena *arena, const GPtrArray *facts);

/* Waits for the host's lock, and trims its cache to so many bytes. Gives the bytes that this freed. */
bool doctor_trim(Client *client, double limit, double *freed, GError **error);
