/* From YAML, or from command-line flags, to a checked Matrix. All that is returned lives in the caller's arena. */
#pragma once

#include "harness/matrix/node.h"
#include "harness/model/address.h"

/* Reads a matrix file. Its name is the default for the key "name". */
Node *matrix_read(Arena *arena, const char *path, GError **error);

/* Lays the document's "small" over the rest of it. */
bool matrix_shrink(Arena *arena, Node *document, GError **error);

/*
 * Checks a document. Relative paths start from `folder`. Unless `known` (InputFile) is NULL, files come from it alone.
 */
Matrix *matrix_bind(Arena *arena, Node *document, const char *folder, const GPtrArray *known, GError **error);

/*
 * The same for the matrix of a stored experiment. It passed the rules of its day, and is not judged by today's: only
 * what leaves it without a meaning is an error.
 */
Matrix *matrix_bind_stored(Arena *arena, Node *document, const GPtrArray *known, GError **error);

/* A path that starts from the current folder, made absolute. A URL and NULL stay as they are. */
const char *matrix_absolute(Arena *arena, const char *path);

/* auto, on or off. YAML's other spellings of on and off count too. */
bool parse_switch(const char *text, Switch *value);

#define MAX_BUDGET 1000000

/* One of the two, or neither. */
typedef struct {
    int trials;
    double seconds;
} Budget;

/* NULL gives neither. */
bool budget_parse(const char *text, Budget *budget);

/* The format in words. A key's `section` is the title of what it holds; that and `fallback` may be NULL. */
typedef struct {
    const char *name, *takes, *section, *meaning, *fallback;
} MatrixKey;

typedef struct {
    const char *title, *shorthand;
    const char *part_of; /* the title of an earlier section whose last keys are these, or NULL */
    GPtrArray *keys;     /* MatrixKey */
} MatrixSection;

GPtrArray *matrix_sections(Arena *arena);

/* The format as Markdown tables, and as a JSON Schema. For the caller to free. */
char *matrix_reference(void);
char *matrix_schema(void);

/* The driver whose name is a key of this workload in a document, or else pgbench. */
const struct Driver *matrix_driver(const Node *workload);

/* Whether it is one of PostgreSQL's own settings whose one value is a list with commas. */
bool matrix_is_list_setting(const char *name);

/* By its name. */
bool matrix_is_sql_file(const char *name);

/* The rows of a suite of this name are named by their queries alone. */
#define PLAIN_SUITE "queries"

/* The value of "reset" that is no SQL. */
#define RESET_DATA "data"

/* The keys by which a variant names its changes, other than "patches". They end with a NULL. */
extern const char *const matrix_change_keys[];

/* Whether a variant in a document has one of them. */
bool matrix_names_changes(const Node *variant);

/* The one that a variant has, or NULL. */
const char *variant_change_key(const VariantSpec *spec);
