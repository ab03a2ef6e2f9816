/* Fills a Matrix from its document, by the field table. Private to this package. */
#pragma once

#include "harness/matrix/fields.h"
#include "harness/matrix/node.h"

typedef struct {
    Arena *arena;
    const char *folder;     /* that relative paths start from */
    const GPtrArray *known; /* InputFile: read these in place of the disk; may be NULL */
    GPtrArray *files;       /* InputFile: all that were read */
    bool stored;            /* see matrix_bind_stored(); a new rule must be skipped then */
} Binder;

/* Rewrites the document as it goes: shorthands are spelled out, paths become absolute, and defaults are added. */
bool bind_section(Binder *binder, const Section *section, Node *node, void *target, GError **error);

/* Reads the file that a scalar names. */
InputFile *bind_file(Binder *binder, Node *node, GError **error);

/* Reads a list of patches into `files`. In the document, a folder gives way to the files that were taken from it. */
bool bind_patches(Binder *binder, Node *list, GPtrArray *files, GError **error);

/* What the field table cannot say: rules between fields. Also derives what follows from them. */
bool check_matrix(const Binder *binder, Matrix *matrix, GError **error);
bool check_budget(const Matrix *matrix, const char *section, const char *text, GError **error);
bool check_constants(const Binder *binder, Matrix *matrix, GError **error);

bool expand_ablation(const Binder *binder, Matrix *matrix, GError **error);
bool expand_reference(const Binder *binder, Matrix *matrix, GError **error);
bool expand_sweeps(const Binder *binder, Matrix *matrix, GError **error);

/* Lower-cases the names of settings, and refuses those that pgjoust must control. */
bool check_settings(const Binder *binder, GPtrArray *settings, GError **error);

/* Sets an error for a word that is not one of the candidates. `what` is such as "key". */
bool unknown_word(GError **error, const char *origin, const char *what, const char *word,
                  const char *const *candidates);

/* The same for a word that should be the name of one of a list's items. */
bool unknown_name(GError **error, const char *origin, const char *what, const char *word, const GPtrArray *list);

/* Reads "turns" and "colocate", and fills in the defaults of lengths and blocks, which depend on them. */
bool check_timing(const Binder *binder, Matrix *matrix, GError **error);

/* Where the user wrote a key of the matrix's top level. */
const char *origin_of(const Matrix *matrix, const char *key);

/* Unless the field has a value, sets it and the document's key. */
void set_default(Arena *arena, Matrix *matrix, const char *key, const char **field, const char *value);
