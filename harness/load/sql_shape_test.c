#include "harness/load/sql_shape.h"

#include "harness/load/sql_source.h"

static Arena *arena;

static SqlShape shape_of(const char *sql)
{
    GPtrArray *earlier = sql_split(arena, "here", sql, NULL, NULL);
    const SqlStatement *last = g_ptr_array_steal_index(earlier, earlier->len - 1);

    return sql_shape(arena, sql_source(arena, earlier, last));
}

static void test_cuts_are_widened(void)
{
    static const char *const cases[][2] = {
        {"SELECT a FROM t ORDER BY b LIMIT 2 + (3)", "SELECT a FROM t ORDER BY b FETCH FIRST (2 + (3)) ROWS WITH TIES"},
        {"table t order by b fetch next row only -- limit", "table t order by b FETCH FIRST (1) ROWS WITH TIES"},
        {"TABLE t ORDER BY b LIMIT 5 FOR UPDATE", "TABLE t ORDER BY b FOR UPDATE FETCH FIRST (5) ROWS WITH TIES"},
        {"TABLE t ORDER BY b OFFSET 3 ROWS LIMIT 5", "TABLE t ORDER BY b"},
        {"SELECT rank() OVER (ORDER BY a) FROM t LIMIT 5", "SELECT rank() OVER (ORDER BY a) FROM t"},
        {"SELECT a::text FROM (TABLE t ORDER BY a LIMIT 1) s, (TABLE u LIMIT 2 OFFSET 0) v",
         "SELECT a::text FROM (TABLE t ORDER BY a FETCH FIRST (1) ROWS WITH TIES) s, (TABLE u OFFSET 0) v"},
        {"COPY (TABLE t LIMIT 1) TO STDOUT", "COPY (TABLE t) TO STDOUT"},
        {"SELECT 'LIMIT 1', t.limit, 1 AS offset FROM (TABLE t OFFSET 0) t LIMIT ALL", NULL},
        {"WITH w AS (TABLE t LIMIT 1) INSERT INTO u TABLE w", NULL},
        {"COPY (TABLE t LIMIT 1) TO '/tmp/file'", NULL},
        {"FETCH 5 FROM c", NULL},
        {"SELECT ((1))) (", NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(shape_of(cases[i][0]).widened, ==, cases[i][1]);
    g_assert_true(shape_of("DELETE FROM t WHERE a IN (TABLE u LIMIT 1)").inner_cut);
    g_assert_true(shape_of("TABLE t OFFSET 1").offset);
}

static void test_only_a_query_s_own_order_counts(void)
{
    SqlShape shape = shape_of("TABLE t ORDER BY f(a) DESC -- why\nLIMIT 1");

    g_assert_true(shape.ordered);
    g_assert_cmpstr(shape.through_keys, ==, "TABLE t ORDER BY f(a) DESC");
    g_assert_false(shape_of("SELECT * FROM (TABLE t ORDER BY a) AS s").ordered);
    g_assert_false(shape_of("INSERT INTO u TABLE t ORDER BY a RETURNING a").ordered);
}

static void test_an_order_is_found_within_its_wrapping(void)
{
    static const char *const cases[][2] = {
        {"((TABLE t ORDER BY a)) LIMIT 2", "TABLE t ORDER BY a| LIMIT 2"},
        {"WITH w (a) AS (TABLE t) (TABLE w ORDER BY a)", "WITH w (a) AS (TABLE t) TABLE w ORDER BY a|"},
        {"COPY (TABLE t ORDER BY a) TO STDOUT (FORMAT csv)", "COPY (TABLE t ORDER BY a|) TO STDOUT (FORMAT csv)"},
        {"DECLARE c CURSOR WITH HOLD FOR TABLE t ORDER BY a; FETCH ALL IN c", "TABLE t ORDER BY a|"},
        {"DECLARE c CURSOR FOR TABLE t ORDER BY a; MOVE 4 c; FETCH c; FETCH FORWARD 2 FROM C",
         "TABLE t ORDER BY a| LIMIT 2 OFFSET 5"},
        {"PREPARE p (int, int) AS SELECT $2 ORDER BY $1; EXECUTE p(f(1,2),3)", "SELECT (3) ORDER BY (f(1,2))|"},
        {"DECLARE c CURSOR FOR TABLE t ORDER BY a; FETCH ALL d", NULL},
        {"(TABLE t ORDER BY a) UNION ALL (TABLE u ORDER BY a)", NULL},
        {"WITH w AS (TABLE t) SELECT (SELECT 1 ORDER BY 1)", NULL},
    };
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SqlShape shape = shape_of(cases[i][0]);

        g_assert_cmpint(shape.ordered, ==, cases[i][1] != NULL);
        if (!shape.ordered)
            continue;
        const char *halves = arena_printf(arena, "%s|%s", shape.through_keys, shape.after_keys);
        g_autofree char *text = g_regex_replace_literal(spaces, halves, -1, 0, " ", 0, NULL);

        g_assert_cmpstr(g_strstrip(text), ==, cases[i][1]);
    }
}

static void test_the_explained_statement(void)
{
    g_assert_cmpstr(shape_of("explain analyse verbose TABLE t").plain, ==, "TABLE t");
    g_assert_cmpstr(shape_of("EXPLAIN (ANALYZE, FORMAT json) /* x */ TABLE t").plain, ==, "TABLE t");
    g_assert_cmpstr(shape_of("EXPLAIN (SELECT 1) UNION SELECT 2").plain, ==, "(SELECT 1) UNION SELECT 2");
    g_assert_cmpstr(shape_of("EXPLAIN (").plain, ==, "");
    g_assert_null(shape_of("TABLE t").plain);
}

int main(int argc, char **argv)
{
    g_autoptr(Arena) own = arena_new();

    arena = own;
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sql_shape/cuts_are_widened", test_cuts_are_widened);
    g_test_add_func("/sql_shape/only_a_query_s_own_order_counts", test_only_a_query_s_own_order_counts);
    g_test_add_func("/sql_shape/an_order_within_its_wrapping", test_an_order_is_found_within_its_wrapping);
    g_test_add_func("/sql_shape/the_explained_statement", test_the_explained_statement);
    return g_test_run();
}
