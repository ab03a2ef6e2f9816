#include "harness/search/slice.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/sql_token.h"
#include "harness/search/enlarge.h"
#include "harness/search/unwrap.h"

/* Settings that belong to the search, or that a server cannot start with. */
#define OWN_SETTINGS                                                                                                   \
    "^(search_path|role|session_|transaction_|default_transaction_|client_|log_|debug_|synchronous_commit|seed)|"      \
    "timeout$|tablespace"

/* A step whose work stands. */
typedef struct {
    const Step *step;
    const char *name;   /* of the object that it makes, or NULL */
    const char *parent; /* of the object that it changes or adds to, or NULL */
    bool always;        /* any step may need it */
    bool needed;        /* by the step that is cut out */
} Effect;

/* What a script has done up to some step. */
typedef struct {
    Arena *arena;
    GPtrArray *effects, *settings;           /* Effect, Pair */
    GPtrArray *kept_effects, *kept_settings; /* from before the open transaction; NULL outside one */
} State;

/* Without its schema, and in lower case. */
static const char *take_name(Arena *arena, Token *token)
{
    while (TOKEN_IS(*token, "IF", "NOT", "EXISTS", "ONLY", "CONCURRENTLY", "("))
        *token = token_after(*token);
    while (*token_after(*token).start == '.')
        *token = token_after(token_after(*token));
    bool quoted = *token->start == '"' && token->end - token->start > 2;
    const char *name =
        arena_take(arena, g_ascii_strdown(token->start + quoted, token->end - token->start - 2 * quoted));

    *token = token_after(*token);
    return name;
}

static const char *name_after(Arena *arena, Token word)
{
    Token token = token_after(word);

    return *word.start && *word.start != ')' ? take_name(arena, &token) : NULL;
}

/* The word that says what a CREATE, an ALTER or a DROP is about. */
static Token kind_of(Token first)
{
    Token kind = token_after(first);

    while (TOKEN_IS(kind, "OR", "REPLACE", "GLOBAL", "LOCAL", "TEMP", "TEMPORARY", "UNLOGGED", "UNIQUE", "RECURSIVE",
                    "MATERIALIZED", "CONSTRAINT", "FOREIGN", "DATA", "TEXT", "SEARCH", "PROPERTY", "ACCESS"))
        kind = token_after(kind);
    return kind;
}

static Effect effect_of_create(Arena *arena, Token first)
{
    Token kind = kind_of(first), rest = token_after(kind);
    Effect effect = {.always = TOKEN_IS(kind, "EXTENSION")};

    if (TOKEN_IS(kind, "EVENT", "PUBLICATION"))
        return effect;
    if (TOKEN_IS(rest, "MAPPING"))
        return (Effect){.parent = name_after(arena, TOKEN_FIND(rest, "SERVER"))};
    if (!TOKEN_IS(rest, "ON"))
        effect.name = take_name(arena, &rest);
    if (TOKEN_IS(kind, "INDEX", "TRIGGER", "POLICY"))
        effect.parent = name_after(arena, TOKEN_FIND(rest, "ON"));
    else if (TOKEN_IS(kind, "RULE", "STATISTICS"))
        effect.parent = name_after(arena, TOKEN_FIND(rest, "TO", "FROM"));
    else if (TOKEN_IS(kind, "TABLE"))
        effect.parent = name_after(arena, TOKEN_FIND(rest, "OF", "INHERITS"));
    return effect;
}

