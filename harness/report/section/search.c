/* What a search found on each host. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define POINTS_SHOWN 12
#define COLUMNS_SHOWN 7
#define TILES_WITH_FIGURES 5

typedef struct {
    Document *document;
    const Report *report;
    const Tuning *tuning;
    int index;
    const TunedHost *host;
    const TunerHostResult *result;
} Page;

static const char *point_name(const Page *page, int point)
{
    return tuning_point_name(page->report->arena, page->tuning, point);
}

/* A mean of -0.3% and -38% says little of either. */
static const char *mean_sentence(const Page *page)
{
    const GPtrArray *cells = page->host->cells;
    const TunerGain *gains = page->result->cells;
    Arena *arena = page->report->arena;
    int ends[2] = {0, 0};

    if (list_length(cells) < 2)
        return "";
    for (int i = 0; i < list_length(cells); i++) {
        ends[0] = gains[i].over_default.change < gains[ends[0]].over_default.change ? i : ends[0];
        ends[1] = gains[i].over_default.change > gains[ends[1]].over_default.change ? i : ends[1];
    }
    return arena_printf(arena, " That is the geometric mean of %u rows, from %s for %s to %s for %s.", cells->len,
                        words_change(page->report, gains[ends[0]].over_default.change).text,
                        words_tuned_row(arena, page->host, list_at(cells, ends[0])),
                        words_change(page->report, gains[ends[1]].over_default.change).text,
                        words_tuned_row(arena, page->host, list_at(cells, ends[1])));
}

static const char *conclusion(const Page *page)
{
    const TunerHostResult *result = page->result;
    Arena *arena = page->report->arena;
    const char *winner = point_name(page, result->winner);
    const char *present = point_name(page, tuner_default_point(&page->tuning->result->grid));
    const char *keep = arena_printf(arena, "Keep the default (%s)", present);
    const char *gain = arena_printf(arena, "%s (%s)", words_change(page->report, result->gain.over_default.change).text,
                                    words_interval(page->report, result->gain.over_default));

    switch (result->outcome) {
    case TUNER_IMPROVED:
        return arena_printf(
            arena, "Use %s: in fresh runs it changes %s by %s from %s.%s%s", winner, metric_names[page->tuning->metric],
            gain, present, mean_sentence(page),
            verdict_of(page->tuning->metric, result->gain.over_master, page->tuning->margin) == STATS_SLOWER
                ? arena_printf(arena, " It %s still %s than the baseline.", metric_verb(page->tuning->metric),
                               metric_info[page->tuning->metric].worse)
                : "");
    case TUNER_DEFAULT_WON:
        return arena_printf(arena, "%s: the search found nothing better.", keep);
    case TUNER_NO_GAIN_SHOWN:
        return arena_printf(arena, "%s: the search's winner, %s, is not shown to beat it in fresh runs: %s.%s", keep,
                            winner, gain, mean_sentence(page));
    case TUNER_BREAKS_GUARD:
        return arena_printf(arena, "%s: the search's winner, %s, makes a row worse by more than the margin.", keep,
                            winner);
    case TUNER_WINNER_DROPPED:
        return arena_printf(arena, "%s: the search's winner, %s, crashed in confirmation.", keep, winner);
    case TUNER_UNFINISHED:
        return "There is no recommendation until confirmation has ended.";
    case TUNER_TOO_FEW_TRIALS:
        return "There is no recommendation: the winner or the default has fewer than two fresh runs.";
    default:
        return "There is no recommendation: the default itself failed.";
    }
}

static void add_gain(const Page *page, Part *table, const char *what, StatsInterval gain)
{
    if (isnan(gain.change))
        return;
    DOCUMENT_ROW(page->document, table, what, words_change(page->report, gain.change).text,
                 words_interval(page->report, gain),
                 verdict_word(page->tuning->metric, verdict_of(page->tuning->metric, gain, page->tuning->margin)));
}

static void add_confirmation(const Page *page)
{
    static const char *const guards[] = {[TUNER_GUARD_NOT_SHOWN] = "It is not ruled out that a row is",
                                         [TUNER_GUARD_HELD] = "No row is",
                                         [TUNER_GUARD_BROKEN] = "A row is"};
    const TunerHostResult *result = page->result;
    Arena *arena = page->report->arena;
    bool challenger = result->winner != tuner_default_point(&page->tuning->result->grid);
    const Experiment *experiment = page->host->experiment;
    const char *master = experiment ? ((Variant *)list_at(experiment->variants, 0))->name : "master";

    if (result->outcome == TUNER_UNFINISHED ||
        (!(challenger && result->blocks) && isnan(result->default_over_master.change)))
        return;
    Part *table = document_table(
        page->document,
        arena_printf(arena, "%s, %d fresh run%s a side%s", metric_info[page->tuning->metric].title, result->blocks,
                     plural(result->blocks),
                     list_length(page->host->cells) > 1 ? "; a line that names no row is the geometric mean of all"
                                                        : ""),
        "lrrl");

    DOCUMENT_ROW(page->document, table, "", page->report->ratio ? "ratio" : "change", "95% interval", "verdict");
    if (challenger)
        add_gain(page, table, "winner against default", result->gain.over_default);
    for (int i = 0; challenger && list_length(page->host->cells) > 1 && i < list_length(page->host->cells); i++) {
        const Cell *cell = list_at(page->host->cells, i);

        add_gain(page, table, arena_printf(arena, "  %s", words_tuned_row(arena, page->host, cell)),
                 result->cells[i].over_default);
    }
    if (challenger)
        add_gain(page, table, arena_printf(arena, "winner against %s", master), result->gain.over_master);
    add_gain(page, table, arena_printf(arena, "default against %s", master), result->default_over_master);
    if (result->outcome == TUNER_IMPROVED || result->outcome == TUNER_BREAKS_GUARD)
        document_add(page->document, PART_PARAGRAPH, "%s more than %g%% %s than with the default.",
                     guards[result->gain.guard], 100 * page->tuning->margin, metric_info[page->tuning->metric].worse);
}

