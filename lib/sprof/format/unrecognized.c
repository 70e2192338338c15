// Files that are often taken for sample profiles: what those are made from, and GCC's other
// profiles.
#include "formats.h"

#include "gcc.h"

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
