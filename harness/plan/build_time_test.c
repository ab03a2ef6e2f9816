#include "harness/plan/build_time.h"

#include "harness/analysis/fixture.h"

static const BuildTimes times = {.cold = 100, .warm = 1};

/* A base, the same again, a patch, and the patch with another compiler flag. */
static Experiment *four_variants(void)
{
    static const char *const trees[] = {"base", "base", "patch", "patch"};
    Experiment *experiment = fixture_experiment("variants: {a: {}, b: {}, c: {}, d: {build: {cflags: -O3}}}");

    EACH (Variant, variant, experiment->variants)
        variant->tree = trees[variant->index];
    return experiment;
}

static void test_only_what_the_host_lacks_is_counted(void)
{
    g_autoptr(Experiment) experiment = four_variants();
    const struct {
        BuildStatus expected[4];
        double seconds;
    } cases[] = {
        {.expected = {BUILD_CLEAN, BUILD_CLEAN, BUILD_CLEAN, BUILD_CLEAN}, .seconds = 201},
        {.expected = {BUILD_CACHED, BUILD_CACHED, BUILD_CACHED, BUILD_CACHED}, .seconds = 0},
        {.expected = {BUILD_CACHED, BUILD_CACHED, BUILD_INCREMENTAL, BUILD_CLEAN}, .seconds = 101},
        /* The base is installed, but its tree has left the cache. */
        {.expected = {BUILD_CACHED, BUILD_CACHED, BUILD_CLEAN, BUILD_CACHED}, .seconds = 100},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpfloat(build_time_total(experiment, times, cases[i].expected), ==, cases[i].seconds);
    g_assert_cmpfloat(build_time_total(experiment, times, NULL), ==, 201);
}

static void test_a_build_warms_the_tree_for_its_own_options(void)
{
    g_autoptr(Experiment) experiment = four_variants();
    BuildStatus expected[] = {BUILD_CLEAN, BUILD_CLEAN, BUILD_CLEAN, BUILD_CLEAN};

    build_time_note_built(experiment, list_at(experiment->variants, 0), expected);
    g_assert_cmpfloat(build_time_total(experiment, times, expected), ==, 101);
    build_time_note_built(experiment, list_at(experiment->variants, 3), expected);
    g_assert_cmpfloat(build_time_total(experiment, times, expected), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/build_time/cached", test_only_what_the_host_lacks_is_counted);
    g_test_add_func("/build_time/warmed", test_a_build_warms_the_tree_for_its_own_options);
    return g_test_run();
}
