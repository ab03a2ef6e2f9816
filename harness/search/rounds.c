#include "harness/search/rounds.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/search/vary.h"

/* A line of the coverage build stands for about so many instructions of the other. */
#define INSTRUCTIONS_A_LINE 3

/* The budget is for about so many rounds. In one, a server needs some seconds to start under callgrind. */
#define USUAL_ROUNDS 5
#define START_SECONDS 5

/* A round is cut off no sooner, since on a busy host the server's start alone may take a short round's time. */
#define LEAST_LIMIT 30

/* In seconds from now. */
#define NEVER 1e9

/* A candidate with more instructions is not warmed up, since filling the caches is next to nothing beside it. */
#define LARGE_COUNT 40e6

/* Two counts of a candidate that differ by a larger part are not of the same work. */
#define SAME_WORK 0.1

/* How often a case is counted by itself, unless it has more than so many instructions. */
#define REPEATS 3
#define MOST_REPEATED 100e6

/* The changed functions themselves, unless the compiler has inlined them on either side. */
static void read_count(const Batch *batch, int base_place, int patched_place, Count *count)
{
    const CandidateResult *results[] = {batch_result(batch, BASE, base_place),
                                        batch_result(batch, PATCHED, patched_place)};
    bool visible = results[BASE]->inside > 0 && results[PATCHED]->inside > 0;

    count->counted = true;
    for (int side = 0; side < N_SIDES; side++) {
        count->counted &= results[side]->outcome == PLAYED_OK && results[side]->total > 0;
        count->total[side] = (double)results[side]->total;
        count->inside[side] = (double)(visible ? results[side]->inside : results[side]->around);
    }
}

static bool run_batch(const SearchSubject *subject, Batch *batch, const char *doing, double seconds, Widened *widened,
                      GError **error)
{
    BatchRun run = {.counting = COUNT_INSTRUCTIONS,
                    .doing = doing,
                    .seconds = (int)ceil(fmax(START_SECONDS + 1.5 * seconds, LEAST_LIMIT))};

    if (!batches_run(subject, arena_list_of(subject->arena, batch), &run, error))
        return false;
    widen_note_failures(batch, widened);
    return true;
}

bool rounds_count(const SearchSubject *subject, const GPtrArray *round, const char *doing, double seconds,
                  Widened *widened, GError **error)
{
    Batch *batch = batch_new(subject->arena);

    EACH (Count, count, round)
        batch_add_to_count(batch, count->candidate, count->expected < LARGE_COUNT);
    if (!run_batch(subject, batch, doing, seconds, widened, error))
        return false;
    for (int i = 0; i < list_length(round); i++)
        read_count(batch, i, i, list_at(round, i));
    return true;
}

static double difference_of(const Count *count)
{
    return fabs(count->total[PATCHED] - count->total[BASE]);
}

/*
 * Nothing has run before it in its session, so it is always warmed up. One execution may happen to prune a page or to
 * start a worker, so the two sides' counts that are nearest to each other stand.
 */
bool rounds_count_alone(const SearchSubject *subject, Count *count, Widened *widened, GError **error)
{
    Batch *batch = batch_new(subject->arena);
    double among_others = count->total[BASE];

    batch_add_to_count(batch, count->candidate, true);
    while (batch_size(batch) < REPEATS && fmax(among_others, count->total[PATCHED]) < MOST_REPEATED)
        batch_repeat(batch);
    if (!run_batch(subject, batch, "counting a case by itself", subject->matrix->search, widened, error))
        return false;
    read_count(batch, 0, 0, count);
    for (int pair = 1; count->counted && pair < batch_size(batch) * batch_size(batch); pair++) {
        Count other = *count;

        read_count(batch, pair / batch_size(batch), pair % batch_size(batch), &other);
        if (other.counted && difference_of(&other) < difference_of(count))
            *count = other;
    }
    count->apart = fabs(count->total[BASE] - among_others) > SAME_WORK * among_others;
    return true;
}

/*
 * A round's size does not depend on the time that is left. So a search that is run again plans the same rounds, finds
 * them in the cache, and goes on from there. The first round also builds, which is no part of the budget. Nor is a wait
 * for a host, which moves the deadline of a token.
 */
bool rounds_push(const SearchSubject *subject, Push *push, Widened *widened, SearchFinding *finding, GError **error)
{
    double budget = subject->matrix->search, seconds = budget / USUAL_ROUNDS, end = 0;
    CancelToken waits = {.parent = cancel_current(), .deadline = clock_seconds() + NEVER};
    bool ok = true;

    if (widened->fatal)
        push_offer(push, vary_smaller(subject->arena, widened->fatal), LARGE_COUNT);
    EACH (Prospect, prospect, widened->prospects)
        push_offer(push, prospect->candidate, INSTRUCTIONS_A_LINE * prospect->lines);
    cancel_follow(&waits);
    for (int number = 1; ok; number++) {
        const GPtrArray *round = push_round(push, seconds);

        finding->cut_short = round->len && number > 1 && clock_seconds() - waits.deadline >= end;
        if (!round->len || finding->cut_short)
            break;
        ok = rounds_count(subject, round,
                          arena_printf(subject->arena, "round %d: counting the instructions of %u candidate%s", number,
                                       round->len, plural(round->len)),
                          seconds, widened, error);
        if (number == 1)
            end = clock_seconds() - waits.deadline + budget - seconds - START_SECONDS;
    }
    cancel_follow(waits.parent);
    return ok;
}
