#include "decoders.h"

#include "profkit/support/base/bytes.h"

// A target is a signed number of words from the instruction, in `bits` bits from `lowest_bit`.
static const struct {
  uint32_t mask, value;
  enum pk_instruction_kind kind;
  unsigned lowest_bit, bits;
} branches[] = {
    {0xfc000000, 0x94000000, PK_INSTRUCTION_CALL, 0, 26},             // bl
    {0xfeff0000, 0xd63f0000, PK_INSTRUCTION_CALL, 0, 0},              // blr, blraa
    {0xffff0000, 0xd65f0000, PK_INSTRUCTION_RETURN, 0, 0},            // ret, retaa
    {0xffff0000, 0xd69f0000, PK_INSTRUCTION_RETURN, 0, 0},            // eret
    {0xfc000000, 0x14000000, PK_INSTRUCTION_JUMP, 0, 26},             // b
    {0xfeff0000, 0xd61f0000, PK_INSTRUCTION_INDIRECT_JUMP, 0, 0},     // br, braa
    {0xff000000, 0x54000000, PK_INSTRUCTION_CONDITIONAL_JUMP, 5, 19}, // b.cond
    {0x7e000000, 0x34000000, PK_INSTRUCTION_CONDITIONAL_JUMP, 5, 19}, // cbz, cbnz
    {0x7e000000, 0x36000000, PK_INSTRUCTION_CONDITIONAL_JUMP, 5, 14}, // tbz, tbnz
};

struct pk_instruction pk_decode_aarch64(struct pk_str bytes) {
  const uint32_t nop = 0xd503201f;
  if (bytes.size < 4)
    return (struct pk_instruction){0};
  uint32_t word = pk_load32(bytes.data, false);
  struct pk_instruction instruction = {.length = 4, .is_padding = word == nop};
  for (size_t i = 0; i < PK_COUNT(branches); i++) {
    if ((word & branches[i].mask) != branches[i].value)
      continue;
    unsigned bits = branches[i].bits;
    instruction.kind = branches[i].kind;
    instruction.has_target = bits;
    if (bits) {
      int32_t words = (int32_t)(word >> branches[i].lowest_bit << (32 - bits)) >> (32 - bits);
      instruction.displacement = 4 * words - 4;
    }
  }
  return instruction;
}
