#include "harness/model/uncompiled.h"

#include <string.h>

void uncompiled_record(Experiment *experiment, const Uncompiled *uncompiled)
{
    Uncompiled *copy = ARENA_NEW(experiment->arena, Uncompiled, 1);

    *copy = *uncompiled;
    copy->host = arena_copy(experiment->arena, uncompiled->host);
    copy->cause = arena_copy(experiment->arena, uncompiled->cause);
    g_ptr_array_remove(experiment->uncompiled, (void *)uncompiled_find(experiment, copy->host, copy->variant));
    g_ptr_array_add(experiment->uncompiled, copy);
}

const Uncompiled *uncompiled_find(const Experiment *experiment, const char *host, int variant)
{
    EACH (Uncompiled, uncompiled, experiment->uncompiled) {
        if (uncompiled->variant == variant && strcmp(uncompiled->host, host) == 0)
            return uncompiled;
    }
    return NULL;
}
