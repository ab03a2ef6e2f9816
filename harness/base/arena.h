/* Memory that is freed all at once: a model and everything that it points to. Not for two threads at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Hands something to the arena, and returns it. NULL is allowed. */
void *arena_own(Arena *arena, void *thing, GDestroyNotify destroy);

/* Zeroed. */
#define ARENA_NEW(arena, Type, count) ((Type *)arena_own((arena), g_new0(Type, (gsize)(count)), g_free))

/* A shallow copy of a variable. */
#define ARENA_COPY(arena, variable) arena_own((arena), g_memdup2(&(variable), sizeof(variable)), g_free)

/* Takes a string from GLib. */
char *arena_take(Arena *arena, char *text);
char *arena_copy(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
GPtrArray *arena_list(Arena *arena);
GPtrArray *arena_list_of(Arena *arena, const void *item);

/* Hash tables whose keys are strings. The first borrows its keys, and the second frees them. */
GHashTable *arena_map(Arena *arena);
GHashTable *arena_index(Arena *arena);

/* Where EACH is. */
typedef struct {
    const GPtrArray *items;
    int next;
} ListWalk;

/* Loops over a GPtrArray, which may be NULL, and holds no NULL: EACH (Variant, variant, list) { ... } */
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot have them
#define EACH(Type, item, list)                                                                                         \
    for (ListWalk item##_walk = {(list), 0}; item##_walk.next >= 0; item##_walk.next = -1)                             \
        for (Type * item; (item = list_next(item##_walk.items, &item##_walk.next));)
// NOLINTEND(bugprone-macro-parentheses)

/* EACH's step. */
void *list_next(const GPtrArray *list, int *position);

/* Element i, which must exist. */
void *list_at(const GPtrArray *list, int i);
int list_length(const GPtrArray *list);

/* NULL if the list is empty. */
void *list_last(const GPtrArray *list);

/* Where this very item is, or -1. */
int list_place(const GPtrArray *list, const void *item);

/* Sorts a list of strings by their bytes. */
void list_sort_texts(GPtrArray *list);

/* Whether a list of strings has this one. */
bool list_contains(const GPtrArray *list, const char *text);

/* Adds a string that the list does not have yet. Returns whether it did. */
bool list_add_once(GPtrArray *list, const char *text);
