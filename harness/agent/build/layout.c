#include "harness/agent/build/layout.h"

#include <string.h>

#define LINK_SECONDS 3600
#define LINK_ARGUMENTS "src/backend/postgres.rsp"

static bool keep_object(const Entry *entry, void *to, Fault *fault)
{
    Path copy = path_format("%s/%s", (const char *)to, entry->name);

    if (S_ISDIR(entry->stat.st_mode) || !(text_ends_with(entry->name, ".o") || text_ends_with(entry->name, ".a")) ||
        file_equal(entry->path, copy.text))
        return true;
    return folder_make(path_parent(copy.text).text, fault) && file_copy(entry->path, copy.text, true, fault);
}

/* Ninja puts a long command's arguments into a file, which "-d keeprsp" keeps. */
static void expand_arguments(const char *products, Buffer *command)
{
    const char *at = strstr(buffer_text(command), "@" LINK_ARGUMENTS);
    Buffer whole = {0}, arguments = {0};

    if (at && file_read(JOIN(products, LINK_ARGUMENTS), (size_t)16 << 20, &arguments)) {
        buffer_append(&whole, command->data, (size_t)(at - command->data));
        buffer_append(&whole, arguments.data, arguments.size);
        buffer_clear(command);
        *command = whole;
    }
    buffer_clear(&arguments);
}

/* As a script that takes its output and more flags as arguments. */
static bool keep_command(const char *products, bool meson, const char *script, Fault *fault)
{
    static const char unknown[] = "echo 'error: could not find the command that links postgres'; exit 1\n";
    const char *output = meson ? " -o src/backend/postgres" : " -o postgres";
    Buffer commands = {0}, text = {0};

    process_capture(meson ? ARGV("ninja", "-C", products, "-t", "commands", "-s", "src/backend/postgres")
                          : ARGV(process_gnu_make(), "-C", JOIN(products, "src/backend"), "-n", "-W",
                                 "main/objfiles.txt", "MAKE=true", "postgres"),
                    &commands);
    expand_arguments(products, &commands);
    const char *found = strstr(buffer_text(&commands), output), *start = found;

    if (!found) {
        buffer_append(&text, unknown, strlen(unknown));
    } else {
        const char *rest = found + strlen(output), *head = meson ? "exec " : "cd src/backend && exec ";

        while (start > commands.data && start[-1] != '\n')
            start--;
        buffer_append(&text, head, strlen(head));
        buffer_append(&text, start, (size_t)(found - start));
        buffer_append(&text, rest, strcspn(rest, "\n"));
        buffer_append(&text, " \"$@\"\n", strlen(" \"$@\"\n"));
    }
    bool ok = folder_remove(script, fault) && file_write(script, text.data, text.size, fault);

    buffer_clear(&commands);
    buffer_clear(&text);
    return ok;
}

bool layout_keep(const char *tree, bool meson, const char *install, Fault *fault)
{
    Path products = path_format("%s/%s", tree, meson ? "build" : "src");

    for (const char *const *folder = ARGV("src/backend", "src/common", "src/port", "src/timezone"); *folder; folder++) {
        Path to = path_format("%s/objects/%s", install, *folder);

        if (!folder_walk(JOIN(products.text, *folder), keep_object, to.text, fault))
            return false;
    }
    return keep_command(products.text, meson, JOIN(install, "objects/link"), fault);
}

bool layout_link(const char *install, long long seed, const char *to, const char *log)
{
    Path objects = path_format("%s/objects", install);
    bool mold = process_find("mold").text[0];
    /* To lld, 0 means a seed from the clock. */
    Path shuffle = path_format("-Wl,--shuffle-sections=%s%lld", mold ? "" : "*=", seed + 1);
    /* A gcc before 12 does not know -fuse-ld=mold. */
    const char *const *argv = mold ? ARGV("mold", "-run", "sh", "link", "-o", to, shuffle.text, "-Wl,--no-fork")
                                   : ARGV("sh", "link", "-o", to, shuffle.text, "-fuse-ld=lld");

    return process_run(&(Command){argv, NULL, objects.text, log, NULL}, LINK_SECONDS) == 0;
}
