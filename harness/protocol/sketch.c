#include "harness/protocol/sketch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The cells form levels, each of which gets a sixteenth as many rows as the one before. A level has three groups. */
#define GROUP_CELLS 8
#define GROUPS 3
#define LEVELS (SKETCH_CELLS / GROUPS / GROUP_CELLS)
#define WORDS (SKETCH_ROW / 8)
#define DIGITS 16

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9E3779B97F4A7C15ULL + 1;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
    return hash ^ hash >> 32;
}

/* Compilers make one load of this. */
static uint64_t word_at(const char *bytes)
{
    const unsigned char *b = (const unsigned char *)bytes;

    return b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 | (uint64_t)b[4] << 32 |
           (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
}

uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    uint64_t rest = size;
    size_t at = 0;

    for (; at + 8 <= size; at += 8) {
        hash = (hash ^ word_at(bytes + at)) * 0x9E3779B97F4A7C15ULL;
        hash ^= hash >> 29;
    }
    for (; at < size; at++)
        rest = rest << 8 | (unsigned char)bytes[at];
    return hash_number(hash, rest);
}

/* With a `sign` of -1, takes away. */
static void add_cell(SketchCell *sum, const SketchCell *cell, int sign)
{
    for (size_t i = 0; i < WORDS; i++)
        sum->words[i] += (uint64_t)sign * cell->words[i];
    sum->hash += (uint64_t)sign * cell->hash;
}

/* A row goes to one cell in each group of its level. */
static void add_row(Sketch *sketch, const SketchCell *row, int sign)
{
    size_t level = 0;

    while (level + 1 < LEVELS && (row->hash >> (32 + 4 * level) & 15) == 0)
        level++;
    for (size_t group = 0; group < GROUPS; group++)
        add_cell(&sketch->cells[(level * GROUPS + group) * GROUP_CELLS + (row->hash >> 8 * group) % GROUP_CELLS], row,
                 sign);
}

void sketch_add(Sketch *sketch, const char *row, size_t size)
{
    char padded[SKETCH_ROW] = {0};
    SketchCell cell;

    memcpy(padded, row, size < SKETCH_ROW ? size : SKETCH_ROW);
    for (size_t i = 0; i < WORDS; i++)
        cell.words[i] = word_at(padded + 8 * i);
    cell.hash = hash_bytes(0, padded, SKETCH_ROW);
    add_row(sketch, &cell, 1);
}

void sketch_write(const Sketch *sketch, Buffer *text)
{
    char digits[DIGITS + 1];

    for (const SketchCell *cell = sketch->cells; cell < sketch->cells + SKETCH_CELLS; cell++) {
        for (size_t i = 0; i <= WORDS; i++) {
            snprintf(digits, sizeof digits, "%016" PRIx64, i < WORDS ? cell->words[i] : cell->hash);
            buffer_append(text, digits, DIGITS);
        }
    }
}

bool sketch_read(const char *text, Sketch *sketch)
{
    char digits[DIGITS + 1] = "";

    if (strlen(text) != (size_t)SKETCH_CELLS * (WORDS + 1) * DIGITS)
        return false;
    for (SketchCell *cell = sketch->cells; cell < sketch->cells + SKETCH_CELLS; cell++) {
        for (size_t i = 0; i <= WORDS; i++, text += DIGITS) {
            uint64_t *word = i < WORDS ? &cell->words[i] : &cell->hash;

            memcpy(digits, text, DIGITS);
            *word = strtoull(digits, NULL, 16);
        }
    }
    return true;
}

/* Takes a row out if the cell holds just that one, with this sign. `rows` gets it if the sign is positive. */
static bool take_single(Sketch *rest, const SketchCell *cell, int sign, Buffer *rows)
{
    char text[SKETCH_ROW + 1] = "";
    SketchCell row = {0};

    add_cell(&row, cell, sign);
    for (size_t i = 0; i < SKETCH_ROW; i++)
        text[i] = (char)(row.words[i / 8] >> i % 8 * 8);
    if (hash_bytes(0, text, SKETCH_ROW) != row.hash)
        return false;
    add_row(rest, &row, -sign);
    if (sign > 0) {
        buffer_append(rows, text, strlen(text));
        buffer_append(rows, "\n", 1);
    }
    return true;
}

/* Each row that is taken out empties a cell for good, so there are no more rounds than cells. */
void sketch_subtract(const Sketch *sketch, const Sketch *other, Buffer *rows)
{
    Sketch rest = *sketch;
    bool found = true;

    for (size_t n = 0; n < SKETCH_CELLS; n++)
        add_cell(&rest.cells[n], &other->cells[n], -1);
    for (int round = 0; found && round < SKETCH_CELLS; round++) {
        found = false;
        for (const SketchCell *cell = rest.cells; cell < rest.cells + SKETCH_CELLS; cell++)
            found |= take_single(&rest, cell, 1, rows) || take_single(&rest, cell, -1, rows);
    }
}
