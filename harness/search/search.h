/* The search for the statements on which a variant does worst and best. docs/search-method.md has the method. */
#pragma once

#include "harness/matrix/node.h"
#include "harness/model/finding.h"
#include "harness/plan/resolve.h"
#include "harness/reach/count.h"

/* All lives in the arena. */
typedef struct {
    SearchFinding *finding; /* NULL if there was no search */
    Node *workloads;        /* a map of those that are to be timed for that, or NULL */
    GPtrArray *picks;       /* Reach: those of the matrix's own workloads that are to be timed too */
    bool fails_on_base;     /* the search has ended with an error that is not the variant's fault */
} Searched;

/* As resolve_new(), which changes a matrix, but for a copy. */
const Experiment *search_resolve(Arena *arena, const Matrix *matrix, ExperimentKind kind, const Notifier *notifier,
                                 Trees *trees, GError **error);

/*
 * Searches for one variant of a matrix whose workloads are "auto". `change` is its reach in those, on the base, and
 * `kind` that of the experiment which is to time what is found.
 */
bool search_variant(Arena *arena, const Matrix *matrix, ExperimentKind kind, const ChangeReach *change,
                    const Notifier *notifier, Searched *searched, GError **error);

/* Leaves in the document only the workloads that these Searched have chosen. Returns whether there are any. */
bool search_narrow(Arena *arena, Node *document, const Matrix *matrix, const GPtrArray *all);
