#include "profkit/object/calls.h"

#include <elf.h>

bool pk_can_find_calls(const struct pk_object *object) {
  return object->machine == EM_X86_64 || object->machine == EM_386 || object->machine == EM_AARCH64;
}

// The length of `FF /2` with these ModRM and SIB bytes, or 0 for another instruction.
static size_t indirect_call_size(uint8_t modrm, uint8_t sib) {
  unsigned mode = modrm >> 6, base = modrm & 7;
  if ((modrm >> 3 & 7) != 2)
    return 0;
  bool has_sib = mode != 3 && base == 4;
  bool is_absolute = mode == 0 && (has_sib ? sib & 7U : base) == 5;
  return 2U + has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

static enum pk_call_kind find_x86_call(const uint8_t *end, size_t available, int64_t *distance) {
  if (available >= 5 && end[-5] == 0xe8) {
    *distance = (int32_t)pk_le32(end - 4);
    return PK_DIRECT_CALL;
  }
  for (size_t size = 2; size <= PK_MIN(available, 7); size++) {
    const uint8_t *start = end - size;
    if (start[0] == 0xff && indirect_call_size(start[1], size > 2 ? start[2] : 0) == size)
      return start[1] == 0x15 ? PK_CALL_THROUGH_TABLE : PK_INDIRECT_CALL;
  }
  return PK_NO_CALL;
}

static enum pk_call_kind find_aarch64_call(const uint8_t *end, size_t available,
                                           int64_t *distance) {
  if (available < 4 || available % 4)
    return PK_NO_CALL;
  uint32_t instruction = pk_le32(end - 4);
  *distance = (int32_t)(instruction << 6) / 16 - 4;
  bool is_bl = instruction >> 26 == 0x25, is_blr = (instruction & 0xfffffc1f) == 0xd63f0000;
  return is_bl ? PK_DIRECT_CALL : is_blr ? PK_INDIRECT_CALL : PK_NO_CALL;
}

enum pk_call_kind pk_find_call_before(const struct pk_object *object, const struct pk_section *code,
                                      uint64_t address, uint64_t *target) {
  uint64_t offset = address - code->address;
  if (offset > code->bytes.size)
    return PK_NO_CALL;
  int64_t distance = 0;
  enum pk_call_kind kind = (object->machine == EM_AARCH64 ? find_aarch64_call : find_x86_call)(
      (const uint8_t *)code->bytes.data + offset, offset, &distance);
  *target = (address + (uint64_t)distance) & UINT64_MAX >> (64 - 8 * object->word.size);
  return kind;
}

// The distance of a Thumb `bl` or `blx`, whose two bits after the sign depend on that.
static int32_t thumb_call_distance(uint32_t first, uint32_t last) {
  uint32_t sign = first >> 10 & 1;
  uint32_t high_bits = sign << 2 | (~(last >> 13 ^ sign) & 1) << 1 | (~(last >> 11 ^ sign) & 1);
  return (int32_t)(high_bits << 29 | (first & 0x3ff) << 19 | (last & 0x7ff) << 8) / 128;
}

// Which of the two instruction sets is in use is not known, so both are tried. Much of one looks
// like a call in the other, but then it leads nowhere.
static bool is_arm_call(const struct pk_object *object, uint32_t word, uint64_t address) {
  uint32_t first = word & 0xffff, last = word >> 16, next = (uint32_t)address;
  bool is_bl = (word >> 24 & 0xf) == 0xb || word >> 25 == 0x7d;
  bool is_thumb_bl = first >> 11 == 0x1e && last >> 14 == 3;
  bool is_indirect = (word & 0x0ffffff0) == 0x012fff30 || (last & 0xff87) == 0x4780;
  return is_indirect ||
         (is_bl && pk_object_find_code(object, next + 4 + (uint32_t)((int32_t)(word << 8) / 64))) ||
         (is_thumb_bl &&
          pk_object_find_code(object, next + (uint32_t)thumb_call_distance(first, last)));
}

static bool is_riscv_call(uint32_t word, uint16_t last) {
  bool is_jal_or_jalr = (word & 0x77) == 0x67;
  bool is_compressed = (last & 0xe003) == 0x2001 || (last & 0xf07f) == 0x9002;
  return is_jal_or_jalr || is_compressed;
}

static bool is_powerpc_call(uint32_t word) {
  return (word >> 26 == 18 || word >> 26 == 19) && word & 1;
}

bool pk_may_follow_call(const struct pk_object *object, const struct pk_section *code,
                        uint64_t address) {
  uint64_t target, offset = (address & ~UINT64_C(1)) - code->address;
  if (pk_can_find_calls(object))
    return pk_find_call_before(object, code, address, &target) != PK_NO_CALL;
  if (offset < 4 || offset > code->bytes.size)
    return true;
  const char *end = code->bytes.data + offset;
  bool big_endian = object->word.big_endian;
  uint32_t word = pk_load32(end - 4, big_endian);
  switch (object->machine) {
  case EM_ARM: // A big-endian program may have its code in either order.
    return big_endian || is_arm_call(object, word, address);
  case EM_RISCV:
    return is_riscv_call(word, (uint16_t)(word >> 16));
  case EM_PPC:
  case EM_PPC64:
    return is_powerpc_call(word);
  default:
    return true;
  }
}
