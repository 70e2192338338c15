#include "profkit/gmon/read/symbols.h"

#include "nm.h"
#include "profkit/support/base/diagnostics.h"

struct candidates {
  struct pk_gmon_symbols *symbols;
  const struct pk_symbol *table;
  PK_VECTOR(struct pk_symbol) external;
  PK_VECTOR(struct pk_keyed) by_address; // indexes in `table`
};

static void candidates_cleanup(struct candidates *candidates) {
  free(candidates->external.data);
  free(candidates->by_address.data);
}

// gprof's symbols, and the clones such as `f.isra.0` that it drops. Those that cannot hold samples
// stay too, because every symbol takes an index number.
static bool is_wanted(const struct pk_object *object, const struct pk_symbol *symbol) {
  if (!object->sections.data[symbol->section].is_code)
    return symbol->binding == PK_SYMBOL_WEAK && symbol->type != PK_SYMBOL_DATA;
  if (symbol->binding == PK_SYMBOL_WEAK && symbol->type == PK_SYMBOL_DATA)
    return false;
  if (symbol->binding != PK_SYMBOL_LOCAL || symbol->type == PK_SYMBOL_FUNCTION)
    return true;
  const char *mark = strpbrk(symbol->name, ".$");
  return !mark || (*mark == '.' && mark[1] && !mark[strspn(mark, ".0123456789")]);
}

static void add_external_symbol(void *context, const struct pk_nm_entry *entry) {
  struct candidates *candidates = context;
  const struct pk_object *object = candidates->symbols->object;
  const struct pk_section *code = pk_object_find_code(object, entry->address);
  if (entry->name.data[0] == '$' ||
      (object->format == PK_OBJECT_PE && pk_is_pe_marker(entry->name)))
    return;
  PK_PUSH(candidates->by_address, (struct pk_keyed){entry->address, candidates->external.size});
  PK_PUSH(candidates->external,
          (struct pk_symbol){
              .name = pk_arena_copy(&candidates->symbols->names, entry->name).data,
              .address = entry->address,
              .size = entry->size,
              .section = code ? (uint32_t)(code - object->sections.data) : 0,
              .binding = entry->type == 't' ? PK_SYMBOL_LOCAL : PK_SYMBOL_GLOBAL,
              .type = PK_SYMBOL_FUNCTION,
          });
}

static struct pk_error *list_candidates(struct candidates *candidates, const char *table_path) {
  const struct pk_object *object = candidates->symbols->object;
  if (table_path) {
    PK_TRY(pk_read_nm(table_path, add_external_symbol, candidates));
    candidates->table = candidates->external.data;
    return NULL;
  }
  candidates->table = object->symbols.data;
  for (size_t i = 0; !object->is_stripped && i < object->symbols.size; i++)
    if (is_wanted(object, &object->symbols.data[i]))
      PK_PUSH(candidates->by_address, (struct pk_keyed){object->symbols.data[i].address, i});
  return NULL;
}

// Of several names for one address, the lowest rank is shown.
static unsigned rank_alias(const struct pk_symbol *symbol) {
  unsigned underscores = symbol->name[0] != '_' ? 0 : symbol->name[1] != '_' ? 1 : 2;
  return (symbol->binding == PK_SYMBOL_LOCAL ? 8U : 0) +
         (symbol->type != PK_SYMBOL_FUNCTION ? 4U : 0) + underscores;
}

static struct pk_gmon_symbol choose_alias(const struct candidates *candidates, size_t first,
                                          size_t end) {
  const struct pk_object *object = candidates->symbols->object;
  const struct pk_symbol *best = NULL;
  uint64_t size = 0, section_end = 0;
  for (size_t i = first; i < end; i++) {
    const struct pk_symbol *alias = &candidates->table[candidates->by_address.data[i].value];
    const struct pk_section *section = &object->sections.data[alias->section];
    best = !best || rank_alias(alias) < rank_alias(best) ? alias : best;
    size = PK_MAX(size, alias->size);
    if (section->is_code)
      section_end = PK_MAX(section_end, section->address + section->size);
  }
  uint64_t reach = size ? pk_add_capped(best->address, size) : PK_MAX(section_end, best->address);
  if (end < candidates->by_address.size)
    reach = PK_MIN(reach, candidates->by_address.data[end].key);
  return (struct pk_gmon_symbol){
      .name = best->name,
      .address = best->address,
      .end = reach,
      .section = best->section,
      .table_index = (uint32_t)(best - candidates->table),
      .is_local = best->binding == PK_SYMBOL_LOCAL,
      .is_function = best->type == PK_SYMBOL_FUNCTION,
  };
}

static void choose_symbols(struct candidates *candidates,
                           const struct pk_gmon_symbol_options *options) {
  struct pk_gmon_symbols *symbols = candidates->symbols;
  const struct pk_keyed *order = candidates->by_address.data;
  for (size_t first = 0, end = 0; first < candidates->by_address.size; first = end) {
    while (end < candidates->by_address.size && order[end].key == order[first].key)
      end++;
    struct pk_gmon_symbol symbol = choose_alias(candidates, first, end);
    // As in gprof, an external table's symbols have no file.
    symbol.is_located = options->table_path && !options->by_line;
    bool is_dropped = symbol.is_local && (options->drops_locals ||
                                          (options->drops_local_labels && !symbol.is_function));
    if (!is_dropped)
      PK_PUSH(*symbols, symbol);
    else if (symbols->size && symbol.end > symbol.address)
      PK_LAST(*symbols).end = symbol.end;
  }
}

static bool is_same_line(const struct pk_gmon_symbol *a, const struct pk_gmon_symbol *b) {
  return a->line == b->line && a->path == b->path && strcmp(a->name, b->name) == 0;
}

