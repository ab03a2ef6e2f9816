#include "harness/analysis/attribution.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/model/patched_functions.h"

/*
 * A call graph from stacks such as "main/scan/copy=30", each with the own cost of its last function there. Each call is
 * made once.
 */
static const char *graph_of(Arena *arena, const char *stacks)
{
    g_auto(GStrv) each = g_strsplit(stacks, " ", -1);
    g_autoptr(GHashTable) calls = g_hash_table_new(g_str_hash, g_str_equal);
    GString *text = g_string_new(NULL);

    for (char **stack = each; *stack; stack++) {
        g_auto(GStrv) words = g_strsplit_set(*stack, "/=", -1);
        guint last = g_strv_length(words) - 2;

        for (guint i = 0; i < last; i++)
            g_string_append_printf(text, "fn=(1) %s\ncfn=(2) %s\ncalls=%d 0\n0 %s\n", words[i], words[i + 1],
                                   g_hash_table_add(calls, arena_printf(arena, "%s/%s", words[i], words[i + 1])),
                                   words[last + 1]);
        g_string_append_printf(text, "fn=(1) %s\n0 %s\n", words[last], words[last + 1]);
    }
    return arena_take(arena, g_string_free(text, FALSE));
}

/* Such as "*hash<scan scan": the patch changes hash(), which scan() calls in the source. */
static GPtrArray *patched_of(Arena *arena, const char *text)
{
    g_auto(GStrv) each = g_strsplit(text, " ", -1);
    GPtrArray *functions = arena_list(arena);

    for (char **entry = each; *entry; entry++) {
        char **names = arena_own(arena, g_strsplit(*entry + (**entry == '*'), "<", -1), (GDestroyNotify)g_strfreev);
        PatchedFunction *function = ARENA_NEW(arena, PatchedFunction, 1);

        *function = (PatchedFunction){.path = "a.c",
                                      .name = names[0],
                                      .changed = **entry == '*',
                                      .callers = names[1] ? arena_list_of(arena, names[1]) : NULL};
        g_ptr_array_add(functions, function);
    }
    return functions;
}

static const struct {
    const char *title, *baseline, *variant, *patched;
    const char *nets;   /* of all functions whose net change is not zero */
    const char *causes; /* in their order */
} cases[] = {
    {"renamed", "m/old=500 m/old/copy=100 m/x=10", "m/new=500 m/new/copy=100 m/x=30", "*new *m", "x+20", "m x"},
    {"renamed and dearer", "m/old=500 m=5", "m/new=560 m=5", "*new *m", "new+60", "new m"},
    {"renamed and cheaper", "m/old=500 m=5", "m/new=440 m=5", "*new *m", "new-60", "new m"},
    {"split", "m/f=500", "m/f=100 m/f/g=430", "*f *g", "g+30", "g f"},
    {"inlined", "m/f=100 m/f/g=400 m/x=1", "m/f=495 m/x=51", "", "f-5 x+50", "x"},
    {"inlined at one place", "m/f=100 m/f/g=400 m/g=50 m/x=1", "m/f=500 m/g=50 m/x=21", "*x", "x+20", "x"},
    {"clones", "m/f=500", "m/f=20 m/f/f.part.0=400 m/f.constprop.0=90", "*f", "f+10", "f"},
    {"a new callee", "m/f=100 m/hash=10", "m/f=110 m/f/hash=290 m/hash=10", "*f *m", "f+10 hash+290", "f m hash"},
    {"changed and inlined", "m/f=100 m/x=100", "m/f=150 m/x=105", "*g<h h<f f<m m", "g+50 x+5", "g"},
    {"inlined beside a dearer callee", "m/f=100 m/f/x=100", "m/f=101 m/f/x=300", "*g<f f", "g+1 x+200", "x"},
    {"changed and not inlined", "m/f=100 m/f/g=10", "m/f=150 m/f/g=10", "*g<f f", "f+50", "f"},
    {"stripped", "m/f/0x10=100", "m/f/0x18=130", "", "f+30", "f"},
    {"a real gain beside a real loss", "m/f=100 m/g=100", "m/f=40 m/g=190", "", "f-60 g+90", "g"},
    {"spread over many", "m/p=1 m/x=50",
     "m/p=1 m/p/a=9 m/p/b=9 m/p/c=9 m/p/d=9 m/p/e=9 m/p/f=9 m/p/g=9 m/p/h=9 m/p/i=9 m/p/j=9 m/p/k=30 m/x=50", "",
     "a+9 b+9 c+9 d+9 e+9 f+9 g+9 h+9 i+9 j+9 k+30", "p k"},
    {"a gain", "m/f=100 m/f/g=900", "m/f=110 m/f/g=200", "*f", "f+10 g-700", "f g"},
};

static void test_cases(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        Costs *costs =
            costs_of_counts(arena, &(Trial){.call_graph = graph_of(arena, cases[i].baseline), .transactions = 1},
                            &(Trial){.call_graph = graph_of(arena, cases[i].variant), .transactions = 1});
        GPtrArray *nets = arena_list(arena), *causes = arena_list(arena);

        g_test_message("%s", cases[i].title);
        costs_attribute(arena, costs, patched_of(arena, cases[i].patched));
        EACH (FunctionCost, function, costs->functions) {
            if (fabs(function->net) > 1e-6)
                g_ptr_array_add(nets, arena_printf(arena, "%s%+.0f", function->name, function->net));
        }
        EACH (FunctionCost, function, costs_causes(arena, costs))
            g_ptr_array_add(causes, (void *)function->name);
        list_sort_texts(nets);
        g_assert_cmpstr(arena_take(arena, text_join(nets, " ")), ==, cases[i].nets);
        g_assert_cmpstr(arena_take(arena, text_join(causes, " ")), ==, cases[i].causes);
    }
}

static void test_recursion_counts_once(void)
{
    g_autoptr(Arena) arena = arena_new();
    Trial trial = {.call_graph = graph_of(arena, "m=100 m/f=20 m/f/g=2 m/f/g/f'2=40 m/f/g/f'2/leaf=8"),
                   .transactions = 2};
    const FunctionCost *f = g_hash_table_lookup(costs_of_counts(arena, &trial, &trial)->by_name, "f");

    g_assert_true(f->own[VARIANT] == 30 && f->whole[VARIANT] == 35 && f->calls[VARIANT] == 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/attribution/cases", test_cases);
    g_test_add_func("/attribution/recursion", test_recursion_counts_once);
    return g_test_run();
}
