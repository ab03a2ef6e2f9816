/* The commands that measure: compare, run, tune, calibrate, resume and extend. */
#include "harness/base/units.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/matrix/matrix.h"
#include "harness/matrix/series.h"
#include "harness/reach/reach.h"
#include "harness/search/choose.h"
#include "harness/search/range.h"

/* Whatever was measured is reported, however the run ended. */
static bool conclude(Call *call, Experiment *experiment, LaunchOutcome outcome, GError *failure, GError **error)
{
    if (outcome == LAUNCH_REFUSED) {
        g_propagate_error(error, failure);
        return false;
    }
    const GPtrArray *one = arena_list_of(call->arena, experiment);
    const Report *report =
        experiment->trials->len || !failure ? output_analyse(call, one, failure ? NULL : error) : NULL;
    bool printed = report && output_report(call, report, failure ? NULL : error);

    if (!failure)
        return printed && report_check_measured(report, error);
    g_propagate_error(error, failure);
    if (error_is(*error, ERROR_FAILED) && !experiment->trials->len)
        return false;
    return error_append(error, "\nhint: To go on: %s", stored_command(call, "resume", experiment));
}

/* If nothing can be timed, this prints the reach report, and leaves the design's `picks` set. */
static bool pick_workloads(Call *call, Design *design, GError **error)
{
    Workspace workspace = stored_workspace(call, true, error);

    if (!workspace.store)
        return false;
    const GPtrArray *changes = search_choose(&workspace, design, error);

    if (!changes || !design->matrix->picks)
        return changes;
    call->status = call_flag(call, "fail-on-regression") ? EXIT_REGRESSION : EXIT_DONE;
    return output_reach(call, changes, design->findings, error);
}

static bool start(Call *call, Design *design, GError **error)
{
    g_auto(Trees) trees = {0};
    GError *failure = NULL;

    if (!design || !output_check(call, design->kind == KIND_TUNE, error) ||
        (design->matrix->picks && !pick_workloads(call, design, error)))
        return false;
    if (design->matrix->picks)
        return true;
    if (!range_choose(&(Workspace){.arena = call->arena, .notifier = call->notifier}, design, error))
        return false;
    Experiment *experiment = resolve_new(call->arena, design, call->notifier, &trees, error);

    if (!experiment)
        return false;
    Workspace workspace = stored_workspace(call, true, error);

    if (!workspace.store || !reach_recall(&workspace, experiment, trees.source, error))
        return false;
    LaunchOutcome outcome = launch_new(&workspace, experiment, &trees, NULL, &failure);

    return conclude(call, experiment, outcome, failure, error);
}

bool command_compare(Call *call, GError **error)
{
    Design *design = design_comparison(call, error);

    if (design && call_flag(call, "write-matrix"))
        return (!call_flag(call, "dry-run") || design_preview(call, design_comparison(call, error), error)) &&
               design_write_matrix(call, design, error);
    if (call_flag(call, "dry-run"))
        return design_preview(call, design, error);
    return start(call, design, error);
}

bool command_run(Call *call, GError **error)
{
    return start(call, design_from_file(call, list_at(call->arguments, 0), KIND_RUN, error), error);
}

/* Its one argument is a matrix, unless it has a patch's name or the flags say what is built. */
static bool tunes_matrix(const Call *call)
{
    const char *first = call->arguments->len == 1 ? list_at(call->arguments, 0) : NULL;

    if (!first || g_regex_match_simple("\\.(ya?ml|json)$", first, G_REGEX_RAW, 0))
        return first;
    return !series_is_patch(first) && !g_file_test(first, G_FILE_TEST_IS_DIR) && !call_flag(call, "constant") &&
           !call_flag(call, "installed");
}

static bool refuse_variant_flags(const Call *call, const char *const *names, GError **error)
{
    while (*names && !call_flag(call, *names))
        names++;
    return !*names || error_set(error, ERROR_INPUT, "a matrix names its own variants, so it takes no --%s", *names);
}

bool command_tune(Call *call, GError **error)
{
    bool has_values = call_flag(call, "constant") || call_flag(call, "set");

    if (!call_flag(call, "replay") == !(call->arguments->len || has_values))
        return error_set(error, ERROR_INPUT,
                         "tune needs either a matrix or --replay, or values in --constant or --set\nhint: See "
                         "\"pgjoust tune --help\".");
    if (call_flag(call, "replay"))
        return tune_replay(call, error);
    if (call_flag(call, "default"))
        return error_set(error, ERROR_INPUT,
                         "--default is for --replay\ndetail: A matrix's default is what the source has.");
    if (!tunes_matrix(call))
        return start(call, design_tuning(call, error), error);
    if (!refuse_variant_flags(call, matrix_change_keys, error) ||
        !refuse_variant_flags(call, (const char *const[]){"entry-version", "installed", NULL}, error))
        return false;
    return start(call, design_from_file(call, list_at(call->arguments, 0), KIND_TUNE, error), error);
}

bool command_calibrate(Call *call, GError **error)
{
    return start(call, design_calibration(call, error), error);
}

static bool read_extend_request(const Call *call, ExtendRequest *request, GError **error)
{
    const char *precision = call_flag(call, "precision"), *budget = call_flag(call, "budget");

    if (precision &&
        !(parse_percent(precision, &request->precision) && request->precision >= 1e-6 && request->precision <= 1))
        return error_at(error, "--precision", "\"%s\" is no percentage from 0.0001%% to 100%%, such as 0.5%%",
                        precision);
    return budget_parse(budget, &request->budget) ||
           error_at(error, "--budget", "\"%s\" is neither a time, such as 10m, nor a number of trials", budget);
}

/* With a NULL request, it only finishes what was planned. */
static bool go_on(Call *call, const ExtendRequest *request, GError **error)
{
    Workspace workspace = stored_workspace(call, false, error);
    g_autoptr(FileLock) claim = NULL;
    Experiment *experiment =
        workspace.store ? launch_claim(&workspace, list_at(call->arguments, 0), &claim, error) : NULL;
    GError *failure = NULL;

    if (!experiment || !output_check(call, experiment_is_tuning(experiment), error))
        return false;
    design_move_source(call, experiment);
    if (experiment->state == STATE_FINISHED && !request)
        notify(call->notifier, NOTICE_EVENT, "experiment %s has finished already", experiment->id);
    LaunchOutcome outcome = request ? launch_extend(&workspace, experiment, request, &failure)
                                    : launch_resume(&workspace, experiment, NULL, &failure);

    return conclude(call, experiment, outcome, failure, error);
}

bool command_resume(Call *call, GError **error)
{
    return go_on(call, NULL, error);
}

bool command_extend(Call *call, GError **error)
{
    ExtendRequest request = {0};

    return read_extend_request(call, &request, error) && go_on(call, &request, error);
}
