// Usage: api-client PROFILE PROGRAM|- HIDE|- [OUTPUT [FORMAT]]
// Prints everything that the public interface tells of a profile, or exports it.
#include <inttypes.h>
#include <profkit/profkit.h>
#include <stdio.h>
#include <string.h>

static void print_cost(uint64_t self, uint64_t total, uint64_t calls) {
  printf(" self=%" PRIu64 " total=%" PRIu64 " calls=%" PRIu64 "\n", self, total, calls);
}

static profkit_error *print_models(const profkit_input *input) {
  profkit_profile *profile;
  profkit_error *error = profkit_open(input, &profile);
  if (error)
    return error;
  printf("profkit %s: %" PRIu64 " %s, calls %d, estimated %d\n", profkit_version(),
         profkit_total(profile), profkit_unit(profile), profkit_has_calls(profile),
         profkit_has_estimated_stacks(profile));
  size_t count;
  for (const profkit_function *at = profkit_functions(profile, &count); count--; at++) {
    printf("function %s", at->name);
    print_cost(at->self, at->total, at->calls);
  }
  for (const profkit_arc *at = profkit_arcs(profile, &count); count--; at++) {
    printf("arc %s>%s", at->caller, at->callee);
    print_cost(at->self, at->total, at->calls);
  }
  for (const profkit_node *at = profkit_call_tree(profile, &count); count--; at++) {
    printf("node %zu %s", at->depth, at->name);
    print_cost(at->self, at->total, at->calls);
  }
  profkit_close(profile);
  return NULL;
}

static const char *optional(const char *argument) {
  return strcmp(argument, "-") == 0 ? NULL : argument;
}

int main(int argc, char **argv) {
  const char *path = argv[1];
  profkit_input input = {&path, 1, optional(argv[2]), .hide = optional(argv[3])};
  profkit_error *error = argc > 4 ? profkit_export(&input, argv[5], argv[4]) : print_models(&input);
  if (!error)
    return 0;
  printf("error: %s\n", profkit_error_message(error));
  profkit_error_free(error);
  return 1;
}
