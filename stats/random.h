/* Seeded random numbers that are the same on every platform, so that a seed repeats an order. Not for secrets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} StatsRandom;

/* Different streams of one seed are independent. */
StatsRandom stats_random(uint64_t seed, uint64_t stream);

uint64_t stats_random_next(StatsRandom *random);

/* Between 0 and 1, and never either. */
double stats_random_uniform(StatsRandom *random);

double stats_random_normal(StatsRandom *random);

/* From 0 to n - 1. */
size_t stats_random_below(StatsRandom *random, size_t n);

void stats_random_shuffle(StatsRandom *random, int *items, size_t n);
