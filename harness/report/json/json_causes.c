/* Why a row changed, for programs. */
#include "harness/report/json/json.h"

#include <math.h>

#include "harness/analysis/attribution.h"

static json_t *side_object(const FunctionCost *body, int side)
{
    return json_pack("{so so so}", "calls", json_figure(body->calls[side]), "own", json_figure(body->own[side]),
                     "with_callees", json_figure(body->whole[side]));
}

static json_t *cause_object(const Costs *costs, const FunctionCost *function)
{
    const FunctionCost *body = function->host ? function->host : function;
    const double *cost = costs_shown(function);

    return json_pack("{so so so so sb so ss so so}", "function", json_text(function->name), "calls",
                     json_figure(body->calls[VARIANT]), "change_pct",
                     json_figure(cost[BASELINE] > 0 ? 100 * costs_change(cost) / cost[BASELINE] : NAN), "share_pct",
                     json_figure(100 * costs_share(costs, function)), "changed_by_patch", function->changed,
                     "inlined_in", json_text(function->host ? function->host->name : NULL), "unit",
                     costs->counted ? "instructions" : "ms", "baseline_cost", side_object(body, BASELINE),
                     "variant_cost", side_object(body, VARIANT));
}

static json_t *node_object(const NodeChange *node)
{
    json_t *object = json_pack("{so}", "node", json_text(node->title));

    for (NodeFigure figure = 0; figure < N_NODE_FIGURES; figure++) {
        if (node->differs[figure])
            json_object_set_new(object, node_figure_names[figure],
                                json_pack("[oo]",
                                          json_figure(node->exists[BASELINE] ? node->figures[figure][BASELINE] : NAN),
                                          json_figure(node->exists[VARIANT] ? node->figures[figure][VARIANT] : NAN)));
    }
    return object;
}

void json_add_explanation(json_t *root, const Analysis *analysis, const Explanation *explanation)
{
    const Comparison *row = explanation->row;

    EACH (FunctionCost, function, explanation->causes)
        json_array_append_new(json_object_get(root, "causes"),
                              json_row(analysis, row->cell, row->variant, cause_object(explanation->costs, function)));
    EACH (NodeChange, node, explanation->nodes)
        json_array_append_new(json_object_get(root, "plan_nodes"),
                              json_row(analysis, row->cell, row->variant, node_object(node)));
    EACH (OtherCause, other, explanation->others)
        json_array_append_new(json_object_get(root, "other_causes"),
                              json_row(analysis, row->cell, row->variant,
                                       json_pack("{so so so so}", "what", json_text(other->what), "unit",
                                                 json_text(*other->unit ? other->unit + 1 : NULL), "baseline_mean",
                                                 json_figure(other->values[BASELINE]), "variant_mean",
                                                 json_figure(other->values[VARIANT]))));
}
