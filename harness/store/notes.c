#include "harness/store/notes.h"

#include "harness/store/sql.h"

bool store_put_reach(Store *store, const char *subject, const Reach *reach, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "put_reach", "sii", subject, reach->changed_lines, reach->run_lines);
    return sql_end(store, error);
}

bool store_find_reach(Store *store, const char *subject, Reach *reach, bool *found, GError **error)
{
    sql_begin(store, false, NULL);
    sqlite3_stmt *row = sql_query(store, "find_reach", "s", subject);

    *found = sql_step(store, row);
    if (*found) {
        reach->changed_lines = sqlite3_column_int(row, 0);
        reach->run_lines = sqlite3_column_int(row, 1);
    }
    return sql_end(store, error);
}

bool store_put_entry(Store *store, const StoredEntry *entry, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "put_entry", "isssssssd", entry->number, entry->version, entry->title, entry->fingerprint,
            entry->base, entry->outcome, entry->detail, entry->experiment, entry->checked_at);
    return sql_end(store, error);
}

bool store_delete_entry(Store *store, int number, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "delete_entry", "i", number);
    return sql_end(store, error);
}

GPtrArray *store_entries(Store *store, Arena *arena, GError **error)
{
    GPtrArray *entries = arena_list(arena);

    sql_begin(store, false, NULL);
    for (sqlite3_stmt *row = sql_query(store, "entries", ""); sql_step(store, row);) {
        StoredEntry *entry = ARENA_NEW(arena, StoredEntry, 1);

        *entry = (StoredEntry){.number = sqlite3_column_int(row, 0),
                               .version = sql_text(arena, row, 1),
                               .title = sql_text(arena, row, 2),
                               .fingerprint = sql_text(arena, row, 3),
                               .base = sql_text(arena, row, 4),
                               .outcome = sql_text(arena, row, 5),
                               .detail = sql_text(arena, row, 6),
                               .experiment = sql_text(arena, row, 7),
                               .checked_at = sqlite3_column_double(row, 8)};
        g_ptr_array_add(entries, entry);
    }
    return sql_end(store, error) ? entries : NULL;
}
