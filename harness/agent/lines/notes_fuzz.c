/* Any bytes are read as notes or refused, and their functions can be solved with any counters. */
#include "harness/agent/lines/notes.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void *any_source(void *context, const char *folder, const char *name)
{
    (void)folder, (void)name;
    return context;
}

static uint32_t own_number(void *context, void *source, uint32_t line)
{
    (void)context, (void)source;
    return line;
}

/* The header is given, since a fuzzer would take long to guess it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t header[] = {0x67636E6F, 'B' << 24 | '2' << 16, 0, 0, 0, 0, GCOV_FUNCTION, 4, 1};
    Buffer file = {0};
    Notes notes = {0};

    buffer_append(&file, header, sizeof header);
    buffer_append(&file, data, size);
    notes_read(&notes, &file, &(LineNumbering){.find_source = any_source, .number = own_number, .context = &notes});
    const NotedFunction *function = notes_find(&notes, 1);

    if (function)
        free(notes_solve(&notes, function, (GcovReader){.at = file.data, .end = file.data + file.size, .unit = 1}));
    notes_clear(&notes);
    buffer_clear(&file);
    return 0;
}
