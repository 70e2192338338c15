// Libraries return errors, null meaning success; a tool's main prints them.
#ifndef PROFKIT_SUPPORT_BASE_ERROR_H
#define PROFKIT_SUPPORT_BASE_ERROR_H

#include "profkit/support/base/buffer.h"

struct pk_error {
  struct pk_buffer message;
  // In a reference tool's words: no "error:" before the message, and perhaps the cause below it.
  bool is_verbatim;
  struct pk_buffer cause;
  // A second line of advice, or null. Not owned.
  const char *hint;
  // The first bytes of an input that its reader did not recognise, from which to derive the hint.
  struct pk_buffer unrecognized;
};

#define PK_TRY(call)                                                                               \
  do {                                                                                             \
    struct pk_error *pk_error_ = (call);                                                           \
    if (PK_UNLIKELY(pk_error_))                                                                    \
      return pk_error_;                                                                            \
  } while (0)

struct pk_error *pk_error_new(const char *format, ...) PK_PRINTF(1)
    __attribute__((returns_nonnull));
struct pk_error *pk_error_verbatim(const char *format, ...) PK_PRINTF(1)
    __attribute__((returns_nonnull));
// "CONTEXT: " and the text for errno.
struct pk_error *pk_error_from_errno(const char *format, ...) PK_PRINTF(1)
    __attribute__((returns_nonnull));
// Puts "CONTEXT: " before the message. Passes null through.
struct pk_error *pk_error_within(struct pk_error *error, const char *format, ...) PK_PRINTF(2);
void pk_error_free(struct pk_error *error);

#endif
