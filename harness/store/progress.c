/* Only plots need the seconds of trials, so store_load() leaves them out. */
#include "harness/store/sql.h"

#include <math.h>

static double figure(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : sqlite3_column_double(row, column);
}

bool store_load_progress(Store *store, Arena *arena, const Experiment *experiment, GHashTable *progress, GError **error)
{
    gint64 key = sql_begin(store, false, experiment->id);

    EACH (Trial, trial, experiment->trials) {
        sqlite3_stmt *row =
            sql_query(store, "progress_of_trial", "liii", key, trial->block, trial->attempt, trial->variant);
        GPtrArray *seconds = arena_list(arena);

        while (sql_step(store, row)) {
            ProgressPoint *point = ARENA_NEW(arena, ProgressPoint, 1);

            *point = (ProgressPoint){figure(row, 0), figure(row, 1), figure(row, 2)};
            g_ptr_array_add(seconds, point);
        }
        g_hash_table_insert(progress, trial, seconds);
    }
    return sql_end(store, error);
}
