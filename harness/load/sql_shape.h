/* What a statement's text says about the rows that it may return: their order, and where LIMIT or OFFSET cuts them. */
#pragma once

#include "harness/load/sql_text.h"

typedef struct {
    bool ordered;      /* it is a query with an ORDER BY of its own */
    size_t keys_end;   /* then: where the last key of that ends */
    bool cut, offset;  /* it has a LIMIT, FETCH or OFFSET of its own; and an OFFSET */
    bool inner_cut;    /* a subquery has one of those */
    const char *plain; /* if it is an EXPLAIN: the statement that it explains; otherwise NULL */

    /*
     * For a query with any cut: a query whose rows do not depend on how ties fall. A LIMIT after an ORDER BY gets WITH
     * TIES, and any other cut is left out. Otherwise NULL.
     */
    const char *widened;
} SqlShape;

/* Its texts live in the arena. */
SqlShape sql_shape(Arena *arena, const SqlStatement *statement);
