/* How a report words its figures. Returned text lives in the arena. */
#pragma once

#include "harness/base/units.h"
#include "harness/model/change.h"
#include "harness/report/report.h"

/* A measured value, with the digits that matter; "-" for NAN. */
Label words_value(double value);

/* About three digits, with M or G for millions or billions; "-" for NAN. */
Label words_amount(double value);
Label words_count(gint64 count);

/* A size with no sign, such as 5.8%. */
Label words_percent(double fraction);

/* A bound on a loss, rounded up, so that it never claims more than was shown. */
Label words_bound(double fraction);

/* In percent or as a ratio, as the report asks; "-" if unknown. */
Label words_change(const Report *report, double change);
const char *words_interval(const Report *report, StatsInterval interval);

/* "Xeon 8358, 2 sockets, 128 threads" */
const char *words_machine(Arena *arena, const Machine *machine);

/* "a", "a and b", "a, b and c" */
const char *words_list(Arena *arena, const GPtrArray *texts);

/* The file's name, without its folder. */
const char *words_file(Arena *arena, const InputFile *file);

/* A variant's name if that fits a column of numbers, and otherwise the fallback. */
const char *words_column(const Variant *variant, const char *fallback);

/* "the patch" for the variant that `compare` makes, and otherwise its name. */
const char *words_subject(const Variant *variant);

/* How many times as fast or as slow a row's variant is, if that is 2 or more; otherwise 0. */
double words_factor(const Comparison *row);

/* "15.2 times as fast", "4.5% less time" or "7.3% lower tps" */
const char *words_size(Arena *arena, const Comparison *row);

/* What tells a cell from the experiment's others, such as "length=16" or "tpcb, 8 clients". Empty if it is alone. */
const char *words_row(const Analysis *analysis, const Cell *cell);

/* The same for a row of a search. */
const char *words_tuned_row(Arena *arena, const TunedHost *host, const Cell *cell);

/* Sets four texts: the baseline's mean, the variant's, the change and its interval, which may be "exact". */
void words_figures(const Report *report, const Comparison *row, const char **texts);
