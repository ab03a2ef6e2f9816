/* A libFuzzer target for everything that parses the other side's bytes. tools/fuzz runs it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "harness/protocol/jobs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void decode_records(const Message *message)
{
    for (const RecordSpec *const *spec = job_records; *spec; spec++) {
        Pool pool = {0};
        Fault fault;

        (void)record_decode(*spec, message, pool_new(&pool, (*spec)->size), &pool, &fault);
        pool_clear(&pool);
    }
}

/* Whatever decodes must encode to the same bytes. */
static void decode_all(Buffer *in)
{
    Buffer original = {0}, again = {0};
    Message message = {0};
    Fault fault;

    buffer_append(&original, in->data, in->size);
    while (message_decode(in, &message, &fault) == FRAME_OK) {
        message_encode(&message, &again);
        (void)protocol_is_id(message_get(&message, "id", NULL));
        (void)message_get_int(&message, "offset", 0);
        decode_records(&message);
        message_clear(&message);
    }
    if (again.size + in->size != original.size || memcmp(buffer_text(&again), original.data, again.size) != 0)
        abort();
    buffer_clear(&original);
    buffer_clear(&again);
}

/* Gives the bytes a valid header, which a fuzzer cannot guess, so that it reaches the field parser. */
static void frame_bytes(const uint8_t *data, size_t size, Buffer *out)
{
    uint32_t crc = 0xffffffffU;
    uint8_t header[12] = "PGJF";

    for (size_t i = 0; i < size * 8; i++)
        crc = (crc >> 1) ^ ((crc ^ (uint32_t)(data[i / 8] >> (i % 8))) & 1 ? 0xedb88320U : 0);
    for (int i = 0; i < 4; i++) {
        header[4 + i] = (uint8_t)(size >> (24 - 8 * i));
        header[8 + i] = (uint8_t)(~crc >> (24 - 8 * i));
    }
    buffer_append(out, header, sizeof header);
    buffer_append(out, data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer raw = {0}, framed = {0};
    Fault fault;
    int version;

    buffer_append(&raw, data, size);
    (void)protocol_read_greeting(&raw, &version, &fault);
    decode_all(&raw);
    frame_bytes(data, size, &framed);
    decode_all(&framed);
    buffer_clear(&raw);
    buffer_clear(&framed);
    return 0;
}
