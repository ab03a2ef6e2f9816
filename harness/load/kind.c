#include "harness/load/kind.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/load/load.h"
#include "harness/model/footprint.h"

#define CLIENTS_TO_A_CPU 2

/* Transaction ids for each transaction. Autovacuum takes a few of its own. */
#define FEW_XIDS 0.01

#define TURNS_IN_WARMUP 5
#define FEWEST_TURNS_IN_TRIAL 4

/* A rate counts as steady from when it first reaches this part of what it comes to. */
#define STEADY 0.95

/* The last fits any workload. */
static const WorkKind *const kinds[] = {&executions_kind, &loop_kind};

const WorkKind *kind_of_work(const Workload *workload)
{
    const WorkKind *const *kind = kinds;

    while (!(*kind)->engine->fits(workload))
        kind++;
    return *kind;
}

Texts texts_of(const GPtrArray *list)
{
    return (Texts){.items = (const char *const *)list->pdata, .count = list->len};
}

Texts driver_command(Arena *arena, const Driver *driver, GPtrArray *arguments)
{
    GPtrArray *command = arena_list_of(arena, driver->name);

    g_ptr_array_extend(command, arguments, NULL, NULL);
    return texts_of(command);
}

Load order_load(const TrialOrder *order, const Workload *workload)
{
    return (Load){.workload = workload,
                  .cell = order->cell,
                  .seed = order->seed,
                  .for_agent = true,
                  .transactions = order->method.counted ? order->method.executions : 0,
                  .traced = order->aim == AIM_TRACE,
                  .bare = order->aim == AIM_COUNT};
}

void side_add_counters(Arena *arena, const TrialOrder *order, const char *of_kernel, SideRequest *side)
{
    GPtrArray *names = of_kernel ? arena_list_of(arena, of_kernel) : arena_list(arena);

    for (Metric metric = 0; metric < N_METRICS; metric++) {
        if (metric_info[metric].needs == NEEDS_HARDWARE_COUNTERS)
            g_ptr_array_add(names, (void *)metric_names[metric]);
    }
    if (order->aim == AIM_MEASURE && !order->method.counted)
        side->counters = texts_of(names);
}

Method method_choose(const MethodQuestion *question)
{
    const Workload *workload = experiment_workload(question->experiment, question->cell);

    return workload->kind->engine->choose(question, workload);
}

double method_guess_seconds(const Matrix *matrix, bool least)
{
    double sum = 0;

    if (matrix_counts(matrix))
        return least ? 0 : COUNTING_START_SECONDS;
    EACH (Workload, workload, matrix->workloads)
        sum += workload->kind->engine->guess_seconds(matrix, workload, least);
    return sum / matrix->workloads->len;
}

bool method_host_can_pause(const MethodQuestion *question)
{
    return g_strcmp0(pairs_get(question->facts, "os"), "Linux") == 0;
}

bool method_may_colocate(const MethodQuestion *question, const Workload *workload)
{
    const Matrix *matrix = question->experiment->matrix;

    if (matrix->colocate != SWITCH_AUTO)
        return matrix->colocate == SWITCH_ON;
    return !load_why_not_colocated(workload) && !workload->threads &&
           facts_number(question->facts, "cpu_quota_percent") <= 0 &&
           question->cell->clients <= CLIENTS_TO_A_CPU * facts_number(question->facts, "threads");
}

/* Variants that run one binary have no layouts to differ in. With link-time optimisation a link takes minutes. */
bool method_should_pad(const MethodQuestion *question)
{
    const Experiment *experiment = question->experiment;
    const Variant *first = list_at(experiment->variants, 0);
    bool differ = false;

    EACH (Variant, variant, experiment->variants) {
        g_autofree char *options = build_options_format(&variant->spec->build);

        if (variant->spec->installed || strstr(options, "-flto") || strstr(options, "b_lto=true"))
            return false;
        differ |=
            strcmp(variant->tree, first->tree) != 0 || !build_options_equal(&variant->spec->build, &first->spec->build);
    }
    return differ && experiment->matrix->may_pad && !(question->pilot && question->pilot->unpadded);
}

void method_set_turn(Method *method, const Matrix *matrix, double turn)
{
    double warmup = ceil(4 * fmax(method->warmup, TURNS_IN_WARMUP * turn)) / 4;
    double duration = fmax(method->duration, TURNS_IN_TRIAL * turn);

    method->turn = turn;
    method->warmup = matrix->warmup_given ? matrix->warmup : fmin(warmup, matrix->warmup);
    method->duration = matrix->duration_given ? matrix->duration : fmin(duration, matrix->duration);
}

bool method_has_enough_turns(const Method *method)
{
    return FEWEST_TURNS_IN_TRIAL * method->turn <= method->duration;
}

