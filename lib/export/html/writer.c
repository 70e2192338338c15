#include "writer.h"

#include "profkit/export/markup.h"

// The chosen event comes first. In a comparison, only those that both profiles have follow.
static void choose_events(struct pk_html_writer *writer) {
  PK_FOR_EACH_SIDE (side, writer)
    PK_PUSH(side->columns, (uint32_t)(side->costs->column - side->costs->profile->columns.data));
  const struct pk_costs *costs = writer->page->costs, *baseline = writer->page->baseline;
  for (uint32_t column = 0; column < costs->profile->columns.size; column++) {
    const struct pk_value_column *event = &costs->profile->columns.data[column];
    if (event == costs->column || strcmp(event->name, PK_CALLS) == 0)
      continue;
    if (baseline) {
      uint32_t old = pk_profile_find_column(baseline->profile, event->name);
      if (old == PK_NO_ID ||
          !pk_columns_are_comparable(&baseline->profile->columns.data[old], event))
        continue;
      PK_PUSH(writer->sides[0].columns, old);
    }
    PK_PUSH(writer->sides[writer->side_count - 1].columns, column);
  }
}

static void order_nodes(struct pk_html_side *side) {
  const struct pk_costs *costs = side->costs;
  const uint32_t *preorder = costs->preorder.data;
  PK_AUTO_VECTOR(struct pk_keyed) roots = {0}; // a root set, and a place in the preorder
  for (size_t place = 0; place < costs->preorder.size; place++)
    if (!costs->nodes.data[preorder[place]].depth)
      PK_PUSH(roots, (struct pk_keyed){pk_calltree_root_set(&costs->profile->tree, preorder[place]),
                                       place});
  pk_sort_keyed(roots.data, roots.size);
  PK_FOR_EACH (root, roots) {
    if (root == roots.data || root[-1].key != root->key)
      PK_PUSH(side->order, pk_root_path((uint32_t)root->key).node);
    size_t end = root->value + 1;
    while (end < costs->preorder.size && costs->nodes.data[preorder[end]].depth)
      end++;
    PK_APPEND(side->order, preorder + root->value, end - root->value);
  }
}

static void add_names(struct pk_html_writer *writer, const struct pk_profile *profile) {
  const struct pk_functions *pool = profile->functions;
  PK_AUTO(pk_id_vector) ids = pk_profile_list_functions(profile);
  PK_FOR_EACH (id, ids) {
    const struct pk_function *function = &pool->data[*id];
    pk_dictionary_add(&writer->functions, *id, pk_function_label(pool, *id));
    pk_dictionary_add(&writer->files, function->file, pk_text(pool, function->file));
    pk_dictionary_add(&writer->modules, function->module, pk_text(pool, function->module));
  }
  PK_FOR_EACH (location, profile->locations)
    if (pk_dictionary_number(&writer->functions, location->function) != PK_NO_ID)
      pk_dictionary_add(&writer->files, location->file, pk_text(pool, location->file));
}

struct pk_html_writer pk_html_writer_start(const struct pk_page *page, struct pk_output *output) {
  struct pk_html_writer writer = {.page = page, .output = output, .out = &output->pending};
  if (page->baseline)
    writer.sides[writer.side_count++].costs = page->baseline;
  writer.sides[writer.side_count++].costs = page->costs;
  choose_events(&writer);
  pk_dictionary_add(&writer.files, PK_NO_TEXT, PK_STR(""));
  pk_dictionary_add(&writer.modules, PK_NO_TEXT, PK_STR(""));
  PK_FOR_EACH_SIDE (side, &writer) {
    order_nodes(side);
    add_names(&writer, side->costs->profile);
  }
  if (!page->source) {
    pk_dictionary_hide_folders(&writer.functions, PK_TEXT_WORDS);
    pk_dictionary_hide_folders(&writer.files, PK_TEXT_PATH);
  }
  pk_dictionary_hide_folders(&writer.modules, PK_TEXT_PATH);
  pk_dictionary_finish(&writer.functions);
  pk_dictionary_finish(&writer.files);
  pk_dictionary_finish(&writer.modules);
  return writer;
}

void pk_html_writer_cleanup(struct pk_html_writer *writer) {
  PK_FOR_EACH_SIDE (side, writer) {
    pk_id_vector_cleanup(&side->columns);
    pk_id_vector_cleanup(&side->order);
  }
  pk_dictionary_cleanup(&writer->functions);
  pk_dictionary_cleanup(&writer->files);
  pk_dictionary_cleanup(&writer->modules);
}

void pk_html_put_public(const struct pk_html_writer *writer, struct pk_buffer *out,
                        struct pk_str text) {
  if (writer->page->source)
    pk_put_str(out, text);
  else
    pk_put_without_folders(out, text, PK_TEXT_WORDS, 1);
}

static void put_key(struct pk_buffer *out, const char *key) {
  if (key)
    pk_put_format(out, "\"%s\":", key);
}

void pk_html_open(struct pk_html_writer *writer, const char *key, char bracket) {
  put_key(writer->out, key);
  pk_put_char(writer->out, bracket);
}

void pk_html_close(struct pk_html_writer *writer, char bracket) {
  writer->out->size -= PK_LAST(*writer->out) == ',';
  pk_put_char(writer->out, bracket);
  pk_put_char(writer->out, ',');
}

void pk_html_put_text(struct pk_html_writer *writer, const char *key, struct pk_str text) {
  PK_AUTO(pk_buffer) public = {0};
  pk_html_put_public(writer, &public, text);
  put_key(writer->out, key);
  pk_put_script_string(writer->out, pk_buffer_str(&public), "");
  pk_put_char(writer->out, ',');
}

void pk_html_put_number(struct pk_html_writer *writer, const char *key, uint64_t number) {
  put_key(writer->out, key);
  pk_put_u64(writer->out, number);
  pk_put_char(writer->out, ',');
}

void pk_html_put_id(struct pk_html_writer *writer, const char *key, uint64_t id) {
  put_key(writer->out, key);
  pk_put_format(writer->out, "\"%ju\",", (uintmax_t)id);
}
