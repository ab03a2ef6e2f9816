#include "harness/agent/os/pids.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/files.h"
#include "harness/agent/os/reap.h"

void pids_add(Pids *pids, pid_t pid)
{
    pids->items = checked_realloc(pids->items, (pids->count + 1) * sizeof pid);
    pids->items[pids->count++] = pid;
}

bool pids_contain(const Pids *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->count; i++) {
        if (pids->items[i] == pid)
            return true;
    }
    return false;
}

void pids_clear(Pids *pids)
{
    free(pids->items);
    *pids = (Pids){0};
}

static void add_child(pid_t pid, void *pids)
{
    pids_add(pids, pid);
}

/* Most Linux kernels list them, which is far quicker than to look through all processes. */
void pids_add_children(Pids *pids, pid_t parent)
{
    Buffer text = {0};

    if (parent > 0 && !file_read(path_format("/proc/%d/task/%d/children", parent, parent).text, (size_t)4 << 20, &text))
        reap_visit_children(parent, add_child, pids);
    for (char *next = text.data; next && *next; next += strspn(next, " \n"))
        pids_add(pids, (pid_t)strtol(next, &next, 10));
    buffer_clear(&text);
}

void pids_add_family(Pids *pids, pid_t head)
{
    size_t i = pids->count;

    for (pids_add(pids, head); i < pids->count; i++)
        pids_add_children(pids, pids->items[i]);
}

void process_read(pid_t pid, const char *file, char *text, size_t size)
{
    snprintf(text, size, "/proc/%d/%s", (int)pid, file);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd >= 0 ? read(fd, text, size - 1) : 0;

    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

char process_state(pid_t pid, pid_t *parent)
{
    char stat[128];

    process_read(pid, "stat", stat, sizeof stat);
    const char *rest = strrchr(stat, ')');

    if (!rest || strlen(rest) <= 4)
        return '\0';
    if (parent)
        *parent = (pid_t)strtol(rest + 4, NULL, 10);
    return rest[2];
}

/* That is the last number of the line "NSpid". */
pid_t process_own_id(pid_t pid)
{
    char status[4096];

    process_read(pid, "status", status, sizeof status);
    const char *end = strstr(status, "\nNSpgid:");

    while (end && end > status && end[-1] != '\t')
        end--;
    return end ? (pid_t)strtol(end, NULL, 10) : pid;
}

static pid_t oldest_child(pid_t parent)
{
    Pids children = {0};

    pids_add_children(&children, parent);
    pid_t child = children.count ? children.items[0] : 0;

    pids_clear(&children);
    return child;
}

/* bubblewrap's child is the sandbox's process 1, whose first child is the program. */
pid_t process_inner(pid_t pid)
{
    char name[32];

    process_read(pid, "comm", name, sizeof name);
    pid_t program = strcmp(name, "bwrap\n") == 0 ? oldest_child(oldest_child(pid)) : 0;

    return program ? program : pid;
}
