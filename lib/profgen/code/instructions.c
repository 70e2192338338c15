#include "state.h"

#include <stdatomic.h>

static void add_start(struct pk_code *code, uint64_t address) {
  const struct pk_object *program = code->facts.program;
  const struct pk_section *section = pk_object_find_code(program, address);
  if (section && address - section->address < section->bytes.size &&
      strcmp(section->name, ".plt") != 0)
    PK_PUSH(code->stretch_starts.addresses,
            (struct pk_keyed){address, (uint64_t)(section - program->sections.data)});
}

struct pk_error *pk_code_list_stretches(struct pk_code *code) {
  PK_FOR_EACH (symbol, code->symbols->symbols)
    if (pk_is_code_symbol(code->symbols, symbol))
      add_start(code, symbol->address);
  PK_FOR_EACH (part, code->parts)
    add_start(code, part->range.start);
  struct pk_keyed *starts = code->stretch_starts.addresses.data;
  pk_sort_keyed(starts, code->stretch_starts.addresses.size);
  size_t count = 0;
  PK_FOR_EACH (start, code->stretch_starts.addresses)
    if (!count || starts[count - 1].key != start->key)
      starts[count++] = *start;
  code->stretch_starts.addresses.size = count;
  if (!count)
    return pk_error_new("%s has no symbols; give the file from before it was stripped, or name its "
                        "debug file with --debug-binary",
                        code->options->binary);
  pk_address_index_finish(&code->stretch_starts);

  code->stretches = PK_NEW(struct pk_stretch, count);
  for (size_t i = 0; i < count; i++) {
    struct pk_stretch *stretch = &code->stretches[i];
    stretch->section = &code->facts.program->sections.data[starts[i].value];
    stretch->start = starts[i].key;
    stretch->end = pk_add_capped(stretch->section->address, stretch->section->bytes.size);
    if (i + 1 < count)
      stretch->end = PK_MIN(stretch->end, starts[i + 1].key);
  }
  code->facts.start = starts->key;
  if (code->stretches[count - 1].end - starts->key >= UINT32_MAX)
    return pk_error_new("%s: its code spans more than 4 GB", code->options->binary);
  return NULL;
}

static struct pk_decoded_stretch *decode(const struct pk_code *code,
                                         const struct pk_stretch *stretch) {
  size_t size = stretch->end - stretch->start, groups = size / 32 + 1;
  struct pk_decoded_stretch *decoded =
      pk_alloc(1, sizeof *decoded + groups * sizeof *decoded->starts);
  struct pk_str bytes =
      pk_str_skip(stretch->section->bytes, stretch->start - stretch->section->address);
  for (size_t at = 0; at < size;) {
    struct pk_instruction instruction = code->decode(pk_str_skip(bytes, at));
    instruction.address = stretch->start + at;
    if (instruction.length) {
      PK_PUSH(decoded->instructions, instruction);
      decoded->starts[at / 32].bits |= UINT32_C(1) << at % 32;
    }
    at += instruction.length ? instruction.length : code->instruction_alignment;
  }
  PK_RESERVE(decoded->instructions, 0);
  for (size_t i = 1; i < groups; i++) {
    const struct pk_instruction_starts *previous = &decoded->starts[i - 1];
    decoded->starts[i].before = previous->before + (uint32_t)__builtin_popcount(previous->bits);
  }
  return decoded;
}

// Two threads may both decode a stretch. The first result stays.
static const struct pk_decoded_stretch *get_decoded(const struct pk_code *code,
                                                    struct pk_stretch *stretch) {
  struct pk_decoded_stretch *known = stretch->decoded;
  if (known)
    return known;
  struct pk_decoded_stretch *decoded = decode(code, stretch);
  if (atomic_compare_exchange_strong(&stretch->decoded, &known, decoded))
    return decoded;
  free(decoded->instructions.data);
  free(decoded);
  return known;
}

// How many of the stretch's instructions start below the address.
static size_t count_below(const struct pk_code *code, struct pk_stretch *stretch,
                          uint64_t address) {
  uint64_t at = PK_MIN(PK_MAX(address, stretch->start), stretch->end) - stretch->start;
  const struct pk_instruction_starts *starts = &get_decoded(code, stretch)->starts[at / 32];
  return starts->before + (size_t)__builtin_popcount(starts->bits & ((UINT32_C(1) << at % 32) - 1));
}