static Effect effect_of(Arena *arena, const Step *step)
{
    Token first = token_first(step->text);
    Effect effect = {0};

    if (TOKEN_IS(first, "CREATE"))
        effect = effect_of_create(arena, first);
    else if (TOKEN_IS(first, "ALTER") && !TOKEN_IS(kind_of(first), "EVENT", "PUBLICATION"))
        effect.parent = name_after(arena, kind_of(first));
    else if (TOKEN_IS(first, "INSERT", "DELETE", "MERGE"))
        effect.parent = name_after(arena, token_after(first));
    else if (TOKEN_IS(first, "UPDATE", "TRUNCATE") || step->input)
        effect.parent = name_after(arena, TOKEN_IS(token_after(first), "TABLE") ? token_after(first) : first);
    else if (TOKEN_IS(first, "SELECT") && *TOKEN_FIND(first, "INTO").start)
        effect.name = name_after(arena, TOKEN_IS(token_after(TOKEN_FIND(first, "INTO")), "TABLE")
                                            ? token_after(TOKEN_FIND(first, "INTO"))
                                            : TOKEN_FIND(first, "INTO"));
    if (TOKEN_IS(first, "ALTER") && *TOKEN_FIND(first, "RENAME").start)
        effect.name = name_after(arena, TOKEN_FIND(first, "TO"));
    /* A change to a catalog would reach the other candidates. */
    if (effect.parent && g_str_has_prefix(effect.parent, "pg_"))
        effect = (Effect){0};
    effect.step = step;
    return effect;
}

/* What was added to an object goes with it. */
static void drop(State *state, const char *name)
{
    GPtrArray *left = arena_list(state->arena), *gone = arena_list_of(state->arena, name);

    EACH (Effect, effect, state->effects) {
        if (g_strcmp0(effect->name, name) != 0 && !(effect->parent && list_contains(gone, effect->parent)))
            g_ptr_array_add(left, effect);
        else if (effect->name)
            list_add_once(gone, effect->name);
    }
    state->effects = left;
}

static void play_drop(State *state, Token first)
{
    for (Token token = kind_of(first); *token.start && *token.start != ')'; token = TOKEN_FIND(token, ",")) {
        token = token_after(token);
        drop(state, take_name(state->arena, &token));
    }
}

/* An empty value stands for a setting that was reset. */
static void play_set(State *state, Token first)
{
    Token name = token_after(first);

    if (TOKEN_IS(name, "LOCAL", "SESSION"))
        name = token_after(name);
    while (TOKEN_IS(token_after(name), "."))
        name.end = token_after(token_after(name)).end;
    Token sign = token_after(name), value = token_after(sign);
    const char *word = arena_take(state->arena, g_ascii_strdown(name.start, name.end - name.start));
    bool single = !*token_after(value).start && *value.start == '\'' && value.end - value.start >= 2;
    const char *text =
        arena_take(state->arena, g_strndup(value.start + single, strlen(value.start) - 2 * (size_t)single));

    if (TOKEN_IS(name, "ALL"))
        state->settings = arena_list(state->arena);
    else if (TOKEN_IS(first, "RESET") || TOKEN_IS(value, "DEFAULT"))
        pairs_set(state->arena, state->settings, word, "");
    else if (TOKEN_IS(sign, "=", "TO") && !strpbrk(text, "'\"\n") &&
             g_regex_match_simple("^[\\w.]+$", word, G_REGEX_RAW, 0) &&
             !g_regex_match_simple(OWN_SETTINGS, word, G_REGEX_RAW, 0))
        pairs_set(state->arena, state->settings, word, text);
}

static GPtrArray *copy_of_settings(Arena *arena, const GPtrArray *settings)
{
    GPtrArray *copy = arena_list(arena);

    EACH (Pair, setting, settings)
        pairs_set(arena, copy, setting->name, setting->value);
    return copy;
}

/* The tests mostly make a setting in a transaction for that alone, so all of them end with it. */
static void play_transaction(State *state, Token first)
{
    bool open = state->kept_effects;

    if (TOKEN_IS(first, "BEGIN", "START") && !open) {
        state->kept_effects = arena_list(state->arena);
        g_ptr_array_extend(state->kept_effects, state->effects, NULL, NULL);
        state->kept_settings = copy_of_settings(state->arena, state->settings);
    } else if (TOKEN_IS(first, "COMMIT", "END", "ROLLBACK", "ABORT") && open && !*TOKEN_FIND(first, "TO").start) {
        if (TOKEN_IS(first, "ROLLBACK", "ABORT"))
            state->effects = state->kept_effects;
        state->settings = state->kept_settings;
        state->kept_effects = NULL;
    }
}

