#include "harness/analysis/tuning.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/load.h"
#include "harness/matrix/matrix.h"
#include "harness/model/footprint.h"
#include "harness/model/method.h"

#define LEAST_GROUP 3

/* With the warm-up. */
#define SHORT_TRIAL_SECONDS 5

/* A guess, since groups are formed before the pilot run. */
#define SPARE_WAL_MB 128

TunerGrid tuning_grid(const GPtrArray *axes)
{
    TunerGrid grid = {.n_axes = list_length(axes)};

    for (int i = 0; i < MIN(grid.n_axes, TUNER_MAX_AXES); i++) {
        const Constant *constant = list_at(axes, i);
        TunerAxis *axis = &grid.axes[i];
        double number;

        EACH (char, value, constant->values.list) {
            if (constant_equal(value, constant->present))
                axis->default_value = axis->values;
            axis->unordered |= !constant_number(value, &number);
            axis->values++;
        }
    }
    return grid;
}

GPtrArray *tuning_values(Arena *arena, const GPtrArray *axes, int point)
{
    TunerGrid grid = tuning_grid(axes);
    GPtrArray *values = arena_list(arena);

    for (int i = 0; i < grid.n_axes; i++) {
        const Constant *constant = list_at(axes, i);

        pairs_set(arena, values, constant->name, list_at(constant->values.list, tuner_value(&grid, point, i)));
    }
    return values;
}

/* Until a cell's method is chosen, the matrix tells what it is likely to be. */
static bool has_short_trials(const Experiment *experiment, const char *host)
{
    const Matrix *matrix = experiment->matrix;
    bool all = !matrix_counts(matrix) && matrix->turns != SWITCH_OFF && !matrix->duration_given;

    EACH (Cell, cell, experiment->cells) {
        if (g_strcmp0(cell->host, host) == 0 && experiment_has_method(experiment, cell)) {
            Method method = experiment_method(experiment, cell);

            all &= method.kind == METHOD_TURNS && method.warmup + method.duration <= SHORT_TRIAL_SECONDS;
        }
    }
    return all;
}

TunerPlan tuning_plan(const Experiment *experiment, const char *host, int cells)
{
    const Matrix *matrix = experiment->matrix;
    const Variant *baseline = list_at(experiment->variants, 0), *tuned = list_at(experiment->variants, 1);
    TunerPlan plan = {.grid = tuning_grid(experiment->axes),
                      .strategy = matrix->tune.strategy == STRATEGY_GRID ? TUNER_GRID : TUNER_RACE,
                      .seed = (uint64_t)matrix->seed,
                      .cells = cells,
                      .hosts = list_length(matrix->hosts),
                      .lower_is_better = metric_info[experiment_metric(experiment)].lower_is_better,
                      .margin = matrix->margin,
                      .with_master = tuned->spec != baseline->spec,
                      .short_trials = has_short_trials(experiment, host),
                      .confirm_blocks = matrix->tune.confirm};
    Budget budget;

    budget_parse(matrix->tune.budget, &budget);
    plan.budget = budget.trials ? budget.trials : tuner_default_budget(&plan);
    return plan;
}

GPtrArray *tuning_cells(Arena *arena, const Experiment *experiment, const char *host)
{
    GPtrArray *cells = arena_list(arena);

    EACH (Cell, cell, experiment->cells) {
        if (strcmp(cell->host, host) == 0)
            g_ptr_array_add(cells, cell);
    }
    return cells;
}

