#include "stats/power.h"

#include <math.h>

#include "stats/distribution.h"
#include "stats/interval.h"

#define POWER 0.8
#define MAX_BLOCKS 10000

double stats_expected_width(double noise, int blocks, double level)
{
    return stats_interval((StatsEstimate){0, noise * sqrt(2.0 / blocks), blocks - 1}, level).high;
}

double stats_smallest_change(double noise, int blocks, double level)
{
    double errors = stats_t_quantile((1 + level) / 2, blocks - 1) + stats_t_quantile(POWER, blocks - 1);

    return expm1(errors * noise * sqrt(2.0 / blocks));
}

int stats_blocks_to_show(double noise, double change, double level)
{
    int low = 1, high = MAX_BLOCKS + 1;

    while (high - low > 1) {
        int middle = (low + high) / 2;

        *(stats_smallest_change(noise, middle, level) <= change ? &high : &low) = middle;
    }
    return high > MAX_BLOCKS ? 0 : high;
}

double stats_noise_bound(double noise, double df, double p)
{
    return noise * sqrt(df / stats_chi_square_quantile(1 - p, df));
}
