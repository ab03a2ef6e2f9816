#include "harness/agent/measure/parallel.h"

#include <unistd.h>

#define POLL_SECONDS 0.01

static Path result_path(const Side *sides, size_t number)
{
    return path_format("%s/tmp/side-%zu.result", sides->job->work, number);
}

static _Noreturn void play_and_exit(Side *sides, size_t number, bool (*play)(Side *, void *, Fault *), void *context)
{
    Message message = {0};
    Fault fault;

    if (play(&sides[number], context, &fault))
        record_encode(&SideResult_spec, sides[number].result, &message);
    else
        message_add_fault(&message, &fault);
    _exit(!file_save_message(result_path(sides, number).text, &message, &fault));
}

static bool fetch_result(Side *sides, size_t number, int status, Fault *fault)
{
    Message message = {0};
    bool ok = (status == 0 && file_load_message(result_path(sides, number).text, &message)) ||
              fault_set(fault, "the process of a side left no result");

    *sides[number].result = (SideResult){0};
    ok = ok && !message_get_fault(&message, fault) &&
         record_decode(&SideResult_spec, &message, sides[number].result, sides->job->pool, fault);
    message_clear(&message);
    return ok;
}

/* After a fault, the job's supervisor ends the children that are left. */
bool parallel_play(Side *sides, size_t count, size_t at_once, bool (*play)(Side *side, void *context, Fault *fault),
                   void *context, Fault *fault)
{
    pid_t children[PROTOCOL_MAX_SIDES] = {0};

    for (size_t started = 0, ended = 0; ended < count; clock_sleep(POLL_SECONDS)) {
        for (; started < count && started - ended < at_once; started++) {
            children[started] = fork();
            if (children[started] == 0)
                play_and_exit(sides, started, play, context);
            if (children[started] < 0)
                return fault_errno(fault, "could not start a process for a side");
        }
        for (size_t i = 0; i < started; i++) {
            int status = children[i] ? process_wait(children[i], 0) : PROCESS_RUNNING;

            if (status == PROCESS_RUNNING)
                continue;
            if (!fetch_result(sides, i, status, fault))
                return false;
            children[i] = 0;
            ended++;
        }
    }
    return true;
}
