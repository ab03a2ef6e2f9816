/*
 * Trees as archives for an agent. The same input gives the same bytes, so a host can tell that it has them.
 *
 * Tarballs up to release 16 ship generated files. All of a base has one date, so make keeps those, and a variant's
 * files are a day newer, so make generates again whatever depends on them.
 */
#include "harness/source/git/internal.h"

#include <archive.h>
#include <archive_entry.h>

#define BASE_TIME 1577836800
#define OVERLAY_TIME (BASE_TIME + 86400)

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_write_free)

static la_ssize_t append_output(Archive *archive, void *bytes, const void *data, size_t size)
{
    (void)archive;
    g_byte_array_append(bytes, data, (guint)size);
    return (la_ssize_t)size;
}

/* An agent accepts no symbolic links. A link to a file of the tree is sent as a copy, and any other is left out. */
static GString *follow_link(Source *source, const char *tree, const char *path)
{
    g_autoptr(GString) target = source_read(source, tree, path);
    g_autofree char *folder = g_path_get_dirname(path), *from = g_strconcat("/", folder, NULL);
    g_autofree char *resolved = target && target->str[0] != '/' ? g_canonicalize_filename(target->str, from) : NULL;
    g_autoptr(git_tree_entry) entry = resolved ? source_entry(source, tree, resolved + 1) : NULL;

    return entry && git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK ? source_read(source, tree, resolved + 1)
                                                                        : NULL;
}

static bool write_member(Archive *archive, const git_diff_file *file, const void *data, size_t size, time_t date,
                         GError **error)
{
    struct archive_entry *member = archive_entry_new();

    archive_entry_set_pathname(member, file->path);
    archive_entry_set_filetype(member, AE_IFREG);
    archive_entry_set_perm(member, file->mode == GIT_FILEMODE_BLOB_EXECUTABLE ? 0755 : 0644);
    archive_entry_set_size(member, (la_int64_t)size);
    archive_entry_set_mtime(member, date, 0);
    bool ok = archive_write_header(archive, member) >= ARCHIVE_WARN && archive_write_data(archive, data, size) >= 0;

    archive_entry_free(member);
    return ok || error_set(error, ERROR_FAILED, "could not archive %s: %s", file->path, archive_error_string(archive));
}

static bool write_changes(Source *source, const char *tree, git_diff *diff, time_t date, Archive *archive,
                          GPtrArray *deleted, GError **error)
{
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        const git_diff_file *file = &delta->new_file;
        g_autoptr(GString) copy = file->mode == GIT_FILEMODE_LINK ? follow_link(source, tree, file->path) : NULL;
        g_autoptr(git_blob) blob = NULL;
        bool ok = interrupt_check(error);

        if (delta->status == GIT_DELTA_DELETED && deleted)
            g_ptr_array_add(deleted, g_strdup(delta->old_file.path));
        else if (ok && copy)
            ok = write_member(archive, file, copy->str, copy->len, date, error);
        else if (ok && (file->mode == GIT_FILEMODE_BLOB || file->mode == GIT_FILEMODE_BLOB_EXECUTABLE))
            ok = git_ok(git_blob_lookup(&blob, source->store, &file->id),
                        "read a file of the repository (is it a partial clone?)", error) &&
                 write_member(archive, file, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob), date, error);
        if (!ok)
            return false;
    }
    return true;
}

GBytes *source_archive(Source *source, const char *base, const char *tree, GPtrArray *deleted, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&source->lock);
    g_autoptr(git_tree) to = source_tree(source, tree, error);
    g_autoptr(git_tree) from = base && to ? source_tree(source, base, error) : NULL;
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(Archive) archive = archive_write_new();

    if (!to || (base && !from) ||
        !git_ok(git_diff_tree_to_tree(&diff, source->store, from, to, NULL), "compare two trees", error))
        return NULL;
    archive_write_set_format_gnutar(archive);
    archive_write_add_filter_gzip(archive);
    archive_write_set_options(archive, "gzip:!timestamp,gzip:compression-level=3");
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open(archive, bytes, NULL, append_output, NULL);
    if (!write_changes(source, tree, diff, base ? OVERLAY_TIME : BASE_TIME, archive, deleted, error))
        return NULL;
    archive_write_close(archive);
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}
