#include "harness/store/format.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/matrix/node.h"
#include "harness/store/claim.h"

#define APPLICATION_ID 0x50474A55

extern const unsigned char schema_sql[], format_2_sql[];

/* schema.sql is format 1 and never changes, nor does a released step. A new database goes through every step. */
const char *const format_steps[] = {(const char *)format_2_sql};

static bool check_format(const char *path, gint64 application, gint64 format, int last, GError **error)
{
    if (application != APPLICATION_ID || format < 1)
        return error_set(error, ERROR_INPUT,
                         "%s is not a pgjoust database\nhint: It was left as it is. Name another file with --db.",
                         path);
    if (format > last)
        return error_set(error, ERROR_INPUT,
                         "%s was written by a newer pgjoust\ndetail: It has format %" G_GINT64_FORMAT
                         ", and this one reads up to %d.\nhint: It was left as it is. Upgrade pgjoust.",
                         path, format, last);
    return true;
}

/* Returns how many bytes there are, or -1. */
static gssize read_header(const char *path, gint64 *application, gint64 *format)
{
    const Descriptors *descriptors = descriptors_of(path);
    guint32 header[25] = {0};
    gssize size = descriptors ? pread(descriptors->reader, header, sizeof header, 0) : -1;

    *application = memcmp(header, "SQLite format 3", 16) == 0 ? GUINT32_FROM_BE(header[17]) : 0;
    *format = GUINT32_FROM_BE(header[15]);
    return size;
}

bool format_check_header(const char *path, bool *empty, GError **error)
{
    gint64 application, format;
    gssize size = read_header(path, &application, &format);

    *empty = size <= 0;
    if (size < 0 && errno != ENOENT)
        return error_set(error, ERROR_INPUT, "could not read database %s: %s", path, g_strerror(errno));
    return *empty || check_format(path, application, format, CURRENT_FORMAT, error);
}

bool store_is_database(const char *path)
{
    gint64 application, format;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && read_header(path, &application, &format) > 0 &&
           application == APPLICATION_ID;
}

/* 0 for an empty database. */
static int read_format(Store *store, int last)
{
    sqlite3_stmt *row = sql_query(store, "format", "");
    int format = 0;

    if (sql_step(store, row) && sqlite3_column_int(row, 2) > 0 &&
        check_format(store->path, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), last, &store->error))
        format = sqlite3_column_int(row, 1);
    sqlite3_reset(row);
    return format;
}

static void run_script(Store *store, const char *script)
{
    if (!store->error && sqlite3_exec(store->db, script, NULL, NULL, NULL) != SQLITE_OK)
        sql_fail(store);
}

static void yaml_text(sqlite3_context *context, int count, sqlite3_value **values)
{
    g_autoptr(Arena) arena = arena_new();
    const char *yaml = (const char *)sqlite3_value_text(values[0]);
    const Node *node = yaml ? node_parse(arena, yaml, "a stored matrix", NULL) : NULL;

    for (int i = 1; i < count; i++)
        node = node_get(node, (const char *)sqlite3_value_text(values[i]));
    if (node)
        sqlite3_result_text(context, or_empty(node->text), -1, SQLITE_TRANSIENT);
}

/* Puts a temporary copy in the place of a database that cannot be written, so that the copy can be upgraded. */
static void switch_to_copy(Store *store)
{
    sqlite3 *original = store->db;

    g_hash_table_remove_all(store->statements);
    sqlite3_open("", &store->db);
    sqlite3_backup *backup = sqlite3_backup_init(store->db, "main", original, "main");

    if (!backup || sqlite3_backup_step(backup, -1) != SQLITE_DONE)
        error_set(&store->error, ERROR_FAILED, "it is read-only, and could not be copied to the temporary folder");
    sqlite3_backup_finish(backup);
    sqlite3_close(original);
}

static void run_steps(Store *store, const char *const *steps, int from, int last)
{
    g_autofree char *set_format = g_strdup_printf("PRAGMA user_version = %d", last);

    sqlite3_create_function(store->db, "yaml_text", -1, SQLITE_UTF8, NULL, yaml_text, NULL, NULL);
    if (from > 0 && !store->error && claim_any_held(store))
        error_set(&store->error, ERROR_FAILED, "an older pgjoust is running an experiment in it");
    if (from == 0)
        run_script(store, (const char *)schema_sql);
    for (int format = MAX(from, 1); format < last; format++)
        run_script(store, steps[format - 1]);
    if (sql_step(store, sql_query(store, "broken_references", "")))
        error_set(&store->error, ERROR_FAILED, "a row would refer to one that is missing");
    run_script(store, set_format);
}

bool format_upgrade(Store *store, const char *const *steps, int last, GError **error)
{
    sql_begin(store, false, NULL);
    int format = read_format(store, last);

    if (!sql_end(store, error))
        return false;
    if (format == last)
        return true;
    bool read_only = sqlite3_db_readonly(store->db, "main") == 1;

    if (read_only)
        switch_to_copy(store);
    /*
     * A step that rebuilds a table drops the old one. Foreign keys are off, so that this deletes no rows of other
     * tables.
     */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
    sql_begin(store, true, NULL);
    int from = read_format(store, last); /* another process may have been first */

    if (from < last)
        run_steps(store, steps, from, last);
    if (read_only)
        SQL_RUN(store, "forbid_writes", "");
    bool ok = sql_end(store, error);

    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    if (!ok && format > 0) {
        g_prefix_error(error, "could not upgrade %s from format %d to %d: ", store->path, format, last);
        error_append(error, "\nhint: It was left as it is.");
    }
    return ok;
}
