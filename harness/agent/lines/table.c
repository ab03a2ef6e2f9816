#include "harness/agent/lines/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/lines/notes.h"

#define COUNTS_MAGIC 0x67636461U
#define TAG_COUNTERS 0x01A10000U
#define TAG_OBJECT 0x7F000000U /* as in reach/counting.c.in */

#define BUCKETS 4096
#define LARGEST_NOTES ((size_t)64 << 20)
#define LARGEST_RUNS (1LL << 40)

/* Some times what PostgreSQL has. Beyond that, a build's lines are left out. */
#define MOST_SOURCE_LINES ((size_t)16 << 20)

typedef struct {
    long long candidate, family, runs;
    double share;
} Best;

typedef struct {
    long long runs;           /* in the present candidate */
    unsigned long long visit; /* to the function in which it was last seen, */
    long long visit_runs;     /* and what that has added */
    Best *best;               /* the largest share first; NULL until it has run */
    bool wanted;
} Line;

/* A source or an object, by its path in the tree. */
typedef struct File {
    const char *path;
    struct File *next, *next_in_bucket;
    Buffer numbers; /* of a source: for each line a uint32_t, which is 0 if it has no code */
    bool wanted;    /* of a source */
    Notes notes;    /* of an object */
} File;

struct LineTable {
    Path folder, mark;
    const SurveyRequest *request;
    size_t per_line;
    Pool pool;
    File *files, *buckets[BUCKETS];
    size_t source_lines;
    Buffer lines;   /* Line; the first stands for all that are left out */
    Buffer touched; /* uint32_t: the lines that the present candidate has run */
    unsigned long long visits;
    Path last_name;    /* that the compiler gave a source, with its folder, */
    File *last_source; /* and that source */
};

LineTable *line_table_new(const char *notes_folder, const char *mark, const SurveyRequest *request)
{
    LineTable *table = memset(checked_realloc(NULL, sizeof *table), 0, sizeof *table);

    table->folder = path_format("%s", notes_folder);
    table->mark = path_format("%s", mark);
    table->request = request;
    table->per_line =
        request->per_line > 0 && request->per_line <= PROTOCOL_MOST_PER_LINE ? (size_t)request->per_line : 1;
    buffer_append(&table->lines, &(Line){0}, sizeof(Line));
    return table;
}

static Line *line_at(const LineTable *table, uint32_t number)
{
    return (Line *)(void *)table->lines.data + number;
}

