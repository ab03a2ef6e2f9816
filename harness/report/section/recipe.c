/* What was measured, on what, and how. --details and the HTML page say more. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/build_kind.h"
#include "harness/analysis/settings.h"
#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/load/replica.h"
#include "harness/model/method.h"
#include "harness/model/provenance.h"

#define SCRIPT_LINES_SHOWN 12
#define LIBRARY_SQL_SHOWN 4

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

static void add_machine(Document *document, const Experiment *experiment, const Machine *machine, GHashTable *seen)
{
    static const char *const facts[][2] = {
        {"arch", ""}, {"kernel", "kernel "}, {"governor", "governor "}, {"turbo", "turbo "}};
    const Host *host = named_find(experiment->matrix->hosts, machine->host);
    g_autoptr(GString) text = g_string_new(words_machine(document->arena, machine));

    if (facts_number(machine->facts, "numa_nodes") > 1)
        add_phrase(text, "%s NUMA nodes", machine_fact(machine, "numa_nodes"));
    if (facts_number(machine->facts, "memory_mb") > 0)
        add_phrase(text, "%s", format_size(facts_number(machine->facts, "memory_mb") * (1 << 20)).text);
    if (pairs_get(machine->facts, "cpu_quota_percent") || pairs_get(machine->facts, "host_memory_mb"))
        add_phrase(text, "as limited by a cgroup");
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *system = strcmp(facts[i][0], "kernel") == 0 ? pairs_get(machine->facts, "os") : NULL;

        if (pairs_get(machine->facts, facts[i][0]))
            add_phrase(text, "%s%s%s", system ? system : facts[i][1], system ? " " : "",
                       pairs_get(machine->facts, facts[i][0]));
    }
    if (host && host->drivers->len)
        add_phrase(text, "with pgbench on another machine");
    /* A pool's members are mostly alike. */
    if (g_hash_table_add(seen, g_strdup_printf("%s: %s", machine->host, text->str)))
        document_field(document, "Host", "%s%s%s", experiment->matrix->hosts->len > 1 ? machine->host : "",
                       experiment->matrix->hosts->len > 1 ? ": " : "", text->str);
}

static const Build *build_of(const Experiment *experiment, const Variant *variant)
{
    const Build *made = NULL;

    EACH (Build, build, experiment->builds) {
        if (build->pg_config && ((Variant *)list_at(experiment->variants, build->variant))->spec == variant->spec)
            made = build;
    }
    return made;
}

/* Its options, and the level of optimisation unless they show it. */
static const char *describe_build(Arena *arena, const Experiment *experiment, const Variant *variant)
{
    const char *given = arena_take(arena, build_options_format(&variant->spec->build));
    const char *level = build_level(arena, &variant->spec->build, build_of(experiment, variant));

    return strstr(given, level) ? given : arena_printf(arena, "%s, %s", given, level);
}

static const char *describe_prefix(Arena *arena, const Experiment *experiment, const Variant *variant)
{
    const Build *build = build_of(experiment, variant);
    const char *version = build ? strstr(build->pg_config, "VERSION = ") : NULL;

    version = version ? version + strlen("VERSION = ") : "the build";
    return arena_printf(arena, "%.*s in %s", (int)strcspn(version, "\n"), version, variant->spec->installed);
}

