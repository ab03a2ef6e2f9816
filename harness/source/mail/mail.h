/* Patches in a saved mail or an mbox. */
#pragma once
/* Circle of includes: an archive may hold mails and a mail may hold archives, so this and unpack.h call each other. */

#include "harness/source/mail/member.h"

typedef struct {
    int index; /* in the file, from 1 */
    const char *subject, *title;
    int version, number, total; /* from "[PATCH v2 3/7] title" */
    bool reply;
    bool from_git;          /* git format-patch wrote it to a file, and it was never sent */
    gint64 date;            /* in seconds; 0 if it has none */
    GPtrArray *texts;       /* Member: diffs in its text */
    GPtrArray *attached;    /* Member: files that are patches by their names */
    GPtrArray *others;      /* Member: archives, and files that hold a diff though their names do not say so */
    GPtrArray *passed_over; /* char: files that hold a diff but are no patch, such as regression.diffs */
} Mail;

bool mail_recognize(GBytes *content);

/* All the file's mails (Mail). */
GPtrArray *mail_read(Unpacker *unpacker, const char *name, GBytes *content, GError **error);
