/* An experiment's rows as JSON objects, without the keys that mean something in one database only. Private. */
#pragma once

#include <jansson.h>

#include "harness/store/sql.h"

/* A new array. The experiment's own row is the first, and each trial is followed by the rows that belong to it. */
json_t *rows_read(Store *store, gint64 key);

/* What later rows belong to. It starts zeroed. */
typedef struct {
    gint64 experiment, trial;
} Owners;

/* Inserts such a row, which may be anyone's work. Like every statement, it leaves a failure in the store. */
void rows_insert(Store *store, Owners *owners, const json_t *row);
