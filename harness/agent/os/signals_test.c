#include "harness/agent/os/signals.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ASKS 3000
#define STACK_SIZE ((size_t)1 << 18)

static atomic_int *handled;

static void on_signal(int signal)
{
    if (signal == SIGRTMIN)
        ++*handled;
}

/* The handler's stack has no pages, so that the kernel takes long between taking a signal and starting its handler. */
static void answer_slowly(void)
{
    stack_t stack = {.ss_sp = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                     .ss_size = STACK_SIZE};

    sigaltstack(&stack, NULL);
    while (getppid() != 1)
        madvise(stack.ss_sp, STACK_SIZE, MADV_DONTNEED);
    _exit(0);
}

static void test_the_handler_has_run_when_the_wait_ends(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    int early = 0;

    handled = mmap(NULL, sizeof *handled, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigfillset(&action.sa_mask);
    sigaction(SIGRTMIN, &action, NULL);
    sigaction(SIGRTMIN + SIGNAL_CONFIRM, &action, NULL);
    pid_t child = fork();

    if (child == 0)
        answer_slowly();
    for (int asked = 1; asked <= ASKS; asked++) {
        signals_ask(&(Pids){.items = &child, .count = 1}, 0, 60);
        early += *handled != asked;
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    g_assert_cmpint(early, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/signals/the-handler-has-run-when-the-wait-ends", test_the_handler_has_run_when_the_wait_ends);
    return g_test_run();
}
