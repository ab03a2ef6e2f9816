#include "harness/search/widen.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/search/calls.h"
#include "harness/search/tests.h"
#include "harness/search/vary.h"

/* For the candidates near the seeds. A set-up takes about ten times as long as a candidate. */
#define MOST_CANDIDATES 1800
#define MOST_SETUPS 160
#define MOST_SECONDS 60

#define MOST_OWN_TESTS 8
#define MOST_NEW_CALLS 40
#define MOST_CONSTANTS 4
#define MOST_REFUSED 12

#define PROSPECTS_BY_SHARE 100
#define PROSPECTS_OF_OLD_LINES 40
#define PROSPECTS_BY_RATIO 20 /* in each direction */
#define PROSPECTS_OF_A_SHAPE 3
#define LEAST_RATIO 0.01

/* What any statement costs, in lines. With it, a tiny one does not get a large ratio from a few lines. */
#define FIXED_LINES 30000.0

/* The numbers in the changed lines are where the patch's thresholds may be. Each gives itself and its neighbours. */
static GArray *constants_of(const ChangedCode *code)
{
    g_autoptr(GRegex) number =
        g_regex_new("(?:[<>]=?|^#\\s*define\\s+\\w+)\\s*\\(?(\\d{1,6})\\b", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *values = g_array_new(FALSE, FALSE, sizeof(int));

    EACH (ChangedFile, file, code->files) {
        for (guint i = 0; i < file->spans->len; i++) {
            LineSpan span = g_array_index(file->spans, LineSpan, i);

            for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++) {
                g_autoptr(GMatchInfo) match = NULL;
                int value =
                    g_regex_match(number, file->lines[line - 1], 0, &match) ? (int)text_match_number(match, 1, 0) : 0;

                if (value > 1 && g_hash_table_size(seen) < MOST_CONSTANTS &&
                    g_hash_table_add(seen, GINT_TO_POINTER(value)))
                    g_array_append_vals(values, (int[]){value - 1, value + 1}, 2);
            }
        }
    }
    return values;
}

/* Takes one from each list in turn, so that the limits cut them all alike. */
static void add_in_turn(Batch *batch, const GPtrArray *lists)
{
    bool more = true;

    for (int i = 0; more && batch_size(batch) < MOST_CANDIDATES; i++) {
        more = false;
        EACH (GPtrArray, list, lists) {
            if (i >= list_length(list))
                continue;
            more = true;
            if (batch_setups(batch) < MOST_SETUPS || batch_has_setup(batch, list_at(list, i)))
                batch_add(batch, list_at(list, i));
        }
    }
}

static void shuffle(GPtrArray *list, GRand *random)
{
    for (guint i = list->len; i > 1; i--) {
        guint other = (guint)g_rand_int_range(random, 0, (gint32)i);
        void *kept = list->pdata[other];

        list->pdata[other] = list->pdata[i - 1];
        list->pdata[i - 1] = kept;
    }
}

/* First the seeds, then what is one step from a shape's first seed, and then what is two steps from it. */
static Batch *batch_around(const SearchSubject *subject, const GPtrArray *seeds)
{
    Arena *arena = subject->arena;
    g_autoptr(GArray) constants = constants_of(subject->code[PATCHED]);
    g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GPtrArray *near = arena_list(arena), *far = arena_list(arena);
    Batch *batch = batch_new(arena);

    EACH (Candidate, seed, seeds) {
        GPtrArray *one_step = arena_list(arena), *two_steps = arena_list(arena);

        batch_add(batch, seed);
        g_ptr_array_add(near, one_step);
        EACH (Shape, larger, seed->shape->larger)
            g_ptr_array_add(one_step, candidate_usual(arena, larger));
        if (seed->shape->origin > FROM_CALLS || !g_hash_table_add(shapes, (void *)seed->shape))
            continue;
        vary_choices(arena, seed, one_step);
        EACH (Candidate, candidate, one_step) {
            vary_choices(arena, candidate, two_steps);
            vary_numbers(arena, candidate, NULL, two_steps);
        }
        vary_numbers(arena, seed, constants, one_step);
        shuffle(one_step, random);
        shuffle(two_steps, random);
        g_ptr_array_add(far, two_steps);
    }
    add_in_turn(batch, near);
    add_in_turn(batch, far);
    return batch;
}

static GPtrArray *edited_paths(const SearchSubject *subject, GError **error)
{
    const GPtrArray *edits = source_edits(subject->source, subject->arena, subject->variants[BASE]->tree,
                                          subject->variants[PATCHED]->tree, error);
    GPtrArray *paths = edits ? arena_list(subject->arena) : NULL;

    EACH (Edit, edit, edits) {
        if (!paths->len || strcmp(list_last(paths), edit->path) != 0)
            g_ptr_array_add(paths, (void *)edit->path);
    }
    return paths;
}

