/*
 * The notes that gcc writes beside each object of a coverage build: for each function its blocks, the arcs between
 * them, and the lines of each block. gcov reads the same, but one run of it takes longer than a thousand statements.
 *
 * The files are those of gcc 9 and later, and may be malformed.
 */
#pragma once

#include "harness/protocol/buffer.h"

#include <stdint.h>

/* A place in one of gcc's files. Once it has run out, every read gives zeros. */
typedef struct {
    const char *at, *end;
    size_t unit; /* the bytes that a length counts: 4 until gcc 11, and then 1 */
} GcovReader;

/* Passes over the header that notes and counts share. False if it is not a file with this magic number. */
bool gcov_open(GcovReader *reader, const Buffer *file, uint32_t magic);

/* Steps to the next record. False at the end. */
bool gcov_next_record(GcovReader *reader, uint32_t *tag, GcovReader *body);

uint32_t gcov_word(GcovReader *reader);

#define GCOV_FUNCTION 0x01000000U

typedef struct {
    uint32_t from, to;
    bool counted; /* the others form a tree, and follow from these */
} Arc;

typedef struct {
    uint32_t block;
    uint32_t line; /* as the LineNumbering has given it */
} BlockLine;

typedef struct {
    uint32_t id, blocks;
    size_t first_arc, arc_count, first_line, line_count; /* in the Notes' arrays */
} NotedFunction;

/* Start from {0}. */
typedef struct {
    Buffer functions, arcs, lines; /* arrays of NotedFunction, Arc and BlockLine */
    size_t last_found;
} Notes;

/* Gives each line of each source a number of its own. The source is named as by the compiler, in `folder`. */
typedef struct {
    void *(*find_source)(void *context, const char *folder, const char *name); /* NULL: its lines are left out */
    uint32_t (*number)(void *context, void *source, uint32_t line);
    void *context;
} LineNumbering;

bool notes_read(Notes *notes, const Buffer *file, const LineNumbering *numbering);

/* NULL if there is none. It is quickest in the order of the file. */
const NotedFunction *notes_find(Notes *notes, uint32_t id);

/* Works out how often each block has run, from a record of the function's counters. The caller frees the array. */
long long *notes_solve(const Notes *notes, const NotedFunction *function, GcovReader counters);

void notes_clear(Notes *notes);
