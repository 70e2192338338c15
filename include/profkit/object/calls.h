// Call instructions, found by their return address. x86 is matched by bytes, not
// decoded, so a target is to be trusted only if a function starts there.
#ifndef PROFKIT_OBJECT_CALLS_H
#define PROFKIT_OBJECT_CALLS_H

#include "profkit/object/object.h"

// True for x86 and AArch64.
bool pk_can_find_calls(const struct pk_object *object);

enum pk_call_kind { PK_NO_CALL, PK_DIRECT_CALL, PK_CALL_THROUGH_TABLE, PK_INDIRECT_CALL };

// The call that ends at `address` in the section. A direct one sets `*target`.
enum pk_call_kind pk_find_call_before(const struct pk_object *object, const struct pk_section *code,
                                      uint64_t address, uint64_t *target);

// False if no call ends at `address`. This also knows the calls of Arm, RISC-V and PowerPC, and is
// true on any other machine.
bool pk_may_follow_call(const struct pk_object *object, const struct pk_section *code,
                        uint64_t address);

#endif
