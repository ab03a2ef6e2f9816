#include "harness/matrix/script_rows.h"

#include <string.h>

#include "harness/base/pattern.h"
#include "harness/base/text.h"
#include "harness/load/action.h"
#include "harness/load/setup.h"
#include "harness/load/sql_effects.h"
#include "harness/load/sql_source.h"
#include "harness/load/sql_token.h"
#include "harness/matrix/script_session.h"

typedef enum {
    UNIT_SESSION, /* it only prepares its session */
    UNIT_QUERY,   /* it leaves the data as it was */
    UNIT_CHANGE,
    UNIT_TIMED_MAKING, /* it makes the data of the queries that follow, and its author has timed it too */
    UNIT_MAKING,       /* it is not timed, and makes the data of the queries that follow */
} UnitKind;

/* One statement, or one transaction. */
typedef struct {
    UnitKind kind;
    int first, end; /* among the steps */
    bool is_transaction;
} Unit;

typedef struct {
    Arena *arena;
    const Workload *workload;
    const GPtrArray *steps;
    GPtrArray *units, *rows;

    /* What the units so far have left. */
    GPtrArray *session;  /* ScriptStep */
    GPtrArray *repeated; /* ScriptStep: they prepare the session too, but in each execution */
    int made_until;      /* the steps before this place make the data */
    InputFile *setup;    /* that has those; NULL until a row needs it */
    bool temporary;      /* they make a temporary table, and so must run in the session */
    bool leaves_dead_rows;
    bool follows_timing;
} Splitting;

static const ScriptStep *step_at(const Splitting *splitting, int place)
{
    return list_at(splitting->steps, place);
}

static Token first_word(const Splitting *splitting, int place)
{
    return token_first(step_at(splitting, place)->text);
}

/* `prepared` has the SqlStatements that have said PREPARE. */
static bool is_query(Arena *arena, const GPtrArray *prepared, const ScriptStep *step)
{
    SqlShape shape = sql_shape(arena, step->text);
    SqlStatement statement = {.text = shape.plain ? shape.plain : step->text};

    statement.keyword = TOKEN_IS(token_first(statement.text), "EXECUTE") ? "EXECUTE" : "";
    if (step->needs_psql || step->rows)
        return false;
    if (TOKEN_IS(token_first(step->text), "COPY"))
        return *TOKEN_FIND(token_first(step->text), "STDOUT").start && !sql_has_any(arena, step->text, "returning");
    return (shape.plain && !shape.analyzes) || sql_only_reads(sql_source(arena, prepared, &statement));
}

/* A transaction is a query if it is rolled back, or has nothing else. */
static void read_transaction(const Splitting *splitting, const GPtrArray *prepared, Unit *unit)
{
    bool reads = true;

    unit->is_transaction = true;
    while (unit->end < list_length(splitting->steps)) {
        const ScriptStep *step = step_at(splitting, unit->end++);
        Token first = token_first(step->text);

        if (TOKEN_IS(first, "COMMIT", "END", "ROLLBACK", "ABORT") && !*TOKEN_FIND(first, "TO").start) {
            unit->kind = reads || TOKEN_IS(first, "ROLLBACK", "ABORT") ? UNIT_QUERY : UNIT_CHANGE;
            return;
        }
        reads &= TOKEN_IS(first, "DECLARE", "FETCH", "MOVE", "CLOSE") || is_query(splitting->arena, prepared, step) ||
                 (TOKEN_IS(first, "SET") && !step_prepares_session(step));
    }
}

static void find_units(Splitting *splitting)
{
    Arena *arena = splitting->arena;
    GPtrArray *prepared = actions_statements(arena, splitting->workload, splitting->workload->session);

    for (int place = 0; place < list_length(splitting->steps);) {
        const ScriptStep *step = step_at(splitting, place);
        Unit *unit = ARENA_NEW(arena, Unit, 1);

        *unit = (Unit){.kind = UNIT_CHANGE, .first = place, .end = place + 1};
        if (TOKEN_IS(first_word(splitting, place), "BEGIN", "START"))
            read_transaction(splitting, prepared, unit);
        else if (step_prepares_session(step))
            unit->kind = UNIT_SESSION;
        else if (is_query(arena, prepared, step))
            unit->kind = UNIT_QUERY;
        if (TOKEN_IS(first_word(splitting, place), "PREPARE"))
            g_ptr_array_extend(prepared, sql_split(arena, "", step->text, NULL, NULL), NULL, NULL);
        g_ptr_array_add(splitting->units, unit);
        place = unit->end;
    }
}

