/* All arithmetic is on logarithms, so that swapping two variants inverts the result exactly. */
#include "stats/interval.h"

#include <math.h>

#include "stats/distribution.h"

/* Welford's running mean and sum of squares. */
typedef struct {
    double n, mean, squares;
} Moments;

static void moments_add(Moments *moments, double x)
{
    double step = x - moments->mean;

    moments->n++;
    moments->mean += step / moments->n;
    moments->squares += step * (x - moments->mean);
}

static StatsEstimate moments_estimate(Moments moments)
{
    if (moments.n < 2)
        return (StatsEstimate){moments.n > 0 ? moments.mean : NAN, NAN, 0};
    return (StatsEstimate){moments.mean, sqrt(moments.squares / (moments.n - 1) / moments.n), moments.n - 1};
}

static StatsEstimate mean_of_logs(const double *values, size_t n)
{
    Moments moments = {0};

    for (size_t i = 0; i < n; i++)
        moments_add(&moments, log(values[i]));
    return moments_estimate(moments);
}

StatsEstimate stats_mean(const double *values, size_t n)
{
    Moments moments = {0};

    for (size_t i = 0; i < n; i++)
        moments_add(&moments, values[i]);
    return moments_estimate(moments);
}

StatsEstimate stats_paired(const double *base, const double *other, size_t n)
{
    Moments moments = {0};

    for (size_t i = 0; i < n; i++)
        moments_add(&moments, log(other[i] / base[i]));
    return moments_estimate(moments);
}

StatsEstimate stats_welch(const double *base, size_t n_base, const double *other, size_t n_other)
{
    StatsEstimate a = mean_of_logs(base, n_base), b = mean_of_logs(other, n_other);

    if (a.df == 0 || b.df == 0)
        return (StatsEstimate){b.mean - a.mean, NAN, 0};

    double va = a.error * a.error, vb = b.error * b.error;
    double df = va + vb > 0 ? (va + vb) * (va + vb) / (va * va / a.df + vb * vb / b.df) : a.df + b.df;

    return (StatsEstimate){b.mean - a.mean, sqrt(va + vb), df};
}

StatsInterval stats_interval(StatsEstimate estimate, double level)
{
    double half = estimate.df > 0 ? stats_t_quantile((1 + level) / 2, estimate.df) * estimate.error : NAN;

    return (StatsInterval){expm1(estimate.mean), expm1(estimate.mean - half), expm1(estimate.mean + half)};
}

double stats_geometric_mean(const double *values, size_t n)
{
    return exp(mean_of_logs(values, n).mean);
}

StatsVerdict stats_verdict(StatsInterval interval, double margin, bool lower_is_better)
{
    if (interval.low > 0)
        return lower_is_better ? STATS_SLOWER : STATS_FASTER;
    if (interval.high < 0)
        return lower_is_better ? STATS_FASTER : STATS_SLOWER;
    return interval.low > -margin && interval.high < margin ? STATS_SAME : STATS_UNCLEAR;
}

const char *stats_verdict_name(StatsVerdict verdict)
{
    static const char *const names[] = {"unclear", "same", "faster", "slower"};

    return names[verdict];
}

int stats_samples_to_settle(StatsEstimate estimate, size_t n, double level, double margin)
{
    if (estimate.df == 0)
        return 0;
    /*
     * There is a verdict once the interval excludes zero, or lies inside the margin. `room` is the half-width that
     * allows one.
     */
    double room = fmax(fabs(estimate.mean), fmin(estimate.mean - log1p(-margin), log1p(margin) - estimate.mean));

    for (int more = (int)n + 1; more <= 10000; more += 1 + more / 20) {
        double growth = more / (double)n;
        double t = fmin(room * sqrt(growth) / estimate.error, 1e100);

        if (stats_t_cdf(-t, (estimate.df + 1) * growth - 1) < (1 - level) / 2)
            return more;
    }
    return 0;
}
