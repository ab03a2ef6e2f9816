/* Finds a run of lines in a file, in time that does not grow with the number of runs that are looked for. */
#pragma once

#include "harness/source/patch/patch.h"

typedef struct Search Search;

/* The lines (Line) must outlive it. */
Search *search_new(const GArray *lines, gsize patch_lines);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* Whether a patch's line stands for a file's. It may overlook white space and dashes, and nothing else. */
typedef bool LineMatch(const Line *wanted, const Line *found);
LineMatch line_equal;

typedef struct {
    int count; /* 0, 1, or 2 for any more */
    int at[2];
} Matches;

bool search_fits(Search *search, const GArray *wanted, int at, LineMatch *match);
Matches search_find(Search *search, const GArray *wanted, LineMatch *match);

typedef struct {
    int at;
    int lines; /* that are equal there, not counting very common ones */
} Likeness;

/* Where most of the wanted lines are, and of such places the nearest to `near`. `except` is a match to skip, or -1. */
Likeness search_nearest(Search *search, const GArray *wanted, int near, int except);

/* Whether a search was given up because the file is too repetitive. If so, later answers are not valid. */
bool search_gave_up(const Search *search);

/* A hunk's lines that are not of this kind: '+' gives the old side. For the caller to free. */
GArray *hunk_side_except(const Hunk *hunk, char kind);

/* The length of the white space character at `at`, or 0. Web pages write no-break spaces. */
int line_space_at(const Line *line, int at);
