#include "profkit/support/cli/options.h"

#include "describe.h"
#include "profkit/llvm/bridge.h"
#include "profkit/support/cli/process.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <strings.h>

enum { FIRST_LONG_OPTION = 256 };

struct parser {
  PK_VECTOR(struct pk_option) options;
  struct pk_common_options *common;
  void *context;
  struct pk_arguments input_files; // that options name
  struct pk_error *error;          // the first one
};

static void parser_cleanup(struct parser *parser) {
  free(parser->options.data);
  free((void *)parser->input_files.data);
}

static struct pk_error *store_switch(const struct pk_option *option, const char *value) {
  bool on = !value || !*value || !strcasecmp(value, "true") || !strcmp(value, "1");
  if (!on && strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0)
    return pk_error_new("'%s' is not true or false", value);
  if (option->on)
    *option->on = on;
  else if (option->off)
    *option->off = !on;
  else if (option->text)
    *option->text = on ? "true" : "false";
  else if (on)
    *option->choice = option->chosen;
  return NULL;
}

static struct pk_error *store_choice(const struct pk_option *option, const char *value) {
  for (int i = 0; option->choices[i]; i++) {
    if (strcmp(option->choices[i], value) == 0) {
      *option->choice = i;
      return NULL;
    }
  }
  struct pk_error *error = pk_error_new("'%s' is not ", value);
  pk_put_choices(&error->message, option->choices);
  return error;
}

static struct pk_error *store_address(const struct pk_option *option, const char *value) {
  char *end;
  errno = 0;
  *option->address = strtoull(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);
  return pk_is_digit(*value) && !*end && !errno
             ? NULL
             : pk_error_new("'%s' is not an address such as 0x7f0000000000", value);
}

static struct pk_error *store(const struct pk_option *option, const char *value) {
  if (!option->value_name)
    return store_switch(option, value);
  if (option->choices)
    return store_choice(option, value ? value : option->choices[0]);
  if (option->address)
    return store_address(option, value);
  if (option->text) {
    *option->text = value;
  } else if (option->list) {
    PK_PUSH(*option->list, value);
  } else {
    bool is_negative = option->integer && value[0] == '-';
    uint64_t number;
    if (!pk_parse_u64(pk_str_of(value + is_negative), &number) ||
        number > (option->integer ? INT_MAX
                  : option->count ? UINT64_MAX
                                  : UINT_MAX))
      return pk_error_new("'%s' is not a whole number", value);
    if (option->integer)
      *option->integer = is_negative ? -(int)number : (int)number;
    else if (option->count)
      *option->count = number;
    else
      *option->number = (unsigned)number;
  }
  return NULL;
}

struct pk_error *pk_option_store(const struct pk_option *option, const char *value) {
  if (!value && option->value_name && !option->is_optional)
    return pk_error_new("--%s needs a value", option->name);
  if (!option->settings)
    return pk_error_within(store(option, value), "--%s", option->name);
  PK_PUSH(*option->settings, (struct pk_setting){option->name, value});
  return NULL;
}

const struct pk_option *pk_find_option(const struct pk_option_vector *options, const char *name) {
  PK_FOR_EACH (option, *options)
    if (option->name && strcmp(option->name, name) == 0)
      return option;
  return NULL;
}

const char *pk_option_file(const struct pk_option *option, const char *value) {
  if (!value || !option->value_name)
    return NULL;
  if (strcmp(option->value_name, "FILE") == 0)
    return value;
  const char *sign = strchr(value, '=');
  return sign && pk_str_ends_with(pk_str_of(option->value_name), "=FILE") ? sign + 1 : NULL;
}

static void handle_argument(void *context, int id, const char *value) {
  struct parser *parser = context;
  if (value)
    value = pk_arena_copy(&parser->common->strings, pk_str_of(value)).data;
  if (id == PK_LLVM_POSITIONAL) {
    PK_PUSH(parser->common->operands, value);
  } else if (!parser->error) {
    const struct pk_option *option = &parser->options.data[id];
    const char *file = pk_option_file(option, value);
    if (file && option->text != &parser->common->output)
      PK_PUSH(parser->input_files, file);
    if (option->call)
      option->call(parser->context, option->letter, value);
    else
      parser->error = pk_option_store(option, value);
  }
}

