#include "unwind_rules.h"

#include "../symbols/symbol_list.h"
#include "profkit/object/debug_info.h"
#include "profkit/support/base/diagnostics.h"

#include <dwarf.h>
#include <pthread.h>

enum { EXPRESSION_DEPTH = 16 };

// The process starts this near its entry point, in code that may have no rule.
enum { ENTRY_CODE_SIZE = 64 };

struct expression {
  const Dwarf_Op *operations;
  size_t count;
};

struct saved_register {
  unsigned number;
  struct expression place;
};

struct pk_unwind_rule {
  struct expression frame_address;
  unsigned return_register;
  bool is_root, is_signal_frame;
  size_t saved_count;
  struct saved_register saved[]; // any other register keeps its value
};

struct pk_unwind_table {
  const struct pk_object *object;
  pthread_mutex_t lock;
  Dwarf_CFI *eh_frame;
  struct pk_debug_info debug_frame;
  Dwarf *debug_frame_handle; // null if there is no such section
  bool has_tried_debug_frame;
  struct pk_idmap addresses;
  PK_VECTOR(const struct pk_unwind_rule *) rules; // by id in `addresses`
  struct pk_arena memory;
};

struct pk_unwind_table *pk_unwind_table_new(const struct pk_object *object) {
  struct pk_unwind_table *table = PK_NEW(struct pk_unwind_table, 1);
  *table =
      (struct pk_unwind_table){object, PTHREAD_MUTEX_INITIALIZER, dwarf_getcfi_elf(object->elf)};
  return table;
}

void pk_unwind_table_free(struct pk_unwind_table *table) {
  if (!table)
    return;
  dwarf_cfi_end(table->eh_frame);
  dwarf_end(table->debug_frame_handle);
  pk_debug_info_cleanup(&table->debug_frame);
  pk_idmap_cleanup(&table->addresses);
  free((void *)table->rules.data);
  pk_arena_cleanup(&table->memory);
  free(table);
}

static struct expression keep(struct pk_unwind_table *table, const Dwarf_Op *operations,
                              size_t count) {
  Dwarf_Op *copy = pk_arena_alloc(&table->memory, count * sizeof *copy);
  return (struct expression){count ? memcpy(copy, operations, count * sizeof *copy) : copy, count};
}

// libdw gives no operations for a register that keeps its value, and for one that is undefined;
// only for the second does it point to the memory that it was lent.
static const struct pk_unwind_rule *make_rule(struct pk_unwind_table *table, Dwarf_Frame *frame) {
  struct saved_register saved[PK_UNWIND_REGISTERS];
  struct pk_unwind_rule head = {0};
  Dwarf_Op lent[3], *operations;
  size_t count;
  int return_register = dwarf_frame_info(frame, NULL, NULL, &head.is_signal_frame);
  if (return_register < 0 || return_register >= PK_UNWIND_REGISTERS ||
      dwarf_frame_cfa(frame, &operations, &count) != 0)
    return NULL;
  head.return_register = (unsigned)return_register;
  head.frame_address = keep(table, operations, count);
  for (int number = 0; number < PK_UNWIND_REGISTERS; number++) {
    if (dwarf_frame_register(frame, number, lent, &operations, &count) != 0)
      return NULL;
    head.is_root |= number == return_register && !count && operations;
    if (count)
      saved[head.saved_count++] =
          (struct saved_register){(unsigned)number, keep(table, operations, count)};
  }
  struct pk_unwind_rule *rule =
      pk_arena_alloc(&table->memory, sizeof head + head.saved_count * sizeof *saved);
  *rule = head;
  memcpy(rule->saved, saved, head.saved_count * sizeof *saved);
  return rule;
}

