#include "harness/agent/work/scrutiny.h"

#include <string.h>

#define LEAST_SECONDS 1

/* Of the rows to show and the sketches: for a side's tables, and again for its statements. */
#define ROOM ((size_t)150 << 10)

typedef struct {
    Side *side;
    Actions *actions;
    double deadline;
    size_t room;
    bool behind; /* the replica has not caught up */
} Checker;

static bool play_sql(Checker *checker, const ActionRequest *action, Wire *wire, const char *sql)
{
    return action_try(checker->actions, action, wire, sql, (WireReader){0});
}

/* `answer` is unread if the query has failed, or has run out of time. */
static bool query(Checker *checker, const ActionRequest *action, Wire *wire, const char *sql, Answer *answer)
{
    double left = checker->deadline - clock_now(), most = server_limit(checker->actions->server) / 2;
    bool nested = wire->transaction == 'T';
    Path begin = path_format("%s; SET LOCAL statement_timeout = %.0f", nested ? "SAVEPOINT pgjoust" : "BEGIN",
                             1000 * (left < most ? left : most) + 1);

    *answer = (Answer){.unread = true, .digest.thorough = checker->side->request->scrutiny == SCRUTINY_FULL};
    if (left <= 0)
        return true;
    if (!play_sql(checker, action, wire, begin.text) ||
        !action_try(checker->actions, action, wire, sql, digest_reader(&answer->digest)))
        return false;
    answer->unread = wire->error.count > 0;
    answer->rows = wire->rows;
    return play_sql(checker, action, wire, nested ? "ROLLBACK TO pgjoust; RELEASE pgjoust" : "ROLLBACK");
}

static void add_answer(Checker *checker, AnswerResult result, const Answer *answer)
{
    AnswersResult *all = checker->side->result->answers;

    result.unread = answer->unread;
    result.rows = answer->rows;
    if (!answer->unread)
        digest_describe(&answer->digest, checker->side->job->pool, &checker->room, &result);
    all->answers.items[all->answers.count++] = result;
}

static bool read_tables(Checker *checker, const ActionRequest *action)
{
    Actions *actions = checker->actions;
    bool on_replica = action->words.count > 0, ok = true;
    AnswerSource source = on_replica ? FROM_REPLICA : FROM_TABLE;

    for (size_t i = 0; ok && i < actions->table_count; i++) {
        const ListedTable *table = &actions->tables[i];
        Answer answer = {.unread = true};

        if (table->sql && *table->sql && !(on_replica && checker->behind))
            ok =
                query(checker, action, on_replica ? &actions->replica_session : &actions->session, table->sql, &answer);
        add_answer(checker,
                   (AnswerResult){.source = source,
                                  .table = table->name,
                                  .partial = table->partial,
                                  .numbered = table->numbered,
                                  .unchanged = table->unchanged,
                                  .resized = table->resized},
                   &answer);
        digest_clear(&answer.digest);
    }
    return ok;
}

static bool await_replica(Checker *checker, const ActionRequest *action)
{
    Answer answer;
    bool ok = query(checker, action, &checker->actions->session, action->words.items[0], &answer);

    checker->behind = answer.unread;
    digest_clear(&answer.digest);
    return ok;
}

/* A COPY's lines have no columns, so the action's third word is a query that has. */
static bool list_columns(Checker *checker, const ActionRequest *action, const Answer *first, AnswerForm form,
                         Buffer *sql)
{
    Answer heading = {0};
    bool copies = action->words.count > 2;
    bool ok = !copies || query(checker, action, &checker->actions->session, action->words.items[2], &heading);

    digest_list_columns(copies ? &heading.digest : &first->digest, form == FORM_ASCENDING ? "ASC" : "DESC", sql);
    digest_clear(&heading.digest);
    return ok;
}

