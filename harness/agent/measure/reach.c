/* The reach job reads cached counts through gcov. */
#include "harness/agent/session/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/sha256.h"
#include "harness/agent/session/cache.h"

#define GCOV_SECONDS 600
#define LARGEST_FILE ((size_t)256 << 20)

/* A header's code is in every object that uses it. So many of those are read, the largest first. */
#define MOST_OBJECTS 12

/* What differs between two files of counts in which the same lines ran as often: the header, with its summary. */
#define COUNTS_HEADER 32

typedef struct {
    Job *job;
    const ReachRequest *request;
    Confinement sandbox;
    const char *file;
    Path notes, folder; /* the install's notes and source, and the job's own files */
    Words objects;      /* their paths, without a suffix */
    long long sizes[MOST_OBJECTS];
    size_t lines; /* one more than the last line that is asked for */
    bool *wanted, *code;
    Message known; /* what gcov said of an object's counts, by their hash */
} Reach;

static bool has_text(const Buffer *bytes, const char *text)
{
    return bytes->size && memmem(bytes->data, bytes->size, text, strlen(text) + 1);
}

static bool note_if_user(const Entry *entry, void *context, Fault *fault)
{
    Reach *reach = context;
    size_t smallest = 0;
    Buffer notes = {0};

    (void)fault;
    bool uses = text_ends_with(entry->name, ".gcno") && file_read(entry->path, LARGEST_FILE, &notes) &&
                has_text(&notes, path_name(reach->file));

    buffer_clear(&notes);
    for (size_t i = 0; i < reach->objects.count; i++)
        smallest = reach->sizes[i] < reach->sizes[smallest] ? i : smallest;
    if (!uses || (reach->objects.count == MOST_OBJECTS && entry->stat.st_size <= reach->sizes[smallest]))
        return true;
    words_add_format(&reach->objects, "%.*s", (int)(strlen(entry->name) - strlen(".gcno")), entry->name);
    size_t place = reach->objects.count > MOST_OBJECTS ? smallest : reach->objects.count - 1;

    if (reach->objects.count > MOST_OBJECTS) {
        free(reach->objects.items[place]);
        reach->objects.items[place] = reach->objects.items[--reach->objects.count];
        reach->objects.items[MOST_OBJECTS] = NULL;
    }
    reach->sizes[place] = entry->stat.st_size;
    return true;
}

/* src/common and src/port are compiled three times. A file that has no object of its own is included by others. */
static bool find_objects(Reach *reach, Fault *fault)
{
    for (const char *const *suffix = ARGV("", "_srv", "_shlib"); text_ends_with(reach->file, ".c") && *suffix;
         suffix++) {
        Path object = path_format("%.*s%s", (int)(strlen(reach->file) - strlen(".c")), reach->file, *suffix);

        if (file_exists(path_format("%s/%s.gcno", reach->notes.text, object.text).text))
            words_add(&reach->objects, object.text);
    }
    return reach->objects.count || folder_walk(reach->notes.text, note_if_user, reach, fault);
}

/* gcov names a source as the compiler did: from the object's folder, perhaps through "../". */
static bool is_wanted_source(const Reach *reach, const char *name)
{
    while (text_starts_with(name, "../") || text_starts_with(name, "./"))
        name = strchr(name, '/') + 1;
    return text_ends_with(path_format("/%s", reach->file).text, path_format("/%s", name).text);
}

/* A line is "COUNT:NUMBER:text", with a dash where there is no code. A function of many copies repeats its lines. */
static void read_listing(Reach *reach, char *listing, Buffer *counts)
{
    bool wanted = false;
    size_t last = 0;
    char *rest = NULL;

    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *text = strchr(line, ':');
        size_t number = text ? strtoul(text + 1, &text, 10) : 0;

        if (text && number == 0 && text_starts_with(text, ":Source:")) {
            wanted = is_wanted_source(reach, text + strlen(":Source:"));
            last = 0;
        }
        if (!wanted || number <= last || number >= reach->lines)
            continue;
        last = number;
        if (!reach->wanted[number] || line[strspn(line, " ")] == '-')
            continue;
        reach->code[number] = true;
        Path pair = path_format("%zu %lld\n", number, strtoll(line, NULL, 10));

        buffer_append(counts, pair.text, strtoll(line, NULL, 10) > 0 ? strlen(pair.text) : 0);
    }
}

