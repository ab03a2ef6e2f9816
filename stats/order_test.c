#include "stats/order.h"

#include <glib.h>

static void test_latin_squares(void)
{
    for (int size = 1; size <= 12; size++) {
        int rows[12][12], seen[12][12] = {{0}};

        for (int row = 0; row < size; row++) {
            StatsRandom random = stats_random(7, (uint64_t)size);

            for (int i = 0; i < size; i++)
                rows[row][i] = i;
            stats_order_latin(&random, row, rows[row], size);
            for (int i = 0; i < size; i++) {
                g_assert_cmpint(seen[rows[row][i]][i]++, ==, 0);
                if (size % 2 == 0 && row % 2 == 1)
                    g_assert_cmpint(rows[row][i], ==, rows[row - 1][size - 1 - i]);
            }
        }
    }
}

static void test_the_cheapest_order_evens_out_positions(void)
{
    for (int size = 1; size <= STATS_ORDER_MAX; size++) {
        int counts[STATS_ORDER_MAX * STATS_ORDER_MAX] = {0}, items[STATS_ORDER_MAX];
        StatsRandom random = stats_random(7, (uint64_t)size);

        for (int i = 0; i < size; i++)
            items[i] = i;
        for (int block = 0; block < 3 * size; block++) {
            stats_order_cheapest(&random, counts, items, size);
            for (int i = 0; i < size; i++)
                g_assert_cmpint(counts[items[i] * STATS_ORDER_MAX + i]++, ==, block / size);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/order/latin_squares", test_latin_squares);
    g_test_add_func("/order/the_cheapest_order_evens_out_positions", test_the_cheapest_order_evens_out_positions);
    return g_test_run();
}
