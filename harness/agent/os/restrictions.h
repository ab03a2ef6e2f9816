/* What a container or a login manager imposes on this process. `root` is "" for the real /proc, /sys and /etc. */
#pragma once

#include <stdbool.h>

/* The least limit of this process's cgroup and those above it, in version 1 or 2; 0 if there is none. */
double restrictions_cpus(const char *root);
double restrictions_memory_bytes(const char *root);

/* Whether systemd-logind deletes this user's shared memory when the user's last session ends. */
bool restrictions_remove_ipc(const char *root, long uid, const char *user);
