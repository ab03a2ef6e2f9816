#include "harness/source/conditions.h"

#include <string.h>

#include "harness/source/c_text.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* Anyone can write a patch, so recursion has a limit. Beyond it the answer is "maybe". */
#define MOST_DEPTH 40

/* A build does not report these macros: libraries and the compiler define them, or a generator reads their lines. */
static const char unreported_macros[] =
    "^(SSL_|OPENSSL_|LIBRESSL_|TLS1_|ERR_|LLVM_VERSION|U_|LIBXML|XML_|ZSTD_|LZ4|IORING_|LDAP_|RL_|Py|PY_|PERL|PL_|TCL_|"
    "CURL|YY|__has_)|^(USE_ITHREADS|MULTIPLICITY|__cplusplus|CATALOG_VARLEN|EXPOSE_TO_CLIENT_CODE)$";

/* These are compiled under another name, or into something else than an object file. */
static const char renamed_files[] = "\\.(y|l|in\\.c)$|/port/(posix|sysv)_(sema|shmem)\\.c$|/llvmjit_types\\.c$";

/* Files that a platform takes by a link or by its search path, and the macro that marks the platform. */
static const char *const platform_files[][2] = {
    {"win32", "WIN32"},
    {"/port/cygwin\\.h$", "__CYGWIN__"},
    {"/port/darwin\\.h$", "__APPLE__"},
    {"/port/freebsd\\.h$", "__FreeBSD__"},
    {"/port/netbsd\\.h$", "__NetBSD__"},
    {"/port/openbsd\\.h$", "__OpenBSD__"},
    {"/port/solaris\\.h$", "__sun"},
    {"/port/aix\\.h$", "_AIX"},
};

typedef struct {
    const CFile *file; /* NULL for a makefile */
    const Branch *branch;
} Place;

struct CIndex {
    Arena *arena;
    GHashTable *definitions; /* from a macro to its Places */
    GHashTable *includes;    /* from a file's name, without its folder, to the Places that include it */
};

struct CBuild {
    Arena *arena;
    const CIndex *index;
    GHashTable *macros; /* from each that is defined to its value; NULL unless the build was made */
    char **objects;
    const char *lacking_macro;
    GRegex *lacking_files;
    GHashTable *known; /* from a macro or a path to its Truth + 1 */
    int depth;
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r");
}

static const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static char *name_at(Arena *arena, const char *text)
{
    return arena_take(arena, g_strndup(text, strspn(text, NAME_CHARACTERS)));
}

CIndex *c_index_new(Arena *arena)
{
    CIndex *index = ARENA_NEW(arena, CIndex, 1);

    *index = (CIndex){.arena = arena, .definitions = arena_map(arena), .includes = arena_map(arena)};
    return index;
}

static bool is_makefile(const char *path)
{
    return g_str_has_suffix(path, "akefile") || g_str_has_suffix(path, ".mk");
}

bool c_index_reads(const char *path)
{
    return is_makefile(path) || c_text_is_c(path);
}

static void add_place(CIndex *index, GHashTable *table, const char *name, size_t length, Place place)
{
    g_autofree char *key = g_strndup(name, length);
    GPtrArray *places = g_hash_table_lookup(table, key);

    if (!places) {
        places = arena_list(index->arena);
        g_hash_table_insert(table, arena_copy(index->arena, key), places);
    }
    g_ptr_array_add(places, ARENA_COPY(index->arena, place));
}

static const Branch *new_branch(Arena *arena, Branch branch)
{
    return ARENA_COPY(arena, branch);
}

/* If the text is this directive, returns what follows its name. */
static const char *directive(const char *text, const char *name)
{
    const char *start = skip_spaces(text);

    if (*start != '#')
        return NULL;
    start = skip_spaces(start + 1);
    if (strspn(start, NAME_CHARACTERS) != strlen(name) || !g_str_has_prefix(start, name))
        return NULL;
    return skip_spaces(start + strlen(name));
}

/* Whether the next line that has text defines this macro, as in a header's guard. */
static bool defines_next(char *const *lines, const char *macro)
{
    while (*lines && !*skip_spaces(*lines))
        lines++;
    const char *defined = *lines ? directive(*lines, "define") : NULL;

    return defined && g_str_has_prefix(defined, macro) && strspn(defined, NAME_CHARACTERS) == strlen(macro);
}

