/* Whose code an experiment runs: whether it needs the sandbox, and what its variants may share there. */
#pragma once

#include "harness/plan/resolve.h"

/*
 * Settles "sandbox: auto" for an experiment that has its variants, and notes what trust_of() needs. The matrix's
 * document then says "on" where that was chosen, so that a copy of it is as safe.
 */
bool trust_settle(const Experiment *experiment, Trees *trees, const Notifier *notifier, GError **error);

/* The same for the document alone, from what a stored experiment tells without its source. */
void trust_mark_document(const Experiment *experiment);

/*
 * A host keeps apart what it has cached for each realm. PostgreSQL's own branches of one repository are one realm, and
 * any other base is a realm by itself. Nothing that a guest's code has touched serves another source.
 *
 * The own branches are master, main and REL_*_STABLE, local or of the remote "origin", and the master below a cfbot's
 * merge. A base with patches or extensions is a guest of that base's realm, and any other revision one of the
 * repository's. A guest is built in a copy of the realm's warm tree, only reads its ccache, and may start from its
 * data.
 */
typedef struct {
    const char *realm; /* NULL without the sandbox */
    const char *guest; /* tells one guest's source from all others; NULL for the realm's own source */
} Trust;

/* It lives in the arena. Any thread may ask. */
Trust trust_of(Arena *arena, const Experiment *experiment, const Trees *trees, const Variant *variant);

/* Whether what the first has made may serve the second. */
bool trust_serves(Trust maker, Trust user);
