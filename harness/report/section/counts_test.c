#include "harness/report/section/sections.h"

#include <string.h>

#include "harness/analysis/fixture.h"
#include "harness/model/patched_functions.h"
#include "harness/protocol/jobs.h"

#define COUNTED                                                                                                        \
    "variants: {master: {}, patched: {}}\nworkloads: {w: {statement: SELECT 1}}\nclients: [1]\nmetric: instructions\n"
#define EXECUTIONS 3

static void set_counts(Trial *trial, const double *counts)
{
    trial->values[METRIC_INSTRUCTIONS] = 0;
    for (int i = 0; i < EXECUTIONS; i++) {
        g_autofree char *name = g_strdup_printf(PROTOCOL_COUNT "%d", i + 1);

        fixture_probe(trial, name, counts[i]);
        trial->values[METRIC_INSTRUCTIONS] += counts[i] / EXECUTIONS;
    }
}

/* One block with these counts of its executions. The mail has its lines joined, and ends with the gate's answer. */
static const char *mail_with_graphs(const double *baseline, const double *variant, const char *const *graphs)
{
    g_autoptr(Experiment) experiment = fixture_experiment(COUNTED);
    Arena *arena = experiment->arena;

    fixture_block(experiment, 0, (double[]){1, 1});
    EACH (Trial, trial, experiment->trials) {
        set_counts(trial, trial->variant ? variant : baseline);
        trial->call_graph = graphs[trial->variant];
        trial->transactions = 1;
    }
    PatchedFunction psql = {.path = "src/bin/psql/startup.c", .name = "main", .changed = true};

    experiment_add_decision(
        experiment, "", DECISION_FUNCTIONS,
        patched_functions_write(arena, list_at(experiment->variants, 1), arena_list_of(arena, &psql)));
    Report report = {.arena = arena,
                     .analyses = arena_list_of(arena, analysis_new(arena, experiment, METRIC_INSTRUCTIONS))};
    char *mail = g_strdelimit(arena_take(arena, document_text(report_document(&report))), "\n", ' ');

    g_assert_null(strstr(mail, "faster"));
    g_assert_null(strstr(arena_take(arena, report_json(&report)), "faster"));
    g_assert_nonnull(strstr(mail, "sees no cache, lock or disk"));
    return g_intern_string(arena_printf(arena, "%s%s", mail, report_objections(&report)->len ? "FAILS" : "PASSES"));
}

static const char *mail_of(const double *baseline, const double *variant)
{
    return mail_with_graphs(baseline, variant, (const char *const[]){NULL, NULL});
}

/* A loss of 1% that lies in a function which is called so often. */
static const char *mail_of_loss_in(const char *function, int calls)
{
    static const char graph[] = "fn=(1) main\n0 980000\ncfn=(2) %s\ncalls=%d 0\n0 %d\nfn=(2)\n0 %d\n";
    g_autofree char *before = g_strdup_printf(graph, function, calls, 20000, 20000),
                    *after = g_strdup_printf(graph, function, calls, 30000, 30000);

    return mail_with_graphs((double[]){1e6, 1e6, 1e6}, (double[]){1.01e6, 1.01e6, 1.01e6},
                            (const char *const[]){before, after});
}

static void test_a_string_that_has_moved_is_not_more_work(void)
{
    g_assert_null(strstr(mail_of_loss_in("__strcmp_avx2", 1000), "does more work"));
    g_assert_nonnull(strstr(mail_of_loss_in("__strcmp_avx2", 10), "does more work"));
    g_assert_nonnull(strstr(mail_of_loss_in("textcat", 1000), "does more work"));
}

static void test_a_client_s_main_is_not_the_server_s(void)
{
    g_assert_nonnull(strstr(mail_of_loss_in("textcat", 1000), "- textcat: 100%"));
    g_assert_null(strstr(mail_of_loss_in("textcat", 1000), "main (changed)"));
}

static void test_steady_counts_need_one_block(void)
{
    static const double base[] = {1e6, 1e6 + 1, 1e6};
    const char *more = mail_of(base, (double[]){1.005e6, 1.005e6, 1.005e6});
    const char *same = mail_of(base, (double[]){1.002e6, 1.002e6, 1.002e6});

    g_assert_true(g_str_has_prefix(more, "Against master, the patch does more work (0.50% more instructions). "));
    g_assert_true(g_str_has_suffix(more, "FAILS"));
    g_assert_true(g_str_has_prefix(same, "Against master, the patch does the same work. "));
    g_assert_true(g_str_has_suffix(same, "PASSES") && strstr(same, "+0.20% .. +0.20%   same work"));
    g_assert_nonnull(strstr(mail_of(base, (double[]){5e5, 5e5, 5e5}), "less work (50.0% fewer instructions)"));
}

static void test_counts_that_vary_need_more(void)
{
    static const double growing[] = {1e6, 2e6, 3e6};

    g_assert_nonnull(strstr(mail_of(growing, (double[]){1.01e6, 2.02e6, 3.03e6}), "vary by up to 200.0%"));
    g_assert_nonnull(strstr(mail_of(growing, (double[]){1.01e6, 2.02e6, 3.03e6}), "does more work"));
    g_assert_true(g_str_has_prefix(mail_of(growing, (double[]){1.05e6, 1.98e6, 3.05e6}), "There is no verdict"));
    g_assert_null(
        strstr(mail_of((double[]){1e6, 1e6, 1e6}, (double[]){1.0026e6, 1.003e6, 1.0034e6}), "does more work"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/counts/steady", test_steady_counts_need_one_block);
    g_test_add_func("/counts/varying", test_counts_that_vary_need_more);
    g_test_add_func("/counts/addresses", test_a_string_that_has_moved_is_not_more_work);
    g_test_add_func("/counts/clients", test_a_client_s_main_is_not_the_server_s);
    return g_test_run();
}
