#include "harness/matrix/query_script.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/psql.h"
#include "harness/load/setup.h"
#include "harness/load/sql_effects.h"
#include "harness/load/sql_token.h"

#define MOST_STEPS 100000

/* The commands that only change what psql shows, or where. So do \d and its like, and \l. */
#define SHOWING                                                                                                        \
    "a C conninfo copyright echo errverbose f H h help html o out p print pset qecho restrict s sf sf+ sv sv+ T t "    \
    "unrestrict w warn write x z"

/* The state of one \if. */
typedef enum { BRANCH_RUNS, BRANCH_WAITS, BRANCH_IS_OVER } Branch;

typedef struct {
    SqlReading *reading;
    Arena *arena;
    GPtrArray *steps;
    GPtrArray *variables; /* Pair: those that the script has set */
    GArray *branches;     /* Branch, the innermost last */
    bool timing;
    int items;

    /* SQL that has not been ended yet. */
    GString *pending;
    const InputFile *pending_file;
    int pending_line;
    ScriptStep *sent; /* the last SQL that was ended, which psql keeps; a \copy is none */
} Interpreter;

static ScriptStep *add_step(Interpreter *psql, const char *text, const InputFile *file, int line)
{
    ScriptStep *step = ARENA_NEW(psql->arena, ScriptStep, 1);

    *step = (ScriptStep){.text = text, .file = file, .line = line, .timing = psql->timing};
    g_ptr_array_add(psql->steps, step);
    return step;
}

static bool controls_transaction(const char *text)
{
    return TOKEN_IS(token_first(text), "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT");
}

/* Statements (SqlStatement) that are sent together are one transaction, unless the script has its own. */
static bool is_implicit_transaction(const Interpreter *psql, const GPtrArray *statements)
{
    int place = list_length(statements) > 1 ? list_length(psql->steps) : 0;

    EACH (SqlStatement, statement, statements) {
        if (controls_transaction(statement->text))
            return false;
    }
    while (place-- > 0) {
        Token first = token_first(((ScriptStep *)list_at(psql->steps, place))->text);

        if (controls_transaction(first.start) && !*TOKEN_FIND(first, "TO").start)
            return !TOKEN_IS(first, "BEGIN", "START");
    }
    return list_length(statements) > 1;
}

/* A "\;" or a variable's value may give several statements. Returns the last, or NULL. */
static ScriptStep *send_pending(Interpreter *psql)
{
    const GPtrArray *statements = sql_split(psql->arena, "", psql->pending->str, NULL, NULL);
    bool wraps = is_implicit_transaction(psql, statements);
    ScriptStep *last = NULL;

    if (wraps)
        add_step(psql, "BEGIN", psql->pending_file, psql->pending_line);
    EACH (SqlStatement, statement, statements)
        psql->sent = last =
            add_step(psql, statement->text, psql->pending_file, psql->pending_line + statement->line - 1);
    if (wraps)
        add_step(psql, "COMMIT", psql->pending_file, last->line);
    g_string_truncate(psql->pending, 0);
    return last;
}

static bool take_sql(Interpreter *psql, const InputFile *script, const PsqlItem *item, GError **error)
{
    Arena *arena = psql->arena;
    const char *text = sql_substitute(
        arena, arena_take(arena, g_strndup(item->start, (gsize)(item->end - item->start))), psql->variables);

    if (!sql_split(arena, "", text, NULL, NULL))
        return error_at(error, input_place(arena, script, item->line), "a variable's value has a backslash command");
    if (!psql->pending->len) {
        psql->pending_file = script;
        psql->pending_line = item->line;
    }
    g_string_append(psql->pending, text);
    ScriptStep *step = item->ended ? send_pending(psql) : NULL;

    if (step && item->rows)
        step->rows = input_of_text(arena, script->origin, item->rows);
    return true;
}

static bool refuse_arguments(const char *place, const PsqlItem *item, GError **error)
{
    return error_at(
        error, place,
        "the value of \"\\%s %s\" is not known before the script runs\nhint: Write it out, or give this part "
        "with --setup.",
        item->command, item->arguments);
}

