#include "harness/search/batch.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/kind.h"
#include "harness/load/sql_text.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/model/patched_functions.h"
#include "harness/plan/functions.h"
#include "harness/reach/coverage.h"
#include "harness/search/slice.h"

/* A statement of a set-up may fail or take too long, and then costs only the candidates that need it. */
#define SETUP_START "\\set ON_ERROR_STOP off\nSET statement_timeout = '5s';\n"
#define SETUP_END "RESET ALL;\n"

/*
 * A test may leave a table that cannot be analyzed, such as one with a foreign partition that leads nowhere. That would
 * fail the VACUUM which follows all set-ups, so that set-up loses its tables, and its candidates fail.
 */
#define OWN_TABLES " FROM pg_class WHERE relnamespace = to_regnamespace('s%d') AND relkind IN ('r', 'm', 'p') \\gexec\n"
#define TRY_ANALYZE                                                                                                    \
    "SET default_statistics_target = 1;\n"                                                                             \
    "SELECT 'ANALYZE ' || string_agg(oid::regclass::text, ', ')" OWN_TABLES "\\if :ERROR\n"                            \
    "SELECT concat('DROP ', (pg_identify_object(tableoid, oid, 0)).type, ' ', oid::regclass, ' CASCADE')" OWN_TABLES   \
    "\\endif\nRESET ALL;\n"

/* A step may fail on one side alone, as where the patch mends it. The sides would then work on different data. */
#define FORGET_ERRORS "\\set LAST_ERROR_SQLSTATE 00000\n"
#define KEEP_LAST_ERROR "COMMENT ON SCHEMA s%d IS :'LAST_ERROR_SQLSTATE';\n"
static const char *const how_setups_went =
    "SELECT '=' || nspname, obj_description(n.oid, 'pg_namespace'), "
    "(SELECT count(*) FROM pg_class WHERE relnamespace = n.oid) FROM pg_namespace AS n";

#define STATEMENT_LIMIT "SET statement_timeout = '6s'"
#define COUNTED_STATEMENT_LIMIT "SET statement_timeout = '20s'"

#define BASE_PER_LINE 3

typedef struct {
    const Candidate *candidate; /* NULL for a step that has not been cut out yet */
    TestScript *script;
    int step;         /* -1 for what opens a script's session */
    const char *path; /* under which its set-up has run, or NULL */
} Member;

struct Batch {
    Arena *arena;
    GString *setup, *checks;
    GHashTable *paths; /* from a set-up or an extension's name to its schemas */
    GHashTable *keys, *families;
    GArray *members, *requests; /* Member, CandidateRequest */
    GRegex *extension;
    bool has_prelude;
    bool counts; /* instructions; then a question of how the set-ups went runs before the members */
    SurveyTask task;
};

static void free_batch(void *context)
{
    Batch *batch = context;

    g_string_free(batch->setup, TRUE);
    g_string_free(batch->checks, TRUE);
    g_hash_table_unref(batch->paths);
    g_hash_table_unref(batch->keys);
    g_hash_table_unref(batch->families);
    g_array_unref(batch->members);
    g_array_unref(batch->requests);
    g_regex_unref(batch->extension);
    g_free(batch);
}

Batch *batch_new(Arena *arena)
{
    Batch *batch = arena_own(arena, g_new0(Batch, 1), free_batch);

    *batch = (Batch){.arena = arena,
                     .setup = g_string_new(SETUP_START),
                     .checks = g_string_new(NULL),
                     .paths = g_hash_table_new(g_str_hash, g_str_equal),
                     .keys = g_hash_table_new(g_str_hash, g_str_equal),
                     .families = g_hash_table_new(NULL, NULL),
                     .members = g_array_new(FALSE, FALSE, sizeof(Member)),
                     .requests = g_array_new(FALSE, FALSE, sizeof(CandidateRequest)),
                     .extension = g_regex_new("^CREATE EXTENSION (?:IF NOT EXISTS )?\"?(\\w[-\\w]*)",
                                              G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL)};
    return batch;
}

int batch_size(const Batch *batch)
{
    return (int)batch->members->len;
}

int batch_setups(const Batch *batch)
{
    return (int)g_hash_table_size(batch->paths);
}

bool batch_has_setup(const Batch *batch, const Candidate *candidate)
{
    g_autoptr(Arena) arena = arena_new();
    const char *setup = candidate_sql(arena, candidate).setup;

    return !*setup || g_hash_table_contains(batch->paths, setup);
}

