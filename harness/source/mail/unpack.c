#include "harness/source/mail/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/series.h"
#include "harness/source/mail/mail.h"
#include "harness/source/patch/binary.h"

/* All layers count, so a tar.gz counts twice. */
#define MAX_UNPACKED ((gsize)2 * MAX_PATCH_SIZE)
#define MAX_MEMBERS 10000
#define MAX_LAYERS 6

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static bool refuse_size(const char *name, GError **error)
{
    return error_at(error, name,
                    "this is too large when unpacked\ndetail: The limits are %d MB a file and %d MB in all.",
                    MAX_PATCH_SIZE >> 20, (int)(MAX_UNPACKED >> 20));
}

bool unpack_count(Unpacker *unpacker, const char *name, int members, gsize size, GError **error)
{
    if ((unpacker->members += members) > MAX_MEMBERS)
        return error_at(error, name, "this holds more than %d files or mails", MAX_MEMBERS);
    return (unpacker->unpacked += size) <= MAX_UNPACKED || refuse_size(name, error);
}

void unpack_add_text(Unpacker *unpacker, const char *name, int lines_before, GBytes *content)
{
    PatchText *text = ARENA_NEW(unpacker->arena, PatchText, 1);

    *text = (PatchText){name, lines_before, g_bytes_get_data(content, NULL), g_bytes_get_size(content)};
    g_ptr_array_add(unpacker->texts, text);
}

static bool has_magic(GBytes *content, gsize offset, const char *magic)
{
    const void *data = g_bytes_get_region(content, 1, offset, strlen(magic));

    return data && memcmp(data, magic, strlen(magic)) == 0;
}

static bool is_gzip(GBytes *content)
{
    return has_magic(content, 0, "\x1f\x8b");
}

bool unpack_is_archive(GBytes *content)
{
    const char *data = g_bytes_get_data(content, NULL);

    /* Text may have "ustar" in that place too, but no zero before it. */
    return is_gzip(content) || has_magic(content, 0, "BZh") || has_magic(content, 0, "\3757zXZ") ||
           has_magic(content, 0, "\x28\xb5\x2f\xfd") || has_magic(content, 0, "PK\3\4") ||
           (has_magic(content, 257, "ustar") && memchr(data, '\0', 257));
}

/* Not by libarchive, which does not verify gzip's checksum. */
static bool unpack_gzip(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    InflateFault fault;
    GBytes *inner = binary_inflate(content, true, MAX_PATCH_SIZE, &fault);

    if (!arena_own(unpacker->arena, inner, (GDestroyNotify)g_bytes_unref))
        return fault == INFLATE_TOO_LARGE ? refuse_size(name, error)
                                          : error_at(error, name, "this gzip file is damaged or incomplete");
    return unpack_count(unpacker, name, 0, g_bytes_get_size(inner), error) &&
           unpack(unpacker, name, inner, depth + 1, error);
}

static bool refuse_archive(Archive *archive, const char *name, GError **error)
{
    const char *cause = archive_error_string(archive);

    return error_at(error, name, "this archive is damaged or incomplete\ndetail: libarchive says: %s.",
                    cause ? cause : "no reason");
}

static GBytes *read_member(Unpacker *unpacker, Archive *archive, const char *name, GError **error)
{
    g_autoptr(GByteArray) data = g_byte_array_new();
    guint8 chunk[65536];
    la_ssize_t size;

    while ((size = archive_read_data(archive, chunk, sizeof chunk)) > 0) {
        g_byte_array_append(data, chunk, (guint)size);
        if (data->len > MAX_PATCH_SIZE ? !refuse_size(name, error)
                                       : !unpack_count(unpacker, name, 0, (gsize)size, error))
            return NULL;
    }
    if (size == 0)
        return arena_own(unpacker->arena, g_byte_array_free_to_bytes(g_steal_pointer(&data)),
                         (GDestroyNotify)g_bytes_unref);
    refuse_archive(archive, name, error);
    return NULL;
}

static Member *find_member(const GPtrArray *members, const char *name)
{
    EACH (Member, member, members) {
        if (strcmp(member->name, name) == 0)
            return member;
    }
    return NULL;
}

