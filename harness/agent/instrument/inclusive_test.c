#include "harness/agent/instrument/inclusive.h"

#include <glib.h>

/* main calls plan, which calls sub, which calls plan again. main also calls a clone of scan. */
static const char text[] = "fn=(1) main\n0 1000\ncfn=(2) plan\ncalls=1 0\n0 130\ncfn=(4) scan.part.0\ncalls=1 0\n0 7\n"
                           "fn=(2)\n0 20\ncfn=(3) sub\ncalls=1 0\n0 110\n"
                           "fn=(3)\n0 10\ncfn=(5) plan'2\ncalls=1 0\n0 100\n"
                           "fn=(5)\n0 100\nfn=(4)\n0 7\n";

static long long cost_of(const char *name, const char *more)
{
    CallGraph graph = {0};

    g_assert_true(call_graph_add(&graph, text, 1));
    long long cost = inclusive_cost(&graph, (Texts){.items = &name, .count = 1}, (Texts){.items = &more, .count = 1});

    call_graph_clear(&graph);
    return cost;
}

static void test_no_cost_counts_twice(void)
{
    g_assert_cmpint(cost_of("plan", "none"), ==, 130);
    g_assert_cmpint(cost_of("plan", "sub"), ==, 130);
    g_assert_cmpint(cost_of("scan", "plan"), ==, 137);
    g_assert_cmpint(cost_of("pla", "none"), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/inclusive/once", test_no_cost_counts_twice);
    return g_test_run();
}