/* Follows a conditional directive. Returns the branch that it opens or closes, or NULL if the text is none. */
static const Branch *follow(Arena *arena, const char *text, char *const *next_lines, const Branch **current)
{
    const char *plain = directive(text, "if"), *with = directive(text, "ifdef"), *without = directive(text, "ifndef");
    const char *other = directive(text, "else") ? "1" : directive(text, "elif");
    const Branch *open = *current;
    Branch branch = {.outer = open};

    if (open && directive(text, "endif")) {
        *current = open->outer;
        return open;
    }
    if (open && other)
        branch = (Branch){.outer = open->outer, .earlier = open, .condition = arena_copy(arena, other)};
    else if (plain)
        branch.condition = arena_copy(arena, plain);
    else if (with)
        branch.condition = arena_printf(arena, "defined %s", with);
    else if (without && !open && defines_next(next_lines, name_at(arena, without)) && matches("_H_*\\s*$", without))
        branch.condition = "1";
    else if (without)
        branch.condition = arena_printf(arena, "!defined %s", without);
    else
        return NULL;
    branch.text = g_strstrip(arena_copy(arena, text));
    *current = new_branch(arena, branch);
    return *current;
}

static void note_directive(CIndex *index, const char *text, Place place)
{
    const char *macro = directive(text, "define") ? directive(text, "define") : directive(text, "undef");
    const char *included = directive(text, "include");

    if (macro)
        add_place(index, index->definitions, macro, strspn(macro, NAME_CHARACTERS), place);
    if (included && *included) {
        g_autofree char *path = g_strndup(included + 1, strcspn(included + 1, "\">"));

        add_place(index, index->includes, file_name(path), strlen(file_name(path)), place);
    }
}

/* Appends a line, and those that a backslash joins to it. Returns how many they are. */
static int join_lines(char *const *lines, GString *text)
{
    int count = 1;

    g_string_assign(text, g_strchomp(lines[0]));
    for (; lines[count] && g_str_has_suffix(text->str, "\\"); count++)
        g_string_append(g_string_truncate(text, text->len - 1), g_strchomp(lines[count]));
    return count;
}

/* Gives a branch of their own to the lines of each statement that is only an assertion. */
static void mark_assertions(Arena *arena, CFile *file)
{
    g_autoptr(GRegex) assertion = g_regex_new("^\\s*Assert(Arg|State|PointerAlignment)?\\s*(\\((?:[^()\"]++|"
                                              "\"(?:[^\"\\\\]|\\\\.)*\"|(?2))*\\))\\s*;\\s*$",
                                              G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) statement = g_string_new(NULL);

    for (int first = 0; first < file->n_lines; first++) {
        int end = first;

        if (!g_str_has_prefix(skip_spaces(file->lines[first].text), "Assert"))
            continue;
        g_string_truncate(statement, 0);
        while (end < MIN(file->n_lines, first + MOST_DEPTH) && !strchr(statement->str, ';'))
            g_string_append(statement, file->lines[end++].text);
        if (!g_regex_match(assertion, statement->str, 0, NULL))
            continue;
        const Branch *branch = new_branch(
            arena,
            (Branch){.outer = file->lines[first].branch, .condition = "defined " ASSERT_MACRO, .text = "Assert()"});

        for (int line = first; line < end; line++)
            file->lines[line].branch = branch;
    }
}

const CFile *c_index_add(CIndex *index, const char *path, const GString *content, bool keep_lines)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    Arena *home = keep_lines ? index->arena : scratch;
    CFile *file = ARENA_NEW(index->arena, CFile, 1);
    const Branch *current = NULL;

    file->path = arena_copy(index->arena, path);
    if (is_makefile(path)) {
        for (const char *flag = strstr(content->str, "-D"); flag; flag = strstr(flag + 2, "-D"))
            add_place(index, index->definitions, flag + 2, strspn(flag + 2, NAME_CHARACTERS), (Place){0});
        return file;
    }
    char **texts = arena_own(home, g_strsplit(c_text_without_comments(scratch, content, path), "\n", -1),
                             (GDestroyNotify)g_strfreev);
    int n_lines = (int)g_strv_length(texts);
    CLine *lines = ARENA_NEW(home, CLine, n_lines);

    for (int line = 0; line < n_lines;) {
        const Branch *changed = NULL;
        int end = line + 1;

        if (*skip_spaces(texts[line]) == '#') {
            end = line + join_lines(texts + line, text);
            changed = follow(index->arena, text->str, texts + end, &current);
            note_directive(index, text->str, (Place){.file = file, .branch = current});
        }
        for (; line < end; line++)
            lines[line] =
                (CLine){.text = texts[line], .branch = changed ? changed : current, .is_conditional = changed};
    }
    if (keep_lines) {
        file->lines = lines;
        file->n_lines = n_lines;
        mark_assertions(index->arena, file);
    }
    return file;
}

