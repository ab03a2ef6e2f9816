/* What a sandbox uses, as its process 1 can see it. Needs Linux. */
#pragma once

#include <stdbool.h>

typedef struct {
    long long memory, disk; /* bytes */
    bool hidden;            /* a process or a folder is kept from view, which no honest program needs */
} SandboxUse;

/* `lent` has the folders and logs that it may write to, until a NULL. */
SandboxUse sandbox_use(const char *const *lent);
