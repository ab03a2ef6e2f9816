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

/* Owns many small allocations, and frees them together. Start from {0}. */
typedef struct {
    Buffer pointers;
} Pool;

/* Zeroed memory, and a copy of a text. The text may be NULL. */
void *pool_new(Pool *pool, size_t size);
char *pool_text(Pool *pool, const char *text);

void pool_clear(Pool *pool);

/* Clears a pool that malloc() has made, and frees it. */
void pool_free(void *pool);

/* A reply gives it as a number. */
typedef enum {
    FAULT_HOST,             /* the host is in trouble, and may recover */
    FAULT_DISK_FULL,        /* the same, and room on its disk may help */
    FAULT_HOPELESS,         /* trying again will not help */
    FAULT_TRIAL_FILLS_DISK, /* the same, since one trial writes more than the disk has free */
} FaultCode;

typedef struct {
    char text[1024];
    FaultCode code;
} Fault;

/* All return false, so that a caller can `return fault_set(...)`. The last adds errno's text, and takes its code. */
bool fault_set(Fault *fault, const char *format, ...) PRINTF_LIKE(2);
bool fault_set_code(Fault *fault, FaultCode code, const char *format, ...) PRINTF_LIKE(3);
bool fault_errno(Fault *fault, const char *format, ...) PRINTF_LIKE(2);
