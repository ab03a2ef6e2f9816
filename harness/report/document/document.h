/*
 * What a report says, apart from how a format shows it. All text is plain: each format escapes it in its own way.
 * The credentials of URLs are left out as text is added, except in a PART_CODE, whose writer sees to that.
 */
#pragma once

#include <stdbool.h>

#include "harness/base/arena.h"

/* The columns of a mail. */
#define DOCUMENT_WIDTH 72

typedef enum {
    PART_HEADING,
    PART_PARAGRAPH,
    PART_TABLE,  /* its text is the caption, and may be NULL */
    PART_FIELD,  /* a label and its text */
    PART_ITEM,   /* of a list */
    PART_QUOTE,  /* a program's output, line by line */
    PART_CODE,   /* a command to copy: no format changes or breaks it */
    PART_FIGURE, /* only HTML shows it; its label is a name for its file */
} PartKind;

struct Plot;

/* Something that can be drawn as SVG at any width: for a page, or as a `file`. The caller frees the drawing. */
typedef struct {
    char *(*draw)(const void *subject, int width, bool file);
    const void *subject;
    bool wide; /* on a large screen it takes a row of its own */
} Figure;

typedef struct {
    PartKind kind;
    const char *text, *label;
    const char *align; /* a table's: l or r for each column */
    GPtrArray *rows;   /* a table's, the header first: each a GPtrArray of char */
    const char *link;  /* in HTML the text links to this path, relative to the page; may be NULL */
    GHashTable *links; /* a table's: from the address of a cell's text to such a path; may be NULL */
    Figure figure;
} Part;

typedef struct {
    Arena *arena;
    GPtrArray *parts;
    const char *title; /* only HTML shows it; may be NULL */
} Document;

Document *document_new(Arena *arena);
Part *document_add(Document *document, PartKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void document_field(Document *document, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The caption may be NULL. Its first row is its header. */
Part *document_table(Document *document, const char *caption, const char *align);

/* Copies one text for each of the table's columns. */
void document_row(Document *document, Part *table, const char *const *texts);
#define DOCUMENT_ROW(document, table, ...) document_row((document), (table), (const char *const[]){__VA_ARGS__})

/* Makes a cell of the table's last row a link. */
void document_link(Document *document, Part *table, int column, const char *link);

/* Each borrows what it shows. The plot must be complete. */
Part *document_figure(Document *document, const char *name, Figure figure);
Part *document_plot(Document *document, const char *name, const struct Plot *plot);

/* Each is for the caller to free. Text is ASCII in 72 columns. CSV and JSON have only the tables' rows. */
char *document_text(const Document *document);
char *document_markdown(const Document *document);
char *document_html(const Document *document);
char *document_roff(const Document *document);
char *document_csv(const Document *document);
char *document_json(const Document *document);
