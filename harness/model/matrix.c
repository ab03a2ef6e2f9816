#include "harness/model/matrix.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

#define MAX_CLIENTS 100000

typedef struct {
    const char *origin, *name;
} Named;

void *named_find(const GPtrArray *list, const char *name)
{
    EACH (void, item, list) {
        Named named;

        memcpy(&named, item, sizeof named);
        if (strcmp(named.name, name) == 0)
            return item;
    }
    return NULL;
}

int matrix_baseline(const Matrix *matrix)
{
    return matrix->reference ? 1 : 0;
}

void matrix_keep_picks(Matrix *copy, const Matrix *original)
{
    copy->picks = original->picks;
    copy->searches = original->searches;
}

bool matrix_counts(const Matrix *matrix)
{
    return g_strcmp0(matrix->metric, metric_names[METRIC_INSTRUCTIONS]) == 0;
}

const char *const timed_names[] = {"each", "together", "all", NULL};

const Workload *matrix_workload(const Matrix *matrix, const char *name)
{
    return matrix->workloads_by_name ? g_hash_table_lookup(matrix->workloads_by_name, name) : NULL;
}

bool variant_has_tree(const VariantSpec *spec)
{
    return !spec->installed || spec->is_extension;
}

bool matrix_has_loop(const Matrix *matrix)
{
    EACH (Workload, workload, matrix->workloads) {
        if (workload->kind->has_clients)
            return true;
    }
    return false;
}

int matrix_cells(const Matrix *matrix)
{
    int cells = 0;

    EACH (Workload, workload, matrix->workloads)
        cells += workload->kind->has_clients ? list_length(matrix->clients) : 1;
    return cells;
}

const char *pairs_get(const GPtrArray *pairs, const char *name)
{
    const Pair *pair = named_find(pairs, name);

    return pair ? pair->value : NULL;
}

void pairs_set(Arena *arena, GPtrArray *pairs, const char *name, const char *value)
{
    Pair *pair = named_find(pairs, name);

    if (!pair) {
        pair = ARENA_NEW(arena, Pair, 1);
        g_ptr_array_add(pairs, pair);
    }
    pair->name = name;
    pair->value = value;
}

char *pairs_format(const GPtrArray *pairs, const char *separator)
{
    GString *text = g_string_new(NULL);

    EACH (Pair, pair, pairs)
        g_string_append_printf(text, "%s%s=%s", text->len ? separator : "", pair->name, pair->value);
    return g_string_free(text, FALSE);
}

int clients_resolve(const char *entry, int threads)
{
    const char *unit;
    double number;
    gint64 count;

    if (parse_integer(entry, &count))
        return count > 0 && count <= MAX_CLIENTS ? (int)count : 0;
    if (!parse_quantity(entry, &number, &unit) || strcmp(unit, "x") != 0 || number <= 0 || number > 1000)
        return 0;
    return (int)CLAMP(round(number * threads), 1, MAX_CLIENTS);
}

GArray *cpu_list_parse(const char *text)
{
    bool listed[10000] = {0};

    if (!g_regex_match_simple("^(\\d{1,4}(-\\d{1,4})?)(,(?1))*$", text, G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    for (char *at = (char *)text; *at; at += *at == ',') {
        gint64 first = g_ascii_strtoll(at, &at, 10), last = *at == '-' ? g_ascii_strtoll(at + 1, &at, 10) : first;

        if (last < first)
            return NULL;
        while (first <= last)
            listed[first++] = true;
    }
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));

    for (int i = 0; i < (int)G_N_ELEMENTS(listed); i++) {
        if (listed[i])
            g_array_append_val(numbers, i);
    }
    return numbers;
}

char *build_options_format(const BuildOptions *build)
{
    GString *text = g_string_new(build->system);
    const char *const variables[][2] = {{"CC", build->cc}, {"CFLAGS", build->cflags}};

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *word = variables[i][1] ? text_shell_word(variables[i][1]) : NULL;

        if (word)
            g_string_append_printf(text, " %s=%s", variables[i][0], word);
    }
    EACH (char, option, build->options) {
        g_autofree char *word = text_shell_word(option);

        g_string_append_printf(text, " %s", word);
    }
    return g_string_free(text, FALSE);
}

