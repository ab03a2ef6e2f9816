#include "harness/source/constant/constant.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/source/c_text.h"
#include "harness/source/git/internal.h"

/* The digits are group 1, and the suffix that gives their type is group 2. */
#define NUMBER                                                                                                         \
    "(-?(?<![\\w.])(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][-+]?[0-9]+)?))([uUlLfF]*)(?![\\w.])"

typedef struct {
    const Constant *constant;
    int start, end;     /* what a new value replaces */
    const char *number; /* NULL if that is an expression */
    const char *suffix;
    const char *text; /* the replacement */
} Occurrence;

/* Any white space matches any other, or none, so that a literal survives pgindent. */
static void append_literal(GString *pattern, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isspace(text[i]))
            g_string_append(pattern, "\\s*");
        else
            g_string_append_printf(pattern, "\\x%02x", (unsigned char)text[i]);
    }
}

static char *make_pattern(const Constant *constant)
{
    GString *pattern = g_string_new(NULL);

    if (constant->define) {
        g_string_append(pattern, "^[ \\t]*#[ \\t]*define[ \\t]+");
        append_literal(pattern, constant->define, strlen(constant->define));
        g_string_append(pattern, "(?:[ \\t]|\\\\\\n)+(\\S(?:\\\\\\n|.)*?)[ \\t\\r]*$");
        return g_string_free(pattern, FALSE);
    }
    const char *literal = constant->literal, *hole = strstr(literal, "{}");

    if (g_ascii_isalnum(literal[0]) || literal[0] == '_')
        g_string_append(pattern, "\\b");
    append_literal(pattern, literal, (size_t)(hole - literal));
    g_string_append(pattern, NUMBER);
    append_literal(pattern, hole + 2, strlen(hole + 2));
    if (g_ascii_isalnum(literal[strlen(literal) - 1]))
        g_string_append(pattern, "\\b");
    return g_string_free(pattern, FALSE);
}

static int line_of(const GString *file, int offset)
{
    int line = 1;

    for (int i = 0; i < offset; i++)
        line += file->str[i] == '\n';
    return line;
}

static bool hint_nearest_line(const GString *file, const char *wanted, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(file->str, "\n", -1);
    int best = -1, least = (int)strlen(wanted) / 2;

    for (int i = 0; lines[i]; i++) {
        /* The rest of a longer line does not count toward the distance. */
        int extra = (int)strnlen(g_strstrip(lines[i]), 200) - (int)strlen(wanted);
        int distance = text_distance(wanted, lines[i]) - MAX(extra, 0);

        if (distance < least || (best >= 0 && distance == least && strlen(lines[i]) < strlen(lines[best]))) {
            least = distance;
            best = i;
        }
    }
    return best >= 0 && error_append(error, "\nhint: The nearest line is %d: \"%s\".", best + 1,
                                     g_strdelimit(lines[best], "\t", ' '));
}

static void read_number(Arena *arena, const GMatchInfo *match, int offset, Occurrence *occurrence)
{
    int unused;

    g_match_info_fetch_pos(match, 1, &occurrence->start, &unused);
    g_match_info_fetch_pos(match, 2, &unused, &occurrence->end);
    occurrence->start += offset;
    occurrence->end += offset;
    occurrence->number = arena_take(arena, g_match_info_fetch(match, 1));
    occurrence->suffix = arena_take(arena, g_match_info_fetch(match, 2));
    if (g_regex_match_simple("^0[0-7]+$", occurrence->number, 0, 0))
        occurrence->number = arena_printf(arena, "%" G_GUINT64_FORMAT, g_ascii_strtoull(occurrence->number, NULL, 8));
}

static void read_match(Arena *arena, const GMatchInfo *match, Occurrence *occurrence)
{
    if (occurrence->constant->literal) {
        read_number(arena, match, 0, occurrence);
        return;
    }
    g_autoptr(GRegex) plain = g_regex_new("^\\(*\\s*" NUMBER "\\s*\\)*$", G_REGEX_RAW, 0, NULL);
    g_autofree char *body = g_match_info_fetch(match, 1);
    g_autoptr(GMatchInfo) number = NULL;

    g_match_info_fetch_pos(match, 1, &occurrence->start, &occurrence->end);
    if (g_regex_match(plain, body, 0, &number))
        read_number(arena, number, occurrence->start, occurrence);
}

