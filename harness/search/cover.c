#include "harness/search/cover.h"

#include "harness/search/dense.h"

#define MOST_MORE 3

static bool waits(const ChangedLine *line)
{
    return g_regex_match_simple(COVER_WAITS, line->file->lines[line->number - 1], G_REGEX_RAW, 0);
}

/* For each changed line, what a row covers by running it: that line, its function, or NULL. */
static GPtrArray *targets_of(Arena *arena, const Widened *widened, bool every_function)
{
    GPtrArray *targets = arena_list(arena);

    for (int i = 0; i < list_length(widened->lines); i++) {
        const ChangedLine *line = list_at(widened->lines, i);
        const void *function = every_function ? changed_function_at(line->file, line->number) : NULL;
        const void *target = waits(line) ? line : function;

        g_ptr_array_add(targets, list_length(list_at(widened->hits, i)) ? (void *)target : NULL);
    }
    return targets;
}

/* Which lines a candidate runs is known only where it is among the best for them, so these are run by themselves. */
static bool remove_timed(const SearchSubject *subject, const Widened *widened, const GPtrArray *timed,
                         const GPtrArray *targets, GHashTable *open, GError **error)
{
    Batch *batch = batch_new(subject->arena);
    GPtrArray *batches = arena_list_of(subject->arena, batch);
    BatchRun run = {.counting = COUNT_LINES, .doing = "finding which changed lines the cases run"};

    EACH (Candidate, candidate, timed)
        batch_add(batch, candidate);
    if (!batches_run(subject, batches, &run, error))
        return false;
    const GPtrArray *hits = dense_hits(subject->arena, batches, PATCHED, widened->lines);

    for (int i = 0; i < list_length(hits); i++) {
        if (list_length(list_at(hits, i)))
            g_hash_table_remove(open, list_at(targets, i));
    }
    return true;
}

/* Takes the first candidate of this line that can be run by itself. */
static void add_for_line(const Widened *widened, const GPtrArray *targets, int place, GHashTable *open, Cover *cover)
{
    EACH (Hit, hit, list_at(widened->hits, place)) {
        const Candidate *candidate = batch_candidate(hit->batch, hit->place);

        if (!candidate)
            continue;
        g_ptr_array_add(cover->more, (void *)candidate);
        for (int i = 0; i < list_length(targets); i++) {
            if (dense_has(list_at(widened->hits, i), hit))
                g_hash_table_remove(open, list_at(targets, i));
        }
        return;
    }
}

bool cover_choose(const SearchSubject *subject, const Widened *widened, const GPtrArray *timed, bool every_function,
                  Cover *cover, GError **error)
{
    const GPtrArray *targets = targets_of(subject->arena, widened, every_function);
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);

    *cover = (Cover){.more = arena_list(subject->arena)};
    for (int i = 0; i < list_length(targets); i++)
        g_hash_table_add(open, list_at(targets, i));
    g_hash_table_remove(open, NULL);
    if (g_hash_table_size(open) && timed->len && !remove_timed(subject, widened, timed, targets, open, error))
        return false;
    /* The lines that wait go first. */
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < list_length(targets) && cover->more->len < MOST_MORE; i++) {
            if (g_hash_table_contains(open, list_at(targets, i)) && (pass || waits(list_at(widened->lines, i))))
                add_for_line(widened, targets, i, open, cover);
        }
    }
    cover->left = (int)g_hash_table_size(open);
    return true;
}
