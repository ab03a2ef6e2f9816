/* What a reader of a result needs to know of its machine. A fact that the system does not tell is left out. */
#pragma once

#include "harness/protocol/message.h"

/* The hardware threads that this process, and so the server, may use; no more than a cgroup's quota pays for. */
int facts_threads(void);

void facts_add(Message *message, const char *work);
