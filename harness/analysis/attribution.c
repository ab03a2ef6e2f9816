/*
 * Code that is renamed, split off or inlined shows as a gain in one function and a loss in another. What gives it away
 * is a call that only one side makes. So the cost behind such calls is followed up to the nearest caller that both
 * sides have. Where gains and losses meet at such a caller, they are added up, and stand under one name.
 */
#include "harness/analysis/attribution.h"

#include <math.h>
#include <string.h>

#include "harness/model/patched_functions.h"

#define DEEPEST 8

/* Costs below this share of the total stay where they are. */
#define NEGLIGIBLE 1e-6

/* Gains and losses are added up if the smaller sum is at least this part of the larger. */
#define CANCELLING 0.1

/* Shares of the total's change. */
#define NOTABLE 0.1
#define LARGE 0.25
#define MOST 0.5
#define NEARLY_ALL 0.8

/* Numbers of calls that differ by less are equal. */
#define SAME_CALLS 0.01

/* A part of a function's change that may have moved to or from a caller. */
typedef struct {
    FunctionCost *function;
    double amount;
} Piece;

typedef struct {
    Arena *arena;
    GHashTable *pieces; /* from a caller that both sides have to its list of Pieces */
    GHashTable *given;  /* from a function to the sum (double) of its Pieces */
    double least;
} Moves;

/* callgrind gives an address for a function of a stripped program, and perf "[unknown]". */
static bool is_nameless(const FunctionCost *function)
{
    return g_str_has_prefix(function->name, "0x") || function->name[0] == '[';
}

static bool is_on_both_sides(const FunctionCost *function)
{
    return function->ran[BASELINE] && function->ran[VARIANT] && !is_nameless(function);
}

static double cost_of_calls(const FunctionCost *function, int side)
{
    double sum = 0;

    EACH (Caller, caller, function->callers)
        sum += caller->cost[side];
    return sum;
}

static void add_piece(Moves *moves, FunctionCost *anchor, Piece piece)
{
    GPtrArray *pieces = g_hash_table_lookup(moves->pieces, anchor);
    double *given = g_hash_table_lookup(moves->given, piece.function);

    if (!pieces)
        g_hash_table_insert(moves->pieces, anchor, pieces = arena_list(moves->arena));
    if (!given)
        g_hash_table_insert(moves->given, piece.function, given = ARENA_NEW(moves->arena, double, 1));
    *given += piece.amount;
    EACH (Piece, known, pieces) {
        if (known->function == piece.function) {
            known->amount += piece.amount;
            return;
        }
    }
    g_ptr_array_add(pieces, ARENA_COPY(moves->arena, piece));
}

/* Gives the piece to `at`, or shares it out among that one's callers if only one side has it. */
static void carry_up(Moves *moves, Piece piece, FunctionCost *at, int side, int depth)
{
    if (fabs(piece.amount) < moves->least || depth > DEEPEST)
        return;
    if (is_on_both_sides(at)) {
        add_piece(moves, at, piece);
        return;
    }
    double all = cost_of_calls(at, side);

    EACH (Caller, caller, all > 0 ? at->callers : NULL) {
        Piece part = {.function = piece.function, .amount = piece.amount * caller->cost[side] / all};

        carry_up(moves, part, caller->function, side, depth + 1);
    }
}

/* Of a function that both sides have, only the cost behind one side's calls can have moved, and only its change. */
static void find_moves(Moves *moves, FunctionCost *function)
{
    double change = costs_change(function->own), behind = 0;
    int side = change > 0 ? VARIANT : BASELINE, other = BASELINE + VARIANT - side;

    if (!is_on_both_sides(function)) {
        carry_up(moves, (Piece){.function = function, .amount = change}, function, side, 0);
        return;
    }
    EACH (Caller, caller, function->callers)
        behind += caller->cost[other] > 0 ? 0 : caller->cost[side];
    if (behind <= 0)
        return;
    double moved = copysign(fmin(fabs(change), function->own[side] * behind / cost_of_calls(function, side)), change);

    EACH (Caller, caller, function->callers) {
        if (caller->cost[other] <= 0)
            carry_up(moves, (Piece){.function = function, .amount = moved * caller->cost[side] / behind},
                     caller->function, side, 0);
    }
}

static void move_net(Arena *arena, Piece piece, FunctionCost *to, double notable)
{
    if (piece.function == to)
        return;
    piece.function->net -= piece.amount;
    piece.function->moved = true;
    to->net += piece.amount;
    if (!to->stands_for)
        to->stands_for = arena_list(arena);
    if (fabs(piece.amount) >= notable && !is_nameless(piece.function))
        list_add_once(to->stands_for, piece.function->name);
}

