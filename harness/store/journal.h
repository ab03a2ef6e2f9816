/* SQLite's journal, and the name that the database must be opened by because of it. Private to this package. */
#pragma once

#include "harness/store/sql.h"

/* Before writing: a write-ahead log on a local disk, and a rollback journal elsewhere. Outside a transaction. */
bool journal_choose(Store *store, GError **error);

/* The name that the file's journal is named after, for the caller to free. */
char *journal_file_name(const char *path);

/* As sqlite3_open(), but it also reads a file with a write-ahead log where it cannot make the log's files. */
int journal_open(const char *file, sqlite3 **db);
