#include "harness/plan/method.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/load/load.h"
#include "harness/model/footprint.h"

#define PILOT_SECONDS 2.0
#define SHORTEST_PILOT 0.4

/* In seconds. A turn must hold many transactions, and a trial many turns. */
#define SHORTEST_TURN 0.02
#define LONGEST_TURN 0.5
#define TRANSACTIONS_IN_TURN 10
#define TURNS_IN_TRIAL 25
#define SHORTEST_TRIAL 1.0
#define SHORTEST_WARMUP 0.25
#define LONGEST_WARMUP 1.0 /* a pilot that seems to take longer has mostly met a slow spell of the host */

/* A trial of so many seconds that writes is meant to meet checkpoints and autovacuum, which go by the clock. */
#define CLOCKED_TRIAL 60

/* In seconds, for a workload that is timed by its executions. One session is soon warm. */
#define EXECUTIONS_WARMUP 0.1
#define EXECUTIONS_TRIAL 0.5

/* An action has hung after the matrix's timeout, and so many times the baseline's execution and its whole run. */
#define HANG_FACTOR 100
#define UNTIMED_FACTOR 10

#define CLIENTS_TO_A_CPU 2
#define NOTABLE_DISK_READS 1e6
#define NOTABLE_SLEEPING 0.1
#define MOST_SPARE_WAL_MB 1024

/* A rate counts as steady from when it first reaches this part of what it comes to. */
#define STEADY 0.95

/* Turns need the process states in /proc. */
static const char *why_timed(const Experiment *experiment, const Cell *cell, const GPtrArray *facts)
{
    const char *why = load_why_timed(named_find(experiment->matrix->workloads, cell->workload));
    const Host *host = named_find(experiment->matrix->hosts, cell->host);

    if (host && host->drivers->len)
        return "the load runs on another host";
    return why ? why : g_strcmp0(pairs_get(facts, "os"), "Linux") != 0 ? "the host does not run Linux" : NULL;
}

bool method_needs_pilot(const Experiment *experiment, const Cell *cell, const GPtrArray *facts)
{
    return experiment_workload(experiment, cell)->executed || !why_timed(experiment, cell, facts);
}

static bool may_colocate(const Experiment *experiment, const Cell *cell, const GPtrArray *facts)
{
    const Workload *workload = named_find(experiment->matrix->workloads, cell->workload);

    if (experiment->matrix->colocate != SWITCH_AUTO)
        return experiment->matrix->colocate == SWITCH_ON;
    return !load_why_not_colocated(workload) && !workload->threads && facts_number(facts, "cpu_quota_percent") <= 0 &&
           cell->clients <= CLIENTS_TO_A_CPU * facts_number(facts, "threads");
}

/* Variants that run one binary have no layouts to differ in. With link-time optimisation a link takes minutes. */
static bool should_pad(const Experiment *experiment)
{
    const Variant *first = list_at(experiment->variants, 0);
    bool differ = false;

    EACH (Variant, variant, experiment->variants) {
        g_autofree char *options = build_options_format(&variant->spec->build);

        if (variant->spec->installed || strstr(options, "-flto") || strstr(options, "b_lto=true"))
            return false;
        differ |=
            strcmp(variant->tree, first->tree) != 0 || !build_options_equal(&variant->spec->build, &first->spec->build);
    }
    return differ && experiment->matrix->may_pad;
}

/* Where the matrix asks for very short trials, the pilot need not be far longer than they are. */
static double pilot_seconds(const Matrix *matrix)
{
    if (!matrix->duration_given || !matrix->warmup_given)
        return PILOT_SECONDS;
    return CLAMP(2 * (matrix->warmup + matrix->duration), SHORTEST_PILOT, PILOT_SECONDS);
}

Method method_for_pilot(const Experiment *experiment, const Cell *cell, const GPtrArray *facts)
{
    if (experiment_workload(experiment, cell)->executed)
        return (Method){METHOD_SEQUENCE,
                        .warmup = EXECUTIONS_WARMUP,
                        .duration = EXECUTIONS_WARMUP,
                        .padded = should_pad(experiment),
                        .executions = experiment_workload(experiment, cell)->fresh,
                        .limit = (int)experiment->matrix->prepare_timeout};
    return (Method){METHOD_SEQUENCE, .duration = pilot_seconds(experiment->matrix),
                    .colocated = may_colocate(experiment, cell, facts), .padded = should_pad(experiment)};
}

Method method_for_profile(const Experiment *experiment, const Cell *cell)
{
    Method usual = experiment_method(experiment, cell);

    if (!experiment_workload(experiment, cell)->executed)
        return (Method){METHOD_TIMED, .warmup = usual.warmup, .duration = experiment->matrix->duration};
    return (Method){METHOD_SEQUENCE, .duration = fmax(usual.duration, PILOT_SECONDS),
                    .executions = experiment_workload(experiment, cell)->fresh, .limit = usual.limit};
}

