/* A matrix's document, while flags are laid over it. Each node that a flag makes has that flag as its origin. */
#pragma once

#include "harness/cli/command.h"
#include "harness/matrix/edit.h"

typedef struct {
    const Call *call;
    Arena *arena;
    Design *design;
    Node *document;
} Form;

Form form_new(const Call *call, ExperimentKind kind);

Node *form_scalar(const Form *form, const char *flag, const char *text);
Node *form_container(const Form *form, NodeKind kind, const char *flag);

/* Sets a key such as "source.repo", unless the text is NULL. */
void form_put(const Form *form, const char *key, const char *flag, const char *text);

/* Whether a flag's value names a local file. */
bool form_is_file(const Form *form, const char *value);

/* SQL, or the absolute path of its file: a matrix's paths start from its own folder, and a flag's from the current. */
Node *form_sql(const Form *form, const char *flag, const char *value);

/* The Flags of these scopes that were given, in the order that their keys get in the document: see flags_select(). */
GPtrArray *form_given(const Form *form, unsigned scopes, const char *order);

/* What a flag that was given sets its key to. */
Node *form_value(const Form *form, const Flag *flag);

/* A valid name, like the one wished for, that the map does not have. */
const char *form_unused_name(const Form *form, const Node *map, const char *wish);

/* An entry of one of the document's maps, or NULL. */
Node *form_entry(const Form *form, const char *key, const char *name);

/* The list of the values that commas part. "\," is a comma. */
Node *form_split_values(const Form *form, const char *flag, const char *text);

/* The flags that choose workloads, and those that change every workload. */
bool form_put_workloads(const Form *form, GError **error);

/* After those: --set and --constant, and then --key. */
bool form_put_settings(const Form *form, GError **error);
bool form_put_keys(const Form *form, GError **error);

/* Gives every workload a row for each of a setting's values. */
bool form_sweep_setting(const Form *form, const char *name, const Node *values, GError **error);

/* Whether the flags name one installed server and an extension, whose source is then what the variants differ in. */
bool form_compares_extension(const Form *form);

/* The arguments and flags that say what `compare` compares. */
bool form_put_variants(const Form *form, GError **error);