bool build_uses_meson(const BuildOptions *build)
{
    return g_strcmp0(build->system, "meson") == 0;
}

bool build_options_equal(const BuildOptions *a, const BuildOptions *b)
{
    g_autofree char *first = build_options_format(a), *second = build_options_format(b);

    return strcmp(first, second) == 0;
}

bool workload_uses(const Workload *workload, const char *builtin)
{
    EACH (Script, script, workload->scripts) {
        if (script->builtin && (!builtin || strcmp(script->builtin, builtin) == 0))
            return true;
    }
    return false;
}

bool workload_has_plans(const Workload *workload)
{
    return workload->statement && !workload->recovery && (!workload->replica || workload_streams(workload));
}

bool workload_streams(const Workload *workload)
{
    return workload->replica != REPLICA_NONE && workload->replication != REPLICATION_CATCH_UP;
}

const Workload *workload_for(Arena *arena, const Workload *workload, const VariantSpec *variant)
{
    Workload *own = ARENA_NEW(arena, Workload, 1);

    *own = *workload;
    own->variables = arena_list(arena);
    EACH (Pair, pair, workload->variables)
        pairs_set(arena, own->variables, pair->name, pair->value);
    EACH (Pair, pair, variant->variables)
        pairs_set(arena, own->variables, pair->name, pair->value);
    return own;
}

const char *variant_setting(const Matrix *matrix, const Workload *workload, const VariantSpec *variant,
                            const char *name)
{
    const GPtrArray *const layers[] = {variant->settings, workload->settings, matrix->settings};

    EACH (Constant, constant, matrix->constants) {
        if (g_strcmp0(constant->setting, name) == 0 && pairs_get(variant->constants, constant->name))
            return pairs_get(variant->constants, constant->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        if (pairs_get(layers[i], name))
            return pairs_get(layers[i], name);
    }
    return NULL;
}

const char *input_text(Arena *arena, const InputFile *file)
{
    return arena_take(arena, text_decode(file->content));
}

const InputPart *input_part(const InputFile *file, int line)
{
    int low = 0, high = file->parts ? list_length(file->parts) : 0;

    while (high - low > 1) {
        int middle = (low + high) / 2;

        if (((const InputPart *)list_at(file->parts, middle))->line <= line)
            low = middle;
        else
            high = middle;
    }
    return high ? list_at(file->parts, low) : NULL;
}

const InputFile *input_source(const InputFile *file, int *line)
{
    const InputPart *part = input_part(file, *line);

    if (part && *line)
        *line += part->file_line - part->line;
    return part ? input_source(part->file, line) : file;
}

bool constant_number(const char *value, double *number)
{
    guint64 hex;

    if (g_str_has_prefix(value, "0x") && g_ascii_string_to_unsigned(value + 2, 16, 0, G_MAXUINT64, &hex, NULL)) {
        *number = (double)hex;
        return true;
    }
    return parse_number(value, number) || parse_size(value, number) || parse_duration(value, number);
}

bool constant_equal(const char *a, const char *b)
{
    double first, second;
    /* A setting's bare number is in the setting's own unit, so 1 need not be 1s. */
    bool same_kind =
        g_str_has_prefix(a, "0x") || g_str_has_prefix(b, "0x") || parse_number(a, &first) == parse_number(b, &second);

    return strcmp(a, b) == 0 ||
           (same_kind && constant_number(a, &first) && constant_number(b, &second) && first == second);
}

GArray *range_values(const VariedValues *range)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(int));
    double low = range->from + 1.0, ratio = (range->to + 1.0) / low;
    int steps = (int)fmax(ceil(log(ratio) / log(4)), 4);

    for (int step = 0; step <= steps; step++) {
        int value = step == steps ? range->to : (int)(round(low * pow(ratio, (double)step / steps)) - 1);

        if (!values->len || value > g_array_index(values, int, values->len - 1))
            g_array_append_val(values, value);
    }
    return values;
}

bool matrix_is_url(const char *repo)
{
    return g_regex_match_simple("^([a-z+]+://|[^/@:]+@[^/:]+:)", repo, 0, 0);
}
