#include "harness/report/plot/flame.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/call_stacks.h"
#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/report/plot/markup.h"

#define WIDTH 1200
#define MARGIN 10
#define ROW 16
#define LETTER 6.7
#define THINNEST 0.5

/* Shares are of all samples. Index 0 is the profile's, and 1 the baseline's. */
typedef struct {
    const char *name;
    double total[2], own[2];
    GPtrArray *children;
} Frame;

static void add_stacks(Arena *arena, Frame *root, const Profile *profile, int side)
{
    EACH (Stack, stack, profile->stacks) {
        double share = stack->samples / profile->samples;
        Frame *frame = root;

        root->total[side] += share;
        for (char **name = stack->frames; *name; name++) {
            Frame *next = NULL;

            EACH (Frame, child, frame->children)
                next = strcmp(child->name, *name) == 0 ? child : next;
            if (!next) {
                g_ptr_array_add(frame->children, next = ARENA_NEW(arena, Frame, 1));
                *next = (Frame){*name, .children = arena_list(arena)};
            }
            frame = next;
            frame->total[side] += share;
        }
        frame->own[side] += share;
    }
}

typedef struct {
    GString *out;
    bool difference;
    int width, top, depth;
    double largest_change;
} Drawing;

static double pixels(const Drawing *drawing, double share)
{
    return share * (drawing->width - 2 * MARGIN);
}

static void measure(Drawing *drawing, const Frame *frame, int depth)
{
    if (pixels(drawing, frame->total[0]) < THINNEST)
        return;
    drawing->depth = MAX(drawing->depth, depth);
    drawing->largest_change = fmax(drawing->largest_change, fabs(frame->own[0] - frame->own[1]));
    EACH (Frame, child, frame->children)
        measure(drawing, child, depth + 1);
}

/* Orange and blue stay apart for colour-blind readers. */
static guint colour_of(const Drawing *drawing, const Frame *frame)
{
    double change = frame->own[0] - frame->own[1], strength = sqrt(fabs(change) / drawing->largest_change);
    guint far = change > 0 ? 0xF07820 : 0x3C9BE0, colour = 0, hash = g_str_hash(frame->name);

    if (!drawing->difference)
        return 0xF0A050 + (hash % 60 << 8) + hash / 60 % 40;
    for (int shift = 0; shift <= 16; shift += 8)
        colour |= (guint)(0xEE + strength * ((double)(far >> shift & 0xFF) - 0xEE)) << shift;
    return colour;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Frame *const *)a)->name, (*(Frame *const *)b)->name);
}

static void append_text(GString *out, const char *text, glong letters)
{
    g_autofree char *safe = text_printable(text);
    bool cut = g_utf8_strlen(safe, -1) > letters;

    if (cut)
        *g_utf8_offset_to_pointer(safe, letters - 2) = '\0';
    markup_append(out, safe);
    g_string_append(out, cut ? ".." : "");
}

static void draw(const Drawing *drawing, const Frame *frame, double x, int depth)
{
    double width = pixels(drawing, frame->total[0]);
    int y = drawing->top + (drawing->depth - depth) * ROW;
    glong letters = (glong)((width - 4) / LETTER);
    GString *out = drawing->out;

    if (width < THINNEST)
        return;
    g_string_append(out, "<g><title>");
    append_text(out, frame->name, G_MAXINT);
    g_string_append_printf(out, ": %.2f%%", 100 * frame->total[0]);
    if (drawing->difference)
        g_string_append_printf(out, ", was %.2f%%", 100 * frame->total[1]);
    g_string_append_printf(out, "</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>", x, y,
                           width - THINNEST / 2, ROW - 1, colour_of(drawing, frame));
    if (letters >= 4) {
        g_string_append_printf(out, "<text x=\"%.1f\" y=\"%d\">", x + 2, y + ROW - 5);
        append_text(out, frame->name, letters);
        g_string_append(out, "</text>");
    }
    g_string_append(out, "</g>\n");
    g_ptr_array_sort(frame->children, by_name);
    EACH (Frame, child, frame->children) {
        draw(drawing, child, x, depth + 1);
        x += pixels(drawing, child->total[0]);
    }
}

static void add_lines(Arena *arena, Drawing *drawing, const char *text, int size)
{
    const GPtrArray *lines = markup_wrap(arena, text, size, drawing->width - 2 * MARGIN);

    EACH (char, line, lines) {
        g_string_append_printf(drawing->out, "<text x=\"%d\" y=\"%d\" font-size=\"%d\">", MARGIN, drawing->top + size,
                               size);
        markup_append(drawing->out, line);
        g_string_append(drawing->out, "</text>\n");
        drawing->top += size + 5;
    }
}

