/* A loop of transactions, which a driver runs for as long as the trial lasts. */
#include "harness/load/kind.h"

#include <math.h>

#include "harness/load/action.h"
#include "harness/load/counting.h"
#include "harness/load/load.h"
#include "harness/load/loop_result.h"
#include "harness/load/probes.h"

#define SHORTEST_PILOT 0.4

/*
 * A turn holds many transactions of each client. A session that waits for a stopped client's lock loses nothing between
 * turns, so where such waits make up most of the latency, a few will do.
 */
#define TRANSACTIONS_IN_TURN 10
#define BLOCKED_TRANSACTIONS_IN_TURN 3

/* Settings that end a statement or a session by the clock, which runs on between turns. */
#define TIMEOUTS "(statement|\\block|transaction|session)_timeout"

/* In seconds. */
#define SHORTEST_TRIAL 1.0
#define SHORTEST_WRITING_TRIAL 1.5 /* its data takes longer to restore, and most of its noise lies between turns */
#define SHORTEST_WARMUP 0.25
#define LONGEST_WARMUP 1.0 /* a pilot that seems to take longer has mostly met a slow spell of the host */

/* Of the usual lengths of a trial without turns. With those, one entry's replica would take half an hour. */
#define PART_FOR_ENTRY 0.2

/* In seconds, for counting the lines that it runs. */
#define COVERAGE_WARMUP 0.2
#define COVERAGE_SECONDS 1.0

/* For counting its instructions: the seconds that the transactions should take under callgrind, and their bounds. */
#define COUNTED_SECONDS 2.0
#define FEWEST_COUNTED 3
#define MOST_COUNTED 1000

/* A session's first transactions fill its caches, and make its plans generic. */
#define FIRST_TRANSACTIONS 10

/* A trial of so many seconds that writes is meant to meet checkpoints and autovacuum, which go by the clock. */
#define CLOCKED_TRIAL 60

#define NOTABLE_DISK_READS 1e6
#define NOTABLE_SLEEPING 0.1

static bool fits(const Workload *workload)
{
    (void)workload;
    return true;
}

static const char *why_self_timed(const MethodQuestion *question, const Workload *workload)
{
    const Host *host = named_find(question->experiment->matrix->hosts, question->cell->host);
    const char *why = load_why_self_timed(workload);

    if (host && host->drivers->len)
        return "the load runs on another host";
    return why || method_host_can_pause(question) ? why : "the host does not run Linux";
}

/* What speaks against turns before any pilot. */
static const char *why_matrix_forbids_turns(const Matrix *matrix, const Workload *workload)
{
    if (matrix->turns == SWITCH_ON)
        return NULL;
    if (workload->replica)
        return "the replica would work on between turns";
    if (metric_info[metric_find(matrix->metric)].needs == NEEDS_LATENCY_LOG)
        return "a percentile of latency needs transactions that nothing interrupts";
    return matrix->prewarm == PREWARM_NONE ? "the server reads from the disk" : NULL;
}

static bool has_timeouts(const MethodQuestion *question, const Workload *workload)
{
    g_autoptr(Arena) arena = arena_new();

    EACH (Variant, variant, question->experiment->variants) {
        EACH (Pair, setting, experiment_settings(arena, question->experiment, question->cell, variant)) {
            if (g_regex_match_simple(TIMEOUTS, setting->name, 0, 0))
                return true;
        }
    }
    return load_scripts_match(workload, TIMEOUTS);
}