static void parse_llvm_syntax(struct parser *parser, int argc, char **argv) {
  PK_AUTO_VECTOR(struct pk_llvm_flag) flags = {0};
  PK_FOR_EACH (option, parser->options) {
    struct pk_llvm_flag flag = {option->name, option->value_name != NULL,
                                (int)(option - parser->options.data)};
    PK_PUSH(flags, flag);
    if (option->alias)
      PK_PUSH(flags, (struct pk_llvm_flag){option->alias, flag.takes_value, flag.id});
    if (option->letter) {
      flag.name = pk_arena_copy(&parser->common->strings, (struct pk_str){&option->letter, 1}).data;
      PK_PUSH(flags, flag);
    }
  }
  if (!pk_llvm_parse_flags(pk_tool_name(), argc, argv, flags.data, flags.size, handle_argument,
                           parser))
    exit(pk_failure_status);
}

static int find_letter(const struct parser *parser, int letter) {
  int id = 0;
  while (parser->options.data[id].letter != letter)
    id++;
  return id;
}

static void parse_gnu_syntax(struct parser *parser, int argc, char **argv) {
  PK_AUTO(pk_buffer) letters = {0};
  PK_AUTO_VECTOR(struct option) long_options = {0};
  PK_FOR_EACH (option, parser->options) {
    int code = FIRST_LONG_OPTION + (int)(option - parser->options.data);
    int has_value = !option->value_name   ? no_argument
                    : option->is_optional ? optional_argument
                                          : required_argument;
    if (option->name)
      PK_PUSH(long_options, (struct option){option->name, has_value, NULL, code});
    if (option->letter)
      pk_put_format(&letters, "%c%.*s", option->letter, has_value, "::");
  }
  PK_PUSH(long_options, (struct option){0});

  pk_llvm_expand_arguments(argc, argv, handle_argument, parser);
  PK_AUTO_FREE char **words = (char **)parser->common->operands.data;
  int count = (int)parser->common->operands.size;
  parser->common->operands = (struct pk_arguments){0};

  // getopt starts its messages with the first word.
  PK_AUTO(pk_buffer) prefix = {0};
  pk_put_format(&prefix, "%s: error", pk_tool_name());
  words[0] = prefix.data;
  for (int code; (code = getopt_long(count, words, letters.data, long_options.data, NULL)) != -1;) {
    if (code == '?')
      exit(pk_failure_status);
    int id = code >= FIRST_LONG_OPTION ? code - FIRST_LONG_OPTION : find_letter(parser, code);
    handle_argument(parser, id, parser->options.data[id].value_name ? optarg : NULL);
  }
  for (int i = optind; i < count; i++)
    handle_argument(parser, PK_LLVM_POSITIONAL, words[i]);
}

// Without a help text, prints the version.
static struct pk_error *print_information(const char *help) {
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open("-", PK_OUTPUT_TEXT, &output));
  if (help)
    pk_put(&output->pending, help);
  else
    pk_put_format(&output->pending, "%s (profkit) %s\n", pk_tool_name(), PK_VERSION);
  return pk_output_commit(output);
}

static struct pk_error *describe(pk_describer *put, struct pk_command command,
                                 const struct parser *parser, const char *path) {
  command.options = parser->options.data;
  command.option_count = parser->options.size;
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open(path, PK_OUTPUT_TEXT, &output));
  put(&output->pending, &command);
  return pk_output_commit(output);
}

struct pk_error *pk_answer_without_subcommand(const char *flag, const char *help) {
  pk_process_prepare();
  const char *name = flag ? flag + strspn(flag, "-") : "help";
  if (strcmp(name, "version") == 0)
    return print_information(NULL);
  if (strcmp(name, "help") == 0 || strcmp(name, "h") == 0)
    return print_information(help);
  if (strcmp(name, "describe=man") == 0) {
    PK_AUTO(pk_buffer) page = {0};
    pk_put_help_as_man_page(&page, help);
    return print_information(page.data);
  }
  return pk_error_new("the subcommand comes first, before '%s'", flag);
}

// Distributions and cross toolchains add to these names, as in llvm-xray-22 or arm-none-eabi-gprof.
static bool is_drop_in_name(const char *name) {
  return strstr(name, "llvm-") || pk_str_ends_with(pk_str_of(name), "gprof");
}

static void insert_first(struct pk_arguments *operands, const char *first) {
  PK_PUSH(*operands, NULL);
  memmove((void *)(operands->data + 1), (void *)operands->data,
          (operands->size - 1) * sizeof first);
  operands->data[0] = first;
}