static void add_standings(const Page *page)
{
    int counts[TUNER_DROPPED + 1] = {0}, points = tuner_points(&page->tuning->result->grid);
    GPtrArray *best = arena_list(page->report->arena);

    for (int point = 0; point < points; point++) {
        if (counts[page->result->points[point].standing]++ < POINTS_SHOWN &&
            page->result->points[point].standing == TUNER_WITHIN_MARGIN)
            g_ptr_array_add(best, (void *)point_name(page, point));
    }
    document_add(
        page->document, PART_PARAGRAPH,
        "Choices shown to be worse than the winner: %d of %d. Not measured enough to tell from it: %d. Failed: "
        "%d. The winner, or shown to be within %g%% of it: %d.",
        counts[TUNER_WORSE], points, counts[TUNER_NOT_MEASURED_ENOUGH], counts[TUNER_DROPPED],
        100 * page->tuning->margin, counts[TUNER_WITHIN_MARGIN]);
    EACH (char, name, best)
        document_add(page->document, PART_ITEM, "%s", name);
    if (counts[TUNER_WITHIN_MARGIN] > POINTS_SHOWN)
        document_add(page->document, PART_ITEM, "and %d more, which --format json lists",
                     counts[TUNER_WITHIN_MARGIN] - POINTS_SHOWN);
}

/* A recommendation is one point, and others may be as good. */
static void add_rivals(const Page *page)
{
    Arena *arena = page->report->arena;
    GPtrArray *rivals = arena_list(arena);
    int points = tuner_points(&page->tuning->result->grid);

    if (page->result->recommended == TUNER_NO_POINT)
        return;
    for (int point = 0; point < points; point++) {
        TunerStanding standing = page->result->points[point].standing;

        if (point != page->result->winner && standing != TUNER_WORSE && standing != TUNER_DROPPED)
            g_ptr_array_add(rivals, arena_printf(arena, "%s%s", point_name(page, point),
                                                 standing == TUNER_WITHIN_MARGIN ? " (within the margin)" : ""));
    }
    document_add(page->document, PART_PARAGRAPH,
                 "On %s, %d of the other %d point%s %s not shown to differ from the search's winner, %s%s",
                 page->host->name, list_length(rivals), points - 1, plural(points - 1),
                 rivals->len == 1 ? "was" : "were", point_name(page, page->result->winner), rivals->len ? ":" : ".");
    for (int i = 0; i < MIN(list_length(rivals), POINTS_SHOWN); i++)
        document_add(page->document, PART_ITEM, "%s", (char *)list_at(rivals, i));
    if (rivals->len > POINTS_SHOWN)
        document_add(page->document, PART_ITEM, "and %d more, which --format json lists",
                     list_length(rivals) - POINTS_SHOWN);
}

static const char *effect_sentence(Arena *arena, const Constant *axis, const TunerEffect *effect)
{
    if (effect->flat_first == effect->flat_last)
        return arena_printf(arena, effect->matters ? "%s matters." : "Whether %s matters is unclear.", axis->name);
    return arena_printf(
        arena, effect->matters ? "%s matters, but not between %s and %s." : "%s does not matter between %s and %s.",
        axis->name, (char *)list_at(axis->values.list, effect->flat_first),
        (char *)list_at(axis->values.list, effect->flat_last));
}

