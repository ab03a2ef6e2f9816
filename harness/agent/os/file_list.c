#include "harness/agent/os/file_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/os/sha256.h"

#define MAX_LIST ((size_t)1 << 30)

/* A saved list ends with this, so that one that was cut short is not taken for a shorter list. */
static const char last_line[] = "\nend of list\n";

typedef struct {
    char text[80];
} State;

void file_list_add(FileList *list, const char *name, const char *state)
{
    buffer_append(&list->text, name, strlen(name) + 1);
    buffer_append(&list->text, state, strlen(state) + 1);
    list->count++;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const ListedFile *)a)->name, ((const ListedFile *)b)->name);
}

void file_list_finish(FileList *list)
{
    const char *next = list->text.data;

    list->files = checked_realloc(list->files, list->count * sizeof(ListedFile));
    for (size_t i = 0; i < list->count; i++) {
        list->files[i] = (ListedFile){next, next + strlen(next) + 1};
        next = list->files[i].state + strlen(list->files[i].state) + 1;
    }
    qsort(list->files, list->count, sizeof(ListedFile), by_name);
}

void file_list_clear(FileList *list)
{
    buffer_clear(&list->text);
    free(list->files);
    *list = (FileList){0};
}

const char *file_list_find(const FileList *list, const char *name)
{
    const ListedFile *found =
        list->count ? bsearch(&(ListedFile){name, NULL}, list->files, list->count, sizeof(ListedFile), by_name) : NULL;

    return found ? found->state : NULL;
}

static bool read_state(const char *path, const struct stat *status, FileState kind, State *state, Fault *fault)
{
    Digest digest;

    if (kind == FILE_STATE_STATUS)
        snprintf(state->text, sizeof state->text, "%lld %lld.%ld", (long long)status->st_size,
                 (long long)status->st_mtim.tv_sec, (long)status->st_mtim.tv_nsec);
    else if (sha256_file(path, &digest, fault))
        snprintf(state->text, sizeof state->text, "%c%s", status->st_mode & S_IXUSR ? 'x' : '-', digest.hex);
    else
        return false;
    return true;
}

bool file_has_state(const char *path, FileState kind, const char *state)
{
    struct stat status;
    State found;
    Fault fault;

    return lstat(path, &status) == 0 && read_state(path, &status, kind, &found, &fault) &&
           strcmp(found.text, state) == 0;
}

typedef struct {
    FileList *list;
    FileState kind;
} Scan;

static bool add_entry(const Entry *entry, void *context, Fault *fault)
{
    Scan *scan = context;
    State state;

    if (S_ISDIR(entry->stat.st_mode) || text_starts_with(entry->name, FILE_LIST_NAME))
        return true;
    if (!read_state(entry->path, &entry->stat, scan->kind, &state, fault))
        return false;
    file_list_add(scan->list, entry->name, state.text);
    if (time_is_after(entry->stat.st_mtim, scan->list->newest))
        scan->list->newest = entry->stat.st_mtim;
    return true;
}

bool file_list_scan(const char *folder, FileState kind, FileList *list, Fault *fault)
{
    bool ok = folder_walk(folder, add_entry, &(Scan){list, kind}, fault);

    file_list_finish(list);
    return ok;
}

bool file_list_equal(const FileList *a, const FileList *b)
{
    bool equal = a->count == b->count;

    for (size_t i = 0; equal && i < a->count; i++)
        equal = strcmp(a->files[i].name, b->files[i].name) == 0 && strcmp(a->files[i].state, b->files[i].state) == 0;
    return equal;
}

bool file_list_save(const FileList *list, const char *path, Fault *fault)
{
    Buffer text = {0};

    buffer_append(&text, list->text.data, list->text.size);
    buffer_append(&text, last_line, strlen(last_line));
    bool ok = file_replace(path, text.data, text.size, fault);

    buffer_clear(&text);
    return ok;
}

bool file_list_load(const char *path, FileList *list)
{
    Buffer *text = &list->text;
    size_t strings = 0;

    if (!file_read(path, MAX_LIST, text) || text->size < strlen(last_line) ||
        strcmp(text->data + text->size - strlen(last_line), last_line) != 0) {
        file_list_clear(list);
        return false;
    }
    text->size -= strlen(last_line);
    for (size_t at = 0; at < text->size; at += strlen(text->data + at) + 1)
        strings++;
    list->count = strings / 2;
    file_list_finish(list);
    return true;
}

bool file_list_record(const char *folder, FileState kind, Fault *fault)
{
    FileList list = {0};
    bool ok = file_list_scan(folder, kind, &list, fault) && file_list_save(&list, JOIN(folder, FILE_LIST_NAME), fault);

    file_list_clear(&list);
    return ok;
}

bool file_list_verify(const char *folder)
{
    FileList list = {0};
    bool whole = file_list_load(JOIN(folder, FILE_LIST_NAME), &list);

    for (size_t i = 0; whole && i < list.count; i++)
        whole = file_has_state(JOIN(folder, list.files[i].name), FILE_STATE_STATUS, list.files[i].state);
    file_list_clear(&list);
    return whole;
}
