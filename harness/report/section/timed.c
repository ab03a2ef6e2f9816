/* Which of the user's statements were timed, where that is more than one plain query. */
#include "harness/report/section/sections.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/action.h"

#define KEYWORDS_SHOWN 5

/* What the rows of one workload of the user's have. */
typedef struct {
    const Workload *first;
    GPtrArray *timed, *session; /* char: the statements' first words, each once */
    int most_statements;
    bool analyzes;
    bool has_fresh, has_other; /* rows with a server for each execution, and rows without */
} Family;

static void add_keywords(GPtrArray *keywords, const GPtrArray *statements)
{
    EACH (SqlStatement, statement, statements) {
        if (keywords->len < KEYWORDS_SHOWN && g_ascii_isalpha(*statement->keyword))
            list_add_once(keywords, statement->keyword);
    }
}

static void add_workload(Arena *arena, Family *family, const Workload *workload)
{
    const GPtrArray *statements = actions_statements(arena, workload, workload->statement);

    if (statements->len > 1)
        add_keywords(family->timed, statements);
    add_keywords(family->session, actions_statements(arena, workload, workload->session));
    family->has_fresh |= workload->fresh;
    family->has_other |= !workload->fresh;
    family->most_statements = MAX(family->most_statements, list_length(statements));
    EACH (SqlStatement, statement, statements)
        family->analyzes |= strcmp(statement->keyword, "EXPLAIN") == 0 && sql_shape(arena, statement->text).analyzes;
}

static const char *describe(Arena *arena, const Family *family)
{
    const Workload *workload = family->first;
    const char *keywords = arena_take(arena, text_join(family->timed, ", "));
    GPtrArray *phrases = arena_list(arena);

    if (workload->suite_size > 1)
        g_ptr_array_add(phrases, arena_printf(arena, "each of %d queries by itself", workload->suite_size));
    if (family->most_statements > 1 && workload->suite_size > 1)
        g_ptr_array_add(phrases, arena_printf(arena, "a row's statements together (%s)", keywords));
    else if (family->most_statements > 1)
        g_ptr_array_add(phrases, arena_printf(arena, "%d statements together (%s)", family->most_statements, keywords));
    if (family->has_fresh && family->has_other)
        g_ptr_array_add(phrases, "each execution of a write on a new server, with empty buffers");
    if (list_length(workload->only_included))
        g_ptr_array_add(phrases,
                        arena_printf(arena, "no row for the set-up or included %s",
                                     arena_take(arena, text_enumerate(workload->only_included, KEYWORDS_SHOWN))));
    if (family->analyzes)
        g_ptr_array_add(phrases, "EXPLAIN ANALYZE as written, with the cost of its instruments");
    if (family->session->len && !phrases->len)
        g_ptr_array_add(phrases, "one statement");
    if (family->session->len)
        g_ptr_array_add(phrases, arena_printf(arena, "not the %s that ran once in each session",
                                              words_list(arena, family->session)));
    return arena_take(arena, text_join(phrases, "; "));
}

void section_timed(Document *document, const Analysis *analysis)
{
    Arena *arena = document->arena;
    GPtrArray *families = arena_list(arena);
    const char *label = "Timed";
    Family *family = NULL;

    EACH (Workload, workload, analysis->experiment->matrix->workloads) {
        if (!workload->statement || workload->library)
            continue;
        if (!family || strcmp(family->first->family, workload->family) != 0) {
            g_ptr_array_add(families, family = ARENA_NEW(arena, Family, 1));
            *family = (Family){.first = workload, .timed = arena_list(arena), .session = arena_list(arena)};
        }
        add_workload(arena, family, workload);
    }
    EACH (Family, each, families) {
        const char *text = describe(arena, each);

        if (!*text)
            continue;
        document_field(document, label, "%s%s%s", families->len > 1 ? each->first->family : "",
                       families->len > 1 ? ": " : "", text);
        label = "";
    }
}

void section_making(Document *document, const Analysis *analysis)
{
    GPtrArray *scripts = arena_list(document->arena);
    int made = 0, vacuumed = 0;

    EACH (Workload, workload, analysis->experiment->matrix->workloads) {
        if (!workload->making)
            continue;
        list_add_once(scripts, workload->making);
        made++;
        vacuumed += workload->vacuum && !workload->makes_in_session;
    }
    if (scripts->len)
        document_add(document, PART_PARAGRAPH, "The earlier statements of %s make the data, and were not timed.%s",
                     scripts->len > KEYWORDS_SHOWN ? "some scripts" : words_list(document->arena, scripts),
                     vacuumed == made ? " VACUUM ANALYZE followed them."
                     : vacuumed       ? " VACUUM ANALYZE followed some of them."
                                      : "");
}
