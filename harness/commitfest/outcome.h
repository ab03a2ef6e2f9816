/* What a sweep can say of an entry. docs/commitfest.md explains each. */
#pragma once

/* In the dashboard's order. Those up to OUTCOME_SLOWER are regressions. */
typedef enum {
    OUTCOME_WRONG,
    OUTCOME_CRASHES,
    OUTCOME_HANGS,
    OUTCOME_FAILS,
    OUTCOME_SLOWER,
    OUTCOME_FASTER,
    OUTCOME_UNCLEAR,
    OUTCOME_SAME,
    OUTCOME_UNBUILT,
    OUTCOME_UNCOMPILED,
    OUTCOME_UNREACHED,
    OUTCOME_CONFLICTS,
    OUTCOME_NO_CODE,
    OUTCOME_WAITING,
} Outcome;

/* For text_index(). */
extern const char *const outcome_names[];
