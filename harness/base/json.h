/* Values for jansson, and the layout of every JSON document that pgjoust writes. Each value is a new reference. */
#pragma once

#include <jansson.h>

/* null for NULL. Bytes that are not UTF-8 are replaced. */
json_t *json_text(const char *text);

/* null unless it is finite. */
json_t *json_figure(double value);

/* A number if the text is one, and otherwise text. */
json_t *json_value(const char *text);

/* The text of a document. It takes the reference, and the text is for the caller to free. */
char *json_finish(json_t *root);
