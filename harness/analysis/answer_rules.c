#include "harness/analysis/answer_rules.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

/* The first execution's result, or the last that differed from it. NULL for a table that was not listed. */
static const AnswerResult *result_of(const AnswerSample *sample, bool later)
{
    return later && sample->forms[FORM_LATER] ? sample->forms[FORM_LATER] : sample->forms[FORM_FIRST];
}

/* Only one trial of a variant runs a query in its other forms. */
static const AnswerResult *form_of(const GPtrArray *samples, AnswerForm form)
{
    EACH (AnswerSample, sample, samples) {
        if (sample->forms[form])
            return sample->forms[form];
    }
    return NULL;
}

/* The errors of many floats have both signs, and most are far smaller than the slack. */
static bool is_close(long long a, long long b, long long floats)
{
    double gap = (double)(long long)((unsigned long long)a - (unsigned long long)b);

    return fabs(gap) <= (double)PROTOCOL_FLOAT_SLACK * (1 + sqrt((double)floats) / 4);
}

static AnswerFinding finding_of(DifferenceKind kind, const AnswerResult *ours, const AnswerResult *theirs)
{
    return (AnswerFinding){.kind = kind, .ours = ours, .theirs = theirs};
}

static AnswerFinding untold(const char *note)
{
    return (AnswerFinding){.kind = NOT_COMPARABLE, .note = note};
}

/* The two sides differ, but a plan or a tie may be the cause. */
static AnswerFinding doubted(const char *note)
{
    return (AnswerFinding){.kind = NOT_COMPARABLE, .note = note, .seen_to_differ = true};
}

/* For a table that only one side has changed, and that the other has not read. */
static AnswerFinding compare_with_unread(const AnswerResult *a, const AnswerResult *b)
{
    if (!a->resized && !b->resized)
        return doubted("only one variant writes to it, and it is too large to read");
    return finding_of(DIFFERENT_ROWS, a->unchanged ? NULL : a, b->unchanged ? NULL : b);
}

/* Two results as sets of rows. A sum that should be zero has no digits to agree in. */
static AnswerFinding compare_rows(const AnswerResult *a, const AnswerResult *b)
{
    if ((!a || a->unchanged) && (!b || b->unchanged))
        return finding_of(DIFFERENT_IN_NOTHING, a, b);
    if (!a || !b)
        return finding_of(DIFFERENT_ROWS, a, b);
    if ((a->unchanged && a->unread) || (b->unchanged && b->unread))
        return compare_with_unread(a, b);
    if (a->unread || b->unread || a->partial != b->partial)
        return a->source == FROM_STATEMENT && a->rows != b->rows ? finding_of(DIFFERENT_ROWS, a, b)
                                                                 : untold("it could not be read");
    if (g_strcmp0(a->types, b->types) != 0)
        return finding_of(DIFFERENT_TYPES, a, b);
    if (a->rows != b->rows || a->set != b->set || !is_close(a->float_coarse, b->float_coarse, a->floats))
        return a->binary && b->binary ? untold("it is not text") : finding_of(DIFFERENT_ROWS, a, b);
    if (!is_close(a->float_set, b->float_set, a->floats))
        return untold("floats near zero differ");
    return finding_of(a->float_digits == b->float_digits ? DIFFERENT_IN_NOTHING : DIFFERENT_DIGITS, a, b);
}

static bool same_rows(const AnswerResult *a, const AnswerResult *b)
{
    return compare_rows(a, b).kind <= DIFFERENT_DIGITS;
}

static bool same_order(const AnswerResult *a, const AnswerResult *b)
{
    return a->order == b->order && is_close(a->float_order, b->float_order, a->floats);
}

/* Whether the floats agree, row for row, in all but their last digits. Those may have decided between near ties. */
static bool has_near_ties(const AnswerResult *a, const AnswerResult *b)
{
    return a->floats > 0 && a->rows == b->rows && a->float_digits != b->float_digits &&
           is_close(a->float_order, b->float_order, a->floats);
}

/* For a query that has a LIMIT, an OFFSET or a DISTINCT ON, and has returned other rows. */
static AnswerFinding judge_cut(const AnswerSubject *subject, AnswerFinding rows)
{
    bool inner = subject->shape.inner_cut, picks = subject->shape.picks;
    AnswerForm settled = picks ? FORM_ASCENDING : FORM_WIDENED;
    const AnswerResult *ours = form_of(subject->ours, settled), *theirs = form_of(subject->theirs, settled);

    if (!inner && rows.ours->rows != rows.theirs->rows)
        return rows;
    if (!ours || (subject->shape.ordered && has_near_ties(rows.ours, rows.theirs) &&
                  rows.ours->set != rows.theirs->set && !subject->same_plans))
        return doubted(TIES_UNTOLD);
    bool no_ties = same_rows(ours, rows.ours) && (!picks || same_rows(ours, form_of(subject->ours, FORM_DESCENDING)));

    if (no_ties && !inner)
        return rows;
    if (!theirs)
        return doubted(TIES_UNTOLD);
    if (!same_rows(ours, theirs))
        return compare_rows(ours, theirs);
    return no_ties ? doubted(TIES_UNTOLD) : finding_of(DIFFERENT_TIES, NULL, NULL);
}

