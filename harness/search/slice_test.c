#include "harness/search/slice.h"

#include <string.h>

static const char *read_data(void *context, const char *path)
{
    (void)context;
    return strcmp(path, "tests/data/few.data") == 0 ? "1\n2\n" : NULL;
}

/* A step that has the word "fails" has failed. The last one is cut out. */
static const struct {
    const char *title, *script, *shown;
} cases[] = {
    {"only what is named",
     "CREATE TABLE a (x int); CREATE TABLE b (x int); INSERT INTO a VALUES (1); INSERT INTO b VALUES (2); TABLE a; "
     "TABLE b;",
     "CREATE TABLE b (x int);\nINSERT INTO b VALUES (2);\nVACUUM ANALYZE;\nTABLE b;"},
    {"through a function's body",
     "CREATE TEMP TABLE a (); CREATE FUNCTION f() RETURNS void AS $$ TABLE a; $$ LANGUAGE sql; SELECT f();",
     "CREATE TABLE a ();\nCREATE FUNCTION f() RETURNS void AS $$ TABLE a; $$ LANGUAGE sql;\nVACUUM ANALYZE;\nSELECT "
     "f();"},
    {"dropped, failed or rolled back",
     "CREATE TABLE a (old int); CREATE INDEX i ON a (old); DROP TABLE IF EXISTS z, a; CREATE TABLE a (x int);\n"
     "INSERT INTO a VALUES (fails); BEGIN; DROP TABLE a; SET work_mem = 64; ROLLBACK; TABLE a;",
     "CREATE TABLE a (x int);\nVACUUM ANALYZE;\nTABLE a;"},
    {"indexes and partitions",
     "CREATE TABLE p (x int) PARTITION BY LIST (x); CREATE TABLE q PARTITION OF p DEFAULT; CREATE INDEX ON ONLY q (x); "
     "TABLE p;",
     "CREATE TABLE p (x int) PARTITION BY LIST (x);\nCREATE TABLE q PARTITION OF p DEFAULT;\nCREATE INDEX ON ONLY q "
     "(x);\n"
     "VACUUM ANALYZE;\nTABLE p;"},
    {"settings", "SET a = 1; SET b TO 'x y'; SET role = r; SET c = 3; RESET a; SET c = DEFAULT; SELECT 1;",
     "SET b = 'x y';\nSELECT 1;"},
    {"a module and its settings", "LOAD 'm'; LOAD '/tmp/m'; SET m.level = 2; SELECT 1;",
     "LOAD 'm';\nSET m.level = '2';\nSELECT 1;"},
    {"a server of psql's variables",
     "CREATE SERVER s OPTIONS (port :'port'); CREATE USER MAPPING FOR a SERVER s; CREATE TABLE \"T 1\" ();\n"
     "CREATE FOREIGN TABLE f () SERVER s OPTIONS (table_name 'T 1'); TABLE f;",
     "CREATE SERVER s OPTIONS (port '');\nCREATE USER MAPPING FOR a SERVER s;\nCREATE TABLE \"T 1\" ();\n"
     "CREATE FOREIGN TABLE f () SERVER s OPTIONS (table_name 'T 1');\nVACUUM ANALYZE;\nTABLE f;"},
    {"what looks like a variable", "CREATE TABLE a AS SELECT '@{optional0}'; SELECT '@(optional0|' FROM a;",
     "CREATE TABLE a AS SELECT '@{optional0}';\nVACUUM ANALYZE;\nSELECT '@(optional0|' FROM a;"},
    {"a new session", "SET a = 1;\n\\c -\n\\d t\nSELECT 1 \\gx\n", "SELECT 1;"},
    {"a write", "CREATE TABLE a (x int); DELETE FROM a -- all\n;",
     "CREATE TABLE a (x int);\nVACUUM ANALYZE;\nBEGIN;\nDELETE FROM a -- all\n;\nROLLBACK;"},
    {"rows in the script",
     "CREATE TABLE a (x int);\nCOPY a (fails) FROM stdin;\nCOPY a FROM stdin;\n1\n\\N\n\\.\nTABLE a;",
     "CREATE TABLE a (x int);\nCOPY a FROM stdin;\n1\n\\N\n\\.\nVACUUM ANALYZE;\nTABLE a;"},
    {"rows in a file",
     "CREATE TABLE a (x int);\n\\set name :abs_srcdir '/data/few.data'\nCOPY a FROM :'name';\nTABLE a;",
     "CREATE TABLE a (x int);\n\\copy a FROM PROGRAM 'head -n 2 tests/data/few.data'\nVACUUM ANALYZE;\nTABLE a;"},
    {"a query whose plan a function reads",
     "CREATE TABLE a (); CREATE FUNCTION cost(q text) RETURNS text AS $$ EXECUTE 'explain ' || q $$; SELECT 'x', "
     "cost(' SELECT ''y'' FROM a; ');",
     "CREATE TABLE a ();\nVACUUM ANALYZE;\nEXPLAIN (ANALYZE, TIMING OFF) SELECT 'y' FROM a;"},
    {"an EXPLAIN that a function filters",
     "CREATE FUNCTION explain_some(text) RETURNS text AS ''; SELECT explain_some($q$EXPLAIN SELECT $$a$$ $q$);",
     "EXPLAIN SELECT $$a$$;"},
    {"a plan of a function's own", "CREATE FUNCTION f() RETURNS text AS 'EXPLAIN SELECT 1'; SELECT f();", NULL},
    {"nothing beyond the database",
     "SELECT 1; \\! rm x\nCOPY a TO PROGRAM 'x'; COPY a TO '/tmp/x'; ALTER SYSTEM SET a = 1; SELECT dblink('host=x'); "
     "SELECT lo_export(1, 'x');",
     "SELECT 1;"},
};

