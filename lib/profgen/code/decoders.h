// The length, kind and target of one machine instruction. Operands are not decoded.
#ifndef PROFKIT_LIB_PROFGEN_CODE_DECODERS_H
#define PROFKIT_LIB_PROFGEN_CODE_DECODERS_H

#include "../code.h"

// Decodes the start of `bytes`. The address is left 0, and so is the length if there is no
// instruction.
typedef struct pk_instruction pk_instruction_decoder(struct pk_str bytes);

pk_instruction_decoder pk_decode_x86_64, pk_decode_aarch64;

#endif
