#include "harness/agent/os/sandbox.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_all(Words *words, const char *const *more)
{
    for (; *more; more++)
        words_add(words, *more);
}

void sandbox_show(Words *sandbox, const char *folder)
{
    add_all(sandbox, ARGV("--ro-bind-try", folder, folder));
}

void sandbox_lend(Words *sandbox, const char *folder, const char *place)
{
    add_all(sandbox, ARGV("--bind-try", folder, place));
}

/* As process 1, the program is bubblewrap's own child, and all that it has started ends with it. */
Words sandbox_new(void)
{
    Words sandbox = {0};

    add_all(&sandbox,
            ARGV("bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--as-pid-1", "--proc", "/proc",
                 "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp", "--setenv", "HOME", "/tmp"));
    for (const char *const *path = ARGV("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt",
                                        "/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d",
                                        "/etc/passwd", "/etc/group", "/etc/localtime", "/sys/devices/system");
         *path; path++)
        sandbox_show(&sandbox, *path);
    return sandbox;
}

bool sandbox_works(const char *log, Fault *fault)
{
    Words sandbox = sandbox_new();

    unlink(log);
    bool works = process_run(&(Command){.argv = ARGV("true"), .out = log, .sandbox = &sandbox}, 60) == 0;

    words_clear(&sandbox);
    return works || fault_set(fault, "the sandbox does not work on this host: %s", file_first_line(log).text);
}

static bool is_within(const char *path, const char *folder)
{
    return folder && text_starts_with(path, JOIN(folder, ""));
}

/* A link that leads nowhere could be made to lead anywhere by what is written next. */
static bool tidy_entry(const Entry *entry, void *context, Fault *fault)
{
    const char *const *folders = context;
    char *target = S_ISLNK(entry->stat.st_mode) ? realpath(entry->path, NULL) : NULL;
    bool harmless = S_ISREG(entry->stat.st_mode) || S_ISDIR(entry->stat.st_mode) ||
                    (target && (is_within(target, folders[0]) || is_within(target, folders[1])));

    free(target);
    return harmless || folder_remove(entry->path, fault);
}

bool sandbox_tidy(const char *folder, const char *twin, Fault *fault)
{
    return !file_exists(folder) || folder_walk(folder, tidy_entry, (const char *[]){folder, twin}, fault);
}
