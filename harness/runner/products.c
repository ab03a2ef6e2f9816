#include "harness/runner/products.h"

#include "harness/runner/run.h"
#include "harness/runner/survey.h"

bool products_serve(Worker *worker, GError **error)
{
    EACH (Variant, variant, worker->run->experiment->variants) {
        if (!prepare_build(worker, variant, error))
            return false;
    }
    return true;
}

bool products_build(Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error)
{
    return survey_run(&(Survey){.only_builds = true}, experiment, trees, notifier, error);
}

bool products_are_equal(const Experiment *experiment)
{
    bool compared = false;

    EACH (Build, one, experiment->builds) {
        if (!one->install_sha256 || !*one->install_sha256)
            return false;
        EACH (Build, other, experiment->builds) {
            if (other->machine != one->machine || other->variant == one->variant)
                continue;
            if (g_strcmp0(one->install_sha256, other->install_sha256) != 0)
                return false;
            compared = true;
        }
    }
    return compared;
}
