#include "harness/analysis/answers.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/answer_rows.h"
#include "harness/base/text.h"
#include "harness/load/action.h"
#include "harness/load/answer_text.h"
#include "harness/load/setup.h"

#define OWN_INDEX "\\bINDEX\\b[^;]*\\bUSING\\s+(?!(btree|hash|gin|gist|spgist|brin)\\b)"

/* What gives other values each time that a set-up is run. pgjoust seeds random(). */
#define UNSEEDED                                                                                                       \
    "\\b(uuid\\w*|gen_random\\w+|now|\\w*timestamp|timeofday)\\s*\\(\\s*\\)|\\bcurrent_(date|time\\w*)\\b|'now'"

#define RANDOM "random\\w*\\s*\\(|\\buuid\\w*\\s*\\(\\s*\\)"

/* The name of a view or a routine that a statement creates. */
#define DEFINITION                                                                                                     \
    "\\bCREATE\\s+(?:OR\\s+REPLACE\\s+)?(?:TEMP\\w*\\s+)?(?:VIEW|FUNCTION|PROCEDURE)\\s+(?:\\w+\\.)?(\\w+)"

#define ORDER_BY "\\bORDER\\s+BY\\b"
#define CUT "\\b(LIMIT|OFFSET|FETCH\\s+(FIRST|NEXT))\\b"

/* The number under which the one digest of release 0.2 stands for all statements. */
#define LUMPED 0

/* One trial's results. */
typedef struct {
    const AnswersResult *all;
    GHashTable *samples; /* AnswerSample, by key_of() */
    int tables;
} TrialAnswers;

/* A variant and its baseline in a cell. */
typedef struct {
    Arena *arena;
    const Workload *workload;
    GPtrArray *statements;    /* SqlStatement */
    GPtrArray *shapes;        /* SqlShape, of each of those */
    GPtrArray *ours, *theirs; /* TrialAnswers */
    const char *our_plan, *their_plan;
    bool same_plans; /* both are known, and equal */
    bool data_differs;
} Rivals;

bool difference_is_wrong(const Difference *difference)
{
    return difference->kind > NOT_COMPARABLE;
}

