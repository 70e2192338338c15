// Turns the profile's arcs, which are pairs of addresses, into pairs of symbols.
#include "steps.h"

#include "profkit/object/calls.h"
#include "profkit/support/base/diagnostics.h"

enum { PREFETCH_DISTANCE = 12 };

struct resolver {
  struct pk_gmon_symbols *symbols;
  uint32_t *functions; // by symbol: the function that a label or line is in, or itself
  uint64_t window;     // glibc rounds a return address down to a multiple of this
  bool can_read_calls;
};

static void resolver_cleanup(struct resolver *resolver) { free(resolver->functions); }

static uint32_t *find_enclosing_functions(const struct pk_gmon_symbols *symbols) {
  uint32_t *functions = PK_NEW(uint32_t, symbols->sorted_count);
  uint32_t function = PK_NO_ID;
  for (uint32_t i = 0; i < symbols->sorted_count; i++) {
    if (symbols->data[i].is_function)
      function = i;
    bool is_inside =
        function != PK_NO_ID && symbols->data[function].section == symbols->data[i].section;
    functions[i] = is_inside ? function : i;
  }
  return functions;
}

static enum pk_call_kind find_call(const struct pk_gmon_symbols *symbols, uint32_t symbol,
                                   uint64_t return_address, uint64_t *target) {
  const struct pk_section *code = &symbols->object->sections.data[symbols->data[symbol].section];
  return pk_find_call_before(symbols->object, code, return_address, target);
}

// The symbol that has a direct call to the callee within the window, or else an indirect call.
static uint32_t find_call_site(const struct resolver *resolver, uint64_t from, uint32_t callee) {
  const struct pk_gmon_symbols *symbols = resolver->symbols;
  uint32_t possible = PK_NO_ID;
  for (uint64_t address = from, target; address - from < resolver->window; address++) {
    uint32_t symbol = pk_gmon_symbol_at(symbols, address - 1);
    enum pk_call_kind kind =
        symbol == PK_NO_ID ? PK_NO_CALL : find_call(symbols, symbol, address, &target);
    if (kind == PK_DIRECT_CALL && target == symbols->data[callee].address)
      return symbol;
    if (kind == PK_INDIRECT_CALL && possible == PK_NO_ID)
      possible = symbol;
  }
  return possible;
}

static uint32_t find_caller(const struct resolver *resolver, uint64_t from, uint32_t callee) {
  struct pk_gmon_symbols *symbols = resolver->symbols;
  size_t count = pk_gmon_symbols_up_to(symbols, from);
  const struct pk_gmon_symbol *below = count ? &symbols->data[count - 1] : NULL;
  bool is_unambiguous = below && from > below->address && from < below->end &&
                        below->end - from >= resolver->window - 1;
  uint32_t site = resolver->can_read_calls && !is_unambiguous && callee != PK_NO_ID
                      ? find_call_site(resolver, from, callee)
                      : PK_NO_ID;
  if (site != PK_NO_ID)
    return site;
  if (below && from < below->end)
    return (uint32_t)count - 1;
  // The rounding may have moved the address into the padding before its function.
  if (count < symbols->sorted_count && symbols->data[count].end > symbols->data[count].address &&
      symbols->data[count].address - from < resolver->window)
    return (uint32_t)count;
  // A call that never returns may be a function's last instruction.
  if (below && from == below->end && from > below->address)
    return (uint32_t)count - 1;
  return pk_gmon_unnamed_code(symbols, from, from + 1);
}

static void add_static_calls(struct pk_gmon_analysis *analysis) {
  const struct pk_gmon_symbols *symbols = &analysis->symbols;
  if (!pk_can_find_calls(symbols->object)) {
    pk_warn("-c finds calls only in x86 and AArch64 code");
    return;
  }
  for (uint32_t caller = 0; caller < symbols->sorted_count; caller++) {
    const struct pk_gmon_symbol *symbol = &symbols->data[caller];
    const struct pk_section *code = &symbols->object->sections.data[symbol->section];
    uint64_t end = PK_MIN(symbol->end, code->address + code->bytes.size), target;
    for (uint64_t address = PK_MAX(symbol->address, code->address); address++ < end;) {
      if (find_call(symbols, caller, address, &target) != PK_DIRECT_CALL)
        continue;
      uint32_t callee = pk_gmon_symbol_at(symbols, target);
      if (callee != PK_NO_ID && symbols->data[callee].address == target &&
          symbols->data[callee].is_function &&
          pk_gmon_is_arc_selected(&analysis->selection, caller, callee))
        PK_PUSH(analysis->graph.arcs, (struct pk_arc){caller, callee, 0});
    }
  }
}

void pk_gmon_assign_arcs(struct pk_gmon_analysis *analysis, bool adds_static_calls) {
  const struct pk_gmon *profile = analysis->profile;
  struct pk_gmon_symbols *symbols = &analysis->symbols;
  unsigned word_size = symbols->object->word.size;
  PK_AUTO(resolver) resolver = {
      .symbols = symbols,
      .functions = find_enclosing_functions(symbols),
      .window = 2 * (uint64_t)word_size,
      .can_read_calls = pk_can_find_calls(symbols->object) && profile->histograms.size &&
                        pk_gmon_is_from_glibc(profile->histograms.data, word_size),
  };
  analysis->is_arc_dropped = PK_NEW(bool, profile->arcs.size);
  PK_RESERVE(analysis->graph.arcs, profile->arcs.size);
  // Callees lie all over the program. In a loop of their own, the cache misses overlap.
  PK_AUTO_FREE uint32_t *below = PK_NEW(uint32_t, profile->arcs.size + PREFETCH_DISTANCE);
  for (size_t i = 0; i < profile->arcs.size; i++)
    below[i] = (uint32_t)pk_gmon_symbols_up_to(symbols, profile->arcs.data[i].to);
  PK_FOR_EACH (arc, profile->arcs) {
    const uint32_t *count = &below[arc - profile->arcs.data];
    uint32_t upcoming = PK_MAX(count[PREFETCH_DISTANCE], 1) - 1;
    pk_prefetch(&symbols->data[upcoming].end);
    pk_prefetch(&resolver.functions[upcoming]);
    uint32_t holder = *count && arc->to < symbols->data[*count - 1].end ? *count - 1 : PK_NO_ID;
    uint32_t callee = holder == PK_NO_ID ? pk_gmon_unnamed_code(symbols, arc->to, arc->to + 1)
                                         : resolver.functions[holder];
    uint32_t caller = find_caller(&resolver, arc->from, callee);
    if (caller == PK_NO_ID || callee == PK_NO_ID)
      analysis->outside.arcs++;
    else if (pk_gmon_is_arc_selected(&analysis->selection, caller, callee))
      PK_PUSH(analysis->graph.arcs, (struct pk_arc){caller, callee, arc->count});
    else
      analysis->is_arc_dropped[arc - profile->arcs.data] = true;
  }
  if (adds_static_calls)
    add_static_calls(analysis);
}
