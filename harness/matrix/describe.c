/* The field table as a reference for people, and as a schema for their editors. */
#include <string.h>

#include "harness/base/json.h"
#include "harness/matrix/fields.h"
#include "harness/matrix/matrix.h"

static const char *const type_names[] = {
    [FIELD_TEXT] = "text",        [FIELD_CHOICE] = "text",        [FIELD_PATH] = "path",
    [FIELD_BOOL] = "true, false", [FIELD_INTEGER] = "integer",    [FIELD_NUMBER] = "number",
    [FIELD_DURATION] = "time",    [FIELD_SIZE] = "size",          [FIELD_PERCENT] = "percent",
    [FIELD_FILE] = "path",        [FIELD_FILES] = "paths",        [FIELD_WORDS] = "list",
    [FIELD_PAIRS] = "map",        [FIELD_SECTION] = "one",        [FIELD_LIST] = "one or more",
    [FIELD_NAMED] = "named",      [FIELD_OVERLAY] = "map",        [FIELD_SQL] = "SQL, or a path",
    [FIELD_FOLDERS] = "paths",    [FIELD_SQLS] = "SQL, or paths",
};

static MatrixKey *describe_field(Arena *arena, const FieldSpec *field)
{
    MatrixKey *key = ARENA_NEW(arena, MatrixKey, 1);

    *key = (MatrixKey){.name = field->name,
                       .takes = field->choices ? arena_take(arena, g_strjoinv(", ", (char **)field->choices))
                                               : type_names[field->type],
                       .section = field->section ? field->section->title : NULL,
                       .meaning = arena_printf(arena, "%s%s", field->required ? "Required. " : "", field->help),
                       .fallback = field->fallback};
    return key;
}

GPtrArray *matrix_sections(Arena *arena)
{
    GPtrArray *sections = arena_list(arena), *described = arena_list(arena);
    g_autoptr(GHashTable) titles = g_hash_table_new(NULL, NULL); /* by FieldSpec */

    g_ptr_array_add(sections, (void *)&matrix_section);
    EACH (const Section, section, sections) {
        MatrixSection *words = ARENA_NEW(arena, MatrixSection, 1);

        *words = (MatrixSection){section->title, section->shorthand, g_hash_table_lookup(titles, section->fields),
                                 arena_list(arena)};
        g_ptr_array_add(described, words);
        for (const FieldSpec *field = section->fields; field->name; field++) {
            g_ptr_array_add(words->keys, describe_field(arena, field));
            g_hash_table_insert(titles, (void *)field, (void *)section->title);
            if (field->section && !g_ptr_array_find(sections, field->section, NULL))
                g_ptr_array_add(sections, (void *)field->section);
        }
    }
    return described;
}

static void add_key(GString *text, const MatrixKey *key)
{
    g_autoptr(GString) meaning = g_string_new(key->meaning);

    g_string_replace(meaning, "*", "\\*", 0);
    g_string_append_printf(text, "| `%s` | %s", key->name, key->takes);
    if (key->section)
        g_string_append_printf(text, " [%s](#%s)", key->section, key->section);
    g_string_append_printf(text, " | %s", meaning->str);
    if (key->fallback)
        g_string_append_printf(text, " Default: `%s`.", key->fallback);
    g_string_append(text, " |\n");
}

char *matrix_reference(void)
{
    g_autoptr(Arena) arena = arena_new();
    GString *text = g_string_new(NULL);

    EACH (MatrixSection, section, matrix_sections(arena)) {
        g_string_append_printf(text, "%s### %s\n\n", text->len ? "\n" : "", section->title);
        if (section->part_of) {
            g_string_append_printf(text, "As in [%s](#%s), with the keys from `%s` on.\n", section->part_of,
                                   section->part_of, ((MatrixKey *)list_at(section->keys, 0))->name);
            continue;
        }
        if (section->shorthand)
            g_string_append_printf(text, "A value that is not a map stands for `%s`.\n\n", section->shorthand);
        g_string_append(text, "| key | takes | meaning |\n|---|---|---|\n");
        EACH (MatrixKey, key, section->keys)
            add_key(text, key);
    }
    return g_string_free(text, FALSE);
}

static json_t *section_schema(const Section *section);

static json_t *any_scalar(void)
{
    return json_pack("{s:[sss]}", "type", "string", "number", "boolean");
}

static json_t *field_schema(const FieldSpec *field)
{
    json_t *choices;

    switch (field->type) {
    case FIELD_BOOL:
        return json_pack("{s:[ss]}", "type", "boolean", "string");
    case FIELD_INTEGER:
    case FIELD_NUMBER:
        return json_pack("{s:s,s:f,s:f}", "type", field->type == FIELD_INTEGER ? "integer" : "number", "minimum",
                         field->min, "maximum", field->max);
    case FIELD_FILES:
    case FIELD_FOLDERS:
    case FIELD_SQLS:
    case FIELD_WORDS:
        return json_pack("{s:[o,{s:s,s:o}]}", "anyOf", any_scalar(), "type", "array", "items", any_scalar());
    case FIELD_PAIRS:
    case FIELD_NAMED:
        return json_pack("{s:[ss],s:o}", "type", "object", "null", "additionalProperties",
                         field->section ? section_schema(field->section) : any_scalar());
    case FIELD_OVERLAY:
        return json_pack("{s:s}", "type", "object");
    case FIELD_LIST:
        return json_pack("{s:[o,{s:s,s:o}]}", "anyOf", section_schema(field->section), "type", "array", "items",
                         section_schema(field->section));
    case FIELD_SECTION:
        return section_schema(field->section);
    default:
        if (!field->choices)
            return any_scalar();
        choices = json_array();
        for (const char *const *choice = field->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        return json_pack("{s:o}", "enum", choices);
    }
}

static json_t *section_schema(const Section *section)
{
    json_t *properties = json_object(), *required = json_array(), *shorthand = NULL;

    for (const FieldSpec *field = section->fields; field->name; field++) {
        json_t *schema = field_schema(field);

        json_object_set_new(schema, "description", json_string(field->help));
        json_object_set_new(properties, field->name, schema);
        if (field->required)
            json_array_append_new(required, json_string(field->name));
        if (g_strcmp0(field->name, section->shorthand) == 0)
            shorthand = schema;
    }
    json_t *map = json_pack("{s:[ss],s:o,s:o,s:b}", "type", "object", "null", "properties", properties, "required",
                            required, "additionalProperties", 0);

    return shorthand ? json_pack("{s:[o,O]}", "anyOf", map, shorthand) : map;
}

char *matrix_schema(void)
{
    json_t *schema =
        json_pack("{s:s,s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title", "pgjoust matrix");

    json_object_update_new(schema, section_schema(&matrix_section));
    json_object_set_new(schema, "patternProperties", json_pack("{s:b}", "^x-", 1));
    return json_finish(schema);
}
