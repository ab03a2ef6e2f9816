/* Each group gets an even spread of every constant's values, so that drift does not look like a constant's effect. */
#include "tuner/groups.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/arena.h"

typedef struct {
    int value[TUNER_MAX_AXES];
} Place;

static int shared_values(const TunerGroup *group, const Place *places, int point, int n_axes)
{
    int shared = 0;

    for (int i = 0; i < group->n_points; i++)
        for (int axis = 0; axis < n_axes; axis++)
            shared += places[group->points[i]].value[axis] == places[point].value[axis];
    return shared;
}

/* Of the groups that have room when total points are shared out evenly, the one least like this point. */
static TunerGroup *pick_group(TunerRound pass, int total, const Place *places, int point, int n_axes)
{
    int best = 0, least = INT_MAX;

    for (int i = 0; i < pass.n_groups; i++) {
        if (pass.groups[i].n_points == (total + i) / pass.n_groups)
            continue;

        int shared = shared_values(&pass.groups[i], places, point, n_axes);

        if (shared < least) {
            least = shared;
            best = i;
        }
    }
    return &pass.groups[best];
}

/* Returns the new, empty groups. */
static TunerRound extend(TunerRound *round, int count)
{
    TunerGroup *groups = realloc(round->groups, (size_t)(round->n_groups + count) * sizeof(*groups));

    if (!groups)
        abort();
    round->groups = groups;
    groups += round->n_groups;
    round->n_groups += count;
    return (TunerRound){count, memset(groups, 0, (size_t)count * sizeof(*groups))};
}

void tuner_add_groups(TunerRound *round, const TunerPlan *plan, const int *points, int n, int reference,
                      StatsRandom *random)
{
    const TunerGrid *grid = &plan->grid;
    TunerArena *arena = NULL;
    Place *places = TUNER_NEW(&arena, Place, tuner_points(grid));
    int *order = TUNER_NEW(&arena, int, n), total = 0;
    int room = tuner_group_size(plan) - (reference != TUNER_NO_POINT);

    for (int i = 0; i < n; i++) {
        for (int axis = 0; axis < grid->n_axes; axis++)
            places[points[i]].value[axis] = tuner_value(grid, points[i], axis);
        if (points[i] != reference)
            order[total++] = points[i];
    }
    stats_random_shuffle(random, order, (size_t)total);

    TunerRound pass = extend(round, (total - 1) / room + 1);

    for (int i = 0; i < total; i++) {
        TunerGroup *group = pick_group(pass, total, places, order[i], grid->n_axes);

        assert(group->n_points < room);
        group->points[group->n_points++] = order[i];
    }
    for (int i = 0; reference != TUNER_NO_POINT && i < pass.n_groups; i++)
        pass.groups[i].points[pass.groups[i].n_points++] = reference;
    tuner_arena_free(arena);
}
