#include "harness/source/patch/place.h"

#include <stdlib.h>

#include "harness/base/text.h"
#include "harness/source/patch/repair.h"

typedef struct Spot {
    const Hunk *hunk;
    int number;
    GArray *old, *new; /* Line */
    Matches matches;   /* of `old` */
    int at;
    const struct Spot *before, *after; /* the nearest hunks that fit in one place only */
} Spot;

typedef struct {
    Arena *arena;
    const Section *section;
    const char *path;
    const GArray *lines;
    Search *search;
    LineMatch *loosely;
    Trust trust;
    Placing *placing;
} Placer;

static void set_hunk(Placer *placer, Spot *spot, const Hunk *hunk)
{
    spot->hunk = hunk;
    spot->old = arena_own(placer->arena, hunk_side_except(hunk, '+'), (GDestroyNotify)g_array_unref);
    spot->new = arena_own(placer->arena, hunk_side_except(hunk, '-'), (GDestroyNotify)g_array_unref);
}

static bool fits(const Placer *placer, const Spot *spot, int at)
{
    return search_fits(placer->search, spot->old, at, line_equal);
}

static int shift_of(const Spot *spot)
{
    return spot ? spot->matches.at[0] - spot->hunk->start : 0;
}

static bool has_context(const Spot *spot)
{
    return spot->old->len + spot->new->len > spot->hunk->lines->len;
}

static const char *show(const Placer *placer, const Line *line)
{
    g_autofree char *text = g_strndup(line->text, (gsize)MIN(line->length, 200));

    return g_strdelimit(arena_take(placer->arena, text_printable(text)), "\t", ' ');
}

static bool refuse(const Placer *placer, const Spot *spot, Misfit misfit, const char *what, GError **error)
{
    placer->placing->misfit = misfit;
    return patch_error(error, placer->section->text, spot->hunk->line, "hunk %d of %s %s", spot->number, placer->path,
                       what);
}

static bool refuse_applied(const Placer *placer, const Spot *spot, int at, GError **error)
{
    refuse(placer, spot, MISFIT_APPLIED, "is already applied", error);
    return error_append(error, "\ndetail: Its result is at line %d. The base has the change, or the patch is reversed.",
                        at + 1);
}

static bool refuse_ambiguous(const Placer *placer, const Spot *spot, GError **error)
{
    int nearest = spot->old->len ? search_nearest(placer->search, spot->old, spot->hunk->start, -1).at : -1;
    bool third = nearest > spot->matches.at[1] && fits(placer, spot, nearest);

    refuse(placer, spot, MISFIT_AMBIGUOUS, "fits in more than one place", error);
    if (spot->old->len)
        error_append(error, "\ndetail: It was made for line %d, and fits at lines %d and %d, from \"%s\" on.",
                     spot->hunk->start + 1, spot->matches.at[0] + 1, spot->matches.at[1] + 1,
                     show(placer, line_at(spot->old, 0)));
    if (third)
        error_append(error, "\ndetail: The nearest place where it fits is line %d.", nearest + 1);
    return error_append(error, "\nhint: Make the patch with more context, or use the base that it was made for.");
}

static bool refuse_misfit(const Placer *placer, const Spot *spot, GError **error)
{
    Matches result = search_find(placer->search, spot->new, placer->loosely);

    if (result.count && spot->new->len && (has_context(spot) || result.count == 1))
        return refuse_applied(placer, spot, result.at[0], error);

    int at = search_nearest(placer->search, spot->old, spot->hunk->start, -1).at, i = 0;

    while (i < (int)spot->old->len - 1 && at + i < (int)placer->lines->len &&
           (spot->hunk->damaged ? placer->loosely : line_equal)(line_at(spot->old, i), line_at(placer->lines, at + i)))
        i++;
    refuse(placer, spot, MISFIT_OTHER, "does not apply", error);
    if (at + i >= (int)placer->lines->len)
        return error_append(error, "\ndetail: It expects \"%s\" where the file ends.",
                            show(placer, line_at(spot->old, i)));

    const Line *wanted = line_at(spot->old, i), *found = line_at(placer->lines, at + i);

    return error_append(error, "\ndetail: It expects \"%s\"%s where line %d has \"%s\"%s.", show(placer, wanted),
                        wanted->newline ? "" : " with no newline", at + i + 1, show(placer, found),
                        found->newline ? "" : " with no newline");
}

