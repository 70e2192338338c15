#include "profkit/gmon/read/symbols.h"

#include "nm.h"
#include "profkit/object/symbol_table.h"
#include "profkit/support/base/diagnostics.h"

// The symbols that nm has listed.
struct external_table {
  struct pk_gmon_symbols *symbols;
  PK_VECTOR(struct pk_symbol) entries;
};

static void external_table_cleanup(struct external_table *table) { free(table->entries.data); }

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
  struct external_table *table = context;
  const struct pk_object *object = table->symbols->object;
  const struct pk_section *code = pk_object_find_code(object, entry->address);
  if (entry->name.data[0] == '$' ||
      (object->format == PK_OBJECT_PE && pk_is_pe_marker(entry->name)))
    return;
  PK_PUSH(table->entries, (struct pk_symbol){
                              .name = pk_arena_copy(&table->symbols->names, entry->name).data,
                              .address = entry->address,
                              .size = entry->size,
                              .section = code ? (uint32_t)(code - object->sections.data) : 0,
                              .binding = entry->type == 't' ? PK_SYMBOL_LOCAL : PK_SYMBOL_GLOBAL,
                              .type = PK_SYMBOL_FUNCTION,
                          });
}

static bool is_any(const struct pk_object *object, const struct pk_symbol *symbol) {
  (void)object;
  (void)symbol;
  return true;
}

// Of several names for one address gprof prefers a global one, then a function's, and then the one
// with fewer underscores before it.
static uint64_t rank_alias(const struct pk_symbol *symbol) {
  size_t underscores = PK_MIN(strspn(symbol->name, "_"), 2);
  return (symbol->binding != PK_SYMBOL_LOCAL ? 8U : 0) +
         (symbol->type == PK_SYMBOL_FUNCTION ? 4U : 0) + (2 - underscores);
}

static void choose_symbols(struct pk_gmon_symbols *symbols, const struct pk_symbol *candidates,
                           size_t count, const struct pk_gmon_symbol_options *options) {
  const struct pk_symbol_rules rules = {.is_wanted = options->table_path ? is_any : is_wanted,
                                        .rank = rank_alias};
  PK_AUTO(pk_symbol_table) table =
      pk_symbol_table_build(symbols->object, candidates, count, &rules);
  PK_FOR_EACH (range, table.ranges) {
    struct pk_gmon_symbol symbol = {
        .name = range->symbol->name,
        .address = range->start,
        .end = range->end,
        .section = range->symbol->section,
        .table_index = (uint32_t)(range->symbol - candidates),
        .is_local = range->symbol->binding == PK_SYMBOL_LOCAL,
        .is_function = range->symbol->type == PK_SYMBOL_FUNCTION,
    };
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
static void split_into_lines(struct pk_gmon_symbols *symbols, bool may_lack_lines) {
  symbols->dwarf = pk_dwarf_open(symbols->object, PK_PATHS_AS_GNU);
  size_t next = 0, count = symbols->size;
  PK_AUTO(pk_line_start_vector) starts = pk_dwarf_list_lines(symbols->dwarf);
  if (!starts.size && !may_lack_lines)
    pk_warn("%s has no line information; build it with -g", symbols->object->input->name);
  PK_AUTO_FREE struct pk_gmon_symbol *whole = symbols->data;
  symbols->data = NULL;
  symbols->size = symbols->capacity = 0;
  for (const struct pk_gmon_symbol *symbol = whole; symbol < whole + count; symbol++) {
    PK_PUSH(*symbols, *symbol);
    struct pk_gmon_symbol previous = *pk_gmon_locate(symbols, symbols->size - 1);
    for (; next < starts.size && starts.data[next].address < symbol->end; next++) {
      const struct pk_line_start *start = &starts.data[next];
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
  symbols->sorted_count = symbols->size;
  PK_RESERVE(symbols->starts.addresses, symbols->size);
  PK_FOR_EACH (symbol, *symbols)
    PK_PUSH(symbols->starts.addresses, (struct pk_keyed){.key = symbol->address});
  pk_address_index_finish(&symbols->starts);
}

struct pk_error *pk_gmon_symbols_read(const struct pk_object *object,
                                      const struct pk_gmon_symbol_options *options,
                                      struct pk_gmon_symbols *symbols) {
  symbols->object = object;
  symbols->demangling = options->demangling;
  symbols->by_line = options->by_line;
  if (object->format == PK_OBJECT_MACHO || !object->has_section_addresses || !object->sections.size)
    return pk_error_new("%s: not a linked ELF or PE program with sections", object->input->name);
  if (options->table_path) {
    PK_AUTO(external_table) table = {.symbols = symbols};
    PK_TRY(pk_read_nm(options->table_path, add_external_symbol, &table));
    choose_symbols(symbols, table.entries.data, table.entries.size, options);
  } else if (!object->is_stripped) {
    choose_symbols(symbols, object->symbols.data, object->symbols.size, options);
  }
  if (!symbols->size) {
    struct pk_error *error = pk_error_new("%s: no symbols", object->input->name);
    error->hint = "if it was stripped, give the file from before, or its separate debug file";
    return error;
  }
  if (options->by_line)
    split_into_lines(symbols, options->may_lack_lines);
  index_addresses(symbols);
  return NULL;
}

void pk_gmon_symbols_cleanup(struct pk_gmon_symbols *symbols) {
  free(symbols->data);
  pk_address_index_cleanup(&symbols->starts);
  pk_idmap_cleanup(&symbols->added_rows);
  pk_arena_cleanup(&symbols->names);
  pk_dwarf_close(symbols->dwarf);
}

const struct pk_gmon_symbol *pk_gmon_locate(struct pk_gmon_symbols *symbols, size_t index) {
  struct pk_gmon_symbol *symbol = &symbols->data[index];
  if (symbol->is_located)
    return symbol;
  if (!symbols->dwarf)
    symbols->dwarf = pk_dwarf_open(symbols->object, PK_PATHS_AS_GNU);
  struct pk_source_location location = pk_dwarf_find_line(symbols->dwarf, symbol->address);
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
