/* Chooses, from batches whose lines were counted, the candidates of whose work some lines are the largest part. */
#pragma once

#include "harness/reach/count.h"
#include "harness/search/batch.h"

/* A candidate in a batch that has been run. */
typedef struct {
    Batch *batch;
    int place;
    double share; /* of its work that one line is */
} Hit;

/* The largest share first. */
void dense_sort(GPtrArray *hits);

/* Whether one of the Hits is of the same candidate. */
bool dense_has(const GPtrArray *hits, const Hit *hit);

/* For each ChangedLine, the list of the Hits that run it on this side, the largest share first. */
GPtrArray *dense_hits(Arena *arena, const GPtrArray *batches, int side, const GPtrArray *lines);

/*
 * At most so many of those Hits, none twice. Every line gets its first of an origin before any gets a second, and no
 * origin has more than half.
 */
GPtrArray *dense_choose(Arena *arena, const GPtrArray *hits_by_line, int most);
