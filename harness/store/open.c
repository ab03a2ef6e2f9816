/*
 * The file and its format. It keeps SQLite's rollback journal: a write-ahead log needs shared memory, which the
 * network file systems that clusters have as home folders do not give.
 */
#include "harness/store/sql.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define APPLICATION_ID 0x50474A55
#define FORMAT 1
#define BUSY_MS (10 * 60 * 1000)

extern const unsigned char schema_sql[];

static bool check_format(const char *path, gint64 application, gint64 format, GError **error)
{
    if (application != APPLICATION_ID || format < 1)
        return error_set(error, ERROR_INPUT,
                         "%s is not a pgjoust database\nhint: It was left as it is. Name another file with --db.",
                         path);
    if (format > FORMAT)
        return error_set(error, ERROR_INPUT,
                         "%s was written by a newer pgjoust\ndetail: It has format %" G_GINT64_FORMAT
                         ", and this one reads up to %d.\nhint: It was left as it is. Upgrade pgjoust.",
                         path, format, FORMAT);
    return true;
}

/* Without SQLite, which would recover another program's journal on opening its file. */
static bool check_header(const char *path, bool *empty, GError **error)
{
    guint32 header[25] = {0};
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(header, 1, sizeof header, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;

    if (file)
        fclose(file);
    *empty = size == 0;
    if (cause && cause != ENOENT)
        return error_set(error, ERROR_INPUT, "could not read database %s: %s", path, g_strerror(cause));
    return *empty || check_format(path, memcmp(header, "SQLite format 3", 16) == 0 ? GUINT32_FROM_BE(header[17]) : 0,
                                  GUINT32_FROM_BE(header[15]), error);
}

static bool prepare_schema(Store *store, bool writes, GError **error)
{
    sql_begin(store, writes, NULL);
    sqlite3_stmt *row = sql_query(store, "format", "");

    if (!sql_step(store, row))
        return sql_end(store, error);
    if (sqlite3_column_int(row, 2) > 0)
        check_format(store->path, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), &store->error);
    else if (sqlite3_reset(row) != SQLITE_OK ||
             sqlite3_exec(store->db, (const char *)schema_sql, NULL, NULL, NULL) != SQLITE_OK)
        sql_fail(store);
    return sql_end(store, error);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* `file` is the path, or a name for memory. */
static Store *open_file(const char *path, const char *file, bool writes, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);

    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
    if (sqlite3_open(file, &store->db) != SQLITE_OK)
        sql_fail(store);
    sqlite3_busy_timeout(store->db, BUSY_MS);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    return prepare_schema(store, writes, error) ? g_steal_pointer(&store) : NULL;
}

Store *store_open(const char *path, bool create, GError **error)
{
    g_autofree char *file = files_resolve(path, NULL);
    bool empty;

    if (!check_header(file, &empty, error) || (create && !files_make_parent(file, error)))
        return NULL;
    return open_file(file, empty && !create ? ":memory:" : file, create, error);
}

Store *store_open_scratch(GError **error)
{
    return open_file("in memory", ":memory:", true, error);
}

void store_close(Store *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->db);
    g_free(store->path);
    g_free(store);
}

static char *lock_path(const Store *store, const char *id)
{
    return g_strdup_printf("%s-running/%s", store->path, id);
}

FileLock *store_claim(Store *store, const char *id, GError **error)
{
    g_autofree char *path = lock_path(store, id);

    /* A `list` holds the lock for a moment, to see whether it is free. */
    for (int tries = 0; tries < 5; tries++) {
        FileLock *lock = files_lock(path, LOCK_MODE_TRY, NULL);

        if (lock)
            return lock;
        g_usleep(20000);
    }
    return files_lock(path, LOCK_MODE_TRY, error);
}

const char *true_state(const Store *store, const char *id, const char *state)
{
    g_autofree char *path = lock_path(store, id);
    g_autoptr(GError) error = NULL;

    if (strcmp(state, "running") != 0)
        return state;
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        files_unlock(files_lock(path, LOCK_MODE_TRY, &error));
    return error ? state : "interrupted";
}
