// A flame graph, callers above callees. Its size is bounded: siblings too narrow to see share one
// box, and a note counts the levels that are too deep to draw. The picture is whole without its
// script, web/svg/picture.js, which adds zoom and search.
#include "profkit/export/pages.h"

#include "captions.h"
#include "flame_labels.h"
#include "flames.h"
#include "paths.h"
#include "profkit/export/formats.h"
#include "profkit/export/markup.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/table/table.h"
#include "web.h"

#include <inttypes.h>
#include <math.h>

enum { PAGE_WIDTH = 1200, MARGIN = 10, ROW_HEIGHT = 18, LINE_HEIGHT = 18, MAX_LEVELS = 500 };
enum { NOTE_COLUMNS = 180, LONGEST_LABEL = 180, SIBLINGS_COMPARED = 16 };
static const double narrowest_box = 0.25, character_width = 6.7, label_padding = 3;
static const char neutral_fill[] = "#dcdcdc";

struct picture {
  struct pk_page page;
  struct pk_buffer boxes; // written after the heading, which needs their height
  uint32_t rows, levels_left_out;
};

struct box {
  double left, width;
  uint32_t row;
  bool is_group;         // of narrow siblings
  struct pk_str sibling; // the name that is most like its own; may be all zeros
};

static void put_change(struct pk_buffer *out, const char *unit, uint64_t old, uint64_t now) {
  pk_put_format(out, "%" PRIu64 " to %" PRIu64 " %s", old, now, unit);
  if (old)
    pk_put_format(out, ", %+.2f%%", 100 * (double)((__int128)now - old) / (double)old);
}

static uint64_t value_of(int metric, const struct pk_cost *cost) {
  return cost ? pk_metric_value(metric, *cost) : 0;
}

static void add_cost(struct pk_cost *sum, const struct pk_cost *cost) {
  if (cost)
    pk_cost_add(sum, *cost);
}

static uint64_t recorded_old_total(const struct pk_page *page) {
  return page->unscaled_total ? page->unscaled_total : page->baseline->total;
}

// The root has only totals, and gives them as they were recorded.
static void put_figures(struct pk_buffer *out, const struct pk_page *page,
                        const struct pk_flame *flame, bool is_root) {
  const struct pk_costs *costs = page->costs;
  if (page->baseline && is_root) {
    put_change(out, pk_costs_unit(costs), recorded_old_total(page), costs->total);
  } else if (page->baseline) {
    int metric = page->color_metric;
    pk_put(out, !flame->cost ? "gone, " : !flame->old_cost ? "new, " : "");
    pk_put(out, page->unscaled_total ? "scaled, " : "");
    put_change(out, pk_metric_unit(metric, costs), value_of(metric, flame->old_cost),
               value_of(metric, flame->cost));
  } else {
    uint64_t total = flame->cost->total;
    pk_put_format(out, "%" PRIu64 " %s, %.2f%%", total, pk_costs_unit(costs),
                  costs->total ? 100 * (double)total / (double)costs->total : 100);
  }
}

static void put_name_fill(struct pk_buffer *out, struct pk_str name) {
  uint32_t hash = 0;
  for (size_t i = 0; i < name.size; i++)
    hash = (hash * 31 + (unsigned char)name.data[i]) % 65521;
  pk_put_format(out, "#%02x%02x%02x", 240 + hash % 16, 150 + hash * 7 % 71, 90 + hash * 13 % 41);
}

static void put_change_fill(struct pk_buffer *out, uint64_t old, uint64_t now) {
  static const int grown[] = {240, 100, 85}, shrunk[] = {90, 155, 240}, same = 220;
  double strength = old == now ? 0 : sqrt(1 - (double)PK_MIN(old, now) / (double)PK_MAX(old, now));
  pk_put_char(out, '#');
  for (int i = 0; i < 3; i++)
    pk_put_format(out, "%02x",
                  (unsigned)lround(same + strength * ((now > old ? grown : shrunk)[i] - same)));
}

