/*
 * A shape is SQL with variables, and a candidate is a shape with a value for each. In a shape's texts:
 *
 *     @{name}                  stands for a variable's value, which may have variables itself
 *     @(name|between|text@)    repeats the text as often as a variable says, with @{i} for 1, 2 and so on
 *     @{}                      is the sign @
 *
 * All lives in the caller's arena.
 */
#pragma once

#include "harness/model/matrix.h"

typedef struct {
    const char *name;
    GPtrArray *choices; /* char, the usual one first; NULL for a number */
    int usual, least, most;
    bool optional;     /* its second choice is empty, and a candidate is better without the first */
    int statements;    /* in that first choice, or 1 if it is a value */
    const char *shown; /* what people get in place of its first choice; may be NULL */
} Variable;

/* In the order in which a reader likes them. */
typedef enum { FROM_SHAPES, FROM_CALLS, FROM_LIBRARY, FROM_TESTS, N_ORIGINS } Origin;

typedef struct {
    const char *name; /* such as "sort-limit", "byteain" or "strings.sql:120" */
    Origin origin;
    const char *setup, *reset, *statement; /* the first two may be empty */
    GPtrArray *settings;                   /* Pair; one whose value comes out empty is left out */
    GPtrArray *variables;                  /* Variable */
    GPtrArray *larger;                     /* Shape: forms of it that do more of the same; may be NULL */
} Shape;

typedef struct {
    const Shape *shape;
    int values[]; /* for each variable: a number, or the place of a choice */
} Candidate;

/* A shape without texts, settings or variables. */
Shape *shape_new(Arena *arena, const char *name, Origin origin);

/* A shape's text that comes out as this one, whatever it has. */
const char *shape_quote(Arena *arena, const char *text);

/* Adds a variable that is either this text or empty, and returns what stands for it. */
const char *shape_add_optional(Arena *arena, Shape *shape, const char *text, const char *shown);

/* Adds each of these Variables that the shape's texts need, and that it lacks. */
void shape_complete(Shape *shape, const GPtrArray *common);

Candidate *candidate_usual(Arena *arena, const Shape *shape);

/* A copy, with another value for one variable. */
Candidate *candidate_with(Arena *arena, const Candidate *candidate, int variable, int value);

typedef struct {
    const char *setup, *reset, *statement;
    GPtrArray *settings; /* Pair */
    bool *used;          /* for each variable: whether these depend on it */
} CandidateSql;

CandidateSql candidate_sql(Arena *arena, const Candidate *candidate);

/* Equal for two that run the same. */
const char *candidate_sql_key(Arena *arena, const CandidateSql *sql);

/* Libraries are loaded by this setting in a server's configuration, and by LOAD in a session. */
#define LOADED_LIBRARIES "session_preload_libraries"

/* What gives a session one of those settings. */
const char *candidate_setting_sql(Arena *arena, const Pair *setting);

/* All of it as one script for psql, in the width of a mail. A long repeat is made by a query. */
const char *candidate_for_people(Arena *arena, const Candidate *candidate);
