/* Fills a Matrix from its document, by the field table. Private to this package. */
#pragma once

#include "harness/matrix/fields.h"
#include "harness/matrix/node.h"

/* Of workloads, once sweeps and suites are expanded. */
#define MAX_ROWS 2000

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

/* A scalar is SQL, unless it names a file, or can only be meant to. */
InputFile *bind_sql(Binder *binder, Node *node, GError **error);

/* Adds that to `files`, or for a folder each *.sql file in it. */
bool bind_sql_files(Binder *binder, Node *node, GPtrArray *files, GError **error);

/* Whether there is a file at this absolute path; and reading it. */
bool bind_has_file(const Binder *binder, const char *path);
InputFile *bind_path(Binder *binder, const char *origin, const char *path, GError **error);

/* Reads the folder that a scalar names, as a tar.gz archive. */
InputFile *bind_folder(Binder *binder, Node *node, GError **error);

/* Reads a list of patches into `files`. In the document, a folder gives way to the files that were taken from it. */
bool bind_patches(Binder *binder, Node *list, GPtrArray *files, GError **error);

/* What the field table cannot say: rules between fields. Also derives what follows from them. */
bool check_matrix(Binder *binder, Matrix *matrix, GError **error);
bool check_variants(const Binder *binder, Matrix *matrix, GError **error);
bool check_workloads(Binder *binder, Matrix *matrix, GError **error);
bool check_metric(const Binder *binder, Matrix *matrix, GError **error);

/* From the SQL as it was given, fills in what psql and the agent are to run, or a suite's rows. */
bool read_sql(Binder *binder, const Matrix *matrix, Workload *workload, Node *node, GError **error);
bool needs_dead_rows(Arena *arena, const Workload *workload);

/* Call once the varied values are expanded, and before the suites are. Refuses variables that the SQL cannot take. */
bool check_sql(const Matrix *matrix, GError **error);

/* After that: fills in each workload's `varied_settings`, and refuses work that undoes what the matrix asks for. */
void find_varied_settings(Arena *arena, const Matrix *matrix);
bool check_effects(const Matrix *matrix, GError **error);

bool check_budget(const Matrix *matrix, const char *section, const char *text, GError **error);
bool check_constants(const Binder *binder, Matrix *matrix, GError **error);

/* Before the document is bound: source.commitfest stands for a repository, and for variants. */
void expand_entry(Arena *arena, Node *document);

/* Before that too: a driver that names another of the hosts takes that one's place. */
void expand_drivers(Arena *arena, Node *document);

bool expand_ablation(const Binder *binder, Matrix *matrix, GError **error);
bool expand_reference(const Binder *binder, Matrix *matrix, GError **error);
bool expand_varied(const Binder *binder, Matrix *matrix, GError **error);
bool expand_suites(const Binder *binder, Matrix *matrix, GError **error);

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
