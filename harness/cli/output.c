#include "harness/cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/guard.h"
#include "harness/base/replace.h"
#include "harness/base/text.h"
#include "harness/cli/destination.h"
#include "harness/cli/stored.h"
#include "harness/cli/terminal.h"
#include "harness/matrix/matrix.h"
#include "harness/report/plot/flame.h"
#include "harness/report/section/figures.h"
#include "harness/report/section/reach.h"

static const char *format_name(const Call *call)
{
    return call_flag(call, "format") ? call_flag(call, "format") : "text";
}

const Format *output_format(const Call *call)
{
    return format_find(format_name(call));
}

bool output_check(const Call *call, bool constants, GError **error)
{
    return (output_format(call) && (constants || !output_format(call)->constants)) ||
           error_set(error, ERROR_INPUT, "there is no format \"%s\" for this\nhint: Use %s.", format_name(call),
                     arena_take(call->arena, format_names(constants, ", ")));
}

bool output_wants_rows(const Call *call)
{
    return output_format(call)->for_programs;
}

bool output_stream(const Call *call, OutputWriter write, const void *context, GError **error)
{
    const char *path = destination_file(call);
    g_auto(Replacement) file = {0};

    terminal_clear();
    if (path && !guard_check(path, error))
        return false;
    /* A crontab line may hold a webhook's or a repository's URL, so its file is private. */
    bool ok = !path || replacement_open(&file, path, call_flag(call, "timer") != NULL);
    FILE *stream = path ? file.stream : stdout;

    if (ok && !write(stream, context, error))
        return false;
    ok = ok && !ferror(stream);
    if (ok && path)
        ok = replacement_commit(&file);
    else if (ok)
        ok = fflush(stream) == 0;
    return ok || errno == EPIPE ||
           error_set(error, ERROR_FAILED, "could not write %s: %s", path ? path : "the output", g_strerror(errno));
}

static bool write_bytes(FILE *stream, const void *context, GError **error)
{
    const GString *bytes = context;

    (void)error;
    fwrite(bytes->str, 1, bytes->len, stream);
    return true;
}

bool output_bytes(const Call *call, const char *data, gsize size, GError **error)
{
    return output_stream(call, write_bytes, &(GString){(char *)data, size, size}, error);
}

/* Takes the text, and leaves out the credentials of any URL in it, such as one in a setting or a server's message. */
static const char *without_credentials(const Call *call, char *text)
{
    return arena_take(call->arena, text_without_credentials(arena_take(call->arena, text)));
}

bool output_text(const Call *call, const char *text, GError **error)
{
    return output_bytes(call, text, strlen(text), error);
}

bool output_document(const Call *call, const Document *document, GError **error)
{
    return output_check(call, false, error) &&
           output_text(call, arena_take(call->arena, output_format(call)->document(document)), error);
}

Report *output_new_report(const Call *call)
{
    Report *report = ARENA_NEW(call->arena, Report, 1);

    *report = (Report){call->arena,
                       arena_list(call->arena),
                       .portable = call_flag(call, "portable"),
                       .details = call_flag(call, "details"),
                       .ratio = call_flag(call, "ratio"),
                       .repo = matrix_absolute(call->arena, call_flag(call, "repo")),
                       .notifier = call->notifier};
    return report;
}

Report *output_analyse(const Call *call, const GPtrArray *experiments, GError **error)
{
    Report *report = output_new_report(call);

    return report_analyse(report, experiments, call_flag(call, "metric"), error) ? report : NULL;
}

const char *output_flames_folder(const Call *call, const Experiment *experiment)
{
    if (call_flag(call, "flamegraphs"))
        return call_flag(call, "flamegraphs");
    return arena_take(call->arena, files_data_path(arena_printf(call->arena, "profiles/%s", experiment->id)));
}

/* A command that was asked to make profiles always writes them. */
static bool write_flames(const Call *call, const Analysis *analysis, GError **error)
{
    const char *folder = call_flag(call, "flamegraphs");
    int count = 0;

    if (!folder && (call->command->run == command_report || !analysis->experiment->matrix->profile))
        return true;
    folder = output_flames_folder(call, analysis->experiment);
    if (!flame_write_all(analysis, NULL, folder, &count, error))
        return false;
    if (count)
        notify(call->notifier, NOTICE_EVENT, "flame graphs and folded stacks are in %s", folder);
    else if (call_flag(call, "flamegraphs"))
        notify(call->notifier, NOTICE_WARNING, "experiment %s has no profile; see --profile", analysis->experiment->id);
    return true;
}

/* Only plots and calibrations need the seconds of trials. Other tools' results are not stored, and have none. */
static const Report *with_progress(const Call *call, const Report *report, GError **error)
{
    if (!call_flag(call, "plots") && !output_format(call)->has_plots && !report_is_calibration(report))
        return report;
    Report *whole = ARENA_NEW(call->arena, Report, 1);
    Store *store = NULL;

    *whole = *report;
    whole->progress = arena_own(call->arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    EACH (Analysis, analysis, report->analyses) {
        if (experiment_is_external(analysis->experiment))
            continue;
        if (!store)
            store = stored_open(call, false, error);
        if (!store || !store_load_progress(store, call->arena, analysis->experiment, whole->progress, error))
            return NULL;
    }
    return whole;
}

static bool write_plots(const Call *call, const Report *report, GError **error)
{
    const char *folder = call_flag(call, "plots");
    int count = 0;

    if (folder && !figures_write(report, folder, &count, error))
        return false;
    if (count)
        notify(call->notifier, NOTICE_EVENT, "wrote %d plot%s into %s", count, plural(count), folder);
    else if (folder)
        notify(call->notifier, NOTICE_WARNING, "there is nothing to plot");
    return true;
}

static void tell_warnings(const Call *call, const Analysis *analysis)
{
    EACH (Failure, failure, analysis->failures)
        notify(call->notifier, NOTICE_WARNING, "%d trial%s of %s in %s ended as \"%s\"", failure->count,
               plural(failure->count), failure->variant->name, analysis_place(analysis, failure->cell, true),
               trial_status_names[failure->status]);
    EACH (Warning, warning, analysis->warnings)
        notify(call->notifier, NOTICE_WARNING, "%s", warning->text);
}

bool output_report(Call *call, const Report *report, GError **error)
{
    if (!output_check(call, report->tuning != NULL, error))
        return false;
    report = with_progress(call, report, error);
    if (!report)
        return false;
    const Format *format = output_format(call);
    char *text = format_render(format, report, error);

    if (!text ||
        !output_text(call, format->for_programs ? without_credentials(call, text) : arena_take(call->arena, text),
                     error) ||
        !write_plots(call, report, error))
        return false;
    EACH (Analysis, analysis, report->analyses) {
        if (format->omits_warnings)
            tell_warnings(call, analysis);
        if (!write_flames(call, analysis, error))
            return false;
    }
    if (!call_flag(call, "fail-on-regression"))
        return true;
    EACH (char, objection, report_objections(report)) {
        notify(call->notifier, NOTICE_WARNING, "--fail-on-regression: %s", objection);
        call->status = EXIT_REGRESSION;
    }
    return true;
}

bool output_reach(const Call *call, const GPtrArray *changes, const GPtrArray *findings, GError **error)
{
    if (strcmp(format_name(call), "json") == 0)
        return output_text(call, arena_take(call->arena, reach_json(changes, findings)), error);
    return output_document(call, reach_document(call->arena, changes, findings, call_flag(call, "details")), error);
}
