#include "harness/matrix/series.h"

#include <string.h>

#include "harness/base/text.h"

#define DIGITS "0123456789"

typedef struct {
    const char *name;
    const char *version; /* as written, without the v */
    const char *number;  /* NULL if it has none */
    const char *family;  /* versions of one family replace each other */
} Member;

bool series_is_patch(const char *name)
{
    return g_regex_match_simple("(^|/)[^./][^/]*\\.(patch|diff|eml|mbox)(\\.(gz|bz2|xz|zst))?$", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool series_is_opted_out(const char *name)
{
    return g_regex_match_simple("(^|[-_./])no-?cfbot", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool series_is_test_output(const char *name)
{
    return g_regex_match_simple("(^|/)regression\\.(diffs?|out)(\\.\\w+)?$|\\.diffs$", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

int series_read_subject(const char *data, gsize size, int *total)
{
    g_autofree char *start = g_strndup(size ? data : "", MIN(size, 16384));
    g_autoptr(GRegex) regex =
        g_regex_new("^Subject: (?:\\[[^\n]*?\\b(\\d{1,6})/(\\d{1,6})\\])?", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(regex, start, 0, &match);
    g_autofree char *number = found ? g_match_info_fetch(match, 1) : NULL,
                    *count = found ? g_match_info_fetch(match, 2) : NULL;

    *total = count ? (int)g_ascii_strtoll(count, NULL, 10) : 0;
    return number ? (int)g_ascii_strtoll(number, NULL, 10) : 0;
}

/* Runs of digits compare as numbers. */
static int compare_naturally(const char *a, const char *b)
{
    while (*a && *b) {
        size_t na = 1, nb = 1;

        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            na = strspn(a += strspn(a, "0"), DIGITS);
            nb = strspn(b += strspn(b, "0"), DIGITS);
        }
        int order = na != nb ? (int)na - (int)nb : memcmp(a, b, na);

        if (order)
            return order;
        a += na;
        b += nb;
    }
    return (unsigned char)*a - (unsigned char)*b;
}

static int in_order(const void *left, const void *right)
{
    const Member *a = *(Member *const *)left, *b = *(Member *const *)right;
    int order = compare_naturally(or_empty(a->number), or_empty(b->number));

    return order ? order : compare_naturally(a->name, b->name);
}

static const char *capture(Arena *arena, const GMatchInfo *match, int group, const char *fallback)
{
    const char *text = arena_take(arena, g_match_info_fetch(match, group));

    return text && *text ? text : fallback;
}

/* After a number comes a title, in which "v3" is no version. Git writes no version for the first. */
static Member *read_name(Arena *arena, const char *name)
{
    g_autoptr(GRegex) numbered = g_regex_new(
        "^(?:(?:.*[-_./])?v(\\d+(?:\\.\\d+)?)[-_/](?:[^/]*?[-_](?=\\d{4}-))?|.*/|[^/]*?[-_](?=0\\d{3}[-_.]))?"
        "(\\d+)[-_.][^/]*$",
        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) single =
        g_regex_new("^(?:(.*)[-_./])?v(\\d+(?:\\.\\d+)?)([-_./].*)$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) number = NULL, version = NULL;
    Member *member = ARENA_NEW(arena, Member, 1);

    *member = (Member){.name = name, .version = "1", .family = name};
    if (g_regex_match(numbered, name, 0, &number)) {
        *member = (Member){.name = name,
                           .version = capture(arena, number, 1, "1"),
                           .number = capture(arena, number, 2, NULL),
                           .family = ""};
    } else if (g_regex_match(single, name, 0, &version)) {
        const char *before = capture(arena, version, 1, NULL);

        member->version = capture(arena, version, 2, NULL);
        member->family = before ? arena_printf(arena, "%s%s", before, capture(arena, version, 3, "")) : "v";
    }
    return member;
}

/* The patches of the newest version, sorted. Those of older versions are added to `left_out`. */
static GPtrArray *newest_members(Arena *arena, const GPtrArray *names, GPtrArray *left_out)
{
    g_autoptr(GHashTable) newest = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *all = arena_list(arena), *members = arena_list(arena);

    EACH (char, name, names) {
        Member *member = read_name(arena, name);
        const char *other = g_hash_table_lookup(newest, member->family);

        if (!other || compare_naturally(member->version, other) > 0)
            g_hash_table_insert(newest, (void *)member->family, (void *)member->version);
        g_ptr_array_add(all, member);
    }
    g_ptr_array_sort(all, in_order);
    EACH (Member, member, all) {
        if (compare_naturally(member->version, g_hash_table_lookup(newest, member->family)) == 0)
            g_ptr_array_add(members, member);
        else
            g_ptr_array_add(left_out, (void *)member->name);
    }
    return members;
}

/* The first number that git's 0001, 0002 and so on skip, or 0. Other ways of numbering leave gaps on purpose. */
static int first_gap(const GPtrArray *members)
{
    int next = 1;

    EACH (Member, member, members) {
        if (!member->number || strlen(member->number) != 4 || member->number[0] != '0')
            return 0;

        int number = (int)g_ascii_strtoll(member->number, NULL, 10);

        if (number > next)
            return next;
        next = number + 1;
    }
    return 0;
}

static bool check_order(const char *where, const GPtrArray *members, GError **error)
{
    for (int i = 1; i < list_length(members); i++) {
        const Member *a = list_at(members, i - 1), *b = list_at(members, i);
        bool tie =
            a->number && b->number ? compare_naturally(a->number, b->number) == 0 : strcmp(a->name, b->name) == 0;

        if (tie || !a->number != !b->number)
            return error_at(error, where,
                            "the order of the patches is unclear\ndetail: %s %s %s.\n"
                            "hint: Name the files that you want, in their order.",
                            a->name, tie ? "has the same place as" : "has no number, unlike", b->name);
    }
    return true;
}

static bool refuse_gap(const char *where, const Member *newest, int gap, GError **error)
{
    return error_at(error, where,
                    "the newest version, v%s, has no patch number %d\ndetail: Versions are never mixed.\n"
                    "hint: Name the files that you want, in their order.",
                    newest->version, gap);
}

static void add_to_note(Arena *arena, const char *where, const char **note, const char *text)
{
    *note =
        *note ? arena_printf(arena, "%s\ndetail: Also, %s.", *note, text) : arena_printf(arena, "%s: %s", where, text);
}

GPtrArray *series_choose(Arena *arena, const char *where, const GPtrArray *names, const char **note, GError **error)
{
    GPtrArray *older = arena_list(arena), *chosen = arena_list(arena), *wanted = arena_list(arena),
              *skipped = arena_list(arena);

    if (names->len > MAX_SERIES_FILES) {
        error_at(error, where, "a series may have at most %d patches", MAX_SERIES_FILES);
        return NULL;
    }
    EACH (char, name, names)
        g_ptr_array_add(series_is_opted_out(name) || series_is_test_output(name) ? skipped : wanted, name);
    /* Files that are normally skipped are taken if there are no others. */
    GPtrArray *members = newest_members(arena, wanted->len ? wanted : skipped, older);
    int gap = first_gap(members);

    if (!check_order(where, members, error))
        return NULL;
    if (gap && older->len) {
        refuse_gap(where, list_at(members, 0), gap, error);
        return NULL;
    }
    EACH (Member, member, members)
        g_ptr_array_add(chosen, (void *)member->name);
    if (gap)
        *note = arena_printf(arena, "%s: the series has no patch number %d", where, gap);
    if (older->len)
        *note = arena_printf(arena, "%s: took the newest version\ndetail: Taken: %s.\ndetail: Left out: %s.", where,
                             arena_take(arena, text_join(chosen, ", ")), arena_take(arena, text_join(older, ", ")));
    if (wanted->len && skipped->len)
        add_to_note(arena, where, note,
                    arena_printf(arena, "left out what cfbot skips: %s", arena_take(arena, text_join(skipped, ", "))));
    return chosen;
}

bool series_check_end(Arena *arena, const char *where, const GPtrArray *names, GBytes *last, const char **note,
                      GError **error)
{
    int total, number = series_read_subject(g_bytes_get_data(last, NULL), g_bytes_get_size(last), &total);
    GPtrArray *older = arena_list(arena), *members = newest_members(arena, names, older);
    const Member *end = list_at(members, list_length(members) - 1);

    /* A file with a whole series in it, or one that was renumbered, says nothing of the others. */
    if (!number || number >= total || !end->number || g_ascii_strtoll(end->number, NULL, 10) != number)
        return true;
    EACH (char, name, older) {
        const Member *member = read_name(arena, name);

        if (member->number && !series_is_opted_out(name) && g_ascii_strtoll(member->number, NULL, 10) == number + 1)
            return refuse_gap(where, end, number + 1, error);
    }
    add_to_note(arena, where, note, arena_printf(arena, "the last patch is number %d of %d", number, total));
    return true;
}

const char *series_find_older(Arena *arena, const GPtrArray *names)
{
    GPtrArray *older = arena_list(arena);

    newest_members(arena, names, older);
    return older->len ? list_at(older, 0) : NULL;
}

GPtrArray *series_read_quilt(Arena *arena, const char *where, GBytes *content, GError **error)
{
    g_autofree char *text = text_decode(content);
    GPtrArray *names = arena_list(arena);
    char *position = NULL;

    for (char *line = text ? strtok_r(text, "\n", &position) : NULL; line; line = strtok_r(NULL, "\n", &position)) {
        line[strcspn(line, "#")] = '\0';

        size_t length = strcspn(g_strstrip(line), " \t");

        if (!g_regex_match_simple("^(\\s+-p[01])?$", line + length, G_REGEX_RAW, 0)) {
            error_at(error, where, "\"%s\" has options that are not supported", line);
            return NULL;
        }
        if (length)
            g_ptr_array_add(names, arena_take(arena, g_strndup(line, length)));
        if (names->len > MAX_SERIES_FILES)
            break;
    }
    if (names->len && names->len <= MAX_SERIES_FILES)
        return names;
    error_at(error, where, "a series must name from 1 to %d patches", MAX_SERIES_FILES);
    return NULL;
}
