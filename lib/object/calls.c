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
