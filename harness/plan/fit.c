#include "harness/plan/fit.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/node.h"
#include "harness/source/constant/guc.h"

#define USUAL_BLOCK_SIZE 8192

/* "18", "15-18" or "15+". */
static bool parse_releases(const char *text, gint64 *first, gint64 *last)
{
    char *end;

    *first = *last = g_ascii_strtoll(text, &end, 10);
    if (*end)
        *last = *end == '+' ? G_MAXINT : g_ascii_strtoll(end + 1, NULL, 10);
    return g_regex_match_simple("^[1-9][0-9]*(\\+|-[0-9]+)?$", text, 0, 0) && *first <= *last;
}

/* A release of 0 is unknown, and fits. */
static bool check_releases(const GPtrArray *releases, int release, const char *origin, bool *fits, GError **error)
{
    *fits = release == 0 || !releases->len;
    EACH (char, entry, releases) {
        gint64 first, last;

        if (!parse_releases(entry, &first, &last))
            return error_at(error, origin, "\"%s\" names no releases\nhint: Give major ones, as in 18, 15-18 or 15+.",
                            entry);
        *fits |= first <= release && release <= last;
    }
    return true;
}

bool fit_workload(const Workload *workload, int release)
{
    bool fits;

    return check_releases(workload->releases, release, workload->origin, &fits, NULL) && fits;
}

static bool check_release(const GPtrArray *releases, int release, const char *origin, const char *what,
                          const char *name, const Revision *revision, GError **error)
{
    g_autofree char *all = text_join(releases, ", ");
    bool fits;

    return check_releases(releases, release, origin, &fits, error) &&
           (fits || error_at(error, origin,
                             "%s \"%s\" fits PostgreSQL %s, but %s is release %d\nhint: Choose a release that it "
                             "fits, with --base or --repo. To try this one anyway, remove \"releases\".",
                             what, name, all, revision->label, release));
}

bool fit_check_release(const Matrix *matrix, Source *source, const Revision *revision, GError **error)
{
    const Node *node = node_get(matrix->document, "releases");
    int release = source_release(source, revision->tree);

    /* Of the workloads that are still to be picked, those that do not fit are left out. */
    EACH (Workload, workload, matrix->picks ? NULL : matrix->workloads) {
        if (!check_release(workload->releases, release, workload->origin, "workload", workload->family, revision,
                           error))
            return false;
    }
    return !node || check_release(matrix->releases, release, node->origin, "matrix", matrix->name, revision, error);
}

static double block_size(const VariantSpec *spec)
{
    EACH (char, option, spec->build.options) {
        if (strstr(option, "blocksize"))
            return NAN;
    }
    return USUAL_BLOCK_SIZE;
}

/* Only the last value of a name reaches the server. */
static void add_effective(GPtrArray *all, const GPtrArray *const *layers, int count)
{
    for (int i = 0; i < count; i++) {
        EACH (Pair, pair, layers[i]) {
            bool replaced = false;

            for (int later = i + 1; later < count; later++)
                replaced |= pairs_get(layers[later], pair->name) != NULL;
            if (!replaced)
                g_ptr_array_add(all, pair);
        }
    }
}

bool fit_check_settings(const Matrix *matrix, Source *source, const char *tree, const VariantSpec *spec,
                        const GPtrArray *constants, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *tuned = arena_list(arena), *all = arena_list(arena);

    EACH (Pair, pair, constants) {
        const Constant *constant = named_find(matrix->constants, pair->name);
        Pair *setting = ARENA_NEW(arena, Pair, 1);

        *setting = (Pair){constant->origin, constant->setting, pair->value};
        if (setting->name)
            g_ptr_array_add(tuned, setting);
    }
    EACH (Workload, workload, matrix->picks ? NULL : matrix->workloads)
        add_effective(all, (const GPtrArray *const[]){matrix->settings, workload->settings, spec->settings, tuned}, 4);

    const GucTable *table = all->len ? guc_table(source, tree) : NULL;

    if (!table)
        return true;
    EACH (Pair, setting, all) {
        if (!guc_check(table, setting->name, setting->value, block_size(spec), error)) {
            g_prefix_error(error, "%s: in variant \"%s\", ", setting->origin ? setting->origin : matrix->origin,
                           spec->name);
            return false;
        }
    }
    return true;
}
