/* The one description of the matrix format. It drives parsing, errors, flags, docs/matrix.md and the JSON Schema. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    FIELD_TEXT,     /* const char *; one of `choices`, if there are any */
    FIELD_CHOICE,   /* an enum: the place of the text in `choices` */
    FIELD_PATH,     /* const char *, made absolute unless it is a URL */
    FIELD_BOOL,     /* bool */
    FIELD_INTEGER,  /* int */
    FIELD_NUMBER,   /* double */
    FIELD_DURATION, /* double: seconds */
    FIELD_SIZE,     /* double: bytes */
    FIELD_PERCENT,  /* double: a fraction */
    FIELD_FILE,     /* InputFile * */
    FIELD_SQL,      /* InputFile *, from a file or from the text itself */
    FIELD_FILES,    /* a list of InputFile; a folder stands for its patches */
    FIELD_FOLDERS,  /* a list of InputFile, each an archive of a folder */
    FIELD_SQLS,     /* a list of InputFile, each as for FIELD_SQL; a folder stands for its *.sql files */
    FIELD_WORDS,    /* a list of char */
    FIELD_PAIRS,    /* a list of Pair */
    FIELD_SECTION,  /* a struct, in place */
    FIELD_LIST,     /* a list of structs; a single one needs no brackets */
    FIELD_NAMED,    /* a list of structs, each with its key as its name */
    FIELD_OVERLAY,  /* a map that is taken out of the document before it is bound */
} FieldType;

/* Where a flag's key is. These are bits, so that several can be selected. */
typedef enum {
    FLAG_OF_MATRIX = 1, /* anywhere but in the sections below */
    FLAG_OF_SOURCE = 2,
    FLAG_OF_BLOCKS = 4,
    FLAG_OF_TUNE = 8,
    FLAG_OF_WORKLOADS = 16, /* in every workload */
    FLAG_OF_VARIANT = 32,   /* in the variant that has the change */
} FlagScope;

typedef struct {
    const char *name;
    const char *value; /* what it takes; NULL for a switch */
    const char *help;
    const char *choices;   /* for completion, with spaces between; may be NULL */
    const char *separator; /* at which a value is cut into a list; may be NULL */
    bool repeats;
    bool takes_files; /* names of *.sql files that follow its value are further values */
    char letter;      /* its short form, or 0 */

    /* matrix_flags() sets these. They are zero for a flag that has no key. */
    FlagScope scope;
    const char *key; /* such as "blocks.max"; a workload's or a variant's starts from that */
    bool is_path, is_sql;
} Flag;

typedef struct Section Section;

typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
    const char *help;
    const char *fallback; /* YAML */
    bool required;
    double min, max; /* for numbers */
    const char *const *choices;
    const Section *section;
    const Flag *flag; /* that sets it, or NULL */
    FlagScope scope;  /* of the flags in its section, or 0 for the enclosing one */
} FieldSpec;

/* A struct that starts with its origin, and for FIELD_NAMED its name. */
struct Section {
    const char *title;
    size_t size;
    const FieldSpec *fields; /* until one without a name */
    const char *shorthand;   /* the key that a value stands for where it is no map */
};

extern const Section matrix_section;