/* The baseline gets a line only if it is more than the base. */
static void add_variant(Document *document, const Experiment *experiment, const Variant *variant)
{
    const Variant *baseline = list_at(experiment->variants, 0);
    const VariantSpec *spec = variant->spec;
    Arena *arena = document->arena;
    const Provenance *provenance = provenance_find(experiment, spec);
    g_autoptr(GString) text = g_string_new(provenance ? provenance_describe(arena, provenance) : NULL);

    if (spec->installed && variant != baseline && g_strcmp0(spec->installed, baseline->spec->installed) != 0)
        add_phrase(text, "%s", describe_prefix(arena, experiment, variant));
    else if (!provenance && variant->commit && g_strcmp0(variant->commit, baseline->commit) != 0)
        add_phrase(text, "commit %.12s", variant->commit);
    for (int i = provenance && provenance->patched; i < list_length(spec->patches); i++)
        add_phrase(text, "%s", hashed_file(arena, list_at(spec->patches, i)));
    EACH (InputFile, extension, spec->extensions == experiment->matrix->extensions ? NULL : spec->extensions)
        add_phrase(text, "extension %s", hashed_file(arena, extension));
    for (const GPtrArray *const *pairs =
             (const GPtrArray *const[]){spec->constants, spec->settings, spec->variables, NULL};
         *pairs; pairs++) {
        if ((*pairs)->len)
            add_phrase(text, "with %s", arena_take(arena, pairs_format(*pairs, " ")));
    }
    if (!spec->installed && (baseline->spec->installed || !build_options_equal(&spec->build, &baseline->spec->build)))
        add_phrase(text, "built with %s", describe_build(arena, experiment, variant));
    if (spec->bare)
        add_phrase(text, "without probes");
    if (text->len || variant != baseline)
        document_field(document, strcmp(words_subject(variant), variant->name) != 0 ? "Patch" : spec->name, "%s",
                       text->len ? text->str : "the base as it is");
}

static void add_base(Document *document, const Experiment *experiment)
{
    const Variant *baseline = list_at(experiment->variants, 0);
    Arena *arena = document->arena;
    GPtrArray *compilers = arena_list(arena);
    g_autoptr(GString) text = g_string_new(variant_has_tree(baseline->spec) ? experiment->source : NULL);

    if (baseline->spec->is_extension)
        g_string_append_printf(text, " of the extension %s, on ",
                               arena_take(arena, g_path_get_basename(experiment->matrix->source.repo)));
    if (baseline->spec->installed)
        g_string_append(text, describe_prefix(arena, experiment, baseline));
    EACH (Build, build, experiment->builds) {
        if (build->compiler)
            list_add_once(compilers, build->compiler);
    }
    EACH (InputFile, extension, experiment->matrix->extensions)
        add_phrase(text, "extension %s", hashed_file(arena, extension));
    document_field(document, "Base", "%s", text->str);
    if (baseline->spec->installed && compilers->len)
        document_field(document, "Build", "PGXS, %s", words_list(arena, compilers));
    if (!baseline->spec->installed)
        document_field(document, "Build", "%s, %s%s", describe_build(arena, experiment, baseline),
                       compilers->len ? words_list(arena, compilers) : "not built",
                       experiment->matrix->check ? "; make check passed in an assert build" : "");
}

/* Varied values are left out, because the table shows them. */
static const char *describe_server(Arena *arena, const Analysis *analysis, const Cell *cell)
{
    const Experiment *experiment = analysis->experiment;
    const Trial *trial = trial_index_settings(analysis->index, cell, list_at(experiment->variants, 0));
    const Workload *workload = experiment_workload(experiment, cell);
    const char *initdb = shell_words(arena, workload->initdb);
    const char *pinning = shell_words(arena, load_prefix(arena, workload->cpus.server, workload->numa.server));
    g_autoptr(GString) text = g_string_new(NULL);
    GPtrArray *changed = arena_list(arena);

    if (!g_regex_match_simple("(^| )(-E|--encoding)", initdb, 0, 0))
        add_phrase(text, "UTF8");
    if (!g_regex_match_simple("--(locale=|locale |no-locale)", initdb, 0, 0))
        add_phrase(text, "locale C");
    if (*initdb)
        add_phrase(text, "initdb %s", initdb);
    EACH (Pair, setting, experiment_settings(arena, experiment, cell, NULL)) {
        if (!pairs_get(workload->own_values, setting->name) &&
            !(strcmp(setting->name, "max_connections") == 0 && strcmp(setting->value, "100") == 0))
            g_ptr_array_add(changed, setting);
    }
    EACH (Pair, setting, settings_from_setup(arena, trial)) {
        g_autofree char *value = text_printable(setting->value);

        g_ptr_array_remove(changed, named_find(changed, setting->name));
        pairs_set(arena, changed, setting->name, arena_printf(arena, "%s (from the set-up)", value));
    }
    return arena_printf(arena, "%s; %s%s%s%s", text->str, arena_take(arena, pairs_format(changed, ", ")),
                        changed->len ? ", otherwise default settings" : "default settings", *pinning ? "; under " : "",
                        pinning);
}

