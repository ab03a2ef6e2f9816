#include "harness/matrix/series.h"

#include <archive.h>
#include <string.h>

#include "harness/base/text.h"

#define DIGITS "0123456789"

/* A patch's subject is within so many bytes of its start. */
#define HEAD_SIZE 16384

/* A version with so many digits is a date. */
#define DATE_DIGITS 6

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
    g_autofree char *start = g_strndup(size ? data : "", MIN(size, HEAD_SIZE));
    g_autoptr(GRegex) regex =
        g_regex_new("^Subject: (?:\\[[^\n]*?\\b(\\d{1,6})/(\\d{1,6})\\])?", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(regex, start, 0, &match);
    g_autofree char *number = found ? g_match_info_fetch(match, 1) : NULL,
                    *count = found ? g_match_info_fetch(match, 2) : NULL;

    *total = count ? (int)g_ascii_strtoll(count, NULL, 10) : 0;
    return number ? (int)g_ascii_strtoll(number, NULL, 10) : 0;
}

int series_compare_naturally(const char *a, const char *b)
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
    int order = series_compare_naturally(or_empty(a->number), or_empty(b->number));

    return order ? order : series_compare_naturally(a->name, b->name);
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

        if (!other || series_compare_naturally(member->version, other) > 0)
            g_hash_table_insert(newest, (void *)member->family, (void *)member->version);
        g_ptr_array_add(all, member);
    }
    g_ptr_array_sort(all, in_order);
    EACH (Member, member, all) {
        if (series_compare_naturally(member->version, g_hash_table_lookup(newest, member->family)) == 0)
            g_ptr_array_add(members, member);
        else
            g_ptr_array_add(left_out, (void *)member->name);
    }
    return members;
}

/* The date in a name, and in `rest` the name without it. Git's title after a number may speak of any date. */
static const char *read_date(Arena *arena, const char *name, const char **rest)
{
#define MONTH "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t?ember|t|o?ber)?"
    g_autoptr(GRegex) regex = g_regex_new(
        "^((?:(?!(?<!\\d)00\\d\\d-).)*?)[-_. ]?(?<!\\d)("
        "(?:19|20)\\d\\d[-_.]?[01]\\d(?:[-_.]?[0-3]\\d(?:[-_T]?(?!00)\\d{4,6})?)?|\\d\\d?[-_.]?\\d\\d?[-_.]?20\\d\\d|"
        "\\d\\d[-_.]?[0-3]\\d[-_.]?[0-3]\\d|(?:\\d\\d?[-_ ]?|(?<![a-z])(?=[a-z]+[-_ ]?\\d))" MONTH "[-_ ]?\\d*)"
        "([a-z]?)(?![a-z\\d])[-_ ]?(.*)$",
        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    *rest = name;
    if (!g_regex_match(regex, name, 0, &match))
        return NULL;
    *rest = arena_printf(arena, "%s%s", capture(arena, match, 1, ""), capture(arena, match, 4, ""));
    return arena_printf(arena, "%s%s", capture(arena, match, 2, ""), capture(arena, match, 3, ""));
}

static bool refuse_dates(const char *where, const char *one, const char *other, GError **error)
{
    return error_at(error, where,
                    "the patches seem to be of two dated versions\ndetail: There are %s and %s.\n"
                    "hint: Name only the files of one version. If all belong together, list them in a file called "
                    "\"series\" in their folder, and give the folder.",
                    one, other);
}

bool series_check_dates(Arena *arena, const char *where, const GPtrArray *names, GError **error)
{
    const char *first = NULL, *first_date = NULL;

    EACH (char, name, names) {
        const char *undated, *date = read_date(arena, name, &undated);

        if (!date)
            continue;
        if (list_contains(names, undated))
            return refuse_dates(where, undated, name, error);
        if (first && strcmp(date, first_date) != 0)
            return refuse_dates(where, first, name, error);
        first = name;
        first_date = date;
    }
    return true;
}

static bool is_full_date(const char *version)
{
    return g_regex_match_simple("^20\\d\\d(0\\d|1[0-2])[0-3]\\d(\\.|$)", version, G_REGEX_RAW, 0);
}

/* v20240301 is newer than v20240215. Nothing says whether it is newer than v3, or v150124 than v010224. */
static bool check_dated_version(Arena *arena, const char *where, const GPtrArray *newest, const GPtrArray *older,
                                GError **error)
{
    EACH (char, name, older) {
        const Member *old = read_name(arena, name);

        EACH (Member, member, newest) {
            if (strcmp(member->family, old->family) == 0 && strspn(member->version, DIGITS) >= DATE_DIGITS &&
                !(is_full_date(member->version) && is_full_date(old->version)))
                return refuse_dates(where, name, member->name, error);
        }
    }
    return true;
}

static bool check_order(const char *where, const GPtrArray *members, GError **error)
{
    for (int i = 1; i < list_length(members); i++) {
        const Member *a = list_at(members, i - 1), *b = list_at(members, i);
        bool tie = a->number && b->number ? series_compare_naturally(a->number, b->number) == 0
                                          : strcmp(a->name, b->name) == 0;

        if (tie || !a->number != !b->number)
            return error_at(error, where,
                            "the order of the patches is unclear\ndetail: %s %s %s.\n"
                            "hint: Name the files that you want, in their order.",
                            a->name, tie ? "has the same place as" : "has no number, unlike", b->name);
    }
    return true;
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

    EACH (Member, member, members)
        g_ptr_array_add(chosen, (void *)member->name);
    if (!check_dated_version(arena, where, members, older, error) || !series_check_dates(arena, where, chosen, error) ||
        !check_order(where, members, error))
        return NULL;
    if (older->len)
        *note = arena_printf(arena, "%s: took the newest version\ndetail: Taken: %s.\ndetail: Left out: %s.", where,
                             arena_take(arena, text_join(chosen, ", ")), arena_take(arena, text_join(older, ", ")));
    if (wanted->len && skipped->len)
        add_to_note(arena, where, note,
                    arena_printf(arena, "left out what cfbot skips: %s", arena_take(arena, text_join(skipped, ", "))));
    return chosen;
}

static int to_int(const char *digits)
{
    return strlen(digits) <= 6 ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

/* The start of a compressed file's text. Any other file, or a damaged one, comes back as it is. */
static const char *read_head(Arena *arena, const char *data, gsize *size)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;

    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open_memory(archive, data, *size) == ARCHIVE_OK && archive_filter_count(archive) > 1 &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        char *head = ARENA_NEW(arena, char, HEAD_SIZE);
        la_ssize_t length = archive_read_data(archive, head, HEAD_SIZE);

        if (length > 0) {
            data = head;
            *size = (gsize)length;
        }
    }
    archive_read_free(archive);
    return data;
}

