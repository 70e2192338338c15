// The text of --help, and the same as a man page.
#include "describe.h"
#include "profkit/support/cli/console.h"

enum { HELP_COLUMN = 32 };

void pk_put_choices(struct pk_buffer *out, const char *const *choices) {
  for (size_t i = 0; choices[i]; i++)
    pk_put_format(out, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
}

static void put_spellings(struct pk_buffer *out, const struct pk_option *option) {
  if (!option->name)
    pk_put_format(out, "  -%c", option->letter);
  else if (option->letter)
    pk_put_format(out, "  -%c, --%s", option->letter, option->name);
  else if (option->alias)
    pk_put_format(out, "  -%s, --%s", option->alias, option->name);
  else
    pk_put_format(out, "      --%s", option->name);
  if (option->value_name)
    pk_put_format(out,
                  option->is_optional ? "[=%s]"
                  : option->name      ? "=%s"
                                      : " %s",
                  option->value_name);
}

static void put_meaning(struct pk_buffer *out, const struct pk_option *option) {
  if (option->choices)
    pk_put_choices(out, option->choices);
  pk_put_format(out, "%s%s\n", option->choices && *option->help ? " " : "", option->help);
}

void pk_put_help(struct pk_buffer *out, const struct pk_command *command) {
  pk_put_format(out, "Usage: %s %s\n\n%s\n\nOptions:\n", pk_tool_name(), command->usage,
                command->summary);
  for (size_t i = 0; i < command->option_count; i++) {
    size_t line_start = out->size;
    put_spellings(out, &command->options[i]);
    size_t width = out->size - line_start;
    pk_put_repeated(out, ' ', width + 2 <= HELP_COLUMN ? HELP_COLUMN - width : 2);
    put_meaning(out, &command->options[i]);
  }
  pk_put_format(out, "\nExamples:\n%s", command->examples);
}

// Whole lines, none of which roff takes for a request.
static void put_roff(struct pk_buffer *out, struct pk_str text) {
  while (text.size) {
    struct pk_str line = pk_str_take_until(&text, '\n');
    pk_put(out, "\\&");
    for (size_t i = 0; i < line.size; i++) {
      char c = line.data[i];
      const char *escape = c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : NULL;
      if (escape)
        pk_put(out, escape);
      else
        pk_put_char(out, c);
    }
    pk_put_char(out, '\n');
  }
}

// The summary's first sentence, on one line.
static void put_purpose(struct pk_buffer *out, const char *summary) {
  PK_AUTO(pk_buffer) sentence = {0};
  for (const char *at = summary; *at && !(at[0] == '.' && strchr(" \n", at[1])); at++)
    pk_put_char(&sentence, (char)(*at == '\n' ? ' ' : *at));
  put_roff(out, pk_buffer_str(&sentence));
}

void pk_put_help_as_man_page(struct pk_buffer *out, const char *help) {
  const char *tool = pk_tool_name();
  pk_put_format(
      out, ".TH %s 1 \"\" \"profkit %s\"\n.SH NAME\n%s \\- profkit's drop-in for LLVM's tool\n",
      tool, PK_VERSION, tool);
  pk_put(out, ".SH DESCRIPTION\n.nf\n");
  put_roff(out, pk_str_of(help));
  pk_put_format(
      out, ".fi\n.SH OPTIONS\nEach subcommand takes those of the profkit tool that it runs.\n");
}

void pk_put_man_page(struct pk_buffer *out, const struct pk_command *command) {
  const char *tool = pk_tool_name();
  pk_put_format(out, ".TH %s 1 \"\" \"profkit %s\"\n.SH NAME\n%s \\- ", tool, PK_VERSION, tool);
  put_purpose(out, command->summary);
  pk_put_format(out, ".SH SYNOPSIS\n.B %s\n", tool);
  put_roff(out, pk_str_of(command->usage));
  pk_put(out, ".SH DESCRIPTION\n");
  put_roff(out, pk_str_of(command->summary));
  pk_put(out, ".SH OPTIONS\n");
  for (size_t i = 0; i < command->option_count; i++) {
    PK_AUTO(pk_buffer) spellings = {0};
    PK_AUTO(pk_buffer) meaning = {0};
    put_spellings(&spellings, &command->options[i]);
    put_meaning(&meaning, &command->options[i]);
    pk_put(out, ".TP\n.B ");
    put_roff(out, pk_str_trim(pk_buffer_str(&spellings)));
    put_roff(out, pk_buffer_str(&meaning));
  }
  pk_put(out, ".SH EXAMPLES\n.nf\n");
  put_roff(out, pk_str_of(command->examples));
  pk_put(out, ".fi\n");
}
