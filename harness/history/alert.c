#include "harness/history/alert.h"

#include <string.h>

#include "harness/base/child.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/http/http.h"

#define TIMEOUT_SECONDS 60.0

/* Discord takes 2,000 characters. Teams takes 28 kB in all, which five such texts stay under. */
#define CHAT_BYTES 2000

/* A channel is given up after this many failures, since each may take TIMEOUT_SECONDS. */
#define MAX_REFUSALS 3

static bool is_web_address(const char *text)
{
    return g_str_has_prefix(text, "https://") || g_str_has_prefix(text, "http://");
}

/* A webhook's URL is often its only secret, so no message shows it. */
static char *webhook_url(const char *webhook, GError **error)
{
    g_autofree char *url = strstr(webhook, "://") ? g_strdup(webhook) : files_read_text(webhook, error);

    if (!url)
        g_prefix_error(error, "--webhook: ");
    else if (!is_web_address(g_strstrip(url)) || strpbrk(url, " \t\r\n"))
        error_at(error, "--webhook", "this is neither an http or https URL, nor a file that holds just one");
    else
        return g_steal_pointer(&url);
    return NULL;
}

bool alert_check(const Channels *channels, GError **error)
{
    g_autofree char *url = channels->webhook ? webhook_url(channels->webhook, error) : NULL;

    return url || !channels->webhook;
}

static char *title_of(const Finding *finding)
{
    g_autofree char *title = g_strdup_printf("pgjoust: %s: %s", finding->watch, finding->summary);

    return g_strdelimit(text_printable(title), "\n\t", ' ');
}

static char *text_of(const Finding *finding)
{
    g_autofree char *title = title_of(finding), *name = text_shell_word(finding->watch);
    GString *text = g_string_new(title);

    g_string_append_printf(text, "\n\n%s%sFound at %s.", finding->detail, *finding->detail ? "\n\n" : "",
                           format_time(finding->raised_at).text);
    if (finding->cleared_at > 0)
        g_string_append_printf(text, " It had ended by %s.", format_time(finding->cleared_at).text);
    g_string_append_printf(text, " See: pgjoust history %s\n", name);
    return g_string_free(text, FALSE);
}

/* As many whole characters as fit in `limit` bytes. */
static json_t *json_start_of(const char *text, size_t limit)
{
    static const char more[] = "...";

    if (strlen(text) <= limit)
        return json_text(text);
    g_autofree char *start = g_strdup_printf(
        "%.*s%s", (int)(g_utf8_find_prev_char(text, text + limit - strlen(more) + 1) - text), text, more);

    return json_text(start);
}

/* The paths of a Teams workflow's trigger, and of the older connector. */
static bool is_teams(const char *url)
{
    return g_regex_match_simple("/triggers/[^/]+/paths/invoke|/webhookb2/", url, G_REGEX_CASELESS, 0);
}

static json_t *adaptive_card(const char *text)
{
    return json_pack("{s:s,s:{s:s,s:s,s:[{s:s,s:o,s:b}]}}", "contentType", "application/vnd.microsoft.card.adaptive",
                     "content", "type", "AdaptiveCard", "version", "1.2", "body", "type", "TextBlock", "text",
                     json_start_of(text, CHAT_BYTES), "wrap", 1);
}

/*
 * Slack and Mattermost show "text". Discord shows "content", and is told to take no word of it as a mention. Teams
 * shows a card among "attachments", which only it gets, since that key means something else to the others.
 */
static char *json_of(const Finding *finding, bool teams)
{
    g_autofree char *text = text_of(finding);
    size_t limit = teams ? CHAT_BYTES : G_MAXSIZE;
    json_t *body = json_pack("{s:o,s:I,s:o,s:o,s:o,s:o,s:o,s:f}", "text", json_start_of(text, limit), "id",
                             (json_int_t)finding->key, "name", json_start_of(finding->watch, limit), "kind",
                             json_text(finding_names[finding->kind]), "summary", json_start_of(finding->summary, limit),
                             "detail", json_start_of(finding->detail, limit), "experiment",
                             json_text(finding->experiment), "raised_at", finding->raised_at);

    json_object_update_new(body, teams ? json_pack("{s:s,s:[o]}", "type", "message", "attachments", adaptive_card(text))
                                       : json_pack("{s:o,s:{s:[]}}", "content", json_start_of(text, CHAT_BYTES),
                                                   "allowed_mentions", "parse"));
    return json_finish(body);
}

