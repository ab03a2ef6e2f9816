#include "harness/report/json/json.h"
#include "harness/report/section/reach.h"

json_t *json_reach(const Reach *reach)
{
    return json_pack("{so so si si sb so}", "variant", json_text(reach->variant), "workload",
                     json_text(reach->workload), "changed_lines", reach->changed_lines, "run_lines", reach->run_lines,
                     "on_base", reach->on_base, "why", json_text(*reach->why ? reach->why : NULL));
}

static json_t *with_lines(const ChangeReach *change, const WorkloadReach *found)
{
    json_t *object = json_reach(&found->reach), *lines = json_array();

    for (int i = 0; i < list_length(change->lines); i++) {
        const ChangedLine *line = list_at(change->lines, i);
        const CFunction *function = changed_function_at(line->file, line->number);

        if (found->runs[i] > 0)
            json_array_append_new(
                lines, json_pack("{so si so sf}", "file", json_text(line->file->path), "line", line->number, "function",
                                 json_text(function ? function->name : NULL), "runs", found->runs[i]));
    }
    json_object_update_new(object,
                           json_pack("{sf sf ss so}", "runs_per_second", found->rate, "function_runs_per_second",
                                     found->function_rate, "per", found->workload->kind->unit, "lines", lines));
    return object;
}

char *reach_json(const GPtrArray *changes)
{
    json_t *reaches = json_array(), *functions = json_array();

    EACH (ChangeReach, change, changes) {
        EACH (WorkloadReach, found, change->workloads)
            json_array_append_new(reaches, with_lines(change, found));
        EACH (ChangedFile, file, change->code->files) {
            EACH (CFunction, function, file->functions)
                json_array_append_new(functions,
                                      json_pack("{so so so}", "variant", json_text(change->variant), "file",
                                                json_text(file->path), "function", json_text(function->name)));
        }
    }
    return json_finish(json_pack("{ss s[] so so}", "pgjoust", PGJOUST_VERSION, "comparisons", "reach", reaches,
                                 "functions", functions));
}
