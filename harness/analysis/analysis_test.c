#include "harness/analysis/analysis.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/fixture.h"

#define TWO "variants: {master: {}, patched: {}}\nclients: [8]\n"
#define CLOSE(a, b) g_assert_cmpfloat_with_epsilon((a), (b), 1e-6)

static const Analysis *analyse(const Experiment *experiment)
{
    return analysis_new(experiment->arena, experiment, experiment_metric(experiment));
}

static const Comparison *first_row(const Experiment *experiment)
{
    return list_at(analyse(experiment)->comparisons, 0);
}

static Trial *trial_at(const Experiment *experiment, int index)
{
    return list_at(experiment->trials, index);
}

static void test_pairing_removes_drift(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "blocks: 3");

    fixture_block(experiment, 0, (double[]){100, 100 * exp(0.09)});
    fixture_block(experiment, 0, (double[]){200, 200 * exp(0.10)});
    fixture_block(experiment, 0, (double[]){400, 400 * exp(0.11)});
    const Comparison *row = first_row(experiment);

    CLOSE(row->baseline_mean, 200);
    CLOSE(row->variant_mean / row->baseline_mean - 1, row->interval.change);
    CLOSE(row->interval.low, expm1(0.1 - 4.30265273 * 0.01 / sqrt(3)));
    CLOSE(row->loss_bound, -expm1(0.1 - 2.91998558 * 0.01 / sqrt(3)));
    g_assert_cmpint(row->verdict, ==, STATS_FASTER);
}

static void test_lower_latency_is_faster(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "metric: latency");

    fixture_measure(experiment, 6, (double[]){100, 125}, 0.01, 1);
    g_assert_cmpfloat_with_epsilon(first_row(experiment)->interval.change, -0.2, 0.02);
    g_assert_cmpint(first_row(experiment)->verdict, ==, STATS_FASTER);
    g_assert_cmpfloat(first_row(experiment)->loss_bound, <, 0);
}

static void test_an_aborted_trial_takes_its_partner_out(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_measure(experiment, 5, (double[]){100, 110}, 0.001, 1);
    trial_at(experiment, fixture_block(experiment, 0, (double[]){5000, 1}) + 1)->status = TRIAL_ABORTED;
    g_assert_cmpint(first_row(experiment)->n, ==, 5);
    g_assert_cmpfloat_with_epsilon(first_row(experiment)->baseline_mean, 100, 1);
    g_assert_cmpint(first_row(experiment)->verdict, ==, STATS_FASTER);
    g_assert_cmpint(list_length(analyse(experiment)->failures), ==, 1);
}

static void test_survivors_get_no_verdict(void)
{
    const TrialStatus endings[] = {TRIAL_CRASHED, TRIAL_HUNG};

    for (int i = 0; i < 4; i++) {
        g_autoptr(Experiment) experiment = fixture_experiment(TWO);

        fixture_measure(experiment, 6, (double[]){100, 150}, 0.001, 1);
        trial_at(experiment, i % 2)->status = endings[i / 2];
        g_assert_cmpint(first_row(experiment)->verdict, ==, STATS_UNCLEAR);
        g_assert_cmpint(first_row(experiment)->broken, ==, 1);
        g_assert_true(isnan(((Overview *)list_at(analyse(experiment)->overviews, 0))->loss_bound));
    }
}

static void test_attempts_are_never_paired(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_measure(experiment, 6, (double[]){100, 110}, 0.001, 1);
    ((Block *)list_at(experiment->blocks, 0))->attempt = trial_at(experiment, 1)->attempt = 2;
    g_assert_cmpint(first_row(experiment)->n, ==, 5);
}

static void test_a_profiled_trial_counts_toward_nothing(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "blocks: 3");

    fixture_measure(experiment, 3, (double[]){100, 110}, 0.001, 1);
    ((Block *)list_at(experiment->blocks, 2))->purpose = BLOCK_PROFILE;
    g_assert_cmpint(first_row(experiment)->n, ==, 2);
}

static void test_verdicts_wait_for_a_look(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "blocks: {max: 9}");

    fixture_measure(experiment, 3, (double[]){100, 150}, 0.001, 1);
    g_assert_true(first_row(experiment)->early);
    g_assert_cmpint(first_row(experiment)->verdict, ==, STATS_UNCLEAR);
    fixture_measure(experiment, 1, (double[]){100, 150}, 0.001, 2);
    fixture_measure(experiment, 1, (double[]){100, 10}, 0.001, 3);
    g_assert_cmpint(first_row(experiment)->n, ==, 4);
    g_assert_cmpint(first_row(experiment)->verdict, ==, STATS_FASTER);
    CLOSE(first_row(experiment)->level, 1 - 0.05 * 0.8 / 3);

    /* The stored plan counts, and not the one that today's defaults would give. */
    Cell *cell = list_at(experiment->cells, 0);
    LookPlan stored = *cell->first_looks;

    stored.shares[0] = 0.25;
    cell->first_looks = &stored;
    CLOSE(first_row(experiment)->level, 1 - 0.05 / 4);
}

