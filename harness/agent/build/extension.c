#include "harness/agent/build/extension.h"

#include <stdlib.h>

#include "harness/agent/os/facts.h"
#include "harness/agent/session/deadline.h"

/* A packaged server's PGXS would also want the clang that it was built with, for the JIT's bitcode. */
bool extension_make(Build *build, const ExtensionMake *make)
{
    Words env = {0};

    job_note(build->job, "build an extension");
    for (size_t i = 0; i < build->env.count; i++)
        words_add(&env, build->env.items[i]);
    if (make->staged)
        words_add_format(&env, "PATH=%s/bin:%s", make->prefix, getenv("PATH"));
    for (const char *const *target = ARGV("clean", "all", "install"); *target && !build->failed_step; target++) {
        Words argv = {0};

        words_add_all(&argv, ARGV(process_gnu_make(), "-C", make->folder, "USE_PGXS=1", *target));
        words_add_format(&argv, "-j%d", facts_threads());
        words_add_format(&argv, "PG_CONFIG=%s/bin/pg_config", make->prefix);
        if (make->staged) {
            words_add(&argv, "with_llvm=no");
            words_add_format(&argv, "DESTDIR=%s", make->staged);
        }
        Command command = {.argv = (const char *const *)argv.items, .env = &env, .out = build->log.text};

        if (deadline_wait(build->job, process_start(make->confinement, &command), build->log.text,
                          &build->result->hang) != 0)
            build->failed_step = "build an extension";
        words_clear(&argv);
    }
    words_clear(&env);
    return !build->failed_step;
}