/* Reads a place that is not written as git does: spin-2of3.patch, spin-part2.patch or spin-2.patch. */
static void read_own_numbering(Arena *arena, SeriesPart *part)
{
    g_autoptr(GRegex) regex =
        g_regex_new("(?|(?<!\\d)(\\d\\d?)[-_ ]?of[-_ ]?(\\d\\d?)|(?<![a-z])(?:part|pt|step)[-_ ]?(\\d\\d?)|"
                    "(?<=[a-z])[-_](\\d\\d?)(?=\\.[a-z]))(?!\\d)[^/]*$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(regex, part->name, 0, &match))
        return;
    part->total = to_int(capture(arena, match, 2, ""));
    if (part->total)
        part->number = to_int(capture(arena, match, 1, ""));
    else if (!part->file_number)
        part->file_number = to_int(capture(arena, match, 1, ""));
}

SeriesPart *series_part(Arena *arena, const char *name, GBytes *content)
{
    SeriesPart *part = ARENA_NEW(arena, SeriesPart, 1);
    const Member *member = read_name(arena, name);
    gsize size;
    const char *data = g_bytes_get_data(content, &size);

    /* A file without a number may be a whole thread, of which the start says too little. */
    if (size && member->number)
        data = read_head(arena, data, &size);
    const char *subject = size ? g_strstr_len(data, (gssize)size, "Subject: [") : NULL;

    *part = (SeriesPart){.name = name, .file_number = to_int(or_empty(member->number))};
    /* Numbers such as 10, 20 or 0010, 0020 leave gaps on purpose. */
    part->counted = member->number && member->number[0] == '0' && part->file_number % 10 != 0;
    /* A file with several mails is checked when it is unpacked. */
    if (subject && !g_strstr_len(subject, data + size - subject, "\nSubject: ["))
        part->number = series_read_subject(data, size, &part->total);
    if (!part->total && *or_empty(member->number) != '0')
        read_own_numbering(arena, part);
    return part;
}

/* Whether the author has kept this patch of the part's series from cfbot, by the name of its file. */
static bool is_held_back(Arena *arena, const GPtrArray *beside, const SeriesPart *part, int number)
{
    EACH (char, name, beside) {
        if (!series_is_opted_out(name) && !g_str_has_suffix(name, ".txt"))
            continue;
        const Member *member = read_name(arena, name);

        if (to_int(or_empty(member->number)) == number &&
            (!g_regex_match_simple("(^|[-_./])v\\d", name, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
             strcmp(member->version, read_name(arena, part->name)->version) == 0))
            return true;
    }
    return false;
}

static int place_of(const SeriesPart *part, bool by_subject)
{
    return part->total > 1 && (by_subject || !part->file_number) ? part->number : part->file_number;
}

/*
 * Each patch needs the one before it, and the next if its subject counts more. Several series may be joined, so a
 * patch serves only one that comes before it, and one that comes after it.
 */
static const char *find_gap_by(Arena *arena, const GPtrArray *parts, const GPtrArray *beside, bool by_subject, int step)
{
    g_autoptr(GHashTable) unused = g_hash_table_new(NULL, NULL);

    EACH (SeriesPart, part, parts) {
        void *place = GINT_TO_POINTER(place_of(part, by_subject));

        g_hash_table_insert(unused, place, GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(unused, place)) + 1));
    }
    EACH (SeriesPart, part, parts) {
        int needed = place_of(part, by_subject) + step;
        int left = GPOINTER_TO_INT(g_hash_table_lookup(unused, GINT_TO_POINTER(needed)));
        /* Other numbers than git's count only in company: 2-phase.patch and 64-bit.patch are no parts of a series. */
        bool counted = part->counted ||
                       (part->file_number % 10 && part->file_number < 100 &&
                        (part->file_number < 10 ? parts->len > 1 : g_hash_table_contains(unused, GINT_TO_POINTER(9))));
        bool needs = by_subject ? part->total > 1 && part->number && needed <= part->total : counted;

        if (!needs || needed < 1)
            continue;
        if (!left && !is_held_back(arena, beside, part, needed))
            return arena_printf(arena, "the series lacks patch %d%s, which comes %s %s", needed,
                                by_subject ? arena_printf(arena, " of %d", part->total) : "",
                                step < 0 ? "before" : "after", arena_take(arena, text_printable(part->name)));
        g_hash_table_insert(unused, GINT_TO_POINTER(needed), GINT_TO_POINTER(MAX(left - 1, 0)));
    }
    return NULL;
}