/* Finds where a hunk fits, after repairing it if it must be. */
static bool find_spot(Placer *placer, Spot *spot, GError **error)
{
    const Hunk *hunk = spot->hunk;

    if (!hunk->damaged && placer->trust == TRUST_LINE_NUMBERS && fits(placer, spot, hunk->start))
        spot->matches = (Matches){1, {hunk->start}};
    else if (!hunk->damaged)
        spot->matches = search_find(placer->search, spot->old, line_equal);
    if (spot->matches.count)
        return true;
    /* A patch that changes only white space still matches loosely once it is applied. */
    if (!hunk->damaged && has_context(spot) && search_find(placer->search, spot->new, line_equal).count)
        return refuse_misfit(placer, spot, error);
    if (placer->trust == TRUST_LINE_NUMBERS && search_fits(placer->search, spot->old, hunk->start, placer->loosely))
        spot->matches = (Matches){1, {hunk->start}};
    else
        spot->matches = search_find(placer->search, spot->old, placer->loosely);
    if (spot->matches.count > 1)
        return refuse_ambiguous(placer, spot, error);
    hunk = spot->matches.count ? repair_hunk(placer->arena, hunk, placer->lines, spot->matches.at[0]) : NULL;
    if (!hunk)
        return refuse_misfit(placer, spot, error);
    set_hunk(placer, spot, hunk);
    placer->placing->repaired++;
    return true;
}

/*
 * If a hunk fits several places, one is chosen only if the hunk's line number and the offsets of its neighbours all
 * agree on it.
 */
static bool choose_place(const Placer *placer, Spot *spot, GError **error)
{
    int start = spot->hunk->start, before = shift_of(spot->before), after = shift_of(spot->after);

    spot->at = spot->matches.count == 1 ? spot->matches.at[0] : start + before;
    if (spot->matches.count == 1)
        return true;
    if (placer->trust == TRUST_CONTEXT_ONLY || !has_context(spot) || !fits(placer, spot, spot->at) ||
        (after != before && (before || fits(placer, spot, start + after))))
        return refuse_ambiguous(placer, spot, error);
    placer->placing->doubtful = spot->hunk;
    placer->placing->rival = spot->matches.at[spot->matches.at[0] == spot->at];
    return true;
}

static bool is_vouched_for(const Spot *spot)
{
    int shift = spot->at - spot->hunk->start;

    return !shift || shift == shift_of(spot->before) || shift == shift_of(spot->after);
}

/*
 * If the code at the hunk's own place has changed, it may now fit only a copy of that code. A nearer, similar place
 * makes it doubtful.
 */
static void look_for_rival(const Placer *placer, const Spot *spot)
{
    if (placer->trust != TRUST_UNKNOWN || is_vouched_for(spot))
        return;

    int start = spot->hunk->start;
    Likeness other = search_nearest(placer->search, spot->old, start, spot->at);

    if (2 * other.lines >= (int)spot->old->len && abs(other.at - start) < abs(spot->at - start)) {
        placer->placing->doubtful = spot->hunk;
        placer->placing->rival = other.at;
    }
}

/* Context that is missing on one side means that the file ends there. */
static bool check_ends(const Placer *placer, const Spot *spot, GError **error)
{
    const GArray *lines = spot->hunk->lines;
    int end = spot->at + (int)spot->old->len;
    bool ends = (has_context(spot) && line_at(lines, (int)lines->len - 1)->kind != ' ') ||
                (spot->new->len && !line_at(spot->new, (int)spot->new->len - 1)->newline);

    if (has_context(spot) && line_at(lines, 0)->kind != ' ' && spot->hunk->start <= 0 && spot->at != 0)
        return refuse(placer, spot, MISFIT_OTHER, "is for the start of the file, which has changed", error);
    if (ends && end != (int)placer->lines->len)
        return refuse(placer, spot, MISFIT_OTHER, "is for the end of the file, which has changed", error);
    if (!spot->old->len && spot->at && !line_at(placer->lines, spot->at - 1)->newline)
        return refuse(placer, spot, MISFIT_OTHER, "adds to a line that has no newline", error);
    return true;
}

