#include "harness/runner/company.h"

#include <string.h>

static const char *steps_of(const Attempt *attempt)
{
    const Workload *workload = experiment_workload(attempt->experiment, attempt->cell);

    return workload->kind->engine->steps(&attempt->order, workload);
}

/*
 * Takes a block that may join from the queue, so that no other worker gets it meanwhile. A job that counts takes the
 * next one, unless a pool has other machines for that. Rows share a job only if their blocks have the same number, so
 * blocks of different numbers stay independent.
 */
static Block *take_companion(Company *company)
{
    const Attempt *first = list_at(company->attempts, 0);
    HostQueue *queue = first->worker->queue;
    WITH_LOCK(first->worker->run);

    for (GList *link = queue->open.head; link; link = link->next) {
        Block *block = link->data;
        const Cell *cell = list_at(first->experiment->cells, block->cell);
        bool ready = experiment_has_method(first->experiment, cell);

        if (first->order.method.counted && (!ready || queue->host->urls->len > 1))
            return NULL;
        if (!first->order.method.counted && block->group != first->block->group)
            return NULL;
        if (first->order.method.counted ||
            (ready && block->number == first->block->number && block->purpose == first->block->purpose &&
             cell_can_follow(first->experiment, first->cell, cell, company->width, &company->size))) {
            g_queue_delete_link(&queue->open, link);
            queue->taken++;
            return block;
        }
    }
    return NULL;
}

void company_dismiss(const Company *company)
{
    Worker *worker = ((const Attempt *)list_at(company->attempts, 0))->worker;
    WITH_LOCK(worker->run);

    for (int i = list_length(company->attempts) - 1; i > 0; i--) {
        g_queue_push_head(&worker->queue->open, ((const Attempt *)list_at(company->attempts, i))->block);
        worker->queue->taken--;
    }
}

static void add_side(Company *company, const Attempt *attempt, SideOrder side)
{
    side.order = &attempt->order;
    side.block = list_length(company->attempts) - 1;
    g_array_append_val(company->sides, side);
}

/* A row takes over the first one's servers, so it must want the same variants. */
static void add_row(Company *company, const Attempt *next)
{
    SideOrder *own = ARENA_NEW(company->arena, SideOrder, next->block->size);
    bool fits = !next->last && next->order.method.kind == METHOD_TURNS &&
                attempt_choose_sides(next, NULL, own) == company->width;

    for (int i = 0; i < company->width; i++) {
        const Variant *variant = g_array_index(company->sides, SideOrder, i).variant;

        fits &= block_has(next->block, variant->index) && attempt_wants(next, variant);
    }
    for (int i = 0; fits && i < company->width * company->width; i++) {
        if (own[i % company->width].variant == g_array_index(company->sides, SideOrder, i / company->width).variant)
            add_side(company, next, own[i % company->width]);
    }
}

/* A job that counts takes more blocks until it has a side for each CPU. Sets `room` to 0 when it is full. */
static bool add_counted(Company *company, Attempt *next, int *room, GError **error)
{
    const Attempt *first = list_at(company->attempts, 0);
    SideOrder *own = ARENA_NEW(company->arena, SideOrder, next->block->size);

    *room = MIN(*room, worker_counts_at_once(first->worker, next->cell));
    if ((int)company->sides->len + next->block->size > *room || !next->order.method.counted || next->last ||
        strcmp(steps_of(next), steps_of(first)) != 0) {
        *room = 0;
        return true;
    }
    if (!attempt_prepare(next, error))
        return false;
    for (int i = 0, count = attempt_choose_sides(next, NULL, own); i < count; i++) {
        own[i].with_settings &= next->cell != first->cell;
        add_side(company, next, own[i]);
    }
    return true;
}

bool company_gather(Company *company, GError **error)
{
    const Attempt *first = list_at(company->attempts, 0);
    bool counted = first->order.method.counted;
    int room = counted ? worker_counts_at_once(first->worker, first->cell)
                       : first->order.method.kind == METHOD_TURNS &&
                             experiment_workload(first->experiment, first->cell)->shared_servers;

    for (Block *block; room > 0 && (block = take_companion(company));) {
        Attempt *next = ARENA_NEW(company->arena, Attempt, 1);

        *next = (Attempt){.worker = first->worker,
                          .experiment = first->experiment,
                          .block = block,
                          .measured = ARENA_NEW(company->arena, bool, first->experiment->variants->len)};
        g_ptr_array_add(company->attempts, next);
        attempt_read(next);
        if (!counted)
            add_row(company, next);
        else if (!add_counted(company, next, &room, error))
            return false;
    }
    return true;
}
