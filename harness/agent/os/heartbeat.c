#include "harness/agent/os/heartbeat.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/pids.h"
#include "harness/agent/os/process.h"

#define BEAT_MS 50

/* In seconds. A shorter lapse is ordinary noise. */
#define SHORTEST_FREEZE 0.1

/* Seconds that pass, except while this process waits for a CPU. Without the kernel's statistics they stand still. */
static double unhindered_clock(void)
{
    char text[96];

    process_read(getpid(), "schedstat", text, sizeof text);
    const char *waited = strchr(text, ' ');

    return waited ? clock_now() - strtod(waited, NULL) / 1e9 : 0;
}

static _Noreturn void beat(int end, int sum)
{
    double frozen = 0, last = unhindered_clock();

    for (bool ended = false; !ended;) {
        ended = poll(&(struct pollfd){.fd = end, .events = POLLIN}, 1, BEAT_MS) > 0;
        double now = unhindered_clock(), late = now - last - BEAT_MS / 1000.0;

        if (late >= SHORTEST_FREEZE)
            frozen += late;
        last = now;
    }
    _exit(write(sum, &frozen, sizeof frozen) < 0);
}

Heartbeat heartbeat_start(void)
{
    int end[2] = {-1, -1}, sum[2] = {-1, -1};
    pid_t pid = process_pipe(end) && process_pipe(sum) ? fork() : -1;

    if (pid == 0) {
        close(end[1]);
        beat(end[0], sum[1]);
    }
    close(end[0]);
    close(sum[1]);
    return (Heartbeat){.pid = pid, .end = end[1], .sum = sum[0]};
}

double heartbeat_stop(Heartbeat heartbeat)
{
    double frozen = 0;

    close(heartbeat.end);
    if (read(heartbeat.sum, &frozen, sizeof frozen) != sizeof frozen)
        frozen = 0;
    close(heartbeat.sum);
    process_finish(heartbeat.pid, 1);
    return frozen;
}
