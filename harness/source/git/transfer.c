#include "harness/source/git/transfer.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "harness/base/units.h"

#define LEAST_BYTES_A_SECOND 1024

/* While a server reports that it counts or compresses objects, the stall limit is this many times as long. */
#define PREPARING_STALLS 10

/* An error goes to the parent as one byte for its code, and then its message. */
static G_NORETURN void run_child(const Transfer *transfer, TransferProgress *progress, int out)
{
    GError *error = NULL;

#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (transfer->run(transfer->context, progress, &error))
        _exit(0);
    dprintf(out, "%c%s", error_is(error, ERROR_TRANSIENT) ? 't' : 'f', error->message);
    _exit(1);
}

static gint64 folder_bytes(const char *path)
{
    g_autoptr(GDir) folder = path ? g_dir_open(path, 0, NULL) : NULL;
    gint64 bytes = 0;

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        GStatBuf status;

        bytes += g_stat(file, &status) == 0 ? status.st_size : 0;
    }
    return bytes;
}

/* Returns true once the child has closed its pipe. What it wrote there is added to `reply`. */
static bool await_child(const Transfer *transfer, const TransferProgress *progress, SourceLimits limits,
                        const Notifier *notifier, int in, GString *reply, GError **error)
{
    double start = clock_seconds(), moved_at = start;
    gint64 old_bytes = 0, old_steps = 0;

    while (interrupt_check(error)) {
        char chunk[4096];
        ssize_t size = poll(&(struct pollfd){in, POLLIN, 0}, 1, 200) > 0 ? read(in, chunk, sizeof chunk) : -1;
        double now = clock_seconds();
        gint64 bytes = progress->bytes + folder_bytes(transfer->folder);
        gint64 steps = progress->steps + (now < start + PREPARING_STALLS * limits.stall ? progress->messages : 0);

        if (size == 0)
            return true;
        g_string_append_len(reply, chunk, MAX(size, 0));
        if (steps > old_steps || (double)(bytes - old_bytes) >= LEAST_BYTES_A_SECOND * limits.stall) {
            moved_at = now;
            old_bytes = bytes;
        }
        old_steps = steps;
        if (progress->total_objects)
            notify(notifier, NOTICE_STATUS, "fetching: %d of %d objects", progress->objects, progress->total_objects);
        if (now > moved_at + limits.stall)
            return error_set(error, ERROR_FAILED,
                             "could not %s: the server has stalled\ndetail: It sent less than 1 kB a second for %s, "
                             "which is the matrix's \"timeout\".",
                             transfer->what, format_duration(limits.stall).text);
        if (now > start + limits.total)
            return error_set(error, ERROR_FAILED,
                             "could not %s: it took too long\ndetail: The matrix's \"prepare_timeout\" is %s.",
                             transfer->what, format_duration(limits.total).text);
    }
    return false;
}

static bool run_with(const Transfer *transfer, TransferProgress *progress, SourceLimits limits,
                     const Notifier *notifier, GError **error)
{
    g_autoptr(GString) reply = g_string_new(NULL);
    int ends[2], status = -1;

    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    pid_t child = fork();

    if (child == 0)
        run_child(transfer, progress, ends[1]);
    if (child < 0)
        error_set(error, ERROR_FAILED, "could not %s: %s", transfer->what, g_strerror(errno));
    close(ends[1]);
    bool ended = child > 0 && await_child(transfer, progress, limits, notifier, ends[0], reply, error);

    notify_step_end(notifier);
    close(ends[0]);
    if (child > 0 && !ended)
        kill(child, SIGKILL);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!ended || status == 0)
        return ended;
    if (!interrupt_check(error))
        return false;
    if (!reply->len)
        return error_set(error, ERROR_FAILED, "could not %s: its process was killed", transfer->what);
    return error_set(error, reply->str[0] == 't' ? ERROR_TRANSIENT : ERROR_FAILED, "%s", reply->str + 1);
}

bool transfer_run(const Transfer *transfer, SourceLimits limits, const Notifier *notifier, GError **error)
{
    TransferProgress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (progress == MAP_FAILED)
        return error_set(error, ERROR_FAILED, "could not %s: %s", transfer->what, g_strerror(errno));
    bool ok = run_with(transfer, progress, limits, notifier, error);

    munmap(progress, sizeof *progress);
    return ok;
}
