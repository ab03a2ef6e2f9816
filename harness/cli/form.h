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

/* A list of a flag's values, each cut at the separator unless that is NULL. NULL if the flag was not given. */
Node *form_list(const Form *form, const char *flag, const char *separator);

/* A valid name, like the one wished for, that the map does not have. */
const char *form_unused_name(const Form *form, const Node *map, const char *wish);

/* An entry of one of the document's maps, or NULL. */
Node *form_entry(const Form *form, const char *key, const char *name);

/* The flags that choose workloads, those that change every workload, and --key. */
bool form_put_workloads(const Form *form, GError **error);

/* The arguments and flags that say what `compare` compares. */
bool form_put_variants(const Form *form, GError **error);
