#include "steps.h"

// glibc rounds a return address down to twice the word size, which can move it out of its function
// and into the padding before.
static uint32_t find_caller(struct pk_gmon_symbols *symbols, uint64_t from) {
  size_t count = pk_gmon_symbols_up_to(symbols, from);
  if (count && from < symbols->data[count - 1].end)
    return (uint32_t)count - 1;
  if (count < symbols->sorted_count && symbols->data[count].end > symbols->data[count].address &&
      symbols->data[count].address - from < 2 * (uint64_t)symbols->object->word.size)
    return (uint32_t)count;
  // A call that never returns may be a function's last instruction.
  if (count && from == symbols->data[count - 1].end && from > symbols->data[count - 1].address)
    return (uint32_t)count - 1;
  return pk_gmon_unnamed_code(symbols, from, from + 1);
}

// A label inside a function is not what was called.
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

void pk_gmon_assign_arcs(struct pk_gmon_analysis *analysis) {
  struct pk_gmon_symbols *symbols = &analysis->symbols;
  PK_AUTO_FREE uint32_t *functions = find_enclosing_functions(symbols);
  PK_FOR_EACH (arc, analysis->profile->arcs) {
    uint32_t caller = find_caller(symbols, arc->from), callee = pk_gmon_symbol_at(symbols, arc->to);
    callee = callee == PK_NO_ID ? pk_gmon_unnamed_code(symbols, arc->to, arc->to + 1)
                                : functions[callee];
    if (caller == PK_NO_ID || callee == PK_NO_ID)
      analysis->strays.arcs++;
    else
      PK_PUSH(analysis->graph.arcs, (struct pk_arc){caller, callee, arc->count});
  }
}
