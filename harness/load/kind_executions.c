/* Work that is timed by its executions: a statement, a command, a replica that catches up, or a recovery. */
#include "harness/load/kind.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/load/counting.h"
#include "harness/load/execution_result.h"
#include "harness/load/load.h"
#include "harness/load/probes.h"
#include "harness/load/replica.h"
#include "harness/load/tables.h"

/* In seconds. One session is soon warm. */
#define USUAL_WARMUP 0.1
#define USUAL_TRIAL 0.5

/*
 * A suite's rows share their servers, and so can afford short trials. Together they get about so many seconds a side in
 * a block, and each at least so many. Short turns let the sides alternate within those.
 */
#define SUITE_TRIAL 4.0
#define SHORTEST_TRIAL 0.04
#define TURNS_IN_SHORT_TRIAL 10

/* An action has hung after the matrix's timeout, and so many times the baseline's execution and its whole run. */
#define HANG_FACTOR 100
#define UNTIMED_FACTOR 10

/* Tables are read in a cell's first blocks only. It takes a few to tell what varies by itself. */
#define BLOCKS_WITH_TABLES 3

/* From so many executions on, one more in the warm-up costs little. */
#define MANY_EXECUTIONS 10

/* In seconds. Long work is counted twice, and other work three times. */
#define LONG_TO_COUNT 0.05

/* An execution of so many seconds is traced without a warm-up. */
#define LONG_TO_TRACE 0.1

/* The file of that name. */
extern const char counters_sql[];

static bool fits(const Workload *workload)
{
    return !workload->driver->arguments || replica_is_timed(workload);
}

/*
 * The executions in a trial of so many seconds, or 0 for as many as it holds. Those that write change the data for the
 * next one, so each side must do the same number. If each takes longer than the last, fewer fit.
 */
static int count_executions(const Pilot *pilot, double seconds, double turn)
{
    if (pilot->write_cycle <= 0)
        return pilot->latency >= turn ? (int)lround(seconds / pilot->latency) : 0;
    double count = seconds / pilot->write_cycle;

    return (int)fmax(1, round(2 * count / (1 + sqrt(1 + 2 * pilot->write_growth * count))));
}

/* SQL that waits by the clock would wait on while its side is stopped, and a program's own servers would work on. */
static bool goes_on_when_stopped(const Workload *workload)
{
    return load_sql_matches(workload, "clock_timestamp|timeofday|^pg_(upgrade|createsubscriber|ctl)$");
}

static double usual_seconds(const Matrix *matrix, const Workload *workload)
{
    if (!workload->shared_servers || matrix->turns == SWITCH_OFF)
        return USUAL_TRIAL;
    return CLAMP(SUITE_TRIAL / workload->suite_size, SHORTEST_TRIAL, USUAL_TRIAL);
}

/*
 * Whole executions can always alternate. A long one is also cut into turns, unless it waits for the disk throughout,
 * has a replica, starts its own server, or reads the clock.
 */
static Method choose_to_measure(const MethodQuestion *question, const Workload *workload)
{
    const Matrix *matrix = question->experiment->matrix;
    const Pilot *pilot = question->pilot;
    double usual = usual_seconds(matrix, workload), each = pilot->latency;
    double long_turn = matrix->turn > 0 ? matrix->turn : SHORTEST_TURN;
    double turn = matrix->turn > 0 || each >= 2 * long_turn
                      ? long_turn
                      : fmin(long_turn, round(1000 * usual / TURNS_IN_SHORT_TRIAL) / 1000);
    double warmup = matrix->warmup_given ? matrix->warmup : USUAL_WARMUP * (usual / USUAL_TRIAL);
    double duration = fmax(matrix->duration_given ? matrix->duration : usual, each);
    Method method = {.turn = turn,
                     .warmup = workload->fresh ? 0 : warmup,
                     .duration = workload->fresh ? each : duration,
                     .padded = method_should_pad(question),
                     .limit = (int)fmin(matrix->timeout + HANG_FACTOR * each + UNTIMED_FACTOR * pilot->around,
                                        matrix->prepare_timeout)};

    method.executions = workload->fresh ? 1 : count_executions(pilot, method.duration, turn);
    method.spare_wal_mb = (int)fmin(method_spare_wal_mb(pilot, &method), pilot->room_mb / 4 / question->variants);
    method.why_not = method_host_can_pause(question) ? method_why_no_room(question, method.spare_wal_mb)
                                                     : "the host does not run Linux";
    bool turns = matrix->turns != SWITCH_OFF && !method.why_not;

    method.kind = turns ? METHOD_TURNS : METHOD_SEQUENCE;
    method.colocated = turns && workload->statement && !workload->replica && !workload->recovery &&
                       method_may_colocate(question, workload);
    method.sliced = turns && each >= 2 * long_turn && !workload->cold && matrix->prewarm != PREWARM_NONE &&
                    !workload->recovery && !workload->replica && !goes_on_when_stopped(workload);
    return method;
}

