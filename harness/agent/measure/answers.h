/*
 * What a side's statements and programs have returned. Of each, two results are kept: the first, and the last one that
 * differed from it. So a variant that is wrong in any one execution is seen to be.
 */
#pragma once

#include "harness/agent/measure/digest.h"

typedef struct {
    RowDigest digest;
    long long rows;
    bool unread; /* only `rows` is known */
} Answer;

/* Of one statement or program. */
typedef struct {
    AnswerSource source;
    Answer forms[N_FORMS];
    bool has[N_FORMS];
    int deviation;  /* how gravely the form `later` differs from the first */
    uint64_t bytes; /* a hash of the messages of its last execution */
} Answers;

/* Start from {0}. */
typedef struct {
    Answers *all; /* by the actions' `answer`, from 1 */
    size_t count;
    Answer reading; /* the result that is coming in */
    bool missed;    /* a result has been left unread since this was last cleared */
} AnswerLog;

Answers *answer_log_at(AnswerLog *log, long long number);

/* Takes `reading` as the result of one more execution, and empties it. */
void answer_log_add(AnswerLog *log, long long number, AnswerSource source);

/* The same for a statement that has ended on the wire. Messages that the last execution had too are not read again. */
void answer_log_add_statement(AnswerLog *log, long long number, Wire *wire);

void answer_log_clear(AnswerLog *log);
