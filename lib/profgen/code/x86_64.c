//   prefixes   escape, VEX or EVEX   opcode   [ModRM [SIB] [displacement]]   [immediate]
#include "decoders.h"

#include "profkit/support/base/bytes.h"

enum { LONGEST = 15, LOCK = 0xf0 };

// What follows each opcode, sixteen to a row:
//   .  nothing    m  ModRM    x  it is no instruction    p  it is a prefix
//   b w e d  an immediate of 1, 2, 3 or 4 bytes          B  ModRM and 1 byte
//   z  2 or 4 bytes, by operand size    Z  ModRM and those    v  2, 4 or 8 bytes    a  an address
//   t T  ModRM, and for `test` what b or z has
static const char one_byte_forms[] = "mmmmbzxxmmmmbzx."
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xx.mppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw...BZe.w..bx."
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "p.pp..tT......mm";
static const char two_byte_forms[] = "mmmmm.....m.mm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "........mmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmmm...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

struct opcode {
  unsigned map, value;
  unsigned extension; // the middle bits of the next byte, which is ModRM if there is one
  bool has_16_bit_operand, has_64_bit_operand, has_32_bit_address;
};

static const uint8_t *read_opcode(const uint8_t *start, struct opcode *opcode) {
  const uint8_t *at = start;
  for (; one_byte_forms[*at] == 'p' && at < start + LONGEST; at++) {
    opcode->has_16_bit_operand |= *at == 0x66;
    opcode->has_32_bit_address |= *at == 0x67;
    opcode->has_64_bit_operand = (*at & 0xf8) == 0x48;
  }
  if (*at == 0x0f) {
    opcode->map = at[1] == 0x38 ? 2 : at[1] == 0x3a ? 3 : 1;
    at += opcode->map == 1 ? 1 : 2;
  } else if (*at == 0xc5) {
    opcode->map = 1;
    at += 2;
  } else if (*at == 0xc4) {
    opcode->map = at[1] & 31;
    at += 3;
  } else if (*at == 0x62) {
    opcode->map = at[1] & 7;
    at += 4;
  }
  opcode->value = *at++;
  opcode->extension = *at >> 3 & 7;
  return at;
}

static size_t measure_modrm(const uint8_t *at) {
  unsigned mode = *at >> 6, base = *at & 7;
  if (mode == 3)
    return 1;
  bool has_sib = base == 4;
  if (has_sib)
    base = at[1] & 7;
  size_t displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
  return 1 + displacement + has_sib;
}

static size_t measure_operands(char form, const struct opcode *opcode, const uint8_t *at) {
  size_t word = opcode->has_16_bit_operand && !opcode->has_64_bit_operand ? 2 : 4;
  bool is_test = opcode->extension < 2;
  switch (form) {
  case 'b':
    return 1;
  case 'w':
    return 2;
  case 'e':
    return 3;
  case 'd':
    return 4;
  case 'z':
    return word;
  case 'v':
    return opcode->has_64_bit_operand ? 8 : word;
  case 'a':
    return opcode->has_32_bit_address ? 4 : 8;
  case 'm':
    return measure_modrm(at);
  case 'B':
    return measure_modrm(at) + 1;
  case 'Z':
    return measure_modrm(at) + word;
  case 't':
    return measure_modrm(at) + is_test;
  case 'T':
    return measure_modrm(at) + (is_test ? word : 0);
  default:
    return 0;
  }
}

static enum pk_instruction_kind classify(const struct opcode *opcode) {
  unsigned value = opcode->value;
  if (opcode->map)
    return opcode->map == 1 && value >> 4 == 8 ? PK_INSTRUCTION_CONDITIONAL_JUMP
                                               : PK_INSTRUCTION_PLAIN;
  if (value >> 4 == 7 || (value >= 0xe0 && value <= 0xe3))
    return PK_INSTRUCTION_CONDITIONAL_JUMP;
  if (value == 0xe8 || (value == 0xff && opcode->extension >> 1 == 1))
    return PK_INSTRUCTION_CALL;
  if (value == 0xff && opcode->extension >> 1 == 2)
    return PK_INSTRUCTION_INDIRECT_JUMP;
  if (value == 0xe9 || value == 0xeb)
    return PK_INSTRUCTION_JUMP;
  if (value == 0xc2 || value == 0xc3 || value == 0xca || value == 0xcb || value == 0xcf)
    return PK_INSTRUCTION_RETURN;
  return PK_INSTRUCTION_PLAIN;
}

struct pk_instruction pk_decode_x86_64(struct pk_str bytes) {
  uint8_t padded[2 * LONGEST + 2] = {0};
  memcpy(padded, bytes.data, PK_MIN(bytes.size, LONGEST));
  // As in LLVM, this prefix is an instruction of its own. Some code jumps past it.
  if (padded[0] == LOCK)
    return (struct pk_instruction){.length = 1};
  struct opcode opcode = {0};
  const uint8_t *operands = read_opcode(padded, &opcode);
  char form = opcode.map == 3 ? 'B' : 'm';
  if (opcode.map < 2)
    form = (opcode.map ? two_byte_forms : one_byte_forms)[opcode.value];
  size_t length = (size_t)(operands - padded) + measure_operands(form, &opcode, operands);
  if (form == 'x' || length > PK_MIN(bytes.size, LONGEST))
    return (struct pk_instruction){0};

  struct pk_instruction instruction = {
      .length = (uint8_t)length,
      .kind = classify(&opcode),
      .is_padding = opcode.map ? opcode.map == 1 && opcode.value == 0x1f
                               : opcode.value == 0x90 || opcode.value == 0xcc,
  };
  instruction.has_target = instruction.kind != PK_INSTRUCTION_PLAIN && (form == 'b' || form == 'd');
  if (instruction.has_target)
    instruction.displacement =
        form == 'b' ? (int8_t)*operands : (int32_t)pk_load32((const char *)operands, false);
  return instruction;
}
