// YAML as LLVM's tools write and read it, pulled one node at a time. Memory: the largest scalar.
#ifndef PROFKIT_SUPPORT_CODEC_YAML_H
#define PROFKIT_SUPPORT_CODEC_YAML_H

#include "profkit/support/io/input.h"

// A scalar that may stand in a flow collection. Bytes that are not UTF-8 are written as !!binary.
void pk_put_yaml_scalar(struct pk_buffer *out, struct pk_str text);

// A reader stands on one node; each pk_yaml_read_* consumes it.
struct pk_yaml;

typedef struct pk_error *pk_yaml_item_reader(struct pk_yaml *yaml, void *context);
typedef struct pk_error *pk_yaml_value_reader(struct pk_yaml *yaml, size_t key, void *context);

// Reads the input's only document. An error gains its line, and is passed to pk_input_cut_short if
// the text breaks off.
struct pk_error *pk_yaml_read_document(struct pk_input *input, pk_yaml_item_reader *read_root,
                                       void *context);

struct pk_yaml_key {
  struct pk_str name;
  bool required;
};

// Unknown, repeated and missing keys are errors.
struct pk_error *pk_yaml_read_mapping(struct pk_yaml *yaml, const struct pk_yaml_key *keys,
                                      size_t key_count, pk_yaml_value_reader *read_value,
                                      void *context);
struct pk_error *pk_yaml_read_sequence(struct pk_yaml *yaml, pk_yaml_item_reader *read_item,
                                       void *context);

// Replaces the content of `text`.
struct pk_error *pk_yaml_read_string(struct pk_yaml *yaml, struct pk_buffer *text);
struct pk_error *pk_yaml_read_bool(struct pk_yaml *yaml, bool *value);
struct pk_error *pk_yaml_read_unsigned(struct pk_yaml *yaml, uint64_t max, uint64_t *value);
struct pk_error *pk_yaml_read_i32(struct pk_yaml *yaml, int32_t *value);
// Gives the index of the scalar in `names`.
struct pk_error *pk_yaml_read_choice(struct pk_yaml *yaml, const struct pk_str *names, size_t count,
                                     size_t *choice);

#endif
