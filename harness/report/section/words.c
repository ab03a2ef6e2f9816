#include "harness/report/section/words.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define WIDEST_NAME 11

static Label fixed(double value, int decimals, const char *suffix)
{
    Label label;

    g_snprintf(label.text, sizeof label.text, fabs(value) < 1e12 ? "%.*f%s" : "%.*e%s", decimals, value, suffix);
    return isfinite(value) ? label : (Label){"-"};
}

Label words_value(double value)
{
    return fixed(value, value > 0 && isfinite(value) ? (int)CLAMP(3 - floor(log10(value)), 0, 9) : 0, "");
}

Label words_count(gint64 count)
{
    return fixed((double)count, 0, "");
}

Label words_percent(double fraction)
{
    return fixed(100 * fabs(fraction), 1, "%");
}

Label words_bound(double fraction)
{
    return words_percent(ceil(1000 * fraction - 1e-9) / 1000);
}

Label words_change(const Report *report, double change)
{
    if (isnan(change))
        return (Label){"-"};
    return report->ratio ? fixed(1 + change, 3, "") : format_change(change);
}

const char *words_interval(const Report *report, StatsInterval interval)
{
    if (isnan(interval.low) || isnan(interval.high))
        return "-";
    return arena_printf(report->arena, "%s .. %s", words_change(report, interval.low).text,
                        interval.high > 1000 ? "inf" : words_change(report, interval.high).text);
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

const char *words_point(Arena *arena, const Tuning *tuning, int point)
{
    return point < 0 ? "none" : arena_take(arena, pairs_format(tuning_values(arena, tuning->axes, point), " "));
}

const char *words_file(Arena *arena, const InputFile *file)
{
    return arena_take(arena, g_path_get_basename(file->path));
}

const char *words_column(const Variant *variant, const char *fallback)
{
    return strlen(variant->name) <= WIDEST_NAME ? variant->name : fallback;
}
