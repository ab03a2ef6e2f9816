/* Internal: text in HTML and SVG. Sizes are in pixels. */
#pragma once

#include <stdbool.h>

#include "harness/base/arena.h"

#define FONT 12.0 /* in a drawing, unless an element says otherwise */

/* Escapes any bytes, for an element or a quoted attribute. */
void markup_append(GString *out, const char *text);

/* <tag>text</tag> */
void markup_element(GString *out, const char *tag, const char *text);

/* A whole drawing, as plot_svg() describes it. `body` is markup; `label` is for screen readers. */
char *markup_svg(const char *body, const char *label, int width, int height, bool file);

/* No font is embedded, so this errs on the wide side: it goes by DejaVu Sans, the widest of the usual ones. */
double markup_width(const char *text, double size);

/* The text, or if that is too wide its two ends around an ellipsis. */
const char *markup_fit(Arena *arena, const char *text, double size, double width);

/* Lines (char) that fit, broken at spaces where there are any. */
GPtrArray *markup_wrap(Arena *arena, const char *text, double size, double width);
