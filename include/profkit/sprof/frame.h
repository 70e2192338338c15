// A function's samples as one flat array, in preorder. A frame takes two entries, itself and its
// details, and is followed by its children: body lines, each with its callees, then inlined frames,
// then vtable counts. A frame holds no pointers, so it can be copied as bytes.
#ifndef PROFKIT_SPROF_FRAME_H
#define PROFKIT_SPROF_FRAME_H

#include "profkit/support/base/memory.h"
#include "profkit/support/base/vectors.h"

enum {
  PK_SPROF_MAX_LINE = 0xffff,
  PK_SPROF_MAX_DEPTH = 10000, // of inlining and contexts; code that walks a frame may recurse
  PK_SPROF_FRAME_SIZE = 2,
};

enum pk_sprof_attribute {
  PK_SPROF_WAS_INLINED = 1,
  PK_SPROF_SHOULD_BE_INLINED = 2,
  PK_SPROF_ALSO_IN_BASE = 4, // also counted in the function's own top-level frame
};

struct pk_sprof_details {
  uint64_t head, checksum;
  uint32_t attributes;
};

struct pk_sprof_entry {
  union {
    struct {
      uint64_t key;   // kind and location; in a top-level frame, the id of its name or context
      uint64_t count; // of a frame, its total
      uint32_t name;  // 0 in a body line
      uint32_t span;  // entries up to the next sibling
    };
    struct pk_sprof_details details;
  };
};

PK_DEFINE_VECTOR(pk_sprof_entries, struct pk_sprof_entry)

// A key is its kind's bits with the location in between, so that keys sort as children stand.
#define PK_SPROF_BODY UINT64_C(0)
#define PK_SPROF_CALLEE UINT64_C(1)
#define PK_SPROF_INLINEE (UINT64_C(1) << 49)
#define PK_SPROF_VTABLE (UINT64_C(1) << 50)
#define PK_SPROF_KIND_BITS (PK_SPROF_CALLEE | PK_SPROF_INLINEE | PK_SPROF_VTABLE)

static inline uint64_t pk_sprof_location(uint32_t line, uint32_t discriminator) {
  return ((uint64_t)line << 32 | discriminator) << 1;
}

static inline uint64_t pk_sprof_kind(const struct pk_sprof_entry *entry) {
  return entry->key & PK_SPROF_KIND_BITS;
}

static inline uint64_t pk_sprof_location_of(const struct pk_sprof_entry *entry) {
  return entry->key & ~PK_SPROF_KIND_BITS;
}

static inline uint32_t pk_sprof_line(uint64_t key) { return key >> 33 & PK_SPROF_MAX_LINE; }
static inline uint32_t pk_sprof_discriminator(uint64_t key) { return (uint32_t)(key >> 1); }

#define PK_SPROF_DETAILS(frame) ((frame)[1].details)

#define PK_SPROF_FOR_EACH(child, frame)                                                            \
  for (__typeof__(*(frame)) *child = (frame) + PK_SPROF_FRAME_SIZE;                                \
       child < (frame) + (frame)->span; child += child->span)

// Visits the entries at every depth below a frame.
#define PK_SPROF_FOR_ALL(entry, frame)                                                             \
  for (__typeof__(*(frame)) *entry = (frame) + PK_SPROF_FRAME_SIZE;                                \
       entry < (frame) + (frame)->span; entry += entry->span > 1 ? PK_SPROF_FRAME_SIZE : 1)

static inline size_t pk_sprof_count_children(const struct pk_sprof_entry *frame, uint64_t kind) {
  size_t count = 0;
  PK_SPROF_FOR_EACH (child, frame)
    count += pk_sprof_kind(child) == kind;
  return count;
}

static inline void pk_sprof_add_leaf(struct pk_sprof_entries *entries, uint64_t key, uint32_t name,
                                     uint64_t count) {
  PK_PUSH(*entries, (struct pk_sprof_entry){.key = key, .count = count, .name = name, .span = 1});
}

// Returns the frame's index, with which to close it after its children.
static inline size_t pk_sprof_open_frame(struct pk_sprof_entries *entries, uint64_t key,
                                         uint32_t name, uint64_t total) {
  pk_sprof_add_leaf(entries, key, name, total);
  PK_PUSH(*entries, (struct pk_sprof_entry){.key = 0});
  return entries->size - PK_SPROF_FRAME_SIZE;
}

static inline void pk_sprof_close_frame(struct pk_sprof_entries *entries, size_t frame) {
  if (entries->size - frame > INT32_MAX)
    pk_out_of_memory();
  entries->data[frame].span = (uint32_t)(entries->size - frame);
}

#endif
