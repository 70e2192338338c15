// A tool's option table as help, a man page or a shell's completion.
#ifndef PROFKIT_LIB_SUPPORT_CLI_DESCRIBE_H
#define PROFKIT_LIB_SUPPORT_CLI_DESCRIBE_H

#include "profkit/support/cli/options.h"

// The command's table includes the common options.
typedef void pk_describer(struct pk_buffer *out, const struct pk_command *command);

pk_describer pk_put_help, pk_put_man_page, pk_put_bash_completion, pk_put_zsh_completion;

// For a program of subcommands. The text is followed by a NUL.
void pk_put_help_as_man_page(struct pk_buffer *out, const char *help);

// "a, b or c"
void pk_put_choices(struct pk_buffer *out, const char *const *choices);

#endif
