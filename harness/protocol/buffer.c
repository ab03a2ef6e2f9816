#include "harness/protocol/buffer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *checked_realloc(void *memory, size_t size)
{
    memory = realloc(memory, size ? size : 1);
    if (!memory)
        abort();
    return memory;
}

void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    if (!buffer->data || buffer->size + size >= buffer->capacity) {
        buffer->capacity = buffer->size + buffer->size / 2 + size + 1;
        buffer->data = checked_realloc(buffer->data, buffer->capacity);
    }
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_consume(Buffer *buffer, size_t size)
{
    if (!size)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_clear(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void *pool_new(Pool *pool, size_t size)
{
    void *memory = memset(checked_realloc(NULL, size), 0, size);

    buffer_append(&pool->pointers, &memory, sizeof memory);
    return memory;
}

char *pool_text(Pool *pool, const char *text)
{
    return text ? memcpy(pool_new(pool, strlen(text) + 1), text, strlen(text) + 1) : NULL;
}

void pool_clear(Pool *pool)
{
    for (size_t at = 0; at < pool->pointers.size; at += sizeof(void *)) {
        void *memory;

        memcpy(&memory, pool->pointers.data + at, sizeof memory);
        free(memory);
    }
    buffer_clear(&pool->pointers);
}

void pool_free(void *pool)
{
    pool_clear(pool);
    free(pool);
}

bool fault_set(Fault *fault, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(fault->text, sizeof fault->text, format, args);
    va_end(args);
    fault->code = FAULT_HOST;
    return false;
}

bool fault_set_code(Fault *fault, FaultCode code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(fault->text, sizeof fault->text, format, args);
    va_end(args);
    fault->code = code;
    return false;
}

bool fault_errno(Fault *fault, const char *format, ...)
{
    int cause = errno;
    char what[sizeof fault->text - 128];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    return fault_set_code(fault, cause == ENOSPC || cause == EDQUOT ? FAULT_DISK_FULL : FAULT_HOST, "%s: %s", what,
                          strerror(cause));
}
