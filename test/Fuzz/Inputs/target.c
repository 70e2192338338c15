#include "target.h"

#include "profkit/support/cli/process.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/reader.h"

#include <errno.h>
#include <getopt.h>
#include <sys/mman.h>
#include <unistd.h>

#define TOOL(name, main) int main(int argc, char **argv);
#include "tools.def"
#undef TOOL

static const struct {
  const char *name;
  int (*main)(int argc, char **argv);
} tools[] = {
#define TOOL(name, main) {name, main},
#include "tools.def"
};

static void require(bool holds, const char *what, const char *line) {
  if (holds)
    return;
  fprintf(stderr, "%s: %s\n", line, what);
  abort();
}

static struct pk_error *add_line(void *context, struct pk_str line) {
  struct target *target = context;
  if (line.data[0] != '#')
    PK_PUSH(*target, strndup(line.data, line.size));
  return NULL;
}

struct target target_read(const char *path) {
  struct target target = {0};
  require(!pk_exit_status(pk_read_lines(path, add_line, &target)) && target.size, "no commands",
          path);
  return target;
}

void target_cleanup(struct target *target) {
  PK_FOR_EACH (line, *target)
    free(*line);
  free((void *)target->data);
}

struct pk_buffer read_stream(FILE *stream) {
  struct pk_buffer bytes = {0};
  for (size_t size; (size = fread(pk_buffer_reserve(&bytes, BUFSIZ), 1, BUFSIZ, stream));)
    bytes.size += size;
  return bytes;
}

void outcome_cleanup(struct outcome *outcome) {
  pk_buffer_cleanup(&outcome->output);
  pk_buffer_cleanup(&outcome->messages);
}

static char *expand_word(struct pk_str word, struct pk_str input) {
  struct pk_buffer text = {0};
  pk_put_str(&text, pk_str_take_until(&word, '{'));
  if (word.size)
    pk_put_str(&text, pk_str_equal(pk_str_take_until(&word, '}'), PK_STR("text"))
                          ? input
                          : PK_STR("/dev/stdin"));
  pk_put_str(&text, word);
  pk_put_char(&text, 0);
  return text.data;
}

// Returns a copy of what the descriptor was.
static int redirect_to_memory(int fd, struct pk_str content) {
  int old = dup(fd), memory = memfd_create("fuzz", 0);
  require(old >= 0 && memory >= 0 &&
              pwrite(memory, content.data, content.size, 0) == (ssize_t)content.size &&
              dup2(memory, fd) == fd,
          strerror(errno), "memfd");
  close(memory);
  return old;
}

static void restore(int fd, int old) {
  dup2(old, fd);
  close(old);
}

static void read_output(struct pk_buffer *output) {
  size_t size = (size_t)lseek(STDOUT_FILENO, 0, SEEK_END);
  require(!pk_file_read_at(STDOUT_FILENO, 0, pk_buffer_reserve(output, size), size), "cannot read",
          "memfd");
  output->size = size;
}

// What a new process would start with.
static void reset_globals(void) {

  pk_failure_status = 1;
  optind = 0;
}

static int call_main(int argc, char **argv) {
  size_t tool = 0;
  while (strcmp(tools[tool].name, argv[0]) != 0)
    require(++tool < PK_COUNT(tools), "no such tool", argv[0]);
  char *own_name = program_invocation_short_name;
  program_invocation_short_name = argv[0];
  int status = tools[tool].main(argc, argv);
  program_invocation_short_name = own_name;
  reset_globals();
  return status;
}

static struct pk_buffer messages;

static ssize_t add_message(void *cookie, const char *text, size_t size) {
  pk_put_bytes(cookie, text, size);
  return (ssize_t)size;
}

// Descriptor 2 stays as it is, for the sanitizers. The stream is never closed, because a C++
// library that a tool loads keeps it.
static FILE *message_stream(void) {
  static FILE *stream;
  if (!stream) {
    stream = fopencookie(&messages, "w", (cookie_io_functions_t){.write = add_message});
    setvbuf(stream, NULL, _IONBF, 0);
  }
  return stream;
}

static struct outcome run_tool(struct pk_str line, struct pk_str input) {
  PK_AUTO(target) words = {0};
  while (line.size) {
    PK_PUSH(words, expand_word(pk_str_take_until(&line, ' '), input));
    if (words.size == 1)
      PK_PUSH(words, pk_strdup("-j1"));
  }
  PK_PUSH(words, NULL);

  struct outcome outcome = {0};
  int old_input = redirect_to_memory(STDIN_FILENO, input);
  int old_output = redirect_to_memory(STDOUT_FILENO, PK_STR(""));
  FILE *old_messages = stderr;
  stderr = message_stream();
  outcome.status = call_main((int)words.size - 1, words.data);
  stderr = old_messages;
  outcome.messages = messages;
  messages = (struct pk_buffer){0};
  read_output(&outcome.output);
  restore(STDIN_FILENO, old_input);
  restore(STDOUT_FILENO, old_output);
  return outcome;
}

static bool take_prefix(struct pk_str *text, struct pk_str prefix) {
  bool has_prefix = pk_str_starts_with(*text, prefix);
  *text = pk_str_skip(*text, has_prefix ? prefix.size : 0);
  return has_prefix;
}

// Compressed text could hide a slash.
static bool could_leave_folder(struct pk_str input) {
  const struct pk_str signs[] = {PK_STR("/"), PK_STR(".."), PK_STR("%2"), PK_STR("\0"),
                                 PK_STR("\x1f\x8b")};
  for (size_t i = 0; i < PK_COUNT(signs); i++)
    if (pk_str_contains(input, signs[i]))
      return true;
  return false;
}

static bool are_equal(const struct outcome *a, const struct outcome *b) {
  return a->status == b->status &&
         pk_str_equal(pk_buffer_str(&a->output), pk_buffer_str(&b->output)) &&
         pk_str_equal(pk_buffer_str(&a->messages), pk_buffer_str(&b->messages));
}

struct outcome run_command(const char *line, struct pk_str input) {
  struct pk_str command = pk_str_of(line);
  if (take_prefix(&command, PK_STR("names-files ")) && could_leave_folder(input))
    input = PK_STR("");
  bool runs_scalar = take_prefix(&command, PK_STR("also-scalar "));
  struct outcome outcome = run_tool(command, input);
  // prof-check's verdict is on standard output.
  bool is_verdict = pk_str_starts_with(command, PK_STR("prof-check")) && outcome.status != 2;
  require(!outcome.status || (is_verdict ? outcome.output.size : outcome.messages.size),
          "failed without a message", line);
  if (runs_scalar) {
    setenv("PROFKIT_NO_SIMD", "1", true);
    PK_AUTO(outcome) scalar = run_tool(command, input);
    unsetenv("PROFKIT_NO_SIMD");
    require(are_equal(&outcome, &scalar), "differs without vector instructions", line);
  }
  return outcome;
}
