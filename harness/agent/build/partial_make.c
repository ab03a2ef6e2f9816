#include "harness/agent/build/partial_make.h"

#include <string.h>
#include <unistd.h>

#define MAX_TEXT ((size_t)16 << 20)
#define OWN_FOLDER "$(srcdir)/"

static void add_name(Buffer *names, const char *path, size_t length)
{
    const char *name = path + length;

    while (name > path && name[-1] != '/')
        name--;
    buffer_append(names, name, (size_t)(path + length - name));
    buffer_append(names, "\n", 1);
}

static void add_paths(Buffer *names, const char *text)
{
    for (const char *end = text; (end = strstr(end, ".c"));) {
        const char *start = end;

        end += strlen(".c");
        if (!strchr(" \t\n:;)'\"", *end))
            continue;
        while (start > text && !strchr(" \t\n", start[-1]))
            start--;
        if (text_starts_with(start, OWN_FOLDER))
            start += strlen(OWN_FOLDER);
        if (memchr(start, '/', (size_t)(end - start)))
            add_name(names, start, (size_t)(end - start));
    }
}

static bool survey_entry(const Entry *entry, void *names, Fault *fault)
{
    Path target = {""};
    Buffer text = {0};

    if (S_ISLNK(entry->stat.st_mode) && readlink(entry->path, target.text, sizeof target.text - 1) > 0)
        add_name(names, target.text, strlen(target.text));
    if (!S_ISREG(entry->stat.st_mode) || !(text_ends_with(entry->name, ".Po") || strstr(entry->name, "akefile")))
        return true;
    bool ok = file_read(entry->path, MAX_TEXT, &text) || fault_errno(fault, "could not read %s", entry->path);

    add_paths(names, buffer_text(&text));
    buffer_clear(&text);
    return ok;
}

/* The first name follows a newline, as all others do. */
static bool survey(const char *tree, Buffer *names, const char *const *folders, Fault *fault)
{
    bool ok = true;

    buffer_append(names, "\n", !names->size);
    for (; ok && folders && *folders; folders++)
        ok = folder_walk(path_format("%s/src/%s", tree, *folders).text, survey_entry, names, fault);
    ok = ok && file_write(JOIN(tree, "shared"), names->data, names->size, fault);
    buffer_clear(names);
    return ok;
}

bool partial_make_survey(const char *tree, Fault *fault)
{
    return survey(tree, &(Buffer){0}, ARGV("."), fault);
}

bool partial_make_resurvey(const char *tree, const Words *folders, Fault *fault)
{
    Buffer names = {0};

    if (!file_read(JOIN(tree, "shared"), MAX_TEXT, &names))
        return fault_errno(fault, "could not read %s/shared", tree);
    return survey(tree, &names, (const char *const *)folders->items, fault);
}

bool partial_make_folders(const char *tree, const Words *changed, Words *folders)
{
    Buffer shared = {0};
    /* DTrace makes this object from all the others. */
    bool ok = !file_exists(JOIN(tree, "src/src/backend/utils/probes.o")) &&
              file_read(JOIN(tree, "shared"), MAX_TEXT, &shared);

    for (size_t i = 0; ok && i < changed->count; i++) {
        const char *path = changed->items[i], *slash = strrchr(path, '/');
        Path folder = path_parent(path);

        /* Only the folders that are linked into the server have that list. A module's has none. */
        ok = slash && text_starts_with(path, "src/backend/") &&
             file_exists(path_format("%s/src/%s/objfiles.txt", tree, folder.text).text) &&
             !strstr(buffer_text(&shared), path_format("\n%s\n", slash + 1).text);
        if (!folders->count || strcmp(folders->items[folders->count - 1], folder.text) != 0)
            words_add(folders, folder.text);
    }
    buffer_clear(&shared);
    return ok;
}
