#include "harness/base/pattern.h"

GRegex *pattern_compile(const char *pattern)
{
    static GHashTable *compiled;
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    compiled = compiled ? compiled : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (char *)pattern, g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    return g_hash_table_lookup(compiled, pattern);
}

bool pattern_matches(const char *pattern, const char *text)
{
    return g_regex_match(pattern_compile(pattern), text, 0, NULL);
}

char *pattern_capture(const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(pattern_compile(pattern), text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *pattern_remove(const char *pattern, const char *text)
{
    char *rest = g_regex_replace_literal(pattern_compile(pattern), text, -1, 0, "", 0, NULL);

    return rest ? rest : g_strdup(text);
}
