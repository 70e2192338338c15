// The program's functions, from its debug information, and which of their parts are entries.
#include "state.h"

#include "../shares.h"
#include "profkit/object/symbol_table.h"

// Cuts a last component such as `.llvm.123`.
static struct pk_str cut_numbered_suffix(struct pk_str name, const char *suffix) {
  const char *dot = memrchr(name.data, '.', name.size);
  struct pk_str stem = dot ? pk_str_between(name.data, dot) : name;
  return dot && pk_str_drop_suffix(&stem, suffix) ? stem : name;
}

static struct pk_str canonical_name(struct pk_str name) {
  return cut_numbered_suffix(cut_numbered_suffix(name, ".llvm"), ".part");
}

// The producer is such as `GNU C++17 12.2.0 -O2`. Gives 0 for another compiler, or the assembler.
static unsigned parse_gcc_version(const char *producer) {
  struct pk_str rest = pk_str_of(producer ? producer : "");
  if (!pk_str_equal(pk_str_take_word(&rest), PK_STR("GNU")) ||
      pk_str_equal(pk_str_take_word(&rest), PK_STR("AS")))
    return 0;
  uint64_t version;
  return pk_parse_u64(pk_str_take_until(&rest, '.'), &version) ? (unsigned)version : 0;
}

static void add_part(struct pk_code *code, struct pk_code_range range, struct pk_str name,
                     bool is_from_gcc, bool lacks_debug_info) {
  if (!name.size || range.start < code->facts.base)
    return;
  uint32_t name_id = pk_strpool_intern(code->names->symbols, name);
  uint32_t function = pk_idmap_intern(&code->function_names, name_id);
  if (function == code->functions.size)
    PK_PUSH(code->functions,
            (struct pk_code_function){.name = name_id, .lacks_debug_info = lacks_debug_info});
  PK_PUSH(code->functions.data[function].ranges, range);
  PK_PUSH(code->parts, (struct pk_function_part){.range = range,
                                                 .function = function,
                                                 .callee = PK_NO_ID,
                                                 .is_from_gcc = is_from_gcc});
}

// Of parts that start at one address, the first stays.
static void index_parts(struct pk_code *code) {
  pk_address_index_cleanup(&code->part_starts);
  code->part_starts = (struct pk_address_index){0};
  PK_AUTO(pk_idmap) starts = {0};
  for (size_t i = 0; i < code->parts.size; i++) {
    uint64_t start = code->parts.data[i].range.start;
    if (pk_idmap_intern(&starts, start) == code->part_starts.addresses.size)
      PK_PUSH(code->part_starts.addresses, (struct pk_keyed){start, i});
  }
  pk_sort_keyed(code->part_starts.addresses.data, code->part_starts.addresses.size);
  pk_address_index_finish(&code->part_starts);
}

// g++ gives a static function no linkage name, but looks it up in a profile by its symbol.
static struct pk_str name_for_gcc(const struct pk_symbol_table *symbols,
                                  const struct pk_function_range *range) {
  const struct pk_symbol *symbol = pk_symbol_table_find(symbols, range->start);
  if (!symbol || strncmp(range->name, "_Z", 2) == 0 || strncmp(symbol->name, "_Z", 2) != 0)
    return pk_str_of(range->name);
  return (struct pk_str){symbol->name, strcspn(symbol->name, ".")};
}

static void add_debug_info_functions(struct pk_code *code) {
  const struct pk_object *object = code->symbols;
  bool is_for_gcc = code->options->is_for_gcc;
  PK_AUTO(pk_symbol_table)
  symbols =
      pk_symbol_table_build(object, object->symbols.data, is_for_gcc ? object->symbols.size : 0,
                            &(struct pk_symbol_rules){0});
  PK_AUTO(pk_function_range_vector)
  ranges = pk_dwarf_list_functions(code->dwarf, code->options->threads);
  PK_FOR_EACH (range, ranges) {
    unsigned gcc_version = parse_gcc_version(range->producer);
    code->facts.gcc_version = PK_MAX(code->facts.gcc_version, gcc_version);
    add_part(code, (struct pk_code_range){range->start, range->end},
             is_for_gcc ? name_for_gcc(&symbols, range) : pk_str_of(range->name), gcc_version,
             false);
  }
  index_parts(code);
}

