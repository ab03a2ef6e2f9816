/* A mail that is not encoded is passed on as it is, so that line numbers are the file's. */
#include "harness/source/mail/mail.h"

#include <gmime/gmime.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/series.h"

/* GMime builds all of a mail's parts and headers before any could be counted. */
#define MAX_MIME_LINES 20000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeMessage, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeParser, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeStream, g_object_unref)

typedef struct {
    Unpacker *unpacker;
    const char *name;
    Mail *mail;
    int lines_before;
} Reader;

static bool starts(const char *line, const char *end, const char *prefix)
{
    return (size_t)(end - line) >= strlen(prefix) && g_ascii_strncasecmp(line, prefix, strlen(prefix)) == 0;
}

static const char *next_line(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));

    return newline ? newline + 1 : end;
}

/* "From sender date", and then a header. */
static bool is_separator(const char *line, const char *end)
{
    if (end - line < 5 || memcmp(line, "From ", 5) != 0)
        return false;

    const char *next = next_line(line, end), *at = next, *colon = memchr(line, ':', (size_t)(next - line));

    while (at < end && (g_ascii_isalnum(*at) || *at == '-'))
        at++;
    return at > next && at < end && *at == ':' && (colon ? g_ascii_isdigit(colon[-1]) : next - line < 80);
}

/* Whether a line of the header starts so. */
static bool has_header(const char *line, const char *end, const char *prefix)
{
    for (; line < end && *line != '\n' && *line != '\r'; line = next_line(line, end)) {
        if (starts(line, end, prefix))
            return true;
    }
    return false;
}

static const char *skip_empty_lines(const char *line, const char *end, int *count)
{
    for (; line < end && (*line == '\n' || *line == '\r'); line = next_line(line, end))
        ++*count;
    return line;
}

bool mail_recognize(GBytes *content)
{
    gsize size;
    const char *data = g_bytes_get_data(content, &size);

    return size && (is_separator(skip_empty_lines(data, data + size, &(int){0}), data + size) ||
                    (!starts(data, data + size, "diff ") && !starts(data, data + size, "--- ") &&
                     (has_header(data, data + size, "Content-Type:") ||
                      has_header(data, data + size, "Content-Transfer-Encoding:"))));
}

/* Whether a line starts as a diff's does. A diff that a reply quotes does not count, since its lines have a prefix. */
static bool has_diff(GBytes *content)
{
    gsize size;
    const char *data = g_bytes_get_data(content, &size);

    for (const char *line = data; size && line < data + size; line = next_line(line, data + size)) {
        for (const char *const *mark = (const char *const[]){"diff --git ", "@@ -", "@@@ -", "***************", NULL};
             *mark; mark++) {
            if (*line == **mark && starts(line, data + size, *mark))
                return true;
        }
    }
    return false;
}

/* RFC 3676: a space at the start was added, and one at the end joins the next line. */
static GBytes *unflow(GBytes *content, bool delete_space)
{
    gsize size;
    const char *data = g_bytes_get_data(content, &size);
    GString *text = g_string_sized_new(size);

    for (const char *line = data, *next; size && line < data + size; line = next) {
        const char *end = next = next_line(line, data + size);

        line += *line == ' ';
        end -= end > line && end[-1] == '\n';
        end -= end > line && end[-1] == '\r';

        bool joins = end - line > 1 && end[-1] == ' ' && !(end - line == 3 && starts(line, end, "-- "));

        g_string_append_len(text, line, end - line - (joins && delete_space));
        g_string_append_len(text, "\n", !joins);
    }
    g_bytes_unref(content);
    return g_string_free_to_bytes(text);
}

static bool has_parameter(GMimeObject *part, const char *name, const char *value)
{
    const char *found = g_mime_object_get_content_type_parameter(part, name);

    return found && g_ascii_strcasecmp(found, value) == 0;
}

/* The bytes as they were sent: a patch must match the file's, whatever character set the mail names. */
static GBytes *decode_part(Reader *reader, GMimeObject *part)
{
    GMimeDataWrapper *wrapper = g_mime_part_get_content(GMIME_PART(part));
    GByteArray *data = g_byte_array_new();
    g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_byte_array(data);

    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream), FALSE);
    if (wrapper)
        g_mime_data_wrapper_write_to_stream(wrapper, stream);

    GBytes *content = g_byte_array_free_to_bytes(data);

    if (has_parameter(part, "format", "flowed"))
        content = unflow(content, has_parameter(part, "delsp", "yes"));
    return arena_own(reader->unpacker->arena, content, (GDestroyNotify)g_bytes_unref);
}

