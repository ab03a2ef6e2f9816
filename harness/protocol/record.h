/*
 * Structs as messages. A record is declared by a list of its fields, from which these macros make its struct and its
 * RecordSpec; jobs.h has the lists. A row is F(S, TYPE, name, Other, "meaning"), where S is the struct, and Other
 * names an enum or a record.
 *
 * A field that is NULL, false or empty is not sent. A record within another is sent between the fields "{name" and
 * "}", but an INLINE one as part of the other. A STATUS is a CHOICE that may not be missing.
 */
#pragma once

#include "harness/protocol/message.h"

typedef struct {
    const char *const *items;
    size_t count;
} Texts;

#define MEMBER_TEXT(name, Other) const char *name;
#define MEMBER_TEXTS(name, Other) Texts name;
#define MEMBER_NUMBER(name, Other) long long name;
#define MEMBER_FLAG(name, Other) bool name;
#define MEMBER_CHOICE(name, Other) Other name;
#define MEMBER_STATUS(name, Other) Other name;
#define MEMBER_INLINE(name, Other) Other name;
#define MEMBER_RECORD(name, Other) Other *name; /* NOLINT(bugprone-macro-parentheses) */
#define MEMBER_RECORDS(name, Other)                                                                                    \
    struct {                                                                                                           \
        Other *items; /* NOLINT(bugprone-macro-parentheses) */                                                         \
        size_t count;                                                                                                  \
    } name; /* NOLINT(bugprone-macro-parentheses) */

typedef enum {
    AS_TEXT,
    AS_TEXTS,
    AS_NUMBER,
    AS_FLAG,
    AS_CHOICE,
    AS_STATUS,
    AS_INLINE,
    AS_RECORD,
    AS_RECORDS
} MemberType;

typedef struct RecordSpec RecordSpec;

typedef struct {
    const char *name;
    MemberType type;
    size_t offset;
    const char *meaning;
    const char *choices; /* the enum's names in order, with spaces between them */
    const RecordSpec *record;
} MemberSpec;

struct RecordSpec {
    const char *name, *meaning;
    size_t size;
    const MemberSpec *members; /* until one without a name */
};

#define RECORD_MEMBER(Record, type, name, Other, meaning) MEMBER_##type(name, Other)

/* Declares the struct `Name`, and `Name_spec`. */
#define RECORD_DECLARE(Name, FIELDS, meaning)                                                                          \
    typedef struct {                                                                                                   \
        FIELDS(RECORD_MEMBER, Name)                                                                                    \
    } Name; /* NOLINT(bugprone-macro-parentheses) */                                                                   \
    extern const RecordSpec Name##_spec;

/* Appends the record's fields. */
void record_encode(const RecordSpec *spec, const void *record, Message *message);

/*
 * Fills a zeroed record with copies that the pool owns. It passes over fields that the record does not have.
 */
bool record_decode(const RecordSpec *spec, const Message *message, void *record, Pool *pool, Fault *fault);
