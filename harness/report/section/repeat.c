/*
 * The one command that repeats an experiment. It is also where a reader finds the SQL. It is "compare" with flags where
 * those can say it plainly, and otherwise "run" with the matrix as its input. Hosts and local paths are left
 * out: they are the sender's.
 */
#include "harness/report/section/sections.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/flags.h"
#include "harness/matrix/matrix.h"
#include "harness/matrix/secrets.h"
#include "harness/matrix/shorten.h"
#include "harness/model/finding.h"
#include "harness/model/provenance.h"
#include "harness/report/section/command_line.h"
#include "harness/report/section/local_paths.h"
#include "harness/report/section/sql_paths.h"

/* A longer file of SQL is named, and must be attached. */
#define MOST_SQL_LINES 30

/* In bytes. SQL that a search has made can have lists of thousands of elements. */
#define MOST_FOUND_SQL 2000

/* libyaml folds a line at the first space after this column. */
#define YAML_WIDTH 54

#define NAMES_RELATIVE_FILE "\\\\(ir?|include\\w*|copy\\s.*\\bfrom)\\s++'?+(?!/|stdin\\b)"

static const char *const sql_keys[] = {"setup", "session", "reset", "statement"};

/* The scalars (Node) of a key that has one, or a list. */
static GPtrArray *scalars_of(Arena *arena, const Node *node)
{
    return !node ? arena_list(arena) : node->text ? arena_list_of(arena, node) : node->children;
}

/* Binding has made a file's path absolute. SQL may start with a comment. */
static bool is_path(const char *text)
{
    return text[0] == '/' && text[1] != '*';
}

/* The SQL of a short file, which the command has in place of its name; or NULL. Text without a space could be taken for
 * a name. */
