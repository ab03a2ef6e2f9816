/* The keys that say how, how long and how often a cell is measured: their defaults, and the rules between them. */
#include "harness/matrix/bind.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/load/load.h"
#include "harness/matrix/matrix.h"
#include "harness/model/method.h"

#define USUAL_MARGIN 0.02
#define COUNT_MARGIN 0.0025
#define LONG_WARMUP 5
#define LONG_DURATION 20
#define FIXED_BLOCKS 6
#define BUDGET_MAX 200
#define BUDGET_MAX_LONG 40
#define SHORTEST_TURN 0.005
#define LONGEST_TURN 10

bool parse_switch(const char *text, Switch *value)
{
    static const char *const words[][4] = {[SWITCH_AUTO] = {"auto", NULL},
                                           [SWITCH_ON] = {"on", "true", "yes", NULL},
                                           [SWITCH_OFF] = {"off", "false", "no", NULL}};
    g_autofree char *word = g_ascii_strdown(text, -1);

    for (Switch i = SWITCH_AUTO; i <= SWITCH_OFF; i++) {
        if (g_strv_contains(words[i], word)) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool read_switches(const Binder *binder, Matrix *matrix, GError **error)
{
    set_default(binder->arena, matrix, "turns", &matrix->turns_text, "auto");
    if (!parse_switch(matrix->turns_text, &matrix->turns)) {
        matrix->turns = SWITCH_ON;
        if (!parse_duration(matrix->turns_text, &matrix->turn) || matrix->turn < SHORTEST_TURN ||
            matrix->turn > LONGEST_TURN)
            return error_at(error, origin_of(matrix, "turns"),
                            "\"turns\" must be auto, on, off, or a time from 5ms to 10s, not \"%s\"",
                            matrix->turns_text);
    }
    if (matrix->sandbox_text && !parse_switch(matrix->sandbox_text, &matrix->sandbox_wish))
        return error_at(error, origin_of(matrix, "sandbox"), "\"sandbox\" must be auto, on or off, not \"%s\"",
                        matrix->sandbox_text);
    matrix->sandbox = matrix->sandbox_wish == SWITCH_ON;
    matrix->may_pad = matrix->turns != SWITCH_OFF && !node_get(matrix->document, "layouts");
    return !matrix->colocate_text || parse_switch(matrix->colocate_text, &matrix->colocate) ||
           error_at(error, origin_of(matrix, "colocate"), "\"colocate\" must be auto, on or off, not \"%s\"",
                    matrix->colocate_text);
}

/* A margin that is not given stays out of the document, so that it follows the metric if that is changed. */
static void fill_defaults(Matrix *matrix)
{
    Blocks *blocks = &matrix->blocks;

    if (!node_get(matrix->document, "margin"))
        matrix->margin = matrix_counts(matrix) ? COUNT_MARGIN : USUAL_MARGIN;
    matrix->explain |= !node_get(matrix->document, "explain");
    matrix->warmup_given = node_get(matrix->document, "warmup");
    matrix->duration_given = node_get(matrix->document, "duration");
    matrix->warmup = matrix->warmup_given ? matrix->warmup : LONG_WARMUP;
    matrix->duration = matrix->duration_given ? matrix->duration : LONG_DURATION;
    bool lengths_fixed = !matrix_counts(matrix) && (matrix->turns == SWITCH_OFF || matrix->duration_given);

    if (lengths_fixed && !node_get(matrix->document, "blocks"))
        blocks->count = FIXED_BLOCKS;
    blocks->max_long = blocks->max;
    if (blocks->count || blocks->max)
        return;
    blocks->max_long = blocks->budget ? BUDGET_MAX_LONG : DEFAULT_MAX_LONG;
    blocks->max = lengths_fixed && matrix->duration >= LONG_TRIAL ? blocks->max_long
                  : blocks->budget                                ? BUDGET_MAX
                                                                  : DEFAULT_MAX;
}

static bool check_workload(const Matrix *matrix, const Workload *workload, GError **error)
{
    const char *timed = load_why_self_timed(workload), *loose = load_why_not_colocated(workload);
    const char *fractional = fmod(matrix->duration, 1) != 0 ? "duration"
                             : fmod(matrix->warmup, 1) != 0 ? "warmup"
                                                            : NULL;

    if (matrix->turns == SWITCH_ON && timed)
        return error_at(error, origin_of(matrix, "turns"),
                        "workload \"%s\" cannot be measured in turns, since %s\nhint: With \"turns: auto\" its trials "
                        "follow each other.",
                        workload->name, timed);
    if (matrix->colocate == SWITCH_ON && (timed || loose))
        return error_at(error, origin_of(matrix, "colocate"), "workload \"%s\" cannot be colocated, since %s",
                        workload->name, timed ? timed : loose);
    if (matrix->turns == SWITCH_ON && workload_streams(workload) && workload->kind->per_second)
        return error_at(error, origin_of(matrix, "turns"),
                        "workload \"%s\" cannot be measured in turns, since its replica would work on between them",
                        workload->name);
    return !fractional || !workload->kind->per_second || !(timed || matrix->turns == SWITCH_OFF) ||
           error_at(error, origin_of(matrix, fractional), "\"%s\" must be whole seconds, as pgbench counts them",
                    fractional);
}

static bool check_rules(const Matrix *matrix, GError **error)
{
    const Blocks *blocks = &matrix->blocks;

    EACH (Host, host, matrix->hosts) {
        if (matrix->sandbox && host->drivers->len)
            return error_at(error, origin_of(matrix, "sandbox"),
                            "a sandbox has no network, so its load cannot run on another host");
    }
    if (matrix->colocate == SWITCH_ON && matrix->turns == SWITCH_OFF)
        return error_at(error, origin_of(matrix, "colocate"), "\"colocate\" does not go with \"turns: off\"");
    if (matrix->turns == SWITCH_ON && metric_info[metric_find(matrix->metric)].needs == NEEDS_LATENCY_LOG)
        return error_at(error, origin_of(matrix, "turns"),
                        "metric %s cannot be measured in turns\ndetail: A transaction that is under way when its turn "
                        "ends has no true latency.\nhint: With \"turns: auto\" the trials follow each other.",
                        matrix->metric);
    if (matrix->duration_given && matrix->turn > matrix->duration / 2)
        return error_at(error, origin_of(matrix, "turns"), "\"duration\" must hold at least two turns");
    EACH (Workload, workload, matrix->workloads) {
        if (!check_workload(matrix, workload, error))
            return false;
    }
    if (blocks->count && (blocks->max || blocks->precision > 0 || blocks->threshold > 0 || blocks->budget))
        return error_at(error, blocks->origin,
                        "\"blocks\" must be a number, or {max: N} with an optional precision and budget");
    return check_budget(matrix, "blocks", blocks->budget, error);
}

bool check_timing(const Binder *binder, Matrix *matrix, GError **error)
{
    if (!read_switches(binder, matrix, error))
        return false;
    fill_defaults(matrix);
    return binder->stored || check_rules(matrix, error);
}
