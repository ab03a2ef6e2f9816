/* A host's noise, and what follows from it. */
#include "harness/report/section/sections.h"

#include <math.h>

#include "harness/analysis/calibration.h"
#include "stats/power.h"

static void add_conclusion(Document *document, const Analysis *analysis, const GPtrArray *noises)
{
    const CellNoise *worst = NULL;

    EACH (CellNoise, noise, noises)
        worst = worst && worst->noise >= noise->noise ? worst : noise;
    if (!worst) {
        document_add(document, PART_PARAGRAPH, "No cell has two whole blocks, so the noise is unknown.");
        return;
    }
    document_add(document, PART_PARAGRAPH,
                 "In %s%s, %s varies by %s from trial to trial: %d blocks can show a change of %s, and trials of %g s "
                 "get there soonest.",
                 analysis_place(analysis, worst->cell, true), noises->len > 1 ? ", the noisiest cell" : "",
                 metric_names[analysis->metric], words_percent(worst->noise).text, worst->blocks,
                 words_percent(worst->change).text, worst->soonest->seconds);
}

static void add_cell(Document *document, const Analysis *analysis, const CellNoise *noise)
{
    static const int counts[] = {6, 10, 20, 40};
    Arena *arena = document->arena;
    GPtrArray *changes = arena_list(arena);

    document_add(document, PART_HEADING, "%s", analysis_place(analysis, noise->cell, true));
    document_field(document, "Noise", "%s (95%% interval %s .. %s), from %d blocks", words_percent(noise->noise).text,
                   words_percent(noise->noise_low).text, words_percent(noise->noise_high).text, noise->blocks);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        g_ptr_array_add(changes,
                        arena_printf(arena, "%s in %d",
                                     words_percent(stats_smallest_change(noise->noise, counts[i], CONFIDENCE)).text,
                                     counts[i]));
    document_field(document, "Can show", "%s blocks", words_list(arena, changes));
    document_field(document, "Overhead", "%.1f s a trial, besides the warm-up", noise->overhead);

    Part *table = document_table(
        document, arena_printf(arena, "To show a change of %s", words_percent(noise->change).text), "rrrrl");

    DOCUMENT_ROW(document, table, "duration", "noise", "blocks", "time", "");
    EACH (TrialLength, length, noise->lengths)
        DOCUMENT_ROW(document, table, arena_printf(arena, "%g s", length->seconds), words_percent(length->noise).text,
                     length->blocks ? words_count(length->blocks).text : "-",
                     length->blocks ? format_duration(length->time).text : "-",
                     length == noise->soonest ? "soonest" : "");
}

static void add_doubts(Document *document, const Analysis *analysis, const GPtrArray *noises)
{
    bool longest = false;

    EACH (CellNoise, noise, noises)
        longest |= noise->soonest == list_last(noise->lengths);
    document_add(document, PART_HEADING, "Notes");
    document_add(
        document, PART_ITEM,
        "Such a change gets its verdict four times in five, in a table of one comparison. All these figures are "
        "as uncertain as the noise.");
    document_add(document, PART_ITEM, "A short trial may miss what takes time, such as a checkpoint.");
    if (longest)
        document_add(document, PART_ITEM, "Longer trials may be sooner still. Try a larger --duration.");
    EACH (Comparison, comparison, analysis->comparisons) {
        if (comparison->verdict == STATS_FASTER || comparison->verdict == STATS_SLOWER)
            document_add(document, PART_ITEM,
                         "In %s, the same build came out %s than itself. One calibration in twenty has that by "
                         "chance. If it recurs, trust no verdict from this host.",
                         analysis_place(analysis, comparison->cell, true),
                         verdict_word(comparison->metric, comparison->verdict));
    }
}

static void add_rows(Document *document, const GPtrArray *noises)
{
    Part *table = document_table(document, NULL, "llrrrrrrrrrl");
    Arena *arena = document->arena;

    DOCUMENT_ROW(document, table, "host", "workload", "clients", "n", "duration", "noise_pct", "noise_low_pct",
                 "noise_high_pct", "change_pct", "blocks_needed", "seconds_needed", "soonest");
    EACH (CellNoise, noise, noises) {
        EACH (TrialLength, length, noise->lengths) {
            bool whole = length == list_last(noise->lengths);
            const double numbers[] = {noise->cell->clients,
                                      noise->blocks,
                                      length->seconds,
                                      100 * length->noise,
                                      whole ? 100 * noise->noise_low : NAN,
                                      whole ? 100 * noise->noise_high : NAN,
                                      100 * noise->change,
                                      length->blocks ? (double)length->blocks : NAN,
                                      length->blocks ? length->time : NAN};
            const char *row[G_N_ELEMENTS(numbers) + 3] = {noise->cell->host, noise->cell->workload};

            for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
                row[2 + i] = isnan(numbers[i]) ? "" : arena_printf(arena, "%.6g", numbers[i]);
            row[G_N_ELEMENTS(row) - 1] = length == noise->soonest ? "yes" : "no";
            document_row(document, table, row);
        }
    }
}

Document *report_calibration(const Report *report, bool rows)
{
    const Analysis *analysis = list_at(report->analyses, 0);
    const GPtrArray *noises = calibration_noises(analysis, report->progress);
    Document *document = document_new(report->arena);

    if (rows) {
        add_rows(document, noises);
        return document;
    }
    document->title = analysis->experiment->matrix->name;
    add_conclusion(document, analysis, noises);
    EACH (CellNoise, noise, noises)
        add_cell(document, analysis, noise);
    add_doubts(document, analysis, noises);
    section_recipe(document, report, analysis);
    section_troubles(document, analysis);
    return document;
}
