#include "harness/agent/data/restore.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/data/salvage.h"
#include "harness/agent/data/spare_wal.h"
#include "harness/agent/os/beneath.h"
#include "harness/agent/os/facts.h"
#include "harness/agent/os/file_list.h"
#include "harness/agent/os/process.h"

#define MASTER_TIME 946684800

/* Files are shared out among processes by the piece, read by the chunk, and compared by the page. */
#define PIECE ((off_t)32 << 20)
#define CHUNK ((size_t)256 << 10)
#define PAGE ((size_t)8192)
#define MAX_PROCESSES 16

static bool backdate(const char *path, Fault *fault)
{
    const struct timespec times[] = {{MASTER_TIME, 0}, {MASTER_TIME, 0}};

    return utimensat(AT_FDCWD, path, times, 0) == 0 || fault_errno(fault, "could not date %s", path);
}

void restore_flush(const char *folder)
{
#ifdef PLATFORM_LINUX
    int fd = open(folder, O_RDONLY | O_CLOEXEC);

    if (fd >= 0) {
        syncfs(fd);
        close(fd);
    }
#else
    (void)folder;
    sync();
#endif
}

static bool seal_entry(const Entry *entry, void *folders, Fault *fault)
{
    if (S_ISDIR(entry->stat.st_mode))
        buffer_append(folders, entry->name, strlen(entry->name) + 1);
    if (S_ISLNK(entry->stat.st_mode))
        return fault_set(fault, "the data has a tablespace or a link outside its folder, which cannot be restored: %s",
                         entry->name);
    return backdate(entry->path, fault);
}

bool restore_seal(const char *data_set, Fault *fault)
{
    Buffer folders = {0};
    bool ok = folder_walk(JOIN(data_set, "master"), seal_entry, &folders, fault) &&
              file_write(JOIN(data_set, "folders"), folders.data, folders.size, fault) &&
              file_list_record(data_set, FILE_STATE_STATUS, fault);

    buffer_clear(&folders);
    restore_flush(data_set);
    return ok;
}

/* A purge may also remove empty folders, of which a cluster has many. */
bool restore_master_is_whole(const char *data_set)
{
    Buffer folders = {0};
    bool whole = file_list_verify(data_set) && file_read(JOIN(data_set, "folders"), (size_t)64 << 20, &folders);

    for (size_t at = 0; whole && at < folders.size; at += strlen(folders.data + at) + 1)
        whole = file_exists(path_format("%s/master/%s", data_set, folders.data + at).text);
    buffer_clear(&folders);
    return whole;
}

typedef struct {
    off_t size;
    off_t kept; /* what the live file had of that. The rest is written even if it is zeros, or it would be a hole. */
} Extent;

typedef struct {
    Path master, live;
    bool trusts_dates;
    Words names; /* of the files to mend */
    Extent *extents;
    off_t bytes;
} Restore;

static bool remove_if_foreign(const Entry *entry, void *master, Fault *fault)
{
    struct stat original;

    return (lstat(JOIN((const char *)master, entry->name), &original) == 0 &&
            (original.st_mode & S_IFMT) == (entry->stat.st_mode & S_IFMT)) ||
           folder_remove(entry->path, fault);
}

/* A file that is listed exists, is no longer than the master's, and does not have its date until it is mended. */
static bool list_if_touched(const Entry *entry, void *context, Fault *fault)
{
    Restore *restore = context;
    Path path = path_format("%s/%s", restore->live.text, entry->name);
    struct stat old = {0};
    bool exists = lstat(path.text, &old) == 0;

    if (S_ISDIR(entry->stat.st_mode))
        return exists || folder_make(path.text, fault);
    if (exists && restore->trusts_dates && old.st_mtime == MASTER_TIME && old.st_size == entry->stat.st_size)
        return true;

    Extent extent = {entry->stat.st_size, old.st_size < entry->stat.st_size ? old.st_size : entry->stat.st_size};

    if (!exists && !file_write(path.text, "", 0, fault))
        return false;
    if (old.st_size > extent.size && truncate(path.text, extent.size) != 0)
        return fault_errno(fault, "could not shorten %s", path.text);
    restore->extents = checked_realloc(restore->extents, (restore->names.count + 1) * sizeof extent);
    restore->extents[restore->names.count] = extent;
    restore->bytes += extent.size;
    words_add(&restore->names, entry->name);
    return true;
}

