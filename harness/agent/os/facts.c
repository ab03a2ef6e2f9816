#include "harness/agent/os/platform.h"

#include "harness/agent/os/facts.h"

#include <glob.h>
#include <pwd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "harness/agent/os/counters.h"
#include "harness/agent/os/host_drivers.h"
#include "harness/agent/os/page_cache.h"
#include "harness/agent/os/process.h"
#include "harness/agent/os/restrictions.h"

static int allowed_threads(void)
{
#ifdef PLATFORM_LINUX
    cpu_set_t set;

    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return CPU_COUNT(&set);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);

    return online > 0 ? (int)online : 1;
}

int facts_threads(void)
{
    double quota = restrictions_cpus("");
    int allowed = allowed_threads();

    return quota > 0 && quota < allowed ? (int)quota + (quota > (int)quota) : allowed;
}

static void add_known(Message *message, const char *name, const char *value)
{
    if (*value)
        message_add(message, name, value);
}

/* The value of the first line "key : value" or "key=value". */
static Path keyed_value(const char *file, const char *key)
{
    Buffer text = {0};
    Path value = {""}, needle = path_format("\n%s", key);

    buffer_append(&text, "\n", 1);
    file_read(file, (size_t)1 << 20, &text);
    for (const char *at = text.data; !value.text[0] && (at = strstr(at, needle.text));) {
        at += strlen(needle.text);
        at += strspn(at, " \t");
        if (*at == ':' || *at == '=') {
            at += 1 + strspn(at + 1, " \t\"");
            value = path_format("%.*s", (int)strcspn(at, "\"\n"), at);
        }
    }
    buffer_clear(&text);
    return value;
}

static Path cpu_model(void)
{
    Path model = keyed_value("/proc/cpuinfo", "model name"), part = keyed_value("/proc/cpuinfo", "CPU part");

    if (!model.text[0] && part.text[0])
        model =
            path_format("Arm implementer %s part %s", keyed_value("/proc/cpuinfo", "CPU implementer").text, part.text);
    if (!model.text[0])
        model = keyed_value("/proc/cpuinfo", "cpu"); /* POWER */
    if (!model.text[0])
        model = process_first_line(AS_AGENT, ARGV("sysctl", "-n", "hw.model"));
    return model;
}

/* How many different first lines the matching files have. */
static void add_distinct(Message *message, const char *name, const char *pattern)
{
    Message seen = {0};
    glob_t files;

    if (glob(pattern, 0, NULL, &files) != 0)
        return;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Path line = file_first_line(files.gl_pathv[i]);

        if (!message_find(&seen, line.text, NULL))
            message_add(&seen, line.text, "");
    }
    message_add_int(message, name, (long long)seen.count);
    message_clear(&seen);
    globfree(&files);
}

/* numa_cpus_0, numa_cpus_1 ... */
static void add_nodes(Message *message)
{
    static const char prefix[] = "/sys/devices/system/node/node";
    glob_t files;

    if (glob(path_format("%s[0-9]*/cpulist", prefix).text, 0, NULL, &files) != 0)
        return;
    for (size_t i = 0; i < files.gl_pathc; i++)
        add_known(message, path_format("numa_cpus_%ld", strtol(files.gl_pathv[i] + strlen(prefix), NULL, 10)).text,
                  file_first_line(files.gl_pathv[i]).text);
    globfree(&files);
}

