// Prints the five hottest functions of any profile, and draws it as a flame graph.
#include <inttypes.h>
#include <profkit/profkit.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc < 3) {
    fputs("usage: hottest PROFILE OUTPUT.svg [PROGRAM]\n", stderr);
    return 2;
  }
  const char *path = argv[1];
  profkit_input input = {.paths = &path, .path_count = 1, .executable = argv[3]};
  profkit_profile *profile;
  profkit_error *error = profkit_open(&input, &profile);
  if (!error) {
    size_t count;
    const profkit_function *functions = profkit_functions(profile, &count);
    for (size_t i = 0; i < count && i < 5; i++)
      printf("%" PRIu64 " %s %s\n", functions[i].self, profkit_unit(profile), functions[i].name);
    profkit_close(profile);
    error = profkit_export(&input, "svg", argv[2]);
  }
  if (error) {
    fprintf(stderr, "hottest: %s\n", profkit_error_message(error));
    profkit_error_free(error);
    return 1;
  }
  return 0;
}
