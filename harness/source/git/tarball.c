/* A release tarball becomes a commit in the cache, so that everything after it deals with git trees alone. */
#include "harness/source/git/internal.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

/* A release has some 7,000 files, the largest of 3 MB, and 140 MB in all. */
#define MAX_FILES 100000
#define MAX_FILE_MB 64
#define MAX_TOTAL_MB 2048

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static bool add_member(Source *source, Archive *archive, struct archive_entry *member, git_index *index, GError **error)
{
    const char *name = archive_entry_pathname(member), *link = archive_entry_symlink(member),
               *twin = archive_entry_hardlink(member);
    g_autoptr(GString) content = g_string_new(link);
    git_index_entry entry = {.mode = link                                ? GIT_FILEMODE_LINK
                                     : archive_entry_perm(member) & 0100 ? GIT_FILEMODE_BLOB_EXECUTABLE
                                                                         : GIT_FILEMODE_BLOB};
    char chunk[65536];
    la_ssize_t size;

    if (!name || strstr(name, "/.git/") || (!link && !twin && archive_entry_filetype(member) != AE_IFREG))
        return true;
    entry.path = g_str_has_prefix(name, "./") ? name + 2 : name;
    if (twin) {
        const git_index_entry *first = git_index_get_bypath(index, g_str_has_prefix(twin, "./") ? twin + 2 : twin, 0);

        if (!first)
            return error_set(error, ERROR_INPUT, "%s is damaged: %s links to nothing", source->repo, name);
        entry.id = first->id;
    }
    while ((size = archive_read_data(archive, chunk, sizeof chunk)) > 0)
        g_string_append_len(content, chunk, size);
    if (size < 0)
        return error_set(error, ERROR_INPUT, "%s is damaged or incomplete: %s", source->repo,
                         archive_error_string(archive));
    return (twin || git_ok(git_blob_create_from_buffer(&entry.id, source->origin, content->str, content->len),
                           "fill the source cache", error)) &&
           git_ok(git_index_add(index, &entry), "read the tarball", error) && interrupt_check(error);
}

static bool read_members(Source *source, const char *path, git_index *index, GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    struct archive_entry *member;

    archive_read_support_filter_all(archive);
    archive_read_support_format_tar(archive);
    int status = archive_read_open_filename(archive, path, 65536);
    gint64 files = 0, total = 0;

    while (status >= ARCHIVE_WARN && (status = archive_read_next_header(archive, &member)) != ARCHIVE_EOF &&
           status >= ARCHIVE_WARN) {
        gint64 size = archive_entry_size(member);

        if (++files > MAX_FILES || size >> 20 >= MAX_FILE_MB || (total += size) >> 20 >= MAX_TOTAL_MB)
            return error_set(
                error, ERROR_INPUT,
                "%s is too large when unpacked\ndetail: The limits are %d files, %d MB each and %d MB in all.",
                source->repo, MAX_FILES, MAX_FILE_MB, MAX_TOTAL_MB);
        if (!add_member(source, archive, member, index, error))
            return false;
    }
    if (status != ARCHIVE_EOF)
        return error_set(error, ERROR_INPUT, "%s is not a whole tarball: %s", source->repo,
                         archive_error_string(archive));
    return git_index_entrycount(index) > 0 || error_set(error, ERROR_INPUT, "%s is an empty tarball", source->repo);
}

static bool commit_members(Source *source, git_index *index, const char *ref, GError **error)
{
    const char *what = "fill the source cache";
    g_autoptr(git_signature) signature = NULL;
    g_autoptr(git_reference) reference = NULL;
    g_autoptr(git_tree) top = NULL, tree = NULL;
    git_oid id;

    if (!git_ok(git_index_write_tree_to(&id, index, source->origin), what, error) ||
        !git_ok(git_tree_lookup(&top, source->origin, &id), what, error))
        return false;
    const git_tree_entry *first = git_tree_entry_byindex(top, 0);

    /* Releases keep everything in one folder, such as postgresql-18.1. */
    if (git_tree_entrycount(top) == 1 && git_tree_entry_type(first) == GIT_OBJECT_TREE)
        id = *git_tree_entry_id(first);
    return git_ok(git_tree_lookup(&tree, source->origin, &id), what, error) &&
           git_ok(git_signature_new(&signature, "pgjoust", "pgjoust", 0, 0), what, error) &&
           git_ok(git_commit_create(&id, source->origin, NULL, signature, signature, NULL, "A tarball", tree, 0, NULL),
                  what, error) &&
           git_ok(git_reference_create(&reference, source->origin, ref, &id, 1, NULL), what, error);
}

bool source_import_tarball(Source *source, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    g_autoptr(git_index) index = NULL;
    git_oid id;

    if (!file || !source_open_cache(source, "tarballs", error))
        return false;
    source->tarball = arena_take(
        source->arena, g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)g_mapped_file_get_contents(file),
                                                   g_mapped_file_get_length(file)));
    g_clear_pointer(&file, g_mapped_file_unref);

    g_autofree char *ref = g_strconcat("refs/tarballs/", source->tarball, NULL);

    if (git_reference_name_to_id(&id, source->origin, ref) == 0)
        return true;
    notify(source->notifier, NOTICE_EVENT, "reading %s", source->repo);
    return git_ok(git_index_new(&index), "read the tarball", error) && read_members(source, path, index, error) &&
           commit_members(source, index, ref, error);
}
