#include "harness/search/push.h"

#include <math.h>
#include <string.h>

#include "harness/search/cases.h"
#include "harness/search/curve.h"

#define ROUNDS 6
#define ROUND_SECONDS 24

enum { ROWS, COUNT, KIND, WIDTH };

/* The patch's part of the cost, for these values. */
typedef double (*Effect)(const int *values);

static Shape *model_shape(Arena *arena)
{
    static const Variable numbers[] = {{.name = "rows", .usual = 1000, .least = 1, .most = 200000},
                                       {.name = "count", .usual = 8, .least = 1, .most = 4000}};
    static const Variable width = {.name = "width", .usual = 24, .least = 1, .most = 4000};
    Shape *shape = shape_new(arena, "model", FROM_SHAPES);
    Variable *kind = ARENA_NEW(arena, Variable, 1);

    *kind = (Variable){.name = "kind", .choices = arena_list_of(arena, "plain")};
    g_ptr_array_add(kind->choices, "nulls");
    g_ptr_array_add(kind->choices, "broken");
    g_ptr_array_add(kind->choices, "text of @{width}");
    g_ptr_array_add(shape->variables, (void *)&numbers[ROWS]);
    g_ptr_array_add(shape->variables, (void *)&numbers[COUNT]);
    g_ptr_array_add(shape->variables, kind);
    g_ptr_array_add(shape->variables, (void *)&width);
    shape->setup = shape_add_optional(arena, shape, "idle", NULL);
    shape->statement = "@{rows} @{count} @{kind}";
    return shape;
}

static Push *pushed(Arena *arena, Effect effect)
{
    Push *push = push_new(arena);

    push_offer(push, candidate_usual(arena, model_shape(arena)), 1e6);
    for (int round = 0; round < ROUNDS; round++) {
        EACH (Count, count, push_round(push, ROUND_SECONDS)) {
            const int *values = count->candidate->values;

            count->counted = values[KIND] != 2;
            count->inside[BASE] = 200.0 * values[COUNT];
            count->inside[PATCHED] = count->inside[BASE] + effect(values);
            for (int side = 0; side < N_SIDES; side++)
                count->total[side] = 1e5 + 1000.0 * values[ROWS] + count->inside[side];
            g_assert_cmpfloat(count->total[PATCHED], <, 1e10);
        }
    }
    return push;
}

/* At the usual values this is 0.02% of the statement. */
static double quadratic_for_nulls(const int *values)
{
    return (values[KIND] == 1 ? 12.0 : 3.0) * values[COUNT] * values[COUNT];
}

static double nothing(const int *values)
{
    (void)values;
    return 0;
}

static void test_a_small_loss_inside_is_pushed_to_a_large_one(void)
{
    g_autoptr(Arena) arena = arena_new();
    const Push *push = pushed(arena, quadratic_for_nulls);
    const Count *worst = list_at(push_leads(push, TOWARD_LOSS), 0);
    int variable;

    g_assert_cmpfloat(worst->total[PATCHED] / worst->total[BASE], >, 50);
    g_assert_cmpint(worst->candidate->values[KIND], ==, 1);
    g_assert_cmpstr(candidate_sql(arena, worst->candidate).setup, ==, "");
    g_assert_cmpuint(push_series(push, worst, &variable)->len, >, 1);
    g_assert_cmpuint(push_leads(push, TOWARD_GAIN)->len, ==, 0);
}

static void test_equal_counts_end_the_search_soon(void)
{
    g_autoptr(Arena) arena = arena_new();
    const Push *push = pushed(arena, nothing);

    g_assert_cmpint(push_counted(push), <, 16);
    g_assert_null(push_inside_lead(push, TOWARD_LOSS));
    g_assert_nonnull(push_busiest(push));
}

static double beyond_a_size(const int *values)
{
    return values[ROWS] > 100000 ? 200.0 * values[ROWS] : 0;
}

static void test_a_loss_at_many_rows_is_found_without_a_lead(void)
{
    g_autoptr(Arena) arena = arena_new();

    g_assert_cmpuint(push_leads(pushed(arena, beyond_a_size), TOWARD_LOSS)->len, ==, 1);
}

static double for_nulls_and_more_for_wide_text(const int *values)
{
    return values[ROWS] * (values[KIND] == 1 ? 300.0 : values[KIND] == 3 ? 4.0 * values[WIDTH] : 20);
}

static void test_a_choice_that_loses_at_its_usual_number_is_not_passed_over(void)
{
    g_autoptr(Arena) arena = arena_new();
    const Count *worst = list_at(push_leads(pushed(arena, for_nulls_and_more_for_wide_text), TOWARD_LOSS), 0);

    g_assert_cmpfloat(worst->total[PATCHED] / worst->total[BASE], >, 10);
}

/* It gains at the usual count, and loses at a large one. At a count of 1 it loses less, but far more for wide text. */
static double with_two_peaks(const int *values)
{
    double at_one = values[KIND] == 3 && values[WIDTH] > 50 ? 20000 : 200;

    return values[ROWS] * (values[COUNT] == 1 ? at_one : values[COUNT] > 200 ? 300 : -100);
}

