/* Standard error: a progress bar on a terminal, plain lines and reminders of long steps in a log, and errors. */
#pragma once

#include "harness/base/error.h"
#include "harness/base/notify.h"

const Notifier *terminal_notifier(void);

/* Takes the bar off the screen and ends the reminders, before anything else is printed. No other thread may be at work.
 */
void terminal_clear(void);

void terminal_error(const GError *error);
