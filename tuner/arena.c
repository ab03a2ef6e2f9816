/* One allocation for each request, so that the sanitizers still see every overrun. */
#include "tuner/arena.h"

#include <stdint.h>
#include <stdlib.h>

struct TunerArena {
    TunerArena *next;
    max_align_t data[];
};

void *tuner_alloc(TunerArena **arena, size_t count, size_t size)
{
    TunerArena *block = count < SIZE_MAX / 2 / size ? calloc(1, sizeof(*block) + count * size) : NULL;

    if (!block)
        abort();
    block->next = *arena;
    *arena = block;
    return block->data;
}

void tuner_arena_free(TunerArena *arena)
{
    while (arena) {
        TunerArena *next = arena->next;

        free(arena);
        arena = next;
    }
}
