/* SQLite's journal. Private to this package. */
#pragma once

#include "harness/store/sql.h"

/* Before writing: a write-ahead log on a local disk, and a rollback journal elsewhere. Outside a transaction. */
bool journal_choose(Store *store, GError **error);

/*
 * As sqlite3_open(), but it also reads a file with a write-ahead log where it cannot make the log's files. NULL gives a
 * temporary database.
 */
int journal_open(const char *file, sqlite3 **db);
