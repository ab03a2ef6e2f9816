/* Reads the settings from guc.c up to release 15, from guc_tables.c up to 18, and then from guc_parameters.dat. */
#include "harness/source/constant/guc.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/source/git/internal.h"

#define N_DEFINING 3

/* The first N_DEFINING define settings. The others have the choices of some, or macros for their limits. */
static const char *const paths[] = {
    "src/backend/utils/misc/guc_parameters.dat",
    "src/backend/utils/misc/guc_tables.c",
    "src/backend/utils/misc/guc.c",
    "src/backend/access/rmgrdesc/xlogdesc.c",
    "src/backend/access/transam/xlog.c",
    "src/backend/access/transam/xlogrecovery.c",
    "src/backend/storage/aio/aio.c",
    "src/backend/storage/ipc/dsm_impl.c",
    "src/include/commands/vacuum.h",
    "src/include/pg_config_manual.h",
    "src/include/postmaster/bgworker_internals.h",
    "src/include/postmaster/postmaster.h",
    "src/include/storage/bufmgr.h",
    "src/include/storage/proc.h",
};

typedef struct {
    Arena *arena; /* the table's */
    Arena *scratch;
    GPtrArray *choices, *macros; /* the groups of their patterns, from all files */
    GucTable *table;
} Reader;

/* For each match, its groups as a GStrv. */
static GPtrArray *find_all(Arena *arena, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *all = arena_list(arena);

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(all, arena_own(arena, g_match_info_fetch_all(match), (GDestroyNotify)g_strfreev));
    return all;
}

/* The first match's first group, or NULL. */
static const char *find(Arena *arena, const char *pattern, const char *text)
{
    const GPtrArray *all = find_all(arena, pattern, text);

    return all->len ? ((char **)list_at(all, 0))[1] : NULL;
}

/* NULL unless the name has exactly one definition. */
static const char *definition_of(const GPtrArray *definitions, const char *name)
{
    const char *body = NULL;
    int count = 0;

    EACH (char *, groups, definitions) {
        if (strcmp(groups[1], name) == 0) {
            body = groups[2];
            count++;
        }
    }
    return count == 1 ? body : NULL;
}

/* A number, a macro for one, or such a limit divided by a whole number. Anything else is NAN. */
static double read_limit(const Reader *reader, const char *text)
{
    g_auto(GStrv) terms = g_strsplit(or_empty(text), "/", 2);

    if (!text || !terms[0])
        return NAN;
    if (terms[1])
        return strpbrk(text, ".") ? NAN : trunc(read_limit(reader, terms[0]) / read_limit(reader, terms[1]));
    const char *macro = definition_of(reader->macros, g_strstrip(terms[0])), *number = macro ? macro : terms[0];
    char *end;

    if (strcmp(number, "INT_MAX") == 0)
        return G_MAXINT;
    double value = (double)g_ascii_strtoll(number, &end, 0);

    if (*end)
        value = g_ascii_strtod(number, &end);
    return *end || end == number ? NAN : value;
}

/* Choices under #ifdef count too, since the build may have them. */
static GPtrArray *read_choices(const Reader *reader, const char *array)
{
    const char *body = array ? definition_of(reader->choices, array) : NULL;
    GPtrArray *choices = arena_list(reader->arena);

    if (!body || find(reader->scratch, "(\\{\\s*+(?!\"|NULL)|^\\s*[A-Z_]+[(,])", body))
        return NULL;
    EACH (char *, groups, find_all(reader->scratch, "\\{\\s*\"([^\"]*)\"", body))
        g_ptr_array_add(choices, arena_copy(reader->arena, groups[1]));
    return choices;
}

typedef struct {
    const char *name, *type, *context, *flags, *min, *max, *options; /* any but the name may be NULL */
} Entry;

static void add_entry(const Reader *reader, const Entry *entry)
{
    static const char *const types[] = {
        [GUC_BOOL] = "bool", [GUC_INTEGER] = "int", [GUC_REAL] = "real", [GUC_ENUM] = "enum"};
    Guc *guc = ARENA_NEW(reader->arena, Guc, 1);
    const char *unit = entry->flags ? strstr(entry->flags, "GUC_UNIT_") : NULL;

    guc->name = arena_take(reader->arena, g_ascii_strdown(entry->name, -1));
    /* A name that is defined twice, as under #if and #else, is treated as unknown. */
    if (!g_hash_table_insert(reader->table->named, (void *)guc->name, guc))
        return;
    g_ptr_array_add(reader->table->gucs, guc);
    for (GucType type = GUC_BOOL; type <= GUC_ENUM; type++)
        guc->type = g_strcmp0(entry->type, types[type]) == 0 ? type : guc->type;
    guc->read_only = g_strcmp0(entry->context, "PGC_INTERNAL") == 0;
    guc->unit = unit ? arena_copy(reader->arena, find(reader->scratch, "GUC_UNIT_(\\w+)", unit)) : NULL;
    guc->min = read_limit(reader, entry->min);
    guc->max = read_limit(reader, entry->max);
    guc->choices = guc->type == GUC_ENUM ? read_choices(reader, entry->options) : NULL;
}