/* A hunk that is applied already may still fit: inside its own result, or at a copy of the old code. */
static bool check_not_applied(const Placer *placer, const Spot *spot, GError **error)
{
    int growth = (int)spot->new->len - (int)spot->old->len, shift = spot->at - spot->hunk->start;

    if (placer->trust == TRUST_LINE_NUMBERS || !spot->new->len || (!has_context(spot) && !shift && growth <= 0))
        return true;
    for (int at = spot->at - growth; growth > 0 && at <= spot->at; at++) {
        if (search_fits(placer->search, spot->new, at, line_equal))
            return refuse_applied(placer, spot, at, error);
    }
    Matches result = is_vouched_for(spot) ? (Matches){0} : search_find(placer->search, spot->new, line_equal);

    for (int i = 0; i < result.count; i++) {
        if (result.at[i] < spot->at || result.at[i] > spot->at - growth)
            return refuse_applied(placer, spot, result.at[i], error);
    }
    return true;
}

static void link_neighbours(Spot *spots, int count)
{
    for (int i = 1; i < count; i++)
        spots[i].before = spots[i - 1].matches.count == 1 ? &spots[i - 1] : spots[i - 1].before;
    for (int i = count - 2; i >= 0; i--)
        spots[i].after = spots[i + 1].matches.count == 1 ? &spots[i + 1] : spots[i + 1].after;
}

static int by_place(const void *left, const void *right)
{
    const Spot *a = left, *b = right;

    return a->at != b->at ? a->at - b->at : a->number - b->number;
}

static bool place_all(Placer *placer, Spot *spots, int count, GError **error)
{
    for (int i = 0; i < count; i++) {
        spots[i].number = i + 1;
        set_hunk(placer, &spots[i], list_at(placer->section->hunks, i));
        if (!find_spot(placer, &spots[i], error))
            return false;
    }
    link_neighbours(spots, count);
    for (Spot *spot = spots; spot < spots + count; spot++) {
        if (!choose_place(placer, spot, error) || !check_not_applied(placer, spot, error) ||
            !check_ends(placer, spot, error))
            return false;
        look_for_rival(placer, spot);
        placer->placing->moved += spot->at != spot->hunk->start;
        placer->placing->farthest = MAX(placer->placing->farthest, abs(spot->at - spot->hunk->start));
    }
    /* Code may have been reordered since. */
    qsort(spots, (size_t)count, sizeof *spots, by_place);
    for (int i = 1; i < count; i++) {
        if (spots[i].at < spots[i - 1].at + (int)spots[i - 1].old->len)
            return refuse(placer, &spots[i], MISFIT_OTHER, "overlaps another", error);
    }
    return true;
}

/* A range of the file's own lines is contiguous in memory, so it is copied at once. */
static void append_range(GString *text, const GArray *lines, int from, int to)
{
    const Line *first = from < to ? line_at(lines, from) : NULL, *last = first ? line_at(lines, to - 1) : NULL;

    if (last)
        g_string_append_len(text, first->text, last->text + last->length + last->newline - first->text);
}

static GBytes *assemble(const GArray *lines, const Spot *spots, int count, gsize size)
{
    GString *text = g_string_sized_new(size);
    int done = 0;

    for (const Spot *spot = spots; spot < spots + count; spot++) {
        append_range(text, lines, done, spot->at);
        for (int i = 0; i < (int)spot->new->len; i++) {
            g_string_append_len(text, line_at(spot->new, i)->text, line_at(spot->new, i)->length);
            g_string_append_len(text, "\n", line_at(spot->new, i)->newline);
        }
        done = spot->at + (int)spot->old->len;
    }
    append_range(text, lines, done, (int)lines->len);
    return g_string_free_to_bytes(text);
}

GBytes *place_hunks(const Section *section, const char *path, GBytes *text, Trust trust, Placing *placing,
                    GError **error)
{
    gsize size, patch_lines = 0;
    const char *data = g_bytes_get_data(text, &size);
    int count = list_length(section->hunks);

    *placing = (Placing){0};
    if (!count)
        return g_bytes_ref(text);
    EACH (Hunk, hunk, section->hunks)
        patch_lines += hunk->lines->len;

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) lines = lines_split(data, size);
    g_autoptr(Search) search = search_new(lines, patch_lines);
    Placer placer = {.arena = arena,
                     .section = section,
                     .path = path,
                     .lines = lines,
                     .search = search,
                     .loosely = repair_match_for(section),
                     .trust = trust,
                     .placing = placing};
    Spot *spots = ARENA_NEW(arena, Spot, count);
    bool ok = place_all(&placer, spots, count, error);

    if (search_gave_up(search)) {
        g_clear_error(error);
        placing->misfit = MISFIT_AMBIGUOUS;
        ok = patch_error(error, section->text, section->line, "%s is too repetitive to place the hunks in", path);
    }
    return ok ? assemble(lines, spots, count, size) : NULL;
}
