/* Confidence intervals for the ratio of two variants' results, and the verdicts that follow from them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A log ratio. With too few samples df is 0 and error is NAN; with none, mean is NAN too. */
typedef struct {
    double mean;
    double error; /* the standard error of the mean */
    double df;
} StatsEstimate;

/* A change as a fraction: 0.05 is +5%. What is unknown is NAN. */
typedef struct {
    double change, low, high;
} StatsInterval;

typedef enum { STATS_UNCLEAR, STATS_SAME, STATS_FASTER, STATS_SLOWER } StatsVerdict;

/* The mean of n values that are log ratios already. */
StatsEstimate stats_mean(const double *values, size_t n);

/* ln(other / base), block by block. Needs positive values. */
StatsEstimate stats_paired(const double *base, const double *other, size_t n);

/* ln(other / base) for samples that are not paired, by Welch's method. Needs positive values. */
StatsEstimate stats_welch(const double *base, size_t n_base, const double *other, size_t n_other);

/* Student's two-sided interval, such as level 0.95. Each end is a one-sided bound at (1 + level) / 2. */
StatsInterval stats_interval(StatsEstimate estimate, double level);

/* NAN when n is 0. */
double stats_geometric_mean(const double *values, size_t n);

/* margin is a fraction. An unknown bound gives STATS_UNCLEAR. */
StatsVerdict stats_verdict(StatsInterval interval, double margin, bool lower_is_better);

const char *stats_verdict_name(StatsVerdict verdict);

/*
 * How many samples would probably give a verdict, if the estimate from n samples is about right.
 * 0 when the noise is unknown, or when more than 10,000 would be needed.
 */
int stats_samples_to_settle(StatsEstimate estimate, size_t n, double level, double margin);
