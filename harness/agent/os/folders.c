/* The folder_*() half of files.h. */
#include "harness/agent/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

bool folder_make(const char *path, Fault *fault)
{
    Path parent = path_parent(path);

    if (parent.text[0] && !file_exists(parent.text) && !folder_make(parent.text, fault))
        return false;
    return mkdir(path, 0700) == 0 || errno == EEXIST || fault_errno(fault, "could not create %s", path);
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Each build walks its whole tree twice, so an entry is looked up from its folder, and not by its whole path. */
static bool walk(const char *folder, size_t root_length, bool deep, Visitor visit, void *context, Fault *fault)
{
    struct dirent **names;
    int count = scandir(folder, &names, is_child, by_name);

    if (count < 0)
        return errno == ENOENT || fault_errno(fault, "could not list %s", folder);

    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 || fault_errno(fault, "could not open %s", folder);
    Path path = path_format("%s/", folder);
    size_t length = strlen(folder) + 1;

    for (int i = 0; i < count; i++) {
        Entry entry = {.path = path.text, .name = path.text + root_length + 1};
        size_t size = strlen(names[i]->d_name) + 1;

        if (ok && length + size > sizeof path.text)
            ok = fault_set(fault, "a path below %s is too long", folder);
        if (ok && fd >= 0 && fstatat(fd, names[i]->d_name, &entry.stat, AT_SYMLINK_NOFOLLOW) == 0) {
            memcpy(path.text + length, names[i]->d_name, size);
            ok = visit(&entry, context, fault);
            if (ok && deep && S_ISDIR(entry.stat.st_mode))
                ok = walk(path.text, root_length, deep, visit, context, fault);
        }
        free(names[i]);
    }
    free(names);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool folder_walk(const char *root, Visitor visit, void *context, Fault *fault)
{
    return walk(root, strlen(root), true, visit, context, fault);
}

bool folder_list(const char *root, Visitor visit, void *context, Fault *fault)
{
    return walk(root, strlen(root), false, visit, context, fault);
}

long long folder_free_mb(const char *path)
{
    struct statvfs status;

    if (statvfs(path, &status) != 0)
        return -1;
    return (long long)((unsigned long long)status.f_bavail * status.f_frsize >> 20);
}

static bool link_entry(const Entry *entry, void *folder, Fault *fault)
{
    Path to = path_format("%s/%s", (const char *)folder, entry->name), target = {""};
    struct stat old;

    if (S_ISDIR(entry->stat.st_mode) && lstat(to.text, &old) == 0 && S_ISDIR(old.st_mode))
        return true;
    if (!folder_remove(to.text, fault))
        return false;
    if (S_ISDIR(entry->stat.st_mode))
        return folder_make(to.text, fault);
    if (S_ISLNK(entry->stat.st_mode))
        return (readlink(entry->path, target.text, sizeof target.text - 1) > 0 && symlink(target.text, to.text) == 0) ||
               fault_errno(fault, "could not copy the link %s", entry->path);
    return link(entry->path, to.text) == 0 || file_copy(entry->path, to.text, true, fault);
}

bool folder_link(const char *from, const char *to, Fault *fault)
{
    return folder_make(to, fault) && folder_walk(from, link_entry, (void *)to, fault);
}

bool folder_alias(const char *folder, const char *alias, Fault *fault)
{
    return symlink(folder, alias) == 0 || fault_errno(fault, "could not make the link %s", alias);
}
