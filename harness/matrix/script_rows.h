/* Which of a script's statements are timed, and in which rows. docs/sql.md has the rules. */
#pragma once

#include "harness/matrix/query_script.h"

/* What a row has in place of its workload's own. */
typedef struct {
    const char *name;
    const ScriptStep *first; /* of those that are timed */
    InputFile *setup, *session, *statement;
    const char *making;                                           /* as in a Workload */
    bool only_reads;                                              /* as far as its words tell, with its session */
    bool is_relied_on, leaves_dead_rows, makes_in_session, fresh; /* as in a Workload */
} ScriptRow;

/*
 * The ScriptRows of a script's steps. The workload's set-up, session and reset must have been read. `is_whole` is set
 * if there is one row, and it times every step.
 */
GPtrArray *script_rows(const SqlReading *reading, const GPtrArray *steps, TimedPart timed, bool *is_whole,
                       GError **error);
