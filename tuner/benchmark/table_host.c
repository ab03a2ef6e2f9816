/* Each cell has a level of its own, far from the others', as real cells do. */
#include "tuner/benchmark/table_host.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/arena.h"

TableHost table_host_new(int axes, int values, double noise, uint64_t seed)
{
    TableHost table = {
        .plan = {.grid.n_axes = axes, .strategy = TUNER_RACE, .seed = seed, .cells = 1, .hosts = 1, .margin = 0.02},
        .noise = noise,
        .random = stats_random(seed, UINT64_MAX),
    };

    for (int axis = 0; axis < axes; axis++)
        table.plan.grid.axes[axis] = (TunerAxis){values, values / 2, false};
    return table;
}

void table_host_set(TableHost *table, int point, double height)
{
    for (int cell = 0; cell < TABLE_HOST_CELLS; cell++)
        table->height[cell][point] = height;
}

static int steps_between(const TunerGrid *grid, int a, int b)
{
    int steps = 0;

    for (int axis = 0; axis < grid->n_axes; axis++)
        steps += abs(tuner_value(grid, a, axis) - tuner_value(grid, b, axis));
    return steps;
}

void table_host_hill(TableHost *table, int top, double step)
{
    const TunerGrid *grid = &table->plan.grid;
    int to_default = steps_between(grid, top, tuner_default_point(grid));

    for (int point = 0; point < tuner_points(grid); point++)
        table_host_set(table, point, step * (to_default - steps_between(grid, top, point)));
}

static double measure(void *host, int point, int cell)
{
    TableHost *table = host;
    double height = point == TUNER_MASTER ? table->master : table->height[cell][point];

    height += table->trend * table->trials++ + table->noise * stats_random_normal(&table->random);
    return 1000 * (1 + cell) * exp(height);
}

void table_host_start(TableHost *table, SimRun *sim)
{
    if (table->plan.budget == 0)
        table->plan.budget = tuner_default_budget(&table->plan);
    sim_init(sim, &table->plan, measure, table);
}

TunerResult *table_host_tune(TableHost *tables, int n)
{
    TunerArena *arena = NULL;
    SimRun *sims = TUNER_NEW(&arena, SimRun, n);

    for (int i = 0; i < n; i++) {
        tables[i].plan.hosts = n;
        table_host_start(&tables[i], &sims[i]);
        sims[i].search.class_id = i;
    }

    TunerResult *result = sim_run(sims, n);

    for (int i = 0; i < n; i++)
        sim_clear(&sims[i]);
    tuner_arena_free(arena);
    return result;
}