static const char *describe_timing(const Workload *workload)
{
    static const char *const catch_ups[] = {
        [REPLICA_NONE] = "The work is done untimed, and the server is killed. Timed is its restart, until it is ready.",
        [REPLICA_STANDBY] =
            "The work is done untimed, with the standby's replay paused. Timed is the replay of its WAL.",
        [REPLICA_SUBSCRIBER] =
            "The work is done untimed, with the subscription disabled. Timed are its decoding and apply."};
    static const char *const followers[][2] = {
        [REPLICA_STANDBY] = {"A standby on the same machine follows.",
                             "Commits wait for a standby on the same machine."},
        [REPLICA_SUBSCRIBER] = {"A subscriber on the same machine follows.",
                                "Commits wait for a subscriber on the same machine."}};

    if (replica_is_timed(workload))
        return catch_ups[MIN(workload->replica, REPLICA_SUBSCRIBER)];
    if (workload->replica)
        return followers[MIN(workload->replica, REPLICA_SUBSCRIBER)][workload->replication == REPLICATION_SYNCHRONOUS];
    if (workload->cold)
        return "Each execution starts on a new server, with the data in neither its buffers nor the system's cache.";
    if (workload->fresh)
        return "Each execution starts on a new server with the original data, and with empty buffers.";
    return workload->reset ? "The reset runs before each execution, and is not timed." : NULL;
}

/* The command of the workload's last cell stands for all: the others differ in -c and -j, or in a varied value. */
static const char *describe_load(Arena *arena, const Experiment *experiment, const Cell *cell)
{
    const Workload *workload = experiment_workload(experiment, cell);
    Method method = experiment_method(experiment, cell);
    double seconds = method.kind == METHOD_SELF_TIMED ? ceil(method.duration) : method.duration;
    /* A driver's option takes only whole seconds. */
    bool in_words = workload->kind->per_second && !method.counted && seconds != floor(seconds);
    Load load = {.workload = workload,
                 .cell = cell,
                 .seconds = workload->kind->per_second && !in_words ? (int)seconds : 0,
                 .transactions = method.counted ? method.executions : 0,
                 .seed = -1};
    const char *pinning = shell_words(arena, load_prefix(arena, workload->cpus.driver, workload->numa.driver));
    g_autoptr(GString) text = g_string_new(NULL);

    if (cell->scale)
        add_phrase(text, "pgbench -i -s%d", cell->scale);
    if (workload->driver->setup_arguments)
        add_phrase(text, "%s prepare", workload->driver->name);
    if (workload->driver->arguments)
        add_phrase(text, "%s%s%s%s %s", text->len ? "then " : "", pinning, *pinning ? " " : "", workload->driver->name,
                   shell_words(arena, workload->driver->arguments(arena, &load)));
    if (in_words)
        add_phrase(text, "for %.3g s", seconds);
    if (workload->background.script)
        add_phrase(text, "beside pgbench %s", shell_words(arena, pgbench_background_arguments(arena, &load)));
    if (workload->about)
        g_string_prepend(g_string_prepend(text, text->len ? " " : ""), workload->about);
    if (describe_timing(workload))
        g_string_append_printf(text, "%s%s",
                               !text->len                         ? ""
                               : g_str_has_suffix(text->str, ".") ? " "
                                                                  : ". ",
                               describe_timing(workload));
    return arena_copy(arena, text->str);
}

/* A text, and the workloads or rows that it holds for. If it is the only one, those are not named. */
typedef struct {
    const char *origin, *text;
    GPtrArray *names;
} Line;

static void note_line(Arena *arena, GPtrArray *lines, const char *text, const char *name)
{
    Line *line = named_find(lines, text);

    if (!line) {
        g_ptr_array_add(lines, line = ARENA_NEW(arena, Line, 1));
        *line = (Line){NULL, text, arena_list(arena)};
    }
    list_add_once(line->names, name);
}

