#include "harness/agent/build/confine.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/compile.h"
#include "harness/agent/build/contents.h"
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
        build->result->over_previous = true;
        if (!folder_walk(staging.text, remove_if_unchanged, (void *)build->previous.text, fault))
            return false;
    }
    return door_send(staging.text, STDOUT_FILENO, fault);
}

static bool build_inside(Job *job, Fault *fault)
{
    Build build = build_new(job);

    snprintf(build.key.hex, sizeof build.key.hex, "%s", build.request->key);
    build.tree.folder = path_format(INNER_WORK "/trees/" BUILD_INNER_TREE);
    build.log = path_format(INNER_WORK "/logs/build.log");
    job_note(job, "copy");
    if (!folder_make(INNER_SCRATCH, fault) || !folder_make(INNER_WORK "/tmp", fault) ||
        !cache_open(INNER_WORK, fault) || !cache_mark_session(INNER_WORK, fault))
        return false;
    if (process_run(AS_AGENT, &(Command){.argv = ARGV("cp", "-a", TO_COPY "/.", INNER_WORK), .out = build.log.text},
                    PROCESS_FOREVER) != 0)
        return fault_set(fault, "could not copy the warm tree: %s", file_first_line(build.log.text).text);
    bool ok = compile_build(&build, fault) && (build.result->status == BUILT_FAILED || send_products(&build, fault));

    build.result->log = job_keep_file(job, build.log.text, MOST_LOG);
    return ok;
}

int confine_main(char **argv)
{
    Message request = {0}, result = {0};
    Pool pool = {0};
    Job job = {.work = INNER_WORK, .pool = &pool, .scratch = {INNER_SCRATCH}, .report_fd = STDOUT_FILENO};
    Fault fault = {.text = "could not read the request"};
    bool ok = argv[0] && file_load_message(argv[0], &request) && job_open(&job, JOB_BUILD, &request, &fault) &&
              build_inside(&job, &fault);

    if (job.result)
        record_encode(&BuildResult_spec, job.result, &result);
    return errand_end(ok, &result, &fault);
}

/* An archive that has reached the host damaged is no fault of the variant, so it is checked out here. */
static bool show_blobs(const Job *job, const Words *blobs, Confinement *sandbox, Fault *fault)
{
    for (size_t i = 0; i < blobs->count; i++) {
        const char *id = blobs->items[i];

        if (!cache_check_blob(job->work, id, fault))
            return false;
        sandbox_show_at(sandbox, cache_use(job->work, "blobs", id).text, JOIN(TO_COPY "/blobs", id));
    }
    return true;
}

static bool furnish(const Build *build, const Words *blobs, Confinement *sandbox, Fault *fault)
{
    const Job *job = build->job;
    Path trees = path_format("%s/inside", build->tree.folder.text),
         ccache = cache_use(job->work, "ccache", build->request->realm);
    Path base = source_base_folder(job), request_file = path_format("%s/tmp/request", job->work);
    BuildRequest inside = *build->request;
    Message request = {0};

    if (build->request->keeps) {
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
    inside.key = build->key.hex;
    record_encode(&JobOptions_spec, &job->options, &request);
    record_encode(&BuildRequest_spec, &inside, &request);
    bool ok = file_save_message(request_file.text, &request, fault) && folder_make(trees.text, fault) &&
              folder_make(ccache.text, fault) && show_blobs(job, blobs, sandbox, fault);

    message_clear(&request);
    return ok;
}

/* A copy of a text's last bytes, with no character that a terminal would obey. */
static const char *tame(const Job *job, const char *text, size_t limit)
{
    char *copy = job_keep(job, text && strlen(text) > limit ? text + strlen(text) - limit : text);

    for (unsigned char *c = (unsigned char *)copy; c && *c; c++) {
        if ((*c < ' ' && *c != '\n' && *c != '\t') || *c == 0x7F || (c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0))
            *c = '?';
    }
    return copy;
}

/* The hashes are not taken from the errand: install_finish() computes them from the files. */
static BuildResult believe(const Job *job, const BuildResult *said)
{
    if (said->status == BUILT_CLEAN || said->status == BUILT_INCREMENTAL)
        return (BuildResult){.status = said->status,
                             .compiled = said->compiled,
                             .pg_config = tame(job, said->pg_config, MOST_PG_CONFIG),
                             .macros = tame(job, said->macros, MOST_CONTENTS),
                             .objects = tame(job, said->objects, MOST_CONTENTS)};
    return (BuildResult){.status = BUILT_FAILED,
                         .step = tame(job, said->step, 40),
                         .first_error = tame(job, said->first_error, 2000),
                         .hang = {.hung = tame(job, said->hang.hung, 80), .overtime = said->hang.overtime}};
}

/* Sets `said` also after a failure, for its log. */
static ErrandEnd run_errand(Build *build, BuildResult *said, Fault *fault)
{
    Job *job = build->job;
    Path staging = install_staging(job);
    Confinement sandbox = job_confinement(job, 0);
    Door door = errand_door(job, staging.text);
    ErrandEnd end = ERRAND_HOST_FAULT;
    Message last = {0};
    Words blobs = {0};

    door.takes_links = true;
    words_add(&blobs, build->request->overlay_blob);
    words_add_texts(&blobs, build->request->extension_blobs, NULL);
    if (source_unpack_base(job, fault) && furnish(build, &blobs, &sandbox, fault)) {
        end = errand_run(job, &sandbox, "build", INNER_REQUEST, &door, &last, fault);
        for (size_t i = 0; i < blobs.count; i++)
            unlink(cache_use(job->work, "blobs", blobs.items[i]).text);
    }
    if (!record_decode(&BuildResult_spec, &last, said, job->pool, &(Fault){0}))
        said->status = BUILT_FAILED;
    sandbox_clear(&sandbox);
    message_clear(&last);
    words_clear(&blobs);
    return end;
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
    BuildResult said = {0};

    build_find_previous(build);
    ErrandEnd end = run_errand(build, &said, fault);
    const char *log = tame(job, said.log ? said.log : "", MOST_LOG);

    if (end == ERRAND_HOST_FAULT)
        return false;
    if (end == ERRAND_FAILED)
        build_fail(build, "build", fault->text);
    else
        *build->result = believe(job, &said);
    /* What the errand says of a fault cannot be believed, so the agent looks at the host itself. */
    if (build->result->status == BUILT_FAILED)
        return folder_remove(install_staging(job).text, fault) && job_reclaim(job, fault) &&
               job_check_host(job, NULL, fault) && (end == ERRAND_DONE || source_check_base(job, fault)) &&
               file_write(build->log.text, log, strlen(log), fault);
    return (!build->previous.text[0] || !said.over_previous || lay_over_previous(build, fault)) &&
           (!build->request->keeps || build_record_install(build, fault)) &&
           file_write(build->log.text, log, strlen(log), fault);
}
