/* The rules between a matrix's fields. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/driver.h"
#include "harness/matrix/matrix.h"
#include "harness/model/metric.h"

const char *origin_of(const Matrix *matrix, const char *key)
{
    const Node *node = node_get(matrix->document, key);

    return node ? node->origin : matrix->origin;
}

bool check_settings(const Binder *binder, GPtrArray *settings, GError **error)
{
    static const char *const reserved[] = {"listen_addresses",
                                           "port",
                                           "unix_socket_directories",
                                           "data_directory",
                                           "config_file",
                                           "hba_file",
                                           "restart_after_crash",
                                           "logging_collector",
                                           "log_destination",
                                           "lc_messages",
                                           NULL};

    EACH (Pair, pair, settings)
        pair->name = arena_take(binder->arena, g_strdelimit(g_ascii_strdown(pair->name, -1), "-", '_'));
    if (binder->stored)
        return true;
    EACH (Pair, pair, settings) {
        if (!g_regex_match_simple("^[a-z_][a-z0-9_.]*$", pair->name, G_REGEX_DOLLAR_ENDONLY, 0))
            return error_at(error, pair->origin, "\"%s\" is not the name of a setting", pair->name);
        if (g_strv_contains(reserved, pair->name))
            return error_at(error, pair->origin, "setting \"%s\" is controlled by pgjoust", pair->name);
        if (named_find(settings, pair->name) != pair)
            return error_at(error, pair->origin, "setting \"%s\" is repeated", pair->name);
    }
    return true;
}

static bool check_host(const Host *host, GHashTable *seen, GError **error)
{
    EACH (char, url, host->urls) {
        g_autoptr(GError) cause = NULL;
        g_auto(Address) address = {0};

        if (!address_parse(url, &address, &cause))
            return error_at(error, host->origin, "%s", cause->message);
        /* Several allocations of one partition are different machines. */
        if (address.transport != TRANSPORT_SLURM && !g_hash_table_add(seen, g_strconcat(url, " ", host->work, NULL)))
            return error_at(error, host->origin, "host %s is named twice", url);
    }
    return true;
}

static bool check_driver(const Matrix *matrix, const Host *host, GError **error)
{
    const Host *driver = list_at(host->drivers, 0);

    if (host->drivers->len > 1 || driver->urls->len > 1 || host->urls->len > 1)
        return error_at(error, driver->origin, "a driver is one machine, for one machine");
    if (matrix->turns_text && strcmp(matrix->turns_text, "auto") != 0 && strcmp(matrix->turns_text, "off") != 0)
        return error_at(error, driver->origin, "a load on another host cannot take turns");
    EACH (Workload, workload, matrix->workloads) {
        if (workload->driver != &pgbench_driver || !workload->kind->per_second || workload->replica || matrix->profile)
            return error_at(error, driver->origin,
                            "workload \"%s\" cannot be run from another host\ndetail: That is for pgbench's loops, "
                            "without a replica or a profile.",
                            workload->name);
    }
    return true;
}

static bool check_hosts(const Matrix *matrix, GError **error)
{
    g_autoptr(GHashTable) urls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    EACH (Host, host, matrix->hosts) {
        if (!check_host(host, urls, error) ||
            (host->drivers->len &&
             !(check_driver(matrix, host, error) && check_host(list_at(host->drivers, 0), urls, error))))
            return false;
    }
    return true;
}

static bool check_shares(const Matrix *matrix, GError **error)
{
    EACH (char, share, matrix->shares) {
        if (!g_regex_match_simple("^\\S+ in \\S+$", share, 0, 0))
            return error_at(error, origin_of(matrix, "shares"), "\"%s\" is not of the form \"F in G\"", share);
    }
    return true;
}

static bool check_clients(const Matrix *matrix, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (char, entry, matrix->clients) {
        if (!clients_resolve(entry, 1))
            return error_at(error, origin_of(matrix, "clients"),
                            "\"%s\" is no client count\nhint: Give a list of whole numbers from 1 to 100000, or of "
                            "multiples of the hardware threads: [8, 0.5x, 4x].",
                            entry);
        if (!g_hash_table_add(seen, entry))
            return error_at(error, origin_of(matrix, "clients"), "client count %s is repeated", entry);
    }
    g_autofree char *counts = text_join(matrix->clients, ",");

    return matrix_has_loop(matrix) || strcmp(counts, "1") == 0 || strcmp(counts, "1x,4x") == 0 ||
           error_at(error, origin_of(matrix, "clients"),
                    "executions are timed in one session, so they take no client counts\nhint: For many clients, give "
                    "the SQL as a pgbench script.");
}

void set_default(Arena *arena, Matrix *matrix, const char *key, const char **field, const char *value)
{
    if (!*field)
        *field = node_put(arena, matrix->document, key, node_new(arena, NODE_SCALAR, matrix->origin, value))->text;
}

bool check_matrix(Binder *binder, Matrix *matrix, GError **error)
{
    if (!check_variants(binder, matrix, error) || !check_settings(binder, matrix->settings, error) ||
        !check_workloads(binder, matrix, error))
        return false;
    set_default(binder->arena, matrix, "name", &matrix->name, "unnamed");
    if (!binder->stored && !(check_hosts(matrix, error) && check_clients(matrix, error) && check_shares(matrix, error)))
        return false;
    if (!check_metric(binder, matrix, error) || !check_timing(binder, matrix, error) ||
        !check_constants(binder, matrix, error) || !expand_varied(binder, matrix, error))
        return false;
    find_varied_settings(binder->arena, matrix);
    return (binder->stored || check_sql(matrix, error)) && expand_suites(binder, matrix, error) &&
           (binder->stored || check_effects(matrix, error)) && expand_ablation(binder, matrix, error) &&
           expand_reference(binder, matrix, error);
}
