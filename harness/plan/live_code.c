#include "harness/plan/live_code.h"

#include <string.h>

#include "harness/source/c_text.h"

/* A directive, or a declaration or a function that is outside any braces. */
typedef struct {
    const char *text;
    bool is_private; /* no other file can use it */
    bool is_dead;
} Item;

typedef struct {
    GPtrArray *items;    /* Item: what the compiler may see */
    GHashTable *texts;   /* of the items */
    GPtrArray *left_out; /* char: the other lines, and the dead items */
} Version;

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* An attribute in a prototype may change how the function or its callers are compiled. */
static bool only_declares(const char *text)
{
    if (*text == '#')
        return strstr(text, "include") && matches("^# ?include ?(<|\".*\\.h\")", text);
    return g_str_has_suffix(text, ";") && !strpbrk(text, "={}") &&
           matches("^(extern\\b|(?!typedef\\b)[\\w *]+[ *]\\w+\\((?!\\*))[^;]*;$", text) &&
           !matches("(\\b|_)(cold|hot|aligned|noinline|always_inline)(\\b|_)", text);
}

static void end_item(Arena *arena, Version *version, const CFile *file, GString *text)
{
    if (text->len && !only_declares(text->str)) {
        Item *item = ARENA_NEW(arena, Item, 1);

        item->text = arena_copy(arena, text->str);
        item->is_private =
            g_str_has_suffix(file->path, ".c") && (*item->text == '#' || g_str_has_prefix(item->text, "static "));
        g_ptr_array_add(version->items, item);
        g_hash_table_add(version->texts, (void *)item->text);
    }
    g_string_truncate(text, 0);
}

static int braces_opened(const char *line)
{
    int opened = 0;
    char quote = '\0';

    for (const char *at = line; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (!quote)
            opened += (*at == '{') - (*at == '}');
    }
    return opened;
}

/* An #if is an item only if its answer is in doubt. */
static void add_file(Arena *arena, Version *version, CBuild *build, const CFile *file)
{
    g_autoptr(GString) code = g_string_new(NULL), directive = g_string_new(NULL);
    Truth truth = TRUTH_NO;
    int depth = 0;

    for (int i = 0; i < file->n_lines; i++) {
        const CLine *line = &file->lines[i];
        const char *text = g_strstrip(arena_copy(arena, line->text));

        if (i == 0 || line->branch != line[-1].branch)
            truth = c_build_compiles(build, file, line->branch);
        if (truth == TRUTH_NO && !line->is_conditional)
            g_ptr_array_add(version->left_out, (void *)text);
        if (truth == TRUTH_NO || (line->is_conditional && c_build_takes(build, file, line->branch) != TRUTH_MAYBE))
            continue;
        if (directive->len || *text == '#') {
            c_text_append_tokens(directive, text);
            if (!g_str_has_suffix(text, "\\"))
                end_item(arena, version, file, directive);
        } else if (!g_str_has_prefix(text, "extern ") || !only_declares(text)) {
            c_text_append_tokens(code, text);
            depth += braces_opened(text);
            if (depth <= 0 && (g_str_has_suffix(text, ";") || g_str_has_suffix(text, "}")))
                end_item(arena, version, file, code);
        }
    }
    end_item(arena, version, file, directive);
    end_item(arena, version, file, code);
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        char after = at[strlen(word)];

        if ((at == text || (!g_ascii_isalnum(at[-1]) && at[-1] != '_')) && !g_ascii_isalnum(after) && after != '_')
            return true;
    }
    return false;
}

static bool live_item_has(const Version *version, const char *name, const Item *except)
{
    EACH (Item, item, version->items) {
        if (item != except && !item->is_dead && has_word(item->text, name))
            return true;
    }
    return false;
}

/* Of a macro, a type, a function or a variable; for the caller to free. NULL if there is none. */
static char *defined_name(const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(?|# ?define (\\w+)|typedef\\b[^(]*\\(\\*(\\w+)\\)\\(|typedef\\b.*\\b(\\w+);$"
                    "|[\\w *]+[ *](\\w+)[(\\[{=;])",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Files that the patch does not change may use a name that both versions have, unless it is private. */
static bool serves_only_left_out(const Version *version, const Version *other, const Item *item)
{
    g_autofree char *name = defined_name(item->text);

    EACH (char, text, name ? version->left_out : NULL) {
        if (has_word(text, name))
            return !live_item_has(version, name, item) && (item->is_private || !live_item_has(other, name, NULL));
    }
    return false;
}

/* Only changed items are looked at. One that is dead may be the only user of another. */
static void mark_dead(Version *version, const Version *other)
{
    for (bool again = true; again;) {
        again = false;
        EACH (Item, item, version->items) {
            if (item->is_dead || g_hash_table_contains(other->texts, item->text) ||
                !serves_only_left_out(version, other, item))
                continue;
            item->is_dead = true;
            g_ptr_array_add(version->left_out, (void *)item->text);
            again = true;
        }
    }
}

/* For the caller to free. */
static char *live_text(const Version *version)
{
    GString *tokens = g_string_new(NULL);

    EACH (Item, item, version->items) {
        if (!item->is_dead)
            c_text_append_tokens(tokens, item->text);
    }
    return g_string_free(tokens, FALSE);
}

bool live_code_differs(CBuild *build, const GPtrArray *old_files, const GPtrArray *new_files)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) old_texts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) new_texts = g_hash_table_new(g_str_hash, g_str_equal);
    Version old = {.items = arena_list(arena), .texts = old_texts, .left_out = arena_list(arena)};
    Version new = {.items = arena_list(arena), .texts = new_texts, .left_out = arena_list(arena)};

    EACH (CFile, file, old_files)
        add_file(arena, &old, build, file);
    EACH (CFile, file, new_files)
        add_file(arena, &new, build, file);
    mark_dead(&old, &new);
    mark_dead(&new, &old);
    g_autofree char *before = live_text(&old), *after = live_text(&new);

    return strcmp(before, after) != 0;
}
