#include "harness/protocol/call_graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS 8192
#define LONGEST_NAME 200

/* A file may come from a sandbox. PostgreSQL stays far below these. */
#define MOST_FUNCTIONS 50000
#define MOST_CALLS 200000
#define LARGEST_ID 2000000
#define LARGEST_COST 1000000000000000LL

/* Where the reading of one file stands. A file names each function once, and from then on gives only its id. */
typedef struct {
    CallGraph *graph;
    int sign;
    GraphFunction **by_id;
    size_t ids;
    GraphFunction *function, *callee;
    GraphCall *call; /* the next line has its cost */
} Reader;

static GraphFunction *find_function(CallGraph *graph, const char *name, size_t length)
{
    unsigned hash = 0;

    for (size_t i = 0; i < length; i++)
        hash = 31 * hash + (unsigned char)name[i];
    if (!graph->buckets)
        graph->buckets = pool_new(&graph->pool, BUCKETS * sizeof(GraphFunction *));
    GraphFunction **bucket = &graph->buckets[hash % BUCKETS], *function = *bucket;

    while (function && (strncmp(function->name, name, length) != 0 || function->name[length]))
        function = function->next_in_bucket;
    if (function || graph->count >= MOST_FUNCTIONS)
        return function;
    function = pool_new(&graph->pool, sizeof *function);
    *function = (GraphFunction){.name = memcpy(pool_new(&graph->pool, length + 1), name, length),
                                .index = graph->count++,
                                .next_in_bucket = *bucket};
    *(graph->last ? &graph->last->next : &graph->first) = function;
    graph->last = *bucket = function;
    return function;
}

/* Reads "(12) name" or "(12)". */
static GraphFunction *read_name(Reader *reader, const char *text)
{
    char *rest;
    long long id = *text == '(' ? strtoll(text + 1, &rest, 10) : -1;

    if (id < 0 || id > LARGEST_ID || *rest != ')')
        return NULL;
    if ((size_t)id >= reader->ids) {
        size_t ids = 2 * (size_t)id + 1;

        reader->by_id = checked_realloc(reader->by_id, ids * sizeof(GraphFunction *));
        memset(reader->by_id + reader->ids, 0, (ids - reader->ids) * sizeof(GraphFunction *));
        reader->ids = ids;
    }
    if (rest[1] == ' ') {
        /* A function of C++ has its parameters after its name. */
        size_t length = strcspn(rest + 2, rest[2] == '(' ? "\n" : "(\n");

        reader->by_id[id] = find_function(reader->graph, rest + 2, length < LONGEST_NAME ? length : LONGEST_NAME);
    }
    return reader->by_id[id];
}

static GraphCall *find_call(CallGraph *graph, GraphFunction *caller, GraphFunction *callee)
{
    GraphCall *call = caller->calls;

    while (call && call->callee != callee)
        call = call->next;
    if (call || graph->call_count >= MOST_CALLS)
        return call;
    call = pool_new(&graph->pool, sizeof *call);
    *call = (GraphCall){.callee = callee, .next = caller->calls};
    caller->calls = call;
    graph->call_count++;
    return call;
}

/* A number that is left out is zero. */
static bool add_number(long long *sum, const char *text, int sign)
{
    long long number = *text >= '0' && *text <= '9' ? strtoll(text, NULL, 10) : 0;

    if (number > LARGEST_COST || llabs(*sum) > LARGEST_COST)
        return false;
    *sum += sign * number;
    return true;
}

/* The line has a position in the source, and then the cost. */
static bool read_cost(Reader *reader, const char *line)
{
    const char *cost = line + strcspn(line, " \n");
    GraphCall *call = reader->call;

    cost += *cost == ' ';
    reader->call = NULL;
    if (call)
        return add_number(&call->cost, cost, reader->sign);
    return reader->function && add_number(&reader->function->own, cost, reader->sign) &&
           add_number(&reader->graph->total, cost, reader->sign);
}

static bool read_line(Reader *reader, const char *line)
{
    if (strncmp(line, "fn=", strlen("fn=")) == 0) {
        reader->function = read_name(reader, line + strlen("fn="));
        return reader->function;
    }
    if (strncmp(line, "cfn=", strlen("cfn=")) == 0) {
        reader->callee = read_name(reader, line + strlen("cfn="));
        return reader->callee;
    }
    if (strncmp(line, "calls=", strlen("calls=")) == 0) {
        if (reader->function && reader->callee)
            reader->call = find_call(reader->graph, reader->function, reader->callee);
        return reader->call && add_number(&reader->call->calls, line + strlen("calls="), reader->sign);
    }
    return !strchr("0123456789+-*", *line) || read_cost(reader, line);
}

bool call_graph_is_whole(const char *text)
{
    const char *totals = strstr(text, "\ntotals: ");

    return totals && strchr(totals + 1, '\n');
}

bool call_graph_add(CallGraph *graph, const char *text, int sign)
{
    Reader reader = {.graph = graph, .sign = sign};
    bool ok = true;

    for (const char *line = text; ok && *line; line += *line == '\n') {
        ok = read_line(&reader, line);
        line += strcspn(line, "\n");
    }
    free(reader.by_id);
    return ok;
}

static void write_name(Buffer *out, const char *key, const GraphFunction *function, bool *named)
{
    char line[LONGEST_NAME + 64];
    bool known = named[function->index];

    named[function->index] = true;
    snprintf(line, sizeof line, "%s=(%zu)%s%s\n", key, function->index + 1, known ? "" : " ",
             known ? "" : function->name);
    buffer_append(out, line, strlen(line));
}

static void write_number(Buffer *out, const char *before, long long number, const char *after)
{
    char line[64];

    snprintf(line, sizeof line, "%s%lld%s", before, number > 0 ? number : 0, after);
    buffer_append(out, line, strlen(line));
}

static void write_costs(const CallGraph *graph, long long least, Buffer *out)
{
    static const char header[] = "# callgrind format\nversion: 1\ncreator: pgjoust\npositions: line\nevents: Ir\n";
    bool *named = memset(checked_realloc(NULL, graph->count + 1), 0, graph->count + 1);
    long long total = 0;

    buffer_append(out, header, strlen(header));
    buffer_append(out, "fl=???\n", strlen("fl=???\n"));
    for (const GraphFunction *function = graph->first; function; function = function->next) {
        const GraphCall *call = function->calls;

        while (call && call->cost < least)
            call = call->next;
        if (!call && function->own < least)
            continue;
        write_name(out, "fn", function, named);
        write_number(out, "0 ", function->own, "\n");
        total += function->own > 0 ? function->own : 0;
        for (; call; call = call->next) {
            if (call->cost < least)
                continue;
            write_name(out, "cfn", call->callee, named);
            /* To callgrind's tools, a cost after "calls=0" is the caller's own. */
            write_number(out, "calls=", call->calls > 0 ? call->calls : 1, " 0\n");
            write_number(out, "0 ", call->cost, "\n");
        }
    }
    write_number(out, "totals: ", total, "\n");
    free(named);
}

void call_graph_write(const CallGraph *graph, size_t limit, Buffer *out)
{
    Buffer text = {0};

    for (long long least = 1; least <= 4 * LARGEST_COST && (!text.size || text.size > limit); least *= 4) {
        buffer_clear(&text);
        write_costs(graph, least, &text);
    }
    buffer_append(out, text.data, text.size);
    buffer_clear(&text);
}

void call_graph_clear(CallGraph *graph)
{
    pool_clear(&graph->pool);
    *graph = (CallGraph){0};
}
