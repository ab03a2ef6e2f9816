#include "harness/agent/os/usage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/agent/os/pids.h"

void usage_add(HostUsage *sum, HostUsage from, HostUsage to)
{
    sum->busy += to.busy - from.busy;
    sum->steal += to.steal - from.steal;
    sum->total += to.total - from.total;
    sum->switches += to.switches - from.switches;
}

long long usage_of_children(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    return ((long long)usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

/* The number that stands so many words after `key` in a file, or 0. */
static long long number_after(const char *file, const char *key, int words)
{
    Buffer text = {0};

    file_read(file, (size_t)4 << 20, &text);
    const char *at = strstr(buffer_text(&text), key);

    for (at = at ? at + strlen(key) : ""; words > 0; words--) {
        at += strspn(at, " ");
        at += strcspn(at, " ");
    }
    long long number = strtoll(at, NULL, 10);

    buffer_clear(&text);
    return number;
}

static long long from_ticks(long long ticks)
{
    return ticks * (1000000 / sysconf(_SC_CLK_TCK));
}

long long usage_of_threads(long long pid)
{
    Path stat = path_format("/proc/%lld/stat", pid);

    return from_ticks(number_after(stat.text, ") ", 11) + number_after(stat.text, ") ", 12));
}

/* The first field of schedstat is in nanoseconds. */
long long usage_of_process(long long pid)
{
    long long exact = number_after(path_format("/proc/%lld/schedstat", pid).text, "", 0) / 1000;

    return exact ? exact : usage_of_threads(pid);
}

static void add_process(ServerUsage *usage, long long pid)
{
    usage->cpu += usage_of_process(pid);
    usage->system += from_ticks(number_after(path_format("/proc/%lld/stat", pid).text, ") ", 12));
    usage->read_bytes += number_after(path_format("/proc/%lld/io", pid).text, "\nread_bytes:", 0);
}

/* Returns whether no backend was waited for meanwhile: it would count twice, or not at all. */
static bool read_server(ServerUsage *usage, pid_t postmaster)
{
    Path stat = path_format("/proc/%d/stat", postmaster);
    long long ended_faults = number_after(stat.text, ") ", 8);
    Pids family = {0};

    usage->system = from_ticks(number_after(stat.text, ") ", 14));
    usage->cpu = from_ticks(number_after(stat.text, ") ", 13)) + usage->system;
    usage->read_bytes = 0;
    pids_add(&family, postmaster);
    pids_add_children(&family, postmaster);
    for (size_t i = 0; i < family.count; i++)
        add_process(usage, family.items[i]);
    pids_clear(&family);
    return ended_faults == number_after(stat.text, ") ", 8);
}

ServerUsage usage_of_server(pid_t postmaster)
{
    ServerUsage usage;

    for (int tries = 0; tries < 100 && file_exists("/proc/self/stat"); tries++, clock_sleep(0.01)) {
        if (read_server(&usage, postmaster))
            return usage;
    }
    return (ServerUsage){.cpu = -1};
}

HostUsage usage_of_host(void)
{
    enum { USER, NICE, SYSTEM, STEAL = 7 };
    HostUsage usage = {0};
    Buffer text = {0};

    file_read("/proc/stat", (size_t)4 << 20, &text);
    char *next = strstr(buffer_text(&text), "cpu "), *switches = strstr(buffer_text(&text), "\nctxt");

    for (int column = USER; next && column <= STEAL; column++) {
        long long time = from_ticks(strtoll(next + strspn(next, "cpu"), &next, 10));

        usage.total += time;
        usage.busy += column <= SYSTEM ? time : 0;
        usage.steal += column == STEAL ? time : 0;
    }
    usage.switches = switches ? strtoll(switches + strlen("\nctxt"), NULL, 10) : 0;
    buffer_clear(&text);
    return usage;
}

/* The kernel's peak includes shared memory and files, so this errs low by what those have grown since the peak. */
long long usage_private_peak_kb(pid_t pid)
{
    char status[4096];
    const char *const names[] = {"\nVmHWM:", "\nRssFile:", "\nRssShmem:"};
    long long peak = 0;

    process_read(pid, "status", status, sizeof status);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *line = strstr(status, names[i]);
        long long size = line ? strtoll(line + strlen(names[i]), NULL, 10) : 0;

        peak += i == 0 ? size : -size;
    }
    return peak;
}

void usage_reset_peak(pid_t pid)
{
    file_write(path_format("/proc/%d/clear_refs", pid).text, "5", 1, &(Fault){0});
}