static const char *describe(Arena *arena, const Profile *profile)
{
    if (profile->instructions > 0)
        return arena_printf(arena,
                            "%.0f instructions. A function's callees have the same shares under each of its callers.",
                            profile->instructions);
    return arena_printf(arena, "%.0f samples%s.", profile->samples,
                        profile->without_kernel ? ", without the kernel" : "");
}

char *flame_draw(const void *subject, int width, bool file)
{
    static const char key[] =
        " Orange: the function's own share grew. Blue: it shrank. Code that only the baseline ran is not drawn.";
    const Flame *flame = subject;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) body = g_string_new(NULL);
    Frame root = {"all", .children = arena_list(arena)};
    Drawing drawing = {
        .out = body, .difference = flame->baseline != NULL, .width = width, .top = MARGIN, .largest_change = 0.01};

    add_stacks(arena, &root, flame->profile, 0);
    if (flame->baseline)
        add_stacks(arena, &root, flame->baseline, 1);
    measure(&drawing, &root, 0);
    add_lines(arena, &drawing, flame->title, 14);
    add_lines(arena, &drawing, arena_printf(arena, "%s%s", describe(arena, flame->profile), flame->baseline ? key : ""),
              11);
    g_string_append(body, "<g font-family=\"monospace\" font-size=\"11\" fill=\"#111\">\n");
    draw(&drawing, &root, MARGIN, 0);
    g_string_append(body, "</g>\n");
    return markup_svg(body->str, flame->title, width, drawing.top + (drawing.depth + 1) * ROW + MARGIN, file);
}

char *flame_svg(const char *title, const Profile *profile, const Profile *baseline)
{
    return flame_draw(&(Flame){title, profile, baseline}, WIDTH, true);
}

const char *flame_title(const Analysis *analysis, const Profile *profile, const Profile *baseline)
{
    return arena_printf(analysis->arena, "%s in %s%s%s", profile->variant->name,
                        analysis_place(analysis, profile->cell, true), baseline ? ", against " : "",
                        baseline ? baseline->variant->name : "");
}

static bool write_file(const char *stem, const char *suffix, const char *text, int *count, GError **error)
{
    g_autofree char *path = g_strconcat(stem, suffix, NULL);

    ++*count;
    return files_write(path, text, strlen(text), 0666, error);
}

static const char *file_name(Arena *arena, const Profile *profile)
{
    const Cell *cell = profile->cell;
    char *name = arena_printf(arena, "%s_%s_%d_%s", cell->host, cell->workload, cell->clients, profile->variant->name);

    return g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._+-=", '_');
}

/* `base` may be NULL, or the profile itself. */
static bool write_profile(const Analysis *analysis, const Profile *profile, const Profile *base, const char *folder,
                          int *count, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const char *stem = arena_printf(arena, "%s/%s%s", folder, file_name(arena, profile),
                                    profile->instructions > 0 ? ".instructions" : "");

    if (!profile->folded)
        return true;
    if (!write_file(stem, ".folded", profile->folded, count, error) ||
        !write_file(stem, ".svg", arena_take(arena, flame_svg(flame_title(analysis, profile, NULL), profile, NULL)),
                    count, error))
        return false;
    return !base || base == profile ||
           write_file(stem, ".diff.svg",
                      arena_take(arena, flame_svg(flame_title(analysis, profile, base), profile, base)), count, error);
}

bool flame_write_all(const Analysis *analysis, const Cell *cell, const char *folder, int *count, GError **error)
{
    EACH (Profile, profile, analysis->profiles) {
        const Variant *baseline = experiment_baseline(analysis->experiment, profile->variant);
        const Profile *base = profile_find(analysis->profiles, profile->cell, baseline->index);

        if ((!cell || profile->cell == cell) && !write_profile(analysis, profile, base, folder, count, error))
            return false;
    }
    return true;
}

/* KCachegrind offers the files whose names start so. */
bool flame_write_counts(const Analysis *analysis, const Trial *const *trials, const char *folder, int *count,
                        GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const char *start = arena_printf(arena, "%s/callgrind.out.", folder);
    const Profile *base = call_stacks_profile(arena, analysis->experiment, trials[0]);
    const Profile *other = call_stacks_profile(arena, analysis->experiment, trials[1]);

    return write_file(start, file_name(arena, base), trials[0]->call_graph, count, error) &&
           write_file(start, file_name(arena, other), trials[1]->call_graph, count, error) &&
           write_profile(analysis, base, NULL, folder, count, error) &&
           write_profile(analysis, other, base->folded ? base : NULL, folder, count, error);
}
