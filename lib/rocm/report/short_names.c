#include "short_names.h"

#include "profkit/rocm/trace/kernel_name.h"
#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"

#include <ctype.h>

static bool is_in_word(char c) { return isalnum((unsigned char)c) || (unsigned char)c >= 0x80; }

static void put_without_namespaces(struct pk_buffer *out, struct pk_str name) {
  const struct pk_str anonymous = PK_STR("(anonymous namespace)::");
  while (name.size) {
    size_t word = 0;
    while (word < name.size && (is_in_word(name.data[word]) || name.data[word] == '_'))
      word++;
    size_t size = PK_MAX(word, 1);
    if (pk_str_starts_with(name, anonymous))
      size = anonymous.size;
    else if (word && pk_str_starts_with(pk_str_skip(name, word), PK_STR("::")))
      size = word + 2;
    else
      pk_put_bytes(out, name.data, size);
    name = pk_str_skip(name, size);
  }
}

static uint32_t simplify(struct pk_strpool *pool, uint32_t name, size_t width) {
  PK_AUTO(pk_buffer) text = {0};
  pk_put_printable(&text, pk_strpool_get(pool, name), "");
  if (text.size > width) {
    PK_AUTO(pk_buffer) bare = {0};
    pk_put_short_name(&bare, pk_roc_without_kd(pk_buffer_str(&text)), PK_CXX_TEMPLATE_ARGUMENTS);
    text.size = 0;
    put_without_namespaces(&text, pk_buffer_str(&bare));
  }
  return pk_strpool_intern(pool, pk_buffer_str(&text));
}

static size_t count_shared(struct pk_str a, struct pk_str b) {
  size_t shared = 0;
  while (shared < PK_MIN(a.size, b.size) && a.data[shared] == b.data[shared])
    shared++;
  return shared;
}

static void put_cut(struct pk_buffer *out, struct pk_str text, size_t width) {
  pk_put_str(out, text.size <= width ? text : pk_utf8_prefix(text, width - 3));
  pk_put(out, text.size <= width ? "" : "...");
}

// Keeps the start, and if another name shares all of that, the word in which they part.
static void put_distinct(struct pk_buffer *out, struct pk_str text, size_t shared, size_t width) {
  enum { CONTEXT = 8 };
  if (text.size <= width || shared + CONTEXT < width || shared == text.size) {
    put_cut(out, text, width);
    return;
  }
  size_t from = shared;
  while (from + CONTEXT > shared && is_in_word(text.data[from - 1]))
    from--;
  from = pk_utf8_prefix(text, from).size;
  put_cut(out, text, width / 2);
  put_cut(out, pk_str_skip(text, from), width - out->size);
}

struct order {
  const struct pk_strpool *pool;
  const uint32_t *texts;
};

static int compare_texts(uint32_t a, uint32_t b, const void *context) {
  const struct order *order = context;
  return pk_strpool_compare(order->texts[a], order->texts[b], order->pool);
}

// For each key of `names`, the id of its short text. The caller frees them.
static uint32_t *shorten_names(struct pk_strpool *pool, const struct pk_idmap *names,
                               size_t width) {
  size_t count = names->keys.size;
  PK_AUTO_FREE uint32_t *simple = PK_NEW(uint32_t, count);
  for (size_t i = 0; i < count; i++)
    simple[i] = simplify(pool, (uint32_t)names->keys.data[i], width);
  // In sorted order, the name that shares most with another is next to it.
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_texts, &(struct order){pool, simple});
  uint32_t *results = PK_NEW(uint32_t, count);
  PK_AUTO(pk_idmap) taken = {0};
  PK_AUTO(pk_buffer) text = {0};
  for (size_t place = 0, repeats = 1; place < count; place++) {
    struct pk_str name = pk_strpool_get(pool, simple[order[place]]);
    size_t before = place ? count_shared(name, pk_strpool_get(pool, simple[order[place - 1]])) : 0;
    size_t after =
        place + 1 < count ? count_shared(name, pk_strpool_get(pool, simple[order[place + 1]])) : 0;
    text.size = 0;
    put_distinct(&text, name, PK_MAX(before, after), width);
    uint32_t id = pk_strpool_intern(pool, pk_buffer_str(&text));
    // Overloads differ only in what was left out.
    while (pk_idmap_find(&taken, id) != PK_NO_ID) {
      text.size = 0;
      put_distinct(&text, name, PK_MAX(before, after), width - 10);
      pk_put_format(&text, " #%zu", ++repeats);
      id = pk_strpool_intern(pool, pk_buffer_str(&text));
    }
    pk_idmap_add(&taken, id);
    results[order[place]] = id;
  }
  return results;
}

void pk_roc_shorten_column(struct pk_strpool *pool, struct pk_table *rows, size_t count,
                           size_t column, size_t width) {
  count = PK_MIN(count, pk_table_size(rows));
  PK_AUTO(pk_idmap) names = {0};
  PK_AUTO_FREE uint32_t *ids = PK_NEW(uint32_t, count);
  for (size_t row = 0; row < count; row++) {
    const struct pk_cell *cell = &rows->cells.data[row * rows->column_count + column];
    ids[row] =
        cell->is_missing ? PK_NO_ID : pk_idmap_intern(&names, pk_strpool_intern(pool, cell->name));
  }
  PK_AUTO_FREE uint32_t *short_names = shorten_names(pool, &names, width);
  for (size_t row = 0; row < count; row++)
    if (ids[row] != PK_NO_ID)
      rows->cells.data[row * rows->column_count + column].name =
          pk_strpool_get(pool, short_names[ids[row]]);
}
