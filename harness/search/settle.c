#include "harness/search/settle.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/load/sql_shape.h"
#include "harness/search/cover.h"
#include "harness/search/rounds.h"

/*
 * A test's statement may have run only thanks to another candidate's set-up, such as a role. An indirect change, and
 * that of a write, may come from what ran before.
 */
static bool is_doubtful(Arena *arena, const Count *count)
{
    return count->candidate->shape->origin >= FROM_LIBRARY || count_is_indirect(count) ||
           (fabs(count_change(count, TOWARD_LOSS)) >= WORTH_TIMING &&
            !sql_only_reads(candidate_sql(arena, count->candidate).statement));
}

/* A doubtful case is counted again by itself, and may then give way to the next. */
static GPtrArray *choose_cases(const SearchSubject *subject, const Push *push, Widened *widened, GError **error)
{
    GPtrArray *checked = arena_list(subject->arena), *cases = NULL;

    for (guint before = G_MAXUINT; before != checked->len;) {
        before = checked->len;
        cases = cases_choose(subject->arena, push);
        EACH (Case, chosen, cases) {
            if (!is_doubtful(subject->arena, chosen->count) || g_ptr_array_find(checked, chosen->count, NULL))
                continue;
            g_ptr_array_add(checked, chosen->count);
            if (!rounds_count_alone(subject, chosen->count, widened, error))
                return NULL;
        }
    }
    return cases;
}

static Count *count_of(Arena *arena, const Candidate *candidate)
{
    Count *count = ARENA_NEW(arena, Count, 1);

    count->candidate = candidate;
    return count;
}

/* The further candidates are counted, which shows that they run by themselves. */
static bool add_cover(const SearchSubject *subject, Widened *widened, GPtrArray *cases, SearchFinding *finding,
                      GError **error)
{
    Arena *arena = subject->arena;
    GPtrArray *timed = arena_list(arena), *counts = arena_list(arena);
    bool may_be_same = widened->compared_lines >= LEAST_COMPARED * list_length(widened->lines);
    int number = 0;
    Cover cover;

    EACH (Case, chosen, cases) {
        may_be_same &= chosen->kind != CASE_WORST;
        if (chosen->row)
            g_ptr_array_add(timed, (void *)chosen->count->candidate);
    }
    if (!cover_choose(subject, widened, timed, may_be_same, &cover, error))
        return false;
    EACH (Candidate, candidate, cover.more)
        g_ptr_array_add(counts, count_of(arena, candidate));
    if (counts->len && !rounds_count(subject, counts, "counting SQL for the other changed code",
                                     subject->matrix->search, widened, error))
        return false;
    EACH (Count, count, counts) {
        if (count->counted)
            cases_append(
                arena, cases,
                (Case){.kind = CASE_BUSIEST, .row = arena_printf(arena, "other-%d", ++number), .count = count});
    }
    finding->untimed = cover.left + list_length(counts) - number;
    return true;
}

/* An error may have come from what ran before in the same session, so these are run again without that. */
static bool add_refused(const SearchSubject *subject, const Widened *widened, GPtrArray *cases, GError **error)
{
    Arena *arena = subject->arena;
    Batch *batch = batch_new(arena);
    BatchRun run = {.counting = COUNT_LINES, .doing = "running again what has failed on the patched server"};

    EACH (Candidate, candidate, widened->refused)
        batch_add(batch, candidate);
    if (batch_size(batch) && !batches_run(subject, arena_list_of(arena, batch), &run, error))
        return false;
    for (int i = 0; i < batch_size(batch); i++) {
        const CandidateResult *result = batch_result(batch, PATCHED, i);

        if (result->outcome != PLAYED_ERROR || batch_result(batch, BASE, i)->outcome != PLAYED_OK)
            continue;
        cases_append(arena, cases,
                     (Case){.kind = CASE_REFUSED,
                            .count = count_of(arena, batch_candidate(batch, i)),
                            .error = arena_take(arena, text_printable(or_empty(result->text)))});
        break;
    }
    return true;
}

GPtrArray *settle_cases(const SearchSubject *subject, const Push *push, Widened *widened, SearchFinding *finding,
                        GError **error)
{
    Arena *arena = subject->arena;
    GPtrArray *cases = choose_cases(subject, push, widened, error), *all = arena_list(arena);

    if (!cases || !add_cover(subject, widened, cases, finding, error) || !add_refused(subject, widened, cases, error))
        return NULL;
    if (widened->fatal)
        cases_append(arena, all,
                     (Case){.kind = CASE_FATAL, .row = "extreme", .count = count_of(arena, widened->fatal)});
    g_ptr_array_extend(all, cases, NULL, NULL);
    return all;
}
