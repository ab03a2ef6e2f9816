/*
 * The tables of verdicts: one for each variant, host and metric. Other tools' results have one for each workload too.
 */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/gaps.h"
#include "harness/analysis/suites.h"
#include "harness/base/text.h"
#include "harness/load/replica.h"
#include "harness/model/method.h"

/* More columns than these, before the figures, do not fit a mail. */
#define MOST_KEYS 2
#define FIGURES 5
#define NOTES_SHOWN 4

static const char *sample_sizes(const Report *report, const GPtrArray *rows)
{
    int least = G_MAXINT, most = 0;

    EACH (Comparison, row, rows) {
        least = MIN(least, row->n);
        most = MAX(most, MAX(row->n_baseline, row->n_variant));
    }
    return arena_printf(report->arena, "%s%d run%s a side",
                        least < most ? arena_printf(report->arena, "%d to ", least) : "", most, plural(most));
}

static const char *turns_phrase(const Analysis *analysis, const GPtrArray *rows)
{
    guint in_turns = 0;

    EACH (Comparison, row, rows)
        in_turns += experiment_method(analysis->experiment, row->cell).kind == METHOD_TURNS;
    return in_turns == rows->len ? ", measured in turns" : in_turns ? ", some rows measured in turns" : "";
}

static const Workload *workload_of(const Analysis *analysis, const Comparison *row)
{
    return experiment_is_external(analysis->experiment) ? NULL : experiment_workload(analysis->experiment, row->cell);
}

/* The workload that all rows were made from, or NULL. */
static const Workload *common_workload(const Analysis *analysis, const GPtrArray *rows)
{
    const Workload *first = workload_of(analysis, list_at(rows, 0));

    EACH (Comparison, row, first ? rows : NULL) {
        if (strcmp(workload_of(analysis, row)->family, first->family) != 0)
            return NULL;
    }
    return first;
}

static const char *subject_of(const Analysis *analysis, const Workload *workload, Metric metric)
{
    if (workload && metric == METRIC_INSTRUCTIONS)
        return workload->kind->one_task
                   ? "instructions per execution"
                   : arena_printf(analysis->arena, "%s, instructions per transaction", workload->family);
    if (!workload || (workload->kind->one_task && metric != workload->kind->usual_metric))
        return metric_info[metric].title;
    if (!workload->kind->one_task)
        return arena_printf(analysis->arena, "%s, %s", workload->family, metric_info[metric].title);
    if (replica_is_timed(workload))
        return workload->recovery                     ? "ms to recover from a crash"
               : workload->replica == REPLICA_STANDBY ? "ms for a standby to catch up"
                                                      : "ms for a subscriber to catch up";
    return "mean ms per execution";
}

static const char *caption(const Report *report, const Analysis *analysis, const GPtrArray *rows)
{
    const Experiment *experiment = analysis->experiment;
    const Comparison *first = list_at(rows, 0);
    const Machine *machine = experiment_machine(experiment, first->cell->host);
    const char *place = experiment_is_external(experiment) ? analysis_place(analysis, first->cell, false) : "";
    bool named = list_length(analysis->overviews) > 1 || !words_column(first->variant, NULL) ||
                 !words_column(first->baseline, NULL);

    if (machine && machine->facts->len && experiment->matrix->hosts->len > 1)
        place = arena_printf(report->arena, "on %s (%s)", first->cell->host, words_machine(report->arena, machine));
    return arena_printf(
        report->arena, "%s%s%s%s, %s%s",
        named ? arena_printf(report->arena, "%s against %s: ", first->variant->name, first->baseline->name) : "", place,
        *place ? ", " : "", subject_of(analysis, common_workload(analysis, rows), first->metric),
        sample_sizes(report, rows), turns_phrase(analysis, rows));
}

/* The sides on which a row's SQL gives an error, or NULL. */
static const char *who_fails(const Analysis *analysis, const Comparison *row)
{
    const Workload *workload = workload_of(analysis, row);
    const char *who = NULL;

    EACH (Failure, failure, workload && workload->statement ? analysis->failures : NULL) {
        if (failure->cell == row->cell && (failure->variant == row->variant || failure->variant == row->baseline))
            who = who ? "both sides" : failure->variant->name;
    }
    return who;
}

/* NULL if the row speaks for itself. */
static const char *why_unclear(const Report *report, const Analysis *analysis, const Comparison *row)
{
    if (row->verdict == STATS_UNCLEAR && gaps_why_withheld(analysis, row))
        return gaps_why_withheld(analysis, row);
    if (row->broken)
        return arena_printf(report->arena, "%d run%s crashed, hung or did not start", row->broken, plural(row->broken));
    if (row->overridden)
        return "a setting that should differ was overridden";
    if (row->early)
        return "unfinished";
    if (row->n == 0 && who_fails(analysis, row))
        return arena_printf(report->arena, "it fails on %s", who_fails(analysis, row));
    if (row->n == 0)
        return "no pair of good runs";
    if (row->coarse && row->verdict == STATS_UNCLEAR)
        return "the latency has too few digits";
    if (row->n == 1 && row->needed)
        return arena_printf(report->arena,
                            "one value has no interval; at %g%% noise, about %d runs a side would settle it",
                            100 * ASSUMED_NOISE, row->needed);
    return row->needed ? arena_printf(report->arena, "about %d runs a side would settle it", row->needed) : NULL;
}

