#include "harness/source/fixture.h"

#include <string.h>

#include "harness/base/files.h"

static void on_notice(void *notes, NoticeKind kind, const char *text)
{
    if (kind != NOTICE_STATUS)
        g_string_append_printf(notes, "%s\n", text);
}

void fixture_init(int *argc, char ***argv)
{
    static const char *const names[] = {"GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"};

    g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_setenv(names[i], "test", TRUE);
    g_setenv("GIT_CONFIG_NOSYSTEM", "1", TRUE);
}

static void run_test(const void *test)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) notes = g_string_new(NULL);
    Fixture f = {.arena = arena, .folder = g_get_home_dir(), .notifier = {on_notice, NULL, notes}, .notes = notes};

    g_assert_cmpint(g_mkdir_with_parents(path_of(&f, "repo"), 0755), ==, 0);
    sh(&f, "git init -qb master --template=");
    ((void (*)(Fixture *))test)(&f);
    g_assert_no_error(f.error);
    source_free(f.source);
}

void fixture_add(const char *name, void (*test)(Fixture *))
{
    g_test_add_data_func(name, (const void *)test, run_test);
}

const char *sh(Fixture *f, const char *script)
{
    char *argv[] = {"/bin/sh", "-ec",
                    arena_printf(f->arena, "commit() { git add -A; git commit -qm \"${1:-Change}\"; }\n%s", script),
                    NULL};
    char *output = NULL;
    int status = -1;

    g_spawn_sync(path_of(f, "repo"), argv, NULL, 0, NULL, NULL, &output, NULL, &status, NULL);
    if (status != 0)
        g_error("this failed: %s", script);
    return arena_take(f->arena, output);
}

const char *sh_line(Fixture *f, const char *script)
{
    return g_strchomp(arena_copy(f->arena, sh(f, script)));
}

const char *path_of(Fixture *f, const char *name)
{
    return arena_printf(f->arena, "%s/%s", f->folder, name);
}

void write_file(Fixture *f, const char *name, const char *text)
{
    g_assert_true(files_write(path_of(f, name), text, strlen(text), 0644, NULL));
}

bool open_source(Fixture *f, const char *repo, const char *rev)
{
    source_free(f->source);
    f->source = source_open(repo, &f->notifier, &f->error);
    return f->source && source_resolve(f->source, rev, &f->base, &f->error);
}

const char *apply_files(Fixture *f, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    GPtrArray *patches = arena_list(f->arena);

    for (char **name = list; *name; name++) {
        InputFile *file = ARENA_NEW(f->arena, InputFile, 1);

        file->path = path_of(f, *name);
        file->content = arena_own(f->arena, files_read(file->path, &f->error), (GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(patches, file);
    }
    open_source(f, path_of(f, "repo"), NULL);
    g_assert_no_error(f->error);
    return source_apply(f->source, &f->base, patches, &f->error);
}

const char *apply_text(Fixture *f, const char *text)
{
    write_file(f, "p", text);
    return apply_files(f, "p");
}

const char *read_file(Fixture *f, const char *tree, const char *path)
{
    g_assert_no_error(f->error);

    GString *text = source_read(f->source, tree, path);

    return text ? arena_take(f->arena, g_string_free(text, FALSE)) : NULL;
}

static const char *without_folder(Fixture *f, const char *text)
{
    GString *copy = g_string_new(text);

    g_string_replace(copy, path_of(f, ""), "", 0);
    return arena_take(f->arena, g_string_free(copy, FALSE));
}

const char *take_error(Fixture *f)
{
    const char *message = f->error ? without_folder(f, f->error->message) : NULL;

    g_clear_error(&f->error);
    return message;
}

const char *take_notes(Fixture *f)
{
    const char *notes = without_folder(f, f->notes->str);

    g_string_truncate(f->notes, 0);
    return notes;
}
