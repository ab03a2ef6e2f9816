/* Reads the files that a matrix names. Those that are stored with an experiment are never looked for again. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/guard.h"
#include "harness/base/text.h"
#include "harness/http/http.h"
#include "harness/matrix/folder.h"
#include "harness/matrix/joined.h"
#include "harness/matrix/matrix.h"
#include "harness/matrix/series.h"

static const InputFile *find_file(const GPtrArray *files, const char *path)
{
    EACH (InputFile, file, files) {
        if (strcmp(file->path, path) == 0)
            return file;
    }
    return NULL;
}

static bool is_web_address(const char *text)
{
    return g_str_has_prefix(text, "https://") || g_str_has_prefix(text, "http://");
}

static GBytes *download(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED, NULL);
    const char *host = uri && g_uri_get_host(uri) ? g_uri_get_host(uri) : "";
    g_autoptr(GError) cause = NULL;

    if (g_str_has_prefix(url, "http://") &&
        !g_strv_contains((const char *const[]){"localhost", "127.0.0.1", "::1", NULL}, host)) {
        error_set(error, ERROR_INPUT,
                  "a patch's URL must be https\ndetail: The patch is built and run, and http lets others change it.");
        return NULL;
    }
    GBytes *content = http_get(url, MAX_PATCH_SIZE, &cause);

    if (!content)
        error_set(error, error_is(cause, ERROR_INTERRUPTED) ? ERROR_INTERRUPTED : ERROR_INPUT, "%s", cause->message);
    return content;
}

static GBytes *read_place(const char *place, GError **error)
{
    if (is_web_address(place))
        return download(place, error);
    return files_read_at_most(place, MAX_PATCH_SIZE, error);
}

/* `place` is an absolute path, a URL or "-". */
static InputFile *load_with(Binder *binder, const char *origin, const char *place,
                            GBytes *(*read)(const char *, GError **), GError **error)
{
    Arena *arena = binder->arena;
    const char *path = arena_take(arena, text_without_credentials(place));
    const InputFile *seen = find_file(binder->files, path), *known = seen ? seen : find_file(binder->known, path);
    InputFile *file = ARENA_NEW(arena, InputFile, 1);

    *file = (InputFile){.origin = origin, .path = path};
    if (known && g_path_is_absolute(place) && !guard_input(place, error))
        return NULL;
    if (known)
        file->content = g_bytes_ref(known->content);
    else if (binder->known)
        error_set(error, ERROR_INPUT, "%s is not among the stored files", path);
    else
        file->content = read(place, error);
    if (!arena_own(arena, file->content, (GDestroyNotify)g_bytes_unref)) {
        g_prefix_error(error, "%s: ", origin);
        return NULL;
    }
    file->sha256 =
        seen ? seen->sha256 : arena_take(arena, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content));
    if (!seen)
        g_ptr_array_add(binder->files, file);
    return file;
}

InputFile *bind_path(Binder *binder, const char *origin, const char *path, GError **error)
{
    return load_with(binder, origin, path, read_place, error);
}

InputFile *bind_folder(Binder *binder, Node *node, GError **error)
{
    node->text = arena_take(binder->arena, files_resolve(node->text, binder->folder));
    return load_with(binder, node->origin, node->text, folder_archive, error);
}

