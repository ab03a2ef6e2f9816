/* All that a reader needs to repeat an experiment, and to doubt it. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/build_kind.h"
#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/matrix/node.h"
#include "harness/model/method.h"

static void add_phrase(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add_phrase(GString *text, const char *format, ...)
{
    va_list arguments;

    g_string_append(text, text->len ? ", " : "");
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

static const char *shell_words(Arena *arena, const GPtrArray *words)
{
    GPtrArray *quoted = arena_list(arena);

    EACH (char, word, words)
        g_ptr_array_add(quoted, arena_take(arena, text_shell_word(word)));
    return arena_take(arena, text_join(quoted, " "));
}

static const char *hashed_file(Arena *arena, const InputFile *file)
{
    return arena_printf(arena, "%s (sha256 %.8s)", words_file(arena, file), file->sha256);
}

static void add_machine(Document *document, const Machine *machine, GHashTable *seen)
{
    static const char *const facts[][2] = {{"arch", ""},          {"numa_nodes", "NUMA nodes "}, {"os", ""},
                                           {"kernel", "kernel "}, {"governor", "governor "},     {"turbo", "turbo "}};
    g_autoptr(GString) text = g_string_new(words_machine(document->arena, machine));

    if (facts_number(machine->facts, "memory_mb") > 0)
        add_phrase(text, "%s", format_size(facts_number(machine->facts, "memory_mb") * (1 << 20)).text);
    if (pairs_get(machine->facts, "cpu_quota_percent") || pairs_get(machine->facts, "host_memory_mb"))
        add_phrase(text, "as limited by a cgroup");
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        if (pairs_get(machine->facts, facts[i][0]))
            add_phrase(text, "%s%s", facts[i][1], pairs_get(machine->facts, facts[i][0]));
    }
    /* A pool's members are mostly alike. */
    if (g_hash_table_add(seen, g_strdup_printf("%s: %s", machine->host, text->str)))
        document_field(document, "Host", "%s: %s", machine->host, text->str);
}

/* Its options, and the level of optimisation unless they show it. */
static const char *describe_build(Arena *arena, const Experiment *experiment, const Variant *variant)
{
    const Build *made = NULL;

    EACH (Build, build, experiment->builds) {
        if (build->pg_config && ((Variant *)list_at(experiment->variants, build->variant))->spec == variant->spec)
            made = build;
    }
    const char *given = arena_take(arena, build_options_format(&variant->spec->build));
    const char *level = build_level(arena, &variant->spec->build, made);

    return strstr(given, level) ? given : arena_printf(arena, "%s, %s", given, level);
}

static void add_variant(Document *document, const Experiment *experiment, const Variant *variant)
{
    const Variant *baseline = list_at(experiment->variants, 0);
    const VariantSpec *spec = variant->spec;
    Arena *arena = document->arena;
    g_autoptr(GString) text = g_string_new(NULL);

    if (g_strcmp0(variant->commit, baseline->commit) != 0)
        add_phrase(text, "commit %.12s", variant->commit);
    EACH (InputFile, patch, spec->patches)
        add_phrase(text, "%s", hashed_file(arena, patch));
    if (spec->constants->len)
        add_phrase(text, "constants %s", arena_take(arena, pairs_format(spec->constants, " ")));
    if (spec->settings->len)
        add_phrase(text, "settings %s", arena_take(arena, pairs_format(spec->settings, " ")));
    if (!build_options_equal(&spec->build, &baseline->spec->build))
        add_phrase(text, "built with %s", describe_build(arena, experiment, variant));
    if (spec->bare)
        add_phrase(text, "without probes");
    document_field(document, "Variant", "%s: %s", spec->name, text->len ? text->str : "the source as it is");
}

static const char *describe_layouts(const Experiment *experiment)
{
    bool padded = false;

    EACH (Cell, cell, experiment->cells)
        padded |= experiment_method(experiment, cell).padded;
    return experiment->matrix->layouts ? "; linked in a new random order for each block"
           : padded                    ? "; linked anew for each run, with random gaps between the object files"
                                       : "";
}

