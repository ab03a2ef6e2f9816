#include "harness/client/stream.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

/* Sets the error for a child that has exited. Its standard error decides whether that is worth a retry. */
static bool explain_end(Stream *stream, GError **error)
{
    child_stop(stream->child, 2);
    g_autofree char *said = g_strstrip(text_printable(child_errors(stream->child)));
    g_autofree char *last = g_strchomp(text_last_lines(said, 3));
    const char *own = strstr(said, PROTOCOL_ERROR);

    if (own) {
        bool full = strstr(own, "No space left") || strstr(own, "uota exceeded");

        return error_set(error, stream->link.version || full ? ERROR_TRANSIENT : ERROR_FAILED, "%s",
                         own + strlen(PROTOCOL_ERROR));
    }
    for (const Refusal *refusal = stream->refusals; refusal && refusal->sign; refusal++) {
        if (strstr(said, refusal->sign))
            return error_set(error, ERROR_FAILED, "%s\n%s\nhint: %s", refusal->message, last, refusal->hint);
    }
    return error_set(error, ERROR_TRANSIENT, "%s%s%s",
                     stream->link.version ? "the link to the agent was lost" : "could not reach the agent",
                     *last ? "\n" : "", last);
}

bool stream_send(Stream *stream, const void *data, gsize size, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char rest[4096];

    if (child_write(stream->child, data, size, stream->options.host->stall, &cause)) {
        stream->last_heard = clock_seconds();
        return true;
    }
    if (error_is(cause, ERROR_TRANSIENT) && child_read(stream->child, rest, sizeof rest) != 0)
        return explain_end(stream, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool stream_receive(Stream *stream, double timeout, GError **error)
{
    char chunk[65536];
    gssize size = child_read(stream->child, chunk, sizeof chunk);

    if (size > 0) {
        buffer_append(&stream->input, chunk, (size_t)size);
        stream->last_heard = clock_seconds();
    }
    if (!interrupt_check(error))
        return false;
    if (size < 0)
        return explain_end(stream, error);
    return clock_seconds() < stream->last_heard + timeout ||
           error_set(error, ERROR_TRANSIENT, "no answer for %s", format_duration(timeout).text);
}

static bool exchange(Link *link, const Buffer *frame, Message *reply, GError **error)
{
    Stream *stream = (Stream *)link;
    FrameStatus status;
    Fault fault;

    if (!stream_send(stream, frame->data, frame->size, error))
        return false;
    while ((status = message_decode(&stream->input, reply, &fault)) == FRAME_INCOMPLETE) {
        if (!stream_receive(stream, stream->options.host->stall, error))
            return false;
    }
    return status == FRAME_OK || error_set(error, ERROR_TRANSIENT, "%s", fault.text);
}

static void close_stream(Link *link, bool broken)
{
    Stream *stream = (Stream *)link;

    child_stop(stream->child, broken ? 0.2 : LINK_GRACE_SECONDS);
    child_free(stream->child);
    buffer_clear(&stream->input);
    g_free(stream);
}

Stream *stream_start(const ClientOptions *options, GPtrArray *argv, const Refusal *refusals, GError **error)
{
    g_ptr_array_add(argv, NULL);
    Child *child = child_start((const char *const *)argv->pdata, error);
    Stream stream = {.link = {exchange, close_stream, 0},
                     .options = *options,
                     .refusals = refusals,
                     .child = child,
                     .last_heard = clock_seconds()};

    return child ? g_memdup2(&stream, sizeof stream) : NULL;
}

Link *stream_finish_opening(Stream *stream, bool ok, GError **error)
{
    FrameStatus status = FRAME_BAD;
    Fault fault;

    while (ok && (status = protocol_read_greeting(&stream->input, &stream->link.version, &fault)) == FRAME_INCOMPLETE)
        ok = stream_receive(stream, stream->options.host->stall, error);
    if (ok && status == FRAME_OK)
        return &stream->link;
    if (ok)
        error_set(error, ERROR_FAILED, "%s", fault.text);
    if (stream)
        close_stream(&stream->link, true);
    return NULL;
}
