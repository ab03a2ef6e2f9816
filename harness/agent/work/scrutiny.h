/*
 * After the measurement, describes what a side's work has given. It plays two lists of actions, which have verbs of
 * their own besides those of measure/actions.h:
 *
 *     await SQL          waits for the replica. If that fails, the replica's tables count as unread.
 *     read [replica]     reads the tables that the verb `list` has found
 *     widen SQL          a query without the cut that its LIMIT makes through ties
 *     break-ties SQL SQL a query in two halves. It is run twice, with more keys for its ORDER BY between them.
 *                        For a COPY, a third word is a query that has its columns.
 *
 * Each of these runs in a transaction or a savepoint that is rolled back, and may fail. A list has a time limit that
 * grows with the trial's own length.
 */
#pragma once

#include "harness/agent/measure/side.h"

/* Call these three in this order. `seconds` have passed since the measurement began. False: the side has failed. */
bool scrutiny_read_tables(Side *side, double seconds);
bool scrutiny_break_ties(Side *side, double seconds);
void scrutiny_add_answers(Side *side);
