// The bulk of the page: long rows of numbers, each row in an element of its own so that the page
// decodes only those that it needs. A number is written five bits at a time, the highest first.
#include "writer.h"

enum { DIGIT_BITS = 5, LAST_DIGITS = '?', OTHER_DIGITS = LAST_DIGITS + (1 << DIGIT_BITS) };

static inline void put_number(struct pk_buffer *out, uint64_t number) {
  char *at = pk_buffer_reserve(out, 64 / DIGIT_BITS + 1);
  for (int shift = (63 - __builtin_clzll(number | 1)) / DIGIT_BITS * DIGIT_BITS; shift;
       shift -= DIGIT_BITS)
    *at++ = (char)(OTHER_DIGITS + (number >> shift & 31));
  *at++ = (char)(LAST_DIGITS + (number & 31));
  pk_buffer_commit(out, at);
}

static void start_block(struct pk_html_writer *writer, const char *name, size_t number) {
  pk_put_format(writer->out, "<script type=\"text/plain\" id=\"%s-%zu\">", name, number);
}

static struct pk_error *end_block(struct pk_html_writer *writer) {
  pk_put(writer->out, "</script>\n");
  return pk_output_drain(writer->output);
}

// The locations of all sides, numbered from 1 in the order of their first use.
struct locations {
  struct pk_remap numbers[2]; // by side
  uint32_t count;
  struct pk_buffer block;
};

static void locations_cleanup(struct locations *locations) {
  pk_remap_cleanup(&locations->numbers[0]);
  pk_remap_cleanup(&locations->numbers[1]);
  pk_buffer_cleanup(&locations->block);
}

static uint32_t number_location(const struct pk_html_writer *writer, struct locations *locations,
                                const struct pk_html_side *side, uint32_t id) {
  struct pk_remap *numbers = &locations->numbers[side - writer->sides];
  uint32_t number = pk_remap_get(numbers, id);
  if (number != PK_NO_ID)
    return number;
  const struct pk_profile *profile = side->costs->profile;
  struct pk_location location = pk_profile_location(profile, id);
  struct pk_buffer *out = &locations->block;
  put_number(out, pk_dictionary_number(&writer->functions, location.function));
  put_number(out, pk_dictionary_number(&writer->files, pk_location_file(profile, location)));
  put_number(out, location.line);
  put_number(out, location.is_inlined);
  return pk_remap_set(numbers, id, ++locations->count);
}

// A thread is a node at depth 0, with location 0.
static uint32_t depth_of(const struct pk_html_side *side, uint32_t node) {
  return pk_is_root_parent(node) ? 0 : side->costs->nodes.data[node].depth + 1;
}

static struct pk_error *write_tree(struct pk_html_writer *writer, struct locations *locations) {
  start_block(writer, "tree", 0);
  uint32_t open = 0; // nodes on the path
  PK_FOR_EACH_SIDE (side, writer)
    for (size_t at = 0; at < side->order.size;) {
      const uint32_t *chain = side->order.data + at;
      uint32_t depth = depth_of(side, chain[0]), length = 1;
      while (at + length < side->order.size && depth_of(side, chain[length]) == depth + length)
        length++;
      put_number(writer->out, open - depth);
      put_number(writer->out, length);
      for (uint32_t i = 0; i < length; i++)
        put_number(writer->out,
                   depth + i
                       ? number_location(writer, locations, side,
                                         pk_calltree_name(&side->costs->profile->tree, chain[i]))
                       : 0);
      open = depth + length;
      at += length;
      PK_TRY(pk_output_drain(writer->output));
    }
  return end_block(writer);
}

// `zeros` counts the nodes since the last value, across sides.
static struct pk_error *write_values(struct pk_html_writer *writer, const struct pk_html_side *side,
                                     uint32_t column, size_t *zeros) {
  const struct pk_u64_vector *values = &side->costs->profile->columns.data[column].self;
  PK_FOR_EACH (node, side->order) {
    uint64_t value = pk_value_at(values, *node);
    if (!value) {
      ++*zeros;
      continue;
    }
    put_number(writer->out, *zeros);
    put_number(writer->out, value);
    *zeros = 0;
    PK_TRY(pk_output_drain(writer->output));
  }
  return NULL;
}

static struct pk_error *write_calls(struct pk_html_writer *writer) {
  PK_FOR_EACH_SIDE (side, writer)
    if (!side->costs->has_calls)
      return NULL;
  start_block(writer, "calls", 0);
  size_t zeros = 0;
  PK_FOR_EACH_SIDE (side, writer)
    PK_TRY(
        write_values(writer, side, pk_profile_find_column(side->costs->profile, PK_CALLS), &zeros));
  return end_block(writer);
}

static struct pk_error *write_event(struct pk_html_writer *writer, size_t event) {
  start_block(writer, "selves", event);
  size_t zeros = 0;
  PK_FOR_EACH_SIDE (side, writer)
    PK_TRY(write_values(writer, side, side->columns.data[event], &zeros));
  PK_TRY(end_block(writer));
  start_block(writer, "arc-totals", event);
  PK_FOR_EACH_SIDE (side, writer) {
    const struct pk_profile *profile = side->costs->profile;
    const struct pk_value_column *column = &profile->columns.data[side->columns.data[event]];
    for (uint32_t arc = 0; arc < profile->arcs.size; arc++)
      put_number(writer->out, pk_value_at(&column->arc_totals, arc));
  }
  return end_block(writer);
}

static struct pk_error *write_arcs(struct pk_html_writer *writer, struct locations *locations) {
  start_block(writer, "arcs", 0);
  PK_FOR_EACH_SIDE (side, writer)
    PK_FOR_EACH (arc, side->costs->profile->arcs) {
      put_number(writer->out, arc->caller == PK_NO_ID
                                  ? 0
                                  : number_location(writer, locations, side, arc->caller));
      put_number(writer->out, pk_dictionary_number(&writer->functions, arc->callee));
      put_number(writer->out, arc->calls);
    }
  return end_block(writer);
}

static struct pk_error *write_functions(struct pk_html_writer *writer) {
  start_block(writer, "functions", 0);
  PK_FOR_EACH (entry, writer->functions.entries) {
    const struct pk_function *function = &writer->page->costs->profile->functions->data[entry->key];
    put_number(writer->out, pk_dictionary_number(&writer->modules, function->module));
    put_number(writer->out, pk_dictionary_number(&writer->files, function->file));
    put_number(writer->out, function->line);
  }
  return end_block(writer);
}

struct pk_error *pk_html_write_blocks(struct pk_html_writer *writer) {
  PK_AUTO(locations) locations = {0};
  PK_TRY(write_tree(writer, &locations));
  PK_TRY(write_calls(writer));
  PK_TRY(write_arcs(writer, &locations));
  for (size_t event = 0; event < writer->sides[0].columns.size; event++)
    PK_TRY(write_event(writer, event));
  PK_TRY(write_functions(writer));
  start_block(writer, "locations", 0);
  PK_TRY(pk_output_write(writer->output, pk_buffer_str(&locations.block)));
  return end_block(writer);
}