/* What all rows of a table have alike. */
typedef struct {
    const Analysis *analysis;
    const Workload *common; /* as common_workload() gives it */
    bool has_clients;
} TableLayout;

static TableLayout layout_of(const Analysis *analysis, const GPtrArray *rows)
{
    TableLayout layout = {.analysis = analysis, .common = common_workload(analysis, rows)};

    EACH (Comparison, row, rows)
        layout.has_clients |= !workload_of(analysis, row) || workload_of(analysis, row)->kind->has_clients;
    return layout;
}

/* The columns (Pair) that name a row, or the mean of its suite: its query and varied values, or else its workload; and
 * its clients. */
static GPtrArray *keys_of(const TableLayout *layout, const Comparison *row, bool is_mean)
{
    Arena *arena = layout->analysis->arena;
    const Workload *own = workload_of(layout->analysis, row);
    GPtrArray *keys = arena_list(arena);

    if (layout->common && own->query)
        pairs_set(arena, keys, "query", is_mean ? "geometric mean" : own->query);
    if (layout->common && list_length(keys) + list_length(own->own_values) + layout->has_clients <= MOST_KEYS)
        g_ptr_array_extend(keys, own->own_values, NULL, NULL);
    else if (layout->common)
        pairs_set(arena, keys, "workload", arena_take(arena, pairs_format(own->own_values, " ")));
    else if (own)
        pairs_set(arena, keys, "workload",
                  is_mean ? arena_printf(arena, "geometric mean of %s", own->suite) : own->name);
    if (layout->has_clients) {
        Pair *clients = ARENA_NEW(arena, Pair, 1);

        *clients =
            (Pair){NULL, "clients", row->cell->clients ? arena_copy(arena, words_count(row->cell->clients).text) : "-"};
        g_ptr_array_add(keys, clients);
    }
    return keys;
}

/* Numbers stand to the right. Words stand to the left, where a long one is broken. */
static Part *start_table(Document *document, const Report *report, const TableLayout *layout, const GPtrArray *rows)
{
    const Analysis *analysis = layout->analysis;
    const Comparison *first = list_at(rows, 0);
    const GPtrArray *keys = keys_of(layout, first, false);
    char *align = arena_printf(report->arena, "%.*srrrrl", list_length(keys), "rrrr");
    const char *header[MOST_KEYS + FIGURES], **next = header;

    EACH (Comparison, row, rows) {
        const GPtrArray *own = keys_of(layout, row, false);

        for (int i = 0; i < list_length(own); i++) {
            if (!g_regex_match_simple("^[-0-9.]{1,12}$", ((Pair *)list_at(own, i))->value, 0, 0) ||
                (i == 0 && layout->common && layout->common->query))
                align[i] = 'l';
        }
    }
    EACH (Pair, key, keys)
        *next++ = key->name;
    memcpy(next,
           (const char *[]){words_column(first->baseline, "baseline"), words_column(first->variant, "variant"),
                            report->ratio ? "ratio" : "change", "95% interval", "verdict"},
           FIGURES * sizeof *next);
    Part *table = document_table(document, caption(report, analysis, rows), align);

    document_row(document, table, header);
    return table;
}

static void add_row(Document *document, const Report *report, Part *table, const GPtrArray *keys, const Comparison *row)
{
    const char *texts[MOST_KEYS + FIGURES], **next = texts, *verdict = verdict_word(row->metric, row->verdict);
    double factor = words_factor(row);

    EACH (Pair, key, keys)
        *next++ = key->value;
    words_figures(report, row, next);
    next[FIGURES - 1] = factor > 0 ? arena_printf(report->arena, "%.*fx %s", factor < 100, factor, verdict) : verdict;
    document_row(document, table, texts);
}

/* The report opens with the failure, and a table of dashes would add nothing to that. */
static bool all_are_lost(const GPtrArray *rows)
{
    EACH (Comparison, row, rows) {
        if (!row->broken || row->n_baseline || row->n_variant)
            return false;
    }
    return true;
}

/* A mail leaves out the rows of a large suite that are not shown to have changed, unless something is amiss with them.
 */
static bool is_left_out(const Report *report, const Analysis *analysis, const Comparison *row)
{
    const Workload *workload = workload_of(analysis, row);

    return workload && workload->suite_size > SMALL_SUITE && !report->details && !report->figures &&
           row->verdict < STATS_FASTER && row->n > 0 && !row->broken && !row->overridden &&
           !gaps_why_withheld(analysis, row);
}

