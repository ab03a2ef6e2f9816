/*
 * Blocks that share one job. A job that counts also takes the trials of the next blocks, as far as the host has CPUs to
 * spare. A job of a suite takes those of its other rows.
 */
#pragma once

#include "harness/runner/attempt.h"

typedef struct {
    Arena *arena;
    GPtrArray *attempts; /* Attempt: the one that is being run, and then its companions */
    GArray *sides;       /* SideOrder */
    int width;           /* the first one's sides */
    size_t size;         /* for cell_can_follow() */
} Company;

/* Takes blocks from the queue to join the first. company_dismiss() puts them back. */
bool company_gather(Company *company, GError **error);

/* A block that has been measured has nothing left to do when it is taken again, but to be checked. */
void company_dismiss(const Company *company);
