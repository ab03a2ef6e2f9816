#include "harness/agent/work/tally.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

#define MAX_LOGS 8192
#define MAX_LISTED_TURNS 4000
#define MAX_LATENCIES ((size_t)1 << 17)

/* The Unix time may move against the monotonic clock by so many seconds: reading the two is not one step. */
#define CLOCK_TOLERANCE 0.001

struct TallyLog {
    char name[64];
    off_t read;  /* bytes so far */
    size_t turn; /* the last that began before the last line's time */
};

static double read_epoch(void)
{
    for (;;) {
        struct timespec unix_time;
        double before = clock_now();

        clock_gettime(CLOCK_REALTIME, &unix_time);
        if (clock_now() - before < CLOCK_TOLERANCE / 10)
            return (double)unix_time.tv_sec + (double)unix_time.tv_nsec / 1e9 - before;
    }
}

void tally_begin(Tally *tally, const char *folder, double seconds, int slices, bool latencies)
{
    *tally = (Tally){.folder = path_format("%s", folder), .epoch = read_epoch(), .latency_stride = 1};
    tally->slice_count = slices < 1 ? 1 : slices > TALLY_MAX_SLICES ? TALLY_MAX_SLICES : slices;
    tally->slice_seconds = seconds / tally->slice_count;
    if (latencies)
        tally->latencies = checked_realloc(NULL, MAX_LATENCIES * sizeof *tally->latencies);
}

static double tally_seconds(const Tally *tally)
{
    const Turn *last = tally->turn_count ? &tally->turns[tally->turn_count - 1] : NULL;

    return last ? last->before + last->seconds : 0;
}

void tally_close_turn(Tally *tally, double end, double excused)
{
    Turn *turn = &tally->turns[tally->turn_count - 1];

    turn->end = end;
    turn->seconds = end - turn->start - excused;
}

void tally_open_turn(Tally *tally, double start)
{
    Turn turn = {.start = start, .end = start + PROCESS_FOREVER, .before = tally_seconds(tally)};

    tally->turns = checked_realloc(tally->turns, (tally->turn_count + 1) * sizeof turn);
    tally->turns[tally->turn_count++] = turn;
}

/* When the list is full, every other one goes, and only half as many are taken from then on. */
static void keep_latency(Tally *tally, long long latency)
{
    if (tally->latency_count == MAX_LATENCIES) {
        tally->latency_count /= 2;
        tally->latency_stride *= 2;
        for (size_t i = 0; i < tally->latency_count; i++)
            tally->latencies[i] = tally->latencies[2 * i];
    }
    if (tally->good % tally->latency_stride == 0)
        tally->latencies[tally->latency_count++] = latency;
}

/* A driver runs only in its own turns, so all that it logged from the first turn to the last is within one. */
static void count_line(Tally *tally, TallyLog *log, const char *line)
{
    enum { LATENCY = 2, SECONDS = 4, MICROSECONDS, RETRIES, COLUMNS };
    long long values[COLUMNS] = {0};

    for (int column = 0; column < COLUMNS && *line != '\n'; column++) {
        for (; *line >= '0' && *line <= '9'; line++)
            values[column] = values[column] % 100000000000LL * 10 + (*line - '0');
        for (; *line != ' ' && *line != '\n'; line++)
            values[column] = -1;
        line += *line == ' ';
    }
    double time = (double)values[SECONDS] - tally->epoch + (double)values[MICROSECONDS] / 1e6;

    if (!tally->turn_count || time < tally->turns[0].start || time > tally->turns[tally->turn_count - 1].end)
        return;
    while (log->turn + 1 < tally->turn_count && tally->turns[log->turn + 1].start <= time)
        log->turn++;
    Turn *turn = &tally->turns[log->turn];
    int slice = (int)((turn->before + time - turn->start) / tally->slice_seconds);

    tally->retried += values[RETRIES] > 0;
    tally->retries += values[RETRIES];
    if (values[LATENCY] < 0) {
        tally->failed++;
        return;
    }
    tally->good++;
    turn->good++;
    if (slice >= 0 && slice < tally->slice_count)
        tally->slices[slice]++;
    if (tally->latencies)
        keep_latency(tally, values[LATENCY]);
}

