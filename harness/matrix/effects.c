/* Refuses work that would undo what the matrix asks for: a setting, a variable, a kind of replication, or a commit. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/load/replica.h"
#include "harness/load/setup.h"
#include "harness/load/sql_effects.h"
#include "harness/load/work_settings.h"
#include "harness/matrix/variables.h"

void find_varied_settings(Arena *arena, const Matrix *matrix)
{
    EACH (Workload, workload, matrix->workloads) {
        GPtrArray *names = workload->varied_settings = arena_list(arena);

        EACH (Constant, constant, matrix->constants) {
            if (constant->setting)
                list_add_once(names, constant->setting);
        }
        EACH (Pair, value, workload->own_values) {
            const char *name = arena_take(arena, g_strdelimit(g_ascii_strdown(value->name, -1), "-", '_'));

            if (!pairs_get(workload->variables, value->name) && pairs_get(workload->settings, name))
                list_add_once(names, name);
        }
        EACH (VariantSpec, variant, matrix->variants) {
            EACH (Pair, setting, variant->settings) {
                EACH (VariantSpec, other, matrix->variants) {
                    if (g_strcmp0(setting->value, variant_setting(matrix, workload, other, setting->name)) != 0)
                        list_add_once(names, setting->name);
                }
            }
        }
    }
}

static const char *code_of(Arena *arena, const InputFile *file)
{
    return sql_without_comments(arena, file ? or_empty(input_text(arena, file)) : "");
}

static bool check_replication(const Matrix *matrix, const Workload *workload, GError **error)
{
    EACH (VariantSpec, variant, matrix->variants) {
        for (const char *const *name = (const char *const[]){"synchronous_commit", "synchronous_standby_names", NULL};
             *name; name++) {
            const char *value = variant_setting(matrix, workload, variant, *name);

            if (value && !replica_check_setting(workload, workload->origin, *name, value, error))
                return false;
        }
    }
    EACH (Constant, constant, matrix->constants) {
        EACH (char, value, constant->setting ? constant->values.list : NULL) {
            if (!replica_check_setting(workload, constant->origin, constant->setting, value, error))
                return false;
        }
    }
    return true;
}

static bool check_script_variable(Arena *arena, const Workload *workload, const char *name, bool varied, GError **error)
{
    EACH (InputFile, script, load_scripts(arena, workload)) {
        int line = script_overwrites(arena, or_empty(input_text(arena, script)), name, varied);

        if (line)
            return error_at(error, input_place(arena, script, line),
                            "the script replaces the value that variable \"%s\" was given\nhint: Take this line out.",
                            name);
    }
    return true;
}

/* Variants share their data, so the set-up does not get their variables. */
static bool check_variant_variable(Arena *arena, const Workload *workload, const Pair *variable, GError **error)
{
    const char *setup = workload->setup ? or_empty(input_text(arena, workload->setup)) : "";
    int line = script_assigns(arena, setup, variable->name);

    if (!sql_uses(setup, variable->name, false) || (!line && variables_in_work(workload, variable->name)))
        return true;
    return error_at(error, line ? input_place(arena, workload->setup, line) : variable->origin,
                    "the set-up of workload \"%s\" %s variable \"%s\", and does not get a variant's value of it\n"
                    "detail: The variants would have the same data.\nhint: For a row with each value, use \"sweep\" "
                    "or -D.",
                    workload->family, line ? "has its own \\set of" : "uses", variable->name);
}

static bool check_variables(Arena *arena, const Matrix *matrix, const Workload *workload, GError **error)
{
    /* sysbench's variables are its options. */
    if (workload->test)
        return true;
    EACH (Pair, variable, workload->variables) {
        if (!check_script_variable(arena, workload, variable->name, pairs_get(workload->own_values, variable->name),
                                   error))
            return false;
    }
    EACH (VariantSpec, variant, matrix->variants) {
        EACH (Pair, variable, variant->variables) {
            if (!check_script_variable(arena, workload, variable->name, true, error) ||
                !check_variant_variable(arena, workload, variable, error))
                return false;
        }
    }
    return true;
}

/* A reset may roll back what the work has left open, or commit a transaction that it began itself. */
static bool reset_ends(Arena *arena, const GPtrArray *reset, bool began)
{
    EACH (SqlStatement, statement, reset) {
        if (sql_ends_transaction(arena, statement))
            return began || strcmp(statement->keyword, "ROLLBACK") == 0 || strcmp(statement->keyword, "ABORT") == 0;
    }
    return false;
}

static bool check_transactions(Arena *arena, const Workload *workload, const InputFile *file, GPtrArray *work,
                               GError **error)
{
    GPtrArray *reset = actions_statements(arena, workload, workload->reset), *all = arena_list(arena);
    const SqlStatement *early = sql_left_open(arena, actions_statements(arena, workload, workload->session));

    if (early)
        return error_at(error, input_place(arena, workload->session, early->line),
                        "the session's SQL leaves this transaction open\nhint: To undo each execution untimed, use "
                        "--reset 'ROLLBACK; BEGIN'.");
    g_ptr_array_extend(all, reset, NULL, NULL);
    g_ptr_array_extend(all, work, NULL, NULL);
    const SqlStatement *begin = sql_left_open(arena, all);

    if (!begin && workload->replica == REPLICA_SUBSCRIBER)
        begin = sql_left_prepared(arena, all);
    bool in_reset = g_ptr_array_find(reset, begin, NULL);

    if (!begin || (!workload->replica && reset_ends(arena, reset, in_reset)))
        return true;
    return error_at(error, input_place(arena, in_reset ? workload->reset : file, begin->line),
                    "workload \"%s\" leaves this transaction open\ndetail: %s\nhint: End the work with COMMIT.%s",
                    workload->family,
                    workload->replica    ? "The replica would have no commit to follow."
                    : workload->recovery ? "The crash would undo the work."
                                         : "Its commit would never be timed, and each repeat would add to it.",
                    workload->replica || workload->fresh || !workload->kind->one_task
                        ? ""
                        : " To undo each execution untimed, use --reset 'ROLLBACK; BEGIN'.");
}

static bool check_workload(const Matrix *matrix, const Workload *workload, GError **error)
{
    g_autoptr(Arena) arena = arena_new();

    EACH (Script, script, workload->scripts) {
        if (script->file && !check_transactions(arena, workload, script->file,
                                                script_statements(arena, code_of(arena, script->file)), error))
            return false;
    }
    return (!workload->statement ||
            check_transactions(arena, workload, workload->statement,
                               actions_statements(arena, workload, workload->statement), error)) &&
           check_replication(matrix, workload, error) && work_settings_check(workload, error) &&
           check_variables(arena, matrix, workload, error);
}

bool check_effects(const Matrix *matrix, GError **error)
{
    EACH (Workload, workload, matrix->workloads) {
        if (!check_workload(matrix, workload, error))
            return false;
    }
    return true;
}
