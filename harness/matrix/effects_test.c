#include "harness/matrix/matrix.h"

#include <string.h>

#include "harness/base/files.h"

#define SAME "variants: {a: {}, b: {}}\n"
#define MEMORY "variants: {a: {}, b: {settings: {work_mem: 64MB}}}\n"
#define ROWS "variants: {a: {variables: {n: 1}}, b: {variables: {n: 2}}}\n"
#define SYNCHRONOUS "replica: standby, replication: synchronous, "

typedef struct {
    const char *head;     /* of the matrix */
    const char *workload; /* its keys, which may name the file f.sql */
    const char *file;
    const char *refusal; /* a pattern for the first line, or NULL if the matrix is good */
} Case;

static void check(const Case *cases, size_t count)
{
    for (const Case *one = cases; one < cases + count; one++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GError) error = NULL;
        const char *home = g_get_home_dir(), *path = arena_printf(arena, "%s/m.yaml", home);
        const char *yaml = arena_printf(arena, "source: pg\n%sworkloads: {w: {%s}}\n", one->head, one->workload);

        g_assert_true(files_write(path, yaml, strlen(yaml), 0644, NULL));
        g_assert_true(files_write(arena_printf(arena, "%s/f.sql", home), one->file, strlen(one->file), 0644, NULL));
        matrix_bind(arena, matrix_read(arena, path, NULL), home, NULL, &error);
        if (one->refusal ? !error || !g_regex_match_simple(one->refusal, error->message, 0, 0) : error != NULL)
            g_test_fail_printf("%s%s\ngave: %s", yaml, one->file, error ? error->message : "no error");
    }
}

static void test_a_varied_setting_must_not_be_set(void)
{
    static const Case cases[] = {
        {MEMORY, "statement: f.sql", "SELECT 1;\nset Work_Mem to 99; SELECT 2; RESET work_mem",
         "f.sql:2: .*sets work_mem"},
        {MEMORY, "statement: f.sql", "DO $$ BEGIN\n\nSET LOCAL work_mem = 99; END $$", "f.sql:3: .*sets work_mem"},
        {MEMORY, "statement: f.sql", "-- SET work_mem = 99\nSET work_mem = DEFAULT; RESET work_mem; SET jit = 0", NULL},
        {MEMORY, "script: f.sql", "\\set a 1\nSELECT set_config('work_mem', :a, true)", "f.sql:2: .*sets work_mem"},
        {MEMORY, "command: [psql, --command=SET work_mem = 99]", "", "sets work_mem"},
        {MEMORY, "statement: SELECT 1, reset: f.sql", "SET work_mem = 99", "f.sql:1: .*sets work_mem"},
        {MEMORY, "statement: SELECT 1, reset: f.sql", "SET work_mem = 99; SELECT 1; RESET ALL", NULL},
        {MEMORY, "statement: f.sql", "SELECT 'SET work_mem = 1', $a$;SET work_mem = 1$a$ AS \"SET work_mem = 1\"",
         NULL},
        {MEMORY, "statement: f.sql",
         "UPDATE c SET work_mem = 5; INSERT INTO c VALUES (1) ON CONFLICT (a) DO UPDATE SET work_mem = 5", NULL},
        {MEMORY, "statement: f.sql", "DO $$ BEGIN UPDATE c SET work_mem = 5; RAISE 'SET work_mem = 1'; END $$", NULL},
        {MEMORY, "statement: f.sql", "UPDATE c SET a = 1;\nSET work_mem = 5", "f.sql:2: .*sets work_mem"},
        {MEMORY, "statement: f.sql", "UPDATE c SET a = set_config('work_mem', '1MB', true)", "sets work_mem"},
        {MEMORY, "statement: f.sql", "DO LANGUAGE plpgsql 'BEGIN SET work_mem = 99; END'", "sets work_mem"},
        {MEMORY, "statement: f.sql", "DO $$ BEGIN q := 'SET work_mem = 99'; EXECUTE q; END $$", "sets work_mem"},
        {MEMORY, "statement: f.sql", "DO $$ BEGIN EXECUTE format('SET LOCAL %I = 99', n); END $$", "is computed"},
        {MEMORY, "statement: f.sql", "SELECT set_config(name, '7MB', true) FROM pg_settings", "is computed"},
        {MEMORY, "statement: f.sql", "SELECT set_config('work' || '_mem', '7MB', true)", "is computed"},
        {MEMORY, "statement: f.sql", "SELECT set_config('app.' || k, v, true), set_config( 'work', v, true)", NULL},
        {MEMORY, "script: f.sql", "UPDATE pg_settings SET setting = 99 WHERE name = 'work_mem'", "sets work_mem"},
        {MEMORY, "command: [psql, -c, \"SELECT 'SET work_mem = 99'\"]", "", NULL},
        {MEMORY, "command: [sh, -c, \"psql -c 'SET work_mem = 99'\"]", "", "sets work_mem"},
        {MEMORY, "library: settings", "", NULL},
        {SAME, "statement: f.sql, settings: {work_mem: 1MB}", "SET work_mem = 99", NULL},
        {SAME, "statement: f.sql, sweep: {over: TimeZone, values: [UTC, CET]}", "SET TIME ZONE 3", "sets timezone"},
        {SAME "constants: {m: {setting: work_mem, values: [1MB, 2MB]}}\n", "script: f.sql", "SET work_mem = 99",
         "sets work_mem"},
    };

    check(cases, G_N_ELEMENTS(cases));
}