static Dwarf_CFI *open_debug_frame(struct pk_unwind_table *table) {
  if (!table->has_tried_debug_frame &&
      !pk_warn_of(pk_debug_info_load_frames(&table->debug_frame, table->object)) &&
      table->debug_frame.sections[PK_DEBUG_FRAME].size)
    table->debug_frame_handle = pk_debug_info_new_handle(&table->debug_frame);
  table->has_tried_debug_frame = true;
  return dwarf_getcfi(table->debug_frame_handle);
}

// Most linkers write no rules for the PLT. A stub leaves the return address where the call put it.
static const struct pk_unwind_rule *make_stub_rule(struct pk_unwind_table *table) {
  enum { X86_RSP = 7, X86_RIP = 16, AARCH64_LR = 30, AARCH64_SP = 31 };
  static const Dwarf_Op x86_frame = {.atom = DW_OP_breg0 + X86_RSP, .number = 8};
  static const Dwarf_Op x86_top = {.atom = DW_OP_breg0 + X86_RSP};
  static const Dwarf_Op aarch64_frame = {.atom = DW_OP_breg0 + AARCH64_SP};
  static const struct pk_unwind_rule aarch64_rule = {.frame_address = {&aarch64_frame, 1},
                                                     .return_register = AARCH64_LR};
  if (table->object->machine == EM_AARCH64)
    return &aarch64_rule;
  struct pk_unwind_rule *rule = pk_arena_alloc(&table->memory, sizeof *rule + sizeof *rule->saved);
  *rule = (struct pk_unwind_rule){
      .frame_address = {&x86_frame, 1}, .return_register = X86_RIP, .saved_count = 1};
  rule->saved[0] = (struct saved_register){X86_RIP, {&x86_top, 1}};
  return rule;
}

static const struct pk_unwind_rule *guess_rule(struct pk_unwind_table *table, uint64_t address) {
  static const struct pk_unwind_rule root = {.is_root = true};
  const struct pk_object *object = table->object;
  PK_FOR_EACH (section, object->sections)
    if (address - section->address < section->size && pk_is_plt(section))
      return make_stub_rule(table);
  return object->entry && address - object->entry < ENTRY_CODE_SIZE ? &root : NULL;
}

static const struct pk_unwind_rule *look_up(struct pk_unwind_table *table, uint64_t address) {
  Dwarf_Frame *frame = NULL;
  if (dwarf_cfi_addrframe(table->eh_frame, address, &frame) != 0 &&
      dwarf_cfi_addrframe(open_debug_frame(table), address, &frame) != 0)
    return guess_rule(table, address);
  const struct pk_unwind_rule *rule = make_rule(table, frame);
  free(frame);
  return rule;
}

const struct pk_unwind_rule *pk_unwind_find_rule(struct pk_unwind_table *table, uint64_t address) {
  pthread_mutex_lock(&table->lock);
  uint32_t id = pk_idmap_intern(&table->addresses, address);
  if (id == table->rules.size)
    PK_PUSH(table->rules, look_up(table, address));
  const struct pk_unwind_rule *rule = table->rules.data[id];
  pthread_mutex_unlock(&table->lock);
  return rule;
}

bool pk_unwind_read(const struct pk_unwind_state *state, uint64_t address, uint64_t *value) {
  uint64_t offset = address - state->stack_address;
  if (offset > state->stack.size || state->stack.size - offset < sizeof *value)
    return false;
  *value = pk_load64(state->stack.data + offset, state->big_endian);
  return true;
}

struct evaluator {
  const struct pk_unwind_state *state;
  uint64_t frame_address;
  uint64_t stack[EXPRESSION_DEPTH];
  size_t depth;
  bool is_value; // and not the address of one
};

static bool push(struct evaluator *evaluator, uint64_t value) {
  if (evaluator->depth == EXPRESSION_DEPTH)
    return false;
  evaluator->stack[evaluator->depth++] = value;
  return true;
}

static bool push_register(struct evaluator *evaluator, uint64_t number, uint64_t offset) {
  return number < PK_UNWIND_REGISTERS &&
         push(evaluator, evaluator->state->registers[number] + offset);
}

