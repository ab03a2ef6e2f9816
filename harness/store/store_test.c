#include "harness/store/store.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include "harness/analysis/fixture.h"

static char *new_path(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);

    return g_build_filename(folder, "a folder", "results.db", NULL);
}

static Experiment *save(Store *store, const char *id)
{
    Experiment *experiment =
        fixture_experiment("name: \"it's\"\nvariants: {a: {}, b: {settings: {fsync: off}}}\nclients: [1, 2]");
    bool ok;

    experiment->id = id;
    experiment->state = STATE_RUNNING;
    fixture_measure(experiment, 2, (double[]){100, 110}, 0.01, 1);
    ((Trial *)list_at(experiment->trials, 1))->profile = "main 1\n";
    ok = store_add_experiment(store, experiment, NULL) &&
         store_add_machine(store, experiment, list_at(experiment->machines, 0), NULL) &&
         store_add_cells(store, experiment, 0, NULL) &&
         store_add_build(store, experiment, list_at(experiment->builds, 1), NULL) &&
         store_put_blocks(store, experiment, 0, 4, NULL);
    EACH (Trial, trial, experiment->trials)
        ok = ok && store_add_trial(store, experiment, trial, NULL, NULL, NULL);
    g_assert_true(ok);
    return experiment;
}

static void run_sql(const char *path, const char *sql)
{
    sqlite3 *db;

    g_assert_true(files_make_parent(path, NULL));
    g_assert_cmpint(sqlite3_open(path, &db), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(db, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(db);
}

static void test_an_experiment_comes_back_whole(void)
{
    g_autofree char *path = new_path();
    g_autoptr(Store) store = store_open(path, true, NULL);
    g_autoptr(Experiment) saved = save(store, "abc123"), loaded = store_load(store, "it's", KIND_ANY, NULL);

    g_assert_cmpstr(loaded->id, ==, "abc123");
    g_assert_cmpint(loaded->comparisons, ==, 2);
    g_assert_cmpstr(pairs_get(((Variant *)list_at(loaded->variants, 1))->spec->settings, "fsync"), ==, "off");
    g_assert_cmpstr(experiment_build(loaded, "local", 1)->binary_sha256, ==, "b");
    g_assert_cmpint(list_length(loaded->trials), ==, 8);
    for (int i = 0; i < 8; i++) {
        const Trial *before = list_at(saved->trials, i), *after = list_at(loaded->trials, i);

        g_assert_cmpfloat(after->values[METRIC_TPS], ==, before->values[METRIC_TPS]);
        g_assert_true(isnan(after->values[METRIC_P99]));
        g_assert_cmpfloat(trial_probe(after, "driver_load"), ==, 0.3);
        g_assert_cmpint(experiment_cell_of(loaded, after)->clients, ==, experiment_cell_of(saved, before)->clients);
        g_assert_cmpstr(after->profile, ==, before->profile);
    }
}

static void test_a_trial_cannot_be_stored_twice(void)
{
    g_autofree char *path = new_path();
    g_autoptr(Store) store = store_open(path, true, NULL);
    g_autoptr(Experiment) saved = save(store, "abc123");

    g_assert_false(store_add_trial(store, saved, list_at(saved->trials, 0), NULL, NULL, NULL));
    g_assert_cmpint(((Summary *)list_at(store_list(store, saved->arena, -1, NULL), 0))->trials, ==, 8);
}

static void test_ids_may_be_shortened_but_not_guessed(void)
{
    g_autofree char *path = new_path();
    g_autoptr(Store) store = store_open(path, true, NULL);
    g_autoptr(Experiment) first = save(store, "abc123"), second = save(store, "abd456"),
                          found = store_load(store, "abc", KIND_ANY, NULL);
    const char *const refused[] = {"ab", "%", "a_c", "x"};

    g_assert_cmpstr(found->id, ==, first->id);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;

        g_assert_null(store_load(store, refused[i], KIND_ANY, &error));
        g_assert_true(error_is(error, ERROR_INPUT));
    }
    g_assert_true(store_delete_experiment(store, second->id, NULL));
    g_assert_cmpint(list_length(store_list(store, first->arena, -1, NULL)), ==, 1);
}

static void test_running_means_claimed(void)
{
    g_autofree char *path = new_path();
    g_autoptr(Store) store = store_open(path, true, NULL);
    g_autoptr(Experiment) saved = save(store, "abc123"), unclaimed = store_load(store, NULL, KIND_ANY, NULL);
    g_autoptr(FileLock) claim = store_claim(store, saved->id, NULL);
    g_autoptr(Experiment) claimed = store_load(store, NULL, KIND_ANY, NULL);

    g_assert_cmpint(unclaimed->state, ==, STATE_INTERRUPTED);
    g_assert_cmpint(claimed->state, ==, STATE_RUNNING);
    g_assert_null(store_claim(store, saved->id, NULL));
}

static void test_a_foreign_or_newer_file_is_refused_untouched(void)
{
    static const char *const cases[][2] = {
        {"CREATE TABLE theirs (x)", "is not a pgjoust database"},
        {"PRAGMA application_id = 1346849365; PRAGMA user_version = 99; CREATE TABLE t (x)", "newer"},
        {NULL, "is not a pgjoust database"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = new_path();
        g_autoptr(GError) error = NULL;

        if (cases[i][0])
            run_sql(path, cases[i][0]);
        else
            g_assert_true(files_write(path, "variant,tps\n", 12, 0600, NULL));
        g_autoptr(GBytes) before = files_read(path, NULL);

        g_assert_null(store_open(path, true, &error));
        g_assert_true(error_is(error, ERROR_INPUT));
        if (!strstr(error->message, cases[i][1]))
            g_assert_cmpstr(error->message, ==, cases[i][1]);
        g_autoptr(GBytes) after = files_read(path, NULL);

        g_assert_true(g_bytes_equal(before, after));
    }
}

static void test_reading_makes_no_file(void)
{
    g_autofree char *path = new_path();
    g_autoptr(Store) store = store_open(path, false, NULL);
    g_autoptr(Arena) arena = arena_new();

    g_assert_cmpint(list_length(store_list(store, arena, -1, NULL)), ==, 0);
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void test_rows_that_were_deleted_by_hand_are_an_error(void)
{
    const char *const edits[] = {"DELETE FROM machine",
                                 "DELETE FROM variant WHERE number = 1",
                                 "DELETE FROM block WHERE number = 3",
                                 "DELETE FROM block WHERE number = 0",
                                 "DELETE FROM cell WHERE number = 0",
                                 "DELETE FROM look_plan WHERE cell = 1",
                                 "DELETE FROM look WHERE cell = 1",
                                 "UPDATE experiment SET matrix = '['"};

    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *path = new_path();
        g_autoptr(Store) store = store_open(path, true, NULL);
        g_autoptr(GError) error = NULL;

        experiment_free(save(store, "abc123"));
        run_sql(path, edits[i]);
        g_assert_null(store_load(store, NULL, KIND_ANY, &error));
        g_assert_nonnull(error);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/store/an_experiment_comes_back_whole", test_an_experiment_comes_back_whole);
    g_test_add_func("/store/a_trial_cannot_be_stored_twice", test_a_trial_cannot_be_stored_twice);
    g_test_add_func("/store/ids_may_be_shortened_but_not_guessed", test_ids_may_be_shortened_but_not_guessed);
    g_test_add_func("/store/running_means_claimed", test_running_means_claimed);
    g_test_add_func("/store/a_foreign_or_newer_file_is_refused_untouched",
                    test_a_foreign_or_newer_file_is_refused_untouched);
    g_test_add_func("/store/reading_makes_no_file", test_reading_makes_no_file);
    g_test_add_func("/store/rows_that_were_deleted_by_hand_are_an_error",
                    test_rows_that_were_deleted_by_hand_are_an_error);
    return g_test_run();
}
