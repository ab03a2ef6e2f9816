/* Results, to standard output or --output, in --format. */
#pragma once

#include <stdio.h>

#include "harness/cli/command.h"
#include "harness/report/format.h"

/* Checks --format. Call it before the work. `constants` allows the formats header and patch. */
bool output_check(const Call *call, bool constants, GError **error);

/* NULL if there is no such format. */
const Format *output_format(const Call *call);

/* Whether the format is for programs, and so takes only a document's tables. */
bool output_wants_rows(const Call *call);

/* Calls `write` with standard output, or with a file that takes the place of --output if all of it is written. */
typedef bool (*OutputWriter)(FILE *stream, const void *context, GError **error);
bool output_stream(const Call *call, OutputWriter write, const void *context, GError **error);

bool output_bytes(const Call *call, const char *data, gsize size, GError **error);
bool output_text(const Call *call, const char *text, GError **error);
bool output_document(const Call *call, const Document *document, GError **error);

/* An empty report with the options that the flags ask for. */
Report *output_new_report(const Call *call);

/* Also writes flame graphs, and sets the exit code for a regression. */
bool output_report(Call *call, const Report *report, GError **error);

/* The report of these experiments (Experiment), which must be all comparisons or all searches. */
Report *output_analyse(const Call *call, const GPtrArray *experiments, GError **error);

/* Prints a list of ChangeReach. */
bool output_reach(const Call *call, const GPtrArray *changes, const GPtrArray *findings, GError **error);

/* That of --flamegraphs, or else one in pgjoust's data folder. */
const char *output_flames_folder(const Call *call, const Experiment *experiment);
