/* The files inside an archive or a mail: the limits on them, and which of them make up the series. */
#pragma once

#include "harness/model/matrix.h"
#include "harness/source/patch/patch.h"

typedef struct {
    Arena *arena;
    GPtrArray *texts;    /* PatchText */
    GPtrArray *warnings; /* char */
    gsize unpacked;      /* bytes so far */
    int members;         /* of archives and mails so far */
} Unpacker;

/* A file of an archive, an attachment, or a whole mail. */
typedef struct {
    const char *name; /* NULL for a whole mail, which is not encoded */
    GBytes *content;  /* the arena's */
    int mail;         /* which mail it came with, from 1; or 0 */
    int lines_before; /* in the file, for a whole mail */
    bool is_body;     /* it is a mail's decoded text */
} Member;

/* Counts members, or with a size their bytes, against the limits. */
bool member_count(Unpacker *unpacker, const char *name, int members, gsize size, GError **error);
bool member_refuse_size(const char *name, GError **error);

/* Those members (Member) that are the series, in order. `passed_over` names (char) a mail's other files, or is NULL. */
GPtrArray *member_choose(Unpacker *unpacker, const char *name, const GPtrArray *members, const GPtrArray *passed_over,
                         GError **error);

bool member_has_magic(GBytes *content, gsize offset, const char *magic);
bool member_is_gzip(GBytes *content);
bool member_is_archive(GBytes *content);
