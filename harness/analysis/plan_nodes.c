#include "harness/analysis/plan_nodes.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

/* A row must have changed by so much for a node's time to be worth reading. */
#define CLEAR_CHANGE 0.05

/* A figure differs if it has changed by this factor; a time must also have this share of the whole change. */
#define FACTOR 1.1
#define TIME_SHARE 0.25
#define FEWEST_PAGES 5

/* EXPLAIN rounds the time of one loop to a microsecond. A change must be several times what that can make. */
#define ROUNDING_MS 0.0005
#define BEYOND_ROUNDING 4

#define NODE_LINE                                                                                                      \
    "^( *(?:->  )?)(.+?) +\\((?:actual time=[\\d.]+\\.\\.([\\d.]+) rows=([\\d.]+) loops=(\\d+)|never executed)\\)$"
#define OTHER_TIMED_LINE "^(Planning|Trigger .*)(?: Time: |: time=)([\\d.]+)"

const char *const node_figure_names[N_NODE_FIGURES] = {
    [NODE_BATCHES] = "batches", [NODE_WORKERS] = "workers", [NODE_MS] = "ms",          [NODE_ROWS] = "rows",
    [NODE_LOOPS] = "loops",     [NODE_TEMP] = "temp_pages", [NODE_BUFFERS] = "buffers"};

typedef struct PlanNode {
    const char *title;
    size_t indent;
    struct PlanNode *parent;
    double figures[N_NODE_FIGURES];
    double rounding; /* by how much its time may be off */
    bool matched;
} PlanNode;

/* The number after the first `label` in the text, or 0. */
static double number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? g_ascii_strtod(found + strlen(label), NULL) : 0;
}

/* Such as "Buffers: shared hit=3 read=2, temp read=5 written=5". A worker's own line comes after the node's. */
static void read_buffers(PlanNode *node, const char *line)
{
    g_auto(GStrv) kinds = g_strsplit(line, ",", -1);

    if (node->figures[NODE_BUFFERS] + node->figures[NODE_TEMP] > 0)
        return;
    for (char **kind = kinds; *kind; kind++) {
        if (strstr(*kind, " temp "))
            node->figures[NODE_TEMP] += number_after(*kind, "written=");
        else
            node->figures[NODE_BUFFERS] += number_after(*kind, "hit=") + number_after(*kind, "read=");
    }
}

static void read_detail(PlanNode *node, const char *line)
{
    line += strspn(line, " ");
    if (g_str_has_prefix(line, "Buffers: "))
        read_buffers(node, line);
    else if (g_str_has_prefix(line, "Workers Launched: "))
        node->figures[NODE_WORKERS] = number_after(line, ": ");
    else if (g_regex_match_simple("^(Worker \\d+: +)?(Buckets|Batches|Planned Partitions): ", line, G_REGEX_RAW, 0))
        node->figures[NODE_BATCHES] = fmax(node->figures[NODE_BATCHES], number_after(line, "Batches: "));
}

/* Below a Gather, the loops of several processes run at the same time. */
static double processes_of(const PlanNode *node)
{
    while (node->parent && node->parent->figures[NODE_WORKERS] <= 0)
        node = node->parent;
    return node->parent ? fmax(fmin(node->parent->figures[NODE_WORKERS] + 1, node->figures[NODE_LOOPS]), 1) : 1;
}

static PlanNode *read_node(Arena *arena, const GMatchInfo *match, PlanNode *previous)
{
    g_autofree char *lead = g_match_info_fetch(match, 1);
    PlanNode *node = ARENA_NEW(arena, PlanNode, 1);
    double loops = text_match_number(match, 5, 0);

    *node = (PlanNode){
        .title = arena_take(arena, g_match_info_fetch(match, 2)), .indent = strlen(lead), .parent = previous};
    while (node->parent && node->parent->indent >= node->indent)
        node->parent = node->parent->parent;
    node->figures[NODE_LOOPS] = loops;
    node->figures[NODE_ROWS] = round(text_match_number(match, 4, 0) * loops);
    node->figures[NODE_MS] = text_match_number(match, 3, 0) * loops / processes_of(node);
    node->rounding = ROUNDING_MS * loops / processes_of(node);
    return node;
}

/* A parent comes before its children, so each child still has its whole figures when its turn comes. */
static void leave_out_children(const GPtrArray *nodes)
{
    static const NodeFigure summed[] = {NODE_MS, NODE_TEMP, NODE_BUFFERS};

    EACH (PlanNode, node, nodes) {
        if (node->parent)
            node->parent->rounding += node->rounding;
        for (size_t i = 0; node->parent && i < G_N_ELEMENTS(summed); i++)
            node->parent->figures[summed[i]] = fmax(node->parent->figures[summed[i]] - node->figures[summed[i]], 0);
    }
}

