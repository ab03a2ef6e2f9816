#include "harness/analysis/answer_rows.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/protocol/sketch.h"

/* The commonest, by their OIDs, which never change. */
static const char *const type_names[][2] = {
    {"0", "(not built in)"}, {"16", "bool"},          {"17", "bytea"},      {"19", "name"},      {"20", "int8"},
    {"21", "int2"},          {"23", "int4"},          {"25", "text"},       {"26", "oid"},       {"114", "json"},
    {"700", "float4"},       {"701", "float8"},       {"1042", "bpchar"},   {"1043", "varchar"}, {"1082", "date"},
    {"1114", "timestamp"},   {"1184", "timestamptz"}, {"1186", "interval"}, {"1700", "numeric"}, {"2950", "uuid"},
    {"3802", "jsonb"},
};

static const char *types_of(Arena *arena, const AnswerResult *result)
{
    g_auto(GStrv) oids = g_strsplit(or_empty(result->types), " ", -1);
    GPtrArray *names = arena_list(arena);

    for (char **oid = oids; *oid; oid++) {
        const char *name = arena_printf(arena, "type %s", *oid);

        for (size_t i = 0; i < G_N_ELEMENTS(type_names); i++) {
            if (strcmp(type_names[i][0], *oid) == 0)
                name = type_names[i][1];
        }
        g_ptr_array_add(names, (void *)name);
    }
    return arena_printf(arena, "%s\n", arena_take(arena, text_join(names, ", ")));
}

/* The whole lines of a text. */
static GPtrArray *lines_of(Arena *arena, const char *text)
{
    GPtrArray *lines = arena_list(arena);

    for (const char *end; text && strchr(text, '\n'); text = end + 1) {
        end = strchr(text, '\n');
        g_ptr_array_add(lines, arena_take(arena, g_strndup(text, (gsize)(end + 1 - text))));
    }
    return lines;
}

static GPtrArray *first_rows(Arena *arena, const AnswerResult *result)
{
    return lines_of(arena, result ? result->text : NULL);
}

static bool is_whole(const AnswerResult *result)
{
    return result && !result->cut_short && !result->unread;
}

/* A sketch can also be made from a result that is known whole. */
static bool read_sketch(Arena *arena, const AnswerResult *result, Sketch *sketch)
{
    if (!is_whole(result))
        return result && result->sketch && sketch_read(result->sketch, sketch);
    EACH (char, line, first_rows(arena, result))
        sketch_add(sketch, line, strlen(line) - 1);
    return true;
}

/* Rows often start with a number, and a shorter one is smaller. */
static int by_first_value(const void *a, const void *b)
{
    const char *one = *(char *const *)a, *other = *(char *const *)b;
    size_t length = strcspn(one, "|"), other_length = strcspn(other, "|");

    return length == other_length ? strcmp(one, other) : (int)length - (int)other_length;
}

/* Some of the rows that `a` has and `b` lacks. */
static GPtrArray *rows_only_in(Arena *arena, const AnswerResult *a, const AnswerResult *b)
{
    Sketch *sketches = ARENA_NEW(arena, Sketch, 2);
    GPtrArray *rows = first_rows(arena, is_whole(a) && is_whole(b) ? a : NULL);
    Buffer found = {0};
    guint place;

    if (is_whole(a) && is_whole(b)) {
        EACH (char, line, first_rows(arena, b)) {
            if (g_ptr_array_find_with_equal_func(rows, line, g_str_equal, &place))
                g_ptr_array_remove_index(rows, place);
        }
    } else if (read_sketch(arena, a, &sketches[0]) && read_sketch(arena, b, &sketches[1])) {
        sketch_subtract(&sketches[0], &sketches[1], &found);
        rows = lines_of(arena, buffer_text(&found));
        buffer_clear(&found);
    }
    g_ptr_array_sort(rows, by_first_value);
    return rows;
}

/* The number of the first row in which the results are seen to differ, from 1; or 0. */
static int first_unlike(const AnswerFinding *finding, const GPtrArray *ours, const GPtrArray *theirs)
{
    guint same = 0;

    while (same < ours->len && same < theirs->len && strcmp(ours->pdata[same], theirs->pdata[same]) == 0)
        same++;
    bool ours_known = same < ours->len || !finding->ours || is_whole(finding->ours);
    bool theirs_known = same < theirs->len || !finding->theirs || is_whole(finding->theirs);

    return ours_known && theirs_known ? (int)same + 1 : 0;
}

/* Whether the row at this place, from 1, is one that the other side lacks, or there is none. */
static bool is_unshared(const GPtrArray *rows, int place, const GPtrArray *unshared)
{
    return place > list_length(rows) || list_contains(unshared, list_at(rows, place - 1));
}

static const char *join_from(Arena *arena, GPtrArray *rows, int from_row)
{
    if (from_row > 1)
        g_ptr_array_remove_range(rows, 0, (guint)from_row - 1);
    return arena_take(arena, text_join(rows, ""));
}

void answer_rows_show(Arena *arena, const AnswerFinding *finding, bool in_step, Difference *difference)
{
    GPtrArray *ours = first_rows(arena, finding->ours), *theirs = first_rows(arena, finding->theirs);
    GPtrArray *only_ours = rows_only_in(arena, finding->ours, finding->theirs);
    GPtrArray *only_theirs = rows_only_in(arena, finding->theirs, finding->ours);
    int from_row = first_unlike(finding, ours, theirs);
    guint unshared = only_ours->len + only_theirs->len;
    bool is_table = (finding->ours ? finding->ours : finding->theirs)->table;
    bool by_place =
        from_row && (in_step || unshared == 0 ||
                     (is_unshared(ours, from_row, only_ours) && is_unshared(theirs, from_row, only_theirs) &&
                      (!is_table || unshared == ours->len + theirs->len)));

    if (!by_place) {
        from_row = 0;
        ours = only_ours;
        theirs = only_theirs;
    }
    bool types = finding->kind == DIFFERENT_TYPES;

    difference->from_row = from_row;
    difference->baseline_rows = finding->ours ? (double)finding->ours->rows : NAN;
    difference->variant_rows = finding->theirs ? (double)finding->theirs->rows : NAN;
    difference->baseline_text =
        arena_take(arena, text_printable(types ? types_of(arena, finding->ours) : join_from(arena, ours, from_row)));
    difference->variant_text = arena_take(
        arena, text_printable(types ? types_of(arena, finding->theirs) : join_from(arena, theirs, from_row)));
}
