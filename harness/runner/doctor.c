#include "harness/runner/doctor.h"

#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/client/jobs.h"
#include "harness/load/driver.h"
#include "harness/model/experiment.h"
#include "harness/runner/preflight.h"

static void add(Arena *arena, GPtrArray *list, const char *check, Health health, const char *found, const char *remedy)
{
    Diagnosis *diagnosis = ARENA_NEW(arena, Diagnosis, 1);

    *diagnosis = (Diagnosis){check, health, arena_copy(arena, found), health == HEALTH_OK ? NULL : remedy};
    g_ptr_array_add(list, diagnosis);
}

static void add_tools(Arena *arena, GPtrArray *list, const GPtrArray *facts, const char *check,
                      const char *const *tools, Health without)
{
    GPtrArray *missing = arena_list(arena);
    const char *line = arena_take(arena, preflight_install_line(facts, tools, missing));

    add(arena, list, check, line ? without : HEALTH_OK,
        line ? arena_printf(arena, "lacks %s", arena_take(arena, text_join(missing, ", "))) : "all there", line);
}

static void add_limits(Arena *arena, GPtrArray *list, const GPtrArray *facts)
{
    double disk = facts_number(facts, "disk_free_mb"), files = facts_number(facts, "open_files");
    double load = facts_number(facts, "load_percent") / 100;

    add(arena, list, "disk", disk < 0 || disk >= 10240 ? HEALTH_OK : (disk >= 1024 ? HEALTH_WARNING : HEALTH_BAD),
        disk < 0 ? "unknown" : arena_printf(arena, "%s free", format_size(disk * (1 << 20)).text),
        "Run pgjoust clean, or give the host a \"work\" folder with 10 GB or more.");
    add(arena, list, "open files", files < 0 || files >= 4096 ? HEALTH_OK : HEALTH_WARNING,
        files < 0 ? "unlimited" : pairs_get(facts, "open_files"),
        "Each client needs one. Raise \"nofile\" in /etc/security/limits.conf.");
    add(arena, list, "other load", load <= MAX(0.5, 0.05 * facts_number(facts, "threads")) ? HEALTH_OK : HEALTH_WARNING,
        load < 0 ? "unknown" : arena_printf(arena, "load average %.2f", load),
        "Stop other work, and wait a minute for the average to fall.");
}

static void add_size(Arena *arena, GPtrArray *list, const GPtrArray *facts)
{
    double quota = facts_number(facts, "cpu_quota_percent"), backlog = facts_number(facts, "somaxconn");
    bool removes = g_strcmp0(pairs_get(facts, "remove_ipc"), "yes") == 0;

    add(arena, list, "CPU quota", quota > 0 ? HEALTH_WARNING : HEALTH_OK,
        quota > 0
            ? arena_printf(arena, "%g of %.0f CPUs, by a cgroup", quota / 100, facts_number(facts, "host_threads"))
            : "none",
        "A cgroup that has used up its quota is stopped for a while. Limit it by a set of CPUs instead.");
    add(arena, list, "memory limit", HEALTH_OK,
        pairs_get(facts, "host_memory_mb")
            ? arena_printf(arena, "%s of %s, by a cgroup",
                           format_size(facts_number(facts, "memory_mb") * (1 << 20)).text,
                           format_size(facts_number(facts, "host_memory_mb") * (1 << 20)).text)
            : "none",
        NULL);
    add(arena, list, "somaxconn", backlog < 0 || backlog >= 1024 ? HEALTH_OK : HEALTH_WARNING,
        backlog < 0 ? "not exposed" : pairs_get(facts, "somaxconn"),
        "More clients than this may fail to connect. sudo sysctl net.core.somaxconn=65535");
    add(arena, list, "RemoveIPC", removes ? HEALTH_WARNING : HEALTH_OK, removes ? "yes" : "does not apply",
        "systemd deletes a server's shared memory when its user logs out. Run loginctl enable-linger, or set "
        "RemoveIPC=no in /etc/systemd/logind.conf.");
}

