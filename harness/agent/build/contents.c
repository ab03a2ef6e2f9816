#include "harness/agent/build/contents.h"

#include <string.h>

/* The build's configuration, and the system's headers whose macros PostgreSQL tests. */
static const char headers[] = "pg_config.h c.h dlfcn.h errno.h fcntl.h float.h langinfo.h limits.h locale.h math.h "
                              "netdb.h netinet/in.h netinet/tcp.h net/if.h poll.h semaphore.h signal.h sys/auxv.h "
                              "sys/ioctl.h sys/mman.h sys/param.h sys/prctl.h sys/resource.h sys/shm.h sys/socket.h "
                              "sys/stat.h sys/syscall.h sys/uio.h termios.h time.h unistd.h linux/fs.h";

static bool write_includes(const char *path, Fault *fault)
{
    Buffer text = {0};

    for (const char *name = headers; *name; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " ");
        Path lines = path_format("#if __has_include(<%.*s>)\n#include <%.*s>\n#endif\n", length, name, length, name);

        buffer_append(&text, lines.text, strlen(lines.text));
        name += length;
    }
    bool ok = file_write(path, text.data, text.size, fault);

    buffer_clear(&text);
    return ok;
}

/* Takes the flags that decide which macros are defined, up to the end of the line. */
static void add_flags(Words *argv, const char *flags)
{
    bool is_argument = false;

    while (flags && *flags && *flags != '\n') {
        size_t length = strcspn(flags, " \t\n");
        Path flag = path_format("%.*s", (int)length, flags);
        bool wanted = is_argument;

        for (const char *const *start = ARGV("-D", "-U", "-O", "-m", "-std="); *start; start++)
            wanted |= text_starts_with(flag.text, *start);
        if (wanted)
            words_add(argv, flag.text);
        is_argument = strcmp(flag.text, "-D") == 0 || strcmp(flag.text, "-U") == 0;
        flags += length + strspn(flags + length, " \t");
    }
}

/* From each line "#define NAME BODY", keeps the name, and the body if that may be a number. */
static void shorten_definitions(const char *text, Buffer *out)
{
    for (const char *line = strstr(text, "#define "); line; line = strstr(line, "\n#define ")) {
        line = strchr(line, ' ') + 1;
        size_t length = strcspn(line, " (\n");

        if (line[length] == ' ' && line[length + 1] >= '0' && line[length + 1] <= '9')
            length = strcspn(line, "\n");
        buffer_append(out, line, length);
        buffer_append(out, "\n", 1);
    }
}

/* If the compiler refuses, there are none, and the client decides nothing by them. */
static bool find_macros(const Build *build, Buffer *macros, Fault *fault)
{
    Path includes = path_format("%s/includes.c", build->job->scratch.text);
    Buffer printed = {0};
    Words argv = {0};

    if (!write_includes(includes.text, fault))
        return false;
    words_add_all(&argv, ARGV(build->cc, "-E", "-dM", "-w", includes.text));
    words_add_format(&argv, "-I%s/build/src/include", build->tree.folder.text);
    words_add_format(&argv, "-I%s/src/include", build->tree.src.text);
    add_flags(&argv, strstr(build->result->pg_config, "CPPFLAGS = "));
    add_flags(&argv, build->request->cflags);
    add_flags(&argv, strstr(build->result->pg_config, "CFLAGS = "));
    if (process_capture(AS_AGENT, (const char *const *)argv.items, &printed))
        shorten_definitions(buffer_text(&printed), macros);
    words_clear(&argv);
    buffer_clear(&printed);
    return true;
}

static bool add_object(const Entry *entry, void *objects, Fault *fault)
{
    (void)fault;
    if (text_ends_with(entry->name, ".o")) {
        buffer_append(objects, entry->name, strlen(entry->name));
        buffer_append(objects, "\n", 1);
    }
    return true;
}

bool contents_describe(const Build *build, Fault *fault)
{
    Buffer macros = {0}, objects = {0};
    bool ok =
        find_macros(build, &macros, fault) &&
        folder_walk(JOIN(build->tree.folder.text, build->tree.meson ? "build" : "src"), add_object, &objects, fault);

    build->result->macros = job_keep(build->job, buffer_text(&macros));
    build->result->objects = job_keep(build->job, buffer_text(&objects));
    buffer_clear(&macros);
    buffer_clear(&objects);
    return ok;
}
