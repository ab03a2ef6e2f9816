#include "harness/agent/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/job.h"

static const char *const kinds[] = {"blobs", "bases", "trees", "installs", "data", "jobs", "logs", "ccache"};
#define N_KINDS (sizeof kinds / sizeof *kinds)

bool cache_open(const char *work, Fault *fault)
{
    for (size_t i = 0; i < N_KINDS; i++) {
        if (!folder_make(JOIN(work, kinds[i]), fault))
            return false;
    }
    return true;
}

Path cache_use(const char *work, const char *kind, const char *key)
{
    Path path = path_format("%s/%s/%s", work, kind, key);

    utimensat(AT_FDCWD, path.text, NULL, 0);
    return path;
}

bool cache_begin_session(const char *work, Fault *fault)
{
    return file_mark_time(JOIN(work, "session"), fault) && folder_make_empty(JOIN(work, "tmp"), fault);
}

typedef struct {
    Path path;
    struct stat stat;
    long long bytes;
} Item;

typedef struct {
    Item *items;
    size_t count;
} Inventory;

/* A file with several links is shared out among them. */
static bool add_bytes(const Entry *entry, void *context, Fault *fault)
{
    long long links = S_ISDIR(entry->stat.st_mode) ? 1 : (long long)entry->stat.st_nlink;

    (void)fault;
    *(long long *)context += (long long)entry->stat.st_blocks * 512 / (links ? links : 1);
    return true;
}

static bool add_item(const Entry *entry, void *context, Fault *fault)
{
    Inventory *inventory = context;
    Item item = {path_format("%s", entry->path), entry->stat, 0};

    add_bytes(entry, &item.bytes, fault);
    if (S_ISDIR(entry->stat.st_mode) && !folder_walk(entry->path, add_bytes, &item.bytes, fault))
        return false;
    inventory->items = checked_realloc(inventory->items, (inventory->count + 1) * sizeof(Item));
    inventory->items[inventory->count++] = item;
    return true;
}

static int oldest_first(const void *a, const void *b)
{
    const struct stat *first = &((const Item *)a)->stat, *second = &((const Item *)b)->stat;

    return file_newer(first, second) - file_newer(second, first);
}

static bool take_inventory(const char *work, Inventory *inventory, long long *bytes, Fault *fault)
{
    *bytes = 0;
    inventory->count = 0;
    for (size_t i = 0; i < N_KINDS; i++) {
        if (!folder_list(JOIN(work, kinds[i]), add_item, inventory, fault))
            return false;
    }
    for (size_t i = 0; i < inventory->count; i++)
        *bytes += inventory->items[i].bytes;
    if (inventory->count)
        qsort(inventory->items, inventory->count, sizeof(Item), oldest_first);
    return true;
}

/* Renamed first, so that no half-removed entry is ever taken for a whole one. */
static bool evict(const char *work, const char *path, Fault *fault)
{
    Path doomed = path_format("%s/tmp/evicted", work);

    return folder_remove(doomed.text, fault) && file_rename(path, doomed.text, fault) &&
           folder_remove(doomed.text, fault);
}

bool cache_trim(const char *work, long long limit_mb, CacheSize *size, Fault *fault)
{
    Inventory inventory = {0};
    struct stat session;

    if (stat(JOIN(work, "session"), &session) != 0)
        return fault_errno(fault, "could not look at %s/session", work);
    bool ok = take_inventory(work, &inventory, &size->before, fault);

    /* Removing one link to a shared file makes the others weigh more, so count again until it is stable. */
    size->after = size->before;
    for (bool evicted = true; ok && evicted;) {
        evicted = false;
        for (size_t i = 0; ok && i < inventory.count && (double)size->after > (double)limit_mb * 1048576; i++) {
            if (file_newer(&inventory.items[i].stat, &session))
                break;
            ok = evicted = evict(work, inventory.items[i].path.text, fault);
            size->after -= inventory.items[i].bytes;
        }
        if (ok && evicted)
            ok = take_inventory(work, &inventory, &size->after, fault);
    }
    free(inventory.items);
    return ok;
}

bool job_clean(Job *job, Fault *fault)
{
    CacheSize size;

    if (!cache_trim(job->work, message_get_int(job->request, "limit_mb", 0), &size, fault))
        return false;
    message_add_int(&job->result, "before_bytes", size.before);
    message_add_int(&job->result, "after_bytes", size.after);
    return true;
}
