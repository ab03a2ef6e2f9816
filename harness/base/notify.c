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
