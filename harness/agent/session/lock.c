#include "harness/agent/session/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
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

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool is_linked(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && status.st_nlink > 0;
}

/*
 * The queue has a file of its own, because on NFS and the BSDs record locks and flock() get in each other's way. If a
 * cleaner of /tmp removes that file, each waiter takes its old place in a new one. Returns 0 if there can be no such
 * file, as on a full disk: the lock still works then, in no order.
 */
static int take_place(Ticket *ticket, const char *file)
{
    Fault ignored;

    if (!is_linked(ticket->fd)) {
        close_if_open(&ticket->fd);
        ticket->fd = open_shared(path_format("%s.queue", file).text, &ignored);
    }
    return ticket->fd < 0 ? 0 : 1 + queue_stand(ticket);
}

static void read_holder(int host_fd, LockWait *wait)
{
    ssize_t size = pread(host_fd, wait->holder, sizeof wait->holder - 1, 0);

    wait->holder[size > 0 ? size : 0] = '\0';
    wait->holder[strcspn(wait->holder, "\n")] = '\0';
    if (!wait->holder[0])
        snprintf(wait->holder, sizeof wait->holder, "another experiment");
}

/* The work folder has a lock of its own, since two agents may be given different lock files. Sets errno. */
static bool take(Lock *lock, const char *file)
{
    return flock(lock->host_fd, LOCK_EX | LOCK_NB) == 0 && flock(lock->work_fd, LOCK_EX | LOCK_NB) == 0 &&
           take_name(file, &lock->name_fd);
}

bool lock_try(Lock *lock, const char *file, const char *work, const char *owner, const char *token, LockWait *wait,
              Fault *fault)
{
    lock->host_fd = open_shared(file, fault);
    if (lock->host_fd >= 0)
        lock->work_fd = open_shared(JOIN(work, "lock"), fault);
    bool ok = lock->work_fd >= 0;

    if (ok)
        wait->place = take_place(&lock->ticket, file);
    if (ok && wait->place <= 1) {
        if (take(lock, file)) {
            sign(lock, work, owner, token);
            close_if_open(&lock->ticket.fd);
            return true;
        }
        if (errno != EWOULDBLOCK)
            ok = fault_errno(fault, "could not lock %s and %s/lock", file, work);
    }
    if (ok) {
        read_holder(lock->host_fd, wait);
        end_stale_agent(work, token);
    }
    close_if_open(&lock->host_fd);
    close_if_open(&lock->work_fd);
    close_if_open(&lock->name_fd);
    return ok;
}

bool lock_check(const Lock *lock, Fault *fault)
{
    return (is_linked(lock->host_fd) && is_linked(lock->work_fd)) ||
           fault_set(fault, "the file of the host's lock was removed");
}
