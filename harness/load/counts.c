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

/* Samples from before the first client connected, or after the last one left, say nothing. */
Trial counts_add_waits(Arena *arena, Trial *trial, const char *text)
{
    /* The first sample is taken before the load runs. */
    const char *first = strstr(text, "\nsample");
    g_auto(GStrv) lines = g_strsplit(first ? first + strlen("\nsample") : text, "\n", -1);
    Trial sums = counts_read(arena, "");
    double samples = 0;

    for (char **line = lines; *line && line[1]; line++) {
        if (g_str_has_prefix(*line, "sample ") && strstr(*line, WAIT_PREFIX)) {
            counts_add(&sums, *line);
            samples++;
        }
    }
    for (guint i = 0; i < sums.probes->len; i++) {
        const Probe *sum = &g_array_index(sums.probes, Probe, i);

        if (g_str_has_prefix(sum->name, WAIT_PREFIX))
            trial_add_probe(trial, sum->name, sum->value / samples);
    }
    if (samples > 0)
        trial_add_probe(trial, "samples", samples);
    return sums;
}