static void add_builds(Document *document, const Experiment *experiment)
{
    const Variant *baseline = list_at(experiment->variants, 0);
    GPtrArray *compilers = arena_list(document->arena);

    EACH (Build, build, experiment->builds) {
        if (build->compiler && !g_ptr_array_find_with_equal_func(compilers, build->compiler, g_str_equal, NULL))
            g_ptr_array_add(compilers, (void *)build->compiler);
    }
    document_field(document, "Build", "%s; no optional libraries unless named; %s%s%s",
                   describe_build(document->arena, experiment, baseline),
                   compilers->len ? words_list(document->arena, compilers) : "not built", describe_layouts(experiment),
                   experiment->matrix->check ? "; make check passed in an assert build before any trial" : "");
}

/* The command of the table's last cell stands for all: the others differ in -c and -j alone. */
static void add_workload(Document *document, const Analysis *analysis, const Cell *cell)
{
    const Experiment *experiment = analysis->experiment;
    const Workload *workload = named_find(experiment->matrix->workloads, cell->workload);
    Load load = {workload, cell, (int)ceil(experiment_method(experiment, cell).duration), .seed = -1};
    Arena *arena = document->arena;
    const char *server = shell_words(arena, load_prefix(arena, workload->cpus.server, workload->numa.server));
    const char *driver = shell_words(arena, load_prefix(arena, workload->cpus.driver, workload->numa.driver));
    g_autoptr(GString) data = g_string_new(NULL);

    if (workload->initdb->len)
        add_phrase(data, "initdb %s", shell_words(arena, workload->initdb));
    if (cell->scale)
        add_phrase(data, "pgbench -i -s%d", cell->scale);
    if (workload->driver->setup_arguments)
        add_phrase(data, "%s prepare", workload->driver->name);
    if (workload->setup)
        add_phrase(data, "%s", hashed_file(arena, workload->setup));
    EACH (InputFile, script, load_scripts(arena, workload))
        add_phrase(data, "%s", hashed_file(arena, script));
    document_field(document, "Workload", "%s: %s", analysis_place(analysis, cell, false), data->str);
    document_field(document, "", "%s%spostgres with %s", server, *server ? " " : "",
                   arena_take(arena, pairs_format(experiment_settings(arena, experiment, cell, NULL), " ")));
    document_field(document, "", "%s%s%s %s", driver, *driver ? " " : "", workload->driver->name,
                   shell_words(arena, workload->driver->arguments(arena, &load)));
    if (workload->background.script)
        document_field(document, "", "beside it: pgbench %s",
                       shell_words(arena, pgbench_background_arguments(arena, &load)));
}

static const char *describe_method(Arena *arena, const Experiment *experiment, const Cell *cell)
{
    Method method = experiment_method(experiment, cell);
    const char *lengths = arena_printf(arena, "%g s of warm-up, %g s measured%s", method.warmup, method.duration,
                                       method.colocated ? ", each client on one CPU with its backend" : "");

    if (method.kind == METHOD_TURNS)
        return arena_printf(arena, "in turns of %g ms, %s", 1000 * method.turn, lengths);
    return arena_printf(arena, "one after another%s%s, %s", method.why_not ? ", since " : "",
                        method.why_not ? method.why_not : "", lengths);
}

/* Cells that were measured alike share a line. */
static void add_methods(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    Arena *arena = document->arena;
    GPtrArray *lines = arena_list(arena);
    bool turns = false;

    EACH (Cell, cell, analysis->cells) {
        if (!experiment_has_method(experiment, cell))
            continue;
        const char *text = describe_method(arena, experiment, cell), *before = pairs_get(lines, text);

        pairs_set(arena, lines, text,
                  arena_printf(arena, "%s%s%s", before ? before : "", before ? "; " : "",
                               analysis_place(analysis, cell, true)));
        turns |= experiment_method(experiment, cell).kind == METHOD_TURNS;
    }
    EACH (Pair, line, lines)
        document_field(document, line == list_at(lines, 0) ? "Method" : "", "%s%s%s", lines->len > 1 ? line->value : "",
                       lines->len > 1 ? ": " : "", line->name);
    if (turns)
        document_field(document, "",
                       "In turns all servers are up, and their loads alternate, so that all meet the same machine. "
                       "Absolute figures are lower than without turns, and there are no latency percentiles.");
}