static int count_units(const Splitting *splitting, UnitKind kind)
{
    int count = 0;

    EACH (Unit, unit, splitting->units)
        count += unit->kind == kind;
    return count;
}

static bool has_timing(const Splitting *splitting, const Unit *unit)
{
    for (int place = unit->first; place < unit->end; place++) {
        if (step_at(splitting, place)->timing && !step_at(splitting, place)->needs_psql)
            return unit->kind != UNIT_SESSION;
    }
    return false;
}

/* A script that turns \timing on for some of its work says which part matters. */
static void follow_timing(Splitting *splitting)
{
    EACH (Unit, unit, splitting->units)
        splitting->follows_timing |= has_timing(splitting, unit);
    EACH (Unit, unit, splitting->follows_timing ? splitting->units : NULL) {
        if (unit->kind != UNIT_SESSION && !has_timing(splitting, unit))
            unit->kind = UNIT_MAKING;
    }
}

static bool creates(const char *text, const char *what)
{
    g_autofree char *pattern = g_strdup_printf("^CREATE\\s+%s", what);

    return g_regex_match_simple(pattern, token_first(text).start, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Whether the author has kept this work out of the timing, and it is more than the removal of an earlier run's. */
static bool is_left_untimed(const Splitting *splitting, const Unit *unit)
{
    return unit->kind == UNIT_MAKING && !step_at(splitting, unit->first)->timing &&
           !TOKEN_IS(first_word(splitting, unit->first), "DROP");
}

/* An author who explains a write wants its time. */
static bool may_make_data(const Splitting *splitting, const Unit *unit)
{
    return unit->kind == UNIT_CHANGE && !TOKEN_IS(first_word(splitting, unit->first), "EXPLAIN");
}

/*
 * Whether the changes are there to make the data of the queries: they follow an untimed part, or they create a table,
 * or something that they never drop and so could not create twice; and after the last query they only clean up.
 */
static bool changes_make_data(const Splitting *splitting)
{
    bool makes_table = false, makes_other = false, drops = false, changes_last = false, queries_last = false;

    EACH (Unit, unit, splitting->units) {
        bool makes = may_make_data(splitting, unit),
             is_timed = !makes && unit->kind != UNIT_SESSION && unit->kind != UNIT_MAKING;

        makes_table |= !queries_last && is_left_untimed(splitting, unit);
        for (int place = unit->first; makes && place < unit->end; place++) {
            const ScriptStep *step = step_at(splitting, place);
            bool dropping = TOKEN_IS(token_first(step->text), "DROP");

            makes_table |= step->needs_psql || creates(step->text, "(\\w+\\s+)?(TABLE|MATERIALIZED)\\b");
            makes_other |= creates(step->text, "");
            drops |= dropping;
            changes_last |= !dropping;
        }
        queries_last |= is_timed;
        changes_last &= !is_timed;
    }
    return (makes_table || (makes_other && !drops)) && queries_last && !changes_last;
}

/* A \timing on at the top is only a habit. One that comes after untimed work was put there to time what follows. */
static void mark_making(const Splitting *splitting)
{
    bool chosen = false;

    EACH (Unit, unit, splitting->units) {
        chosen |= is_left_untimed(splitting, unit);
        if (may_make_data(splitting, unit))
            unit->kind =
                chosen && !TOKEN_IS(first_word(splitting, unit->first), "DROP") ? UNIT_TIMED_MAKING : UNIT_MAKING;
    }
}

static void pass_over(Splitting *splitting, const Unit *unit)
{
    static const char kills_rows[] = "\\b(?:DELETE\\s+FROM|MERGE\\s+INTO|UPDATE(?:\\s+\\S+){0,4}?\\s+SET(?!\\s+(?:NULL|"
                                     "DEFAULT))|ROLLBACK|ABORT|autovacuum_enabled)\\b";

    if (unit->kind == UNIT_SESSION) {
        session_add(splitting->session, step_at(splitting, unit->first));
        /* What a set-up has set, only a set-up can reset. */
        if (!step_resets_earlier(splitting->arena, step_at(splitting, unit->first), splitting->steps,
                                 splitting->made_until))
            return;
    }
    splitting->made_until = unit->end;
    splitting->setup = NULL;
    for (guint i = splitting->session->len; i-- > 0;) {
        if (step_outlasts_setup(splitting->session->pdata[i]))
            g_ptr_array_remove_index(splitting->session, i);
    }
    for (int place = unit->first; place < unit->end; place++) {
        const ScriptStep *step = step_at(splitting, place);

        splitting->temporary |= creates(step->text, "((GLOBAL|LOCAL|OR\\s+REPLACE)\\s+)?TEMP(ORARY)?\\b");
        splitting->leaves_dead_rows |= pattern_matches(kills_rows, sql_without_comments(splitting->arena, step->text));
        if (pattern_matches("^c(?:onnect)? ", or_empty(step->needs_psql)) ||
            pattern_matches("^DISCARD\\s+ALL", step->text))
            g_ptr_array_set_size(splitting->session, 0);
        else if (unit->is_transaction && step_prepares_session(step) && !step_outlasts_setup(step))
            session_add(splitting->session, step);
    }
}

/* The steps that make the data so far, with those that prepare their session. */
static GPtrArray *making_steps(const Splitting *splitting)
{
    GPtrArray *steps = arena_list(splitting->arena);

    EACH (Unit, unit, splitting->units) {
        for (int place = unit->first; place < MIN(unit->end, splitting->made_until); place++) {
            if (unit->kind != UNIT_QUERY && unit->kind != UNIT_CHANGE)
                g_ptr_array_add(steps, list_at(splitting->steps, place));
        }
    }
    return steps;
}

static InputFile *setup_so_far(Splitting *splitting)
{
    Arena *arena = splitting->arena;
    InputFile *common = splitting->workload->setup;

    if (!splitting->made_until || splitting->temporary)
        return common;
    if (splitting->setup)
        return splitting->setup;
    const InputFile *script = step_at(splitting, 0)->file;
    InputFile *setup = joined_new(arena, script);

    if (common)
        joined_add_all(arena, setup, common);
    const GPtrArray *steps = making_steps(splitting);

    EACH (ScriptStep, step, steps)
        step_add_to_setup(arena, setup, step);
    /* The row's session takes the role again, and its work may repeat a SET so as to undo it. */
    EACH (ScriptStep, step, steps) {
        g_autofree char *name =
            list_place(splitting->repeated, step) >= 0 && step_outlasts_setup(step) ? step_subject(step) : NULL;

        if (name)
            joined_add(arena, setup, arena_printf(arena, "RESET %s\n;", name), step->file, step->line);
        if (step_changes_role(step))
            joined_add(arena, setup, "RESET ROLE; RESET SESSION AUTHORIZATION;", step->file, step->line);
    }
    return splitting->setup = joined_finish(arena, setup);
}

static bool names(const GPtrArray *steps, Token name)
{
    EACH (ScriptStep, step, steps) {
        for (Token token = token_first(step->text); *token.start; token = token_after(token)) {
            if (token_equal(token, name))
                return true;
        }
    }
    return false;
}

static bool join_session(const Splitting *splitting, const GPtrArray *timed, ScriptRow *row, GError **error)
{
    Arena *arena = splitting->arena;
    const InputFile *given = splitting->workload->session;
    InputFile *session = joined_new(arena, given ? given : row->first->file);
    GPtrArray *steps = splitting->temporary ? making_steps(splitting) : arena_list(arena);

    if (given)
        joined_add_all(arena, session, given);
    EACH (ScriptStep, step, splitting->session) {
        Token first = token_first(step->text);

        if (!g_ptr_array_find(steps, step, NULL) && (!TOKEN_IS(first, "PREPARE") || names(timed, token_after(first))))
            g_ptr_array_add(steps, step);
    }
    EACH (ScriptStep, step, steps) {
        if (!step_add(arena, session, step, error))
            return false;
    }
    EACH (InputPart, part, session->parts)
        row->only_reads &= step_prepares_session(&(ScriptStep){.text = part->text});
    row->session = joined_finish(arena, session);
    return true;
}

/* The values that \gset takes from the server stay in the set-up's psql. */
static bool check_variables(const Splitting *splitting, const ScriptStep *step, GError **error)
{
    for (int place = 0; place < splitting->made_until; place++) {
        const ScriptStep *maker = step_at(splitting, place);

        for (Token token = token_first(maker->text);
             g_str_has_prefix(or_empty(maker->needs_psql), "gset") && *token.start; token = token_after(token)) {
            g_autofree char *name = g_strndup(token.start, (gsize)(token.end - token.start));

            if (sql_uses(step->text, name, false) && !pairs_get(splitting->workload->variables, name))
                return error_at(error, input_place(splitting->arena, step->file, step->line),
                                "SQL that is timed cannot use variable \"%s\", which comes from a \\gset\nhint: Write "
                                "its value out, or give it with -D.",
                                name);
        }
    }
    return true;
}

/* A row has one clock, so work that the script does not time cannot stand within it. */
static bool check_timed(const Splitting *splitting, const ScriptStep *step, GError **error)
{
    return !splitting->follows_timing || step->timing || step_prepares_session(step) ||
           TOKEN_IS(token_first(step->text), "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SET") ||
           error_at(
               error, input_place(splitting->arena, step->file, step->line),
               "\\timing is off for this statement, but it belongs to work that is repeated and timed\nhint: Give "
               "it with --reset, to run before each execution, or with --setup. --timed all times every statement.");
}

/* What follows a write may undo it for the next run. Only a DROP is taken for the end of the script. */
static bool check_rest(const Splitting *splitting, const Unit *last, GError **error)
{
    const GPtrArray *prepared = arena_list(splitting->arena);

    for (int place = last->end; place < list_length(splitting->steps) && !splitting->workload->reset; place++) {
        const ScriptStep *step = step_at(splitting, place);

        if (!TOKEN_IS(token_first(step->text), "DROP") && !is_query(splitting->arena, prepared, step) &&
            !check_timed(splitting, step, error))
            return false;
    }
    return true;
}

static ScriptRow *add_row(Splitting *splitting, const GPtrArray *timed, bool only_reads, GError **error)
{
    Arena *arena = splitting->arena;
    ScriptRow *row = ARENA_NEW(arena, ScriptRow, 1);
    const ScriptStep *first = list_at(timed, 0);

    *row = (ScriptRow){.first = first,
                       .setup = setup_so_far(splitting),
                       .statement = joined_new(arena, first->file),
                       .leaves_dead_rows = splitting->leaves_dead_rows,
                       .makes_in_session = splitting->temporary,
                       .only_reads = only_reads};
    EACH (ScriptStep, step, timed) {
        if (!check_timed(splitting, step, error) || !check_variables(splitting, step, error) ||
            !step_add(arena, row->statement, step, error))
            return NULL;
    }
    joined_finish(arena, row->statement);
    if (splitting->made_until)
        row->making = step_at(splitting, 0)->file->path
                          ? arena_take(arena, g_path_get_basename(step_at(splitting, 0)->file->path))
                          : "the SQL";
    g_ptr_array_add(splitting->rows, row);
    return join_session(splitting, timed, row, error) ? row : NULL;
}

static GPtrArray *steps_between(const Splitting *splitting, int first, int end)
{
    GPtrArray *steps = arena_list(splitting->arena);

    for (int place = first; place < end; place++)
        g_ptr_array_add(steps, list_at(splitting->steps, place));
    return steps;
}

static bool add_queries(Splitting *splitting, GError **error)
{
    int left = count_units(splitting, UNIT_QUERY);

    EACH (Unit, unit, splitting->units) {
        bool queries = unit->kind == UNIT_QUERY;

        if (queries || unit->kind == UNIT_TIMED_MAKING) {
            ScriptRow *row = add_row(splitting, steps_between(splitting, unit->first, unit->end),
                                     queries && !unit->is_transaction, error);

            if (!row)
                return false;
            row->fresh = !queries;
            row->is_relied_on = queries && --left > 0 && !unit->is_transaction;
        }
        if (!queries)
            pass_over(splitting, unit);
    }
    return true;
}

static GPtrArray *reset_texts(const Splitting *splitting)
{
    GPtrArray *texts = arena_list(splitting->arena);

    EACH (InputPart, part, splitting->workload->reset ? splitting->workload->reset->parts : NULL)
        g_ptr_array_add(texts, (void *)part->text);
    return texts;
}

static bool reset_undoes_session(const Splitting *splitting)
{
    const GPtrArray *reset = reset_texts(splitting);

    EACH (Unit, unit, splitting->units) {
        if (unit->kind == UNIT_SESSION && step_is_undone(step_at(splitting, unit->first), reset))
            return true;
    }
    return false;
}

/* One row, from the first unit that is timed to the last. What an execution undoes must be done again in each. */
static bool add_together(Splitting *splitting, GError **error)
{
    const Unit *first = NULL, *last = NULL;
    GPtrArray *later = reset_texts(splitting), *timed = arena_list(splitting->arena);
    bool only_reads = true, ended = false;

    EACH (Unit, unit, splitting->units) {
        bool works = unit->kind == UNIT_QUERY || unit->kind == UNIT_CHANGE;

        first = !first && works ? unit : first;
        ended = !works && (ended || unit->kind == UNIT_MAKING);
        last = ended ? last : unit;
        only_reads &= unit->kind != UNIT_CHANGE && !unit->is_transaction;
    }
    g_assert(first && last);
    const GPtrArray *work = steps_between(splitting, first->first, last->end);

    EACH (ScriptStep, step, work)
        g_ptr_array_add(later, (void *)step->text);
    EACH (Unit, unit, splitting->units) {
        if (unit == first)
            break;
        if (unit->kind == UNIT_SESSION && step_is_undone(step_at(splitting, unit->first), later))
            g_ptr_array_add(splitting->repeated, list_at(splitting->steps, unit->first));
        else
            pass_over(splitting, unit);
    }
    g_ptr_array_extend(timed, splitting->repeated, NULL, NULL);
    g_ptr_array_extend(timed, (GPtrArray *)work, NULL, NULL);
    return (only_reads || check_rest(splitting, last, error)) && add_row(splitting, timed, only_reads, error);
}

static bool add_rows(Splitting *splitting, TimedPart timed, GError **error)
{
    const Workload *workload = splitting->workload;

    if (timed != TIMED_ALL)
        find_units(splitting);
    if (count_units(splitting, UNIT_SESSION) == list_length(splitting->units))
        return add_row(splitting, splitting->steps, false, error);
    follow_timing(splitting);
    bool apart = timed == TIMED_EACH && !reset_undoes_session(splitting);

    if (apart && !workload->reset && !workload->fresh && !workload->replica && changes_make_data(splitting))
        mark_making(splitting);
    return apart && !count_units(splitting, UNIT_CHANGE) ? add_queries(splitting, error)
                                                         : add_together(splitting, error);
}

GPtrArray *script_rows(const SqlReading *reading, const GPtrArray *steps, TimedPart timed, bool *is_whole,
                       GError **error)
{
    Arena *arena = reading->binder->arena;
    Splitting splitting = {.arena = arena,
                           .workload = reading->workload,
                           .steps = steps,
                           .units = arena_list(arena),
                           .rows = arena_list(arena),
                           .session = arena_list(arena),
                           .repeated = arena_list(arena)};

    if (!add_rows(&splitting, timed, error))
        return NULL;
    *is_whole = ((ScriptRow *)list_at(splitting.rows, 0))->statement->parts->len == steps->len;
    return splitting.rows;
}
