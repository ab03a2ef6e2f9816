#include "harness/agent/instrument/inclusive.h"

#include <stdlib.h>
#include <string.h>

typedef enum { OUTSIDE, CHOSEN, BELOW /* a chosen function leads to it */ } Place;

/* gcc's clones of a function and callgrind's levels of recursion have its name, and then a dot or a quote. */
static bool is_among(const GraphFunction *function, Texts names)
{
    size_t length = strcspn(function->name, ".'");

    for (size_t i = 0; i < names.count; i++) {
        if (strncmp(function->name, names.items[i], length) == 0 && !names.items[i][length])
            return true;
    }
    return false;
}

/* A Place for each function, by its index. The caller frees them. */
static Place *find_places(const CallGraph *graph, Texts names, Texts more_names)
{
    Place *places = checked_realloc(NULL, (graph->count + 1) * sizeof *places);
    const GraphFunction **open = checked_realloc(NULL, (graph->count + 1) * sizeof(GraphFunction *));
    size_t count = 0;

    for (const GraphFunction *function = graph->first; function; function = function->next) {
        places[function->index] = is_among(function, names) || is_among(function, more_names) ? CHOSEN : OUTSIDE;
        if (places[function->index] == CHOSEN)
            open[count++] = function;
    }
    while (count > 0) {
        for (const GraphCall *call = open[--count]->calls; call; call = call->next) {
            if (places[call->callee->index] == OUTSIDE) {
                places[call->callee->index] = BELOW;
                open[count++] = call->callee;
            }
        }
    }
    free(open);
    return places;
}

/* Of the calls into the chosen functions, from those in one place. */
static long long cost_from(const CallGraph *graph, const Place *places, Place place)
{
    long long cost = 0;

    for (const GraphFunction *function = graph->first; function; function = function->next) {
        for (const GraphCall *call = places[function->index] == place ? function->calls : NULL; call; call = call->next)
            cost += places[call->callee->index] == CHOSEN && cost < graph->total ? call->cost : 0;
    }
    return cost < graph->total ? cost : graph->total;
}

/* A call from below is mostly part of one from outside, and would count twice. */
long long inclusive_cost(const CallGraph *graph, Texts names, Texts more_names)
{
    Place *places = find_places(graph, names, more_names);
    long long cost = cost_from(graph, places, OUTSIDE);

    if (cost == 0)
        cost = cost_from(graph, places, BELOW);
    free(places);
    return cost;
}