static void add_method(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    const Matrix *matrix = experiment->matrix;
    const char *looks = experiment->looks->len > 1 ? ", and over the planned looks at which a cell may stop" : "";
    const char *lengths =
        arena_printf(document->arena, ", %.0f s of warm-up, %.0f s measured", matrix->warmup, matrix->duration);

    document_field(document, "Trials",
                   "each a fresh server on identical data (prewarm: %s)%s; the variants in a balanced random order "
                   "within each block (seed %d)",
                   node_get(matrix->document, "prewarm")->text, matrix->before_turns ? lengths : "", matrix->seed);
    if (!matrix->before_turns)
        add_methods(document, analysis);
    EACH (Cell, cell, analysis->cells) {
        int after = trial_index_look(analysis->index, cell)->plan.after;

        if (after)
            document_field(document, "", "%s was extended, and is judged without its first %d block%s",
                           analysis_place(analysis, cell, true), after, plural(after));
    }
    if (!experiment_is_tuning(experiment))
        document_field(document, "Intervals", "paired t on log ratios; 95%% for %d comparison%s at once%s; margin %g%%",
                       experiment->comparisons, plural(experiment->comparisons), looks, 100 * matrix->margin);
    document_field(document, "Run", "pgjoust %s, experiment %s, %s",
                   experiment->measured_by ? experiment->measured_by : "of an unknown version", experiment->id,
                   format_time(experiment->created_at).text);
}

void section_recipe(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    const VariantSpec *shown = NULL;

    document_add(document, PART_HEADING, "Recipe");
    document_field(document, "Source", "%s", experiment->source);
    if (experiment_is_external(experiment)) {
        document_field(document, "Intervals", "%s on log ratios; 95%% for %d comparison%s at once; margin %g%%",
                       experiment->unpaired ? "Welch's t" : "paired t", experiment->comparisons,
                       plural(experiment->comparisons), 100 * experiment->matrix->margin);
        return;
    }
    EACH (Variant, variant, experiment->variants) {
        if (variant->spec != shown && !variant->spec->part)
            add_variant(document, experiment, variant);
        shown = variant->spec;
    }
    EACH (Constant, axis, experiment->axes)
        document_field(document, "Constant", "%s: %s%s%s", axis->name,
                       axis->setting ? axis->setting : (axis->define ? axis->define : axis->literal),
                       axis->file ? " in " : "", axis->file ? axis->file : "");
    add_builds(document, experiment);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    EACH (Machine, machine, experiment->machines)
        add_machine(document, machine, seen);
    for (int i = 0, count = list_length(analysis->cells); i < count; i++) {
        if (i + 1 == count || !cells_share_table(list_at(analysis->cells, i), list_at(analysis->cells, i + 1)))
            add_workload(document, analysis, list_at(analysis->cells, i));
    }
    add_method(document, analysis);
    if (experiment_is_foreign(experiment))
        document_field(document, "", "imported from another database");
}

void section_troubles(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    guint before = document->parts->len;

    document_add(document, PART_HEADING, "Warnings");
    EACH (Build, build, experiment->builds) {
        const char *host = ((Machine *)list_at(experiment->machines, build->machine))->host;

        if (!build->error || experiment_build(experiment, host, build->variant) != build)
            continue;
        document_add(document, PART_ITEM, "A build failed on %s:", host);
        document_add(document, PART_QUOTE, "%s", build->error);
    }
    EACH (Failure, failure, analysis->failures) {
        document_add(document, PART_ITEM, "%d trial%s of %s in %s ended as \"%s\", and %s in no figure.",
                     failure->count, plural(failure->count), failure->variant->name,
                     analysis_place(analysis, failure->cell, true), trial_status_names[failure->status],
                     failure->count == 1 ? "is" : "are");
        if (failure->error && *failure->error)
            document_add(document, PART_QUOTE, "%s", failure->error);
    }
    EACH (Warning, warning, analysis->warnings)
        document_add(document, PART_ITEM, "%s%s%s", warning->text, warning->remedy ? " Remedy: " : "",
                     warning->remedy ? warning->remedy : "");
    if (document->parts->len == before + 1)
        g_ptr_array_set_size(document->parts, (int)before);
}
