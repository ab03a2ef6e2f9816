/* The build job. A build is keyed by its source tree's id, its options and its compiler's version. */
#include "harness/agent/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/cache.h"
#include "harness/agent/facts.h"
#include "harness/agent/shortcut.h"
#include "harness/agent/tree.h"

static void choose_paths(Build *build, const char *source_tree)
{
    const Message *request = build->job->request;
    Sha256 options = sha256_start();

    sha256_add_text(&options, build->meson ? "meson" : "make");
    sha256_add_text(&options, build->cc);
    sha256_add_text(&options, build->compiler.text);
    sha256_add_text(&options, message_get(request, "cflags", "(default)"));
    for (const Field *field = NULL; (field = message_find(request, "option", field));)
        sha256_add_text(&options, field->value.data);

    Sha256 whole = options;
    Digest tree = sha256_finish(&options);

    sha256_add_text(&whole, source_tree);
    if (message_find(request, "check", NULL))
        sha256_add_text(&whole, "check");
    if (build->layouts)
        sha256_add_text(&whole, "layouts");
    build->key = sha256_finish(&whole);
    build->key.hex[20] = tree.hex[12] = '\0';
    build->tree = cache_use(build->job->work, "trees", tree.hex);
    build->src = path_format("%s/src", build->tree.text);
    build->install = cache_use(build->job->work, "installs", build->key.hex);
    build->log = path_format("%s/logs/build-%s.log", build->job->work, build->key.hex);
}

/* ccache stands in for the compiler on PATH: as part of CC it would end up in the binary, through pg_config. */
static bool use_ccache(Build *build, Fault *fault)
{
    Path ccache = process_find("ccache"), folder = path_format("%s/tmp/ccache-bin", build->job->work);

    if (!ccache.text[0] || strchr(build->cc, '/'))
        return true;
    if (!folder_make_empty(folder.text, fault))
        return false;
    if (symlink(ccache.text, JOIN(folder.text, build->cc)) != 0)
        return fault_errno(fault, "could not link to ccache");

    Path path = path_format("PATH=%s:%s", folder.text, getenv("PATH"));

    if (path.text[0])
        words_add(&build->env, path.text);
    words_add(&build->env, path_format("CCACHE_DIR=%s", cache_use(build->job->work, "ccache", "objects").text).text);
    words_add(&build->env, "CCACHE_MAXSIZE=2G");
    /* Without this, each miss would run the preprocessor twice. */
    words_add(&build->env, "CCACHE_DEPEND=1");
    return true;
}

bool build_step(Build *build, const char *step, const char *const *argv)
{
    Command command = {.argv = argv, .env = &build->env, .folder = build->src.text, .out = build->log.text};

    job_note(build->job, step);
    if (process_run(&command, PROCESS_FOREVER) != 0)
        build->failed_step = step;
    return !build->failed_step;
}

/* The optional libraries are off unless asked for, so a build does not depend on what a host happens to have. */
static bool configure(Build *build)
{
    const char *const *fixed = build->meson ? ARGV("meson", "setup", "../build", "--libdir=lib", "-Doptimization=2",
                                                   "-Ddebug=false", "-Dauto_features=disabled", "-Drpath=false")
                                            : ARGV("./configure", "--enable-depend", "--disable-rpath", "--without-icu",
                                                   "--without-readline", "--without-zlib");
    Words argv = {0};

    for (; *fixed; fixed++)
        words_add(&argv, *fixed);
    words_add_fields(&argv, build->job->request, "option", NULL);
    words_add(&argv, "--prefix=" BUILD_PREFIX);
    bool ok = build_step(build, "configure", (const char *const *)argv.items);

    words_clear(&argv);
    return ok;
}

static bool make_all(Build *build, TreeProducts *products, Fault *fault)
{
    Path jobs = path_format("-j%d", facts_threads());

    return build_step(build, "compile",
                      build->meson ? ARGV("ninja", "-C", "../build", "-d", "keeprsp", jobs.text)
                                   : ARGV(process_gnu_make(), jobs.text, "world-bin")) &&
           tree_products(build->tree.text, NULL, products, fault) &&
           (build->meson || shortcut_survey(build->tree.text, fault));
}

/* MAKE=true keeps each make out of all other folders. If more than objects came of it, others may need that. */
static bool make_folders(Build *build, const Words *folders, TreeProducts *products, Fault *fault)
{
    Path jobs = path_format("-j%d", facts_threads());

    for (size_t i = 0; i < folders->count; i++) {
        if (!build_step(build, "compile",
                        ARGV(process_gnu_make(), jobs.text, "-C", folders->items[i], "MAKE=true", "all")))
            return false;
    }
    if (!tree_products(build->tree.text, folders, products, fault))
        return false;
    if (!products->only_server)
        return make_all(build, products, fault);
    return shortcut_resurvey(build->tree.text, folders, fault) &&
           build_step(
               build, "compile",
               ARGV(process_gnu_make(), "-C", "src/backend", "-W", "main/objfiles.txt", "MAKE=true", "postgres"));
}

