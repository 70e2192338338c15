// Runs a script that builds strings, objects and JSON in the Duktape interpreter.
#include "duktape.h"

static const char script[] =
    "var total = 0;"
    "for (var round = 0; round < ROUNDS; round++) {"
    "  var table = {};"
    "  for (var i = 0; i < 300; i++) table['key' + round + '_' + i] = [i, 'v' + i * 7];"
    "  var keys = Object.keys(JSON.parse(JSON.stringify(table))).sort();"
    "  total += keys.join(',').replace(/_1/g, '-').length;"
    "}";

int main(int argc, char **argv) {
  duk_context *context = duk_create_heap_default();
  duk_push_string(context, argc > 1 ? argv[1] : "1");
  duk_put_global_string(context, "ROUNDS");
  int status = duk_peval_string(context, script);
  duk_destroy_heap(context);
  return status;
}
