#include "stats/steps.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

#include "stats/distribution.h"

#define WINDOW 60 /* nights that a test looks back on */

/*
 * False steps are limited over all series of a matrix. A night's test takes the best of many splits, which count as
 * about PLACES independent tests.
 */
#define FALSE_STEPS_A_YEAR 0.5
#define PLACES 12
#define TIGHTENING_NIGHTS 2.5 /* nights */

/* A step may lie at any night whose squared score is within this much of the best night's. */
#define PLAUSIBLE 9.0

/*
 * A night is noisy if its variance is NOISY_NIGHT standard errors above the usual. It is then weighted by its own
 * variance, times NOISY_FACTOR.
 */
#define NOISY_NIGHT 2.5
#define NOISY_FACTOR 4.0

/* For the degrees of freedom, at least this share of a night's variance counts as estimated between nights. */
#define LEAST_SHARE 0.6

/* The variance between nights starts at zero, with the weight of this many nights. */
#define PRIOR_NIGHTS 2.0

#define LEAST_VARIANCE 1e-12

typedef struct {
    double block;   /* the variance of one block */
    double between; /* what a night adds, such as by the code layout of its binary */
    double df;
} Noise;

/* A weighted mean, as it is added up. */
typedef struct {
    double sum, weight;
} Pool;

static double blocks_of(const StatsNight *night)
{
    return night->estimate.df + 1;
}

static double block_variance(const StatsNight *night)
{
    return night->estimate.error * night->estimate.error * blocks_of(night);
}

static bool is_noisy(const StatsNight *night, double usual)
{
    double excess = block_variance(night) / usual - 1;

    return excess > 0 && excess * excess * night->estimate.df > 2 * NOISY_NIGHT * NOISY_NIGHT;
}

static double night_variance(const StatsNight *night, Noise noise)
{
    return noise.between +
           (is_noisy(night, noise.block) ? NOISY_FACTOR * block_variance(night) : noise.block) / blocks_of(night);
}

static void pool_add(Pool *pool, const StatsNight *night, Noise noise)
{
    double weight = 1 / night_variance(night, noise);

    pool->sum += weight * night->estimate.mean;
    pool->weight += weight;
}

/*
 * Pools the variance of the blocks, and ignores any between nights. Each pass leaves out the nights that the pass
 * before found noisy.
 */
static Noise noise_within(const StatsNight *nights, int first, int last, double *of_night)
{
    Noise noise = {.block = INFINITY};

    for (int pass = 0; pass < 3; pass++) {
        double squares = 0, df = 0, count = 0;

        for (int i = first; i <= last; i++) {
            if (is_noisy(&nights[i], noise.block))
                continue;
            squares += nights[i].estimate.df * block_variance(&nights[i]);
            df += nights[i].estimate.df;
            count++;
        }
        noise = (Noise){fmax(squares / df, LEAST_VARIANCE), 0, df};
        *of_night = noise.block / (df / count + 1);
    }
    return noise;
}

/*
 * Adds the part of a night's `total` variance that its blocks do not explain. The degrees of freedom are
 * Satterthwaite's.
 */
static Noise with_excess(Noise noise, double within, double total, double total_df, double least_share)
{
    double share = fmax(1 - within / total, least_share);

    noise.between = fmax(total - within, 0);
    noise.df = 1 / (share * share / total_df + (1 - share) * (1 - share) / noise.df);
    return noise;
}

/*
 * Estimates the noise from the differences between successive nights. It leaves out those at known steps, and the
 * largest, which may be a new step.
 */
static Noise noise_before(const StatsNight *nights, int last, const StatsStep *steps, size_t n_steps)
{
    int first = last >= WINDOW ? last - WINDOW + 1 : 0, count = 0;
    double within, sum = 0, largest = 0;
    Noise noise = noise_within(nights, first, last, &within);

    for (int i = last; i > first; i--) {
        double jump = nights[i].estimate.mean - nights[i - 1].estimate.mean, square = jump * jump / 2;

        if (n_steps && steps[n_steps - 1].at == i) {
            n_steps--;
            continue;
        }
        if (is_noisy(&nights[i], noise.block) || is_noisy(&nights[i - 1], noise.block))
            continue;
        sum += square < largest ? square : largest;
        largest = square < largest ? largest : square;
        count++;
    }
    count -= count > 0;
    /* Neighbouring differences share a night, so each is worth two thirds of a degree of freedom. */
    return with_excess(noise, within, (sum + PRIOR_NIGHTS * within) / (count + PRIOR_NIGHTS),
                       2.0 * count / 3 + PRIOR_NIGHTS, LEAST_SHARE * count / (count + PRIOR_NIGHTS));
}

