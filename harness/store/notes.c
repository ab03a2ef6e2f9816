#include "harness/store/notes.h"

#include "harness/store/sql.h"

static bool has_table(Store *store, const char *name)
{
    sqlite3_stmt *row = sql_query(store, "has_table", "s", name);
    bool found = sql_step(store, row);

    sqlite3_reset(row);
    return found;
}

bool store_put_reach(Store *store, const char *subject, const Reach *reach, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "make_reach", "");
    SQL_RUN(store, "put_reach", "sii", subject, reach->changed_lines, reach->run_lines);
    return sql_end(store, error);
}

bool store_find_reach(Store *store, const char *subject, Reach *reach, bool *found, GError **error)
{
    sql_begin(store, false, NULL);
    sqlite3_stmt *row = has_table(store, "reach") ? sql_query(store, "find_reach", "s", subject) : NULL;

    if ((*found = row && sql_step(store, row))) {
        reach->changed_lines = sqlite3_column_int(row, 0);
        reach->run_lines = sqlite3_column_int(row, 1);
        sqlite3_reset(row);
    }
    return sql_end(store, error);
}

bool store_put_entry(Store *store, const StoredEntry *entry, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "make_entry", "");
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
    sqlite3_stmt *row = has_table(store, "entry") ? sql_query(store, "entries", "") : NULL;

    while (row && sql_step(store, row)) {
        StoredEntry *entry = ARENA_NEW(arena, StoredEntry, 1);

        *entry = (StoredEntry){sqlite3_column_int(row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2),
                               sql_text(arena, row, 3),    sql_text(arena, row, 4), sql_text(arena, row, 5),
                               sql_text(arena, row, 6),    sql_text(arena, row, 7), sqlite3_column_double(row, 8)};
        g_ptr_array_add(entries, entry);
    }
    return sql_end(store, error) ? entries : NULL;
}
