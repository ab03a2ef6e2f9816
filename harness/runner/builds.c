/* Gets variants built on a worker's machine. */
#include "harness/runner/builds.h"

#include <math.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "harness/analysis/tuning.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/plan/planner.h"
#include "harness/plan/trust.h"
#include "harness/runner/forecast.h"

static bool attach_archive(Worker *worker, const char *field, GBytes *archive, Message *request, GError **error)
{
    g_autofree char *id = archive ? client_upload(worker->client, archive, error) : NULL;

    message_add(request, field, id);
    return id != NULL;
}

static GBytes *base_archive(Run *run, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->archive_lock);

    if (!run->base_archive)
        run->base_archive = source_archive(run->trees->source, NULL, run->trees->base, NULL, error);
    return run->base_archive ? g_bytes_ref(run->base_archive) : NULL;
}

void prepare_let_go(Worker *worker)
{
    Run *run = worker->run;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->archive_lock);

    run->unsupplied -= !worker->supplied;
    worker->supplied = true;
    if (!run->unsupplied)
        g_clear_pointer(&run->base_archive, g_bytes_unref);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static bool attach_source(Worker *worker, const Variant *variant, bool with_base, Message *request, GError **error)
{
    const Trees *trees = worker->run->trees;
    g_autoptr(GPtrArray) deleted = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) overlay = source_archive(trees->source, trees->base, variant->tree, deleted, error);

    EACH (char, path, deleted)
        message_add(request, "delete", path);
    EACH (InputFile, extension, variant->spec->extensions) {
        if (!attach_archive(worker, "extension_blob", extension->content, request, error))
            return false;
    }
    if (!attach_archive(worker, "overlay_blob", overlay, request, error))
        return false;
    g_autoptr(GBytes) base = with_base ? base_archive(worker->run, error) : NULL;

    return !with_base || attach_archive(worker, "base_blob", base, request, error);
}

static void describe_build(const Worker *worker, const Variant *variant, bool check, Message *request)
{
    const Experiment *experiment = worker->run->experiment;
    const BuildOptions *options = &variant->spec->build;
    g_autoptr(Arena) arena = arena_new();
    Trust trust = trust_of(arena, experiment, worker->run->trees, variant);

    message_add(request, "installed", variant->spec->installed);
    EACH (InputFile, extension, variant->spec->extensions)
        message_add(request, "extension", extension->sha256);
    request_add_sandbox(request, experiment->matrix, trust.realm);
    message_add(request, "keeps", trust.realm && !trust.guest ? "1" : NULL);
    message_add(request, "coverage", experiment->kind == KIND_SURVEY ? "coverage" : NULL);
    message_add(request, "salt", experiment->kind == KIND_RECHECK ? experiment->id : NULL);
    message_add(request, "tree", variant->tree);
    message_add(request, "base", worker->run->trees->base);
    message_add(request, "system", options->system);
    message_add(request, "cc", options->cc);
    message_add(request, "cflags", options->cflags);
    EACH (char, option, options->options)
        message_add(request, "option", option);
    worker_add_deadlines(worker, request);
    if (check) {
        message_add(request, "check", "1");
        message_add(request, "option", build_uses_meson(options) ? "-Dcassert=true" : "--enable-cassert");
    } else if (experiment->matrix->layouts) {
        message_add(request, "layouts", "1");
    } else if (experiment->matrix->may_pad) {
        message_add(request, "layouts", "padded");
    }
}

bool prepare_ask(Worker *worker, const Variant *variant, BuildStatus *expected, GError **error)
{
    g_auto(Message) request = {0}, result = {0};

    describe_build(worker, variant, false, &request);
    if (!worker_job(worker, "build", &request, "looking into the cache", &result, error))
        return false;
    if (strcmp(message_get(&result, "status", ""), "needs-source") != 0)
        *expected = BUILD_CACHED;
    else
        *expected = message_get_int(&result, "warm", 0) ? BUILD_INCREMENTAL : BUILD_CLEAN;
    return true;
}

