#include "harness/agent/os/platform.h"

#include "harness/agent/os/sandbox_use.h"

#include <ctype.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"
#include "harness/agent/os/process.h"
#include "harness/agent/os/spare.h"

typedef struct {
    SandboxUse use;
    long long shared; /* a server's processes all map the same shared memory, so that counts once */
    Words nameless;   /* the files without a name that are counted so far */
    Path mounts;      /* the sandbox's own namespace */
} Count;

static Path link_target(const char *link)
{
    Path target = {""};

    return readlink(link, target.text, sizeof target.text - 1) > 0 ? target : (Path){""};
}

static bool add_if_nameless(const Entry *descriptor, void *context, Fault *fault)
{
    Count *count = context;
    struct stat file;

    (void)fault;
    if (stat(descriptor->path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink > 0)
        return true;
    Path identity = path_format("%llu %llu", (unsigned long long)file.st_dev, (unsigned long long)file.st_ino);
    bool in_memory = text_starts_with(link_target(descriptor->path).text, "/memfd:");

    if (!words_contain(&count->nameless, identity.text)) {
        words_add(&count->nameless, identity.text);
        *(in_memory ? &count->use.memory : &count->use.disk) += (long long)file.st_blocks * 512;
    }
    return true;
}

static bool add_process(const Entry *process, void *context, Fault *fault)
{
    Count *count = context;
    Path status = path_format("%s/status", process->path);

    if (!isdigit((unsigned char)process->name[0]) || strcmp(process->name, "1") == 0)
        return true;
    bool listed = folder_list(JOIN(process->path, "fd"), add_if_nameless, count, fault);
    Path mounts = link_target(JOIN(process->path, "ns/mnt"));
    long long own = spare_read_bytes(status.text, "\nRssAnon:"), shared = spare_read_bytes(status.text, "\nRssShmem:");

    /* One that has no memory left is ending, and so could not be looked at. */
    if (own <= 0)
        return true;
    count->use.hidden |= !listed || strcmp(mounts.text, count->mounts.text) != 0;
    count->use.memory += own;
    if (shared > count->shared)
        count->shared = shared;
    return true;
}

SandboxUse sandbox_use(const char *const *lent)
{
    Count count = {.mounts = link_target("/proc/self/ns/mnt")};
    struct statvfs system;
    struct stat file;

    folder_list("/proc", add_process, &count, &(Fault){0});
    count.use.memory += count.shared;
    /* The sandbox's own file systems are in memory. */
    for (const char *const *path = ARGV("/", "/tmp", "/dev"); *path; path++) {
        if (statvfs(*path, &system) == 0)
            count.use.memory += (long long)((system.f_blocks - system.f_bfree) * system.f_frsize);
    }
    for (; *lent; lent++) {
        if (stat(*lent, &file) != 0)
            continue;
        FolderSize size = S_ISDIR(file.st_mode) ? folder_size(*lent) : (FolderSize){.bytes = file.st_blocks * 512};

        count.use.disk += size.bytes;
        count.use.hidden |= size.hidden;
    }
    words_clear(&count.nameless);
    return count.use;
}
