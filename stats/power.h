/* What a number of paired blocks can show. Noise is the standard deviation of one trial's logarithm. */
#pragma once

/* The half-width of an interval to expect, as a fraction. */
double stats_expected_width(double noise, int blocks, double level);

/* The smallest gain, as a fraction, that gets its verdict about four times in five. Needs blocks >= 2. */
double stats_smallest_change(double noise, int blocks, double level);

/* The fewest blocks, from 2, that show such a change. 0 if more than 10,000 would be needed. */
int stats_blocks_to_show(double noise, double change, double level);

/* The value that the true noise is below with probability p, given an estimate with df degrees of freedom. */
double stats_noise_bound(double noise, double df, double p);
