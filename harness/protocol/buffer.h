/* A growing run of bytes, and the error struct of the code that has no GLib. Running out of memory aborts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(n) __attribute__((format(printf, (n), (n) + 1)))
#else
#define PRINTF_LIKE(n)
#endif

/* Start from {0}. Once anything is appended, data ends with a NUL that size does not count. */
typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *data, size_t size);

/* Drops bytes from the front. */
void buffer_consume(Buffer *buffer, size_t size);

/* Never NULL. */
const char *buffer_text(const Buffer *buffer);

void buffer_clear(Buffer *buffer);

void *checked_realloc(void *memory, size_t size);

typedef struct {
    char text[1024];
} Fault;

/* Both return false, so that a caller can `return fault_set(...)`. The second adds errno's text. */
bool fault_set(Fault *fault, const char *format, ...) PRINTF_LIKE(2);
bool fault_errno(Fault *fault, const char *format, ...) PRINTF_LIKE(2);
