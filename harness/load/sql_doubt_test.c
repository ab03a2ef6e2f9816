#include "harness/load/sql_doubt.h"

static void test_the_columns_that_a_plan_may_decide(void)
{
    static const struct {
        const char *sql;
        guint32 columns;
    } cases[] = {
        {"SELECT k, sum(v), cardinality(pg_catalog.array_agg(v)) FROM t GROUP BY k ORDER BY k", 4},
        {"SELECT lag(v) OVER (), k, sum(v) OVER (ORDER BY k ROWS 2 PRECEDING) FROM t", 5},
        {"SELECT ARRAY(SELECT k FROM t), json_object_agg(k, v), string_agg(k, ',' ORDER BY v) FROM t", 7},
        {"SELECT ARRAY(SELECT k FROM t ORDER BY 1), string_agg(k, ',' ORDER BY v, k DESC), 'random()' FROM t", 0},
        {"SELECT rank() OVER (ORDER BY k), sum(v) OVER (ORDER BY k) FROM t FETCH FIRST 2 ROWS ONLY", 0},
        {"SELECT k, random() AS r FROM t ORDER BY r LIMIT 1", ALL_COLUMNS},
        {"SELECT *, row_number() OVER () FROM t", ALL_COLUMNS},
        {"WITH w AS (SELECT array_agg(k) FROM t) SELECT 1 FROM w", ALL_COLUMNS},
        {"SELECT DISTINCT ON (k) k, v FROM t", ALL_COLUMNS},
        {"DO $x$ BEGIN INSERT INTO u SELECT array_agg(k) FROM t; END $x$", ALL_COLUMNS},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SqlDoubt doubt = sql_doubt(cases[i].sql, false);

        g_assert_cmpuint(doubt.why ? doubt.columns : 0, ==, cases[i].columns);
    }
    g_assert_null(sql_doubt("SELECT DISTINCT ON (k) k, v FROM t ORDER BY k", true).why);
    g_assert_true(sql_doubt("SELECT FROM (SELECT DISTINCT ON (k) v FROM t) AS s WHERE v > 0", false).rows);
    g_assert_false(sql_doubt("SELECT FROM (SELECT array_agg(v) FROM t) AS s", false).rows);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sql_doubt/the_columns_that_a_plan_may_decide", test_the_columns_that_a_plan_may_decide);
    return g_test_run();
}