static void test_a_given_variable_must_not_be_replaced(void)
{
    static const Case cases[] = {
        {ROWS, "script: f.sql", "SELECT :n;\n\\set n 5\n", "f.sql:2: .*variable \"n\""},
        {ROWS, "script: f.sql", "SELECT 1;\nSELECT 5 AS n \\gset\nSELECT :n", "f.sql:2: .*variable \"n\""},
        {ROWS, "script: f.sql", "\\set n :n + 1\n\\set nn 5\n\\set N 5\nSELECT :n\n+ 1 AS n \\gset\n", NULL},
        {ROWS, "script: f.sql", "\\if :n > 9\n\\set n 9\n\\endif\nSELECT :n", NULL},
        {SAME, "script: f.sql, variables: {n: 1}", "\\set n 5\nSELECT :n", "f.sql:1: .*variable \"n\""},
        {SAME, "script: f.sql, variables: {n: 1}", "SELECT :n;\n\\set n 5\n", NULL},
        {SAME, "script: f.sql, sweep: {over: n, values: [1, 2]}", "SELECT :n;\n\\set n 5\n", "f.sql:2: "},
        {ROWS, "statement: 'SELECT :n', setup: f.sql", "\n\\set n 5\nSELECT :n", "f.sql:2: .*own .set"},
        {ROWS, "statement: SELECT 1, setup: f.sql", "SELECT :n", "m.yaml:2: .*does not get a variant's value"},
        {ROWS, "statement: 'SELECT :n', setup: f.sql, variables: {n: 3}", "SELECT :n", NULL},
    };

    check(cases, G_N_ELEMENTS(cases));
}

static void test_replication_stays_of_its_kind(void)
{
    static const Case cases[] = {
        {SAME, SYNCHRONOUS "library: pgbench-write", "", "synchronous_commit=off"},
        {SAME "settings: {synchronous_commit: Local}\n", SYNCHRONOUS "builtin: tpcb-like", "", "need not wait"},
        {SAME "settings: {synchronous_standby_names: ''}\n", SYNCHRONOUS "builtin: tpcb-like", "", "need not wait"},
        {SAME, SYNCHRONOUS "script: f.sql", "SET synchronous_commit = 'off';", "f.sql:1: .*need not wait"},
        {SAME, SYNCHRONOUS "script: f.sql", "SET synchronous_commit = 'remote_apply';", NULL},
        {SAME, "replica: standby, replication: streaming, script: f.sql", "SET synchronous_commit = on;", NULL},
        {"variants: {a: {}, b: {settings: {synchronous_standby_names: '*'}}}\n",
         "replica: subscriber, replication: streaming, builtin: tpcb-like", "", "would wait"},
    };

    check(cases, G_N_ELEMENTS(cases));
}

static void test_a_transaction_must_end(void)
{
    static const Case cases[] = {
        {SAME, "statement: f.sql", "BEGIN; END;\nSTART TRANSACTION; ROLLBACK WORK TO s", "f.sql:2: .*open"},
        {SAME, "statement: f.sql, recovery: true", "BEGIN;\nCOMMIT /* and */ AND CHAIN", "f.sql:2: .*open"},
        {SAME, "statement: f.sql", "BEGIN; DO $$ BEGIN END $$; COMMIT AND NO CHAIN", NULL},
        {SAME, "statement: SELECT 1, reset: f.sql", "BEGIN", "f.sql:1: .*open"},
        {SAME, "statement: SELECT 1, reset: f.sql", "ROLLBACK; BEGIN", NULL},
        {SAME, "statement: SELECT 1; ROLLBACK, reset: f.sql", "BEGIN", NULL},
        {SAME, "statement: f.sql, reset: ROLLBACK", "BEGIN; SELECT 1", NULL},
        {SAME, "statement: f.sql, reset: BEGIN; TRUNCATE t; COMMIT", "BEGIN; SELECT 1", "open"},
        {SAME, SYNCHRONOUS "statement: SELECT 1, reset: f.sql", "ROLLBACK; BEGIN", "open"},
        {SAME, "statement: f.sql, recovery: true", "BEGIN; PREPARE TRANSACTION 'x'", NULL},
        {SAME, "statement: f.sql, replica: subscriber", "BEGIN; PREPARE TRANSACTION 'x'", "open"},
        {SAME, "script: f.sql", "\\set a 1 + \\\n 2\nBEGIN \\; SELECT 1 AS b \\gset\n", "f.sql:3: .*open"},
        {SAME, "script: f.sql", "BEGIN;\nSELECT 1 AS b \\gset\nEND", NULL},
        {SAME, "script: f.sql", "\\if 1\nBEGIN; END;\n\\else\nBEGIN;\n\\endif\n", NULL},
    };

    check(cases, G_N_ELEMENTS(cases));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/effects/settings", test_a_varied_setting_must_not_be_set);
    g_test_add_func("/effects/variables", test_a_given_variable_must_not_be_replaced);
    g_test_add_func("/effects/replication", test_replication_stays_of_its_kind);
    g_test_add_func("/effects/transactions", test_a_transaction_must_end);
    return g_test_run();
}
