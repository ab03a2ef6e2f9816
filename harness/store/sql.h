/* Running the statements of queries.sql. Private to this package. */
#pragma once

#include <sqlite3.h>

#include "harness/store/descriptors.h"
#include "harness/store/store.h"

struct Store {
    sqlite3 *db;
    char *path; /* as the user names it */
    char *file; /* as SQLite names it; NULL for a temporary database, like the next */
    Descriptors *descriptors;
    const Notifier *notifier;
    GHashTable *statements; /* prepared, by name */
    GError *error;          /* the first in this transaction; after it, statements do nothing */
    bool disk_failed;       /* whether any error was the disk's */
    double waiting_since;   /* for another process's lock */
    bool said_waiting, in_run_alone;
};

/* SQLite's busy handler, for a Store. */
int sql_on_busy(void *context, int calls);

/* Runs a statement that needs the file to itself. It holds no lock while it waits, so that readers go on. */
void sql_run_alone(Store *store, const char *name);

/*
 * Binds a statement. `types` has a letter for each argument: i for int, l for gint64, d for double, s for a string or
 * NULL, b for GBytes. The result is for sql_step(), and is NULL after an error.
 */
sqlite3_stmt *sql_query(Store *store, const char *name, const char *types, ...);

/* Whether there is another row. */
bool sql_step(Store *store, sqlite3_stmt *statement);

/* For a statement that gives no rows. */
#define SQL_RUN(store, ...) sql_step((store), sql_query((store), __VA_ARGS__, NULL))

/* A copy in the arena, without the passwords and tokens of URLs; or NULL. */
const char *sql_text(Arena *arena, sqlite3_stmt *row, int column);

/* Begins a transaction, and returns the key of the experiment with this id, which may be NULL. */
gint64 sql_begin(Store *store, bool writes, const char *id);

/* The key of the experiment with this id. */
gint64 sql_key(Store *store, const char *id);

/* Commits, or if anything failed rolls back and hands the error over. */
bool sql_end(Store *store, GError **error);

/* Notes what SQLite last complained of, unless there is an error already. */
void sql_fail(Store *store);

/* In the order of BlockPurpose. */
extern const char *const purpose_names[N_PURPOSES];

/* Before `text` is stored: makes the file private if the text has a URL's password or token. */
bool privacy_admit(const Store *store, const char *text, GError **error);

/* The same for what is stored already. */
bool privacy_review(Store *store, GError **error);
