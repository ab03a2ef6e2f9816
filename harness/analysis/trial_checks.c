/* Checks of what happened during the trials, mostly by their probes. */
#include "harness/analysis/validity.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/execution_result.h"
#include "harness/load/fairness.h"
#include "harness/model/method.h"
#include "stats/distribution.h"

#define SATURATED 0.9
#define OTHER_LOAD 0.1
#define STEAL 0.05
#define DISK_READS 1e6 /* bytes a second */
#define TREND 0.05
#define TREND_IN_TURNS 0.1 /* there, every variant is at the same stage at each moment */
#define OUTLIER 0.1

/* How often noise alone may set off a check, in a whole experiment. */
#define FALSE_ALARMS 0.01

typedef struct {
    int trials, above;
    double most;
} Tally;

static Tally tally(const Findings *findings, const Cell *cell, const char *probe, double limit)
{
    Tally result = {.most = -INFINITY};

    EACH (Variant, variant, findings->experiment->variants) {
        EACH (Trial, trial, trial_index_get(findings->analysis->index, cell, variant)) {
            double value = trial_probe(trial, probe);

            result.trials += !isnan(value);
            result.above += value > limit;
            result.most = fmax(result.most, value);
        }
    }
    return result;
}

static void add_tally(Findings *findings, const Cell *cell, Tally found, const char *figure)
{
    findings_add(findings, "%s (%d of %d runs%s)", analysis_place(findings->analysis, cell, true), found.above,
                 found.trials, figure);
}

static bool in_turns(const Findings *findings, const Cell *cell)
{
    return experiment_method(findings->experiment, cell).kind == METHOD_TURNS;
}

/* In turns, what disturbs a few blocks disturbs both sides of each, and a short trial's figure is rough. */
static void check_fraction(Findings *findings, const char *probe, double limit)
{
    EACH (Cell, cell, findings->analysis->cells) {
        Tally found = tally(findings, cell, probe, limit);

        if (found.above > (in_turns(findings, cell) ? found.trials / 2 : 0))
            add_tally(findings, cell, found,
                      arena_printf(findings->analysis->arena, ", up to %.0f%%", 100 * found.most));
    }
}

static void check_driver(Findings *findings)
{
    check_fraction(findings, "driver_load", SATURATED);
}

static void check_other_load(Findings *findings)
{
    check_fraction(findings, "other_load", OTHER_LOAD);
}

static void check_steal(Findings *findings)
{
    check_fraction(findings, "steal", STEAL);
}

static void check_connecting(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        Tally found = tally(findings, cell, "connect_share", NOTABLE_CONNECT_SHARE);

        if (found.above)
            findings_add(findings, "%s (up to %.0f%% of %.0f s)", analysis_place(findings->analysis, cell, true),
                         100 * found.most, experiment_method(findings->experiment, cell).duration);
    }
}

static void check_coarse(Findings *findings)
{
    EACH (Comparison, comparison, findings->analysis->comparisons) {
        if (comparison->coarse)
            findings_add(findings, "%s", analysis_place(findings->analysis, comparison->cell, true));
    }
}

static void check_no_wal(Findings *findings)
{
    Metric metric = findings->analysis->metric;

    EACH (Comparison, row, metric_is_count(metric) ? NULL : findings->analysis->comparisons) {
        if (metric_shown(metric, row->baseline_mean) == 0)
            findings_add(findings, "%s in %s", row->baseline->name,
                         analysis_place(findings->analysis, row->cell, false));
        if (metric_shown(metric, row->variant_mean) == 0)
            findings_add(findings, "%s in %s", row->variant->name,
                         analysis_place(findings->analysis, row->cell, false));
    }
}

static void check_some_only(Findings *findings, const char *probe)
{
    EACH (Cell, cell, findings->analysis->cells) {
        Tally found = tally(findings, cell, probe, 0);

        if (found.above > 0 && found.above < found.trials)
            add_tally(findings, cell, found, "");
    }
}

static void check_checkpoints(Findings *findings)
{
    check_some_only(findings, "checkpoint");
}

static void check_autovacuum(Findings *findings)
{
    check_some_only(findings, "autovacuum");
}

static void check_buffers(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        const Workload *workload = experiment_workload(findings->experiment, cell);
        Tally found = tally(findings, cell, "data_per_buffers", 1);

        if (workload && workload->exceeds_buffers && found.above < found.trials)
            findings_add(findings, "%s", analysis_place(findings->analysis, cell, false));
    }
}

