/* Orders of a block's trials that put each variant in each position equally often. */
#pragma once

#include "stats/random.h"

/*
 * Reorders `items` as row `row`, from 0 to size - 1, of a random Latin square: the same state of `random` gives the
 * same square, and over its rows each item is in each position once. With an even size, each odd row is the row before
 * it backwards, so that a steady trend within blocks cancels too.
 */
void stats_order_latin(StatsRandom *random, int row, int *items, int size);

#define STATS_ORDER_MAX 10

/*
 * For blocks whose members change: reorders at most STATS_ORDER_MAX items to the least sum of
 * `costs[item * STATS_ORDER_MAX + position]`. Ties are broken at random.
 */
void stats_order_cheapest(StatsRandom *random, const int *costs, int *items, int size);