static double settling_of(const GPtrArray *progress)
{
    int count = list_length(progress), half = count / 2;
    double late = 0, before = 0;

    for (int i = half; i < count; i++)
        late += ((ProgressPoint *)list_at(progress, i))->tps / (count - half);
    EACH (ProgressPoint, point, progress) {
        if (point->tps >= STEADY * late)
            break;
        before = point->second;
    }
    return before;
}

void pilot_add(Pilot *pilot, const Cell *cell, const TrialResult *result)
{
    const Trial *trial = &result->trial;

    if (!trial_is_ok(trial))
        return;
    /* A slow start that is the host's doing does not recur. */
    pilot->settling = fmin(pilot->runs++ ? pilot->settling : INFINITY, settling_of(result->progress));
    pilot->latency = fmax(pilot->latency, trial->values[METRIC_LATENCY] / 1000);
    pilot->wal_rate = fmax(pilot->wal_rate, metric_shown(METRIC_WAL_RATE, trial->values[METRIC_WAL_RATE]));
    pilot->wal_rate =
        fmax(pilot->wal_rate, metric_shown(METRIC_WAL, trial->values[METRIC_WAL]) * trial->values[METRIC_TPS]);
    pilot->disk_read_rate = fmax(pilot->disk_read_rate, trial_probe(trial, "disk_read_rate"));
    pilot->sleeping = fmax(pilot->sleeping, trial_probe(trial, WAIT_PREFIX "Timeout/PgSleep") / cell->clients);
    pilot->unpadded |= trial_probe(trial, "padded") == 0;
}

/* A whole number of 10 ms. */
static double turn_for(const Matrix *matrix, const Pilot *pilot)
{
    return matrix->turn > 0 ? matrix->turn
                            : fmax(SHORTEST_TURN, round(100 * TRANSACTIONS_IN_TURN * pilot->latency) / 100);
}

static int spare_wal_mb(const Pilot *pilot, const Method *method)
{
    /* The pilot had to make its own segments, and so was slower. */
    return (int)fmin(ceil(1.5 * pilot->wal_rate * (method->warmup + method->duration) / (1 << 20)), MOST_SPARE_WAL_MB);
}

static const char *why_no_room(const Experiment *experiment, const Cell *cell, const GPtrArray *facts, int variants,
                               const Pilot *pilot, int spare_wal_mb)
{
    double disk_mb = pilot->data_mb + spare_wal_mb;

    if (variants > PROTOCOL_MAX_INSTANCES)
        return "there are too many variants";
    if (experiment->matrix->turns == SWITCH_ON)
        return NULL;
    if (footprint_servers(experiment, cell, facts, disk_mb) < variants)
        return "the memory does not hold all variants' servers at once";
    return variants * disk_mb > 0.8 * pilot->room_mb ? "the disk does not hold a copy of the data for each variant"
                                                     : NULL;
}

static const char *why_no_turns(const Experiment *experiment, const Cell *cell, const GPtrArray *facts, int variants,
                                const Pilot *pilot, const Method *turns)
{
    const Matrix *matrix = experiment->matrix;
    const char *crowded = why_no_room(experiment, cell, facts, variants, pilot, turns->spare_wal_mb);

    if (matrix->turns == SWITCH_ON)
        return crowded;
    if (experiment_workload(experiment, cell)->replica)
        return "the replica would work on between turns";
    if (metric_info[experiment_metric(experiment)].needs == NEEDS_LATENCY_LOG)
        return "a percentile of latency needs transactions that nothing interrupts";
    if (matrix->prewarm == PREWARM_NONE || pilot->disk_read_rate > NOTABLE_DISK_READS)
        return "the server reads from the disk";
    if (pilot->sleeping > NOTABLE_SLEEPING ||
        load_scripts_match(named_find(matrix->workloads, cell->workload), "^\\s*\\\\(sleep|shell|setshell)\\b"))
        return "its clients sleep, which would go on between turns";
    if (turns->turn > LONGEST_TURN || turns->turn > turns->duration / 4)
        return "its transactions are too long";
    if (pilot->wal_rate > 0 && turns->duration >= CLOCKED_TRIAL)
        return "checkpoints and autovacuum go by the clock";
    return crowded;
}

/*
 * Whole executions can always alternate. A long one is also cut into turns, unless it waits for the disk or a replica
 * throughout, or starts its own server.
 */
