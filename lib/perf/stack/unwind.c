// Unwinds the copy of the stack that `perf record --call-graph=dwarf` takes with each sample.
#include "stack.h"
#include "unwind_rules.h"

enum { FRAME_LIMIT = 8192 };

struct machine {
  const char *name;
  unsigned pc;                               // perf's number
  unsigned stack_pointer, frame_pointer;     // DWARF's numbers
  uint64_t code_mask;                        // takes off a pointer's authentication code
  uint8_t perf_numbers[PK_UNWIND_REGISTERS]; // by DWARF's number
  unsigned register_count;
};

static const struct machine machines[] = {
    {.name = "x86_64",
     .pc = 8,
     .stack_pointer = 7,
     .frame_pointer = 6,
     .code_mask = UINT64_MAX,
     .perf_numbers = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
     .register_count = 17},
    {.name = "aarch64",
     .pc = 32,
     .stack_pointer = 31,
     .frame_pointer = 29,
     .code_mask = (UINT64_C(1) << 48) - 1,
     .perf_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
     .register_count = 32},
};

// A killed recording does not name its machine, but perf asks for these registers on each.
static const struct machine *find_machine(const struct pk_perf_recording *recording,
                                          const struct pk_perf_event *event) {
  const char *name = recording->machine;
  if (!name)
    name = event->user_registers == 0xff0fff                      ? "x86_64"
           : (event->user_registers & 0x1ffffffff) == 0x1ffffffff ? "aarch64"
                                                                  : "";
  for (size_t i = 0; i < PK_COUNT(machines); i++)
    if (strcmp(machines[i].name, strcmp(name, "arm64") == 0 ? "aarch64" : name) == 0)
      return &machines[i];
  return NULL;
}

bool pk_perf_can_unwind(const struct pk_perf_recording *recording,
                        const struct pk_perf_event *event) {
  const struct machine *machine = find_machine(recording, event);
  return machine && event->user_registers >> machine->pc & 1 &&
         event->user_registers >> machine->perf_numbers[machine->stack_pointer] & 1;
}

static uint64_t read_register(const struct pk_perf_sample *sample, uint64_t mask, unsigned number) {
  size_t index = (size_t)__builtin_popcountll(mask & ((UINT64_C(1) << number) - 1));
  return mask >> number & 1 ? pk_perf_word(sample->registers, index) : 0;
}

// The cache holds offsets below 2^32, which all but huge files have.
static const struct pk_unwind_rule *find_rule(struct pk_perf_stack *stack, uint32_t module,
                                              uint64_t offset) {
  if (offset > UINT32_MAX)
    return pk_perf_find_unwind_rule(stack->binaries, module, offset);
  uint32_t id = pk_idmap_intern(&stack->places, pk_pair(module, (uint32_t)offset));
  if (id == stack->rules.size)
    PK_PUSH(stack->rules, pk_perf_find_unwind_rule(stack->binaries, module, offset));
  return stack->rules.data[id];
}

// A JIT compiler's code has no rules. Where it keeps frame pointers, each points to the next, and
// the return address follows that.
static enum pk_unwind_step follow_frame_pointer(const struct machine *machine,
                                                struct pk_unwind_state *state) {
  uint64_t *frame = &state->registers[machine->frame_pointer], address = *frame;
  if (address < state->registers[machine->stack_pointer] ||
      !pk_unwind_read(state, address + 8, &state->pc) || !pk_unwind_read(state, address, frame))
    return PK_UNWIND_FAILED;
  state->registers[machine->stack_pointer] = address + 16;
  return PK_UNWOUND_CALL;
}

static enum pk_unwind_step step(struct pk_perf_stack *stack, const struct machine *machine,
                                const struct pk_perf_map *map, uint64_t address,
                                struct pk_unwind_state *state) {
  if (stack->binaries->recording->modules.data[map->module].kind == PK_PERF_ANONYMOUS)
    return follow_frame_pointer(machine, state);
  const struct pk_unwind_rule *rule =
      find_rule(stack, map->module, address - map->start + map->offset);
  return rule ? pk_unwind_step(rule, state) : PK_UNWIND_FAILED;
}

void pk_perf_unwind(struct pk_perf_stack *stack, const struct pk_perf_sample *sample,
                    struct pk_perf_view view) {
  const struct pk_perf_recording *recording = stack->binaries->recording;
  const struct pk_perf_event *event = &recording->events.data[sample->event];
  const struct machine *machine = find_machine(recording, event);
  struct pk_unwind_state state = {.pc = read_register(sample, event->user_registers, machine->pc),
                                  .stack_pointer = machine->stack_pointer,
                                  .stack = sample->stack,
                                  .big_endian = recording->big_endian};
  for (unsigned i = 0; i < machine->register_count; i++)
    state.registers[i] = read_register(sample, event->user_registers, machine->perf_numbers[i]);
  state.stack_address = state.registers[machine->stack_pointer];

  uint64_t address = state.pc;
  const struct pk_perf_map *map = pk_perf_find_map(view, address);
  PK_PUSH(stack->frames, (struct pk_perf_frame){address, PK_PERF_IN_USER});
  enum pk_unwind_step outcome = PK_UNWIND_FAILED;
  while (map && stack->frames.size < FRAME_LIMIT) {
    uint64_t pc = state.pc, stack_pointer = state.registers[machine->stack_pointer];
    outcome = step(stack, machine, map, address, &state);
    state.pc &= machine->code_mask;
    if (outcome == PK_UNWOUND_CALL && !state.pc)
      outcome = PK_UNWIND_AT_ROOT;
    bool has_moved = state.pc != pc || state.registers[machine->stack_pointer] != stack_pointer;
    if (outcome >= PK_UNWIND_AT_ROOT || !has_moved)
      break;
    address = state.pc - (outcome == PK_UNWOUND_CALL);
    map = pk_perf_find_map(view, address);
    if (map)
      PK_PUSH(stack->frames, (struct pk_perf_frame){address, PK_PERF_IN_USER});
  }
  stack->is_cut = outcome != PK_UNWIND_AT_ROOT;
}

// On AArch64 perf records the link register beside a chain, which misses the caller of a function
// that has not saved that register. Only the rule of such a function needs nothing from the stack.
void pk_perf_add_leaf_caller(struct pk_perf_stack *stack, const struct pk_perf_sample *sample,
                             struct pk_perf_view view, size_t leaf) {
  enum { LINK_REGISTER = 30 };
  const struct pk_perf_recording *recording = stack->binaries->recording;
  const struct pk_perf_event *event = &recording->events.data[sample->event];
  const struct machine *machine = find_machine(recording, event);
  uint64_t address = stack->frames.data[leaf].address;
  const struct pk_perf_map *map = pk_perf_find_map(view, address);
  if (!machine || strcmp(machine->name, "aarch64") != 0 || !map)
    return;
  struct pk_unwind_state state = {.stack_pointer = machine->stack_pointer};
  state.registers[LINK_REGISTER] = read_register(sample, event->user_registers, LINK_REGISTER);
  if (step(stack, machine, map, address, &state) != PK_UNWOUND_CALL || !state.pc)
    return;
  PK_PUSH(stack->frames, (struct pk_perf_frame){0});
  struct pk_perf_frame *caller = &stack->frames.data[leaf + 1];
  memmove(caller + 1, caller, (stack->frames.size - leaf - 2) * sizeof *caller);
  *caller = (struct pk_perf_frame){(state.pc & machine->code_mask) - 1, PK_PERF_IN_USER};
}
