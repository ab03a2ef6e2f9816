/*
 * The requests of docs/protocol.md. Each gets one reply. That may be a fault, and the session then goes on.
 * Every request may be repeated: the client picks a job's id, and a result stays until job.cancel, on disk too.
 */
#include "harness/agent/os/platform.h"

#include "harness/agent/session/session.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "harness/agent/os/facts.h"
#include "harness/agent/os/reap.h"
#include "harness/agent/session/cache.h"
#include "harness/agent/session/job.h"
#include "harness/agent/session/lock.h"

#define MAX_WAIT_MS 10000

typedef struct {
    const SessionOptions *options;
    Lock lock;
    bool ready; /* the lock is held, and the cache is open */
    Buffer input;
    bool input_ended;
    Path job_id; /* of the job that runs, or whose result is in `job` */
    JobHandle job;
} Session;

static volatile sig_atomic_t terminated;

static void on_terminate(int signal_number)
{
    (void)signal_number;
    terminated = 1;
}

static Path result_path(const Session *session, const char *id)
{
    return path_format("%s/jobs/%s", session->options->work, id);
}

static void collect_job(Session *session)
{
    Fault fault;

    /* On a full disk the result is still in memory, for this session. */
    if (job_collect(&session->job) && !message_find(&session->job.result, "fault", NULL))
        file_save_message(result_path(session, session->job_id.text).text, &session->job.result, &fault);
}

/* Waits a moment for the client or the job, and takes in what came. */
static void pump(Session *session)
{
    struct pollfd fds[] = {{STDIN_FILENO, POLLIN, 0},
                           {session->job.supervisor ? session->job.report_fd : -1, POLLIN, 0}};
    char chunk[65536];

    if (poll(fds, 2, 250) <= 0)
        return;
    if (fds[1].revents)
        collect_job(session);
    if (fds[0].revents) {
        ssize_t size = read(STDIN_FILENO, chunk, sizeof chunk);

        if (size > 0)
            buffer_append(&session->input, chunk, (size_t)size);
        else if (size == 0 || (errno != EINTR && errno != EAGAIN))
            session->input_ended = true;
    }
}

static void end_job(Session *session)
{
    if (session->job.supervisor)
        job_interrupt(&session->job);
    while (session->job.supervisor)
        collect_job(session);
    message_clear(&session->job.result);
    session->job_id.text[0] = '\0';
}

static bool handle_hello(Session *session, const Message *request, Message *reply, Fault *fault)
{
    (void)request, (void)fault;
    message_add_int(reply, "protocol", PROTOCOL_VERSION);
    message_add(reply, "version", PGJOUST_VERSION);
    facts_add(reply, session->options->work);
    return true;
}

static bool handle_ping(Session *session, const Message *request, Message *reply, Fault *fault)
{
    (void)session, (void)request, (void)reply, (void)fault;
    return true;
}

static bool refuse(Fault *fault, const char *why, const char *what)
{
    return fault_set_code(fault, FAULT_HOPELESS, "%s \"%.100s\"", why, what);
}

static bool handle_lock(Session *session, const Message *request, Message *reply, Fault *fault)
{
    const SessionOptions *options = session->options;
    LockWait wait = {0};

    if (session->lock.host_fd < 0 &&
        !lock_try(&session->lock, options->lock_file, options->work, message_get(request, "owner", ""),
                  message_get(request, "token", ""), &wait, fault)) {
        if (fault->code != FAULT_DISK_FULL)
            fault->code = FAULT_HOPELESS;
        return false;
    }
    if (session->lock.host_fd < 0) {
        message_add(reply, "holder", wait.holder);
        if (wait.place)
            message_add_int(reply, "place", wait.place);
        return true;
    }
    session->ready = session->ready || (reap_leftovers(options->work, fault) && cache_open(options->work, fault) &&
                                        cache_begin_session(options->work, fault));
    return session->ready;
}

static bool handle_blob_has(Session *session, const Message *request, Message *reply, Fault *fault)
{
    (void)fault;
    message_add_int(reply, "has",
                    file_exists(cache_use(session->options->work, "blobs", message_get(request, "id", "")).text));
    return true;
}

static bool handle_blob_put(Session *session, const Message *request, Message *reply, Fault *fault)
{
    (void)reply;
    return cache_put_blob(session->options->work, request, fault);
}

static bool handle_job_start(Session *session, const Message *request, Message *reply, Fault *fault)
{
    const char *id = message_get(request, "id", ""), *kind = message_get(request, "kind", "");

    (void)reply;
    if (strcmp(id, session->job_id.text) == 0 || file_exists(result_path(session, id).text))
        return true;
    if (session->job.supervisor)
        return fault_set(fault, "job %s is still running", session->job_id.text);
    if (!cache_check_folder(session->options->work, fault) || !lock_check(&session->lock, fault))
        return false;
    for (JobKind i = 0; i < N_JOB_KINDS; i++) {
        if (strcmp(kind, job_specs[i].name) != 0)
            continue;
        end_job(session);
        if (!job_launch(&session->job, i, session->options->work, request, fault))
            return false;
        session->job_id = path_format("%s", id);
        return true;
    }
    return refuse(fault, "unknown kind of job", kind);
}

static bool handle_job_signal(Session *session, const Message *request, Message *reply, Fault *fault)
{
    (void)reply;
    return job_signal(session->options->work, message_get(request, "note", ""), fault);
}