static bool post(const char *webhook, const Finding *finding, GError **error)
{
    g_autofree char *url = webhook_url(webhook, error), *body = url ? json_of(finding, is_teams(url)) : NULL;
    long status = 0;

    if (!url)
        return false;
    HttpClient *client = http_client_new(&(HttpOptions){.json = true});
    HttpRequest request = {.method = "POST",
                           .url = url,
                           .body = body,
                           .size = strlen(body),
                           .max_reply = 1 << 20,
                           .stall = TIMEOUT_SECONDS};
    g_autoptr(GBytes) reply = http_send(client, &request, &status, error);

    http_client_free(client);
    return reply && (status / 100 == 2 || error_set(error, ERROR_FAILED, "it answered with HTTP status %ld", status));
}

/*
 * Runs --notify's command. The finding goes to its standard input and its environment, and never into the shell's text.
 */
static bool run(const char *command, const Finding *finding, GError **error)
{
    g_autofree char *title = title_of(finding), *text = text_of(finding);
    g_autofree char *subject = g_strconcat("PGJOUST_SUBJECT=", title, NULL),
                    *name = g_strconcat("PGJOUST_NAME=", finding->watch, NULL),
                    *kind = g_strconcat("PGJOUST_KIND=", finding_names[finding->kind], NULL);
    Child *child = child_start((const char *const[]){"env", subject, name, kind, "sh", "-c", command, NULL}, error);

    if (!child)
        return false;
    child_write(child, text, strlen(text), TIMEOUT_SECONDS, NULL); /* it need not read */
    child_stop(child, TIMEOUT_SECONDS);

    bool ok = child_succeeded(child) ||
              error_set(error, ERROR_FAILED, "it did not exit with status 0\n%s", child_errors(child));

    child_free(child);
    return ok;
}

typedef struct {
    const char *name, *target;
    bool (*send)(const char *target, const Finding *finding, GError **error);
    int refusals;
} Channel;

static bool send_watch(const Workspace *workspace, Channel *channel, const char *watch, int *unsent, GError **error)
{
    const GPtrArray *findings = store_findings(workspace->store, workspace->arena, watch, channel->name, error);

    EACH (Finding, finding, findings) {
        g_autoptr(GError) refusal = NULL;

        if (finding->kind == FINDING_DISMISSED)
            continue;
        if (channel->refusals >= MAX_REFUSALS || !channel->send(channel->target, finding, &refusal))
            ++*unsent;
        else if (!store_add_delivery(workspace->store, finding, channel->name, error))
            return false;
        if (refusal) {
            channel->refusals++;
            notify(workspace->notifier, NOTICE_WARNING, "the %s failed: %s", channel->name, refusal->message);
        }
    }
    return findings && interrupt_check(error);
}

bool alert_send(const Workspace *workspace, const Channels *channels, const GPtrArray *watches, GError **error)
{
    Channel all[] = {{"webhook", channels->webhook, post, 0}, {"command", channels->command, run, 0}};
    GPtrArray *names = arena_list(workspace->arena);
    int unsent = 0;

    /* A matrix that could not be read last time has its finding under its file's name. */
    EACH (Watch, watch, watches) {
        list_add_once(names, watch_file_name(workspace->arena, watch->path));
        list_add_once(names, watch->name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (!all[i].target)
            continue;
        EACH (char, name, names) {
            if (!send_watch(workspace, &all[i], name, &unsent, error))
                return false;
        }
    }
    return !unsent ||
           error_set(error, ERROR_FAILED, "%d notice%s could not be delivered\ndetail: The next run tries again.",
                     unsent, plural(unsent));
}
