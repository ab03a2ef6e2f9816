/* The "tuning" part of a JSON report. */
#include "harness/report/json/json.h"

#include <math.h>

static json_t *point_object(const Report *report, int point)
{
    return point < 0 ? json_null() : json_pairs(tuning_values(report->arena, report->tuning->axes, point), json_value);
}

static void add_gain(json_t *rows, const Report *report, int host, const Cell *cell, const char *baseline,
                     StatsInterval gain)
{
    const Tuning *tuning = report->tuning;
    const TunedHost *tuned = list_at(tuning->hosts, host);
    const TunerHostResult *result = &tuning->result->hosts[host];

    if (isnan(gain.change) || result->outcome == TUNER_UNFINISHED)
        return;
    json_t *row = json_pack(
        "{so so so so so so ss si}", "experiment", json_text(tuned->experiment ? tuned->experiment->id : NULL),
        "variant", json_text(tuning_point_name(report->arena, tuning, result->winner)), "baseline", json_text(baseline),
        "host", json_text(tuned->name), "workload", json_text(cell ? cell->workload : NULL), "clients",
        cell ? json_integer(cell->clients) : json_null(), "metric", metric_names[tuning->metric], "n", result->blocks);
    StatsVerdict verdict = verdict_of(tuning->metric, gain, tuning->margin);

    json_object_set_new(json_add_interval(row, gain), "verdict", json_string(verdict_name(tuning->metric, verdict)));
    json_object_set_new(row, "method", json_method(tuned->experiment, cell));
    json_array_append_new(rows, row);
}

void json_add_tuning_comparisons(json_t *rows, const Report *report)
{
    for (int i = 0; i < list_length(report->tuning->hosts); i++) {
        const TunedHost *host = list_at(report->tuning->hosts, i);
        const TunerHostResult *result = &report->tuning->result->hosts[i];

        for (int j = 0; j < MAX(list_length(host->cells), 1); j++) {
            const Cell *cell = host->cells ? list_at(host->cells, j) : NULL;

            if (result->winner != tuner_default_point(&report->tuning->result->grid))
                add_gain(rows, report, i, cell, "default", result->cells[j].over_default);
            if (host->experiment)
                add_gain(rows, report, i, cell, ((Variant *)list_at(host->experiment->variants, 0))->name,
                         result->cells[j].over_master);
        }
    }
}

/* The points that are in the best set of every host from `first` to `last`. */
static json_t *best_set(const Report *report, int first, int last)
{
    const TunerResult *result = report->tuning->result;
    json_t *points = json_array();

    for (int point = 0; point < tuner_points(&result->grid); point++) {
        int host = first;

        while (host <= last && result->hosts[host].points[point].standing == TUNER_WITHIN_MARGIN)
            host++;
        if (host > last)
            json_array_append_new(points, point_object(report, point));
    }
    return points;
}

static json_t *effect_object(const Constant *axis, const TunerEffect *effect)
{
    const GPtrArray *list = axis->values.list;
    json_t *values = json_array();

    for (int i = 0; i < list_length(list); i++)
        json_array_append_new(
            values, json_add_interval(json_pack("{so}", "value", json_value(list_at(list, i))), effect->changes[i]));
    return json_pack("{so so sb so so}", "constant", json_text(axis->name), "base",
                     json_value(list_at(list, effect->base_value)), "matters", effect->matters, "flat_between",
                     effect->flat_first == effect->flat_last
                         ? json_null()
                         : json_pack("[oo]", json_value(list_at(list, effect->flat_first)),
                                     json_value(list_at(list, effect->flat_last))),
                     "values", values);
}

static json_t *host_object(const Report *report, int index)
{
    static const char *const outcomes[] = {"improved",       "default_won", "no_gain_shown",  "breaks_guard",
                                           "winner_dropped", "unfinished",  "too_few_trials", "default_dropped"};
    static const char *const standings[] = {"best_set", "worse", "not_measured_enough", "dropped"};
    static const char *const guards[] = {"not_shown", "held", "broken"};
    const Tuning *tuning = report->tuning;
    const TunedHost *host = list_at(tuning->hosts, index);
    const TunerHostResult *result = &tuning->result->hosts[index];
    json_t *effects = json_array(), *points = json_array();

    for (int i = 0; result->winner != TUNER_NO_POINT && i < list_length(tuning->axes); i++)
        json_array_append_new(effects, effect_object(list_at(tuning->axes, i), &result->effects[i]));
    for (int i = 0; i < tuner_points(&tuning->result->grid); i++)
        json_array_append_new(points, json_pack("{so ss so si}", "values", point_object(report, i), "standing",
                                                standings[result->points[i].standing], "estimate_pct",
                                                json_figure(100 * result->points[i].change), "trials",
                                                result->points[i].trials));
    return json_pack("{so ss so so sb so so ss so si si so so}", "host", json_text(host->name), "outcome",
                     outcomes[result->outcome], "winner", point_object(report, result->winner), "recommended",
                     point_object(report, result->recommended), "keep_default", result->keep_default, "gain",
                     json_add_interval(json_object(), result->gain.over_default), "gain_over_master",
                     json_add_interval(json_object(), result->gain.over_master), "guard", guards[result->gain.guard],
                     "best_set", best_set(report, index, index), "search_trials", result->search_trials,
                     "confirm_trials", result->confirm_trials, "effects", effects, "points", points);
}

static json_t *choice_object(const Report *report, const TunerChoice *choice)
{
    bool known = choice->point != TUNER_NO_POINT;

    return json_pack("{so so so so so sb}", "recommended", point_object(report, choice->point), "worst_loss_pct",
                     json_figure(100 * choice->loss.change), "low_pct", json_figure(100 * choice->loss.low), "high_pct",
                     json_figure(100 * choice->loss.high), "worst_host",
                     json_text(known ? ((TunedHost *)list_at(report->tuning->hosts, choice->worst_host))->name : NULL),
                     "confirmed", choice->fresh);
}

json_t *json_tuning(const Report *report)
{
    static const char *const worth[] = {"unclear", "yes", "no"};
    const TunerResult *result = report->tuning->result;
    int trials = 0;

    if (!result)
        return json_pack("{sn s[] sb si}", "recommended", "best_set", "keep_default", false, "trials", 0);
    json_t *hosts = json_array(), *classes = json_array();

    for (int i = 0; i < result->n_hosts; i++) {
        trials += result->hosts[i].search_trials + result->hosts[i].confirm_trials;
        json_array_append_new(hosts, host_object(report, i));
    }
    for (int i = 0; i < result->n_classes; i++) {
        const GPtrArray *facts = tuning_class_host(report->tuning, &result->classes[i])->machine->facts;
        json_t *class = json_pack("{so so si}", "arch", json_text(pairs_get(facts, "arch")), "cpu_model",
                                  json_text(pairs_get(facts, "cpu_model")), "hosts", result->classes[i].n_hosts);

        json_object_update_new(class, choice_object(report, &result->classes[i].choice));
        json_array_append_new(classes, class);
    }
    return json_pack("{so so sb si so so so ss so}", "recommended", point_object(report, result->portable.point),
                     "best_set", best_set(report, 0, result->n_hosts - 1), "keep_default",
                     result->portable.point == tuner_default_point(&result->grid), "trials", trials, "default",
                     point_object(report, tuner_default_point(&result->grid)), "portable",
                     choice_object(report, &result->portable), "architectures", classes, "per_architecture_worth_it",
                     worth[result->per_class], "hosts", hosts);
}
