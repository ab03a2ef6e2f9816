#include "harness/agent/os/doing.h"

#include <stdlib.h>
#ifdef PLATFORM_LINUX
#include <sys/syscall.h>
#endif

#include "harness/agent/os/pids.h"

#define ARGUMENTS 4

/* Newer processors lack the older calls, and older kernels the newer ones. */
static Doing doing_in_call(long call, const unsigned long long *arguments)
{
    switch (call) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
#ifdef PLATFORM_LINUX
    case SYS_epoll_pwait:
        /* The last argument is the timeout. */
        return (int)arguments[3] < 0 ? DOING_NOTHING : DOING_SLEEP;
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        /* Up to release 15, pg_usleep() selects among no descriptors. */
        return arguments[0] ? DOING_NOTHING : DOING_SLEEP;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall: /* a sleep that goes on after a stop */
        return DOING_SLEEP;
    case SYS_futex:
#ifdef SYS_semop
    case SYS_semop:
    case SYS_semtimedop:
#endif
        return DOING_LWLOCK;
#endif
#ifdef SYS_io_uring_enter
    case SYS_io_uring_enter:
        return DOING_DISK;
#endif
    default:
        (void)arguments;
        return DOING_NOTHING;
    }
}

Doing process_doing(pid_t pid)
{
    char state = process_state(pid, NULL), text[160], *next;
    unsigned long long arguments[ARGUMENTS];

    if (state != 'S')
        return state == 'R' ? DOING_COMPUTE : state == 'D' ? DOING_DISK : DOING_NOTHING;
    /* The file has the word "running", or the call's number and its arguments. */
    process_read(pid, "syscall", text, sizeof text);
    if (!text[0])
        return process_state(pid, NULL) == 'S' ? DOING_UNKNOWN : DOING_NOTHING;
    if (text[0] == 'r')
        return DOING_COMPUTE;
    long call = strtol(text, &next, 10);

    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = strtoull(next, &next, 16);
    return doing_in_call(call, arguments);
}
