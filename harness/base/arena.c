#include "harness/base/arena.h"

typedef struct {
    void *thing;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GArray *owned;
};

Arena *arena_new(void)
{
    Arena *arena = g_new(Arena, 1);

    arena->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    for (guint i = arena->owned->len; i-- > 0;) {
        Owned *owned = &g_array_index(arena->owned, Owned, i);

        owned->destroy(owned->thing);
    }
    g_array_unref(arena->owned);
    g_free(arena);
}

void *arena_own(Arena *arena, void *thing, GDestroyNotify destroy)
{
    if (thing)
        g_array_append_vals(arena->owned, &(Owned){thing, destroy}, 1);
    return thing;
}

char *arena_take(Arena *arena, char *text)
{
    return arena_own(arena, text, g_free);
}

char *arena_copy(Arena *arena, const char *text)
{
    return arena_take(arena, g_strdup(text));
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);

    va_end(args);
    return arena_take(arena, text);
}

GPtrArray *arena_list(Arena *arena)
{
    return arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *arena_map(Arena *arena)
{
    return arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
}

GHashTable *arena_index(Arena *arena)
{
    return arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     (GDestroyNotify)g_hash_table_unref);
}

int list_length(const GPtrArray *list)
{
    return list ? (int)list->len : 0;
}

void *list_at(const GPtrArray *list, int i)
{
    g_assert(i >= 0 && i < list_length(list));
    return list->pdata[i];
}

void *list_last(const GPtrArray *list)
{
    return list_length(list) ? list->pdata[list->len - 1] : NULL;
}

int list_place(const GPtrArray *list, const void *item)
{
    guint place;

    return g_ptr_array_find((GPtrArray *)list, item, &place) ? (int)place : -1;
}

static int by_bytes(const void *a, const void *b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

void list_sort_texts(GPtrArray *list)
{
    g_ptr_array_sort(list, by_bytes);
}

void *list_next(const GPtrArray *list, int *position)
{
    return *position < list_length(list) ? list->pdata[(*position)++] : NULL;
}

GPtrArray *arena_list_of(Arena *arena, const void *item)
{
    GPtrArray *list = arena_list(arena);

    g_ptr_array_add(list, (void *)item);
    return list;
}

bool list_contains(const GPtrArray *list, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)list, text, g_str_equal, NULL);
}

bool list_add_once(GPtrArray *list, const char *text)
{
    if (list_contains(list, text))
        return false;
    g_ptr_array_add(list, (void *)text);
    return true;
}