static GPtrArray *read_plans(Arena *arena, const char *text)
{
    g_autoptr(GRegex) node_line = g_regex_new(NODE_LINE, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) other_line = g_regex_new(OTHER_TIMED_LINE, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *nodes = arena_list(arena);
    PlanNode *current = NULL;

    for (char **line = lines; *line; line++) {
        g_autoptr(GMatchInfo) node = NULL, other = NULL;

        if (g_regex_match(node_line, *line, 0, &node)) {
            current = read_node(arena, node, current);
            g_ptr_array_add(nodes, current);
        } else if (g_regex_match(other_line, *line, 0, &other)) {
            PlanNode *timed = ARENA_NEW(arena, PlanNode, 1);

            timed->title = arena_take(arena, g_match_info_fetch(other, 1));
            timed->figures[NODE_MS] = text_match_number(other, 2, 0);
            g_ptr_array_add(nodes, timed);
        } else if (**line != ' ') {
            current = NULL;
        } else if (current) {
            read_detail(current, *line);
        }
    }
    leave_out_children(nodes);
    return nodes;
}

static void add_pair(Arena *arena, GPtrArray *changes, PlanNode *baseline, PlanNode *variant)
{
    PlanNode *const sides[] = {[BASELINE] = baseline, [VARIANT] = variant};
    NodeChange *change = ARENA_NEW(arena, NodeChange, 1);

    for (int side = BASELINE; side < BOTH_SIDES; side++) {
        if (!sides[side])
            continue;
        sides[side]->matched = change->exists[side] = true;
        change->title = sides[side]->title;
        change->rounding += sides[side]->rounding;
        for (NodeFigure figure = 0; figure < N_NODE_FIGURES; figure++)
            change->figures[figure][side] = sides[side]->figures[figure];
    }
    g_ptr_array_add(changes, change);
}

/* Nodes of one title are paired in their order. */
static GPtrArray *pair_nodes(Arena *arena, const GPtrArray *baseline, const GPtrArray *variant)
{
    GPtrArray *changes = arena_list(arena);

    EACH (PlanNode, node, baseline) {
        PlanNode *partner = NULL;

        EACH (PlanNode, other, variant) {
            if (!partner && !other->matched && strcmp(other->title, node->title) == 0)
                partner = other;
        }
        add_pair(arena, changes, node, partner);
    }
    EACH (PlanNode, node, variant) {
        if (!node->matched)
            add_pair(arena, changes, NULL, node);
    }
    return changes;
}

static bool is_apart(const double *both)
{
    return fmax(both[BASELINE], both[VARIANT]) > FACTOR * fmin(both[BASELINE], both[VARIANT]);
}

/* `whole` is the change of the time of all nodes, or 0 if times do not count. */
static void weigh(NodeChange *change, double whole)
{
    double share = whole != 0 ? costs_change(change->figures[NODE_MS]) / whole : 0;
    bool both = change->exists[BASELINE] && change->exists[VARIANT];

    for (NodeFigure figure = 0; figure < N_NODE_FIGURES; figure++) {
        const double *values = change->figures[figure];
        bool pages = figure == NODE_TEMP || figure == NODE_BUFFERS;

        if (figure == NODE_MS)
            change->differs[figure] = is_apart(values) && share >= TIME_SHARE &&
                                      fabs(costs_change(values)) > BEYOND_ROUNDING * change->rounding;
        else
            change->differs[figure] =
                both && is_apart(values) && (!pages || fabs(costs_change(values)) >= FEWEST_PAGES);
        if (change->differs[figure])
            change->weight += figure == NODE_MS ? 1 + fmin(share, 1) : (figure < NODE_MS ? 1 : 0.1);
    }
}

static int by_weight(const void *a, const void *b)
{
    double excess = (*(NodeChange *const *)a)->weight - (*(NodeChange *const *)b)->weight;

    return (excess < 0) - (excess > 0);
}

GPtrArray *plan_nodes_compare(Arena *arena, const char *baseline, const char *variant, double change)
{
    const GPtrArray *all = pair_nodes(arena, read_plans(arena, baseline), read_plans(arena, variant));
    GPtrArray *changes = arena_list(arena);
    double sums[BOTH_SIDES] = {0};

    EACH (NodeChange, node, all) {
        sums[BASELINE] += node->figures[NODE_MS][BASELINE];
        sums[VARIANT] += node->figures[NODE_MS][VARIANT];
    }
    double shown = log(sums[VARIANT] / sums[BASELINE]) / log1p(change);
    bool timed = fabs(change) >= CLEAR_CHANGE && shown > 1.0 / 3 && shown < 3;

    EACH (NodeChange, node, all) {
        weigh(node, timed ? costs_change(sums) : 0);
        if (node->weight > 0)
            g_ptr_array_add(changes, node);
    }
    g_ptr_array_sort(changes, by_weight);
    return changes;
}
