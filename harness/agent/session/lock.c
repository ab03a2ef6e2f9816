#include "harness/agent/session/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "harness/agent/os/sha256.h"

/* The file is in a folder that all may write to, so it could be a link that someone planted. */
static int open_shared(const char *path, Fault *fault)
{
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    int fd = open(path, flags | O_CREAT | O_EXCL, 0666);
    struct stat status;

    if (fd >= 0)
        fchmod(fd, 0666);
    else if (errno == EEXIST)
        fd = open(path, flags);
    if (fd < 0) {
        fault_errno(fault, "could not open the lock %s", path);
    } else if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1) {
        fault_set(fault, "the lock %s is not a plain file", path);
        close(fd);
        fd = -1;
    }
    return fd;
}

/* Binds an abstract socket that is named after the lock's file. Fails with EWOULDBLOCK if another agent has it. */
static bool take_name(const char *file, int *fd)
{
#ifdef PLATFORM_LINUX
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    Sha256 hash = sha256_start();
    char *real = realpath(file, NULL);

    sha256_add_text(&hash, real ? real : file);
    free(real);
    memcpy(address.sun_path + 1, "pgjoust-", strlen("pgjoust-"));
    memcpy(address.sun_path + 1 + strlen("pgjoust-"), sha256_finish(&hash).hex, 64);
    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*fd >= 0 && bind(*fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    errno = errno == EADDRINUSE ? EWOULDBLOCK : errno;
    return false;
#else
    (void)file;
    *fd = -1;
    return true;
#endif
}

/* The work folder is private, so unlike the shared file it can be trusted to name a process. */
static void end_stale_agent(const char *work, const char *token)
{
    Path record = file_first_line(JOIN(work, "lock"));
    int fd = open(JOIN(work, "agent"), O_RDONLY | O_CLOEXEC);
    struct flock probe = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    /* Asking the kernel who has the record lock cannot name a process id that has been used again. */
    if (fd >= 0 && *token && strcmp(record.text, token) == 0 && fcntl(fd, F_GETLK, &probe) == 0 &&
        probe.l_type != F_UNLCK && probe.l_pid > 0)
        kill(probe.l_pid, SIGTERM);
    if (fd >= 0)
        close(fd);
}

/* Best effort: the lock must work on a full disk too. */
static void sign(Lock *lock, const char *work, const char *owner, const char *token)
{
    if (ftruncate(lock->host_fd, 0) == 0 && ftruncate(lock->work_fd, 0) == 0) {
        file_write_all(lock->host_fd, owner, strlen(owner));
        file_write_all(lock->work_fd, token, strlen(token));
    }
    lock->agent_fd = open(JOIN(work, "agent"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock->agent_fd >= 0)
        fcntl(lock->agent_fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
}

bool lock_try(Lock *lock, const char *file, const char *work, const char *owner, const char *token, Path *holder,
              Fault *fault)
{
    int host_fd = open_shared(file, fault), work_fd = host_fd < 0 ? -1 : open_shared(JOIN(work, "lock"), fault);
    int name_fd = -1;
    bool ok = work_fd >= 0;

    /* The work folder has a lock of its own, since two agents may be given different lock files. */
    if (ok && flock(host_fd, LOCK_EX | LOCK_NB) == 0 && flock(work_fd, LOCK_EX | LOCK_NB) == 0 &&
        take_name(file, &name_fd)) {
        *lock = (Lock){host_fd, work_fd, name_fd, -1};
        sign(lock, work, owner, token);
        return true;
    }
    if (ok && errno != EWOULDBLOCK)
        ok = fault_errno(fault, "could not lock %s and %s/lock", file, work);
    if (ok) {
        *holder = file_first_line(file);
        if (!holder->text[0])
            *holder = path_format("another experiment");
        end_stale_agent(work, token);
    }
    if (host_fd >= 0)
        close(host_fd);
    if (work_fd >= 0)
        close(work_fd);
    if (name_fd >= 0)
        close(name_fd);
    return ok;
}

static bool is_linked(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && status.st_nlink > 0;
}

bool lock_check(const Lock *lock, Fault *fault)
{
    return (is_linked(lock->host_fd) && is_linked(lock->work_fd)) ||
           fault_set(fault, "the file of the host's lock was removed");
}
