// An LLVM instrumentation profile, as read from one file or as added up from many.
//
// What a compiler fixes is in a table: the records, their names and their sizes. What a run counts
// is in flat vectors beside it, so that the runs of one binary share a table and add as vectors.
// Memory: the records, counters and value counts.
#ifndef PROFKIT_IPROF_PROFILE_H
#define PROFKIT_IPROF_PROFILE_H

#include "profkit/pgo/summary.h"
#include "profkit/support/base/arena.h"
#include "profkit/support/base/vectors.h"

// The flags, in their places in a file's version word. Without IR a profile is a front-end one.
#define PK_IPROF_LOOP_ENTRIES (UINT64_C(1) << 55)
#define PK_IPROF_IR (UINT64_C(1) << 56)
#define PK_IPROF_CS (UINT64_C(1) << 57)
#define PK_IPROF_ENTRY_FIRST (UINT64_C(1) << 58)
#define PK_IPROF_CORRELATED (UINT64_C(1) << 59)
#define PK_IPROF_SINGLE_BYTE (UINT64_C(1) << 60)
#define PK_IPROF_ENTRY_ONLY (UINT64_C(1) << 61)
#define PK_IPROF_MEMPROF (UINT64_C(1) << 62)
#define PK_IPROF_TEMPORAL (UINT64_C(1) << 63)

// As a first counter, the two values above the largest count mark a function as hot or warm.
#define PK_IPROF_PSEUDO_HOT UINT64_MAX
#define PK_IPROF_MAX_COUNT (UINT64_MAX - 2)

// Values of the first and the last kind are the MD5 of a name, or 0 for one that is not known.
enum pk_iprof_value_kind {
  PK_IPROF_CALL_TARGETS,
  PK_IPROF_MEMOP_SIZES,
  PK_IPROF_VTABLES,
  PK_IPROF_KINDS
};

enum { PK_IPROF_MAX_SITE_SIZE = 255 };

// One version of one function. The `first_` members are indexes into the vectors of a module.
struct pk_iprof_record {
  uint64_t md5;     // of the name
  uint64_t hash;    // of the control flow
  const char *name; // ends at its only NUL
  uint32_t name_size;
  uint32_t first_counter, counter_count; // at least 1
  uint32_t first_bitmap_byte, bitmap_size;
  uint32_t first_site, site_counts[PK_IPROF_KINDS];
};

struct pk_iprof_span {
  uint32_t from, to, size;
};

PK_DEFINE_VECTOR(pk_iprof_spans, struct pk_iprof_span)

// Where the counts of a table go in a sum. The sum makes it for the first run, and replays it.
struct pk_iprof_plan {
  bool is_made;
  uint32_t most_repeats; // of one name and hash
  struct pk_iprof_spans counters, bitmaps, sites;
  PK_VECTOR(struct pk_keyed) problems; // a record of the sum, and why it takes nothing or not all
};

// Threads may share a table once it is filled, but for its plan.
struct pk_iprof_table {
  _Atomic size_t owners;
  PK_VECTOR(struct pk_iprof_record) records; // in file order; a name and hash may repeat
  struct pk_str_vector vtable_names;
  struct pk_str_vector other_names; // that text gives for values and in traces
  struct pk_arena names;
  struct pk_iprof_plan plan;
};

struct pk_iprof_table *pk_iprof_table_new(void);
void pk_iprof_table_release(struct pk_iprof_table *table);

struct pk_iprof_pair {
  uint64_t value, count;
};

// A place in the code at which values were counted.
struct pk_iprof_site {
  uint32_t first_pair;
  uint32_t size : 31;
  uint32_t is_merged : 1; // in a sum, from more than one record
};

// The profile of one program or shared library. Only a raw file has several.
struct pk_iprof_module {
  struct pk_iprof_table *table;
  struct pk_u64_vector counters;
  struct pk_buffer bitmaps;
  PK_VECTOR(struct pk_iprof_site) sites; // of each record by kind
  PK_VECTOR(struct pk_iprof_pair) pairs;
  bool lacks_value_blocks; // as in continuous mode
  uint64_t counter_bound;  // in a file, no counter is larger
};

// The functions of one run, in the order of their first calls.
struct pk_iprof_trace {
  uint64_t weight;
  struct pk_u64_vector md5s;
};

