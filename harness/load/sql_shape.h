/* What a statement's text says about the rows that it may return: their order, and where LIMIT or OFFSET cuts them. */
#pragma once

#include "harness/load/sql_text.h"

typedef struct {
    const char *query; /* its text, without a COPY or parentheses around it */
    bool ordered;      /* it is a query with an ORDER BY of its own */
    bool picks;        /* and with a DISTINCT ON, whose rows more keys for that ORDER BY would settle */
    bool cut, offset;  /* it has a LIMIT, FETCH or OFFSET of its own; and an OFFSET */
    bool inner_cut;    /* a subquery has one of those */
    const char *plain; /* if it is an EXPLAIN: the statement that it explains; otherwise NULL */
    bool analyzes;     /* and it runs that */

    /* If it is ordered: the statement in two halves, between which more keys can be put. */
    const char *through_keys, *after_keys;

    /* For a COPY, whose lines have no columns: a query that has those, and no rows. Otherwise NULL. */
    const char *heading;

    /*
     * For a query with any cut: a query whose rows do not depend on how ties fall. A LIMIT after an ORDER BY gets WITH
     * TIES, and any other cut is left out. Otherwise NULL.
     */
    const char *widened;
} SqlShape;

/* Its texts live in the arena. */
SqlShape sql_shape(Arena *arena, const char *text);

/* As far as a statement's words tell. */
bool sql_only_reads(const char *statement);
