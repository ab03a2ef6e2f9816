#include "harness/agent/os/counters.h"

#include <string.h>
#include <unistd.h>

/* Some distributions package the kernel's headers apart from the compiler. */
#if defined(PLATFORM_LINUX) && defined(__has_include)
#if __has_include(<linux/perf_event.h>)
#define HAS_COUNTERS
#endif
#endif

#ifdef HAS_COUNTERS
#include <linux/perf_event.h>
#include <sys/syscall.h>

int counter_open(const char *name, pid_t pid)
{
    static const struct {
        const char *name;
        unsigned type, config;
    } events[] = {
        {"cpu_instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        {"page_faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    };

    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        struct perf_event_attr wanted = {.type = events[i].type,
                                         .size = sizeof wanted,
                                         .config = events[i].config,
                                         .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .inherit = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};

        if (strcmp(name, events[i].name) == 0)
            return (int)syscall(SYS_perf_event_open, &wanted, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
    return -1;
}
#else
int counter_open(const char *name, pid_t pid)
{
    (void)name, (void)pid;
    return -1;
}
#endif

CounterReading counter_read(int fd)
{
    CounterReading reading;

    return read(fd, &reading, sizeof reading) == (ssize_t)sizeof reading ? reading : (CounterReading){0};
}
