#include "harness/agent/session/account.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef PLATFORM_LINUX
#include <sys/prctl.h>
#endif

#include "harness/agent/os/process.h"
#include "harness/agent/os/sha256.h"
#include "harness/agent/session/cache.h"

#define SHARED_ROOT "/var/cache/pgjoust"

/* PostgreSQL cuts a path at 1,024 bytes, and its own files lie well below the work folder. */
#define MAX_WORK_LENGTH 768

/* Named after the machine, because the nodes of a cluster share one home. */
static Path default_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    struct utsname system = {0};

    uname(&system);
    if (cache && cache[0] == '/')
        return path_format("%s/pgjoust/agent-%s", cache, system.nodename);
    return path_format("%s/.cache/pgjoust/agent-%s", home ? home : ".", system.nodename);
}

static bool become(const struct passwd *user)
{
    return setgroups(0, NULL) == 0 && setgid(user->pw_gid) == 0 && setuid(user->pw_uid) == 0;
}

static bool can_reach(const struct passwd *user, const char *folder)
{
    pid_t pid = fork();

    if (pid == 0)
        _exit(become(user) && access(folder, X_OK) == 0 ? 0 : 1);
    return process_wait(pid, 10) == 0;
}

static bool resolve(Path *folder, Fault *fault)
{
    if (!folder_make(folder->text, fault))
        return false;
    char *real = realpath(folder->text, NULL);

    if (!real)
        return fault_errno(fault, "could not use %s as the work folder", folder->text);
    size_t length = strlen(real);

    *folder = path_format("%s", real);
    free(real);
    return length <= MAX_WORK_LENGTH ||
           fault_set(fault, "the work folder's path is longer than the limit of %d bytes", MAX_WORK_LENGTH);
}

static bool hand_over(Path *folder, const struct passwd *user, Fault *fault)
{
    return resolve(folder, fault) && cache_claim(folder->text, fault) &&
           (chown(folder->text, user->pw_uid, user->pw_gid) == 0 ||
            fault_errno(fault, "could not hand over %s", folder->text));
}

static bool leave_root(Path *work, const char *name, Fault *fault)
{
    const struct passwd *user = getpwnam(name);

    if (!user || user->pw_uid == 0)
        return fault_set(fault, "there is no unprivileged user \"%s\" to run PostgreSQL as", name);
    if (!hand_over(work, user, fault))
        return false;
    if (!can_reach(user, work->text)) {
        Sha256 hash = sha256_start();

        sha256_add_text(&hash, work->text);
        *work = path_format(SHARED_ROOT "/%.12s", sha256_finish(&hash).hex);
        if (!folder_make(SHARED_ROOT, fault) || chmod(SHARED_ROOT, 0755) != 0)
            return fault_errno(fault, "could not create " SHARED_ROOT);
        if (!hand_over(work, user, fault))
            return false;
    }
    if (!become(user))
        return fault_errno(fault, "could not become user \"%s\"", name);
#ifdef PLATFORM_LINUX
    prctl(PR_SET_DUMPABLE, 1); /* as any process of that user is, for debuggers and the leak checker */
#endif
    return true;
}

/* pgbench needs a file for each client; and a core file of a large server would fill the disk. */
static void set_limits(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

bool account_enter(const char *wanted, const char *user, Path *work, Fault *fault)
{
    const char *home = getenv("HOME");

    if (wanted && home && strncmp(wanted, "~/", 2) == 0)
        *work = path_format("%s%s", home, wanted + 1);
    else
        *work = wanted ? path_format("%s", wanted) : default_folder();
    umask(022);
    set_limits();
    if (!(geteuid() == 0 ? leave_root(work, user, fault) : resolve(work, fault) && cache_claim(work->text, fault)))
        return false;
    setenv("HOME", work->text, 1);
    unsetenv("TMPDIR");
    return chdir(work->text) == 0 || fault_errno(fault, "could not enter %s", work->text);
}
