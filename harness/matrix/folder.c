#include "harness/matrix/folder.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "harness/base/arena.h"
#include "harness/base/files.h"
#include "harness/base/units.h"

#define MAX_SIZE ((gsize)64 << 20)
#define MAX_DEPTH 20
#define FILE_TIME 1577836800

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_write_free)

typedef struct {
    Archive *archive;
    const char *top;
    gsize size;
} Packer;

static la_ssize_t append_output(Archive *archive, void *bytes, const void *data, size_t size)
{
    (void)archive;
    g_byte_array_append(bytes, data, (guint)size);
    return (la_ssize_t)size;
}

static bool add_file(Packer *packer, const char *path, GError **error)
{
    g_autoptr(GBytes) content = files_read_at_most(path, MAX_SIZE, error);

    if (!content)
        return false;
    if ((packer->size += g_bytes_get_size(content)) > MAX_SIZE)
        return error_set(error, ERROR_INPUT, "extension %s is larger than %s", packer->top, format_size(MAX_SIZE).text);
    struct archive_entry *member = archive_entry_new();

    archive_entry_set_pathname(member, path + strlen(packer->top) + 1);
    archive_entry_set_mode(member, AE_IFREG | (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? 0755 : 0644));
    archive_entry_set_size(member, (la_int64_t)g_bytes_get_size(content));
    archive_entry_set_mtime(member, FILE_TIME, 0);
    bool ok = archive_write_header(packer->archive, member) >= ARCHIVE_WARN &&
              archive_write_data(packer->archive, g_bytes_get_data(content, NULL), g_bytes_get_size(content)) >= 0;

    archive_entry_free(member);
    return ok || error_set(error, ERROR_INPUT, "could not archive %s: %s", path, archive_error_string(packer->archive));
}

static bool add_folder(Packer *packer, const char *folder, int depth, GError **error)
{
    if (depth == MAX_DEPTH)
        return error_at(error, folder, "folders are nested deeper than the limit of %d", MAX_DEPTH);
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *names = files_list(arena, folder, error);

    EACH (char, name, names) {
        const char *path = arena_take(arena, g_build_filename(folder, name, NULL));

        if (g_regex_match_simple("\\.(o|bc|so|a|gcda|gcno)$|^tmp_(check|install)$", name, G_REGEX_RAW, 0))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !add_folder(packer, path, depth + 1, error))
            return false;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !add_file(packer, path, error))
            return false;
    }
    return names != NULL;
}

GBytes *folder_archive(const char *path, GError **error)
{
    g_autofree char *makefile = g_build_filename(path, "Makefile", NULL),
                    *gnu = g_build_filename(path, "GNUmakefile", NULL);

    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return files_read_at_most(path, MAX_SIZE, error);
    if (!g_file_test(makefile, G_FILE_TEST_EXISTS) && !g_file_test(gnu, G_FILE_TEST_EXISTS)) {
        error_set(error, ERROR_INPUT, "extension %s has no Makefile\nhint: It must be one that PGXS builds.", path);
        return NULL;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(Archive) archive = archive_write_new();

    archive_write_set_format_gnutar(archive);
    archive_write_add_filter_gzip(archive);
    archive_write_set_options(archive, "gzip:!timestamp");
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open(archive, bytes, NULL, append_output, NULL);
    if (!add_folder(&(Packer){archive, .top = path}, path, 0, error))
        return NULL;
    archive_write_close(archive);
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}
