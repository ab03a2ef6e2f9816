/* Each cell has a level of its own, far from the others', as real cells do. */
#include "tuner/benchmark/terrain.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/arena.h"

Terrain terrain_new(int axes, int values, double noise, uint64_t seed)
{
    Terrain terrain = {
        .plan = {.grid.n_axes = axes, .strategy = TUNER_RACE, .seed = seed, .cells = 1, .hosts = 1, .margin = 0.02},
        .noise = noise,
        .random = stats_random(seed, UINT64_MAX),
    };

    for (int axis = 0; axis < axes; axis++)
        terrain.plan.grid.axes[axis] = (TunerAxis){values, values / 2, false};
    return terrain;
}

void terrain_set(Terrain *terrain, int point, double height)
{
    for (int cell = 0; cell < TERRAIN_CELLS; cell++)
        terrain->height[cell][point] = height;
}

static int steps_between(const TunerGrid *grid, int a, int b)
{
    int steps = 0;

    for (int axis = 0; axis < grid->n_axes; axis++)
        steps += abs(tuner_value(grid, a, axis) - tuner_value(grid, b, axis));
    return steps;
}

void terrain_hill(Terrain *terrain, int top, double step)
{
    const TunerGrid *grid = &terrain->plan.grid;
    int to_default = steps_between(grid, top, tuner_default_point(grid));

    for (int point = 0; point < tuner_points(grid); point++)
        terrain_set(terrain, point, step * (to_default - steps_between(grid, top, point)));
}

static double measure(void *host, int point, int cell)
{
    Terrain *terrain = host;
    double height = point == TUNER_MASTER ? terrain->master : terrain->height[cell][point];

    height += terrain->trend * terrain->trials++ + terrain->noise * stats_random_normal(&terrain->random);
    return 1000 * (1 + cell) * exp(height);
}

void terrain_rig(Terrain *terrain, Rig *rig)
{
    if (terrain->plan.budget == 0)
        terrain->plan.budget = tuner_default_budget(&terrain->plan);
    rig_init(rig, &terrain->plan, measure, terrain);
}

TunerResult *terrain_tune(Terrain *terrains, int n)
{
    TunerArena *arena = NULL;
    Rig *rigs = TUNER_NEW(&arena, Rig, n);

    for (int i = 0; i < n; i++) {
        terrains[i].plan.hosts = n;
        terrain_rig(&terrains[i], &rigs[i]);
        rigs[i].search.class_id = i;
    }

    TunerResult *result = rig_run(rigs, n);

    for (int i = 0; i < n; i++)
        rig_clear(&rigs[i]);
    tuner_arena_free(arena);
    return result;
}
