/* Lays out a plot from the top down: title, legend, frame and note. The height follows from these. */
#include "harness/report/plot/canvas.h"

#include <math.h>

#define EDGE 8.0
#define TITLE_FONT 14.0
#define KEY 20.0
#define TILE 30.0
#define FAINT " fill-opacity=\"0.75\""
#define MIDDLE " text-anchor=\"middle\""

void canvas_text(const Canvas *canvas, double x, double y, const char *attributes, const char *text)
{
    g_string_append_printf(canvas->out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
    markup_append(canvas->out, text);
    g_string_append(canvas->out, "</text>\n");
}

static void add_lines(Canvas *canvas, const char *text, double size, const char *attributes)
{
    const GPtrArray *lines = markup_wrap(canvas->arena, text, size, canvas->width - 2 * EDGE);

    EACH (char, line, lines) {
        canvas->bottom += size + 4;
        canvas_text(canvas, EDGE, canvas->bottom - 4, attributes, line);
    }
}

static void add_legend(Canvas *canvas)
{
    double x = INFINITY;

    EACH (PlotSeries, series, canvas->plot->series) {
        if (!series->name)
            continue;
        const char *name = markup_fit(canvas->arena, series->name, FONT, canvas->width - 2 * EDGE - KEY);
        double width = KEY + markup_width(name, FONT);

        if (x + width > canvas->width - EDGE) {
            x = EDGE;
            canvas->bottom += LINE;
        }
        marks_key(canvas, series, x + 7, canvas->bottom - 8);
        canvas_text(canvas, x + KEY, canvas->bottom - 4, "", name);
        x += width + 12;
    }
}

static void draw_rule(const Canvas *canvas, bool upright, double at, const char *attributes)
{
    const FittedAxis *along = upright ? &canvas->y : &canvas->x;

    g_string_append_printf(canvas->out, "<path stroke=\"currentColor\" %s d=\"M%.1f %.1f%c%.1f\"/>\n", attributes,
                           upright ? at : along->start, upright ? along->start : at, upright ? 'V' : 'H', along->end);
}

static int count_bars(const Plot *plot)
{
    int count = 0;

    EACH (PlotSeries, series, plot->series)
        count += series->kind == SERIES_BARS;
    return count;
}

static void place_frame(Canvas *canvas)
{
    const Plot *plot = canvas->plot;
    int bars = count_bars(plot);
    double top = canvas->bottom + EDGE, labels = 0;

    canvas->x =
        axis_fit(canvas->arena, plot, &plot->x, (int)(canvas->width / (plot->x.scale == SCALE_DATE ? 110 : 60)));
    canvas->y = axis_fit(canvas->arena, plot, &plot->y, 7);
    EACH (Tick, tick, canvas->y.ticks) {
        tick->text = markup_fit(canvas->arena, tick->text, FONT, bars ? canvas->width - 4 * EDGE : canvas->width / 3);
        labels = bars ? 0 : fmax(labels, markup_width(tick->text, FONT));
    }
    canvas->x.start = EDGE + labels + 6;
    canvas->x.end = canvas->width - EDGE;
    if (plot->y.scale == SCALE_NAMES) {
        canvas->bottom = top + (canvas->y.last - canvas->y.first) * (bars ? LINE + bars * BAR + 4 : TILE);
        canvas->y.start = top;
        canvas->y.end = canvas->bottom;
    } else {
        canvas->bottom = top + (canvas->width > 500 ? 250 : 180);
        canvas->y.start = canvas->bottom;
        canvas->y.end = top;
    }
}

static void draw_y_axis(const Canvas *canvas)
{
    const Plot *plot = canvas->plot;
    const FittedAxis *y = &canvas->y;

    if (plot->margin > 0)
        g_string_append_printf(canvas->out, "<path fill-opacity=\"0.08\" d=\"M%.1f %.1fH%.1fV%.1fH%.1fZ\"/>\n",
                               canvas->x.start, axis_pixel(y, plot->margin), canvas->x.end,
                               axis_pixel(y, -plot->margin), canvas->x.start);
    EACH (Tick, tick, y->ticks) {
        double at = axis_pixel(y, tick->value);

        if (count_bars(plot))
            canvas_text(canvas, canvas->x.start, axis_pixel(y, tick->value - 0.5) + LINE - 4, "", tick->text);
        else
            canvas_text(canvas, canvas->x.start - 6, at + 4, FAINT " text-anchor=\"end\"", tick->text);
        if (y->scale != SCALE_NAMES)
            draw_rule(canvas, false, at, tick->value == 0 ? "stroke-opacity=\"0.6\"" : "stroke-opacity=\"0.12\"");
    }
}

/* A label that would touch the one before it is left out. */
static void add_x_axis(Canvas *canvas)
{
    const FittedAxis *x = &canvas->x;
    double taken = -INFINITY, room = canvas->width / 3;

    if (x->scale == SCALE_NAMES)
        room = fmax((x->end - x->start) / (x->last - x->first) - 4, 4 * FONT);
    draw_rule(canvas, false, canvas->bottom, "stroke-opacity=\"0.4\"");
    EACH (Tick, tick, x->ticks) {
        const char *text = markup_fit(canvas->arena, tick->text, FONT, room);
        double at = axis_pixel(x, tick->value), half = markup_width(text, FONT) / 2;
        double middle = CLAMP(at, half + 1, canvas->width - half - 1);

        if (middle - half < taken + 3)
            continue;
        taken = middle + half;
        g_string_append_printf(canvas->out,
                               "<path stroke=\"currentColor\" stroke-opacity=\"0.4\" d=\"M%.1f %.1fv4\"/>\n", at,
                               canvas->bottom);
        canvas_text(canvas, middle, canvas->bottom + LINE + 1, FAINT MIDDLE, text);
    }
    canvas->bottom += LINE + 5;
    if (!canvas->plot->x.title)
        return;
    canvas->bottom += LINE;
    canvas_text(canvas, (x->start + x->end) / 2, canvas->bottom - 4, FAINT MIDDLE,
                markup_fit(canvas->arena, canvas->plot->x.title, FONT, x->end - x->start));
}

/* A number that would touch the one before goes a line lower. */
static void add_markers(Canvas *canvas)
{
    g_autofree double *line_ends = g_new0(double, canvas->plot->markers->len);
    int number = 0;

    EACH (PlotMarker, marker, canvas->plot->markers) {
        double at = axis_pixel(&canvas->x, marker->x);
        const char *text = arena_printf(canvas->arena, "%d", ++number);
        int line = 0;

        while (line < number - 1 && line_ends[line] > at - 3 - markup_width(text, FONT))
            line++;
        line_ends[line] = at;
        draw_rule(canvas, true, at, "stroke-opacity=\"0.6\" stroke-dasharray=\"4 3\"");
        canvas_text(canvas, at - 3, fmin(canvas->y.start, canvas->y.end) + 10 + line * (FONT + 4),
                    " text-anchor=\"end\"", text);
        add_lines(canvas, arena_printf(canvas->arena, "%s: %s", text, marker->text), FONT, FAINT);
    }
}

char *plot_svg(const Plot *plot, int width, bool file)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) body = g_string_new(NULL);
    Canvas canvas = {.arena = arena, .plot = plot, .out = body, .width = width, .bottom = EDGE};

    add_lines(&canvas, plot->title, TITLE_FONT, " font-size=\"14\"");
    canvas.bottom += 4;
    add_legend(&canvas);
    if (plot->y.title)
        add_lines(&canvas, plot->y.title, FONT, FAINT);
    place_frame(&canvas);
    draw_y_axis(&canvas);
    add_x_axis(&canvas);
    EACH (PlotSeries, series, plot->series)
        marks_draw(&canvas, series);
    add_markers(&canvas);
    canvas.bottom += 4;
    if (plot->note)
        add_lines(&canvas, plot->note, FONT - 1, FAINT " font-size=\"11\"");
    return markup_svg(body->str, plot->title, width, (int)ceil(canvas.bottom + EDGE), file);
}
