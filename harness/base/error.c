#include "harness/base/error.h"

#include "harness/base/text.h"
#include "harness/base/units.h"

static atomic_bool interrupted;
static GMutex deadline_lock; /* guards each token's deadline, and its counts of threads */

static _Thread_local struct {
    CancelToken *token;
    Activity activity;
    double since, waited;
} this_thread;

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
    return error_set(error, ERROR_INPUT, "%s%s%s", or_empty(origin), origin ? ": " : "", text);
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

CancelToken *cancel_current(void)
{
    return this_thread.token;
}

void cancel_follow(CancelToken *token)
{
    cancel_set_activity(ACTIVITY_NONE);
    this_thread.token = token;
}

static bool is_paused(const CancelToken *token)
{
    return token->waiting > 0 && token->working == 0;
}

static void count_activity(CancelToken *token, Activity from, Activity to, double now)
{
    if (is_paused(token) && token->deadline > 0)
        token->deadline += now - token->paused_at;
    token->waiting += (to == ACTIVITY_WAITING) - (from == ACTIVITY_WAITING);
    token->working += (to == ACTIVITY_WORKING) - (from == ACTIVITY_WORKING);
    token->paused_at = now;
}

void cancel_set_activity(Activity activity)
{
    if (activity == this_thread.activity)
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&deadline_lock);
    double now = clock_seconds();

    for (CancelToken *token = this_thread.token; token; token = token->parent)
        count_activity(token, this_thread.activity, activity, now);
    if (this_thread.activity == ACTIVITY_WAITING)
        this_thread.waited += now - this_thread.since;
    this_thread.activity = activity;
    this_thread.since = now;
}

double cancel_waited_seconds(void)
{
    return this_thread.waited;
}

static bool is_overdue(const CancelToken *token)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&deadline_lock);

    return token->deadline > 0 && (is_paused(token) ? token->paused_at : clock_seconds()) >= token->deadline;
}

bool interrupt_check(GError **error)
{
    bool stop = interrupted;

    for (const CancelToken *token = this_thread.token; token && !stop; token = token->parent)
        stop = token->cancelled || is_overdue(token);
    return !stop || error_set(error, ERROR_INTERRUPTED, "interrupted");
}

bool interrupt_sleep(double seconds, GError **error)
{
    for (double end = clock_seconds() + seconds, left = seconds; left > 0 && interrupt_check(NULL);
         left = end - clock_seconds())
        g_usleep((gulong)(MIN(left, 0.1) * G_USEC_PER_SEC));
    return interrupt_check(error);
}
