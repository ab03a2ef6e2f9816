#include "harness/cli/constants.h"

#include <string.h>

#include "harness/cli/design.h"
#include "harness/plan/resolve.h"
#include "harness/report/section/recommend.h"
#include "harness/source/constant/constant.h"

bool constants_is_format(const char *format)
{
    return strcmp(format, "header") == 0 || strcmp(format, "patch") == 0;
}

static GPtrArray *patch_values(const Call *call, const Report *report, const Experiment *experiment)
{
    const Variant *tuned = list_at(experiment->variants, 1);
    GPtrArray *values = arena_list(call->arena);

    EACH (Pair, pair, tuned->spec->constants)
        pairs_set(call->arena, values, pair->name, pair->value);
    EACH (Pair, pair, tuning_values(call->arena, report->tuning->axes, recommend_point(report))) {
        const Constant *constant = named_find(report->tuning->axes, pair->name);

        if (constant->setting)
            notify(call->notifier, NOTICE_WARNING, "%s is a setting, and is not in the patch", constant->setting);
        else
            pairs_set(call->arena, values, pair->name,
                      recommend_is_conditional(report) ? recommend_macro(call->arena, constant) : pair->value);
    }
    return values;
}

static const char *render_patch(const Call *call, const Report *report, GError **error)
{
    const Experiment *experiment = ((TunedHost *)list_at(report->tuning->hosts, 0))->experiment;
    g_auto(Trees) trees = {0};

    /* Only an experiment that was measured here says where the source is. */
    EACH (TunedHost, host, report->tuning->hosts)
        experiment = experiment && experiment_is_foreign(experiment) ? host->experiment : experiment;
    if (!experiment) {
        error_set(error, ERROR_INPUT, "a replay has no source to patch\nhint: Use --format header.");
        return NULL;
    }
    design_move_source(call, experiment);
    if (!resolve_again(experiment, call->notifier, &trees, error))
        return NULL;
    const char *name = ((Variant *)list_at(experiment->variants, 1))->spec->name;
    const char *tree = constant_replace(
        trees.source, trees.tuned, experiment->matrix->constants, patch_values(call, report, experiment),
        recommend_is_conditional(report) ? recommend_definitions(report) : NULL, name, error);
    g_autoptr(GString) diff = tree ? source_diff(trees.source, trees.tuned, tree, error) : NULL;

    if (!diff)
        return NULL;
    if (diff->len)
        notify(call->notifier, NOTICE_EVENT, "the patch goes on top of variant %s", name);
    else
        notify(call->notifier, NOTICE_EVENT, "the patch is empty: variant %s has the recommended values already", name);
    return arena_copy(call->arena, diff->str);
}

const char *constants_render(const Call *call, const Report *report, const char *format, GError **error)
{
    if (!recommend_check(report->tuning, error))
        return NULL;
    return strcmp(format, "header") == 0 ? arena_take(call->arena, recommend_header(report))
                                         : render_patch(call, report, error);
}
