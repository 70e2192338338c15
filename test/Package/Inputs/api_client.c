// Usage: api-client [--FLAG...] PROFILE PROGRAM|- HIDE|- [OUTPUT [FORMAT]]
// Prints everything that the public interface tells of a profile, or exports it.
#include <inttypes.h>
#include <profkit/profkit.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void print_cost(uint64_t self, uint64_t total, uint64_t calls) {
  printf(" self=%" PRIu64 " total=%" PRIu64 " calls=%" PRIu64 "\n", self, total, calls);
}

static profkit_error *print_models(const profkit_input *input, const profkit_options *options) {
  profkit_profile *profile;
  profkit_error *error =
      options ? profkit_open_with(input, options, &profile) : profkit_open(input, &profile);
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
  fputs(profkit_description(profile), stdout);
  profkit_close(profile);
  return NULL;
}

static const char *optional(const char *argument) {
  return strcmp(argument, "-") == 0 ? NULL : argument;
}

static void print_warning(void *context, const char *message) {
  printf("%s %s\n", (const char *)context, message);
}

static profkit_error *export_input(const profkit_input *input, const profkit_options *options,
                                   const char *format, const char *path) {
  profkit_error *error = options ? profkit_export_with(input, options, format, path)
                                 : profkit_export(input, format, path);
  struct sigaction action;
  sigaction(SIGINT, NULL, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
    puts("the library has installed a signal handler");
  return error;
}

int main(int argc, char **argv) {
  profkit_options given = {(const char *const *)argv + 1, 0, print_warning, "told:"};
  for (; strncmp(argv[1], "--", 2) == 0; argc--, argv++)
    given.flag_count++;
  const profkit_options *options = given.flag_count ? &given : NULL;
  const char *path = argv[1];
  profkit_input input = {&path, 1, optional(argv[2]), .hide = optional(argv[3])};
  profkit_error *error =
      argc > 4 ? export_input(&input, options, argv[5], argv[4]) : print_models(&input, options);
  if (!error)
    return 0;
  printf("error: %s\n", profkit_error_message(error));
  profkit_error_free(error);
  return 1;
}
