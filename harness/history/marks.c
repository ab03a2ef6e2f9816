#include "harness/history/marks.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/base/text.h"
#include "harness/model/method.h"

static const struct {
    const char *fact, *title;
} marked_facts[] = {
    {"cpu_model", "hardware (CPU)"},    {"arch", "hardware (architecture)"},
    {"sockets", "hardware (sockets)"},  {"threads", "hardware (threads)"},
    {"memory_mb", "hardware (memory)"}, {"kernel", "kernel"},
    {"compiler", "compiler"},           {"governor", "CPU governor"},
    {"turbo", "turbo setting"},         {"transparent_huge_pages", "transparent huge pages setting"},
};

typedef struct {
    Arena *arena;
    GPtrArray *seen, *marks;
} Marker;

/* Records a value. Returns the one before it, or NULL if there was none or it is the same. */
static const char *replace(const Marker *marker, const char *owner, const char *name, const char *value)
{
    g_autofree char *key = g_strconcat(owner, "\n", name, NULL);
    const char *old = pairs_get(marker->seen, key);

    if (g_strcmp0(old, value) == 0)
        return NULL;
    pairs_set(marker->arena, marker->seen, arena_copy(marker->arena, key), arena_copy(marker->arena, value));
    return old;
}

static void add_mark(const Marker *marker, const char *host, const char *variant, const char *text)
{
    Mark *mark = ARENA_NEW(marker->arena, Mark, 1);

    *mark = (Mark){arena_copy(marker->arena, host), arena_copy(marker->arena, variant), text};
    g_ptr_array_add(marker->marks, mark);
}

/* The matrix may name another compiler than the machine's own, and memory varies a little from boot to boot. */
static const char *fact_of(Arena *arena, const Experiment *night, const Machine *machine, const char *name)
{
    if (strcmp(name, "compiler") == 0) {
        EACH (Build, build, night->builds) {
            if (build->machine == machine->index && build->variant == 0 && build->compiler)
                return build->compiler;
        }
    }
    if (strcmp(name, "memory_mb") == 0)
        return arena_printf(arena, "%.0fGB", ceil(facts_number(machine->facts, name) / 1024));
    return machine_fact(machine, name);
}

/* A pool's machines may differ, and answer in any order. */
static void mark_host(const Marker *marker, const Experiment *night, const char *host)
{
    g_autoptr(Arena) scratch = arena_new();

    for (size_t i = 0; i < G_N_ELEMENTS(marked_facts); i++) {
        GPtrArray *values = arena_list(scratch);

        EACH (Machine, machine, night->machines) {
            const char *value = fact_of(scratch, night, machine, marked_facts[i].fact);

            if (strcmp(machine->host, host) == 0 && !list_contains(values, value))
                g_ptr_array_add(values, (void *)value);
        }
        list_sort_texts(values);
        const char *now = arena_take(scratch, text_join(values, " and "));
        const char *old = values->len ? replace(marker, host, marked_facts[i].fact, now) : NULL;

        if (old)
            add_mark(
                marker, host, NULL,
                arena_printf(marker->arena, "%s change on %s, from %s to %s", marked_facts[i].title, host, old, now));
    }
}

/* Returns whether any cell was measured in another way than on its last night. */
static bool mark_methods(const Marker *marker, const Experiment *night)
{
    static const char *const names[] = {
        [METHOD_SELF_TIMED] = "separate runs", [METHOD_SEQUENCE] = "one long turn each", [METHOD_TURNS] = "turns"};
    bool any = false;

    EACH (Cell, cell, night->cells) {
        Method method = experiment_method(night, cell);
        g_autofree char *key = g_strdup_printf("%s\n%d", cell->workload, cell->clients);
        g_autofree char *now = g_strconcat(names[method.kind], method.colocated ? " on shared CPUs" : "", NULL);
        const char *old = experiment_has_method(night, cell) ? replace(marker, cell->host, key, now) : NULL;
        const char *text =
            old ? arena_printf(marker->arena, "change of method on %s, from %s to %s", cell->host, old, now) : NULL;
        bool told = false;

        EACH (Mark, mark, marker->marks)
            told |= g_strcmp0(mark->text, text) == 0;
        if (old && !told)
            add_mark(marker, cell->host, NULL, text);
        any |= old != NULL;
    }
    return any;
}

GPtrArray *marks_find(Arena *arena, GPtrArray *seen, const Experiment *night, const char *setup)
{
    Marker marker = {arena, seen, arena_list(arena)};

    EACH (Host, host, night->matrix->hosts)
        mark_host(&marker, night, host->name);
    const char *reference = night->matrix->reference ? ((Variant *)list_at(night->variants, 0))->commit : NULL;
    const char *old = reference ? replace(&marker, "", "reference", reference) : NULL;

    if (old && night->variants->len > 1)
        add_mark(&marker, NULL, ((Variant *)list_at(night->variants, 1))->name,
                 arena_printf(arena, "move of the reference, from %.10s to %.10s", old, reference));
    bool other_method = mark_methods(&marker, night);
    /* A release with another method fills in other defaults, so an upgrade alone makes the matrix look different. */
    g_autofree char *release = g_strndup(night->measured_by, strcspn(night->measured_by, " "));
    bool upgraded = replace(&marker, "", "release", release);

    if (replace(&marker, "", "setup", setup) && !(upgraded && other_method))
        add_mark(&marker, NULL, NULL, "matrix change");
    EACH (Variant, variant, night->variants) {
        if (variant_is_compared(variant) && replace(&marker, variant->name, "", marks_definition(night, variant)))
            add_mark(&marker, NULL, variant->name,
                     arena_printf(arena, "new definition of %s or of %s, so the series starts anew", variant->name,
                                  experiment_baseline(night, variant)->name));
    }
    return marker.marks;
}

static void define(GString *text, const Variant *variant, bool with_rev, bool with_build)
{
    const VariantSpec *spec = variant->spec;
    g_autofree char *settings = pairs_format(spec->settings, " "), *constants = pairs_format(spec->constants, " ");
    g_autofree char *build = with_build ? build_options_format(&spec->build) : g_strdup("");

    EACH (InputFile, patch, spec->patches)
        g_string_append(text, patch->sha256);
    g_string_append_printf(text, "\n%s\n%s\n%s\n%s\n", with_rev && spec->rev ? spec->rev : "", settings, constants,
                           build);
}

const char *marks_definition(const Experiment *night, const Variant *variant)
{
    const Variant *baseline = experiment_baseline(night, variant);
    bool builds_differ = !build_options_equal(&variant->spec->build, &baseline->spec->build);
    g_autoptr(GString) text = g_string_new(NULL);

    define(text, variant, true, builds_differ);
    define(text, baseline, !night->matrix->reference || baseline->index > 0, builds_differ);
    return g_intern_string(text->str);
}