/* { name => 'work_mem', type => 'int', ... }, with comments on lines of their own. */
static void read_dat(const Reader *reader, const char *text)
{
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (char *, groups, find_all(reader->scratch, "#[^\\n]*|(\\w+)\\s*=>\\s*'((?:[^'\\\\]++|\\\\.)*+)'|\\}", text)) {
        if (groups[0][0] != '#' && groups[0][0] != '}')
            g_hash_table_insert(fields, groups[1], groups[2]);
        if (groups[0][0] != '}' || !g_hash_table_contains(fields, "name"))
            continue;
        add_entry(reader, &(Entry){.name = g_hash_table_lookup(fields, "name"),
                                   .type = g_hash_table_lookup(fields, "type"),
                                   .context = g_hash_table_lookup(fields, "context"),
                                   .flags = g_hash_table_lookup(fields, "flags"),
                                   .min = g_hash_table_lookup(fields, "min"),
                                   .max = g_hash_table_lookup(fields, "max"),
                                   .options = g_hash_table_lookup(fields, "options")});
        g_hash_table_remove_all(fields);
    }
}

/* Drops the comments, and all strings but single words, so that braces and commas are the code's own. */
static const char *code_only(Arena *arena, const char *text)
{
    g_autoptr(GRegex) prose = g_regex_new("(\"\\w+\")|\"(?:[^\"\\\\]++|\\\\.)*+\"|/\\*.*?\\*/|//[^\\n]*",
                                          G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    const char *code = arena_take(arena, g_regex_replace(prose, text, -1, 0, "\\1", 0, NULL));

    return or_empty(code);
}

/* {{"work_mem", PGC_USERSET, ..., flags}, &variable, default, min, max, hooks}, in an array for each type. */
static void read_arrays(const Reader *reader, const char *text)
{
    static const char array[] = "^(?:static )?struct config_(\\w+) ConfigureNames\\w+\\[\\] =(.*?)^\\};",
                      entry[] = "\\{\\s*\"(\\w+)\"\\s*,\\s*(PGC_\\w+)([^{}]*)\\}\\s*,([^{}]*)\\}";

    EACH (char *, table, find_all(reader->scratch, array, text)) {
        EACH (char *, groups, find_all(reader->scratch, entry, code_only(reader->scratch, table[2]))) {
            g_auto(GStrv) fields = g_strsplit(groups[4], ",", -1);
            /* An #if, or a macro with arguments, would shift the fields. */
            bool plain = g_strv_length(fields) >= 4 && !strchr(groups[4], '#') && !strchr(fields[1], '(') &&
                         !strchr(fields[2], '(');

            add_entry(reader, &(Entry){.name = groups[1],
                                       .type = table[1],
                                       .context = groups[2],
                                       .flags = groups[3],
                                       .min = plain ? fields[2] : NULL,
                                       .max = plain ? fields[3] : NULL,
                                       .options = plain ? g_strstrip(fields[2]) : NULL});
        }
    }
}

static GucTable *read_table(Source *source, const char *tree)
{
    g_autoptr(Arena) scratch = arena_new();
    GucTable *table = ARENA_NEW(source->arena, GucTable, 1);
    Reader reader = {.arena = source->arena,
                     .scratch = scratch,
                     .choices = arena_list(scratch),
                     .macros = arena_list(scratch),
                     .table = table};
    const char *texts[G_N_ELEMENTS(paths)];

    *table = (GucTable){arena_list(source->arena), arena_map(source->arena), arena_map(source->arena)};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        GString *text = source_read(source, tree, paths[i]);

        texts[i] = text ? arena_take(scratch, g_string_free(text, FALSE)) : "";
        g_ptr_array_extend(reader.choices,
                           find_all(scratch, "config_enum_entry (\\w+)\\[\\] =\\s*\\{(.*?)\\};", texts[i]), NULL, NULL);
        g_ptr_array_extend(reader.macros,
                           find_all(scratch, "^#\\s*define (\\w+)[ \\t]+([^\\n]*?)[ \\t]*(?:/\\*|$)", texts[i]), NULL,
                           NULL);
    }
    read_dat(&reader, texts[0]);
    for (size_t i = 1; i < N_DEFINING; i++)
        read_arrays(&reader, texts[i]);
    for (size_t i = 0; i < N_DEFINING; i++) {
        EACH (char *, groups, find_all(scratch, i ? "\"(\\w+)\"" : "\\bname\\W+(\\w+)", texts[i]))
            g_hash_table_add(table->words, arena_take(source->arena, g_ascii_strdown(groups[1], -1)));
    }
    return table;
}

const GucTable *guc_table(Source *source, const char *tree)
{
    g_autoptr(GString) key = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(git_tree_entry) entry = source_entry(source, tree, paths[i]);

        g_string_append(key, entry ? git_oid_tostr_s(git_tree_entry_id(entry)) : "-");
    }
    GucTable *table = g_hash_table_lookup(source->guc_tables, key->str);

    if (!table)
        g_hash_table_insert(source->guc_tables, g_strdup(key->str), table = read_table(source, tree));
    return table->gucs->len ? table : NULL;
}
