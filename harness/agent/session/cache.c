#include "harness/agent/session/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/session/job.h"

#define TAG "CACHEDIR.TAG"
#define FULL_DISK_MB 32

/* Each session dates this file. Those of releases whose sandbox could reach the cache date the other. */
#define SESSION_MARK "session-2"
#define UNSAFE_SESSION_MARK "session"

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

static bool write_tag(const char *work, Fault *fault)
{
    static const char tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n# pgjoust-agent's cache\n";
    /* Exclusively, so that root follows no link that the folder's owner has put there. */
    int fd = open(JOIN(work, TAG), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

    if (fd < 0)
        return errno == EEXIST || fault_errno(fault, "could not create %s/" TAG, work);
    file_write_all(fd, tag, strlen(tag));
    close(fd);
    return true;
}

static bool refuse_entry(const Entry *entry, void *work, Fault *fault)
{
    (void)entry;
    return fault_set(fault, "%s already holds other files: give the agent a folder of its own", (const char *)work);
}

/* A purge of old files removes the tag, but leaves these folders. */
static bool has_own_folders(const char *work)
{
    return file_exists(JOIN(work, "bases")) && file_exists(JOIN(work, "trees")) && file_exists(JOIN(work, "installs"));
}

bool cache_claim(const char *work, Fault *fault)
{
    if (file_exists(JOIN(work, TAG)))
        return true;
    /* An agent that starts at the same moment may write the tag first. */
    if (!has_own_folders(work) && !folder_list(work, refuse_entry, (void *)work, fault))
        return file_exists(JOIN(work, TAG));
    return write_tag(work, fault);
}

void cache_keep_claim(const char *work)
{
    write_tag(work, &(Fault){0});
}

bool cache_check_folder(const char *work, Fault *fault)
{
    bool whole = file_exists(JOIN(work, SESSION_MARK)) && file_exists(JOIN(work, "tmp"));

    for (size_t i = 0; i < N_KINDS; i++)
        whole = whole && file_exists(JOIN(work, kinds[i]));
    return whole || fault_set(fault, "the work folder %s was removed or purged", work);
}

bool cache_disk_is_full(const char *work)
{
    long long free_mb = folder_free_mb(work);

    return free_mb >= 0 && free_mb < FULL_DISK_MB;
}

static bool remove_live_copy(const Entry *data_set, void *context, Fault *fault)
{
    (void)context;
    return folder_remove(JOIN(data_set->path, "live"), fault);
}

/* An entry that was used before the clock was set back would count as in use for as long as it is ahead. */
static bool date_before_session(const Entry *entry, void *session, Fault *fault)
{
    struct timespec before = {((struct timespec *)session)->tv_sec - 1, 0};

    (void)fault;
    if (time_is_after(entry->stat.st_mtim, *(struct timespec *)session))
        utimensat(AT_FDCWD, entry->path, (struct timespec[]){before, before}, 0);
    return true;
}

/* The marks change last, so that a session that is killed here leaves the rest to the next one. */
static bool drop_untrusted_entries(const char *work, Fault *fault)
{
    if (file_exists(JOIN(work, SESSION_MARK)) && !file_exists(JOIN(work, UNSAFE_SESSION_MARK)))
        return true;
    for (size_t i = 0; i < N_KINDS; i++) {
        if (!folder_make_empty(JOIN(work, kinds[i]), fault))
            return false;
    }
    return folder_remove(JOIN(work, UNSAFE_SESSION_MARK), fault);
}

bool cache_mark_session(const char *work, Fault *fault)
{
    return file_write(JOIN(work, SESSION_MARK), "", 0, fault);
}

bool cache_begin_session(const char *work, Fault *fault)
{
    struct timespec now;
    bool ok = folder_make_empty(JOIN(work, "tmp"), fault) && drop_untrusted_entries(work, fault) &&
              (!cache_disk_is_full(work) || folder_list(JOIN(work, "data"), remove_live_copy, NULL, fault)) &&
              file_mark_time(JOIN(work, SESSION_MARK), &now, fault);

    for (size_t i = 0; ok && i < N_KINDS; i++)
        ok = folder_list(JOIN(work, kinds[i]), date_before_session, &now, fault);
    return ok;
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

static bool add_item(const Entry *entry, void *context, Fault *fault)
{
    Inventory *inventory = context;
    Item item = {.path = path_format("%s", entry->path), .stat = entry->stat, .bytes = folder_size(entry->path).bytes};

    (void)fault;
    inventory->items = checked_realloc(inventory->items, (inventory->count + 1) * sizeof(Item));
    inventory->items[inventory->count++] = item;
    return true;
}

static int oldest_first(const void *a, const void *b)
{
    struct timespec first = ((const Item *)a)->stat.st_mtim, second = ((const Item *)b)->stat.st_mtim;

    return time_is_after(first, second) - time_is_after(second, first);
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

    if (stat(JOIN(work, SESSION_MARK), &session) != 0)
        return fault_errno(fault, "could not look at %s/" SESSION_MARK, work);
    bool ok = take_inventory(work, &inventory, &size->before, fault);

    /* Removing one link to a shared file makes the others weigh more, so count again until it is stable. */
    size->after = size->before;
    for (bool evicted = true; ok && evicted;) {
        evicted = false;
        for (size_t i = 0; ok && i < inventory.count && (double)size->after > (double)limit_mb * 1048576; i++) {
            if (time_is_after(inventory.items[i].stat.st_mtim, session.st_mtim))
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

void cache_make_room(const char *work)
{
    CacheSize size;
    Fault fault;

    if (cache_check_folder(work, &fault) && folder_make_empty(JOIN(work, "tmp"), &fault) &&
        folder_list(JOIN(work, "data"), remove_live_copy, NULL, &fault) && cache_trim(work, INT_MAX, &size, &fault))
        cache_trim(work, size.before / 2 >> 20, &size, &fault);
}

bool job_clean(Job *job, Fault *fault)
{
    const CleanRequest *request = job->request;
    CacheSize size;

    for (size_t i = 0; i < request->spent_data.count; i++) {
        const char *key = request->spent_data.items[i];

        if (!job_check_id(key, "spent_data", fault))
            return false;
        Path data_set = path_format("%s/data/%s", job->work, key);

        if (file_exists(data_set.text) && !evict(job->work, data_set.text, fault))
            return false;
    }
    if (!folder_clear(job_writable(job, "").text, fault) || !cache_trim(job->work, request->limit_mb, &size, fault))
        return false;
    *(CleanResult *)job->result = (CleanResult){.before_bytes = size.before, .after_bytes = size.after};
    return true;
}