static Method choose_to_count(const MethodQuestion *question, const Workload *workload)
{
    Method method = counting_method(question, question->pilot->latency);

    method.executions = method.duration < LONG_TO_COUNT ? 3 : 2;
    if (workload->fresh || question->aim == AIM_COUNT)
        method.executions = 1;
    return method;
}

static Method choose_to_trace(const MethodQuestion *question, const Workload *workload)
{
    Method usual = experiment_method(question->experiment, question->cell);
    double each = question->pilot->latency;
    bool asked = question->experiment->explaining || question->experiment->matrix->profile;
    Method method = {.kind = METHOD_SEQUENCE,
                     .warmup = each < LONG_TO_TRACE ? USUAL_WARMUP : 0,
                     .duration = fmax(USUAL_TRIAL, each),
                     .limit = usual.limit,
                     .total_limit = asked ? 0 : UNASKED_LIMIT};

    /* Where the sides must do equal work, they do no more than they did when they were measured. */
    method.executions = workload->fresh ? 1 : MIN(usual.executions, (int)ceil(USUAL_TRIAL / fmax(each, 1e-6)));
    return method;
}

static Method choose(const MethodQuestion *question, const Workload *workload)
{
    int longest = (int)question->experiment->matrix->prepare_timeout;
    double moment = USUAL_WARMUP * (usual_seconds(question->experiment->matrix, workload) / USUAL_TRIAL);
    Method usual;

    switch (question->aim) {
    case AIM_PILOT:
        return (Method){.kind = METHOD_SEQUENCE,
                        .warmup = moment,
                        .duration = fmax(moment, SHORTEST_TRIAL / 2),
                        .padded = method_should_pad(question),
                        .executions = workload->fresh,
                        .limit = longest};
    case AIM_PROFILE:
        usual = experiment_method(question->experiment, question->cell);
        return (Method){
            .kind = METHOD_SEQUENCE,
            .duration = fmax(usual.duration, PILOT_SECONDS),
            .executions = workload->fresh ? 1 : (int)lround(usual.executions * fmax(1, PILOT_SECONDS / usual.duration)),
            .limit = usual.limit};
    case AIM_COVERAGE:
        return (Method){.kind = METHOD_SEQUENCE, .executions = 1, .limit = longest};
    case AIM_COUNT:
        return choose_to_count(question, workload);
    case AIM_TRACE:
        return choose_to_trace(question, workload);
    default:
        if (matrix_counts(question->experiment->matrix))
            return choose_to_count(question, workload);
        return choose_to_measure(question, workload);
    }
}

static double guess_seconds(const Matrix *matrix, const Workload *workload, bool least)
{
    if (least && workload->fresh)
        return 0;
    return matrix->duration_given ? matrix->duration : usual_seconds(matrix, workload);
}

static const char *steps(const TrialOrder *order, const Workload *workload)
{
    if (order->aim == AIM_PROFILE || workload->fresh || (order->aim == AIM_TRACE && order->method.warmup <= 0) ||
        (order->aim == AIM_COUNT && !counting_warmups(workload, order->method.duration, true)))
        return "measure";
    return workload->planning && order->aim != AIM_TRACE && !order->method.counted ? "warmup measure explain"
                                                                                   : "warmup measure";
}

