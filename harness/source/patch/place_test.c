/* The rules by which hunks are read and placed. In these tables a "|" is a newline. */
#include "harness/source/patch/place.h"

#include <string.h>

typedef struct {
    const char *file, *hunks, *result;
} Case;

static char *with_newlines(Arena *arena, const char *text)
{
    return g_strdelimit(arena_copy(arena, text), "|", '\n');
}

/* The new file, or the error. */
static const char *outcome(Arena *arena, const Case *one, Trust trust)
{
    const char *patch = with_newlines(
        arena, arena_printf(arena, "%s%s", one->hunks[0] == '*' ? "*** f|--- f|" : "--- f|+++ f|", one->hunks));
    PatchText text = {.name = "p", .data = patch, .size = strlen(patch)};
    g_autoptr(GBytes) old = g_bytes_new_static(with_newlines(arena, one->file), strlen(one->file));
    g_autoptr(GError) error = NULL;
    Placing placing;
    const Patch *parsed = patch_parse(arena, &text, &error);
    g_autoptr(GBytes) new =
        parsed ? place_hunks(list_at(parsed->sections, 0), "f", old, trust, &placing, &error) : NULL;
    char *result = new ? g_strndup(g_bytes_get_data(new, NULL), g_bytes_get_size(new)) : g_strdup(error->message);

    return g_strdelimit(arena_take(arena, result), "\n", '|');
}

static void check(const Case *cases, size_t count, Trust trust)
{
    g_autoptr(Arena) arena = arena_new();

    for (size_t i = 0; i < count; i++)
        g_assert_cmpstr(outcome(arena, &cases[i], trust), ==, cases[i].result);
}

#define MORE_CONTEXT "|hint: Make the patch with more context, or use the base that it was made for."
#define TWICE(line, number, made, first, second, text)                                                                 \
    "p:" #line ": hunk " #number " of f fits in more than one place|detail: It was made for line " #made               \
    ", and fits at lines " #first " and " #second ", from \"" text "\" on." MORE_CONTEXT
#define APPLIED(at)                                                                                                    \
    "p:3: hunk 1 of f is already applied|detail: Its result is at line " #at                                           \
    ". The base has the change, or the patch is reversed."
#define EARLY "p:3: the hunk ends early|hint: The patch is cut off, or a mail program changed its lines."
#define MISCOUNTED                                                                                                     \
    "p:3: the hunk has other lines than its header counts|"                                                            \
    "hint: Was the patch edited by hand, or wrapped by a mail program? Get it again."
#define CHANGE_B(line) "@@ -" #line ",3 +" #line ",3 @@| a|-b|+B| c|"

static void test_moves(void)
{
    static const Case cases[] = {
        {"x|y|a|b|c|", CHANGE_B(1), "x|y|a|B|c|"},
        {"a|b|c|", CHANGE_B(900), "a|B|c|"},
        {"x|y|z|a|b|c|", CHANGE_B(1) "@@ -4,3 +4,2 @@| x|-y| z|", "x|z|a|B|c|"},
        {"a|b|c|d|e|", CHANGE_B(1) "@@ -3,3 +3,2 @@| c|-d| e|", "p:8: hunk 2 of f overlaps another"},
        {"x|x|a|q|c|", CHANGE_B(1), "p:3: hunk 1 of f does not apply|detail: It expects \"b\" where line 4 has \"q\"."},
        {"a|b|", CHANGE_B(1), "p:3: hunk 1 of f does not apply|detail: It expects \"c\" where the file ends."},
        {"a|b|c", CHANGE_B(1),
         "p:3: hunk 1 of f does not apply|detail: It expects \"c\" where line 3 has \"c\" with no newline."},
        {"x|a|", "@@ -1 +1,2 @@|+n| a|", "p:3: hunk 1 of f is for the start of the file, which has changed"},
        {"a|x|", "@@ -1 +1,2 @@| a|+n|", "p:3: hunk 1 of f is for the end of the file, which has changed"},
        {"x|a|b", "@@ -1,2 +1,2 @@| a|-b|\\ No newline at end of file|+b|", "x|a|b|"},
    };

    check(cases, G_N_ELEMENTS(cases), TRUST_UNKNOWN);
}

