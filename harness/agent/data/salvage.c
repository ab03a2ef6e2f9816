#include "harness/agent/data/salvage.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

typedef struct {
    const char *used, *fresh;
    struct timespec restored;
} Salvage;

static Path mark_of(const char *copy)
{
    return path_format("%s-restored", copy);
}

static bool move_if_untouched(const Entry *original, void *context, Fault *fault)
{
    const Salvage *salvage = context;
    Path place = path_format("%s/%s", salvage->fresh, original->name);
    const char *name = path_name(original->name);
    struct stat status;

    if (S_ISDIR(original->stat.st_mode))
        return folder_make(place.text, fault);
    int parent = beneath_open_parent(salvage->used, original->name);

    if (parent < 0)
        return true;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
        time_is_after(salvage->restored, status.st_ctim))
        renameat(parent, name, AT_FDCWD, place.text);
    close(parent);
    return true;
}

bool salvage_copy(const char *master, const char *copy, Fault *fault)
{
    Path used = path_format("%s-used", copy), mark = mark_of(copy);
    struct stat marked;

    if (lstat(mark.text, &marked) != 0 || !file_exists(copy))
        return folder_make_empty(copy, fault);
    Salvage salvage = {.used = used.text, .fresh = copy, .restored = marked.st_mtim};

    return folder_remove(mark.text, fault) && folder_remove(used.text, fault) && file_rename(copy, used.text, fault) &&
           folder_make(copy, fault) && folder_walk(master, move_if_untouched, &salvage, fault) &&
           folder_remove(used.text, fault);
}

bool salvage_mark_restored(const char *copy, Fault *fault)
{
    return file_mark_time(mark_of(copy).text, &(struct timespec){0}, fault);
}
