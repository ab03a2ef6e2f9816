/* Reads the tables of agent/lines/table.h. A table may come from a sandbox, and so be malformed. */
#pragma once

#include "harness/protocol/jobs.h"

typedef struct {
    bool has_code;
    int count;
    struct {
        int candidate; /* it may be out of range */
        double runs;
    } best[PROTOCOL_MOST_PER_LINE];
} LineRuns;

/* One for each line from 0 to `last_line`, for the caller to free. NULL if the table is, or lacks the source. */
LineRuns *lines_read(const char *table, const char *path, int last_line);
