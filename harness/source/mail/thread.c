#include "harness/source/mail/thread.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/series.h"

#define SAVE_HINT "\nhint: Save the mails or the files that you want, and name them in their order."

typedef struct {
    Unpacker *unpacker;
    const char *name;
    GPtrArray *mails; /* those that carry a patch */
    bool several;     /* the file has more than one mail, with or without a patch */
} Thread;

static void warn(const Thread *thread, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void warn(const Thread *thread, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args), *shown = text_printable(text);

    va_end(args);
    g_ptr_array_add(thread->unpacker->warnings, arena_printf(thread->unpacker->arena, "%s: %s", thread->name, shown));
}

static void leave_out(const Thread *thread, const Mail *mail, const char *why)
{
    warn(thread, "left out mail %d, \"%s\", which is %s", mail->index, mail->subject, why);
}

/* Whether a mail has a patch that cfbot would take, or one in its text that is no reply. */
static bool has_patch(const Mail *mail)
{
    EACH (Member, member, mail->attached) {
        if (!series_is_opted_out(member->name))
            return true;
    }
    return mail->texts->len && !mail->reply;
}

/*
 * The mails that carry a patch. A diff with another name, such as fix.txt or nocfbot-fix.patch, counts only where no
 * mail has a proper patch. An archive is a proper patch unless its own mail has another.
 */
static void find_patches(Thread *thread, const GPtrArray *all)
{
    bool proper = false;

    EACH (Mail, mail, all)
        proper |= has_patch(mail);
    EACH (Mail, mail, all) {
        bool alone = !mail->attached->len && !mail->texts->len;

        EACH (Member, member, mail->others) {
            bool archive = member_is_archive(member->content);

            if (alone && (archive || !proper))
                g_ptr_array_add(mail->attached, member);
            else if (!archive)
                g_ptr_array_add(mail->passed_over, (void *)member->name);
        }
        if (mail->attached->len && mail->texts->len)
            g_ptr_array_add(mail->passed_over, "the mail's text");
        if (mail->passed_over->len)
            warn(thread, "left out the diff in %s",
                 arena_take(thread->unpacker->arena, text_join(mail->passed_over, ", ")));
        if (mail->total && !mail->number && !mail->attached->len && mail->texts->len && thread->several)
            leave_out(thread, mail, "a cover letter");
        else if (proper && mail->attached->len && !has_patch(mail) && !alone)
            leave_out(thread, mail, "not for cfbot");
        else if (mail->attached->len || mail->texts->len)
            g_ptr_array_add(thread->mails, mail);
    }
}

static bool add_patches(const Thread *thread, const Mail *mail, GPtrArray *patches, GError **error)
{
    /* git send-email --attach gives each mail one file, which is no series by itself. */
    GPtrArray *own = !mail->attached->len ? mail->texts
                     : mail->attached->len == 1 && mail->number
                         ? mail->attached
                         : member_choose(thread->unpacker, thread->name, mail->attached, mail->passed_over, error);

    EACH (Member, member, own)
        g_ptr_array_add(patches, member);
    return own != NULL;
}

/*
 * The newest version of the series. 0 if git wrote the mails and no title occurs twice: then the file joins different
 * series.
 */
static int newest_version(const GPtrArray *mails)
{
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    bool revised = false;
    int newest = 0;

    EACH (Mail, mail, mails) {
        const Mail *other = g_hash_table_lookup(titles, mail->title);

        if (mail->reply)
            continue;
        revised |= !mail->from_git || (other && other->version != mail->version);
        newest = MAX(newest, mail->version);
        g_hash_table_insert(titles, (void *)mail->title, mail);
    }
    return revised ? newest : 0;
}

/* Whether a mail was sent after another. git dates a patch by its commit, which a new version keeps. */
static bool is_later(const Mail *mail, const Mail *other)
{
    if (mail->from_git || other->from_git)
        return false;
    return mail->date && other->date && mail->date != other->date ? mail->date > other->date
                                                                  : mail->index > other->index;
}

static bool refuse_disagreement(const Thread *thread, const Mail *by_name, const Mail *by_date, GError **error)
{
    return error_at(error, thread->name,
                    "mail %d has the highest version, but mail %d is later and has a patch too" SAVE_HINT,
                    by_name->index, by_date->index);
}

static int by_number(const void *a, const void *b)
{
    return (*(Mail *const *)a)->number - (*(Mail *const *)b)->number;
}

/* Sorts the mails of one series by their numbers. Mails of different series keep the file's order. */
static bool sort_series(const Thread *thread, GPtrArray *mails, GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    const Mail *first = list_at(mails, 0);
    bool one_series = true;

    EACH (Mail, mail, mails) {
        /* Joined series repeat their numbers, but not their titles. */
        char *place = g_strdup_printf("%d %s", mail->number, mail->from_git || !mail->number ? mail->title : "");
        const Mail *rival = g_hash_table_lookup(places, place);

        g_hash_table_insert(places, place, mail);
        if (rival && (mail->number || !mail->from_git))
            return error_at(error, thread->name,
                            "mails %d and %d have the same place in the series, and the same version" SAVE_HINT,
                            rival->index, mail->index);
        one_series &= mail->number && mail->total == first->total && mail->version == first->version &&
                      g_hash_table_add(numbers, GINT_TO_POINTER(mail->number));
    }
    if (one_series)
        g_ptr_array_sort(mails, by_number);
    if (!one_series && first->number && mails->len > 1)
        warn(thread, "this holds more than one series, and all are taken in the file's order");
    return true;
}

