/* SHA-256 (FIPS 180-4), for cache keys and uploads. The agent may link nothing but libc. */
#pragma once

#include "harness/protocol/buffer.h"

#include <stdint.h>

typedef struct {
    uint32_t state[8];
    uint64_t size;
    unsigned char block[64];
} Sha256;

typedef struct {
    char hex[65];
} Digest;

Sha256 sha256_start(void);
void sha256_add(Sha256 *hash, const void *data, size_t size);

/* Adds the text with its NUL, so that "ab", "c" differs from "a", "bc". */
void sha256_add_text(Sha256 *hash, const char *text);
Digest sha256_finish(Sha256 *hash);
bool sha256_file(const char *path, Digest *digest, Fault *fault);