// Leaves the value of `fill` open.
static void start_rectangle(struct picture *picture, struct box box) {
  picture->rows = PK_MAX(picture->rows, box.row + 1);
  pk_put_format(&picture->boxes, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"",
                box.left, box.row * ROW_HEIGHT, box.width > 2 ? box.width - 0.5 : box.width,
                ROW_HEIGHT - 1);
}

static void put_label(struct pk_buffer *out, struct box box, const char *mark, struct pk_str name,
                      struct pk_str short_name) {
  double columns = (box.width - 2 * label_padding) / character_width;
  if (columns < 3)
    return;
  PK_AUTO(pk_buffer) label = {0};
  pk_put(&label, mark);
  pk_put_printable(&label, (double)(label.size + name.size) <= columns ? name : short_name, "");
  // No character takes more columns than bytes.
  struct pk_str text = pk_buffer_str(&label);
  bool is_cut = text.size > (size_t)columns;
  pk_put_format(out, "<text x=\"%.2f\" y=\"%u\">", box.left + label_padding,
                box.row * ROW_HEIGHT + 12);
  pk_put_markup_text(out, is_cut ? pk_utf8_prefix(text, (size_t)columns - 1) : text);
  pk_put(out, is_cut ? "&#8230;</text>" : "</text>");
}

static void put_flame(struct picture *picture, const struct pk_flame *flame,
                      struct pk_str full_name, struct box box) {
  struct pk_buffer *out = &picture->boxes;
  PK_AUTO(pk_buffer) public = {0};
  PK_AUTO(pk_buffer) sibling = {0};
  PK_AUTO(pk_buffer) label = {0};
  pk_put_without_folders(&public, full_name, PK_TEXT_WORDS, 1);
  pk_put_without_folders(&sibling, box.sibling.data ? box.sibling : PK_STR(""), PK_TEXT_WORDS, 1);
  struct pk_str name = pk_buffer_str(&public);
  pk_put_flame_label(&label, name, pk_buffer_str(&sibling));
  struct pk_str short_name = pk_utf8_prefix(pk_buffer_str(&label), LONGEST_LABEL);
  // The rectangle's own figures are too coarse to zoom in on.
  pk_put_format(out, "<g data-span=\"%.6f %.6f\"%s", box.left, box.width,
                box.is_group ? " class=\"group\"" : "");
  if (!pk_str_equal(short_name, name)) {
    pk_put(out, " data-label=\"");
    pk_put_markup_text(out, short_name);
    pk_put_char(out, '"');
  }
  pk_put(out, "><title>");
  pk_put_markup_text(out, name);
  pk_put(out, " (");
  put_figures(out, &picture->page, flame, !box.row);
  pk_put(out, ")</title>");
  start_rectangle(picture, box);
  int metric = box.row ? picture->page.color_metric : PK_METRIC_TOTAL;
  if (picture->page.baseline)
    put_change_fill(out, value_of(metric, flame->old_cost), value_of(metric, flame->cost));
  else if (box.row && !box.is_group)
    put_name_fill(out, name);
  else
    pk_put(out, neutral_fill);
  pk_put(out, "\"/>");
  bool is_new = picture->page.baseline && !flame->old_cost;
  put_label(out, box, !flame->cost ? "[gone] " : is_new ? "[new] " : "", name, short_name);
  pk_put(out, "</g>\n");
}

