#include "harness/analysis/plan_nodes.h"

/* The times, the batches and the temporary pages are filled in. */
#define PARALLEL_PLAN                                                                                                  \
    "Gather (actual time=1.0..%d.0 rows=3000.00 loops=1)\n"                                                            \
    "  Workers Planned: 2\n"                                                                                           \
    "  Workers Launched: 2\n"                                                                                          \
    "  Buffers: shared hit=40 read=10, temp read=%d written=%d\n"                                                      \
    "  ->  HashAggregate (actual time=1.0..%d.0 rows=1000.00 loops=3)\n"                                               \
    "        Batches: 5  Memory Usage: 200kB\n"                                                                        \
    "        Buffers: shared hit=40 read=10, temp read=%d written=%d\n"                                                \
    "        Worker 0:  Batches: %d  Memory Usage: 200kB\n"                                                            \
    "          Buffers: shared hit=1\n"                                                                                \
    "        ->  Parallel Seq Scan on t (actual time=0.1..8.0 rows=5000.00 loops=3)\n"                                 \
    "              Filter: (s <> 'Batches: 99'::text)\n"                                                               \
    "              Buffers: shared hit=40 read=10\n"                                                                   \
    "Planning:\n"                                                                                                      \
    "  Buffers: shared hit=%d\n"                                                                                       \
    "Planning Time: 0.1 ms\n"                                                                                          \
    "Execution Time: 99.0 ms\n"

static const char *parallel_plan(Arena *arena, int ms, int batches, int temp)
{
    return arena_printf(arena, PARALLEL_PLAN, ms + 2, temp, temp, ms, temp, temp, batches, ms);
}

static void test_a_node_has_its_own_figures(void)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *changes =
        plan_nodes_compare(arena, parallel_plan(arena, 400, 900, 7000), parallel_plan(arena, 20, 5, 30), -0.9);
    const NodeChange *node = list_at(changes, 0);

    g_assert_cmpint(list_length(changes), ==, 1);
    g_assert_cmpstr(node->title, ==, "HashAggregate");
    g_assert_true(node->figures[NODE_BATCHES][BASELINE] == 900 && node->figures[NODE_BATCHES][VARIANT] == 5);
    g_assert_true(node->figures[NODE_MS][BASELINE] == 392 && node->figures[NODE_MS][VARIANT] == 12);
    g_assert_true(node->differs[NODE_BATCHES] && node->differs[NODE_MS] && node->differs[NODE_TEMP]);
    g_assert_false(node->differs[NODE_ROWS] || node->differs[NODE_BUFFERS]);
}

static void test_times_count_only_if_they_show_the_row_s_change(void)
{
    g_autoptr(Arena) arena = arena_new();
    const char *slow = parallel_plan(arena, 30, 5, 0), *quick = parallel_plan(arena, 20, 5, 0);

    g_assert_cmpint(list_length(plan_nodes_compare(arena, quick, slow, 0.4)), ==, 1);
    g_assert_cmpint(list_length(plan_nodes_compare(arena, quick, slow, 0.01)), ==, 0);
    g_assert_cmpint(list_length(plan_nodes_compare(arena, slow, quick, 0.4)), ==, 0);
}

static void test_planning_and_nodes_of_one_side(void)
{
    static const char before[] = "Index Scan using i on t (actual time=0.1..1.0 rows=1 loops=1)\nPlanning Time: 1 ms\n";
    static const char after[] = "Seq Scan on t (actual time=0.1..9.0 rows=1 loops=1)\n"
                                "  SubPlan 1\n    ->  Result (never executed)\nPlanning Time: 7.5 ms\n";
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *changes = plan_nodes_compare(arena, before, after, 7);
    const NodeChange *first = list_at(changes, 0), *second = list_at(changes, 1);

    g_assert_cmpint(list_length(changes), ==, 2);
    g_assert_true(g_str_equal(first->title, "Seq Scan on t") && !first->exists[BASELINE]);
    g_assert_true(g_str_equal(second->title, "Planning") && second->figures[NODE_MS][VARIANT] == 7.5);
}

static void test_a_time_that_rounding_has_made_is_left_out(void)
{
    static const char format[] = "Nested Loop (actual time=0.1..%s rows=1600 loops=1)\n"
                                 "  ->  Index Scan using i on t (actual time=0.000..%s rows=1 loops=1600)\n";
    g_autoptr(Arena) arena = arena_new();
    const char *quick = arena_printf(arena, format, "1.5", "0.000");

    g_assert_cmpint(plan_nodes_compare(arena, arena_printf(arena, format, "2.0", "0.001"), quick, -0.25)->len, ==, 0);
    g_assert_cmpint(plan_nodes_compare(arena, arena_printf(arena, format, "17.0", "0.010"), quick, -0.9)->len, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan-nodes/own", test_a_node_has_its_own_figures);
    g_test_add_func("/plan-nodes/noise", test_times_count_only_if_they_show_the_row_s_change);
    g_test_add_func("/plan-nodes/one-side", test_planning_and_nodes_of_one_side);
    g_test_add_func("/plan-nodes/rounding", test_a_time_that_rounding_has_made_is_left_out);
    return g_test_run();
}