struct pk_stretch *pk_code_stretch_at(const struct pk_code *code, uint64_t address) {
  size_t count = pk_count_addresses_up_to(&code->stretch_starts, address);
  return count && address < code->stretches[count - 1].end ? &code->stretches[count - 1] : NULL;
}

bool pk_code_covers(const struct pk_code *code, uint64_t address) {
  return pk_code_stretch_at(code, address) != NULL;
}

const struct pk_instruction *pk_code_instruction_at(const struct pk_code *code, uint64_t address) {
  struct pk_stretch *stretch = pk_code_stretch_at(code, address);
  if (!stretch)
    return NULL;
  const struct pk_decoded_stretch *decoded = get_decoded(code, stretch);
  uint64_t at = address - stretch->start;
  if (!(decoded->starts[at / 32].bits >> at % 32 & 1))
    return NULL;
  return &decoded->instructions.data[count_below(code, stretch, address)];
}

struct pk_instructions pk_code_instructions(struct pk_code *code, uint64_t start, uint64_t end) {
  size_t first = pk_count_addresses_up_to(&code->stretch_starts, start);
  size_t limit = start <= end ? pk_count_addresses_up_to(&code->stretch_starts, end) : 0;
  first -= first > 0;
  code->joined.size = 0;
  for (size_t i = first; i < limit; i++) {
    struct pk_stretch *stretch = &code->stretches[i];
    size_t skipped = count_below(code, stretch, start);
    struct pk_instructions found = {get_decoded(code, stretch)->instructions.data + skipped,
                                    count_below(code, stretch, pk_add_capped(end, 1)) - skipped};
    if (limit - first == 1)
      return found;
    PK_APPEND(code->joined, found.data, found.size);
  }
  return (struct pk_instructions){code->joined.data, code->joined.size};
}

enum pk_instruction_kind pk_code_kind_at(struct pk_code *code, uint64_t address) {
  const struct pk_instruction *instruction = pk_code_instruction_at(code, address);
  return instruction ? instruction->kind : PK_INSTRUCTION_PLAIN;
}

static const struct pk_instruction *find_previous(const struct pk_code *code, uint64_t address) {
  struct pk_stretch *stretch = pk_code_stretch_at(code, address - 1);
  size_t count = stretch ? count_below(code, stretch, address) : 0;
  return count ? &get_decoded(code, stretch)->instructions.data[count - 1] : NULL;
}

uint64_t pk_code_call_before(const struct pk_code *code, uint64_t address) {
  const struct pk_instruction *previous = find_previous(code, address);
  return previous && previous->kind == PK_INSTRUCTION_CALL ? previous->address : 0;
}

bool pk_code_is_in_prologue_or_epilogue(const struct pk_code *code, uint64_t address) {
  const struct pk_instruction *here = pk_code_instruction_at(code, address);
  if (!here)
    return false;
  const struct pk_instruction *previous = find_previous(code, address);
  const struct pk_instruction *next = pk_code_instruction_at(code, address + here->length);
  const struct pk_code_range *range = pk_code_range_at(code, address);
  if (range && (range->start == address || (previous && range->start == previous->address)))
    return true;
  return here->kind == PK_INSTRUCTION_RETURN || (next && next->kind == PK_INSTRUCTION_RETURN);
}

bool pk_code_falls_through(struct pk_code *code, uint64_t start, uint64_t end) {
  // A stretch at a time, so that ends that lie far apart do not have all between them decoded.
  size_t next = pk_count_addresses_up_to(&code->stretch_starts, start);
  for (uint64_t from = start; from < end; next++) {
    bool is_last = next >= code->stretch_starts.addresses.size;
    uint64_t limit = is_last ? end : PK_MIN(end, code->stretches[next].start);
    struct pk_instructions instructions = pk_code_instructions(code, from, limit - 1);
    PK_FOR_EACH (instruction, instructions)
      if (instruction->kind == PK_INSTRUCTION_CALL || instruction->kind == PK_INSTRUCTION_RETURN ||
          instruction->kind == PK_INSTRUCTION_JUMP)
        return false;
    from = limit;
  }
  return start <= end;
}