static const char *find_gap(Arena *arena, const GPtrArray *parts, const GPtrArray *beside)
{
    const char *gap = find_gap_by(arena, parts, beside, true, 1);

    if (!gap)
        gap = find_gap_by(arena, parts, beside, true, -1);
    return gap ? gap : find_gap_by(arena, parts, beside, false, -1);
}

bool series_check_whole(Arena *arena, const char *where, const GPtrArray *parts, const GPtrArray *beside,
                        GError **error)
{
    const char *gap = find_gap(arena, parts, beside);

    return !gap || error_at(error, where,
                            "%s\nhint: Get the whole series. To take a part of it on purpose, name one patch alone, or "
                            "list the patches in a file called \"series\" in their folder, and give the folder.",
                            gap);
}

void series_note_gap(Arena *arena, const char *where, const GPtrArray *parts, const char **note)
{
    const char *gap = find_gap(arena, parts, NULL);

    if (gap)
        add_to_note(arena, where, note, gap);
}

bool series_is_picked(Arena *arena, const GPtrArray *names, const GPtrArray *beside)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    const Member *last = NULL;

    EACH (char, name, names) {
        last = read_name(arena, name);
        g_hash_table_add(places, (void *)(last->number ? last->number : name));
    }
    EACH (char, name, last ? beside : NULL) {
        const Member *other = series_is_patch(name) && !series_is_opted_out(name) ? read_name(arena, name) : NULL;

        if (other && strcmp(other->version, last->version) == 0 && !other->number == !last->number &&
            g_strcmp0(other->number, "0000") != 0 &&
            !g_hash_table_contains(places, other->number ? other->number : name))
            return true;
    }
    return false;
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
