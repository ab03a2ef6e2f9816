#include "harness/agent/os/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/os/process.h"

#ifdef PLATFORM_LINUX
/* In seconds. */
#define POLL 0.0001

#define PENDING "\nShdPnd:"

static bool is_pending(pid_t pid, int signal)
{
    char status[4096];

    process_read(pid, "status", status, sizeof status);
    const char *mask = strstr(status, PENDING);

    return mask && !strstr(status, "\nState:\tZ") && strtoull(mask + strlen(PENDING), NULL, 16) >> (signal - 1) & 1;
}

/*
 * A signal's own state does not tell when it has been handled: just before its handler starts, it is neither pending
 * nor blocked. But the lower of two is delivered first, and the higher then stays pending until that handler returns.
 */
void signals_ask(const Pids *pids, int number, double seconds)
{
    double end = clock_now() + seconds;

    for (size_t i = 0; i < pids->count; i++) {
        kill(pids->items[i], SIGRTMIN + number);
        kill(pids->items[i], SIGRTMIN + SIGNAL_CONFIRM);
    }
    for (size_t i = 0; i < pids->count; i++) {
        while (is_pending(pids->items[i], SIGRTMIN + SIGNAL_CONFIRM) && clock_now() < end)
            clock_sleep(POLL);
    }
}
#else
void signals_ask(const Pids *pids, int number, double seconds)
{
    (void)pids, (void)number, (void)seconds;
}
#endif
