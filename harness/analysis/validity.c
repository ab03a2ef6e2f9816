#include "harness/analysis/validity.h"

#include <string.h>

#include "harness/base/text.h"

#define PLACES_SHOWN 6

void findings_add(Findings *findings, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *place = arena_take(findings->analysis->arena, g_strdup_vprintf(format, arguments));

    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(findings->places, place, g_str_equal, NULL))
        g_ptr_array_add(findings->places, place);
}

static void warn(Analysis *analysis, const char *check, const char *text, const char *remedy)
{
    Warning *warning = ARENA_NEW(analysis->arena, Warning, 1);

    *warning = (Warning){check, text, remedy};
    g_ptr_array_add(analysis->warnings, warning);
}

static void run_checks(Analysis *analysis, const Check *checks)
{
    for (const Check *check = checks; check->name; check++) {
        Findings findings = {analysis, analysis->experiment, arena_list(analysis->arena)};

        check->run(&findings);
        int more = list_length(findings.places) - PLACES_SHOWN;

        if (more > 0) {
            g_ptr_array_set_size(findings.places, PLACES_SHOWN);
            findings_add(&findings, "and %d more", more);
        }
        g_autofree char *places = text_join(findings.places, "; ");

        if (*places)
            warn(analysis, check->name, arena_printf(analysis->arena, "%s %s.", check->text, places), check->remedy);
    }
}

/* What the runner or an importer had to say, and how far the experiment got. */
static void add_history(Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    Arena *arena = analysis->arena;

    if (experiment->state != STATE_FINISHED)
        warn(analysis, "unfinished",
             arena_printf(arena,
                          "The measurement is unfinished (%s). A row is judged only after a number of runs that was "
                          "fixed beforehand.",
                          state_names[experiment->state]),
             experiment->state == STATE_RUNNING ? NULL : arena_printf(arena, "pgjoust resume %s", experiment->id));
    EACH (Host, host, experiment->matrix->hosts) {
        const char *error = experiment_decision(experiment, host->name, DECISION_FAILED);

        if (error && *error)
            warn(analysis, "host-failed", arena_printf(arena, "Host %s failed: %s", host->name, error), NULL);
    }
    EACH (Decision, decision, experiment->decisions) {
        if (decision->kind == DECISION_WARNING || decision->kind == DECISION_MISSING)
            warn(analysis, "note", decision->detail, NULL);
    }
    if (analysis->metric != experiment_metric(experiment))
        warn(analysis, "metric-changed",
             arena_printf(arena,
                          "The runs were planned for %s. A metric chosen afterwards gives more false verdicts "
                          "than 1 in 20.",
                          experiment->matrix->metric),
             "Measure again with this metric.");
}

void validity_check(Analysis *analysis)
{
    add_history(analysis);
    run_checks(analysis, setup_checks);
    run_checks(analysis, trial_checks);
}