/* With no counts, gcov still says which lines have code. */
static bool run_gcov(Reach *reach, const char *object, const Buffer *counts, Buffer *lines, Fault *fault)
{
    Path stem = path_format("%s/object", reach->folder.text), folder = path_parent(JOIN(reach->notes.text, object));
    Path out = path_format("%s.out", stem.text), err = path_format("%s.err", stem.text),
         data = path_format("%s.gcda", stem.text);
    Buffer listing = {0};

    if (!folder_make_empty(reach->folder.text, fault) ||
        !folder_alias(path_format("%s/%s.gcno", reach->notes.text, object).text, path_format("%s.gcno", stem.text).text,
                      fault) ||
        (counts->size && !file_write(data.text, counts->data, counts->size, fault)))
        return false;
    if (process_run(
            &reach->sandbox,
            &(Command){
                .argv = ARGV("gcov", "--stdout", data.text), .folder = folder.text, .out = out.text, .err = err.text},
            GCOV_SECONDS) != 0) {
        return fault_set_code(fault, FAULT_HOPELESS, "gcov could not read the counts of %s: %s", object,
                              file_first_line(err.text).text);
    }
    if (file_read(out.text, LARGEST_FILE, &listing) && listing.size)
        read_listing(reach, listing.data, lines);
    buffer_clear(&listing);
    return true;
}

/* Most workloads run none of a file, or the same of it. */
static bool add_counts(Reach *reach, const char *entry, const char *object, Buffer *lines, Fault *fault)
{
    Buffer counts = {0}, found = {0};
    Sha256 hash = sha256_start();

    file_read(path_format("%s/%s.gcda", entry, object).text, LARGEST_FILE, &counts);
    sha256_add_text(&hash, object);
    if (counts.size > COUNTS_HEADER)
        sha256_add(&hash, counts.data + COUNTS_HEADER, counts.size - COUNTS_HEADER);
    Digest digest = sha256_finish(&hash);
    bool known = message_find(&reach->known, digest.hex, NULL),
         ok = known || run_gcov(reach, object, &counts, &found, fault);

    if (!known)
        message_add(&reach->known, digest.hex, buffer_text(&found));
    const char *text = message_get(&reach->known, digest.hex, "");

    buffer_append(lines, text, strlen(text));
    buffer_clear(&counts);
    buffer_clear(&found);
    return ok;
}

static void read_ranges(Reach *reach)
{
    reach->lines = (size_t)reach->request->last_line + 1;
    reach->wanted = memset(checked_realloc(NULL, 2 * reach->lines), 0, 2 * reach->lines);
    reach->code = reach->wanted + reach->lines;
    for (size_t i = 0; i < reach->request->ranges.count; i++) {
        char *rest;

        for (size_t line = strtoul(reach->request->ranges.items[i], &rest, 10), last = strtoul(rest, NULL, 10);
             line <= last && line < reach->lines; line++)
            reach->wanted[line] = true;
    }
}

static bool answer(Reach *reach, Fault *fault)
{
    Job *job = reach->job;
    ReachResult *result = job->result;
    Texts keys = reach->request->counts_keys;
    Buffer text = {0};
    bool ok = true;

    result->counts.count = keys.count;
    result->counts.items = pool_new(job->pool, keys.count * sizeof(CountsResult));
    for (size_t key = 0; ok && key < keys.count; key++) {
        Path entry = protocol_is_id(keys.items[key]) ? cache_use(job->work, "coverage", keys.items[key]) : (Path){""};
        Path size = file_first_line(JOIN(entry.text, "size"));

        for (size_t i = 0; ok && i < reach->objects.count; i++)
            ok = add_counts(reach, entry.text, reach->objects.items[i], &text, fault);
        result->counts.items[key] = (CountsResult){.cached = size.text[0],
                                                   .size_us = strtoll(size.text, NULL, 10),
                                                   .lines = job_keep(job, buffer_text(&text))};
        buffer_clear(&text);
    }
    for (size_t line = 0; line < reach->lines; line++) {
        Path number = path_format("%zu\n", line);

        buffer_append(&text, number.text, reach->code[line] ? strlen(number.text) : 0);
    }
    result->code_lines = job_keep(job, buffer_text(&text));
    buffer_clear(&text);
    return ok;
}

bool job_reach(Job *job, Fault *fault)
{
    const ReachRequest *request = job->request;
    Reach reach = {
        .job = job, .request = request, .file = request->file, .folder = path_format("%s/tmp/gcov", job->work)};

    if (!job_check_id(request->server, "server", fault))
        return false;
    reach.notes = path_format("%s/coverage", cache_use(job->work, "installs", request->server).text);
    reach.sandbox = job_confinement(job, 0);
    sandbox_show(&reach.sandbox, reach.notes.text);
    sandbox_show(&reach.sandbox, reach.folder.text);
    read_ranges(&reach);
    bool ok = (!reach.file || find_objects(&reach, fault)) && answer(&reach, fault);

    sandbox_clear(&reach.sandbox);
    words_clear(&reach.objects);
    message_clear(&reach.known);
    free(reach.wanted);
    return ok;
}
