#include "harness/store/format.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A table made anew, as SQLite needs for most changes. Its rows must outlive the old table's end. */
#define RENEW_FINDING                                                                                                  \
    "CREATE TABLE new (key INTEGER PRIMARY KEY, summary TEXT NOT NULL, weight REAL NOT NULL DEFAULT 1);"               \
    "INSERT INTO new (key, summary) SELECT key, summary FROM finding;"                                                 \
    "DROP TABLE finding; ALTER TABLE new RENAME TO finding;"

/* More than SQLite's cache holds, so that some of it reaches the disk before the commit. */
#define WRITE_MUCH "CREATE TABLE large AS SELECT zeroblob(8000000);"

/* Takes a database through today's steps, and then through one or two more. `second` may be NULL. */
static bool upgrade(Store *store, const char *first, const char *second)
{
    const char *steps[CURRENT_FORMAT + 1] = {[CURRENT_FORMAT - 1] = first, second};

    memcpy(steps, format_steps, sizeof format_steps);
    return format_upgrade(store, steps, CURRENT_FORMAT + (second ? 2 : 1), NULL);
}

static char *new_database(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    char *path = g_build_filename(folder, "results.db", NULL);
    g_autoptr(Store) store = store_open(path, true, NULL);

    g_assert_cmpint(sqlite3_exec(store->db,
                                 "INSERT INTO finding VALUES (1, '', '', '', '', 'kept', '', NULL, 0, 0, 0, NULL);"
                                 "INSERT INTO delivery VALUES (1, 'webhook', 0)",
                                 NULL, NULL, NULL),
                    ==, SQLITE_OK);
    return path;
}

static void assert_state(const Store *store, const char *expected)
{
    sqlite3_stmt *row;

    g_assert_cmpint(sqlite3_prepare_v2(store->db,
                                       "SELECT format('format %d, %d columns, %s, %s', user_version, "
                                       "(SELECT count(*) FROM pragma_table_info('finding')), summary, integrity_check) "
                                       "FROM pragma_user_version, pragma_integrity_check, finding "
                                       "JOIN delivery ON finding = key",
                                       -1, &row, NULL),
                    ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_step(row), ==, SQLITE_ROW);
    g_assert_cmpstr((const char *)sqlite3_column_text(row, 0), ==, expected);
    sqlite3_finalize(row);
}

static void test_each_step_runs_once(void)
{
    static const char *const steps[] = {RENEW_FINDING, "UPDATE finding SET summary = summary || ' once'"};
    g_autofree char *path = new_database();
    g_autoptr(Store) store = store_open(path, false, NULL);
    g_autoptr(GError) error = NULL;

    g_assert_true(upgrade(store, steps[0], NULL));
    assert_state(store, "format 3, 3 columns, kept, ok");
    g_assert_true(upgrade(store, steps[0], steps[1]));
    g_assert_true(upgrade(store, steps[0], steps[1]));
    assert_state(store, "format 4, 3 columns, kept once, ok");
    g_assert_null(store_open(path, false, &error));
    g_assert_nonnull(strstr(error->message, "newer pgjoust"));
}

static void test_a_failure_changes_nothing(void)
{
    g_autofree char *path = new_database();
    g_autoptr(Store) store = store_open(path, false, NULL);

    g_assert_false(upgrade(store, RENEW_FINDING, "SELECT * FROM missing"));
    g_assert_false(upgrade(store, RENEW_FINDING, "DELETE FROM finding"));

    g_autoptr(FileLock) claim = store_claim(store, "abc123", NULL);

    g_assert_false(upgrade(store, RENEW_FINDING, NULL));
    assert_state(store, "format 2, 12 columns, kept, ok");
}

static void kill_process(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)context, (void)count, (void)values;
    raise(SIGKILL);
}

static void test_a_kill_changes_nothing(const void *journal)
{
    g_setenv("PGJOUST_JOURNAL", journal, TRUE);

    g_autofree char *path = new_database();
    pid_t child = fork();
    int status;

    if (child == 0) {
        Store *doomed = store_open(path, false, NULL);

        sqlite3_create_function(doomed->db, "kill_process", 0, SQLITE_UTF8, NULL, kill_process, NULL, NULL);
        upgrade(doomed, RENEW_FINDING, WRITE_MUCH "SELECT kill_process()");
        _exit(0);
    }
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);

    g_autoptr(Store) store = store_open(path, false, NULL);

    assert_state(store, "format 2, 12 columns, kept, ok");
    g_assert_true(upgrade(store, RENEW_FINDING, WRITE_MUCH));
    assert_state(store, "format 4, 3 columns, kept, ok");
    g_unsetenv("PGJOUST_JOURNAL");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/format/each_step_runs_once", test_each_step_runs_once);
    g_test_add_func("/format/a_failure_changes_nothing", test_a_failure_changes_nothing);
    g_test_add_data_func("/format/a_kill_changes_nothing/log", "", test_a_kill_changes_nothing);
    g_test_add_data_func("/format/a_kill_changes_nothing/rollback", "rollback", test_a_kill_changes_nothing);
    return g_test_run();
}
