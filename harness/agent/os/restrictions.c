#include "harness/agent/os/platform.h"

#include "harness/agent/os/restrictions.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/os/files.h"

/* Version 1 writes "no limit" as a number near 2^63. */
#define UNLIMITED 1e18

/* systemd leaves the shared memory of system users alone. */
#define LAST_SYSTEM_UID 999

typedef double (*LimitReader)(const char *folder);

/* Calls `visit` with each line of a file, which it may change. */
static void each_line(const char *path, void (*visit)(char *line, void *context), void *context)
{
    Buffer text = {0};
    char *rest = NULL;

    file_read(path, (size_t)16 << 20, &text);
    for (char *line = text.size ? strtok_r(text.data, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest))
        visit(line, context);
    buffer_clear(&text);
}

static bool lists(const char *commas, const char *word)
{
    return strstr(path_format(",%s,", commas).text, path_format(",%s,", word).text) != NULL;
}

typedef struct {
    const char *root, *controller;
    LimitReader read;
    const char *group; /* this process's, in the hierarchy that is being looked for */
    bool unified;      /* that is version 2's */
    double least;
} Search;

/* A line of mountinfo is "id parent device top folder options ... - type source controllers". */
static void visit_mount(char *line, void *context)
{
    Search *search = context;
    char *words[5], *rest = NULL, *type = strstr(line, search->unified ? " - cgroup2 " : " - cgroup ");

    if (!type || (!search->unified && !lists(strrchr(type, ' ') + 1, search->controller)))
        return;
    for (int i = 0; i < 5; i++) {
        words[i] = strtok_r(i ? NULL : line, " ", &rest);
        if (!words[i])
            return;
    }
    /* A container may have only its own part of the hierarchy mounted. */
    const char *top = strcmp(words[3], "/") == 0 ? "" : words[3];
    Path mount = path_format("%s%s", search->root, words[4]);

    if (!text_starts_with(path_format("%s/", search->group).text, path_format("%s/", top).text))
        return;
    for (Path folder = path_format("%s%s", mount.text, search->group + strlen(top));
         strlen(folder.text) >= strlen(mount.text); folder = path_parent(folder.text)) {
        double limit = search->read(folder.text);

        if (limit > 0 && limit < UNLIMITED && (search->least == 0 || limit < search->least))
            search->least = limit;
        if (strlen(folder.text) == strlen(mount.text))
            break;
    }
}

/* A line is "id:controllers:group", and version 2's has no controllers. */
static void visit_group(char *line, void *context)
{
    Search *search = context;
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;

    if (!group)
        return;
    *group = '\0';
    search->group = group + 1;
    search->unified = !*controllers;
    if (search->unified || lists(controllers, search->controller))
        each_line(JOIN(search->root, "proc/self/mountinfo"), visit_mount, search);
}

static double least_limit(const char *root, const char *controller, LimitReader read)
{
    Search search = {root, controller, read, NULL, false, 0};

    each_line(JOIN(root, "proc/self/cgroup"), visit_group, &search);
    return search.least;
}

static double number_in(const char *folder, const char *name)
{
    return strtod(file_first_line(JOIN(folder, name)).text, NULL);
}

/* Version 2 has "quota period" in one file, with "max" for no quota. Version 1 has two files, and -1. */
static double read_cpus(const char *folder)
{
    Path line = file_first_line(JOIN(folder, "cpu.max"));
    const char *space = strchr(line.text, ' ');
    double quota = space ? strtod(line.text, NULL) : number_in(folder, "cpu.cfs_quota_us");
    double period = space ? strtod(space, NULL) : number_in(folder, "cpu.cfs_period_us");

    return period > 0 ? quota / period : 0;
}

static double read_memory(const char *folder)
{
    return number_in(folder, file_exists(JOIN(folder, "memory.max")) ? "memory.max" : "memory.limit_in_bytes");
}

double restrictions_cpus(const char *root)
{
    return least_limit(root, "cpu", read_cpus);
}

double restrictions_memory_bytes(const char *root)
{
    return least_limit(root, "memory", read_memory);
}

typedef struct {
    bool by_default, given, value;
} RemoveIpc;

/* Distributions differ in the default, and their logind.conf shows it in a comment. */
static void visit_logind(char *line, void *context)
{
    RemoveIpc *setting = context;
    char value[8];

    if (sscanf(line, "#RemoveIPC=%7s", value) == 1) {
        setting->by_default = strcmp(value, "no") != 0;
    } else if (sscanf(line, " RemoveIPC = %7s", value) == 1) {
        setting->given = true;
        setting->value = lists("1,yes,y,true,t,on", value);
    }
}

/* Drop-ins count in the order of their names, and of two with one name /etc's beats /run's, which beats /usr's. */
static int compare_drop_ins(const void *a, const void *b)
{
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    int order = strcmp(strrchr(first, '/'), strrchr(second, '/'));

    return order ? order : strcmp(second, first);
}

bool restrictions_remove_ipc(const char *root, long uid, const char *user)
{
    static const char *const folders[] = {"usr/lib", "run", "etc"};
    RemoveIpc setting = {.by_default = true};
    glob_t files = {0};

    if (uid <= LAST_SYSTEM_UID || (user && file_exists(path_format("%s/var/lib/systemd/linger/%s", root, user).text)))
        return false;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        each_line(path_format("%s/%s/systemd/logind.conf", root, folders[i]).text, visit_logind, &setting);
        glob(path_format("%s/%s/systemd/logind.conf.d/*.conf", root, folders[i]).text, i ? GLOB_APPEND : 0, NULL,
             &files);
    }
    if (files.gl_pathc)
        qsort(files.gl_pathv, files.gl_pathc, sizeof(char *), compare_drop_ins);
    for (size_t i = 0; i < files.gl_pathc; i++)
        each_line(files.gl_pathv[i], visit_logind, &setting);
    globfree(&files);
    return setting.given ? setting.value : setting.by_default && file_exists(JOIN(root, "run/systemd/system"));
}
