/* The formats "header" and "patch", which write a search's recommended constants as C. */
#include "harness/plan/resolve.h"
#include "harness/report/format.h"
#include "harness/report/section/recommend.h"
#include "harness/source/constant/constant.h"

static GPtrArray *patch_values(const Report *report, const Experiment *experiment)
{
    const Variant *tuned = list_at(experiment->variants, 1);
    GPtrArray *values = arena_list(report->arena);

    EACH (Pair, pair, tuned->spec->constants)
        pairs_set(report->arena, values, pair->name, pair->value);
    EACH (Pair, pair, tuning_values(report->arena, report->tuning->axes, recommend_point(report))) {
        const Constant *constant = named_find(report->tuning->axes, pair->name);

        if (constant->setting)
            notify(report->notifier, NOTICE_WARNING, "%s is a setting, and is not in the patch", constant->setting);
        else
            pairs_set(report->arena, values, pair->name,
                      recommend_is_conditional(report) ? recommend_macro(report->arena, constant) : pair->value);
    }
    return values;
}

/* The patch goes on top of the tuned variant, so it needs that variant's source. */
static char *render_patch(const Report *report, GError **error)
{
    if (!recommend_check(report->tuning, error))
        return NULL;
    const Experiment *experiment = ((TunedHost *)list_at(report->tuning->hosts, 0))->experiment;
    g_auto(Trees) trees = {0};

    /* Only an experiment that was measured here says where the source is. */
    EACH (TunedHost, host, report->tuning->hosts)
        experiment = experiment && experiment_is_foreign(experiment) ? host->experiment : experiment;
    if (!experiment) {
        error_set(error, ERROR_INPUT, "a replay has no source to patch\nhint: Use --format header.");
        return NULL;
    }
    if (report->repo)
        resolve_move(experiment, report->repo);
    if (!resolve_again(experiment, report->notifier, &trees, error))
        return NULL;
    const char *name = ((Variant *)list_at(experiment->variants, 1))->spec->name;
    const char *tree =
        constant_replace(trees.source, trees.tuned, experiment->matrix->constants, patch_values(report, experiment),
                         recommend_is_conditional(report) ? recommend_definitions(report) : NULL, name, error);
    g_autoptr(GString) diff = tree ? source_diff(trees.source, trees.tuned, tree, error) : NULL;

    if (!diff)
        return NULL;
    if (diff->len)
        notify(report->notifier, NOTICE_EVENT, "the patch goes on top of variant %s", name);
    else
        notify(report->notifier, NOTICE_EVENT, "the patch is empty: variant %s has the recommended values already",
               name);
    return g_strdup(diff->str);
}

static char *render_header(const Report *report, GError **error)
{
    return recommend_check(report->tuning, error) ? recommend_header(report) : NULL;
}

const Format header_format = {"header", .omits_warnings = true, .constants = render_header};
const Format patch_format = {"patch", .omits_warnings = true, .constants = render_patch};