static void add_left_out(Document *document, const Analysis *analysis, const GPtrArray *rows, bool are_all)
{
    double bound = 0, worst_end = 0;
    bool bounded = true;
    int same = 0;

    EACH (Comparison, row, rows) {
        same += row->verdict == STATS_SAME;
        bound = fmax(bound, row->loss_bound);
        worst_end = fmax(worst_end, comparison_worst_end(row));
        bounded &= !isnan(row->loss_bound) && !gaps_too_few_runs(analysis, row);
    }
    /* The headline may quote the intervals, so both figures stand here. */
    const char *loss =
        bounded ? arena_printf(document->arena,
                               ". Their intervals reach a loss of %s; by one-sided bounds, none loses more than %s",
                               words_bound(worst_end).text, words_bound(bound).text)
                : "";

    if (rows->len)
        document_add(document, PART_PARAGRAPH,
                     "Of the %u %srow%s, %d %s the same and %d unclear%s. --details lists them.", rows->len,
                     are_all ? "" : "other ", plural(rows->len), same, same == 1 ? "is" : "are",
                     list_length(rows) - same, loss);
}

/* Returns what must be said of the means (char). */
static GPtrArray *add_means(Document *document, const Report *report, Part *table, const TableLayout *layout,
                            const GPtrArray *rows)
{
    const Comparison *first = list_at(rows, 0);
    GPtrArray *remarks = arena_list(report->arena);
    int most = 0;

    EACH (Comparison, row, rows)
        most = MAX(most, row->n);
    EACH (SuiteMean, suite, layout->analysis->suites) {
        const Comparison *mean = &suite->mean;

        if (mean->variant != first->variant || mean->metric != first->metric ||
            strcmp(mean->cell->host, first->cell->host) != 0)
            continue;
        add_row(document, report, table, keys_of(layout, mean, true), mean);
        if (suite->counted < suite->rows || mean->n < most)
            list_add_once(remarks,
                          arena_printf(report->arena, "The mean is of the %d run%s that %s has.", mean->n,
                                       plural(mean->n),
                                       suite->counted < suite->rows
                                           ? arena_printf(report->arena, "each of only %d queries", suite->counted)
                                           : "every query"));
    }
    return remarks;
}

static void add_table(Document *document, const Report *report, const Analysis *analysis, const GPtrArray *rows)
{
    if (all_are_lost(rows))
        return;
    TableLayout layout = layout_of(analysis, rows);
    Part *table = start_table(document, report, &layout, rows);
    GPtrArray *notes = arena_list(report->arena), *places = arena_list(report->arena),
              *whys = arena_list(report->arena), *left_out = arena_list(report->arena);

    EACH (Comparison, row, rows) {
        if (is_left_out(report, analysis, row)) {
            g_ptr_array_add(left_out, row);
            continue;
        }
        const char *why = why_unclear(report, analysis, row),
                   *place = why && rows->len > 1 ? words_row(analysis, row->cell) : "";

        add_row(document, report, table, keys_of(&layout, row, false), row);
        if (!why)
            continue;
        g_ptr_array_add(notes, *place ? arena_printf(report->arena, "for %s, %s", place, why) : (void *)why);
        g_ptr_array_add(places, (void *)place);
        list_add_once(whys, why);
    }
    const GPtrArray *remarks = add_means(document, report, table, &layout, rows);

    add_left_out(document, analysis, left_out, left_out->len == rows->len);
    if (remarks->len)
        document_add(document, PART_PARAGRAPH, "%s", arena_take(report->arena, text_join(remarks, " ")));
    if (whys->len == 1 && notes->len > 1 && notes->len <= NOTES_SHOWN + 1)
        notes = arena_list_of(report->arena, arena_printf(report->arena, "for %s, %s",
                                                          words_list(report->arena, places), (char *)list_at(whys, 0)));
    int more = report->details ? 0 : list_length(notes) - NOTES_SHOWN;

    if (more > 1) {
        g_ptr_array_set_size(notes, NOTES_SHOWN);
        g_ptr_array_add(notes, arena_printf(report->arena, "and %d more rows", more));
    }
    if (notes->len)
        document_add(document, PART_PARAGRAPH, "Unclear: %s.", arena_take(report->arena, text_join(notes, "; ")));
}

void section_tables(Document *document, const Report *report, const Analysis *analysis)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *tables = arena_list(report->arena);

    EACH (Comparison, row, analysis->comparisons) {
        char *key = g_strdup_printf("%d %d %s\n%s", row->variant->index, row->metric, row->cell->host,
                                    workload_of(analysis, row) ? "" : row->cell->workload);
        GPtrArray *rows = g_hash_table_lookup(by_key, key);

        if (!rows)
            g_ptr_array_add(tables, rows = arena_list(report->arena));
        g_hash_table_insert(by_key, key, rows);
        g_ptr_array_add(rows, row);
    }
    EACH (GPtrArray, rows, tables)
        add_table(document, report, analysis, rows);
}
