/*
 * Sandboxes, made by bubblewrap. A program in one has the system's programs and libraries, an empty /tmp, and the
 * folders that are added here. It has no network, sees no other process, and is limited by sandbox_init.h.
 *
 * A folder that is lent may afterwards hold anything. The agent touches it only through beneath.h, and takes files out
 * of it only through door.h.
 */
#pragma once

#include "harness/agent/os/process.h"

/* Where a sandbox has the agent's own program. */
#define SANDBOX_AGENT "/pgjoust-agent"

typedef struct {
    long long memory, disk; /* bytes */
    long long processes;
} SandboxLimits;

/* Writes what every sandbox needs into the work folder, unless that is there. */
bool sandbox_prepare(const char *work, Fault *fault);

Confinement sandbox_new(const char *work, SandboxLimits limits);
void sandbox_clear(Confinement *sandbox);

/*
 * The program finds the file or folder at `place`, if it exists when the program starts. Only one that is lent may be
 * written to. Both leave a confinement alone that is no sandbox.
 */
void sandbox_show_at(Confinement *sandbox, const char *path, const char *place);
void sandbox_lend_at(Confinement *sandbox, const char *path, const char *place);

/* A link at `place`, which shows nothing that is not shown already. */
void sandbox_alias(Confinement *sandbox, const char *path, const char *place);

/* As the first two, at the path itself. */
void sandbox_show(Confinement *sandbox, const char *path);
void sandbox_lend(Confinement *sandbox, const char *path);
