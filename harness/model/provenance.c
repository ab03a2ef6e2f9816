#include "harness/model/provenance.h"

#include <string.h>

void provenance_record(Experiment *experiment, const Provenance *provenance)
{
    Arena *arena = experiment->arena;
    Provenance *copy = ARENA_NEW(arena, Provenance, 1);

    *copy = (Provenance){.spec = arena_copy(arena, provenance->spec),
                         .key = arena_copy(arena, provenance->key),
                         .value = arena_copy(arena, provenance->value),
                         .version = arena_copy(arena, provenance->version),
                         .title = arena_copy(arena, provenance->title),
                         .tree = arena_copy(arena, provenance->tree),
                         .patched = provenance->patched};
    g_ptr_array_add(experiment->provenances, copy);
}

const Provenance *provenance_find(const Experiment *experiment, const VariantSpec *spec)
{
    EACH (Provenance, provenance, experiment->provenances) {
        if (g_strcmp0(provenance->spec, spec->name) == 0)
            return provenance;
    }
    return NULL;
}

const char *provenance_describe(Arena *arena, const Provenance *provenance)
{
    const char *version = provenance->version, *title = provenance->title;

    if (strcmp(provenance->key, "commitfest") != 0)
        return title;
    return arena_printf(arena, "commitfest entry %s%s%s%s", provenance->value, *version ? " " : "", version,
                        *title ? arena_printf(arena, " (\"%s\")", title) : "");
}
