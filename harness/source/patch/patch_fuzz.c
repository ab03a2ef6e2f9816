/* A libFuzzer target for patches in every form, from unpacking to the new tree. tools/fuzz runs it. */
#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "harness/source/git/internal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An object store in memory, with no repository behind it. */
static const char *make_base(Source *source)
{
    static const char *const files[][2] = {
        {"a", "0\n"},
        {"src/spin.c", "{\n\ta;\n\tb;\n\tc;\n}\n\n{\n\ta;\n\tb;\n\tc;\n}\n-- d\r\ne"},
        {"src/a", "1\n2\n3\n4\n5\n6\n7\n8\n9\n"},
    };
    g_autoptr(git_odb) odb = NULL;
    git_odb_backend *backend;
    git_oid empty;

    if (git_odb_new(&odb) || git_mempack_new(&backend) || git_odb_add_backend(odb, backend, 1) ||
        git_repository_wrap_odb(&source->store, odb) || git_odb_write(&empty, odb, "", 0, GIT_OBJECT_TREE))
        abort();

    const char *tree = source_id(source, &empty);

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) text = g_string_new(files[i][1]);

        tree = source_write(source, tree, files[i][0], text, NULL);
    }
    return tree;
}

/* Whatever a patch gives, its diff must give again. */
static void check_diff(Source *source, const Revision *base, const char *tree, GPtrArray *files)
{
    GString *diff = source_diff(source, base->tree, tree, NULL);
    g_autoptr(GBytes) content = g_string_free_to_bytes(diff);
    const char *again;

    ((InputFile *)files->pdata[0])->content = content;
    if ((again = source_apply(source, base, files, NULL)) && strcmp(again, tree) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool started;

    if (!started) {
        started = git_libgit2_init();
        g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GBytes) content = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    Source source = {.arena = arena, .said = said};
    Revision base = {.tree = make_base(&source)};
    InputFile file = {.path = "fuzz", .content = content};
    GPtrArray *files = arena_list(arena);

    g_ptr_array_add(files, &file);

    const char *tree = source_apply(&source, &base, files, &error);

    if (tree ? error != NULL : !error_is(error, ERROR_INPUT))
        abort();
    if (tree)
        check_diff(&source, &base, tree, files);
    git_repository_free(source.store);
    return 0;
}
