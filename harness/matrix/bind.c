#include "harness/matrix/bind.h"

#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/guard.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/model/metric.h"

bool unknown_word(GError **error, const char *origin, const char *what, const char *word, const char *const *candidates)
{
    const char *nearest = text_nearest(word, candidates);
    g_autofree char *all = g_strjoinv(", ", (char **)candidates);

    error_at(error, origin, "unknown %s \"%s\"", what, word);
    return nearest && error_append(error, "\ndetail: Valid here: %s.\nhint: Did you mean \"%s\"?", all, nearest);
}

bool unknown_name(GError **error, const char *origin, const char *what, const char *word, const GPtrArray *list)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    EACH (const char *, item, list)
        g_ptr_array_add(names, (void *)item[1]); /* after the origin */
    g_ptr_array_add(names, NULL);
    return unknown_word(error, origin, what, word, (const char *const *)names->pdata);
}

/* The name by which the user set a field, for errors: a flag, the key of a shorthand, or the field's own key. */
static const char *key_of(const FieldSpec *field, const Node *node)
{
    if (g_regex_match_simple("^--[a-z-]+$", node->origin, G_REGEX_RAW, 0))
        return node->origin + 2;
    return node->shorthand_of ? node->shorthand_of : field->name;
}

static bool expect_scalar(const char *key, const Node *node, GError **error)
{
    if (node->kind == NODE_SCALAR)
        return true;
    return error_at(error, node->origin,
                    node->kind == NODE_EMPTY ? "\"%s\" has no value" : "\"%s\" takes a single value here", key);
}

static bool expect_text(const char *key, const Node *node, GError **error)
{
    return expect_scalar(key, node, error) &&
           (*node->text || error_at(error, node->origin, "\"%s\" has no value", key));
}

static bool expect_map(const char *key, Node *node, GError **error)
{
    if (node->kind == NODE_EMPTY)
        node->kind = NODE_MAP;
    return node->kind == NODE_MAP || error_at(error, node->origin, "\"%s\" takes keys with values", key);
}

static bool expect_list(Binder *binder, const char *key, Node *node, GError **error)
{
    if (node->kind == NODE_SCALAR)
        node_wrap(binder->arena, node, NULL);
    if (node->kind == NODE_EMPTY)
        return error_at(error, node->origin, "\"%s\" has no value", key);
    return node->kind == NODE_LIST || error_at(error, node->origin, "\"%s\" takes a list, such as [a, b]", key);
}

static bool parse_whole(const char *text, double *value)
{
    gint64 integer = 0;
    bool ok = parse_integer(text, &integer);

    *value = (double)integer;
    return ok;
}

/* A bare number is seconds, as in pgbench. */
static bool parse_time(const char *text, double *seconds)
{
    return parse_number(text, seconds) || parse_duration(text, seconds);
}

static bool bind_number(const Binder *binder, const FieldSpec *field, const Node *node, void *target, GError **error)
{
    static const struct {
        bool (*parse)(const char *, double *);
        const char *wanted, *unit;
        double scale;
    } kinds[] = {
        [FIELD_INTEGER] = {parse_whole, "a whole number", "", 1},
        [FIELD_NUMBER] = {parse_number, "a number", "", 1},
        [FIELD_DURATION] = {parse_time, "a time, such as 20s or 5min", "s", 1},
        [FIELD_SIZE] = {parse_size, "a size with its unit, such as 20GB", "B", 1},
        [FIELD_PERCENT] = {parse_percent, "a percentage, such as 2%", "%", 100},
    };
    const char *unit = kinds[field->type].unit;
    double value, scale = kinds[field->type].scale;

    if (!kinds[field->type].parse(node->text, &value))
        return error_at(error, node->origin, "\"%s\" must be %s, not \"%s\"", key_of(field, node),
                        kinds[field->type].wanted, node->text);
    bool fits = value >= 0 && value <= fmax(field->max, G_MAXINT);

    if ((value < field->min || value > field->max) && !(binder->stored && fits))
        return error_at(error, node->origin, "\"%s\" must be from %.10g%s to %.10g%s, not %s", key_of(field, node),
                        field->min * scale, unit, field->max * scale, unit, node->text);
    if (field->type == FIELD_INTEGER)
        *(int *)target = (int)value;
    else
        *(double *)target = value;
    return true;
}

static bool bind_scalar(Binder *binder, const FieldSpec *field, Node *node, void *target, GError **error)
{
    static const char *const booleans[] = {"true", "on", "yes", "false", "off", "no", NULL};

    if (!(strcmp(field->name, "cflags") == 0 ? expect_scalar : expect_text)(key_of(field, node), node, error))
        return false;
    if (field->type == FIELD_FILE || field->type == FIELD_SQL)
        return (*(InputFile **)target = (field->type == FIELD_SQL ? bind_sql : bind_file)(binder, node, error)) != NULL;
    if (field->type == FIELD_BOOL) {
        const char *word = arena_take(binder->arena, g_ascii_strdown(node->text, -1));

        *(bool *)target = !g_strv_contains(booleans + 3, word);
        return g_strv_contains(booleans, word) ||
               error_at(error, node->origin, "\"%s\" must be true or false, not \"%s\"", key_of(field, node),
                        node->text);
    }
    if (field->type != FIELD_TEXT && field->type != FIELD_CHOICE && field->type != FIELD_PATH)
        return bind_number(binder, field, node, target, error);
    /*
     * A stored matrix may have a choice that this release lacks, since reports only print it. Its metric must be known.
     */
    if (field->choices && !g_strv_contains(field->choices, node->text) &&
        (!binder->stored || field->choices == metric_names))
        return unknown_word(error, node->origin, node->shorthand_of ? "value" : key_of(field, node), node->text,
                            field->choices);
    if (field->type == FIELD_CHOICE) {
        int *place = target;

        for (*place = 0; field->choices[*place] && strcmp(field->choices[*place], node->text) != 0;)
            ++*place;
        return true;
    }
    if (field->type == FIELD_PATH && !matrix_is_url(node->text))
        node->text = arena_take(binder->arena, files_resolve(node->text, binder->folder));
    *(const char **)target = node->text;
    return field->type != FIELD_PATH || guard_input(node->text, error);
}

