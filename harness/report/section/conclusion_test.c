#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/fixture.h"
#include "harness/base/text.h"
#include "harness/load/answer_text.h"
#include "harness/model/finding.h"
#include "harness/model/reach.h"
#include "harness/model/uncompiled.h"

#define TWO "variants: {master: {}, patched: {}}\n"

static Report report_of(const Experiment *experiment, Metric metric)
{
    Arena *arena = experiment->arena;

    return (Report){.arena = arena, .analyses = arena_list_of(arena, analysis_new(arena, experiment, metric))};
}

/* The opening paragraphs, and then whether the gate passes. */
static const char *opening_of(const Report *report)
{
    Document *document = document_new(report->arena);
    GPtrArray *texts = arena_list(report->arena);

    section_conclusion(document, report);
    EACH (Part, part, document->parts) {
        if (part->kind != PART_PARAGRAPH)
            break;
        g_ptr_array_add(texts, (void *)part->text);
    }
    g_ptr_array_add(texts, report_objections(report)->len ? "FAILS" : "PASSES");
    return arena_take(report->arena, text_join(texts, " "));
}

static const char *opening(const Experiment *experiment)
{
    Report report = report_of(experiment, experiment_metric(experiment));

    return opening_of(&report);
}

static void test_too_few_runs(void)
{
    g_autoptr(Experiment) one = fixture_experiment(TWO "clients: [1]\nblocks: 1");
    g_autoptr(Experiment) two = fixture_experiment(TWO "clients: [1]\nblocks: 2\nmetric: latency");
    g_autoptr(Experiment) none = fixture_experiment(TWO "clients: [1]");

    fixture_block(one, 0, (double[]){100, 1});
    g_assert_cmpstr(
        opening(one), ==,
        "There is no verdict on the patch against master. The result is incomplete: 1 run a side is too few "
        "to judge patched in tpcb on local, 1 client. To go on: pgjoust extend abc123 FAILS");
    fixture_block(two, 0, (double[]){100, 10});
    fixture_block(two, 0, (double[]){100, 300});
    Report report = report_of(two, METRIC_LATENCY);
    g_autofree char *mail = document_text(report_document(&report));

    g_assert_nonnull(strstr(opening(two), "2 runs a side are too few"));
    g_assert_null(strstr(mail, "a loss of up to"));
    g_assert_null(strstr(mail, " inf"));
    none->state = STATE_INTERRUPTED;
    g_assert_cmpstr(opening(none), ==,
                    "There is no verdict on the patch against master. The result is incomplete: patched has no result "
                    "in tpcb on local, 1 client. To go on: pgjoust resume abc123 FAILS");
}

/* Four blocks that are so many percent off, up and down. */
static const char *with_noise(double noise)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [1]\nblocks: 4");

    for (int block = 0; block < 4; block++)
        fixture_block(experiment, 0, (double[]){100, 100 + (block % 2 ? noise : -noise)});
    return g_intern_string(opening(experiment));
}

static void test_noise_passes_only_if_a_large_loss_is_ruled_out(void)
{
    g_assert_true(g_str_has_suffix(with_noise(3), "is not ruled out. PASSES"));
    g_assert_true(g_str_has_suffix(with_noise(30), "To go on: pgjoust extend abc123 FAILS"));
}

static void test_changes_inside_the_margin_are_counted_apart(void)
{
    g_autoptr(Experiment) one = fixture_experiment(TWO "clients: [1, 2, 3]\nblocks: 4");
    g_autoptr(Experiment) several = fixture_experiment("variants: {master: {}, a: {}, b: {}}\nclients: [1]\nblocks: 4");

    for (int block = 0; block < 4; block++) {
        fixture_block(one, 0, (double[]){100, 130 + block * 1e-3});
        fixture_block(one, 1, (double[]){100, 100.5 + block * 1e-3});
        fixture_block(one, 2, (double[]){100, 99.55 + block * 1e-3});
        fixture_block(several, 0, (double[]){100, 99.5 + block * 1e-3, 130 + block * 1e-3});
    }
    g_assert_cmpstr(
        opening(one), ==,
        "Against master, the patch is faster in 1 of 3 rows (30.0% higher tps for 1 client), faster by less "
        "than the margin in 1 (0.5% higher tps for 2 clients) and slower by less than the margin in 1 (0.4% "
        "lower tps for 3 clients); no regression: a loss above 0.5% is ruled out. PASSES");
    g_assert_cmpstr(opening(several), ==, "Against master, b is faster in at least one row. PASSES");
}

static const char *with_uncompiled(UncompiledExtent extent, double tps)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [1]\nblocks: 4");

    for (int block = 0; block < 4; block++)
        fixture_block(experiment, 0, (double[]){100, tps + (block % 2 ? 0.01 : -0.01)});
    uncompiled_record(
        experiment,
        &(Uncompiled){.host = "local", .variant = 1, .extent = extent, .lines = 2, .changed_lines = 5, .cause = "why"});
    return g_intern_string(opening(experiment));
}

