#include "harness/base/notify.h"

void notify(const Notifier *notifier, NoticeKind kind, const char *format, ...)
{
    va_list args;

    if (!notifier)
        return;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    notifier->notice(notifier->context, kind, text);
}

void notify_step_end(const Notifier *notifier)
{
    notify(notifier, NOTICE_STATUS, "%s", "");
}