static void test_a_higher_peak_beside_a_gain_is_found(void)
{
    g_autoptr(Arena) arena = arena_new();
    const Count *worst = list_at(push_leads(pushed(arena, with_two_peaks), TOWARD_LOSS), 0);

    g_assert_cmpfloat(worst->total[PATCHED] / worst->total[BASE], >, 10);
}

static void test_cost_that_has_only_moved_is_no_change(void)
{
    Count moved = {.counted = true, .total = {1e6, 1e6}, .inside = {100, 5000}};

    g_assert_cmpfloat(count_inside_change(&moved, TOWARD_LOSS), ==, 0);
}

/* A loss that peaks at 300, and turns into a gain above 1000. */
static void test_a_curve_is_followed_to_its_peak_and_its_crossing(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) values = range_values(&(VariedValues){.from = 1, .to = 100000});
    Curve *curve = curve_new(arena);

    for (int round = 0; round < 3; round++) {
        for (guint i = 0; i < values->len; i++) {
            int n = g_array_index(values, int, i);

            curve_add(curve, n, n > 1000 ? -0.5 : 0.8 - 0.1 * fabs(log(n / 300.0)));
        }
        g_array_unref(values);
        values = curve_next(curve);
    }
    g_autoptr(GArray) chosen = curve_choose(curve);

    g_assert_cmpuint(chosen->len, ==, 3);
    g_assert_cmpfloat_with_epsilon(g_array_index(chosen, int, 1), 300, 20);
    g_assert_true(
        g_regex_match_simple("the best is 100000 \\(-50.0%\\); the sides cross between 9\\d\\d and 10\\d\\d\\.$",
                             curve_describe(arena, curve, "n"), 0, 0));
}

static void test_a_curve_without_a_loss_is_timed_all_over_and_a_failure_is_timed(void)
{
    for (int fails = 0; fails <= 1; fails++) {
        g_autoptr(Arena) arena = arena_new();
        Curve *curve = curve_new(arena);

        for (int n = 1; n <= 1024; n *= 4)
            curve_add(curve, n, fails && n == 64 ? INFINITY : 0);
        g_autoptr(GArray) chosen = curve_choose(curve);

        g_assert_cmpuint(chosen->len, ==, fails ? 3 : 6);
        g_assert_cmpint(g_array_index(chosen, int, 1), ==, fails ? 64 : 4);
        g_assert_cmpint(strstr(curve_describe(arena, curve, "n"), "only the baseline runs at 64") != NULL, ==, fails);
    }
}

static void test_a_case_keeps_a_setting_whose_name_has_a_dot(void)
{
    g_autoptr(Arena) arena = arena_new();
    Shape *shape = shape_new(arena, "one", FROM_TESTS);
    Node *workloads = node_new(arena, NODE_MAP, "", NULL);

    shape->statement = "SELECT 1";
    pairs_set(arena, shape->settings, "auto_explain.log_analyze", "on");
    case_add(arena, push_new(arena),
             &(Case){.row = "worst", .count = &(Count){.candidate = candidate_usual(arena, shape)}}, "",
             &(SearchFinding){.cases = arena_list(arena)}, workloads);
    g_assert_cmpstr(node_get(node_get(node_get(workloads, "worst"), "settings"), "auto_explain.log_analyze")->text, ==,
                    "on");
}

static void test_the_chance_in_a_parallel_count_is_no_change(void)
{
    Count count = {.counted = true, .parallel = true, .total = {208e6, 225e6}, .inside = {769, 800}};

    g_assert_cmpfloat(count_change(&count, TOWARD_LOSS), <, WORTH_TIMING);
    g_assert_cmpfloat(count_inside_change(&count, TOWARD_LOSS), ==, 0);
    count.inside[PATCHED] = 20e6;
    g_assert_cmpfloat(count_change(&count, TOWARD_LOSS), >, WORTH_TIMING);
    count = (Count){.counted = true, .parallel = true, .total = {7e6, 13e6}, .inside = {1683, 1689}};
    g_assert_cmpfloat(count_change(&count, TOWARD_LOSS), <, WORTH_TIMING);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/push/loss", test_a_small_loss_inside_is_pushed_to_a_large_one);
    g_test_add_func("/push/equal", test_equal_counts_end_the_search_soon);
    g_test_add_func("/push/rows", test_a_loss_at_many_rows_is_found_without_a_lead);
    g_test_add_func("/push/choice", test_a_choice_that_loses_at_its_usual_number_is_not_passed_over);
    g_test_add_func("/push/peaks", test_a_higher_peak_beside_a_gain_is_found);
    g_test_add_func("/push/moved", test_cost_that_has_only_moved_is_no_change);
    g_test_add_func("/push/curve", test_a_curve_is_followed_to_its_peak_and_its_crossing);
    g_test_add_func("/push/flat-curve", test_a_curve_without_a_loss_is_timed_all_over_and_a_failure_is_timed);
    g_test_add_func("/push/parallel", test_the_chance_in_a_parallel_count_is_no_change);
    g_test_add_func("/push/setting", test_a_case_keeps_a_setting_whose_name_has_a_dot);
    return g_test_run();
}
