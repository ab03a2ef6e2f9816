/* An experiment's rows as JSON objects, without the keys that mean something in one database only. Private. */
#pragma once

#include <jansson.h>

#include "harness/store/sql.h"

typedef struct Table Table;

/* A cursor over an experiment's rows. It is valid until its transaction ends, or rows are inserted into its store. */
typedef struct {
    Store *store;
    gint64 key;
    const Table *table, *child; /* the latter is the table of a trial's rows that is being read, or NULL */
    sqlite3_stmt *row, *child_row;
} Rows;

/* The experiment's own row is the first. The trials are the last, each followed by the rows that belong to it. */
Rows rows_of(Store *store, gint64 key);
Rows rows_of_trials(Store *store, gint64 key);

/* The next row as a new object, without the passwords and tokens of URLs. NULL at the end. */
json_t *rows_next(Rows *rows);

/* The keys of the rows inserted last, which the following rows belong to. It starts zeroed. */
typedef struct {
    gint64 experiment, trial;
} Owners;

/* Checks and inserts an untrusted row. As with every statement, a failure is left in the store. */
void rows_insert(Store *store, Owners *owners, const json_t *row);
