/* Reads a command line. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/matrix/matrix.h"

static bool unknown(const Call *call, const char *kind, const char *prefix, const char *word, GPtrArray *known,
                    GError **error)
{
    g_ptr_array_add(known, NULL);
    const char *nearest = text_nearest(word, (const char *const *)known->pdata);

    error_set(error, ERROR_INPUT, "%s has no %s \"%s%s\"\nhint: ", call->command ? call->command->name : "pgjoust",
              kind, prefix, word);
    if (nearest && text_distance(word, nearest) <= 2)
        return error_append(error, "Did you mean \"%s%s\"?", prefix, nearest);
    return error_append(error, "See \"pgjoust %s%s--help\".", call->command ? call->command->name : "",
                        call->command ? " " : "");
}

static bool find_command(Call *call, const char *name, GError **error)
{
    GPtrArray *names = arena_list(call->arena);

    for (const Command *command = commands; command->name; command++) {
        g_ptr_array_add(names, (void *)command->name);
        if (strcmp(command->name, name) == 0)
            call->command = command;
    }
    return call->command || unknown(call, "command", "", name, names, error);
}

static gboolean take_flag(const char *spelling, const char *value, void *context, GError **error)
{
    Call *call = context;
    Pair *pair = ARENA_NEW(call->arena, Pair, 1);

    (void)error;
    pair->origin = arena_copy(call->arena, spelling);
    pair->name = spelling[1] == '-' ? pair->origin + 2 : "help";
    pair->value = arena_copy(call->arena, value ? value : "true");
    EACH (Flag, flag, call->flags) {
        if (flag->letter == spelling[1])
            pair->name = flag->name;
    }
    g_ptr_array_add(call->given, pair);
    return TRUE;
}

static GOptionContext *make_parser(Call *call)
{
    GOptionContext *parser = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", call, NULL);
    GOptionEntry *entries = ARENA_NEW(call->arena, GOptionEntry, call->flags->len + 2), *entry = entries;

    /* G_OPTION_FLAG_FILENAME keeps GLib from converting a value from the locale's encoding. */
    EACH (Flag, flag, call->flags)
        *entry++ = (GOptionEntry){flag->name, flag->letter,
                                  .flags = flag->value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                                  .arg = G_OPTION_ARG_CALLBACK, .arg_data = take_flag};
    *entry =
        (GOptionEntry){"help", 'h', .flags = G_OPTION_FLAG_NO_ARG, .arg = G_OPTION_ARG_CALLBACK, .arg_data = take_flag};
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(parser, group);
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_set_ignore_unknown_options(parser, TRUE);
    return parser;
}

/* `word` may go on with "=" and a value. */
static const Flag *flag_named(const GPtrArray *flags, const char *word)
{
    EACH (Flag, flag, flags) {
        if (strlen(flag->name) == strcspn(word, "=") && g_str_has_prefix(word, flag->name))
            return flag;
    }
    return NULL;
}

/* GLib knows -D a=1, but not pgbench's -Da=1. Nor does it know --sql a.sql b.sql, as a shell makes of *.sql. */
static char **spell_out(char **argv, const GPtrArray *own)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    bool is_value = false, ended = false;
    const Flag *last = NULL;

    for (; *argv; argv++) {
        const Flag *joined = NULL;
        bool takes_value = false;

        if (!is_value && last && last->takes_files && **argv != '-' && matrix_is_sql_file(*argv)) {
            g_autofree char *spelling = g_strconcat("--", last->name, NULL);

            g_strv_builder_add(words, spelling);
        } else if (!is_value) {
            last = ended || !g_str_has_prefix(*argv, "--") ? NULL : flag_named(own, *argv + 2);
        }
        EACH (Flag, flag, is_value || ended || **argv != '-' ? NULL : own) {
            bool lettered = flag->letter && (*argv)[1] == flag->letter;

            joined = lettered && (*argv)[2] ? flag : joined;
            takes_value |=
                flag->value && (lettered ? !(*argv)[2] : (*argv)[1] == '-' && strcmp(*argv + 2, flag->name) == 0);
        }
        if (joined)
            g_strv_builder_add(words, (char[]){'-', joined->letter, '\0'});
        g_strv_builder_add(words, *argv + (joined ? 2 : 0));
        ended |= !is_value && strcmp(*argv, "--") == 0;
        is_value = takes_value;
    }
    return g_strv_builder_end(words);
}

/* What the parser left: arguments, and flags that it does not know. */
static bool take_arguments(Call *call, char **words, GError **error)
{
    GPtrArray *names = arena_list(call->arena);
    bool flags_ended = false;

    EACH (Flag, flag, call->flags) {
        g_ptr_array_add(names, (void *)flag->name);
        if (!flag->repeats && call_values(call, flag->name)->len > 1)
            return error_set(error, ERROR_INPUT, "--%s is given twice", flag->name);
    }
    for (; *words; words++) {
        const char *name = *words + strspn(*words, "-");

        if (!flags_ended && strcmp(*words, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && name != *words && *name)
            return unknown(call, "flag", "--", arena_take(call->arena, g_strndup(name, strcspn(name, "="))), names,
                           error);
        else
            g_ptr_array_add(call->arguments, arena_copy(call->arena, *words));
    }
    return true;
}

bool call_parse(Call *call, char **argv, GError **error)
{
    call->arguments = arena_list(call->arena);
    call->given = arena_list(call->arena);
    if (!find_command(call, argv[0], error))
        return false;

    const Command *command = call->command;

    call->flags = command_flags(call->arena, command);
    g_autoptr(GOptionContext) parser = make_parser(call);
    g_auto(GStrv) words = spell_out(argv, call->flags);
    g_autoptr(GError) cause = NULL;

    if (!g_option_context_parse_strv(parser, &words, &cause))
        return error_set(error, ERROR_INPUT, "%c%s", g_ascii_tolower(*cause->message), cause->message + 1);
    if (call_flag(call, "help"))
        return true;
    if (!take_arguments(call, words + 1, error))
        return false;

    int count = list_length(call->arguments);

    return (count >= command->least && (command->most < 0 || count <= command->most)) ||
           error_set(error, ERROR_INPUT, "too %s arguments\nhint: Usage: pgjoust %s %s",
                     count < command->least ? "few" : "many", command->name, command->arguments);
}

const char *call_flag(const Call *call, const char *name)
{
    return pairs_get(call->given, name);
}

GPtrArray *call_values(const Call *call, const char *name)
{
    GPtrArray *values = arena_list(call->arena);

    EACH (Pair, pair, call->given) {
        if (strcmp(pair->name, name) == 0)
            g_ptr_array_add(values, (void *)pair->value);
    }
    return values;
}

bool call_integer(const Call *call, const char *name, int least, int most, int *value, GError **error)
{
    const char *text = call_flag(call, name);
    gint64 number = *value;

    if (text && (!parse_integer(text, &number) || number < least || number > most))
        return error_set(error, ERROR_INPUT, "--%s: \"%s\" is no whole number from %d to %d", name, text, least, most);
    *value = (int)number;
    return true;
}

const char *call_flag_outside(const Call *call, const char *names)
{
    g_auto(GStrv) allowed = g_strsplit(names, " ", -1);

    EACH (Pair, flag, call->given) {
        if (!g_strv_contains((const char *const *)allowed, flag->name))
            return flag->name;
    }
    return NULL;
}
