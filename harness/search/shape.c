#include "harness/search/shape.h"

#include <string.h>

#include "harness/load/sql_text.h"

/* People get a longer repeat as a query that makes it. */
#define LONGEST_REPEAT 100

#define WIDTH 72

#define AT_SIGN "@{}"

Shape *shape_new(Arena *arena, const char *name, Origin origin)
{
    Shape *shape = ARENA_NEW(arena, Shape, 1);

    *shape = (Shape){.name = name,
                     .origin = origin,
                     .setup = "",
                     .reset = "",
                     .statement = "",
                     .settings = arena_list(arena),
                     .variables = arena_list(arena)};
    return shape;
}

const char *shape_quote(Arena *arena, const char *text)
{
    GString *quoted = g_string_new(text);

    g_string_replace(quoted, "@{", AT_SIGN "{", 0);
    g_string_replace(quoted, "@(", AT_SIGN "(", 0);
    return arena_take(arena, g_string_free(quoted, FALSE));
}

const char *shape_add_optional(Arena *arena, Shape *shape, const char *text, const char *shown)
{
    g_autoptr(Arena) scratch = arena_new();
    Variable *variable = ARENA_NEW(arena, Variable, 1);

    *variable = (Variable){.name = arena_printf(arena, "optional%u", shape->variables->len),
                           .choices = arena_list_of(arena, text),
                           .optional = true,
                           .statements = MAX(list_length(sql_split(scratch, "", text, NULL, NULL)), 1),
                           .shown = shown};
    g_ptr_array_add(variable->choices, "");
    g_ptr_array_add(shape->variables, variable);
    return arena_printf(arena, "@{%s}", variable->name);
}

/* The place of the variable whose name follows the two characters at `mark`, or -1. */
static int find_variable(const GPtrArray *variables, const char *mark)
{
    if (mark[1] != '{' && mark[1] != '(')
        return -1;
    size_t length = strcspn(mark + 2, "}|");

    for (int i = 0; mark[2 + length] && i < list_length(variables); i++) {
        const char *name = ((Variable *)list_at(variables, i))->name;

        if (strncmp(name, mark + 2, length) == 0 && !name[length])
            return i;
    }
    return -1;
}

static void add_needed(Shape *shape, const GPtrArray *common, const char *text)
{
    for (const char *mark = text; (mark = strchr(mark, '@')); mark++) {
        int place = find_variable(shape->variables, mark) < 0 ? find_variable(common, mark) : -1;

        if (place >= 0)
            g_ptr_array_add(shape->variables, list_at(common, place));
    }
}

/* The list of variables grows while it is walked. */
void shape_complete(Shape *shape, const GPtrArray *common)
{
    add_needed(shape, common, shape->setup);
    add_needed(shape, common, shape->reset);
    add_needed(shape, common, shape->statement);
    EACH (Pair, setting, shape->settings)
        add_needed(shape, common, setting->value);
    EACH (Variable, variable, shape->variables) {
        EACH (char, choice, variable->choices)
            add_needed(shape, common, choice);
    }
}

static gsize size_for(const Shape *shape)
{
    return sizeof(Candidate) + shape->variables->len * sizeof(int);
}

Candidate *candidate_usual(Arena *arena, const Shape *shape)
{
    Candidate *candidate = arena_own(arena, g_malloc0(size_for(shape)), g_free);

    candidate->shape = shape;
    for (int i = 0; i < list_length(shape->variables); i++)
        candidate->values[i] = ((Variable *)list_at(shape->variables, i))->usual;
    return candidate;
}

Candidate *candidate_with(Arena *arena, const Candidate *candidate, int variable, int value)
{
    Candidate *copy = arena_own(arena, g_memdup2(candidate, size_for(candidate->shape)), g_free);

    copy->values[variable] = value;
    return copy;
}

typedef struct {
    const Candidate *candidate;
    bool *used;
    const char *counter; /* what @{i} stands for */
    GString *queries;    /* for people: those that make the long repeats; otherwise NULL */
    int lists;
} Expansion;

static void expand(Expansion *expansion, const char *text, GString *out);

/* format() gets the text with its own percent signs doubled. `gap` keeps the name apart from a word that follows. */
static void append_list(Expansion *expansion, int count, const char *between, const char *item, const char *gap,
                        GString *out)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) pattern = g_string_new(NULL);

    expansion->counter = "@{i}";
    expand(expansion, item, pattern);
    g_string_replace(pattern, "%", "%%", 0);
    g_string_replace(pattern, "@{i}", "%1$s", 0);
    g_string_append_printf(expansion->queries,
                           "SELECT string_agg(format(%s, i), %s) AS list%d FROM generate_series(1, %d) AS i \\gset\n",
                           sql_literal(arena, pattern->str), sql_literal(arena, between), ++expansion->lists, count);
    g_string_append_printf(out, ":list%d%s", expansion->lists, gap);
}

