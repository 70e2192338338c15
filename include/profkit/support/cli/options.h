// Command lines. One table gives a tool its parser and its help.
#ifndef PROFKIT_SUPPORT_CLI_OPTIONS_H
#define PROFKIT_SUPPORT_CLI_OPTIONS_H

#include "profkit/support/base/arena.h"
#include "profkit/support/base/vectors.h"
#include "profkit/support/io/output.h"

PK_DEFINE_VECTOR(pk_arguments, const char *)

// A flag and its value, which is null for a bare switch.
struct pk_setting {
  const char *name, *value;
};

PK_DEFINE_VECTOR(pk_settings, struct pk_setting)

// Exactly one of the destinations is set. Of repeated options the last wins, except in a list.
struct pk_option {
  const char *name; // in GNU syntax, may be null
  char letter;      // a one-letter alias, or 0
  const char
      *value_name; // null for a switch; FILE or KEY=FILE marks an input that the output must spare
  const char *help;

  bool *on;          // a switch
  bool *off;         // a switch that stores its opposite
  const char **text; // a switch stores "true" or "false"
  struct pk_arguments *list;
  unsigned *number;
  int *integer;
  uint64_t *count;
  uint64_t *address; // decimal, or hexadecimal after 0x
  // With `choices`, which end in null, the index of the value; as a switch, `chosen`.
  int *choice;
  const char *const *choices;
  int chosen;

  struct pk_settings *settings; // only records it, for another option to interpret
  void (*call)(void *context, char letter, const char *value); // with the command's context

  const char *alias; // a second name
  bool is_optional;  // in GNU syntax: the value must be attached, and if it is absent a choice is 0
};

PK_DEFINE_VECTOR(pk_option_vector, struct pk_option)

// Null if there is none of that name.
const struct pk_option *pk_find_option(const struct pk_option_vector *options, const char *name);
// As if the flag had been given. The value is borrowed. An error names the flag.
struct pk_error *pk_option_store(const struct pk_option *option, const char *value);
// The path in the value of an option that names an input, or null.
const char *pk_option_file(const struct pk_option *option, const char *value);

// Options that every tool has.
struct pk_common_options {
  const char *output;
  unsigned threads;
  bool recover;
  bool is_drop_in; // the tool runs under a reference tool's name, and so keeps its defaults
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
  const struct pk_option_vector *shared_options; // those of a group of tools; may be null
  struct {
    size_t min, max;
    const char *demand; // the error for any other number; null to take any
  } operands;
  // The output may take an operand's place, as a merged profile may. Otherwise that is refused.
  bool may_replace_operands;
  bool starts_with_program;   // the first operand is one, and --exe can give it instead
  const char *default_output; // null for standard output
  void *context;
};

#define PK_OPTIONS(table) .options = (table), .option_count = PK_COUNT(table)

// A tool calls this first. It exits after --help, --version or a mistyped flag.
struct pk_error *pk_options_parse(const struct pk_command *command, int argc, char **argv,
                                  struct pk_common_options *common);
void pk_common_options_cleanup(struct pk_common_options *common);

// For a tool that may replace its operands only with some of its outputs.
struct pk_error *pk_check_output_spares_operands(const struct pk_common_options *common);

// Opens what -o names.
struct pk_error *pk_open_output(const struct pk_common_options *common, enum pk_output_kind kind,
                                struct pk_output **output);

// Whether -o asks for this format by its extension, perhaps followed by .gz. `md` stands for
// markdown, `yml` for yaml and `htm` for html. A drop-in never goes by the extension.
bool pk_output_name_says(const struct pk_common_options *common, const char *format);
// `given` if it is not negative; else the choice that -o asks for; else 0.
int pk_choose_format(const struct pk_common_options *common, int given, const char *const *choices);

// For a program of subcommands that is given none: prints the version or man page if `flag` asks
// for it, and the help if it asks for that or is null.
struct pk_error *pk_answer_without_subcommand(const char *flag, const char *help);

#endif
