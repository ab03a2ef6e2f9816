/* Internal: the parts of a report, in their order. One that has nothing to say adds nothing. */
#pragma once

#include "harness/report/report.h"
#include "harness/report/section/words.h"

void section_conclusion(Document *document, const Report *report);
void section_wrong_answers(Document *document, const Analysis *analysis);
void section_uncompiled(Document *document, const Analysis *analysis);
void section_libraries(Document *document, const Experiment *experiment);
void section_unreached(Document *document, const Analysis *analysis);
void section_making(Document *document, const Analysis *analysis);
void section_timed(Document *document, const Analysis *analysis);
void section_searched(Document *document, const Analysis *analysis);
void section_cases(Document *document, const Analysis *analysis);
void section_reach(Document *document, const Analysis *analysis);
void section_gaps(Document *document, const Report *report);
void section_tuning(Document *document, const Report *report);
void section_tuned_rows(Document *document, const Report *report, const TunedHost *host);
void section_architectures(Document *document, const Report *report);
void section_tables(Document *document, const Report *report, const Analysis *analysis);
void section_answers(Document *document, const Report *report, const Analysis *analysis);
void section_ablation(Document *document, const Report *report, const Analysis *analysis);
void section_counts(Document *document, const Analysis *analysis);
void section_stalls(Document *document, const Analysis *analysis);
void section_metrics(Document *document, const Report *report, const Analysis *analysis);
void section_waits(Document *document, const Report *report, const Analysis *analysis);
void section_why(Document *document, const Report *report, const Analysis *analysis);
void section_statement_waits(Document *document, const Analysis *analysis, const Comparison *row);
void section_profiles(Document *document, const Analysis *analysis, const Comparison *only); /* or NULL for all rows */
void section_recipe(Document *document, const Report *report, const Analysis *analysis);
void section_repeat(Document *document, const Analysis *analysis);
void section_troubles(Document *document, const Analysis *analysis);

/* Plots. A host is an index into the tuning's. */
void section_client_plots(Document *document, const Report *report, const Analysis *analysis);
void section_trial_plots(Document *document, const Report *report, const Analysis *analysis);
void section_effect_plots(Document *document, const Report *report, int host);
void section_heat_maps(Document *document, const Report *report, int host);

/* The text of an entry in the table or heat map for two constants, and in `change` its value. */
const char *section_pair_entry(const Report *report, int host, int down, int row, int across, int column,
                               double *change);
