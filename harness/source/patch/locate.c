#include "harness/source/patch/locate.h"

#include <string.h>

#include "harness/base/text.h"

static bool has_part(const char *path, const char *part)
{
    for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL) {
        if (strcspn(at, "/") == strlen(part) && g_ascii_strncasecmp(at, part, strlen(part)) == 0)
            return true;
    }
    return false;
}

static bool leaves_tree(const char *path)
{
    return path[0] == '/' || has_part(path, "..");
}

/* Without "./" and doubled slashes. */
static const char *tidy(Arena *arena, const char *name)
{
    g_autofree char *absolute = g_canonicalize_filename(name, "/");

    return arena_copy(arena, absolute + strspn(absolute, "/"));
}

/*
 * NULL if the section has no usable name of this kind. CVS's RCS file lies outside the tree, but its name ends in the
 * path.
 */
static const char *usable_name(const Locator *locator, const Section *section, int which)
{
    const char *name = section->names[which];

    if (!name || strlen(name) > MAX_PATH_LENGTH || (which != NAME_RCS && leaves_tree(name)) || has_part(name, ".git"))
        return NULL;
    return tidy(locator->arena, name);
}

static const char *without_first(const char *name)
{
    return strchr(name, '/') ? strchr(name, '/') + 1 : NULL;
}

static bool starts_at_top(const Locator *locator, const char *name)
{
    g_autofree char *first = g_strndup(name, strcspn(name, "/"));

    return without_first(name) && draft_has_folder(locator->draft, first);
}

/* Whether the names start with git's a/ and b/, and the tree has no folders of those names. */
static bool is_lettered(const Locator *locator, const Section *section)
{
    const char *old = section->names[NAME_OLD], *new = section->names[NAME_NEW], *one = new ? new : old;

    if (old && new != NULL && old[0] != new[0] && strcspn(old, "/") == 1 && strcspn(new, "/") == 1)
        return old[1] && new[1] && old[0] != '.' && new[0] != '.';
    return one && (g_str_has_prefix(one, "a/") || g_str_has_prefix(one, "b/")) && !starts_at_top(locator, one);
}

/*
 * Drops leading folders until the path names a file, but not a folder that the tree has. It drops two or more to reach
 * the top only if the old and new names differ that far: a missing contrib/x/Makefile is not the top Makefile.
 */
static const char *find_by_dropping(const Locator *locator, const Section *section, const char *name)
{
    const char *old = section->names[NAME_OLD], *new = section->names[NAME_NEW];
    g_autofree char *old_folder = old ? g_path_get_dirname(old) : NULL,
                    *new_folder = new ? g_path_get_dirname(new) : NULL;
    g_autofree char *old_last = old ? g_path_get_basename(old_folder) : NULL;
    g_autofree char *new_last = new ? g_path_get_basename(new_folder) : NULL;
    bool differ = old_last && new_last && strcmp(old_last, new_last) != 0;
    int dropped = is_lettered(locator, section) && without_first(name);

    for (const char *rest = dropped ? without_first(name) : name; rest; rest = without_first(rest), dropped++) {
        if (draft_has_file(locator->draft, rest) && (dropped < 2 || without_first(rest) || differ))
            return rest;
        if (starts_at_top(locator, rest))
            break;
    }
    return NULL;
}

/* The prefixes that are left of two paths when their common last components are removed. */
static Prefix prefix_between(Arena *arena, const char *name, const char *path)
{
    size_t from = strlen(name), to = strlen(path);
    int parts = 0;

    for (size_t i = from, j = to; i && j && name[i - 1] == path[j - 1];) {
        i--, j--;
        if ((!i || name[i - 1] == '/') && (!j || path[j - 1] == '/')) {
            from = i;
            to = j;
            parts++;
        }
    }
    return (Prefix){arena_take(arena, g_strndup(name, from)), arena_take(arena, g_strndup(path, to)), parts};
}

static const char *by_prefix(const Locator *locator, const Section *section, const char *name)
{
    const Prefix *prefix = &locator->prefix;

    if (!name || !prefix->from || !g_str_has_prefix(name, prefix->from) ||
        (section->new_path && strchr(prefix->from, '/') == strrchr(prefix->from, '/')) ||
        (!*prefix->from && is_lettered(locator, section)))
        return NULL;
    return arena_printf(locator->arena, "%s%s", prefix->to, name + strlen(prefix->from));
}

