#include "profkit/support/cli/console.h"

#include "profkit/support/base/escape.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

const char *pk_tool_name(void) { return program_invocation_short_name; }

bool pk_has_terminal(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool wants_color(void) {
  const char *no_color = getenv("NO_COLOR");
  return pk_has_terminal() && !(no_color && *no_color);
}

void pk_print_message(void *context, enum pk_severity severity, struct pk_str message) {
  static const struct {
    const char *word, *color;
  } styles[] = {
      [PK_SEVERITY_NOTE] = {"note", "1"},
      [PK_SEVERITY_WARNING] = {"warning", "1;35"},
      [PK_SEVERITY_ERROR] = {"error", "1;31"},
  };
  (void)context;
  const char *word = styles[severity].word;
  PK_AUTO(pk_buffer) line = {0};
  if (word && wants_color())
    pk_put_format(&line, "%s: \033[%sm%s:\033[0m ", pk_tool_name(), styles[severity].color, word);
  else if (word)
    pk_put_format(&line, "%s: %s: ", pk_tool_name(), word);
  pk_put_printable(&line, message, "\t");
  pk_put_char(&line, '\n');
  fwrite(line.data, 1, line.size, stderr);
}

uint64_t pk_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
