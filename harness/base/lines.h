/* Reads a text file of any size a line at a time. It takes the encodings and line ends that text_decode() takes. */
#pragma once

#include "harness/base/error.h"

typedef struct Lines Lines;

/* "-" is standard input. Failure is ERROR_INPUT. */
Lines *lines_open(const char *path, GError **error);
void lines_close(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_close)

typedef enum { LINES_MORE, LINES_END, LINES_NOT_TEXT, LINES_FAILED } LinesStatus;

/* With LINES_MORE, `line` has the next one as UTF-8, without its end. Only LINES_FAILED sets an error. */
LinesStatus lines_next(Lines *lines, GString *line, GError **error);
