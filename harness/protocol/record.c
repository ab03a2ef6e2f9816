#include "harness/protocol/record.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The shape of every member that is declared as RECORDS. */
typedef struct {
    char *items;
    size_t count;
} Records;

/* Moves past so many of a list of names, or to its end. */
static const char *skip_names(const char *names, int count)
{
    for (; count > 0 && *names; count--) {
        names += strcspn(names, " ");
        names += *names == ' ';
    }
    return names;
}

static void encode_nested(const MemberSpec *member, const void *record, Message *message)
{
    char opening[64];

    snprintf(opening, sizeof opening, "{%s", member->name);
    message_add(message, opening, "");
    record_encode(member->record, record, message);
    message_add(message, "}", "");
}

static void encode_member(const MemberSpec *member, const void *place, Message *message)
{
    const char *name = member->name;
    Records records = {0};

    switch (member->type) {
    case AS_TEXT:
        message_add(message, name, *(const char *const *)place);
        break;
    case AS_TEXTS:
        for (size_t i = 0; i < ((const Texts *)place)->count; i++)
            message_add(message, name, ((const Texts *)place)->items[i]);
        break;
    case AS_NUMBER:
        message_add_int(message, name, *(const long long *)place);
        break;
    case AS_FLAG:
        message_add(message, name, *(const bool *)place ? "1" : NULL);
        break;
    case AS_CHOICE:
    case AS_STATUS: {
        const char *choice = skip_names(member->choices, *(const int *)place);

        message_add_bytes(message, name, choice, strcspn(choice, " "));
        break;
    }
    case AS_INLINE:
        record_encode(member->record, place, message);
        break;
    case AS_RECORD:
        memcpy(&records.items, place, sizeof records.items);
        records.count = records.items != NULL;
        break;
    case AS_RECORDS:
        memcpy(&records, place, sizeof records);
        break;
    }
    for (size_t i = 0; i < records.count; i++)
        encode_nested(member, records.items + i * member->record->size, message);
}

void record_encode(const RecordSpec *spec, const void *record, Message *message)
{
    for (const MemberSpec *member = spec->members; member->name; member++)
        encode_member(member, (const char *)record + member->offset, message);
}

/* The fields of one record, with those of the records within it. */
typedef struct {
    const Field *first, *end;
} Range;

/* 1 at a record's start, and -1 at its end. */
static int nesting_of(const Field *field)
{
    return (field->name.data[0] == '{') - (field->name.data[0] == '}');
}

/* The field after this one, or if this opens a record, after that record's end. */
static const Field *next_field(const Field *field, const Field *end)
{
    int depth = 0;

    do {
        depth += nesting_of(field);
        field++;
    } while (field < end && depth > 0);
    return field;
}

/* The range's first field for this member, or its end. */
static const Field *find_field(const MemberSpec *member, Range range)
{
    const Field *field = range.first;

    while (field < range.end && strcmp(field->name.data + (field->name.data[0] == '{'), member->name) != 0)
        field = next_field(field, range.end);
    return field;
}

static bool decode_choice(const MemberSpec *member, const char *text, int *value)
{
    *value = 0;
    for (const char *name = member->choices; *name; name = skip_names(name, 1), ++*value) {
        if (strcspn(name, " ") == strlen(text) && strncmp(name, text, strlen(text)) == 0)
            return true;
    }
    return false;
}

static bool decode_value(const MemberSpec *member, const char *text, void *place, Pool *pool)
{
    char *end;

    if (member->choices)
        return decode_choice(member, text, place);
    if (member->type == AS_NUMBER) {
        errno = 0;
        *(long long *)place = strtoll(text, &end, 10);
        return end != text && !*end && !errno;
    }
    if (member->type == AS_FLAG)
        *(bool *)place = strcmp(text, "1") == 0;
    else
        *(const char **)place = pool_text(pool, text);
    return true;
}

static bool decode_range(const RecordSpec *spec, Range range, void *record, Pool *pool, Fault *fault);

static bool decode_list(const MemberSpec *member, Range range, void *place, Pool *pool, Fault *fault)
{
    size_t size = member->record ? member->record->size : sizeof(char *);
    Records list = {0};

    for (Range rest = range; (rest.first = find_field(member, rest)) < rest.end; list.count++)
        rest.first = next_field(rest.first, rest.end);
    list.items = list.count ? pool_new(pool, list.count * size) : NULL;
    for (size_t i = 0; i < list.count; i++) {
        const Field *field = find_field(member, range);
        void *item = list.items + i * size;

        range.first = next_field(field, range.end);
        if (!member->record)
            *(const char **)item = pool_text(pool, field->value.data);
        else if (!decode_range(member->record, (Range){.first = field + 1, .end = range.first}, item, pool, fault))
            return false;
    }
    memcpy(place, &list, member->type == AS_RECORD ? sizeof list.items : sizeof list);
    return true;
}

static bool decode_member(const MemberSpec *member, Range range, void *place, Pool *pool, Fault *fault)
{
    if (member->type == AS_INLINE)
        return decode_range(member->record, range, place, pool, fault);
    if (member->record || member->type == AS_TEXTS)
        return decode_list(member, range, place, pool, fault);
    const Field *field = find_field(member, range);

    /* Its absence must not pass for success. */
    if (field == range.end && member->type == AS_STATUS)
        return fault_set_code(fault, FAULT_HOPELESS, "a result has no status");
    return field == range.end || decode_value(member, field->value.data, place, pool) ||
           fault_set_code(fault, FAULT_HOPELESS, "the field \"%s\" cannot be \"%.80s\"", member->name,
                          field->value.data);
}

static bool decode_range(const RecordSpec *spec, Range range, void *record, Pool *pool, Fault *fault)
{
    for (const MemberSpec *member = spec->members; member->name; member++) {
        if (!decode_member(member, range, (char *)record + member->offset, pool, fault))
            return false;
    }
    return true;
}

bool record_decode(const RecordSpec *spec, const Message *message, void *record, Pool *pool, Fault *fault)
{
    int depth = 0;

    for (size_t i = 0; i < message->count && depth >= 0; i++)
        depth += nesting_of(&message->fields[i]);
    if (depth != 0)
        return fault_set_code(fault, FAULT_HOPELESS, "a record lacks its start or its end");
    Range all = {.first = message->fields, .end = message->count ? message->fields + message->count : message->fields};

    return decode_range(spec, all, record, pool, fault);
}