static void read_part(GMimeObject *parent, GMimeObject *part, void *context)
{
    Reader *reader = context;
    GMimeMessage *inner =
        GMIME_IS_MESSAGE_PART(part) ? g_mime_message_part_get_message(GMIME_MESSAGE_PART(part)) : NULL;

    (void)parent;
    if (inner && g_mime_message_get_mime_part(inner))
        g_mime_message_foreach(inner, read_part, reader);
    if (!GMIME_IS_PART(part) || g_mime_content_type_is_type(g_mime_object_get_content_type(part), "text", "html"))
        return;

    Arena *arena = reader->unpacker->arena;
    const char *name = g_mime_part_get_filename(GMIME_PART(part));
    Member *member = ARENA_NEW(arena, Member, 1);

    *member = (Member){name ? arena_take(arena, g_strndup(name, MAX_PATH_LENGTH))
                            : arena_printf(arena, "mail %d", reader->mail->index),
                       decode_part(reader, part), .mail = reader->mail->index, .is_body = !name};
    if (name && series_is_test_output(name))
        g_ptr_array_add(reader->mail->passed_over, (void *)member->name);
    else if (name && series_is_patch(name))
        g_ptr_array_add(reader->mail->attached, member);
    else if (name && member_is_archive(member->content) &&
             g_regex_match_simple("\\.(t?[gx]z|bz2|zst|tar|zip)$", name, G_REGEX_RAW, 0))
        g_ptr_array_add(reader->mail->others, member);
    else if (has_diff(member->content))
        g_ptr_array_add(name ? reader->mail->others : reader->mail->texts, member);
}

static int capture_number(const char *pattern, const char *text, int fallback)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits = g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

    return digits ? (int)strtol(digits, NULL, 10) : fallback;
}

/* A list may put a tag of its own first, as in "[HACKERS] [PATCH 1/2]". */
#define TAG "^(?:\\[[^]]*\\] *)*\\[[^]]*"

static void read_header(Arena *arena, Mail *mail, GMimeMessage *message)
{
    const char *subject = message ? g_mime_message_get_subject(message) : NULL;
    GDateTime *date = message ? g_mime_message_get_date(message) : NULL;

    mail->title = mail->subject = arena_take(arena, g_strndup(or_empty(subject), 500));
    while (*mail->title == '[' && strchr(mail->title, ']'))
        mail->title = strchr(mail->title, ']') + 1 + strspn(strchr(mail->title, ']') + 1, " ");
    mail->version = capture_number(TAG "v(\\d{1,8})\\b", mail->subject, 1);
    mail->number = capture_number(TAG "\\b(\\d{1,6})/\\d+\\]", mail->subject, 0);
    mail->total = capture_number(TAG "\\d/(\\d{1,6})\\]", mail->subject, 0);
    mail->reply =
        g_regex_match_simple("^(re|aw|sv) ?:", mail->title, G_REGEX_RAW | G_REGEX_CASELESS, 0) && !mail->from_git;
    mail->reply |= g_ascii_strncasecmp(mail->subject, "Re:", 3) == 0;
    mail->date = date ? g_date_time_to_unix(date) : 0;
}

/* Counts the lines that could be headers, or start a part and its headers. */
static int count_mime_lines(const char *line, const char *end)
{
    int count = 0;

    for (bool in_header = true; line < end; line = next_line(line, end)) {
        in_header = (in_header && *line != '\n' && *line != '\r') || starts(line, end, "--");
        count += in_header;
    }
    return count;
}

static bool is_encoded(GMimeObject *body)
{
    const char *encoding = g_mime_object_get_header(body, "Content-Transfer-Encoding");
    GMimeContentType *type = g_mime_object_get_content_type(body);

    return g_mime_content_type_is_type(type, "multipart", "*") || g_mime_content_type_is_type(type, "message", "*") ||
           has_parameter(body, "format", "flowed") ||
           (encoding && g_mime_content_encoding_from_string(encoding) > GMIME_CONTENT_ENCODING_BINARY);
}

static GMimeMessage *parse_message(const char *start, const char *end)
{
    g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_buffer(start, (size_t)(end - start));
    g_autoptr(GMimeParser) parser = g_mime_parser_new_with_stream(stream);

    return g_mime_parser_construct_message(parser, NULL);
}

/* git format-patch puts this fixed date in each commit's "From" line. */
static bool is_from_git(const char *line, const char *end)
{
    return g_strstr_len(line, MIN(next_line(line, end) - line, 200), " Mon Sep 17 00:00:00 2001") != NULL;
}

/* Whether the header announces parts that the mail does not have. Some archives remove them, and keep the text. */
static bool has_lost_parts(const char *line, const char *end, GMimeObject *part)
{
    const char *boundary = GMIME_IS_MULTIPART(part) ? g_mime_object_get_content_type_parameter(part, "boundary") : NULL;
    g_autofree char *first = boundary ? g_strconcat("--", boundary, NULL) : NULL;

    while (first && line < end && !starts(line, end, first) && !is_separator(line, end))
        line = next_line(line, end);
    return first && !starts(line, end, first);
}