// Draws the flame at `first` and the siblings after it as one, and gives the index after them.
static size_t put_narrow_flames(struct picture *picture, const struct pk_flames *flames,
                                size_t first, double left, double scale) {
  struct pk_cost cost = {0}, old_cost = {0};
  struct pk_flame sum = {.depth = flames->data[first].depth, .cost = &cost, .old_cost = &old_cost};
  size_t at = first, count = 0;
  for (; at < flames->size && flames->data[at].depth == sum.depth; at = flames->data[at].end) {
    add_cost(&cost, flames->data[at].cost);
    add_cost(&old_cost, flames->data[at].old_cost);
    sum.width += flames->data[at].width;
    count++;
  }
  if (sum.width > 0) {
    PK_AUTO(pk_buffer) name = {0};
    pk_put_format(&name, "[%zu too narrow to draw]", count);
    put_flame(picture, &sum, pk_buffer_str(&name),
              (struct box){left, sum.width * scale, sum.depth + 1, .is_group = true});
  }
  return at;
}

// Among the widest siblings, which start at `first`.
static struct pk_str find_similar_sibling(const struct pk_costs *costs,
                                          const struct pk_flames *flames, size_t first,
                                          const struct pk_flame *flame) {
  struct pk_str name = pk_costs_label(costs, flame->name), found = {0};
  size_t longest = 0;
  for (size_t at = first, count = 0;
       at < flames->size && flames->data[at].depth == flame->depth && count < SIBLINGS_COMPARED;
       at = flames->data[at].end, count++) {
    struct pk_str other = pk_costs_label(costs, flames->data[at].name);
    size_t length = &flames->data[at] == flame ? 0 : pk_common_length(name, other);
    found = length > longest ? other : found;
    longest = PK_MAX(longest, length);
  }
  return found;
}

static void put_flames(struct picture *picture, const struct pk_flames *flames) {
  const double full_width = PAGE_WIDTH - 2 * MARGIN;
  struct pk_cost cost = {.total = picture->page.costs->total};
  struct pk_cost old_cost = {.total = picture->page.baseline ? picture->page.baseline->total : 0};
  put_flame(picture, &(struct pk_flame){.cost = &cost, .old_cost = &old_cost}, PK_STR("all"),
            (struct box){0, full_width, 0});

  double scale = flames->width > 0 ? full_width / flames->width : 0;
  double next_lefts[MAX_LEVELS + 1] = {0};     // by depth
  size_t first_siblings[MAX_LEVELS + 1] = {0}; // likewise
  for (size_t at = 0; at < flames->size;) {
    const struct pk_flame *flame = &flames->data[at];
    if (flame->depth >= MAX_LEVELS) {
      picture->levels_left_out = PK_MAX(picture->levels_left_out, flame->depth + 1 - MAX_LEVELS);
      at++;
      continue;
    }
    struct box box = {next_lefts[flame->depth], flame->width * scale, flame->depth + 1};
    if (box.width < narrowest_box) {
      at = put_narrow_flames(picture, flames, at, box.left, scale);
      continue;
    }
    box.sibling =
        find_similar_sibling(picture->page.costs, flames, first_siblings[flame->depth], flame);
    first_siblings[flame->depth + 1] = at + 1;
    put_flame(picture, flame, pk_costs_label(picture->page.costs, flame->name), box);
    next_lefts[flame->depth] += box.width;
    next_lefts[flame->depth + 1] = box.left;
    at++;
  }
}

// Takes a line off the text, or as many of its words as fit the page.
static struct pk_str take_row(struct pk_str *text) {
  struct pk_str rest = *text, row = pk_str_take_until(&rest, '\n');
  const char *blank = row.size > NOTE_COLUMNS ? memrchr(row.data, ' ', NOTE_COLUMNS) : NULL;
  *text = blank ? pk_str_between(blank + 1, pk_str_end(*text)) : rest;
  return blank ? pk_str_between(row.data, blank) : row;
}

static void put_total(struct pk_buffer *out, const struct pk_costs *costs, uint64_t total) {
  PK_AUTO(pk_buffer) heading = {0};
  pk_put_costs_heading(&heading, costs);
  pk_put_printable(out, pk_buffer_str(&heading), "");
  pk_put(out, ": ");
  if (costs->is_time)
    pk_put_duration(out, total);
  else
    pk_put_u64(out, total);
}

