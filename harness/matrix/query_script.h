/* Reads SQL that is to be timed as psql would. The agent runs it, so all of psql's own work is done here. */
#pragma once

#include "harness/matrix/joined.h"

typedef struct {
    const char *text; /* with the values of the script's own variables, and without a semicolon */
    const InputFile *file;
    int line;
    const InputFile *rows;  /* of a COPY FROM STDIN, or NULL */
    bool timing;            /* \timing is on */
    const char *needs_psql; /* the command, such as "gexec", for which only a set-up can run it; or NULL */
} ScriptStep;

/* The ScriptSteps of a script and of those that it includes; there is at least one. */
GPtrArray *query_script_read(SqlReading *reading, const InputFile *script, GError **error);

/* Appends a step to SQL that the agent runs. */
bool step_add(Arena *arena, InputFile *joined, const ScriptStep *step, GError **error);

/* Appends it to a set-up. */
void step_add_to_setup(Arena *arena, InputFile *setup, const ScriptStep *step);