/* The tests that the patch edits, and then those of which it expects another output. */
static GPtrArray *own_test_paths(Arena *arena, const GPtrArray *edited)
{
    GPtrArray *paths = arena_list(arena);

    EACH (char, path, edited) {
        if (tests_has_path(path))
            g_ptr_array_add(paths, path);
    }
    EACH (char, path, edited) {
        const char *test = tests_path_of_output(arena, path);

        if (test)
            list_add_once(paths, test);
    }
    g_ptr_array_set_size(paths, MIN(list_length(paths), MOST_OWN_TESTS));
    return paths;
}

/* Adds the text of each step of a test that the base has too, and of which both expect the same output. */
static void note_unchanged(const SearchSubject *subject, const TestScript *old, const TestScript *own,
                           GHashTable *known)
{
    g_autoptr(Arena) arena = arena_new();
    GHashTable *before = tests_outputs(arena, subject->source, subject->variants[BASE]->tree, old);
    GHashTable *after = tests_outputs(arena, subject->source, subject->variants[PATCHED]->tree, own);

    EACH (Step, step, old->steps) {
        const GString *was = g_hash_table_lookup(before, step->text), *is = g_hash_table_lookup(after, step->text);

        if (!was || !is || g_string_equal(was, is))
            g_hash_table_add(known, (void *)step->text);
    }
}

/* Of the patch's tests, only the steps that are new or have a new output are counted: the index has the others. */
static bool add_own_tests(const SearchSubject *subject, const GPtrArray *edited, GPtrArray *batches, GError **error)
{
    Arena *arena = subject->arena;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *paths = own_test_paths(arena, edited);

    if (!paths->len)
        return true;
    const GPtrArray *old = tests_read(arena, subject->source, subject->variants[BASE]->tree, paths, error);
    const GPtrArray *own =
        old ? tests_read(arena, subject->source, subject->variants[PATCHED]->tree, paths, error) : NULL;
    Batch *batch = batch_new(arena);

    EACH (TestScript, script, own) {
        EACH (TestScript, earlier, old) {
            if (strcmp(earlier->path, script->path) == 0)
                note_unchanged(subject, earlier, script, known);
        }
        batch_add_script(batch, script, known);
    }
    g_ptr_array_add(batches, batch);
    return own;
}

/* A function that the patch adds to the catalog, or changes there, is a seed too. */
static bool add_new_calls(const SearchSubject *subject, const GPtrArray *edited, const Indexed *indexed,
                          GPtrArray *seeds, GError **error)
{
    Arena *arena = subject->arena;
    Batch *question = batch_new(arena);
    BatchRun run = {.counting = COUNT_LINES, .doing = "reading the patched catalog"};
    bool catalog = false;
    int added = 0;

    EACH (char, path, edited)
        catalog |=
            !source_is_document_or_test(path) && (g_str_has_suffix(path, ".dat") || g_str_has_suffix(path, ".sql"));
    if (!catalog)
        return true;
    batch_add_question(question, calls_catalog_shape(arena));
    if (!batches_run(subject, arena_list_of(arena, question), &run, error))
        return false;
    EACH (
        Shape, shape,
        calls_shapes(arena, &subject->written, or_empty(batch_result(question, PATCHED, 0)->text), indexed->catalog)) {
        if (added++ < MOST_NEW_CALLS)
            g_ptr_array_add(seeds, candidate_usual(arena, shape));
    }
    return true;
}

static double lines_of(const Hit *hit, int side)
{
    return (double)batch_result(hit->batch, side, hit->place)->total;
}

static bool runs_on_both(const Hit *hit)
{
    return batch_result(hit->batch, BASE, hit->place)->outcome == PLAYED_OK &&
           batch_result(hit->batch, PATCHED, hit->place)->outcome == PLAYED_OK && lines_of(hit, PATCHED) > 0;
}

/* Counts the lines, and leaves each only the hits that both sides can run. */
static void judge_lines(Arena *arena, const GPtrArray *lines, const GPtrArray *hits_by_line, Widened *widened)
{
    GPtrArray *run = arena_list(arena), *all = arena_list(arena);

    for (int i = 0; i < list_length(lines); i++) {
        const ChangedLine *line = list_at(lines, i);
        const CFunction *function = changed_function_at(line->file, line->number);
        GPtrArray *hits = list_at(hits_by_line, i);

        if (function)
            list_add_once(all, function->name);
        if (function && hits->len)
            list_add_once(run, function->name);
        widened->run_lines += hits->len > 0;
        for (guint j = hits->len; j-- > 0;) {
            if (!runs_on_both(hits->pdata[j]))
                g_ptr_array_remove_index(hits, j);
        }
        widened->compared_lines += hits->len > 0;
    }
    EACH (char, name, all) {
        if (!list_contains(run, name))
            g_ptr_array_add(widened->unrun, name);
    }
}

