#include "harness/agent/session/errand.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"
#include "harness/agent/os/sandbox.h"
#include "harness/agent/session/deadline.h"

/* A database with 100,000 tables has fewer. */
#define MOST_NAMES 1000000

/* The copy inside times each of its steps, and should be the first to say that one has hung. */
#define PATIENCE_FOR_IDLING 2
#define MOST_STEPS 8

#define END_SECONDS 30

typedef struct {
    Job *job;
    Door *door;
    Message *last;
    Buffer unread;
} Errand;

static ErrandEnd fail(Fault *fault, const char *why)
{
    fault_set(fault, "%s", why);
    return ERRAND_FAILED;
}

static ErrandEnd take_messages(Errand *errand, Fault *fault)
{
    ErrandEnd end = ERRAND_DONE;

    for (Message message = {0}; end == ERRAND_DONE && !errand->last->count; message_clear(&message)) {
        FrameStatus status = message_decode(&errand->unread, &message, fault);

        if (status != FRAME_OK)
            return status == FRAME_BAD ? ERRAND_FAILED : ERRAND_DONE;
        if (message_find(&message, "done", NULL))
            message_add_all(errand->last, &message);
        else if (message_find(&message, "note", NULL))
            job_note(errand->job, path_format("%.80s", message_get(&message, "note", "")).text);
        else if (!door_take(errand->door, &message, fault))
            end = errand->door->refused ? ERRAND_FAILED : ERRAND_HOST_FAULT;
    }
    return end;
}

static ErrandEnd read_stream(Errand *errand, int fd, const char *log, Fault *fault)
{
    static char chunk[65536];
    Deadline deadline = deadline_start(errand->job, NULL);
    ErrandEnd end = ERRAND_DONE;

    deadline.timeout *= PATIENCE_FOR_IDLING;
    deadline.limit *= MOST_STEPS;
    while (end == ERRAND_DONE && !errand->last->count) {
        if (deadline_has_passed(&deadline))
            return fail(fault, path_format("it %s", deadline.how.text).text);
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)(1000 * deadline.pause)) <= 0)
            continue;
        ssize_t size = read(fd, chunk, sizeof chunk);

        if (size <= 0) {
            Path said = file_last_line(log);

            return fail(fault, said.text[0] ? said.text : "its sandbox ended too soon");
        }
        deadline.worked = clock_now();
        buffer_append(&errand->unread, chunk, (size_t)size);
        end = take_messages(errand, fault);
    }
    return end;
}

ErrandEnd errand_run(Job *job, const Confinement *sandbox, const char *name, const char *argument, Door *door,
                     Message *last, Fault *fault)
{
    Path log = path_format("%s/tmp/errand.log", job->work);
    Errand errand = {.job = job, .door = door, .last = last};
    int stream[2];

    if (!folder_remove(log.text, fault) || !folder_make_empty(door->folder, fault))
        return ERRAND_HOST_FAULT;
    if (!process_pipe(stream)) {
        fault_errno(fault, "could not make a pipe");
        return ERRAND_HOST_FAULT;
    }
    pid_t pid = process_start(
        sandbox, &(Command){.argv = ARGV(SANDBOX_AGENT, name, argument), .err = log.text, .pipe = stream[1]});

    close(stream[1]);
    ErrandEnd end = read_stream(&errand, stream[0], log.text, fault);

    close(stream[0]);
    process_finish(pid, end == ERRAND_DONE ? END_SECONDS : 0);
    buffer_clear(&errand.unread);
    if (!door_close(door, end == ERRAND_DONE ? fault : &(Fault){0}) && end == ERRAND_DONE)
        end = door->refused ? ERRAND_FAILED : ERRAND_HOST_FAULT;
    if (end == ERRAND_DONE && message_find(last, "fault", NULL))
        end = fail(fault, message_get(last, "fault", ""));
    return end;
}

int errand_end(bool ok, const Message *result, const Fault *fault)
{
    Message last = {0};

    message_add(&last, "done", "1");
    message_add(&last, "fault", ok ? NULL : fault->text);
    message_add_all(&last, result);
    bool sent = file_write_message(STDOUT_FILENO, &last);

    message_clear(&last);
    return sent ? 0 : 1;
}

Door errand_door(const Job *job, const char *folder)
{
    return (Door){.folder = folder, .most_bytes = job->limits.disk, .most_names = MOST_NAMES};
}

ErrandEnd errand_fetch(Job *job, const char *from, const char *to, Fault *fault)
{
    if (!job->options.sandboxed)
        return file_rename(from, to, fault) ? ERRAND_DONE : ERRAND_HOST_FAULT;
    Confinement sandbox = job_confinement(job, 0);
    Door door = errand_door(job, to);
    Message last = {0};

    sandbox_show(&sandbox, from);
    ErrandEnd end = errand_run(job, &sandbox, "send", from, &door, &last, fault);

    sandbox_clear(&sandbox);
    message_clear(&last);
    return end;
}

int errand_send_main(char **argv)
{
    Fault fault = {.text = "no folder was named"};

    return errand_end(argv[0] && door_send(argv[0], STDOUT_FILENO, &fault), &(Message){0}, &fault);
}
