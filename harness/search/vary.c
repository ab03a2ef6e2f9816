#include "harness/search/vary.h"

#define LARGE_FACTOR 16

/* Of those that the caller gives. As a number of rows, more would make many set-ups slow. */
#define LARGEST_VALUE 20000

void vary_choices(Arena *arena, const Candidate *candidate, GPtrArray *out)
{
    g_autoptr(Arena) scratch = arena_new();
    const bool *used = candidate_sql(scratch, candidate).used;

    for (int i = 0; i < list_length(candidate->shape->variables); i++) {
        const Variable *variable = list_at(candidate->shape->variables, i);

        for (int choice = 0; used[i] && !variable->optional && choice < list_length(variable->choices); choice++) {
            if (choice != candidate->values[i])
                g_ptr_array_add(out, candidate_with(arena, candidate, i, choice));
        }
    }
}

static void add_number(Arena *arena, const Candidate *candidate, int place, int value, GPtrArray *out)
{
    const Variable *variable = list_at(candidate->shape->variables, place);

    if (value != candidate->values[place] && value >= variable->least && value <= variable->most)
        g_ptr_array_add(out, candidate_with(arena, candidate, place, value));
}

void vary_numbers(Arena *arena, const Candidate *candidate, const GArray *values, GPtrArray *out)
{
    g_autoptr(Arena) scratch = arena_new();
    const bool *used = candidate_sql(scratch, candidate).used;

    for (int i = 0; i < list_length(candidate->shape->variables); i++) {
        const Variable *variable = list_at(candidate->shape->variables, i);
        int large = MIN(LARGE_FACTOR * MAX(variable->usual, 4), variable->most);

        if (!used[i] || variable->choices)
            continue;
        if (variable->usual > 0)
            add_number(arena, candidate, i, MAX(variable->least, 1), out);
        add_number(arena, candidate, i, large, out);
        for (guint j = 0; values && j < values->len; j++) {
            if (g_array_index(values, int, j) <= MAX(large, LARGEST_VALUE))
                add_number(arena, candidate, i, g_array_index(values, int, j), out);
        }
    }
}

Candidate *vary_smaller(Arena *arena, const Candidate *candidate)
{
    Candidate *smaller = candidate_usual(arena, candidate->shape);

    for (int i = 0; i < list_length(candidate->shape->variables); i++) {
        const Variable *variable = list_at(candidate->shape->variables, i);

        smaller->values[i] =
            variable->choices ? candidate->values[i] : MAX((candidate->values[i] + 3) / 4, variable->least);
    }
    return smaller;
}