static const char *short_sql(Arena *arena, const Matrix *matrix, const char *path)
{
    EACH (InputFile, file, matrix->files) {
        const char *text = strcmp(file->path, path) == 0 ? input_text(arena, file) : NULL;
        g_auto(GStrv) lines = text ? g_strsplit(text, "\n", MOST_SQL_LINES + 2) : NULL;

        if (text && strchr(text, ' ') && g_strv_length(lines) <= MOST_SQL_LINES + 1 &&
            !g_regex_match_simple(NAMES_RELATIVE_FILE, text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
            return text;
    }
    return NULL;
}

/*
 * A suite's rows are named after its files, so those stay. So does a set-up in the suite's folder, which would
 * otherwise get a row. A script that names other files stays beside them.
 */
static void put_sql(Arena *arena, const Matrix *matrix, Node *workload)
{
    const GPtrArray *statements = scalars_of(arena, node_get(workload, "statement"));
    const Node *timed = node_get(workload, "timed");

    for (size_t i = 0; i < G_N_ELEMENTS(sql_keys); i++) {
        bool is_suite = strcmp(sql_keys[i], "statement") == 0 && (statements->len > 1 || node_get(workload, "only"));

        EACH (Node, node, is_suite ? NULL : scalars_of(arena, node_get(workload, sql_keys[i]))) {
            const char *text = short_sql(arena, matrix, node->text);
            g_autofree char *folder = g_path_get_dirname(node->text);

            node->text = text && !node_has_text(workload, folder) ? text : node->text;
        }
    }
    if (timed && !node_get(workload, "library")) {
        bool in_files = statements->len > 1 || is_path(((Node *)list_at(statements, 0))->text);

        if (strcmp(timed->text, timed_names[in_files ? TIMED_EACH : TIMED_TOGETHER]) == 0)
            node_remove(workload, "timed");
    }
    node_remove(workload, "folder");
}

static void restore_provenance(Arena *arena, Node *node, const Provenance *provenance)
{
    Node *patches = node_get(node, "patches");

    node_remove(node, "rev");
    if (provenance->patched && patches && patches->children->len)
        g_ptr_array_remove_index(patches->children, 0);
    if (patches && !patches->children->len)
        node_remove(node, "patches");
    if (strcmp(provenance->key, "branch") == 0)
        matrix_put_text(arena, node, "branch", "", arena_printf(arena, "%.12s", provenance->value));
    else
        matrix_put_text(arena, node, provenance->key, "", provenance->value);
    if (strcmp(provenance->key, "commitfest") == 0 && (*provenance->version || *provenance->tree))
        matrix_put_text(
            arena, node, "entry_version", "",
            arena_printf(arena, "%s%s%.12s", provenance->version, *provenance->tree ? ":" : "", provenance->tree));
}

static void pin_revisions(Arena *arena, const Experiment *experiment, Node *document)
{
    EACH (Variant, variant, experiment->variants) {
        Node *node = node_get(node_get(document, "variants"), variant->spec->name);
        const Provenance *provenance = provenance_find(experiment, variant->spec);
        const char *commit = variant->commit ? arena_printf(arena, "%.12s", variant->commit) : NULL;

        if (commit && !variant->spec->rev)
            matrix_put_text(arena, document, "source.base", "", commit);
        else if (commit && !variant->spec->part)
            matrix_put_text(arena, node ? node : document, node ? "rev" : "reference", "", commit);
        if (provenance && node)
            restore_provenance(arena, node, provenance);
    }
}

static Node *make_document(Arena *arena, const Experiment *experiment)
{
    const Matrix *matrix = experiment->matrix;
    Node *document = node_copy(arena, matrix->document);
    bool has_rate = false;

    pin_revisions(arena, experiment, document);
    EACH (Node, node, node_get(document, "workloads")->children)
        put_sql(arena, matrix, node);
    EACH (Workload, workload, matrix->workloads) {
        Node *node = node_get(node_get(document, "workloads"), workload->family);

        if (workload->vacuum && !workload->kind->no_autovacuum)
            node_remove(node, "vacuum");
        has_rate |= workload->rate > 0;
    }
    for (const char *const *key = (const char *const[]){"name", "seed", "hosts", "releases", NULL}; *key; key++)
        node_remove(document, *key);
    if (!has_rate && (strcmp(matrix->metric, "tps") == 0 || strcmp(matrix->metric, "time") == 0))
        node_remove(document, "metric");
    if (matrix->turns == SWITCH_AUTO)
        node_remove(document, "turns");
    if (matrix->blocks.count && !experiment_is_tuning(experiment))
        matrix_put_number(arena, document, "blocks", matrix->blocks.count);
    return document;
}

/* A command line that is being built. Each key that has become a flag is removed from the document. */
typedef struct {
    Arena *arena;
    GString *command;
    bool plain; /* false once something could not be said plainly */
} Flags;

static void add_flag(Flags *flags, const char *flag, const char *value, bool sql)
{
    flags->plain &= command_line_is_plain(value ? value : flag);
    command_line_add(flags->command, flag, value, sql);
}

/* A scalar's text, or a list's texts. */
static GPtrArray *texts_of(Arena *arena, const Node *node)
{
    GPtrArray *texts = arena_list(arena);

    EACH (Node, child, scalars_of(arena, node)) {
        if (child->text)
            g_ptr_array_add(texts, (void *)child->text);
    }
    return texts;
}

/* Says each of a key's values with this flag, or with NULL as an argument. */
static void take(Flags *flags, Node *map, const char *key, const char *flag, bool sql)
{
    EACH (char, text, texts_of(flags->arena, node_get(map, key)))
        add_flag(flags, flag ? flag : text, flag ? text : NULL, sql);
    node_remove(map, key);
}

static void take_joined(Flags *flags, Node *map, const char *key, const char *flag, const char *separator,
                        const char *forbidden)
{
    const GPtrArray *texts = texts_of(flags->arena, node_get(map, key));

    EACH (char, text, texts)
        flags->plain &= texts->len == 1 || !strpbrk(text, forbidden);
    if (texts->len)
        add_flag(flags, flag, arena_take(flags->arena, text_join(texts, separator)), false);
    node_remove(map, key);
}

/* A value that the flag cannot say, such as a switch that is off, is left for --key. */
static void take_flag(Flags *flags, Node *map, const Flag *flag)
{
    const char *spelling = arena_printf(flags->arena, "--%s", flag->name);
    g_auto(GStrv) path = g_strsplit(flag->key, ".", -1);
    char **key = path;

    for (; key[1]; key++)
        map = node_get(map, *key);
    const Node *node = node_get(map, *key);

    if (!node || node->kind == NODE_MAP || g_strcmp0(node->text, "false") == 0)
        return;
    if (flag->separator && !flag->repeats) {
        take_joined(flags, map, *key, spelling, flag->separator, flag->separator);
    } else if (flag->value) {
        take(flags, map, *key, spelling, flag->is_sql);
    } else if (g_strcmp0(node->text, "true") == 0) {
        add_flag(flags, spelling, NULL, false);
        node_remove(map, *key);
    }
}

/* Takes every key of these scopes that has a flag: those with SQL, or the others. `order` is as for flags_select(). */
static void take_flags(Flags *flags, Node *map, unsigned scopes, bool sql, const char *order)
{
    EACH (Flag, flag, flags_select(flags->arena, matrix_flags(flags->arena), scopes, order)) {
        if (flag->is_sql == sql)
            take_flag(flags, map, flag);
    }
}

static void add_values(Flags *flags, const char *flag, const char *name, const GPtrArray *values)
{
    GPtrArray *escaped = arena_list(flags->arena);

    EACH (char, value, values) {
        g_autoptr(GString) text = g_string_new(value);

        flags->plain &= !strchr(value, '\\') && (values->len == 1 || !strchr(value, ','));
        g_string_replace(text, ",", "\\,", 0);
        g_ptr_array_add(escaped, arena_copy(flags->arena, text->str));
    }
    add_flag(flags, flag, arena_printf(flags->arena, "%s=%s", name, arena_take(flags->arena, text_join(escaped, ","))),
             false);
}

static void take_settings(Flags *flags, Node *map)
{
    EACH (Node, setting, node_get(map, "settings") ? node_get(map, "settings")->children : NULL)
        add_values(flags, "--set", setting->name, arena_list_of(flags->arena, setting->text));
    node_remove(map, "settings");
}

static void take_variables(Flags *flags, Node *node, const Workload *workload)
{
    EACH (Pair, variable, workload->variables) {
        if (!pairs_get(workload->own_values, variable->name) && node_get(node_get(node, "variables"), variable->name))
            add_values(flags, "-D", variable->name, arena_list_of(flags->arena, variable->value));
    }
    EACH (VariedValues, varied, workload->varied) {
        bool is_variable = pairs_get(workload->variables, varied->over);

        flags->plain &= is_variable || (strcmp(varied->over, "scale") != 0 && varied->values->len > 1 &&
                                        !matrix_is_list_setting(varied->over));
        add_values(flags, is_variable ? "-D" : "--set", varied->over, varied->values);
    }
    node_remove(node, "variables");
    node_remove(node, "sweep");
}

/* Whatever has no flag of its own is said with --key. */
static void take_rest(Flags *flags, const Node *map, const char *prefix)
{
    EACH (Node, node, map->children) {
        const char *key = arena_printf(flags->arena, "%s%s", prefix, node->name);

        flags->plain &= !strchr(node->name, '.');
        if (node->kind == NODE_MAP) {
            take_rest(flags, node, arena_printf(flags->arena, "%s.", key));
            continue;
        }
        char *yaml = g_strchomp(arena_take(flags->arena, node_to_yaml(node)));

        yaml[strlen(yaml) - (g_str_has_suffix(yaml, "\n...") ? strlen("\n...") : 0)] = '\0';
        flags->plain &= !strchr(yaml, '\n');
        add_flag(flags, "--key", arena_printf(flags->arena, "%s=%s", key, yaml), false);
    }
}

/* Several workloads can be flags only if each is just a name. */
static bool are_names(const Node *workloads)
{
    EACH (Node, workload, workloads->children) {
        if (g_strcmp0(workload->text, workload->name) != 0)
            return false;
    }
    return true;
}

static void take_workload(Flags *flags, Node *node, const Workload *workload)
{
    if (node->text) {
        add_flag(flags, "--workload", node->text, false);
        return;
    }
    flags->plain &= !workload->test && !node_get(node, "scripts");
    take(flags, node, "library", "--workload", false);
    take(flags, node, "builtin", "--workload", false);
    take(flags, node, "script", "--workload", false);
    take_flags(flags, node, FLAG_OF_WORKLOADS, false, "scale protocol replica replication recovery transactions *");
    take_settings(flags, node);
    take_variables(flags, node, workload);
    take_flags(flags, node, FLAG_OF_WORKLOADS, true, "*");
    take(flags, node, "statement", "--sql", true);
    take_joined(flags, node, "command", "--command", " ", " '\"\\#");
    take_rest(flags, node, "");
}

static void take_source(Flags *flags, Node *document, Node *patched)
{
    Node *source = node_get(document, "source");
    const char *repo = source->text ? source->text : node_get(source, "repo")->text;

    bool entry = node_get(patched, "commitfest");

    flags->plain &= node_get(patched, "patches") || matrix_names_changes(patched);
    flags->plain &= !node_get(patched, "worktree") || strcmp(node_get(patched, "worktree")->text, "true") == 0;
    take(flags, patched, "patches", NULL, false);
    take_flags(flags, patched, FLAG_OF_VARIANT, false, "commitfest entry-version *");
    if (node_get(source, "installed")) {
        take(flags, source, "installed", "--installed", false);
        add_flag(flags, "--extension", repo, false);
    } else if (strcmp(repo, entry ? COMMITFEST_REMOTE : ".") != 0) {
        add_flag(flags, "--repo", repo, false);
    }
    node_remove(source, "repo");
    take_flags(flags, document, FLAG_OF_SOURCE, false, "*");
    node_remove(document, "source");
}

/* NULL unless the experiment is one patch against its base, on one workload. It uses the document up. */
static const char *as_flags(Arena *arena, const Experiment *experiment, Node *document)
{
    Node *variants = node_get(document, "variants"), *workloads = node_get(document, "workloads");
    const char *name = node_get(node_get(variants, "reverted"), "revert") ? "reverted" : "patched";
    Node *patched = node_get(variants, name);
    g_autoptr(GString) command = g_string_new("pgjoust compare");
    Flags flags = {arena, command, true};

    if (experiment_is_tuning(experiment) || variants->children->len != 2 || patched != list_at(variants->children, 1) ||
        ((Node *)list_at(variants->children, 0))->children->len ||
        (workloads && workloads->children->len > 1 && !are_names(workloads)) || node_get(document, "constants") ||
        !node_get(document, "source"))
        return NULL;
    take_source(&flags, document, patched);
    take_rest(&flags, patched, arena_printf(arena, "variants.%s.", name));
    take_flags(&flags, document, FLAG_OF_MATRIX | FLAG_OF_BLOCKS, false,
               "extension turns colocate duration warmup blocks metric margin check layouts ablate profile sandbox "
               "reach precision budget max-blocks *");
    flags.plain &=
        !workloads || !node_get(document, "settings") || !node_get(list_at(workloads->children, 0), "settings");
    take_settings(&flags, document);
    node_remove(document, "variants");
    node_remove(document, "workloads");
    take_rest(&flags, document, "");
    EACH (Node, workload, workloads ? workloads->children : NULL)
        take_workload(&flags, workload, list_at(experiment->matrix->workloads, 0));
    return flags.plain ? arena_copy(arena, command->str) : NULL;
}

/* Whether the user gave SQL, and the command has all of it. */
static bool has_all_sql(Arena *arena, const Node *document)
{
    bool has_some = false;

    EACH (Node, workload, node_get(document, "workloads")->children) {
        for (size_t i = 0; i < G_N_ELEMENTS(sql_keys) && !node_get(workload, "library"); i++) {
            EACH (Node, node, scalars_of(arena, node_get(workload, sql_keys[i]))) {
                if (is_path(node->text))
                    return false;
                has_some |= strcmp(node->text, RESET_DATA) != 0;
            }
        }
    }
    return has_some;
}

/* The mail has such SQL in a short form for psql, and the command searches again. Returns whether that is so. */
static bool replace_long_cases(Arena *arena, const Analysis *analysis, Node *document)
{
    size_t size = 0;

    EACH (SearchFinding, finding, analysis->searches) {
        EACH (FoundCase, found, finding->cases) {
            const Node *workload = node_get(node_get(document, "workloads"), found->workload);

            size += workload ? strlen(arena_take(arena, node_to_yaml(workload))) : 0;
        }
    }
    if (size > MOST_FOUND_SQL)
        node_put(arena, document, "workloads", node_parse(arena, "[auto]", "", NULL));
    return size > MOST_FOUND_SQL;
}

void section_repeat(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    Arena *arena = document->arena;
    Node *matrix = make_document(arena, experiment);
    g_autoptr(GString) command = g_string_new(experiment_is_tuning(experiment) ? "pgjoust tune -" : "pgjoust run -");
    bool has_hidden = matrix_hide_credentials(arena, matrix);
    const GPtrArray *paths = sql_paths_find(arena, experiment->matrix);
    bool has_sql = !paths->len && has_all_sql(arena, matrix);
    GPtrArray *needs = local_paths_remove(arena, experiment, matrix);

    matrix_shorten(arena, experiment->matrix, matrix);
    has_sql &= !replace_long_cases(arena, analysis, matrix);
    const char *flags = as_flags(arena, experiment, node_copy(arena, matrix));

    if (paths->len)
        g_ptr_array_add(needs, arena_printf(arena, "the sender's %s", arena_take(arena, text_join(paths, ", "))));
    if (!flags)
        command_line_add_input(command, arena_take(arena, node_to_folded_yaml(matrix, YAML_WIDTH)));
    if (needs->len)
        document_field(document, "Needs", "%s", arena_take(arena, text_join(needs, "; ")));
    if (has_hidden)
        document_field(document, needs->len ? "" : "Needs", "a URL's password or token, which is left out");
    document_add(document, PART_PARAGRAPH,
                 has_sql ? "This has the SQL, and repeats the measurement:" : "To repeat it:");
    document_add(document, PART_CODE, "%s", flags ? flags : command->str);
}
