/* Patches in a saved mail or an mbox. */
#pragma once
/* Circle of includes: an archive may hold mails and a mail may hold archives, so this and unpack.h call each other. */

#include "harness/source/mail/unpack.h"

typedef struct {
    int index, lines_before;
    const char *subject, *title;
    int version, number, total; /* from "[PATCH v2 3/7] title" */
    GBytes *raw;                /* if its text is a diff, and not encoded */
    GPtrArray *texts;           /* Member: encoded diffs that have no name */
    GPtrArray *attached;        /* Member */
    GPtrArray *passed_over;     /* char: other parts that hold a diff */
} Mail;

bool mail_recognize(GBytes *content);

/* Those mails (Mail) that carry a patch. */
GPtrArray *mail_read(Unpacker *unpacker, const char *name, GBytes *content, GError **error);

/* Chooses among those, and adds their patches to the unpacker's texts. */
bool thread_unpack(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error);
