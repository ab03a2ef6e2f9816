/* Regular expressions that ignore letter case. A pattern must be a constant string: it is compiled once, and kept. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Matches one of these alternatives as a whole word. Unlike for \b, an underscore parts words. */
#define WORD(words) "(?<![\\pL\\pN])(?:" words ")(?![\\pL\\pN])"

GRegex *pattern_compile(const char *pattern);

/* The text must be valid UTF-8. */
bool pattern_matches(const char *pattern, const char *text);

/*
 * These are for the caller to free: the first group, or NULL if nothing matches; and the text without any match.
 * The second is for short texts, since GLib checks the rest of the text's UTF-8 again at each match.
 */
char *pattern_capture(const char *pattern, const char *text);
char *pattern_remove(const char *pattern, const char *text);
