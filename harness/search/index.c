#include "harness/search/index.h"

#include "harness/base/text.h"
#include "harness/reach/known.h"
#include "harness/search/bases.h"
#include "harness/search/calls.h"
#include "harness/search/tests.h"
#include "harness/search/vary.h"

/* A batch is closed after a shape or a script with which it has passed one of these. */
#define BATCH_SIZE 2500
#define BATCH_SETUPS 150

#define SEEDS_OF_LINES 48
#define SEEDS_OF_FUNCTIONS 16

static Batch *open_batch(Arena *arena, GPtrArray *batches, bool anew)
{
    Batch *last = list_last(batches);

    if (anew || !last || batch_size(last) >= BATCH_SIZE || batch_setups(last) >= BATCH_SETUPS)
        g_ptr_array_add(batches, batch_new(arena));
    return list_last(batches);
}

/* Each origin has batches of its own, so that a change to one leaves the others' answers in the cache. */
static void add_shapes(Arena *arena, GPtrArray *batches, const GPtrArray *shapes)
{
    Origin last = N_ORIGINS;

    EACH (Shape, shape, shapes) {
        Batch *batch = open_batch(arena, batches, shape->origin != last);
        g_autoptr(GPtrArray) candidates = g_ptr_array_new();
        Candidate *usual = candidate_usual(arena, shape);

        g_ptr_array_add(candidates, usual);
        vary_choices(arena, usual, candidates);
        if (shape->origin == FROM_SHAPES)
            vary_numbers(arena, usual, NULL, candidates);
        EACH (Candidate, candidate, candidates)
            batch_add(batch, candidate);
        last = shape->origin;
    }
}

static void add_scripts(Arena *arena, GPtrArray *batches, const GPtrArray *scripts)
{
    const TestScript *last = NULL;

    EACH (TestScript, script, scripts) {
        batch_add_script(open_batch(arena, batches, !last || last->prelude != script->prelude), script, NULL);
        last = script;
    }
}

/* Each function is stood for by its first lines, which run whenever it does. */
static GPtrArray *first_lines(Arena *arena, const ChangedCode *code)
{
    GPtrArray *lines = arena_list(arena);

    EACH (ChangedFile, file, code->files) {
        EACH (CFunction, function, file->functions) {
            ChangedLine *line = ARENA_NEW(arena, ChangedLine, 1);

            *line = (ChangedLine){.file = file, .number = function->first};
            g_ptr_array_add(lines, line);
        }
    }
    return lines;
}

static void add_seeds(const GPtrArray *hits_by_line, int most, GPtrArray *seeds)
{
    g_autoptr(Arena) scratch = arena_new();

    EACH (Hit, hit, dense_choose(scratch, hits_by_line, most)) {
        const Candidate *candidate = batch_candidate(hit->batch, hit->place);

        if (candidate && !g_ptr_array_find(seeds, candidate, NULL))
            g_ptr_array_add(seeds, (void *)candidate);
    }
}

static const char *line_key(Arena *arena, const ChangedLine *line)
{
    return arena_printf(arena, "%s:%d", line->file->path, line->number);
}

/* An earlier base has the subject's own ChangedFile where the file has stayed the same. */
static void note_run_lines(const SearchSubject *subject, const GPtrArray *lines, const GPtrArray *hits_by_line,
                           Indexed *indexed)
{
    indexed->run = arena_map(subject->arena);
    for (int i = 0; i < list_length(lines); i++) {
        const ChangedLine *line = list_at(lines, i);

        if (list_length(list_at(hits_by_line, i)) && g_ptr_array_find(subject->code[BASE]->files, line->file, NULL))
            g_hash_table_add(indexed->run, (void *)line_key(subject->arena, line));
    }
}

bool index_runs(const Indexed *indexed, const ChangedLine *line)
{
    g_autoptr(Arena) arena = arena_new();

    return g_hash_table_contains(indexed->run, line_key(arena, line));
}

static bool is_searched(const SearchSubject *subject, CandidateKinds kind)
{
    return subject->matrix->candidates == CANDIDATES_ALL || subject->matrix->candidates == kind;
}

bool index_look_up(const SearchSubject *subject, Indexed *indexed, GError **error)
{
    Arena *arena = subject->arena;
    Batch *question = batch_new(arena);
    IndexedBase base = bases_choose(subject);
    BatchRun run = {.counting = COUNT_BASE_LINES, .commit = base.commit, .doing = "reading the base's catalog"};
    const GPtrArray *scripts = tests_read(arena, subject->source, base.tree, NULL, error);
    GPtrArray *batches = arena_list(arena);
    bool all_counted;

    batch_add_question(question, calls_catalog_shape(arena));
    if (!scripts || !batches_run(subject, arena_list_of(arena, question), &run, error))
        return false;
    const CandidateResult *answer = batch_result(question, BASE, 0);

    if (answer->outcome != PLAYED_OK)
        return error_set(error, ERROR_FAILED, "the base's catalog could not be read\n%s",
                         arena_take(arena, text_printable(or_empty(answer->text))));
    *indexed = (Indexed){.seeds = arena_list(arena), .catalog = or_empty(answer->text)};
    if (is_searched(subject, CANDIDATES_SHAPES))
        add_shapes(arena, batches, subject->written.shapes);
    if (is_searched(subject, CANDIDATES_CALLS))
        add_shapes(arena, batches, calls_shapes(arena, &subject->written, indexed->catalog, NULL));
    if (is_searched(subject, CANDIDATES_TESTS))
        add_scripts(arena, batches, scripts);
    run.doing = "learning which candidates run which lines of the base, once for all patches on it";
    if (!batches_run(subject, batches, &run, error) ||
        (!base.commit && !known_add(arena, subject->matrix, subject->variants[BASE], error)))
        return false;
    const GPtrArray *lines = reach_changed_lines(arena, base.code, run.code[BASE], &all_counted);
    const GPtrArray *hits = dense_hits(arena, batches, BASE, lines);

    note_run_lines(subject, lines, hits, indexed);
    add_seeds(hits, SEEDS_OF_LINES, indexed->seeds);
    add_seeds(dense_hits(arena, batches, BASE, first_lines(arena, base.code)), SEEDS_OF_FUNCTIONS, indexed->seeds);
    return true;
}
