#include "harness/source/patch/binary.h"

#include <gio/gio.h>
#include <string.h>

#include "harness/matrix/series.h"

GBytes *binary_inflate(GBytes *compressed, bool gzip, gsize limit, InflateFault *fault)
{
    g_autoptr(GZlibDecompressor) zlib =
        g_zlib_decompressor_new(gzip ? G_ZLIB_COMPRESSOR_FORMAT_GZIP : G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
    g_autoptr(GByteArray) out = g_byte_array_new();
    gsize left, used, made;
    const guint8 *in = g_bytes_get_data(compressed, &left);
    guint8 chunk[65536];

    for (*fault = INFLATE_DAMAGED; in && out->len <= limit;) {
        GConverterResult result = g_converter_convert(G_CONVERTER(zlib), in, left, chunk, sizeof chunk,
                                                      G_CONVERTER_INPUT_AT_END, &used, &made, NULL);

        if (result == G_CONVERTER_ERROR)
            return NULL;
        g_byte_array_append(out, chunk, (guint)made);
        in += used;
        left -= used;
        /* gzip files may be joined, and tar pads them with zeros. */
        if (result == G_CONVERTER_FINISHED && out->len <= limit && (!left || !*in))
            return g_byte_array_free_to_bytes(g_steal_pointer(&out));
        if (result == G_CONVERTER_FINISHED)
            g_converter_reset(G_CONVERTER(zlib));
    }
    *fault = in ? INFLATE_TOO_LARGE : INFLATE_DAMAGED;
    return NULL;
}

/* A letter for the length, and then five characters for each four bytes. */
static bool decode_base85(const char *line, GByteArray *out)
{
    static const char digits[] =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    guint left = g_ascii_isupper(*line) ? (guint)(*line - 'A' + 1) : (guint)(*line - 'a' + 27);

    if (!g_ascii_isalpha(*line++) || strlen(line) != (left + 3) / 4 * 5 || strspn(line, digits) != strlen(line))
        return false;
    for (; left; left -= MIN(left, 4)) {
        guint32 value = 0;

        for (int i = 0; i < 5; i++)
            value = value * 85 + (guint32)(strchr(digits, *line++) - digits);
        value = GUINT32_TO_BE(value);
        g_byte_array_append(out, (const guint8 *)&value, MIN(left, 4));
    }
    return true;
}

typedef struct {
    const guint8 *at, *end;
} Cursor;

/* Returns zero past the end. A delta that is cut short then fails the check of the result's size and id. */
static gsize next_byte(Cursor *cursor)
{
    return cursor->at < cursor->end ? *cursor->at++ : 0;
}

static gsize read_size(Cursor *cursor)
{
    gsize size = 0, byte = 0x80;

    for (int shift = 0; (byte & 0x80) && shift < 32; shift += 7)
        size |= ((byte = next_byte(cursor)) & 0x7f) << shift;
    return size;
}

/* The bits say which of a number's bytes are written. */
static gsize read_sparse(Cursor *cursor, gsize bits, int count)
{
    gsize value = 0;

    for (int i = 0; i < count; i++)
        value |= bits >> i & 1 ? next_byte(cursor) << 8 * i : 0;
    return value;
}

/* Git's delta: two sizes, and then orders to copy from the old file or to insert what follows. */
static GBytes *apply_delta(GBytes *delta, GBytes *old, InflateFault *fault)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    gsize old_size, size;
    const guint8 *from = g_bytes_get_data(old, &old_size), *start = g_bytes_get_data(delta, &size);

    if (!size)
        return NULL;

    Cursor cursor = {start, start + size};

    if (read_size(&cursor) != old_size)
        return NULL;
    size = read_size(&cursor);
    if (size > MAX_PATCH_SIZE) {
        *fault = INFLATE_TOO_LARGE;
        return NULL;
    }
    while (cursor.at < cursor.end && out->len <= size) {
        gsize order = next_byte(&cursor), length = order;

        if (order & 0x80) {
            gsize offset = read_sparse(&cursor, order, 4);

            length = read_sparse(&cursor, order >> 4, 3);
            length = length ? length : 0x10000;
            if (offset > old_size || length > old_size - offset)
                return NULL;
            g_byte_array_append(out, from + offset, (guint)length);
        } else if (length && length <= (gsize)(cursor.end - cursor.at)) {
            g_byte_array_append(out, cursor.at, (guint)length);
            cursor.at += length;
        } else {
            return NULL;
        }
    }
    return out->len == size ? g_byte_array_free_to_bytes(g_steal_pointer(&out)) : NULL;
}

GBytes *binary_apply(const Section *section, GBytes *old, GError **error)
{
    const char *header = list_at(section->binary, 0);
    bool is_delta = g_str_has_prefix(header, "delta "), ok = is_delta || g_str_has_prefix(header, "literal ");
    GByteArray *decoded = g_byte_array_new();
    InflateFault fault = INFLATE_DAMAGED;

    for (int i = 1; ok && i < list_length(section->binary); i++)
        ok = decode_base85(list_at(section->binary, i), decoded);

    g_autoptr(GBytes) compressed = g_byte_array_free_to_bytes(decoded);
    g_autoptr(GBytes) data = ok ? binary_inflate(compressed, false, MAX_PATCH_SIZE, &fault) : NULL;
    GBytes *result = data && is_delta ? apply_delta(data, old, &fault) : g_steal_pointer(&data);

    if (!result && fault == INFLATE_TOO_LARGE)
        patch_error(error, section->text, section->line, "a binary file may have at most %d MB", MAX_PATCH_SIZE >> 20);
    else if (!result)
        patch_error(error, section->text, section->line, "the binary change is damaged");
    return result;
}