static const char *why_no_turns(const MethodQuestion *question, const Workload *workload, const Method *turns)
{
    const Matrix *matrix = question->experiment->matrix;
    const Pilot *pilot = question->pilot;
    const char *crowded = method_why_no_room(question, turns->spare_wal_mb);
    const char *forbidden = why_matrix_forbids_turns(matrix, workload);

    if (matrix->turns == SWITCH_ON)
        return crowded;
    if (forbidden)
        return forbidden;
    if (pilot->disk_read_rate > NOTABLE_DISK_READS)
        return "the server reads from the disk";
    if (pilot->sleeping > NOTABLE_SLEEPING || load_scripts_match(workload, "^\\s*\\\\(sleep|shell|setshell)\\b"))
        return "its clients sleep, which would go on between turns";
    if (has_timeouts(question, workload))
        return "its timeouts go by the clock";
    if (!method_has_enough_turns(turns))
        return "its transactions are too long";
    if (pilot->wal_rate > 0 && turns->duration >= CLOCKED_TRIAL)
        return "checkpoints and autovacuum go by the clock";
    return crowded;
}

/* Where the matrix asks for very short trials, the pilot need not be far longer than they are. */
static double pilot_seconds(const Matrix *matrix)
{
    if (!matrix->duration_given || !matrix->warmup_given)
        return PILOT_SECONDS;
    return CLAMP(2 * (matrix->warmup + matrix->duration), SHORTEST_PILOT, PILOT_SECONDS);
}

/* A whole number of 10 ms. */
static double turn_for(const Matrix *matrix, const Pilot *pilot)
{
    double turn = fmax(TRANSACTIONS_IN_TURN * pilot->unblocked, BLOCKED_TRANSACTIONS_IN_TURN * pilot->latency);

    return matrix->turn > 0 ? matrix->turn : fmax(SHORTEST_TURN, round(100 * turn) / 100);
}

/* A CPU whose own sessions all wait, for a commit or in a sleep, stands idle. That distorts what a wait costs. */
static bool should_colocate(const MethodQuestion *question, const Workload *workload)
{
    bool waits = question->pilot->commits || question->pilot->delayed > 0;

    return method_may_colocate(question, workload) && (question->experiment->matrix->colocate == SWITCH_ON || !waits);
}

static Method choose_to_measure(const MethodQuestion *question, const Workload *workload)
{
    const Matrix *matrix = question->experiment->matrix;
    const Pilot *pilot = question->pilot;
    const char *self_timed = why_self_timed(question, workload);
    bool padded = method_should_pad(question);
    double part = experiment_is_one_of_many(question->experiment) ? PART_FOR_ENTRY : 1;
    double warmup = matrix->warmup * (matrix->warmup_given ? 1 : part);
    double duration = matrix->duration * (matrix->duration_given ? 1 : part);

    if (self_timed || (!pilot->runs && matrix->turns == SWITCH_AUTO))
        return (Method){.kind = METHOD_SELF_TIMED,
                        .warmup = ceil(warmup),
                        .duration = ceil(duration),
                        .padded = padded && self_timed,
                        .why_not = self_timed ? self_timed : "a pilot run gave no result"};
    Method method = {.kind = METHOD_TURNS,
                     .warmup = CLAMP(pilot->settling, SHORTEST_WARMUP, LONGEST_WARMUP),
                     .duration = pilot->commits ? SHORTEST_WRITING_TRIAL : SHORTEST_TRIAL,
                     .colocated = should_colocate(question, workload),
                     .padded = padded};

    method_set_turn(&method, matrix, turn_for(matrix, pilot));
    method.spare_wal_mb = method_spare_wal_mb(pilot, &method);
    const char *why_not = why_no_turns(question, workload, &method);

    if (!why_not)
        return method;
    method = (Method){.kind = METHOD_SEQUENCE,
                      .warmup = warmup,
                      .duration = duration,
                      .colocated = matrix->colocate == SWITCH_ON,
                      .padded = padded,
                      .why_not = why_not};
    method.spare_wal_mb = (int)fmin(method_spare_wal_mb(pilot, &method), pilot->room_mb / 4);
    return method;
}

