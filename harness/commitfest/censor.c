#include "harness/commitfest/censor.h"

#include <string.h>

#include "harness/base/text.h"

/* In characters. */
#define LONGEST_TEXT 8000

/* A path starts a word, or follows a compiler's -I or -L. That leaves relative paths and other URLs alone. */
#define PATH_START "(?:file://|(?<=-[IL])|(?<![\\w.~/<*)\\]-]))"
#define PATH_NAME "[\\w.+@%~\\x80-\\xff-]+"

struct Censor {
    GRegex *path; /* its group is the path's last name */
};

static void add_folder(Arena *arena, GPtrArray *folders, const char *folder)
{
    if (folder && folder[0] == '/' && folder[1])
        g_ptr_array_add(folders, arena_take(arena, g_regex_escape_string(folder, -1)));
}

static int longest_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

/* Any path but /dev/null, which SQL needs, is found by its form. The known folders are also named, since they may have
 * spaces in them. */
Censor *censor_new(Arena *arena, const Matrix *matrix, const Experiment *experiment)
{
    Censor *censor = ARENA_NEW(arena, Censor, 1);
    GPtrArray *folders = arena_list(arena);

    add_folder(arena, folders, g_get_home_dir());
    add_folder(arena, folders, g_get_user_cache_dir());
    add_folder(arena, folders, g_get_user_data_dir());
    add_folder(arena, folders, arena_take(arena, g_get_current_dir()));
    if (matrix->source.repo)
        add_folder(arena, folders, arena_take(arena, g_path_get_dirname(matrix->source.repo)));
    EACH (InputFile, file, matrix->files)
        add_folder(arena, folders, arena_take(arena, g_path_get_dirname(file->path)));
    EACH (Host, host, matrix->hosts)
        add_folder(arena, folders, host->work);
    EACH (Machine, machine, experiment ? experiment->machines : NULL)
        add_folder(arena, folders, machine_fact(machine, "work"));
    g_ptr_array_sort(folders, longest_first);
    g_ptr_array_add(folders, "~(?=/)");
    g_ptr_array_add(folders, "(?!/dev/null\\b)/" PATH_NAME "(?=/[^/])");
    const char *pattern = arena_printf(arena, "%s(?:%s)(?![\\w-])(/+%s)*", PATH_START,
                                       arena_take(arena, text_join(folders, "|")), PATH_NAME);

    censor->path = arena_own(arena, g_regex_new(pattern, G_REGEX_RAW, 0, NULL), (GDestroyNotify)g_regex_unref);
    g_assert(censor->path);
    return censor;
}

const char *censor_text(const Censor *censor, Arena *arena, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *harmless = text_without_credentials(printable);
    g_autofree char *bounded = text_shortened(harmless, LONGEST_TEXT);
    const char *censored = arena_take(arena, g_regex_replace(censor->path, bounded, -1, 0, "...\\1", 0, NULL));

    /* The regular expression fails on a path of thousands of components. */
    return censored ? censored : "(This text cannot be shown.)";
}

void censor_document(const Censor *censor, Document *document)
{
    bool altered_command = false;

    EACH (Part, part, document->parts) {
        const char *whole = part->text;

        if (whole)
            part->text = censor_text(censor, document->arena, whole);
        altered_command |= part->kind == PART_CODE && g_strcmp0(whole, part->text) != 0;
        EACH (GPtrArray, row, part->rows) {
            for (guint i = 0; i < row->len; i++) {
                const char *text = censor_text(censor, document->arena, row->pdata[i]);

                /* A cell's link is found by the address of its text. */
                if (strcmp(text, row->pdata[i]) != 0)
                    row->pdata[i] = (void *)text;
            }
        }
    }
    if (altered_command)
        document_add(document, PART_PARAGRAPH,
                     "As it is published here, the command does not repeat the measurement: a path, a URL or a long "
                     "text in it is cut short. \"pgjoust report\" prints it whole.");
}

void censor_json(const Censor *censor, json_t *value)
{
    if (json_is_string(value)) {
        g_autoptr(Arena) arena = arena_new();

        json_string_set(value, censor_text(censor, arena, json_string_value(value)));
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        censor_json(censor, json_array_get(value, i));
    for (void *field = json_object_iter(value); field; field = json_object_iter_next(value, field))
        censor_json(censor, json_object_iter_value(field));
}
