#include "harness/analysis/answers.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/load/action.h"

/* What gives other values each time that a set-up is run. pgjoust seeds random(). */
#define UNSEEDED                                                                                                       \
    "\\b(uuid\\w*|gen_random\\w+|now|\\w*timestamp|timeofday)\\s*\\(\\s*\\)|\\bcurrent_(date|time\\w*)\\b|'now'"

bool difference_is_wrong(const Difference *difference)
{
    return difference->kind == DIFFERENT_ROWS || difference->kind == DIFFERENT_ORDER;
}

bool answers_differ(const GPtrArray *differences, const Variant *variant)
{
    EACH (Difference, difference, differences) {
        if (difference->variant == variant && difference_is_wrong(difference))
            return true;
    }
    return false;
}

static int count_unlike(const GPtrArray *trials, const Trial *model, const char *probe)
{
    int count = 0;

    EACH (Trial, trial, trials)
        count += trial_probe(trial, probe) != trial_probe(model, probe);
    return count;
}

/* With one trial, only its own later execution can show that. */
static bool repeats(const GPtrArray *trials, const char *probe)
{
    const Trial *first = list_at(trials, 0);

    return trials->len > 1 ? count_unlike(trials, first, probe) == 0
                           : trial_probe(first, "later_order") == trial_probe(first, "answer_order");
}

static bool data_may_differ(Arena *arena, const Experiment *experiment, const Workload *workload,
                            const Difference *pair)
{
    const char *setup = workload->setup ? input_text(arena, workload->setup) : NULL;
    bool shared = experiment->matrix->data == DATA_SHARED ||
                  (experiment->matrix->data == DATA_AUTO &&
                   strcmp(pair->variant->data_format, pair->baseline->data_format) == 0 &&
                   build_options_equal(&pair->variant->spec->build, &pair->baseline->spec->build));

    return !shared && setup && g_regex_match_simple(UNSEEDED, setup, G_REGEX_CASELESS, 0);
}

/* The digest is of all the statements' rows, so each one that returns rows must ask for an order. */
static bool is_ordered(Arena *arena, const Workload *workload)
{
    bool ordered = false;

    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->statement)) {
        if (!statement->ordered &&
            g_strv_contains((const char *const[]){"SELECT", "WITH", "TABLE", "(", NULL}, statement->keyword))
            return false;
        ordered |= statement->ordered;
    }
    return ordered;
}

static void add(Arena *arena, GPtrArray *differences, Difference pair, DifferenceKind kind, const char *ours,
                const char *theirs)
{
    Difference *difference = ARENA_NEW(arena, Difference, 1);

    *difference = pair;
    difference->kind = kind;
    difference->baseline_text = or_empty(ours);
    difference->variant_text = or_empty(theirs);
    g_ptr_array_add(differences, difference);
}

void answers_compare(Arena *arena, const TrialIndex *index, const Cell *cell, const Variant *variant,
                     GPtrArray *differences)
{
    const Experiment *experiment = trial_index_experiment(index);
    const Workload *workload = experiment_workload(experiment, cell);
    Difference pair = {.cell = cell, .variant = variant, .baseline = experiment_baseline(experiment, variant)};
    const GPtrArray *ours = trial_index_get(index, cell, pair.baseline),
                    *theirs = trial_index_get(index, cell, variant);

    if (!ours->len || !theirs->len || isnan(trial_probe(list_at(ours, 0), "answer_set")))
        return;
    const Trial *model = list_at(ours, 0), *ours_shown = trial_index_settings(index, cell, pair.baseline);
    const Trial *theirs_shown = trial_index_settings(index, cell, variant);
    const char *base_rows = ours_shown ? ours_shown->answer : NULL,
               *other_rows = theirs_shown ? theirs_shown->answer : NULL;

    pair.of = list_length(theirs);
    pair.baseline_rows = trial_probe(model, "answer_rows");
    pair.variant_rows = trial_probe(list_at(theirs, 0), "answer_rows");
    pair.trials = count_unlike(theirs, model, "answer_set");
    if (pair.trials && (!repeats(ours, "answer_set") || data_may_differ(arena, experiment, workload, &pair)))
        add(arena, differences, pair, NOT_COMPARABLE, NULL, NULL);
    else if (pair.trials)
        add(arena, differences, pair, DIFFERENT_ROWS, base_rows, other_rows);
    else if ((pair.trials = count_unlike(theirs, model, "answer_order")) && repeats(ours, "answer_order") &&
             is_ordered(arena, workload))
        add(arena, differences, pair, DIFFERENT_ORDER, base_rows, other_rows);
    if (ours_shown && theirs_shown && g_strcmp0(ours_shown->plan, theirs_shown->plan) != 0)
        add(arena, differences, pair, DIFFERENT_PLAN, ours_shown->plan, theirs_shown->plan);
}