/* A file with only one mail is one patch. If it came with others, the folder or the archive has been checked. */
static bool check_whole(const Thread *thread, const GPtrArray *mails, GError **error)
{
    Arena *arena = thread->unpacker->arena;
    GPtrArray *parts = arena_list(arena);

    EACH (Mail, mail, mails) {
        SeriesPart *part = ARENA_NEW(arena, SeriesPart, 1);

        *part = (SeriesPart){
            .name = arena_printf(arena, "mail %d", mail->index), .number = mail->number, .total = mail->total};
        g_ptr_array_add(parts, part);
    }
    return !thread->several || series_check_whole(arena, thread->name, parts, NULL, error);
}

static bool choose_sent_by_git(const Thread *thread, GPtrArray *patches, GError **error)
{
    Arena *arena = thread->unpacker->arena;
    GPtrArray *mails = arena_list(arena), *taken = arena_list(arena);
    int newest = newest_version(thread->mails);
    const Mail *last_older = NULL;

    EACH (Mail, mail, thread->mails) {
        if (!mail->reply && (!newest || mail->version == newest)) {
            g_ptr_array_add(mails, mail);
            continue;
        }
        leave_out(thread, mail, mail->reply ? "a reply" : "an older version");
        if (!mail->reply && (!last_older || is_later(mail, last_older)))
            last_older = mail;
    }
    if (last_older && last_older->date && is_later(last_older, list_at(mails, 0)))
        return refuse_disagreement(thread, list_at(mails, 0), last_older, error);
    if (!sort_series(thread, mails, error) || !check_whole(thread, mails, error))
        return false;
    EACH (Mail, mail, mails) {
        g_ptr_array_add(taken, arena_printf(arena, "mail %d, \"%s\"", mail->index, mail->subject));
        if (!add_patches(thread, mail, patches, error))
            return false;
    }
    if (mails->len < thread->mails->len)
        warn(thread, "took %s", arena_take(arena, text_join(taken, "; ")));
    return true;
}

static bool refuse_rivals(const Thread *thread, int first, int second, GError **error)
{
    return error_at(error, thread->name,
                    "mails %d and %d both have patches, and their names do not say which is newer\n"
                    "hint: Save the one mail that you want.",
                    MIN(first, second), MAX(first, second));
}

static bool choose_attached(const Thread *thread, GPtrArray *patches, GError **error)
{
    GPtrArray *members = arena_list(thread->unpacker->arena), *passed_over = arena_list(thread->unpacker->arena);
    const Mail *chosen = list_at(thread->mails, 0);

    EACH (Mail, mail, thread->mails) {
        g_ptr_array_extend(members, mail->attached, NULL, NULL);
        g_ptr_array_extend(passed_over, mail->passed_over, NULL, NULL);
    }
    if (!members->len)
        return refuse_rivals(thread, chosen->index, ((Mail *)list_at(thread->mails, 1))->index, error);
    members = member_choose(thread->unpacker, thread->name, members, passed_over, error);
    if (!members)
        return false;
    EACH (Mail, mail, thread->mails)
        chosen = mail->index == ((Member *)list_at(members, 0))->mail ? mail : chosen;
    EACH (Member, member, members) {
        if (member->mail != chosen->index)
            return refuse_rivals(thread, chosen->index, member->mail, error);
    }
    EACH (Mail, mail, thread->mails) {
        if ((mail->attached->len || !mail->reply) && is_later(mail, chosen))
            return refuse_disagreement(thread, chosen, mail, error);
        if (!mail->attached->len)
            leave_out(thread, mail, "a diff in the text beside attached patches");
    }
    g_ptr_array_extend(patches, members, NULL, NULL);
    return true;
}

static bool is_sent_by_git(const GPtrArray *mails)
{
    bool by_git = false;

    EACH (Mail, mail, mails) {
        if (mail->attached->len && !mail->number && (mail->reply || mail->attached->len > 1))
            return false;
        by_git |= !mail->reply && (!mail->attached->len || mail->number);
    }
    return by_git;
}

GPtrArray *thread_choose(Unpacker *unpacker, const char *name, GBytes *content, GError **error)
{
    const GPtrArray *all = mail_read(unpacker, name, content, error);
    GPtrArray *patches = arena_list(unpacker->arena);
    Thread thread = {
        .unpacker = unpacker, .name = name, .mails = arena_list(unpacker->arena), .several = list_length(all) > 1};
    bool chosen;

    if (!all)
        return NULL;
    guint warnings = unpacker->warnings->len;

    find_patches(&thread, all);
    bool left_a_diff = unpacker->warnings->len > warnings;

    if (!thread.mails->len) {
        /* The whole file goes to the patch parser, whose error says what is wrong with it. */
        g_ptr_array_add(patches,
                        arena_own(unpacker->arena, g_memdup2(&(Member){.content = content}, sizeof(Member)), g_free));
        chosen = !left_a_diff || error_at(error, name, "this holds no patch");
    } else if (is_sent_by_git(thread.mails))
        chosen = choose_sent_by_git(&thread, patches, error);
    else if (thread.mails->len == 1)
        chosen = add_patches(&thread, list_at(thread.mails, 0), patches, error);
    else
        chosen = choose_attached(&thread, patches, error);
    /* After a refusal, "took the newest version" would only mislead. */
    if (!chosen && thread.mails->len)
        g_ptr_array_set_size(unpacker->warnings, (int)warnings);
    return chosen ? patches : NULL;
}