static void check_disk_reads(Findings *findings)
{
    if (findings->experiment->matrix->prewarm == PREWARM_NONE)
        return;
    EACH (Cell, cell, findings->analysis->cells) {
        Tally found = tally(findings, cell, "disk_read_rate", DISK_READS);

        if (found.above)
            add_tally(findings, cell, found,
                      arena_printf(findings->analysis->arena, ", up to %s/s", format_size(found.most).text));
    }
}

/* A trend must recur: one that noise made differs from trial to trial. A NULL variant stands for all. */
static bool check_trend(Findings *findings, const Cell *cell, const Variant *only)
{
    const Experiment *experiment = findings->experiment;
    g_autoptr(GArray) trends = g_array_new(FALSE, FALSE, sizeof(double));
    double tests = 2.0 * list_length(experiment->cells) * (only ? list_length(experiment->variants) : 1);

    EACH (Variant, variant, experiment->variants) {
        if (only && only != variant)
            continue;
        EACH (Trial, trial, trial_index_get(findings->analysis->index, cell, variant)) {
            double trend = trial_probe(trial, "trend");

            if (!isnan(trend))
                g_array_append_val(trends, trend);
        }
    }
    StatsInterval interval =
        stats_interval(stats_mean((const double *)(void *)trends->data, trends->len), 1 - FALSE_ALARMS / tests);
    bool found = (interval.low > 0 || interval.high < 0) &&
                 fabs(interval.change) > (in_turns(findings, cell) ? TREND_IN_TURNS : TREND);

    if (found)
        findings_add(findings, "%s%s%s (%s from a run's first third to its last)", only ? only->name : "",
                     only ? " in " : "", analysis_place(findings->analysis, cell, true),
                     format_change(interval.change).text);
    return found;
}

static void check_steady(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        if (check_trend(findings, cell, NULL))
            continue;
        EACH (Variant, variant, findings->experiment->variants)
            check_trend(findings, cell, variant);
    }
}

/* Logarithms of one variant's values in one cell. */
typedef struct {
    double n, mean, squares;
} Spread;

static Spread spread_of(const GPtrArray *trials, Metric metric)
{
    Spread spread = {0};

    EACH (Trial, trial, trials) {
        double value = trial_log_metric(trial, &metric), step = value - spread.mean;

        if (isnan(value))
            continue;
        spread.mean += step / ++spread.n;
        spread.squares += step * (value - spread.mean);
    }
    return spread;
}

/* Each trial against its variant's others, in units of the spread of all the cell's other trials. */
static void find_outliers(Findings *findings, const Cell *cell)
{
    const Analysis *analysis = findings->analysis;
    Metric metric = analysis_metric(analysis, cell);
    double squares = 0, df = -1;

    EACH (Variant, variant, findings->experiment->variants) {
        Spread spread = spread_of(trial_index_get(analysis->index, cell, variant), metric);

        squares += spread.squares;
        df += fmax(spread.n - 1, 0);
    }
    if (df < 3)
        return;
    double limit = stats_t_quantile(1 - FALSE_ALARMS / 2 / list_length(findings->experiment->trials), df);

    EACH (Variant, variant, findings->experiment->variants) {
        const GPtrArray *trials = trial_index_get(analysis->index, cell, variant);
        Spread spread = spread_of(trials, metric);

        if (!(spread.n >= 3))
            continue;
        EACH (Trial, trial, trials) {
            double inflation = spread.n / (spread.n - 1);
            double gap = (trial_log_metric(trial, &metric) - spread.mean) * inflation;
            double variance = fmax(squares - gap * gap / inflation, 0) / df;

            if (fabs(gap) > limit * sqrt(variance * inflation) && fabs(expm1(gap)) > OUTLIER)
                findings_add(findings, "%s in %s, run %d (%.6g, %s from its others)", variant->name,
                             analysis_place(analysis, cell, true),
                             ((Block *)list_at(findings->experiment->blocks, trial->block))->number,
                             trial->values[metric], format_change(expm1(gap)).text);
        }
    }
}

/* In turns a trial may lie far from the others through the host alone, and its block's other trials then do too. */
static void check_outliers(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        if (!in_turns(findings, cell))
            find_outliers(findings, cell);
    }
}

static void check_transactions(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        EACH (Variant, variant, findings->experiment->variants) {
            double failed = 0, all = 0;

            EACH (Trial, trial, trial_index_get(findings->analysis->index, cell, variant)) {
                failed += (double)trial->failed;
                all += (double)(trial->failed + trial->transactions);
            }
            if (failed > 0)
                findings_add(findings, "%.3g%% for %s in %s", 100 * failed / all, variant->name,
                             analysis_place(findings->analysis, cell, true));
        }
    }
}