/* Finds an existing file. If the name is the end of several paths, two of them are put into `rivals`. */
static const char *find_existing(Locator *locator, const Section *section, const char *rivals[2])
{
    const char *new = usable_name(locator, section, NAME_NEW), *path = by_prefix(locator, section, new);

    if (path && draft_has_file(locator->draft, path))
        return path;
    /* CVS's name comes first, since it is whole even if the diff was made in a subfolder. */
    for (const int *which = (const int[]){NAME_RCS, NAME_NEW, NAME_OLD, NAME_INDEX, -1}; *which >= 0; which++) {
        const char *name = usable_name(locator, section, *which);

        if (name && (path = find_by_dropping(locator, section, name)))
            return path;
    }
    for (int which = NAME_NEW; which <= NAME_OLD && !section->may_create; which++) {
        const char *name = usable_name(locator, section, which);

        if (name && is_lettered(locator, section) && without_first(name))
            name = without_first(name);
        if (name && draft_find_suffix(locator->draft, name, rivals))
            return rivals[1] ? NULL : arena_copy(locator->arena, rivals[0]);
    }
    return NULL;
}

/*
 * A short name such as "Makefile" fits many places. So the longest name decides the prefix, and among equals one that
 * is not at the top.
 */
void locate_learn(Locator *locator, const Section *section)
{
    if (section->new_path || section->creates || section->may_create)
        return;

    Locator unbiased = {.arena = locator->arena, .draft = locator->draft};
    const char *rivals[2] = {0}, *name = usable_name(locator, section, NAME_NEW);
    const char *path = name ? find_existing(&unbiased, section, rivals) : NULL;
    Prefix prefix = path ? prefix_between(locator->arena, name, path) : (Prefix){0};

    if (prefix.parts > locator->prefix.parts || (prefix.parts && prefix.parts == locator->prefix.parts && *prefix.to))
        locator->prefix = prefix;
}

/* The path of a file that does not exist yet. As a last resort one folder is dropped, as git apply and quilt do. */
static const char *find_missing(const Locator *locator, const Section *section, const char *name)
{
    const char *path = by_prefix(locator, section, name), *old = section->names[NAME_OLD];

    if (path || !without_first(name))
        return path ? path : name;
    if (is_lettered(locator, section))
        return without_first(name);
    if (starts_at_top(locator, name) || g_strcmp0(section->names[NAME_INDEX], name) == 0 ||
        (old && section->names[NAME_NEW] && strcmp(old, section->names[NAME_NEW]) == 0))
        return name;
    return without_first(name);
}

static bool check_path(const Section *section, const char *path, GError **error)
{
    g_autofree char *start = g_strndup(path, 200), *shown = text_printable(start);

    if (leaves_tree(path))
        return patch_error(error, section->text, section->line, "the path %s is outside the tree", shown);
    if (has_part(path, ".git"))
        return patch_error(error, section->text, section->line, "the path %s is inside .git", shown);
    return (strlen(path) <= MAX_PATH_LENGTH && !has_part(path, "") && !has_part(path, ".")) ||
           patch_error(error, section->text, section->line, "\"%s\" is not a valid path", shown);
}

static const char *locate_by_names(Locator *locator, const Section *section, GError **error)
{
    const char *new = usable_name(locator, section, NAME_NEW),
               *name = new ? new : usable_name(locator, section, NAME_OLD);
    const char *rivals[2] = {0};

    /* With no usable name, an unusable one is checked, so that the error says what is wrong with it. */
    if (!name)
        return section->names[section->names[NAME_NEW] ? NAME_NEW : NAME_OLD];

    const char *path = section->creates || section->may_create ? NULL : find_existing(locator, section, rivals);

    if (rivals[1]) {
        patch_error(error, section->text, section->line,
                    "%s could be more than one file\ndetail: The tree has %s and %s.\n"
                    "hint: Make the patch at the top of the tree.",
                    name, rivals[0], rivals[1]);
        return NULL;
    }
    path = path ? path : find_missing(locator, section, name);
    if (!g_str_has_suffix(name, path) && g_str_has_suffix(path, without_first(name) ? without_first(name) : name))
        g_ptr_array_add(locator->notes, arena_printf(locator->arena, "%s:%d: took %s to be %s", section->text->name,
                                                     section->text->lines_before + section->line, name, path));
    return path;
}

/* `git diff --no-index old new` names a file that only one side has as if that side's folder were in the tree. */
static const char *locate_one_sided(const Locator *locator, const Section *section)
{
    const char *name = usable_name(locator, section, section->creates ? NAME_NEW : NAME_OLD);

    if (!name || !section->new_path || !locator->prefix.from)
        return NULL;
    if (section->creates)
        return by_prefix(locator, section, name);
    return section->deletes ? find_by_dropping(locator, section, name) : NULL;
}

bool locate(Locator *locator, const Section *section, const char **old_path, const char **new_path, GError **error)
{
    const char *one_sided = locate_one_sided(locator, section);

    *old_path = section->old_path;
    *new_path = section->new_path;
    if (one_sided || !*new_path)
        *old_path = *new_path = one_sided ? one_sided : locate_by_names(locator, section, error);
    return *new_path && check_path(section, *old_path, error) && check_path(section, *new_path, error);
}
