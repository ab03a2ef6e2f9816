#include "harness/agent/build/build.h"

#include <string.h>

#include "harness/agent/session/deadline.h"

Build build_new(Job *job)
{
    return (Build){.job = job,
                   .cc = message_get(job->request, "cc", "cc"),
                   .tree.meson = strcmp(message_get(job->request, "system", ""), "meson") == 0,
                   .layouts = message_find(job->request, "layouts", NULL) != NULL,
                   .checked = message_find(job->request, "check", NULL) != NULL};
}

bool build_step(Build *build, const char *step, const char *const *argv)
{
    Command command = {.argv = argv, .env = &build->env, .folder = build->tree.src.text, .out = build->log.text};

    job_note(build->job, step);
    if (deadline_wait(build->job, process_start(AS_AGENT, &command), build->log.text) != 0)
        build->failed_step = step;
    return !build->failed_step;
}

/* An install with extensions is no start for another, and is not made from another. */
static bool is_extended(const Build *build)
{
    return message_find(build->job->request, "extension", NULL);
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
    Message *result = &build->job->result;

    message_clear(result);
    message_add(result, "status", "failed");
    message_add(result, "step", step);
    message_add(result, "first_error", cause);
}

bool build_has_failed(const Build *build)
{
    return strcmp(message_get(&build->job->result, "status", ""), "failed") == 0;
}