static bool is_ever_misplaced(const GPtrArray *samples)
{
    EACH (AnswerSample, sample, samples) {
        if (result_of(sample, false)->misplaced || result_of(sample, true)->misplaced)
            return true;
    }
    return false;
}

/* For a query that has an ORDER BY, and has returned its rows in another order. */
static AnswerFinding judge_order(const AnswerSubject *subject, const AnswerResult *ours, const AnswerResult *theirs)
{
    const AnswerResult *up = form_of(subject->ours, FORM_ASCENDING), *down = form_of(subject->ours, FORM_DESCENDING);
    const AnswerResult *their_up = form_of(subject->theirs, FORM_ASCENDING);
    AnswerFinding wrong = finding_of(same_rows(ours, theirs) ? DIFFERENT_ORDER : DIFFERENT_ROWS, ours, theirs);
    const SqlShape *shape = &subject->shape;

    if (has_near_ties(ours, theirs))
        return finding_of(DIFFERENT_DIGITS, NULL, NULL);
    if (subject->random || subject->doubt.rows)
        return doubted(subject->doubt.why);
    if (!up || !down)
        return doubted(TIES_UNTOLD);
    if (their_up && !same_order(up, their_up) && !has_near_ties(up, their_up) &&
        (!shape->inner_cut || same_rows(up, their_up)))
        return wrong;
    /* The other forms are run after all the work, and so may have met other data. */
    if (up->rows != ours->rows || (!shape->cut && !shape->picks && !same_rows(up, ours)))
        return doubted(TIES_UNTOLD);
    if (same_order(up, down) && same_order(up, ours) && !(shape->offset && ours->rows == 1))
        return wrong;
    if (theirs->misplaced && !shape->offset && !is_ever_misplaced(subject->ours))
        return wrong;
    return finding_of(DIFFERENT_TIES, NULL, NULL);
}

/* Whether all trials agree with the first. With one trial, only its own later executions can show that it repeats. */
static bool repeats(const GPtrArray *samples, bool later, bool (*agree)(const AnswerResult *, const AnswerResult *))
{
    const AnswerSample *first = list_at(samples, 0);

    EACH (AnswerSample, sample, samples) {
        if (sample != first && !agree(result_of(first, later), result_of(sample, later)))
            return false;
    }
    return samples->len > 1 || first->steady;
}

/* A result's count of rows and its columns' digests, as words. For the caller to free. */
static GStrv parts_of(const AnswerResult *result)
{
    g_autofree char *text = g_strdup_printf("%lld %s", result->rows, or_empty(result->columns));

    return g_strsplit(g_strchomp(text), " ", -1);
}

/* The parts in which all trials agree. The others are empty. NULL if that cannot be told. */
static GStrv steady_parts(const GPtrArray *samples, bool later)
{
    g_auto(GStrv) steady = NULL;

    EACH (AnswerSample, sample, samples) {
        const AnswerResult *result = result_of(sample, later);

        if (samples->len < 2 || !result || result->unread)
            return NULL;
        g_auto(GStrv) parts = parts_of(result);

        if (!steady)
            steady = g_strdupv(parts);
        for (guint i = 0; steady[i]; i++) {
            if (i >= g_strv_length(parts) || strcmp(steady[i], parts[i]) != 0)
                *steady[i] = '\0';
        }
    }
    return g_steal_pointer(&steady);
}

/*
 * Whether the count of rows or a column differs that never varies by itself, and that is not among the `doubtful`. It
 * must differ in `rows` too, which for a query with a cut are those that no tie decides.
 */
static bool differs_in_steady_part(const AnswerSubject *subject, AnswerFinding rows, bool later, guint32 doubtful)
{
    if (subject->lumped || !rows.ours || !rows.theirs)
        return false;
    g_auto(GStrv) ours = steady_parts(subject->ours, later), theirs = steady_parts(subject->theirs, later);
    g_auto(GStrv) our_rows = parts_of(rows.ours), their_rows = parts_of(rows.theirs);

    for (int i = 0; ours && theirs && ours[i] && theirs[i] && our_rows[i] && their_rows[i]; i++) {
        bool counts = i == 0 ? !subject->doubt.rows : !(doubtful >> (i - 1) % 32 & 1);

        if (counts && *ours[i] && *theirs[i] && strcmp(ours[i], theirs[i]) != 0 &&
            strcmp(our_rows[i], their_rows[i]) != 0)
            return true;
    }
    return false;
}

static bool both_or_neither(const AnswerResult *a, const AnswerResult *b)
{
    return !a == !b;
}

/* Whether only the pairing of values differs, as when a sequence has numbered rows that arrived in another order. */
static bool is_renumbered(const AnswerSubject *subject, const AnswerResult *a, const AnswerResult *b)
{
    return a->numbered && !subject->same_plans && g_strcmp0(a->columns, b->columns) == 0 &&
           (a->set != b->set || a->float_digits == b->float_digits);
}

