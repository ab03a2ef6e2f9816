#include "harness/search/written.h"

#include <string.h>

#include "harness/load/sql_text.h"
#include "harness/search/calls.h"
#include "harness/search/vary.h"

static int place_of(const Shape *shape, const char *name)
{
    for (int i = 0; i < list_length(shape->variables); i++) {
        if (strcmp(((Variable *)list_at(shape->variables, i))->name, name) == 0)
            return i;
    }
    g_assert_not_reached();
}

static Candidate *with_statement(Arena *arena, const char *statement, int count)
{
    Shape *shape = shape_new(arena, "test", FROM_SHAPES);

    shape->statement = statement;
    shape_complete(shape, written_read(arena).common);
    return candidate_with(arena, candidate_usual(arena, shape), place_of(shape, "count"), count);
}

static void test_a_long_repeat_is_shown_as_the_query_that_makes_it(void)
{
    g_autoptr(Arena) arena = arena_new();
    const char *text = "SELECT '@{none}', @(count|, |'a' || @{i} % @{groups}@)";

    g_assert_cmpstr(candidate_for_people(arena, with_statement(arena, text, 2)), ==,
                    "SELECT '@{none}', 'a' || 1 % 10, 'a' || 2 % 10;");
    g_assert_true(
        g_str_has_suffix(candidate_sql(arena, with_statement(arena, text, 500)).statement, ", 'a' || 500 % 10"));
    g_assert_cmpstr(candidate_for_people(arena, with_statement(arena, text, 500)), ==,
                    "SELECT string_agg(format('''a'' || %1$s %% 10', i), ', ') AS list1 FROM\n"
                    "  generate_series(1, 500) AS i \\gset\n"
                    "SELECT '@{none}', :list1;");
    g_assert_true(g_str_has_suffix(
        candidate_for_people(arena, with_statement(arena, "@(count||abs(@)a@(count||)@)", 500)), "\n:list1 a:list2;"));
}

static void check_candidate(const Candidate *candidate)
{
    g_autoptr(Arena) arena = arena_new();
    CandidateSql sql = candidate_sql(arena, candidate);
    const char *shown = candidate_for_people(arena, candidate);

    g_assert_cmpint(list_length(sql_split(arena, "", sql.statement, NULL, NULL)), >, 0);
    g_assert_null(strstr(shown, "@{"));
    g_assert_null(strstr(shown, "@("));
    g_assert_null(strstr(shown, ":rows"));
}

static void test_every_shape_comes_out_as_plain_sql(void)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *all = arena_list(arena);

    EACH (Shape, shape, written_read(arena).shapes) {
        g_ptr_array_add(all, candidate_usual(arena, shape));
        vary_choices(arena, candidate_usual(arena, shape), all);
    }
    g_assert_cmpuint(all->len, >, 1000);
    EACH (Candidate, candidate, all)
        check_candidate(candidate);
}

static void test_calls_come_from_the_catalog(void)
{
    static const char known[] = "function\told\told\tint4\t\n";
    static const char catalog[] = "function\told\told\tint4\t\n"
                                  "operator\tint4pl\t+\tint4 int4\t\n"
                                  "input\tuuid_in\tuuid\tuuid\t\n"
                                  "function\tf\tf\tinternal\t\n"
                                  "function\tg\tg(); DROP TABLE t\tint4\t\n"
                                  "function\tsoundex\tsoundex\ttext\tfuzzystrmatch\n";
    g_autoptr(Arena) arena = arena_new();
    Written written = written_read(arena);
    const GPtrArray *shapes = calls_shapes(arena, &written, catalog, known);

    g_assert_cmpuint(shapes->len, ==, 3);
    g_assert_cmpstr(candidate_sql(arena, candidate_usual(arena, list_at(shapes, 0))).statement, ==,
                    "SELECT a + (8) FROM (SELECT 64 AS a OFFSET 0) AS v, generate_series(0, 100) OFFSET 100");
    g_assert_true(g_str_has_prefix(candidate_sql(arena, candidate_usual(arena, list_at(shapes, 1))).statement,
                                   "SELECT a::uuid FROM (SELECT (md5"));
    g_assert_cmpstr(((Shape *)list_at(shapes, 2))->setup, ==, "CREATE EXTENSION \"fuzzystrmatch\" CASCADE;");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shape/repeat", test_a_long_repeat_is_shown_as_the_query_that_makes_it);
    g_test_add_func("/shape/all", test_every_shape_comes_out_as_plain_sql);
    g_test_add_func("/shape/calls", test_calls_come_from_the_catalog);
    return g_test_run();
}
