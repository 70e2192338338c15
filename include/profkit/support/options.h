// Command lines. One table gives a tool its parser and its help.
#ifndef PROFKIT_SUPPORT_OPTIONS_H
#define PROFKIT_SUPPORT_OPTIONS_H

#include "profkit/support/arena.h"
#include "profkit/support/error.h"

struct pk_arguments {
  const char **data;
  size_t size, capacity;
};

// Exactly one of the destinations is set. Of repeated options the last wins, except in a list.
struct pk_option {
  const char *name;
  char letter;            // a one-letter alias, or 0
  const char *value_name; // null for a switch
  const char *help;

  bool *on;  // a switch
  bool *off; // a switch that stores its opposite
  const char **text;
  struct pk_arguments *list;
  unsigned *number;
  // With `choices`, which end in null, the index of the value; as a switch, `chosen`.
  int *choice;
  const char *const *choices;
  int chosen;
};

// Options that every tool has.
struct pk_common_options {
  const char *output;
  unsigned threads;
  bool recover;
  struct pk_arguments operands;
  struct pk_arena strings; // owns the text of all options and operands
};

enum pk_option_syntax {
  PK_SYNTAX_LLVM, // one dash or two, `-o=X`, `--sort=false`
  PK_SYNTAX_GNU,  // getopt_long
};

struct pk_command {
  const char *usage, *summary, *examples;
  enum pk_option_syntax syntax;
  const struct pk_option *options;
  size_t option_count;
};

// Exits after --help, --version or a mistyped flag.
struct pk_error *pk_options_parse(const struct pk_command *command, int argc, char **argv,
                                  struct pk_common_options *common);
void pk_common_options_cleanup(struct pk_common_options *common);

#endif
