/* What in SQL depends on the order in which rows arrive, and so may rightly differ between two plans. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ALL_COLUMNS G_MAXUINT32

typedef struct {
    const char *why; /* NULL if nothing does */
    guint32 columns; /* a bit for each column that may differ, by its place modulo 32 */
    bool rows;       /* it may also decide which rows there are, and their order */
} SqlDoubt;

/* For any SQL, with the bodies of its functions and DO blocks. NULL if nothing depends on the order. */
const char *sql_doubt_anywhere(const char *sql);

/* For a statement's rows. With `picks`, its own DISTINCT ON is no doubt, because other forms of it settle that. */
SqlDoubt sql_doubt(const char *query, bool picks);
