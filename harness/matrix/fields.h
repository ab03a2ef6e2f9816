/* The one description of the matrix format. It drives parsing, errors, flags, docs/matrix.md and the JSON Schema. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "harness/matrix/flags.h"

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
    FIELD_WORDS,    /* a list of char */
    FIELD_PAIRS,    /* a list of Pair */
    FIELD_SECTION,  /* a struct, in place */
    FIELD_LIST,     /* a list of structs; a single one needs no brackets */
    FIELD_NAMED,    /* a list of structs, each with its key as its name */
    FIELD_OVERLAY,  /* a map that is taken out of the document before it is bound */
} FieldType;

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