/* The client's clock may differ from the host's. */
static void add_age(Message *result)
{
    long long ended_at = message_get_int(result, "ended_at", 0);

    if (ended_at)
        message_add_int(result, "age", (long long)time(NULL) - ended_at);
}

static bool handle_job_wait(Session *session, const Message *request, Message *reply, Fault *fault)
{
    const char *id = message_get(request, "id", ""), *seen = message_get(request, "note", NULL);
    long long wait_ms = message_get_int(request, "wait_ms", 0);
    double end = clock_now() + (double)(wait_ms < MAX_WAIT_MS ? wait_ms : MAX_WAIT_MS) / 1000;

    (void)fault;
    if (strcmp(id, session->job_id.text) != 0) {
        bool kept = file_load_message(result_path(session, id).text, reply);

        message_add(reply, "state", kept ? "done" : "unknown");
        add_age(reply);
        return true;
    }
    while (session->job.supervisor && !session->input_ended && !session->input.size && !terminated &&
           clock_now() < end && (!seen || strcmp(seen, session->job.note.text) == 0))
        pump(session);
    message_add(reply, "state", session->job.supervisor ? "running" : "done");
    if (session->job.supervisor)
        message_add(reply, "note", session->job.note.text);
    else
        message_add_all(reply, &session->job.result);
    add_age(reply);
    /* A fault is told once, so that the same job can be started again. */
    if (message_find(reply, "fault", NULL))
        end_job(session);
    return true;
}

static bool handle_job_cancel(Session *session, const Message *request, Message *reply, Fault *fault)
{
    const char *id = message_get(request, "id", "");

    (void)reply;
    if (strcmp(id, session->job_id.text) == 0)
        end_job(session);
    return folder_remove(result_path(session, id).text, fault);
}

static bool dispatch(Session *session, const Message *request, Message *reply, Fault *fault)
{
    static const struct {
        const char *op;
        bool (*handle)(Session *, const Message *, Message *, Fault *);
        bool works; /* needs the lock, and an id */
    } handlers[] = {
        {"hello", handle_hello, false},
        {"ping", handle_ping, false},
        {"lock", handle_lock, false},
        {"blob.has", handle_blob_has, true},
        {"blob.put", handle_blob_put, true},
        {"job.start", handle_job_start, true},
        {"job.wait", handle_job_wait, true},
        {"job.cancel", handle_job_cancel, true},
        {"job.signal", handle_job_signal, true},
    };
    const char *op = message_get(request, "op", "");

    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
        if (strcmp(op, handlers[i].op) != 0)
            continue;
        if (handlers[i].works && !session->ready)
            return refuse(fault, "the host's lock is needed for", op);
        if (handlers[i].works && !protocol_is_id(message_get(request, "id", NULL)))
            return refuse(fault, "a valid id is needed for", op);
        return handlers[i].handle(session, request, reply, fault);
    }
    return refuse(fault, "unknown request", op);
}

/* In pieces that cannot block: on a stalled link the agent must still notice SIGTERM and its idle limit. */
static bool send_bytes(const Session *session, const char *data, size_t size)
{
    for (double last = clock_now(); size && !terminated && clock_now() < last + session->options->idle_seconds;) {
        if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 250) <= 0)
            continue;
        ssize_t sent = write(STDOUT_FILENO, data, size < 512 ? size : 512);

        if (sent < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        data += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
        last = clock_now();
    }
    return size == 0;
}

static bool answer(Session *session, const Message *request)
{
    Message reply = {0};
    Buffer frame = {0};
    Fault fault;

    if (!dispatch(session, request, &reply, &fault)) {
        message_clear(&reply);
        message_add_fault(&reply, &fault);
    }
    message_encode(&reply, &frame);
    bool sent = send_bytes(session, frame.data, frame.size);

    message_clear(&reply);
    buffer_clear(&frame);
    return sent;
}

static bool converse(Session *session, Fault *fault)
{
    for (double last_heard = clock_now(); !terminated;) {
        Message request = {0};
        FrameStatus status = message_decode(&session->input, &request, fault);
        size_t had = session->input.size;

        if (status == FRAME_BAD)
            return false;
        if (status == FRAME_OK) {
            bool sent = answer(session, &request);

            message_clear(&request);
            if (!sent)
                return true;
        } else if (session->input_ended) {
            return true;
        } else {
            pump(session);
        }
        if (status == FRAME_OK || session->input.size > had)
            last_heard = clock_now();
        else if (clock_now() > last_heard + session->options->idle_seconds)
            return fault_set(fault, "the client has been silent for %.0f seconds", session->options->idle_seconds);
    }
    return true;
}

bool session_run(const SessionOptions *options, Fault *fault)
{
    Session session = {.options = options, .lock = LOCK_NOT_HELD};
    struct sigaction action = {.sa_handler = on_terminate};
    Path greeting = path_format("\n" PROTOCOL_GREETING "%d\n", PROTOCOL_VERSION);

    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    reap_adopt_orphans();

    bool ok = !send_bytes(&session, greeting.text, strlen(greeting.text)) || converse(&session, fault);

    end_job(&session);
    if (session.ready)
        cache_keep_claim(options->work);
    buffer_clear(&session.input);
    return ok;
}