// Probes need no debug information. The parts that were split off a function go by its name.
static void add_symbol_functions(struct pk_code *code) {
  static const char *const suffixes[] = {".cold", ".warm", ".destroy", ".resume", ".cleanup"};
  PK_FOR_EACH (symbol, code->symbols->symbols) {
    if (symbol->type != PK_SYMBOL_FUNCTION || !symbol->size ||
        pk_code_part_at(code, symbol->address))
      continue;
    struct pk_str name = cut_numbered_suffix(pk_str_of(symbol->name), ".cold");
    for (size_t i = 0; i < PK_COUNT(suffixes); i++)
      pk_str_drop_suffix(&name, suffixes[i]);
    struct pk_code_range range = {symbol->address, pk_add_capped(symbol->address, symbol->size)};
    add_part(code, range, canonical_name(name), false, true);
  }
  index_parts(code);
}

static void find_entries(struct pk_code *code) {
  PK_AUTO_FREE bool *has_entry = PK_NEW(bool, code->functions.size);
  PK_FOR_EACH (symbol, code->symbols->symbols) {
    const struct pk_function_part *part = pk_code_part_at(code, symbol->address);
    if (!part || !pk_is_code_symbol(code->symbols, symbol))
      continue;
    const struct pk_code_function *function = &code->functions.data[part->function];
    struct pk_str name = pk_sprof_name(code->names, function->name);
    if (function->ranges.size > 1 && !pk_str_equal(canonical_name(pk_str_of(symbol->name)), name))
      continue;
    code->parts.data[part - code->parts.data].callee =
        pk_strpool_intern(code->names->symbols, canonical_name(name));
    has_entry[part->function] = true;
  }
  size_t lacking = 0;
  for (size_t i = 0; i < code->functions.size; i++) {
    lacking += !has_entry[i];
    if (!has_entry[i] && code->options->warns_in_detail)
      pk_warn("Failed to determine function entry for %s due to inconsistent name from symbol "
              "table and dwarf info.",
              pk_sprof_name(code->names, code->functions.data[i].name).data);
  }
  pk_warn_of_share(lacking, code->functions.size,
                   "of functions failed to determine function entry due to inconsistent name from "
                   "symbol table and dwarf info.");
}

void pk_code_list_functions(struct pk_code *code) {
  add_debug_info_functions(code);
  if (code->uses_probes && code->options->takes_functions_from_symbols)
    add_symbol_functions(code);
  find_entries(code);
  code->facts.function_count = (uint32_t)code->functions.size;
}

const struct pk_function_part *pk_code_part_at(const struct pk_code *code, uint64_t address) {
  size_t count = pk_count_addresses_up_to(&code->part_starts, address);
  if (!count)
    return NULL;
  const struct pk_function_part *part =
      &code->parts.data[code->part_starts.addresses.data[count - 1].value];
  return address < part->range.end ? part : NULL;
}

const struct pk_code_range *pk_code_range_at(const struct pk_code *code, uint64_t address) {
  const struct pk_function_part *part = pk_code_part_at(code, address);
  return part ? &part->range : NULL;
}

uint32_t pk_code_callee_at(struct pk_code *code, uint64_t address) {
  const struct pk_function_part *part = pk_code_part_at(code, address);
  return part && part->range.start == address ? part->callee : PK_NO_ID;
}

uint32_t pk_code_function_at(const struct pk_code *code, uint64_t address) {
  const struct pk_function_part *part = pk_code_part_at(code, address);
  return part ? part->function : PK_NO_ID;
}

uint32_t pk_code_function_named(const struct pk_code *code, uint32_t name) {
  return pk_idmap_find(&code->function_names, name);
}

uint32_t pk_code_function_name(const struct pk_code *code, uint32_t function) {
  return code->functions.data[function].name;
}

bool pk_code_lacks_debug_info(const struct pk_code *code, uint32_t function) {
  return code->functions.data[function].lacks_debug_info;
}

struct pk_code_ranges pk_code_function_ranges(const struct pk_code *code, uint32_t function) {
  const struct pk_code_function *found = &code->functions.data[function];
  return (struct pk_code_ranges){found->ranges.data, found->ranges.size};
}