static void check_missing_values(Findings *findings)
{
    const Analysis *analysis = findings->analysis;

    EACH (Cell, cell, analysis->cells) {
        Metric metric = analysis_metric(analysis, cell);
        Tally found = {0};

        EACH (Variant, variant, findings->experiment->variants) {
            EACH (Trial, trial, trial_index_get(analysis->index, cell, variant)) {
                found.trials++;
                found.above += isnan(trial_log_metric(trial, &metric)) != 0;
            }
        }
        if (found.above)
            add_tally(findings, cell, found, "");
    }
}

/* It must be so in most of a variant's trials, since any one execution may be disturbed. */
static void check_first_execution(Findings *findings)
{
    const Analysis *analysis = findings->analysis;

    EACH (Cell, cell, analysis->cells) {
        const GPtrArray *trials = trial_index_get(analysis->index, cell, list_at(findings->experiment->variants, 0));
        const char *example = NULL;
        guint count = 0;

        EACH (Trial, trial, trials) {
            const char *how = execution_result_used_up(analysis->arena, trial);

            count += how != NULL;
            example = example ? example : how;
        }
        if (2 * count > trials->len)
            findings_add(findings, "%s (%s)", analysis_place(analysis, cell, false), example);
    }
}

static void check_comparable(Findings *findings)
{
    EACH (Difference, difference, findings->analysis->differences) {
        if (difference->kind != NOT_COMPARABLE)
            continue;
        const char *family = experiment_workload(findings->experiment, difference->cell)->family;
        const char *subject = difference->subject, *note = difference->note;

        if (subject || note)
            findings_add(findings, "%s (%s%s%s)", family, or_empty(subject), subject && note ? ": " : "",
                         or_empty(note));
        else
            findings_add(findings, "%s", family);
    }
}

/* Unless the matrix insists on turns, the runner has mended this. */
static void check_turns(Findings *findings)
{
    const Experiment *experiment = findings->experiment;

    EACH (Cell, cell, experiment->matrix->turns == SWITCH_ON ? findings->analysis->cells : NULL) {
        Method method = experiment_method(experiment, cell);
        const char *why = fairness_check(findings->analysis->arena, experiment, cell, NULL, &method).why;

        if (why)
            findings_add(findings, "%s (%s)", analysis_place(findings->analysis, cell, true), why);
    }
}

const Check trial_checks[] = {
    {"unfair-turns", check_turns, "The turns were not fair, so the change may be wrong:", "Say turns: auto."},
    {"first-execution", check_first_execution,
     "The first execution is unlike the rest, and only the rest were timed. They may have had nothing left to do:",
     "Put the work back before each, with --reset SQL or --reset data."},
    {"results-not-compared", check_comparable,
     "These results were not compared. Unless a reason is given, they or the data vary by themselves:", NULL},
    {"driver-saturated", check_driver, "pgbench itself used nearly all of its threads' time, and may be the limit:",
     "Give it more threads, or CPUs of its own."},
    {"connect-time", check_connecting, "Connecting took a part of the duration, and only the rest was measured:",
     "Lengthen the duration and the warm-up, or give pgbench more threads."},
    {"coarse-latency", check_coarse,
     "The latency is known only to pgbench's three decimals, so the interval includes their rounding:",
     "Without a rate limit, compare tps. With one, compare latency_p50."},
    {"no-wal", check_no_wal, "Zero has no ratio, so in the change no WAL at all counts as one byte:", NULL},
    {"checkpoint", check_checkpoints, "A checkpoint ran in some runs only:",
     "Raise max_wal_size and checkpoint_timeout, or make runs long enough for several."},
    {"autovacuum", check_autovacuum,
     "Autovacuum ran in some runs only:", "Set autovacuum: off, or make runs several minutes long."},
    {"not-steady", check_steady, "Throughput was not steady:", "Lengthen the warm-up."},
    {"other-load", check_other_load, "Other programs used the CPUs:", "Stop them; see pgjoust doctor."},
    {"steal", check_steal, "The hypervisor took CPU time away:", "Use dedicated cores or bare metal."},
    {"outlier", check_outliers, "A run lies far from the others, and was kept:",
     "Look at its raw output, and measure again if the host was disturbed."},
    {"fits-buffers", check_buffers,
     "The data should exceed shared_buffers, but fits, in:", "Raise the scale, or lower shared_buffers."},
    {"disk-reads", check_disk_reads, "The data should be cached, but the server read from disk:",
     "Lower the scale, or say prewarm: none if I/O is what you measure."},
    {"failed-transactions", check_transactions, "Transactions failed, and a variant that fails more can look faster:",
     "Set max_tries, and compare the metric \"failed\" too."},
    {"missing-values", check_missing_values, "Runs that gave no value for this metric are left out:",
     "For a percentile, raise the workload's sample or the duration."},
    {0},
};
