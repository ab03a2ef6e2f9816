/* Small jobs on strings. A returned `char *` is the caller's to free. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Edits between two strings; swapping neighbours counts as one. */
int text_distance(const char *a, const char *b);

/* The nearest of a NULL-terminated array, or NULL if that is empty. */
const char *text_nearest(const char *text, const char *const *candidates);

/* The place of a text in a NULL-terminated array. The last place stands for any other text, and for NULL. */
int text_index(const char *const *names, const char *text);

/* The strings of a list, with a separator between them. */
char *text_join(const GPtrArray *list, const char *separator);

/* Such as "a, b and c", or "a, b and 4 more" if there are more than `most`. */
char *text_enumerate(const GPtrArray *texts, int most);

char *text_last_lines(const char *text, int count);

/* Valid UTF-8, cut to so many characters. If anything was cut, "..." follows. */
char *text_shortened(const char *text, int characters);

/* Makes each run of spaces one space, in place. Returns the text. */
char *text_squeeze(char *text);

/* Valid UTF-8 with no control characters but newline and tab: safe to show, whoever wrote it. */
char *text_printable(const char *text);

/* One word for a POSIX shell, quoted only if it needs to be. */
char *text_shell_word(const char *word);

/* Whether text is a name for a variant, host, workload or constant: no more than letters, digits and "._+-". */
bool text_is_name(const char *text);

/* The number that a group of a regular expression has matched, or `otherwise` if it has matched nothing. */
double text_match_number(const GMatchInfo *match, int group, double otherwise);

/* "s" unless there is one. */
const char *plural(gint64 count);

/*
 * A URL, or any text with URLs in it, without their passwords and tokens. A URL loses its user and password, but for
 * ssh only the password. In its query, each value that may be a token becomes "***" and a short hash.
 */
char *text_without_credentials(const char *text);
bool text_has_credentials(const char *text);

/* The name of the encoding that text_decode() takes these bytes to be in. */
const char *text_encoding(const char *data, gsize size);

/*
 * A text file's contents as UTF-8 with plain newlines, from UTF-8 or UTF-16 with or without a byte order mark, or
 * failing those Windows-1252. NULL if it is not text.
 */
char *text_decode(GBytes *bytes);

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}