/* Sets `is_new` if the file was not known. */
static File *find_file(LineTable *table, const char *path, bool *is_new)
{
    size_t hash = 0;

    for (const char *at = path; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    File **bucket = &table->buckets[hash % BUCKETS], *file = *bucket;

    while (file && strcmp(file->path, path) != 0)
        file = file->next_in_bucket;
    *is_new = !file;
    if (file)
        return file;
    file = pool_new(&table->pool, sizeof *file);
    *file = (File){.path = pool_text(&table->pool, path), .next = table->files, .next_in_bucket = *bucket};
    table->files = *bucket = file;
    return file;
}

/* The path within the tree, without "." and "..". Empty for one outside it, as a system's header is. */
static Path path_in_tree(const LineTable *table, const char *whole)
{
    const char *at = strstr(whole, table->mark.text);
    Path path = {""};
    size_t size = 0;

    if (!at || strlen(at) >= sizeof path.text || strchr(at, '\n'))
        return path;
    for (at += strlen(table->mark.text); *at; at += *at == '/') {
        size_t length = strcspn(at, "/");

        if (length == 2 && strncmp(at, "..", 2) == 0) {
            while (size > 0 && path.text[--size] != '/')
                continue;
        } else if (length > 1 || (length == 1 && *at != '.')) {
            size += (size_t)sprintf(path.text + size, "%s%.*s", size ? "/" : "", (int)length, at);
        }
        at += length;
    }
    path.text[size] = '\0';
    return path;
}

static bool is_wanted(const LineTable *table, const char *path)
{
    Texts files = table->request->files;

    for (size_t i = 0; i < files.count; i++) {
        if (strcmp(files.items[i], path) == 0)
            return true;
    }
    return !files.count;
}

/* Each block names its source again, so the last answer is kept. */
static void *find_source(void *context, const char *folder, const char *name)
{
    LineTable *table = context;
    size_t length = *name == '/' ? 0 : strlen(folder);
    const char *last = table->last_name.text;
    bool is_new;

    if (strncmp(last, folder, length) == 0 && last[length] == '/' && strcmp(last + length + 1, name) == 0)
        return table->last_source;
    table->last_name = path_format("%.*s/%s", (int)length, folder, name);
    Path path = path_in_tree(table, table->last_name.text);

    table->last_source = path.text[0] ? find_file(table, path.text, &is_new) : NULL;
    if (table->last_source)
        table->last_source->wanted = is_wanted(table, path.text);
    return table->last_source;
}

static uint32_t number_line(void *context, void *found, uint32_t line)
{
    LineTable *table = context;
    File *source = found;

    for (; source->numbers.size / sizeof(uint32_t) <= line; table->source_lines++) {
        if (table->source_lines >= MOST_SOURCE_LINES)
            return 0;
        buffer_append(&source->numbers, &(uint32_t){0}, sizeof(uint32_t));
    }
    uint32_t *number = (uint32_t *)(void *)source->numbers.data + line;

    if (!*number) {
        *number = (uint32_t)(table->lines.size / sizeof(Line));
        buffer_append(&table->lines, &(Line){.wanted = source->wanted}, sizeof(Line));
    }
    return *number;
}

/* The object whose notes have this path in the tree. One that has none has no functions. */
static Notes *notes_at(LineTable *table, const char *path)
{
    bool is_new;
    File *object = find_file(table, path, &is_new);
    Buffer bytes = {0};

    if (is_new && file_read(JOIN(table->folder.text, path), LARGEST_NOTES, &bytes))
        notes_read(&object->notes, &bytes,
                   &(LineNumbering){.find_source = find_source, .number = number_line, .context = table});
    buffer_clear(&bytes);
    return &object->notes;
}

static Notes *notes_for_counts(LineTable *table, const char *whole)
{
    Path path = path_in_tree(table, whole);

    if (!text_ends_with(path.text, ".gcda"))
        return NULL;
    memcpy(path.text + strlen(path.text) - strlen("da"), "no", strlen("no"));
    return notes_at(table, path.text);
}

/* A line has run as often as its busiest block. The copies of a header's function add up. */
static void add_function(LineTable *table, const Notes *notes, const NotedFunction *function, GcovReader counters)
{
    long long *runs = notes_solve(notes, function, counters);

    table->visits++;
    for (size_t i = 0; i < function->line_count; i++) {
        const BlockLine *place = (const BlockLine *)(const void *)notes->lines.data + function->first_line + i;
        Line *line = line_at(table, place->line);
        long long more = runs[place->block] - (line->visit == table->visits ? line->visit_runs : 0);

        if (more <= 0 || more > LARGEST_RUNS - line->runs)
            continue;
        if (!line->runs)
            buffer_append(&table->touched, &place->line, sizeof place->line);
        line->runs += more;
        line->visit = table->visits;
        line->visit_runs = runs[place->block];
    }
    free(runs);
}

void line_table_add_counts(LineTable *table, const char *path, const Buffer *file)
{
    Notes *notes = notes_for_counts(table, path);
    const NotedFunction *function = NULL;
    GcovReader reader, body;

    if (!gcov_open(&reader, file, COUNTS_MAGIC))
        return;
    for (uint32_t tag; gcov_next_record(&reader, &tag, &body);) {
        if (tag == TAG_OBJECT) {
            notes = notes_for_counts(table, path_format("%.*s", (int)(body.end - body.at), body.at).text);
            function = NULL;
        } else if (tag == GCOV_FUNCTION) {
            function = notes ? notes_find(notes, gcov_word(&body)) : NULL;
        } else if (tag == TAG_COUNTERS && function && body.at < body.end) {
            add_function(table, notes, function, body);
        }
    }
}

/* It takes the place of its family's entry, or else of the last one, if it is better than that. */
static void offer(LineTable *table, Line *line, Best offered)
{
    size_t place = 0;

    if (!line->best)
        line->best = pool_new(&table->pool, table->per_line * sizeof(Best));
    while (place + 1 < table->per_line && line->best[place].runs && line->best[place].family != offered.family)
        place++;
    if (line->best[place].share >= offered.share)
        return;
    for (; place > 0 && line->best[place - 1].share < offered.share; place--)
        line->best[place] = line->best[place - 1];
    line->best[place] = offered;
}

long long line_table_end_candidate(LineTable *table, long long number, long long family)
{
    const uint32_t *touched = (const void *)table->touched.data;
    size_t count = table->touched.size / sizeof *touched;
    double total = 0;

    for (size_t i = 0; i < count; i++)
        total += (double)line_at(table, touched[i])->runs;
    for (size_t i = 0; i < count; i++) {
        Line *line = line_at(table, touched[i]);

        if (number >= 0 && line->wanted)
            offer(
                table, line,
                (Best){.candidate = number, .family = family, .runs = line->runs, .share = (double)line->runs / total});
        line->runs = 0;
    }
    table->touched.size = 0;
    return total < LARGEST_RUNS ? (long long)total : LARGEST_RUNS;
}

static bool read_all_notes(const Entry *entry, void *table, Fault *fault)
{
    (void)fault;
    if (text_ends_with(entry->name, ".gcno"))
        notes_at(table, entry->name);
    return true;
}

static void append_line(const LineTable *table, size_t number, const Line *line, const Line *above, Buffer *out)
{
    char text[64];
    bool same = above && above->best && line->best;

    for (size_t i = 0; same && i < table->per_line; i++)
        same = line->best[i].candidate == above->best[i].candidate && line->best[i].runs == above->best[i].runs;
    buffer_append(out, text, (size_t)sprintf(text, " %zu%s", number, same ? "=" : ""));
    for (size_t i = 0; !same && line->best && i < table->per_line && line->best[i].runs; i++)
        buffer_append(out, text, (size_t)sprintf(text, " %lld:%lld", line->best[i].candidate, line->best[i].runs));
    buffer_append(out, "\n", 1);
}

static void append_source(const LineTable *table, const File *source, Buffer *out)
{
    const uint32_t *numbers = (const void *)source->numbers.data;
    const Line *above = NULL;

    for (size_t i = 0; i < source->numbers.size / sizeof *numbers; i++) {
        const Line *line = line_at(table, numbers[i]);

        if (!line->wanted || (!line->best && !table->request->with_code))
            continue;
        if (!above) {
            buffer_append(out, source->path, strlen(source->path));
            buffer_append(out, "\n", 1);
        }
        append_line(table, i, line, above, out);
        above = line;
    }
}

void line_table_write(LineTable *table, Buffer *out)
{
    if (table->request->with_code)
        folder_walk(table->folder.text, read_all_notes, table, &(Fault){0});
    for (const File *file = table->files; file; file = file->next)
        append_source(table, file, out);
}

void line_table_free(LineTable *table)
{
    for (File *file = table->files; file; file = file->next) {
        buffer_clear(&file->numbers);
        notes_clear(&file->notes);
    }
    buffer_clear(&table->lines);
    buffer_clear(&table->touched);
    pool_clear(&table->pool);
    free(table);
}
