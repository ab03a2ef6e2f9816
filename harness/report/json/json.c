/* A report for programs; docs/reports.md lists the fields. */
#include "harness/report/json/json.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/suites.h"
#include "harness/base/units.h"
#include "harness/model/method.h"
#include "harness/model/provenance.h"
#include "harness/report/section/words.h"

#define FUNCTIONS_LISTED 50

json_t *json_pairs(const GPtrArray *pairs, json_t *(*convert)(const char *))
{
    json_t *object = json_object();

    EACH (Pair, pair, pairs)
        json_object_set_new(object, pair->name, convert(pair->value));
    return object;
}

json_t *json_add_interval(json_t *object, StatsInterval interval)
{
    json_object_set_new(object, "change_pct", json_figure(100 * interval.change));
    json_object_set_new(object, "low_pct", json_figure(100 * interval.low));
    json_object_set_new(object, "high_pct", json_figure(100 * interval.high));
    return object;
}

json_t *json_row(const Analysis *analysis, const Cell *cell, const Variant *variant, json_t *rest)
{
    json_t *row =
        json_pack("{so so}", "experiment", json_text(analysis->experiment->id), "variant", json_text(variant->name));

    if (cell)
        json_object_update_new(row, json_pack("{so so so}", "host", json_text(cell->host), "workload",
                                              json_text(cell->workload), "clients",
                                              cell->clients ? json_integer(cell->clients) : json_null()));
    json_object_update_new(row, rest);
    return row;
}

json_t *json_method(const Experiment *experiment, const Cell *cell)
{
    Method method = experiment && cell ? experiment_method(experiment, cell) : (Method){0};

    return json_pack("{so sb}", "turn_ms",
                     method.kind == METHOD_TURNS ? json_integer(lround(1000 * method.turn)) : json_null(), "colocated",
                     method.colocated);
}

static json_t *comparison_row(const Analysis *analysis, const Comparison *comparison)
{
    json_t *row =
        json_row(analysis, comparison->cell, comparison->variant,
                 json_pack("{so ss si so so}", "baseline", json_text(comparison->baseline->name), "metric",
                           metric_names[comparison->metric], "n", comparison->n, "baseline_mean",
                           json_figure(metric_shown(comparison->metric, comparison->baseline_mean)), "variant_mean",
                           json_figure(metric_shown(comparison->metric, comparison->variant_mean))));

    json_object_update_new(json_add_interval(row, comparison->interval),
                           json_pack("{ss sf so si}", "verdict", verdict_name(comparison->metric, comparison->verdict),
                                     "level", comparison->level, "blocks_needed",
                                     comparison->needed ? json_integer(comparison->needed) : json_null(),
                                     "crashed_or_hung", comparison->broken));
    json_object_set_new(row, "exact", json_boolean(comparison->exact));
    json_object_set_new(row, "stalls_left_out",
                        comparison->steady ? json_pack("{sf sf}", "baseline_pct", 100 * comparison->baseline_stalls,
                                                       "variant_pct", 100 * comparison->variant_stalls)
                                           : json_null());
    if (comparison->metric == METRIC_INSTRUCTIONS)
        json_object_set_new(row, "spread_pct", json_figure(100 * comparison->spread));
    json_object_set_new(row, "method", json_method(analysis->experiment, comparison->cell));
    return row;
}

json_t *json_comparisons(const Report *report)
{
    json_t *rows = json_array();

    EACH (Analysis, analysis, report->analyses) {
        EACH (Comparison, comparison, analysis->comparisons)
            json_array_append_new(rows, comparison_row(analysis, comparison));
    }
    if (report->tuning)
        json_add_tuning_comparisons(rows, report);
    return rows;
}

static json_t *entry_object(const Experiment *experiment, const Variant *variant)
{
    const Provenance *provenance = provenance_find(experiment, variant->spec);

    if (!provenance || strcmp(provenance->key, "commitfest") != 0)
        return json_null();
    return json_pack("{so so so}", "number", json_value(provenance->value), "version",
                     json_text(*provenance->version ? provenance->version : NULL), "title",
                     json_text(provenance->title));
}

static json_t *variant_object(const Experiment *experiment, const Variant *variant)
{
    json_t *patches = json_array();

    EACH (InputFile, patch, variant->spec->patches)
        json_array_append_new(patches, json_pack("{so ss}", "path", json_text(patch->path), "sha256", patch->sha256));
    return json_pack("{so so so so so so}", "name", json_text(variant->name), "commitfest",
                     entry_object(experiment, variant), "commit", json_text(variant->commit), "tree",
                     json_text(variant->tree), "patches", patches, "constants",
                     json_pairs(variant->constants, json_value));
}

