#include "harness/store/sql.h"

#include "harness/base/symlink.h"
#include "harness/store/format.h"
#include "harness/store/journal.h"

const char *const store_suffixes[] = {"", "-wal", "-shm", "-journal", NULL};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* With a NULL `file` the database is temporary: SQLite keeps it in memory, and on disk once it is large. */
static Store *open_file(const char *path, const char *file, int format, const Notifier *notifier, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);

    store->path = g_strdup(path);
    store->file = g_strdup(file);
    store->notifier = notifier;
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
    if (journal_open(file, &store->db) != SQLITE_OK)
        sql_fail(store);
    store->descriptors = file ? descriptors_of(file) : NULL;
    sqlite3_busy_handler(store->db, sql_on_busy, store);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    if (!format_upgrade(store, format_steps, format, error) || !privacy_review(store, error))
        return NULL;
    return g_steal_pointer(&store);
}

Store *store_open_notifying(const char *path, bool create, const Notifier *notifier, GError **error)
{
    g_autofree char *absolute = files_resolve(path, NULL);
    bool empty;

    if (!format_check_header(absolute, &empty, error) || (create && !files_make_parent(absolute, error)))
        return NULL;
    g_autofree char *file = empty && !create ? NULL : symlink_follow(absolute);
    g_autoptr(Store) store = open_file(absolute, file, CURRENT_FORMAT, notifier, error);

    if (!store || (create && !journal_choose(store, error)))
        return NULL;
    return g_steal_pointer(&store);
}

Store *store_open(const char *path, bool create, GError **error)
{
    return store_open_notifying(path, create, NULL, error);
}

Store *store_open_scratch_as(int format, GError **error)
{
    return open_file("in the temporary folder", NULL, format, NULL, error);
}

Store *store_open_scratch(GError **error)
{
    return store_open_scratch_as(CURRENT_FORMAT, error);
}

void store_close(Store *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->db);
    g_free(store->path);
    g_free(store->file);
    g_free(store);
}
