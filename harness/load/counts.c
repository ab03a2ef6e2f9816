#include "harness/load/counts.h"

#include <string.h>

#include "harness/base/units.h"

void counts_add(Trial *counts, const char *text)
{
    GArray *sums = counts->probes;
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);

    for (char **word = words; *word; word++) {
        char *equals = strrchr(*word, '=');
        Probe probe;
        guint i = 0;

        if (!equals || !parse_number(equals + 1, &probe.value))
            continue;
        *equals = '\0';
        probe.name = g_intern_string(*word);
        while (i < sums->len && g_array_index(sums, Probe, i).name != probe.name)
            i++;
        if (i < sums->len)
            g_array_index(sums, Probe, i).value += probe.value;
        else
            g_array_append_val(sums, probe);
    }
}

Trial counts_read(Arena *arena, const char *text)
{
    Trial counters = {.probes =
                          arena_own(arena, g_array_new(FALSE, FALSE, sizeof(Probe)), (GDestroyNotify)g_array_unref)};

    counts_add(&counters, text);
    return counters;
}
