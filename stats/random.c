/* SplitMix64 (Steele, Lea and Flood, 2014). */
#include "stats/random.h"

#include <math.h>

uint64_t stats_random_next(StatsRandom *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;

    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

StatsRandom stats_random(uint64_t seed, uint64_t stream)
{
    StatsRandom random = {seed};

    random.state = stats_random_next(&random) ^ stream;
    random.state = stats_random_next(&random);
    return random;
}

double stats_random_uniform(StatsRandom *random)
{
    return ldexp((double)(stats_random_next(random) >> 12) + 0.5, -52);
}

double stats_random_normal(StatsRandom *random)
{
    double radius = sqrt(-2 * log(stats_random_uniform(random)));

    return radius * cos(2 * M_PI * stats_random_uniform(random));
}

size_t stats_random_below(StatsRandom *random, size_t n)
{
    return (size_t)(stats_random_next(random) % n);
}

void stats_random_shuffle(StatsRandom *random, int *items, size_t n)
{
    for (size_t i = n; i > 1; i--) {
        size_t j = stats_random_below(random, i);
        int item = items[j];

        items[j] = items[i - 1];
        items[i - 1] = item;
    }
}
