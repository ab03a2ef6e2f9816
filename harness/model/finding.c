#include "harness/model/finding.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/model/change.h"

#define HEAD "search"

const char *const case_names[] = {"fatal", "worst", "best", "busiest", "refused", NULL};

typedef struct {
    const char *key;
    size_t offset;
} Key;

// clang-format off
#define KEY(Struct, member) {#member, offsetof(Struct, member)}
// clang-format on

static const Key numbers[] = {KEY(SearchFinding, changed_lines),  KEY(SearchFinding, run_lines),
                              KEY(SearchFinding, compared_lines), KEY(SearchFinding, untimed),
                              KEY(SearchFinding, counted),        {0}};
static const Key flags[] = {KEY(SearchFinding, all_counted), KEY(SearchFinding, cut_short), {0}};
static const Key texts[] = {KEY(FoundCase, workload), KEY(FoundCase, source), KEY(FoundCase, sql),
                            KEY(FoundCase, series),   KEY(FoundCase, error),  {0}};
static const Key pairs[] = {KEY(FoundCase, total), KEY(FoundCase, inside), {0}};

static void *member(const void *record, const Key *key)
{
    return (char *)record + key->offset;
}

const char *finding_change(Arena *arena, const double *both)
{
    double factor = both[1] / both[0];

    if (factor >= 2)
        return arena_printf(arena, "%.*fx", factor < 100, factor);
    return arena_copy(arena, change_text(factor - 1, false).text);
}

int finding_sure_sign(const FoundCase *found)
{
    double change = *found->workload && found->total[0] > 0 ? log(found->total[1] / found->total[0]) : 0;

    return (change >= SURE_TO_SHOW) - (change <= -SURE_TO_SHOW);
}

void finding_record(Experiment *experiment, const SearchFinding *finding)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *unrun = text_join(finding->unrun, " ");
    int number = 0;

    g_key_file_set_string(file, HEAD, "variant", finding->variant);
    g_key_file_set_string(file, HEAD, "unrun", unrun);
    for (const Key *key = numbers; key->key; key++)
        g_key_file_set_integer(file, HEAD, key->key, *(int *)member(finding, key));
    for (const Key *key = flags; key->key; key++)
        g_key_file_set_boolean(file, HEAD, key->key, *(bool *)member(finding, key));
    EACH (FoundCase, found, finding->cases) {
        g_autofree char *group = g_strdup_printf("case %d", ++number);

        g_key_file_set_string(file, group, "kind", case_names[found->kind]);
        for (const Key *key = texts; key->key; key++)
            g_key_file_set_string(file, group, key->key, or_empty(*(const char **)member(found, key)));
        for (const Key *key = pairs; key->key; key++)
            g_key_file_set_double_list(file, group, key->key, member(found, key), 2);
    }
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);

    experiment_add_decision(experiment, "", DECISION_FOUND, text);
}

/* An export may come from anyone. */
static const char *read_text(Arena *arena, GKeyFile *file, const char *group, const char *key)
{
    g_autofree char *text = g_key_file_get_string(file, group, key, NULL);

    return arena_take(arena, text_printable(or_empty(text)));
}

static FoundCase *read_case(Arena *arena, GKeyFile *file, const char *group)
{
    FoundCase *found = ARENA_NEW(arena, FoundCase, 1);

    found->kind = (CaseKind)text_index(case_names, read_text(arena, file, group, "kind"));
    for (const Key *key = texts; key->key; key++)
        *(const char **)member(found, key) = read_text(arena, file, group, key->key);
    for (const Key *key = pairs; key->key; key++) {
        gsize count = 0;
        g_autofree double *values = g_key_file_get_double_list(file, group, key->key, &count, NULL);

        if (count == 2)
            memcpy(member(found, key), values, count * sizeof *values);
    }
    return found;
}

static SearchFinding *read_file(Arena *arena, GKeyFile *file)
{
    SearchFinding *finding = ARENA_NEW(arena, SearchFinding, 1);
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL),
                  unrun = g_strsplit(read_text(arena, file, HEAD, "unrun"), " ", -1);

    *finding = (SearchFinding){
        .variant = read_text(arena, file, HEAD, "variant"), .unrun = arena_list(arena), .cases = arena_list(arena)};
    for (const Key *key = numbers; key->key; key++)
        *(int *)member(finding, key) = g_key_file_get_integer(file, HEAD, key->key, NULL);
    for (const Key *key = flags; key->key; key++)
        *(bool *)member(finding, key) = g_key_file_get_boolean(file, HEAD, key->key, NULL);
    for (char **name = unrun; *name; name++)
        g_ptr_array_add(finding->unrun, arena_copy(arena, *name));
    for (char **group = groups; *group; group++) {
        if (strcmp(*group, HEAD) != 0)
            g_ptr_array_add(finding->cases, read_case(arena, file, *group));
    }
    return finding;
}

GPtrArray *findings_read(Arena *arena, const Experiment *experiment)
{
    GPtrArray *findings = arena_list(arena);

    EACH (Decision, decision, experiment->decisions) {
        if (decision->kind != DECISION_FOUND)
            continue;
        g_autoptr(GKeyFile) file = g_key_file_new();
        SearchFinding *finding = g_key_file_load_from_data(file, decision->detail, (gsize)-1, G_KEY_FILE_NONE, NULL)
                                     ? read_file(arena, file)
                                     : NULL;

        if (finding && named_find(experiment->variants, finding->variant))
            g_ptr_array_add(findings, finding);
    }
    return findings;
}