enum pk_iprof_format { PK_IPROF_TEXT, PK_IPROF_RAW, PK_IPROF_INDEXED };

// All zeros is empty.
struct pk_iprof {
  enum pk_iprof_format format;
  uint32_t version;
  uint64_t flags;
  PK_VECTOR(struct pk_iprof_module) modules;
  size_t allocated_modules; // those beyond `modules.size` only keep memory for the next file
  struct pk_str_vector binary_ids;
  struct pk_arena id_bytes;
  PK_VECTOR(struct pk_iprof_trace) traces;
  uint64_t trace_stream_size; // how many traces those were sampled from
};

void pk_iprof_cleanup(struct pk_iprof *profile);
// Empties it, but keeps the large vectors' memory.
void pk_iprof_clear(struct pk_iprof *profile);
// It has no table yet. Pointers to the earlier modules die.
struct pk_iprof_module *pk_iprof_add_module(struct pk_iprof *profile);
bool pk_iprof_has_records(const struct pk_iprof *profile);

static inline struct pk_str pk_iprof_name(const struct pk_iprof_record *record) {
  return (struct pk_str){record->name, record->name_size};
}

static inline uint64_t *pk_iprof_counters(const struct pk_iprof_module *module,
                                          const struct pk_iprof_record *record) {
  return module->counters.data + record->first_counter;
}

static inline bool pk_iprof_is_pseudo(const struct pk_iprof_module *module,
                                      const struct pk_iprof_record *record) {
  return *pk_iprof_counters(module, record) > PK_IPROF_MAX_COUNT;
}

// Whether it is from the second, context-sensitive pass of IR instrumentation.
static inline bool pk_iprof_is_cs(const struct pk_iprof_record *record) {
  return record->hash >> 60 & 1;
}

// Reports take either the CS records of an IR profile or the others, and all of a front-end one.
static inline bool pk_iprof_is_in_class(uint64_t flags, const struct pk_iprof_record *record,
                                        bool wants_cs) {
  return !(flags & PK_IPROF_IR) || pk_iprof_is_cs(record) == wants_cs;
}

// How many of the kinds below `end` have sites.
static inline uint32_t pk_iprof_count_kinds(const struct pk_iprof_record *record, unsigned end) {
  uint32_t kinds = 0;
  for (unsigned kind = 0; kind < end; kind++)
    kinds += record->site_counts[kind] > 0;
  return kinds;
}

// The index of the record's first site of a kind, or with PK_IPROF_KINDS the end of its sites.
static inline uint32_t pk_iprof_first_site(const struct pk_iprof_record *record, unsigned kind) {
  uint32_t first = record->first_site;
  for (unsigned earlier = 0; earlier < kind; earlier++)
    first += record->site_counts[earlier];
  return first;
}

struct pk_iprof_pairs {
  struct pk_iprof_pair *data;
  size_t size;
};

static inline struct pk_iprof_pairs pk_iprof_site_pairs(const struct pk_iprof_module *module,
                                                        uint32_t index) {
  struct pk_iprof_site site = module->sites.data[index];
  return (struct pk_iprof_pairs){site.size ? module->pairs.data + site.first_pair : NULL,
                                 site.size};
}

// The largest of a record's counters, and their sum, which stops at UINT64_MAX.
struct pk_iprof_blocks {
  uint64_t max, sum;
};

struct pk_iprof_blocks pk_iprof_measure(const struct pk_iprof_module *module,
                                        const struct pk_iprof_record *record);

// Adds a record to a summary, unless its count is a pseudo one.
void pk_iprof_summarize(struct pk_histogram *histogram, const struct pk_iprof_module *module,
                        const struct pk_iprof_record *record);

// Names by their MD5, for values and traces. It borrows them. All zeros is empty.
struct pk_iprof_symbols {
  struct pk_idmap md5s;
  struct pk_str_vector names;
};

void pk_iprof_symbols_add_table(struct pk_iprof_symbols *symbols,
                                const struct pk_iprof_table *table);
// Empty for an MD5 that is not known.
struct pk_str pk_iprof_symbols_find(const struct pk_iprof_symbols *symbols, uint64_t md5);
void pk_iprof_symbols_cleanup(struct pk_iprof_symbols *symbols);

#endif
