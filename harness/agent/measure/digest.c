#include "harness/agent/measure/digest.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/os/process.h"

#define SHOWN_BYTES 2000
#define SHOWN_ROW 500
#define SHOWN_VALUE 40
#define SHOWN_ONLY_VALUE 100
#define MOST_MARKS 262144
#define LONGEST_LINE 65536
#define LONGEST_NUMBER 40

/* Types from this OID on get theirs from initdb or a user, so it may differ between variants. */
#define FIRST_UNFIXED_OID 10000

/* A double's bits, read as an integer, rise with its logarithm. So many of the lowest are dropped. */
#define FLOAT8_SHIFT 13
#define FLOAT4_SHIFT 31

/* In text that has no type, a fraction with more digits than the first, and at most the second, is taken for a float.
 */
#define GUESSED_DIGITS 11
#define FLOAT8_DIGITS 17

/* A custom archive of pg_dump has the time in its first bytes. */
#define ARCHIVE_MAGIC "PGDMP"
#define ARCHIVE_HEADER 64

typedef enum { VALUE_EXACT, VALUE_FLOAT4, VALUE_FLOAT8, VALUE_UNTYPED } ValueKind;

/* What is known of a row so far. */
typedef struct {
    uint64_t exact;        /* a hash of all but its floats */
    uint64_t sorted, mark; /* the same for the columns that can be sorted; and for those with their floats */
    uint64_t fine, coarse; /* weighted sums of its floats */
    uint64_t floats;
    char shown[SHOWN_ROW];
    size_t shown_size;
} Row;

static ValueKind kind_of(uint32_t type)
{
    switch (type) {
    case 700:  /* float4 */
    case 1021: /* an array of it */
        return VALUE_FLOAT4;
    case 701:  /* float8 */
    case 1022: /* an array of it */
    case 600:  /* point */
    case 601:  /* lseg */
    case 602:  /* path */
    case 603:  /* box */
    case 604:  /* polygon */
    case 628:  /* line */
    case 718:  /* circle */
        return VALUE_FLOAT8;
    case 114:  /* json */
    case 3802: /* jsonb */
    case 2249: /* record */
    case 2287: /* an array of it */
        return VALUE_UNTYPED;
    default:
        return VALUE_EXACT;
    }
}

/* All but xid, cid, json, xml, an array of json, the geometric types, aclitem and jsonpath. */
static bool can_sort(uint32_t type)
{
    return type != 28 && type != 29 && type != 114 && type != 142 && type != 199 && (type < 600 || type > 628) &&
           type != 718 && type != 1033 && type != 4072;
}

static size_t column_count(const RowDigest *digest)
{
    return digest->types.size / sizeof(uint32_t);
}

static uint32_t type_at(const RowDigest *digest, size_t column)
{
    uint32_t type = 0;

    if (column < column_count(digest))
        memcpy(&type, digest->types.data + column * sizeof type, sizeof type);
    return type;
}

static uint64_t mark_at(const RowDigest *digest, size_t row)
{
    uint64_t mark;

    memcpy(&mark, digest->marks.data + row * sizeof mark, sizeof mark);
    return mark;
}

static size_t mark_count(const RowDigest *digest)
{
    return digest->marks.size / sizeof(uint64_t);
}

/* The length of the number at the start of the text, such as -1.5e+10; or 0. `digits` gets the significant ones. */
static size_t number_length(const char *text, size_t size, int *digits)
{
    size_t at = *text == '-';

    *digits = 0;
    if (at == size || !isdigit((unsigned char)text[at]))
        return 0;
    for (; at < size && (isdigit((unsigned char)text[at]) || text[at] == '.'); at++)
        *digits += text[at] != '.' && (*digits || text[at] != '0');
    if (at + 2 < size && text[at] == 'e' && (text[at + 1] == '+' || text[at + 1] == '-')) {
        for (at += 2; at < size && isdigit((unsigned char)text[at]);)
            at++;
    }
    return at;
}

