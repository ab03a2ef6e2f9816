/*
 * Whether two trees can share a data folder. The catalog version cannot tell, since posted patches leave it unchanged.
 * So the files in the folders below are hashed, except those known not to matter. A file that a later release adds is
 * therefore included.
 */
#include "harness/source/git/internal.h"

#include <string.h>

/* These define the catalog and the formats on disk, or decide how loading fills pages and statistics. */
static const struct {
    const char *path;
    const char *only; /* a pattern for the files of a folder that count, or for the text of a file; NULL for all */
} deciding[] = {
    {"configure", "^PACKAGE_VERSION='\\d+|^.*(blocksize|segsize|BLCKSZ|RELSEG_SIZE).*"},
    {"meson.build", "^.*(blocksize|segsize|BLCKSZ|RELSEG_SIZE).*"},
    {"meson_options.txt", "^option\\('\\w*(blocksize|segsize)[^)]*"},
    {"contrib", NULL},
    {"src/backend/access", NULL},
    {"src/backend/bootstrap", NULL},
    {"src/backend/catalog", NULL},
    {"src/backend/commands", "/(analyze|sequence|vacuum)\\.c$"},
    {"src/backend/nodes", "/(outfuncs\\.c|read\\.c|readfuncs\\.c|gen_node_support\\.pl)$"},
    {"src/backend/partitioning/partbounds.c", NULL},
    {"src/backend/replication", "/(slot|origin|snapbuild)\\.c$"},
    {"src/backend/snowball", NULL},
    {"src/backend/statistics", NULL},
    {"src/backend/storage", "/(freespace|large_object|page|smgr)/"},
    {"src/backend/utils/activity/pgstat.c", NULL},
    {"src/backend/utils/adt", NULL},
    {"src/backend/utils/cache/relmapper.c", NULL},
    {"src/backend/utils/misc/postgresql.conf.sample", "^\\w.*"},
    {"src/bin/initdb", NULL},
    {"src/common", "/(controldata_utils|encnames|hashfn|pg_lzcompress|relpath|unicode_\\w+)\\.c$"},
    {"src/include",
     "^src/include/(access/|catalog/|statistics/|(c|pg_config_manual|pgstat|postgres|postgres_ext|varatt)\\.h|"
     "commands/sequence|common/(hashfn\\.h|relpath|unicode_)|datatype/|mb/pg_wchar|"
     "nodes/(lockoptions|nodes|parsenodes|primnodes|value)\\.h|replication/(slot\\.h|snapbuild)|tsearch/ts_type|"
     "storage/(block|bufpage|checksum\\w*|fsm_internals|itemid|itemptr|large_object|off|relfile\\w+)\\.h|"
     "utils/"
     "(acl|array|cash|date|geo_decls|inet|jsonb|jsonpath|\\w*rangetypes|numeric|pgstat_\\w+|rel|uuid|varbit)\\.h)"},
    {"src/pl", "\\.(control|sql)$"},
};

/* Documents, tests, lists of files, and code that only reads data or computes from it. */
static const char not_deciding[] =
    "/(README[^/]*|[^/]*\\.md|\\.gitignore|Makefile|meson\\.build|nls\\.mk)$|/(data|expected|po|specs|sql|t)/|"
    "^contrib/(amcheck|auto_explain|dblink|file_fdw|pageinspect|pg_buffercache|pg_prewarm|pg_stat_statements|"
    "pg_walinspect|pgstattuple|postgres_fdw)/.*\\.[ch]$|"
    "/access/(rmgrdesc|tablesample)/|"
    "/access/(.*/)?(\\w+validate|\\w+_indexscan|gin(get|logic|scan)|gist(get|scan)|hashsearch|nbt(preprocesskeys|"
    "readpage|search)|spgscan|parallel|printsimple|printtup|relscan|session|syncscan|"
    "xlog(archive|backup|funcs|prefetcher|stats|wait))\\.[ch]$|"
    "/catalog/(namespace|objectaccess|objectaddress)\\.[ch]$|"
    "/adt/(\\w*selfuncs|(cryptohash|hba|lock|mcxt|partition|pgstat|trig|wait|window)funcs|amutils|dbsize|ddlutils|"
    "encode|format_type|formatting|genfile|jsonpath_exec|levenshtein|like\\w*|misc|oracle_compat|orderedsetaggs|quote|"
    "regexp|ri_triggers|ruleutils|skipsupport|tsrank|version)\\.c$";

typedef struct {
    const char *top;
    GRegex *only, *except;
    GChecksum *hash;
} Walk;

static void add_text(GChecksum *hash, const char *text)
{
    g_checksum_update(hash, (const guchar *)text, (gssize)strlen(text) + 1);
}

static int add_file(const char *folder, const git_tree_entry *entry, void *context)
{
    const Walk *walk = context;
    g_autofree char *path = g_strconcat(walk->top, "/", folder, git_tree_entry_name(entry), NULL);

    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB && (!walk->only || g_regex_match(walk->only, path, 0, NULL)) &&
        !g_regex_match(walk->except, path, 0, NULL)) {
        add_text(walk->hash, path);
        add_text(walk->hash, git_oid_tostr_s(git_tree_entry_id(entry)));
    }
    return 0;
}

static void add_matches(GChecksum *hash, const GRegex *only, const git_blob *blob)
{
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match_full(only, git_blob_rawcontent(blob), (gssize)git_blob_rawsize(blob), 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch(match, 0);

        add_text(hash, text);
    }
}

/* An object that cannot be read is hashed by its id. */
static char *hash_entry(Source *source, const git_tree_entry *entry, const char *path, const char *pattern)
{
    g_autoptr(GRegex) only = pattern ? g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL) : NULL;
    g_autoptr(GRegex) except = g_regex_new(not_deciding, G_REGEX_RAW, 0, NULL);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    const git_oid *id = git_tree_entry_id(entry);
    g_autoptr(git_tree) folder = NULL;
    g_autoptr(git_blob) file = NULL;

    if (only && git_tree_entry_type(entry) == GIT_OBJECT_BLOB && git_blob_lookup(&file, source->store, id) == 0)
        add_matches(hash, only, file);
    else if (git_tree_entry_type(entry) != GIT_OBJECT_TREE || git_tree_lookup(&folder, source->store, id) != 0 ||
             git_tree_walk(folder, GIT_TREEWALK_PRE, add_file,
                           &(Walk){.top = path, .only = only, .except = except, .hash = hash}) != 0)
        add_text(hash, git_oid_tostr_s(id));
    return g_strdup(g_checksum_get_string(hash));
}

const char *source_data_format(Source *source, const char *tree)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *nothing = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "", 0);

    for (size_t i = 0; i < G_N_ELEMENTS(deciding); i++) {
        g_autoptr(git_tree_entry) entry = source_entry(source, tree, deciding[i].path);
        g_autofree char *key =
            entry ? g_strconcat(deciding[i].path, " ", git_oid_tostr_s(git_tree_entry_id(entry)), NULL) : NULL;

        if (key && !g_hash_table_contains(source->data_hashes, key))
            g_hash_table_insert(source->data_hashes, g_strdup(key),
                                hash_entry(source, entry, deciding[i].path, deciding[i].only));
        add_text(hash, key ? g_hash_table_lookup(source->data_hashes, key) : nothing);
    }
    return arena_printf(source->arena, "%.16s", g_checksum_get_string(hash));
}