static void test_twins(void)
{
    static const Case cases[] = {
        {"a|b|c|a|b|c|", CHANGE_B(4), "a|b|c|a|B|c|"},
        {"a|b|c|a|b|c|x|x|x|a|b|c|", CHANGE_B(9),
         "p:3: hunk 1 of f fits in more than one place|detail: It was made for line 9, and fits at lines 1 and 4, from "
         "\"a\" on.|detail: The nearest place where it fits is line 10." MORE_CONTEXT},
        {"x|a|b|c|a|b|c|", CHANGE_B(4), TWICE(3, 1, 4, 2, 5, "a")},
        /* The hunk after it shows that the twin has moved to its line number. */
        {"x|x|x|a|b|c|a|b|c|d|e|f|", CHANGE_B(4) "@@ -7,3 +7,2 @@| d|-e| f|", TWICE(3, 1, 4, 4, 7, "a")},
        /* The hunks on both sides agree on the move. */
        {"x|1|2|3|a|b|c|a|b|c|d|e|f|", "@@ -1,3 +1,2 @@| 1|-2| 3|" CHANGE_B(7) "@@ -10,3 +9,2 @@| d|-e| f|",
         "x|1|3|a|b|c|a|B|c|d|f|"},
        {"x|1|2|3|a|b|c|a|b|c|", "@@ -1,3 +1,2 @@| 1|-2| 3|" CHANGE_B(7), TWICE(7, 2, 7, 5, 8, "a")},
        {"a|b|b|", "@@ -2 +2 @@|-b|+B|", TWICE(3, 1, 2, 2, 3, "b")},
        {"x|a|b|", "@@ -2 +2 @@|-b|+B|", "x|a|B|"},
        {"a|b|", "@@ -1,0 +2 @@|+n|", "p:3: hunk 1 of f fits in more than one place" MORE_CONTEXT},
    };
    static const Case same_file[] = {
        {"a|b|b|", "@@ -3 +3 @@|-b|+B|", "a|b|B|"},
        {"a|b|", "@@ -1,0 +2 @@|+n|", "a|n|b|"},
    };

    check(cases, G_N_ELEMENTS(cases), TRUST_UNKNOWN);
    check(same_file, G_N_ELEMENTS(same_file), TRUST_LINE_NUMBERS);
}

static void test_already_applied(void)
{
    static const Case cases[] = {
        {"a|B|c|", CHANGE_B(1), APPLIED(1)},
        {"a|B|c|a|b|c|", CHANGE_B(1), APPLIED(1)},
        {"a|c|n|c|", "@@ -1,2 +1,4 @@| a|+c|+n| c|", APPLIED(1)},
        {"a|  b|c|", "@@ -1,3 +1,3 @@| a|-b|+  b| c|", APPLIED(1)},
        {"x|a|c|n|c|", "@@ -1,4 +1,2 @@| a|-c|-n| c|", "x|a|c|"},
    };

    check(cases, G_N_ELEMENTS(cases), TRUST_UNKNOWN);
}

static void test_repairs(void)
{
    static const Case cases[] = {
        {"{|\ta|\t\tb|}|", "@@ -1,4 +1,4 @@|{|    a|-        b|+        B|}|", "{|\ta|\t\tB|}|"},
        {"\ta|\tb|\tc|", "@@ -1,3 +1,3 @@|        a|-       b|+               B|        c|", "\ta|\t\tB|\tc|"},
        {"\ta|\tb|\tc|", "@@ -1,3 +1,3 @@|\ta|-\tb|+\tB|\tc|", "\ta|\tB|\tc|"},
        {"  a|b|c|", "@@ -1,3 +1,3 @@|\xc2\xa0\xc2\xa0 a|-b|+\xc2\xa0 B|\xc2\xa0\143|", "  a|  B|c|"},
        {"a |b\t||c|", "@@ -1,4 +1,4 @@| a|-b|+B|| c|", "a |B||c|"},
        {"a|b|c|", "@@ -1,3 +1,3 @@| a  |-b  |+B \\  | c  |", "a|B \\|c|"},
        {"a\r|b\r|c\r|", CHANGE_B(1), "a\r|B\r|c\r|"},
        {"a|b|c|", "@@ -1,3 +1,3 @@| a\r|-b\r|+B\r| c\r|", "a|B|c|"},
        {"a|-- x|b|-- y|", "@@ -1,4 +1,4 @@|a|-- x|-b|+B|-- y|", "a|-- x|B|-- y|"},
        {"a|b|c|||", "@@ -1,5 +1,5 @@| a|-b|+B| c|", "a|B|c|||"},
        {"\ta|\tb|\tc|\t\ta|\t\tb|\t\tc|", "@@ -1,3 +1,3 @@|a|-b|+B|c|", TWICE(3, 1, 1, 1, 4, "a")},
        /* The tabs are intact, so this is the same code at another depth. */
        {"\t\ta|\t\tb|\t\tc|", "@@ -1,3 +1,3 @@| \ta|-\tb|+\tB| \tc|",
         "p:3: hunk 1 of f does not apply|detail: It expects \" a\" where line 1 has \"  a\"."},
        {"a|b|c|d|", "@@ -1,4 +1,4 @@| a|-b|+B| c|",
         "p:3: hunk 1 of f does not apply|detail: It expects \"\" where line 4 has \"d\"."},
        {"a|b|c|", "@@ -1,3 +1,3 @@| a|-b|+B and|more| c|",
         "p:3: hunk 1 of f does not apply|detail: It expects \"more\" where line 3 has \"c\"."},
    };

    check(cases, G_N_ELEMENTS(cases), TRUST_UNKNOWN);
}