/* The Hits whose lines grow most, or with a `sign` of -1 shrink most. Their `share` is that change. */
static GPtrArray *most_changed(Arena *arena, const GPtrArray *batches, int sign)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *all = arena_list(arena), *chosen = arena_list(arena);

    EACH (Batch, batch, batches) {
        for (Hit hit = {.batch = batch}; hit.place < batch_size(batch); hit.place++) {
            hit.share = sign * log((lines_of(&hit, PATCHED) + FIXED_LINES) / (lines_of(&hit, BASE) + FIXED_LINES));
            if (runs_on_both(&hit) && hit.share >= LEAST_RATIO)
                g_ptr_array_add(all, ARENA_COPY(arena, hit));
        }
    }
    dense_sort(all);
    EACH (Hit, hit, all) {
        const Candidate *candidate = chosen->len < PROSPECTS_BY_RATIO ? batch_candidate(hit->batch, hit->place) : NULL;
        int count =
            candidate ? GPOINTER_TO_INT(g_hash_table_lookup(taken, candidate->shape->name)) : PROSPECTS_OF_A_SHAPE;

        if (count >= PROSPECTS_OF_A_SHAPE)
            continue;
        g_hash_table_insert(taken, (void *)candidate->shape->name, GINT_TO_POINTER(count + 1));
        g_ptr_array_add(chosen, hit);
    }
    return chosen;
}

static void add_prospects(Arena *arena, const GPtrArray *const *lists, int count, Widened *widened)
{
    for (int i = 0; i < PROSPECTS_BY_SHARE; i++) {
        for (const GPtrArray *const *list = lists; list < lists + count; list++) {
            const Hit *hit = i < list_length(*list) ? list_at(*list, i) : NULL;
            const Candidate *candidate = hit ? batch_candidate(hit->batch, hit->place) : NULL;

            if (!candidate)
                continue;
            Prospect *prospect = ARENA_NEW(arena, Prospect, 1);

            *prospect = (Prospect){.candidate = candidate, .lines = fmax(lines_of(hit, BASE), lines_of(hit, PATCHED))};
            g_ptr_array_add(widened->prospects, prospect);
        }
    }
}

/* Where a patch removes code, the lines that stand for it on its own side may run in any statement. */
static GPtrArray *on_old_lines(const SearchSubject *subject, const GPtrArray *batches, const char *code)
{
    Arena *arena = subject->arena;
    bool all_counted;
    const GPtrArray *lines = reach_changed_lines(arena, subject->code[BASE], code, &all_counted);

    return dense_choose(arena, dense_hits(arena, batches, BASE, lines), PROSPECTS_OF_OLD_LINES);
}

void widen_note_failures(Batch *batch, Widened *widened)
{
    for (int i = 0; i < batch_size(batch); i++) {
        const CandidateResult *result = batch_result(batch, PATCHED, i);
        bool fatal = result->outcome == PLAYED_FATAL ||
                     (result->outcome == PLAYED_ERROR && strstr(or_empty(result->text), "statement timeout"));
        bool wanted = fatal ? !widened->fatal : result->outcome == PLAYED_ERROR && widened->refused->len < MOST_REFUSED;
        const Candidate *candidate =
            wanted && batch_result(batch, BASE, i)->outcome == PLAYED_OK ? batch_candidate(batch, i) : NULL;

        if (candidate && fatal)
            widened->fatal = candidate;
        else if (candidate)
            g_ptr_array_add(widened->refused, (void *)candidate);
    }
}

bool widen(const SearchSubject *subject, const Indexed *indexed, Widened *widened, GError **error)
{
    Arena *arena = subject->arena;
    const GPtrArray *edited = edited_paths(subject, error);
    GPtrArray *batches = arena_list(arena), *seeds = arena_list(arena);
    BatchRun run = {
        .counting = COUNT_LINES, .doing = "finding which candidates run the changed lines", .seconds = MOST_SECONDS};

    *widened = (Widened){.prospects = arena_list(arena), .refused = arena_list(arena), .unrun = arena_list(arena)};
    g_ptr_array_extend(seeds, indexed->seeds, NULL, NULL);
    if (!edited || !add_new_calls(subject, edited, indexed, seeds, error) ||
        !add_own_tests(subject, edited, batches, error))
        return false;
    g_ptr_array_add(batches, batch_around(subject, seeds));
    if (!batches_run(subject, batches, &run, error))
        return false;
    const GPtrArray *lines =
        reach_changed_lines(arena, subject->code[PATCHED], run.code[PATCHED], &widened->all_counted);
    const GPtrArray *hits = dense_hits(arena, batches, PATCHED, lines);

    judge_lines(arena, lines, hits, widened);
    widened->lines = lines;
    widened->hits = hits;
    EACH (Batch, batch, batches)
        widen_note_failures(batch, widened);
    add_prospects(arena,
                  (const GPtrArray *const[]){most_changed(arena, batches, 1), most_changed(arena, batches, -1),
                                             dense_choose(arena, hits, PROSPECTS_BY_SHARE),
                                             on_old_lines(subject, batches, run.code[BASE])},
                  4, widened);
    return true;
}
