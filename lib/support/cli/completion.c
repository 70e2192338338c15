// Completion scripts for bash and zsh. Operands, and values that are not choices, are file names.
#include "describe.h"
#include "profkit/support/cli/console.h"

static void put_words(struct pk_buffer *out, const char *const *words) {
  for (size_t i = 0; words[i]; i++)
    pk_put_format(out, "%s%s", i ? " " : "", words[i]);
}

static void put_flags(struct pk_buffer *out, const struct pk_option *option, char separator) {
  if (option->letter)
    pk_put_format(out, "-%c", option->letter);
  if (option->letter && option->name)
    pk_put_char(out, separator);
  if (option->name)
    pk_put_format(out, "--%s", option->name);
  if (option->alias)
    pk_put_format(out, "%c-%s", separator, option->alias);
}

void pk_put_bash_completion(struct pk_buffer *out, const struct pk_command *command) {
  // bash splits --flag=value into three words.
  pk_put_format(out,
                "_profkit_%s() {\n"
                "  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD-1]} words=\n"
                "  if [[ $word == = ]]; then word=; fi\n"
                "  if [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD-2]}; fi\n"
                "  case $flag in\n",
                pk_tool_name());
  for (size_t i = 0; i < command->option_count; i++) {
    if (!command->options[i].choices)
      continue;
    pk_put(out, "    ");
    put_flags(out, &command->options[i], '|');
    pk_put(out, ") words='");
    put_words(out, command->options[i].choices);
    pk_put(out, "' ;;\n");
  }
  pk_put(out, "  esac\n  if [[ $word == -* ]]; then words='");
  for (size_t i = 0; i < command->option_count; i++) {
    put_flags(out, &command->options[i], ' ');
    pk_put_char(out, ' ');
  }
  pk_put_format(out,
                "'; fi\n"
                "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                "}\n"
                "complete -o default -F _profkit_%s %s\n",
                pk_tool_name(), pk_tool_name());
}

// For a part of an _arguments specification in single quotes.
static void put_zsh_text(struct pk_buffer *out, const char *text) {
  for (; *text; text++) {
    if (*text == '\'')
      pk_put(out, "'\\''");
    else
      pk_put_format(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
  }
}

// `joiner` tells zsh how a value may follow the flag.
static void put_zsh_flag(struct pk_buffer *out, const struct pk_option *option, const char *dashes,
                         const char *name, const char *joiner) {
  pk_put_format(out, "  '*%s%s%s%s[", dashes, name, option->value_name ? joiner : "",
                option->value_name && option->is_optional ? "-" : "");
  put_zsh_text(out, option->help);
  pk_put_char(out, ']');
  if (option->value_name) {
    pk_put(out, option->is_optional ? "::" : ":");
    put_zsh_text(out, option->value_name);
    if (option->choices) {
      pk_put(out, ":(");
      put_words(out, option->choices);
      pk_put_char(out, ')');
    } else {
      pk_put(out, option->number || option->integer || option->count ? ": " : ":_files");
    }
  }
  pk_put(out, "' \\\n");
}

void pk_put_zsh_completion(struct pk_buffer *out, const struct pk_command *command) {
  bool is_gnu = command->syntax == PK_SYNTAX_GNU;
  pk_put_format(out, "#compdef %s\n_arguments %s\\\n", pk_tool_name(), is_gnu ? "-s " : "");
  for (size_t i = 0; i < command->option_count; i++) {
    const struct pk_option *option = &command->options[i];
    if (option->name)
      put_zsh_flag(out, option, "--", option->name, "=");
    if (option->alias)
      put_zsh_flag(out, option, "-", option->alias, "=");
    if (option->letter)
      put_zsh_flag(out, option, "-", (char[]){option->letter, 0},
                   !is_gnu               ? "="
                   : option->is_optional ? ""
                                         : "+");
  }
  pk_put(out, "  '*:file:_files'\n");
}