/* A query that has returned nothing has no ties. */
static bool run_form(Checker *checker, const ActionRequest *action, AnswerForm form)
{
    Answers *answers = answer_log_at(&checker->actions->log, action->answer);
    const Answer *first = &answers->forms[FORM_FIRST];
    Buffer sql = {0};
    bool ok = true;

    if (first->rows == 0 || first->unread)
        return true;
    buffer_append(&sql, action->words.items[0], strlen(action->words.items[0]));
    if (form != FORM_WIDENED) {
        ok = list_columns(checker, action, first, form, &sql);
        buffer_append(&sql, action->words.items[1], strlen(action->words.items[1]));
    }
    if (ok)
        ok = query(checker, action, &checker->actions->session, sql.data, &answers->forms[form]);
    answers->has[form] = !answers->forms[form].unread;
    buffer_clear(&sql);
    return ok;
}

static bool play_action(Checker *checker, const ActionRequest *action)
{
    if (action->verb == VERB_READ)
        return read_tables(checker, action);
    if (action->verb == VERB_AWAIT && action->words.count == 1)
        return await_replica(checker, action);
    if (action->verb == VERB_WIDEN && action->words.count == 1 && action->answer > 0)
        return run_form(checker, action, FORM_WIDENED);
    if (action->verb == VERB_BREAK_TIES && action->words.count >= 2 && action->answer > 0)
        return run_form(checker, action, FORM_ASCENDING) && run_form(checker, action, FORM_DESCENDING);
    return action_play(checker->actions, action);
}

/* A transaction that the work has left open stays so, and no replica has its rows. One that the list opens is undone.
 */
static bool play_list(Side *side, ActionList list, Scrutiny needed, double seconds)
{
    Checker checker = {
        .side = side, .actions = &side->actions, .deadline = clock_now() + LEAST_SECONDS + seconds, .room = ROOM};
    const ActionRequest *first = actions_next(&side->actions, list, NULL);
    Wire *session = &side->actions.session;
    bool ok = true, was_open = session->transaction == 'T';

    if (side->request->scrutiny < needed || (was_open && side->instance_count > 1))
        return true;
    for (const ActionRequest *action = first; ok && action; action = actions_next(&side->actions, list, action))
        ok = play_action(&checker, action);
    if (ok && !was_open && session->transaction == 'T')
        ok = play_sql(&checker, first, session, "ROLLBACK");
    return ok;
}

bool scrutiny_read_tables(Side *side, double seconds)
{
    AnswersResult *all = pool_new(side->job->pool, sizeof *all);
    size_t most = N_FORMS * side->actions.log.count;

    for (const ActionRequest *action = actions_next(&side->actions, LIST_TABLES, NULL); action;
         action = actions_next(&side->actions, LIST_TABLES, action))
        most += action->verb == VERB_READ ? ACTIONS_MOST_TABLES : 0;
    all->scrutiny = side->request->scrutiny;
    all->executions = side->result->warmups + side->result->executions;
    all->answers.items = pool_new(side->job->pool, most * sizeof(AnswerResult));
    side->result->answers = all;
    return play_list(side, LIST_TABLES, SCRUTINY_TABLES, seconds);
}

/* A query may be run in three more forms. */
bool scrutiny_break_ties(Side *side, double seconds)
{
    return play_list(side, LIST_TIES, SCRUTINY_FULL, 3 * seconds);
}

void scrutiny_add_answers(Side *side)
{
    const AnswerLog *log = &side->actions.log;
    Checker checker = {.side = side, .room = ROOM};

    for (AnswerForm form = FORM_FIRST; form < N_FORMS; form++) {
        for (size_t i = 0; i < log->count; i++) {
            const Answers *answers = &log->all[i];
            const Answer *forms = answers->forms;
            bool misplaced =
                form <= FORM_LATER && answers->has[FORM_ASCENDING] && answers->has[FORM_DESCENDING] &&
                digest_is_misplaced(&forms[form].digest, &forms[FORM_ASCENDING].digest, &forms[FORM_DESCENDING].digest);

            if (answers->has[form])
                add_answer(
                    &checker,
                    (AnswerResult){
                        .source = answers->source, .number = (long long)i + 1, .form = form, .misplaced = misplaced},
                    &forms[form]);
        }
    }
}
