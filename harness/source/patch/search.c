/* A hash table of the file's lines. Only the places of a run's rarest line are tried. */
#include "harness/source/patch/search.h"

#include <stdlib.h>
#include <string.h>

/* Comparisons that are allowed for each line of the file and of the patch. Ordinary files need about two. */
#define STEPS_PER_LINE 40
#define LEAST_STEPS 10000

/* A line that is more common than this says nothing about where a hunk belongs. */
#define MAX_TELLING 20

typedef struct {
    int first, count;
} Bucket;

struct Search {
    const GArray *lines;
    Bucket *buckets; /* made on first use */
    guint n_buckets;
    int *next; /* the next line in the same bucket */
    gint64 steps_left;
};

Search *search_new(const GArray *lines, gsize patch_lines)
{
    Search *search = g_new0(Search, 1);

    search->lines = lines;
    search->steps_left = LEAST_STEPS + STEPS_PER_LINE * (gint64)(lines->len + patch_lines);
    return search;
}

void search_free(Search *search)
{
    g_free(search->buckets);
    g_free(search->next);
    g_free(search);
}

bool search_gave_up(const Search *search)
{
    return search->steps_left < 0;
}

bool line_equal(const Line *wanted, const Line *found)
{
    return wanted->length == found->length && wanted->newline == found->newline &&
           memcmp(wanted->text, found->text, (size_t)found->length) == 0;
}

int line_space_at(const Line *line, int at)
{
    if (at < line->length && g_ascii_isspace(line->text[at]))
        return 1;
    return at + 1 < line->length && memcmp(line->text + at, "\xc2\xa0", 2) == 0 ? 2 : 0;
}

GArray *hunk_side_except(const Hunk *hunk, char kind)
{
    GArray *side = g_array_sized_new(FALSE, FALSE, sizeof(Line), hunk->lines->len);

    for (int i = 0; i < (int)hunk->lines->len; i++) {
        if (line_at(hunk->lines, i)->kind != kind)
            g_array_append_vals(side, line_at(hunk->lines, i), 1);
    }
    return side;
}

/* The hash ignores white space and dashes, as a LineMatch may. */
static Bucket *bucket_of(const Search *search, const Line *line)
{
    guint hash = 2166136261U;

    for (int i = 0; i < line->length; i++) {
        guchar c = (guchar)line->text[i];

        if (c > ' ' && c != '-' && c != 0xc2 && c != 0xa0)
            hash = (hash ^ c) * 16777619U;
    }
    return &search->buckets[hash % search->n_buckets];
}

static void make_table(Search *search)
{
    if (search->buckets)
        return;
    search->n_buckets = search->lines->len | 1;
    search->buckets = g_new0(Bucket, search->n_buckets);
    search->next = g_new(int, search->n_buckets);
    for (int i = (int)search->lines->len; i-- > 0;) {
        Bucket *bucket = bucket_of(search, line_at(search->lines, i));

        search->next[i] = bucket->first;
        *bucket = (Bucket){i, bucket->count + 1};
    }
}

bool search_fits(Search *search, const GArray *wanted, int at, LineMatch *match)
{
    if (--search->steps_left < 0 || at < 0 || at > (int)search->lines->len - (int)wanted->len)
        return false;
    for (int i = 0; i < (int)wanted->len; i++, search->steps_left--) {
        if (!match(line_at(wanted, i), line_at(search->lines, at + i)))
            return false;
    }
    return true;
}

Matches search_find(Search *search, const GArray *wanted, LineMatch *match)
{
    Bucket rarest = {0, G_MAXINT};
    Matches matches = {0};
    int offset = 0;

    if (!wanted->len)
        return (Matches){search->lines->len ? 2 : 1, {0, 1}};
    make_table(search);
    for (int i = 0; i < (int)wanted->len; i++) {
        const Bucket *bucket = bucket_of(search, line_at(wanted, i));

        if (bucket->count < rarest.count) {
            rarest = *bucket;
            offset = i;
        }
    }
    for (int at = rarest.first; rarest.count-- > 0 && matches.count < 2 && !search_gave_up(search);
         at = search->next[at]) {
        if (search_fits(search, wanted, at - offset, match))
            matches.at[matches.count++] = at - offset;
    }
    return matches;
}

Likeness search_nearest(Search *search, const GArray *wanted, int near, int except)
{
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    Likeness best = {CLAMP(near, 0, MAX((int)search->lines->len - (int)wanted->len, 0)), 0};

    make_table(search);
    for (int i = 0; i < (int)wanted->len; i++) {
        Bucket bucket = *bucket_of(search, line_at(wanted, i));

        for (int at = bucket.first, left = bucket.count <= MAX_TELLING ? bucket.count : 0; left-- > 0;
             at = search->next[at]) {
            if (at < i || (except >= 0 && at >= except && at < except + (int)wanted->len) ||
                !line_equal(line_at(wanted, i), line_at(search->lines, at)))
                continue;

            Likeness here = {at - i, GPOINTER_TO_INT(g_hash_table_lookup(votes, GINT_TO_POINTER(at - i))) + 1};

            g_hash_table_insert(votes, GINT_TO_POINTER(here.at), GINT_TO_POINTER(here.lines));
            if (here.lines > best.lines || (here.lines == best.lines && abs(here.at - near) < abs(best.at - near)))
                best = here;
        }
    }
    return best;
}
