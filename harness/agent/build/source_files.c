#include "harness/agent/build/source_files.h"

#include <fcntl.h>

#include "harness/agent/session/cache.h"

static const BuildRequest *request_of(const Job *job)
{
    return job->request;
}

Path source_base_folder(const Job *job)
{
    return cache_use(job->work, "bases", request_of(job)->base);
}

bool source_has_base(const Job *job)
{
    return file_exists(JOIN(source_base_folder(job).text, FILE_LIST_NAME));
}

bool source_unpack_base(const Job *job, Fault *fault)
{
    if (source_has_base(job))
        return true;
    Path partial = path_format("%s/tmp/base", job->work), base = source_base_folder(job);

    return cache_unpack(job->work, request_of(job)->base_blob, partial.text, fault) &&
           file_list_record(partial.text, FILE_STATE_CONTENT, fault) && folder_remove(base.text, fault) &&
           file_rename(partial.text, base.text, fault);
}

static bool drop_damaged_base(const char *base, Fault *fault)
{
    return folder_remove(JOIN(base, FILE_LIST_NAME), fault) && folder_remove(base, fault) &&
           fault_set(fault, "the source in the cache was damaged, and has been removed");
}

bool source_check_base(const Job *job, Fault *fault)
{
    Path base = source_base_folder(job);
    FileList listed = {0}, found = {0};
    bool whole = file_list_load(JOIN(base.text, FILE_LIST_NAME), &listed) &&
                 file_list_scan(base.text, FILE_STATE_CONTENT, &found, fault) && file_list_equal(&listed, &found);

    file_list_clear(&listed);
    file_list_clear(&found);
    return whole || drop_damaged_base(base.text, fault);
}

static void list_files(const Job *job, const FileList *base, SourceFiles *source)
{
    FileList deleted = {0};

    for (size_t i = 0; i < request_of(job)->deleted.count; i++)
        file_list_add(&deleted, request_of(job)->deleted.items[i], "");
    file_list_finish(&deleted);
    for (const ListedFile *file = base->files; file < base->files + base->count; file++) {
        if (!file_list_find(&deleted, file->name) && !file_list_find(&source->overlaid, file->name))
            file_list_add(&source->files, file->name, file->state);
    }
    for (size_t i = 0; i < source->overlaid.count; i++)
        file_list_add(&source->files, source->overlaid.files[i].name, source->overlaid.files[i].state);
    file_list_finish(&source->files);
    file_list_clear(&deleted);
}

bool source_open(const Job *job, SourceFiles *source, Fault *fault)
{
    FileList base = {0};

    source->base = source_base_folder(job);
    source->overlay = path_format("%s/tmp/overlay", job->work);
    if (!source_unpack_base(job, fault) ||
        !cache_unpack(job->work, request_of(job)->overlay_blob, source->overlay.text, fault) ||
        !file_list_scan(source->overlay.text, FILE_STATE_CONTENT, &source->overlaid, fault))
        return false;
    if (!file_list_load(JOIN(source->base.text, FILE_LIST_NAME), &base))
        return drop_damaged_base(source->base.text, fault);
    list_files(job, &base, source);
    file_list_clear(&base);
    return true;
}

void source_clear(SourceFiles *source)
{
    file_list_clear(&source->files);
    file_list_clear(&source->overlaid);
}

bool source_copy(const SourceFiles *source, const char *name, const char *folder, struct timespec base_time,
                 Fault *fault)
{
    bool overlaid = file_list_find(&source->overlaid, name);
    Path from = path_format("%s/%s", overlaid ? source->overlay.text : source->base.text, name);
    Path to = path_format("%s/%s", folder, name);

    if (!overlaid && !file_has_state(from.text, FILE_STATE_CONTENT, file_list_find(&source->files, name)))
        return drop_damaged_base(source->base.text, fault);
    return folder_remove(to.text, fault) && folder_make(path_parent(to.text).text, fault) &&
           file_copy(from.text, to.text, false, fault) &&
           (overlaid || utimensat(AT_FDCWD, to.text, (struct timespec[]){base_time, base_time}, 0) == 0 ||
            fault_errno(fault, "could not date %s", to.text));
}
