// How slices are kept in sorters. An argument is type:u8 number:u64 key_size:u64 key text, where
// the number of a text is its size.
#include "trace.h"

enum { ARGUMENT_HEADER_SIZE = 17 };

void pk_chrome_trace_cleanup(struct pk_chrome_trace *trace) {
  pk_strpool_free(trace->texts);
  free(trace->processes.data);
  free(trace->tracks.data);
  pk_sorter_free(trace->halves);
  pk_sorter_free(trace->slices);
  pk_buffer_cleanup(&trace->scratch);
  pk_buffer_cleanup(&trace->caveats);
  free(trace->together.data);
  pk_buffer_cleanup(&trace->together_arguments);
  pk_id_vector_cleanup(&trace->together_order);
  pk_remap_cleanup(&trace->function_ids);
}

struct pk_error *pk_chrome_sort_slice(struct pk_chrome_trace *trace, struct pk_sorter *sorter,
                                      uint64_t key, struct pk_chrome_slice slice,
                                      struct pk_str arguments) {
  trace->scratch.size = 0;
  pk_put_bytes(&trace->scratch, &slice, sizeof slice);
  pk_put_str(&trace->scratch, arguments);
  return pk_sorter_add(sorter, key, pk_buffer_str(&trace->scratch));
}

void pk_chrome_put_argument(struct pk_buffer *out, struct pk_argument argument) {
  bool is_text = argument.type == PK_ARGUMENT_TEXT;
  pk_put_char(out, (char)argument.type);
  pk_put_le64(out, is_text ? argument.text.size : argument.number);
  pk_put_le64(out, argument.key.size);
  pk_put_str(out, argument.key);
  if (is_text)
    pk_put_str(out, argument.text);
}

struct pk_argument pk_chrome_take_argument(struct pk_str *arguments) {
  const char *at = arguments->data;
  struct pk_argument argument = {.type = (enum pk_argument_type)at[0],
                                 .key = {at + ARGUMENT_HEADER_SIZE, pk_le64(at + 9)},
                                 .number = pk_le64(at + 1)};
  argument.text = (struct pk_str){pk_str_end(argument.key),
                                  argument.type == PK_ARGUMENT_TEXT ? argument.number : 0};
  *arguments = pk_str_between(pk_str_end(argument.text), pk_str_end(*arguments));
  return argument;
}