/* As psql reads a Boolean: any start of one of its words will do. */
static bool parse_truth(const char *text, bool *truth)
{
    *truth = g_regex_match_simple("^(t(r(ue?)?)?|y(es?)?|on|1)$", text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    return *truth || g_regex_match_simple("^(f(a(l(se?)?)?)?|no?|off?|0)$", text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool evaluate(Interpreter *psql, const char *place, const PsqlItem *item, bool *truth, GError **error)
{
    const char *text = item->arguments;
    const GPtrArray *words = psql_arguments(psql->arena, item, psql->variables);

    if (g_str_has_prefix(text, ":{?") && g_str_has_suffix(text, "}")) {
        g_autofree char *name = g_strndup(text + strlen(":{?"), strlen(text) - strlen(":{?}"));

        *truth = pairs_get(psql->variables, name) || list_contains(psql->reading->variables, name);
        return true;
    }
    if (!words)
        return refuse_arguments(place, item, error);
    return (words->len == 1 && parse_truth(list_at(words, 0), truth)) ||
           error_at(error, place, "\\%s takes on or off, and not \"%s\"", item->command, text);
}

static bool is_running(const Interpreter *psql)
{
    return !psql->branches->len || g_array_index(psql->branches, Branch, psql->branches->len - 1) == BRANCH_RUNS;
}

static bool take_condition(Interpreter *psql, const char *place, const PsqlItem *item, GError **error)
{
    Branch opened = is_running(psql) ? BRANCH_WAITS : BRANCH_IS_OVER;
    bool truth = true;

    if (psql_is(item, "if"))
        g_array_append_val(psql->branches, opened);
    if (!psql->branches->len)
        return error_at(error, place, "this \\%s has no \\if", item->command);
    Branch *branch = &g_array_index(psql->branches, Branch, psql->branches->len - 1);

    if (psql_is(item, "endif"))
        g_array_set_size(psql->branches, psql->branches->len - 1);
    else if (*branch != BRANCH_WAITS)
        *branch = BRANCH_IS_OVER;
    else if (!psql_is(item, "else") && !evaluate(psql, place, item, &truth, error))
        return false;
    else if (truth)
        *branch = BRANCH_RUNS;
    return true;
}

static bool set_variable(Interpreter *psql, const char *place, const PsqlItem *item, GError **error)
{
    GPtrArray *words = psql_arguments(psql->arena, item, psql->variables);
    bool truth = false;

    if (g_regex_match_simple("^\\w+\\s[^']*\\b(random\\w*|hash\\w*|permute)\\s*\\(", item->arguments, G_REGEX_RAW, 0))
        return error_at(error, place,
                        "this \\set is pgbench's, and the SQL is read as psql would\nhint: A pgbench script is given "
                        "with --workload, or as \"script\".");
    if (!words || !words->len)
        return words || refuse_arguments(place, item, error);
    const char *name = g_ptr_array_steal_index(words, 0), *value = arena_take(psql->arena, text_join(words, ""));

    if (list_contains(psql->reading->variables, name))
        return error_at(
            error, place,
            "the script replaces the value that variable \"%s\" was given\nhint: Take its \\%s out, or make "
            "it a default: \\if :{?%s} \\else \\set %s ... \\endif",
            name, item->command, name, name);
    if ((strcmp(name, "AUTOCOMMIT") == 0 && !(parse_truth(value, &truth) && truth)) ||
        (strcmp(name, "FETCH_COUNT") == 0 && g_ascii_strtoll(value, NULL, 10) > 0))
        return error_at(error, place,
                        "%s changes what psql sends, and cannot be timed here\nhint: Write BEGIN, or the cursor, out.",
                        name);
    g_ptr_array_remove(psql->variables, named_find(psql->variables, name));
    if (psql_is(item, "set"))
        pairs_set(psql->arena, psql->variables, name, value);
    return true;
}

static bool find_named(Interpreter *psql, const InputFile *script, const PsqlItem *item, const char *name,
                       const InputFile **found, GError **error)
{
    bool beside = psql_is(item, "ir include_relative");

    if (!reading_find(psql->reading, script, item->line, name, beside, found, error))
        return false;
    return *found || error_at(error, input_place(psql->arena, script, item->line), "\\%s finds no file \"%s\"",
                              item->command, name);
}

/* Rows that go to a file are received, and dropped. */
static bool take_copy(Interpreter *psql, const InputFile *script, const PsqlItem *item, GError **error)
{
    Arena *arena = psql->arena;
    PsqlCopy copy = psql_copy(arena, item);
    ScriptStep *step =
        add_step(psql, arena_printf(arena, "COPY %s %s%s", copy.head, copy.reads ? "STDIN" : "STDOUT", copy.options),
                 script, item->line);

    if (copy.has_program) {
        step->text = "";
        step->needs_psql = arena_printf(arena, "copy %s", item->arguments);
    }
    if (item->rows)
        step->rows = input_of_text(arena, script->origin, item->rows);
    return !copy.reads || !copy.file || find_named(psql, script, item, copy.file, &step->rows, error);
}

static bool run_script(Interpreter *psql, const InputFile *script, int depth, GError **error);

static bool include(Interpreter *psql, const InputFile *script, const PsqlItem *item, int depth, GError **error)
{
    const char *place = input_place(psql->arena, script, item->line);
    const GPtrArray *words = psql_arguments(psql->arena, item, psql->variables);
    const InputFile *found = NULL;

    if (!words || words->len != 1)
        return refuse_arguments(place, item, error);
    if (depth == MOST_INCLUDES_DEEP)
        return error_at(error, place, "files include each other more than %d deep", MOST_INCLUDES_DEEP);
    return find_named(psql, script, item, list_at(words, 0), &found, error) &&
           run_script(psql, found, depth + 1, error);
}

static bool only_shows(const PsqlItem *item)
{
    return psql_is(item, SHOWING) ||
           g_regex_match_simple("^(d[a-zA-Z]{0,6}|l|list)[+x]*$", item->command, G_REGEX_RAW, 0) ||
           (psql_is(item, "encoding") &&
            g_regex_match_simple("^('?utf-?8'?)?$", item->arguments, G_REGEX_CASELESS | G_REGEX_RAW, 0));
}

/* With nothing pending, a command that sends takes the SQL before it. */
static ScriptStep *previous_step(const Interpreter *psql)
{
    return psql->pending->len ? NULL : psql->sent;
}

/* The server gives these variables new values, which only a set-up's psql learns. */
static void forget_columns(Interpreter *psql, const char *query, const char *prefix)
{
    for (Token token = token_first(query); *token.start; token = token_after(token)) {
        Token next = token_after(token);
        g_autofree char *name = g_strdup_printf("%s%.*s", prefix, (int)(token.end - token.start), token.start);

        if (!*next.start || TOKEN_IS(next, ",", "FROM"))
            g_ptr_array_remove(psql->variables, named_find(psql->variables, name));
    }
}

static void leave_to_psql(Interpreter *psql, const InputFile *script, const PsqlItem *item)
{
    ScriptStep *previous = psql_is(item, "gexec gset") ? previous_step(psql) : NULL;
    ScriptStep *step =
        previous && previous == list_last(psql->steps) && !previous->needs_psql ? previous : send_pending(psql);

    step = step ? step : add_step(psql, previous ? previous->text : "", script, item->line);
    step->needs_psql = arena_printf(psql->arena, "%s %s", item->command, item->arguments);
    if (psql_is(item, "gset"))
        forget_columns(psql, step->text, item->arguments);
}

static bool take_command(Interpreter *psql, const InputFile *script, const PsqlItem *item, int depth, GError **error)
{
    const char *place = input_place(psql->arena, script, item->line);

    if (psql_is(item, "set unset"))
        return set_variable(psql, place, item, error);
    if (psql_is(item, "i include ir include_relative"))
        return include(psql, script, item, depth, error);
    if (psql_is(item, "copy"))
        return take_copy(psql, script, item, error);
    if (psql_is(item, "timing") && strspn(item->arguments, ";") < strlen(item->arguments))
        return evaluate(psql, place, item, &psql->timing, error);
    if (psql_is(item, "timing")) {
        psql->timing = !psql->timing;
    } else if (psql_is(item, "g gx") && previous_step(psql)) {
        if (psql->sent->rows)
            return error_at(error, place, "this \\%s repeats a COPY FROM STDIN\nhint: Write the COPY out again.",
                            item->command);
        add_step(psql, psql->sent->text, script, item->line);
    } else if (psql_is(item, ";") && psql->pending->len) {
        g_string_append(psql->pending, ";");
    } else if (psql_is(item, "g gx watch crosstabview ;")) {
        send_pending(psql);
    } else if (psql_is(item, "r reset")) {
        g_string_truncate(psql->pending, 0);
    } else if (!only_shows(item)) {
        leave_to_psql(psql, script, item);
    }
    return true;
}

static bool take_item(Interpreter *psql, const InputFile *script, const PsqlItem *item, int depth, GError **error)
{
    if (++psql->items > MOST_STEPS)
        return error_at(error, input_place(psql->arena, script, item->line),
                        "a script to time may have at most %d statements and commands\nhint: Give those that make the "
                        "data with --setup.",
                        MOST_STEPS);
    if (psql_is(item, "if elif else endif"))
        return take_condition(psql, input_place(psql->arena, script, item->line), item, error);
    if (!is_running(psql))
        return true;
    return item->command ? take_command(psql, script, item, depth, error) : take_sql(psql, script, item, error);
}

static bool run_script(Interpreter *psql, const InputFile *script, int depth, GError **error)
{
    PsqlReader reader = {.at = input_text(psql->arena, script), .line = 1};
    guint outer = psql->branches->len;

    if (!reader.at)
        return error_at(error, script->origin, "%s is not a text file", input_place(psql->arena, script, 0));
    for (PsqlItem item; psql_next(psql->arena, &reader, &item);) {
        if (psql_is(&item, "q quit") && is_running(psql)) {
            g_array_set_size(psql->branches, MIN(outer, psql->branches->len));
            break;
        }
        if (!take_item(psql, script, &item, depth, error))
            return false;
    }
    send_pending(psql);
    return psql->branches->len == outer ||
           error_at(error, input_place(psql->arena, script, 0), "an \\if lacks its \\endif");
}

GPtrArray *query_script_read(SqlReading *reading, const InputFile *script, GError **error)
{
    Arena *arena = reading->binder->arena;
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    Interpreter psql = {.reading = reading,
                        .arena = arena,
                        .steps = arena_list(arena),
                        .variables = arena_list(arena),
                        .branches = branches,
                        .pending = pending};

    if (!run_script(&psql, script, 0, error))
        return NULL;
    if (!psql.steps->len)
        error_at(error, input_place(arena, script, 0), "there is no SQL statement in it");
    return psql.steps->len ? psql.steps : NULL;
}

/* The last line may be a comment. */
static const char *with_end(Arena *arena, const char *text, const char *end)
{
    return arena_printf(arena, "%s%s%s", text, strstr(text, "--") ? "\n" : "", end);
}

bool step_add(Arena *arena, InputFile *joined, const ScriptStep *step, GError **error)
{
    if (step->needs_psql)
        return error_at(
            error, input_place(arena, step->file, step->line),
            "the backslash command \\%.*s cannot be timed\nhint: Give this part with --setup, or put it before "
            "\\timing on. A pgbench script is given with --workload, and psql is timed as a --command.",
            (int)strcspn(step->needs_psql, " "), step->needs_psql);
    joined_add(arena, joined, with_end(arena, step->text, ";"), step->file, step->line)->rows = step->rows;
    return true;
}

void step_add_to_setup(Arena *arena, InputFile *setup, const ScriptStep *step)
{
    const char *text =
        with_end(arena, step->text, step->needs_psql ? arena_printf(arena, " \\%s", step->needs_psql) : ";");

    if (step->rows) {
        g_autofree char *line = g_strdelimit(g_strdup(sql_without_comments(arena, step->text)), "\n", ' ');
        Token first = token_first(line), source = token_after(TOKEN_FIND(first, "FROM"));

        text = arena_printf(arena, "\\copy%.*s'%s'%s", (int)(source.start - first.end), first.end,
                            joined_add_data(arena, setup, step->rows), source.end);
    }
    joined_add(arena, setup, text, step->file, step->line);
}
