#include "harness/search/cases.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/edit.h"

/* As logarithms of ratios. A smaller gain takes minutes to time, and changes nothing beside a sure loss. */
#define GAIN_BESIDE_LOSS 0.05

/* The largest case is timed if its counts differ by this much, and it is so many times as large as any other case. */
#define OTHER_WORK 0.0005
#define LARGER 8

static const char *source_of(Arena *arena, const Shape *shape)
{
    static const char *const words[N_ORIGINS] = {[FROM_SHAPES] = "the shape",
                                                 [FROM_CALLS] = "calls of",
                                                 [FROM_LIBRARY] = "the library's",
                                                 [FROM_TESTS] = "the test"};

    return arena_printf(arena, "%s %s", words[shape->origin], shape->name);
}

/* Some steps of a test's set-up may fail without the others, as they did when the candidate was counted. */
static Node *workload_of(Arena *arena, const Candidate *candidate)
{
    CandidateSql sql = candidate_sql(arena, candidate);
    const char *origin = source_of(arena, candidate->shape);
    Node *workload = node_new(arena, NODE_MAP, origin, NULL);

    if (*sql.setup)
        matrix_put_text(arena, workload, "setup", origin,
                        arena_printf(arena, "%s%s\n",
                                     candidate->shape->origin >= FROM_LIBRARY ? "\\set ON_ERROR_STOP off\n" : "",
                                     sql.setup));
    if (*sql.reset)
        matrix_put_text(arena, workload, "reset", origin, arena_printf(arena, "%s;", sql.reset));
    matrix_put_text(arena, workload, "statement", origin, arena_printf(arena, "%s;", sql.statement));
    Node *settings =
        sql.settings->len ? node_put(arena, workload, "settings", node_new(arena, NODE_MAP, origin, NULL)) : NULL;

    /* A setting's name may have a dot, so it is no path of keys. */
    EACH (Pair, setting, sql.settings)
        node_put(arena, settings, setting->name, node_new(arena, NODE_SCALAR, origin, setting->value));
    return workload;
}

static const char *series_of(Arena *arena, const Push *push, const Count *count)
{
    int place;
    const GPtrArray *series = push_series(push, count, &place);
    GPtrArray *points = arena_list(arena);

    EACH (Count, point, series)
        g_ptr_array_add(points, arena_printf(arena, "%s at %d", finding_change(arena, point->total),
                                             point->candidate->values[place]));
    if (!points->len)
        return "";
    return arena_printf(arena, "%s: %s", ((Variable *)list_at(count->candidate->shape->variables, place))->name,
                        arena_take(arena, text_join(points, ", ")));
}

void case_add(Arena *arena, const Push *push, const Case *chosen, const char *prefix, SearchFinding *finding,
              Node *workloads)
{
    const Count *count = chosen->count;
    FoundCase *found = ARENA_NEW(arena, FoundCase, 1);

    *found = (FoundCase){.kind = chosen->kind,
                         .workload = chosen->row ? arena_printf(arena, "%s%s", prefix, chosen->row) : "",
                         .source = source_of(arena, count->candidate->shape),
                         .sql = candidate_for_people(arena, count->candidate),
                         .series = count->counted ? series_of(arena, push, count) : "",
                         .error = or_empty(chosen->error)};
    memcpy(found->total, count->total, sizeof found->total);
    memcpy(found->inside, count->inside, sizeof found->inside);
    g_ptr_array_add(finding->cases, found);
    if (chosen->row)
        node_put(arena, workloads, found->workload, workload_of(arena, count->candidate));
}

void cases_append(Arena *arena, GPtrArray *cases, Case chosen)
{
    g_ptr_array_add(cases, ARENA_COPY(arena, chosen));
}

/* Returns the one that is to be timed first, or NULL. */
static const Count *choose_leads(Arena *arena, const Push *push, Direction direction, double least, GPtrArray *cases)
{
    const GPtrArray *leads = push_leads(push, direction);
    Count *first = leads->len ? list_at(leads, 0) : NULL, *second = leads->len > 1 ? list_at(leads, 1) : NULL;
    Count *inside = push_inside_lead(push, direction);
    CaseKind kind = direction == TOWARD_LOSS ? CASE_WORST : CASE_BEST;

    if (!first || count_change(first, direction) < least) {
        if (inside)
            cases_append(arena, cases, (Case){.kind = kind, .count = inside});
        return NULL;
    }
    cases_append(arena, cases, (Case){.kind = kind, .row = case_names[kind], .count = first});
    if (kind == CASE_WORST && second && count_change(first, direction) < SURE_TO_SHOW &&
        count_change(second, direction) >= WORTH_TIMING)
        cases_append(arena, cases, (Case){.kind = kind, .row = "second-worst", .count = second});
    return first;
}

/* A change in the use of memory shows only with much data. Code that does the very same work has none. */
static bool needs_largest(const Count *largest, const GPtrArray *cases)
{
    if (!largest || fabs(count_change(largest, TOWARD_LOSS)) < OTHER_WORK)
        return false;
    EACH (Case, chosen, cases) {
        if (chosen->row && LARGER * chosen->count->inside[PATCHED] > largest->inside[PATCHED])
            return false;
    }
    return true;
}

/* Equal counts do not rule out a loss to caches, the kernel or a sleep. So without a worst case, the busiest is timed.
 */
GPtrArray *cases_choose(Arena *arena, const Push *push)
{
    GPtrArray *cases = arena_list(arena);
    const Count *worst = choose_leads(arena, push, TOWARD_LOSS, WORTH_TIMING, cases);
    bool clear_loss = worst && count_change(worst, TOWARD_LOSS) >= SURE_TO_SHOW;
    const Count *best = choose_leads(arena, push, TOWARD_GAIN, clear_loss ? GAIN_BESIDE_LOSS : WORTH_TIMING, cases);
    Count *busiest = push_busiest(push), *largest = push_largest(push);

    if (!worst && busiest && !(best && best->candidate->shape == busiest->candidate->shape))
        cases_append(arena, cases, (Case){.kind = CASE_BUSIEST, .row = case_names[CASE_BUSIEST], .count = busiest});
    if (!clear_loss && needs_largest(largest, cases))
        cases_append(arena, cases, (Case){.kind = CASE_BUSIEST, .row = "largest", .count = largest});
    return cases;
}
