#include "harness/analysis/costs.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/protocol/call_graph.h"

static Costs *costs_new(Arena *arena, bool counted)
{
    Costs *costs = ARENA_NEW(arena, Costs, 1);

    *costs = (Costs){.counted = counted, .functions = arena_list(arena), .by_name = arena_map(arena)};
    return costs;
}

static FunctionCost *find_function(Arena *arena, Costs *costs, const char *symbol, int side)
{
    g_autofree char *name = profile_function_name(symbol);
    FunctionCost *function = g_hash_table_lookup(costs->by_name, name);

    if (!function) {
        function = ARENA_NEW(arena, FunctionCost, 1);
        *function = (FunctionCost){.name = arena_copy(arena, name), .callers = arena_list(arena)};
        function->calls[BASELINE] = function->calls[VARIANT] = costs->counted ? 0 : NAN;
        g_hash_table_insert(costs->by_name, (void *)function->name, function);
        g_ptr_array_add(costs->functions, function);
    }
    function->ran[side] = true;
    return function;
}

const Caller *costs_caller(const FunctionCost *function, const FunctionCost *caller)
{
    EACH (Caller, known, function->callers) {
        if (known->function == caller)
            return known;
    }
    return NULL;
}

static void add_call(Arena *arena, FunctionCost *caller, FunctionCost *callee, int side, double cost)
{
    Caller *call = (Caller *)costs_caller(callee, caller);

    if (!call) {
        call = ARENA_NEW(arena, Caller, 1);
        call->function = caller;
        g_ptr_array_add(callee->callers, call);
    }
    call->cost[side] += cost;
}

/* callgrind names a function f'2 while it is on the stack already. That cost is within the first call's. */
static bool is_recursion(const GraphFunction *node)
{
    return strchr(node->name, '\'');
}

static void add_node(Arena *arena, Costs *costs, const GraphFunction *node, int side, double scale)
{
    FunctionCost *function = find_function(arena, costs, node->name, side);

    function->own[side] += scale * (double)node->own;
    function->whole[side] += is_recursion(node) ? 0 : scale * (double)node->own;
    costs->total[side] += scale * (double)node->own;
    for (const GraphCall *call = node->calls; call; call = call->next) {
        FunctionCost *callee = find_function(arena, costs, call->callee->name, side);

        /* A function that goes on in a clone of itself has not been called again. */
        if (callee == function && !is_recursion(call->callee))
            continue;
        function->whole[side] += is_recursion(node) ? 0 : scale * (double)call->cost;
        callee->calls[side] += scale * (double)call->calls;
        if (callee != function)
            add_call(arena, function, callee, side, scale * (double)call->cost);
    }
}

static bool add_graph(Arena *arena, Costs *costs, const Trial *trial, int side)
{
    CallGraph graph = {0};
    bool ok = call_graph_add(&graph, or_empty(trial->call_graph), 1) && graph.total > 0 && trial->transactions > 0;

    for (const GraphFunction *node = graph.first; ok && node; node = node->next)
        add_node(arena, costs, node, side, 1 / (double)trial->transactions);
    call_graph_clear(&graph);
    EACH (FunctionCost, function, costs->functions)
        function->whole[side] = CLAMP(function->whole[side], function->own[side], costs->total[side]);
    return ok;
}

Costs *costs_of_counts(Arena *arena, const Trial *baseline, const Trial *variant)
{
    Costs *costs = costs_new(arena, true);

    return add_graph(arena, costs, baseline, BASELINE) && add_graph(arena, costs, variant, VARIANT) ? costs : NULL;
}

static void add_stack(Arena *arena, Costs *costs, const Stack *stack, int side, double cost)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    FunctionCost *caller = NULL;

    for (char **frame = stack->frames; *frame; frame++) {
        FunctionCost *function = find_function(arena, costs, *frame, side);

        if (!g_ptr_array_find(seen, function, NULL))
            function->whole[side] += cost;
        g_ptr_array_add(seen, function);
        if (caller && caller != function)
            add_call(arena, caller, function, side, cost);
        function->own[side] += frame[1] ? 0 : cost;
        caller = function;
    }
    costs->total[side] += cost;
}

Costs *costs_of_profiles(Arena *arena, const Profile *baseline, const Profile *variant)
{
    const Profile *const profiles[] = {[BASELINE] = baseline, [VARIANT] = variant};
    Costs *costs = costs_new(arena, false);

    for (int side = BASELINE; side < BOTH_SIDES; side++) {
        EACH (Stack, stack, profiles[side]->stacks)
            add_stack(arena, costs, stack, side, profiles[side]->ms * stack->samples / profiles[side]->samples);
    }
    return costs;
}
