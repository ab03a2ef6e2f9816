#include "harness/store/sql.h"

#include <string.h>

extern const unsigned char queries_sql[];

const char *const purpose_names[3] = {"measure", "confirm", "profile"};

void sql_fail(Store *store)
{
    int code = sqlite3_errcode(store->db);

    if (store->error)
        return;
    error_set(&store->error, ERROR_FAILED, "database %s: %s", store->path, sqlite3_errmsg(store->db));
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_append(&store->error, "\nhint: If its disk is full, make room. What was stored before is intact.");
}

static sqlite3_stmt *prepare(Store *store, const char *name)
{
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, name);

    if (statement) {
        sqlite3_reset(statement);
        return statement;
    }
    g_autofree char *heading = g_strdup_printf("\n-- %s\n", name);
    const char *sql = strstr((const char *)queries_sql, heading);

    g_assert(sql);
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) == SQLITE_OK)
        g_hash_table_insert(store->statements, (void *)name, statement);
    else
        sql_fail(store);
    return statement;
}

static int bind_bytes(sqlite3_stmt *statement, int position, GBytes *bytes)
{
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);

    return sqlite3_bind_blob64(statement, position, data ? data : "", size, SQLITE_STATIC);
}

sqlite3_stmt *sql_query(Store *store, const char *name, const char *types, ...)
{
    sqlite3_stmt *statement = store->error ? NULL : prepare(store, name);
    int status = SQLITE_OK;
    va_list args;

    va_start(args, types);
    for (int i = 1; statement && status == SQLITE_OK && *types; types++, i++) {
        if (*types == 'i')
            status = sqlite3_bind_int(statement, i, va_arg(args, int));
        else if (*types == 'l')
            status = sqlite3_bind_int64(statement, i, va_arg(args, gint64));
        else if (*types == 'd')
            status = sqlite3_bind_double(statement, i, va_arg(args, double));
        else if (*types == 's')
            status = sqlite3_bind_text(statement, i, va_arg(args, const char *), -1, SQLITE_TRANSIENT);
        else
            status = bind_bytes(statement, i, va_arg(args, GBytes *));
    }
    va_end(args);
    if (status != SQLITE_OK)
        sql_fail(store);
    return store->error ? NULL : statement;
}

bool sql_step(Store *store, sqlite3_stmt *statement)
{
    int status = store->error ? SQLITE_DONE : sqlite3_step(statement);

    if (status != SQLITE_ROW && status != SQLITE_DONE)
        sql_fail(store);
    return status == SQLITE_ROW;
}

const char *sql_text(Arena *arena, sqlite3_stmt *row, int column)
{
    return arena_copy(arena, (const char *)sqlite3_column_text(row, column));
}

gint64 sql_key(Store *store, const char *id)
{
    sqlite3_stmt *row = sql_query(store, "key_of", "s", id);

    if (sql_step(store, row))
        return sqlite3_column_int64(row, 0);
    if (!store->error)
        error_set(&store->error, ERROR_FAILED, "experiment %s is no longer in %s", id, store->path);
    return 0;
}

gint64 sql_begin(Store *store, bool writes, const char *id)
{
    SQL_RUN(store, writes ? "begin_write" : "begin", "");
    return id ? sql_key(store, id) : 0;
}

bool sql_end(Store *store, GError **error)
{
    /* A statement that stopped at a row would keep the file locked. */
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(store->db, statement));)
        sqlite3_reset(statement);
    SQL_RUN(store, "commit", "");

    GError *failure = g_steal_pointer(&store->error);

    if (!failure)
        return true;
    SQL_RUN(store, "rollback", "");
    g_clear_error(&store->error);
    g_propagate_error(error, failure);
    return false;
}
