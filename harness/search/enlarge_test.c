#include "harness/search/slice.h"

#include <string.h>

#define CALLS "SELECT s.* FROM generate_series(1, 100) AS calls (n), LATERAL (SELECT "
#define END ") AS s OFFSET 1e9"

/* The last step is enlarged. A form is what it adds to the set-up, and its statement. */
static const struct {
    const char *title, *script, *forms[5];
} cases[] = {
    {"a plan on empty tables",
     "CREATE TEMP TABLE a (x int, d date, y text UNIQUE, z int[], w numeric(5, 2), CHECK (x > 0));\n"
     "CREATE TABLE s.b (x int, g int GENERATED ALWAYS AS (x) STORED); EXPLAIN (COSTS OFF) SELECT FROM s.b, a;",
     {"SELECT FROM s.b, a",
      "INSERT INTO s.b (x) SELECT g FROM generate_series(1, 200) AS g ON CONFLICT DO NOTHING;\n"
      "INSERT INTO a (x, y, w) SELECT g, g, g % 10 FROM generate_series(1, 200) AS g ON CONFLICT DO NOTHING;"
      "SELECT FROM s.b, a",
      "INSERT INTO s.b SELECT r.* FROM generate_series(1, 200), s.b AS r LIMIT 200 ON CONFLICT DO NOTHING;SELECT FROM "
      "s.b, a"}},
    {"a write through a view",
     "CREATE TABLE a AS SELECT 1; CREATE VIEW v AS TABLE a; EXPLAIN ANALYZE DELETE FROM v;",
     {"BEGIN;\nDELETE FROM v;\nROLLBACK",
      "INSERT INTO a SELECT r.* FROM generate_series(1, 200), a AS r LIMIT 200 ON CONFLICT DO NOTHING;"
      "BEGIN;\nDELETE FROM v;\nROLLBACK"}},
    {"a text and a number",
     "SELECT f('@{calls}', 1.5, 3);",
     {CALLS "f(CASE WHEN calls.n > 0 THEN '@{calls}' END, 1.5, 3)" END,
      CALLS "f(CASE WHEN calls.n > 0 THEN repeat('@{calls}', 16) END, 1.5, 3)" END,
      CALLS "f('@{calls}', CASE WHEN calls.n > 0 THEN 1.5 END, 3)" END}},
    {"values with types",
     "SELECT date 'a' < 'b'::char(2)[];",
     {CALLS "CASE WHEN calls.n > 0 THEN 'a' END::date < 'b'::char(2)[]" END,
      CALLS "CASE WHEN calls.n > 0 THEN 'a'::date END < 'b'::char(2)[]" END,
      CALLS "date 'a' < CASE WHEN calls.n > 0 THEN 'b' END::char(2)[]" END,
      CALLS "date 'a' < CASE WHEN calls.n > 0 THEN 'b'::char(2)[] END" END}},
    {"a command", "COMMENT ON SCHEMA public IS 'a';", {NULL}},
    {"a large table", "CREATE TABLE tenk1 (x int); SELECT 1 FROM tenk1;", {NULL}},
};

static void test_case(const void *number)
{
    g_autoptr(Arena) arena = arena_new();
    const char *const *expected = cases[GPOINTER_TO_INT(number)].forms;
    const TestScript *script = script_read(arena, "a.sql", cases[GPOINTER_TO_INT(number)].script, NULL);
    const Shape *shape = slice_step(arena, script, list_length(script->steps) - 1);
    size_t shared = strlen(candidate_sql(arena, candidate_usual(arena, shape)).setup);

    EACH (Shape, form, shape->larger) {
        CandidateSql sql = candidate_sql(arena, candidate_usual(arena, form));

        g_assert_cmpstr(g_strchug(arena_printf(arena, "%s%s", sql.setup + shared, sql.statement)), ==, *expected++);
    }
    g_assert_null(*expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (int i = 0; i < (int)G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup_printf("/enlarge/%s", cases[i].title);

        g_test_add_data_func(name, GINT_TO_POINTER(i), test_case);
    }
    return g_test_run();
}
