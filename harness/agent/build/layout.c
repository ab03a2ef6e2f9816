#include "harness/agent/build/layout.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

#define LINK_SECONDS 3600
#define LINK_ARGUMENTS "src/backend/postgres.rsp"
#define MESON_ARCHIVE "src/backend/postgres_lib.a"

/* Gap N has GAP_STEP * (2N + 1) bytes. Their sum is several pages, so any offset within a page can come out. */
#define GAPS 24
#define GAP_STEP 48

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

/* Meson links nearly all of the server as one thin archive. Its members are named instead, so that gaps fit between. */
static void expand_archive(const char *products, Buffer *command)
{
    const char *at = strstr(buffer_text(command), " " MESON_ARCHIVE " ");
    Buffer whole = {0}, members = {0};

    if (at &&
        process_run(AS_AGENT,
                    &(Command){.argv = ARGV("ar", "t", MESON_ARCHIVE),
                               .folder = products,
                               .out = JOIN(products, "members.txt")},
                    LINK_SECONDS) == 0 &&
        file_read(JOIN(products, "members.txt"), (size_t)16 << 20, &members) &&
        text_starts_with(buffer_text(&members), "src/backend/")) {
        for (char *end = members.data; (end = strchr(end, '\n'));)
            *end = ' ';
        buffer_append(&whole, command->data, (size_t)(at + 1 - command->data));
        buffer_append(&whole, members.data, members.size);
        at += strlen(" " MESON_ARCHIVE " ");
        buffer_append(&whole, at, strlen(at));
        buffer_clear(command);
        *command = whole;
    }
    unlink(JOIN(products, "members.txt"));
    buffer_clear(&members);
}

/* As a script that takes its output and more flags as arguments. */
static bool keep_command(const char *products, bool meson, const char *script, Fault *fault)
{
    static const char unknown[] = "echo 'error: could not find the command that links postgres'; exit 1\n";
    const char *output = meson ? " -o src/backend/postgres" : " -o postgres";
    Buffer commands = {0}, text = {0};

    process_capture(AS_AGENT,
                    meson ? ARGV("ninja", "-C", products, "-t", "commands", "-s", "src/backend/postgres")
                          : ARGV(process_gnu_make(), "-C", JOIN(products, "src/backend"), "-n", "-W",
                                 "main/objfiles.txt", "MAKE=true", "postgres"),
                    &commands);
    expand_arguments(products, &commands);
    expand_archive(products, &commands);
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

/*
 * Each gap starts from the compiler's assembly for an empty file, which has the notes that the linker wants of every
 * object. A compiler that cannot make them is no fault: no padded link will then succeed.
 */
static bool make_gaps(const char *cc, const char *folder, Fault *fault)
{
    if (file_exists(folder))
        return true;
    bool ok = folder_make(folder, fault);
    Words argv = {0};

    process_run(AS_AGENT, &(Command){.argv = ARGV(cc, "-S", "-xc", "/dev/null", "-o", "empty.s"), .folder = folder},
                LINK_SECONDS);
    words_add_all(&argv, ARGV(cc, "-c"));
    for (int i = 0; ok && i < GAPS; i++) {
        Path name = path_format("%d.s", i);
        Path text = path_format(".include \"empty.s\"\n.text\n.space %d\n", GAP_STEP * (2 * i + 1));

        ok = file_write(JOIN(folder, name.text), text.text, strlen(text.text), fault);
        words_add(&argv, name.text);
    }
    if (ok)
        process_run(AS_AGENT, &(Command){.argv = (const char *const *)argv.items, .folder = folder}, LINK_SECONDS);
    words_clear(&argv);
    return ok;
}

bool layout_keep(const char *tree, bool meson, const char *cc, const char *install, Fault *fault)
{
    Path products = path_format("%s/%s", tree, meson ? "build" : "src");

    for (const char *const *folder = ARGV("src/backend", "src/common", "src/port", "src/timezone"); *folder; folder++) {
        Path to = path_format("%s/objects/%s", install, *folder);

        if (!folder_walk(JOIN(products.text, *folder), keep_object, to.text, fault))
            return false;
    }
    return make_gaps(cc, JOIN(install, "objects/gaps"), fault) &&
           keep_command(products.text, meson, JOIN(install, "objects/link"), fault);
}

bool layout_link_shuffled(const Confinement *confinement, const char *install, long long seed, const char *to,
                          const char *log)
{
    Path objects = path_format("%s/objects", install);
    bool mold = process_find("mold").text[0];
    /* To lld, 0 means a seed from the clock. */
    Path shuffle = path_format("-Wl,--shuffle-sections=%s%lld", mold ? "" : "*=", seed + 1);
    /* A gcc before 12 does not know -fuse-ld=mold. */
    const char *const *argv = mold ? ARGV("mold", "-run", "sh", "link", "-o", to, shuffle.text, "-Wl,--no-fork")
                                   : ARGV("sh", "link", "-o", to, shuffle.text, "-fuse-ld=lld");

    return process_run(confinement, &(Command){.argv = argv, .folder = objects.text, .out = log}, LINK_SECONDS) == 0;
}

/* Each gap goes after one of the object files. The same seed gives two variants nearly the same places. */
static void add_gaps(const char *command, unsigned random, Buffer *script)
{
    size_t objects = 0, places[GAPS];

    for (const char *at = command; (at = strstr(at, ".o ")); at++)
        objects++;
    for (int i = 0; i < GAPS; i++)
        places[i] = (size_t)(rand_r(&random) / (RAND_MAX + 1.0) * (double)objects);
    for (size_t object = 0; object < objects; object++) {
        const char *end = strstr(command, ".o ") + strlen(".o ");

        buffer_append(script, command, (size_t)(end - command));
        command = end;
        for (int i = 0; i < GAPS; i++) {
            Path word = path_format("\"$gaps/%d.o\" ", i);

            buffer_append(script, word.text, places[i] == object ? strlen(word.text) : 0);
        }
    }
    buffer_append(script, command, strlen(command));
}

pid_t layout_start_padded(const Confinement *confinement, const char *install, long long seed, const char *to,
                          const char *log)
{
    static const char head[] = "gaps=$PWD/gaps\n";
    Path objects = path_format("%s/objects", install), path = path_format("%s.link", to);
    Buffer command = {0}, script = {0};
    Fault ignored;
    bool ok = file_read(JOIN(objects.text, "link"), (size_t)16 << 20, &command);

    buffer_append(&script, head, strlen(head));
    add_gaps(buffer_text(&command), (unsigned)seed, &script);
    ok = ok && file_write(path.text, script.data, script.size, &ignored);
    buffer_clear(&command);
    buffer_clear(&script);
    return ok ? process_start(confinement, &(Command){.argv = ARGV("sh", path.text, "-o", to, "-Wl,-S"),
                                                      .folder = objects.text,
                                                      .out = log,
                                                      .ties.grouped = true})
              : -1;
}