struct pk_error *pk_options_parse(const struct pk_command *command, int argc, char **argv,
                                  struct pk_common_options *common) {
  static const char *const forms[] = {"man", "bash", "zsh", NULL};
  static pk_describer *const describers[] = {pk_put_man_page, pk_put_bash_completion,
                                             pk_put_zsh_completion};
  pk_process_prepare();
  int form = -1;
  bool help = false, version = false;
  bool is_gnu = command->syntax == PK_SYNTAX_GNU;
  PK_AUTO(pk_buffer) output_help = {0};
  pk_put_format(&output_help, "write here instead of to %s",
                command->default_output ? command->default_output : "standard output");
  const struct pk_option common_options[] = {
      {"output", 'o', "FILE", output_help.data, .text = &common->output},
      {"recover", 0, NULL, "use the complete part of input that is cut short",
       .on = &common->recover},
      {"num-threads", 'j', "N", "threads to use (default: one per core that may be used)",
       .number = &common->threads},
      {"describe", 0, "FORM", "(print the man page or a shell's completion)", .choice = &form,
       .choices = forms},
      {"help", 'h', NULL, "print this help", .on = &help},
      {"version", is_gnu ? 'v' : 0, NULL, "print the version", .on = &version},
  };
  static const char standard_output[] = "-";
  common->output = standard_output;
  common->is_drop_in = is_drop_in_name(pk_tool_name());
  PK_AUTO(parser) parser = {.common = common, .context = command->context};
  PK_APPEND(parser.options, command->options, command->option_count);
  if (command->shared_options)
    PK_APPEND(parser.options, command->shared_options->data, command->shared_options->size);
  const char *program = NULL;
  if (command->starts_with_program && !common->is_drop_in)
    PK_PUSH(parser.options,
            (struct pk_option){"exe", 0, "FILE", "the program, in place of the first operand",
                               .text = &program});
  PK_APPEND(parser.options, common_options, PK_COUNT(common_options));
  (is_gnu ? parse_gnu_syntax : parse_llvm_syntax)(&parser, argc, argv);
  if (help || version)
    exit(pk_exit_status(help ? describe(pk_put_help, *command, &parser, "-")
                             : print_information(NULL)));
  if (form >= 0)
    exit(pk_exit_status(describe(describers[form], *command, &parser, common->output)));
  PK_TRY(parser.error);
  if (command->default_output && common->output == standard_output)
    common->output = command->default_output;
  if (program)
    insert_first(&common->operands, program);
  size_t count = common->operands.size;
  if (command->operands.demand && (count < command->operands.min || count > command->operands.max))
    return pk_error_new("%s", command->operands.demand);
  for (int i = 1; i < argc; i++)
    if (argv[i][0] == '@')
      PK_TRY(pk_output_check_spares(common->output, argv[i] + 1));
  PK_FOR_EACH (path, parser.input_files)
    PK_TRY(pk_output_check_spares(common->output, *path));
  return command->may_replace_operands ? NULL : pk_check_output_spares_operands(common);
}

void pk_common_options_cleanup(struct pk_common_options *common) {
  free((void *)common->operands.data);
  pk_arena_cleanup(&common->strings);
}

struct pk_error *pk_check_output_spares_operands(const struct pk_common_options *common) {
  PK_FOR_EACH (operand, common->operands)
    PK_TRY(pk_output_check_spares(common->output, *operand));
  return NULL;
}

struct pk_error *pk_open_output(const struct pk_common_options *common, enum pk_output_kind kind,
                                struct pk_output **output) {
  return (common->is_drop_in ? pk_output_open : pk_output_open_as_named)(common->output, kind,
                                                                         output);
}

bool pk_output_name_says(const struct pk_common_options *common, const char *format) {
  static const char *const synonyms[][2] = {
      {".md", "markdown"}, {".yml", "yaml"}, {".htm", "html"}};
  struct pk_str name = pk_str_of(common->output);
  if (common->is_drop_in)
    return false;
  pk_str_drop_suffix(&name, ".gz");
  for (size_t i = 0; i < PK_COUNT(synonyms); i++)
    if (pk_str_ends_with(name, synonyms[i][0]))
      return strcmp(format, synonyms[i][1]) == 0;
  return pk_str_drop_suffix(&name, format) && pk_str_ends_with(name, ".");
}

int pk_choose_format(const struct pk_common_options *common, int given,
                     const char *const *choices) {
  for (int choice = 0; given < 0 && choices[choice]; choice++)
    if (pk_output_name_says(common, choices[choice]))
      return choice;
  return PK_MAX(given, 0);
}