/* Lets a finding of other rows stand only if nothing else can explain it. */
static AnswerFinding confirm(const AnswerSubject *subject, const AnswerSample *sample, AnswerFinding rows, bool later)
{
    const AnswerSample *model = list_at(subject->ours, 0);
    bool both = rows.ours && rows.theirs;

    if (subject->data_differs)
        return untold(NULL);
    bool both_wrote = both && !rows.ours->unchanged && !rows.theirs->unchanged;

    /* A table may get its name from a variant's variable, or a new name in each trial. */
    if (!both_wrote && model->tables == sample->tables &&
        (subject->own_table || !repeats(subject->theirs, later, both_or_neither)))
        return untold("the variants change different tables");
    if (both_wrote && rows.ours->table && model->executions != sample->executions)
        return untold("the executions were not as many");
    if (both && subject->doubt.why && (subject->doubt.rows || rows.ours->rows == rows.theirs->rows))
        return differs_in_steady_part(subject, rows, later, subject->doubt.columns) ? rows
                                                                                    : doubted(subject->doubt.why);
    if (both && is_renumbered(subject, rows.ours, rows.theirs))
        return doubted("a sequence numbers its rows");
    return repeats(subject->ours, later, same_rows) || differs_in_steady_part(subject, rows, later, 0) ? rows
                                                                                                       : untold(NULL);
}

/* Whether the baseline agrees with itself in what sets these two results apart. */
static bool is_lasting(const AnswerSubject *subject, const AnswerResult *ours, const AnswerResult *theirs, bool later)
{
    return repeats(subject->ours, later, same_rows(ours, theirs) ? same_order : same_rows) ||
           differs_in_steady_part(subject, finding_of(DIFFERENT_ROWS, ours, theirs), later, 0);
}

static AnswerFinding judge_moment(const AnswerSubject *subject, const AnswerSample *sample, bool later)
{
    const AnswerResult *ours = result_of(list_at(subject->ours, 0), later), *theirs = result_of(sample, later);
    AnswerFinding finding = compare_rows(ours, theirs);
    const SqlShape *shape = &subject->shape;

    if (finding.kind == DIFFERENT_ROWS && (shape->cut || shape->inner_cut || shape->picks))
        finding = judge_cut(subject, finding);
    bool has_order = shape->ordered && finding.kind <= (shape->inner_cut ? DIFFERENT_DIGITS : DIFFERENT_TIES);

    if (has_order && !same_order(ours, theirs) && !subject->lumped) {
        finding = judge_order(subject, ours, theirs);
    } else if (has_order && !same_order(ours, theirs) && repeats(subject->ours, false, same_order)) {
        finding = finding_of(DIFFERENT_ORDER, ours, theirs);
        finding.note = "which is right only if the ORDER BY has ties";
    }
    if (finding.kind == DIFFERENT_ROWS)
        finding = confirm(subject, sample, finding, later);
    if (finding.seen_to_differ && !is_lasting(subject, ours, theirs, later))
        finding = untold(NULL);
    finding.later = later;
    return finding;
}

/* Whether the baseline's own rows change from one execution to the next. */
static bool moves_on(const AnswerSubject *subject)
{
    EACH (AnswerSample, sample, subject->ours) {
        if (sample->forms[FORM_LATER] && !same_rows(sample->forms[FORM_FIRST], sample->forms[FORM_LATER]))
            return true;
    }
    return false;
}

static bool is_as_far(const AnswerSubject *subject, const AnswerSample *theirs)
{
    EACH (AnswerSample, sample, subject->ours) {
        if (sample->executions != theirs->executions)
            return false;
    }
    return true;
}

/* A replica must hold what its primary does, if the baseline's always does. That needs no rows that repeat. */
static AnswerFinding judge_replica(const AnswerSubject *subject, const AnswerSample *theirs)
{
    AnswerFinding finding = compare_rows(theirs->on_primary, theirs->forms[FORM_FIRST]);

    if (!theirs->on_primary)
        return (AnswerFinding){0};
    EACH (AnswerSample, sample, subject->ours) {
        if (!sample->on_primary || !same_rows(sample->on_primary, sample->forms[FORM_FIRST]))
            return (AnswerFinding){0};
    }
    finding.against_primary = true;
    return finding.kind == DIFFERENT_ROWS ? finding : (AnswerFinding){0};
}

bool answer_is_graver(const AnswerFinding *a, const AnswerFinding *b)
{
    return a->kind != b->kind ? a->kind > b->kind : a->seen_to_differ && !b->seen_to_differ;
}

AnswerFinding answer_judge(const AnswerSubject *subject, const AnswerSample *sample)
{
    AnswerFinding first = judge_moment(subject, sample, false), other = {0};
    bool moves = moves_on(subject);

    if (subject->source == FROM_REPLICA)
        other = judge_replica(subject, sample);
    else if (!moves || is_as_far(subject, sample))
        other = judge_moment(subject, sample, true);
    /* Where the baseline's later results vary, the first one stands for them. */
    if (other.kind == NOT_COMPARABLE && (moves || subject->random))
        return first;
    return answer_is_graver(&other, &first) ? other : first;
}
