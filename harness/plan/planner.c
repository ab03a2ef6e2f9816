#include "harness/plan/planner.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/analysis/tuning.h"
#include "harness/base/units.h"
#include "harness/matrix/matrix.h"
#include "stats/order.h"

/* Guesses, until the host has shown better. */
#define TRIAL_OVERHEAD 1.0
#define POINT_BUILD_SECONDS 5.0

G_STATIC_ASSERT(TUNER_MAX_GROUP <= STATS_ORDER_MAX);

typedef struct {
    Experiment *experiment;
    const Host *host;
    Arena *arena;
    GPtrArray *cells; /* the host's */
    int *blocks;      /* of each of the experiment's cells */
    int *positions;   /* in a search: how often each variant has had each position in each cell */
    int round;
    bool has[BLOCK_PROFILE + 1]; /* by purpose */
} Planner;

static guint32 cell_seed(const Experiment *experiment, const Cell *cell, int number)
{
    g_autofree char *name = g_strdup_printf("%s\n%s\n%d\n%d", cell->host, cell->workload, cell->clients, number);
    StatsRandom random = stats_random((uint64_t)experiment->matrix->seed, g_str_hash(name));

    return (guint32)(stats_random_next(&random) >> 33);
}

guint32 planner_block_seed(const Experiment *experiment, const Block *block)
{
    return cell_seed(experiment, list_at(experiment->cells, block->cell), block->number);
}

static int *positions_in(const Planner *planner, int cell)
{
    return planner->positions + (size_t)cell * planner->experiment->variants->len * STATS_ORDER_MAX;
}

static void count_positions(Planner *planner, const Block *block)
{
    for (int i = 0; block->purpose == BLOCK_MEASURE && i < MIN(block->size, STATS_ORDER_MAX); i++)
        positions_in(planner, block->cell)[block->variants[i] * STATS_ORDER_MAX + i]++;
}

/* A search's groups change, so each point gets a position that it has had least: in this cell, and then in all. */
static void order_group(Planner *planner, Block *block)
{
    StatsRandom random = stats_random(planner_block_seed(planner->experiment, block), 0);
    g_autofree int *costs = g_new0(int, (size_t)planner->experiment->variants->len *STATS_ORDER_MAX);
    int own_weight = block->size * list_length(planner->cells);

    EACH (Cell, cell, planner->cells) {
        for (int i = 0; i < block->size * block->size; i++) {
            int at = block->variants[i / block->size] * STATS_ORDER_MAX + i % block->size;

            costs[at] += positions_in(planner, cell->index)[at] * (cell->index == block->cell ? own_weight : 1);
        }
    }
    stats_order_cheapest(&random, costs, block->variants, block->size);
    count_positions(planner, block);
}

/* Blocks with the same members are the rows of one Latin square after another. */
static void order_block(const Planner *planner, const Cell *cell, Block *block)
{
    int row = (block->purpose == BLOCK_CONFIRM ? block->group : block->number - 1) % block->size;
    StatsRandom random = stats_random(cell_seed(planner->experiment, cell, block->number - row), 0);

    stats_order_latin(&random, row, block->variants, block->size);
}

static void add_block(Planner *planner, const Cell *cell, BlockPurpose purpose, int group, const int *variants,
                      int size)
{
    Block *block = experiment_add_block(planner->experiment, cell->index, size);

    block->number = ++planner->blocks[cell->index];
    block->round = planner->round;
    block->group = group;
    block->purpose = purpose;
    memcpy(block->variants, variants, sizeof(int) * (size_t)size);
    if (experiment_is_tuning(planner->experiment) && purpose == BLOCK_MEASURE)
        order_group(planner, block);
    else
        order_block(planner, cell, block);
}

static void add_whole_block(Planner *planner, const Cell *cell, BlockPurpose purpose, int group)
{
    int size = list_length(planner->experiment->variants), *all = ARENA_NEW(planner->arena, int, size);

    for (int i = 0; i < size; i++)
        all[i] = i;
    add_block(planner, cell, purpose, group, all, size);
}

static bool on_host(const Experiment *experiment, int machine, const char *host)
{
    return strcmp(((Machine *)list_at(experiment->machines, machine))->host, host) == 0;
}

typedef struct {
    int trials, builds, quick_builds;
    double trial_seconds, build_seconds, quick_build_seconds;
} Spent;

static Spent spent_on(const Experiment *experiment, const char *host)
{
    Spent spent = {0};

    EACH (Trial, trial, experiment->trials) {
        if (on_host(experiment, trial->machine, host)) {
            spent.trials++;
            spent.trial_seconds += trial->seconds;
        }
    }
    EACH (Build, build, experiment->builds) {
        bool quick = strcmp(build->status, "incremental") == 0;

        if (on_host(experiment, build->machine, host)) {
            spent.builds++;
            spent.build_seconds += build->seconds;
            spent.quick_builds += quick;
            spent.quick_build_seconds += quick ? build->seconds : 0;
        }
    }
    return spent;
}

