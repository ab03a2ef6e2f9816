/*
 * Which of a thread's patches are meant. pgsql-hackers attaches a whole series to one mail, and each new version to a
 * reply. git sends a mail for each patch, and numbers the subjects.
 */
#include <string.h>

#include "harness/base/text.h"
#include "harness/source/mail/mail.h"

static bool is_reply(const Mail *mail)
{
    return g_ascii_strncasecmp(mail->subject, "Re:", 3) == 0;
}

static void leave_out(Unpacker *unpacker, const char *name, const Mail *mail, const char *why)
{
    g_autofree char *subject = text_printable(mail->subject);

    g_ptr_array_add(unpacker->warnings, arena_printf(unpacker->arena, "%s: left out mail %d, \"%s\", which is %s", name,
                                                     mail->index, subject, why));
}

/* The newest version, or 0 if no title comes in two. Then they are different series, which someone has joined. */
static int newest_version(const GPtrArray *mails)
{
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    bool revised = false;
    int newest = 0;

    EACH (Mail, mail, mails) {
        const Mail *other = g_hash_table_lookup(titles, mail->title);

        if (is_reply(mail))
            continue;
        revised |= other && other->version != mail->version;
        newest = MAX(newest, mail->version);
        g_hash_table_insert(titles, (void *)mail->title, mail);
    }
    return revised ? newest : 0;
}

static int by_number(const void *a, const void *b)
{
    return (*(Mail *const *)a)->number - (*(Mail *const *)b)->number;
}

/* Mails arrive in any order. Those that are not all of one series stay in the file's. */
static void sort_series(Unpacker *unpacker, const char *name, GPtrArray *mails)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    const Mail *first = list_at(mails, 0);

    EACH (Mail, mail, mails) {
        if (!mail->number || mail->total != first->total || mail->version != first->version ||
            !g_hash_table_add(numbers, GINT_TO_POINTER(mail->number)))
            return;
    }
    g_ptr_array_sort(mails, by_number);
    if (mails->len > 1 && list_length(mails) < first->total)
        g_ptr_array_add(unpacker->warnings,
                        arena_printf(unpacker->arena, "%s: this has only %u of the series' %d patches", name,
                                     mails->len, first->total));
}

static void tell_passed_over(Unpacker *unpacker, const char *name, const Mail *mail)
{
    g_autofree char *parts = text_join(mail->passed_over, ", "), *shown = text_printable(parts);

    if (mail->passed_over->len)
        g_ptr_array_add(unpacker->warnings, arena_printf(unpacker->arena, "%s: left out the diff in %s", name, shown));
}

static bool unpack_mail(Unpacker *unpacker, const char *name, const Mail *mail, int depth, GError **error)
{
    tell_passed_over(unpacker, name, mail);
    if (mail->raw) {
        unpack_add_text(unpacker, name, mail->lines_before, mail->raw);
        return true;
    }
    return unpack_members(unpacker, name,
                          mail->attached->len ? unpack_choose(unpacker, name, mail->attached, error) : mail->texts,
                          depth, error);
}

static bool unpack_sent_by_git(Unpacker *unpacker, const char *name, const GPtrArray *all, int depth, GError **error)
{
    GPtrArray *mails = arena_list(unpacker->arena);
    int newest = newest_version(all);

    EACH (Mail, mail, all) {
        if (is_reply(mail) || (newest && mail->version != newest))
            leave_out(unpacker, name, mail, is_reply(mail) ? "a reply" : "an older version");
        else
            g_ptr_array_add(mails, mail);
    }
    sort_series(unpacker, name, mails);
    EACH (Mail, mail, mails) {
        if (!unpack_mail(unpacker, name, mail, depth, error))
            return false;
    }
    return true;
}

static bool refuse_rivals(const char *name, int first, int second, GError **error)
{
    return error_at(error, name,
                    "mails %d and %d both have patches, and their names do not say which is newer\n"
                    "hint: Save the one mail that you want.",
                    first, second);
}

static bool unpack_attachments(Unpacker *unpacker, const char *name, const GPtrArray *mails, int depth, GError **error)
{
    GPtrArray *members = arena_list(unpacker->arena);

    EACH (Mail, mail, mails)
        g_ptr_array_extend(members, mail->attached, NULL, NULL);
    if (!members->len)
        return refuse_rivals(name, ((Mail *)list_at(mails, 0))->index, ((Mail *)list_at(mails, 1))->index, error);
    if (!(members = unpack_choose(unpacker, name, members, error)))
        return false;

    int chosen = ((Member *)list_at(members, 0))->mail;

    EACH (Member, member, members) {
        if (member->mail != chosen)
            return refuse_rivals(name, MIN(chosen, member->mail), MAX(chosen, member->mail), error);
    }
    EACH (Mail, mail, mails) {
        if (mail->index == chosen)
            tell_passed_over(unpacker, name, mail);
        if (!mail->attached->len)
            leave_out(unpacker, name, mail, "a diff in the text beside attached patches");
    }
    return unpack_members(unpacker, name, members, depth, error);
}

bool thread_unpack(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error)
{
    const GPtrArray *mails = mail_read(unpacker, name, content, error);
    bool by_git = false;

    if (!mails)
        return false;
    if (!mails->len) {
        unpack_add_text(unpacker, name, 0, content);
        return true;
    }
    if (mails->len == 1)
        return unpack_mail(unpacker, name, list_at(mails, 0), depth, error);
    EACH (Mail, mail, mails) {
        if (mail->attached->len && !mail->number && (is_reply(mail) || mail->attached->len > 1))
            return unpack_attachments(unpacker, name, mails, depth, error);
        by_git |= !is_reply(mail) && (!mail->attached->len || mail->number);
    }
    return (by_git ? unpack_sent_by_git : unpack_attachments)(unpacker, name, mails, depth, error);
}
