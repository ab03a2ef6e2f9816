#include "harness/source/mail/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/series.h"
#include "harness/source/mail/thread.h"
#include "harness/source/patch/binary.h"

#define MAX_LAYERS 6

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static void add_text(Unpacker *unpacker, const char *name, int lines_before, GBytes *content)
{
    PatchText *text = ARENA_NEW(unpacker->arena, PatchText, 1);

    *text = (PatchText){.name = name,
                        .lines_before = lines_before,
                        .data = g_bytes_get_data(content, NULL),
                        .size = g_bytes_get_size(content)};
    g_ptr_array_add(unpacker->texts, text);
}

/* Not by libarchive, which does not verify gzip's checksum. */
static bool unpack_gzip(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    InflateFault fault;
    GBytes *inner = binary_inflate(content, true, MAX_PATCH_SIZE, &fault);

    if (!arena_own(unpacker->arena, inner, (GDestroyNotify)g_bytes_unref))
        return fault == INFLATE_TOO_LARGE ? member_refuse_size(name, error)
                                          : error_at(error, name, "this gzip file is damaged or incomplete");
    return member_count(unpacker, name, 0, g_bytes_get_size(inner), error) &&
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
        if (data->len > MAX_PATCH_SIZE) {
            member_refuse_size(name, error);
            return NULL;
        }
        if (!member_count(unpacker, name, 0, (gsize)size, error))
            return NULL;
    }
    if (size == 0)
        return arena_own(unpacker->arena, g_byte_array_free_to_bytes(g_steal_pointer(&data)),
                         (GDestroyNotify)g_bytes_unref);
    refuse_archive(archive, name, error);
    return NULL;
}

static bool unpack_members(Unpacker *unpacker, const char *name, const GPtrArray *members, int depth, GError **error)
{
    EACH (Member, member, members) {
        g_autofree char *shown = member->name ? text_printable(member->name) : NULL;
        int first = list_length(unpacker->texts);

        if (!shown)
            add_text(unpacker, name, member->lines_before, member->content);
        else if (!unpack(unpacker, arena_printf(unpacker->arena, "%s(%s)", name, shown), member->content, depth + 1,
                         error))
            return false;
        ((PatchText *)list_at(unpacker->texts, first))->is_body |= member->is_body;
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
                       .content = is_link ? NULL : content};
    if (archive_entry_filetype(entry) != AE_IFDIR && (member->content || series_is_patch(path)))
        g_ptr_array_add(members, member);
    return member_count(unpacker, name, 1, 0, error);
}

static bool unpack_archive(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    g_autoptr(Archive) archive = archive_read_new();
    GPtrArray *members = arena_list(unpacker->arena);
    struct archive_entry *entry;
    bool is_stream = !member_has_magic(content, 0, "PK") && !member_has_magic(content, 257, "ustar");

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
            return member_refuse_size(name, error);

        GBytes *inner = read_member(unpacker, archive, name, error);

        if (inner && is_stream)
            return unpack(unpacker, name, inner, depth + 1, error);
        if (!inner || !add_member(unpacker, name, entry, inner, members, error))
            return false;
    }
    if (status != ARCHIVE_EOF)
        return refuse_archive(archive, name, error);
    return unpack_members(unpacker, name, member_choose(unpacker, name, members, NULL, error), depth, error);
}

/* A thread that an editor has saved as UTF-16, or with a byte order mark, must not pass for one long patch. */
static GBytes *as_plain_text(Arena *arena, GBytes *content)
{
    gsize size;
    const char *data = g_bytes_get_data(content, &size);
    char *text = size && (memchr(data, '\0', size) || !memchr(data, '\n', size)) ? text_decode(content) : NULL;
    gsize mark = member_has_magic(content, 0, "\xef\xbb\xbf") ? 3 : 0;

    return arena_own(arena,
                     text ? g_bytes_new_take(text, strlen(text)) : g_bytes_new_from_bytes(content, mark, size - mark),
                     (GDestroyNotify)g_bytes_unref);
}

/* Where a line's text ends, before its CR and LF. Sets `next` to the next line. */
static const char *end_of_text(const char *line, const char *end, const char **next)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));

    *next = newline ? newline + 1 : end;
    end = newline ? newline : end;
    return end - (end > line && end[-1] == '\r');
}

static int count_trailing_spaces(const char *line, const char *end)
{
    int count = 0;

    while (end - count > line && end[-1 - count] == ' ')
        count++;
    return count;
}

/*
 * No program ends the lines of a diff's header in spaces. So spaces that all lines with text end in were added when
 * the patch was copied. Any more than those belong to the patch.
 */
static GBytes *without_padding(Unpacker *unpacker, const char *name, GBytes *content)
{
    gsize size;
    const char *data = g_bytes_get_data(content, &size), *next;
    int padding = G_MAXINT;

    for (const char *line = data; size && padding && line < data + size; line = next) {
        const char *end = end_of_text(line, data + size, &next);
        int spaces = count_trailing_spaces(line, end);

        padding = line + spaces < end ? MIN(padding, spaces) : padding;
    }
    if (!padding || padding == G_MAXINT)
        return content;
    GString *text = g_string_sized_new(size);

    for (const char *line = data; line < data + size; line = next) {
        const char *end = end_of_text(line, data + size, &next);

        g_string_append_len(text, line, MAX(end - line - padding, 0));
        g_string_append_len(text, end, next - end);
    }
    g_ptr_array_add(unpacker->warnings, arena_printf(unpacker->arena, "%s: took %d space%s off the end of every line",
                                                     name, padding, plural(padding)));
    return arena_own(unpacker->arena, g_string_free_to_bytes(text), (GDestroyNotify)g_bytes_unref);
}

bool unpack(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    if (depth > MAX_LAYERS)
        return error_at(error, name, "this is packed more than %d times", MAX_LAYERS);
    if (member_is_gzip(content))
        return unpack_gzip(unpacker, name, content, depth, error);
    if (member_is_archive(content))
        return unpack_archive(unpacker, name, content, depth, error);
    content = without_padding(unpacker, name, as_plain_text(unpacker->arena, content));
    if (mail_recognize(content))
        return unpack_members(unpacker, name, thread_choose(unpacker, name, content, error), depth, error);
    add_text(unpacker, name, 0, content);
    return true;
}