static Method choose_to_count(const MethodQuestion *question, const Workload *workload)
{
    const Pilot *pilot = question->pilot;
    double each = COUNTING_SLOWDOWN * (pilot->computing > 0 ? pilot->computing : pilot->latency) + pilot->latency;
    int transactions = (int)CLAMP(COUNTED_SECONDS / fmax(each, 1e-6), FEWEST_COUNTED, MOST_COUNTED);

    transactions = workload->transactions ? workload->transactions : transactions;
    Method method = counting_method(question, (FIRST_TRANSACTIONS + transactions) * each / COUNTING_SLOWDOWN);

    method.duration = pilot->latency;
    method.executions = transactions;
    return method;
}

static Method choose(const MethodQuestion *question, const Workload *workload)
{
    const Matrix *matrix = question->experiment->matrix;

    switch (question->aim) {
    case AIM_PILOT:
        return (Method){.kind = why_self_timed(question, workload) ? METHOD_SELF_TIMED : METHOD_SEQUENCE,
                        .duration = pilot_seconds(matrix),
                        .colocated = method_may_colocate(question, workload),
                        .padded = method_should_pad(question)};
    case AIM_PROFILE:
        /* perf needs a server that runs undisturbed for some seconds. */
        return (Method){.kind = METHOD_SELF_TIMED,
                        .warmup = experiment_method(question->experiment, question->cell).warmup,
                        .duration = matrix->duration};
    case AIM_COVERAGE:
        if (load_why_self_timed(workload))
            return (Method){.kind = METHOD_SELF_TIMED, .duration = COVERAGE_SECONDS};
        return (Method){.kind = METHOD_SEQUENCE, .warmup = COVERAGE_WARMUP, .duration = COVERAGE_SECONDS};
    case AIM_COUNT:
        return choose_to_count(question, workload);
    default:
        if (matrix_counts(matrix))
            return choose_to_count(question, workload);
        return choose_to_measure(question, workload);
    }
}

static double guess_seconds(const Matrix *matrix, const Workload *workload, bool least)
{
    bool turns =
        matrix->turns != SWITCH_OFF && !load_why_self_timed(workload) && !why_matrix_forbids_turns(matrix, workload);
    double warmup = turns && !matrix->warmup_given ? (least ? 1 : 2) * SHORTEST_WARMUP : matrix->warmup;

    return warmup +
           (turns && !matrix->duration_given ? fmax(SHORTEST_TRIAL, TURNS_IN_TRIAL * matrix->turn) : matrix->duration);
}

static const char *steps(const TrialOrder *order, const Workload *workload)
{
    (void)workload;
    return order->method.counted ? "measure" : "warmup measure";
}

/*
 * A fixed number of one client's transactions. A first run of the driver warms the server up. The count of a second,
 * short one is taken off that of a third, which leaves out what it costs to connect and to fill the session's caches.
 */
static void add_actions(const Actions *actions, const Load *load)
{
    Cell alone = *load->cell;
    Load run = *load;

    if (!load->transactions)
        return;
    alone.clients = alone.threads = 1;
    run.cell = &alone;
    run.transactions = MIN(FIRST_TRANSACTIONS, load->transactions);
    load->workload->driver->add_work(actions, &run, LIST_OPENING);
    load->workload->driver->add_work(actions, &run, LIST_TIMED);
    ((Action *)list_last(actions->all))->deducted = true;
    run.transactions += load->transactions;
    load->workload->driver->add_work(actions, &run, LIST_TIMED);
}

/* Appends a driver, unless it has no arguments. */
static DriverRequest *add_driver(Arena *arena, SideRequest *side, const Driver *driver, GPtrArray *arguments)
{
    DriverRequest *request = &side->drivers.items[side->drivers.count];

    *request = (DriverRequest){.command = driver_command(arena, driver, arguments)};
    side->drivers.count += arguments->len > 0;
    return request;
}

