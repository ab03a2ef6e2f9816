#include "harness/agent/os/sandbox.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

static const char *const system_paths[] = {"/usr",
                                           "/bin",
                                           "/sbin",
                                           "/lib",
                                           "/lib32",
                                           "/lib64",
                                           "/opt",
                                           "/etc/alternatives",
                                           "/etc/ld.so.cache",
                                           "/etc/ld.so.conf",
                                           "/etc/ld.so.conf.d",
                                           "/etc/localtime",
                                           "/sys/devices/system",
                                           NULL};

static Path own_file(const char *work, const char *name)
{
    return path_format("%s/tmp/sandbox/%s", work, name);
}

/* initdb needs its user's name. The host may have that from a directory service, which no sandbox can reach. */
static bool write_account(const char *work, Fault *fault)
{
    const struct passwd *user = getpwuid(getuid());
    const char *name = user ? user->pw_name : "pgjoust";
    Path account = path_format("%s:x:%lu:%lu::/tmp:/bin/sh\n", name, (unsigned long)getuid(), (unsigned long)getgid());
    Path group = path_format("%s:x:%lu:\n", name, (unsigned long)getgid());

    return file_write(own_file(work, "passwd").text, account.text, strlen(account.text), fault) &&
           file_write(own_file(work, "group").text, group.text, strlen(group.text), fault);
}

/* The agent is copied, since its own file may be out of this user's reach, or may be replaced by an upgrade. */
bool sandbox_prepare(const char *work, Fault *fault)
{
    Path agent = own_file(work, "agent"), partial = own_file(work, "agent.partial");

    return file_exists(agent.text) ||
           (folder_make(path_parent(agent.text).text, fault) && write_account(work, fault) &&
            file_copy("/proc/self/exe", partial.text, false, fault) && file_rename(partial.text, agent.text, fault));
}

void sandbox_show_at(Confinement *sandbox, const char *path, const char *place)
{
    if (!sandbox->as_agent)
        words_add_all(&sandbox->bubblewrap, ARGV("--ro-bind-try", path, place));
}

void sandbox_alias(Confinement *sandbox, const char *path, const char *place)
{
    if (!sandbox->as_agent)
        words_add_all(&sandbox->bubblewrap, ARGV("--symlink", path, place));
}

void sandbox_lend_at(Confinement *sandbox, const char *path, const char *place)
{
    if (sandbox->as_agent)
        return;
    words_add_all(&sandbox->bubblewrap, ARGV("--bind-try", path, place));
    words_add_all(&sandbox->init, ARGV("--watch", place));
}

void sandbox_show(Confinement *sandbox, const char *path)
{
    sandbox_show_at(sandbox, path, path);
}

void sandbox_lend(Confinement *sandbox, const char *path)
{
    sandbox_lend_at(sandbox, path, path);
}

Confinement sandbox_new(const char *work, SandboxLimits limits)
{
    Confinement sandbox = {0};

    words_add_all(&sandbox.bubblewrap,
                  ARGV("bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--as-pid-1", "--proc", "/proc",
                       "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp", "--setenv", "HOME", "/tmp"));
    for (const char *const *path = system_paths; *path; path++) {
        sandbox_show(&sandbox, *path);
        if (text_starts_with(work, JOIN(*path, "")))
            words_add_all(&sandbox.bubblewrap, ARGV("--tmpfs", work));
    }
    sandbox_show_at(&sandbox, own_file(work, "passwd").text, "/etc/passwd");
    sandbox_show_at(&sandbox, own_file(work, "group").text, "/etc/group");
    sandbox_show_at(&sandbox, own_file(work, "agent").text, SANDBOX_AGENT);
    words_add_all(&sandbox.init, ARGV(SANDBOX_AGENT, "init", "--memory", path_format("%lld", limits.memory).text,
                                      "--disk", path_format("%lld", limits.disk).text, "--processes",
                                      path_format("%lld", limits.processes).text));
    return sandbox;
}

void sandbox_clear(Confinement *sandbox)
{
    words_clear(&sandbox->bubblewrap);
    words_clear(&sandbox->init);
}
