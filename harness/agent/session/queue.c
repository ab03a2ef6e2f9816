/*
 * A ticket is a record lock on the queue's file, which stays empty. The kernel removes the ticket when its agent ends
 * or closes the file. It needs no space on the disk, and there is no text that another user could forge.
 *
 * The lock's first byte says when the waiter arrived: there is one slot for each millisecond of the monotonic clock.
 * Its length says for how many seconds after that the waiter has been heard from.
 */
#include "harness/agent/session/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "harness/agent/os/process.h"

/* Enough for a wait of half a year, on a host that has been up for 17 years. */
#define SLOT_BYTES (1LL << 24)

/* A waiting client asks every second. */
#define SILENCE_SECONDS 5

/* How many later slots are tried when others have arrived in the same millisecond. */
#define MAX_COLLISIONS 100

static bool mark(const Ticket *ticket, long long now_ms)
{
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = ticket->arrival_ms * SLOT_BYTES,
                          .l_len = 1 + (now_ms - ticket->arrival_ms) / 1000};

    return fcntl(ticket->fd, F_SETLK, &range) == 0;
}

static void join(Ticket *ticket, long long now_ms)
{
    for (int later = 0; later < MAX_COLLISIONS; later++) {
        ticket->arrival_ms = now_ms + later;
        if (mark(ticket, now_ms) || (errno != EAGAIN && errno != EACCES))
            return;
    }
}

/* Finds the first ticket in the bytes from `start` to before `end`. The kernel names any one, so this narrows down. */
static bool find_first(int fd, off_t start, off_t end, struct flock *first)
{
    bool found = false;

    while (start < end) {
        struct flock probe = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};

        if (fcntl(fd, F_GETLK, &probe) != 0 || probe.l_type == F_UNLCK)
            break;
        *first = probe;
        found = true;
        end = probe.l_start;
    }
    return found;
}

static bool was_heard_lately(const struct flock *range, long long now_ms)
{
    long long waited_seconds = (now_ms - range->l_start / SLOT_BYTES) / 1000;

    return range->l_len > 0 && range->l_len < SLOT_BYTES && llabs(waited_seconds - range->l_len) < SILENCE_SECONDS;
}

int queue_stand(Ticket *ticket)
{
    long long now_ms = (long long)(clock_now() * 1000);
    struct flock other;
    int ahead = 0;

    if (ticket->arrival_ms)
        mark(ticket, now_ms);
    else
        join(ticket, now_ms);
    for (off_t start = 0; find_first(ticket->fd, start, ticket->arrival_ms * SLOT_BYTES, &other);) {
        ahead += was_heard_lately(&other, now_ms);
        /* A length of 0 or of a whole slot is another program's lock, such as a backup's on the whole file. */
        if (other.l_len <= 0 || other.l_len >= SLOT_BYTES)
            break;
        start = other.l_start + other.l_len;
    }
    return ahead;
}
