/* Where state lives, and files that users name. A returned `char *` is the caller's to free. */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"

/* A path below pgjoust's XDG cache or data folder. */
char *files_cache_path(const char *name);
char *files_data_path(const char *name);

/* An absolute path, with ~ expanded. A relative one starts from `folder`, or from the current one if that is NULL. */
char *files_resolve(const char *path, const char *folder);

/* A user's file, or standard input for "-". It is protected by guard_input(). Failure is ERROR_INPUT. */
GBytes *files_read(const char *path, GError **error);

/* The same, but it gives up on a file that is larger than `limit` bytes. */
GBytes *files_read_at_most(const char *path, gsize limit, GError **error);

/* files_read() through text_decode(). */
char *files_read_text(const char *path, GError **error);

/* The names (char) in a folder, sorted, without hidden files and editors' backups. Failure is ERROR_INPUT. */
GPtrArray *files_list(Arena *arena, const char *path, GError **error);

bool files_make_parent(const char *path, GError **error);

/* Writes whole or not at all, and makes the folder. It refuses a file that guard.h protects. */
bool files_write(const char *path, const void *data, gsize size, int mode, GError **error);

/* Removes a file or a tree, and adds its size to `bytes`, which may be NULL. */
void files_remove(const char *path, double *bytes);

/* A lock on a file, which the kernel releases if the process dies. */
typedef struct FileLock FileLock;

typedef enum { LOCK_MODE_SHARED, LOCK_MODE_WAIT, LOCK_MODE_TRY } LockMode;

/* LOCK_MODE_TRY is exclusive, and gives ERROR_TRANSIENT if another process has the lock. */
FileLock *files_lock(const char *path, LockMode mode, GError **error);

/* An exclusive lock on one byte of an open file, which stays open. NULL, with errno set, if it cannot be had now. */
FileLock *files_lock_byte(int fd, gint64 offset);

void files_unlock(FileLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileLock, files_unlock)