static void play(State *state, const Step *step)
{
    Token first = token_first(step->text);

    if (step->reconnects)
        state->settings = arena_list(state->arena);
    play_transaction(state, first);
    if (step->failed || step->generates)
        return;
    Effect effect = effect_of(state->arena, step);

    if (TOKEN_IS(first, "DROP"))
        play_drop(state, first);
    else if (TOKEN_IS(first, "SET", "RESET"))
        play_set(state, first);
    else if (TOKEN_IS(first, "LOAD"))
        pairs_set(state->arena, state->settings, LOADED_LIBRARIES,
                  g_strstrip(g_strdelimit(arena_copy(state->arena, first.end), "'", ' ')));
    else if (effect.name || effect.parent)
        g_ptr_array_add(state->effects, ARENA_COPY(state->arena, effect));
}

static State state_before(Arena *arena, const TestScript *script, int place)
{
    State state = {.arena = arena, .effects = arena_list(arena), .settings = arena_list(arena)};

    EACH (Step, step, script->prelude ? script->prelude->steps : NULL)
        play(&state, step);
    for (int i = 0; i < place; i++)
        play(&state, list_at(script->steps, i));
    return state;
}

/* Words within strings count, since a function's body is one. So does all that may be a name in quotes. */
static void add_words(GHashTable *words, const char *text)
{
    for (const char *quote = text; (quote = strpbrk(quote, "\"'")); quote++)
        g_hash_table_add(words, g_ascii_strdown(quote + 1, (gssize)strcspn(quote + 1, "\"'")));
    while (*text) {
        gsize length = 0;

        while (g_ascii_isalnum(text[length]) || text[length] == '_' || (guchar)text[length] >= 0x80)
            length++;
        if (length)
            g_hash_table_add(words, g_ascii_strdown(text, (gssize)length));
        text += MAX(length, 1);
    }
}

static bool is_needed(const Effect *effect, GHashTable *words)
{
    return effect->always || (effect->name && g_hash_table_contains(words, effect->name)) ||
           (effect->parent && g_hash_table_contains(words, effect->parent));
}

/* Sets each effect's `needed` for this text. */
static void mark_needed(const GPtrArray *effects, const char *text)
{
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint known = 0;

    EACH (Effect, effect, effects)
        effect->needed = false;
    for (add_words(words, text); g_hash_table_size(words) > known;) {
        known = g_hash_table_size(words);
        EACH (Effect, effect, effects) {
            if (effect->needed || !is_needed(effect, words))
                continue;
            effect->needed = true;
            add_words(words, effect->step->text);
        }
    }
}

/* A set-up runs in a session of its own, so what it makes may not be temporary. */
static Step *lasting_form(Arena *arena, const Step *step)
{
    Token first = token_first(step->text), word = token_after(first);
    Step *copy = ARENA_COPY(arena, *step);

    while (TOKEN_IS(word, "OR", "REPLACE", "GLOBAL", "LOCAL"))
        word = token_after(word);
    if (TOKEN_IS(first, "CREATE") && TOKEN_IS(word, "TEMP", "TEMPORARY"))
        copy->text = arena_printf(arena, "%.*s%s", (int)(word.start - step->text), step->text, token_after(word).start);
    return copy;
}

static bool makes_extension(const GPtrArray *effects, const char *name)
{
    EACH (Effect, effect, effects) {
        if (g_strcmp0(effect->name, name) == 0 && TOKEN_IS(kind_of(token_first(effect->step->text)), "EXTENSION"))
            return true;
    }
    return false;
}

