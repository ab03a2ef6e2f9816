/* A stored matrix keeps the passwords and tokens of its URLs, for resuming. Only the owner may read such a database. */
#include "harness/store/sql.h"

#include <errno.h>
#include <sys/stat.h>

#include "harness/base/text.h"

static bool is_shared(const Store *store)
{
    struct stat status;

    return store->descriptors && stat(store->file, &status) == 0 && (status.st_mode & 077);
}

/* Journal files that SQLite makes later get the database's mode. Sets errno if it fails. */
static bool make_private(const Store *store)
{
    for (const char *const *suffix = store_suffixes; *suffix; suffix++) {
        g_autofree char *path = g_strconcat(store->file, *suffix, NULL);
        struct stat status;

        if (stat(path, &status) == 0 && chmod(path, status.st_mode & 0700) != 0 && errno != ENOENT)
            return false;
    }
    if (is_shared(store)) {
        errno = ENOTSUP;
        return false;
    }
    notify(store->notifier, NOTICE_EVENT, "%s is now readable by its owner alone, for a URL's password or token",
           store->path);
    return true;
}

bool privacy_admit(const Store *store, const char *text, GError **error)
{
    return !is_shared(store) || !text_has_credentials(text) || make_private(store) ||
           error_set(
               error, ERROR_INPUT,
               "others could read a URL's password or token in %s\ndetail: Its mode cannot be changed: %s.\nhint: "
               "Name a database of your own with --db.",
               store->path, g_strerror(errno));
}

bool privacy_review(Store *store, GError **error)
{
    bool found = false;

    if (!is_shared(store))
        return true;
    sql_begin(store, false, NULL);
    for (sqlite3_stmt *row = sql_query(store, "texts_with_urls", ""); !found && sql_step(store, row);)
        found = text_has_credentials((const char *)sqlite3_column_text(row, 0));
    if (found && !make_private(store))
        notify(store->notifier, NOTICE_WARNING, "others can read a URL's password or token in %s", store->path);
    return sql_end(store, error);
}
