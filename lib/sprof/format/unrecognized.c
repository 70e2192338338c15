// Tells what a file is that no reader takes: what sample profiles are made from, one of GCC's other
// profiles, a profile whose start is damaged, or something else.
#include "formats.h"

#include "gcc.h"
#include "profkit/pgo/inputs.h"

// Removes a run of the given characters, and tells whether there was one.
static bool take_run(struct pk_str *text, const char *characters) {
  size_t size = 0;
  while (size < text->size && text->data[size] && strchr(characters, text->data[size]))
    size++;
  *text = pk_str_skip(*text, size);
  return size;
}

// Three lists, each after its length: of HEX-HEX:COUNT, of HEX:COUNT and of HEX->HEX:COUNT.
// llvm-profgen puts a `[context]` line before them.
static bool is_range_list(struct pk_str head) {
  bool has_length = false;
  while (head.size) {
    struct pk_str line = pk_str_trim(pk_str_take_until(&head, '\n'));
    uint64_t number;
    if (pk_parse_u64(line, &number))
      has_length = true;
    else if (line.size && !strchr("[/#", line.data[0]))
      return has_length && take_run(&line, "0123456789abcdefABCDEFx->") && take_run(&line, ":") &&
             pk_parse_u64(line, &number);
  }
  return false;
}

struct pk_error *pk_sprof_unrecognized(const struct pk_input *input) {
  struct pk_error *error =
      pk_input_unrecognized(input, "Unrecognized sample profile encoding format");
  struct pk_str head = pk_buffer_str(&input->head);
  if (is_range_list(head))
    error->hint = "this is a list of address ranges, as simpleperf inject writes it; convert it "
                  "with its binary first, by create_llvm_prof or llvm-profgen";
  else if (pk_str_starts_with(head, PK_STR("PERFILE2")))
    error->hint = "this is a recording of perf; convert it with its binary first, by llvm-profgen "
                  "or create_gcov";
  else if (head.size >= 12 && pk_str_starts_with(head, PK_STR(PK_GCC_MAGIC)))
    error->hint = "this is a .gcda file of an instrumented program; gcov-tool merges those";
  return error;
}

// Whether at least a third of the lines are body lines, which start with ` LOCATION: `.
static bool has_profile_lines(struct pk_str head) {
  size_t lines = 0, body_lines = 0;
  for (; head.size; lines++) {
    struct pk_str line = pk_str_take_until(&head, '\n');
    body_lines += take_run(&line, " \t") && take_run(&line, "0123456789.") &&
                  pk_str_starts_with(line, PK_STR(": "));
  }
  return 3 * body_lines >= lines;
}

bool pk_sprof_is_other_kind(const char *path, const struct pk_error *error) {
  struct pk_str head = pk_buffer_str(&error->unrecognized);
  return head.size && !pk_sprof_recognize(head) && !pk_has_any_extension(path, "prof afdo gcov") &&
         !has_profile_lines(head);
}
