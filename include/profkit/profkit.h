// The public interface of libprofkit: open any profile, read its costs, export it.
//
// A function that can fail returns an error for the caller to free, or null for success. Running
// out of memory aborts the program. The library has no global state and installs no signal handler.
#ifndef PROFKIT_PROFKIT_H
#define PROFKIT_PROFKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profkit_error profkit_error;
typedef struct profkit_profile profkit_profile;

// Such as "0.1.0".
const char *profkit_version(void);

// Valid until the error is freed.
const char *profkit_error_message(const profkit_error *error);
// Accepts null.
void profkit_error_free(profkit_error *error);

// What to read. All but the paths may be zero; the fields mean what prof-report's flags do.
typedef struct profkit_input {
  const char *const *paths; // of one family, recognised by content and added up
  size_t path_count;
  const char *executable;            // names the functions of XRay and gprof data
  const char *focus, *ignore, *hide; // regular expressions, as PCRE2 reads them
  unsigned threads;                  // 0 for one per core
  bool recover;                      // use the complete part of input that is cut short
} profkit_input;

// More of how to read it. All of it may be zero.
typedef struct profkit_options {
  // Flags that the prof-* tools share, one to a string, such as "--event=cycles" or "--from=2s".
  const char *const *flags;
  size_t flag_count;
  // Gets each warning or note, perhaps on another thread. Without it they go to standard error.
  void (*warn)(void *context, const char *message);
  void *context;
} profkit_options;

// Sets `profile`, to null on failure. Any number of threads may read an open profile.
profkit_error *profkit_open(const profkit_input *input, profkit_profile **profile);
// The same with options, which may be null.
profkit_error *profkit_open_with(const profkit_input *input, const profkit_options *options,
                                 profkit_profile **profile);
// Accepts null. Ends the life of every name and array that came from the profile.
void profkit_close(profkit_profile *profile);

// Lines of text on what is measured, and on what was filtered, estimated or lost.
const char *profkit_description(const profkit_profile *profile);
// Of every self and total cost: "ns", "bytes", or what is counted, such as "samples".
const char *profkit_unit(const profkit_profile *profile);
uint64_t profkit_total(const profkit_profile *profile);
// Without call counts, as in a sample profile, every `calls` of a function or node is 0.
bool profkit_has_calls(const profkit_profile *profile);
// True for gprof and callgrind data, which record arcs but no stacks.
bool profkit_has_estimated_stacks(const profkit_profile *profile);

typedef struct profkit_function {
  const char *name;
  uint64_t self, total, calls; // recursion adds nothing to the total
} profkit_function;

// Functions or kernels, by self cost descending and then by name.
const profkit_function *profkit_functions(const profkit_profile *profile, size_t *count);

typedef struct profkit_arc {
  const char *caller, *callee;
  uint64_t self, total, calls; // the callee's, when called from there
} profkit_arc;

// The call graph, by caller and then by callee. A cost that the input does not tell is 0, as is
// that of a sample profile's call targets.
const profkit_arc *profkit_arcs(const profkit_profile *profile, size_t *count);

typedef struct profkit_node {
  const char *name;
  size_t depth; // 0 for a root
  uint64_t self, total, calls;
} profkit_node;

// The call tree in preorder; siblings go by total descending and then by name.
const profkit_node *profkit_call_tree(const profkit_profile *profile, size_t *count);

// Writes one of prof-convert's formats; a null `format` goes by the extension of `path`, and the
// path "-" is standard output. It takes the input, not a profile, because a timeline is streamed.
// A path that ends in .gz is compressed, and one that names an input is refused.
// A file is replaced only on success; a program that is killed meanwhile leaves `.profkit-*` beside
// it.
profkit_error *profkit_export(const profkit_input *input, const char *format, const char *path);
profkit_error *profkit_export_with(const profkit_input *input, const profkit_options *options,
                                   const char *format, const char *path);

#ifdef __cplusplus
}
#endif

#endif
