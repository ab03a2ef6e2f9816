/* From a file as it came, compressed or in a tarball or a mail, to the texts of its patches, in their order. */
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

/* A file of an archive, or an attachment. */
typedef struct {
    const char *name;
    GBytes *content; /* the arena's */
    int mail;        /* which mail it came with */
} Member;

/* Adds to the unpacker's texts. The content must outlive them. `depth` starts at 0. */
bool unpack(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error);

/* The rest is for the readers of mail. */

/* Counts a member, or with a size its bytes, against the limits. */
bool unpack_count(Unpacker *unpacker, const char *name, int members, gsize size, GError **error);
void unpack_add_text(Unpacker *unpacker, const char *name, int lines_before, GBytes *content);

/* Those members (Member) that are the series, in order. */
GPtrArray *unpack_choose(Unpacker *unpacker, const char *name, const GPtrArray *members, GError **error);
bool unpack_members(Unpacker *unpacker, const char *name, const GPtrArray *members, int depth, GError **error);

bool unpack_is_archive(GBytes *content);
