#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for F_OFD_SETLK
#include "harness/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "harness/base/guard.h"
#include "harness/base/text.h"
#include "harness/base/units.h"

#define MAX_FILE_SIZE ((gsize)256 << 20)

char *files_cache_path(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "pgjoust", name, NULL);
}

char *files_data_path(const char *name)
{
    return g_build_filename(g_get_user_data_dir(), "pgjoust", name, NULL);
}

char *files_resolve(const char *path, const char *folder)
{
    if (path[0] == '~' && (path[1] == '/' || !path[1]))
        return g_canonicalize_filename(path + 1 + strspn(path + 1, "/"), g_get_home_dir());
    return g_canonicalize_filename(path, folder);
}

GBytes *files_read(const char *path, GError **error)
{
    return files_read_at_most(path, MAX_FILE_SIZE, error);
}

GBytes *files_read_at_most(const char *path, gsize limit, GError **error)
{
    if (!guard_input(path, error))
        return NULL;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    g_autoptr(GByteArray) data = g_byte_array_new();
    guint8 chunk[65536];

    for (size_t size; file && data->len <= limit && (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        g_byte_array_append(data, chunk, (guint)size);
    int cause = !file || ferror(file) ? errno : data->len > limit ? EFBIG : 0;

    if (file && file != stdin)
        fclose(file);
    if (cause) {
        error_set(error, ERROR_INPUT, "could not read %s: %s", path, g_strerror(cause));
        if (cause == EFBIG)
            error_append(error, "\ndetail: The limit is %s.", format_size((double)limit).text);
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&data));
}

char *files_read_text(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = files_read(path, error);
    char *text = bytes ? text_decode(bytes) : NULL;

    if (bytes && !text)
        error_set(error, ERROR_INPUT, "%s is not a text file", path);
    return text;
}

GPtrArray *files_list(Arena *arena, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = arena_list(arena);

    if (!folder) {
        error_set(error, ERROR_INPUT, "could not read the folder %s", path);
        return NULL;
    }
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (*name != '.' && !g_str_has_suffix(name, "~"))
            g_ptr_array_add(names, arena_copy(arena, name));
    }
    list_sort_texts(names);
    return names;
}

bool files_make_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);

    return g_mkdir_with_parents(parent, 0755) == 0 ||
           error_set(error, ERROR_FAILED, "could not create %s: %s", parent, g_strerror(errno));
}

bool files_write(const char *path, const void *data, gsize size, int mode, GError **error)
{
    return guard_check(path, error) && files_make_parent(path, error) &&
           g_file_set_contents_full(path, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
}

void files_remove(const char *path, double *bytes)
{
    GStatBuf status;

    if (g_lstat(path, &status) != 0)
        return;
    g_autoptr(GDir) folder = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);

        files_remove(child, bytes);
    }
    if (g_remove(path) == 0 && bytes)
        *bytes += (double)status.st_blocks * 512;
}

struct FileLock {
    int fd;
    gint64 offset; /* -1 for a lock on the whole file, which owns `fd` */
};

FileLock *files_lock(const char *path, LockMode mode, GError **error)
{
    if (!files_make_parent(path, error))
        return NULL;
    g_autoptr(FileLock) lock = g_new(FileLock, 1);

    lock->offset = -1;
    lock->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    while (lock->fd < 0 || flock(lock->fd, (mode == LOCK_MODE_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0) {
        bool busy = errno == EWOULDBLOCK;

        if (!busy || mode == LOCK_MODE_TRY) {
            error_set(error, busy ? ERROR_TRANSIENT : ERROR_FAILED, "could not lock %s: %s", path, g_strerror(errno));
            return NULL;
        }
        if (!interrupt_sleep(0.1, error))
            return NULL;
    }
    return g_steal_pointer(&lock);
}

static bool set_byte_lock(const FileLock *lock, short type)
{
    struct flock byte = {.l_type = type, .l_whence = SEEK_SET, .l_start = lock->offset, .l_len = 1};

    return fcntl(lock->fd, F_OFD_SETLK, &byte) == 0;
}

FileLock *files_lock_byte(int fd, gint64 offset)
{
    FileLock lock = {fd, offset};

    return set_byte_lock(&lock, F_WRLCK) ? g_memdup2(&lock, sizeof lock) : NULL;
}

void files_unlock(FileLock *lock)
{
    if (lock && lock->offset >= 0)
        set_byte_lock(lock, F_UNLCK);
    else if (lock && lock->fd >= 0)
        close(lock->fd);
    g_free(lock);
}