static json_t *experiment_object(const Experiment *experiment)
{
    json_t *variants = json_array(), *machines = json_array(), *builds = json_array();

    EACH (Variant, variant, experiment->variants)
        json_array_append_new(variants, variant_object(experiment, variant));
    EACH (Machine, machine, experiment->machines)
        json_array_append_new(machines, json_pack("{so so}", "host", json_text(machine->host), "facts",
                                                  json_pairs(machine->facts, json_text)));
    EACH (Build, build, experiment->builds)
        json_array_append_new(
            builds, json_pack("{so so so si sf so so}", "host",
                              json_text(((Machine *)list_at(experiment->machines, build->machine))->host), "variant",
                              json_text(((Variant *)list_at(experiment->variants, build->variant))->name), "status",
                              json_text(build_status_names[build->status]), "compiled", build->compiled, "seconds",
                              build->seconds, "binary_sha256", json_text(build->binary_sha256), "error",
                              json_text(build->error)));
    return json_pack("{so so so so so so so si sf si so so so}", "id", json_text(experiment->id), "reading",
                     json_text(experiment->reading), "measured_by", json_text(experiment->measured_by), "name",
                     json_text(experiment->matrix->name), "kind", json_text(kind_names[experiment->kind]), "state",
                     json_text(state_names[experiment->state]), "source", json_text(experiment->source), "seed",
                     experiment->matrix->seed, "margin_pct", 100 * experiment->matrix->margin, "trials",
                     list_length(experiment->trials), "variants", variants, "machines", machines, "builds", builds);
}

static void append(json_t *root, const char *list, json_t *row)
{
    json_array_append_new(json_object_get(root, list), row);
}

static json_t *summary_object(const Analysis *analysis, const Overview *overview)
{
    const int *verdicts = overview->verdicts;
    bool counted = analysis->metric == METRIC_INSTRUCTIONS;

    return json_pack("{si si si si so sb}", counted ? "less_work" : "faster", verdicts[STATS_FASTER],
                     counted ? "more_work" : "slower", verdicts[STATS_SLOWER], counted ? "same_work" : "same",
                     verdicts[STATS_SAME], "unclear", verdicts[STATS_UNCLEAR], "loss_bound_pct",
                     json_figure(100 * overview->loss_bound), "no_regression",
                     overview->loss_bound < analysis->experiment->matrix->margin);
}

static void add_results(json_t *root, const Analysis *analysis)
{
    static const char *const kinds[] = {"alone", "added_last", "beyond_sum"};

    EACH (Overview, overview, analysis->overviews)
        append(root, "summary", json_row(analysis, NULL, overview->variant, summary_object(analysis, overview)));
    EACH (SuiteMean, suite, analysis->suites) {
        json_t *row = comparison_row(analysis, &suite->mean);

        json_object_update_new(row, json_pack("{so si si}", "workload", json_text(suite->workload->suite), "queries",
                                              suite->rows, "queries_in_mean", suite->counted));
        append(root, "geometric_means", row);
    }
    EACH (Comparison, comparison, analysis->others)
        append(root, "other_metrics", comparison_row(analysis, comparison));
    EACH (PartEffect, effect, analysis->parts) {
        const GPtrArray *patches = analysis->experiment->matrix->series->patches;
        json_t *row = comparison_row(analysis, &effect->comparison);

        json_object_set_new(
            row, "part",
            json_text(effect->part ? words_file(analysis->arena, list_at(patches, effect->part - 1)) : NULL));
        json_object_set_new(row, "effect", json_string(kinds[effect->kind]));
        append(root, "ablation", row);
    }
    EACH (WaitChange, wait, analysis->waits)
        append(root, "wait_events",
               json_row(analysis, wait->cell, wait->variant,
                        json_pack("{so so so so so so sb}", "event", json_text(wait->event), "baseline_sessions",
                                  json_figure(wait->baseline_mean), "variant_sessions", json_figure(wait->variant_mean),
                                  "change", json_figure(wait->change.change), "low", json_figure(wait->change.low),
                                  "high", json_figure(wait->change.high), "clear", wait->clear)));
}

static json_t *share_object(const char *name, double baseline, double variant, const Profile *base,
                            const Profile *other)
{
    return json_pack("{so so so so so}", "name", json_text(name), "baseline_ms",
                     json_figure(base ? baseline * base->ms : NAN), "variant_ms",
                     json_figure(other ? variant * other->ms : NAN), "baseline_pct", json_figure(100 * baseline),
                     "variant_pct", json_figure(100 * variant));
}