/* The names in a quilt series, if there is one, or else those that look like patches. */
static GPtrArray *list_series(Unpacker *unpacker, const char *name, const GPtrArray *members, GError **error)
{
    Arena *arena = unpacker->arena;
    GPtrArray *names = arena_list(arena);
    const Member *quilt = NULL;
    const char *note = NULL;

    EACH (Member, member, members) {
        bool is_quilt = strcmp(member->name, "series") == 0 || g_str_has_suffix(member->name, "/series");

        if (is_quilt && quilt) {
            error_at(error, name, "this holds two series, %s and %s", quilt->name, member->name);
            return NULL;
        }
        quilt = is_quilt ? member : quilt;
        if (member->mail || series_is_patch(member->name))
            g_ptr_array_add(names, (void *)member->name);
    }
    names =
        quilt ? series_read_quilt(arena, name, quilt->content, error) : series_choose(arena, name, names, &note, error);
    for (int i = 0; quilt && i < list_length(names); i++)
        names->pdata[i] = arena_printf(arena, "%.*s%s", (int)(strlen(quilt->name) - strlen("series")), quilt->name,
                                       (char *)names->pdata[i]);
    if (note)
        g_ptr_array_add(unpacker->warnings, (void *)note);
    return names;
}

GPtrArray *unpack_choose(Unpacker *unpacker, const char *name, const GPtrArray *members, GError **error)
{
    GPtrArray *names = list_series(unpacker, name, members, error), *chosen = arena_list(unpacker->arena);

    EACH (char, wanted, names) {
        Member *member = find_member(members, wanted);

        if (!member || !member->content || g_ptr_array_find(chosen, member, NULL)) {
            error_at(error, name, "%s of the series is %s", wanted,
                     !member            ? "missing"
                     : !member->content ? "a link"
                                        : "named twice");
            return NULL;
        }
        g_ptr_array_add(chosen, member);
    }
    if (names && !names->len)
        error_at(error, name, "this holds no *.patch or *.diff file");
    return chosen->len ? chosen : NULL;
}

bool unpack_members(Unpacker *unpacker, const char *name, const GPtrArray *members, int depth, GError **error)
{
    EACH (Member, member, members) {
        g_autofree char *shown = text_printable(member->name);

        if (!unpack(unpacker, arena_printf(unpacker->arena, "%s(%s)", name, shown), member->content, depth + 1, error))
            return false;
    }
    return members != NULL;
}

static bool add_member(Unpacker *unpacker, const char *name, struct archive_entry *entry, GBytes *content,
                       GPtrArray *members, GError **error)
{
    const char *path = archive_entry_pathname(entry);
    bool is_link = archive_entry_symlink(entry) || archive_entry_hardlink(entry);
    Member *member = ARENA_NEW(unpacker->arena, Member, 1);

    if (!path || strlen(path) > MAX_PATH_LENGTH)
        return error_at(error, name, "the name of a file in this archive cannot be read");
    *member = (Member){arena_copy(unpacker->arena, g_str_has_prefix(path, "./") ? path + 2 : path),
                       is_link ? NULL : content, 0};
    if (archive_entry_filetype(entry) != AE_IFDIR && (member->content || series_is_patch(path)))
        g_ptr_array_add(members, member);
    return unpack_count(unpacker, name, 1, 0, error);
}

static bool unpack_archive(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    GPtrArray *members = arena_list(unpacker->arena);
    struct archive_entry *entry;
    bool is_stream = !has_magic(content, 0, "PK") && !has_magic(content, 257, "ustar");

    /* One layer at a time, so that all that is decompressed is counted, headers too. */
    if (is_stream) {
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_format_raw(archive);
    } else {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip(archive);
    }
    int status = archive_read_open_memory(archive, g_bytes_get_data(content, NULL), g_bytes_get_size(content));

    while (status >= ARCHIVE_WARN && (status = archive_read_next_header(archive, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        if (archive_entry_size(entry) > MAX_PATCH_SIZE)
            return refuse_size(name, error);

        GBytes *inner = read_member(unpacker, archive, name, error);

        if (inner && is_stream)
            return unpack(unpacker, name, inner, depth + 1, error);
        if (!inner || !add_member(unpacker, name, entry, inner, members, error))
            return false;
    }
    if (status != ARCHIVE_EOF)
        return refuse_archive(archive, name, error);
    return unpack_members(unpacker, name, unpack_choose(unpacker, name, members, error), depth, error);
}

bool unpack(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    if (depth > MAX_LAYERS)
        return error_at(error, name, "this is packed more than %d times", MAX_LAYERS);
    if (is_gzip(content))
        return unpack_gzip(unpacker, name, content, depth, error);
    if (unpack_is_archive(content))
        return unpack_archive(unpacker, name, content, depth, error);
    if (mail_recognize(content))
        return thread_unpack(unpacker, name, content, depth, error);
    unpack_add_text(unpacker, name, 0, content);
    return true;
}
