#include "harness/store/sql.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

#define QUIET_WAIT_SECONDS 2
#define LONGEST_WAIT_SECONDS 600

extern const unsigned char queries_sql[];

const char *const purpose_names[N_PURPOSES] = {"measure", "confirm", "profile", "count", "trace"};

void sql_fail(Store *store)
{
    int code = sqlite3_errcode(store->db);

    if (store->error || (code == SQLITE_BUSY && !interrupt_check(&store->error)))
        return;
    error_set(&store->error, ERROR_FAILED, "database %s: %s", store->path, sqlite3_errmsg(store->db));
    store->disk_failed |= code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_append(&store->error, "\nhint: If its disk is full, make room. What was stored before is intact.");
}

static bool keep_waiting(Store *store, int calls)
{
    if (calls == 0) {
        store->waiting_since = clock_seconds();
        store->said_waiting = false;
    }
    double waited = clock_seconds() - store->waiting_since;

    if (waited > LONGEST_WAIT_SECONDS || (waited > QUIET_WAIT_SECONDS && !interrupt_check(NULL)))
        return false;
    if (waited > QUIET_WAIT_SECONDS && !store->said_waiting) {
        store->said_waiting = true;
        notify(store->notifier, NOTICE_WARNING,
               "waiting for another process, which has locked %s\nhint: End any open query or transaction on it, as in "
               "sqlite3 or a notebook.",
               store->path);
    }
    g_usleep((gulong)g_random_int_range(500, 1000 * MIN(calls + 1, 30)));
    return true;
}

int sql_on_busy(void *context, int calls)
{
    Store *store = context;

    return !store->in_run_alone && keep_waiting(store, calls);
}

void sql_run_alone(Store *store, const char *name)
{
    sqlite3_stmt *statement = sql_query(store, name, "");

    store->in_run_alone = true;
    for (int calls = 0; !store->error; calls++) {
        int status = sqlite3_step(statement), ending = sqlite3_reset(statement);

        if ((status == SQLITE_ROW || status == SQLITE_DONE) && ending == SQLITE_OK)
            break;
        if (ending != SQLITE_BUSY || !keep_waiting(store, calls))
            sql_fail(store);
    }
    store->in_run_alone = false;
}

/* The text of queries.sql, starting at the statement with this name. */
static const char *sql_named(const char *name)
{
    g_autofree char *heading = g_strdup_printf("\n-- %s\n", name);
    const char *sql = strstr((const char *)queries_sql, heading);

    g_assert(sql);
    return sql;
}

static sqlite3_stmt *prepare(Store *store, const char *name)
{
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, name);

    if (statement) {
        sqlite3_reset(statement);
        return statement;
    }
    if (sqlite3_prepare_v2(store->db, sql_named(name), -1, &statement, NULL) == SQLITE_OK)
        g_hash_table_insert(store->statements, (void *)name, statement);
    else
        sql_fail(store);
    return statement;
}

static int bind_bytes(sqlite3_stmt *statement, int position, GBytes *bytes)
{
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);

    return sqlite3_bind_blob64(statement, position, or_empty(data), size, SQLITE_STATIC);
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
    const char *text = (const char *)sqlite3_column_text(row, column);

    return text ? arena_take(arena, text_without_credentials(text)) : NULL;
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
    if (writes)
        sql_run_alone(store, "begin_write");
    else
        SQL_RUN(store, "begin", "");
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
