/* The commands that read other tools' results: analyze and tune --replay. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/analysis/replay.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/output.h"
#include "harness/external/external.h"
#include "harness/external/replay.h"
#include "harness/matrix/matrix.h"

#define DEFAULT_MARGIN 0.02

static bool read_margin(const Call *call, double *margin, GError **error)
{
    const char *text = call_flag(call, "margin");

    *margin = DEFAULT_MARGIN;
    return !text || (parse_percent(text, margin) && *margin > 0 && *margin < 1) ||
           error_at(error, "--margin", "\"%s\" is not a percentage such as 2%%", text);
}

static ExternalOptions read_answers(const Call *call)
{
    ExternalOptions options = {0};
    GString *command = g_string_new("pgjoust analyze");

    EACH (char, argument, call->arguments)
        g_string_append_printf(command, " %s", arena_take(call->arena, text_shell_word(argument)));
    EACH (Pair, flag, call->given) {
        int answer = text_index(answer_flags, flag->name);
        bool is_switch = strcmp(flag->value, "true") == 0;

        if (strcmp(answer_flags[answer], flag->name) == 0)
            options.answers[answer] = flag->value;
        else
            g_string_append_printf(command, " --%s%s%s", flag->name, is_switch ? "" : " ",
                                   is_switch ? "" : arena_take(call->arena, text_shell_word(flag->value)));
    }
    options.command = arena_take(call->arena, g_string_free(command, FALSE));
    return options;
}

bool command_analyze(Call *call, GError **error)
{
    ExternalOptions options = read_answers(call);
    g_autoptr(GPtrArray) files = g_ptr_array_copy(call->arguments, NULL, NULL);

    if (!read_margin(call, &options.margin, error) || !output_check(call, false, error))
        return false;
    g_ptr_array_add(files, NULL);
    Experiment *experiment = external_read((const char *const *)files->pdata, &options, error);

    if (!experiment)
        return false;
    GPtrArray *one = arena_list_of(call->arena, experiment_own(call->arena, experiment));
    const Report *report = output_analyse(call, one, error);

    return report && output_report(call, report, error);
}

static bool read_plan(const Call *call, TunerPlan *plan, GError **error)
{
    const char *stray =
        call_flag_outside(call, "replay default budget strategy seed margin format output ratio portable db");
    const char *strategy = call_flag(call, "strategy");
    gint64 seed = 1;
    Budget budget;

    if (stray)
        return error_set(error, ERROR_INPUT, "--%s means nothing with --replay", stray);
    if (!budget_parse(call_flag(call, "budget"), &budget) || budget.seconds > 0)
        return error_at(error, "--budget", "a replay's budget is a number of trials, not \"%s\"",
                        call_flag(call, "budget"));
    if (strategy && strcmp(strategy, "race") != 0 && strcmp(strategy, "grid") != 0)
        return error_at(error, "--strategy", "\"%s\" is neither race nor grid", strategy);
    if (call_flag(call, "seed") && (!parse_integer(call_flag(call, "seed"), &seed) || seed < 0))
        return error_at(error, "--seed", "\"%s\" is not a whole number from 0", call_flag(call, "seed"));
    plan->strategy = g_strcmp0(strategy, "grid") == 0 ? TUNER_GRID : TUNER_RACE;
    plan->seed = (uint64_t)seed;
    plan->budget = budget.trials;
    return read_margin(call, &plan->margin, error);
}

bool tune_replay(Call *call, GError **error)
{
    TunerPlan plan = {0};

    if (!read_plan(call, &plan, error) || !output_check(call, true, error))
        return false;
    const Recording *recording =
        recording_read(call->arena, call_flag(call, "replay"), call_flag(call, "default"), error);

    if (!recording)
        return false;
    EACH (char, warning, recording->warnings)
        notify(call->notifier, NOTICE_WARNING, "%s", warning);
    Report *report = output_new_report(call);

    plan.grid = recording->grid;
    report->tuning = replay_tuning(call->arena, plan, recording->constants, recording->machines, recording->metric,
                                   recording->rows, recording->n_rows, error);
    return report->tuning && output_report(call, report, error);
}
