/* The commands that look after a host: doctor and clean. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/report/section/words.h"
#include "harness/runner/doctor.h"

static Client *connect_to(const Call *call, const Host *host, const char *url, GError **error)
{
    ClientOptions *options = ARENA_NEW(call->arena, ClientOptions, 1);

    *options = (ClientOptions){host, url, host->name, call->notifier};
    return client_connect(options, error);
}

/* Returns whether it can run an experiment. */
static bool add_diagnoses(Document *document, const char *url, const GPtrArray *facts)
{
    static const char *const healths[] = {"ok", "warning", "bad"};
    Arena *arena = document->arena;
    Machine machine = {.facts = (GPtrArray *)facts};
    Part *table = document_table(document,
                                 arena_printf(arena, "%s: %s, %s", arena_take(arena, text_without_credentials(url)),
                                              words_machine(arena, &machine), machine_fact(&machine, "arch")),
                                 "lll");
    bool fit = true;

    DOCUMENT_ROW(document, table, "check", "status", "found");
    EACH (Diagnosis, diagnosis, doctor_diagnose(arena, facts)) {
        DOCUMENT_ROW(document, table, diagnosis->check, healths[diagnosis->health], diagnosis->found);
        if (diagnosis->remedy)
            document_add(document, PART_ITEM, "%s: %s", diagnosis->check, diagnosis->remedy);
        fit &= diagnosis->health != HEALTH_BAD;
    }
    return fit;
}

bool command_doctor(Call *call, GError **error)
{
    const Host *host = output_check(call, false, error) ? design_host(call, error) : NULL;
    Document *document = document_new(call->arena);

    if (host) {
        EACH (char, url, host->urls) {
            g_autoptr(Client) client = connect_to(call, host, url, error);

            if (!client)
                return false;
            if (!add_diagnoses(document, url, client_facts(client)))
                call->status = EXIT_FAILED;
        }
    }
    return host && output_document(call, document, error);
}

bool command_clean(Call *call, GError **error)
{
    const char *keep = call_flag(call, "keep");
    double limit = 0, total = 0;

    if (keep && !parse_size(keep, &limit))
        return error_at(error, "--keep", "\"%s\" is not a size such as 20GB", keep);
    const Host *host = design_host(call, error);

    if (host) {
        EACH (char, url, host->urls) {
            g_autoptr(Client) client = connect_to(call, host, url, error);
            double freed;

            if (!client || !doctor_trim(client, limit, &freed, error))
                return false;
            total += freed;
        }
    }
    if (!host)
        return false;
    if (!call->arguments->len && !keep)
        files_remove(arena_take(call->arena, files_cache_path("source")), &total);
    return output_text(call, arena_printf(call->arena, "Freed %s on %s.\n", format_size(total).text, host->name),
                       error);
}
