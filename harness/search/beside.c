#include "harness/search/beside.h"

#include <string.h>

#include "harness/load/kind.h"
#include "harness/reach/pick.h"
#include "harness/search/cover.h"

/* Code that a count of one session's instructions says little about. */
#define SHARED_CODE "LWLock|SpinLock|s_lock|pg_atomic|ConditionVariable|Latch|Semaphore|" COVER_WAITS

static bool changes_shared_code(const ChangedCode *code)
{
    EACH (ChangedFile, file, code->files) {
        for (guint i = 0; i < file->spans->len; i++) {
            LineSpan span = g_array_index(file->spans, LineSpan, i);

            for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++) {
                if (g_regex_match_simple(SHARED_CODE, file->lines[line - 1], G_REGEX_RAW, 0))
                    return true;
            }
        }
        if (strstr(file->path, "/lmgr/"))
            return true;
    }
    return false;
}

static bool is_candidate(const SearchSubject *subject, const WorkloadReach *found)
{
    return list_contains(subject->written.from_library, found->workload->name);
}

/* Whether it runs a changed line that no candidate runs. */
static bool runs_more(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change,
                      const WorkloadReach *found)
{
    for (guint i = 0; i < change->lines->len; i++) {
        bool by_statement = index_runs(indexed, list_at(change->lines, (int)i));

        EACH (WorkloadReach, other, change->workloads)
            by_statement |= other->runs[i] > 0 && is_candidate(subject, other);
        if (found->runs[i] > 0 && !by_statement)
            return true;
    }
    return false;
}

static GPtrArray *pick_one_more(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change)
{
    bool shared = changes_shared_code(subject->code[BASE]) || changes_shared_code(subject->code[PATCHED]);

    EACH (WorkloadReach, found, change->workloads) {
        found->reach.why = "";
        if (!found->reach.run_lines || is_candidate(subject, found))
            continue;
        if (runs_more(subject, indexed, change, found))
            found->reach.why = "runs changed lines that no statement does";
        else if (shared && found->workload->kind->has_clients)
            found->reach.why = "has several clients, and the change is about locks or waits";
        if (*found->reach.why)
            return arena_list_of(subject->arena, &found->reach);
    }
    return arena_list(subject->arena);
}

/* A coverage build has no LLVM, so no count of lines leads to the workloads that use it. */
static void add_jit(const SearchSubject *subject, const char *variant, GPtrArray *picks)
{
    bool changes_jit = false;

    EACH (ChangedFile, file, subject->code[PATCHED]->files)
        changes_jit |= strstr(file->path, "/jit/") != NULL;
    EACH (Workload, workload, changes_jit ? subject->matrix->workloads : NULL) {
        bool wanted = g_str_has_prefix(workload->name, "jit-");

        EACH (Reach, pick, picks)
            wanted &= strcmp(pick->workload, workload->name) != 0;
        if (!wanted)
            continue;
        Reach *reach = ARENA_NEW(subject->arena, Reach, 1);

        *reach = (Reach){.variant = variant, .workload = workload->name, .why = "uses the JIT, which is changed"};
        g_ptr_array_add(picks, reach);
    }
}

/* A workload may pass the places of the changes, and enter none of the code that is added there. */
GPtrArray *beside_pick(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change, bool has_cases,
                       GError **error)
{
    Arena *arena = subject->arena;
    const GPtrArray *picks = has_cases ? pick_one_more(subject, indexed, change) : reach_pick(arena, change);
    GPtrArray *names = arena_list(arena), *counted = arena_list(arena);
    ChangeReach own = {.variant = change->variant, .code = subject->code[PATCHED]};

    EACH (Reach, pick, picks)
        g_ptr_array_add(names, (void *)pick->workload);
    if (names->len && !reach_count(arena, subject->matrix, &(Covered){.variants = {change->variant}, .only = names},
                                   false, arena_list_of(arena, &own), subject->notifier, error))
        return NULL;
    EACH (Reach, pick, picks) {
        Reach *reach = ARENA_NEW(arena, Reach, 1);

        *reach = (Reach){.variant = change->variant,
                         .workload = pick->workload,
                         .changed_lines = list_length(own.lines),
                         .why = pick->why};
        EACH (WorkloadReach, found, own.workloads) {
            if (strcmp(found->workload->name, pick->workload) == 0)
                reach->run_lines = found->reach.run_lines;
        }
        g_ptr_array_add(counted, reach);
    }
    add_jit(subject, change->variant, counted);
    return counted;
}
