#include "harness/analysis/build_kind.h"

#include <string.h>

#include "harness/base/text.h"

/* The first group of the pattern's last match, since a later flag beats an earlier one. NULL if there is none. */
static const char *last_match(Arena *arena, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *found = NULL;

    for (g_regex_match(regex, or_empty(text), 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        found = arena_take(arena, g_match_info_fetch(match, 1));
    return found;
}

static const char *level_in(Arena *arena, const char *flags)
{
    return last_match(arena, "(?:^|[\\s,'\"\\[])(-O\\w*)", flags);
}

/* The user's own flags for the compiler; NULL if there are none. `given` has an option on each line. */
static const char *own_flags(Arena *arena, const BuildOptions *options, const char *given)
{
    const char *flags = last_match(arena, "^(?:CFLAGS|(?:-D)?c_args)=(.*)", given);

    return flags ? flags : options->cflags;
}

static const char *meson_level(Arena *arena, const char *given)
{
    static const char *const types[][2] = {{"plain", "-O0"}, {"debug", "-O0"}, {"minsize", "-Os"}, {"release", "-O3"}};
    const char *level = last_match(arena, "^(?:-D|--)?optimization[=\\n](\\w+)", given);
    const char *type = last_match(arena, "^(?:-D|--)?buildtype[=\\n](\\w+)", given);

    if (level)
        return arena_printf(arena, "-O%s", strcmp(level, "plain") == 0 ? "0" : level);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_strcmp0(type, types[i][0]) == 0)
            return types[i][1];
    }
    return "-O2";
}

/* What pg_config tells is what happened. Some releases keep Meson's own level out of it. */
const char *build_level(Arena *arena, const BuildOptions *options, const Build *build)
{
    const char *given = arena_take(arena, text_join(options->options, "\n"));
    const char *told = last_match(arena, "^CFLAGS = (.*)", build ? build->pg_config : NULL);
    const char *flags = told ? told : own_flags(arena, options, given), *level = level_in(arena, flags);

    if (build_uses_meson(options)) {
        level = level ? level : level_in(arena, own_flags(arena, options, given));
        return level ? level : meson_level(arena, given);
    }
    return level ? level : (flags ? "-O0" : "-O2");
}

bool build_is_optimised(const BuildOptions *options, const Build *build)
{
    g_autoptr(Arena) arena = arena_new();
    const char *level = build_level(arena, options, build);

    return strcmp(level, "-O0") != 0 && strcmp(level, "-Og") != 0;
}

bool build_has_assertions(const BuildOptions *options, const Build *build)
{
    g_autoptr(Arena) arena = arena_new();
    const char *given = arena_take(arena, text_join(options->options, "\n"));
    const char *choice = last_match(arena, "^((?:--enable-|--disable-|-D)?cassert\\b.*)", given);
    const char *const texts[] = {given, options->cflags, build ? build->pg_config : NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i] && strstr(texts[i], "-DUSE_ASSERT_CHECKING"))
            return true;
    }
    return choice && g_regex_match_simple("^--enable-cassert(=yes)?$|=true$", choice, G_REGEX_CASELESS, 0);
}
