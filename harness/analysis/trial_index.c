#include "harness/analysis/trial_index.h"

#include <math.h>

typedef struct {
    GPtrArray *trials;
    const Trial *with_settings;
    int broken;
} Entry;

struct TrialIndex {
    const Experiment *experiment;
    Entry *entries;
    int *done;   /* for each cell, how many of its first blocks are done */
    int *ranks;  /* for each block, its place among its cell's BLOCK_MEASURE, from 1 */
    Look *looks; /* for each cell */
};

static Entry *entry_of(const TrialIndex *index, int cell, int variant)
{
    return &index->entries[cell * list_length(index->experiment->variants) + variant];
}

static int by_block(const void *a, const void *b)
{
    return (*(Trial *const *)a)->block - (*(Trial *const *)b)->block;
}

static Look look_at(const LookPlan *plan, int done)
{
    /* Other tools' results are judged once, on all their blocks. */
    static const LookPlan once = {.looks = {.count = 1, .blocks = {G_MAXINT}}, .shares = {1}};
    Look look = {.plan = plan};

    if (!plan)
        return (Look){.reached = true, .blocks = G_MAXINT, .plan = &once};
    for (int i = 0; i < plan->looks.count && plan->after + plan->looks.blocks[i] <= done; i++) {
        look.reached = true;
        look.number = i;
    }
    look.blocks = plan->after + plan->looks.blocks[look.number];
    return look;
}

static void find_looks(Arena *arena, TrialIndex *index)
{
    const Experiment *experiment = index->experiment;
    int *counts = ARENA_NEW(arena, int, list_length(experiment->cells));

    EACH (Block, block, experiment->blocks) {
        counts[block->cell] += block->purpose == BLOCK_MEASURE;
        index->ranks[block->index] = counts[block->cell];
        if (block->done && block->purpose == BLOCK_MEASURE && counts[block->cell] == index->done[block->cell] + 1)
            index->done[block->cell]++;
    }
    EACH (Cell, cell, experiment->cells) {
        Look *look = &index->looks[cell->index];

        *look = look_at(look_plan(cell), index->done[cell->index]);
        /* Until there are enough fresh blocks for a look, the earlier ones stand. */
        if (!look->reached && look->plan->after)
            *look = look_at(cell->first_looks, index->done[cell->index]);
    }
}

TrialIndex *trial_index_new(Arena *arena, const Experiment *experiment)
{
    int n_entries = list_length(experiment->cells) * list_length(experiment->variants);
    TrialIndex *index = ARENA_NEW(arena, TrialIndex, 1);

    *index = (TrialIndex){
        experiment, ARENA_NEW(arena, Entry, n_entries), ARENA_NEW(arena, int, list_length(experiment->cells)),
        ARENA_NEW(arena, int, list_length(experiment->blocks)), ARENA_NEW(arena, Look, list_length(experiment->cells))};
    for (int i = 0; i < n_entries; i++)
        index->entries[i].trials = arena_list(arena);
    find_looks(arena, index);
    EACH (Trial, trial, experiment->trials) {
        const Block *block = list_at(experiment->blocks, trial->block);
        Entry *place = entry_of(index, block->cell, trial->variant);

        place->broken += trial_is_fatal(trial) && !trial_is_unasked(experiment, trial);
        if (trial->settings)
            place->with_settings = trial;
        if (!trial_is_ok(trial) || !trial_is_current(experiment, trial) || block_only_explains(block))
            continue;
        g_ptr_array_add(place->trials, trial);
    }
    for (int i = 0; i < n_entries; i++)
        g_ptr_array_sort(index->entries[i].trials, by_block);
    return index;
}

const Experiment *trial_index_experiment(const TrialIndex *index)
{
    return index->experiment;
}

const GPtrArray *trial_index_get(const TrialIndex *index, const Cell *cell, const Variant *variant)
{
    return entry_of(index, cell->index, variant->index)->trials;
}

int trial_index_broken(const TrialIndex *index, const Cell *cell, const Variant *variant)
{
    return entry_of(index, cell->index, variant->index)->broken;
}

const Trial *trial_index_settings(const TrialIndex *index, const Cell *cell, const Variant *variant)
{
    return entry_of(index, cell->index, variant->index)->with_settings;
}

const Look *trial_index_look(const TrialIndex *index, const Cell *cell)
{
    return &index->looks[cell->index];
}

bool trial_index_is_judged(const TrialIndex *index, const Block *block)
{
    const Look *look = &index->looks[block->cell];
    int rank = index->ranks[block->index];

    return rank <= look->blocks && (!look->plan->after || rank > look->plan->after);
}

int trial_index_done(const TrialIndex *index, const Cell *cell)
{
    return index->done[cell->index];
}

/* Moves a place in a list on to this block, and returns the trial there, or NULL. */
static const Trial *seek(const GPtrArray *trials, int *place, int block)
{
    for (; *place < list_length(trials); ++*place) {
        const Trial *trial = list_at(trials, *place);

        if (trial->block >= block)
            return trial->block == block ? trial : NULL;
    }
    return NULL;
}

GArray *trial_index_contrast(const TrialIndex *index, const Cell *cell, const Term *terms, int n_terms,
                             TrialFigure figure, const void *context, double *means)
{
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree int *places = g_new0(int, (gsize)n_terms);
    g_autofree double *figures = g_new(double, (gsize)n_terms), *totals = g_new0(double, (gsize)n_terms);

    EACH (Trial, first, trial_index_get(index, cell, terms[0].variant)) {
        double sum = 0;

        for (int i = 0; i < n_terms; i++) {
            const Trial *trial = seek(trial_index_get(index, cell, terms[i].variant), &places[i], first->block);

            figures[i] = trial ? figure(trial, context) : NAN;
            sum += terms[i].weight * figures[i];
        }
        if (!isfinite(sum) || !trial_index_is_judged(index, list_at(index->experiment->blocks, first->block)))
            continue;
        g_array_append_val(sums, sum);
        for (int i = 0; i < n_terms; i++)
            totals[i] += figures[i];
    }
    for (int i = 0; means && i < n_terms; i++)
        means[i] = sums->len ? totals[i] / sums->len : NAN;
    return sums;
}

double trial_log_metric(const Trial *trial, const void *metric)
{
    double value = trial->values[*(const Metric *)metric];

    return value > 0 ? log(value) : NAN;
}
