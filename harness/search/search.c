#include "harness/search/search.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/reach/pick.h"
#include "harness/search/cases.h"
#include "harness/search/cover.h"
#include "harness/search/vary.h"
#include "harness/search/widen.h"
#include "harness/source/uses.h"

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

/* Code that a count of one session's instructions says little about. */
#define SHARED_CODE "LWLock|SpinLock|s_lock|pg_atomic|ConditionVariable|Latch|Semaphore|pg_usleep|sync\\(|XLogFlush"

/* The changed functions themselves, unless the compiler has inlined them on either side. */
static void read_count(const Batch *batch, int place, Count *count)
{
    const CandidateResult *results[] = {batch_result(batch, BASE, place), batch_result(batch, PATCHED, place)};
    bool visible = results[BASE]->inside > 0 && results[PATCHED]->inside > 0;

    count->counted = true;
    for (int side = 0; side < N_SIDES; side++) {
        count->counted &= results[side]->outcome == PLAYED_OK && results[side]->total > 0;
        count->total[side] = (double)results[side]->total;
        count->inside[side] = (double)(visible ? results[side]->inside : results[side]->around);
    }
}

static bool count_round(const SearchSubject *subject, const GPtrArray *round, const char *doing, double seconds,
                        Widened *widened, GError **error)
{
    Arena *arena = subject->arena;
    Batch *batch = batch_new(arena);
    BatchRun run = {.counting = COUNT_INSTRUCTIONS,
                    .doing = doing,
                    .seconds = (int)ceil(fmax(START_SECONDS + 1.5 * seconds, LEAST_LIMIT))};

    EACH (Count, count, round)
        batch_add_to_count(batch, count->candidate, count->expected < LARGE_COUNT);
    if (!batches_run(subject, arena_list_of(arena, batch), &run, error))
        return false;
    for (int i = 0; i < list_length(round); i++)
        read_count(batch, i, list_at(round, i));
    widen_note_failures(batch, widened);
    return true;
}

/*
 * A round's size does not depend on the time that is left. So a search that is run again plans the same rounds, finds
 * them in the cache, and goes on from there. The first round also builds, which is no part of the budget. Nor is a wait
 * for a host, which moves the deadline of a token.
 */
static bool push_within_budget(const SearchSubject *subject, Push *push, Widened *widened, SearchFinding *finding,
                               GError **error)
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
        ok = count_round(subject, round,
                         arena_printf(subject->arena, "round %d: counting the instructions of %u candidate%s", number,
                                      round->len, plural(round->len)),
                         seconds, widened, error);
        if (number == 1)
            end = clock_seconds() - waits.deadline + budget - seconds - START_SECONDS;
    }
    cancel_follow(waits.parent);
    return ok;
}

/*
 * A test's statement may have run only thanks to another candidate's set-up, such as a role, and an indirect change may
 * come from what ran before. So such a case is counted again by itself, and may then give way to the next.
 */
