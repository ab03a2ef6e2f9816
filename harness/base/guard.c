#include "harness/base/guard.h"

#include <string.h>
#include <sys/stat.h>

#include "harness/base/symlink.h"

static struct {
    GMutex lock;
    GHashTable *roles; /* by identity(); NULL until guard_start() */
    const char *output;
} guard;

/* The device and inode of a file that exists, and otherwise its path without symbolic links. */
static char *identity(const char *path, bool by_name)
{
    struct stat status;

    if (by_name || stat(path, &status) != 0)
        return symlink_follow(path);
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, (guint64)status.st_dev, (guint64)status.st_ino);
}

void guard_start(const char *output)
{
    guard.roles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guard.output = output;
}

bool guard_protect(const char *path, const char *role, GError **error)
{
    if (!guard.roles)
        return true;
    g_mutex_lock(&guard.lock);
    g_hash_table_insert(guard.roles, identity(path, true), (void *)role);
    g_hash_table_insert(guard.roles, identity(path, false), (void *)role);
    g_mutex_unlock(&guard.lock);
    return !guard.output || guard_check(guard.output, error);
}

bool guard_input(const char *path, GError **error)
{
    const char *file = strcmp(path, "-") == 0 ? "/dev/stdin" : path;

    return !guard.roles || !g_file_test(file, G_FILE_TEST_IS_REGULAR) || guard_protect(file, "an input", error);
}

bool guard_check(const char *path, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard.lock);

    for (int by_name = 0; guard.roles && by_name < 2; by_name++) {
        g_autofree char *key = identity(path, by_name);
        const char *role = g_hash_table_lookup(guard.roles, key);

        if (role)
            return error_set(error, ERROR_INPUT, "cannot write %s: it is %s\nhint: Name another file.", path, role);
    }
    return true;
}