int method_spare_wal_mb(const Pilot *pilot, const Method *method)
{
    /* The pilot had to make its own segments, and so was slower. */
    return (int)fmin(ceil(1.5 * pilot->wal_rate * (method->warmup + method->duration) / (1 << 20)), MOST_SPARE_WAL_MB);
}

const char *method_why_no_room(const MethodQuestion *question, int spare_wal_mb)
{
    double disk_mb = question->pilot->data_mb + spare_wal_mb;

    if (question->variants > PROTOCOL_MAX_SIDES)
        return "there are too many variants";
    if (question->experiment->matrix->turns == SWITCH_ON)
        return NULL;
    if (footprint_servers(question->experiment, question->cell, question->facts, disk_mb) < question->variants)
        return "the memory does not hold all variants' servers at once";
    if (question->variants * disk_mb > 0.8 * question->pilot->room_mb)
        return "the disk does not hold a copy of the data for each variant";
    return NULL;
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

static double sessions_waiting(const Trial *trial, const char *prefix)
{
    double sessions = 0;

    for (guint i = 0; i < trial->probes->len; i++) {
        const Probe *probe = &g_array_index(trial->probes, Probe, i);

        if (g_str_has_prefix(probe->name, prefix))
            sessions += probe->value;
    }
    return sessions;
}

void pilot_add(Pilot *pilot, const Cell *cell, const TrialResult *result)
{
    const Trial *trial = &result->trial;
    double latency = trial->values[METRIC_LATENCY] / 1000;

    if (!trial_is_ok(trial))
        return;
    /* A slow start that is the host's doing does not recur. */
    pilot->settling = fmin(pilot->runs++ ? pilot->settling : INFINITY, settling_of(result->progress));
    pilot->latency = fmax(pilot->latency, latency);
    pilot->unblocked =
        fmax(pilot->unblocked, latency * (1 - sessions_waiting(trial, WAIT_PREFIX "Lock/") / cell->clients));
    pilot->computing = fmax(pilot->computing, trial->values[METRIC_CPU] / 1000);
    pilot->wal_rate = fmax(pilot->wal_rate, metric_shown(METRIC_WAL_RATE, trial->values[METRIC_WAL_RATE]));
    pilot->wal_rate =
        fmax(pilot->wal_rate, metric_shown(METRIC_WAL, trial->values[METRIC_WAL]) * trial->values[METRIC_TPS]);
    pilot->disk_read_rate = fmax(pilot->disk_read_rate, trial_probe(trial, "disk_read_rate"));
    pilot->sleeping = fmax(pilot->sleeping, trial_probe(trial, WAIT_PREFIX "Timeout/PgSleep") / cell->clients);
    pilot->delayed = fmax(pilot->delayed, sessions_waiting(trial, WAIT_PREFIX "Timeout/") / cell->clients);
    pilot->commits |= trial_probe(trial, "xids_per_txn") >= FEW_XIDS;
    pilot->write_cycle = fmax(pilot->write_cycle, trial_probe(trial, "write_cycle"));
    pilot->write_growth = fmax(pilot->write_growth, trial_probe(trial, "write_growth"));
    pilot->unpadded |= trial_probe(trial, "padded") == 0;
}

/* The mean of a metric in milliseconds over a variant's good measurements, in seconds; or NAN. */
static double mean_seconds(const Experiment *experiment, const Cell *cell, const Variant *variant, Metric metric)
{
    double sum = 0, count = 0;

    EACH (Trial, trial, experiment_cell_trials(experiment, cell)) {
        const Block *block = list_at(experiment->blocks, trial->block);

        if (block_only_explains(block) || trial->variant != variant->index || !(trial->values[metric] > 0))
            continue;
        sum += trial->values[metric] / 1000;
        count++;
    }
    return count > 0 ? sum / count : NAN;
}

Pilot pilot_from_trials(const Experiment *experiment, const Cell *cell)
{
    const Workload *workload = experiment_workload(experiment, cell);
    Method method = experiment_method(experiment, cell);
    Pilot pilot = {.runs = 1, .latency = method.counted ? method.duration : 0};

    EACH (Variant, variant, experiment->variants) {
        pilot.latency = fmax(pilot.latency, mean_seconds(experiment, cell, variant, METRIC_LATENCY) / cell->clients);
        pilot.computing = fmax(pilot.computing, mean_seconds(experiment, cell, variant, METRIC_CPU));
    }
    /* The probes see neither a client program nor a reset. So many executions with their resets fill a trial. */
    if (pilot.computing <= 0 || workload->command->len)
        pilot.computing = fmax(pilot.computing, pilot.latency);
    if (workload->reset && method.executions && !method.counted)
        pilot.computing = fmax(pilot.computing, method.duration / method.executions);
    return pilot;
}
