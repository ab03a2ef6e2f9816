/*
 * A list of the files below a folder, each with a short text that changes when the file does. The cache keeps one with
 * each of its entries, to notice damage. A build compares two of them, to learn which source files have changed.
 */
#pragma once

#include "harness/agent/os/files.h"

typedef struct {
    const char *name; /* relative to the folder */
    const char *state;
} ListedFile;

/* Start from {0}. */
typedef struct {
    Buffer text;       /* each name and each state, with its NUL */
    ListedFile *files; /* sorted by name; they point into the text */
    size_t count;
    struct timespec newest; /* after file_list_scan(), the latest time at which a file was written */
} FileList;

typedef enum {
    FILE_STATE_STATUS,  /* its size and time, which is quick */
    FILE_STATE_CONTENT, /* whether it is executable, and its SHA-256 */
} FileState;

/* The name under which a folder keeps its own list. No scan includes it. */
#define FILE_LIST_NAME "pgjoust-files"

/* Call file_list_finish() after the last one. */
void file_list_add(FileList *list, const char *name, const char *state);
void file_list_finish(FileList *list);
void file_list_clear(FileList *list);

/* The file's state, or NULL if it is not listed. */
const char *file_list_find(const FileList *list, const char *name);

bool file_list_scan(const char *folder, FileState kind, FileList *list, Fault *fault);
bool file_list_equal(const FileList *a, const FileList *b);
bool file_has_state(const char *path, FileState kind, const char *state);

bool file_list_save(const FileList *list, const char *path, Fault *fault);

/* False if the file is missing or cut short. */
bool file_list_load(const char *path, FileList *list);

/* Gives a folder a list of its own files. */
bool file_list_record(const char *folder, FileState kind, Fault *fault);

/* Whether the folder has such a list, by FILE_STATE_STATUS, and every file in it is as it was. */
bool file_list_verify(const char *folder);
