#include "harness/matrix/joined.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/load/setup.h"
#include "harness/matrix/edit.h"
#include "harness/protocol/jobs.h"

bool reading_find(SqlReading *reading, const InputFile *script, int line, const char *name, bool beside,
                  const InputFile **found, GError **error)
{
    Binder *binder = reading->binder;
    Arena *arena = binder->arena;
    const char *given = reading->workload->folder;
    const char *folder = given ? given : arena_take(arena, files_resolve(".", binder->folder));
    const char *own = script->path ? arena_take(arena, g_path_get_dirname(script->path)) : folder;

    *found = NULL;
    for (int i = 0; i < 2 && !*found; i++) {
        const char *from = i == beside ? folder : own, *path = arena_take(arena, files_resolve(name, from));

        if (!bind_has_file(binder, path))
            continue;
        *found = bind_path(binder, input_place(arena, script, line), path, error);
        if (!*found)
            return error_append(error,
                                "\nhint: A set-up's file may instead be named by its absolute path on the host.");
        g_ptr_array_add(reading->included, (void *)path);
        /* The document is bound again later, from no folder. */
        if (!given && from == folder && (!script->path || strcmp(own, folder) != 0))
            matrix_put_text(arena, reading->node, "folder", reading->node->origin, folder);
    }
    return true;
}

InputFile *joined_new(Arena *arena, const InputFile *like)
{
    InputFile *joined = ARENA_NEW(arena, InputFile, 1);

    *joined =
        (InputFile){.origin = like->origin, .path = like->path, .parts = arena_list(arena), .data = arena_list(arena)};
    return joined;
}

InputPart *joined_add(Arena *arena, InputFile *joined, const char *text, const InputFile *from, int line)
{
    InputPart *part = ARENA_NEW(arena, InputPart, 1);

    *part = (InputPart){.text = text, .file = from, .file_line = line};
    g_ptr_array_add(joined->parts, part);
    return part;
}

void joined_add_all(Arena *arena, InputFile *joined, const InputFile *other)
{
    g_assert(!joined->data->len || !other->data->len);
    EACH (InputPart, part, other->parts)
        joined_add(arena, joined, part->text, part->file, part->file_line)->rows = part->rows;
    g_ptr_array_extend(joined->data, other->data, NULL, NULL);
}

const char *joined_add_data(Arena *arena, InputFile *joined, const InputFile *data)
{
    g_ptr_array_add(joined->data, (void *)data);
    return arena_printf(arena, PROTOCOL_INPUT "%u", joined->data->len);
}

static void add_hash(GChecksum *sum, const InputFile *file)
{
    if (file)
        g_checksum_update(sum, (const guchar *)file->sha256, -1);
}

InputFile *joined_finish(Arena *arena, InputFile *joined)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    GString *text = g_string_new(NULL);
    int line = 1;

    EACH (InputPart, part, joined->parts) {
        if (text->len && text->str[text->len - 1] != '\n') {
            g_string_append_c(text, '\n');
            line++;
        }
        part->line = line;
        g_string_append(text, part->text);
        for (const char *at = part->text; (at = strchr(at, '\n')); at++)
            line++;
        add_hash(sum, part->rows);
    }
    EACH (InputFile, data, joined->data)
        add_hash(sum, data);
    g_checksum_update(sum, (const guchar *)text->str, (gssize)text->len);
    joined->sha256 = arena_copy(arena, g_checksum_get_string(sum));
    joined->content = arena_own(arena, g_string_free_to_bytes(text), (GDestroyNotify)g_bytes_unref);
    return joined->parts->len ? joined : NULL;
}

InputFile *input_of_text(Arena *arena, const char *origin, const char *text)
{
    InputFile *file = ARENA_NEW(arena, InputFile, 1);

    file->origin = origin;
    file->content = arena_own(arena, g_bytes_new(text, strlen(text)), (GDestroyNotify)g_bytes_unref);
    file->sha256 = arena_take(arena, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content));
    return file;
}
