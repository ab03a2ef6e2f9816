#include "harness/report/json/json.h"
#include "harness/report/section/reach.h"

#include "harness/base/text.h"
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

static json_t *case_object(const FoundCase *found)
{
    return json_pack("{ss so so so so s[oo] s[oo]}", "kind", case_names[found->kind], "workload",
                     json_text(*found->workload ? found->workload : NULL), "source", json_text(found->source), "sql",
                     json_text(found->sql), "error", json_text(*or_empty(found->error) ? found->error : NULL),
                     "instructions", json_figure(found->total[0]), json_figure(found->total[1]), "in_changed_code",
                     json_figure(found->inside[0]), json_figure(found->inside[1]));
}

json_t *json_finding(const SearchFinding *finding)
{
    json_t *cases = json_array(), *unrun = json_array();

    EACH (FoundCase, found, finding->cases)
        json_array_append_new(cases, case_object(found));
    EACH (char, name, finding->unrun)
        json_array_append_new(unrun, json_text(name));
    return json_pack("{so si si si si si sb so so}", "variant", json_text(finding->variant), "changed_lines",
                     finding->changed_lines, "run_lines", finding->run_lines, "compared_lines", finding->compared_lines,
                     "untimed", finding->untimed, "counted", finding->counted, "cut_short", finding->cut_short,
                     "functions_not_run", unrun, "cases", cases);
}

char *reach_json(const GPtrArray *changes, const GPtrArray *findings)
{
    json_t *reaches = json_array(), *functions = json_array(), *searches = json_array();

    EACH (SearchFinding, finding, findings)
        json_array_append_new(searches, json_finding(finding));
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
    return json_finish(json_pack("{ss s[] so so so}", "pgjoust", PGJOUST_VERSION, "comparisons", "reach", reaches,
                                 "functions", functions, "searches", searches));
}
