/*
 * What SQL or a pgbench script does to its session, as far as its text shows. A session cannot be asked for what lasts
 * only until a transaction ends, and pgbench's sessions cannot be asked at all. Results live in the arena.
 */
#pragma once

#include "harness/load/sql_text.h"

/* A SET, or a call of set_config(). */
typedef struct {
    int line;
    const char *value; /* its first word in lower case; empty if that is a variable or the like */
    bool is_computed;  /* the name is, so it may be another setting */
    bool lasts;        /* it is a plain SET, and no later RESET undoes it */
} SqlSet;

/* The text with spaces in place of its comments. */
const char *sql_without_comments(Arena *arena, const char *sql);

/*
 * Each SqlSet that may be of this setting, in the bodies of routines too. Other strings are data, unless they are
 * beside an EXECUTE or `runs_strings` says otherwise.
 */
GPtrArray *sql_find_sets(Arena *arena, const char *sql, const char *setting, bool runs_strings);

/* The names (char) with a dot that the text may set. */
GPtrArray *sql_custom_settings(Arena *arena, const char *sql);

/* Whether the text has one of these words, which commas part. "f(" stands for a call, and "*" for any text. */
bool sql_has_any(Arena *arena, const char *sql, const char *words);

/* Whether it is a COMMIT, a ROLLBACK, or one of their like. */
bool sql_ends_transaction(Arena *arena, const SqlStatement *statement);

/* The SqlStatement that begins a transaction which none of the later ones ends, or NULL. */
const SqlStatement *sql_left_open(Arena *arena, const GPtrArray *statements);

/* The same for a transaction that is left prepared. */
const SqlStatement *sql_left_prepared(Arena *arena, const GPtrArray *statements);

/* The SqlStatements of a pgbench script. Empty if it has an \if, since their order is then unknown. */
GPtrArray *script_statements(Arena *arena, const char *script);

/* The first line on which a script for psql or pgbench assigns to a variable, or 0. */
int script_assigns(Arena *arena, const char *script, const char *variable);

/*
 * The line on which a pgbench script replaces a variable's value, whatever that was; or 0. A script may start from a
 * value and then replace it, unless the value is `varied`.
 */
int script_overwrites(Arena *arena, const char *script, const char *variable, bool varied);