bool answers_differ(const GPtrArray *differences, const Variant *variant)
{
    EACH (Difference, difference, differences) {
        if (difference->variant == variant && difference_is_wrong(difference))
            return true;
    }
    return false;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, or_empty(text), G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const char *key_of(Arena *arena, AnswerSource source, const AnswerResult *result)
{
    return arena_printf(arena, "%d %lld %s", source, result->number, or_empty(result->table));
}

static bool is_table(AnswerSource source)
{
    return source == FROM_TABLE || source == FROM_REPLICA;
}

/* Release 0.2 stored three probes with each trial, and the first rows with one of them. */
static const AnswersResult *read_probes(Arena *arena, const Trial *trial, const Trial *shown)
{
    AnswersResult *all = ARENA_NEW(arena, AnswersResult, 1);

    all->answers.items = ARENA_NEW(arena, AnswerResult, 1);
    all->answers.count = 1;
    *all->answers.items = (AnswerResult){.number = LUMPED,
                                         .rows = llround(trial_probe(trial, "answer_rows")),
                                         .set = llround(trial_probe(trial, "answer_set")),
                                         .order = llround(trial_probe(trial, "answer_order")),
                                         .text = shown ? shown->answer : NULL};
    /* Only a second execution that gave the same rows shows that they repeat. */
    all->executions = 1 + (trial_probe(trial, "later_order") == trial_probe(trial, "answer_order"));
    return all;
}

static TrialAnswers *index_answers(Arena *arena, const AnswersResult *all)
{
    TrialAnswers *trial = ARENA_NEW(arena, TrialAnswers, 1);

    trial->all = all;
    trial->samples = arena_map(arena);
    for (size_t i = 0; i < all->answers.count; i++) {
        const AnswerResult *result = &all->answers.items[i];
        const char *key = key_of(arena, result->source, result);
        AnswerSample *sample = g_hash_table_lookup(trial->samples, key);

        if (!sample && result->form == FORM_FIRST) {
            sample = ARENA_NEW(arena, AnswerSample, 1);
            g_hash_table_insert(trial->samples, (void *)key, sample);
        }
        if (sample)
            sample->forms[result->form] = result;
        trial->tables += result->source == FROM_TABLE && !result->unchanged;
    }
    return trial;
}

/* TrialAnswers */
static GPtrArray *read_trials(Arena *arena, const TrialIndex *index, const Cell *cell, const Variant *variant)
{
    GPtrArray *trials = arena_list(arena);

    EACH (Trial, trial, trial_index_get(index, cell, variant)) {
        const AnswersResult *all = answer_text_read(arena, trial->results);

        if (!all && !isnan(trial_probe(trial, "answer_set")))
            all = read_probes(arena, trial, trial_index_settings(index, cell, variant));
        if (all)
            g_ptr_array_add(trials, index_answers(arena, all));
    }
    return trials;
}

/* Every trial starts from the same data, so one of them reads the unchanged tables for all. NULL if none has. */
static const AnswerResult *unchanged_table(const GPtrArray *trials, const char *key)
{
    EACH (TrialAnswers, trial, trials) {
        const AnswerSample *sample = g_hash_table_lookup(trial->samples, key);

        if (sample && sample->forms[FORM_FIRST]->unchanged)
            return sample->forms[FORM_FIRST];
    }
    return NULL;
}

/* The AnswerSamples of the result that is like this one. A trial that has read its tables has one for any table. */
static GPtrArray *samples_of(Arena *arena, const GPtrArray *trials, const AnswerResult *like)
{
    const char *key = key_of(arena, like->source, like), *primary_key = key_of(arena, FROM_TABLE, like);
    GPtrArray *samples = arena_list(arena);

    EACH (TrialAnswers, trial, trials) {
        AnswerSample *sample = g_hash_table_lookup(trial->samples, key);
        const AnswerSample *primary = g_hash_table_lookup(trial->samples, primary_key);

        if (!sample && is_table(like->source) && trial->all->scrutiny >= SCRUTINY_TABLES) {
            sample = ARENA_NEW(arena, AnswerSample, 1);
            sample->forms[FORM_FIRST] = unchanged_table(trials, key);
        }
        if (!sample)
            continue;
        sample->on_primary = primary ? primary->forms[FORM_FIRST] : NULL;
        sample->executions = trial->all->executions;
        sample->tables = trial->tables;
        sample->steady = !is_table(like->source) && sample->executions > 1 && !sample->forms[FORM_LATER];
        g_ptr_array_add(samples, sample);
    }
    return samples;
}

static char *data_settings(Arena *arena, const Experiment *experiment, const Cell *cell, const Variant *variant)
{
    const char *setup = input_text(arena, experiment_workload(experiment, cell)->setup);
    GPtrArray *shaping = arena_list(arena);

    EACH (Pair, setting, experiment_settings(arena, experiment, cell, variant)) {
        if (setting_shapes_data(setting->name, setup))
            g_ptr_array_add(shaping, setting);
    }
    return arena_take(arena, pairs_format(shaping, "\n"));
}

static bool data_may_differ(Arena *arena, const Experiment *experiment, const Workload *workload,
                            const Difference *pair)
{
    if (!workload->setup)
        return false;
    bool shared = experiment->matrix->data == DATA_SHARED ||
                  (experiment->matrix->data == DATA_AUTO &&
                   strcmp(pair->variant->data_format, pair->baseline->data_format) == 0 &&
                   build_options_equal(&pair->variant->spec->build, &pair->baseline->spec->build) &&
                   strcmp(data_settings(arena, experiment, pair->cell, pair->variant),
                          data_settings(arena, experiment, pair->cell, pair->baseline)) == 0);

    /* An extension's own kind of index may be built at random, as HNSW is. */
    return !shared && (matches(UNSEEDED, input_text(arena, workload->setup)) ||
                       (pair->variant->spec->is_extension && matches(OWN_INDEX, input_text(arena, workload->setup))));
}

/* One digest of all statements has an order only if each one that returns rows asks for it. */
static bool are_all_ordered(const Rivals *rivals)
{
    bool ordered = false;

    EACH (SqlStatement, statement, rivals->statements) {
        bool own = sql_shape(rivals->arena, statement->text).ordered;

        if (!own && g_strv_contains((const char *const[]){"SELECT", "WITH", "TABLE", "(", NULL}, statement->keyword))
            return false;
        ordered |= own;
    }
    return ordered;
}

static SqlDoubt doubt_about_all(const char *why)
{
    return (SqlDoubt){.why = why, .columns = ALL_COLUMNS};
}

/* What the views and routines that this SQL names leave to the plan, if the set-up has created them. */
static const char *doubt_in_setup(const Rivals *rivals, const char *sql)
{
    g_autoptr(GRegex) definition = g_regex_new(DEFINITION, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    const Workload *workload = rivals->workload;

    EACH (SqlStatement, statement, actions_statements(rivals->arena, workload, workload->setup)) {
        g_autoptr(GMatchInfo) match = NULL;

        if (!g_regex_match(definition, statement->text, 0, &match))
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        const char *why = sql_doubt_anywhere(statement->text);

        if (why && matches(arena_printf(rivals->arena, "\\b%s\\b", name), sql))
            return why;
    }
    return strstr(or_empty(rivals->our_plan), "Limit\n") &&
                   !matches(CUT, input_text(rivals->arena, workload->statement)) &&
                   matches(CUT, workload->setup ? input_text(rivals->arena, workload->setup) : NULL)
               ? TIES_UNTOLD
               : NULL;
}

static SqlDoubt doubt_about_statement(const Rivals *rivals, const SqlShape *shape)
{
    if (rivals->same_plans)
        return (SqlDoubt){0};
    const char *hidden = doubt_in_setup(rivals, shape->query);

    return hidden ? doubt_about_all(hidden) : sql_doubt(shape->query, shape->picks);
}

/* Any statement may have written a table. One that is no query cannot be run again without its cut. */
static const char *doubt_about_tables(const Rivals *rivals)
{
    if (rivals->same_plans)
        return NULL;
    EACH (SqlShape, shape, rivals->shapes) {
        const char *why = sql_doubt_anywhere(shape->query);

        if ((shape->cut || shape->inner_cut) && !shape->widened)
            return TIES_UNTOLD;
        if (why)
            return why;
    }
    return doubt_in_setup(rivals, input_text(rivals->arena, rivals->workload->statement));
}

/* A command's plans are not known, and any of its arguments may be SQL. */
static const char *doubt_about_command(const Workload *workload)
{
    EACH (char, word, workload->command) {
        const char *why = matches(CUT, word) ? TIES_UNTOLD : sql_doubt_anywhere(word);

        if (why)
            return why;
    }
    return NULL;
}

static bool has_variable_for(const Variant *variant, const char *table)
{
    EACH (Pair, variable, variant->spec->variables) {
        if (table && g_ascii_strcasecmp(variable->value, table) == 0)
            return true;
    }
    return false;
}

static AnswerSubject subject_of(const Rivals *rivals, const AnswerResult *like)
{
    Arena *arena = rivals->arena;
    const Workload *workload = rivals->workload;
    AnswerSubject subject = {.source = like->source,
                             .ours = samples_of(arena, rivals->ours, like),
                             .theirs = samples_of(arena, rivals->theirs, like),
                             .same_plans = rivals->same_plans,
                             .data_differs = rivals->data_differs};

    if (!workload->statement) {
        const char *words = arena_take(arena, text_join(workload->command, " "));

        subject.shape.ordered = like->source == FROM_PROGRAM && matches(ORDER_BY, words);
        subject.doubt = doubt_about_all(doubt_about_command(workload));
    } else if (is_table(like->source)) {
        subject.doubt = doubt_about_all(doubt_about_tables(rivals));
    } else if (like->number == LUMPED) {
        subject.lumped = true;
        subject.shape.ordered = are_all_ordered(rivals);
    } else if (like->number > 0 && like->number <= list_length(rivals->statements)) {
        subject.shape = *(const SqlShape *)list_at(rivals->shapes, (int)like->number - 1);
        subject.random = matches(RANDOM, subject.shape.query);
        subject.doubt = doubt_about_statement(rivals, &subject.shape);
    }
    return subject;
}

static const char *name_of(const Rivals *rivals, const AnswerResult *like)
{
    const char *table = arena_take(rivals->arena, text_printable(or_empty(like->table)));

    if (like->source == FROM_PROGRAM)
        return "the output";
    if (like->source == FROM_REPLICA)
        return arena_printf(rivals->arena, "table %s on the replica", table);
    if (like->source == FROM_TABLE)
        return arena_printf(rivals->arena, "table %s%s", table, rivals->workload->recovery ? " after recovery" : "");
    if (like->number == LUMPED || list_length(rivals->statements) == 1)
        return NULL;
    return arena_printf(rivals->arena, "statement %lld", like->number);
}

/* Adds how the rows that are shown were got. */
static const char *name_finding(Arena *arena, const char *name, const AnswerFinding *finding)
{
    const char *how = NULL;

    if (finding->ours && finding->ours->form == FORM_WIDENED)
        how = "with its LIMIT widened";
    else if (finding->ours && finding->ours->form == FORM_ASCENDING)
        how = "with its ties broken";
    else if (finding->ours && finding->ours->partial)
        how = "only its new rows";
    else if (finding->later)
        how = "in a later execution";
    if (!name || !how)
        return name ? name : how;
    return arena_printf(arena, "%s, %s", name, how);
}

static Difference judge_result(const Rivals *rivals, const AnswerResult *like, Difference difference)
{
    AnswerSubject subject = subject_of(rivals, like);
    AnswerFinding gravest = {0};

    if (!subject.ours->len)
        return difference;
    subject.own_table =
        has_variable_for(difference.variant, like->table) || has_variable_for(difference.baseline, like->table);
    EACH (AnswerSample, sample, subject.theirs) {
        AnswerFinding finding = answer_judge(&subject, sample);

        difference.of++;
        difference.trials += finding.kind > NOT_COMPARABLE;
        if (answer_is_graver(&finding, &gravest))
            gravest = finding;
    }
    difference.kind = gravest.kind;
    difference.note = gravest.note;
    difference.seen_to_differ = gravest.seen_to_differ;
    difference.subject = name_of(rivals, like);
    difference.against_primary = gravest.against_primary;
    if (difference_is_wrong(&difference)) {
        difference.subject = name_finding(rivals->arena, difference.subject, &gravest);
        answer_rows_show(rivals->arena, &gravest, subject.lumped, &difference);
    }
    return difference;
}

/* An AnswerResult for each result that any of the trials has. Statements come before the tables that they write. */
static GPtrArray *list_results(const Rivals *rivals)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *results = arena_list(rivals->arena), *trials = arena_list(rivals->arena);

    g_ptr_array_extend(trials, rivals->ours, NULL, NULL);
    g_ptr_array_extend(trials, rivals->theirs, NULL, NULL);
    for (AnswerSource source = FROM_STATEMENT; source <= FROM_REPLICA; source++) {
        EACH (TrialAnswers, trial, trials) {
            for (size_t i = 0; i < trial->all->answers.count; i++) {
                AnswerResult *result = &trial->all->answers.items[i];

                if (result->source == source && !result->unchanged &&
                    g_hash_table_add(seen, (void *)key_of(rivals->arena, source, result)))
                    g_ptr_array_add(results, result);
            }
        }
    }
    return results;
}

static void add(Arena *arena, GPtrArray *differences, Difference difference)
{
    Difference *copy = ARENA_NEW(arena, Difference, 1);

    *copy = difference;
    g_ptr_array_add(differences, copy);
}

/* Of two wrong results of one kind, the graver has rows to show. A write's count alone has none. */
static bool is_graver(const Difference *a, const Difference *b)
{
    if (a->kind != b->kind)
        return a->kind > b->kind;
    return (*a->baseline_text || *a->variant_text) && !*b->baseline_text && !*b->variant_text;
}

static const char *plan_of(const TrialIndex *index, const Cell *cell, const Variant *variant)
{
    const Trial *shown = trial_index_settings(index, cell, variant);

    return shown ? shown->plan : NULL;
}

void answers_compare(Arena *arena, const TrialIndex *index, const Cell *cell, const Variant *variant,
                     GPtrArray *differences)
{
    const Experiment *experiment = trial_index_experiment(index);
    const Variant *baseline = experiment_baseline(experiment, variant);
    Difference pair = {.cell = cell, .variant = variant, .baseline = baseline, .baseline_text = "", .variant_text = ""};
    Difference gravest = pair;
    Rivals rivals = {.arena = arena,
                     .workload = experiment_workload(experiment, cell),
                     .ours = read_trials(arena, index, cell, baseline),
                     .theirs = read_trials(arena, index, cell, variant),
                     .our_plan = plan_of(index, cell, baseline),
                     .their_plan = plan_of(index, cell, variant)};

    if (!rivals.ours->len || !rivals.theirs->len)
        return;
    rivals.same_plans = *or_empty(rivals.our_plan) && g_strcmp0(rivals.our_plan, rivals.their_plan) == 0;
    rivals.statements = actions_statements(arena, rivals.workload, rivals.workload->statement);
    rivals.shapes = actions_shapes(arena, rivals.workload);
    rivals.data_differs = data_may_differ(arena, experiment, rivals.workload, &pair);
    EACH (AnswerResult, result, list_results(&rivals)) {
        Difference difference = judge_result(&rivals, result, pair);

        /* pgbench's transactions are meant to be random. */
        if (difference.kind == NOT_COMPARABLE && !rivals.workload->driver->arguments)
            add(arena, differences, difference);
        if (difference.kind != NOT_COMPARABLE && is_graver(&difference, &gravest))
            gravest = difference;
    }
    if (gravest.kind != DIFFERENT_IN_NOTHING)
        add(arena, differences, gravest);
    if (rivals.our_plan && rivals.their_plan && strcmp(rivals.our_plan, rivals.their_plan) != 0) {
        pair.kind = DIFFERENT_PLAN;
        pair.baseline_text = rivals.our_plan;
        pair.variant_text = rivals.their_plan;
        add(arena, differences, pair);
    }
}