/* The warm-up and the measurement each have a driver, and perhaps one in the background. */
static void add_self_timed(Arena *arena, const TrialOrder *order, const Workload *workload, bool probed,
                           SideRequest *side)
{
    bool log = probed || metric_info[metric_find(order->matrix->metric)].needs == NEEDS_LATENCY_LOG;
    /* With the warm-up's seed, the measurement would ask again for the rows that were just cached or inserted. */
    const Load loads[] = {{.workload = workload,
                           .cell = order->cell,
                           .seconds = (int)ceil(order->method.warmup),
                           .seed = order->seed ^ 0x2AAAAAAA,
                           .for_agent = true},
                          {.workload = workload,
                           .cell = order->cell,
                           .seconds = (int)ceil(order->method.duration),
                           .seed = order->seed,
                           .log = log,
                           .for_agent = true}};

    side->work = "self-timed";
    side->drivers.items = ARENA_NEW(arena, DriverRequest, 2 * G_N_ELEMENTS(loads));
    for (const Load *load = loads[0].seconds ? loads : loads + 1; load < loads + G_N_ELEMENTS(loads); load++) {
        add_driver(arena, side, workload->driver, workload->driver->arguments(arena, load))->warms_up = load == loads;
        DriverRequest *background = add_driver(arena, side, &pgbench_driver, pgbench_background_arguments(arena, load));

        background->warms_up = load == loads;
        background->background = true;
    }
}

/* Colocated, the clients are shared out among drivers of one thread, one on each CPU. */
static void add_endless(Arena *arena, const TrialOrder *order, const Workload *workload, SideRequest *side)
{
    const Driver *driver = workload->driver;
    int clients = order->cell->clients, count = order->method.colocated ? MIN(clients, order->host_threads) : 1;

    side->work = "loop";
    side->ends_on_alarm = driver->ends_on_alarm;
    side->drivers.items = ARENA_NEW(arena, DriverRequest, count);
    if (driver->endless_script) {
        GPtrArray *scripts = arena_list(arena);

        for (size_t i = 0; i < side->scripts.count; i++)
            g_ptr_array_add(scripts, (void *)side->scripts.items[i]);
        g_ptr_array_add(scripts, (void *)driver->endless_script(arena, workload));
        side->scripts = texts_of(scripts);
    }
    for (int i = 0; i < count; i++) {
        Cell share = *order->cell;
        Load load = {.workload = workload,
                     .cell = &share,
                     .seconds = LOAD_ENDLESS,
                     .seed = order->seed ^ i << 12,
                     .for_agent = true,
                     .number = i};

        if (order->method.colocated) {
            share.clients = clients / count + (i < clients % count);
            share.threads = 1;
        }
        DriverRequest *request = add_driver(arena, side, driver, driver->arguments(arena, &load));

        request->clients = share.clients;
        request->pinned = order->method.colocated;
        request->cpu = i;
    }
}

static void add_load(Arena *arena, const TrialOrder *order, const Workload *workload, bool probed, SideRequest *side)
{
    side->common.limit = (long long)ceil(order->matrix->timeout);
    if (order->method.counted) {
        side->work = "executions";
        side->executions = 1;
        return;
    }
    if (order->method.kind == METHOD_SELF_TIMED)
        add_self_timed(arena, order, workload, probed, side);
    else
        add_endless(arena, order, workload, side);
    side->probed = probed && order->aim != AIM_PROFILE;
    if (side->probed) {
        side->snapshot_sql = snapshot_sql;
        side->sample_sql = sample_sql;
        side_add_counters(arena, order, NULL, side);
    }
}

static const WorkEngine engine = {
    .fits = fits,
    .choose = choose,
    .guess_seconds = guess_seconds,
    .steps = steps,
    .add_actions = add_actions,
    .add_load = add_load,
    .read = loop_result_read,
};

const WorkKind loop_kind = {
    .unit = "second",
    .per_second = true,
    .has_clients = true,
    .usual_metric = METRIC_TPS,
    .engine = &engine,
};
