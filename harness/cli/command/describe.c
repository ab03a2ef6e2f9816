/* The describe command: references, manual pages and completion, from the tables of commands and of matrix keys. */
#include "harness/cli/help.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/cli/output.h"
#include "harness/client/reference.h"
#include "harness/matrix/library.h"
#include "harness/matrix/matrix.h"

typedef struct {
    const char *name;
    char *(*text)(void);
} Topic;

static char *completion(void);

static const Topic topics[] = {
    {"commands", help_reference}, {"matrix", matrix_reference},       {"schema", matrix_schema},
    {"man", help_command_manual}, {"matrix-man", help_matrix_manual}, {"completion", completion},
    {"library", library_text},    {"protocol", protocol_reference},
};

static char *topic_names(const char *separator)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        g_ptr_array_add(names, (void *)topics[i].name);
    return text_join(names, separator);
}

static char *completion(void)
{
    g_autofree char *names = topic_names(" ");

    return help_completion(names);
}

bool command_describe(Call *call, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (strcmp(topics[i].name, list_at(call->arguments, 0)) == 0)
            return output_text(call, arena_take(call->arena, topics[i].text()), error);
    }
    return error_set(error, ERROR_INPUT, "describe takes one of %s", arena_take(call->arena, topic_names(", ")));
}
