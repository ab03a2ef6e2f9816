#include "harness/search/script.h"

#include <string.h>

#include "harness/load/sql_shape.h"
#include "harness/load/sql_token.h"

/* Of a data file. More would only make each set-up slower. */
#define MOST_DATA_BYTES 30000

/* A step that is longer is of no use to a reader. */
#define LONGEST_STEP 20000

#define OUT_OF_BOUNDS                                                                                                  \
    "^(ALTER\\s+SYSTEM|(CREATE|ALTER|DROP)\\s+(DATABASE|TABLESPACE|SUBSCRIPTION)|ALTER\\s+(ROLE|USER)\\b.*\\bSET|"     \
    "LOAD(?!\\s+'\\w+'$)|"                                                                                             \
    "COPY\\b(?!.*\\bSTD(IN|OUT)\\b))|\\bPROGRAM\\s*'|\\bhost(addr)?\\s*[=']|\\bfile_fdw\\b|\\blo_(im|ex)port\\b|"      \
    "\\bpg_(sleep|terminate_|cancel_|reload_|rotate_|file_|create_\\w*_slot|backup_)"

typedef struct {
    Arena *arena;
    TestScript *script;
    const DataReader *reader;
    const char *at;
    int line;
    GRegex *out_of_bounds, *data_file, *file_copy;
    const char *last_file; /* that a line has named, relative to the tests' folder */
    bool reconnects;
} Reading;

static void advance(Reading *reading, const char *to)
{
    for (; reading->at < to; reading->at++)
        reading->line += *reading->at == '\n';
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\n");
}

static const char *next_line(const char *at)
{
    at = line_end(at);
    return at + (*at == '\n');
}

static const char *first_group(Arena *arena, const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, text, 0, &match) ? arena_take(arena, g_match_info_fetch(match, 1)) : NULL;
}

/*
 * The tests' two large tables are those of the Wisconsin benchmark. These rows have the same kinds of values, in
 * another order, and take a few lines in place of a file.
 */
static const char *wisconsin_rows(Arena *arena, const char *table, int rows)
{
    GString *sql = g_string_new(NULL);

    g_string_printf(sql, "INSERT INTO %s SELECT u, g, u %% 2, u %% 4, u %% 10, u %% 20, ", table);
    g_string_append_printf(sql, "u %% %d, u %% %d, u %% %d, u %% %d, u, u %% %d * 2, u %% %d * 2 + 1, ", rows / 100,
                           rows / 10, rows / 5, rows / 2, rows / 100, rows / 100);
    g_string_append_printf(sql,
                           "chr(65 + u %% 26) || chr(65 + u / 26 %% 26) || 'AAAA', chr(65 + g %% 26) || "
                           "chr(65 + g / 26 %% 26) || 'AAAA', repeat(chr(65 + g %% 4 * 7), 4) || 'xx' "
                           "FROM generate_series(0, %d) AS g, mod(g * 7919, %d) AS u",
                           rows - 1, rows);
    return arena_take(arena, g_string_free(sql, FALSE));
}

/* The script is FOLDER/sql/NAME.sql, and the file FOLDER/data/NAME. */
static void load_data_file(Reading *reading, Step *step, const char *table)
{
    Arena *arena = reading->arena;
    g_autofree char *scripts = g_path_get_dirname(reading->script->path), *folder = g_path_get_dirname(scripts);
    const char *path = arena_printf(arena, "%s/%s", folder, reading->last_file);
    const char *rows = reading->reader->read(reading->reader->context, path), *end = rows;
    bool tenk = g_str_has_suffix(path, "/tenk.data");
    int count = 0;

    if (tenk || g_str_has_suffix(path, "/onek.data")) {
        step->text = wisconsin_rows(arena, table, tenk ? 10000 : 1000);
        step->keyword = "INSERT";
        return;
    }
    for (; rows && *line_end(end) && next_line(end) - rows <= MOST_DATA_BYTES; count++)
        end = next_line(end);
    if (!count)
        return;
    step->text = arena_printf(arena, "COPY %s FROM STDIN", table);
    step->input = arena_take(arena, g_strndup(rows, (gsize)(end - rows)));
    step->shown = arena_printf(arena, "\\copy %s FROM PROGRAM 'head -n %d %s'\n", table, count, path);
}

/* A COPY that is meant to fail may have no rows, and then the next statement follows at once. */
static const char *take_rows(Reading *reading)
{
    const char *start = next_line(reading->at), *at = start;

    for (; *at && !g_str_has_prefix(at, "\\."); at = next_line(at)) {
        if (line_end(at) > at && line_end(at)[-1] == ';')
            return "";
    }
    advance(reading, line_end(at));
    return arena_take(reading->arena, g_strndup(start, (gsize)(at - start)));
}

/* Where such a variable is a port or a database, as in the tests of postgres_fdw, an empty one means the server's own.
 */
static const char *without_variables(Arena *arena, const char *text)
{
    GString *plain = g_string_new(NULL);

    for (const char *end; *text; text = end) {
        end = sql_token_end(text);
        if (g_str_has_prefix(text, ":'"))
            g_string_append(plain, "''");
        else
            g_string_append_len(plain, text, end - text);
    }
    return arena_take(arena, g_string_free(plain, FALSE));
}