static bool find_occurrence(Arena *arena, const GString *file, const char *variant, Occurrence *occurrence,
                            GError **error)
{
    const Constant *constant = occurrence->constant;

    if (!file)
        return error_at(error, constant->origin, "constant \"%s\" is in %s, which variant \"%s\" does not have",
                        constant->name, constant->file, variant);

    g_autofree char *pattern = make_pattern(constant);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) lines = g_string_new(NULL);
    const char *wanted = constant->define ? arena_printf(arena, "#define %s", constant->define) : constant->literal;
    int count = 0;

    for (g_regex_match(regex, c_text_without_comments(arena, file, constant->file), 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        read_match(arena, match, occurrence);
        g_string_append_printf(lines, "%s%d", count++ ? ", " : "", line_of(file, occurrence->start));
    }
    if (count > 1)
        return error_at(error, constant->origin,
                        "constant \"%s\" matches %d places in %s\ndetail: \"%s\" is in lines %s of variant \"%s\".\n"
                        "hint: Use a \"literal\" with enough of the text around it to match once.",
                        constant->name, count, constant->file, wanted, lines->str, variant);
    if (count == 1)
        return true;
    error_at(error, constant->origin,
             "constant \"%s\" matches nothing in %s\ndetail: Looked for \"%s\" in variant \"%s\".", constant->name,
             constant->file, wanted, variant);
    return hint_nearest_line(file, wanted, error);
}

static const char *sample_setting(Source *source, const char *tree, const char *name)
{
    g_autoptr(GString) sample = source_read(source, tree, "src/backend/utils/misc/postgresql.conf.sample");
    g_autofree char *quoted = g_regex_escape_string(name, -1),
                    *pattern = g_strdup_printf("^#?%s *= *'?([^\\s'#]+)'?\\s*(#|$)", quoted);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return sample && g_regex_match(regex, sample->str, 0, &match)
               ? arena_take(source->arena, g_match_info_fetch(match, 1))
               : NULL;
}

typedef struct {
    Arena *arena;
    const char *macro;
    GPtrArray *paths;
} Defining;

static bool is_c_file(const char *path)
{
    return g_regex_match_simple("\\.([chly]|cpp)$", path, G_REGEX_RAW, 0);
}

