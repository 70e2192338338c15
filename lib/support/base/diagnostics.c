#include "profkit/support/base/diagnostics.h"

static void show(enum pk_severity severity, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void show(enum pk_severity severity, const char *format, va_list arguments) {
  const struct pk_caller *caller = pk_current_caller();
  PK_AUTO(pk_buffer) message = {0};
  pk_put_vformat(&message, format, arguments);
  if (caller->show_message)
    caller->show_message(caller->context, severity, pk_buffer_str(&message));
}

#define SHOW_FORMATTED(severity)                                                                   \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  show(severity, format, arguments);                                                               \
  va_end(arguments)

void pk_warn(const char *format, ...) { SHOW_FORMATTED(PK_SEVERITY_WARNING); }
void pk_note(const char *format, ...) { SHOW_FORMATTED(PK_SEVERITY_NOTE); }
void pk_notify(const char *format, ...) { SHOW_FORMATTED(PK_SEVERITY_NONE); }

bool pk_warn_of(struct pk_error *error) {
  if (!error)
    return false;
  pk_warn("%.*s", (int)error->message.size, error->message.data);
  pk_error_free(error);
  return true;
}

struct pk_progress pk_progress_start(const char *activity, uint64_t total) {
  struct pk_progress progress = {activity, total, .show = pk_current_caller()->show_progress};
  pk_progress_advance(&progress, 0);
  return progress;
}

void pk_progress_advance(struct pk_progress *progress, uint64_t amount) {
  progress->done += amount;
  if (progress->show)
    progress->show(progress, false);
}

void pk_progress_cleanup(struct pk_progress *progress) {
  if (progress->show)
    progress->show(progress, true);
}

void pk_yield_screen(enum pk_screen_use use) {
  if (pk_current_caller()->yield_screen)
    pk_current_caller()->yield_screen(use);
}
