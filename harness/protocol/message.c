/* Decoding trusts nothing: every length is checked against what has arrived. frame_fuzz.c exercises it. */
#include "harness/protocol/message.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "PGJF"
#define HEADER_SIZE 12
#define MAX_BANNER 65536

static void add_field(Message *message, const char *name, size_t name_size, const void *value, size_t size)
{
    Field field = {{0}, {0}};

    buffer_append(&field.name, name, name_size);
    buffer_append(&field.value, value, size);
    /* The capacity is the next power of two. */
    if ((message->count & (message->count - 1)) == 0)
        message->fields = checked_realloc(message->fields, (message->count * 2 + 1) * sizeof(Field));
    message->fields[message->count++] = field;
}

void message_add_bytes(Message *message, const char *name, const void *value, size_t size)
{
    add_field(message, name, strlen(name), value, size);
}

void message_add(Message *message, const char *name, const char *value)
{
    if (value)
        message_add_bytes(message, name, value, strlen(value));
}

void message_add_int(Message *message, const char *name, long long value)
{
    char text[24];

    snprintf(text, sizeof text, "%lld", value);
    message_add(message, name, text);
}

void message_add_all(Message *message, const Message *from)
{
    for (size_t i = 0; i < from->count; i++)
        message_add_bytes(message, from->fields[i].name.data, from->fields[i].value.data, from->fields[i].value.size);
}

const Field *message_find(const Message *message, const char *name, const Field *after)
{
    for (size_t i = after ? (size_t)(after - message->fields) + 1 : 0; i < message->count; i++) {
        if (strcmp(message->fields[i].name.data, name) == 0)
            return &message->fields[i];
    }
    return NULL;
}

const char *message_get(const Message *message, const char *name, const char *fallback)
{
    const Field *field = message_find(message, name, NULL);

    return field ? field->value.data : fallback;
}

long long message_get_int(const Message *message, const char *name, long long fallback)
{
    const char *text = message_get(message, name, "");
    char *end;

    errno = 0;
    long long value = strtoll(text, &end, 10);

    return end == text || *end || errno ? fallback : value;
}

void message_add_fault(Message *message, const Fault *fault)
{
    message_add(message, "fault", fault->text);
    message_add_int(message, "code", fault->code);
}

bool message_get_fault(const Message *message, Fault *fault)
{
    fault_set_code(fault, (FaultCode)message_get_int(message, "code", FAULT_HOST), "%s",
                   message_get(message, "fault", ""));
    return message_find(message, "fault", NULL);
}

void message_clear(Message *message)
{
    for (size_t i = 0; i < message->count; i++) {
        buffer_clear(&message->fields[i].name);
        buffer_clear(&message->fields[i].value);
    }
    free(message->fields);
    *message = (Message){0};
}

static uint32_t checksum(const char *data, size_t size)
{
    uint32_t table[256], crc = 0xffffffffU;

    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = (table[i] >> 1) ^ (table[i] & 1 ? 0xedb88320U : 0);
    }
    for (size_t i = 0; i < size; i++)
        crc = table[(crc ^ (unsigned char)data[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}

static void put_u32(Buffer *out, size_t value)
{
    for (int shift = 24; shift >= 0; shift -= 8) {
        unsigned char byte = (unsigned char)(value >> shift);

        buffer_append(out, &byte, 1);
    }
}

static size_t get_u32(const char *data)
{
    size_t value = 0;

    for (int i = 0; i < 4; i++)
        value = value << 8 | (unsigned char)data[i];
    return value;
}

void message_encode(const Message *message, Buffer *out)
{
    Buffer body = {0};

    for (size_t i = 0; i < message->count; i++) {
        const Field *field = &message->fields[i];

        put_u32(&body, field->name.size);
        buffer_append(&body, field->name.data, field->name.size);
        put_u32(&body, field->value.size);
        buffer_append(&body, field->value.data, field->value.size);
    }
    buffer_append(out, MAGIC, 4);
    put_u32(out, body.size);
    put_u32(out, checksum(body.data, body.size));
    buffer_append(out, body.data, body.size);
    buffer_clear(&body);
}

static const char *take_string(const char **at, const char *end, size_t *size)
{
    if (end - *at < 4)
        return NULL;
    const char *start = *at + 4;

    *size = get_u32(*at);
    if (*size > (size_t)(end - start))
        return NULL;
    *at = start + *size;
    return start;
}

static bool decode_fields(const char *at, const char *end, Message *message)
{
    while (at < end) {
        size_t name_size, size;
        const char *name = take_string(&at, end, &name_size);
        const char *value = name ? take_string(&at, end, &size) : NULL;

        if (!value || memchr(name, '\0', name_size) || message->count == PROTOCOL_MAX_FIELDS) {
            message_clear(message);
            return false;
        }
        add_field(message, name, name_size, value, size);
    }
    return true;
}

static FrameStatus bad_frame(Fault *fault, const char *why)
{
    fault_set(fault, "%s", why);
    return FRAME_BAD;
}

FrameStatus message_decode(Buffer *in, Message *message, Fault *fault)
{
    if (in->size && memcmp(in->data, MAGIC, in->size < 4 ? in->size : 4) != 0)
        return bad_frame(fault, "foreign text arrived in place of a message");
    if (in->size < HEADER_SIZE)
        return FRAME_INCOMPLETE;

    size_t size = get_u32(in->data + 4);
    const char *body = in->data + HEADER_SIZE;

    if (size > PROTOCOL_MAX_FRAME - HEADER_SIZE)
        return bad_frame(fault, "a message is larger than the limit of 8 MiB");
    if (in->size < HEADER_SIZE + size)
        return FRAME_INCOMPLETE;
    if (checksum(body, size) != get_u32(in->data + 8))
        return bad_frame(fault, "a message was damaged on its way");
    if (!decode_fields(body, body + size, message))
        return bad_frame(fault, "a message has malformed fields");
    buffer_consume(in, HEADER_SIZE + size);
    return FRAME_OK;
}

FrameStatus protocol_read_greeting(Buffer *in, int *version, Fault *fault)
{
    const size_t length = strlen(PROTOCOL_GREETING);

    for (size_t at = 0; at + length < in->size; at++) {
        if (memcmp(in->data + at, PROTOCOL_GREETING, length) != 0)
            continue;
        const char *digits = in->data + at + length;
        size_t count = strspn(digits, "0123456789");

        if (count > 0 && count < 9 && digits[count] == '\n') {
            *version = (int)strtol(digits, NULL, 10);
            buffer_consume(in, at + length + count + 1);
            return FRAME_OK;
        }
    }
    return in->size > MAX_BANNER ? bad_frame(fault, "64 kB of text arrived, and no agent's greeting")
                                 : FRAME_INCOMPLETE;
}

bool protocol_is_id(const char *text)
{
    size_t length = text ? strlen(text) : 0;

    return length > 0 && length <= 128 && text[0] != '-' &&
           strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == length;
}

bool protocol_is_token(const char *text)
{
    size_t length = 0;

    while (text[length] > ' ' && text[length] <= '~')
        length++;
    return !text[length] && length >= 16 && length <= 256;
}
