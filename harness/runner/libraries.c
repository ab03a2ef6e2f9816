#include "harness/runner/libraries.h"

#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/base/text.h"
#include "harness/model/provenance.h"
#include "harness/plan/patch_code.h"

extern const unsigned char libraries_sh[];

typedef struct Needs {
    const PatchCode **patches; /* for each variant; NULL if it is none */
    LibrarySet *known;         /* for each variant: those that its source has options for */
    LibrarySet wanted;         /* the usual ones that all sources know, and those that any patch needs */
} Needs;

/* Nights and bisections compare whatever was committed, and a commit for another platform is no gap in them. */
static bool is_patch(const Experiment *experiment, Source *source, const Variant *variant)
{
    const Variant *baseline = experiment_baseline(experiment, variant);
    ExperimentKind kind = experiment->kind;

    if ((kind != KIND_COMPARE && kind != KIND_RUN && !experiment_is_one_of_many(experiment)) ||
        !variant_is_compared(variant) || variant->spec->installed || baseline->spec->installed ||
        strcmp(variant->tree, baseline->tree) == 0)
        return false;
    return g_strcmp0(variant->commit, baseline->commit) == 0 || provenance_find(experiment, variant->spec) ||
           source_count_changed(source, baseline->tree, variant->tree) <= MOST_PATCHED_FILES;
}

Needs *libraries_read_needs(Arena *arena, const Experiment *experiment, const Trees *trees, GError **error)
{
    Needs *needs = ARENA_NEW(arena, Needs, 1);
    LibrarySet usual = ~libraries_costly(), needed = 0, known_by_any = 0;
    const Variant *previous = NULL;
    CIndex *index = NULL;

    needs->patches = ARENA_NEW(arena, const PatchCode *, experiment->variants->len);
    needs->known = ARENA_NEW(arena, LibrarySet, experiment->variants->len);
    EACH (Variant, variant, experiment->variants) {
        if (variant->spec->installed)
            continue;
        /* A search has many variants of one source. */
        needs->known[variant->index] = previous && previous->spec == variant->spec
                                           ? needs->known[previous->index]
                                           : libraries_known(trees->source, variant->tree, &variant->spec->build);
        previous = variant;
        usual &= needs->known[variant->index];
        known_by_any |= needs->known[variant->index];
        if (!is_patch(experiment, trees->source, variant))
            continue;
        if (!index)
            index = patch_code_index(arena, trees->source, trees->base, error);
        if (!index)
            return NULL;
        const PatchCode *patch = patch_code_read(arena, trees->source, index,
                                                 experiment_baseline(experiment, variant)->tree, variant->tree, error);

        if (!patch)
            return NULL;
        needs->patches[variant->index] = patch;
        needed |= patch_code_needs(patch);
    }
    needs->wanted = (usual | needed) & known_by_any;
    return needs;
}

/* What one compiler can link with: a line for each library, with its name and its version. */
static const char *ask_host(Worker *worker, Arena *arena, const BuildOptions *build, GError **error)
{
    GPtrArray *command = arena_list(arena);
    BuildResult result;

    for (const char *const *word = (const char *const[]){"sh", "-c", (const char *)libraries_sh, "libraries.sh",
                                                         build->cc ? build->cc : "cc", or_empty(build->cflags), NULL};
         *word; word++)
        g_ptr_array_add(command, (void *)*word);
    g_ptr_array_extend(command, libraries_names(arena, worker->run->needs->wanted), NULL, NULL);
    if (!worker_job(worker, arena, JOB_BUILD, &(BuildRequest){.inquiry = texts_of(command)}, "looking for libraries",
                    &result, error))
        return NULL;
    return arena_printf(arena, "\n%s", or_empty(result.answer));
}

/* NULL if the answer lacks the library. */
static const char *line_of(Arena *arena, const char *answer, const Library *library)
{
    const char *line = strstr(answer, arena_printf(arena, "\n%s ", library->name));

    return line ? arena_take(arena, g_strndup(line, 1 + strcspn(line + 1, "\n"))) : NULL;
}

