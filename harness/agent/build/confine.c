#include "harness/agent/build/confine.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/compile.h"
#include "harness/agent/build/install.h"
#include "harness/agent/session/cache.h"
#include "harness/agent/session/errand.h"

/* Every build has the same paths inside, so that equal source gives equal products. */
#define INNER_WORK "/tmp/work"
#define INNER_SCRATCH "/tmp/scratch"
#define INNER_REQUEST "/request"

/* What is shown here is copied into the inner work folder, where the build may change it. */
#define TO_COPY "/to-copy"

#define MOST_LOG ((size_t)4 << 20)

static bool remove_if_unchanged(const Entry *entry, void *previous, Fault *fault)
{
    bool unchanged =
        S_ISLNK(entry->stat.st_mode) ||
        (S_ISREG(entry->stat.st_mode) && file_equal(entry->path, JOIN((const char *)previous, entry->name)));

    return !unchanged || folder_remove(entry->path, fault);
}

/* Where only the server was made anew, the agent outside has the rest already. */
static bool send_products(const Build *build, Fault *fault)
{
    Path staging = install_staging(build->job);

    if (build->only_server) {
        message_add(&build->job->result, "over_previous", "1");
        if (!folder_walk(staging.text, remove_if_unchanged, (void *)build->previous.text, fault))
            return false;
    }
    return door_send(staging.text, STDOUT_FILENO, fault);
}

static bool build_inside(Job *job, Fault *fault)
{
    Build build = build_new(job);
    Buffer log = {0};

    snprintf(build.key.hex, sizeof build.key.hex, "%s", message_get(job->request, "key", ""));
    build.tree.folder = path_format(INNER_WORK "/trees/" BUILD_INNER_TREE);
    build.log = path_format(INNER_WORK "/logs/build.log");
    job_note(job, "copy");
    if (!folder_make(INNER_SCRATCH, fault) || !folder_make(INNER_WORK "/tmp", fault) ||
        !cache_open(INNER_WORK, fault) || !cache_mark_session(INNER_WORK, fault))
        return false;
    if (process_run(AS_AGENT, &(Command){.argv = ARGV("cp", "-a", TO_COPY "/.", INNER_WORK), .out = build.log.text},
                    PROCESS_FOREVER) != 0)
        return fault_set(fault, "could not copy the warm tree: %s", file_first_line(build.log.text).text);
    bool ok = compile_build(&build, fault) && (build_has_failed(&build) || send_products(&build, fault));

    message_add(&job->result, "pg_config", message_get(&build.rest, "pg_config", NULL));
    file_read(build.log.text, MOST_LOG, &log);
    message_add_tail(&job->result, "log", &log, MOST_LOG);
    buffer_clear(&log);
    message_clear(&build.rest);
    return ok;
}

int confine_main(char **argv)
{
    Message request = {0};
    Job job = {.work = INNER_WORK, .request = &request, .scratch = {INNER_SCRATCH}, .report_fd = STDOUT_FILENO};
    Fault fault = {"could not read the request"};
    bool ok = argv[0] && file_load_message(argv[0], &request) && build_inside(&job, &fault);

    return errand_end(ok, &job.result, &fault);
}

static bool keeps(const Build *build)
{
    return message_find(build->job->request, "keeps", NULL);
}

/* An archive that has reached the host damaged is no fault of the variant, so it is checked out here. */
static bool show_blobs(const Job *job, const char *field, Confinement *sandbox, Fault *fault)
{
    for (const Field *blob = NULL; (blob = message_find(job->request, field, blob));) {
        const char *id = blob->value.data;

        if (!cache_check_blob(job->work, id, fault))
            return false;
        sandbox_show_at(sandbox, cache_use(job->work, "blobs", id).text, JOIN(TO_COPY "/blobs", id));
    }
    return true;
}