/* The first request carries no source, and the answer says what is missing. */
static bool run_build(Worker *worker, const Variant *variant, bool check, Message *result, GError **error)
{
    g_autofree char *doing = g_strdup_printf("%s %s", check ? "checking" : "building", variant->name);
    g_auto(Message) request = {0};

    describe_build(worker, variant, check, &request);
    if (!worker_job(worker, "build", &request, doing, result, error))
        return false;
    if (strcmp(message_get(result, "status", ""), "needs-source") != 0)
        return true;

    bool with_base = message_find(result, "need_base", NULL), warm = message_get_int(result, "warm", 0);

    message_clear(result);
    double cold = COLD_BUILD_CPU_SECONDS / fmax(facts_number(client_facts(worker->client), "threads"), 1);

    notify(worker->run->notifier, NOTICE_EVENT, "%s: %s%s%s", worker->options.label, doing,
           warm ? "" : "; from scratch, that takes about ", warm ? "" : format_duration(cold).text);
    return attach_source(worker, variant, with_base, &request, error) &&
           worker_job(worker, "build", &request, doing, result, error);
}

/* NULL if it was built. */
static char *failure_text(const Variant *variant, const Message *result)
{
    g_autofree char *first = text_printable(message_get(result, "first_error", ""));
    g_autofree char *hang = worker_explain_hang(result);
    const char *step = message_get(result, "step", "build");

    if (message_find(result, "key", NULL))
        return NULL;
    if (variant->spec->installed)
        return g_strdup_printf("variant \"%s\" is not installed in %s\n%s", variant->name, variant->spec->installed,
                               first);
    return g_strdup_printf("variant \"%s\" failed %s %s%s%s%s\nhint: The log is %s on the host.", variant->name,
                           strcmp(step, "check") == 0 ? "make" : "to", step, *g_strchomp(first) ? "\n" : "", first,
                           hang, message_get(result, "log", "missing"));
}

/* One that the experiment has for this machine is not stored again. */
static const Build *record_build(Worker *worker, const Variant *variant, const Message *result, const char *failure,
                                 double seconds, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    WITH_LOCK(worker->run);

    const Build *latest = NULL;

    EACH (Build, known, experiment->builds) {
        if (known->machine == worker->machine->index && known->variant == variant->index)
            latest = known;
    }
    if (!failure && latest && g_strcmp0(latest->key, message_get(result, "key", "")) == 0 &&
        g_strcmp0(latest->install_sha256, message_get(result, "install_sha256", "")) == 0)
        return latest;
    if (!failure && latest && latest->key && variant->spec->installed) {
        error_set(error, ERROR_FAILED,
                  "the files in %s have changed since variant \"%s\" was first measured\nhint: Start a new experiment.",
                  variant->spec->installed, variant->name);
        return NULL;
    }
    Build *build = ARENA_NEW(experiment->arena, Build, 1);
    const struct {
        const char *name, **text;
    } fields[] = {{"key", &build->key},
                  {"compiler", &build->compiler},
                  {"binary_sha256", &build->binary_sha256},
                  {"install_sha256", &build->install_sha256},
                  {"pg_config", &build->pg_config}};

    *build = (Build){worker->machine->index,
                     variant->index,
                     (BuildStatus)text_index(build_status_names, message_get(result, "status", "failed")),
                     .error = arena_copy(experiment->arena, failure),
                     .compiled = (int)message_get_int(result, "compiled", 0),
                     .seconds = seconds};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *fields[i].text = arena_copy(experiment->arena, message_get(result, fields[i].name, NULL));
    if (!store_add_build(worker->run->store, experiment, build, error))
        return NULL;
    g_ptr_array_add(experiment->builds, build);
    return build;
}