static void put_totals(struct pk_buffer *out, const struct pk_page *page) {
  if (!page->baseline) {
    put_total(out, page->costs, page->costs->total);
    return;
  }
  put_total(out, page->baseline, recorded_old_total(page));
  pk_put(out, " → ");
  put_total(out, page->costs, page->costs->total);
  pk_put_format(out,
                ". Red grew and blue shrank, by %s; widths leave room for both old and new costs.",
                pk_metric_name(page->color_metric));
}

// The lines under the title, each ending in a newline.
static void put_notes(struct pk_buffer *out, const struct picture *picture) {
  put_totals(out, &picture->page);
  pk_put_char(out, '\n');
  PK_AUTO(pk_buffer) caveats = {0};
  pk_put_page_caveats(&caveats, &picture->page);
  for (struct pk_str rest = pk_buffer_str(&caveats); rest.size;) {
    pk_put_without_folders(out, pk_str_take_until(&rest, '\n'), PK_TEXT_WORDS, 1);
    pk_put_char(out, '\n');
  }
  if (picture->levels_left_out)
    pk_put_format(out, "Levels not drawn, below the first %d: %u. The HTML report has them all.\n",
                  MAX_LEVELS, picture->levels_left_out);
}

struct pk_error *pk_write_svg(const struct pk_page *page, struct pk_output *output) {
  PK_AUTO(pk_flames) flames = pk_flames_lay_out(page->costs, page->baseline);
  struct picture picture = {*page};
  put_flames(&picture, &flames);
  PK_AUTO(pk_buffer) boxes = picture.boxes;
  PK_AUTO(pk_buffer) notes = {0};
  put_notes(&notes, &picture);

  PK_AUTO(pk_buffer) heading = {0};
  uint32_t top = MARGIN + LINE_HEIGHT;
  pk_put_format(&heading, "<text x=\"%d\" y=\"%u\" font-size=\"16\" font-weight=\"bold\">", MARGIN,
                top);
  PK_AUTO(pk_buffer) title = {0};
  pk_put_page_title(&title, page);
  pk_put_markup_text(&heading, pk_buffer_str(&title));
  pk_put(&heading, "</text>\n");
  for (struct pk_str rest = pk_buffer_str(&notes); rest.size;) {
    top += LINE_HEIGHT;
    pk_put_format(&heading, "<text x=\"%d\" y=\"%u\">", MARGIN, top);
    pk_put_markup_text(&heading, take_row(&rest));
    pk_put(&heading, "</text>\n");
  }
  top += MARGIN;

  struct pk_buffer *out = &output->pending;
  uint32_t height = top + picture.rows * ROW_HEIGHT + MARGIN;
  pk_put_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                "viewBox=\"0 0 %d %u\" font-family=\"sans-serif\" font-size=\"12\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
                PAGE_WIDTH, height, PAGE_WIDTH, height);
  pk_put_str(out, pk_buffer_str(&heading));
  pk_put_format(out,
                "<g id=\"frames\" transform=\"translate(%d %u)\" font-family=\"monospace\" "
                "font-size=\"11\" data-sizes=\"%d %g %g\"%s>\n",
                MARGIN, top, ROW_HEIGHT, character_width, label_padding,
                page->baseline ? " class=\"comparison\"" : "");
  PK_TRY(pk_output_write(output, pk_buffer_str(&boxes)));
  pk_put(out, "</g>\n<script><![CDATA[\n'use strict';\n");
  pk_put_str(out, pk_web_svg_script);
  return pk_output_write(output, PK_STR("]]></script>\n</svg>\n"));
}

static struct pk_error *write_flame_graph(const struct pk_costs *costs, struct pk_output *output) {
  return pk_write_svg(&(struct pk_page){.costs = costs}, output);
}

const struct pk_export pk_svg_export = {
    {".svg"}, .write_costs = write_flame_graph, .shows_stacks = true};
