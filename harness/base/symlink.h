/* Resolving symbolic links. */
#pragma once

/* An absolute path without symbolic links, also to a file that is not there. It does not follow those in /proc. */
char *symlink_follow(const char *path);
