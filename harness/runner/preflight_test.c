#include "harness/runner/preflight.h"

#include <string.h>

#include "harness/analysis/fixture.h"
#include "harness/load/load.h"
#include "harness/runner/doctor.h"
#include "harness/runner/request.h"

#define TWO "variants: {a: {}, b: {}}\n"

/* Two NUMA nodes of four threads, with what every build needs. */
static GPtrArray *facts_of(Experiment *experiment)
{
    static const char *const facts[][2] = {{"tools", "cc gmake bison flex perl tar gzip"},
                                           {"distribution", "rocky"},
                                           {"distribution_like", "rhel fedora"},
                                           {"hostname", "box"},
                                           {"threads", "8"},
                                           {"cpus", "0-7"},
                                           {"numa_nodes", "2"},
                                           {"numa_cpus_0", "0-3"},
                                           {"numa_cpus_1", "4-7"},
                                           {"open_files", "1024"},
                                           {"disk_free_mb", "2000"},
                                           {"work", "/work"},
                                           {"governor", "powersave"},
                                           {"turbo", "off"}};
    Machine *machine = list_at(experiment->machines, 0);

    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        pairs_set(experiment->arena, machine->facts, facts[i][0], facts[i][1]);
    return machine->facts;
}

static void test_what_is_missing_is_named(void)
{
    static const char *const cases[][2] = {
        {TWO, NULL},
        {TWO "profile: true\nworkloads: {w: {sysbench: oltp_read_only, numa: 1}}",
         "the host lacks perf, sysbench, numactl\nhint: There, run: sudo dnf install perf sysbench numactl"},
        {TWO "build: {system: meson}",
         "the host lacks meson, ninja\nhint: There, run: sudo dnf install meson ninja-build"},
        {TWO "workloads: {w: {builtin: select-only, numa: 0-2}}",
         "workload \"w\" is pinned to NUMA nodes 0-2, which box does not have\ndetail: Its number of nodes is 2."},
        {TWO "workloads: {w: {builtin: select-only, cpus: {driver: 8}}}",
         "pinned to CPUs 8, which box does not have\ndetail: Its CPUs are 0-7."},
        {TWO "clients: [1020]", "1020 clients need 1025 open files, and the limit is 1024"},
        {TWO "clients: [64]\nsettings: {max_connections: 66}",
         "max_connections is 66 in variant \"a\", and 64 clients need 69"},
        {TWO "workloads: {w: {builtin: select-only, scale: 100}}",
         "the data needs 2.9 GB of disk, and /work has 2.0 GB free"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Experiment) experiment = fixture_experiment(cases[i][0]);
        const GPtrArray *facts = facts_of(experiment);
        g_autoptr(GError) error = NULL;
        bool ok = preflight_matrix(experiment->matrix, facts, &error) &&
                  preflight_cells(experiment, experiment->cells, facts, &error) &&
                  preflight_disk(facts, preflight_disk_needed(experiment->cells), 0, &error);

        g_assert_cmpint(ok, ==, cases[i][1] == NULL);
        if (!ok && !strstr(error->message, cases[i][1]))
            g_assert_cmpstr(error->message, ==, cases[i][1]);
    }
}

static void test_cells_follow_the_threads_that_the_server_may_use(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(
        TWO "clients: [4, 1x, 8x]\nworkloads: {w: {builtin: tpcb-like, numa: {server: 0}, cpus: {driver: 6-7}}}");

    facts_of(experiment);
    g_ptr_array_set_size(experiment->cells, 0);
    load_add_cells(experiment, list_at(experiment->machines, 0));
    const Cell *last = list_at(experiment->cells, 1);

    g_assert_cmpint(list_length(experiment->cells), ==, 2);
    g_assert_cmpint(last->clients, ==, 32);
    g_assert_cmpint(last->threads, ==, 2);
    g_assert_cmpint(last->scale, ==, 32);
}

static void test_missing_perl_modules_are_named_with_their_packages(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);
    GPtrArray *facts = facts_of(experiment);
    g_autoptr(GError) error = NULL;

    pairs_set(experiment->arena, facts, "perl_lacks", "FindBin File::Compare");
    g_assert_false(preflight_matrix(experiment->matrix, facts, &error));
    g_assert_cmpstr(error->message, ==,
                    "the host lacks perl's modules FindBin File::Compare\nhint: There, run: sudo dnf install "
                    "perl-FindBin perl-File-Compare");
    g_assert_cmpint(((Diagnosis *)list_at(doctor_diagnose(experiment->arena, facts), 0))->health, ==, HEALTH_BAD);
}

static void test_a_large_host_is_profiled_at_99_hz(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO "clients: [256]\nduration: 60s");
    SideRequest side = {0};

    request_add_load(experiment->arena, &side,
                     &(TrialOrder){.matrix = experiment->matrix,
                                   .cell = list_at(experiment->cells, 0),
                                   .method.duration = 60,
                                   .host_threads = 128,
                                   .aim = AIM_PROFILE},
                     list_at(experiment->variants, 0), false);
    g_assert_cmpint(side.profile_hz, ==, 99);
    g_assert_cmpint(side.profile_samples, ==, 10000);
}

static void test_doctor_gives_a_remedy_for_each_complaint(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);
    g_autoptr(GString) complaints = g_string_new(NULL);

    EACH (Diagnosis, diagnosis, doctor_diagnose(experiment->arena, facts_of(experiment))) {
        g_assert_cmpint(diagnosis->remedy != NULL, ==, diagnosis->health != HEALTH_OK);
        if (diagnosis->remedy)
            g_string_append_printf(complaints, "%s;", diagnosis->check);
    }
    g_assert_cmpstr(complaints->str, ==, "optional tools;disk;open files;governor;");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/preflight/what_is_missing_is_named", test_what_is_missing_is_named);
    g_test_add_func("/preflight/cells_follow_the_threads_that_the_server_may_use",
                    test_cells_follow_the_threads_that_the_server_may_use);
    g_test_add_func("/preflight/missing_perl_modules_are_named_with_their_packages",
                    test_missing_perl_modules_are_named_with_their_packages);
    g_test_add_func("/preflight/a_large_host_is_profiled_at_99_hz", test_a_large_host_is_profiled_at_99_hz);
    g_test_add_func("/preflight/doctor_gives_a_remedy_for_each_complaint",
                    test_doctor_gives_a_remedy_for_each_complaint);
    return g_test_run();
}
