#include "harness/report/section/recommend.h"

#include <math.h>
#include <string.h>

#include "harness/report/section/sections.h"

/* The preprocessor condition for an architecture as uname -m names it. NULL if it is unknown. */
static const char *condition_of(const TunedHost *host)
{
    static const char *const conditions[][2] = {
        {"^(x86_64|amd64)$", "defined(__x86_64__) || defined(_M_AMD64)"},
        {"^i[3-6]86$", "defined(__i386__) || defined(_M_IX86)"},
        {"^(aarch64|arm64)$", "defined(__aarch64__) || defined(_M_ARM64)"},
        {"^arm(v.*)?$", "defined(__arm__)"},
        {"^(ppc|powerpc)64(le|el)?$", "defined(__powerpc64__)"},
        {"^s390x$", "defined(__s390x__)"},
        {"^riscv64$", "defined(__riscv) && __riscv_xlen == 64"},
        {"^loongarch64$", "defined(__loongarch64)"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        if (g_regex_match_simple(conditions[i][0], machine_fact(host->machine, "arch"), 0, 0))
            return conditions[i][1];
    }
    return NULL;
}

bool recommend_check(const Tuning *tuning, GError **error)
{
    return (tuning->result && tuning->result->portable.point != TUNER_NO_POINT) ||
           error_set(error, ERROR_FAILED,
                     "there is no recommendation to write\ndetail: A host has not confirmed its search.\nhint: See "
                     "\"pgjoust report\", and \"pgjoust resume\".");
}

int recommend_point(const Report *report)
{
    return report->tuning->result->portable.point;
}

static bool has_own_values(const Report *report, const TunerClassResult *class)
{
    return !report->portable && report->tuning->by_arch->per_class != TUNER_WORTH_NO &&
           class->choice.point != recommend_point(report) && condition_of(tuning_class_host(report->tuning, class));
}

bool recommend_is_conditional(const Report *report)
{
    for (int i = 0; i < report->tuning->by_arch->n_classes; i++) {
        if (has_own_values(report, &report->tuning->by_arch->classes[i]))
            return true;
    }
    return false;
}

const char *recommend_macro(Arena *arena, const Constant *constant)
{
    char *name = arena_take(arena, g_ascii_strup(constant->name, -1));

    return arena_printf(arena, "TUNED_%s", g_strcanon(name, G_CSET_A_2_Z G_CSET_DIGITS, '_'));
}

static void define_point(const Report *report, GString *out, int point)
{
    EACH (Pair, pair, tuning_values(report->arena, report->tuning->axes, point)) {
        const Constant *constant = named_find(report->tuning->axes, pair->name);
        char *value =
            g_strcanon(arena_copy(report->arena, pair->value), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-+ ,", '_');

        if (constant->setting)
            g_string_append_printf(out, "/* In postgresql.conf: %s = '%s' */\n", constant->setting, value);
        else
            g_string_append_printf(out, *value == '-' ? "#define %s (%s)\n" : "#define %s %s\n",
                                   recommend_macro(report->arena, constant), value);
    }
}

const char *recommend_definitions(const Report *report)
{
    const TunerResult *result = report->tuning->by_arch;
    GString *out = g_string_new(NULL);

    for (int i = 0; i < result->n_classes; i++) {
        if (!has_own_values(report, &result->classes[i]))
            continue;
        g_string_append_printf(out, "#%s %s\n", out->len ? "elif" : "if",
                               condition_of(tuning_class_host(report->tuning, &result->classes[i])));
        define_point(report, out, result->classes[i].choice.point);
    }
    bool conditional = out->len > 0;

    g_string_append(out, conditional ? "#else\n" : "");
    define_point(report, out, recommend_point(report));
    g_string_append(out, conditional ? "#endif\n" : "");
    return arena_take(report->arena, g_string_free(out, FALSE));
}

char *recommend_header(const Report *report)
{
    return g_strdup_printf(
        "/* Values that pgjoust recommends. An architecture that is not named gets the portable ones. */\n"
        "#ifndef PGJOUST_TUNED_H\n#define PGJOUST_TUNED_H\n\n%s\n#endif\n",
        recommend_definitions(report));
}

static const char *choice_name(const Report *report, int point)
{
    const char *name = tuning_point_name(report->arena, report->tuning, point);

    return point == tuner_default_point(&report->tuning->result->grid)
               ? arena_printf(report->arena, "%s (default)", name)
               : name;
}

static void add_portable(Document *document, const Report *report)
{
    static const char *const worth[] = {
        [TUNER_WORTH_UNCLEAR] = "Whether values for each architecture are worth it is unclear.",
        [TUNER_WORTH_YES] = "Values for each architecture are worth it: they beat that point by more than the margin.",
        [TUNER_WORTH_NO] = "Values for each architecture are not worth it."};
    const TunerResult *result = report->tuning->result;
    const TunerChoice *portable = &result->portable;

    if (portable->point == TUNER_NO_POINT) {
        document_add(document, PART_PARAGRAPH, "There is no portable point, since a host has no recommendation.");
    } else if (result->n_hosts == 1) {
        document_add(document, PART_PARAGRAPH, "The recommended point is %s. One host cannot show what is portable.",
                     choice_name(report, portable->point));
    } else {
        document_add(document, PART_PARAGRAPH,
                     "The portable point is %s. Its worst loss against a host's own best is %s (%s .. %s), on %s.%s %s",
                     choice_name(report, portable->point), words_percent(portable->loss.change).text,
                     words_percent(portable->loss.low).text, words_percent(portable->loss.high).text,
                     ((TunedHost *)list_at(report->tuning->hosts, portable->worst_host))->name,
                     portable->fresh ? "" : " It was not confirmed on every host, so that loss may be too low.",
                     worth[result->per_class]);
    }
}

/* Reviewers' experiments seldom have the same base commit, so different sources are no error. */
static void add_sources(Document *document, const Report *report)
{
    GPtrArray *names = arena_list(report->arena);
    const char *first = NULL;
    bool differ = false;

    EACH (Analysis, analysis, report->analyses) {
        const Experiment *experiment = analysis->experiment;
        const char *tree = ((Variant *)list_at(experiment->variants, 1))->tree;

        first = first ? first : tree;
        differ |= strcmp(first, tree) != 0;
        g_ptr_array_add(names, arena_printf(report->arena, "%s on %s", experiment->id, experiment->source));
    }
    if (differ)
        document_add(document, PART_PARAGRAPH,
                     "These searches differ in their commit or their patches, so what differs between their hosts may "
                     "not be due to the hardware: %s.",
                     words_list(report->arena, names));
}

void section_architectures(Document *document, const Report *report)
{
    const TunerResult *result = report->tuning->result;

    add_portable(document, report);
    add_sources(document, report);
    Part *table = document_table(document, NULL, "lllr");

    DOCUMENT_ROW(document, table, "arch", "CPU model", "recommended", "from default");
    for (int i = 0; i < result->n_classes; i++) {
        const TunerClassResult *class = &result->classes[i];
        const TunedHost *host = tuning_class_host(report->tuning, class);
        const TunerHostResult *own = &result->hosts[class->class_id];
        const char *model = pairs_get(host->machine->facts, "cpu_model");
        bool gains = class->n_hosts == 1 && own->outcome == TUNER_IMPROVED;

        DOCUMENT_ROW(document, table, machine_fact(host->machine, "arch"),
                     class->n_hosts > 1 ? arena_printf(report->arena, "%s (%d hosts)", model, class->n_hosts)
                     : model            ? model
                                        : host->name,
                     choice_name(report, class->choice.point),
                     gains ? words_interval(report, own->gain.over_default) : "-");
    }
}
