#include "harness/agent/os/page_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef PLATFORM_LINUX
#include <sys/vfs.h>
#endif

#include "harness/agent/os/process.h"

/* A file is looked at by the piece, and read by the chunk. */
#define PIECE ((off_t)32 << 20)
#define CHUNK ((size_t)256 << 10)

/* The system passes over a page that is in use at that moment. */
#define DROP_TRIES 20
#define DROP_PAUSE 0.02

typedef enum { PAGES_NONE, PAGES_SOME, PAGES_ALL, PAGES_UNKNOWN } Pages;

/* How much of the piece at `start` is in memory. */
static Pages pages_cached(int fd, off_t start, off_t file_size)
{
#ifdef PLATFORM_LINUX
    static unsigned char pages[PIECE / 4096];
    size_t size = (size_t)(file_size - start < PIECE ? file_size - start : PIECE);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), count = (size + page - 1) / page, cached = 0;
    void *map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, start);

    if (map == MAP_FAILED)
        return PAGES_UNKNOWN;
    bool known = mincore(map, size, pages) == 0;

    munmap(map, size);
    if (!known)
        return PAGES_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        cached += pages[i] & 1;
    return cached == 0 ? PAGES_NONE : cached < count ? PAGES_SOME : PAGES_ALL;
#else
    (void)fd, (void)start, (void)file_size;
    return PAGES_UNKNOWN;
#endif
}

/* Asking is many times faster than reading. */
static bool fill(int fd, off_t size)
{
    static char chunk[CHUNK];

    for (off_t start = 0; start < size; start += PIECE) {
        if (pages_cached(fd, start, size) == PAGES_ALL)
            continue;
        for (off_t offset = start; offset < start + PIECE && offset < size && pread(fd, chunk, CHUNK, offset) > 0;)
            offset += (off_t)CHUNK;
    }
    return true;
}

static bool drop(int fd, off_t size)
{
    for (int i = 0; i < DROP_TRIES; i++) {
        off_t start = 0;

#ifdef POSIX_FADV_DONTNEED
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
#endif
        while (start < size && pages_cached(fd, start, size) == PAGES_NONE)
            start += PIECE;
        if (start >= size)
            return true;
        fsync(fd);
        clock_sleep(DROP_PAUSE);
    }
    return false;
}

static bool visit(const Entry *entry, void *wanted, Fault *fault)
{
    if (!S_ISREG(entry->stat.st_mode) || entry->stat.st_size == 0)
        return true;
    int fd = open(entry->path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return fault_errno(fault, "could not open %s", entry->path);
    bool done = *(Pages *)wanted == PAGES_ALL ? fill(fd, entry->stat.st_size) : drop(fd, entry->stat.st_size);

    close(fd);
    return done ||
           fault_set_code(fault, FAULT_HOPELESS,
                          "the trial would not be cold, since %s stays in the system's cache\n" PROTOCOL_COLD_HINT,
                          entry->path);
}

bool page_cache_fill(const char *folder, Fault *fault)
{
    return folder_walk(folder, visit, &(Pages){PAGES_ALL}, fault);
}

bool page_cache_drop(const char *folder, Fault *fault)
{
    return folder_walk(folder, visit, &(Pages){PAGES_NONE}, fault);
}

const char *page_cache_why_kept(const char *folder)
{
#ifdef PLATFORM_LINUX
    static const struct {
        unsigned magic;
        const char *why;
    } systems[] = {
        {.magic = 0x01021994, .why = "the folder is on tmpfs"},
        {.magic = 0x858458F6, .why = "the folder is on ramfs"},
        {.magic = 0x2FC12FC1, .why = "ZFS has a cache of its own"},
    };
    struct statfs system = {0};

    statfs(folder, &system);
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        if ((unsigned)system.f_type == systems[i].magic)
            return systems[i].why;
    }
    return "";
#else
    (void)folder;
    return "only Linux shows whether a file has left its cache";
#endif
}
