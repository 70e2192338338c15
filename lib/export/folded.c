// A line per stack: `root;child;leaf SELF`. The provenance has no place here, since flamegraph.pl
// complains of comments. Memory: the longest line.
#include "profkit/export/formats.h"

#include "stacks.h"
#include "text.h"

// The format has no escapes. A name that ends in a space and a number would read as a count, and
// a line that starts with `# ` as a comment.
static void put_frame(struct pk_buffer *line, struct pk_str name) {
  size_t start = line->size;
  pk_put_on_one_line(line, pk_str_trim(name));
  for (size_t at = start; at < line->size; at++)
    if (line->data[at] == ';')
      line->data[at] = ':';
  if (pk_str_starts_with(pk_buffer_str(line), PK_STR("# ")))
    line->data[1] = '_';
  size_t number = line->size;
  while (number > start && (pk_is_digit(line->data[number - 1]) || line->data[number - 1] == '.'))
    number--;
  if (number > start && number < line->size && line->data[number - 1] == ' ')
    line->data[number - 1] = '_';
}

static struct pk_error *write_folded(const struct pk_costs *costs, struct pk_output *output) {
  PK_TRY(pk_check_stack_frames(costs, pk_has_self_cost));
  PK_AUTO(pk_buffer) line = {0};
  pk_buffer_reserve(&line, 1);
  PK_AUTO(pk_u64_vector) ends = {0}; // by depth
  PK_FOR_EACH (id, costs->preorder) {
    const struct pk_cost_node *node = &costs->nodes.data[*id];
    PK_GROW_TO(ends, node->depth);
    line.size = node->depth ? ends.data[node->depth - 1] : 0;
    pk_put(&line, node->depth ? ";" : "");
    put_frame(&line, pk_costs_node_label(costs, *id));
    ends.data[node->depth] = line.size;
    if (!node->cost.self)
      continue;
    pk_put_str(&output->pending, pk_buffer_str(&line));
    pk_put_char(&output->pending, ' ');
    pk_put_u64(&output->pending, node->cost.self);
    pk_put_char(&output->pending, '\n');
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

const struct pk_export pk_folded_export = {
    {".folded", ".collapsed"}, .write_costs = write_folded, .shows_stacks = true};
