#include "harness/analysis/validity.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/build_kind.h"
#include "harness/analysis/fixture.h"
#include "harness/base/text.h"
#include "stats/random.h"

#define TWO "variants: {master: {}, patched: {}}\nclients: [8]\n"

static Experiment *sound(const char *yaml)
{
    Experiment *experiment = fixture_experiment(yaml);

    fixture_measure(experiment, 6, (double[]){100, 110}, 0.01, 1);
    return experiment;
}

static const char *checks_of(const Experiment *experiment, Metric metric)
{
    GPtrArray *names = arena_list(experiment->arena);

    EACH (Warning, warning, analysis_new(experiment->arena, experiment, metric)->warnings)
        g_ptr_array_add(names, (void *)warning->check);
    return arena_take(experiment->arena, text_join(names, " "));
}

/* Takes the experiment. */
static void expect(Experiment *experiment, const char *checks)
{
    g_assert_cmpstr(checks_of(experiment, experiment_metric(experiment)), ==, checks);
    experiment_free(experiment);
}

static Trial *trial_at(const Experiment *experiment, int index)
{
    return list_at(experiment->trials, index);
}

static void test_a_sound_run_sets_off_nothing(void)
{
    int alarms = 0;

    for (guint64 seed = 0; seed < 200; seed++) {
        g_autoptr(Experiment) experiment = fixture_experiment("variants: {a: {}, b: {}}\nclients: [2, 4, 8]");
        StatsRandom random = stats_random(seed, 1);

        fixture_measure(experiment, 6, (double[]){100, 150}, 0.1, seed);
        EACH (Trial, trial, experiment->trials)
            fixture_probe(trial, "trend", 0.1 * stats_random_normal(&random));
        alarms += *checks_of(experiment, METRIC_TPS) != '\0';
    }
    g_assert_cmpint(alarms, <=, 8);
    expect(sound(TWO), "");
}