static void add_profiles(json_t *root, const Analysis *analysis)
{
    EACH (Profile, profile, analysis->profiles) {
        const Profile *base = profile_find(analysis->profiles, profile->cell,
                                           experiment_baseline(analysis->experiment, profile->variant)->index);

        if (!base || base == profile || !profile->folded)
            continue;
        json_t *functions = json_array(), *shares = json_array();

        EACH (FunctionShare, share, profile_changes(analysis->arena, base, profile)) {
            if (json_array_size(functions) < FUNCTIONS_LISTED)
                json_array_append_new(functions,
                                      share_object(share->function, share->baseline, share->variant, base, profile));
        }
        EACH (char, share, analysis->experiment->matrix->shares)
            json_array_append_new(
                shares, share_object(share, profile_share(base, share), profile_share(profile, share), NULL, NULL));
        append(root, "profiles",
               json_row(analysis, profile->cell, profile->variant,
                        json_pack("{sf sf so so sb so so}", "baseline_samples", base->samples, "variant_samples",
                                  profile->samples, "baseline_ms", json_figure(base->ms), "variant_ms",
                                  json_figure(profile->ms), "without_kernel", profile->without_kernel, "functions",
                                  functions, "shares", shares)));
    }
}

static void add_troubles(json_t *root, const Analysis *analysis)
{
    static const char *const kinds[] = {[DIFFERENT_ROWS] = "result",
                                        [DIFFERENT_TYPES] = "result",
                                        [DIFFERENT_ORDER] = "order",
                                        [DIFFERENT_PLAN] = "plan"};

    EACH (Difference, difference, analysis->differences) {
        if (kinds[difference->kind])
            append(root, "differences",
                   json_row(analysis, difference->cell, difference->variant,
                            json_pack("{ss so so so}", "kind", kinds[difference->kind], "subject",
                                      json_text(difference->subject), "baseline_text",
                                      json_text(difference->baseline_text), "variant_text",
                                      json_text(difference->variant_text))));
    }
    EACH (Failure, failure, analysis->failures)
        append(root, "failures",
               json_row(analysis, failure->cell, failure->variant,
                        json_pack("{so si so}", "status", json_text(trial_status_names[failure->status]), "count",
                                  failure->count, "error", json_text(failure->error))));
    EACH (Warning, warning, analysis->warnings)
        append(root, "warnings",
               json_pack("{so ss so so}", "experiment", json_text(analysis->experiment->id), "check", warning->check,
                         "text", json_text(warning->text), "remedy", json_text(warning->remedy)));
}

char *report_json(const Report *report)
{
    json_t *root = json_pack("{ss so s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[] s[]}", "pgjoust",
                             PGJOUST_VERSION, "comparisons", json_comparisons(report), "summary", "geometric_means",
                             "other_metrics", "ablation", "wait_events", "profiles", "causes", "plan_nodes",
                             "other_causes", "differences", "reach", "searches", "failures", "warnings", "experiments");

    if (report->tuning)
        json_object_set_new(root, "tuning", json_tuning(report));
    EACH (Analysis, analysis, report->analyses) {
        const GPtrArray *explanations = report->explained
                                            ? arena_list_of(report->arena, explanation_new(analysis, report->explained))
                                            : explanations_for_report(analysis);

        add_results(root, analysis);
        EACH (Explanation, explanation, explanations)
            json_add_explanation(root, analysis, explanation);
        add_profiles(root, analysis);
        add_troubles(root, analysis);
        EACH (Reach, reach, analysis->experiment->reaches)
            append(root, "reach", json_reach(reach));
        EACH (SearchFinding, finding, analysis->searches)
            append(root, "searches", json_finding(finding));
        append(root, "experiments", experiment_object(analysis->experiment));
    }
    return json_finish(root);
}

static const char *csv_text(Arena *arena, const json_t *value)
{
    if (json_is_number(value))
        return arena_printf(arena, "%.9g", json_number_value(value));
    return json_is_string(value) ? json_string_value(value) : "";
}

char *report_csv(const Report *report)
{
    static const char *const columns[] = {"variant", "baseline", "host",          "workload",     "clients",
                                          "metric",  "n",        "baseline_mean", "variant_mean", "change_pct",
                                          "low_pct", "high_pct", "verdict",       "experiment"};
    Document *document = document_new(report->arena);
    Part *table = document_table(document, NULL, "llllrlrrrrrrll");
    json_t *rows = json_comparisons(report);

    document_row(document, table, columns);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *texts[G_N_ELEMENTS(columns)];

        for (size_t j = 0; j < G_N_ELEMENTS(columns); j++)
            texts[j] = csv_text(report->arena, json_object_get(json_array_get(rows, i), columns[j]));
        document_row(document, table, texts);
    }
    json_decref(rows);
    return document_csv(document);
}
