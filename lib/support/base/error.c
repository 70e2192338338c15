#include "profkit/support/base/error.h"

#include <errno.h>

struct pk_error *pk_error_new(const char *format, ...) {
  struct pk_error *error = PK_NEW(struct pk_error, 1);
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(&error->message, format, arguments);
  va_end(arguments);
  return error;
}

struct pk_error *pk_error_verbatim(const char *format, ...) {
  struct pk_error *error = PK_NEW(struct pk_error, 1);
  error->is_verbatim = true;
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(&error->message, format, arguments);
  va_end(arguments);
  return error;
}

static void prepend_context(struct pk_error *error, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void prepend_context(struct pk_error *error, const char *format, va_list arguments) {
  PK_AUTO(pk_buffer) cause = error->message;
  error->message = (struct pk_buffer){0};
  pk_put_vformat(&error->message, format, arguments);
  pk_put_format(&error->message, ": %s", cause.data);
}

struct pk_error *pk_error_from_errno(const char *format, ...) {
  struct pk_error *error = pk_error_new("%s", strerror(errno));
  va_list arguments;
  va_start(arguments, format);
  prepend_context(error, format, arguments);
  va_end(arguments);
  return error;
}

struct pk_error *pk_error_within(struct pk_error *error, const char *format, ...) {
  if (!error)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  prepend_context(error, format, arguments);
  va_end(arguments);
  return error;
}

void pk_error_free(struct pk_error *error) {
  if (!error)
    return;
  pk_buffer_cleanup(&error->message);
  pk_buffer_cleanup(&error->cause);
  pk_buffer_cleanup(&error->unrecognized);
  free(error);
}
