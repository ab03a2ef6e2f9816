#include "harness/runner/survey_cache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#include "harness/base/files.h"
#include "harness/client/jobs.h"
#include "harness/load/load.h"
#include "harness/matrix/node.h"

/* The answers for one base take about a tenth of this. */
#define MOST_BYTES ((gint64)1 << 30)

static char *path_of(const char *key)
{
    g_autofree char *name = g_build_filename(SURVEY_CACHE, key, NULL);

    return files_cache_path(name);
}

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

const char *survey_fingerprint(Arena *arena, const Matrix *matrix, const Workload *workload)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    Node *node = node_copy(arena, node_get(node_get(matrix->document, "workloads"), workload->family));
    const InputFile *files[] = {workload->setup, workload->statement, workload->reset};

    for (const char *const *key = (const char *const[]){"about", "releases", "sweep", "variables", "setup", "statement",
                                                        "reset", "session", "timed", "only", "folder", NULL};
         *key; key++)
        node_remove(node, *key);
    add_text(sum, arena_take(arena, node_to_yaml(node)));
    for (const GPtrArray *const *pairs =
             (const GPtrArray *const[]){workload->own_values, workload->variables, matrix->settings, NULL};
         *pairs; pairs++)
        add_text(sum, arena_take(arena, pairs_format(*pairs, "\n")));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        add_text(sum, files[i] ? files[i]->sha256 : workload->fresh ? "fresh" : "");
    if (workload->session)
        add_text(sum, workload->session->sha256);
    EACH (InputFile, script, load_scripts(arena, workload))
        add_text(sum, script->sha256);
    return arena_copy(arena, g_checksum_get_string(sum));
}

static void add_variant(Arena *arena, Message *all, const Matrix *matrix, const Workload *workload,
                        const Variant *variant)
{
    message_add(all, "tree", variant->tree);
    message_add(all, "build", arena_take(arena, build_options_format(&variant->spec->build)));
    message_add(all, "settings", arena_take(arena, pairs_format(variant->spec->settings, "\n")));
    message_add(all, "work", survey_fingerprint(arena, matrix, workload_for(arena, workload, variant->spec)));
    EACH (InputFile, extension, variant->spec->extensions)
        message_add(all, "extension", extension->sha256);
}

const char *survey_cache_key(Arena *arena, const Experiment *experiment, const SurveyTask *task)
{
    const Matrix *matrix = experiment->matrix;
    const Workload *workload = matrix_workload(matrix, task->workload);
    g_auto(Message) all = {0};
    Buffer bytes = {0};

    message_add(&all, "version", PGJOUST_VERSION);
    message_add_int(&all, "protocol", PROTOCOL_VERSION);
    message_add_int(&all, "lines", experiment->kind == KIND_SURVEY);
    message_add(&all, "host", list_at(((Host *)list_at(matrix->hosts, 0))->urls, 0));
    message_add(&all, "clients", workload->kind->has_clients ? list_at(matrix->clients, 0) : "");
    EACH (Variant, variant, experiment->variants) {
        add_variant(arena, &all, matrix, workload, variant);
        /* A prefix may have been built anew since. */
        message_add(&all, "experiment", variant->spec->installed ? experiment->id : NULL);
    }
    record_encode(&SurveyRequest_spec, &task->request, &all);
    message_encode(&all, &bytes);
    char *key = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes.data, bytes.size);

    buffer_clear(&bytes);
    return arena_take(arena, key);
}

SideResult *survey_cache_get(Arena *arena, const char *key, int count)
{
    g_autofree char *path = path_of(key), *data = NULL;
    gsize size;

    if (!g_file_get_contents(path, &data, &size, NULL))
        return NULL;
    Pool *pool = arena_own(arena, g_new0(Pool, 1), pool_free);
    SideResult *results = ARENA_NEW(arena, SideResult, count);
    Buffer bytes = {0};
    Fault fault;

    buffer_append(&bytes, data, size);
    for (int i = 0; results && i < count; i++) {
        g_auto(Message) message = {0};

        if (message_decode(&bytes, &message, &fault) != FRAME_OK ||
            !record_decode(&SideResult_spec, &message, &results[i], pool, &fault))
            results = NULL;
    }
    buffer_clear(&bytes);
    g_utime(path, NULL);
    return results;
}

bool survey_cache_put(const char *key, const SideResult *results, int count, GError **error)
{
    g_autofree char *path = path_of(key);
    Buffer bytes = {0};

    for (const SideResult *side = results; side < results + count; side++) {
        SideResult kept = {.lines = side->lines, .lines_us = side->lines_us};
        g_auto(Message) message = {0};

        kept.candidates = side->candidates;
        record_encode(&SideResult_spec, &kept, &message);
        message_encode(&message, &bytes);
    }
    bool ok = files_write(path, bytes.data, bytes.size, 0600, error);

    buffer_clear(&bytes);
    return ok;
}

typedef struct {
    const char *path;
    GStatBuf status;
} Kept;

static int newest_first(const void *a, const void *b)
{
    time_t first = (*(Kept *const *)a)->status.st_mtime, second = (*(Kept *const *)b)->status.st_mtime;

    return (second > first) - (second < first);
}

void survey_cache_trim(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GDir) folder = g_dir_open(arena_take(arena, path_of("")), 0, NULL);
    GPtrArray *all = arena_list(arena);
    gint64 size = 0;

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        Kept *kept = ARENA_NEW(arena, Kept, 1);

        kept->path = arena_take(arena, path_of(name));
        if (g_stat(kept->path, &kept->status) == 0)
            g_ptr_array_add(all, kept);
    }
    g_ptr_array_sort(all, newest_first);
    EACH (Kept, kept, all) {
        size += kept->status.st_size;
        if (size > MOST_BYTES)
            g_unlink(kept->path);
    }
}
