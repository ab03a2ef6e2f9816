#include "harness/source/mail/member.h"

#include <string.h>

#include "harness/matrix/series.h"

/* The size limit counts each layer of unpacking, so a tar.gz counts twice. */
#define MAX_UNPACKED ((gsize)2 * MAX_PATCH_SIZE)
#define MAX_MEMBERS 10000

bool member_refuse_size(const char *name, GError **error)
{
    return error_at(error, name,
                    "this is too large when unpacked\ndetail: The limits are %d MB a file and %d MB in all.",
                    MAX_PATCH_SIZE >> 20, (int)(MAX_UNPACKED >> 20));
}

bool member_count(Unpacker *unpacker, const char *name, int members, gsize size, GError **error)
{
    if ((unpacker->members += members) > MAX_MEMBERS)
        return error_at(error, name, "this holds more than %d files or mails", MAX_MEMBERS);
    return (unpacker->unpacked += size) <= MAX_UNPACKED || member_refuse_size(name, error);
}

bool member_has_magic(GBytes *content, gsize offset, const char *magic)
{
    const void *data = g_bytes_get_region(content, 1, offset, strlen(magic));

    return data && memcmp(data, magic, strlen(magic)) == 0;
}

bool member_is_gzip(GBytes *content)
{
    return member_has_magic(content, 0, "\x1f\x8b");
}

bool member_is_archive(GBytes *content)
{
    const char *data = g_bytes_get_data(content, NULL);

    /* Text may have "ustar" in that place too, but no zero before it. */
    return member_is_gzip(content) || member_has_magic(content, 0, "BZh") || member_has_magic(content, 0, "\3757zXZ") ||
           member_has_magic(content, 0, "\x28\xb5\x2f\xfd") || member_has_magic(content, 0, "PK\3\4") ||
           (member_has_magic(content, 257, "ustar") && memchr(data, '\0', 257));
}

static Member *find_member(const GPtrArray *members, const char *name)
{
    EACH (Member, member, members) {
        if (strcmp(member->name, name) == 0)
            return member;
    }
    return NULL;
}

/* The names in a quilt series, if there is one, or else those that look like patches. `listed` says which. */
static GPtrArray *list_series(Unpacker *unpacker, const char *name, const GPtrArray *members, bool *listed,
                              GError **error)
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
    GPtrArray *chosen =
        quilt ? series_read_quilt(arena, name, quilt->content, error) : series_choose(arena, name, names, &note, error);

    for (int i = 0; quilt && i < list_length(chosen); i++)
        chosen->pdata[i] = arena_printf(arena, "%.*s%s", (int)(strlen(quilt->name) - strlen("series")), quilt->name,
                                        (char *)chosen->pdata[i]);
    *listed = quilt != NULL;
    if (note)
        g_ptr_array_add(unpacker->warnings, (void *)note);
    return chosen;
}

/* A quilt series, which is `listed`, may leave out any patch. */
static bool check_whole(Unpacker *unpacker, const char *name, const GPtrArray *chosen, const GPtrArray *beside,
                        bool listed, GError **error)
{
    GPtrArray *parts = arena_list(unpacker->arena);
    const char *note = NULL;

    EACH (Member, member, chosen)
        g_ptr_array_add(parts, series_part(unpacker->arena, member->name, member->content));
    if (!listed && !series_check_whole(unpacker->arena, name, parts, beside, error))
        return false;
    series_note_gap(unpacker->arena, name, parts, &note);
    if (note)
        g_ptr_array_add(unpacker->warnings, (void *)note);
    return true;
}

GPtrArray *member_choose(Unpacker *unpacker, const char *name, const GPtrArray *members, const GPtrArray *passed_over,
                         GError **error)
{
    bool listed = false;
    GPtrArray *names = list_series(unpacker, name, members, &listed, error), *chosen = arena_list(unpacker->arena),
              *beside = arena_list(unpacker->arena);

    EACH (Member, member, members)
        g_ptr_array_add(beside, (void *)member->name);
    EACH (char, other, passed_over)
        g_ptr_array_add(beside, other);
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
    return chosen->len && check_whole(unpacker, name, chosen, beside, listed, error) ? chosen : NULL;
}
