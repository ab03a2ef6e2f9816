#include "harness/cli/destination.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/guard.h"
#include "harness/base/symlink.h"
#include "harness/cli/stored.h"

const char *destination_file(const Call *call)
{
    return g_strcmp0(call_flag(call, "output"), "-") == 0 ? NULL : call_flag(call, "output");
}

static bool protect_database(const Call *call, const char *path, GError **error)
{
    g_autofree char *file = symlink_follow(path);

    for (const char *const *suffix = store_suffixes; *suffix; suffix++) {
        if (!guard_protect(arena_printf(call->arena, "%s%s", file, *suffix),
                           **suffix ? "part of a results database" : "a results database", error))
            return false;
    }
    return true;
}

/* Also refuses the files of databases other than the call's own. */
static bool check_file(const Call *call, const char *path, GError **error)
{
    g_autofree char *file = symlink_follow(path);

    for (const char *const *suffix = store_suffixes; *suffix; suffix++) {
        g_autofree char *stem =
            g_str_has_suffix(file, *suffix) ? g_strndup(file, strlen(file) - strlen(*suffix)) : NULL;

        if (stem && store_is_database(stem) && !protect_database(call, stem, error))
            return false;
    }
    return guard_check(path, error);
}

static bool check_output(const Call *call, const char *path, GError **error)
{
    g_autofree char *file = symlink_follow(path), *folder = g_path_get_dirname(file);

    if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT, "cannot write %s: it is a folder", *path ? path : ".");
    if (access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) != 0)
        return error_set(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    return check_file(call, path, error);
}

/* The names of the files are not known yet, so this checks every SVG, folded and HTML file in the folder. */
static bool check_folder(const Call *call, const char *flag, GError **error)
{
    const char *path = call_flag(call, flag);

    if (!path)
        return true;
    if (!*path || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)))
        return error_set(error, ERROR_INPUT, "cannot write %s into \"%s\": it is not a folder", flag, path);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_regex_match_simple("\\.(svg|folded|html)$", name, G_REGEX_RAW, 0) &&
            !check_file(call, arena_printf(call->arena, "%s/%s", path, name), error))
            return false;
    }
    return guard_check(path, error);
}

bool destination_check(const Call *call, GError **error)
{
    /* With --timer systemd, --output names a folder for the units, and not a file. */
    const char *path = g_strcmp0(call_flag(call, "timer"), "systemd") == 0 ? NULL : destination_file(call);

    guard_start(path);
    if (!protect_database(call, stored_path(call), error))
        return false;
    /* nightly goes on after a matrix that it cannot read, so its matrices are checked here. */
    if (call->command->run == command_nightly) {
        EACH (char, matrix, call->arguments) {
            if (!guard_input(matrix, error))
                return false;
        }
    }
    return (!path || check_output(call, path, error)) && check_folder(call, "plots", error) &&
           check_folder(call, "flamegraphs", error) && check_folder(call, "dashboard", error);
}
