#include "harness/base/error.h"

#include "harness/base/units.h"

static atomic_bool interrupted;
static _Thread_local const CancelToken *thread_token;

static GQuark domain(void)
{
    return g_quark_from_static_string("pgjoust");
}

bool error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(domain(), (int)code, format, args));
    va_end(args);
    return false;
}

bool error_at(GError **error, const char *origin, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    return error_set(error, ERROR_INPUT, "%s%s%s", origin ? origin : "", origin ? ": " : "", text);
}

bool error_append(GError **error, const char *format, ...)
{
    va_list args;

    if (!error || !*error)
        return false;
    va_start(args, format);
    g_autofree char *more = g_strdup_vprintf(format, args), *old = (*error)->message;

    va_end(args);
    (*error)->message = g_strconcat(old, more, NULL);
    return false;
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, domain(), (int)code);
}

void interrupt_request(void)
{
    interrupted = true;
}

const CancelToken *cancel_current(void)
{
    return thread_token;
}

void cancel_follow(const CancelToken *token)
{
    thread_token = token;
}

bool interrupt_check(GError **error)
{
    bool stop = interrupted;

    for (const CancelToken *token = thread_token; token && !stop; token = token->parent)
        stop = token->cancelled || (token->deadline > 0 && clock_seconds() >= token->deadline);
    return !stop || error_set(error, ERROR_INTERRUPTED, "interrupted");
}

bool interrupt_sleep(double seconds, GError **error)
{
    for (double end = clock_seconds() + seconds, left = seconds; left > 0 && interrupt_check(NULL);
         left = end - clock_seconds())
        g_usleep((gulong)(MIN(left, 0.1) * G_USEC_PER_SEC));
    return interrupt_check(error);
}
