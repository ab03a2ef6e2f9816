#include "harness/agent/measure/rest.h"

#include <assert.h>
#include <signal.h>
#include <string.h>

#include "harness/agent/os/doing.h"
#include "harness/agent/os/usage.h"

/* All in seconds. */
#define POLL 20e-6
#define LONG_WAIT 0.005   /* the kernel's count of CPU time is too coarse for a shorter one */
#define LONGEST_SLEEP 0.5 /* a session may be polling for something that a stopped client holds */
#define LONGEST_STOP 1.0  /* after vfork() a process does not stop while its child is stopped */

typedef struct {
    const Side *side; /* NULL if it is alone */
    const Pids *sessions;
    double limit;
    size_t next; /* the session to look at first */
    Rest rest;
} Drain;

/* How many processes do what. The count ends at the first that works. */
typedef struct {
    size_t count[N_DOINGS];
    bool works;
} Census;

static void census_add(Census *census, Doing doing)
{
    census->count[doing]++;
    census->works |= doing == DOING_COMPUTE || doing == DOING_DISK;
}

void rest_list_processes(const Side *side, Pids *pids)
{
    Pids heads = {0};

    for (size_t i = 0; i < side->instance_count; i++)
        pids_add_children(&heads, side->instances[i].server.postmaster);
    if (side->actions.program > 0)
        pids_add(&heads, side->actions.program);
    for (size_t i = 0; i < heads.count; i++)
        pids_add_family(pids, heads.items[i]);
    pids_clear(&heads);
}

bool rest_is_background(pid_t pid)
{
    char title[256];

    process_read(pid, "cmdline", title, sizeof title);
    for (const char *const *word = ARGV("[local]", "parallel worker", "io worker", "walsender"); *word; word++) {
        if (strstr(title, *word))
            return false;
    }
    return text_starts_with(title, "postgres: ");
}

/* Sessions wait for a lock that none of them holds. They are at work if its holder is. */
static void count_lock_holders(const Drain *drain, Census *census)
{
    Pids all = {0};

    rest_list_processes(drain->side, &all);
    for (size_t i = 0; i < all.count && !census->works; i++) {
        Doing doing = process_doing(all.items[i]);

        if (doing == DOING_COMPUTE || doing == DOING_DISK)
            census_add(census, doing);
    }
    pids_clear(&all);
}

/* A session that ends its work may wake one that was passed already, so each census starts at the last busy one. */
static Census take_census(Drain *drain)
{
    const Pids *sessions = drain->sessions;
    const Side *side = drain->side;
    Census census = {0};

    for (size_t i = 0; i < sessions->count && !census.works; i++) {
        census_add(&census, process_doing(sessions->items[drain->next]));
        if (!census.works)
            drain->next = (drain->next + 1) % sessions->count;
    }
    if (!side)
        return (Census){.works = census.works};
    /* A postmaster that runs may be starting a worker. */
    for (size_t i = 0; i < side->instance_count && !census.works; i++)
        census.works = process_state(side->instances[i].server.postmaster, NULL) == 'R';
    /* Once processes are stopped, the holder of a lock may be among them. */
    if (side->held.count)
        census.count[DOING_LWLOCK] = 0;
    if (!census.works && census.count[DOING_LWLOCK] && !census.count[DOING_SLEEP])
        count_lock_holders(drain, &census);
    return census;
}

static double cpu_seconds(const Pids *pids)
{
    long long sum = 0;

    for (size_t i = 0; i < pids->count; i++)
        sum += usage_of_process(pids->items[i]);
    return (double)sum / 1e6;
}

/* Returns whether there was anything to wait for. */
static bool await_quiet(Drain *drain)
{
    Rest *rest = &drain->rest;
    double start = clock_now(), now = start, cpu = -1;

    while (!rest->hung && rest->asleep + rest->excused < LONGEST_SLEEP) {
        Census census = take_census(drain);
        size_t waiting = census.count[DOING_SLEEP] + census.count[DOING_LWLOCK];
        double looked = now;

        rest->blind |= census.count[DOING_UNKNOWN] > 0;
        rest->met_disk |= census.count[DOING_DISK] > 0;
        if (!census.works && !waiting)
            break;
        if (cpu < 0 && now - start > LONG_WAIT)
            cpu = cpu_seconds(drain->sessions);
        clock_sleep(POLL);
        now = clock_now();
        rest->hung = now - start > drain->limit;
        if (census.works)
            continue;
        double share = (double)waiting / (double)drain->sessions->count;

        rest->asleep += share * (now - looked);
        rest->excused += (1 - share) * (now - looked);
    }
    if (cpu >= 0) {
        double used = cpu_seconds(drain->sessions) - cpu;

        rest->computed += used < now - start ? used : now - start;
    }
    if (now > start || rest->quiet_at <= 0)
        rest->quiet_at = now;
    return now > start;
}

Rest rest_await(const Pids *sessions, double limit)
{
    Drain drain = {.sessions = sessions, .limit = limit};

    await_quiet(&drain);
    drain.rest.stopped_at = drain.rest.quiet_at;
    return drain.rest;
}

/* The youngest are stopped first, so that no parent sees its child run on. */
static void stop_others(Side *side, const Pids *sessions)
{
    size_t known = side->held.count;
    Pids all = {0};

    rest_list_processes(side, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (!pids_contain(sessions, all.items[i]) && !pids_contain(&side->held, all.items[i]))
            pids_add(&side->held, all.items[i]);
    }
    for (size_t i = side->held.count; i-- > known;)
        kill(side->held.items[i], SIGSTOP);
    pids_clear(&all);
}

/* A process stops only when its system call has returned. Returns the seconds for which that needed the disk. */
static double await_stops(const Pids *held)
{
    double end = clock_now() + LONGEST_STOP, disk = 0;

    for (size_t i = 0; i < held->count && clock_now() < end;) {
        char state = process_state(held->items[i], NULL);
        double looked = clock_now();

        if (state != 'R' && state != 'D') {
            i++;
            continue;
        }
        clock_sleep(POLL);
        if (state == 'D')
            disk += clock_now() - looked;
    }
    return disk;
}

Rest rest_reach(Side *side, const Pids *sessions)
{
    Drain drain = {.side = side, .sessions = sessions, .limit = server_limit(side->primary)};

    assert(!side->held.count);
    await_quiet(&drain);
    stop_others(side, sessions);
    drain.rest.stopped_at = clock_now();
    /* Before it was stopped, a process may have woken a session, or have had the postmaster start another. */
    while (await_quiet(&drain))
        stop_others(side, sessions);
    drain.rest.late_disk = await_stops(&side->held);
    return drain.rest;
}

void rest_end(Side *side)
{
    for (size_t i = 0; i < side->held.count; i++)
        kill(side->held.items[i], SIGCONT);
    side->held.count = 0;
}
