/* From a matrix to an experiment's variants, each with its git tree. Nothing is built, and nothing is stored. */
#pragma once
/* Circle of includes: resolving ends with trust.h, which reads and completes the Trees. */

#include "harness/model/experiment.h"
#include "harness/source/source.h"

/* What it takes to build an experiment, and is not stored with it. */
typedef struct {
    Source *source;
    const char *folder;         /* as source_folder() gives it */
    const char *base;           /* the tree that a host gets whole; every variant is sent as its difference from it */
    const char *tuned;          /* the tuned variant's tree before any constant is replaced, or NULL */
    GHashTable *lineages;       /* in the sandbox: from each variant's commit to its Lineage */
    const VariantSpec *refused; /* after resolve_new() has failed: the variant that was at fault, or NULL */
} Trees;

void trees_clear(Trees *trees);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trees, trees_clear)

/* Opens the matrix's source, with its time limits. */
Source *resolve_source(const Matrix *matrix, const Notifier *notifier, GError **error);

/* Gives a loaded experiment's source a new place. The store keeps the old one. */
void resolve_move(const Experiment *experiment, const char *repo);

/* Adds a hint about that to an error from a stored experiment's source. Returns false. */
bool resolve_suggest_move(GError **error);

/* The experiment lives in the arena. The design's matrix must outlive it, and the notifier must outlive the trees. */
Experiment *resolve_new(Arena *arena, const Design *design, const Notifier *notifier, Trees *trees, GError **error);

/* Makes a stored experiment's trees again, from its commits and its stored patches. */
bool resolve_again(const Experiment *experiment, const Notifier *notifier, Trees *trees, GError **error);

/* Sets how many comparisons share the 95%, for so many cells over all hosts. */
void resolve_comparisons(Experiment *experiment, int cells);
