#include "profkit/support/base/diagnostics.h"

#include "profkit/support/base/escape.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { PROGRESS_DELAY_NS = 1000000000, PROGRESS_INTERVAL_NS = 100000000 };

const char *pk_tool_name(void) { return program_invocation_short_name; }

static bool is_capable_terminal(int fd) {
  const char *terminal = getenv("TERM");
  return isatty(fd) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool wants_color(int fd) {
  const char *no_color = getenv("NO_COLOR");
  return is_capable_terminal(fd) && !(no_color && *no_color);
}

static void print_line(const char *severity, const char *color, struct pk_str message) {
  PK_AUTO(pk_buffer) line = {0};
  if (severity && wants_color(STDERR_FILENO))
    pk_put_format(&line, "%s: \033[%sm%s:\033[0m ", pk_tool_name(), color, severity);
  else if (severity)
    pk_put_format(&line, "%s: %s: ", pk_tool_name(), severity);
  pk_put_printable(&line, message, "\t");
  pk_put_char(&line, '\n');
  fwrite(line.data, 1, line.size, stderr);
}

#define PRINT_FORMATTED(severity, color)                                                           \
  PK_AUTO(pk_buffer) message = {0};                                                                \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  pk_put_vformat(&message, format, arguments);                                                     \
  va_end(arguments);                                                                               \
  print_line(severity, color, pk_buffer_str(&message))

void pk_warn(const char *format, ...) { PRINT_FORMATTED("warning", "1;35"); }
void pk_note(const char *format, ...) { PRINT_FORMATTED("note", "1"); }
void pk_notify(const char *format, ...) { PRINT_FORMATTED(NULL, NULL); }

int pk_failure_status = 1;

int pk_exit_status(struct pk_error *error) {
  if (!error)
    return 0;
  if (error->is_verbatim)
    pk_notify("%s: %s", pk_tool_name(), error->message.data);
  else
    print_line("error", "1;31", pk_buffer_str(&error->message));
  if (error->cause.size)
    pk_notify("%s", error->cause.data);
  if (error->hint)
    print_line("note", "1", pk_str_of(error->hint));
  pk_error_free(error);
  return pk_failure_status;
}

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

struct pk_progress pk_progress_start(const char *activity, uint64_t total) {
  return (struct pk_progress){
      .activity = is_capable_terminal(STDERR_FILENO) ? activity : NULL,
      .total = total,
      .next_update_ns = now_ns() + PROGRESS_DELAY_NS,
  };
}

void pk_progress_advance(struct pk_progress *progress, uint64_t amount) {
  progress->done += amount;
  if (!progress->activity || now_ns() < progress->next_update_ns)
    return;
  progress->next_update_ns = now_ns() + PROGRESS_INTERVAL_NS;
  progress->visible = true;
  double done = (double)progress->done;
  // The cursor returns to the margin, so that a warning overwrites the line.
  fprintf(stderr, ERASE_LINE "%s: %s %.0f%s\r", pk_tool_name(), progress->activity,
          progress->total ? 100 * done / (double)progress->total : done / 1e6,
          progress->total ? "%" : " MB");
}

void pk_progress_cleanup(struct pk_progress *progress) {
  if (progress->visible)
    fputs(ERASE_LINE, stderr);
}
