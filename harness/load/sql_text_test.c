#include "harness/load/sql_text.h"

#include <string.h>

#include "harness/base/text.h"

/* The statements as "LINE:KEYWORD:text", with " | " between them; or the first line of the error. */
static void assert_split(const char *sql, const char *value, const char *expected)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    GPtrArray *variables = arena_list(arena), *parts = arena_list(arena);

    pairs_set(arena, variables, "v", value);
    EACH (SqlStatement, statement, sql_split(arena, "here", sql, variables, &error))
        g_ptr_array_add(parts, arena_printf(arena, "%d:%s:%s", statement->line, statement->keyword, statement->text));
    g_assert_cmpstr(
        arena_take(arena, error ? g_strndup(error->message, strcspn(error->message, "\n")) : text_join(parts, " | ")),
        ==, expected);
}

static void test_statements_end_as_in_psql(void)
{
    assert_split("-- a;\n/* b; /* c; */ d; */ select 1;;\n\nvacuum", "", "2:SELECT:select 1 | 4:VACUUM:vacuum");
    assert_split("a ';''x' \";\"\"\" E'\\';' $x$;$$;$x$ $$;$$; b", "",
                 "1:A:a ';''x' \";\"\"\" E'\\';' $x$;$$;$x$ $$;$$ | 1:B:b");
    assert_split("a '\\'; b$c$ $1; d", "", "1:A:a '\\' | 1:B$C$:b$c$ $1 | 1:D:d");
    assert_split("CREATE RULE (a; b); c", "", "1:CREATE:CREATE RULE (a; b) | 1:C:c");
    assert_split("create f begin atomic a; case x end; end; begin; end", "",
                 "1:CREATE:create f begin atomic a; case x end; end | 1:BEGIN:begin | 1:END:end");
    assert_split("a 'never closed; b", "", "1:A:a 'never closed; b");
    assert_split("a;\n\\set x 1", "", "here: line 2 has a backslash command, and this must be plain SQL");
}

static void test_variables(void)
{
    assert_split("a :v x::v :vv b[1:w] ':v' $$:v$$ -- :v", "1.5", "1:A:a 1.5 x::v :vv b[1:w] ':v' $$:v$$ -- :v");
    assert_split("a 1-:v", "-3", "1:A:a 1- -3");
    assert_split("a :'v' :\"v\"", "x'\";\\", "1:A:a  E'x''\";\\\\' \"x'\"\";\\\"");
    assert_split("a :v", "1; b", "here: \"1; b\" cannot stand for :v, since it is not one number or word");
    assert_split("a :v", "1--", "here: \"1--\" cannot stand for :v, since it is not one number or word");
}

/* Whatever the text, the tokens cover it, and each has at least one character. */
static void test_any_text_is_tokens(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const char letters[] = "'\"$:;-/*\\Ea1 \n(";

    for (int round = 0; round < 20000; round++) {
        size_t length = (size_t)g_rand_int_range(random, 1, 12);
        g_autofree char *text = g_malloc0(length + 1);

        for (size_t i = 0; i < length; i++)
            text[i] = letters[g_rand_int_range(random, 0, sizeof letters - 1)];
        for (const char *at = text, *end; *at; at = end) {
            end = sql_token_end(at);
            g_assert_true(end > at && end <= text + length);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sql_text/statements_end_as_in_psql", test_statements_end_as_in_psql);
    g_test_add_func("/sql_text/variables", test_variables);
    g_test_add_func("/sql_text/any_text_is_tokens", test_any_text_is_tokens);
    return g_test_run();
}