static void add_kernel(Arena *arena, GPtrArray *list, const GPtrArray *facts)
{
    static const struct {
        const char *check, *fact, *bad, *remedy;
    } rules[] = {
        {"governor", "governor", "^(?!performance$)", "sudo cpupower frequency-set -g performance"},
        {"turbo", "turbo", "^on$",
         "The clock then depends on heat and load. Write 1 to /sys/devices/system/cpu/intel_pstate/no_turbo, or 0 to "
         "/sys/devices/system/cpu/cpufreq/boost."},
        {"huge pages", "huge_pages", "^0$",
         "With gigabytes of shared_buffers, reserve enough with sysctl vm.nr_hugepages, and set huge_pages: on."},
        {"transparent huge pages", "transparent_huge_pages", "^always$",
         "Compaction adds noise. Write madvise to /sys/kernel/mm/transparent_hugepage/enabled."},
        {"perf_event_paranoid", "perf_event_paranoid", "^[3-9]$",
         "For --profile: sudo sysctl kernel.perf_event_paranoid=1"},
        {"hardware counters", "hardware_counters", NULL, NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const char *value = pairs_get(facts, rules[i].fact);

        add(arena, list, rules[i].check,
            value && rules[i].bad && g_regex_match_simple(rules[i].bad, value, 0, 0) ? HEALTH_WARNING : HEALTH_OK,
            value ? value : "not exposed", rules[i].remedy);
    }
}

GPtrArray *doctor_diagnose(Arena *arena, const GPtrArray *facts)
{
    static const char *const others[] = {"numactl", "perf", "valgrind", "mold", "bwrap", NULL};
    GPtrArray *list = arena_list(arena), *optional = arena_list(arena);

    g_ptr_array_add(optional, "ccache");
    for (const Driver *const *driver = drivers; *driver; driver++) {
        if ((*driver)->tool)
            g_ptr_array_add(optional, (void *)(*driver)->tool);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_ptr_array_add(optional, (void *)others[i]);
    add_tools(arena, list, facts, "build tools", build_tools, HEALTH_BAD);
    add_tools(arena, list, facts, "optional tools", (const char *const *)optional->pdata, HEALTH_WARNING);
    add_limits(arena, list, facts);
    add_size(arena, list, facts);
    add_kernel(arena, list, facts);
    return list;
}

bool doctor_trim(Client *client, double limit, double *freed, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    CleanRequest request = {.limit_mb = (long long)(limit / (1 << 20))};
    CleanResult result;

    if (!client_lock(client, "pgjoust clean", arena_printf(arena, "clean-%08x", g_random_int()), error) ||
        !client_job(client, arena, &(JobOrder){.kind = JOB_CLEAN, .request = &request, .doing = "trimming the cache"},
                    &result, error))
        return false;
    *freed = (double)(result.before_bytes - result.after_bytes);
    return true;
}

static void set_fact(Arena *arena, GPtrArray *facts, const char *name, double value)
{
    pairs_set(arena, facts, name, arena_printf(arena, "%.0f", value));
}

/* An agent would make its folder. That may not exist yet, so the disk is that of the nearest folder that does. */
static void add_local_facts(Arena *arena, const Host *host, GPtrArray *facts)
{
    const char *folder = host->work ? host->work : g_get_user_cache_dir();
    struct statvfs disk;

    while (!g_file_test(folder, G_FILE_TEST_IS_DIR) && strcmp(folder, ".") != 0)
        folder = arena_take(arena, g_path_get_dirname(folder));
    if (statvfs(folder, &disk) == 0)
        set_fact(arena, facts, "disk_free_mb", (double)disk.f_bavail * (double)disk.f_frsize / (1 << 20));
    if (pairs_get(facts, "threads"))
        return;
    set_fact(arena, facts, "threads", g_get_num_processors());
    set_fact(arena, facts, "memory_mb", (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / (1 << 20));
}

GPtrArray *doctor_known_machines(Arena *arena, Store *store, const Matrix *matrix, GError **error)
{
    GPtrArray *machines = arena_list(arena);

    EACH (Host, host, matrix->hosts) {
        Machine *machine = ARENA_NEW(arena, Machine, 1);

        *machine = (Machine){.host = host->name,
                             .address = arena_take(arena, text_without_credentials(list_at(host->urls, 0)))};
        if (!(machine->facts = store_last_facts(store, arena, machine->address, error)))
            return NULL;
        if (strcmp(machine->address, "local") == 0)
            add_local_facts(arena, host, machine->facts);
        g_ptr_array_add(machines, machine);
    }
    return machines;
}