static void test_no_slower_cell_is_not_no_regression(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_measure(experiment, 6, (double[]){100, 100}, 0.1, 1);
    const Overview *overview = list_at(analyse(experiment)->overviews, 0);

    g_assert_cmpint(overview->verdicts[STATS_UNCLEAR], ==, 1);
    g_assert_cmpfloat(overview->loss_bound, >, 0.02);
    g_assert_false(overview->regresses);
}

static void test_a_silent_host_rules_nothing_out(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "hosts: {local: local, far: ssh://far}");

    fixture_measure(experiment, 6, (double[]){100, 150}, 0.001, 1);
    g_assert_true(isnan(((Overview *)list_at(analyse(experiment)->overviews, 0))->loss_bound));
}

static void test_a_table_shares_one_error_budget(void)
{
    int wrong = 0;

    for (guint64 seed = 0; seed < 600; seed++) {
        g_autoptr(Experiment) experiment =
            fixture_experiment("variants: {a: {}, b: {}}\nclients: [1, 2, 3, 4]\nblocks: 4");
        bool any = false;

        fixture_measure(experiment, 4, (double[]){100, 100}, 0.03, seed);
        EACH (Comparison, row, analyse(experiment)->comparisons)
            any |= row->verdict == STATS_FASTER || row->verdict == STATS_SLOWER;
        wrong += any;
    }
    /* 30 are expected, and 110 without the correction. */
    g_assert_cmpint(wrong, >, 14);
    g_assert_cmpint(wrong, <, 46);
}

static const Comparison *effect_of(const Analysis *analysis, EffectKind kind, int part)
{
    EACH (PartEffect, effect, analysis->parts) {
        if (effect->kind == kind && effect->part == part)
            return &effect->comparison;
    }
    g_assert_not_reached();
}

static void test_ablation(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "part.patch", NULL);
    g_autoptr(GString) yaml = g_string_new("ablate: true\nclients: [8]\nvariants: {master: {}, all: {patches: [");

    for (int i = 1; i <= 3; i++) {
        g_autofree char *name = g_strdup_printf("%s%d", path, i);

        g_assert_true(g_file_set_contents(name, name, -1, NULL));
        g_string_append_printf(yaml, "%s%s", name, i < 3 ? ", " : "]}}\nblocks: 6");
    }
    for (int extra = 0; extra <= 1; extra++) {
        g_autoptr(Experiment) experiment = fixture_experiment(yaml->str);

        /* master, all, and then each part alone and left out. Part 2 halves the rate, and part 3 adds a tenth. */
        fixture_measure(experiment, 6, (double[]){100, 55 + 11 * extra, 100, 55, 50, 110, 110, 50}, 0.001, 1);
        const Analysis *analysis = analyse(experiment);

        g_assert_cmpint(list_length(analysis->comparisons), ==, 1);
        g_assert_cmpint(effect_of(analysis, EFFECT_ALONE, 1)->verdict, ==, STATS_SAME);
        g_assert_cmpfloat_with_epsilon(effect_of(analysis, EFFECT_ALONE, 2)->interval.change, -0.5, 0.01);
        g_assert_cmpfloat_with_epsilon(effect_of(analysis, EFFECT_ADDED, 3)->interval.change, extra ? 0.32 : 0.1, 0.01);
        g_assert_cmpfloat_with_epsilon(effect_of(analysis, EFFECT_TOGETHER, 0)->interval.change, 0.2 * extra, 0.01);
        CLOSE(effect_of(analysis, EFFECT_ALONE, 1)->level, 1 - 0.05 / 7);
    }
}

static void test_wait_events(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_measure(experiment, 6, (double[]){100, 50}, 0.001, 1);
    EACH (Trial, trial, experiment->trials) {
        fixture_probe(trial, "wait:CPU", trial->variant ? 2 : 7);
        fixture_probe(trial, trial->variant ? "wait:IO/WalWrite" : "wait:IO/WALWrite",
                      1 + 0.5 * ((trial->block + trial->variant) % 2));
        fixture_probe(trial, "wait:IO/Rare", 0.01);
        if (trial->variant)
            fixture_probe(trial, "wait:LWLock/ProcArray", 5);
    }
    const GPtrArray *waits = analyse(experiment)->waits;
    const WaitChange *grew = list_at(waits, 0), *noise = list_at(waits, 1), *shrank = list_at(waits, 2);

    g_assert_cmpint(list_length(waits), ==, 3);
    g_assert_cmpstr(grew->event, ==, "LWLock/ProcArray");
    g_assert_true(grew->clear && !noise->clear && shrank->clear);
    CLOSE(shrank->change.change, -5);
    /* Equal differences still leave the doubt of one sample. */
    g_assert_cmpfloat(grew->change.low, <, 5);
}

static void test_buffer_waits_match_across_releases(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_measure(experiment, 6, (double[]){100, 100}, 0.001, 1);
    EACH (Trial, trial, experiment->trials) {
        fixture_probe(trial, trial->variant ? "wait:Buffer/BufferExclusive" : "wait:LWLock/BufferContent",
                      3 - trial->variant);
        fixture_probe(trial, "wait:Buffer/BufferShared", trial->variant);
    }
    const GPtrArray *waits = analyse(experiment)->waits;

    g_assert_cmpint(list_length(waits), ==, 1);
    CLOSE(((WaitChange *)list_at(waits, 0))->change.change, 0);
}

