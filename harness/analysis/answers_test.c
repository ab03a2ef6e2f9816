#include "harness/analysis/answers.h"

#include "harness/analysis/fixture.h"
#include "harness/load/answer_text.h"

#define BLOCKS 2

static Experiment *experiment_of(const char *sql)
{
    g_autofree char *yaml =
        g_strdup_printf("variants: {a: {}, b: {}}\nworkloads: {w: {statement: \"%s\"}}\nblocks: 2\nclients: [1]", sql);
    Experiment *experiment = fixture_experiment(yaml);

    for (int block = 0; block < BLOCKS; block++)
        fixture_block(experiment, 0, (double[]){1, 1});
    return experiment;
}

/* The gravest difference. The experiment is freed. */
static DifferenceKind judge(Experiment *experiment)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *differences = arena_list(arena);
    DifferenceKind gravest = DIFFERENT_IN_NOTHING;

    experiment_own(arena, experiment);
    answers_compare(arena, trial_index_new(arena, experiment), list_at(experiment->cells, 0),
                    list_at(experiment->variants, 1), differences);
    EACH (Difference, difference, differences)
        gravest = MAX(gravest, difference->kind);
    return gravest;
}

/* Each text has a digit for each trial: the baseline's and the variant's, and both again. */
static DifferenceKind judge_probes(const char *sql, const char *sets, const char *orders)
{
    Experiment *experiment = experiment_of(sql);

    for (int i = 0; i < 2 * BLOCKS; i++) {
        fixture_probe(list_at(experiment->trials, i), "answer_rows", 3);
        fixture_probe(list_at(experiment->trials, i), "answer_set", sets[i]);
        fixture_probe(list_at(experiment->trials, i), "answer_order", orders[i]);
    }
    return judge(experiment);
}

static void test_trials_of_release_0_2_keep_their_findings(void)
{
    g_assert_cmpint(judge_probes("TABLE t LIMIT 3", "1212", "1212"), ==, DIFFERENT_ROWS);
    g_assert_cmpint(judge_probes("TABLE t", "1234", "1234"), ==, NOT_COMPARABLE);
    g_assert_cmpint(judge_probes("TABLE t ORDER BY a", "1111", "1212"), ==, DIFFERENT_ORDER);
    g_assert_cmpint(judge_probes("TABLE t ORDER BY a", "1111", "1232"), ==, DIFFERENT_IN_NOTHING);
    g_assert_cmpint(judge_probes("TABLE u; TABLE t ORDER BY a", "1111", "1212"), ==, DIFFERENT_IN_NOTHING);
}

/* Up to two results of a trial. Those with no rows are left out. */
typedef struct {
    long long executions;
    AnswerResult results[2];
} Given;

static DifferenceKind judge_results(Given ours, Given theirs)
{
    Experiment *experiment = experiment_of("TABLE t");

    EACH (Trial, trial, experiment->trials) {
        Given *given = trial->variant ? &theirs : &ours;
        AnswersResult all = {.scrutiny = SCRUTINY_FULL, .executions = given->executions};

        all.answers.items = given->results;
        all.answers.count = (size_t)(given->results[0].rows > 0) + (given->results[1].rows > 0);
        trial->results = answer_text_write(experiment->arena, &all);
    }
    return judge(experiment);
}

static void test_results_that_move_on_need_as_many_executions(void)
{
    AnswerResult first = {.number = 1, .rows = 1, .set = 1}, fifth = first, ninth = first;

    fifth.form = ninth.form = FORM_LATER;
    fifth.set = 5;
    ninth.set = 9;
    g_assert_cmpint(judge_results((Given){5, {first, fifth}}, (Given){9, {first, ninth}}), ==, DIFFERENT_IN_NOTHING);
    g_assert_cmpint(judge_results((Given){5, {first, fifth}}, (Given){5, {first, ninth}}), ==, DIFFERENT_ROWS);
    g_assert_cmpint(judge_results((Given){5, {first}}, (Given){9, {first, ninth}}), ==, DIFFERENT_ROWS);
}

static void test_tables(void)
{
    AnswerResult t = {.source = FROM_TABLE, .table = "t", .rows = 1}, u = t, unread = t, other = t;

    u.table = "u";
    unread.unread = true;
    other.set = 1;
    g_assert_cmpint(judge_results((Given){1, {t, u}}, (Given){1, {t}}), ==, DIFFERENT_ROWS);
    g_assert_cmpint(judge_results((Given){1, {t}}, (Given){1, {u}}), ==, DIFFERENT_ROWS);
    g_assert_cmpint(judge_results((Given){1, {t}}, (Given){1, {unread}}), ==, NOT_COMPARABLE);
    g_assert_cmpint(judge_results((Given){1, {t}}, (Given){2, {other}}), ==, NOT_COMPARABLE);
}

static void test_a_table_that_one_side_leaves_alone(void)
{
    AnswerResult written = {.source = FROM_TABLE, .table = "t", .rows = 1}, same = written, grown = written;

    same.unchanged = grown.resized = true;
    AnswerResult other = same, large = same;

    other.set = 1;
    large.unread = true;
    g_assert_cmpint(judge_results((Given){1, {written}}, (Given){2, {same}}), ==, DIFFERENT_IN_NOTHING);
    g_assert_cmpint(judge_results((Given){1, {written}}, (Given){2, {other}}), ==, DIFFERENT_ROWS);
    g_assert_cmpint(judge_results((Given){1, {written}}, (Given){1, {large}}), ==, NOT_COMPARABLE);
    g_assert_cmpint(judge_results((Given){1, {grown}}, (Given){1, {large}}), ==, DIFFERENT_ROWS);
    g_assert_cmpint(judge_results((Given){1, {same}}, (Given){1, {large}}), ==, DIFFERENT_IN_NOTHING);
}

/* The text has a digit for each trial's rows, as above. */
static bool is_seen_to_differ(const char *sql, const char *sets)
{
    g_autoptr(Arena) arena = arena_new();
    Experiment *experiment = experiment_of(sql);
    GPtrArray *differences = arena_list(arena);

    experiment_own(arena, experiment);
    EACH (Trial, trial, experiment->trials) {
        AnswerResult result = {.number = 1, .rows = 1, .set = *sets++};
        AnswersResult all = {.executions = 1, .answers = {.items = &result, .count = 1}};

        trial->results = answer_text_write(arena, &all);
    }
    answers_compare(arena, trial_index_new(arena, experiment), list_at(experiment->cells, 0),
                    list_at(experiment->variants, 1), differences);
    const Difference *difference = list_at(differences, 0);

    g_assert_cmpint(difference->kind, ==, NOT_COMPARABLE);
    return difference->seen_to_differ;
}

static void test_a_doubt_is_told_from_a_result_that_varies(void)
{
    g_assert_true(is_seen_to_differ("SELECT array_agg(a) FROM t", "1212"));
    g_assert_true(is_seen_to_differ("TABLE t LIMIT 1", "1212"));
    g_assert_false(is_seen_to_differ("SELECT array_agg(a) FROM t", "1234"));
    g_assert_false(is_seen_to_differ("SELECT now()", "1234"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/answers/trials_of_release_0_2", test_trials_of_release_0_2_keep_their_findings);
    g_test_add_func("/answers/results_that_move_on", test_results_that_move_on_need_as_many_executions);
    g_test_add_func("/answers/tables", test_tables);
    g_test_add_func("/answers/a_table_left_alone", test_a_table_that_one_side_leaves_alone);
    g_test_add_func("/answers/doubt_or_variation", test_a_doubt_is_told_from_a_result_that_varies);
    return g_test_run();
}
