#include "stats/looks.h"

#include <assert.h>
#include <math.h>

#define SPARE_SHARE 0.2
#define LAST_SPARE 10000

/*
 * A look's share of the error budget is proportional to its blocks, clamped to these bounds, so that a high maximum
 * leaves the early looks enough.
 */
#define LIGHTEST_LOOK 10
#define HEAVIEST_LOOK 40

StatsLooks stats_looks_fixed(int blocks)
{
    return (StatsLooks){1, {blocks}, 0};
}

StatsLooks stats_looks_planned(int max_blocks)
{
    static const int first[] = {4, 6, 9, 14, 20, 28, 40};
    const int n_first = (int)(sizeof first / sizeof *first);
    StatsLooks looks = {0};

    for (long long next = first[0]; next < max_blocks;) {
        looks.blocks[looks.count++] = (int)next;
        next = looks.count < n_first ? first[looks.count] : next + next / 2;
    }
    looks.blocks[looks.count++] = max_blocks;
    return looks;
}

StatsLooks stats_looks_extendable(int after, int max_blocks)
{
    StatsLooks all = stats_looks_planned(max_blocks), looks = {0};

    for (int i = 0; i < all.count; i++) {
        if (all.blocks[i] > after || i == all.count - 1)
            looks.blocks[looks.count++] = all.blocks[i];
    }
    looks.planned = looks.count;
    for (int last = max_blocks; last < LAST_SPARE; looks.count++)
        looks.blocks[looks.count] = last += (last + 1) / 2;
    return looks;
}

StatsLooks stats_looks_sooner(StatsLooks looks, int blocks)
{
    assert(looks.planned > 0 && looks.count < STATS_MAX_LOOKS);
    if (looks.blocks[0] <= blocks)
        return looks;
    for (int i = looks.count; i > 0; i--)
        looks.blocks[i] = looks.blocks[i - 1];
    looks.blocks[0] = blocks;
    looks.count++;
    looks.planned++;
    return looks;
}

static double weight(const StatsLooks *looks, int look)
{
    return fmax(LIGHTEST_LOOK, fmin(looks->blocks[look], HEAVIEST_LOOK));
}

static double share_with_spares(const StatsLooks *looks, int look)
{
    double weights = 0;

    if (look >= looks->planned)
        return ldexp(SPARE_SHARE, looks->planned - look - 1);
    for (int i = 0; i < looks->planned; i++)
        weights += weight(looks, i);
    return (1 - SPARE_SHARE) * weight(looks, look) / weights;
}

double stats_look_share(const StatsLooks *looks, int look)
{
    assert(look >= 0 && look < looks->count);
    if (looks->planned)
        return share_with_spares(looks, look);
    if (looks->count == 1)
        return 1;
    return look == looks->count - 1 ? 0.5 : 0.5 / (looks->count - 1);
}

double stats_share_level(double share, int comparisons)
{
    return 1 - 0.05 * share / (comparisons > 1 ? comparisons : 1);
}

double stats_look_level(const StatsLooks *looks, int look, int comparisons)
{
    return stats_share_level(stats_look_share(looks, look), comparisons);
}
