#include "harness/serve/pending.h"

#include <netdb.h>
#include <netinet/in.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

#define LOG_SECONDS 60

typedef struct {
    int socket;
    double since;
    char address[INET6_ADDRSTRLEN];
} Connection;

struct Pending {
    GMutex mutex;
    GArray *connections; /* Connection, the oldest first */
    int closed;          /* since the last line of the log */
    Connection last_closed;
    double next_log;
};

Pending *pending_new(void)
{
    Pending *pending = g_new0(Pending, 1);

    g_mutex_init(&pending->mutex);
    pending->connections = g_array_new(FALSE, FALSE, sizeof(Connection));
    return pending;
}

void pending_free(Pending *pending)
{
    g_array_unref(pending->connections);
    g_mutex_clear(&pending->mutex);
    g_free(pending);
}

static const Connection *connection_at(const Pending *pending, guint index)
{
    return &g_array_index(pending->connections, Connection, index);
}

/* This wakes the connection's thread, also within a TLS handshake. The HTTP library then closes the socket. */
static void shut_down(Pending *pending, guint index)
{
    pending->last_closed = *connection_at(pending, index);
    pending->closed++;
    shutdown(pending->last_closed.socket, SHUT_RDWR);
    g_array_remove_index(pending->connections, index);
}

static guint oldest_of_busiest_address(const Pending *pending)
{
    guint oldest = 0, most = 0;

    for (guint i = 0; i + most < pending->connections->len; i++) {
        guint count = 0;

        for (guint j = i; j < pending->connections->len; j++)
            count += strcmp(connection_at(pending, i)->address, connection_at(pending, j)->address) == 0;
        if (count > most) {
            most = count;
            oldest = i;
        }
    }
    return oldest;
}

void pending_add(Pending *pending, int socket, const struct sockaddr *address)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pending->mutex);
    Connection connection = {socket, clock_seconds(), "unknown"};

    getnameinfo(address, address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6),
                connection.address, sizeof connection.address, NULL, 0, NI_NUMERICHOST);
    g_array_append_val(pending->connections, connection);
    if (pending->connections->len > PENDING_MAX)
        shut_down(pending, oldest_of_busiest_address(pending));
}

void pending_remove(Pending *pending, int socket)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pending->mutex);

    for (guint i = 0; i < pending->connections->len; i++) {
        if (connection_at(pending, i)->socket == socket) {
            g_array_remove_index(pending->connections, i);
            return;
        }
    }
}

char *pending_expire(Pending *pending)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pending->mutex);
    double now = clock_seconds();

    while (pending->connections->len && connection_at(pending, 0)->since + PENDING_SECONDS < now)
        shut_down(pending, 0);
    if (!pending->closed || now < pending->next_log)
        return NULL;
    char *line = g_strdup_printf("closed %d connection%s that showed no token, the last from %s", pending->closed,
                                 plural(pending->closed), pending->last_closed.address);

    pending->closed = 0;
    pending->next_log = now + LOG_SECONDS;
    return line;
}
