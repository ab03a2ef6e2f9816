#include "harness/history/watch.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/history/history.h"

bool finding_stands(const Finding *finding)
{
    return finding->cleared_at <= 0 && (finding->kind == FINDING_PATCH || finding->kind == FINDING_FAILURE);
}

int findings_count_regressions(const GPtrArray *findings)
{
    int count = 0;

    EACH (Finding, finding, findings)
        count += finding->kind == FINDING_REGRESSION;
    return count;
}

int findings_count_failures(const GPtrArray *findings)
{
    int count = 0;

    EACH (Finding, finding, findings)
        count += finding_stands(finding);
    return count;
}

static bool check_design(const GPtrArray *watches, const char *path, const Design *design, GError **error)
{
    const Matrix *matrix = design->matrix;

    EACH (Watch, other, watches) {
        if (other->design && strcmp(other->name, matrix->name) == 0)
            return error_at(
                error, path,
                "%s has the name \"%s\" too\nhint: A history goes by its matrix's name, so give each its own.",
                other->path, other->name);
    }
    EACH (VariantSpec, spec, matrix->variants) {
        if (!variant_has_tree(spec))
            return error_at(error, matrix->origin,
                            "a history follows commits, and the installed variant \"%s\" has none\nhint: Give it a "
                            "\"rev\" instead.",
                            spec->name);
    }
    if (design->kind == KIND_TUNE)
        return true;
    if (matrix->picks)
        return (matrix->variants->len == 1 && !((VariantSpec *)list_at(matrix->variants, 0))->patches->len) ||
               error_at(error, matrix->origin,
                        "with the workload \"auto\", each commit is compared with its parent\nhint: Give one variant, "
                        "without patches, and no reference.");
    if (matrix->variants->len < 2)
        return error_at(
            error, matrix->origin,
            "there is nothing to compare with\nhint: Add \"reference\", a fixed tag or commit, or a second variant.");
    return matrix->blocks.count != 1 ||
           error_at(error, matrix->blocks.origin, "a night needs at least 2 blocks, to know its noise");
}

void watch_add(Arena *arena, GPtrArray *watches, const char *path, Design *design, GError **error)
{
    Watch *watch = ARENA_NEW(arena, Watch, 1);

    watch->path = arena_take(arena, files_resolve(path, NULL));
    if (design && check_design(watches, path, design, error)) {
        design->kind = design->kind == KIND_TUNE ? KIND_TUNE : KIND_NIGHTLY;
        watch->design = design;
        watch->name = design->matrix->name;
    } else {
        watch->name = watch_file_name(arena, watch->path);
        watch->unusable = arena_copy(arena, (*error)->message);
    }
    g_ptr_array_add(watches, watch);
}

/* Replaces numbers and commit ids, which differ from night to night while the failure stays the same. */
static const char *without_figures(Arena *arena, const char *line)
{
    g_autoptr(GRegex) figure = g_regex_new("\\b([0-9][0-9a-z.]*|[0-9a-f]{7,})\\b", 0, 0, NULL);

    return arena_take(arena, g_regex_replace_literal(figure, line, -1, 0, "#", 0, NULL));
}

void watch_fail(const Workspace *workspace, Watch *watch, FindingKind kind, const char *subject, const char *text)
{
    Arena *arena = workspace->arena;
    const char *safe = arena_take(arena, text_printable(text)), *rest = safe + strcspn(safe, "\n");
    const char *summary = arena_take(arena, g_strndup(safe, (gsize)(rest - safe)));
    Finding *finding = ARENA_NEW(arena, Finding, 1);
    g_autoptr(GError) error = NULL;

    *finding = (Finding){.watch = watch->name,
                         .kind = kind,
                         .subject = subject ? subject : without_figures(arena, summary),
                         .place = "",
                         .summary = summary,
                         .detail = rest + (*rest == '\n'),
                         .experiment = watch->night,
                         .raised_at = clock_epoch()};
    watch->failed = true;
    g_ptr_array_add(watch->seen, (void *)finding->subject);
    notify(workspace->notifier, NOTICE_WARNING, "%s: %s", watch->name, safe);
    const GPtrArray *known = store_findings(workspace->store, arena, watch->name, NULL, NULL);

    EACH (Finding, old, known) {
        if (finding_stands(old) && strcmp(old->subject, finding->subject) == 0)
            return;
    }
    g_ptr_array_add(watch->raised, finding);
    if (!store_add_finding(workspace->store, finding, &error))
        notify(workspace->notifier, NOTICE_WARNING, "%s", error->message);
}

