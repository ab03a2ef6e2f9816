/* One report model under every command and format. */
#pragma once

#include "harness/analysis/analysis.h"
#include "harness/analysis/tuning.h"
#include "harness/base/notify.h"
#include "harness/report/document/document.h"

typedef struct {
    Arena *arena;
    GPtrArray *analyses;         /* Analysis; empty for a replay */
    const Tuning *tuning;        /* NULL for a comparison */
    bool recommendation;         /* of a tuning: only the values for each architecture */
    bool portable;               /* a header has one set of values for all */
    bool details;                /* every metric and wait event */
    bool ratio;                  /* 1.23, and not +23% */
    bool figures;                /* the document has plots */
    GHashTable *progress;        /* from a Trial to its ProgressPoints, for plots; may be NULL */
    const char *repo;            /* where a search's source is now, if it has moved; for a patch of its constants */
    const Comparison *explained; /* the row whose causes JSON has, in place of the one that changed most */
    const Notifier *notifier;
} Report;

/* Adds the analyses of experiments that are all comparisons or all searches. A NULL metric is each one's own. */
bool report_analyse(Report *report, const GPtrArray *experiments, const char *metric, GError **error);

/* ERROR_FAILED if a comparison has no result, or a search has no recommendation. */
bool report_check_measured(const Report *report, GError **error);

/* Whether it is of a single experiment, of the kind "calibrate". */
bool report_is_calibration(const Report *report);

Document *report_document(const Report *report);

/* All that is known of why a row of its one analysis changed. */
Document *report_explanation(const Report *report, const Comparison *row);

/* Of one experiment of the kind "calibrate", with its progress. `rows`: one table of figures, for programs. */
Document *report_calibration(const Report *report, bool rows);

char *report_html(const Report *report);
char *report_csv(const Report *report);
char *report_json(const Report *report);

/*
 * Why --fail-on-regression fails, as clauses (char) in the arena; empty if it passes. It fails for a "slower" cell
 * whose change is beyond the margin, for a different result, for a Gap, and for a search without a recommendation.
 */
GPtrArray *report_objections(const Report *report);
