#include "harness/report/section/words.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define WIDEST_NAME 11

Label words_value(double value)
{
    return format_fixed(value, value > 0 && isfinite(value) ? (int)CLAMP(3 - floor(log10(value)), 0, 9) : 0, "");
}

Label words_count(gint64 count)
{
    return format_fixed((double)count, 0, "");
}

Label words_percent(double fraction)
{
    return format_fixed(100 * fabs(fraction), 1, "%");
}

Label words_bound(double fraction)
{
    return words_percent(ceil(1000 * fraction - 1e-9) / 1000);
}

Label words_change(const Report *report, double change)
{
    return change_text(change, report->ratio);
}

const char *words_interval(const Report *report, StatsInterval interval)
{
    return change_bounds(report->arena, interval, report->ratio);
}

const char *words_machine(Arena *arena, const Machine *machine)
{
    g_autoptr(GRegex) frills = g_regex_new("\\((R|TM)\\)| (CPU|Processor)\\b| +(?= )", 0, 0, NULL);
    g_autofree char *model = text_printable(machine_fact(machine, "cpu_model"));
    GString *text = g_string_new(arena_take(arena, g_regex_replace_literal(frills, model, -1, 0, "", 0, NULL)));
    const char *const counts[][2] = {{"sockets", "socket"}, {"threads", "thread"}};

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        int count = (int)facts_number(machine->facts, counts[i][0]);

        if (count > 0)
            g_string_append_printf(text, ", %d %s%s", count, counts[i][1], plural(count));
    }
    return arena_take(arena, g_string_free(text, FALSE));
}

const char *words_list(Arena *arena, const GPtrArray *texts)
{
    GString *text = g_string_new(NULL);

    for (int i = 0; i < list_length(texts); i++) {
        if (i > 0)
            g_string_append(text, i + 1 < list_length(texts) ? ", " : " and ");
        g_string_append(text, list_at(texts, i));
    }
    return arena_take(arena, g_string_free(text, FALSE));
}

const char *words_file(Arena *arena, const InputFile *file)
{
    return arena_take(arena, g_path_get_basename(file->path));
}

const char *words_column(const Variant *variant, const char *fallback)
{
    return strlen(variant->name) <= WIDEST_NAME ? variant->name : fallback;
}
