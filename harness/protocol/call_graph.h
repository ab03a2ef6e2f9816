/*
 * Instructions by function and by call, in callgrind's file format. The agent adds up the files of a server's
 * processes, and sends the sum as one more such file, which the client reads in the same way.
 */
#pragma once

#include "harness/protocol/buffer.h"

/* All calls from one function to another. */
typedef struct GraphCall {
    struct GraphFunction *callee;
    long long calls, cost; /* the cost includes that of the callee's own callees */
    struct GraphCall *next;
} GraphCall;

typedef struct GraphFunction {
    const char *name;
    size_t index; /* in the order in which the functions were met */
    long long own;
    GraphCall *calls; /* that it makes */
    struct GraphFunction *next, *next_in_bucket;
} GraphFunction;

/* Start from {0}. */
typedef struct {
    GraphFunction *first, *last, **buckets;
    size_t count, call_count;
    long long total; /* of all own costs */
    Pool pool;
} CallGraph;

/* Whether callgrind has written this text to its end. */
bool call_graph_is_whole(const char *text);

/* Adds a file's costs, or with a `sign` of -1 takes them off. False if it is malformed or absurdly large. */
bool call_graph_add(CallGraph *graph, const char *text, int sign);

/* Appends a file of at most `limit` bytes. If need be, it leaves out the cheapest functions and calls. */
void call_graph_write(const CallGraph *graph, size_t limit, Buffer *out);

void call_graph_clear(CallGraph *graph);
