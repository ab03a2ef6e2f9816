#include "harness/model/origin.h"

#include <string.h>

enum { VARIANT, KEY, VALUE, VERSION, FORM, TITLE, N_LINES };

void origin_record(Experiment *experiment, const char *variant, const Origin *origin)
{
    g_autofree char *detail = g_strjoin("\n", variant, origin->key, origin->value, origin->version,
                                        origin->patched ? "patch" : "revision", origin->title, NULL);

    experiment_add_decision(experiment, "", DECISION_CHANGE, detail);
}

const Origin *origin_find(Arena *arena, const Experiment *experiment, const char *variant)
{
    EACH (Decision, decision, experiment->decisions) {
        if (decision->kind != DECISION_CHANGE)
            continue;
        char **lines = arena_own(arena, g_strsplit(decision->detail, "\n", N_LINES), (GDestroyNotify)g_strfreev);

        if (g_strv_length(lines) < N_LINES || strcmp(lines[VARIANT], variant) != 0)
            continue;
        Origin *origin = ARENA_NEW(arena, Origin, 1);

        *origin = (Origin){lines[KEY], lines[VALUE], lines[VERSION], lines[TITLE], strcmp(lines[FORM], "patch") == 0};
        return origin;
    }
    return NULL;
}

const char *origin_describe(Arena *arena, const Origin *origin)
{
    if (strcmp(origin->key, "commitfest") != 0)
        return origin->title;
    return arena_printf(arena, "commitfest entry %s%s%s%s", origin->value, *origin->version ? " " : "", origin->version,
                        *origin->title ? arena_printf(arena, " (\"%s\")", origin->title) : "");
}