static bool combine(struct evaluator *evaluator, unsigned operation) {
  if (evaluator->depth < 2)
    return false;
  uint64_t right = evaluator->stack[--evaluator->depth],
           *left = &evaluator->stack[evaluator->depth - 1];
  switch (operation) {
  case DW_OP_plus:
    *left += right;
    return true;
  case DW_OP_minus:
    *left -= right;
    return true;
  case DW_OP_mul:
    *left *= right;
    return true;
  case DW_OP_and:
    *left &= right;
    return true;
  case DW_OP_shl:
    *left = right < 64 ? *left << right : 0;
    return true;
  case DW_OP_ge:
    *left = (int64_t)*left >= (int64_t)right;
    return true;
  default:
    return false;
  }
}

// The operations that compilers, linkers and C libraries use in call frame information.
static bool execute(struct evaluator *evaluator, const Dwarf_Op *operation) {
  unsigned code = operation->atom;
  uint64_t *top = evaluator->depth ? &evaluator->stack[evaluator->depth - 1] : NULL;
  if (code == DW_OP_call_frame_cfa)
    return push(evaluator, evaluator->frame_address);
  if (code == DW_OP_plus_uconst)
    return push(evaluator, operation->number) && combine(evaluator, DW_OP_plus);
  if (code == DW_OP_bregx)
    return push_register(evaluator, operation->number, operation->number2);
  if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
    return push_register(evaluator, code - DW_OP_breg0, operation->number);
  if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
    return push(evaluator, code - DW_OP_lit0);
  if (code >= DW_OP_const1u && code <= DW_OP_consts)
    return push(evaluator, operation->number);
  evaluator->is_value = code == DW_OP_stack_value || code == DW_OP_regx;
  if (evaluator->is_value)
    return code == DW_OP_stack_value || push_register(evaluator, operation->number, 0);
  if (code == DW_OP_deref)
    return top && pk_unwind_read(evaluator->state, *top, top);
  if (code == DW_OP_drop)
    return top && evaluator->depth--;
  return combine(evaluator, code);
}

static bool evaluate(struct evaluator *evaluator, struct expression expression, uint64_t *result) {
  evaluator->depth = 0;
  evaluator->is_value = false;
  for (size_t i = 0; i < expression.count; i++)
    if (!execute(evaluator, &expression.operations[i]))
      return false;
  if (evaluator->depth)
    *result = evaluator->stack[evaluator->depth - 1];
  return evaluator->depth;
}

// A register that cannot be read keeps its value: in an epilogue it has been restored already, and
// its slot lies below the stack pointer, where nothing was copied.
enum pk_unwind_step pk_unwind_step(const struct pk_unwind_rule *rule,
                                   struct pk_unwind_state *state) {
  struct evaluator evaluator = {state};
  if (rule->is_root)
    return PK_UNWIND_AT_ROOT;
  if (!evaluate(&evaluator, rule->frame_address, &evaluator.frame_address))
    return PK_UNWIND_FAILED;
  uint64_t values[PK_UNWIND_REGISTERS];
  for (size_t i = 0; i < rule->saved_count; i++) {
    const struct saved_register *saved = &rule->saved[i];
    bool is_known = evaluate(&evaluator, saved->place, &values[i]) &&
                    (evaluator.is_value || pk_unwind_read(state, values[i], &values[i]));
    if (!is_known && saved->number == rule->return_register)
      return PK_UNWIND_FAILED;
    values[i] = is_known ? values[i] : state->registers[saved->number];
  }
  state->registers[state->stack_pointer] = evaluator.frame_address;
  for (size_t i = 0; i < rule->saved_count; i++)
    state->registers[rule->saved[i].number] = values[i];
  state->pc = state->registers[rule->return_register];
  return rule->is_signal_frame ? PK_UNWOUND_SIGNAL : PK_UNWOUND_CALL;
}