static void add_effects(const Page *page)
{
    int rows = list_length(page->host->cells);
    Part *table = document_table(
        page->document,
        arena_printf(page->report->arena, "Each constant's own effect%s%s",
                     page->tuning->axes->len > 1 ? ", averaged over the others' values" : "",
                     rows > 1 ? arena_printf(page->report->arena, "; the geometric mean of %d rows", rows) : ""),
        "lrrr");
    GPtrArray *sentences = arena_list(page->report->arena);

    DOCUMENT_ROW(page->document, table, "constant", "value", page->report->ratio ? "ratio" : "change", "95% interval");
    for (int i = 0; i < list_length(page->tuning->axes); i++) {
        const Constant *axis = list_at(page->tuning->axes, i);
        const TunerEffect *effect = &page->result->effects[i];

        for (int value = 0; value < list_length(axis->values.list); value++) {
            bool base = value == effect->base_value;

            DOCUMENT_ROW(page->document, table, value ? "" : axis->name, list_at(axis->values.list, value),
                         base ? "base" : words_change(page->report, effect->changes[value].change).text,
                         base ? "" : words_interval(page->report, effect->changes[value]));
        }
        g_ptr_array_add(sentences, (void *)effect_sentence(page->report->arena, axis, effect));
    }
    document_add(page->document, PART_PARAGRAPH, "%s", arena_take(page->report->arena, text_join(sentences, " ")));
}

/* An entry of the table is a single point only if there are two constants. Only then can it have a confirmed gain. */
const char *section_pair_entry(const Report *report, int host, int down, int row, int across, int column,
                               double *change)
{
    const TunerResult *result = report->tuning->result;
    const TunerHostResult *own = &result->hosts[host];
    const TunerGrid *grid = &result->grid;
    bool is_default = row == grid->axes[down].default_value && column == grid->axes[across].default_value;
    bool confirmed = grid->n_axes == 2 && own->outcome == TUNER_IMPROVED &&
                     tuner_value(grid, own->winner, down) == row && tuner_value(grid, own->winner, across) == column;

    *change = confirmed ? own->gain.over_default.change : tuner_pair_change(result, host, down, row, across, column);
    if (is_default && !isnan(*change))
        return report->ratio ? "1" : "0";
    return arena_printf(report->arena, confirmed || isnan(*change) ? "%s" : "(%s)", words_change(report, *change).text);
}

/* The columns from `first` on that fit a line. */
static void add_pair(const Page *page, int down, int across, int first)
{
    const Constant *rows = list_at(page->tuning->axes, down), *columns = list_at(page->tuning->axes, across);
    int width = MIN(list_length(columns->values.list) - first, COLUMNS_SHOWN);
    Arena *arena = page->report->arena;
    const char *texts[COLUMNS_SHOWN + 1] = {rows->name};
    Part *table = document_table(
        page->document,
        arena_printf(
            arena, "%s (down) and %s (across): against the default; in brackets, the search's estimates, not confirmed",
            rows->name, columns->name),
        arena_take(arena, g_strnfill((gsize)width + 1, 'r')));

    for (int i = 0; i < width; i++)
        texts[i + 1] = list_at(columns->values.list, first + i);
    document_row(page->document, table, texts);
    for (int row = 0; row < list_length(rows->values.list); row++) {
        texts[0] = list_at(rows->values.list, row);
        for (int i = 0; i < width; i++)
            texts[i + 1] = section_pair_entry(page->report, page->index, down, row, across, first + i, &(double){0});
        document_row(page->document, table, texts);
    }
}

static void add_pairs(const Page *page)
{
    const TunerGrid *grid = &page->tuning->result->grid;

    for (int down = 0; down < grid->n_axes; down++) {
        for (int across = down + 1; across < grid->n_axes; across++) {
            /* On a phone, only a narrow heat map has room for its figures. */
            if (page->report->figures && grid->axes[across].values <= TILES_WITH_FIGURES)
                continue;
            for (int first = 0; first < grid->axes[across].values; first += COLUMNS_SHOWN)
                add_pair(page, down, across, first);
        }
    }
}

static void add_host(const Page *page)
{
    const TunerHostResult *result = page->result;
    bool several = list_length(page->tuning->hosts) > 1;

    if (several)
        document_add(page->document, PART_HEADING, "%s", page->host->name);
    document_add(page->document, PART_PARAGRAPH, "%s", conclusion(page));
    document_add(page->document, PART_PARAGRAPH, "It took %d runs to search, and %d to confirm.", result->search_trials,
                 result->confirm_trials);
    if (result->winner == TUNER_NO_POINT)
        return;
    add_confirmation(page);
    add_standings(page);
    add_effects(page);
    section_tuned_rows(page->document, page->report, page->host);
    if (page->report->figures) {
        section_effect_plots(page->document, page->report, page->index);
        section_heat_maps(page->document, page->report, page->index);
    }
    add_pairs(page);
}

void section_tuning(Document *document, const Report *report)
{
    const Tuning *tuning = report->tuning;

    if (!tuning->result) {
        document_add(document, PART_PARAGRAPH, "Nothing has been measured yet.");
        return;
    }
    if (report->recommendation || list_length(tuning->hosts) > 1)
        section_architectures(document, report);
    for (int i = 0; i < list_length(tuning->hosts); i++) {
        Page page = {.document = document,
                     .report = report,
                     .tuning = tuning,
                     .index = i,
                     .host = list_at(tuning->hosts, i),
                     .result = &tuning->result->hosts[i]};

        if (report->recommendation)
            add_rivals(&page);
        else
            add_host(&page);
    }
}