static void add_step(Reading *reading, const char *text, int line, bool generates)
{
    Arena *arena = reading->arena;
    Token first = token_first(text);
    Step *step = ARENA_NEW(arena, Step, 1);
    const char *table = TOKEN_IS(first, "COPY") ? first_group(arena, reading->file_copy, text) : NULL;

    *step = (Step){.text = text,
                   .keyword = arena_take(arena, g_ascii_strup(first.start, first.end - first.start)),
                   .line = line,
                   .generates = generates,
                   .reconnects = reading->reconnects};
    if (table && reading->reader && reading->last_file)
        load_data_file(reading, step, table);
    else if (TOKEN_IS(first, "COPY") && *TOKEN_FIND(first, "STDIN").start)
        step->input = take_rows(reading);
    if (strlen(step->text) > LONGEST_STEP || !g_utf8_validate(step->text, -1, NULL) ||
        (step->input && !g_utf8_validate(step->input, -1, NULL)) ||
        (reading->reader && g_regex_match(reading->out_of_bounds, step->text, 0, NULL)))
        return;
    if (reading->reader)
        step->text = without_variables(arena, step->text);
    g_ptr_array_add(reading->script->steps, step);
    reading->reconnects = false;
}

static void take_command(Reading *reading)
{
    const char *text = arena_take(reading->arena, g_strndup(reading->at, (gsize)(line_end(reading->at) - reading->at)));
    const char *file = first_group(reading->arena, reading->data_file, text);
    Token word = token_first(text + 1);

    advance(reading, line_end(reading->at));
    if (file)
        reading->last_file = file;
    if (TOKEN_IS(word, "c", "connect"))
        reading->reconnects = true;
    else if (TOKEN_IS(word, "copy"))
        add_step(reading, text + 1, reading->line, false);
}

static void take_statement(Reading *reading)
{
    const char *start = reading->at, *end = sql_statement_end(start);
    int line = reading->line;

    advance(reading, end + (*end == ';'));
    if (end > start)
        add_step(reading, g_strchomp(arena_take(reading->arena, g_strndup(start, (gsize)(end - start)))), line,
                 g_str_has_prefix(end, "\\gexec"));
}

TestScript *script_read(Arena *arena, const char *path, const char *text, const DataReader *reader)
{
    const GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL;
    g_autoptr(GRegex) out_of_bounds = g_regex_new(OUT_OF_BOUNDS, flags | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GRegex) data_file = g_regex_new("'/?(data/\\w[-\\w.]*)'", flags, 0, NULL);
    g_autoptr(GRegex) file_copy =
        g_regex_new("^COPY\\s+([\\w (),]+?)\\s+FROM\\s+(:'\\w+'|'data/[^']*')\\s*;?$", flags, 0, NULL);
    Reading reading = {.arena = arena,
                       .script = ARENA_NEW(arena, TestScript, 1),
                       .reader = reader,
                       .at = text,
                       .line = 1,
                       .out_of_bounds = out_of_bounds,
                       .data_file = data_file,
                       .file_copy = file_copy};

    *reading.script = (TestScript){.path = path, .steps = arena_list(arena)};
    while (*reading.at) {
        if (sql_is_blank(reading.at))
            advance(&reading, sql_token_end(reading.at));
        else if (*reading.at == '\\')
            take_command(&reading);
        else
            take_statement(&reading);
    }
    return reading.script;
}

static void free_output(void *output)
{
    g_string_free(output, TRUE);
}

/* A step that psql echoes in another way, as one with an empty line, is part of the output of the one before. */
GHashTable *script_outputs(Arena *arena, const TestScript *script, const char *output)
{
    GHashTable *outputs = arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_output),
                                    (GDestroyNotify)g_hash_table_unref);
    GString *last = NULL;

    EACH (Step, step, script->steps) {
        const char *echo = strstr(output, step->text);

        if (!echo)
            continue;
        if (last)
            g_string_append_len(last, output, echo - output);
        if (!g_hash_table_contains(outputs, step->text))
            g_hash_table_insert(outputs, (void *)step->text, g_string_new(NULL));
        last = g_hash_table_lookup(outputs, step->text);
        output = echo + strlen(step->text);
    }
    if (last)
        g_string_append(last, output);
    return outputs;
}

const char *script_gap(const char *statement)
{
    return strstr(statement, "--") ? "\n" : "";
}

const char *step_for_psql(Arena *arena, const Step *step)
{
    const char *gap = script_gap(step->text);

    if (step->input)
        return arena_printf(arena, "%s%s;\n%s\\.\n", step->text, gap, step->input);
    return arena_printf(arena, "%s%s%s\n", step->text, gap, step->generates ? " \\gexec" : ";");
}

const char *script_repeatable(Arena *arena, const char *statement)
{
    Token first = token_first(statement);
    const char *text = arena_printf(arena, "%s%s", statement, script_gap(statement));

    if (sql_only_reads(statement) || TOKEN_IS(first, "VACUUM", "CHECKPOINT") ||
        *TOKEN_FIND(first, "CONCURRENTLY").start)
        return text;
    return arena_printf(arena, "BEGIN;\n%s;\nROLLBACK", text);
}

bool step_stands_alone(const Step *step)
{
    return !step->input && !step->generates &&
           !TOKEN_IS(token_first(step->text), "SET", "RESET", "DISCARD", "BEGIN", "START", "COMMIT", "END", "ROLLBACK",
                     "ABORT", "SAVEPOINT", "RELEASE", "PREPARE", "EXECUTE", "DEALLOCATE", "FETCH", "MOVE", "CLOSE",
                     "LOAD");
}