static void inspect_hosts(const Workspace *workspace, Watch *watch, const Experiment *night, const GError *failure)
{
    bool told = false;

    EACH (Host, host, night->matrix->hosts) {
        const char *line = experiment_decision(night, host->name, DECISION_FAILED);
        const char *whole = line && *line ? strstr(failure->message, line) : NULL;

        if (line && *line)
            watch_fail(workspace, watch, FINDING_FAILURE, NULL,
                       arena_printf(workspace->arena, "%s%s%s", g_str_has_prefix(line, host->name) ? "" : host->name,
                                    g_str_has_prefix(line, host->name) ? "" : ": ", whole ? whole : line));
        told |= whole != NULL;
    }
    if (!told)
        watch_fail(workspace, watch, FINDING_FAILURE, NULL, failure->message);
}

/* Failed trials are normal in a tuning search, where some points may crash. */
static void inspect_trials(const Workspace *workspace, Watch *watch, const Experiment *night)
{
    Arena *arena = workspace->arena;

    EACH (Trial, trial, night->trials) {
        const Variant *variant = list_at(night->variants, trial->variant);

        if (trial_is_ok(trial) || variant->point != NO_POINT)
            continue;
        const char *subject = arena_printf(arena, "%s %s", variant->name, trial_status_names[trial->status]);

        if (!list_contains(watch->seen, subject))
            watch_fail(workspace, watch, FINDING_FAILURE, subject,
                       arena_printf(arena, "a trial of %s ended as \"%s\" in %s\n%s", variant->name,
                                    trial_status_names[trial->status],
                                    history_place(arena, experiment_cell_of(night, trial)), or_empty(trial->error)));
    }
}

static bool is_complete(const Experiment *night)
{
    g_autoptr(GHashTable) measured = g_hash_table_new(NULL, NULL);
    int variants = list_length(night->variants);

    if (night->state != STATE_FINISHED)
        return false;
    EACH (Trial, trial, night->trials) {
        if (trial_is_ok(trial) && trial_is_current(night, trial))
            g_hash_table_add(measured,
                             GINT_TO_POINTER(experiment_cell_of(night, trial)->index * variants + trial->variant));
    }
    return experiment_is_tuning(night) || (int)g_hash_table_size(measured) == variants * list_length(night->cells);
}

void watch_inspect(const Workspace *workspace, Watch *watch, const Experiment *night, const GError *failure)
{
    if (failure)
        inspect_hosts(workspace, watch, night, failure);
    inspect_trials(workspace, watch, night);
    watch->complete = is_complete(night);
}

void watch_clear(const Workspace *workspace, const Watch *watch)
{
    const GPtrArray *findings = store_findings(workspace->store, workspace->arena, watch->name, NULL, NULL);

    EACH (Finding, finding, findings) {
        if (finding_stands(finding) && !list_contains(watch->seen, finding->subject))
            store_clear_finding(workspace->store, finding, NULL);
    }
}

const char *watch_file_name(Arena *arena, const char *path)
{
    char *name = arena_take(arena, g_path_get_basename(path)), *dot = strrchr(name, '.');

    if (dot && dot != name)
        *dot = '\0';
    return arena_take(arena, g_utf8_make_valid(name, -1));
}

void watch_clear_file(const Workspace *workspace, const Watch *watch)
{
    const GPtrArray *findings =
        store_findings(workspace->store, workspace->arena, watch_file_name(workspace->arena, watch->path), NULL, NULL);

    EACH (Finding, finding, findings) {
        if (finding_stands(finding) && strcmp(finding->subject, watch->path) == 0)
            store_clear_finding(workspace->store, finding, NULL);
    }
}
