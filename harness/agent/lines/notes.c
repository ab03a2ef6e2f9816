#include "harness/agent/lines/notes.h"

#include <stdlib.h>
#include <string.h>

#define NOTES_MAGIC 0x67636E6FU
#define TAG_BLOCKS 0x01410000U
#define TAG_ARCS 0x01430000U
#define TAG_LINES 0x01450000U
#define ARC_ON_TREE 1U

#define OLDEST_GCC 9
#define FIRST_GCC_WITH_BYTES 12

#define MOST_BLOCKS (1U << 20)
#define LAST_LINE (1U << 20)

/* So that no sum of counts overflows. */
#define LARGEST_COUNT (1LL << 40)

/* The exit leads back to the entry, so the two count as one block. */
enum { ENTRY_BLOCK, EXIT_BLOCK };

static const char *take(GcovReader *reader, size_t size)
{
    const char *start = reader->at;

    if (size > (size_t)(reader->end - start)) {
        reader->at = reader->end;
        return NULL;
    }
    reader->at += size;
    return start;
}

uint32_t gcov_word(GcovReader *reader)
{
    const char *bytes = take(reader, sizeof(uint32_t));
    uint32_t word = 0;

    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static const char *read_text(GcovReader *reader)
{
    size_t size = gcov_word(reader) * reader->unit;
    const char *text = take(reader, size);

    return text && memchr(text, '\0', size) ? text : "";
}

/* The version has four characters, of which "B2" stands for 12. */
bool gcov_open(GcovReader *reader, const Buffer *file, uint32_t magic)
{
    *reader = (GcovReader){.at = buffer_text(file), .end = buffer_text(file) + file->size};
    bool known = gcov_word(reader) == magic;
    uint32_t version = gcov_word(reader);
    int release = ((int)(version >> 24) - 'A') * 10 + (int)(version >> 16 & 0xFF) - '0';

    reader->unit = release >= FIRST_GCC_WITH_BYTES ? 1 : 4;
    take(reader, release >= FIRST_GCC_WITH_BYTES ? 8 : 4);
    return known && release >= OLDEST_GCC;
}

/* Counters that are all zero have a negative length, and no body. */
bool gcov_next_record(GcovReader *reader, uint32_t *tag, GcovReader *body)
{
    *tag = gcov_word(reader);
    uint32_t length = gcov_word(reader);
    size_t size = length > INT32_MAX ? 0 : length * reader->unit;
    const char *start = take(reader, size);

    if (!*tag || !start)
        return false;
    *body = (GcovReader){.at = start, .end = start + size, .unit = reader->unit};
    return true;
}

static uint32_t read_block(GcovReader *body)
{
    uint32_t block = gcov_word(body);

    return block == EXIT_BLOCK ? ENTRY_BLOCK : block;
}

static bool read_arcs(Notes *notes, NotedFunction *function, GcovReader *body)
{
    for (uint32_t from = read_block(body); body->at < body->end; function->arc_count++) {
        Arc arc = {.from = from, .to = read_block(body)};

        arc.counted = !(gcov_word(body) & ARC_ON_TREE);
        if (arc.from >= function->blocks || arc.to >= function->blocks)
            return false;
        buffer_append(&notes->arcs, &arc, sizeof arc);
    }
    return true;
}

/* A line of 0 is followed by the name of the source that the next lines are in. */
static bool read_lines(Notes *notes, NotedFunction *function, GcovReader *body, const char *folder,
                       const LineNumbering *numbering)
{
    uint32_t block = read_block(body);
    void *source = NULL;

    while (body->at < body->end) {
        uint32_t line = gcov_word(body);

        if (line == 0) {
            const char *name = read_text(body);

            source = *name ? numbering->find_source(numbering->context, folder, name) : NULL;
        } else if (source && line <= LAST_LINE) {
            BlockLine found = {.block = block, .line = numbering->number(numbering->context, source, line)};

            buffer_append(&notes->lines, &found, sizeof found);
            function->line_count++;
        }
    }
    return block < function->blocks;
}

static NotedFunction *add_function(Notes *notes, uint32_t id)
{
    NotedFunction function = {
        .id = id, .first_arc = notes->arcs.size / sizeof(Arc), .first_line = notes->lines.size / sizeof(BlockLine)};

    buffer_append(&notes->functions, &function, sizeof function);
    return (NotedFunction *)(void *)(notes->functions.data + notes->functions.size) - 1;
}

bool notes_read(Notes *notes, const Buffer *file, const LineNumbering *numbering)
{
    GcovReader reader, body;
    bool ok = gcov_open(&reader, file, NOTES_MAGIC);
    const char *folder = read_text(&reader);
    NotedFunction *function = NULL;

    gcov_word(&reader);
    for (uint32_t tag; ok && gcov_next_record(&reader, &tag, &body);) {
        if (tag == GCOV_FUNCTION) {
            function = add_function(notes, gcov_word(&body));
        } else if (function && tag == TAG_BLOCKS && !function->blocks) {
            function->blocks = gcov_word(&body);
            ok = function->blocks <= MOST_BLOCKS;
        } else if (function && tag == TAG_ARCS) {
            ok = read_arcs(notes, function, &body);
        } else if (function && tag == TAG_LINES) {
            ok = read_lines(notes, function, &body, folder, numbering);
        }
    }
    if (!ok)
        notes_clear(notes);
    return ok;
}

const NotedFunction *notes_find(Notes *notes, uint32_t id)
{
    const NotedFunction *functions = (const void *)notes->functions.data;
    size_t count = notes->functions.size / sizeof *functions;

    for (size_t step = 0; step < count; step++) {
        size_t i = (notes->last_found + step) % count;

        if (functions[i].id == id) {
            notes->last_found = i;
            return &functions[i];
        }
    }
    return NULL;
}

/* What is known of a block while a function is being solved. */
typedef struct {
    long long surplus;  /* of the known arcs into it over those out of it */
    size_t unknown;     /* the number of its other arcs */
    size_t unknown_sum; /* of their places, which for a single arc is its place */
} Balance;

static void settle_arc(Balance *blocks, long long *runs, const Arc *arc, long long count)
{
    if (count > LARGEST_COUNT || count < -LARGEST_COUNT)
        count = 0;
    blocks[arc->from].surplus -= count;
    blocks[arc->to].surplus += count;
    runs[arc->to] += count;
}

static void *zeros(size_t count, size_t size)
{
    return memset(checked_realloc(NULL, (count + 1) * size), 0, (count + 1) * size);
}

/* As much flows out of a block as into it. So the tree of unknown arcs is solved from its leaves inward. */
long long *notes_solve(const Notes *notes, const NotedFunction *function, GcovReader counters)
{
    const Arc *arcs = function->arc_count ? (const Arc *)(const void *)notes->arcs.data + function->first_arc : NULL;
    long long *runs = zeros(function->blocks, sizeof *runs);
    Balance *blocks = zeros(function->blocks, sizeof *blocks);

    for (size_t i = 0; i < function->arc_count; i++) {
        if (arcs[i].counted) {
            uint64_t low = gcov_word(&counters), high = gcov_word(&counters);

            settle_arc(blocks, runs, &arcs[i], (long long)(high << 32 | low));
            continue;
        }
        blocks[arcs[i].from].unknown++;
        blocks[arcs[i].from].unknown_sum += i;
        blocks[arcs[i].to].unknown++;
        blocks[arcs[i].to].unknown_sum += i;
    }
    for (uint32_t start = 0; arcs && start < function->blocks; start++) {
        for (uint32_t leaf = start; blocks[leaf].unknown == 1;) {
            size_t place = blocks[leaf].unknown_sum;
            const Arc *arc = &arcs[place];

            settle_arc(blocks, runs, arc, arc->from == leaf ? blocks[leaf].surplus : -blocks[leaf].surplus);
            blocks[leaf].unknown = 0;
            leaf = arc->from == leaf ? arc->to : arc->from;
            blocks[leaf].unknown--;
            blocks[leaf].unknown_sum -= place;
        }
    }
    free(blocks);
    return runs;
}

void notes_clear(Notes *notes)
{
    buffer_clear(&notes->functions);
    buffer_clear(&notes->arcs);
    buffer_clear(&notes->lines);
    notes->last_found = 0;
}
