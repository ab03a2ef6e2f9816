/* Internal: memory that is freed all at once. An arena starts as NULL. */
#pragma once

#include <stddef.h>

typedef struct TunerArena TunerArena;

/* Zeroed. Aborts when memory runs out. */
void *tuner_alloc(TunerArena **arena, size_t count, size_t size);

#define TUNER_NEW(arena, type, count) ((type *)tuner_alloc((arena), (size_t)(count), sizeof(type)))

void tuner_arena_free(TunerArena *arena);