static void note_definition(const char *path, const GString *content, void *context)
{
    Defining *defining = context;
    g_autofree char *name = strstr(content->str, defining->macro) ? g_regex_escape_string(defining->macro, -1) : NULL;
    g_autofree char *pattern = name ? g_strdup_printf("^\\h*#\\h*define\\h+%s\\s", name) : NULL;

    if (pattern && g_regex_match_simple(pattern, content->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        g_ptr_array_add(defining->paths, arena_copy(defining->arena, path));
}

const char *constant_find_file(Source *source, const char *tree, const Constant *constant, GError **error)
{
    Defining defining = {.arena = source->arena, .macro = constant->define, .paths = arena_list(source->arena)};

    if (!source_each_file(source, tree, is_c_file, note_definition, &defining, error))
        return NULL;
    if (defining.paths->len == 1)
        return list_at(defining.paths, 0);
    if (defining.paths->len)
        error_at(error, constant->origin, "%u files define %s\nhint: Name one, as in %s:%s.", defining.paths->len,
                 constant->define, (char *)list_at(defining.paths, 0), constant->define);
    else
        error_at(error, constant->origin, "no file defines %s\nhint: For a server setting, use --set.",
                 constant->define);
    return NULL;
}

const char *constant_present(Source *source, const char *tree, const Constant *constant, const char *variant,
                             GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) file = constant->file ? source_read(source, tree, constant->file) : NULL;
    Occurrence occurrence = {.constant = constant};

    if (constant->setting)
        occurrence.number = constant->present ? constant->present : sample_setting(source, tree, constant->setting);
    else if (!find_occurrence(arena, file, variant, &occurrence, error))
        return NULL;
    if (occurrence.number && constant->present && !constant_equal(occurrence.number, constant->present)) {
        error_at(error, constant->origin, "constant \"%s\" is %s in the source, not %s", constant->name,
                 occurrence.number, constant->present);
        return NULL;
    }
    if (!occurrence.number && !constant->present)
        error_at(error, constant->origin,
                 "the present value of constant \"%s\" is unknown\ndetail: %s\nhint: Give it as \"default\".",
                 constant->name,
                 constant->setting ? "The sample configuration has no such setting."
                                   : "Its definition is not a plain number.");
    return arena_copy(source->arena, occurrence.number ? occurrence.number : constant->present);
}

/* Keeps the number's type: a suffix stays, and a floating constant does not become an integer. */
static bool spell_value(Arena *arena, Occurrence *occurrence, const char *value, GError **error)
{
    bool was_float = occurrence->number && !strpbrk(occurrence->number, "xX") && strpbrk(occurrence->number, ".eE");

    if (g_ascii_isalpha(value[0])) {
        occurrence->text = occurrence->suffix && *occurrence->suffix
                               ? arena_printf(arena, "(%s + %s%s)", value, was_float ? "0.0" : "0", occurrence->suffix)
                           : was_float ? arena_printf(arena, "(%s + 0.0)", value)
                                       : value;
        return true;
    }
    if (occurrence->number && !was_float && strchr(value, '.'))
        return error_at(error, occurrence->constant->values.origin,
                        "constant \"%s\" is a whole number in the source, and cannot be %s", occurrence->constant->name,
                        value);
    occurrence->text = arena_printf(arena, value[0] == '-' ? "(%s%s%s)" : "%s%s%s", value,
                                    was_float && !strpbrk(value, ".x") ? ".0" : "", or_empty(occurrence->suffix));
    return true;
}

static int last_first(const void *a, const void *b)
{
    return ((const Occurrence *)b)->start - ((const Occurrence *)a)->start;
}

/* After the first include, which by convention is postgres.h and in no #if; without includes, at the top. */
static void insert_definitions(GString *file, const char *definitions, int before)
{
    const char *first = g_strstr_len(file->str, before, "\n#include "), *end = first ? strchr(first + 1, '\n') : NULL;

    g_string_insert(file, end ? end + 1 - file->str : 0, definitions);
}

static bool replace_in_file(Arena *arena, GString *file, const char *path, const GPtrArray *constants,
                            const GPtrArray *values, const char *definitions, const char *variant, GError **error)
{
    g_autoptr(GArray) occurrences = g_array_new(FALSE, FALSE, sizeof(Occurrence));
    int first_macro = -1;

    EACH (Pair, pair, values) {
        Occurrence occurrence = {.constant = named_find(constants, pair->name)};

        if (g_strcmp0(occurrence.constant->file, path) != 0)
            continue;
        if (!find_occurrence(arena, file, variant, &occurrence, error))
            return false;
        const char *present = occurrence.number ? occurrence.number : occurrence.constant->present;

        if (!(present && constant_equal(present, pair->value)) && !spell_value(arena, &occurrence, pair->value, error))
            return false;
        g_array_append_val(occurrences, occurrence);
    }
    g_array_sort(occurrences, last_first);
    for (guint i = 0; i < occurrences->len; i++) {
        const Occurrence *occurrence = &g_array_index(occurrences, Occurrence, i);

        if (i > 0 && occurrence->end > occurrence[-1].start)
            return error_at(error, occurrence->constant->origin, "constants \"%s\" and \"%s\" are the same text in %s",
                            occurrence->constant->name, occurrence[-1].constant->name, path);
        if (occurrence->text)
            g_string_insert(g_string_erase(file, occurrence->start, occurrence->end - occurrence->start),
                            occurrence->start, occurrence->text);
        if (occurrence->text && g_ascii_isalpha(pairs_get(values, occurrence->constant->name)[0]))
            first_macro = occurrence->start;
    }
    if (definitions && first_macro >= 0)
        insert_definitions(file, definitions, first_macro);
    return true;
}

const char *constant_replace(Source *source, const char *tree, const GPtrArray *constants, const GPtrArray *values,
                             const char *definitions, const char *variant, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (Pair, pair, values) {
        const char *path = ((const Constant *)named_find(constants, pair->name))->file;

        if (!path || !g_hash_table_add(done, (void *)path))
            continue;
        g_autoptr(GString) file = source_read(source, tree, path);

        if (!replace_in_file(arena, file, path, constants, values, definitions, variant, error))
            return NULL;
        tree = source_write(source, tree, path, file, error);
        if (!tree)
            return NULL;
    }
    return tree;
}
