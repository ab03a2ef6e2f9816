/* The commands that look after a host: doctor and clean. */
#include "harness/cli/command.h"

#include "harness/base/files.h"
#include "harness/base/units.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/report/section/preview.h"
#include "harness/runner/doctor.h"
#include "harness/runner/survey_cache.h"

static Client *connect_to(const Call *call, const Host *host, const char *url, GError **error)
{
    ClientOptions *options = ARENA_NEW(call->arena, ClientOptions, 1);

    *options = (ClientOptions){.host = host, .url = url, .label = host->name, .notifier = call->notifier};
    return client_connect(options, error);
}

bool command_doctor(Call *call, GError **error)
{
    const Host *host = output_check(call, false, error) ? design_host(call, error) : NULL;
    Document *document = document_new(call->arena);

    if (!host)
        return false;
    EACH (char, url, host->urls) {
        g_autoptr(Client) client = connect_to(call, host, url, error);

        if (!client)
            return false;
        if (!preview_diagnoses(document, url, client_facts(client)))
            call->status = EXIT_FAILED;
    }
    return output_document(call, document, error);
}

bool command_clean(Call *call, GError **error)
{
    const char *keep = call_flag(call, "keep");
    double limit = 0, total = 0;

    if (keep && !parse_size(keep, &limit))
        return error_at(error, "--keep", "\"%s\" is not a size such as 20GB", keep);
    const Host *host = design_host(call, error);

    if (!host)
        return false;
    EACH (char, url, host->urls) {
        g_autoptr(Client) client = connect_to(call, host, url, error);
        double freed;

        if (!client || !doctor_trim(client, limit, &freed, error))
            return false;
        total += freed;
    }
    if (!call->arguments->len && !keep) {
        files_remove(arena_take(call->arena, files_cache_path("source")), &total);
        files_remove(arena_take(call->arena, files_cache_path(SURVEY_CACHE)), &total);
    }
    return output_text(call, arena_printf(call->arena, "Freed %s on %s.\n", format_size(total).text, host->name),
                       error);
}