/* The sum goes under the name in the variant whose own cost has moved most. */
static void settle(const Moves *moves, FunctionCost *anchor, const GPtrArray *pieces)
{
    const double *given = g_hash_table_lookup(moves->given, anchor);
    Piece own = {.function = anchor, .amount = costs_change(anchor->own) - (given ? *given : 0)};
    double losses = fmax(own.amount, 0), gains = fmax(-own.amount, 0);
    const Piece *lead = &own;

    EACH (Piece, piece, pieces) {
        losses += fmax(piece->amount, 0);
        gains += fmax(-piece->amount, 0);
    }
    bool cancel = fmin(losses, gains) >= CANCELLING * fmax(losses, gains);
    double notable = CANCELLING * fmax(losses, gains);

    EACH (Piece, piece, cancel ? pieces : NULL) {
        if (!is_nameless(piece->function) && piece->function->ran[VARIANT] && fabs(piece->amount) > fabs(lead->amount))
            lead = piece;
    }
    move_net(moves->arena, own, lead->function, notable);
    EACH (Piece, piece, pieces) {
        if (cancel || is_nameless(piece->function))
            move_net(moves->arena, *piece, lead->function, notable);
    }
}

static void cancel_moves(Arena *arena, Costs *costs)
{
    g_autoptr(GHashTable) pieces = g_hash_table_new(NULL, NULL), given = g_hash_table_new(NULL, NULL);
    Moves moves = {.arena = arena,
                   .pieces = pieces,
                   .given = given,
                   .least = NEGLIGIBLE * fmax(costs->total[BASELINE], costs->total[VARIANT])};

    EACH (FunctionCost, function, costs->functions) {
        function->net = costs_change(function->own);
        find_moves(&moves, function);
    }
    EACH (FunctionCost, function, costs->functions) {
        if (g_hash_table_contains(pieces, function))
            settle(&moves, function, g_hash_table_lookup(pieces, function));
    }
}

static const PatchedFunction *find_patched(const GPtrArray *patched, const char *path, const char *name)
{
    EACH (PatchedFunction, function, patched) {
        if (strcmp(function->name, name) == 0 && strcmp(function->path, path) == 0)
            return function;
    }
    return NULL;
}

/*
 * Adds the functions that ran, and that call this one in the source but not in the variant's graph. So it may be
 * inlined into them, or into their own callers.
 */
static void find_hosts(const Costs *costs, const GPtrArray *patched, const PatchedFunction *inner, GPtrArray *hosts,
                       GPtrArray *visited)
{
    const FunctionCost *callee = g_hash_table_lookup(costs->by_name, inner->name);

    EACH (char, name, inner->callers) {
        FunctionCost *caller = g_hash_table_lookup(costs->by_name, name);
        const Caller *call = callee && caller ? costs_caller(callee, caller) : NULL;
        const PatchedFunction *outer = find_patched(patched, inner->path, name);

        if ((call && call->cost[VARIANT] > 0) || !outer || outer->changed || !list_add_once(visited, name))
            continue;
        if (caller && caller->ran[VARIANT])
            g_ptr_array_add(hosts, caller);
        find_hosts(costs, patched, outer, hosts, visited);
    }
}

static bool is_called_equally(const FunctionCost *function)
{
    return !(fabs(costs_change(function->calls)) > SAME_CALLS * function->calls[BASELINE]);
}

/* If a function's own cost changes though its source and its calls do not, then code that is inlined into it has. */
static void claim_from_hosts(Arena *arena, Costs *costs, const GPtrArray *patched, const PatchedFunction *source)
{
    FunctionCost *function = g_hash_table_lookup(costs->by_name, source->name);
    GPtrArray *hosts = arena_list(arena);
    double largest = function ? fabs(function->net) : 0;

    find_hosts(costs, patched, source, hosts, arena_list(arena));
    EACH (FunctionCost, host, hosts) {
        if (!is_on_both_sides(host) || !is_called_equally(host) || host->net == 0)
            continue;
        if (!function) {
            function = ARENA_NEW(arena, FunctionCost, 1);
            *function = (FunctionCost){.name = source->name, .changed = true};
            g_ptr_array_add(costs->functions, function);
        }
        if (fabs(host->net) > largest)
            function->host = host;
        largest = fmax(largest, fabs(host->net));
        function->net += host->net;
        host->net = 0;
    }
}