static TallyLog *find_log(Tally *tally, const char *name)
{
    for (size_t i = 0; i < tally->log_count; i++) {
        if (strcmp(tally->logs[i].name, name) == 0)
            return &tally->logs[i];
    }
    tally->logs = checked_realloc(tally->logs, (tally->log_count + 1) * sizeof(TallyLog));
    TallyLog *log = memset(&tally->logs[tally->log_count++], 0, sizeof(TallyLog));

    snprintf(log->name, sizeof log->name, "%s", name);
    return log;
}

static bool read_log(const Entry *entry, void *context, Fault *fault)
{
    static char chunk[65536];
    Tally *tally = context;

    (void)fault;
    if (!text_starts_with(entry->name, "txlog."))
        return true;
    if (tally->log_count == MAX_LOGS)
        return false;
    TallyLog *log = find_log(tally, entry->name);
    int fd = beneath_open(tally->folder.text, entry->name, O_RDWR);
    ssize_t size = -1;

    /* A line whose end has not been written yet waits for the next time. */
    for (char *line = NULL; fd >= 0 && line != chunk && (size = pread(fd, chunk, sizeof chunk, log->read)) > 0;) {
        line = chunk;
        for (char *end; (end = memchr(line, '\n', (size_t)(chunk + size - line))); line = end + 1)
            count_line(tally, log, line);
        log->read += line - chunk;
    }
#ifdef PLATFORM_LINUX
    if (size >= 0 && log->read > 0)
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, log->read);
#endif
    if (fd >= 0)
        close(fd);
    return size >= 0;
}

void tally_read(Tally *tally)
{
    if (!folder_list(tally->folder.text, read_log, tally, &(Fault){0}))
        tally->unreadable = true;
}

static const char *list_numbers(Pool *pool, const long long *numbers, size_t count)
{
    Buffer text = {0};
    char line[32];

    for (size_t i = 0; i < count; i++)
        buffer_append(&text, line, (size_t)snprintf(line, sizeof line, "%lld\n", numbers[i]));
    const char *list = pool_text(pool, text.data);

    buffer_clear(&text);
    return list;
}

/* Where there are too many, each line is about several in a row. */
static const char *list_turns(Pool *pool, const Tally *tally)
{
    size_t run = tally->turn_count / MAX_LISTED_TURNS + 1;
    Buffer text = {0};
    Turn sum = {0};
    char line[64];

    for (size_t i = 0; i < tally->turn_count; i++) {
        sum.seconds += tally->turns[i].seconds;
        sum.good += tally->turns[i].good;
        if ((i + 1) % run)
            continue;
        buffer_append(&text, line, (size_t)snprintf(line, sizeof line, "%.0f %lld\n", sum.seconds * 1e6, sum.good));
        sum = (Turn){0};
    }
    const char *list = pool_text(pool, text.data);

    buffer_clear(&text);
    return list;
}

bool tally_report(Tally *tally, Pool *pool, SideResult *result, Fault *fault)
{
    double shift = read_epoch() - tally->epoch;

    if (shift > CLOCK_TOLERANCE || shift < -CLOCK_TOLERANCE)
        return fault_set(fault, "the host slept, or its clock was set, during a trial");
    result->loop = pool_new(pool, sizeof(LoopResult));
    *result->loop = (LoopResult){.measured_us = (long long)(tally_seconds(tally) * 1e6),
                                 .transactions = tally->good,
                                 .failed = tally->failed,
                                 .retried = tally->retried,
                                 .retries = tally->retries,
                                 .slice_us = (long long)(tally->slice_seconds * 1e6),
                                 .slices = list_numbers(pool, tally->slices, (size_t)tally->slice_count),
                                 .turns = list_turns(pool, tally)};
    result->latencies = list_numbers(pool, tally->latencies, tally->latency_count);
    return true;
}

void tally_clear(Tally *tally)
{
    free(tally->turns);
    free(tally->logs);
    free(tally->latencies);
    *tally = (Tally){0};
}