static Method choose_for_executions(const Experiment *experiment, const Cell *cell, const GPtrArray *facts,
                                    int variants, const Pilot *pilot)
{
    const Matrix *matrix = experiment->matrix;
    const Workload *workload = experiment_workload(experiment, cell);
    double turn = matrix->turn > 0 ? matrix->turn : SHORTEST_TURN, each = pilot->latency;
    Method method = {METHOD_TURNS,
                     turn,
                     workload->fresh        ? 0
                     : matrix->warmup_given ? matrix->warmup
                                            : EXECUTIONS_WARMUP,
                     workload->fresh ? each : fmax(matrix->duration_given ? matrix->duration : EXECUTIONS_TRIAL, each),
                     .colocated = workload->statement && !workload->replica && !workload->recovery &&
                                  matrix->turns != SWITCH_OFF && may_colocate(experiment, cell, facts),
                     .padded = should_pad(experiment) && !pilot->unpadded,
                     .limit = (int)fmin(matrix->timeout + HANG_FACTOR * each + UNTIMED_FACTOR * pilot->around,
                                        matrix->prepare_timeout)};

    method.executions = workload->fresh ? 1 : each >= turn ? (int)lround(method.duration / each) : 0;
    method.spare_wal_mb = (int)fmin(spare_wal_mb(pilot, &method), pilot->room_mb / 4 / variants);
    method.why_not = g_strcmp0(pairs_get(facts, "os"), "Linux") != 0
                         ? "the host does not run Linux"
                         : why_no_room(experiment, cell, facts, variants, pilot, method.spare_wal_mb);
    if (matrix->turns == SWITCH_OFF || method.why_not)
        method.kind = METHOD_SEQUENCE;
    method.colocated &= method.kind == METHOD_TURNS;
    method.sliced = method.kind == METHOD_TURNS && each >= 2 * turn && !workload->cold &&
                    matrix->prewarm != PREWARM_NONE && !workload->recovery && !workload_streams(workload);
    return method;
}

Method method_choose(const Experiment *experiment, const Cell *cell, const GPtrArray *facts, int variants,
                     const Pilot *pilot)
{
    const Matrix *matrix = experiment->matrix;
    const char *timed = why_timed(experiment, cell, facts);
    bool padded = should_pad(experiment) && !pilot->unpadded;

    if (experiment_workload(experiment, cell)->executed)
        return choose_for_executions(experiment, cell, facts, variants, pilot);
    if (timed || (!pilot->runs && matrix->turns == SWITCH_AUTO))
        return (Method){METHOD_TIMED, .warmup = ceil(matrix->warmup), .duration = ceil(matrix->duration),
                        .padded = padded && timed, .why_not = timed ? timed : "a pilot run gave no result"};
    double turn = turn_for(matrix, pilot);
    Method method = {METHOD_TURNS,
                     turn,
                     matrix->warmup_given
                         ? matrix->warmup
                         : ceil(4 * fmax(fmax(SHORTEST_WARMUP, 5 * turn), fmin(pilot->settling, LONGEST_WARMUP))) / 4,
                     matrix->duration_given ? matrix->duration : fmax(SHORTEST_TRIAL, TURNS_IN_TRIAL * turn),
                     may_colocate(experiment, cell, facts),
                     .padded = padded};

    method.spare_wal_mb = spare_wal_mb(pilot, &method);
    const char *why_not = why_no_turns(experiment, cell, facts, variants, pilot, &method);

    if (!why_not)
        return method;
    method = (Method){METHOD_SEQUENCE,   0, matrix->warmup, matrix->duration, matrix->colocate == SWITCH_ON, padded,
                      .why_not = why_not};
    method.spare_wal_mb = (int)fmin(spare_wal_mb(pilot, &method), pilot->room_mb / 4);
    return method;
}

double method_guess_seconds(const Matrix *matrix, bool least)
{
    double sum = 0;

    EACH (Workload, workload, matrix->workloads) {
        if (workload->executed) {
            sum += least && workload->fresh ? 0 : matrix->duration_given ? matrix->duration : EXECUTIONS_TRIAL;
            continue;
        }
        bool turns = matrix->turns != SWITCH_OFF && !workload->replica && !load_why_timed(workload) &&
                     metric_info[metric_find(matrix->metric)].needs != NEEDS_LATENCY_LOG &&
                     (matrix->turns == SWITCH_ON || matrix->prewarm != PREWARM_NONE);

        sum += turns && !matrix->warmup_given ? (least ? 1 : 2) * SHORTEST_WARMUP : matrix->warmup;
        sum +=
            turns && !matrix->duration_given ? fmax(SHORTEST_TRIAL, TURNS_IN_TRIAL * matrix->turn) : matrix->duration;
    }
    return sum / matrix->workloads->len;
}