void costs_attribute(Arena *arena, Costs *costs, const GPtrArray *patched)
{
    cancel_moves(arena, costs);
    EACH (PatchedFunction, source, patched) {
        FunctionCost *function = g_hash_table_lookup(costs->by_name, source->name);

        if (function)
            function->changed |= source->changed;
    }
    EACH (PatchedFunction, source, patched) {
        if (source->changed)
            claim_from_hosts(arena, costs, patched, source);
    }
}

static double own_share(const Costs *costs, const FunctionCost *function)
{
    return function->net / costs_change(costs->total);
}

/* So for a function that the patch changes, unless it is inlined: its host's callees may not be its own. */
static bool costs_include_callees(const FunctionCost *function)
{
    return function->leads || (function->changed && !function->host);
}

const double *costs_shown(const FunctionCost *function)
{
    if (function->host)
        return function->host->own;
    return function->leads || function->changed || function->stands_for ? function->whole : function->own;
}

double costs_share(const Costs *costs, const FunctionCost *function)
{
    double callees = costs_change(function->whole) - costs_change(function->own);
    double with_callees = (function->net + callees) / costs_change(costs->total);

    if (function->leads)
        return fmin(costs_change(function->whole) / costs_change(costs->total), 1);
    /* Cost that has moved between a function and its callees is in `net` already. */
    if (is_on_both_sides(function) && function->stands_for)
        with_callees = costs_change(function->whole) / costs_change(costs->total);
    if (!costs_include_callees(function) || (!is_on_both_sides(function) && (function->stands_for || function->moved)))
        return own_share(costs, function);
    return fmax(own_share(costs, function), fmin(with_callees, 1));
}

/*
 * Of the changed functions, one that costs more itself comes first. Among those that only lead to the cost, the
 * innermost does. Other functions come last.
 */
static double priority(const Costs *costs, const FunctionCost *function)
{
    double own = own_share(costs, function), share = costs_share(costs, function);

    if (!function->changed)
        return own / (1 + own);
    if (own >= LARGE)
        return 3 + own;
    return share >= MOST ? 3 - function->whole[VARIANT] / costs->total[VARIANT] : 1 + share;
}

static int by_priority(const void *a, const void *b, void *costs)
{
    double excess = priority(costs, *(FunctionCost *const *)a) - priority(costs, *(FunctionCost *const *)b);

    return (excess < 0) - (excess > 0);
}

/* The innermost function that has nearly all of the change, with its callees, or NULL. */
static FunctionCost *find_leader(const Costs *costs)
{
    FunctionCost *leader = NULL;

    EACH (FunctionCost, function, costs->functions) {
        double size = function->whole[BASELINE] + function->whole[VARIANT];

        if (costs_change(function->whole) / costs_change(costs->total) >= NEARLY_ALL && !is_nameless(function) &&
            (!leader || size < leader->whole[BASELINE] + leader->whole[VARIANT]))
            leader = function;
    }
    return leader;
}

GPtrArray *costs_causes(Arena *arena, Costs *costs)
{
    GPtrArray *causes = arena_list(arena);
    double named = 0;

    EACH (FunctionCost, function, costs_change(costs->total) != 0 ? costs->functions : NULL) {
        if (costs_share(costs, function) >= NOTABLE && !is_nameless(function))
            g_ptr_array_add(causes, function);
    }
    g_ptr_array_sort_with_data(causes, by_priority, costs);
    EACH (FunctionCost, function, causes)
        named += costs_share(costs, function);
    FunctionCost *leader = named < MOST && costs_change(costs->total) != 0 ? find_leader(costs) : NULL;

    if (leader && !leader->changed) {
        leader->leads = true;
        g_ptr_array_remove(causes, leader);
        g_ptr_array_insert(causes, 0, leader);
    }
    return causes;
}

static int by_rank(const void *a, const void *b)
{
    const FunctionCost *first = *(FunctionCost *const *)a, *second = *(FunctionCost *const *)b;
    double excess = fabs(first->net) - fabs(second->net);

    if (first->changed != second->changed)
        return second->changed - first->changed;
    return excess != 0 ? (excess < 0) - (excess > 0) : strcmp(first->name, second->name);
}

GPtrArray *costs_ranked(Arena *arena, const Costs *costs)
{
    double least = NEGLIGIBLE * fmax(costs->total[BASELINE], costs->total[VARIANT]);
    GPtrArray *ranked = arena_list(arena);

    EACH (FunctionCost, function, costs->functions) {
        if (function->changed || fabs(function->net) > least)
            g_ptr_array_add(ranked, function);
    }
    g_ptr_array_sort(ranked, by_rank);
    return ranked;
}
