#include "harness/agent/os/beneath.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each level of a walk holds a descriptor. */
#define MOST_LEVELS 64

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int beneath_open_parent(const char *folder, const char *name)
{
    int fd = open_folder(AT_FDCWD, folder);

    for (const char *slash; fd >= 0 && (slash = strchr(name, '/')); name = slash + 1) {
        Path part = path_format("%.*s", (int)(slash - name), name);
        int child = strcmp(part.text, "..") == 0 ? -1 : open_folder(fd, part.text);

        close(fd);
        fd = child;
    }
    return fd;
}

int beneath_open(const char *folder, const char *name, int flags)
{
    int parent = beneath_open_parent(folder, name);
    struct stat status;

    if (parent < 0)
        return -1;
    int fd = openat(parent, path_name(name), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

    close(parent);
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
        return fd;
    close(fd);
    return -1;
}

static const char *next_name(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
    return NULL;
}

/* Takes the descriptor over. NULL if that is -1. */
static DIR *list_folder(int fd)
{
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);

    if (!folder && fd >= 0)
        close(fd);
    return folder;
}

/* A folder may have lost its owner's rights. */
static DIR *open_for_removal(int parent, const char *name)
{
    int fd = open_folder(parent, name);

    if (fd < 0 && errno == EACCES && fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW) == 0)
        fd = open_folder(parent, name);
    if (fd >= 0)
        fchmod(fd, 0700);
    return list_folder(fd);
}

/* A folder that lies too deep is moved to the top, and is removed from there. */
typedef struct {
    int top;
    unsigned long moved;
} Removal;

static bool move_to_top(Removal *removal, int parent, const char *name)
{
    while (renameat(parent, name, removal->top, path_format("deep-%lu", removal->moved++).text) != 0) {
        if (errno != EEXIST && errno != ENOTEMPTY && errno != ENOTDIR)
            return false;
    }
    return true;
}

static int descriptor_of(DIR *folder)
{
    int descriptor = dirfd(folder);

    assert(descriptor >= 0);
    return descriptor;
}

static bool remove_contents(Removal *removal, DIR *folder, int level);

static bool remove_entry(Removal *removal, int parent, const char *name, int level)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    DIR *folder = open_for_removal(parent, name);

    if (!folder)
        return false;
    bool ok = level == MOST_LEVELS || remove_contents(removal, folder, level + 1);

    closedir(folder);
    if (level == MOST_LEVELS)
        return move_to_top(removal, parent, name);
    return ok && unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

static bool remove_contents(Removal *removal, DIR *folder, int level)
{
    for (const char *name; (name = next_name(folder));) {
        if (!remove_entry(removal, descriptor_of(folder), name, level))
            return false;
    }
    return true;
}

bool folder_clear(const char *path, Fault *fault)
{
    DIR *folder = open_for_removal(AT_FDCWD, path);

    if (!folder)
        return errno == ENOENT || fault_errno(fault, "could not open %s", path);
    Removal removal = {.top = descriptor_of(folder)};
    bool ok = true;

    for (unsigned long before = 1; ok && before != removal.moved; rewinddir(folder)) {
        before = removal.moved;
        ok = remove_contents(&removal, folder, 1) || fault_errno(fault, "could not empty %s", path);
    }
    closedir(folder);
    return ok;
}

bool folder_remove(const char *path, Fault *fault)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISDIR(status.st_mode))
        return unlink(path) == 0 || fault_errno(fault, "could not remove %s", path);
    return folder_clear(path, fault) && (rmdir(path) == 0 || fault_errno(fault, "could not remove %s", path));
}

bool folder_make_empty(const char *path, Fault *fault)
{
    return folder_remove(path, fault) && folder_make(path, fault);
}

static void add_entry(FolderSize *size, int parent, const char *name, int level)
{
    struct stat status;

    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        size->hidden |= errno == EACCES;
        return;
    }
    long long bytes = (long long)status.st_blocks * 512;

    if (bytes < LEAST_FILE_BYTES)
        bytes = LEAST_FILE_BYTES;
    if (!S_ISDIR(status.st_mode)) {
        size->bytes += status.st_nlink > 1 ? bytes / (long long)status.st_nlink : bytes;
        return;
    }
    size->bytes += bytes;
    DIR *folder = level < MOST_LEVELS ? list_folder(open_folder(parent, name)) : NULL;

    if (!folder) {
        size->hidden |= level == MOST_LEVELS || errno == EACCES;
        return;
    }
    for (const char *child; (child = next_name(folder));)
        add_entry(size, descriptor_of(folder), child, level + 1);
    closedir(folder);
}

FolderSize folder_size(const char *path)
{
    FolderSize size = {0};

    add_entry(&size, AT_FDCWD, path, 0);
    return size;
}