static void *bind_item(Binder *binder, const FieldSpec *field, const char *key, Node *child, GError **error)
{
    if (field->type == FIELD_NAMED && !text_is_name(child->name)) {
        error_at(error, child->origin,
                 "\"%s\" is no valid name\nhint: Use up to 64 letters, digits and \"._+-\", starting with a letter or "
                 "digit.",
                 child->name);
        return NULL;
    }
    if (field->section) {
        const char **item = arena_own(binder->arena, g_malloc0(field->section->size), g_free);

        if (field->type == FIELD_NAMED)
            item[1] = child->name;
        return bind_section(binder, field->section, child, item, error) ? item : NULL;
    }
    if (!expect_scalar(child->name ? child->name : key, child, error))
        return NULL;
    if (field->type == FIELD_FOLDERS)
        return bind_folder(binder, child, error);
    if (field->type == FIELD_WORDS)
        return (void *)child->text;

    Pair *pair = ARENA_NEW(binder->arena, Pair, 1);

    *pair = (Pair){child->origin, child->name, child->text};
    return pair;
}

static bool bind_collection(Binder *binder, const FieldSpec *field, Node *node, GPtrArray *list, GError **error)
{
    bool is_map = field->type == FIELD_PAIRS || field->type == FIELD_NAMED;
    const char *key = key_of(field, node);

    if (field->type == FIELD_SQLS) {
        EACH (Node, item,
              node->kind == NODE_LIST && node->children->len ? node->children : arena_list_of(binder->arena, node)) {
            if (!expect_text(key, item, error) || !bind_sql_files(binder, item, list, error))
                return false;
        }
        return true;
    }
    if (field->type == FIELD_LIST && node->kind == NODE_MAP)
        node_wrap(binder->arena, node, NULL);
    if (!(is_map ? expect_map(key, node, error) : expect_list(binder, key, node, error)))
        return false;
    if (field->type == FIELD_FILES)
        return bind_patches(binder, node, list, error);
    if (!node->children->len && (field->required || field->fallback))
        return error_at(error, node->origin, "\"%s\" is empty", key);
    EACH (Node, child, node->children) {
        void *item = bind_item(binder, field, key, child, error);

        if (!item)
            return false;
        g_ptr_array_add(list, item);
    }
    return true;
}

static void set_origin(Node *node, const char *origin)
{
    node->origin = origin;
    EACH (Node, child, node->children)
        set_origin(child, origin);
}

static bool bind_field(Binder *binder, const FieldSpec *field, Node *map, void *target, GError **error)
{
    Node *node = node_get(map, field->name);

    if (field->type == FIELD_OVERLAY) {
        node_remove(map, field->name);
        return true;
    }
    if (!node && field->required)
        return error_at(error, map->origin, "\"%s\" is missing\ndetail: %s", field->name, field->help);
    if (!node && field->fallback) {
        node = node_put(binder->arena, map, field->name, node_parse(binder->arena, field->fallback, "", NULL));
        set_origin(node, map->origin);
    }
    if (field->type == FIELD_SECTION)
        return bind_section(binder, field->section, node ? node : node_new(binder->arena, NODE_MAP, map->origin, NULL),
                            target, error);
    if (field->type < FIELD_FILES)
        return !node || bind_scalar(binder, field, node, target, error);
    *(GPtrArray **)target = arena_list(binder->arena);
    return !node || bind_collection(binder, field, node, *(GPtrArray **)target, error);
}

bool bind_section(Binder *binder, const Section *section, Node *node, void *target, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();

    *(const char **)target = node->origin;
    if (section->shorthand && (node->kind == NODE_SCALAR || node->kind == NODE_LIST)) {
        node->shorthand_of = node->name ? node->name : section->title;
        node_wrap(binder->arena, node, section->shorthand);
    }
    if (!expect_map(node->name ? node->name : section->title, node, error))
        return false;
    for (const FieldSpec *field = section->fields; field->name; field++)
        g_ptr_array_add(keys, (void *)field->name);
    g_ptr_array_add(keys, NULL);
    EACH (Node, child, node->children) {
        if (!binder->stored && !g_strv_contains((const char *const *)keys->pdata, child->name))
            return unknown_word(error, child->origin, "key", child->name, (const char *const *)keys->pdata);
    }
    for (const FieldSpec *field = section->fields; field->name; field++) {
        if (!bind_field(binder, field, node, (char *)target + field->offset, error))
            return false;
    }
    return true;
}
