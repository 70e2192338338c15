#include "profkit/model/labels.h"

#include "profkit/support/base/sort.h"

enum { WHOLE_PATH = 255 };

// How many parts of each path are shown, counted from its end.
static const struct level {
  uint8_t file_parts, module_parts;
  bool has_variant;
} levels[PK_LABEL_LEVELS] = {
    {0, 0},
    {1, 0},
    {0, 1},
    {0, 0, true},
    {2, 0},
    {1, 1, true},
    {0, 2, true},
    {2, 1, true},
    {3, 1, true},
    {4, 1, true},
    {WHOLE_PATH, 1, true},
    {WHOLE_PATH, WHOLE_PATH, true},
};

static void put_path_end(struct pk_buffer *out, struct pk_str path, unsigned parts) {
  if (!parts || !path.size)
    return;
  size_t start = path.size;
  for (; start; start--) {
    bool is_separator = path.data[start - 1] == '/' || path.data[start - 1] == '\\';
    parts -= is_separator && parts != WHOLE_PATH;
    if (!parts)
      break;
  }
  pk_put(out, out->size ? ", " : " (");
  pk_put_str(out, pk_str_skip(path, start));
}

uint32_t pk_label_suffix(struct pk_functions *functions, uint32_t id, unsigned level) {
  const struct pk_function *function = &functions->data[id];
  struct pk_buffer *text = &functions->scratch;
  text->size = 0;
  put_path_end(text, pk_text(functions, function->file), levels[level].file_parts);
  put_path_end(text, pk_text(functions, function->module), levels[level].module_parts);
  if (levels[level].has_variant && function->variant)
    pk_put_format(text, "%s%s%u", text->size ? ", " : " (",
                  function->variant == function->line ? "line " : "#", function->variant);
  pk_put(text, text->size ? ")" : "");
  return pk_intern_text(functions, pk_buffer_str(text));
}

static size_t count_suffixes(struct pk_functions *functions, const uint32_t *ids, size_t count,
                             unsigned level) {
  PK_AUTO(pk_idmap) suffixes = {0};
  for (size_t i = 0; i < count; i++)
    pk_idmap_intern(&suffixes, pk_label_suffix(functions, ids[i], level));
  return suffixes.keys.size;
}

bool pk_label_level_suffices(struct pk_functions *functions, const uint32_t *ids, size_t count,
                             unsigned level) {
  return count < 2 || count_suffixes(functions, ids, count, level) ==
                          count_suffixes(functions, ids, count, PK_LABEL_LEVELS - 1);
}

static void label_namesakes(struct pk_functions *functions, const uint32_t *ids, size_t count) {
  unsigned level = 0;
  while (!pk_label_level_suffices(functions, ids, count, level))
    level++;
  PK_AUTO(pk_buffer) label = {0};
  for (size_t i = 0; i < count; i++) {
    label.size = 0;
    pk_put_str(&label, pk_function_name(functions, ids[i]));
    pk_put_str(&label, pk_text(functions, pk_label_suffix(functions, ids[i], level)));
    functions->data[ids[i]].label = pk_intern_text(functions, pk_buffer_str(&label));
  }
}

static uint64_t name_of(uint32_t id, const void *functions) {
  return ((const struct pk_functions *)functions)->data[id].name;
}

void pk_functions_label(struct pk_functions *functions, const struct pk_id_vector *ids) {
  if (!pk_functions_have_namesakes(functions))
    return;
  PK_AUTO(pk_id_vector) sorted = {0};
  PK_APPEND(sorted, ids->data, ids->size);
  pk_sort_ids_by_key(sorted.data, sorted.size, name_of, functions);
  for (size_t first = 0, end = 0; first < sorted.size; first = end) {
    struct pk_function *function = &functions->data[sorted.data[first]];
    while (end < sorted.size && functions->data[sorted.data[end]].name == function->name)
      end++;
    if (end - first > 1)
      label_namesakes(functions, sorted.data + first, end - first);
    else
      function->label = function->name;
  }
}

void pk_functions_label_all(struct pk_functions *functions) {
  PK_AUTO(pk_id_vector) ids = {0};
  for (uint32_t id = 0; id < functions->size; id++)
    PK_PUSH(ids, id);
  pk_functions_label(functions, &ids);
}
