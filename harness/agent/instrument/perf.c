/* Records the server with perf, and folds the stacks. */
#include "harness/agent/instrument/instrument.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PROFILE ((size_t)4 << 20)

/* What a sample takes in perf.data, nearly all of it a copy of the stack. */
#define SAMPLE_BYTES 16640

/* perf records for as long as this runs. The argument is a size in bytes, or 0 for no limit. */
#define UNTIL_FULL ": > perf.ready; while [ $0 = 0 ] || [ $(wc -c < perf.data) -lt $0 ]; do sleep 0.1; done"

/* From level 2, an unprivileged user may ask neither for samples nor for call chains of the kernel. */
static bool sees_kernel(void)
{
    return strtol(file_first_line("/proc/sys/kernel/perf_event_paranoid").text, NULL, 10) < 2;
}

/* Returns -1 if it does not record. */
static pid_t start_perf(const Server *server, const char *hz, long long samples)
{
    bool kernel = sees_kernel();

    /* To see the server's processes it must run outside any sandbox. It reads none of the variant's files. */
    pid_t perf = process_start(
        AS_AGENT,
        &(Command){.argv = ARGV("perf", "record", "--no-buildid", "--no-bpf-event", "-e",
                                kernel ? "cpu-clock" : "cpu-clock:u",
                                kernel ? "--no-buildid-cache" : "--user-callchains", "-F", hz, "--call-graph",
                                "dwarf,16384", "-o", "perf.data", "-p", path_format("%d", (int)server->postmaster).text,
                                "--", "sh", "-c", UNTIL_FULL, path_format("%lld", samples * SAMPLE_BYTES).text),
                   .folder = server->folder.text,
                   .out = JOIN(server->folder.text, "perf.log")});

    /* It starts its command once it is recording. A backend that is forked any sooner has no symbols. */
    for (double end = clock_now() + 30; !file_exists(JOIN(server->folder.text, "perf.ready")) && clock_now() < end;) {
        if (process_wait(perf, 0.01) != PROCESS_RUNNING)
            return -1;
    }
    return perf;
}

static void end_stack(Words *frames, Words *stacks)
{
    Buffer stack = {0};

    for (size_t i = frames->count; i-- > 0;) {
        buffer_append(&stack, frames->items[i], strlen(frames->items[i]));
        buffer_append(&stack, ";", i ? 1 : 0);
    }
    words_add(stacks, stack.size ? stack.data : "[unknown]");
    buffer_clear(&stack);
    words_clear(frames);
}

/* A sample is its thread's id, a line for each frame with the innermost first, and an empty line. */
static void read_stacks(const char *path, Words *stacks)
{
    FILE *file = fopen(path, "r");
    char line[1024], symbol[256];
    Words frames = {0};

    while (file && fgets(line, sizeof line, file)) {
        if (sscanf(line, "%*s %255[^;\n]", symbol) == 1)
            words_add(&frames, symbol);
        else if (line[0] == '\n')
            end_stack(&frames, stacks);
    }
    words_clear(&frames);
    if (file)
        fclose(file);
}

static int compare_stacks(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void fold(Words *stacks, Buffer *folded)
{
    if (stacks->count)
        qsort(stacks->items, stacks->count, sizeof(char *), compare_stacks);
    for (size_t first = 0, end = 0; first < stacks->count; first = end) {
        while (end < stacks->count && strcmp(stacks->items[first], stacks->items[end]) == 0)
            end++;
        Path count = path_format(" %zu\n", end - first);

        buffer_append(folded, stacks->items[first], strlen(stacks->items[first]));
        buffer_append(folded, count.text, strlen(count.text));
    }
}

static bool is_wanted(const SideRequest *request)
{
    return request->profiled;
}

/* perf follows only the backends that start after it. */
static void start(Side *side, void *perf, double seconds)
{
    (void)seconds;
    actions_close(&side->actions);
    *(pid_t *)perf =
        start_perf(side->primary, path_format("%lld", side->request->profile_hz).text, side->request->profile_samples);
}

static void stop(Side *side, void *state, double seconds)
{
    const Server *server = side->primary;
    pid_t perf = *(pid_t *)state;
    Path script = path_format("%s/perf.script", server->folder.text);
    Words stacks = {0};
    Buffer folded = {0};
    Confinement sandbox = server_confinement(server, NULL);

    (void)seconds;
    job_note(server->job, "profile");
    if (perf > 0 && kill(perf, SIGINT) == 0 && process_finish(perf, 120) != PROCESS_RUNNING)
        process_run(&sandbox,
                    &(Command){.argv = ARGV("perf", "script", "--no-inline", "-F", "tid,ip,sym", "-i", "perf.data"),
                               .folder = server->folder.text,
                               .out = script.text,
                               .err = JOIN(server->folder.text, "perf.log")},
                    1800);
    sandbox_clear(&sandbox);
    side_add_probe(side, "profile_kernel", sees_kernel());
    read_stacks(script.text, &stacks);
    fold(&stacks, &folded);
    if (folded.size > MAX_PROFILE)
        side->result->profile_error = "the folded stacks are larger than 4 MB";
    else if (folded.size)
        side->result->profile = job_keep(side->job, folded.data);
    else
        side->result->profile_error = server_read(server, "perf.log", 2048);
    words_clear(&stacks);
    buffer_clear(&folded);
}

const Instrument perf_instrument = {.is_wanted = is_wanted,
                                    .state_size = sizeof(pid_t),
                                    .hooks = {[MOMENT_TRIAL_START] = start, [MOMENT_TRIAL_END] = stop}};
