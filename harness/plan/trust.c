#include "harness/plan/trust.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/edit.h"
#include "harness/model/provenance.h"

static bool has_entry(const Trees *trees, const char *commit)
{
    return trees && commit && source_lineage(trees->source, commit) == LINEAGE_ENTRY;
}

/* A clause that says why the variant's code may be unread, or NULL. `trees` may be NULL. */
static const char *why_unread(const Experiment *experiment, const Trees *trees, const Variant *variant)
{
    const Provenance *provenance = provenance_find(experiment, variant->spec);

    if (!variant_has_tree(variant->spec))
        return NULL;
    if (matrix_is_url(experiment->matrix->source.repo))
        return "the source was fetched";
    EACH (InputFile, patch, variant->spec->patches) {
        if (matrix_is_url(patch->path))
            return "a patch was fetched";
    }
    if ((provenance && strcmp(provenance->key, "commitfest") == 0) || has_entry(trees, variant->commit) ||
        has_entry(trees, variant->spec->changes_head))
        return "it has the code of a commitfest entry";
    return NULL;
}

static const char *why_needed(const Experiment *experiment, const Trees *trees)
{
    const VariantSpec *last = NULL;
    const char *why = NULL;

    EACH (Variant, variant, experiment->matrix->sandbox_wish == SWITCH_AUTO ? experiment->variants : NULL) {
        if (!why && variant->spec != last)
            why = why_unread(experiment, trees, variant);
        last = variant->spec;
    }
    return why;
}

static void turn_on(Matrix *matrix)
{
    matrix->sandbox = true;
    matrix->sandbox_wish = SWITCH_ON;
    matrix_put_text(matrix->arena, matrix->document, "sandbox", matrix->origin, "on");
}

void trust_mark_document(const Experiment *experiment)
{
    if (why_needed(experiment, NULL))
        turn_on(experiment->matrix);
}

static bool choose_sandbox(const Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error)
{
    Matrix *matrix = experiment->matrix;
    const char *why = why_needed(experiment, trees);

    if (!why)
        return true;
    EACH (Host, host, matrix->hosts) {
        if (host->drivers->len)
            return error_at(error, host->origin,
                            "this needs the sandbox, since %s\ndetail: A sandbox has no network, so its load cannot "
                            "run on another host.\nhint: To do without one, read the code first, and then say "
                            "--sandbox off.",
                            why);
    }
    notify(notifier, NOTICE_EVENT, "using the sandbox, since %s", why);
    turn_on(matrix);
    return true;
}

bool trust_settle(const Experiment *experiment, Trees *trees, const Notifier *notifier, GError **error)
{
    if (!choose_sandbox(experiment, trees, notifier, error))
        return false;
    trees->lineages = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Variant, variant, experiment->matrix->sandbox ? experiment->variants : NULL) {
        if (variant->commit && !g_hash_table_contains(trees->lineages, variant->commit))
            g_hash_table_insert(trees->lineages, (void *)variant->commit,
                                GINT_TO_POINTER(source_lineage(trees->source, variant->commit)));
    }
    return true;
}

static const char *short_hash(Arena *arena, const char *text)
{
    return arena_printf(arena, "%.20s", arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)));
}

/* Constants are left out. They are the user's own edits, so all the points of a grid are one guest. */
static const char *guest_name(Arena *arena, const Variant *variant)
{
    g_autoptr(GString) text = g_string_new(variant->commit);

    EACH (InputFile, patch, variant->spec->patches)
        g_string_append_printf(text, " patch %s", patch->sha256);
    EACH (InputFile, extension, variant->spec->extensions)
        g_string_append_printf(text, " extension %s", extension->sha256);
    return short_hash(arena, text->str);
}

Trust trust_of(Arena *arena, const Experiment *experiment, const Trees *trees, const Variant *variant)
{
    const VariantSpec *spec = variant->spec;

    if (!experiment->matrix->sandbox)
        return (Trust){0};
    if (spec->installed)
        return (Trust){.realm = "installed",
                       .guest = spec->is_extension || spec->extensions->len ? guest_name(arena, variant) : NULL};
    const char *repo = arena_take(arena, text_without_credentials(experiment->matrix->source.repo));
    bool upstream =
        variant->commit && GPOINTER_TO_INT(g_hash_table_lookup(trees->lineages, variant->commit)) == LINEAGE_UPSTREAM;
    bool own_realm = !upstream && !spec->rev;
    bool is_guest = spec->patches->len || spec->extensions->len || !(upstream || own_realm);
    const char *base = variant->commit ? variant->commit : trees->base;

    return (Trust){.realm = short_hash(arena, own_realm ? arena_printf(arena, "%s %s", repo, base) : repo),
                   .guest = is_guest ? guest_name(arena, variant) : NULL};
}

bool trust_serves(Trust maker, Trust user)
{
    return g_strcmp0(maker.realm, user.realm) == 0 && (!maker.guest || g_strcmp0(maker.guest, user.guest) == 0);
}
