/*
 * For each line of a coverage build, the candidates of whose work it is the largest part. Its text is like this:
 *
 *     src/backend/utils/adt/like.c
 *      291 17:5000 3:104      line 291 ran 5000 times in candidate 17, and 104 times in candidate 3
 *      292=                   as the line above
 *      299                    it has code, and did not run
 *
 * Any other work is candidate 0.
 */
#pragma once

#include "harness/agent/os/files.h"
#include "harness/protocol/jobs.h"

typedef struct LineTable LineTable;

/* The folder has the build's notes. `mark` stands before a source's own path in the paths that the compiler saw. */
LineTable *line_table_new(const char *notes_folder, const char *mark, const SurveyRequest *request);

/*
 * Adds a file of counts to those of the present candidate. `path` is where gcc's own library has written it. A file of
 * reach/counting.c.in has that for each of its objects.
 */
void line_table_add_counts(LineTable *table, const char *path, const Buffer *file);

/* Ends the present candidate, and returns the runs of all its lines. With a negative number it is forgotten. */
long long line_table_end_candidate(LineTable *table, long long number, long long family);

void line_table_write(LineTable *table, Buffer *out);

void line_table_free(LineTable *table);