/* Clears `only_server` if more was made than the server. */
static bool compile(Build *build, const Words *changed, bool *only_server, int *compiled, Fault *fault)
{
    Path mark = path_format("%s/making", build->tree.text);
    TreeProducts products = {0};
    Words folders = {0};

    if (!file_mark_time(mark.text, fault) || !file_write(JOIN(build->tree.text, "configured"), "", 0, fault))
        return false;
    bool ok = *only_server && shortcut_folders(build->tree.text, changed, &folders)
                  ? make_folders(build, &folders, &products, fault)
                  : make_all(build, &products, fault);

    words_clear(&folders);
    *only_server &= products.only_server;
    *compiled = products.compiled;
    /* After a plain compile error the products are whole, and the next build can keep them. */
    if (ok || (build->failed_step && job_check_disk(build->job, build->log.text, fault)))
        return folder_remove(mark.text, fault) && ok;
    return false;
}

/* Only a build that passes is installed, so a cached one has passed. */
static bool check(Build *build)
{
    return !message_find(build->job->request, "check", NULL) ||
           build_step(build, "check",
                      build->meson ? ARGV("meson", "test", "-C", "../build", "--print-errorlogs", "--suite", "setup",
                                          "--suite", "regress")
                                   : ARGV(process_gnu_make(), "check"));
}

/* `installed` names the install that the tree's products last gave, and is absent while they are being changed. */
static bool make_and_install(Build *build, Fault *fault)
{
    Job *job = build->job;
    Path record = path_format("%s/installed", build->tree.text);
    Path previous = path_format("%s/installs/%s", job->work, file_first_line(record.text).text);
    TreeUpdate update = {0};
    int compiled = 0;

    if (file_exists(JOIN(previous.text, "info")))
        build->previous = previous;
    job_note(job, "unpack");
    bool ok = folder_remove(record.text, fault) && file_write(build->log.text, "", 0, fault) &&
              use_ccache(build, fault) && tree_update(job, build->tree.text, &update, fault);
    bool only_server = build->previous.text[0] && !build->meson && !update.clean && update.only_c;

    ok = ok && (!update.clean || configure(build)) && compile(build, &update.c_files, &only_server, &compiled, fault) &&
         check(build) && build_install(build, only_server, fault);
    words_clear(&update.c_files);
    if (!ok)
        return false;
    message_add(&job->result, "status", update.clean ? "clean" : "incremental");
    message_add_int(&job->result, "compiled", compiled);
    return file_write(record.text, build->key.hex, strlen(build->key.hex), fault);
}

/* The first line that names an error, with the two after it; failing that, the last line. */
static void add_first_error(const Build *build)
{
    static const char *const signs[] = {"error:", "ERROR:", "undefined reference", "***", "not ok ", "... FAILED"};
    Buffer log = {0};
    const char *start = NULL, *end;

    file_read(build->log.text, (size_t)64 << 20, &log);
    const char *text = buffer_text(&log);

    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        const char *found = strstr(text, signs[i]);

        if (found && (!start || found < start))
            start = found;
    }
    if (!start)
        start = text + (log.size ? log.size - 1 : 0);
    while (start > text && start[-1] != '\n')
        start--;
    end = start;
    for (int line = 0; line < 3 && *end; line++)
        end += 1 + strcspn(end + 1, "\n");
    message_add_bytes(&build->job->result, "first_error", start, end - start < 2000 ? (size_t)(end - start) : 2000);
    buffer_clear(&log);
}

/* Says which archives the client must send before it asks again. */
static bool lacks_source(Job *job, const char *base)
{
    if (!file_exists(cache_use(job->work, "bases", base).text) && !message_find(job->request, "base_blob", NULL))
        message_add(&job->result, "need_base", "1");
    else if (message_find(job->request, "overlay_blob", NULL))
        return false;
    message_add(&job->result, "status", "needs-source");
    return true;
}

bool job_build(Job *job, Fault *fault)
{
    const char *tree = job_id_field(job, "tree", fault), *base = job_id_field(job, "base", fault);
    const char *cflags = message_get(job->request, "cflags", NULL);
    Build build = {.job = job,
                   .cc = message_get(job->request, "cc", "cc"),
                   .meson = strcmp(message_get(job->request, "system", ""), "meson") == 0,
                   .layouts = message_find(job->request, "layouts", NULL) != NULL};

    if (!tree || !base)
        return false;
    build.compiler = process_first_line(ARGV(build.cc, "--version"));
    choose_paths(&build, tree);
    if (file_load_message(JOIN(build.install.text, "info"), &job->result)) {
        message_add(&job->result, "status", "cached");
        return true;
    }
    if (lacks_source(job, base))
        return true;

    words_add(&build.env, path_format("CC=%s", build.cc).text);
    if (cflags)
        words_add(&build.env, path_format("CFLAGS=%s", cflags).text);
    bool ok = make_and_install(&build, fault);

    words_clear(&build.env);
    message_add(&job->result, "log", build.log.text);
    if (ok || !build.failed_step || !job_check_disk(job, build.log.text, fault))
        return ok;
    message_add(&job->result, "status", "failed");
    message_add(&job->result, "step", build.failed_step);
    add_first_error(&build);
    return true;
}
