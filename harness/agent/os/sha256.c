#include "harness/agent/os/sha256.h"

#include <stdio.h>
#include <string.h>

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t x, int n)
{
    return x >> n | x << (32 - n);
}

static void compress(Sha256 *hash)
{
    uint32_t w[64], *s = hash->state;
    uint32_t a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];

    for (int i = 0; i < 16; i++) {
        const unsigned char *p = hash->block + 4 * i;

        w[i] = (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
    }
    for (int i = 16; i < 64; i++) {
        uint32_t x = w[i - 15], y = w[i - 2];

        w[i] =
            w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
    for (int i = 0; i < 64; i++) {
        uint32_t t1 =
            h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + w[i];
        uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));

        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    s[0] += a, s[1] += b, s[2] += c, s[3] += d, s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

Sha256 sha256_start(void)
{
    return (Sha256){
        .state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
}

void sha256_add(Sha256 *hash, const void *data, size_t size)
{
    for (const char *next = data; size > 0;) {
        size_t used = (size_t)(hash->size % 64), step = size < 64 - used ? size : 64 - used;

        memcpy(hash->block + used, next, step);
        hash->size += step;
        next += step;
        size -= step;
        if (hash->size % 64 == 0)
            compress(hash);
    }
}

void sha256_add_text(Sha256 *hash, const char *text)
{
    sha256_add(hash, text, strlen(text) + 1);
}

Digest sha256_finish(Sha256 *hash)
{
    uint64_t bits = hash->size * 8;
    Digest digest;

    sha256_add(hash, "\x80", 1);
    while (hash->size % 64 != 56)
        sha256_add(hash, "", 1);
    for (int shift = 56; shift >= 0; shift -= 8)
        sha256_add(hash, &(unsigned char){(unsigned char)(bits >> shift)}, 1);
    for (int i = 0; i < 8; i++)
        snprintf(digest.hex + 8 * i, 9, "%08x", (unsigned)hash->state[i]);
    return digest;
}

bool sha256_file(const char *path, Digest *digest, Fault *fault)
{
    FILE *file = fopen(path, "rb");
    Sha256 hash = sha256_start();
    char chunk[65536];

    if (!file)
        return fault_errno(fault, "could not open %s", path);
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        sha256_add(&hash, chunk, size);
    bool ok = !ferror(file) || fault_errno(fault, "could not read %s", path);

    fclose(file);
    *digest = sha256_finish(&hash);
    return ok;
}