/* Whether a step is about an object outside any schema. */
static bool is_shared(Token first)
{
    return TOKEN_IS(first, "CREATE", "ALTER") &&
           TOKEN_IS(kind_of(first), "EXTENSION", "WRAPPER", "SERVER", "USER", "ROLE", "GROUP");
}

/*
 * Candidates that are counted together have a schema each, but share all else. A count cannot show whether one of them
 * needs a shared object, so that is always made. The changes to such objects are kept or left out together.
 */
static const char *setup_of(Arena *arena, Shape *shape, const char *extension, const GPtrArray *steps)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) changes = g_string_new(NULL);
    GString *setup = g_string_new(NULL);

    if (extension)
        g_string_append_printf(setup, "CREATE EXTENSION IF NOT EXISTS \"%s\" CASCADE;\n", extension);
    EACH (Step, step, steps) {
        Token first = token_first(step->text);
        const char *text = shape_quote(arena, step_for_psql(scratch, step));

        if (is_shared(first))
            g_string_append(TOKEN_IS(first, "ALTER") ? changes : setup, text);
        else
            g_string_append(setup, shape_add_optional(arena, shape, text, step->shown));
    }
    if (changes->len)
        g_string_append(setup, shape_add_optional(arena, shape, arena_copy(arena, changes->str), NULL));
    return arena_take(arena, g_string_free(setup, FALSE));
}

/* The Steps that a statement needs. Their texts are added to `made`. */
static GPtrArray *needed_steps(const State *state, const char *statement, GPtrArray *made)
{
    GPtrArray *steps = arena_list(state->arena);

    mark_needed(state->effects, statement);
    EACH (Effect, effect, state->effects) {
        if (!effect->needed)
            continue;
        Step *step = lasting_form(state->arena, effect->step);

        g_ptr_array_add(steps, step);
        g_ptr_array_add(made, (void *)step->text);
    }
    return steps;
}

Shape *slice_step(Arena *arena, const TestScript *script, int place)
{
    g_autoptr(Arena) scratch = arena_new();
    const Step *target = list_at(script->steps, place);
    State state = state_before(scratch, script, place);
    GPtrArray *made = arena_list(scratch), *steps = needed_steps(&state, target->text, made);
    const char *statement = unwrap_query(scratch, target->text, made);

    if (!statement)
        return NULL;
    if (statement != target->text) {
        made = arena_list(scratch);
        steps = needed_steps(&state, statement, made);
    }
    g_autofree char *file = g_path_get_basename(script->path);
    Shape *shape = shape_new(arena, arena_printf(arena, "%s:%d", file, target->line), FROM_TESTS);
    bool lacks_extension = script->extension && !makes_extension(state.effects, script->extension);

    shape->setup = setup_of(arena, shape, lacks_extension ? script->extension : NULL, steps);
    EACH (Pair, setting, target->reconnects ? NULL : state.settings) {
        if (*setting->value)
            pairs_set(arena, shape->settings, arena_copy(arena, setting->name),
                      shape_add_optional(arena, shape, shape_quote(arena, setting->value), NULL));
    }
    shape->statement = shape_quote(arena, script_repeatable(scratch, statement));
    enlarge(arena, shape, statement, made);
    return shape;
}

GPtrArray *slice_lasting(Arena *arena, const TestScript *from, const TestScript *on)
{
    g_autoptr(Arena) scratch = arena_new();
    GPtrArray *steps = arena_list(arena), *tables = arena_list(scratch);

    EACH (Effect, effect, on ? state_before(scratch, on, list_length(on->steps)).effects : NULL) {
        if (effect->name)
            g_ptr_array_add(tables, (void *)effect->name);
    }
    EACH (Effect, effect, state_before(scratch, from, list_length(from->steps)).effects) {
        if (!on || (effect->parent && list_contains(tables, effect->parent) &&
                    TOKEN_IS(kind_of(token_first(effect->step->text)), "INDEX")))
            g_ptr_array_add(steps, (void *)effect->step);
    }
    return steps;
}