bool bind_has_file(const Binder *binder, const char *path)
{
    return binder->known ? find_file(binder->known, path) != NULL : g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

InputFile *bind_sql(Binder *binder, Node *node, GError **error)
{
    static const char file_name[] = "^[^\\s;()'\"]*[/.][^\\s;()'\"]*$|^[^\\n;']*\\.p?sql$";
    g_autofree char *path = files_resolve(node->text, binder->folder);

    if (g_regex_match_simple(file_name, node->text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
        (strcmp(node->text, RESET_DATA) != 0 && bind_has_file(binder, path)))
        return bind_file(binder, node, error);
    return input_of_text(binder->arena, node->origin, node->text);
}

InputFile *bind_file(Binder *binder, Node *node, GError **error)
{
    node->text = arena_take(binder->arena, files_resolve(node->text, binder->folder));
    return bind_path(binder, node->origin, node->text, error);
}

/* The names (char) in a folder, or of its stored files. NULL if it is no folder. */
static GPtrArray *names_in(const Binder *binder, const char *path)
{
    GPtrArray *names = binder->known ? NULL : files_list(binder->arena, path, NULL);

    EACH (InputFile, file, binder->known) {
        g_autofree char *folder = g_path_get_dirname(file->path);

        if (strcmp(folder, path) != 0)
            continue;
        names = names ? names : arena_list(binder->arena);
        g_ptr_array_add(names, arena_take(binder->arena, g_path_get_basename(file->path)));
    }
    return names;
}

static int naturally(const void *a, const void *b)
{
    int order = series_compare_naturally(*(char *const *)a, *(char *const *)b);

    return order ? order : strcmp(*(char *const *)a, *(char *const *)b);
}

bool bind_sql_files(Binder *binder, Node *node, GPtrArray *files, GError **error)
{
    Arena *arena = binder->arena;
    const char *path = arena_take(arena, files_resolve(node->text, binder->folder));
    GPtrArray *names = names_in(binder, path);
    guint before = files->len;

    if (!names) {
        InputFile *file = bind_sql(binder, node, error);

        if (file)
            g_ptr_array_add(files, file);
        return file;
    }
    node->text = path;
    g_ptr_array_sort(names, naturally);
    EACH (char, name, names) {
        if (*name == '.' || !matrix_is_sql_file(name))
            continue;
        InputFile *file = bind_path(binder, node->origin, arena_take(arena, g_build_filename(path, name, NULL)), error);

        if (!file)
            return false;
        g_ptr_array_add(files, file);
    }
    return files->len > before || error_at(error, node->origin, "folder %s has no *.sql file", path);
}

/* The names of a folder's series. Unless quilt's file lists them, `all` is set to those of all its files. */
static GPtrArray *choose_series(Arena *arena, const char *path, GPtrArray **all, const char **note, GError **error)
{
    const char *quilt = arena_printf(arena, "%s/series", path);
    GPtrArray *names = arena_list(arena);

    if (g_file_test(quilt, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GBytes) content = files_read_at_most(quilt, MAX_PATCH_SIZE, error);

        return content ? series_read_quilt(arena, quilt, content, error) : NULL;
    }
    *all = files_list(arena, path, NULL);
    EACH (char, name, *all) {
        if (series_is_patch(name))
            g_ptr_array_add(names, name);
    }
    if (names->len)
        return series_choose(arena, path, names, note, error);
    error_set(error, ERROR_INPUT, *all ? "folder %s has no *.patch or *.diff file" : "could not read folder %s", path);
    return NULL;
}

/* A SeriesPart for each of the files from `first` to before `end`. */
static GPtrArray *parts_of(Arena *arena, const GPtrArray *files, int first, int end)
{
    GPtrArray *parts = arena_list(arena);

    for (int i = first; i < end; i++) {
        const InputFile *file = list_at(files, i);

        g_ptr_array_add(parts, series_part(arena, arena_take(arena, g_path_get_basename(file->path)), file->content));
    }
    return parts;
}

static bool add_folder(Binder *binder, const char *origin, const char *path, GPtrArray *files, GError **error)
{
    Arena *arena = binder->arena;
    const char *note = NULL;
    GPtrArray *all = NULL;
    const GPtrArray *names = choose_series(arena, path, &all, &note, error);
    int first = list_length(files);

    EACH (char, name, names) {
        InputFile *file = bind_path(binder, origin, arena_take(arena, g_canonicalize_filename(name, path)), error);

        if (!file)
            return false;
        g_ptr_array_add(files, file);
    }
    if (!names ||
        (all && !series_check_whole(arena, path, parts_of(arena, files, first, list_length(files)), all, error))) {
        g_prefix_error(error, "%s: ", origin);
        return false;
    }
    ((InputFile *)list_at(files, first))->note = note;
    return true;
}

static bool add_patch(Binder *binder, const Node *item, GPtrArray *files, GError **error)
{
    if (item->kind != NODE_SCALAR || !*item->text)
        return error_at(error, item->origin, "each of \"patches\" must be a path or a URL");

    const char *place = is_web_address(item->text) || strcmp(item->text, "-") == 0
                            ? item->text
                            : arena_take(binder->arena, files_resolve(item->text, binder->folder));

    if (place[0] == '/' && !binder->known && g_file_test(place, G_FILE_TEST_IS_DIR))
        return add_folder(binder, item->origin, place, files, error);

    InputFile *file = bind_path(binder, item->origin, place, error);

    if (file)
        g_ptr_array_add(files, file);
    if (!file && !g_file_test(place, G_FILE_TEST_EXISTS) &&
        g_regex_match_simple("^[0-9a-f]{7,40}[~^\\d]*(\\.\\.[\\w~^]+)?$|^HEAD\\b", item->text, G_REGEX_RAW, 0))
        return error_append(error, "\nhint: For a commit, say --commit %s.", item->text);
    return file != NULL;
}

/* The folder of the file that an item names. "" if it names a folder, a URL or standard input. */
static const char *folder_of(const Binder *binder, const Node *item)
{
    g_autofree char *path = files_resolve(item->text, binder->folder);

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? arena_take(binder->arena, g_path_get_dirname(path)) : "";
}

/* The files from `first` on were named in a row, and are in one folder. If they are all of it, its rules hold. */
static bool check_named(Arena *arena, const char *folder, const GPtrArray *files, int first, GError **error)
{
    const GPtrArray *parts = parts_of(arena, files, first, list_length(files)), *all = files_list(arena, folder, NULL);
    const char *origin = ((InputFile *)list_at(files, first))->origin;
    GPtrArray *names = arena_list(arena);

    EACH (SeriesPart, part, parts)
        g_ptr_array_add(names, (void *)part->name);
    return series_is_picked(arena, names, all) ||
           (series_check_dates(arena, origin, names, error) && series_check_whole(arena, origin, parts, all, error));
}

/* `*.patch` easily takes in too many. */
static void note_mixed_versions(Arena *arena, const Node *list, InputFile *first)
{
    GPtrArray *names = arena_list(arena);

    EACH (Node, item, list->children) {
        if (series_is_patch(item->text))
            g_ptr_array_add(names, arena_take(arena, g_path_get_basename(item->text)));
    }
    const char *older = series_find_older(arena, names);

    if (older && !first->note)
        first->note = arena_printf(arena,
                                   "%s is of an older version than other patches of its series\n"
                                   "hint: Give the folder to take only the newest.",
                                   older);
}

bool bind_patches(Binder *binder, Node *list, GPtrArray *files, GError **error)
{
    int first = 0;

    for (int i = 0, count = list_length(list->children); i < count; i++) {
        const Node *item = list_at(list->children, i), *next = i + 1 < count ? list_at(list->children, i + 1) : NULL;

        if (!add_patch(binder, item, files, error))
            return false;
        const char *folder = binder->known ? "" : folder_of(binder, item);

        if (*folder && next && next->kind == NODE_SCALAR && strcmp(folder, folder_of(binder, next)) == 0)
            continue;
        if (*folder && list_length(files) - first > 1 && files->len <= MAX_SERIES_FILES &&
            !check_named(binder->arena, folder, files, first, error))
            return false;
        first = list_length(files);
    }
    if (files->len && files->len <= MAX_SERIES_FILES && !binder->stored) {
        InputFile *file = list_at(files, 0);

        note_mixed_versions(binder->arena, list, file);
        series_note_gap(binder->arena, file->origin, parts_of(binder->arena, files, 0, list_length(files)),
                        &file->note);
    }
    list->children = arena_list(binder->arena);
    EACH (InputFile, file, files)
        g_ptr_array_add(list->children, node_new(binder->arena, NODE_SCALAR, file->origin, file->path));
    return files->len <= MAX_SERIES_FILES ||
           error_at(error, list->origin, "a series may have at most %d patches", MAX_SERIES_FILES);
}
