// A stable sort of any number of items by a 64-bit key, in about 30 MB: sorted runs go to a spool
// and are merged on the way out. Add every item, then take them.
#ifndef PROFKIT_SUPPORT_IO_SORTER_H
#define PROFKIT_SUPPORT_IO_SORTER_H

#include "profkit/support/base/error.h"

struct pk_sorter;

struct pk_sorter *pk_sorter_new(void);
void pk_sorter_free(struct pk_sorter *sorter);

static inline void pk_sorter_cleanup(struct pk_sorter **sorter) { pk_sorter_free(*sorter); }

// An item must be smaller than 4 GB, and comes back without any alignment.
struct pk_error *pk_sorter_add(struct pk_sorter *sorter, uint64_t key, struct pk_str item);

// The item is valid until the next call. Its `data` is null after the last one.
struct pk_error *pk_sorter_next(struct pk_sorter *sorter, uint64_t *key, struct pk_str *item);

// Takes all items, in place of pk_sorter_next. They are merged on one thread while `visit` sees
// them, in order, on another.
typedef struct pk_error *pk_sorter_visitor(void *context, uint64_t key, struct pk_str item);
struct pk_error *pk_sorter_drain(struct pk_sorter *sorter, unsigned threads,
                                 pk_sorter_visitor *visit, void *context);

// For a sorter of structs of one size. `has_item` is false after the last.
#define PK_SORTER_ADD(sorter, key, item)                                                           \
  pk_sorter_add(sorter, key, (struct pk_str){(const char *)&(item), sizeof(item)})

static inline struct pk_error *pk_sorter_next_struct(struct pk_sorter *sorter, uint64_t *key,
                                                     void *item, bool *has_item) {
  struct pk_str bytes;
  PK_TRY(pk_sorter_next(sorter, key, &bytes));
  *has_item = bytes.data;
  if (bytes.data)
    memcpy(item, bytes.data, bytes.size);
  return NULL;
}

#endif