static void test_case(const void *number)
{
    g_autoptr(Arena) arena = arena_new();
    int i = GPOINTER_TO_INT(number);
    const TestScript *script = script_read(arena, "tests/sql/a.sql", cases[i].script, &(DataReader){.read = read_data});

    EACH (Step, step, script->steps)
        step->failed = strstr(step->text, "fails");
    const Shape *shape = slice_step(arena, script, list_length(script->steps) - 1);

    g_assert_cmpstr(shape ? candidate_for_people(arena, candidate_usual(arena, shape)) : NULL, ==, cases[i].shown);
}

/* Only the first of an extension's tests creates it. */
static void test_extension_is_made_once(void)
{
    g_autoptr(Arena) arena = arena_new();
    const char *const texts[] = {"CREATE EXTENSION cube; SELECT 1;", "CREATE TABLE cube (); TABLE cube;"};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        TestScript *script = script_read(arena, "cube/sql/a.sql", texts[i], &(DataReader){.read = read_data});

        script->extension = "cube";
        const char *shown = candidate_for_people(arena, candidate_usual(arena, slice_step(arena, script, 1)));

        g_assert_true(g_str_has_prefix(shown, "CREATE EXTENSION"));
        g_assert_null(strstr(shown + 1, "CREATE EXTENSION"));
    }
}

static void test_shared_objects_stay(void)
{
    g_autoptr(Arena) arena = arena_new();
    const TestScript *script =
        script_read(arena, "tests/sql/a.sql",
                    "CREATE SERVER s; ALTER SERVER s VERSION '1'; CREATE FOREIGN TABLE f () SERVER s;"
                    "ALTER SERVER s VERSION '2'; TABLE f;",
                    &(DataReader){.read = read_data});
    const Candidate *all = candidate_usual(arena, slice_step(arena, script, 4));
    const Candidate *unaltered = candidate_with(arena, all, 1, 1);

    g_assert_nonnull(strstr(candidate_sql(arena, all).setup, "VERSION '1';\nALTER SERVER s VERSION '2';"));
    g_assert_null(strstr(candidate_sql(arena, unaltered).setup, "ALTER"));
    g_assert_cmpstr(candidate_sql(arena, candidate_with(arena, unaltered, 0, 1)).setup, ==, "CREATE SERVER s;");
}

static void test_outputs_go_to_their_steps(void)
{
    g_autoptr(Arena) arena = arena_new();
    const TestScript *script = script_read(arena, "a.sql", "TABLE a;\nSELECT\n\n1;\nTABLE b;\nTABLE a;\n", NULL);
    GHashTable *outputs = script_outputs(arena, script, "TABLE a;\nx\nSELECT\n1;\ny\nTABLE b;\nz\nTABLE a;\nw\n");

    g_assert_cmpuint(g_hash_table_size(outputs), ==, 2);
    g_assert_cmpstr(((GString *)g_hash_table_lookup(outputs, "TABLE a"))->str, ==, ";\nx\nSELECT\n1;\ny\n;\nw\n");
    g_assert_cmpstr(((GString *)g_hash_table_lookup(outputs, "TABLE b"))->str, ==, ";\nz\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (int i = 0; i < (int)G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup_printf("/slice/%s", cases[i].title);

        g_test_add_data_func(name, GINT_TO_POINTER(i), test_case);
    }
    g_test_add_func("/slice/an extension is made once", test_extension_is_made_once);
    g_test_add_func("/slice/shared objects stay", test_shared_objects_stay);
    g_test_add_func("/slice/outputs go to their steps", test_outputs_go_to_their_steps);
    return g_test_run();
}
