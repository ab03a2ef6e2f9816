#include "harness/search/dense.h"

#include "harness/reach/lines.h"

static int by_share(const void *a, const void *b)
{
    double first = (*(Hit *const *)a)->share, second = (*(Hit *const *)b)->share;

    return (second > first) - (second < first);
}

void dense_sort(GPtrArray *hits)
{
    g_ptr_array_sort(hits, by_share);
}

static void add_hits(Arena *arena, GPtrArray *hits, Batch *batch, int side, const LineRuns *line)
{
    for (int i = 0; i < line->count; i++) {
        const CandidateResult *result = batch_result(batch, side, line->best[i].candidate);

        if (result->outcome != PLAYED_OK || result->total <= 0)
            continue;
        Hit *hit = ARENA_NEW(arena, Hit, 1);

        *hit = (Hit){
            .batch = batch, .place = line->best[i].candidate, .share = line->best[i].runs / (double)result->total};
        g_ptr_array_add(hits, hit);
    }
}

GPtrArray *dense_hits(Arena *arena, const GPtrArray *batches, int side, const GPtrArray *lines)
{
    GPtrArray *all = arena_list(arena);

    for (int i = 0; i < list_length(lines); i++)
        g_ptr_array_add(all, arena_list(arena));
    EACH (Batch, batch, batches) {
        const ChangedFile *file = NULL;
        g_autofree LineRuns *runs = NULL;

        for (int i = 0; i < list_length(lines); i++) {
            const ChangedLine *line = list_at(lines, i);

            if (line->file != file) {
                file = line->file;
                g_free(runs);
                runs = lines_read(batch_lines(batch, side), file->path, file->n_lines);
            }
            if (runs)
                add_hits(arena, list_at(all, i), batch, side, &runs[line->number]);
        }
    }
    EACH (GPtrArray, hits, all)
        dense_sort(hits);
    return all;
}

static Hit *nth_of_origin(const GPtrArray *hits, Origin origin, int n)
{
    EACH (Hit, hit, hits) {
        if (batch_origin(hit->batch, hit->place) == origin && n-- == 0)
            return hit;
    }
    return NULL;
}

bool dense_has(const GPtrArray *hits, const Hit *hit)
{
    EACH (Hit, other, hits) {
        if (other->batch == hit->batch && other->place == hit->place)
            return true;
    }
    return false;
}

/* Within a pass the hottest lines go first, since they are likeliest to show in the time. */
GPtrArray *dense_choose(Arena *arena, const GPtrArray *hits_by_line, int most)
{
    GPtrArray *chosen = arena_list(arena);
    int taken[N_ORIGINS] = {0};

    for (int pass = 0; pass < most && list_length(chosen) < most; pass++) {
        g_autoptr(GPtrArray) offers = g_ptr_array_new();

        EACH (GPtrArray, hits, hits_by_line) {
            for (Origin origin = 0; origin < N_ORIGINS; origin++) {
                Hit *hit = nth_of_origin(hits, origin, pass);

                if (hit)
                    g_ptr_array_add(offers, hit);
            }
        }
        dense_sort(offers);
        EACH (Hit, hit, offers) {
            int *count = &taken[batch_origin(hit->batch, hit->place)];

            if (list_length(chosen) < most && *count < most / 2 && !dense_has(chosen, hit)) {
                g_ptr_array_add(chosen, hit);
                ++*count;
            }
        }
    }
    return chosen;
}