static void test_code_that_is_not_compiled(void)
{
    g_assert_cmpstr(with_uncompiled(UNCOMPILED_ALL, 110), ==,
                    "The code that the patch changes is not compiled: why. The figures say nothing about that code. "
                    "There is no verdict on the patch against master. FAILS");
    g_assert_true(
        g_str_has_suffix(with_uncompiled(UNCOMPILED_LIBRARY, 100), "no verdict on the patch against master. FAILS"));
    g_assert_true(g_str_has_suffix(with_uncompiled(UNCOMPILED_LIBRARY, 110), "(10.0% higher tps). FAILS"));
    g_assert_true(g_str_has_prefix(with_uncompiled(UNCOMPILED_ASIDE, 100), "Some code that the patch changes is not"));
    g_assert_true(g_str_has_suffix(with_uncompiled(UNCOMPILED_ASIDE, 100), "is ruled out. PASSES"));
}

static const char *with_trend(double last_third, double tps)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [1]\nblocks: 4");

    fixture_measure(experiment, 4, (double[]){100, tps}, 1e-3, 1);
    EACH (Trial, trial, experiment->trials)
        fixture_probe(trial, "trend", log(last_third));
    return g_intern_string(opening(experiment));
}

/* The very first trial was disturbed. */
static const char *with_first_execution(double ms)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [1]\nblocks: 3");

    fixture_measure(experiment, 3, (double[]){100, 100}, 1e-3, 1);
    EACH (Trial, trial, experiment->trials) {
        trial->values[METRIC_TIME] = 10;
        fixture_probe(trial, "first_ms", trial == list_at(experiment->trials, 0) ? 30 : ms);
    }
    return g_intern_string(opening(experiment));
}

static void test_work_that_slows_down_is_never_the_same(void)
{
    g_assert_true(g_str_has_suffix(with_first_execution(15), "PASSES"));
    g_assert_true(g_str_has_suffix(with_first_execution(5), "--reset. FAILS"));
    g_assert_true(g_str_has_suffix(with_trend(0.9, 100), "is ruled out. PASSES"));
    g_assert_true(g_str_has_prefix(with_trend(0.6, 100), "There is no verdict"));
    g_assert_nonnull(strstr(with_trend(0.6, 74), "is slower"));
    g_assert_true(g_str_has_suffix(with_trend(0.6, 120), "comes out too small; time it with --sql and --reset. FAILS"));
}

/* Each side's aggregate has an order of its own, and one line of the patch is not compiled. */
static void test_doubts_add_up(void)
{
    g_autoptr(Experiment) experiment =
        fixture_experiment(TWO "workloads: {w: {statement: SELECT array_agg(a) FROM t}}\nclients: [1]\nblocks: 4");

    fixture_measure(experiment, 4, (double[]){100, 200}, 1e-3, 1);
    EACH (Trial, trial, experiment->trials) {
        AnswerResult result = {.number = 1, .rows = 1, .set = trial->variant + 1};
        AnswersResult all = {.executions = 1, .answers = {.items = &result, .count = 1}};

        trial->values[METRIC_TIME] = 1000 / trial->values[METRIC_TPS];
        trial->results = answer_text_write(experiment->arena, &all);
    }
    uncompiled_record(experiment,
                      &(Uncompiled){.host = "local", .variant = 1, .extent = UNCOMPILED_LIBRARY, .cause = "why"});
    Report report = report_of(experiment, METRIC_TIME);
    const Comparison *row = list_at(((Analysis *)list_at(report.analyses, 0))->comparisons, 0);

    g_assert_cmpfloat(row->interval.high, <, -0.4);
    g_assert_cmpint(row->verdict, ==, STATS_UNCLEAR);
}

static void test_code_that_is_not_run(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [1]\nblocks: 4");

    fixture_measure(experiment, 4, (double[]){100, 100}, 1e-3, 1);
    reach_record(experiment, &(Reach){.variant = "patched", .workload = "tpcb", .changed_lines = 3, .why = ""});
    g_assert_null(strstr(opening(experiment), "no regression"));
    g_assert_true(g_str_has_suffix(opening(experiment), "FAILS"));
}

static bool is_as_fast_after_search(int compared_lines, bool with_loss)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [1]\nblocks: 4");
    g_autoptr(Arena) scratch = arena_new();
    FoundCase loss = {.kind = CASE_WORST, .workload = "", .source = "a test", .sql = "", .series = ""};

    fixture_measure(experiment, 4, (double[]){100, 100}, 1e-3, 1);
    finding_record(experiment, &(SearchFinding){.variant = "patched",
                                                .changed_lines = 5,
                                                .run_lines = compared_lines,
                                                .compared_lines = compared_lines,
                                                .unrun = arena_list(scratch),
                                                .cases = with_loss ? arena_list_of(scratch, &loss) : NULL});
    return strstr(opening(experiment), "as fast");
}

static void test_a_search_that_leaves_a_loss_open_gives_no_same(void)
{
    g_assert_true(is_as_fast_after_search(5, false));
    g_assert_false(is_as_fast_after_search(4, false));
    g_assert_false(is_as_fast_after_search(5, true));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/conclusion/few-runs", test_too_few_runs);
    g_test_add_func("/conclusion/noise", test_noise_passes_only_if_a_large_loss_is_ruled_out);
    g_test_add_func("/conclusion/margin", test_changes_inside_the_margin_are_counted_apart);
    g_test_add_func("/conclusion/not-compiled", test_code_that_is_not_compiled);
    g_test_add_func("/conclusion/search", test_a_search_that_leaves_a_loss_open_gives_no_same);
    g_test_add_func("/conclusion/slows-down", test_work_that_slows_down_is_never_the_same);
    g_test_add_func("/conclusion/doubts", test_doubts_add_up);
    g_test_add_func("/conclusion/not-run", test_code_that_is_not_run);
    return g_test_run();
}
