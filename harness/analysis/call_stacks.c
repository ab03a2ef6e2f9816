#include "harness/analysis/call_stacks.h"

#include <math.h>
#include <string.h>

#include "harness/protocol/call_graph.h"

/* A call with a smaller share of the total counts toward its caller. */
#define THINNEST 5e-4
#define DEEPEST 100

typedef struct {
    GString *folded, *path;
    double *wholes; /* by a function's index: its cost with that of its callees */
    bool *on_path;
    double least;
} Walk;

/* callgrind gives this one name to two functions on the way to main(), so that all cost would count twice there. */
static bool is_left_out(const GraphFunction *function)
{
    return strcmp(function->name, "(below main)") == 0;
}

static void walk_down(Walk *walk, const GraphFunction *function, double cost, int depth)
{
    gsize length = walk->path->len;
    double rest = cost;

    g_string_append_printf(walk->path, "%s%s", depth ? ";" : "", function->name);
    walk->on_path[function->index] = true;
    for (const GraphCall *call = function->calls; call && depth < DEEPEST; call = call->next) {
        double part = cost * (double)call->cost / walk->wholes[function->index];

        if (!(part >= walk->least) || is_left_out(call->callee) || walk->on_path[call->callee->index])
            continue;
        walk_down(walk, call->callee, part, depth + 1);
        rest -= part;
    }
    if (rest >= 1)
        g_string_append_printf(walk->folded, "%s %.0f\n", walk->path->str, rest);
    walk->on_path[function->index] = false;
    g_string_truncate(walk->path, length);
}

/* A stack starts at each function whose cost is not all that of calls to it, as when it was running already. */
static char *fold(const CallGraph *graph)
{
    g_autofree double *wholes = g_new0(double, graph->count + 1), *called = g_new0(double, graph->count + 1);
    g_autofree bool *on_path = g_new0(bool, graph->count + 1);
    g_autoptr(GString) path = g_string_new(NULL);
    Walk walk = {.folded = g_string_new(NULL),
                 .path = path,
                 .wholes = wholes,
                 .on_path = on_path,
                 .least = fmax(THINNEST * (double)graph->total, 1)};

    for (const GraphFunction *function = graph->first; function; function = function->next) {
        wholes[function->index] += (double)function->own;
        for (const GraphCall *call = function->calls; call; call = call->next) {
            if (is_left_out(function) || is_left_out(call->callee))
                continue;
            wholes[function->index] += (double)call->cost;
            called[call->callee->index] += (double)call->cost;
        }
    }
    for (const GraphFunction *function = graph->first; function; function = function->next) {
        double uncalled = fmin(wholes[function->index] - called[function->index], (double)graph->total);

        if (uncalled >= walk.least && !is_left_out(function))
            walk_down(&walk, function, uncalled, 0);
    }
    return g_string_free(walk.folded, FALSE);
}

Profile *call_stacks_profile(Arena *arena, const Experiment *experiment, const Trial *trial)
{
    CallGraph graph = {0};
    const char *folded = call_graph_add(&graph, trial->call_graph, 1) ? arena_take(arena, fold(&graph)) : NULL;
    Profile *profile = profile_new(arena, experiment, trial, folded);

    call_graph_clear(&graph);
    profile->instructions = trial->values[METRIC_INSTRUCTIONS];
    return profile;
}