static uint64_t logarithm(double size, ValueKind kind)
{
    uint64_t bits;

    memcpy(&bits, &size, sizeof bits);
    return bits >> (kind == VALUE_FLOAT4 ? FLOAT4_SHIFT : FLOAT8_SHIFT);
}

/* A weight from 16 to 31 here, times one from 512 to 1023 for the row, stays within PROTOCOL_FLOAT_SLACK's 15 bits. */
static void add_float(Row *row, ValueKind kind, double value)
{
    uint64_t weight = 16 + row->floats * 7 % 16;
    double size = value > 0 ? value : 0 - value;

    if (value < 0)
        weight = 0 - weight;
    row->fine += weight * logarithm(size, kind);
    row->coarse += weight * (logarithm(1 + size, kind) - logarithm(1, kind));
    row->floats++;
}

static uint64_t row_weight(uint64_t hash)
{
    uint64_t weight = 512 + hash % 512;

    return hash >> 63 ? 0 - weight : weight;
}

/* Returns a hash of all in a value but its floats, which go to the row's sums. One that is only guessed is rounded. */
static uint64_t hash_around_floats(Row *row, ValueKind kind, const char *text, size_t size)
{
    uint64_t hash = 0;

    for (size_t at = 0, length; at < size; at += length) {
        char number[LONGEST_NUMBER + 1] = "";
        const char *part = text + at;
        int digits;

        length = number_length(part, size - at, &digits);
        if (length > 0 && length <= LONGEST_NUMBER)
            memcpy(number, part, length);
        if (length == 0)
            length = 1;
        size_t part_size = length;

        if (*number && kind != VALUE_UNTYPED) {
            add_float(row, kind, strtod(number, NULL));
            part_size = 0;
        } else if (digits > GUESSED_DIGITS && digits <= FLOAT8_DIGITS && strchr(number, '.')) {
            part_size = (size_t)snprintf(number, sizeof number, "%.*g", GUESSED_DIGITS, strtod(number, NULL));
            part = number;
        }
        hash = hash_bytes(hash, part, part_size);
    }
    return hash;
}

static void show(Row *row, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size && row->shown_size < SHOWN_ROW; i++) {
        bool breaks = bytes[i] == '\n' || bytes[i] == '\0';

        row->shown[row->shown_size++] = (char)(breaks ? ' ' : bytes[i]);
    }
}

/* A long value is shown by its start and a short hash, so that two which differ further on still look different. */
static void show_value(Row *row, const char *value, size_t length, size_t most)
{
    char tail[16];

    show(row, value, length < most ? length : most);
    if (length > most)
        show(row, tail,
             (size_t)snprintf(tail, sizeof tail, "...#%04x", (unsigned)(hash_bytes(0, value, length) >> 48)));
}

static bool shows_rows(const RowDigest *digest)
{
    return digest->thorough || !digest->cut_short;
}

static void add_value(RowDigest *digest, Row *row, size_t column, ValueKind kind, const char *value, size_t length)
{
    uint64_t whole = value ? hash_bytes(0, value, length) : 0, exact = whole;

    if (value && kind != VALUE_EXACT) {
        exact = hash_around_floats(row, kind, value, length);
        digest->float_digits += whole;
    }
    digest->columns[column % DIGEST_COLUMNS] += exact;
    row->exact = hash_number(row->exact, exact);
    if (can_sort(type_at(digest, column))) {
        row->sorted = hash_number(row->sorted, exact);
        row->mark = hash_number(row->mark, whole);
    }
}