CBuild *c_build_without(Arena *arena, const CIndex *index, const char *macro, const char *files)
{
    CBuild *build = ARENA_NEW(arena, CBuild, 1);

    *build = (CBuild){.arena = arena, .index = index, .lacking_macro = macro, .known = arena_map(arena)};
    if (files)
        build->lacking_files =
            arena_own(arena, g_regex_new(files, G_REGEX_RAW, 0, NULL), (GDestroyNotify)g_regex_unref);
    return build;
}

CBuild *c_build_made(Arena *arena, const CIndex *index, const char *macros, const char *objects)
{
    CBuild *build = c_build_without(arena, index, NULL, NULL);

    if (objects && *objects)
        build->objects = arena_own(arena, g_strsplit(objects, "\n", -1), (GDestroyNotify)g_strfreev);
    if (!macros || !*macros)
        return build;
    build->macros = arena_map(arena);
    for (char **line = arena_own(arena, g_strsplit(macros, "\n", -1), (GDestroyNotify)g_strfreev); *line; line++)
        g_hash_table_insert(build->macros, name_at(arena, *line), *line + strspn(*line, NAME_CHARACTERS));
    return build;
}

/* Whether any of the places is compiled. The answer is remembered under the key, and is "maybe" within a circle. */
static Truth any_compiled(CBuild *build, const char *key, const GPtrArray *places)
{
    int known = GPOINTER_TO_INT(g_hash_table_lookup(build->known, key));
    Truth truth = TRUTH_NO;

    if (known)
        return (Truth)(known - 1);
    if (build->depth >= MOST_DEPTH)
        return TRUTH_MAYBE;
    g_hash_table_insert(build->known, arena_copy(build->arena, key), GINT_TO_POINTER(TRUTH_MAYBE + 1));
    build->depth++;
    for (int i = 0; truth != TRUTH_YES && i < list_length(places); i++) {
        const Place *place = list_at(places, i);
        Truth here = place->file ? c_build_compiles(build, place->file, place->branch) : TRUTH_MAYBE;

        truth = MAX(truth, here);
    }
    build->depth--;
    g_hash_table_insert(build->known, arena_copy(build->arena, key), GINT_TO_POINTER(truth + 1));
    return truth;
}

/* A macro that the source defines may not have been defined yet where it is tested, so that is never certain. */
Truth c_build_defines(CBuild *build, const char *macro)
{
    const GPtrArray *places = g_hash_table_lookup(build->index->definitions, macro);

    if (g_strcmp0(macro, build->lacking_macro) == 0)
        return TRUTH_NO;
    if (build->macros && g_hash_table_contains(build->macros, macro))
        return TRUTH_YES;
    if ((!build->macros && !places) || matches(unreported_macros, macro))
        return TRUTH_MAYBE;
    return any_compiled(build, macro, places) == TRUTH_NO ? TRUTH_NO : TRUTH_MAYBE;
}

/*
 * make puts the object of a/b/c.c at a/b/c.o, or in a folder above. Meson puts it at a/b/TARGET/c.c.o or
 * a/TARGET/b_c.c.o. Other folders may have a c.c too.
 */
