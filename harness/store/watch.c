#include "harness/store/watch.h"

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/store/claim.h"
#include "harness/store/sql.h"

const char *const finding_names[] = {"regression", "dismissed", "patch", "failure", "unknown", NULL};

bool store_add_automatic(Store *store, const AutoExperiment *record, GError **error)
{
    gint64 key = sql_begin(store, true, record->id);

    SQL_RUN(store, "add_automatic", "lsss", key, record->watch, record->fingerprint, record->setup);
    return sql_end(store, error);
}

bool store_close_night(Store *store, const char *id, GError **error)
{
    gint64 key = sql_begin(store, true, id);

    SQL_RUN(store, "close_night", "l", key);
    return sql_end(store, error);
}

/* Ends the transaction. The rows come newest first. */
static GPtrArray *read_automatic(Store *store, Arena *arena, sqlite3_stmt *row, GError **error)
{
    GPtrArray *list = arena_list(arena);

    while (sql_step(store, row)) {
        AutoExperiment *record = ARENA_NEW(arena, AutoExperiment, 1);
        const char *id = sql_text(arena, row, 0);

        *record = (AutoExperiment){.id = id,
                                   .state = claim_state(store, id, sql_text(arena, row, 1)),
                                   .watch = sql_text(arena, row, 2),
                                   .fingerprint = sql_text(arena, row, 3),
                                   .setup = sql_text(arena, row, 4),
                                   .closed = sqlite3_column_int(row, 5),
                                   .created_at = sqlite3_column_double(row, 6)};
        g_ptr_array_insert(list, 0, record);
    }
    return sql_end(store, error) ? list : NULL;
}

GPtrArray *store_nights(Store *store, Arena *arena, const char *watch, int limit, GError **error)
{
    sql_begin(store, false, NULL);
    return read_automatic(store, arena, sql_query(store, "nights", "si", watch, limit), error);
}

GPtrArray *store_find_automatic(Store *store, Arena *arena, const char *fingerprint, GError **error)
{
    sql_begin(store, false, NULL);
    return read_automatic(store, arena, sql_query(store, "find_automatic", "s", fingerprint), error);
}

GPtrArray *store_watches(Store *store, Arena *arena, GError **error)
{
    GPtrArray *names = arena_list(arena);

    sql_begin(store, false, NULL);
    for (sqlite3_stmt *row = sql_query(store, "watches", ""); sql_step(store, row);)
        g_ptr_array_add(names, (void *)sql_text(arena, row, 0));
    return sql_end(store, error) ? names : NULL;
}

bool store_add_finding(Store *store, const Finding *finding, GError **error)
{
    g_autofree char *summary = text_without_credentials(finding->summary);
    g_autofree char *detail = text_without_credentials(finding->detail);

    sql_begin(store, true, NULL);
    SQL_RUN(store, "add_finding", "sssssssddd", finding->watch, finding_names[finding->kind], finding->subject,
            finding->place, summary, detail, finding->experiment, finding->since, finding->until, finding->raised_at);
    return sql_end(store, error);
}

bool store_clear_finding(Store *store, const Finding *finding, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "clear_finding", "ld", finding->key, clock_epoch());
    return sql_end(store, error);
}

GPtrArray *store_findings(Store *store, Arena *arena, const char *watch, const char *channel, GError **error)
{
    GPtrArray *list = arena_list(arena);

    sql_begin(store, false, NULL);
    for (sqlite3_stmt *row = sql_query(store, "findings", "ss", watch, channel); sql_step(store, row);) {
        Finding *finding = ARENA_NEW(arena, Finding, 1);

        *finding = (Finding){.key = sqlite3_column_int64(row, 0),
                             .watch = sql_text(arena, row, 1),
                             .kind = (FindingKind)text_index(finding_names, sql_text(arena, row, 2)),
                             .subject = sql_text(arena, row, 3),
                             .place = sql_text(arena, row, 4),
                             .summary = sql_text(arena, row, 5),
                             .detail = sql_text(arena, row, 6),
                             .experiment = sql_text(arena, row, 7),
                             .since = sqlite3_column_double(row, 8),
                             .until = sqlite3_column_double(row, 9),
                             .raised_at = sqlite3_column_double(row, 10),
                             .cleared_at = sqlite3_column_double(row, 11)};
        g_ptr_array_add(list, finding);
    }
    return sql_end(store, error) ? list : NULL;
}

bool store_add_delivery(Store *store, const Finding *finding, const char *channel, GError **error)
{
    sql_begin(store, true, NULL);
    SQL_RUN(store, "add_delivery", "lsd", finding->key, channel, clock_epoch());
    return sql_end(store, error);
}
