#include "harness/matrix/variables.h"

#include <string.h>

#include "harness/load/load.h"
#include "harness/load/setup.h"
#include "harness/load/sql_text.h"
#include "harness/matrix/bind.h"

static bool file_uses(const InputFile *file, const char *name, bool bare)
{
    g_autoptr(Arena) arena = arena_new();
    const char *text = file ? input_text(arena, file) : NULL;

    return text && sql_uses(text, name, bare);
}

bool variables_in_setup(const Workload *workload, const char *name)
{
    g_autoptr(Arena) arena = arena_new();
    const char *text = workload->setup ? input_text(arena, workload->setup) : NULL;

    return text && (sql_uses(text, name, false) ||
                    g_regex_match_simple("^\\s*\\\\(ir?|include\\w*|\\.)(\\s|$)", text, G_REGEX_MULTILINE, 0));
}

/* pgbench replaces a variable wherever it stands, and so does a command. */
bool variables_in_work(const Workload *workload, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1), *pattern = g_strdup_printf("(?<!:):%s\\b", escaped);

    EACH (char, word, workload->command) {
        if (g_regex_match_simple(pattern, word, G_REGEX_RAW, 0))
            return true;
    }
    EACH (char, command, workload->before) {
        if (g_regex_match_simple(pattern, command, G_REGEX_RAW, 0))
            return true;
    }
    return file_uses(workload->statement, name, false) || file_uses(workload->reset, name, false) ||
           file_uses(workload->session, name, false) || load_scripts_match(workload, pattern);
}

bool variables_in_workload(const Workload *workload, const char *name)
{
    return file_uses(workload->setup, name, false) || variables_in_work(workload, name);
}

static bool check_file(Arena *arena, const Workload *workload, const InputFile *file, GError **error)
{
    EACH (Pair, variable, file ? workload->variables : NULL) {
        if (file_uses(file, variable->name, true) && !sql_check_bare(input_place(arena, file, 0), variable, error))
            return false;
    }
    return true;
}

static bool check_variable(const Workload *workload, const Pair *variable, GError **error)
{
    const char *origin = variable->origin ? variable->origin : workload->origin;

    if (file_uses(workload->setup, variable->name, true) && !sql_check_bare(origin, variable, error))
        return false;
    /* A built-in script and sysbench have variables of their own. A size may be meant for only some of the library. */
    if (workload->test || workload_uses(workload, NULL) || (workload->library && !workload->own_values->len) ||
        !(workload->kind->one_task || pairs_get(workload->own_values, variable->name)))
        return true;
    return variables_in_workload(workload, variable->name) || variables_in_setup(workload, variable->name) ||
           error_at(error, origin,
                    "workload \"%s\" does not use variable \"%s\"\nhint: Write :%s in the SQL. As in psql, it is not "
                    "replaced within quotes or $$.",
                    workload->family, variable->name, variable->name);
}

bool check_sql(const Matrix *matrix, GError **error)
{
    EACH (Workload, workload, matrix->workloads) {
        EACH (Pair, variable, workload->variables) {
            if (!check_variable(workload, variable, error))
                return false;
        }
        EACH (VariantSpec, variant, matrix->variants) {
            g_autoptr(Arena) arena = arena_new();
            const Workload *own = workload_for(arena, workload, variant);

            if (!check_file(arena, own, own->statement, error) || !check_file(arena, own, own->reset, error) ||
                !check_file(arena, own, own->session, error))
                return false;
        }
    }
    return true;
}
