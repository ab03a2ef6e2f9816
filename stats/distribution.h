/* The normal, Student's t and chi-square distributions. Degrees of freedom need not be whole. */
#pragma once

double stats_normal_cdf(double x);

/* Needs 0 < p < 1. */
double stats_normal_quantile(double p);

/* Needs df > 0. */
double stats_t_cdf(double t, double df);

/* Needs 0 < p < 1 and df > 0. */
double stats_t_quantile(double p, double df);

/* Needs 0 < p < 1 and df > 0. */
double stats_chi_square_quantile(double p, double df);
