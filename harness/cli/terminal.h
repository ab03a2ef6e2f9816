/* Standard error: a progress bar on a terminal, plain lines in a log, and errors. */
#pragma once

#include "harness/base/error.h"
#include "harness/base/notify.h"

const Notifier *terminal_notifier(void);

/* Takes the bar off the screen, before anything else is printed. */
void terminal_clear(void);

void terminal_error(const GError *error);