static void add_trials(Arena *arena, const Experiment *experiment, const GPtrArray *cells, TunerSearch *search,
                       TunerDrop *dropped)
{
    TunerTrial *trials = ARENA_NEW(arena, TunerTrial, list_length(experiment->trials));
    int first = ((Cell *)list_at(cells, 0))->index;
    Metric metric = experiment_metric(experiment);

    search->trials = trials;
    EACH (Trial, trial, experiment->trials) {
        const Block *block = list_at(experiment->blocks, trial->block);
        bool confirmation = block->purpose == BLOCK_CONFIRM;
        int point = trial->variant ? trial->variant - 1 : TUNER_MASTER, cell = block->cell - first;

        if (cell < 0 || cell >= list_length(cells) || block_only_explains(block))
            continue;
        if (point >= 0 && !dropped[point] && trial_is_fatal(trial))
            dropped[point] = confirmation ? TUNER_DROPPED_IN_CONFIRMATION : TUNER_DROPPED_IN_SEARCH;
        if (trial_is_current(experiment, trial))
            trials[search->n_trials++] =
                (TunerTrial){point,        cell,         block->round,
                             block->group, confirmation, trial_is_ok(trial) ? trial->values[metric] : NAN};
    }
}

/* In turns, all of a group's servers are up at once. If not even a small group fits, it takes no turns anyway. */
static void fit_groups(const Experiment *experiment, const GPtrArray *cells, TunerPlan *plan)
{
    int fit = TUNER_MAX_GROUP;

    EACH (Cell, cell, cells) {
        const Workload *workload = experiment_workload(experiment, cell);
        const Machine *machine = experiment_machine(experiment, cell->host);

        if (experiment->matrix->turns != SWITCH_OFF && machine && workload && !load_why_self_timed(workload))
            fit = MIN(fit,
                      footprint_servers(experiment, cell, machine->facts, load_data_mb(workload, cell) + SPARE_WAL_MB));
    }
    if (fit < LEAST_GROUP || fit == TUNER_MAX_GROUP)
        return;
    plan->max_group = fit;
    plan->budget = MAX(plan->budget, tuner_minimum_budget(plan));
}

TunerSearch tuning_search(Arena *arena, const Experiment *experiment, const char *host)
{
    const GPtrArray *cells = tuning_cells(arena, experiment, host);
    const char *budget = experiment_decision(experiment, host, DECISION_BUDGET);
    TunerSearch search = {.plan = tuning_plan(experiment, host, list_length(cells))};
    TunerDrop *dropped = ARENA_NEW(arena, TunerDrop, tuner_points(&search.plan.grid));
    bool confirming = false, open = false;
    gint64 trials;

    if (budget && parse_integer(budget, &trials))
        search.plan.budget = (int)trials;
    fit_groups(experiment, cells, &search.plan);
    EACH (Build, build, experiment->builds) {
        if (build->variant > 0 && build->error &&
            strcmp(((Machine *)list_at(experiment->machines, build->machine))->host, host) == 0)
            dropped[build->variant - 1] = TUNER_DROPPED_IN_SEARCH;
    }
    EACH (Block, block, experiment->blocks) {
        if (strcmp(((Cell *)list_at(experiment->cells, block->cell))->host, host) != 0)
            continue;
        if (block->purpose == BLOCK_MEASURE)
            search.rounds = MAX(search.rounds, block->round + 1);
        confirming |= block->purpose == BLOCK_CONFIRM;
        open |= block->purpose == BLOCK_CONFIRM && !block->done;
    }
    add_trials(arena, experiment, cells, &search, dropped);
    search.dropped = dropped;
    search.finished = confirming && !open;
    return search;
}

static bool same_fact(const TunedHost *a, const TunedHost *b, const char *name)
{
    const char *value = pairs_get(a->machine->facts, name);

    return value && g_strcmp0(value, pairs_get(b->machine->facts, name)) == 0;
}

int *tuning_classes(Arena *arena, const GPtrArray *hosts, bool by_model)
{
    int *ids = ARENA_NEW(arena, int, list_length(hosts));

    for (int i = 0; i < list_length(hosts); i++) {
        const TunedHost *host = list_at(hosts, i);

        while (ids[i] < i && !(same_fact(host, list_at(hosts, ids[i]), "arch") &&
                               (!by_model || same_fact(host, list_at(hosts, ids[i]), "cpu_model"))))
            ids[i]++;
    }
    return ids;
}

const TunedHost *tuning_class_host(const Tuning *tuning, const TunerClassResult *class)
{
    return list_at(tuning->hosts, class->class_id);
}

