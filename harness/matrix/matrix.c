#include "harness/matrix/matrix.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/load/driver.h"
#include "harness/matrix/bind.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/library.h"

#define LIST_SETTING                                                                                                   \
    "_libraries$|^(datestyle|search_path|temp_tablespaces|synchronous_standby_names|synchronized_standby_slots|"       \
    "wal_consistency_checking|debug_io_direct|createrole_self_grant|restrict_nonsystem_relation_kind|"                 \
    "log_connections|log_min_messages|log_line_prefix|backtrace_functions|plpgsql\\.extra_(warnings|errors))$"

Node *matrix_read(Arena *arena, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = files_read_at_most(path, MAX_YAML_SIZE, error);
    g_autofree char *yaml = bytes ? text_decode(bytes) : NULL, *name = g_path_get_basename(path);
    Node *document = yaml ? node_parse(arena, yaml, path, error) : NULL;
    char *dot = strrchr(name, '.');

    if (bytes && !yaml)
        error_set(error, ERROR_INPUT, "%s is not a text file", path);
    if (document && document->kind != NODE_MAP) {
        error_at(error, document->origin,
                 "this is not a matrix\ndetail: A matrix is a YAML map with \"source\" and \"variants\".");
        return NULL;
    }
    if (document)
        expand_drivers(arena, document);
    if (dot && dot != name)
        *dot = '\0';
    if (document && !node_get(document, "name")) {
        matrix_put_text(arena, document, "name", document->origin, strcmp(path, "-") == 0 ? "unnamed" : name);
        g_ptr_array_insert(document->children, 0,
                           g_ptr_array_steal_index(document->children, document->children->len - 1));
    }
    return document;
}

static Matrix *bind_document(Binder *binder, Node *document, GError **error)
{
    Matrix *matrix = ARENA_NEW(binder->arena, Matrix, 1);

    matrix->arena = binder->arena;
    /* Keys that start with "x-" only hold YAML anchors. */
    for (guint i = document->children->len; i-- > 0;) {
        const Node *child = document->children->pdata[i];

        if (child->name && g_str_has_prefix(child->name, "x-"))
            g_ptr_array_remove_index(document->children, i);
    }
    expand_entry(binder->arena, document);
    matrix->document = document;
    matrix->files = binder->files;
    if ((binder->stored || library_expand(binder->arena, document, &matrix->picks, error)) &&
        bind_section(binder, &matrix_section, document, matrix, error) && check_matrix(binder, matrix, error)) {
        matrix->searches = matrix->picks;
        return matrix;
    }
    /* The message may quote a value, and nightly stores it and sends it on. */
    if (error) {
        g_autofree char *message = (*error)->message;

        (*error)->message = text_without_credentials(message);
    }
    return NULL;
}

Matrix *matrix_bind(Arena *arena, Node *document, const char *folder, const GPtrArray *known, GError **error)
{
    return bind_document(
        &(Binder){.arena = arena, .folder = folder, .known = known, .files = arena_list(arena), .stored = false},
        document, error);
}

Matrix *matrix_bind_stored(Arena *arena, Node *document, const GPtrArray *known, GError **error)
{
    return bind_document(
        &(Binder){.arena = arena, .folder = "/", .known = known, .files = arena_list(arena), .stored = true}, document,
        error);
}

const char *matrix_absolute(Arena *arena, const char *path)
{
    return !path || matrix_is_url(path) ? path : arena_take(arena, files_resolve(path, NULL));
}

bool matrix_is_list_setting(const char *name)
{
    return g_regex_match_simple(LIST_SETTING, name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool matrix_is_sql_file(const char *name)
{
    return g_regex_match_simple("\\.p?sql$", name, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

const Driver *matrix_driver(const Node *workload)
{
    for (const Driver *const *driver = drivers; *driver; driver++) {
        if (node_get(workload, (*driver)->name))
            return *driver;
    }
    return &pgbench_driver;
}
