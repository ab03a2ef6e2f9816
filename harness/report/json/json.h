/* Internal: values for JSON. Each returns a new reference. */
#pragma once

#include "harness/analysis/explanation.h"
#include "harness/base/json.h"
#include "harness/model/finding.h"
#include "harness/model/reach.h"
#include "harness/report/report.h"

/* An object of Pairs, by json_value() or json_text(). */
json_t *json_pairs(const GPtrArray *pairs, json_t *(*convert)(const char *));

/* Adds change_pct, low_pct and high_pct, and returns the object. */
json_t *json_add_interval(json_t *object, StatsInterval interval);

/* The rows of "comparisons", which are CSV's too. */
json_t *json_comparisons(const Report *report);
void json_add_tuning_comparisons(json_t *rows, const Report *report);

json_t *json_tuning(const Report *report);

/* How a cell was measured. A replayed search has neither an experiment nor cells. */
json_t *json_method(const Experiment *experiment, const Cell *cell);

json_t *json_reach(const Reach *reach);
json_t *json_finding(const SearchFinding *finding);

/* What every row starts with. Takes `rest`, which follows it. The cell may be NULL. */
json_t *json_row(const Analysis *analysis, const Cell *cell, const Variant *variant, json_t *rest);

/* Appends to the report's lists "causes", "plan_nodes" and "other_causes". */
void json_add_explanation(json_t *root, const Analysis *analysis, const Explanation *explanation);
