#include "harness/agent/measure/answers.h"

#include <stdlib.h>
#include <string.h>

enum { SAME, OTHER_ORDER, OTHER_FLOATS, OTHER_ROWS };

Answers *answer_log_at(AnswerLog *log, long long number)
{
    size_t count = (size_t)number;

    if (count > log->count) {
        log->all = checked_realloc(log->all, count * sizeof(Answers));
        memset(log->all + log->count, 0, (count - log->count) * sizeof(Answers));
        log->count = count;
    }
    return &log->all[count - 1];
}

/* A float that differs only in its last digits counts as little as another order. */
static int deviation(const Answer *first, const Answer *later)
{
    const RowDigest *a = &first->digest, *b = &later->digest;

    if (first->rows != later->rows)
        return OTHER_ROWS;
    if (first->unread || later->unread)
        return SAME;
    if (a->set != b->set || a->types.size != b->types.size ||
        memcmp(buffer_text(&a->types), buffer_text(&b->types), a->types.size) != 0)
        return OTHER_ROWS;
    if (a->float_set - b->float_set + PROTOCOL_FLOAT_SLACK > 2 * PROTOCOL_FLOAT_SLACK)
        return OTHER_FLOATS;
    return a->order != b->order || a->float_order != b->float_order ? OTHER_ORDER : SAME;
}

static void keep(Answers *answers, AnswerForm form, Answer *answer)
{
    digest_clear(&answers->forms[form].digest);
    answers->forms[form] = *answer;
    answers->has[form] = true;
    *answer = (Answer){0};
}

void answer_log_add(AnswerLog *log, long long number, AnswerSource source)
{
    Answers *answers = answer_log_at(log, number);
    const Answer *first = &answers->forms[FORM_FIRST];
    int gravity = deviation(first, &log->reading);

    answers->source = source;
    log->missed |= log->reading.unread;
    if (!answers->has[FORM_FIRST] || (first->unread && (gravity == SAME || source == FROM_PROGRAM))) {
        keep(answers, FORM_FIRST, &log->reading);
    } else if (gravity > SAME && gravity >= answers->deviation && !(log->reading.unread && source == FROM_PROGRAM)) {
        answers->deviation = gravity;
        keep(answers, FORM_LATER, &log->reading);
    }
    digest_clear(&log->reading.digest);
}

void answer_log_add_statement(AnswerLog *log, long long number, Wire *wire)
{
    Answers *answers = answer_log_at(log, number);
    uint64_t bytes = wire->overflowed ? 0 : hash_bytes(0, wire->in.data, wire->kept);

    if (bytes && bytes == answers->bytes)
        return;
    answers->bytes = bytes;
    log->reading.rows = wire->rows;
    log->reading.unread = wire->overflowed && !wire->reader.read;
    wire_deliver(wire, digest_reader(&log->reading.digest));
    answer_log_add(log, number, FROM_STATEMENT);
}

void answer_log_clear(AnswerLog *log)
{
    for (size_t i = 0; i < log->count; i++) {
        for (int form = 0; form < N_FORMS; form++)
            digest_clear(&log->all[i].forms[form].digest);
    }
    digest_clear(&log->reading.digest);
    free(log->all);
    *log = (AnswerLog){0};
}