static void add_lines(Document *document, const char *label, const GPtrArray *lines)
{
    EACH (Line, line, lines) {
        if (!*line->text)
            continue;
        document_field(document, label, "%s%s%s", lines->len > 1 ? words_list(document->arena, line->names) : "",
                       lines->len > 1 ? ": " : "", line->text);
        label = "";
    }
}

static void add_script(Document *document, const InputFile *script)
{
    const char *text = input_text(document->arena, script);
    g_autofree char *safe = g_strchomp(text_printable(or_empty(text)));
    g_auto(GStrv) lines = g_strsplit(safe, "\n", SCRIPT_LINES_SHOWN + 1);

    document_field(document, "Script", "%s", hashed_file(document->arena, script));
    if (*safe && g_strv_length(lines) <= SCRIPT_LINES_SHOWN)
        document_add(document, PART_QUOTE, "%s", safe);
}

static void add_workloads(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    Arena *arena = document->arena;
    GPtrArray *servers = arena_list(arena), *loads = arena_list(arena), *scripts = arena_list(arena),
              *hashes = arena_list(arena);

    for (int i = 0, count = list_length(analysis->cells); i < count; i++) {
        const Cell *cell = list_at(analysis->cells, i), *next = i + 1 < count ? list_at(analysis->cells, i + 1) : NULL;
        const Workload *workload = experiment_workload(experiment, cell);
        const char *name = experiment->matrix->hosts->len > 1
                               ? arena_printf(arena, "%s on %s", workload->family, cell->host)
                               : workload->family;

        if (next && strcmp(next->host, cell->host) == 0 &&
            strcmp(experiment_workload(experiment, next)->family, workload->family) == 0)
            continue;
        note_line(arena, servers, describe_server(arena, analysis, cell), name);
        note_line(arena, loads, describe_load(arena, experiment, cell), name);
        EACH (InputFile, script, load_scripts(arena, workload)) {
            if (list_add_once(hashes, script->sha256))
                g_ptr_array_add(scripts, script);
        }
    }
    add_lines(document, "Server", servers);
    add_lines(document, "Work", loads);
    section_timed(document, analysis);
    section_reach(document, analysis);
    EACH (Workload, workload, experiment->matrix->workloads) {
        if (workload->library && workload->statement && list_add_once(hashes, workload->statement->sha256) &&
            hashes->len <= LIBRARY_SQL_SHOWN) {
            document_field(document, "SQL",
                           "%s, on the tables that \"pgjoust describe library\" prints:", workload->family);
            document_add(document, PART_QUOTE, "%s",
                         g_strchomp(arena_copy(arena, input_text(arena, list_at(workload->statements, 0)))));
        }
    }
    EACH (InputFile, script, scripts)
        add_script(document, script);
}

/* In brief, rows of executions are not told apart by their lengths. */
static const char *describe_method(Arena *arena, const Experiment *experiment, const Cell *cell, bool brief)
{
    Method method = experiment_method(experiment, cell);
    bool one_task = experiment_workload(experiment, cell)->kind->one_task;
    g_autoptr(GString) text = g_string_new(NULL);

    if (method.counted)
        return "counted by valgrind's callgrind, with autovacuum, JIT and I/O workers off unless they are set or "
               "patched";
    if (method.kind == METHOD_TURNS && brief && experiment_workload(experiment, cell)->query)
        add_phrase(text, "the sides took turns");
    else if (method.kind == METHOD_TURNS)
        add_phrase(text, "the sides took turns of %g ms%s", 1000 * method.turn, one_task ? " or more" : "");
    else
        add_phrase(text, "one run after another%s%s", method.why_not ? ", since " : "", or_empty(method.why_not));
    if (!one_task || !brief)
        add_phrase(text, "%g s of warm-up, %.3g s measured", method.warmup, method.duration);
    if (method.colocated && (!one_task || !brief))
        add_phrase(text, "each client on one CPU with its backend");
    return arena_copy(arena, text->str);
}

