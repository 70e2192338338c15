// Reads numbers straight from the pages of an SQLite table, which any number of threads can do at
// once and each several times faster than SQLite. The layout is that of SQLite's documented file
// format. The database must have no write-ahead log.
// Memory: 16 bytes for each page of the table, and 256 kB for each cursor.
#ifndef PROFKIT_LIB_ROCM_DATABASE_BTREE_H
#define PROFKIT_LIB_ROCM_DATABASE_BTREE_H

#include "profkit/support/io/input.h"

struct pk_btree_leaf {
  int64_t last_key; // no row of it has a higher one
  uint32_t page;
};

struct pk_btree {
  const struct pk_input *input;
  uint32_t page_size, usable_size;
  PK_VECTOR(struct pk_btree_leaf) leaves; // in the order of their keys
};

enum { PK_SQLITE_SMALLEST_PAGE = 512 };

uint32_t pk_sqlite_page_size(const struct pk_input *input);
// The error for a damaged file, in SQLite's words.
struct pk_error *pk_sqlite_malformed(void);

// Leaves that have no key from `first_key` to `last_key` may be left out.
struct pk_error *pk_btree_open(struct pk_btree *tree, const struct pk_input *input,
                               uint32_t root_page, int64_t first_key, int64_t last_key);
static inline void pk_btree_cleanup(struct pk_btree *tree) { free(tree->leaves.data); }

// All zeros is at no leaf. It serves one tree.
struct pk_btree_cursor {
  struct pk_buffer window;
  size_t first_leaf, end_leaf; // those in the window
  size_t leaf;
  const uint8_t *page;
  uint32_t rows, last_found;
};

static inline void pk_btree_cursor_cleanup(struct pk_btree_cursor *cursor) {
  pk_buffer_cleanup(&cursor->window);
}

// The part of a row's record that lies in its leaf. It lasts until the cursor moves.
struct pk_btree_row {
  int64_t key;
  const uint8_t *record, *end;
};

// Reads ahead in the leaves before `limit`.
struct pk_error *pk_btree_enter(const struct pk_btree *tree, struct pk_btree_cursor *cursor,
                                size_t leaf, size_t limit);
// `index` is below the cursor's `rows`.
struct pk_error *pk_btree_row_at(const struct pk_btree *tree, const struct pk_btree_cursor *cursor,
                                 uint32_t index, struct pk_btree_row *row);
// The record is null if no row has the key. It is fastest for rising keys.
struct pk_error *pk_btree_seek(const struct pk_btree *tree, struct pk_btree_cursor *cursor,
                               int64_t key, struct pk_btree_row *row);

struct pk_btree_field {
  uint32_t column, slot;
  bool is_real;
};

// Puts integers, or the bits of doubles, into their slots, and UINT64_MAX for any other value. The
// fields are in the order of their columns. It returns false if one of them is not in the leaf: the
// record goes on in overflow pages, is older than the column, or is damaged.
bool pk_btree_read_numbers(struct pk_btree_row row, const struct pk_btree_field *fields,
                           size_t count, uint64_t *slots);

#endif
