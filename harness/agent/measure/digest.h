/*
 * Makes a few numbers of any amount of rows, by which the client compares two variants' results. AnswerResult in
 * protocol/jobs.h says what each number means.
 *
 * Another plan adds floats in another order, so floats are not hashed. Their logarithms are added up instead, each with
 * a weight that follows from the rest of its row. Two such sums are close only if each row's floats are.
 */
#pragma once

#include "harness/agent/measure/wire.h"
#include "harness/protocol/jobs.h"
#include "harness/protocol/sketch.h"

/* Further columns share the digests of these. */
#define DIGEST_COLUMNS 32

/* Start from {0}. */
typedef struct {
    bool thorough; /* it also makes a sketch, and `marks` */

    Buffer types; /* a uint32_t for each column */
    uint64_t count, set, order, columns[DIGEST_COLUMNS];
    uint64_t floats, float_digits, float_set, float_coarse, float_order;
    Buffer marks;   /* a uint64_t for each of the first rows: a digest, in any order, of the rows up to it */
    Sketch *sketch; /* or NULL */
    Buffer text;
    bool cut_short, binary;
    Buffer line; /* of a program's output, while it lacks its end */
} RowDigest;

/* For the messages that answer a statement. */
WireReader digest_reader(RowDigest *digest);

/* Adds any part of a program's output. Each line is a row. A `size` of 0 ends the last line. */
void digest_add_output(RowDigest *digest, const char *bytes, size_t size);

/* Appends such as ", 1 DESC, 3 DESC", with the number of each column that the server can sort. */
void digest_list_columns(const RowDigest *digest, const char *direction, Buffer *sql);

/*
 * Whether rows are in an order that their ORDER BY rules out. The other two digests are of the same query, with its
 * ties broken in opposite ways. Where those have had the same rows, a run of ties ends, and any right answer has had
 * those rows too.
 */
bool digest_is_misplaced(const RowDigest *digest, const RowDigest *ascending, const RowDigest *descending);

/* Fills in all that follows from the rows. Its texts live in the pool. Rows to show are given while there is `room`. */
void digest_describe(const RowDigest *digest, Pool *pool, size_t *room, AnswerResult *result);

void digest_clear(RowDigest *digest);
