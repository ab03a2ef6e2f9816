/* The values of --format. A new one is a file that defines a Format, and a row in format.c. */
#pragma once

#include "harness/report/report.h"

/* Each function's result is for the caller to free. */
typedef struct {
    const char *name;
    char *(*document)(const Document *document);
    char *(*report)(const Report *report); /* if NULL, report_document() is passed to `document` */
    bool for_programs;                     /* it has only a document's tables */
    bool has_plots;
    bool omits_warnings; /* so they are printed to standard error */

    /* Set in place of `document` by a format that writes only a search's recommended constants. */
    char *(*constants)(const Report *report, GError **error);
} Format;

/* Ends with NULL. */
extern const Format *const formats[];

/* NULL if there is none of that name. */
const Format *format_find(const char *name);

/* The names of the formats. Those that write constants are left out, unless `constants`. */
char *format_names(bool constants, const char *separator);

/* Only a format that writes constants can fail. */
char *format_render(const Format *format, const Report *report, GError **error);
