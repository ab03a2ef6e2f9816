#include "harness/base/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "harness/base/units.h"

#define MAX_ERRORS 8192
#define MOMENT_MS 100

struct Child {
    GPid pid;   /* 0 once it has ended */
    int socket; /* not a pipe, so that writing to a dead program raises no SIGPIPE */
    int errors_fd;
    GString *errors;
    int status;
};

typedef struct {
    const char *const *argv;
    int socket;
    Child *child;
    GError *error;
    GAsyncQueue *done;
} Launch;

static void detach(void *unused)
{
    (void)unused;
    setsid();
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

static void launch(Launch *order)
{
    g_spawn_async_with_pipes_and_fds(NULL, order->argv, NULL,
                                     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, detach,
                                     NULL, order->socket, order->socket, -1, NULL, NULL, 0, &order->child->pid, NULL,
                                     NULL, &order->child->errors_fd, &order->error);
    g_async_queue_push(order->done, order);
}

static G_NORETURN void *run_launcher(void *orders)
{
    for (;;)
        launch(g_async_queue_pop(orders));
}

/* Linux signals a child when the thread that forked it ends. So one thread that never ends makes all the forks. */
static GAsyncQueue *launcher_queue(void)
{
    static GMutex mutex;
    static GAsyncQueue *orders;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);

    if (!orders)
        g_thread_unref(g_thread_new("launcher", run_launcher, orders = g_async_queue_new()));
    return orders;
}

Child *child_start(const char *const *argv, GError **error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(error, ERROR_TRANSIENT, "could not run %s: %s", argv[0], g_strerror(errno));
        return NULL;
    }
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    Child *child = g_new(Child, 1);
    Launch order = {.argv = argv, .socket = ends[1], .child = child, .done = done};

    *child = (Child){.socket = ends[0], .errors_fd = -1, .errors = g_string_new(""), .status = -1};
    g_async_queue_push(launcher_queue(), &order);
    g_async_queue_pop(done);
    close(ends[1]);
    if (!order.error)
        return child;
    bool missing = g_error_matches(order.error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);

    error_set(error, g_error_matches(order.error, G_SPAWN_ERROR, G_SPAWN_ERROR_FORK) ? ERROR_TRANSIENT : ERROR_FAILED,
              "could not run %s: %s", argv[0], missing ? "it is not installed" : order.error->message);
    g_error_free(order.error);
    child_free(child);
    return NULL;
}

/* Returns whether the socket is ready. Standard error is taken in meanwhile, so that it never fills. */
static bool await_socket(Child *child, short events, int milliseconds)
{
    struct pollfd fds[] = {{events ? child->socket : -1, events, 0}, {child->errors_fd, POLLIN, 0}};
    char chunk[MAX_ERRORS];

    if (poll(fds, 2, milliseconds) > 0 && fds[1].revents) {
        ssize_t size = read(child->errors_fd, chunk, sizeof chunk);

        if (size > 0) {
            g_string_append_len(child->errors, chunk, size);
        } else if (size == 0) {
            close(child->errors_fd);
            child->errors_fd = -1;
        }
        if (child->errors->len > MAX_ERRORS)
            g_string_erase(child->errors, 0, (gssize)(child->errors->len - MAX_ERRORS));
    }
    return fds[0].revents != 0;
}

bool child_write(Child *child, const void *data, gsize size, double stall, GError **error)
{
    double last_moved = clock_seconds();

    for (gsize done = 0; done < size;) {
        ssize_t sent = 0;

        if (await_socket(child, POLLOUT, MOMENT_MS))
            sent = send(child->socket, (const char *)data + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent > 0) {
            done += (gsize)sent;
            last_moved = clock_seconds();
        } else if (sent < 0 && errno != EINTR && errno != EAGAIN) {
            return error_set(error, ERROR_TRANSIENT, "the link was lost");
        } else if (!interrupt_check(error)) {
            return false;
        } else if (clock_seconds() > last_moved + stall) {
            return error_set(error, ERROR_TRANSIENT, "no answer for %s", format_duration(stall).text);
        }
    }
    return true;
}

gssize child_read(Child *child, void *data, gsize size)
{
    if (!await_socket(child, POLLIN, MOMENT_MS))
        return 0;
    ssize_t got = recv(child->socket, data, size, MSG_DONTWAIT);

    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return 0;
    return got > 0 ? got : -1;
}

const char *child_errors(const Child *child)
{
    return child->errors->str;
}

bool child_has_ended(Child *child)
{
    if (child->pid && waitpid(child->pid, &child->status, WNOHANG) != 0)
        child->pid = 0;
    return !child->pid;
}

bool child_succeeded(Child *child)
{
    return child_has_ended(child) && child->status == 0;
}

static bool await_end(Child *child, double seconds)
{
    char unwanted[16384];

    for (double end = clock_seconds() + seconds; !child_has_ended(child) && clock_seconds() < end;) {
        if (recv(child->socket, unwanted, sizeof unwanted, MSG_DONTWAIT) <= 0)
            await_socket(child, 0, 5);
    }
    await_socket(child, 0, 0);
    return !child->pid;
}

void child_stop(Child *child, double grace)
{
    shutdown(child->socket, SHUT_WR);
    if (await_end(child, grace))
        return;
    kill(-child->pid, SIGTERM);
    kill(-child->pid, SIGCONT);
    if (await_end(child, 5))
        return;
    kill(-child->pid, SIGKILL);
    await_end(child, 5);
}

void child_free(Child *child)
{
    if (!child)
        return;
    child_stop(child, 0);
    close(child->socket);
    if (child->errors_fd >= 0)
        close(child->errors_fd);
    g_string_free(child->errors, TRUE);
    g_free(child);
}
