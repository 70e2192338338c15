#include "formats.h"

static const char llvm_hint[] = "LLVM's own llvm-profdata may read it, in the compiler's release";

struct pk_error *pk_iprof_leave_to_llvm(const struct pk_input *input, struct pk_error *error) {
  error->hint = llvm_hint;
  return pk_error_within(error, "%s", input->name);
}

bool pk_iprof_needs_llvm(const struct pk_error *error) { return error && error->hint == llvm_hint; }

struct pk_error *pk_iprof_check_flags(const struct pk_input *input, uint64_t flags) {
  uint64_t unknown = flags & (PK_IPROF_LOOP_ENTRIES - 1);
  if (unknown)
    return pk_iprof_leave_to_llvm(
        input, pk_error_new("unsupported instrumentation profile format version: flag %d is not "
                            "known",
                            __builtin_ctzll(unknown)));
  if (flags & PK_IPROF_MEMPROF)
    return pk_iprof_leave_to_llvm(input, pk_error_new("this holds a MemProf profile"));
  return NULL;
}

struct pk_error *pk_iprof_cut_error(const struct pk_input *input, const char *part) {
  return pk_input_at_offset(
      input, input->size,
      pk_error_new("truncated profile data: the file is cut short in %s", part));
}
