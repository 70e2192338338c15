// A pprof file as it is written, before anything in it is resolved. Its fields may come in any
// order, so one pass reads the tables, and another the samples and arcs that refer to them.
// Memory: the strings, mappings, functions and locations, and the largest sample.
#ifndef PROFKIT_LIB_IMPORT_PPROF_FILE_H
#define PROFKIT_LIB_IMPORT_PPROF_FILE_H

#include "profkit/export/pprof_fields.h"
#include "profkit/support/base/arena.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/codec/protobuf.h"
#include "profkit/support/io/input.h"

// In these a name, unit, alias, symbol, file, key or text is the index of a string. No index or id
// has been checked.
struct pk_pprof_type {
  uint64_t name, unit, alias;
};

struct pk_pprof_mapping {
  uint64_t start, limit, offset, file, build_id;
};

struct pk_pprof_function {
  uint64_t name, symbol, file, line;
  uint64_t variant, is_hash, part_of;
  struct pk_str exact_name; // with null data if there is none
};

struct pk_pprof_line {
  uint64_t function, number;
};

struct pk_pprof_location {
  uint64_t mapping, address, is_inlined;
  size_t first_line, line_count;
};

struct pk_pprof_label {
  uint64_t key, text, number;
};

struct pk_pprof_sample {
  struct pk_u64_vector locations, values;
  PK_VECTOR(struct pk_pprof_label) labels;
};

struct pk_pprof_arc {
  uint64_t caller, callee, callee_mapping, calls, run;
  struct pk_u64_vector totals;
};

// Starts as all zeros but for the input, which it borrows.
struct pk_pprof_file {
  struct pk_input *input;
  uint64_t size; // of the complete fields

  struct pk_str_vector strings;
  struct pk_arena texts;
  PK_VECTOR(struct pk_pprof_type) types;
  struct pk_u64_vector comments;
  uint64_t default_type, drop_frames, keep_frames;

  // Each map leads from an id to the index in its table.
  struct pk_idmap mapping_ids, function_ids, location_ids;
  PK_VECTOR(struct pk_pprof_mapping) mappings;
  PK_VECTOR(struct pk_pprof_function) functions;
  PK_VECTOR(struct pk_pprof_location) locations;
  PK_VECTOR(struct pk_pprof_line) lines;

  // The last ones that were decoded.
  struct pk_pprof_sample sample;
  struct pk_pprof_arc arc;
};

void pk_pprof_file_cleanup(struct pk_pprof_file *file);

// The format has no magic number. This counts the messages in the first bytes of a file, and gives
// 0 if anything there is not as in a profile.
size_t pk_pprof_count_messages(struct pk_str head);

struct pk_error *pk_pprof_read_tables(struct pk_pprof_file *file);

// Passes each field of the profile to `visit`. An error gains the field's offset.
typedef struct pk_error *pk_pprof_visitor(void *context, const struct pk_proto_field *field);
struct pk_error *pk_pprof_visit_fields(struct pk_pprof_file *file, pk_pprof_visitor *visit,
                                       void *context);

struct pk_error *pk_pprof_decode_sample(struct pk_pprof_file *file,
                                        const struct pk_proto_field *field);
struct pk_error *pk_pprof_decode_arc(struct pk_pprof_file *file,
                                     const struct pk_proto_field *field);

// The string is followed by a NUL.
struct pk_error *pk_pprof_string(const struct pk_pprof_file *file, uint64_t index,
                                 struct pk_str *string);

struct pk_error *pk_pprof_missing(const char *kind, uint64_t id);

// Writers number their entries from 1 as a rule, and then no lookup is needed.
static inline struct pk_error *pk_pprof_find(const struct pk_idmap *ids, const char *kind,
                                             uint64_t id, uint32_t *index) {
  bool is_in_order = id - 1 < ids->keys.size && ids->keys.data[id - 1] == id;
  *index = is_in_order ? (uint32_t)id - 1 : pk_idmap_find(ids, id);
  return *index == PK_NO_ID ? pk_pprof_missing(kind, id) : NULL;
}

#endif
