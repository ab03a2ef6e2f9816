#include "stats/looks.h"

#include <assert.h>

StatsLooks stats_looks_fixed(int blocks)
{
    return (StatsLooks){1, {blocks}};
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

double stats_look_share(const StatsLooks *looks, int look)
{
    assert(look >= 0 && look < looks->count);
    if (looks->count == 1)
        return 1;
    return look == looks->count - 1 ? 0.5 : 0.5 / (looks->count - 1);
}

double stats_look_level(const StatsLooks *looks, int look, int comparisons)
{
    return 1 - 0.05 * stats_look_share(looks, look) / (comparisons > 1 ? comparisons : 1);
}