static void add_row(RowDigest *digest, const Row *row)
{
    digest->set += row->exact;
    digest->order = hash_number(digest->order, row->sorted);
    digest->floats += row->floats;
    digest->float_set += row_weight(row->exact) * row->fine;
    digest->float_coarse += row_weight(row->exact) * row->coarse;
    digest->float_order += row_weight(hash_number(0, digest->count)) * row->coarse;
    digest->cut_short |= digest->text.size + row->shown_size >= SHOWN_BYTES;
    if (!digest->cut_short) {
        buffer_append(&digest->text, row->shown, row->shown_size);
        buffer_append(&digest->text, "\n", 1);
    }
    if (digest->thorough && !digest->sketch)
        digest->sketch = memset(checked_realloc(NULL, sizeof(Sketch)), 0, sizeof(Sketch));
    if (digest->thorough)
        sketch_add(digest->sketch, row->shown, row->shown_size);
    if (digest->thorough && digest->count < MOST_MARKS) {
        uint64_t mark = row->mark + (digest->count ? mark_at(digest, digest->count - 1) : 0);

        buffer_append(&digest->marks, &mark, sizeof mark);
    }
    digest->count++;
}

static void add_values(RowDigest *digest, WireRow values)
{
    Row row = {0};

    for (size_t column = 0; wire_next_value(&values); column++) {
        add_value(digest, &row, column, kind_of(type_at(digest, column)), values.value, values.length);
        if (shows_rows(digest)) {
            show(&row, "|", column > 0);
            show_value(&row, values.value, values.length, column_count(digest) > 1 ? SHOWN_VALUE : SHOWN_ONLY_VALUE);
        }
    }
    add_row(digest, &row);
}

static void add_line(RowDigest *digest, const char *line, size_t size)
{
    Row row = {0};

    add_value(digest, &row, 0, memchr(line, '.', size) ? VALUE_UNTYPED : VALUE_EXACT, line, size);
    show_value(&row, line, size, SHOWN_ONLY_VALUE);
    add_row(digest, &row);
}

/* Each column has its name, and then 18 bytes, in which the type starts at the seventh. */
static void read_types(RowDigest *digest, const char *body, size_t size)
{
    digest->types.size = 0;
    for (size_t at = 2; at < size; at += 18) {
        at += strnlen(body + at, size - at) + 1;
        if (at + 18 > size)
            return;
        uint32_t type = wire_number(body + at + 6, 4);

        if (type >= FIRST_UNFIXED_OID)
            type = 0;
        buffer_append(&digest->types, &type, sizeof type);
    }
}

static void read_message(void *context, char letter, const char *body, size_t size)
{
    if (letter == 'T')
        read_types(context, body, size);
    else if (letter == 'D')
        add_values(context, (WireRow){.body = body, .size = size});
    else if (letter == 'd' && size > 0)
        add_line(context, body, size - (body[size - 1] == '\n'));
}

WireReader digest_reader(RowDigest *digest)
{
    return (WireReader){.read = read_message, .context = digest};
}

/* Lines of pg_dump and psql that have a random key, a version or a time, and the rule below a table's heading. */
static bool is_noise(const char *line)
{
    for (const char *const *start = ARGV("\\restrict ", "\\unrestrict ", "-- Dumped from ", "-- Dumped by ",
                                         "-- Started on ", "-- Completed on ", "Time: ");
         *start; start++) {
        if (text_starts_with(line, *start))
            return true;
    }
    return !line[strspn(line, "-+")];
}

/* psql pads a column to its longest value, so one float's last digit would change every line. Padding is taken out. */
static void end_line(RowDigest *digest)
{
    Buffer *line = &digest->line;
    size_t size = 0;

    digest->binary |= strlen(buffer_text(line)) < line->size;
    if (line->size > 0 && (digest->binary || !is_noise(line->data))) {
        for (size_t i = 0; i < line->size; i++) {
            if (line->data[i] != ' ' || (size > 0 && line->data[i + 1] != ' ' && line->data[i + 1] != '\0'))
                line->data[size++] = line->data[i];
        }
        add_line(digest, line->data, size);
    }
    line->size = 0;
}

