#include "harness/protocol/call_graph.h"

#include <glib.h>
#include <string.h>

/* As callgrind writes them: with positions that are relative, inlined files, and names that are given only once. */
static const char first[] =
    "# callgrind format\nevents: Ir\nsummary: 999\n\nob=(1) /bin/postgres\nfl=(1) ???\n"
    "fn=(7) outer\n0 10\ncob=(2) libc\ncfi=(2) copy.S\ncfn=(9) copy\ncalls=3 264 \n* 32\n0 5\n\n"
    "fl=(2)\nfn=(9)\n264 20\nfi=(3) other.h\n+1 9\n-3 3\nfe=(2)\n+2\n\ntotals: 47\n";
static const char second[] = "fn=(1) copy(char*, int)\n0 8\nfn=(2) outer\n0 1\ncfn=(1)\ncalls=1 0\n0 8\ntotals: 9\n";

static char *written(const CallGraph *graph, size_t limit)
{
    Buffer text = {0};

    call_graph_write(graph, limit, &text);
    char *costs = g_strdup(strstr(text.data, "fl=???\n") + strlen("fl=???\n"));

    buffer_clear(&text);
    return costs;
}

static void test_files_are_added_and_taken_off_by_name(void)
{
    CallGraph graph = {0};

    g_assert_true(call_graph_add(&graph, first, 1) && call_graph_add(&graph, first, 1) &&
                  call_graph_add(&graph, second, -1));
    g_autofree char *all = written(&graph, 1000), *cut = written(&graph, 120);

    g_assert_cmpstr(all, ==, "fn=(1) outer\n0 29\ncfn=(2) copy\ncalls=5 0\n0 56\nfn=(2)\n0 56\ntotals: 85\n");
    g_assert_cmpint(graph.total, ==, 85);
    g_assert_cmpstr(cut, ==, "totals: 0\n");
    call_graph_clear(&graph);
}

static void test_bad_files_are_refused(void)
{
    static const char *const texts[] = {"0 5\n", "fn=(3)\n", "fn=(99999999999) f\n", "fn=(1) f\ncalls=1 0\n0 1\n",
                                        "fn=(1) f\n0 99999999999999999999\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        CallGraph graph = {0};

        g_assert_false(call_graph_add(&graph, texts[i], 1));
        call_graph_clear(&graph);
    }
    g_assert_true(call_graph_is_whole(first));
    g_assert_false(call_graph_is_whole("fn=(1) f\n0 1\ntotals: 1"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/call-graph/sum", test_files_are_added_and_taken_off_by_name);
    g_test_add_func("/call-graph/bad", test_bad_files_are_refused);
    return g_test_run();
}
