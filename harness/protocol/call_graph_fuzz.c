/* Any text is read as a callgrind file or refused, and what is written of it can be read again. */
#include "harness/protocol/call_graph.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer text = {0}, written = {0};
    CallGraph graph = {0}, again = {0};

    buffer_append(&text, data, size);
    if (call_graph_add(&graph, buffer_text(&text), 1) && graph.total < INT32_MAX) {
        call_graph_write(&graph, SIZE_MAX, &written);
        if (!call_graph_is_whole(written.data) ||
            (call_graph_add(&again, written.data, 1) && again.total != graph.total))
            abort();
    }
    call_graph_clear(&graph);
    call_graph_clear(&again);
    buffer_clear(&text);
    buffer_clear(&written);
    return 0;
}
