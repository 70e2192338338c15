// The function that a slice stands for.
#include "trace.h"

#include "profkit/support/base/demangle.h"

static struct pk_str find_detail(struct pk_str arguments) {
  while (arguments.size) {
    struct pk_argument argument = pk_chrome_take_argument(&arguments);
    if (pk_str_equal(argument.key, PK_STR("detail")))
      return argument.text;
  }
  return PK_STR("");
}

// In LLVM's traces the name is only the kind of work, and the detail is its header or function.
uint32_t pk_chrome_function(struct pk_chrome_trace *trace, uint32_t name, struct pk_str arguments) {
  struct pk_str detail =
      trace->is_from_llvm && !trace->ignores_detail ? find_detail(arguments) : PK_STR("");
  if (detail.size) {
    trace->scratch.size = 0;
    pk_put_str(&trace->scratch, pk_chrome_text(trace, name));
    pk_put_char(&trace->scratch, ' ');
    if (trace->functions->keeps_mangled)
      pk_put_str(&trace->scratch, detail);
    else
      pk_put_demangled(&trace->scratch, detail);
    return pk_functions_add_name(trace->functions, pk_buffer_str(&trace->scratch));
  }
  uint32_t function = pk_remap_get(&trace->function_ids, name);
  if (function != PK_NO_ID)
    return function;
  struct pk_function_key key = {.symbol = name ? pk_chrome_text(trace, name) : PK_STR("(unnamed)")};
  return pk_remap_set(&trace->function_ids, name, pk_functions_add(trace->functions, &key));
}
