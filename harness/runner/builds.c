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
#include "harness/runner/libraries.h"

G_STATIC_ASSERT((int)BUILD_CLEAN == (int)BUILT_CLEAN && (int)BUILD_CACHED == (int)BUILT_CACHED &&
                (int)BUILD_FAILED == (int)BUILT_FAILED);

/* Returns the blob's id. A NULL archive is one whose error is set already. */
static const char *upload(Worker *worker, Arena *arena, GBytes *archive, GError **error)
{
    return archive ? arena_take(arena, client_upload(worker->client, archive, error)) : NULL;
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

static bool attach_source(Worker *worker, Arena *arena, const Variant *variant, bool with_base, BuildRequest *request,
                          GError **error)
{
    const Trees *trees = worker->run->trees;
    GPtrArray *deleted = arena_own(arena, g_ptr_array_new_with_free_func(g_free), (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *extensions = arena_list(arena);
    const VariantSpec *spec = variant->spec;

    if (variant_has_tree(spec)) {
        g_autoptr(GBytes) files =
            source_archive(trees->source, spec->is_extension ? NULL : trees->base, variant->tree, deleted, error);

        request->overlay_blob = upload(worker, arena, files, error);
        if (!request->overlay_blob)
            return false;
    }
    if (spec->is_extension)
        g_ptr_array_add(extensions, (void *)request->overlay_blob);
    EACH (InputFile, extension, variant->spec->extensions) {
        const char *blob = upload(worker, arena, extension->content, error);

        if (!blob)
            return false;
        g_ptr_array_add(extensions, (void *)blob);
    }
    request->deleted = texts_of(deleted);
    request->extension_blobs = texts_of(extensions);
    g_autoptr(GBytes) base = with_base ? base_archive(worker->run, error) : NULL;

    request->base_blob = upload(worker, arena, base, error);
    return !with_base || request->base_blob;
}

static bool describe_build(Worker *worker, Arena *arena, const Variant *variant, bool check, BuildRequest *request,
                           GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const BuildOptions *build = &variant->spec->build;
    Trust trust = trust_of(arena, experiment, worker->run->trees, variant);
    GPtrArray *extensions = arena_list(arena), *options = arena_list(arena);
    Layout layout = experiment->matrix->layouts   ? LAYOUT_SHUFFLED
                    : experiment->matrix->may_pad ? LAYOUT_PADDED
                                                  : LAYOUT_NONE;
    const char *versions = NULL;

    if (!libraries_choose(worker, arena, variant, options, &versions, error))
        return false;
    if (variant->spec->is_extension)
        g_ptr_array_add(extensions, (void *)variant->tree);
    EACH (InputFile, extension, variant->spec->extensions)
        g_ptr_array_add(extensions, (void *)extension->sha256);
    EACH (char, option, build->options)
        g_ptr_array_add(options, option);
    if (check)
        g_ptr_array_add(options, build_uses_meson(build) ? "-Dcassert=true" : "--enable-cassert");
    *request = (BuildRequest){.installed = variant->spec->installed,
                              .realm = trust.realm,
                              .keeps = trust.realm && !trust.guest,
                              .tree = variant->tree,
                              .base = worker->run->trees->base,
                              .system = build_uses_meson(build) ? SYSTEM_MESON : SYSTEM_MAKE,
                              .cc = build->cc,
                              .cflags = build->cflags,
                              .options = texts_of(options),
                              .libraries = versions,
                              .extensions = texts_of(extensions),
                              .extension_folder = variant->spec->is_extension ? worker->run->trees->folder : NULL,
                              .check = check,
                              .contents = libraries_has_patch(worker->run, variant),
                              .layout = check ? LAYOUT_NONE : layout,
                              .coverage = experiment->kind == KIND_SURVEY,
                              .salt = experiment->kind == KIND_RECHECK ? experiment->id : NULL};
    return true;
}

bool prepare_ask(Worker *worker, const Variant *variant, BuildStatus *expected, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    BuildRequest request;
    BuildResult result;

    if (!describe_build(worker, arena, variant, false, &request, error) ||
        !worker_job(worker, arena, JOB_BUILD, &request, "looking into the cache", &result, error))
        return false;
    *expected = result.status != BUILT_NEEDS_SOURCE ? BUILD_CACHED : result.warm ? BUILD_INCREMENTAL : BUILD_CLEAN;
    return true;
}

/* The first request carries no source, and the answer says what is missing. */
static bool run_build(Worker *worker, Arena *arena, const Variant *variant, bool check, BuildResult *result,
                      GError **error)
{
    const char *doing = arena_printf(arena, "%s %s%s", check ? "checking" : "building", variant->name,
                                     worker->run->experiment->kind == KIND_SURVEY ? " for coverage" : "");
    BuildRequest request;

    if (!describe_build(worker, arena, variant, check, &request, error) ||
        !worker_job(worker, arena, JOB_BUILD, &request, doing, result, error))
        return false;
    if (result->status != BUILT_NEEDS_SOURCE)
        return true;
    double cold = COLD_BUILD_CPU_SECONDS / fmax(facts_number(client_facts(worker->client), "threads"), 1);

    notify(worker->run->notifier, NOTICE_EVENT, "%s: %s%s%s", worker->options.label, doing,
           result->warm ? "" : "; from scratch, that takes about ", result->warm ? "" : format_duration(cold).text);
    return attach_source(worker, arena, variant, result->need_base, &request, error) &&
           worker_job(worker, arena, JOB_BUILD, &request, doing, result, error);
}

static const char library_hint[] =
    "\nhint: The host's libraries are on by default. If one is the cause, turn it off, as "
    "with --key build.options=--without-icu.";

/* NULL if it was built. */
static char *failure_text(const Worker *worker, const Variant *variant, const BuildResult *result)
{
    g_autofree char *first = text_printable(or_empty(result->first_error));
    g_autofree char *hang = worker_explain_hang(&result->hang);
    const char *step = result->step ? result->step : "build";

    if (result->key)
        return NULL;
    if (variant->spec->installed && !result->step)
        return g_strdup_printf("variant \"%s\" is not installed in %s\n%s", variant->name, variant->spec->installed,
                               first);
    g_strchomp(first);
    if (variant->spec->installed && !result->log)
        return g_strdup_printf("variant \"%s\" failed to %s\n%s", variant->name, step, first);
    return g_strdup_printf("variant \"%s\" failed %s %s%s%s%s\nhint: The log is %s on the host.%s", variant->name,
                           strcmp(step, "check") == 0 ? "make" : "to", step, *first ? "\n" : "", first, hang,
                           result->log ? result->log : "missing", *worker->libraries ? library_hint : "");
}

/* One that the experiment has for this machine is not stored again. */
static const Build *record_build(Worker *worker, const Variant *variant, const BuildResult *result, const char *failure,
                                 double seconds, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    WITH_LOCK(worker->run);

    const Build *latest = NULL;

    EACH (Build, known, experiment->builds) {
        if (known->machine == worker->machine->index && known->variant == variant->index)
            latest = known;
    }
    if (!failure && latest && g_strcmp0(latest->key, result->key) == 0 &&
        g_strcmp0(latest->install_sha256, result->install_sha256) == 0)
        return latest;
    if (!failure && latest && latest->key && variant->spec->installed && g_strcmp0(latest->key, result->key) != 0) {
        error_set(error, ERROR_FAILED,
                  "the files in %s have changed since variant \"%s\" was first measured\nhint: Start a new experiment.",
                  variant->spec->installed, variant->name);
        return NULL;
    }
    Build *build = ARENA_NEW(experiment->arena, Build, 1);

    *build = (Build){.machine = worker->machine->index,
                     .variant = variant->index,
                     .status = failure ? BUILD_FAILED : (BuildStatus)MIN(result->status, BUILT_FAILED),
                     .key = arena_copy(experiment->arena, result->key),
                     .compiler = arena_copy(experiment->arena, result->compiler),
                     .binary_sha256 = arena_copy(experiment->arena, result->binary_sha256),
                     .install_sha256 = arena_copy(experiment->arena, result->install_sha256),
                     .pg_config = arena_copy(experiment->arena, result->pg_config),
                     .error = arena_copy(experiment->arena, failure),
                     .compiled = (int)result->compiled,
                     .seconds = seconds};
    if (!store_add_build(worker->run->store, experiment, build, error))
        return NULL;
    g_ptr_array_add(experiment->builds, build);
    return build;
}

const Build *prepare_build(Worker *worker, const Variant *variant, GError **error)
{
    const Notifier *notifier = worker->run->notifier;
    g_autoptr(Arena) arena = arena_new();
    BuildResult result;
    double start = clock_seconds();
    const Build *build = worker->builds[variant->index];

    if (build)
        return build;
    forecast_start_build(worker, variant);
    bool ran = run_build(worker, arena, variant, false, &result, error);

    forecast_end_build(worker, ran);
    if (!ran)
        return NULL;
    prepare_let_go(worker);
    g_autofree char *failure = failure_text(worker, variant, &result);

    if (!(build = record_build(worker, variant, &result, failure, clock_seconds() - start, error)))
        return NULL;
    if (build->error && variant->point == NO_POINT) {
        error_set(error, ERROR_FAILED, "%s", build->error);
        return NULL;
    }
    if (build->error) {
        notify(notifier, NOTICE_WARNING, "%s: %s", worker->options.label, build->error);
    } else if (result.status != BUILT_CACHED && variant->spec->installed) {
        notify(notifier, NOTICE_EVENT, "%s: built the extension of %s in %s", worker->options.label, variant->name,
               format_duration(build->seconds).text);
    } else if (result.status != BUILT_CACHED) {
        worker->healthy_at = clock_seconds();
        notify(notifier, NOTICE_EVENT, "%s: built %s: %d file%s compiled in %s", worker->options.label, variant->name,
               build->compiled, plural(build->compiled), format_duration(build->seconds).text);
    }
    if (libraries_has_patch(worker->run, variant)) {
        const Build *baseline = prepare_build(worker, experiment_baseline(worker->run->experiment, variant), error);

        if (!baseline || !libraries_check_build(worker, variant, &result, baseline, error))
            return NULL;
    }
    worker->builds[variant->index] = build;
    return build;
}

char *prepare_driver_build(Worker *driver, const Variant *variant, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    BuildResult result;

    if (!run_build(driver, arena, variant, false, &result, error))
        return NULL;
    g_autofree char *failure = failure_text(driver, variant, &result);

    if (failure)
        error_set(error, ERROR_FAILED, "on the driver's host, %s", failure);
    return failure ? NULL : g_strdup(result.key);
}

bool prepare_record_failure(Worker *worker, const Variant *variant, const char *cause, GError **error)
{
    worker->builds[variant->index] = record_build(worker, variant, &(BuildResult){0}, cause, 0, error);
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
    g_autoptr(Arena) arena = arena_new();
    BuildResult result;

    if (!run_build(worker, arena, variant, true, &result, error))
        return false;
    g_autofree char *failure = failure_text(worker, variant, &result);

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