/* What must be equal for two searches to be read together. */
static const char *describe_search(Arena *arena, const Experiment *experiment)
{
    GString *text = g_string_new(NULL);

    EACH (Constant, axis, experiment->axes) {
        g_autofree char *values = text_join(axis->values.list, ", ");

        g_string_append_printf(text, "%s in [%s] from %s, ", axis->name, values, axis->present);
    }
    g_string_append_printf(text, "by %s with a margin of %g%%", experiment->matrix->metric,
                           100 * experiment->matrix->margin);
    return arena_take(arena, g_string_free(text, FALSE));
}

/* The tuner takes this for granted, but a database can be edited, and an export can be anyone's. */
static bool fits_grid(const Experiment *experiment)
{
    EACH (Constant, axis, experiment->axes) {
        if (!axis->present)
            return false;
    }
    TunerGrid grid = tuning_grid(experiment->axes);
    int points = tuner_points(&grid);

    EACH (Trial, trial, experiment->trials) {
        if (trial->variant == 0 && ((Block *)list_at(experiment->blocks, trial->block))->purpose == BLOCK_MEASURE)
            return false;
    }
    return points > 0 && list_length(experiment->variants) == points + 1;
}

static TunerResult *conclude(Arena *arena, const GPtrArray *hosts, TunerSearch *searches, bool by_model)
{
    const int *ids = tuning_classes(arena, hosts, by_model);

    for (int i = 0; i < list_length(hosts); i++)
        searches[i].class_id = ids[i];
    return arena_own(arena, tuner_conclude(searches, list_length(hosts)), (GDestroyNotify)tuner_result_free);
}

Tuning *tuning_conclude(Arena *arena, const GPtrArray *experiments, GError **error)
{
    const Experiment *first = list_at(experiments, 0);
    g_autoptr(GArray) searches = g_array_new(FALSE, FALSE, sizeof(TunerSearch));
    Tuning *tuning = ARENA_NEW(arena, Tuning, 1);

    *tuning = (Tuning){first->axes, experiment_metric(first), first->matrix->margin,
                       first->matrix->tune.strategy == STRATEGY_GRID ? "grid" : "race", .hosts = arena_list(arena)};
    EACH (Experiment, experiment, experiments) {
        if (!fits_grid(experiment)) {
            error_set(error, ERROR_INPUT,
                      "experiment %s is damaged\ndetail: Its variants or trials do not fit its grid.", experiment->id);
            return NULL;
        }
        const char *ours = describe_search(arena, experiment), *theirs = describe_search(arena, first);

        if (strcmp(ours, theirs) != 0) {
            error_set(
                error, ERROR_INPUT,
                "experiments %s and %s are different searches\ndetail: The first has %s.\ndetail: The second has %s.",
                first->id, experiment->id, theirs, ours);
            return NULL;
        }
        EACH (Host, host, experiment->matrix->hosts) {
            TunedHost *tuned = ARENA_NEW(arena, TunedHost, 1);

            *tuned = (TunedHost){
                experiments->len > 1 ? arena_printf(arena, "%s/%s", experiment->id, host->name) : host->name,
                experiment_machine(experiment, host->name), experiment, tuning_cells(arena, experiment, host->name)};
            if (!tuned->cells->len || !tuned->machine)
                continue;
            TunerSearch search = tuning_search(arena, experiment, host->name);

            g_array_append_val(searches, search);
            g_ptr_array_add(tuning->hosts, tuned);
        }
    }
    if (searches->len) {
        tuning->result = conclude(arena, tuning->hosts, (TunerSearch *)(void *)searches->data, true);
        tuning->by_arch = conclude(arena, tuning->hosts, (TunerSearch *)(void *)searches->data, false);
    }
    return tuning;
}

const char *tuning_point_name(Arena *arena, const Tuning *tuning, int point)
{
    return point < 0 ? "none" : arena_take(arena, pairs_format(tuning_values(arena, tuning->axes, point), " "));
}
