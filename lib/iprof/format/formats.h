// What the readers and writers of the three formats share.
#ifndef PROFKIT_LIB_IPROF_FORMAT_FORMATS_H
#define PROFKIT_LIB_IPROF_FORMAT_FORMATS_H

#include "profkit/iprof/read.h"
#include "profkit/support/io/reader.h"

#define PK_IPROF_INDEXED_MAGIC UINT64_C(0x8169666f72706cff)
#define PK_IPROF_CORRUPT_HEADER "invalid instrumentation profile data (file header is corrupt)"
#define PK_IPROF_MALFORMED "malformed instrumentation profile data: "

static inline uint64_t pk_round_up_to_8(uint64_t size) { return (size + 7) & ~UINT64_C(7); }

struct pk_error *pk_iprof_read_raw(struct pk_input *input, struct pk_iprof_cache *cache,
                                   struct pk_iprof *profile);
struct pk_error *pk_iprof_read_indexed(struct pk_input *input, struct pk_iprof *profile);
struct pk_error *pk_iprof_read_text(struct pk_input *input, struct pk_iprof *profile);

// Whether the bytes start with the magic of a raw profile, and for which machine.
bool pk_iprof_is_raw(struct pk_str head, struct pk_word_layout *word);

// Errors, in errors.c

// Marks the error for pk_iprof_needs_llvm, and puts the input's name before it.
struct pk_error *pk_iprof_leave_to_llvm(const struct pk_input *input, struct pk_error *error);
// Refuses a version word's flags unless we read such profiles.
struct pk_error *pk_iprof_check_flags(const struct pk_input *input, uint64_t flags);
// Says that the file ends within `part`, such as `the counters`.
struct pk_error *pk_iprof_cut_error(const struct pk_input *input, const char *part);

// Sections that raw and indexed profiles have in common, in sections.c. Errors have no position.

// u32:size u32:kinds {u32:kind u32:sites u8:pairs... pad8 {u64:value u64:count}...}...
// Appends the sites and pairs of a block whose size has been checked against its first field.
struct pk_error *pk_iprof_decode_values(struct pk_str block, bool big_endian,
                                        struct pk_iprof_module *module,
                                        uint32_t site_counts[PK_IPROF_KINDS]);

// {u64:size bytes [pad8]}...
struct pk_error *pk_iprof_decode_binary_ids(struct pk_str section, bool big_endian, bool is_padded,
                                            struct pk_iprof *profile);

// Chunks of uleb:size uleb:packed_size and a zlib stream, or plain bytes if the second is 0. A
// chunk is names joined by the byte 1. A name dies with the call that gets it.
typedef void pk_iprof_name_visitor(void *context, struct pk_str name);
struct pk_error *pk_iprof_decode_names(struct pk_str section, pk_iprof_name_visitor *visit,
                                       void *context);
struct pk_error *pk_iprof_decode_vtable_names(struct pk_str section, struct pk_iprof_table *table);

// Sets `counter_bound`, once the counters are read.
void pk_iprof_bound_counters(struct pk_iprof_module *module);

// Fails for a name that is empty or holds a NUL, and for a module that outgrows its indexes.
struct pk_error *pk_iprof_start_record(struct pk_iprof_module *module, struct pk_str name,
                                       struct pk_iprof_record *record);

#endif