/* A database has an extension only once. In a schema of its own, its operators reach only those who ask for it. */
static const char *schema_of_extension(Batch *batch, const char *name)
{
    const char *schema = g_hash_table_lookup(batch->paths, name);

    if (schema)
        return schema;
    schema = arena_printf(batch->arena, "s%d", batch_setups(batch));
    g_hash_table_insert(batch->paths, (void *)name, (void *)schema);
    g_string_append_printf(batch->setup, "CREATE SCHEMA %s;\nCREATE EXTENSION \"%s\" SCHEMA %s CASCADE;\n", schema,
                           name, schema);
    return schema;
}

/* The search path under which a set-up has run. */
static const char *path_of(Batch *batch, const char *setup, Origin origin)
{
    const char *path = *setup ? g_hash_table_lookup(batch->paths, setup) : "public";
    g_autoptr(GString) extensions = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (path)
        return path;
    for (g_regex_match(batch->extension, setup, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_string_append_printf(extensions, ", %s",
                               schema_of_extension(batch, arena_take(batch->arena, g_match_info_fetch(match, 1))));
    int number = batch_setups(batch);

    path = arena_printf(batch->arena, "s%d%s, public", number, extensions->str);
    g_hash_table_insert(batch->paths, (void *)setup, (void *)path);
    g_string_append_printf(batch->setup, "%sCREATE SCHEMA s%d;\nSET search_path = %s;\n%s\n",
                           batch->counts ? FORGET_ERRORS : "", number, path, setup);
    if (batch->counts)
        g_string_append_printf(batch->setup, KEEP_LAST_ERROR, number);
    if (origin == FROM_TESTS)
        g_string_append_printf(batch->checks, TRY_ANALYZE, number, number);
    return path;
}

static Texts statements_of(Arena *arena, const char *sql)
{
    GPtrArray *texts = arena_list(arena);

    EACH (SqlStatement, statement, sql_split(arena, "", sql, NULL, NULL))
        g_ptr_array_add(texts, (void *)statement->text);
    return texts_of(texts);
}

static void add(Batch *batch, Member member, CandidateRequest request, const void *family)
{
    if (!g_hash_table_contains(batch->families, family))
        g_hash_table_insert(batch->families, (void *)family, GINT_TO_POINTER(batch_size(batch)));
    request.family = GPOINTER_TO_INT(g_hash_table_lookup(batch->families, family));
    g_array_append_val(batch->members, member);
    g_array_append_val(batch->requests, request);
}

static bool add_candidate(Batch *batch, const Candidate *candidate, const char *limit, bool warmed)
{
    Arena *arena = batch->arena;
    CandidateSql sql = candidate_sql(arena, candidate);

    if (!g_hash_table_add(batch->keys, (void *)candidate_sql_key(arena, &sql)))
        return false;
    GString *opening = g_string_new(limit);
    const char *path = *sql.setup ? path_of(batch, sql.setup, candidate->shape->origin) : NULL;

    if (path)
        g_string_append_printf(opening, "; SET search_path = %s", path);
    EACH (Pair, setting, sql.settings)
        g_string_append_printf(opening, "; %s", candidate_setting_sql(arena, setting));
    add(batch, (Member){.candidate = candidate, .path = path},
        (CandidateRequest){.opening = arena_take(arena, g_string_free(opening, FALSE)),
                           .reset = statements_of(arena, sql.reset),
                           .statements = statements_of(arena, sql.statement),
                           .warmed = warmed},
        candidate->shape);
    return true;
}

void batch_add(Batch *batch, const Candidate *candidate)
{
    add_candidate(batch, candidate, STATEMENT_LIMIT, false);
}

void batch_add_to_count(Batch *batch, const Candidate *candidate, bool warmed)
{
    CandidateRequest question = {
        .statements = {.items = &how_setups_went, .count = 1}, .asks = true, .uncounted = true};

    if (!batch->counts)
        g_array_prepend_val(batch->requests, question);
    batch->counts = true;
    add_candidate(batch, candidate, COUNTED_STATEMENT_LIMIT, warmed);
}

static CandidateRequest *last_request(const Batch *batch)
{
    return &g_array_index(batch->requests, CandidateRequest, batch->requests->len - 1);
}

void batch_repeat(Batch *batch)
{
    Member member = g_array_index(batch->members, Member, batch_size(batch) - 1);
    CandidateRequest request = *last_request(batch);

    g_array_append_val(batch->members, member);
    g_array_append_val(batch->requests, request);
}

void batch_add_question(Batch *batch, const Shape *shape)
{
    if (add_candidate(batch, candidate_usual(batch->arena, shape), STATEMENT_LIMIT, false)) {
        CandidateRequest *request = last_request(batch);

        request->asks = request->uncounted = true;
        request->opening = arena_printf(batch->arena, "%s; RESET statement_timeout", request->opening);
    }
}

/* contrib's tests expect a database of their own, and make do with a schema. */
static const char *opening_of(Arena *arena, const TestScript *script)
{
    if (!script->extension)
        return STATEMENT_LIMIT;
    return arena_printf(arena,
                        STATEMENT_LIMIT "; CREATE SCHEMA IF NOT EXISTS \"%s\"; SET search_path = \"%s\", public; "
                                        "CREATE EXTENSION IF NOT EXISTS \"%s\" CASCADE",
                        script->extension, script->extension, script->extension);
}

void batch_add_script(Batch *batch, TestScript *script, GHashTable *known)
{
    Arena *arena = batch->arena;

    if (script->prelude && !batch->has_prelude) {
        g_string_append(batch->setup, "RESET search_path;\n");
        EACH (Step, step, script->prelude->steps)
            g_string_append(batch->setup, step_for_psql(arena, step));
        batch->has_prelude = true;
    }
    for (int i = 0; i < list_length(script->steps); i++) {
        const Step *step = list_at(script->steps, i);

        if (i == 0 || step->reconnects)
            add(batch, (Member){.script = script, .step = -1},
                (CandidateRequest){.session = SESSION_NEW, .opening = opening_of(arena, script), .uncounted = true},
                script);
        add(batch, (Member){.script = script, .step = i},
            (CandidateRequest){.session = SESSION_SAME,
                               .statements = {.items = &step->text, .count = 1},
                               .input = step->input,
                               .uncounted =
                                   !step_stands_alone(step) || (known && g_hash_table_contains(known, step->text))},
            step);
    }
}

static Node *workloads_of(Arena *arena, const GPtrArray *batches)
{
    Node *workloads = node_new(arena, NODE_MAP, "the search", NULL);

    EACH (Batch, batch, batches) {
        const char *name = arena_printf(batch->arena, "candidates-%d", list_length(workloads->children) + 1);
        Node *workload = node_put(arena, workloads, name, node_new(arena, NODE_MAP, workloads->origin, NULL));

        matrix_put_text(arena, workload, "setup", workloads->origin,
                        arena_printf(arena, "%s" SETUP_END "%s", batch->setup->str, batch->checks->str));
        matrix_put_text(arena, workload, "statement", workloads->origin, "SELECT 1");
        batch->task.workload = name;
    }
    return workloads;
}

static void add_function(GPtrArray *names, const char *path, const char *name)
{
    if (!patched_function_is_clients(path, name))
        list_add_once(names, name);
}

/* The functions of both sides count, so that one which is renamed or removed is among them. */
static bool name_functions(Arena *arena, const SearchSubject *subject, SurveyRequest *request, GError **error)
{
    GPtrArray *changed = arena_list(arena), *calling = arena_list(arena);

    for (int side = 0; side < N_SIDES; side++) {
        const GPtrArray *functions = functions_changed(arena, subject->source, subject->variants[!side]->tree,
                                                       subject->variants[side]->tree, error);

        if (!functions)
            return false;
        EACH (PatchedFunction, function, functions)
            add_function(function->changed ? changed : calling, function->path, function->name);
        EACH (ChangedFile, file, subject->code[side]->files) {
            EACH (CFunction, function, file->functions)
                add_function(changed, file->path, function->name);
        }
    }
    request->changed_functions = texts_of(changed);
    request->calling_functions = texts_of(calling);
    return true;
}

/* What the requests of all batches share. */
static bool describe_counts(Arena *arena, const SearchSubject *subject, Counting counting, SurveyRequest *request,
                            GError **error)
{
    GPtrArray *paths = arena_list(arena);

    if (counting == COUNT_INSTRUCTIONS)
        return name_functions(arena, subject, request, error);
    if (counting == COUNT_BASE_LINES) {
        request->per_line = BASE_PER_LINE;
        return true;
    }
    /* No files would mean all. */
    g_ptr_array_add(paths, "none");
    EACH (ChangedFile, file, subject->code[PATCHED]->files)
        g_ptr_array_add(paths, (void *)file->path);
    request->files = texts_of(paths);
    request->per_line = PROTOCOL_MOST_PER_LINE;
    return true;
}

static Experiment *experiment_for(Arena *arena, const SearchSubject *subject, const GPtrArray *batches,
                                  const BatchRun *run, Trees *trees, GError **error)
{
    const Matrix *matrix = subject->matrix;
    Covered covered = {.variants = {subject->variants[BASE]->spec->name},
                       .commit = run->commit,
                       .workloads = workloads_of(arena, batches)};

    if (run->counting != COUNT_BASE_LINES)
        covered.variants[PATCHED] = subject->variants[PATCHED]->spec->name;
    if (run->counting != COUNT_INSTRUCTIONS)
        return coverage_experiment(arena, matrix, &covered, NULL, trees, error);
    return coverage_counting(arena, matrix, coverage_narrow(arena, matrix, &covered), subject->kind, trees, error);
}

/* A step that has failed on the last side is no part of a later step's set-up. */
static void note_failures(const Batch *batch, int side)
{
    for (int i = 0; i < batch_size(batch); i++) {
        const Member *member = &g_array_index(batch->members, Member, i);

        if (member->script && member->step >= 0)
            ((Step *)list_at(member->script->steps, member->step))->failed =
                batch_result(batch, side, i)->outcome != PLAYED_OK;
    }
}

static bool run_all(const SearchSubject *subject, const GPtrArray *batches, BatchRun *run, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_auto(Trees) trees = {0};
    Survey survey = {.arena = subject->arena, .tasks = arena_list(arena), .doing = run->doing, .spends_data = true};
    Experiment *experiment = experiment_for(arena, subject, batches, run, &trees, error);
    int last = run->counting == COUNT_BASE_LINES ? BASE : PATCHED;
    SurveyRequest request = {0};

    if (!experiment || !describe_counts(arena, subject, run->counting, &request, error))
        return false;
    SurveyTask *code = run->counting == COUNT_INSTRUCTIONS ? NULL : coverage_code_task(arena, request.files);

    if (code)
        g_ptr_array_add(survey.tasks, code);
    EACH (Batch, batch, batches) {
        request.candidates.items = (CandidateRequest *)(void *)batch->requests->data;
        request.candidates.count = batch->requests->len;
        batch->task.request = request;
        batch->task.seconds = run->seconds;
        if (batch_size(batch))
            g_ptr_array_add(survey.tasks, &batch->task);
    }
    if (!survey_run(&survey, experiment, &trees, subject->notifier, error) || (code && !coverage_check(code, error)))
        return false;
    for (int side = 0; code && side <= last; side++)
        run->code[side] = code->results[side].lines;
    EACH (Batch, batch, batches)
        note_failures(batch, last);
    return true;
}

/* A set-up that fails gives an error of input. Whose fault that is shows when the base has the batches to itself. */
bool batches_run(const SearchSubject *subject, const GPtrArray *batches, BatchRun *run, GError **error)
{
    BatchRun alone = {
        .counting = COUNT_BASE_LINES, .doing = "trying the same on the base alone", .seconds = run->seconds};
    g_autoptr(GError) again = NULL;

    if (run_all(subject, batches, run, error))
        return true;
    if (error_is(*error, ERROR_INPUT))
        *subject->fails_on_base = run->counting == COUNT_BASE_LINES ||
                                  (!run_all(subject, batches, &alone, &again) && error_is(again, ERROR_INPUT));
    return false;
}

/* The side's row of how_setups_went for the first schema of a path, or "". The caller frees it. */
static char *setup_outcome(const Batch *batch, int side, const char *path)
{
    const SideResult *result = &batch->task.results[side];
    g_autofree char *name = g_strdup_printf("=%.*s\t", (int)strcspn(path, ","), path);
    const char *row = result->candidates.count ? strstr(or_empty(result->candidates.items->text), name) : NULL;

    return row ? g_strndup(row, strcspn(row, "\n")) : g_strdup("");
}

static bool has_unlike_data(const Batch *batch, int place)
{
    const char *path = g_array_index(batch->members, Member, place).path;

    if (!batch->counts || !path)
        return false;
    g_autofree char *base = setup_outcome(batch, BASE, path), *patched = setup_outcome(batch, PATCHED, path);

    return *base && *patched && strcmp(base, patched) != 0;
}

const CandidateResult *batch_result(const Batch *batch, int side, int place)
{
    static const CandidateResult skipped = {.outcome = PLAYED_SKIPPED};
    const SideResult *result = batch->task.results ? &batch->task.results[side] : NULL;
    size_t request = (size_t)place + batch->counts;

    if (!result || place < 0 || place >= batch_size(batch) || request >= result->candidates.count ||
        has_unlike_data(batch, place))
        return &skipped;
    return &result->candidates.items[request];
}

const char *batch_lines(const Batch *batch, int side)
{
    return batch->task.results ? batch->task.results[side].lines : NULL;
}

Origin batch_origin(const Batch *batch, int place)
{
    const Member *member = &g_array_index(batch->members, Member, place);

    return member->script ? FROM_TESTS : member->candidate->shape->origin;
}

const Candidate *batch_candidate(Batch *batch, int place)
{
    Member *member = &g_array_index(batch->members, Member, place);

    if (member->candidate || member->step < 0 || !step_stands_alone(list_at(member->script->steps, member->step)))
        return member->candidate;
    const Shape *shape = slice_step(batch->arena, member->script, member->step);

    member->candidate = shape ? candidate_usual(batch->arena, shape) : NULL;
    return member->candidate;
}
