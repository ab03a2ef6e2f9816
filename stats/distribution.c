/* Quantiles come from bisection on the tail, which keeps full precision at the small levels that large tables need. */
#include "stats/distribution.h"

#include <assert.h>
#include <math.h>

double stats_normal_cdf(double x)
{
    return 0.5 * erfc(-x / sqrt(2.0));
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double value = 1, upper = 1, lower = 0;

    for (int i = 1; i < 20000; i++) {
        double m = floor(i / 2.0);
        double term = i % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                            : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

        lower = 1 / away_from_zero(1 + term * lower);
        upper = away_from_zero(1 + term / upper);
        value *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    return 1 / value;
}

/* P(T > t) for t >= 0. */
static double t_tail(double t, double df)
{
    double a = df / 2, b = 0.5, x = df / (df + t * t), rest = t * t / (df + t * t);
    int sign;

    if (t == 0)
        return 0.5;
    /* lgamma() writes a global, and the runner calls this from several threads. */
    double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
    double front = exp(a * log(x) + b * log(rest) - log_beta);

    if (x < (a + 1) / (a + b + 2))
        return 0.5 * front * beta_fraction(a, b, x) / a;
    return 0.5 * (1 - front * beta_fraction(b, a, rest) / b);
}

static double normal_tail(double x, double df)
{
    (void)df;
    return stats_normal_cdf(-x);
}

static double symmetric_quantile(double (*tail)(double, double), double p, double df)
{
    double wanted = fmin(p, 1 - p), low = 0, high = 1;

    assert(p > 0 && p < 1);
    if (p == 0.5)
        return 0;
    while (tail(high, df) > wanted && high < 1e150) {
        low = high;
        high *= 2;
    }
    for (int i = 0; i < 48; i++) {
        double middle = (low + high) / 2;

        if (tail(middle, df) > wanted)
            low = middle;
        else
            high = middle;
    }
    return copysign((low + high) / 2, p - 0.5);
}

double stats_normal_quantile(double p)
{
    return symmetric_quantile(normal_tail, p, 0);
}

double stats_t_cdf(double t, double df)
{
    assert(df > 0);
    return t < 0 ? t_tail(-t, df) : 1 - t_tail(t, df);
}

double stats_t_quantile(double p, double df)
{
    assert(df > 0);
    return symmetric_quantile(t_tail, p, df);
}

/* The incomplete gamma function's series, whose terms are all positive. */
static double chi_square_cdf(double x, double df)
{
    double a = df / 2, term = 1 / a, sum = term;

    for (int i = 1; term > sum * 1e-16; i++) {
        term *= x / 2 / (a + i);
        sum += term;
    }
    return exp(log(sum) + a * log(x / 2) - x / 2 - lgamma_r(a, &(int){0}));
}

double stats_chi_square_quantile(double p, double df)
{
    double low = 0, high = df + 12 * sqrt(2 * df) + 80;

    for (int i = 0; i < 100; i++) {
        double middle = (low + high) / 2;

        *(chi_square_cdf(middle, df) < p ? &low : &high) = middle;
    }
    return high;
}