// Cuts each symbol wherever function, file or line changes. Inlined code takes its own name.
static void split_into_lines(struct pk_gmon_symbols *symbols) {
  symbols->lines = pk_lines_open(symbols->object);
  size_t start_count, next = 0, count = symbols->size;
  PK_AUTO_FREE struct pk_line_start *starts = pk_lines_list(symbols->lines, &start_count);
  if (!start_count)
    pk_warn("%s has no line information; build it with -g", symbols->object->input->name);
  PK_AUTO_FREE struct pk_gmon_symbol *whole = symbols->data;
  symbols->data = NULL;
  symbols->size = symbols->capacity = 0;
  for (const struct pk_gmon_symbol *symbol = whole; symbol < whole + count; symbol++) {
    PK_PUSH(*symbols, *symbol);
    struct pk_gmon_symbol previous = *pk_gmon_locate(symbols, symbols->size - 1);
    for (; next < start_count && starts[next].address < symbol->end; next++) {
      const struct pk_line_start *start = &starts[next];
      struct pk_gmon_symbol piece = {
          .name = start->inlined_function ? start->inlined_function : symbol->name,
          .address = start->address,
          .end = symbol->end,
          .path = start->location.path,
          .line = start->location.line,
          .section = symbol->section,
          .table_index = UINT32_MAX,
          .is_local = symbol->is_local,
          .is_located = true,
      };
      if (piece.address < symbol->address || !piece.line || is_same_line(&piece, &previous))
        continue;
      previous = piece;
      if (piece.address > symbol->address) {
        PK_LAST(*symbols).end = piece.address;
        PK_PUSH(*symbols, piece);
      }
    }
  }
}

static void index_addresses(struct pk_gmon_symbols *symbols) {
  size_t count = symbols->sorted_count = symbols->size;
  uint64_t low = symbols->data[0].address;
  while ((PK_LAST(*symbols).address - low) >> symbols->slice_bits > count)
    symbols->slice_bits++;
  symbols->addresses = PK_NEW(struct pk_keyed, count);
  symbols->slice_starts = PK_NEW(uint32_t, count + 2);
  for (size_t i = 0; i < count; i++) {
    symbols->addresses[i].key = symbols->data[i].address;
    symbols->slice_starts[((symbols->data[i].address - low) >> symbols->slice_bits) + 1]++;
  }
  for (size_t slice = 0; slice <= count; slice++)
    symbols->slice_starts[slice + 1] += symbols->slice_starts[slice];
}

struct pk_error *pk_gmon_symbols_read(const struct pk_object *object,
                                      const struct pk_gmon_symbol_options *options,
                                      struct pk_gmon_symbols *symbols) {
  symbols->object = object;
  symbols->demangling = options->demangling;
  symbols->by_line = options->by_line;
  if (object->format == PK_OBJECT_MACHO || !object->has_section_addresses || !object->sections.size)
    return pk_error_new("%s: not a linked ELF or PE program with sections", object->input->name);
  PK_AUTO(candidates) candidates = {symbols};
  PK_TRY(list_candidates(&candidates, options->table_path));
  pk_sort_keyed(candidates.by_address.data, candidates.by_address.size);
  choose_symbols(&candidates, options);
  if (!symbols->size) {
    struct pk_error *error = pk_error_new("%s: no symbols", object->input->name);
    error->hint = "if it was stripped, give the file from before, or its separate debug file";
    return error;
  }
  if (options->by_line)
    split_into_lines(symbols);
  index_addresses(symbols);
  return NULL;
}

void pk_gmon_symbols_cleanup(struct pk_gmon_symbols *symbols) {
  free(symbols->data);
  free(symbols->addresses);
  free(symbols->slice_starts);
  pk_idmap_cleanup(&symbols->added_rows);
  pk_arena_cleanup(&symbols->names);
  pk_lines_close(symbols->lines);
}

const struct pk_gmon_symbol *pk_gmon_locate(struct pk_gmon_symbols *symbols, size_t index) {
  struct pk_gmon_symbol *symbol = &symbols->data[index];
  if (symbol->is_located)
    return symbol;
  if (!symbols->lines)
    symbols->lines = pk_lines_open(symbols->object);
  struct pk_source_location location = pk_lines_find(symbols->lines, symbol->address);
  symbol->path = location.line ? location.path : NULL;
  symbol->line = location.line;
  symbol->is_located = true;
  return symbol;
}

uint32_t pk_gmon_add_row(struct pk_gmon_symbols *symbols, struct pk_str name, uint32_t section,
                         uint64_t address) {
  PK_PUSH(*symbols, (struct pk_gmon_symbol){
                        .name = pk_arena_copy(&symbols->names, name).data,
                        .address = address,
                        .end = address,
                        .section = section,
                        .is_function = true,
                        .is_located = true,
                    });
  return (uint32_t)symbols->size - 1;
}

uint32_t pk_gmon_unnamed_code(struct pk_gmon_symbols *symbols, uint64_t begin, uint64_t end) {
  const struct pk_object *object = symbols->object;
  for (uint32_t index = 0; index < object->sections.size; index++) {
    const struct pk_section *section = &object->sections.data[index];
    if (!section->is_code || section->address >= end || section->address + section->size <= begin)
      continue;
    size_t row = symbols->sorted_count + pk_idmap_intern(&symbols->added_rows, index);
    if (row == symbols->size) {
      PK_AUTO(pk_buffer) name = {0};
      pk_put_format(&name, "<%s>", section->name);
      pk_gmon_add_row(symbols, pk_buffer_str(&name), index, section->address);
    }
    return (uint32_t)row;
  }
  return PK_NO_ID;
}