static void add_counters(const Actions *actions, ActionList list, ActionVerb verb)
{
    EACH (SqlStatement, statement, sql_split(actions->arena, "", counters_sql, NULL, NULL))
        actions_add(actions, list, verb, statement->text);
}

static void add_execution(const Actions *actions, const Load *load)
{
    const Workload *workload = load->workload;

    /* The counters are first read in the opening, so that what their query itself needs is cached from then on. */
    if (!load->bare) {
        add_counters(actions, LIST_OPENING, VERB_SQL);
        add_counters(actions, LIST_COUNTERS, VERB_ASK);
    }
    EACH (SqlStatement, statement, actions_statements(actions->arena, workload, workload->reset))
        actions_add_statement(actions, LIST_BEFORE, VERB_RESET, "", workload->reset, statement);
    workload->driver->add_work(actions, load, LIST_TIMED);
}

static void add_actions(const Actions *actions, const Load *load)
{
    const Workload *workload = load->workload;
    Arena *arena = actions->arena;

    actions_add(actions, LIST_OPENING, VERB_SQL, "SELECT setseed(0)");
    if (load->bare) {
        add_execution(actions, load);
        return;
    }
    EACH (char, name, workload->sizes)
        actions_add(actions, LIST_SIZES, VERB_ASK,
                    arena_printf(arena, "SELECT 'size=' || pg_table_size(%s)", sql_literal(arena, name)));
    tables_add_opening(actions);
    if (replica_is_timed(workload))
        replica_add_execution(actions, load);
    else
        add_execution(actions, load);
    if (!workload->recovery)
        tables_add_listing(actions, LIST_TABLES, workload);
    replica_add_reading(actions, workload);
    actions_add(actions, LIST_TABLES, VERB_READ, NULL);
}

/* The total is made odd. After an even number, a write such as "SET a = -a" would have left no trace to compare. */
static long long count_warmups(const TrialOrder *order, const Workload *workload)
{
    const Method *method = &order->method;

    if (method->counted)
        return counting_warmups(workload, method->duration, order->aim == AIM_COUNT);
    if (!method->executions)
        return 0;
    long long count = method->warmup > 0 ? lround(method->executions * method->warmup / method->duration) : 0;

    count = MAX(count, 1);
    return count + (method->executions >= MANY_EXECUTIONS && (count + method->executions) % 2 == 0);
}

static Scrutiny scrutiny_of(const TrialOrder *order)
{
    if (order->aim != AIM_MEASURE)
        return SCRUTINY_NONE;
    if (order->block <= 1)
        return SCRUTINY_FULL;
    return order->block <= BLOCKS_WITH_TABLES ? SCRUTINY_TABLES : SCRUTINY_RESULTS;
}

static void add_load(Arena *arena, const TrialOrder *order, const Workload *workload, bool probed, SideRequest *side)
{
    g_auto(GStrv) protocols = g_strsplit(QueryProtocol_NAMES, " ", -1);

    side->probed = probed && !replica_is_timed(workload);
    if (side->probed)
        side_add_counters(arena, order, metric_names[METRIC_PAGE_FAULTS], side);
    if (order->aim == AIM_TRACE) {
        side->traced = side->probed = true;
        side->snapshot_sql = snapshot_sql;
        side->sample_sql = sample_sql;
    }
    side->work = "executions";
    side->common.limit = order->method.limit;
    side->common.total_limit = order->method.total_limit;
    side->protocol = (QueryProtocol)text_index((const char *const *)protocols, workload->protocol);
    side->executions = order->method.executions;
    side->warmup_executions = count_warmups(order, workload);
    side->scrutiny = scrutiny_of(order);
    side->sliced = order->method.sliced;
    side->pinned = order->method.colocated;
    side->cpu = order->seed % order->host_threads;
}

static const WorkEngine engine = {
    .fits = fits,
    .tried_first = true,
    .choose = choose,
    .guess_seconds = guess_seconds,
    .steps = steps,
    .add_actions = add_actions,
    .add_load = add_load,
    .read = execution_result_read,
};

const WorkKind executions_kind = {
    .unit = "execution",
    .one_task = true,
    .no_autovacuum = true,
    .usual_metric = METRIC_TIME,
    .engine = &engine,
};
