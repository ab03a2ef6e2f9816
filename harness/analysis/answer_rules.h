/* The rules by which one result of a variant is right or wrong, given the same result in the baseline's trials. */
#pragma once

#include "harness/analysis/difference.h"
#include "harness/load/sql_doubt.h"
#include "harness/load/sql_shape.h"
#include "harness/protocol/jobs.h"

/* Why a result is NOT_COMPARABLE, if its ORDER BY or its LIMIT may explain the difference. */
#define TIES_UNTOLD "ties may decide it"

/* What one trial has of a result. */
typedef struct {
    const AnswerResult *forms[N_FORMS]; /* NULL for those that it lacks; all, for a table that it did not list */
    const AnswerResult *on_primary;     /* for a replica's table */
    long long executions;
    int tables;  /* that it has changed */
    bool steady; /* a later execution is known to have given the same rows as the first */
} AnswerSample;

/* One statement, program or table. */
typedef struct {
    AnswerSource source;
    GPtrArray *ours, *theirs; /* AnswerSample: the baseline's, and the variant's. Neither is empty. */
    SqlShape shape;
    bool random;       /* its SQL draws random values */
    bool same_plans;   /* both variants' are known, and equal */
    bool lumped;       /* release 0.2 made one digest of all statements, and tried no other forms */
    SqlDoubt doubt;    /* where a difference would not show a fault */
    bool own_table;    /* a variant's own variable names the table */
    bool data_differs; /* the variants' set-ups may have made different rows */
} AnswerSubject;

typedef struct {
    DifferenceKind kind;
    const char *note;
    const AnswerResult *ours, *theirs; /* that differ; either may be NULL, for a table that was not changed */
    bool later, against_primary;
    bool seen_to_differ; /* as in a Difference */
} AnswerFinding;

/* Of two that are NOT_COMPARABLE, the graver is one that was seen to differ. */
bool answer_is_graver(const AnswerFinding *a, const AnswerFinding *b);

/* The gravest finding about one of the variant's trials. */
AnswerFinding answer_judge(const AnswerSubject *subject, const AnswerSample *sample);