static void test_counts(void)
{
    static const Case cases[] = {
        {"a|b|c|", CHANGE_B(1) "-- |2.39.5|", "a|B|c|"},
        {"a|b|c|", CHANGE_B(1) "|Regards|- me|", "a|B|c|"},
        {"a|-- b|c|", "@@ -1,3 +1,3 @@| a|--- b|+++ B| c|", "a|++ B|c|"},
        {"a|b|c|", CHANGE_B(1) "+d|", MISCOUNTED},
        {"a|b|c|d|", CHANGE_B(1) " d|+e|", MISCOUNTED},
        {"a|b|c|", "@@ -1,3 +1,3 @@| a|-b|+B|+C| c|", MISCOUNTED},
        {"a|b|c|", "@@ -1,3 +1,3 @@| a|-b|", EARLY},
        {"a|b|c|", "@@ -1,3 +1,3 @@| a|-b|+B|" CHANGE_B(9), EARLY},
        {"a|", "@@ -1 +1,2 @@|-a|+b|\\ No newline at end of file|+c|",
         "p:3: the hunk goes on after the end of the file"},
        {"a|", "@@ -x +1 @@|", "p:3: a hunk's header is missing or malformed"},
        {"a|b|c|", CHANGE_B(1) "text|" CHANGE_B(9),
         "p:9: this hunk belongs to no file|hint: A mail program may have changed the patch."},
    };

    check(cases, G_N_ELEMENTS(cases), TRUST_UNKNOWN);
}

#define STARS "***************|"

static void test_context_diffs(void)
{
    static const Case cases[] = {
        {"a|b|c|", STARS "*** 1,3 ****|  a|! b|  c|--- 1,4 ----|  a|! B|! C|  c|", "a|B|C|c|"},
        {"a|b|c|", STARS "*** 1,3 ****|  a|- b|  c|--- 1,2 ----|", "a|c|"},
        {"a|c|", STARS "*** 1,2 ****|--- 1,3 ----|  a|+ b|  c|", "a|b|c|"},
        {"a|b|c|", STARS "*** 1,3 ****|  a|- b|  c|--- 1,3 ----|  a|  c|+ d|", "a|c|d|"},
        {"", STARS "*** 0 ****|--- 1 ----|+ a|\\ No newline at end of file|", "a"},
        {"a|", STARS "*** 1 ****|- a|--- 0 ----|", ""},
        {"\ta|||c|", STARS "*** 1,4 ****|      a||!|c|--- 1,4 ----|      a||!     b|c|", "\ta||\tb|c|"},
        {"a|b|c|", STARS "*** 1,3 ****|  a|! b|  c|--- 1,3 ----|  a|! B|", EARLY},
        {"a|b|c|", STARS "*** 1,3 ****|  a|! b|  c|--- 1,3 ----|  x|! B|  c|", MISCOUNTED},
    };

    check(cases, G_N_ELEMENTS(cases), TRUST_UNKNOWN);
}

/* Each hunk nearly fits at every line. */
static void test_repetitive_file(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) file = g_string_new(NULL), hunks = g_string_new(NULL);

    for (int i = 0; i < 3000; i++) {
        g_string_append(file, "a|b|");
        g_string_append_printf(hunks, "@@ -%d,3 +1,3 @@| a|-a|+x| b|", 6001 + 3 * i);
    }
    g_string_append(file, "a|a|b|");
    g_assert_cmpstr(outcome(arena, &(Case){file->str, hunks->str, NULL}, TRUST_UNKNOWN), ==,
                    "p:1: f is too repetitive to place the hunks in");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/place/moves", test_moves);
    g_test_add_func("/place/twins", test_twins);
    g_test_add_func("/place/already-applied", test_already_applied);
    g_test_add_func("/place/repairs", test_repairs);
    g_test_add_func("/place/counts", test_counts);
    g_test_add_func("/place/context-diffs", test_context_diffs);
    g_test_add_func("/place/repetitive", test_repetitive_file);
    return g_test_run();
}