static void add_linux_facts(Message *message)
{
    Path no_turbo = file_first_line("/sys/devices/system/cpu/intel_pstate/no_turbo");
    Path boost = file_first_line("/sys/devices/system/cpu/cpufreq/boost");
    Path huge = file_first_line("/sys/kernel/mm/transparent_hugepage/enabled");
    const char *chosen = strchr(huge.text, '[');
    const struct passwd *user = getpwuid(getuid());

    add_distinct(message, "sockets", "/sys/devices/system/cpu/cpu[0-9]*/topology/physical_package_id");
    add_distinct(message, "cores", "/sys/devices/system/cpu/cpu[0-9]*/topology/thread_siblings_list");
    add_distinct(message, "numa_nodes", "/sys/devices/system/node/node[0-9]*/cpulist");
    add_nodes(message);
    add_known(message, "cpus", keyed_value("/proc/self/status", "Cpus_allowed_list").text);
    add_known(message, "perf_event_paranoid", file_first_line("/proc/sys/kernel/perf_event_paranoid").text);
    add_known(message, "somaxconn", file_first_line("/proc/sys/net/core/somaxconn").text);
    if (restrictions_remove_ipc("", (long)getuid(), user ? user->pw_name : NULL))
        message_add(message, "remove_ipc", "yes");
    add_known(message, "governor", file_first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor").text);
    if (no_turbo.text[0] || boost.text[0])
        message_add(message, "turbo", no_turbo.text[0] == '0' || boost.text[0] == '1' ? "on" : "off");
    if (chosen)
        message_add_bytes(message, "transparent_huge_pages", chosen + 1, strcspn(chosen + 1, "]"));
    add_known(message, "huge_pages", keyed_value("/proc/meminfo", "HugePages_Total").text);
    add_known(message, "distribution", keyed_value("/etc/os-release", "ID").text);
    add_known(message, "distribution_like", keyed_value("/etc/os-release", "ID_LIKE").text);
}

static void add_counters(Message *message)
{
    int cycles = counter_open("cycles", 0);

    message_add(message, "hardware_counters", cycles >= 0 ? "yes" : "no");
    if (cycles >= 0)
        close(cycles);
}

static void add_if_found(Buffer *found, const char *program)
{
    if (process_find(program).text[0]) {
        buffer_append(found, " ", found->size ? 1 : 0);
        buffer_append(found, program, strlen(program));
    }
}

static void add_tools(Message *message)
{
    static const char *const tools[] = {"cc",      "make", "gmake", "bison",  "flex",   "perl",
                                        "tar",     "gzip", "meson", "ninja",  "ccache", "numactl",
                                        "taskset", "perf", "mold",  "ld.lld", "bwrap",  "valgrind"};
    Buffer found = {0};

    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++)
        add_if_found(&found, tools[i]);
    for (const HostDriver *driver = host_drivers; driver->program; driver++)
        add_if_found(&found, driver->program);
    message_add(message, "tools", buffer_text(&found));
    buffer_clear(&found);
}

/* Where a cgroup gives less than the machine has, that is the size, and the machine's own is given beside it. */
static void add_size(Message *message)
{
    double quota = restrictions_cpus("");
    long long memory = (long long)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    long long limit = (long long)restrictions_memory_bytes("");

    message_add_int(message, "threads", facts_threads());
    if (quota > 0 && quota < allowed_threads()) {
        message_add_int(message, "cpu_quota_percent", (long long)(100 * quota + 0.5));
        message_add_int(message, "host_threads", allowed_threads());
    }
    message_add_int(message, "memory_mb", (limit > 0 && limit < memory ? limit : memory) >> 20);
    if (limit > 0 && limit < memory)
        message_add_int(message, "host_memory_mb", memory >> 20);
}

/* PostgreSQL's build uses these. They are part of perl, but Red Hat packages each apart. */
static void add_perl_modules(Message *message)
{
    add_known(message, "perl_lacks",
              process_first_line(AS_AGENT, ARGV("perl", "-e", "print join ' ', grep { !eval \"require $_\" } @ARGV",
                                                "FindBin", "File::Basename", "File::Compare", "Getopt::Long", "lib"))
                  .text);
}

void facts_add(Message *message, const char *work)
{
    struct utsname system;
    struct rlimit files;
    double load;

    if (uname(&system) >= 0) {
        message_add(message, "hostname", system.nodename);
        message_add(message, "os", system.sysname);
        message_add(message, "kernel", system.release);
        message_add(message, "arch", system.machine);
    }
    add_known(message, "cpu_model", cpu_model().text);
    add_size(message);
    add_known(message, "compiler", process_first_line(AS_AGENT, ARGV("cc", "--version")).text);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur != RLIM_INFINITY)
        message_add_int(message, "open_files", (long long)files.rlim_cur);
    if (getloadavg(&load, 1) == 1)
        message_add_int(message, "load_percent", (long long)(load * 100));
    message_add(message, "work", work);
    message_add_int(message, "disk_free_mb", folder_free_mb(work));
    add_known(message, "keeps_cache", page_cache_why_kept(work));
    add_tools(message);
    add_counters(message);
    add_perl_modules(message);
    add_linux_facts(message);
}
