#include "harness/agent/os/platform.h"

#include "harness/agent/os/reap.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef PLATFORM_LINUX
#include <sys/prctl.h>
#endif

#include "harness/agent/os/process.h"

typedef struct {
    pid_t pid, parent;
    Activity activity;
    bool ours, has_child;
} Process;

typedef struct {
    Process *items;
    size_t count;
} Table;

static void table_add(Table *table, long pid, long parent, Activity activity)
{
    table->items = checked_realloc(table->items, (table->count + 1) * sizeof(Process));
    table->items[table->count++] = (Process){(pid_t)pid, (pid_t)parent, activity, false, false};
}

#ifdef PLATFORM_LINUX
/* A parent in vfork() has the state of a wait for the disk, but waits for its child. */
static bool waits_for_disk(pid_t pid, char state)
{
    if (state != 'D')
        return false;
    Path place = file_first_line(path_format("/proc/%d/wchan", (int)pid).text);

    return !strstr(place.text, "clone") && !strstr(place.text, "fork");
}

/* From /proc/PID/stat, starting at the state. The 11th to 14th fields after that are CPU times. */
static Activity activity_of(pid_t pid, const char *state)
{
    char *next = (char *)state + 1;
    double ticks = 0;

    for (int field = 1; field <= 14; field++) {
        double value = strtod(next, &next);

        ticks += field >= 11 ? value : 0;
    }
    return (Activity){ticks / (double)sysconf(_SC_CLK_TCK), *state == 'R' || waits_for_disk(pid, *state)};
}

static Table list_processes(void)
{
    DIR *proc = opendir("/proc");
    Table table = {0};

    for (struct dirent *entry; proc && (entry = readdir(proc));) {
        long pid = strtol(entry->d_name, NULL, 10);
        Path line = pid > 0 ? file_first_line(path_format("/proc/%ld/stat", pid).text) : (Path){""};
        /* "pid (name) state parent ...", where the name may hold anything. */
        const char *rest = strrchr(line.text, ')');

        if (rest && strlen(rest) > 4 && rest[2] != 'Z')
            table_add(&table, pid, strtol(rest + 4, NULL, 10), activity_of((pid_t)pid, rest + 2));
    }
    if (proc)
        closedir(proc);
    return table;
}
#else
static Table list_processes(void)
{
    Buffer out = {0};
    Table table = {0};

    process_capture(AS_AGENT, ARGV("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="), &out);
    for (char *next = out.data; next;) {
        long pid = strtol(next, &next, 10), parent = strtol(next, &next, 10);
        const char *state = next + strspn(next, " ");

        if (pid <= 0)
            break;
        next += strcspn(next, "\n");
        if (kill((pid_t)pid, 0) == 0) /* leaves out ps itself */
            table_add(&table, pid, parent, (Activity){0, strspn(state, "RDU") > 0});
    }
    buffer_clear(&out);
    return table;
}
#endif

void reap_adopt_orphans(void)
{
#ifdef PLATFORM_LINUX
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

static Process *table_find(const Table *table, pid_t pid)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].pid == pid)
            return &table->items[i];
    }
    return NULL;
}

/* Those that were descendants a moment ago still count: without a subreaper, an orphan's parent becomes init. */
static Table list_descendants(const Table *known)
{
    Table all = list_processes(), found = {0};
    pid_t self = getpid();

    for (size_t before = (size_t)-1; before != found.count;) {
        before = found.count;
        for (size_t i = 0; i < all.count; i++) {
            Process *process = &all.items[i], *parent = table_find(&found, process->parent);

            if (parent)
                parent->has_child = true;
            if (!process->ours && (parent || process->parent == self || table_find(known, process->pid))) {
                process->ours = true;
                table_add(&found, process->pid, process->parent, process->activity);
            }
        }
    }
    free(all.items);
    return found;
}

Activity reap_descendant_activity(void)
{
    Table descendants = list_descendants(&(Table){0});
    Activity sum = {0};

    for (size_t i = 0; i < descendants.count; i++) {
        sum.cpu_seconds += descendants.items[i].activity.cpu_seconds;
        sum.busy |= descendants.items[i].activity.busy;
    }
    free(descendants.items);
    return sum;
}

void reap_visit_children(pid_t parent, void (*visit)(pid_t child, void *context), void *context)
{
    Table all = list_processes();

    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].parent == parent)
            visit(all.items[i].pid, context);
    }
    free(all.items);
}

/* Collects the children that have ended, and tells whether any is left. */
static bool has_children(void)
{
    pid_t pid;

    while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return pid == 0;
}

void reap_descendants(void)
{
    Table known = {0};
    double start = clock_now();

    /* Backends die before their postmaster, which then still has time to give back its shared memory. */
    for (int step = 0; (has_children() || known.count) && clock_now() < start + 20; step++) {
        Table now = list_descendants(&known);

        for (size_t i = 0; i < now.count; i++) {
            if (step == 0)
                kill(now.items[i].pid, SIGQUIT);
            else if (step >= 70 || (step == 35 && !now.items[i].has_child))
                kill(now.items[i].pid, SIGKILL);
            /* One that was stopped for another's turn acts on SIGQUIT only once it runs. */
            kill(now.items[i].pid, SIGCONT);
        }
        free(known.items);
        known = now;
        clock_sleep(0.02);
    }
    free(known.items);
}

bool reap_leftovers(const char *folder, Fault *fault)
{
    Path prefix = path_format("%s/", folder);

    for (double start = clock_now();; clock_sleep(0.05)) {
        DIR *proc = opendir("/proc");
        pid_t found = 0;

        for (struct dirent *entry; proc && (entry = readdir(proc));) {
            pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            Path cwd = {""}, exe = {""};

            /* A user's shell may stand in the folder too; only a server and its load are ours. */
            if (pid <= 0 || readlink(path_format("/proc/%d/cwd", pid).text, cwd.text, sizeof cwd.text - 1) < 0 ||
                !text_starts_with(cwd.text, prefix.text) ||
                readlink(path_format("/proc/%d/exe", pid).text, exe.text, sizeof exe.text - 1) < 0)
                continue;
            if (strstr(exe.text, "/bin/postgres") || strstr(exe.text, "/bin/pgbench")) {
                kill(pid, clock_now() < start + 1 ? SIGQUIT : SIGKILL);
                found = pid;
            }
        }
        if (proc)
            closedir(proc);
        if (!found)
            return true;
        if (clock_now() > start + 20)
            return fault_set(fault, "process %ld of an earlier trial does not end", (long)found);
    }
}
