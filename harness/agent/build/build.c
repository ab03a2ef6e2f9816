#include "harness/agent/build/build.h"

#include <string.h>

#include "harness/agent/session/deadline.h"

Build build_new(Job *job)
{
    const BuildRequest *request = job->request;

    return (Build){.job = job,
                   .request = request,
                   .result = job->result,
                   .cc = request->cc ? request->cc : "cc",
                   .tree.meson = request->system == SYSTEM_MESON};
}

bool build_step(Build *build, const char *step, const char *const *argv)
{
    Command command = {.argv = argv, .env = &build->env, .folder = build->tree.src.text, .out = build->log.text};

    job_note(build->job, step);
    if (deadline_wait(build->job, process_start(AS_AGENT, &command), build->log.text, &build->result->hang) != 0)
        build->failed_step = step;
    return !build->failed_step;
}

/* An install with extensions is no start for another, and is not made from another. */
static bool is_extended(const Build *build)
{
    return build->request->extensions.count;
}

void build_find_previous(Build *build)
{
    Path key = file_first_line(JOIN(build->tree.folder.text, "installed"));
    Path previous = path_format("%s/installs/%s", build->job->work, key.text);

    if (!is_extended(build) && key.text[0] && file_list_verify(previous.text))
        build->previous = previous;
}

bool build_record_install(const Build *build, Fault *fault)
{
    return is_extended(build) ||
           file_write(JOIN(build->tree.folder.text, "installed"), build->key.hex, strlen(build->key.hex), fault);
}

void build_fail(const Build *build, const char *step, const char *cause)
{
    *build->result = (BuildResult){.status = BUILT_FAILED, .step = step, .first_error = job_keep(build->job, cause)};
}