double planner_trial_seconds(const Experiment *experiment, const char *host)
{
    Spent spent = host ? spent_on(experiment, host) : (Spent){0};

    return spent.trials ? fmax(spent.trial_seconds / spent.trials, 0.001)
                        : experiment->matrix->warmup + experiment->matrix->duration + TRIAL_OVERHEAD;
}

static Budget budget_of(const Experiment *experiment)
{
    Budget budget;

    budget_parse(experiment_is_tuning(experiment) ? experiment->matrix->tune.budget : experiment->matrix->blocks.budget,
                 &budget);
    return budget;
}

/* The trials that the budget allows in all. Time is the machines' time, builds included, shared among a pool. */
static int allowance(const Planner *planner)
{
    const Experiment *experiment = planner->experiment;
    Budget budget = budget_of(experiment);
    Spent spent = spent_on(experiment, planner->host->name);
    bool rebuilds = false;

    if (budget.seconds <= 0)
        return budget.trials ? budget.trials : G_MAXINT;
    EACH (Constant, axis, experiment->axes)
        rebuilds |= !axis->setting;

    double each = spent.quick_builds ? spent.quick_build_seconds / spent.quick_builds : POINT_BUILD_SECONDS;
    double to_build = rebuilds ? each * MAX(list_length(experiment->variants) - spent.builds, 0) : 0;
    double left = budget.seconds * planner->host->urls->len - spent.trial_seconds - spent.build_seconds - to_build;

    return spent.trials + (int)CLAMP(left / planner_trial_seconds(experiment, planner->host->name), 0, MAX_BUDGET);
}

static int next_look(const Experiment *experiment, int blocks)
{
    for (guint i = 0; i < experiment->looks->len; i++) {
        if (g_array_index(experiment->looks, int, i) > blocks)
            return g_array_index(experiment->looks, int, i);
    }
    return blocks;
}

/* Takes each open cell to its next look, going round the cells. Fixed blocks are a plan with one look. */
static bool add_look(Planner *planner)
{
    const Experiment *experiment = planner->experiment;
    const Sheet *sheet = sheet_new(planner->arena, experiment);
    int *targets = ARENA_NEW(planner->arena, int, list_length(experiment->cells)), most = 0;
    int left = allowance(planner) - spent_on(experiment, planner->host->name).trials;

    EACH (Cell, cell, planner->cells) {
        int have = planner->blocks[cell->index], more = next_look(experiment, have) - have;
        int cost = more * list_length(experiment->variants);

        if (have > 0 && (cost > left || cell_is_settled(sheet, cell)))
            continue;
        targets[cell->index] = have + more;
        left -= cost;
        most = MAX(most, more);
    }
    for (int group = 0; group < most; group++) {
        EACH (Cell, cell, planner->cells) {
            if (planner->blocks[cell->index] < targets[cell->index])
                add_whole_block(planner, cell, BLOCK_MEASURE, group);
        }
    }
    return most > 0;
}

static PlannerStep extend_comparison(Planner *planner)
{
    if (planner->has[BLOCK_PROFILE])
        return PLANNER_DONE;
    if (add_look(planner))
        return PLANNER_ADDED;
    if (!planner->experiment->matrix->profile)
        return PLANNER_DONE;
    EACH (Cell, cell, planner->cells)
        add_whole_block(planner, cell, BLOCK_PROFILE, 0);
    return PLANNER_ADDED;
}

static void add_group(Planner *planner, BlockPurpose purpose, int group, const int *points, int size)
{
    int *variants = ARENA_NEW(planner->arena, int, size);

    for (int i = 0; i < size; i++)
        variants[i] = points[i] == TUNER_MASTER ? 0 : points[i] + 1;
    EACH (Cell, cell, planner->cells)
        add_block(planner, cell, purpose, group, variants, size);
}

static bool add_search_round(Planner *planner)
{
    Experiment *experiment = planner->experiment;
    TunerSearch search = tuning_search(planner->arena, experiment, planner->host->name);

    if (budget_of(experiment).seconds > 0) {
        search.plan.budget = MAX(allowance(planner), tuner_minimum_budget(&search.plan));
        experiment_add_decision(experiment, planner->host->name, "budget",
                                arena_printf(planner->arena, "%d", search.plan.budget));
    }
    TunerRound round = tuner_next_round(&search);
    bool added = round.n_groups > 0;

    planner->positions =
        ARENA_NEW(planner->arena, int, (size_t)experiment->cells->len * experiment->variants->len * STATS_ORDER_MAX);
    EACH (Block, block, experiment->blocks)
        count_positions(planner, block);
    for (int i = 0; i < round.n_groups; i++)
        add_group(planner, BLOCK_MEASURE, i, round.groups[i].points, round.groups[i].n_points);
    tuner_round_clear(&round);
    return added;
}

