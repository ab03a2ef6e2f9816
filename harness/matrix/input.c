/* Reads the files that a matrix names. Those that are stored with an experiment are never looked for again. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/guard.h"
#include "harness/base/text.h"
#include "harness/http/http.h"
#include "harness/matrix/folder.h"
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

static InputFile *load(Binder *binder, const char *origin, const char *place, GError **error)
{
    return load_with(binder, origin, place, read_place, error);
}

InputFile *bind_folder(Binder *binder, Node *node, GError **error)
{
    node->text = arena_take(binder->arena, files_resolve(node->text, binder->folder));
    return load_with(binder, node->origin, node->text, folder_archive, error);
}

InputFile *bind_sql(Binder *binder, Node *node, GError **error)
{
    static const char file_name[] = "^[^\\s;()'\"]*[/.][^\\s;()'\"]*$|^[^\\n;']*\\.p?sql$";
    g_autofree char *path = files_resolve(node->text, binder->folder);

    if (g_regex_match_simple(file_name, node->text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
        (strcmp(node->text, RESET_DATA) != 0 &&
         (binder->known ? find_file(binder->known, path) != NULL : g_file_test(path, G_FILE_TEST_IS_REGULAR))))
        return bind_file(binder, node, error);
    InputFile *file = ARENA_NEW(binder->arena, InputFile, 1);

    file->origin = node->origin;
    file->content =
        arena_own(binder->arena, g_bytes_new(node->text, strlen(node->text)), (GDestroyNotify)g_bytes_unref);
    file->sha256 = arena_take(binder->arena, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content));
    return file;
}

InputFile *bind_file(Binder *binder, Node *node, GError **error)
{
    node->text = arena_take(binder->arena, files_resolve(node->text, binder->folder));
    return load(binder, node->origin, node->text, error);
}

/* The names of a folder's series. Unless quilt's file lists them, `names` gets those of all its patches. */
static GPtrArray *list_folder(Arena *arena, const char *path, GPtrArray *names, const char **note, GError **error)
{
    const char *quilt = arena_printf(arena, "%s/series", path);

    if (g_file_test(quilt, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GBytes) content = files_read_at_most(quilt, MAX_PATCH_SIZE, error);

        return content ? series_read_quilt(arena, quilt, content, error) : NULL;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (series_is_patch(name))
            g_ptr_array_add(names, arena_copy(arena, name));
    }
    if (names->len)
        return series_choose(arena, path, names, note, error);
    error_set(error, ERROR_INPUT, folder ? "folder %s has no *.patch or *.diff file" : "could not read folder %s",
              path);
    return NULL;
}

static bool add_folder(Binder *binder, const char *origin, const char *path, GPtrArray *files, GError **error)
{
    const char *note = NULL;
    GPtrArray *all = arena_list(binder->arena);
    const GPtrArray *names = list_folder(binder->arena, path, all, &note, error);

    if (!names)
        g_prefix_error(error, "%s: ", origin);
    EACH (char, name, names) {
        InputFile *file = load(binder, origin, arena_take(binder->arena, g_canonicalize_filename(name, path)), error);

        if (!file)
            return false;
        g_ptr_array_add(files, file);
    }
    if (!names)
        return false;
    const InputFile *last = list_at(files, list_length(files) - 1);

    if (all->len && !series_check_end(binder->arena, path, all, last->content, &note, error)) {
        g_prefix_error(error, "%s: ", origin);
        return false;
    }
    ((InputFile *)list_at(files, list_length(files) - list_length(names)))->note = note;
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

    InputFile *file = load(binder, item->origin, place, error);

    if (file)
        g_ptr_array_add(files, file);
    return file != NULL;
}

/* Files that are named one by one are taken as they are, but `*.patch` easily takes in too many. */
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
    EACH (Node, item, list->children) {
        if (!add_patch(binder, item, files, error))
            return false;
    }
    if (files->len > 1 && files->len <= MAX_SERIES_FILES)
        note_mixed_versions(binder->arena, list, list_at(files, 0));
    list->children = arena_list(binder->arena);
    EACH (InputFile, file, files)
        g_ptr_array_add(list->children, node_new(binder->arena, NODE_SCALAR, file->origin, file->path));
    return files->len <= MAX_SERIES_FILES ||
           error_at(error, list->origin, "a series may have at most %d patches", MAX_SERIES_FILES);
}