static void add_runs(Document *document, const Analysis *analysis, bool brief)
{
    const Experiment *experiment = analysis->experiment;
    const Matrix *matrix = experiment->matrix;
    Arena *arena = document->arena;
    GPtrArray *lines = arena_list(arena);
    bool padded = false, lowered = false, shared = false;

    EACH (Cell, cell, analysis->cells) {
        Method method = experiment_method(experiment, cell);

        if (experiment_has_method(experiment, cell))
            note_line(arena, lines,
                      describe_method(arena, experiment, cell, brief || experiment_workload(experiment, cell)->query),
                      words_row(analysis, cell));
        padded |= method.padded;
        shared |= method.kind == METHOD_TURNS && experiment_workload(experiment, cell)->shared_servers;
        lowered |= method.kind == METHOD_TURNS && experiment_workload(experiment, cell)->kind->has_clients;
    }
    const char *common = lines->len == 1 ? ((Line *)list_at(lines, 0))->text : NULL;

    document_field(document, "Runs", "each on a new server%s%s%s%s%s.%s", shared ? " that its queries share" : "",
                   matrix->layouts ? ", linked in a new random order"
                   : padded        ? ", linked anew to vary the code layout"
                                   : "",
                   matrix->prewarm == PREWARM_OS        ? ""
                   : matrix->prewarm == PREWARM_BUFFERS ? ", with the data in its buffers"
                                                        : ", with the data in no cache",
                   common ? "; " : "", or_empty(common), lowered ? " Absolute figures are lower in turns." : "");
    add_lines(document, "", common ? arena_list(arena) : lines);
}

static void add_statistics(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;

    EACH (Cell, cell, analysis->cells) {
        int after = trial_index_look(analysis->index, cell)->plan->after;

        if (after)
            document_field(document, "", "%s was extended, and is judged without its first %d run%s",
                           analysis_place(analysis, cell, true), after, plural(after));
    }
    if (!experiment_is_tuning(experiment))
        document_field(document, "Intervals", "%s on log ratios, 95%%%s%s; \"same%s\" is within %g%%",
                       experiment->unpaired ? "Welch's t" : "paired t",
                       experiment->comparisons > 1
                           ? arena_printf(document->arena, " for %d rows at once", experiment->comparisons)
                           : "",
                       experiment->looks->len > 1 ? ", allowing for early stopping" : "",
                       matrix_counts(experiment->matrix) ? " work" : "", 100 * experiment->matrix->margin);
}

static void add_constant(Document *document, const Constant *axis)
{
    const char *text = axis->setting ? axis->setting : (axis->define ? axis->define : axis->literal);
    bool renamed = g_strcmp0(axis->name, text) != 0;

    document_field(document, "Constant", "%s%s%s%s%s", renamed ? axis->name : "", renamed ? ": " : "", text,
                   axis->file ? " in " : "", or_empty(axis->file));
}

void section_recipe(Document *document, const Report *report, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool brief = !report->details && !report->figures;
    const VariantSpec *shown = NULL;
    const Part *last = list_last(document->parts);

    if (!brief || last->kind >= PART_FIELD)
        document_add(document, PART_HEADING, "How it was measured");
    if (experiment_is_external(experiment)) {
        document_field(document, "Source", "%s", experiment->source);
        add_statistics(document, analysis);
        return;
    }
    EACH (Variant, variant, experiment->variants) {
        if (variant->spec != shown && !variant->spec->part)
            add_variant(document, experiment, variant);
        shown = variant->spec;
    }
    EACH (Constant, axis, experiment->axes)
        add_constant(document, axis);
    add_base(document, experiment);
    section_libraries(document, experiment);
    EACH (Machine, machine, experiment->machines)
        add_machine(document, experiment, machine, seen);
    add_workloads(document, analysis);
    add_runs(document, analysis, brief);
    add_statistics(document, analysis);
    document_field(
        document, "Tool", "pgjoust %s, %.10s%s%s",
        experiment->measured_by ? experiment->measured_by : "of an unknown version",
        format_time(experiment->created_at).text,
        brief ? ""
              : arena_printf(document->arena, ", experiment %s, seed %d", experiment->id, experiment->matrix->seed),
        experiment_is_foreign(experiment) ? ", imported from another database" : "");
    section_repeat(document, analysis);
}