const Build *prepare_build(Worker *worker, const Variant *variant, GError **error)
{
    const Notifier *notifier = worker->run->notifier;
    g_auto(Message) result = {0};
    double start = clock_seconds();
    const Build *build = worker->builds[variant->index];

    if (build)
        return build;
    forecast_start_build(worker, variant);
    bool ran = run_build(worker, variant, false, &result, error);

    forecast_end_build(worker, ran);
    if (!ran)
        return NULL;
    prepare_let_go(worker);
    g_autofree char *failure = failure_text(variant, &result);

    if (!(build = record_build(worker, variant, &result, failure, clock_seconds() - start, error)))
        return NULL;
    if (build->error && variant->point == NO_POINT) {
        error_set(error, ERROR_FAILED, "%s", build->error);
        return NULL;
    }
    if (build->error) {
        notify(notifier, NOTICE_WARNING, "%s: %s", worker->options.label, build->error);
    } else if (strcmp(message_get(&result, "status", ""), "cached") != 0) {
        worker->healthy_at = clock_seconds();
        notify(notifier, NOTICE_EVENT, "%s: built %s: %d file%s compiled in %s", worker->options.label, variant->name,
               build->compiled, plural(build->compiled), format_duration(build->seconds).text);
    }
    return worker->builds[variant->index] = build;
}

char *prepare_driver_build(Worker *driver, const Variant *variant, GError **error)
{
    g_auto(Message) result = {0};

    if (!run_build(driver, variant, false, &result, error))
        return NULL;
    g_autofree char *failure = failure_text(variant, &result);

    if (failure)
        error_set(error, ERROR_FAILED, "on the driver's host, %s", failure);
    return failure ? NULL : g_strdup(message_get(&result, "key", ""));
}

bool prepare_record_failure(Worker *worker, const Variant *variant, const char *cause, GError **error)
{
    worker->builds[variant->index] = record_build(worker, variant, &(Message){0}, cause, 0, error);
    return worker->builds[variant->index];
}

/* Along one axis from the default, until a value makes a difference. */
static bool check_axis(Worker *worker, const TunerGrid *grid, int axis, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const Constant *constant = list_at(experiment->axes, axis);
    int centre = tuner_default_point(grid);
    const Build *present = prepare_build(worker, list_at(experiment->variants, centre + 1), error);

    if (!present || (present->error && !error_set(error, ERROR_FAILED, "%s", present->error)))
        return false;
    if (constant->setting)
        return true;
    for (int value = 0; value < grid->axes[axis].values; value++) {
        int point = centre + (value - grid->axes[axis].default_value) * tuner_stride(grid, axis);
        const Build *build = prepare_build(worker, list_at(experiment->variants, point + 1), error);

        if (!build || g_strcmp0(build->install_sha256, present->install_sha256) != 0)
            return build;
    }
    return error_at(error, constant->origin,
                    "constant \"%s\" changes nothing that is installed on %s\ndetail: All its values give identical "
                    "files.\nhint: The code may be unused, or not compiled on this host with these options.",
                    constant->name, worker->options.label);
}

static bool check_variant(Worker *worker, const Variant *variant, GError **error)
{
    g_auto(Message) result = {0};

    if (!run_build(worker, variant, true, &result, error))
        return false;
    g_autofree char *failure = failure_text(variant, &result);

    if (failure)
        return error_set(error, ERROR_FAILED, "%s", failure);
    notify(worker->run->notifier, NOTICE_EVENT, "%s: %s passes make check", worker->options.label, variant->name);
    return true;
}

bool prepare_checks(Worker *worker, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    TunerGrid grid = tuning_grid(experiment->axes);

    if (experiment->matrix->check) {
        EACH (Variant, variant, experiment->variants) {
            if ((variant->point == NO_POINT || variant->point == tuner_default_point(&grid)) &&
                !check_variant(worker, variant, error))
                return false;
        }
        if (!forecast_ask(worker, error))
            return false;
    }
    if (!prepare_build(worker, list_at(experiment->variants, 0), error))
        return false;
    for (int axis = 0; axis < grid.n_axes; axis++) {
        if (!check_axis(worker, &grid, axis, error))
            return false;
    }
    return true;
}
