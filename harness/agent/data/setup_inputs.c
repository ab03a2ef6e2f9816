#include "harness/agent/os/platform.h"

#include "harness/agent/data/setup_inputs.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "harness/agent/os/files.h"

#define MAX_DEPTH 16
#define MAX_SCRIPT ((size_t)256 << 20)

typedef enum {
    READS_FILE,       /* the next word is its path */
    READS_SCRIPT,     /* the same, and the file is SQL */
    READS_AFTER_FROM, /* the word after the statement's FROM is its path, unless that is STDIN */
    READS_UNKNOWN,
} Reading;

static const struct {
    const char *word;
    Reading reading;
} readers[] = {
    {"\\i", READS_SCRIPT},           {"\\include", READS_SCRIPT},
    {"\\lo_import", READS_FILE},     {"lo_import", READS_FILE},
    {"pg_read_file", READS_FILE},    {"pg_read_binary_file", READS_FILE},
    {"\\copy", READS_AFTER_FROM},    {"copy", READS_AFTER_FROM},
    {"\\ir", READS_UNKNOWN},         {"\\include_relative", READS_UNKNOWN},
    {"\\!", READS_UNKNOWN},          {"`", READS_UNKNOWN},
    {"program", READS_UNKNOWN},      {"pg_ls_dir", READS_UNKNOWN},
    {"pg_stat_file", READS_UNKNOWN}, {"wrapper", READS_UNKNOWN},
    {"dblink", READS_UNKNOWN},       {"subscription", READS_UNKNOWN},
    {"plperlu", READS_UNKNOWN},      {"plpython3u", READS_UNKNOWN},
    {"pltclu", READS_UNKNOWN},
};

typedef struct {
    Sha256 hash;
    bool unknown;
    Words *files;
} Inputs;

static void scan_script(Inputs *inputs, const char *text, int depth);

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A word, a psql command or one other character. Comments and strings are read too, since dynamic SQL is in strings. */
static size_t token_length(const char *text)
{
    size_t length = 1;

    if (text[0] == '\\' && text[1] == '!')
        return 2;
    while ((text[0] == '\\' || is_word_character(text[0])) && is_word_character(text[length]))
        length++;
    return length;
}

static bool token_is(const char *text, const char *word)
{
    return token_length(text) == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

/* Empty unless the text starts with an absolute path to which nothing is appended. */
static Path literal_path(const char *text)
{
    text += strspn(text, " \t\r\n(");
    bool quoted = *text == '\'';
    size_t length = strcspn(text + quoted, quoted ? "'\\" : " \t\r\n;'\\:");
    const char *end = text + quoted + length;

    if (text[quoted] != '/' || (quoted ? *end != '\'' : *end && !strchr(" \t\r\n;", *end)))
        return (Path){""};
    end += quoted;
    end += strspn(end, " \t\r\n");
    return *end == '|' || *end == '\'' ? (Path){""} : path_format("%.*s", (int)length, text + quoted);
}

static void add_file(Inputs *inputs, const char *text, bool script, int depth)
{
    Path path = literal_path(text);
    struct stat status;
    Buffer content = {0};
    Digest digest;
    Fault fault;

    if (stat(path.text, &status) != 0 || !S_ISREG(status.st_mode) || !sha256_file(path.text, &digest, &fault) ||
        (script && (depth == MAX_DEPTH || (size_t)status.st_size > MAX_SCRIPT))) {
        inputs->unknown = true;
        return;
    }
    sha256_add_text(&inputs->hash, digest.hex);
    if (!words_contain(inputs->files, path.text))
        words_add(inputs->files, path.text);
    if (script && file_read(path.text, MAX_SCRIPT, &content))
        scan_script(inputs, buffer_text(&content), depth + 1);
    buffer_clear(&content);
}

/* `end` is what ends the statement: psql's \copy ends with its line. */
static void add_copy(Inputs *inputs, const char *text, char end, int depth)
{
    while (*text && *text != end && !token_is(text, "from"))
        text += token_length(text);
    if (!*text || *text == end)
        return;
    text += strlen("from");
    text += strspn(text, " \t\r\n");
    /* The request has the hashes of its own inputs. */
    if (!*text || !(token_is(text, "stdin") || text_starts_with(text, "'" PROTOCOL_INPUT)))
        add_file(inputs, text, false, depth);
}

static void scan_script(Inputs *inputs, const char *text, int depth)
{
    for (; *text; text += token_length(text)) {
        for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
            if (tolower((unsigned char)*text) != readers[i].word[0] || !token_is(text, readers[i].word))
                continue;
            if (readers[i].reading == READS_UNKNOWN)
                inputs->unknown = true;
            else if (readers[i].reading == READS_AFTER_FROM)
                add_copy(inputs, text, *text == '\\' ? '\n' : ';', depth);
            else
                add_file(inputs, text + token_length(text), readers[i].reading == READS_SCRIPT, depth);
        }
    }
}

Digest setup_inputs_digest(const DataRequest *request, Words *files)
{
    Inputs inputs = {.hash = sha256_start(), .files = files};

    scan_script(&inputs, request->setup ? request->setup : "", 0);
    /* A path among a driver's arguments is a script of the user's, or a file that the script reads. */
    for (size_t i = 0; i < request->loader.count; i++)
        inputs.unknown |= strchr(request->loader.items[i], '/') != NULL;
    if (inputs.unknown)
        sha256_add_text(&inputs.hash, request->experiment ? request->experiment : "");
    return sha256_finish(&inputs.hash);
}
