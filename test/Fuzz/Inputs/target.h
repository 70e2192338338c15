// A fuzz target is a file of command lines, which run inside this process on one input. In a line,
// `{file}` stands for a path to the input and `{text}` for the input itself. It is also on standard
// input. A line may start with one of these words:
//
//   names-files  the input names files, so one that could leave the working folder is skipped
//   also-scalar  without vector instructions the outcome must be the same
#ifndef PROFKIT_TEST_FUZZ_TARGET_H
#define PROFKIT_TEST_FUZZ_TARGET_H

#include "profkit/support/base/buffer.h"

#include <stdio.h>

struct target {
  char **data; // the lines
  size_t size, capacity;
};

struct target target_read(const char *path);
void target_cleanup(struct target *target);

struct pk_buffer read_stream(FILE *stream);

struct outcome {
  int status;
  struct pk_buffer output, messages;
};

// Aborts if the tool fails without a message.
struct outcome run_command(const char *line, struct pk_str input);
void outcome_cleanup(struct outcome *outcome);

#endif