static bool mend_chunk(int master, int live, off_t offset, off_t kept)
{
    static char wanted[CHUNK], found[CHUNK];
    ssize_t size = pread(master, wanted, CHUNK, offset), have = offset < kept ? pread(live, found, CHUNK, offset) : 0;

    if (size <= 0 || have < 0)
        return false;
    if (have > kept - offset)
        have = kept > offset ? (ssize_t)(kept - offset) : 0;
    for (size_t start = 0, end; start < (size_t)size; start = end + PAGE) {
        for (end = start; end < (size_t)size; end += PAGE) {
            if (end + PAGE <= (size_t)have && memcmp(wanted + end, found + end, PAGE) == 0)
                break;
        }
        size_t length = (end < (size_t)size ? end : (size_t)size) - start;

        if (length &&
            (lseek(live, offset + (off_t)start, SEEK_SET) < 0 || !file_write_all(live, wanted + start, length)))
            return false;
    }
    return true;
}

static bool mend_piece(const Restore *restore, size_t file, off_t start, Fault *fault)
{
    const char *name = restore->names.items[file];
    const Extent *extent = &restore->extents[file];
    int master = open(JOIN(restore->master.text, name), O_RDONLY | O_CLOEXEC);
    int live = open(JOIN(restore->live.text, name), O_RDWR | O_CLOEXEC);
    bool ok = master >= 0 && live >= 0;

    for (off_t offset = start; ok && offset < start + PIECE && offset < extent->size; offset += (off_t)CHUNK)
        ok = mend_chunk(master, live, offset, extent->kept);
    if (!ok)
        fault_errno(fault, "could not restore %s/%s", restore->live.text, name);
#ifdef PLATFORM_LINUX
    /* The disk writes this piece while the next is compared. */
    if (ok && extent->size > PIECE)
        sync_file_range(live, start, PIECE, SYNC_FILE_RANGE_WRITE);
#endif
    if (master >= 0)
        close(master);
    if (live >= 0 && close(live) != 0 && ok)
        ok = fault_errno(fault, "could not write %s/%s", restore->live.text, name);
    return ok;
}

static bool mend_share(const Restore *restore, int share, int shares, Fault *fault)
{
    long long piece = 0;

    for (size_t file = 0; file < restore->names.count; file++) {
        for (off_t start = 0; start < restore->extents[file].size; start += PIECE) {
            if (piece++ % shares == share && !mend_piece(restore, file, start, fault))
                return false;
        }
    }
    return true;
}

/* A share whose process fails is done again here, where its fault can be told. */
static bool mend(const Restore *restore, Fault *fault)
{
    int shares = facts_threads() < MAX_PROCESSES ? facts_threads() : MAX_PROCESSES;
    pid_t helpers[MAX_PROCESSES];

    if (restore->bytes < 2 * PIECE)
        shares = 1;
    for (int share = 1; share < shares; share++) {
        if ((helpers[share] = fork()) == 0)
            _exit(!mend_share(restore, share, shares, fault));
    }
    bool ok = mend_share(restore, 0, shares, fault);

    for (int share = 1; share < shares; share++) {
        if (process_wait(helpers[share], PROCESS_FOREVER) != 0 && ok)
            ok = mend_share(restore, share, shares, fault);
    }
    return ok;
}

DataCopy restore_copy(const char *data_set, const char *lent, int number)
{
    const char *folder = lent ? lent : data_set;

    return (DataCopy){.master = path_format("%s/master", data_set),
                      .live = path_format(number ? "%s/live-%d" : "%s/live", folder, number),
                      .in_use = path_format(number ? "%s/in-use-%d" : "%s/in-use", folder, number),
                      .lent = lent != NULL};
}

/* Leaves only what the master has too. */
static bool clear_copy(const DataCopy *copy, Fault *fault)
{
    if (copy->lent)
        return spare_wal_forget(copy->live.text, fault) && salvage_copy(copy->master.text, copy->live.text, fault);
    return folder_make(copy->live.text, fault) &&
           folder_walk(copy->live.text, remove_if_foreign, (void *)copy->master.text, fault);
}

bool restore_begin(const DataCopy *copy, Fault *fault)
{
    Restore restore = {
        .master = copy->master, .live = copy->live, .trusts_dates = !copy->lent && !file_exists(copy->in_use.text)};
    bool ok = (copy->lent || file_write(copy->in_use.text, "", 0, fault)) && clear_copy(copy, fault) &&
              folder_walk(restore.master.text, list_if_touched, &restore, fault) && mend(&restore, fault);

    for (size_t i = 0; ok && !copy->lent && i < restore.names.count; i++)
        ok = backdate(JOIN(restore.live.text, restore.names.items[i]), fault);
    words_clear(&restore.names);
    free(restore.extents);
    return ok && (!copy->lent || salvage_mark_restored(copy->live.text, fault));
}

bool restore_end(const DataCopy *copy, Fault *fault)
{
    return folder_remove(copy->in_use.text, fault);
}