static GPtrArray *choose_cases(const SearchSubject *subject, const Push *push, Widened *widened, GError **error)
{
    GPtrArray *checked = arena_list(subject->arena), *cases = NULL;

    for (guint before = G_MAXUINT; before != checked->len;) {
        before = checked->len;
        cases = cases_choose(subject->arena, push);
        EACH (Case, chosen, cases) {
            if ((chosen->count->candidate->shape->origin < FROM_LIBRARY && !count_is_indirect(chosen->count)) ||
                g_ptr_array_find(checked, chosen->count, NULL))
                continue;
            g_ptr_array_add(checked, chosen->count);
            if (!count_round(subject, arena_list_of(subject->arena, chosen->count), "counting a case by itself",
                             subject->matrix->search, widened, error))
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
    if (counts->len && !count_round(subject, counts, "counting SQL for the other changed code", subject->matrix->search,
                                    widened, error))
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

static bool changes_shared_code(const ChangedCode *code)
{
    EACH (ChangedFile, file, code->files) {
        for (guint i = 0; i < file->spans->len; i++) {
            LineSpan span = g_array_index(file->spans, LineSpan, i);

            for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++) {
                if (g_regex_match_simple(SHARED_CODE, file->lines[line - 1], G_REGEX_RAW, 0))
                    return true;
            }
        }
        if (strstr(file->path, "/lmgr/"))
            return true;
    }
    return false;
}

static bool is_candidate(const SearchSubject *subject, const WorkloadReach *found)
{
    return list_contains(subject->written.from_library, found->workload->name);
}

/* Whether it runs a changed line that no candidate runs. */
static bool runs_more(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change,
                      const WorkloadReach *found)
{
    for (guint i = 0; i < change->lines->len; i++) {
        bool by_statement = index_runs(indexed, list_at(change->lines, (int)i));

        EACH (WorkloadReach, other, change->workloads)
            by_statement |= other->runs[i] > 0 && is_candidate(subject, other);
        if (found->runs[i] > 0 && !by_statement)
            return true;
    }
    return false;
}

/* Of the workloads that are no candidates, the first that adds to what the cases show is timed whole. */
static GPtrArray *pick_beside_cases(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change)
{
    bool shared = changes_shared_code(subject->code[BASE]) || changes_shared_code(subject->code[PATCHED]);

    EACH (WorkloadReach, found, change->workloads) {
        found->reach.why = "";
        if (!found->reach.run_lines || is_candidate(subject, found))
            continue;
        if (runs_more(subject, indexed, change, found))
            found->reach.why = "runs changed lines that no statement does";
        else if (shared && found->workload->kind->has_clients)
            found->reach.why = "has several clients, and the change is about locks or waits";
        if (*found->reach.why)
            return arena_list_of(subject->arena, &found->reach);
    }
    return arena_list(subject->arena);
}

static SearchFinding *finding_of(const SearchSubject *subject, const Widened *widened)
{
    SearchFinding *finding = ARENA_NEW(subject->arena, SearchFinding, 1);

    *finding = (SearchFinding){.variant = subject->variants[PATCHED]->name,
                               .changed_lines = list_length(widened->lines),
                               .run_lines = widened->run_lines,
                               .compared_lines = widened->compared_lines,
                               .all_counted = widened->all_counted,
                               .unrun = widened->unrun,
                               .cases = arena_list(subject->arena)};
    return finding;
}

static bool search(SearchSubject *subject, const ChangeReach *change, const char *prefix, Searched *searched,
                   GError **error)
{
    Arena *arena = subject->arena;
    const char *from = subject->variants[BASE]->tree, *to = subject->variants[PATCHED]->tree;
    Push *push = push_new(arena);
    Indexed indexed;
    Widened widened;

    for (int side = 0; side < N_SIDES; side++) {
        ChangedCode *code = changed_code(arena, subject->source, from, to, side == BASE, error);

        if (!code || !uses_add(arena, subject->source, subject->variants[side]->tree, code, error))
            return false;
        subject->code[side] = code;
    }
    if (!index_look_up(subject, &indexed, error) || !widen(subject, &indexed, &widened, error))
        return false;
    *searched = (Searched){.finding = finding_of(subject, &widened),
                           .workloads = node_new(arena, NODE_MAP, "the search", NULL)};
    if (!subject->matrix->searches)
        return true;
    if (!push_within_budget(subject, push, &widened, searched->finding, error))
        return false;
    searched->finding->counted = push_counted(push);
    GPtrArray *cases = choose_cases(subject, push, &widened, error);

    if (!cases || !add_cover(subject, &widened, cases, searched->finding, error) ||
        !add_refused(subject, &widened, cases, error))
        return false;
    if (widened.fatal)
        case_add(arena, push, &(Case){.kind = CASE_FATAL, .row = "extreme", .count = count_of(arena, widened.fatal)},
                 prefix, searched->finding, searched->workloads);
    EACH (Case, chosen, cases)
        case_add(arena, push, chosen, prefix, searched->finding, searched->workloads);
    searched->picks = list_length(searched->workloads->children) ? pick_beside_cases(subject, &indexed, change)
                                                                 : reach_pick(arena, change);
    return true;
}

const Experiment *search_resolve(Arena *arena, const Matrix *matrix, ExperimentKind kind, const Notifier *notifier,
                                 Trees *trees, GError **error)
{
    Design design = {.kind = kind,
                     .matrix = matrix_bind(arena, node_copy(arena, matrix->document), "/", matrix->files, error)};

    if (!design.matrix)
        return NULL;
    matrix_keep_picks(design.matrix, matrix);
    return resolve_new(arena, &design, notifier, trees, error);
}

bool search_variant(Arena *arena, const Matrix *matrix, ExperimentKind kind, const ChangeReach *change,
                    const Notifier *notifier, Searched *searched, GError **error)
{
    g_auto(Trees) trees = {0};
    const Experiment *experiment = search_resolve(arena, matrix, kind, NULL, &trees, error);

    if (!experiment)
        return false;
    const Variant *variant = named_find(experiment->variants, change->variant);
    SearchSubject subject = {.arena = arena,
                             .notifier = notifier,
                             .matrix = matrix,
                             .kind = kind,
                             .source = trees.source,
                             .variants = {experiment_baseline(experiment, variant), variant},
                             .written = written_read(arena)};

    return search(&subject, change, experiment->variants->len > 2 ? arena_printf(arena, "%s-", variant->name) : "",
                  searched, error);
}

bool search_narrow(Arena *arena, Node *document, const Matrix *matrix, const GPtrArray *all)
{
    Node *workloads = node_new(arena, NODE_MAP, node_get(document, "workloads")->origin, NULL);
    bool has_clients = false;

    EACH (Searched, searched, all) {
        EACH (Node, workload, searched->workloads ? searched->workloads->children : NULL)
            node_put(arena, workloads, workload->name, node_copy(arena, workload));
        EACH (Reach, reach, searched->picks) {
            const Workload *picked = named_find(matrix->workloads, reach->workload);
            const char *name = picked->family;

            has_clients |= picked->kind->has_clients;
            node_put(arena, workloads, name, node_copy(arena, node_get(node_get(matrix->document, "workloads"), name)));
        }
    }
    node_put(arena, document, "workloads", workloads);
    node_remove(document, "search");
    node_remove(document, "candidates");
    if (!has_clients)
        node_remove(document, "clients");
    return list_length(workloads->children) > 0;
}
