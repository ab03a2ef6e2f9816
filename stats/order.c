#include "stats/order.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* The square is Williams's (1949): its first row is 0, 1, n-1, 2, n-2 ..., and each other row adds a shift. */
void stats_order_latin(StatsRandom *random, int row, int *items, int size)
{
    int *names = calloc(2 * (size_t)size, sizeof(int));

    if (!names)
        abort();
    int *shifts = names + size, step = size % 2 ? 1 : 2;

    memcpy(names, items, (size_t)size * sizeof(int));
    for (int i = 0; i < size / step; i++)
        shifts[i] = i;
    stats_random_shuffle(random, names, (size_t)size);
    stats_random_shuffle(random, shifts, (size_t)(size / step));
    int shift = shifts[row / step] + row % step * (size / 2);

    for (int i = 0; i < size; i++)
        items[i] = names[(shift + (i % 2 ? (i + 1) / 2 : size - i / 2)) % size];
    free(names);
}

/* For each subset of the items, as bits, it finds the cheapest way to fill the first positions with them. */
void stats_order_cheapest(StatsRandom *random, const int *costs, int *items, int size)
{
    long long least[1 << STATS_ORDER_MAX] = {0};
    int last[1 << STATS_ORDER_MAX] = {0}, count[1 << STATS_ORDER_MAX] = {0}, names[STATS_ORDER_MAX] = {0};

    assert(size <= STATS_ORDER_MAX);
    memcpy(names, items, (size_t)size * sizeof(int));
    stats_random_shuffle(random, names, (size_t)size);
    for (int set = 1; set < 1 << size; set++) {
        count[set] = count[set >> 1] + (set & 1);
        last[set] = -1;
        for (int i = 0; i < size; i++) {
            if (!(set & 1 << i))
                continue;
            long long cost = least[set ^ 1 << i] + costs[names[i] * STATS_ORDER_MAX + count[set] - 1];

            if (last[set] < 0 || cost < least[set]) {
                least[set] = cost;
                last[set] = i;
            }
        }
    }
    for (int set = (1 << size) - 1; set; set ^= 1 << last[set])
        items[count[set] - 1] = names[last[set]];
}
