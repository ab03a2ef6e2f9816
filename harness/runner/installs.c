#include "harness/runner/installs.h"

#include <string.h>

#include "harness/base/text.h"

static const Variant *find_variant(Arena *arena, const Experiment *experiment, const char *name, GError **error)
{
    const Variant *variant = named_find(experiment->variants, name);
    GPtrArray *names = arena_list(arena);

    EACH (Variant, other, experiment->variants)
        g_ptr_array_add(names, (void *)other->name);
    if (!variant)
        error_set(error, ERROR_INPUT, "experiment %s has no variant \"%s\"\ndetail: It has %s.", experiment->id, name,
                  arena_take(arena, text_join(names, ", ")));
    return variant;
}

GPtrArray *installs_find(Arena *arena, const Experiment *experiment, const char *name, GError **error)
{
    const Variant *variant = find_variant(arena, experiment, name, error);
    GPtrArray *places = arena_list(arena);

    if (!variant)
        return NULL;
    EACH (Build, build, experiment_is_foreign(experiment) ? NULL : experiment->builds) {
        const Machine *machine = list_at(experiment->machines, build->machine);
        const char *path =
            !variant_has_tree(variant->spec) && !variant->spec->extensions->len
                ? variant->spec->installed
                : arena_printf(arena, "%s/installs/%s", machine_fact(machine, "work"), or_empty(build->key));

        if (build->variant == variant->index && build->key &&
            (strcmp(machine->address, "local") != 0 || g_file_test(path, G_FILE_TEST_IS_DIR)))
            pairs_set(arena, places, machine->address, path);
    }
    if (places->len)
        return places;
    error_set(error, ERROR_FAILED,
              "there is no build of \"%s\" here\ndetail: It was never built, or has left the cache.\nhint: To build it "
              "again, run the matrix that \"pgjoust show %s\" prints.",
              name, experiment->id);
    return NULL;
}