static double squared_score(StatsEstimate size)
{
    return size.mean * size.mean / (size.error * size.error);
}

/* For each of n nights, the size that a step there would have. A step at the first night is measured from zero. */
static void split(const StatsNight *nights, int n, Noise noise, StatsEstimate *sizes)
{
    Pool from[WINDOW + 1], before = {0};

    assert(n <= WINDOW);
    from[n] = before;
    for (int i = n - 1; i >= 0; i--) {
        from[i] = from[i + 1];
        pool_add(&from[i], &nights[i], noise);
    }
    for (int i = 0; i < n; i++) {
        double old = i ? before.sum / before.weight : 0, variance = 1 / from[i].weight + (i ? 1 / before.weight : 0);

        sizes[i] = (StatsEstimate){from[i].sum / from[i].weight - old, sqrt(variance), noise.df};
        pool_add(&before, &nights[i], noise);
    }
}

/*
 * A series' first night is tested at 5%, as a report's table is. The level then tightens with the series' age, down to
 * what FALSE_STEPS_A_YEAR allows.
 */
static bool is_significant(StatsEstimate size, int age, int family)
{
    double chance = fmax(0.05 / (1 + pow(age / TIGHTENING_NIGHTS, 2)), FALSE_STEPS_A_YEAR / 365 / PLACES) /
                    (family > 1 ? family : 1);
    double score = sqrt(squared_score(size));

    return 2 * stats_normal_cdf(-score) < chance && 2 * stats_t_cdf(-score, size.df) < chance;
}

/* Looks for one step among the nights from `first` to `last`. */
static bool find_step(const StatsNight *nights, int first, int last, bool from_zero, int age, Noise noise,
                      StatsStep *step)
{
    StatsEstimate sizes[WINDOW];
    int n = last - first + 1, start = !from_zero, best = start;

    if (start >= n)
        return false;
    split(nights + first, n, noise, sizes);
    for (int i = start; i < n; i++)
        best = squared_score(sizes[i]) > squared_score(sizes[best]) ? i : best;
    if (!is_significant(sizes[best], age, nights[last].family))
        return false;
    *step = (StatsStep){.at = first + best, .earliest = last, .latest = first, .found = last, .size = sizes[best]};
    for (int i = start; i < n; i++) {
        if (squared_score(sizes[i]) >= squared_score(sizes[best]) - PLAUSIBLE) {
            step->earliest = first + i < step->earliest ? first + i : step->earliest;
            step->latest = first + i;
        }
    }
    return true;
}

size_t stats_steps(const StatsNight *nights, size_t n, bool from_zero, StatsStep *steps)
{
    size_t count = 0;

    for (int last = 0; last < (int)n; last++) {
        int since = count ? steps[count - 1].at : 0, first = last - since >= WINDOW ? last - WINDOW + 1 : since;
        int age = from_zero ? last : INT_MAX;
        Noise noise = noise_before(nights, last, steps, count);

        /* A step between two nights also moves the mean of all nights away from zero, so it is looked for first. */
        count += find_step(nights, first, last, false, age, noise, &steps[count]) ||
                 (from_zero && first == 0 && count == 0 && find_step(nights, 0, last, true, age, noise, steps));
    }
    return count;
}

StatsEstimate stats_level(const StatsNight *nights, size_t n)
{
    double within, mean = 0, squares = 0;
    Noise noise = noise_within(nights, 0, (int)n - 1, &within);
    Pool pool = {0};

    for (size_t i = 0; i < n; i++)
        mean += nights[i].estimate.mean / (double)n;
    for (size_t i = 0; i < n; i++)
        squares += pow(nights[i].estimate.mean - mean, 2);
    if (n > 1 && squares > 0)
        noise = with_excess(noise, within, squares / (double)(n - 1), (double)(n - 1), 0);
    for (size_t i = 0; i < n; i++)
        pool_add(&pool, &nights[i], noise);
    return (StatsEstimate){pool.sum / pool.weight, sqrt(1 / pool.weight), noise.df};
}