static bool has_object(const CBuild *build, const char *path)
{
    const char *name = file_name(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *by_make = g_strdup_printf("%.*s.o", (int)(strrchr(name, '.') - name), name);
    g_autofree char *by_meson = g_strconcat(name, ".o", NULL), *from_folder = g_strconcat("_", name, ".o", NULL);

    for (char **object = build->objects; *object; object++) {
        const char *own = file_name(*object);

        if (strcmp(own, by_make) == 0 && strncmp(*object, path, (size_t)(own - *object)) == 0)
            return true;
        if ((strcmp(own, by_meson) == 0 || g_str_has_suffix(own, from_folder)) && strstr(*object, file_name(folder)))
            return true;
    }
    return false;
}

Truth c_build_has_file(CBuild *build, const char *path)
{
    const GPtrArray *includes = g_hash_table_lookup(build->index->includes, file_name(path));
    bool is_header = g_str_has_suffix(path, ".h");

    if (build->lacking_files && g_regex_match(build->lacking_files, path, 0, NULL))
        return TRUTH_NO;
    if (!build->objects || !c_text_is_c(path))
        return TRUTH_MAYBE;
    for (size_t i = 0; build->macros && i < G_N_ELEMENTS(platform_files); i++) {
        if (!g_hash_table_contains(build->macros, platform_files[i][1]) && matches(platform_files[i][0], path))
            return TRUTH_NO;
    }
    if (!is_header && has_object(build, path))
        return TRUTH_YES;
    if (matches(renamed_files, path) || (is_header && !includes))
        return TRUTH_MAYBE;
    return any_compiled(build, path, includes);
}

/* A condition that is being read. */
typedef struct {
    CBuild *build;
    const CFile *file;
    const char *at;
    int depth;
} Reader;

typedef struct {
    bool known;
    gint64 number;
} Value;

static Value value_of(Truth truth)
{
    return (Value){.known = truth != TRUTH_MAYBE, .number = truth == TRUTH_YES};
}

static Truth truth_of(Value value)
{
    if (!value.known)
        return TRUTH_MAYBE;
    return value.number ? TRUTH_YES : TRUTH_NO;
}

static Value parse_value(const char *text)
{
    char *end;
    gint64 number = g_ascii_strtoll(text, &end, 0);

    return (Value){.known = end != text && !end[strspn(end, "uUlL ")], .number = number};
}

static bool take(Reader *reader, const char *token)
{
    reader->at = skip_spaces(reader->at);
    if (!g_str_has_prefix(reader->at, token))
        return false;
    reader->at += strlen(token);
    return true;
}

static const char *take_name(Reader *reader)
{
    const char *name = name_at(reader->build->arena, skip_spaces(reader->at));

    reader->at = skip_spaces(reader->at) + strlen(name);
    return name;
}

/* A build reports its macros as they are at the end of c.h. In a file that changes one, it may be otherwise. */
static Truth is_defined_here(const Reader *reader, const char *macro)
{
    Truth truth = c_build_defines(reader->build, macro);

    EACH (Place, place, truth == TRUTH_YES ? g_hash_table_lookup(reader->build->index->definitions, macro) : NULL) {
        if (place->file && strcmp(place->file->path, reader->file->path) == 0)
            return TRUTH_MAYBE;
    }
    return truth;
}

static Value read_or(Reader *reader);

static Value read_operand(Reader *reader)
{
    if (++reader->depth > 10 * MOST_DEPTH)
        return (Value){0};
    if (take(reader, "!"))
        return value_of((Truth)(TRUTH_YES - truth_of(read_operand(reader))));
    if (take(reader, "(")) {
        Value inner = read_or(reader);

        return take(reader, ")") ? inner : (Value){0};
    }
    const char *name = take_name(reader);

    if (!*name || g_ascii_isdigit(*name))
        return parse_value(name);
    if (strcmp(name, "defined") == 0) {
        bool enclosed = take(reader, "(");
        Value value = value_of(is_defined_here(reader, take_name(reader)));

        return !enclosed || take(reader, ")") ? value : (Value){0};
    }
    Truth defined = is_defined_here(reader, name);

    return defined == TRUTH_YES ? parse_value(g_hash_table_lookup(reader->build->macros, name)) : value_of(defined);
}

static Value read_comparison(Reader *reader)
{
    /* Whether each holds if the left side is less, equal and greater. */
    static const struct {
        const char *token;
        bool holds[3];
    } operators[] = {{"==", {0, 1, 0}}, {"!=", {1, 0, 1}}, {"<=", {1, 1, 0}},
                     {">=", {0, 1, 1}}, {"<", {1, 0, 0}},  {">", {0, 0, 1}}};
    Value left = read_operand(reader);

    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (!take(reader, operators[i].token))
            continue;
        Value right = read_operand(reader);

        return (Value){.known = left.known && right.known,
                       .number = operators[i].holds[(left.number >= right.number) + (left.number > right.number)]};
    }
    return left;
}

static Value read_and(Reader *reader)
{
    Value value = read_comparison(reader);

    while (take(reader, "&&")) {
        Truth right = truth_of(read_comparison(reader));

        value = value_of(MIN(truth_of(value), right));
    }
    return value;
}

static Value read_or(Reader *reader)
{
    Value value = read_and(reader);

    while (take(reader, "||")) {
        Truth right = truth_of(read_and(reader));

        value = value_of(MAX(truth_of(value), right));
    }
    return value;
}

/* A condition with arithmetic or a macro's call is not read to its end. */
static Truth holds(CBuild *build, const CFile *file, const Branch *branch)
{
    Reader reader = {.build = build, .file = file, .at = branch->condition};
    Value value = read_or(&reader);

    return *skip_spaces(reader.at) ? TRUTH_MAYBE : truth_of(value);
}

Truth c_build_takes(CBuild *build, const CFile *file, const Branch *branch)
{
    Truth truth = holds(build, file, branch);

    for (const Branch *earlier = branch->earlier; earlier; earlier = earlier->earlier) {
        Truth passed = (Truth)(TRUTH_YES - holds(build, file, earlier));

        truth = MIN(truth, passed);
    }
    return truth;
}

Truth c_build_compiles(CBuild *build, const CFile *file, const Branch *branch)
{
    Truth truth = c_build_has_file(build, file->path);

    for (; branch && truth != TRUTH_NO; branch = branch->outer) {
        Truth taken = c_build_takes(build, file, branch);

        truth = MIN(truth, taken);
    }
    return truth;
}