/*
 * What git format-patch writes looks like a mail, and is often inside one. So a mail with parts goes on at least to its
 * last boundary, and an encoded text past git's separators. NULL if that boundary is missing.
 */
static const char *find_end(const char *start, const char *line, const char *end, GMimeObject *part)
{
    const char *boundary = part ? g_mime_object_get_content_type_parameter(part, "boundary") : NULL;
    g_autofree char *last = boundary && GMIME_IS_MULTIPART(part) ? g_strconcat("--", boundary, "--", NULL) : NULL;
    bool holds_git = !last && part && is_encoded(part) && !is_from_git(start, end);

    while (last && line < end && !starts(line, end, last))
        line = next_line(line, end);
    if (last && line == end)
        return NULL;
    while (line < end && (line == start || !is_separator(line, end) || (holds_git && is_from_git(line, end))))
        line = next_line(line, end);
    return line;
}

static bool read_parts(Reader *reader, const char *start, const char *end, bool multipart, GError **error)
{
    Mail *mail = reader->mail;

    if (multipart && count_mime_lines(start, end) > MAX_MIME_LINES)
        return error_at(error, reader->name, "mail %d has too many parts or headers", mail->index);
    if (!member_count(reader->unpacker, reader->name, 0, (gsize)(end - start), error))
        return false;

    g_autoptr(GMimeMessage) message = parse_message(start, end);

    if (!message || !g_mime_message_get_mime_part(message))
        return error_at(error, reader->name, "mail %d cannot be read", mail->index);
    g_mime_message_foreach(message, read_part, reader);
    return member_count(reader->unpacker, reader->name, list_length(mail->attached) + list_length(mail->texts), 0,
                        error);
}

/* Reads one mail, and returns where the next one starts. */
static const char *read_mail(Reader *reader, const char *start, const char *end, GError **error)
{
    Arena *arena = reader->unpacker->arena;
    Mail *mail = reader->mail;
    const char *headers = is_separator(start, end) ? next_line(start, end) : start, *body = headers;

    while (body < end && *body != '\n' && *body != '\r' && !starts(body, end, "--") && !starts(body, end, "From "))
        body = next_line(body, end);
    if (count_mime_lines(headers, body) > MAX_MIME_LINES) {
        error_at(error, reader->name, "mail %d has too many parts or headers", mail->index);
        return NULL;
    }
    g_autoptr(GMimeMessage) message = parse_message(headers, body);
    GMimeObject *part = message ? g_mime_message_get_mime_part(message) : NULL;

    mail->from_git = is_from_git(start, end);
    read_header(arena, mail, message);
    part = part && has_lost_parts(body, end, part) ? NULL : part;
    end = find_end(start, body, end, part);
    if (!end) {
        error_at(error, reader->name, "mail %d is cut off", mail->index);
        return NULL;
    }
    if (part && is_encoded(part))
        return read_parts(reader, headers, end, GMIME_IS_MULTIPART(part) || GMIME_IS_MESSAGE_PART(part), error) ? end
                                                                                                                : NULL;

    GBytes *raw = arena_own(arena, g_bytes_new_static(start, (gsize)(end - start)), (GDestroyNotify)g_bytes_unref);
    Member whole = {.content = raw, .mail = mail->index, .lines_before = reader->lines_before};

    if (has_diff(raw))
        g_ptr_array_add(mail->texts, ARENA_COPY(arena, whole));
    return end;
}

static void *start_gmime(void *unused)
{
    g_mime_init();
    return unused;
}

GPtrArray *mail_read(Unpacker *unpacker, const char *name, GBytes *content, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    Arena *arena = unpacker->arena;
    GPtrArray *mails = arena_list(arena);
    const char *line = g_bytes_get_data(content, NULL), *end = line + g_bytes_get_size(content);
    int number = 0;

    g_once(&once, start_gmime, NULL);
    line = skip_empty_lines(line, end, &number);
    for (int index = 1; line < end; index++) {
        Mail *mail = ARENA_NEW(arena, Mail, 1);
        Reader reader = {.unpacker = unpacker, .name = name, .mail = mail, .lines_before = number};

        *mail = (Mail){index, .others = arena_list(arena), .texts = arena_list(arena), .attached = arena_list(arena),
                       .passed_over = arena_list(arena)};

        if (!member_count(unpacker, name, 1, 0, error))
            return NULL;
        const char *next = read_mail(&reader, line, end, error);

        if (!next)
            return NULL;
        for (; line < next; line = next_line(line, end))
            number++;
        g_ptr_array_add(mails, mail);
    }
    return mails;
}
