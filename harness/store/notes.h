/* What is known beyond experiments: the reach of patches, and the outcomes of the commitfest's entries. */
#pragma once

#include "harness/model/reach.h"
#include "harness/store/store.h"

/* `subject` is a fingerprint of the change and the workload. Only the Reach's two counts are kept. */
bool store_put_reach(Store *store, const char *subject, const Reach *reach, GError **error);

/* Sets the counts, and `found`, if they are known. */
bool store_find_reach(Store *store, const char *subject, Reach *reach, bool *found, GError **error);

/* What the latest sweep that looked at an entry made of it. */
typedef struct {
    int number;
    const char *version, *title;
    const char *fingerprint; /* of all that the outcome depends on; see commitfest/listing.c */
    const char *base;        /* the commit that the outcome is from */
    const char *outcome, *detail;
    const char *experiment; /* whose report stands for it; may be NULL */
    double checked_at;
} StoredEntry;

bool store_put_entry(Store *store, const StoredEntry *entry, GError **error);
bool store_delete_entry(Store *store, int number, GError **error);

/* Each StoredEntry, by number. */
GPtrArray *store_entries(Store *store, Arena *arena, GError **error);