/* `rest` is what follows the variable's name and its bar. Returns what follows the repeat. */
static const char *append_repeat(Expansion *expansion, int count, const char *rest, GString *out)
{
    const char *bar = strchr(rest, '|'), *end = strstr(rest, "@)");

    g_assert(bar && end && bar < end);
    g_autofree char *between = g_strndup(rest, (gsize)(bar - rest)), *item = g_strndup(bar + 1, (gsize)(end - bar - 1));
    gsize start = out->len;

    for (int i = 1; i <= count; i++) {
        g_autofree char *counter = g_strdup_printf("%d", i);

        expansion->counter = counter;
        g_string_append(out, i > 1 ? between : "");
        expand(expansion, item, out);
    }
    if (expansion->queries && out->len - start > LONGEST_REPEAT)
        append_list(expansion, count, between, item, strchr(" ,;)]", end[strlen("@)")]) ? "" : " ",
                    g_string_truncate(out, start));
    expansion->counter = NULL;
    return end + strlen("@)");
}

static void append_value(Expansion *expansion, const Variable *variable, int value, GString *out)
{
    if (!variable->choices)
        g_string_append_printf(out, "%d", value);
    else if (expansion->queries && variable->shown && value == 0)
        g_string_append(out, variable->shown);
    else
        expand(expansion, list_at(variable->choices, value), out);
}

static void expand(Expansion *expansion, const char *text, GString *out)
{
    const Candidate *candidate = expansion->candidate;

    while (*text) {
        int place = *text == '@' ? find_variable(candidate->shape->variables, text) : -1;

        if (expansion->counter && g_str_has_prefix(text, "@{i}")) {
            g_string_append(out, expansion->counter);
            text += strlen("@{i}");
        } else if (g_str_has_prefix(text, AT_SIGN)) {
            g_string_append_c(out, '@');
            text += strlen(AT_SIGN);
        } else if (place < 0) {
            g_string_append_c(out, *text++);
        } else {
            const Variable *variable = list_at(candidate->shape->variables, place);
            const char *rest = text + strlen("@{}") + strlen(variable->name);

            expansion->used[place] = true;
            if (text[1] == '(')
                rest = append_repeat(expansion, candidate->values[place], rest, out);
            else
                append_value(expansion, variable, candidate->values[place], out);
            text = rest;
        }
    }
}

static const char *expanded(Arena *arena, Expansion *expansion, const char *text)
{
    GString *out = g_string_new(NULL);

    expand(expansion, text, out);
    return g_strstrip(arena_take(arena, g_string_free(out, FALSE)));
}

static CandidateSql expand_all(Arena *arena, const Candidate *candidate, GString *queries)
{
    const Shape *shape = candidate->shape;
    CandidateSql sql = {.settings = arena_list(arena), .used = ARENA_NEW(arena, bool, shape->variables->len + 1)};
    Expansion expansion = {.candidate = candidate, .used = sql.used, .queries = queries};

    sql.setup = expanded(arena, &expansion, shape->setup);
    sql.reset = expanded(arena, &expansion, shape->reset);
    sql.statement = expanded(arena, &expansion, shape->statement);
    EACH (Pair, setting, shape->settings) {
        const char *value = expanded(arena, &expansion, setting->value);

        if (*value)
            pairs_set(arena, sql.settings, setting->name, value);
    }
    return sql;
}

CandidateSql candidate_sql(Arena *arena, const Candidate *candidate)
{
    return expand_all(arena, candidate, NULL);
}

const char *candidate_sql_key(Arena *arena, const CandidateSql *sql)
{
    g_autofree char *settings = pairs_format(sql->settings, "\n"),
                    *all = g_strjoin("\f", sql->setup, settings, sql->reset, sql->statement, NULL);

    return arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1));
}

const char *candidate_setting_sql(Arena *arena, const Pair *setting)
{
    const char *value = sql_literal(arena, setting->value);

    return strcmp(setting->name, LOADED_LIBRARIES) == 0 ? arena_printf(arena, "LOAD %s", value)
                                                        : arena_printf(arena, "SET %s = %s", setting->name, value);
}

/* A line is broken only at a space between tokens, and never if it starts with a backslash. */
static void append_folded(GString *out, const char *text)
{
    gsize line_start = out->len, space = 0;

    for (const char *end; *text; text = end) {
        end = *text == '\\' ? text + strcspn(text, "\n") : sql_token_end(text);
        g_string_append_len(out, text, end - text);
        if (space > line_start && *text != '\n' && out->len - line_start > WIDTH) {
            g_string_insert(out, (gssize)space, "\n ");
            line_start = space + 1;
        }
        if (*text == ' ' && strspn(out->str + line_start, " ") < out->len - line_start)
            space = out->len - 1;
        else if (memchr(text, '\n', (size_t)(end - text)))
            line_start = (gsize)(strrchr(out->str, '\n') + 1 - out->str);
    }
}

const char *candidate_for_people(Arena *arena, const Candidate *candidate)
{
    g_autoptr(GString) script = g_string_new(NULL);
    CandidateSql sql = expand_all(arena, candidate, script);
    GString *folded = g_string_new(NULL);

    if (*sql.setup)
        g_string_append_printf(script, "%s\nVACUUM ANALYZE;\n", sql.setup);
    EACH (Pair, setting, sql.settings)
        g_string_append_printf(script, "%s;\n", candidate_setting_sql(arena, setting));
    if (*sql.reset)
        g_string_append_printf(script, "%s; -- before each execution\n", sql.reset);
    g_string_append_printf(script, "%s;", sql.statement);
    append_folded(folded, script->str);
    return arena_take(arena, g_string_free(folded, FALSE));
}