void digest_add_output(RowDigest *digest, const char *bytes, size_t size)
{
    const char *end = bytes + size;

    if (size == 0)
        end_line(digest);
    if (!digest->count && size >= ARCHIVE_HEADER && memcmp(bytes, ARCHIVE_MAGIC, strlen(ARCHIVE_MAGIC)) == 0)
        bytes += ARCHIVE_HEADER;
    while (bytes < end) {
        size_t room = LONGEST_LINE - digest->line.size, left = (size_t)(end - bytes), span = left < room ? left : room;
        const char *newline = memchr(bytes, '\n', span);

        buffer_append(&digest->line, bytes, newline ? (size_t)(newline - bytes) : span);
        bytes = newline ? newline + 1 : bytes + span;
        if (newline || digest->line.size == LONGEST_LINE)
            end_line(digest);
    }
}

/* Floats come last, so that their last digits do not decide the order of the other columns. */
void digest_list_columns(const RowDigest *digest, const char *direction, Buffer *sql)
{
    for (int floats = 0; floats <= 1; floats++) {
        for (size_t column = 0; column < column_count(digest); column++) {
            uint32_t type = type_at(digest, column);
            Path key = path_format(", %zu %s", column + 1, direction);

            if (can_sort(type) && (kind_of(type) != VALUE_EXACT) == floats)
                buffer_append(sql, key.text, strlen(key.text));
        }
    }
}

bool digest_is_misplaced(const RowDigest *digest, const RowDigest *ascending, const RowDigest *descending)
{
    for (size_t i = 0; i < mark_count(digest) && i < mark_count(ascending) && i < mark_count(descending); i++) {
        if (mark_at(ascending, i) == mark_at(descending, i) && mark_at(digest, i) != mark_at(ascending, i))
            return true;
    }
    return false;
}

/* Empties the buffer. NULL if it was empty, or if there is no room for it. */
static const char *take_text(Buffer *text, Pool *pool, size_t *room)
{
    const char *kept = NULL;

    if (text->size > 0 && text->size <= *room) {
        *room -= text->size;
        kept = pool_text(pool, text->data);
    }
    buffer_clear(text);
    return kept;
}

static void append_number(Buffer *text, uint64_t number)
{
    char digits[24];

    buffer_append(text, digits, (size_t)snprintf(digits, sizeof digits, "%s%" PRIu64, text->size ? " " : "", number));
}

void digest_describe(const RowDigest *digest, Pool *pool, size_t *room, AnswerResult *result)
{
    Buffer text = {0};
    size_t unlimited = SIZE_MAX;

    result->binary = digest->binary;
    result->set = (long long)digest->set;
    result->order = (long long)digest->order;
    result->floats = (long long)digest->floats;
    result->float_digits = (long long)digest->float_digits;
    result->float_set = (long long)digest->float_set;
    result->float_coarse = (long long)digest->float_coarse;
    result->float_order = (long long)digest->float_order;
    for (size_t column = 0; column < column_count(digest); column++)
        append_number(&text, type_at(digest, column));
    result->types = take_text(&text, pool, &unlimited);
    for (size_t column = 0; column < column_count(digest) && column < DIGEST_COLUMNS; column++)
        append_number(&text, digest->columns[column] >> 32);
    result->columns = take_text(&text, pool, &unlimited);
    buffer_append(&text, digest->text.data, digest->text.size);
    result->text = take_text(&text, pool, room);
    result->cut_short = digest->cut_short || (digest->count > 0 && !result->text);
    if (digest->cut_short && digest->sketch && !digest->binary)
        sketch_write(digest->sketch, &text);
    result->sketch = take_text(&text, pool, room);
}

void digest_clear(RowDigest *digest)
{
    buffer_clear(&digest->types);
    buffer_clear(&digest->marks);
    buffer_clear(&digest->text);
    buffer_clear(&digest->line);
    free(digest->sketch);
    *digest = (RowDigest){0};
}
