/* An experiment as one file; docs/reports.md gives the format. */
#pragma once

#include "harness/store/store.h"

/* For the caller to free. */
char *exchange_export(Store *store, const char *id, GError **error);

/*
 * Checks a file, and gives a database in memory that holds its experiment alone. Any fault is ERROR_INPUT. `name` is
 * for messages.
 */
Store *exchange_read(const char *text, const char *name, GError **error);

typedef enum { IMPORT_ADDED, IMPORT_UPDATED, IMPORT_NOTHING_NEW } ImportOutcome;

/*
 * Copies an experiment of another database, and marks it as imported from `name`. It replaces an earlier import that it
 * continues, and never one that was measured here.
 */
bool exchange_import(Store *store, Store *from, const char *id, const char *name, ImportOutcome *outcome,
                     GError **error);