/* Every host confirms every host's winner, so it waits for all that are still searching. */
static PlannerStep add_confirmation(Planner *planner)
{
    const Experiment *experiment = planner->experiment;
    int n_hosts = list_length(experiment->matrix->hosts), n_searches = 0, size = 0;
    TunerSearch *searches = ARENA_NEW(planner->arena, TunerSearch, n_hosts), own = {0};
    int *points = ARENA_NEW(planner->arena, int, n_hosts + 3);

    EACH (Host, host, experiment->matrix->hosts) {
        const char *failure = experiment_decision(experiment, host->name, "failed");

        if (!experiment_decision(experiment, host->name, "searched") && !(failure && *failure))
            return PLANNER_WAIT;
    }
    EACH (Host, host, experiment->matrix->hosts) {
        if (experiment_decision(experiment, host->name, "searched"))
            searches[n_searches++] = tuning_search(planner->arena, experiment, host->name);
        if (host == planner->host)
            own = searches[n_searches - 1];
    }
    for (int i = 0, count = tuner_confirm_points(searches, n_searches, points); i < count; i++) {
        if (!own.dropped[points[i]])
            points[size++] = points[i];
    }
    if (own.plan.with_master)
        points[size++] = TUNER_MASTER;
    int blocks = size ? tuner_confirm_blocks(&own) : 0;

    for (int group = 0; group < blocks; group++)
        add_group(planner, BLOCK_CONFIRM, group, points, size);
    return blocks ? PLANNER_ADDED : PLANNER_DONE;
}

static PlannerStep extend_tuning(Planner *planner)
{
    if (planner->has[BLOCK_CONFIRM])
        return PLANNER_DONE;
    if (!experiment_decision(planner->experiment, planner->host->name, "searched")) {
        if (add_search_round(planner))
            return PLANNER_ADDED;
        experiment_add_decision(planner->experiment, planner->host->name, "searched", "");
    }
    return add_confirmation(planner);
}

PlannerStep planner_extend(Experiment *experiment, const Host *host)
{
    g_autoptr(Arena) arena = arena_new();
    Planner planner = {experiment, host, arena, tuning_cells(arena, experiment, host->name),
                       .blocks = ARENA_NEW(arena, int, list_length(experiment->cells))};

    EACH (Block, block, experiment->blocks) {
        planner.blocks[block->cell]++;
        if (strcmp(((Cell *)list_at(experiment->cells, block->cell))->host, host->name) == 0) {
            planner.round = MAX(planner.round, block->round + 1);
            planner.has[block->purpose] = true;
        }
    }
    return experiment_is_tuning(experiment) ? extend_tuning(&planner) : extend_comparison(&planner);
}

void planner_trials(const Experiment *experiment, int cells, int *least, int *most)
{
    const GArray *looks = experiment->looks;
    Budget budget = budget_of(experiment);
    int block = cells * list_length(experiment->variants), profile = experiment->matrix->profile ? block : 0;
    int allowed = budget.seconds > 0 ? (int)MIN(budget.seconds / planner_trial_seconds(experiment, NULL), MAX_BUDGET)
                  : budget.trials    ? budget.trials
                                     : G_MAXINT;

    if (experiment_is_tuning(experiment)) {
        TunerPlan plan = tuning_plan(experiment, cells);

        *least = tuner_minimum_budget(&plan);
        *most = MAX(budget.seconds > 0 ? allowed : plan.budget, *least);
        return;
    }
    *least = block * g_array_index(looks, int, 0) + profile;
    *most = MAX(MIN(block * g_array_index(looks, int, looks->len - 1), allowed) + profile, *least);
}

bool planner_check_budget(const Experiment *experiment, int cells, GError **error)
{
    const Matrix *matrix = experiment->matrix;
    Budget budget = budget_of(experiment);
    guint pool = G_MAXUINT;
    int least, most;

    planner_trials(experiment, cells, &least, &most);
    EACH (Host, host, matrix->hosts)
        pool = MIN(pool, host->urls->len);
    double seconds = least * (matrix->warmup + matrix->duration) / pool;

    if ((!budget.trials || budget.trials >= least) && (budget.seconds <= 0 || budget.seconds >= seconds))
        return true;
    return error_set(error, ERROR_INPUT,
                     "a budget of %s is too small\ndetail: %s takes %d trials, or %s without builds.\nhint: Raise the "
                     "budget, or take fewer cells or values.",
                     experiment_is_tuning(experiment) ? matrix->tune.budget : matrix->blocks.budget,
                     experiment_is_tuning(experiment) ? "To measure each point once, and to confirm,"
                                                      : "The first look",
                     least, format_duration(seconds).text);
}
