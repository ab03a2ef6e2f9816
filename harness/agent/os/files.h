/* Files and folders that the agent has made itself. beneath.h is for those that a sandbox has written to. */
#pragma once

#include "harness/agent/os/platform.h"

#include <sys/stat.h>

#include "harness/protocol/message.h"

/*
 * Passed by value, so nothing needs freeing. One that does not fit is empty, and so names no file, as the system would
 * refuse it too. It is no place for a user's flags or variables: see words_add_format().
 */
typedef struct {
    char text[4096];
} Path;

Path path_format(const char *format, ...) PRINTF_LIKE(1);

/* folder/name as a string that lives until the end of the statement. */
#define JOIN(folder, name) (path_format("%s/%s", (folder), (name)).text)

/* All before the last slash. */
Path path_parent(const char *path);

/* All after the last slash. */
const char *path_name(const char *path);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

bool file_exists(const char *path);

bool file_write_all(int fd, const void *data, size_t size);
bool file_write_message(int fd, const Message *message);
bool file_write(const char *path, const void *data, size_t size, Fault *fault);

/* Appends the file's last `limit` bytes at most. Returns false if it cannot be read. */
bool file_read(const char *path, size_t limit, Buffer *out);

/* The same from a descriptor, which it closes. That may be -1. */
bool file_read_open(int fd, size_t limit, Buffer *out);

/* The first line, or the last that has text, without its newline; empty if there is none. */
Path file_first_line(const char *path);
Path file_last_line(const char *path);

/* The file appears whole or not at all, and other links to the old one keep its contents. */
bool file_replace(const char *path, const void *data, size_t size, Fault *fault);
bool file_save_message(const char *path, const Message *message, Fault *fault);
bool file_load_message(const char *path, Message *message);

/* Replaces `to` by a new file with the mode of `from`, and its time or the present one. */
bool file_copy(const char *from, const char *to, bool keep_time, Fault *fault);
bool file_equal(const char *a, const char *b);
bool file_rename(const char *from, const char *to, Fault *fault);
bool time_is_after(struct timespec a, struct timespec b);

/* Writes an empty file whose time is after that of everything written before, and before that of all that follows. */
bool file_mark_time(const char *path, struct timespec *time, Fault *fault);

/* Makes a folder and its parents, for the owner alone. */
bool folder_make(const char *path, Fault *fault);

/* Megabytes that this user may still write there. */
long long folder_free_mb(const char *path);

typedef struct {
    const char *path; /* root/name */
    const char *name; /* relative to the root */
    struct stat stat;
} Entry;

typedef bool (*Visitor)(const Entry *entry, void *context, Fault *fault);

/* Visits everything below root, in name order, a folder before its contents. A visitor may remove its entry. */
bool folder_walk(const char *root, Visitor visit, void *context, Fault *fault);

/* The same, one level deep. */
bool folder_list(const char *root, Visitor visit, void *context, Fault *fault);

/* Lays the tree `from` over `to`, by hard links, or by copies where there can be none. */
bool folder_link(const char *from, const char *to, Fault *fault);

/* Makes a symbolic link. */
bool folder_alias(const char *folder, const char *alias, Fault *fault);
