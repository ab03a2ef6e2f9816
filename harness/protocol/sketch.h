/*
 * A sketch has a fixed size, however many rows go into it, and two sketches give back rows that only one of them has.
 *
 * Each row is added to three cells, as a few numbers: its text and its hash. A row that both sketches have cancels when
 * one is subtracted from the other. A cell that is then left with a single row has a hash that fits its text, and
 * taking that row out may leave more such cells. Some cells get many rows and some few, so that some rows are found
 * whether a few differ or many thousands. This is known as an invertible Bloom filter.
 */
#pragma once

#include <stdint.h>

#include "harness/protocol/buffer.h"

#define SKETCH_CELLS 96
#define SKETCH_ROW 120 /* the bytes that are kept of a row */

typedef struct {
    uint64_t words[SKETCH_ROW / 8];
    uint64_t hash;
} SketchCell;

/* Start from {0}. */
typedef struct {
    SketchCell cells[SKETCH_CELLS];
} Sketch;

/* A quick hash that goes on from an earlier one, or from 0. It is the same on every kind of machine. */
uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size);
uint64_t hash_number(uint64_t hash, uint64_t number);

void sketch_add(Sketch *sketch, const char *row, size_t size);

/* As hexadecimal digits, and back. False if the text is no sketch. */
void sketch_write(const Sketch *sketch, Buffer *text);
bool sketch_read(const char *text, Sketch *sketch);

/* Appends some of the rows that `sketch` has and `other` lacks, a line each. */
void sketch_subtract(const Sketch *sketch, const Sketch *other, Buffer *rows);
