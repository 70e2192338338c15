// A bin that is wider than the functions in it cannot tell them apart. Its samples go to a row that
// names them together, such as `<filter | checksum | idle>`.
#include "profkit/gmon/read/symbols.h"

#include "profkit/gmon/read/demangle.h"

enum { MAX_NAMES = 10, MAX_SYMBOLS = 1000 };

static void put_name(struct pk_buffer *out, const struct pk_gmon_symbols *symbols,
                     const char *raw) {
  PK_AUTO_FREE char *name = pk_gmon_display_name(symbols->object, raw, symbols->demangling);
  pk_put(out, name ? name : raw);
}

// Source lines repeat their function's name.
static size_t list_names(const struct pk_gmon_symbols *symbols, size_t first, size_t last,
                         const char *names[MAX_NAMES], bool *has_more) {
  size_t count = 0, next = first;
  for (; next <= last && count < MAX_NAMES && next - first < MAX_SYMBOLS; next++) {
    const struct pk_gmon_symbol *symbol = &symbols->data[next];
    size_t place = 0;
    while (place < count && names[place] != symbol->name)
      place++;
    if (place == count && symbol->end > symbol->address)
      names[count++] = symbol->name;
  }
  *has_more = next <= last;
  return count;
}

uint32_t pk_gmon_joint_row(struct pk_gmon_symbols *symbols, uint32_t first, uint32_t last) {
  uint32_t id = pk_idmap_intern(&symbols->added_rows, pk_pair(first + 1, last));
  if (symbols->sorted_count + id < symbols->size)
    return (uint32_t)symbols->sorted_count + id;
  const char *names[MAX_NAMES];
  bool has_more;
  size_t count = list_names(symbols, first, last, names, &has_more);
  PK_AUTO(pk_buffer) name = {0};
  pk_put(&name, count == 1 && !has_more ? "<lines of " : "<");
  for (size_t i = 0; i < count; i++) {
    pk_put(&name, i ? " | " : "");
    put_name(&name, symbols, names[i]);
  }
  if (has_more) {
    pk_put(&name, " | ... | ");
    put_name(&name, symbols, symbols->data[last].name);
  }
  pk_put_char(&name, '>');
  uint32_t row = pk_gmon_add_row(symbols, pk_buffer_str(&name), symbols->data[first].section,
                                 symbols->data[first].address);
  symbols->data[row].is_joint = true;
  return row;
}