static void test_by_matrix(void)
{
    static const char *const cases[][2] = {
        {TWO "build: {options: [--enable-cassert]}", "assert-build"},
        {TWO "build: {system: meson, options: [-Dcassert=true]}", "assert-build"},
        {TWO "build: {options: [--enable-cassert=no]}", ""},
        {TWO "build: {options: [--enable-cassert, --disable-cassert]}", ""},
        {TWO "build: {cflags: -O2 -DUSE_ASSERT_CHECKING}", "assert-build"},
        {TWO "workloads: {w: {builtin: tpcb-like, scale: 7}}", "clients-over-scale"},
        {TWO "workloads: {w: {builtin: select-only, scale: 7}}", ""},
        {TWO "workloads: {w: {builtin: select-only, rate: 50}}\nmetric: tps", "rate-limit"},
        {TWO "workloads: {w: {builtin: select-only, rate: 50}}", ""},
        {TWO "workloads: {w: {builtin: select-only, exceeds_buffers: true}}", ""},
        {TWO "metric: latency_p99", "missing-values"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect(sound(cases[i][0]), cases[i][1]);
}

static void test_by_probe(void)
{
    static const struct {
        const char *yaml, *probe;
        double value;
        const char *in_one, *in_all;
    } cases[] = {
        {TWO, "driver_load", 0.95, "driver-saturated", "driver-saturated"},
        {TWO, "checkpoint", 1, "checkpoint", ""},
        {TWO, "autovacuum", 1, "autovacuum", ""},
        {TWO, "trend", 0.2, "", "not-steady"},
        {TWO, "other_load", 0.2, "other-load", "other-load"},
        {TWO, "steal", 0.1, "steal", "steal"},
        {TWO, "disk_read_rate", 5e6, "disk-reads", "disk-reads"},
        {TWO "prewarm: none", "disk_read_rate", 5e6, "", ""},
        {TWO, "data_per_buffers", 0.5, "", ""},
        {TWO "workloads: {w: {builtin: select-only, exceeds_buffers: true}}", "data_per_buffers", 0.5, "fits-buffers",
         "fits-buffers"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Experiment *experiment = sound(cases[i].yaml);

        fixture_probe(trial_at(experiment, 3), cases[i].probe, cases[i].value);
        g_assert_cmpstr(checks_of(experiment, METRIC_TPS), ==, cases[i].in_one);
        EACH (Trial, trial, experiment->trials)
            fixture_probe(trial, cases[i].probe, cases[i].value);
        expect(experiment, cases[i].in_all);
    }
}

static void test_optimisation(void)
{
    static const char *const cases[][2] = {{"\nCFLAGS = -Wall -g\n", "unoptimised"},
                                           {"\nCFLAGS = -O2 -O0\n", "unoptimised"},
                                           {"\nCFLAGS = -O0 -O3\n", ""}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Experiment *experiment = sound(TWO);

        ((Build *)list_at(experiment->builds, 1))->pg_config = cases[i][0];
        expect(experiment, cases[i][1]);
    }
}

static void test_binaries(void)
{
    Experiment *same = sound(TWO), *near = fixture_experiment(TWO), *apart = sound(TWO);

    ((Build *)list_at(same->builds, 1))->binary_sha256 = "master";
    expect(same, "same-binary");
    fixture_measure(near, 6, (double[]){100, 102}, 0.001, 1);
    expect(near, "layout");
    ((Variant *)list_at(apart->variants, 1))->data_format = "other";
    expect(apart, "own-data");
}

static void test_an_outlier_is_named_and_kept(void)
{
    g_autoptr(Experiment) experiment = sound(TWO);

    trial_at(experiment, 5)->values[METRIC_TPS] = 55;
    const Analysis *analysis = analysis_new(experiment->arena, experiment, METRIC_TPS);

    g_assert_cmpstr(checks_of(experiment, METRIC_TPS), ==, "outlier");
    g_assert_nonnull(
        strstr(((Warning *)list_at(analysis->warnings, 0))->text, "patched in tpcb on local, 8 clients, run 3 (55,"));
    g_assert_cmpint(((Comparison *)list_at(analysis->comparisons, 0))->n, ==, 6);
}

static void test_settings_that_differ_by_accident(void)
{
    const char *const matrices[] = {TWO,
                                    "variants: {master: {}, patched: {settings: {io_method: worker}}}\nclients: [8]"};

    for (int asked = 0; asked < 2; asked++) {
        Experiment *experiment = sound(matrices[asked]);

        trial_at(experiment, 0)->settings = "io_method=sync\nwork_mem=4096\n";
        trial_at(experiment, 1)->settings = "brand_new=1\nio_method=worker\nwork_mem=4096\n";
        expect(experiment, asked ? "" : "settings-differ");
    }
}

static void test_settings_that_only_seem_to_differ(void)
{
    Experiment *paths = sound(TWO), *equal = sound("variants: {a: {}, b: {settings: {TimeZone: UTC}}}\nclients: [8]");

    trial_at(paths, 0)->settings = "hosts_file=/one/pg_hosts.conf\nkrb_server_keyfile=FILE:/one/etc/krb5.keytab\n";
    trial_at(paths, 1)->settings = "hosts_file=/two/pg_hosts.conf\nkrb_server_keyfile=FILE:/two/etc/krb5.keytab\n";
    expect(paths, "");
    trial_at(equal, 0)->settings = trial_at(equal, 1)->settings = "TimeZone=UTC\n";
    expect(equal, "settings-equal");
}

static void test_by_fact(void)
{
    static const char *const cases[][3] = {{"somaxconn", "4", "somaxconn"},
                                           {"somaxconn", "8", ""},
                                           {"cpu_quota_percent", "150", "cpu-quota"},
                                           {"remove_ipc", "yes", "remove-ipc"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Experiment *experiment = sound(TWO);

        trial_at(experiment, 0)->status = TRIAL_ABORTED;
        pairs_set(experiment->arena, ((Machine *)list_at(experiment->machines, 0))->facts, cases[i][0], cases[i][1]);
        expect(experiment, cases[i][2]);
    }
}

static void test_build_levels(void)
{
    static const char *const cases[][2] = {
        {"{}", "-O2"},
        {"{cflags: -g}", "-O0"},
        {"{options: ['CFLAGS=-g -O3']}", "-O3"},
        {"{system: meson, cflags: -g}", "-O2"},
        {"{system: meson, options: [--buildtype=debug]}", "-O0"},
        {"{system: meson, options: [--buildtype, plain]}", "-O0"},
        {"{system: meson, options: [-Dbuildtype=debugoptimized]}", "-O2"},
        {"{system: meson, options: [-Dbuildtype=minsize]}", "-Os"},
        {"{system: meson, options: [-Dbuildtype=release]}", "-O3"},
        {"{system: meson, options: [-Doptimization=1, -Dbuildtype=debug]}", "-O1"},
        {"{system: meson, options: [-Dbuildtype=release, -Dc_args=-Og]}", "-Og"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *yaml = g_strconcat(TWO "build: ", cases[i][0], NULL);
        g_autoptr(Experiment) experiment = fixture_experiment(yaml);
        const Variant *variant = list_at(experiment->variants, 0);

        g_assert_cmpstr(build_level(experiment->arena, &variant->spec->build, NULL), ==, cases[i][1]);
    }
}

static void test_history(void)
{
    Experiment *failing = sound(TWO), *stopped = sound(TWO), *unprofiled = sound(TWO);

    g_assert_cmpstr(checks_of(failing, METRIC_LATENCY), ==, "metric-changed");
    trial_at(failing, 1)->failed = 3;
    expect(failing, "failed-transactions");
    stopped->state = STATE_FAILED;
    experiment_add_decision(stopped, "local", DECISION_FAILED, "the disk is full");
    g_assert_cmpstr(checks_of(stopped, METRIC_TPS), ==, "unfinished host-failed");
    stopped->state = STATE_FINISHED;
    experiment_add_decision(stopped, "local", DECISION_FAILED, "");
    expect(stopped, "");
    fixture_block(unprofiled, 0, (double[]){1, 1});
    ((Block *)list_at(unprofiled->blocks, 6))->purpose = BLOCK_PROFILE;
    g_assert_cmpstr(checks_of(unprofiled, METRIC_TPS), ==, "");
    unprofiled->matrix->profile = true;
    expect(unprofiled, "no-profile");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/validity/a_sound_run_sets_off_nothing", test_a_sound_run_sets_off_nothing);
    g_test_add_func("/validity/by_matrix", test_by_matrix);
    g_test_add_func("/validity/by_probe", test_by_probe);
    g_test_add_func("/validity/optimisation", test_optimisation);
    g_test_add_func("/validity/binaries", test_binaries);
    g_test_add_func("/validity/an_outlier_is_named_and_kept", test_an_outlier_is_named_and_kept);
    g_test_add_func("/validity/settings_that_differ_by_accident", test_settings_that_differ_by_accident);
    g_test_add_func("/validity/settings_that_only_seem_to_differ", test_settings_that_only_seem_to_differ);
    g_test_add_func("/validity/by_fact", test_by_fact);
    g_test_add_func("/validity/build_levels", test_build_levels);
    g_test_add_func("/validity/history", test_history);
    return g_test_run();
}
