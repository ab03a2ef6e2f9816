#include "harness/report/section/words.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define WIDEST_NAME 11

Label words_value(double value)
{
    return format_fixed(value, value > 0 && isfinite(value) ? (int)CLAMP(3 - floor(log10(value)), 0, 9) : 0, "");
}

Label words_amount(double value)
{
    double size = fabs(value), scale = size >= 1e9 ? 1e9 : (size >= 1e6 ? 1e6 : 1);
    int decimals = size > 0 && isfinite(size) ? (int)CLAMP(2 - floor(log10(size / scale)), 0, 6) : 0;

    if (scale == 1)
        return format_fixed(value, value == round(value) ? 0 : decimals, "");
    return format_fixed(value / scale, decimals + 1, scale == 1e9 ? "G" : "M");
}

/* A count is good for one more digit than a time. */
static Label count_change(double change)
{
    Label label = change_text(change, false);

    if (fabs(change) < 0.1)
        g_snprintf(label.text, sizeof label.text, "%+.2f%%", fabs(change) < 5e-5 ? 0 : 100 * change);
    return label;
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
    return arena_take(arena, text_enumerate(texts, G_MAXINT));
}

const char *words_file(Arena *arena, const InputFile *file)
{
    return arena_take(arena, g_path_get_basename(file->path));
}

const char *words_column(const Variant *variant, const char *fallback)
{
    return strlen(variant->name) <= WIDEST_NAME ? variant->name : fallback;
}

const char *words_subject(const Variant *variant)
{
    if (strcmp(variant->name, "reverted") == 0)
        return "the revert";
    return strcmp(variant->name, "patched") == 0 ? "the patch" : variant->name;
}

double words_factor(const Comparison *row)
{
    double factor = exp(fabs(log1p(row->interval.change)));

    return row->verdict >= STATS_FASTER && factor >= 2 && (row->metric == METRIC_TPS || metric_is_time(row->metric)) &&
                   strcmp(metric_info[row->metric].better, "faster") == 0
               ? factor
               : 0;
}

const char *words_size(Arena *arena, const Comparison *row)
{
    const char *title = metric_info[row->metric].title;
    double factor = words_factor(row), change = row->interval.change;
    Label percent = format_change(change);

    if (factor > 0)
        return arena_printf(arena, "%.*f times as %s", factor < 100, factor,
                            row->verdict == STATS_FASTER ? "fast" : "slow");
    if (row->metric == METRIC_INSTRUCTIONS)
        return arena_printf(arena, "%s %s instructions", count_change(change).text + 1, change < 0 ? "fewer" : "more");
    if (row->metric == METRIC_TIME)
        return arena_printf(arena, "%s %s time", percent.text + 1, change < 0 ? "less" : "more");
    return arena_printf(arena, "%s %s %.*s%s", percent.text + 1, change < 0 ? "lower" : "higher",
                        (int)strcspn(title, ","), title,
                        metric_info[row->metric].needs == NEEDS_PLANNING ? " time" : "");
}

const char *words_row(const Analysis *analysis, const Cell *cell)
{
    const Experiment *experiment = analysis->experiment;
    const Workload *workload = experiment_workload(experiment, cell);
    bool families = false, clients = false, hosts = false;
    GPtrArray *parts = arena_list(analysis->arena);

    EACH (Cell, other, analysis->cells) {
        const Workload *theirs = experiment_workload(experiment, other);

        families |=
            strcmp(theirs ? theirs->family : other->workload, workload ? workload->family : cell->workload) != 0;
        clients |= other->clients != cell->clients && strcmp(other->workload, cell->workload) == 0;
        hosts |= strcmp(other->host, cell->host) != 0;
    }
    if (families || (workload && workload->query))
        g_ptr_array_add(parts, (void *)cell->workload);
    else if (workload && workload->own_values->len)
        g_ptr_array_add(parts, arena_take(analysis->arena, pairs_format(workload->own_values, " ")));
    if (clients)
        g_ptr_array_add(parts, arena_printf(analysis->arena, "%d client%s", cell->clients, plural(cell->clients)));
    if (hosts)
        g_ptr_array_add(parts, (void *)cell->host);
    return arena_take(analysis->arena, text_join(parts, ", "));
}

const char *words_tuned_row(Arena *arena, const TunedHost *host, const Cell *cell)
{
    if (host->experiment && !experiment_workload(host->experiment, cell)->kind->has_clients)
        return cell->workload;
    return arena_printf(arena, "%s, %d client%s", cell->workload, cell->clients, plural(cell->clients));
}

static const char *mean_text(Arena *arena, const Comparison *row, double mean)
{
    double shown = metric_shown(row->metric, mean);

    return arena_copy(arena, (row->exact ? format_fixed(shown, 0, "") : words_value(shown)).text);
}

/* A count of zero has no ratio. */
void words_figures(const Report *report, const Comparison *row, const char **texts)
{
    bool before = metric_shown(row->metric, row->baseline_mean) != 0,
         after = metric_shown(row->metric, row->variant_mean) != 0;
    bool no_ratio = metric_is_count(row->metric) && !(before && after);

    texts[0] = mean_text(report->arena, row, row->baseline_mean);
    texts[1] = mean_text(report->arena, row, row->variant_mean);
    texts[2] = arena_copy(report->arena, words_change(report, !no_ratio ? row->interval.change
                                                              : before  ? -1
                                                                        : NAN)
                                             .text);
    texts[3] = row->exact ? "exact" : no_ratio ? "-" : words_interval(report, row->interval);
    if (row->metric != METRIC_INSTRUCTIONS || report->ratio)
        return;
    texts[2] = arena_copy(report->arena, count_change(row->interval.change).text);
    if (row->interval.high < 1)
        texts[3] = arena_printf(report->arena, "%s .. %s", count_change(row->interval.low).text,
                                count_change(row->interval.high).text);
}