static void test_a_rounded_latency_gives_no_verdict(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "workloads: {w: {builtin: select-only, rate: 9}}");

    fixture_measure(experiment, 6, (double[]){546000, 520000}, 0.0001, 1);
    EACH (Trial, trial, experiment->trials)
        trial->values[METRIC_LATENCY] = 0.015;
    g_assert_cmpint(first_row(experiment)->verdict, ==, STATS_UNCLEAR);
    g_assert_cmpfloat_with_epsilon(first_row(experiment)->interval.change, 0, 0.001);
}

static void test_no_loss_is_ruled_out_that_the_table_shows(void)
{
    for (guint64 seed = 0; seed < 200; seed++) {
        g_autoptr(Experiment) experiment = fixture_experiment(TWO);

        fixture_measure(experiment, 6, (double[]){100, 100.5}, 0.015, seed);
        const Overview *overview = list_at(analyse(experiment)->overviews, 0);
        double low = first_row(experiment)->interval.low;

        g_assert_true(overview->loss_bound > 0 || low >= 0);
        g_assert_true(overview->loss_bound >= 0.02 || low > -0.02);
    }
}

static void test_an_unfinished_cell_is_a_gap(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_measure(experiment, 3, (double[]){100, 50}, 0.001, 1);
    g_assert_cmpstr(((Gap *)list_at(analyse(experiment)->gaps, 0))->text, ==,
                    "patched is unfinished in tpcb on local, 8 clients");
    fixture_measure(experiment, 3, (double[]){100, 50}, 0.001, 2);
    g_assert_cmpint(list_length(analyse(experiment)->gaps), ==, 0);
}

static void test_profiles(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);

    fixture_block(experiment, 0, (double[]){1, 1});
    ((Block *)list_at(experiment->blocks, 0))->purpose = BLOCK_PROFILE;
    trial_at(experiment, 0)->profile = "main;bind;lock 10\nmain;bind 30\nmain;run;lock 10\nmain;run 50\n";
    trial_at(experiment, 1)->profile = "main;bind.part.0;lock;spin 120\nmain;bind 40\nmain;run 40\nbad line\n";

    const GPtrArray *profiles = analyse(experiment)->profiles;
    const FunctionShare *first =
        list_at(profile_changes(experiment->arena, list_at(profiles, 0), list_at(profiles, 1)), 0);

    g_assert_cmpstr(first->function, ==, "spin");
    CLOSE(first->variant, 0.6);
    g_assert_true(first->clear);
    EACH (FunctionShare, share, profile_changes(experiment->arena, list_at(profiles, 0), list_at(profiles, 1)))
        g_assert_true(strcmp(share->function, "bind") != 0 || !share->clear);
    CLOSE(profile_share(list_at(profiles, 0), "lock in bind"), 0.25);
    CLOSE(profile_share(list_at(profiles, 1), "lock in bind"), 0.75);
    g_assert_true(isnan(profile_share(list_at(profiles, 1), "lock in nothing")));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/analysis/pairing_removes_drift", test_pairing_removes_drift);
    g_test_add_func("/analysis/lower_latency_is_faster", test_lower_latency_is_faster);
    g_test_add_func("/analysis/an_aborted_trial_takes_its_partner_out", test_an_aborted_trial_takes_its_partner_out);
    g_test_add_func("/analysis/survivors_get_no_verdict", test_survivors_get_no_verdict);
    g_test_add_func("/analysis/attempts_are_never_paired", test_attempts_are_never_paired);
    g_test_add_func("/analysis/a_profiled_trial_counts_toward_nothing", test_a_profiled_trial_counts_toward_nothing);
    g_test_add_func("/analysis/verdicts_wait_for_a_look", test_verdicts_wait_for_a_look);
    g_test_add_func("/analysis/no_slower_cell_is_not_no_regression", test_no_slower_cell_is_not_no_regression);
    g_test_add_func("/analysis/a_silent_host_rules_nothing_out", test_a_silent_host_rules_nothing_out);
    g_test_add_func("/analysis/a_table_shares_one_error_budget", test_a_table_shares_one_error_budget);
    g_test_add_func("/analysis/ablation", test_ablation);
    g_test_add_func("/analysis/wait_events", test_wait_events);
    g_test_add_func("/analysis/buffer_waits_match_across_releases", test_buffer_waits_match_across_releases);
    g_test_add_func("/analysis/a_rounded_latency_gives_no_verdict", test_a_rounded_latency_gives_no_verdict);
    g_test_add_func("/analysis/no_loss_is_ruled_out_that_the_table_shows",
                    test_no_loss_is_ruled_out_that_the_table_shows);
    g_test_add_func("/analysis/an_unfinished_cell_is_a_gap", test_an_unfinished_cell_is_a_gap);
    g_test_add_func("/analysis/profiles", test_profiles);
    return g_test_run();
}
