#include "harness/agent/data/spare_wal.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

/* A segment's name is three numbers of 8 hex digits: the timeline, the 4 GB stretch of WAL, and its place in that. */
#define NAME_LENGTH 24
#define STRETCH (1LL << 32)

/* Larger writes would get larger pages in the system's cache than the server's own do, which makes fsync slower. */
#define WRITE_SIZE 8192

/* PostgreSQL takes a power of two between these as the size of a segment. */
#define SMALLEST_SEGMENT (1LL << 20)
#define LARGEST_SEGMENT (1LL << 30)

typedef struct {
    char name[NAME_LENGTH + 1];
    long long size;
} Segment;

static bool keep_last(const Entry *entry, void *context, Fault *fault)
{
    Segment *last = context;
    off_t size = entry->stat.st_size;

    (void)fault;
    if (size >= SMALLEST_SEGMENT && size <= LARGEST_SEGMENT && (size & (size - 1)) == 0 &&
        strlen(entry->name) == NAME_LENGTH && strspn(entry->name, "0123456789ABCDEF") == NAME_LENGTH) {
        memcpy(last->name, entry->name, sizeof last->name);
        last->size = size;
    }
    return true;
}

/* Writes only where the file is not yet zero. */
static bool fill_with_zeros(const char *path, long long size, Fault *fault)
{
    static const char zeros[WRITE_SIZE];
    static char found[32 * WRITE_SIZE];
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool ok = fd >= 0;

    for (off_t start = 0; ok && start < size; start += (off_t)sizeof found) {
        ssize_t have = pread(fd, found, sizeof found, start);

        for (ssize_t at = 0; ok && at < (ssize_t)sizeof found; at += WRITE_SIZE) {
            if (at + WRITE_SIZE > have || memcmp(found + at, zeros, WRITE_SIZE) != 0)
                ok = lseek(fd, start + at, SEEK_SET) >= 0 && file_write_all(fd, zeros, WRITE_SIZE);
        }
    }
    if (!ok)
        fault_errno(fault, "could not write %s", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

static Path store_of(const char *cluster)
{
    return path_format("%s-wal", cluster);
}

bool spare_wal_forget(const char *cluster, Fault *fault)
{
    return folder_remove(store_of(cluster).text, fault);
}

bool spare_wal_add(const char *cluster, long long megabytes, Fault *fault)
{
    Path wal = path_format("%s/pg_wal", cluster), store = store_of(cluster);
    Segment last = {0};

    if (megabytes <= 0 || !file_exists(wal.text))
        return true;
    if (!folder_list(wal.text, keep_last, &last, fault) || !folder_make(store.text, fault))
        return false;
    unsigned long long both = strtoull(last.name + 8, NULL, 16);

    for (long long i = 1; last.size > 0 && (i - 1) * last.size < megabytes << 20; i++) {
        long long each = STRETCH / last.size;
        long long number = (long long)(both >> 32) * each + (long long)(both & 0xFFFFFFFF) + i;
        Path kept = path_format("%s/%lld", store.text, i);
        Path name = path_format("%s/%.8s%08llX%08llX", wal.text, last.name, number / each, number % each);

        if (!fill_with_zeros(kept.text, last.size, fault) ||
            (link(kept.text, name.text) != 0 && !file_rename(kept.text, name.text, fault)))
            return false;
    }
    return true;
}