/* For the report. Libraries that the options of every variant name are left out, since it shows those options. */
static bool record_choice(Worker *worker, Arena *arena, LibrarySet found, GError **error)
{
    Run *run = worker->run;
    LibrarySet open = 0;

    EACH (Variant, variant, run->experiment->variants)
        open |= variant->spec->installed ? 0 : run->needs->wanted & ~libraries_named(&variant->spec->build);
    g_autofree char *with = text_join(libraries_names(arena, open & found), ", ");
    g_autofree char *without = text_join(libraries_names(arena, open & ~found), ", ");
    const char *text =
        arena_printf(arena, "%s%s%s", *with ? with : "none", *without ? "; the host lacks " : "", without);
    const char *host = worker->queue->host->name;
    WITH_LOCK(run);

    return g_strcmp0(experiment_decision(run->experiment, host, DECISION_LIBRARIES), text) == 0 ||
           run_decide(run, host, DECISION_LIBRARIES, text, error);
}

/* All sides get the same libraries, so each must link with every variant's compiler. */
static bool find_libraries(Worker *worker, Arena *arena, GError **error)
{
    LibrarySet found = worker->run->needs->wanted;
    GPtrArray *asked = arena_list(arena);
    const char *answer = "";

    EACH (Variant, variant, found ? worker->run->experiment->variants : NULL) {
        const BuildOptions *build = &variant->spec->build;

        if (variant->spec->installed ||
            !list_add_once(asked, arena_printf(arena, "%s\n%s", or_empty(build->cc), or_empty(build->cflags))))
            continue;
        answer = ask_host(worker, arena, build, error);
        if (!answer)
            return false;
        for (const Library *library = libraries; library->name; library++)
            found &= line_of(arena, answer, library) ? found : ~library_bit(library);
    }
    /* A host that only runs the load has no machine, and its build is not reported. */
    if (asked->len && worker->machine && !record_choice(worker, arena, found, error))
        return false;
    GString *lines = g_string_new(NULL);

    for (const Library *library = libraries; library->name; library++)
        g_string_append(lines, found & library_bit(library) ? line_of(arena, answer, library) : "");
    worker->libraries = g_string_free(lines, FALSE);
    return true;
}

bool libraries_choose(Worker *worker, Arena *arena, const Variant *variant, GPtrArray *options, const char **versions,
                      GError **error)
{
    const BuildOptions *build = &variant->spec->build;
    LibrarySet chosen = worker->run->needs->known[variant->index] & ~libraries_named(build);

    if (!worker->libraries && !find_libraries(worker, arena, error))
        return false;
    for (const Library *library = libraries; library->name; library++)
        chosen &= line_of(arena, worker->libraries, library) ? chosen : ~library_bit(library);
    g_ptr_array_extend(options, libraries_options(arena, chosen, build), NULL, NULL);
    *versions = worker->libraries;
    return true;
}

bool libraries_has_patch(const Run *run, const Variant *variant)
{
    return run->needs->patches[variant->index];
}

bool libraries_check_build(Worker *worker, const Variant *variant, const BuildResult *result, const Build *baseline,
                           GError **error)
{
    Run *run = worker->run;
    g_autoptr(Arena) arena = arena_new();
    Uncompiled found = patch_code_judge(arena, run->needs->patches[variant->index], result->macros, result->objects,
                                        g_strcmp0(result->install_sha256, baseline->install_sha256) == 0);

    found.host = worker->queue->host->name;
    found.variant = variant->index;
    WITH_LOCK(run);
    const Uncompiled *earlier = uncompiled_find(run->experiment, found.host, found.variant);

    /* Trials from an earlier build, or from another machine of a pool, still count. So the gravest finding stands. */
    if (found.extent <= (earlier ? earlier->extent : UNCOMPILED_NONE))
        return true;
    if (found.extent > UNCOMPILED_ASIDE)
        notify(run->notifier, NOTICE_WARNING, "%s: code that %s changes is not compiled: %s", worker->options.label,
               variant->name, found.cause);
    uncompiled_record(run->experiment, &found);
    return store_put_uncompiled(run->store, run->experiment, &found, error);
}