static bool furnish(const Build *build, Confinement *sandbox, Fault *fault)
{
    const Job *job = build->job;
    const char *realm = job_id_field(job, "sandbox", fault);

    if (!realm)
        return false;
    Path trees = path_format("%s/inside", build->tree.folder.text), ccache = cache_use(job->work, "ccache", realm);
    Path base = source_base_folder(job), request_file = path_format("%s/tmp/request", job->work);
    Message request = {0};

    if (keeps(build)) {
        sandbox_lend_at(sandbox, trees.text, INNER_WORK "/trees");
        sandbox_lend_at(sandbox, ccache.text, INNER_WORK "/ccache/objects");
    } else {
        sandbox_show_at(sandbox, trees.text, TO_COPY "/trees");
        sandbox_show_at(sandbox, ccache.text, INNER_WORK "/ccache/objects");
    }
    if (build->previous.text[0])
        sandbox_show_at(sandbox, build->previous.text, JOIN(INNER_WORK "/installs", path_name(build->previous.text)));
    sandbox_show_at(sandbox, base.text, JOIN(INNER_WORK "/bases", path_name(base.text)));
    sandbox_show_at(sandbox, request_file.text, INNER_REQUEST);
    message_add(&request, "key", build->key.hex);
    message_add(&request, "ccache_readonly", keeps(build) ? NULL : "1");
    message_add_all(&request, job->request);
    bool ok = file_save_message(request_file.text, &request, fault) && folder_make(trees.text, fault) &&
              folder_make(ccache.text, fault) && show_blobs(job, "overlay_blob", sandbox, fault) &&
              show_blobs(job, "extension_blob", sandbox, fault);

    message_clear(&request);
    return ok;
}

static void remove_blobs(const Job *job)
{
    for (const char *const *field = ARGV("overlay_blob", "extension_blob"); *field; field++) {
        for (const Field *blob = NULL; (blob = message_find(job->request, *field, blob));)
            unlink(cache_use(job->work, "blobs", blob->value.data).text);
    }
}

/* Copies a field's last bytes, with no character that a terminal would obey. */
static void take_text(const Message *last, const char *name, size_t limit, Message *to)
{
    const Field *field = message_find(last, name, NULL);

    if (!field)
        return;
    message_add_tail(to, name, &field->value, limit);
    const Buffer *text = &to->fields[to->count - 1].value;

    for (unsigned char *c = (unsigned char *)text->data; c < (unsigned char *)text->data + text->size; c++) {
        if ((*c < ' ' && *c != '\n' && *c != '\t') || *c == 0x7F || (c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0))
            *c = '?';
    }
}

static bool write_log(const Build *build, const Message *last, Fault *fault)
{
    Message tame = {0};

    take_text(last, "log", MOST_LOG, &tame);
    const char *text = message_get(&tame, "log", "");
    bool ok = file_write(build->log.text, text, strlen(text), fault);

    message_clear(&tame);
    return ok;
}

/* The hashes are not taken from the errand: install_finish() computes them from the files. */
static void take_result(Build *build, const Message *last)
{
    Message *result = &build->job->result;
    const char *status = message_get(last, "status", "");

    if (strcmp(status, "clean") == 0 || strcmp(status, "incremental") == 0) {
        message_add(result, "status", status);
        message_add_int(result, "compiled", message_get_int(last, "compiled", 0));
        take_text(last, "pg_config", MOST_PG_CONFIG, &build->rest);
        return;
    }
    message_add(result, "status", "failed");
    take_text(last, "step", 40, result);
    take_text(last, "first_error", 2000, result);
    take_text(last, "hung", 80, result);
}

static bool lay_over_previous(const Build *build, Fault *fault)
{
    Path staging = install_staging(build->job), changes = path_format("%s/tmp/changes", build->job->work);

    return folder_remove(changes.text, fault) && file_rename(staging.text, changes.text, fault) &&
           folder_link(build->previous.text, staging.text, fault) && folder_link(changes.text, staging.text, fault) &&
           folder_remove(changes.text, fault);
}

bool confine_build(Build *build, Fault *fault)
{
    Job *job = build->job;
    Path staging = install_staging(job);
    Confinement sandbox = job_confinement(job);
    Door door = errand_door(job, staging.text);
    Message last = {0};
    ErrandEnd end = ERRAND_HOST_FAULT;

    door.takes_links = true;
    build_find_previous(build);
    if (source_unpack_base(job, fault) && furnish(build, &sandbox, fault)) {
        end = errand_run(job, &sandbox, "build", INNER_REQUEST, &door, &last, fault);
        remove_blobs(job);
    }
    if (end == ERRAND_DONE)
        take_result(build, &last);
    if (end == ERRAND_FAILED)
        build_fail(build, "build", fault->text);
    bool ok = end != ERRAND_HOST_FAULT;

    /* What the errand says of a fault cannot be believed, so the agent looks at the host itself. */
    if (ok && build_has_failed(build))
        ok = folder_remove(staging.text, fault) && job_reclaim(job, fault) && job_check_host(job, NULL, fault) &&
             (end == ERRAND_DONE || source_check_base(job, fault));
    else if (ok)
        ok = (!build->previous.text[0] || !message_find(&last, "over_previous", NULL) ||
              lay_over_previous(build, fault)) &&
             (!keeps(build) || build_record_install(build, fault));
    ok = ok && write_log(build, &last, fault);
    sandbox_clear(&sandbox);
    message_clear(&last);
    return ok;
}
