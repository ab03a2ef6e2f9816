/* An experiment as one file; docs/reports.md gives the format. Only one row at a time is held in memory. */
#pragma once

#include <stdio.h>

#include "harness/base/lines.h"
#include "harness/store/store.h"

/* It stops when the stream fails, which the caller finds with ferror() and errno. */
bool exchange_export(Store *store, const char *id, FILE *out, GError **error);

/*
 * Checks a file, and gives a temporary database that holds its experiment alone. A fault of the file is ERROR_INPUT.
 * `name` is for messages.
 */
Store *exchange_read(Lines *lines, const char *name, GError **error);

typedef enum { IMPORT_ADDED, IMPORT_UPDATED, IMPORT_NOTHING_NEW } ImportOutcome;

/*
 * Copies an experiment of another database, and marks it as imported from `name`. It replaces an earlier import that it
 * continues, and never one that was measured here.
 */
bool exchange_import(Store *store, Store *from, const char *id, const char *name, ImportOutcome *outcome,
                     GError **error);
