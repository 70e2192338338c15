// page:          type:u8 free_block:u16 cells:u16 content:u16 fragments:u8
//                [last_child:u32 if interior] cell_offset:u16...
// interior cell: child:u32 last_key:varint
// leaf cell:     record_size:varint key:varint record
// record:        header_size:varint serial_type:varint... value...
// Numbers are big-endian, and pages count from 1.
#include "btree.h"

#include "profkit/support/base/bytes.h"
#include "profkit/support/base/vectors.h"

enum { INTERIOR = 5, LEAF = 13, CELLS_OFFSET = 3, LEAF_HEADER_SIZE = 8, INTERIOR_HEADER_SIZE = 12 };
enum { DEPTH_LIMIT = 20, WINDOW_SIZE = 1 << 18, WIDEST_GAP = 3 };

// Bytes after the pages that were read. A cell's first numbers and each value are read before it is
// checked that they lie within the page.
enum { SLACK = 32 };

struct pk_error *pk_sqlite_malformed(void) {
  return pk_error_new("database disk image is malformed");
}

uint32_t pk_sqlite_page_size(const struct pk_input *input) {
  enum { PAGE_SIZE_OFFSET = 16, LARGEST_PAGE = 1 << 16 };
  uint32_t stored = pk_load16(input->head.data + PAGE_SIZE_OFFSET, true);
  return stored < PK_SQLITE_SMALLEST_PAGE ? LARGEST_PAGE : stored;
}

static inline uint64_t take_varint(const uint8_t **at) {
  const uint8_t *byte = *at;
  uint64_t value = 0;
  for (int i = 0; i < 8; i++) {
    value = value << 7 | (*byte & 0x7f);
    if (*byte++ < 0x80) {
      *at = byte;
      return value;
    }
  }
  *at = byte + 1;
  return value << 8 | *byte;
}

static struct pk_error *read_pages(const struct pk_btree *tree, uint32_t first, size_t count,
                                   struct pk_buffer *into) {
  uint64_t offset = (uint64_t)(first - 1) * tree->page_size, size = count * tree->page_size;
  if (first < 2 || offset + size > tree->input->size)
    return pk_sqlite_malformed();
  into->size = 0;
  char *room = pk_buffer_reserve(into, size + SLACK);
  memset(room + size, 0, SLACK);
  return pk_input_read(tree->input, offset, room, size);
}

// Whether the page has that type, and room for the offsets of its cells.
static bool count_cells(const struct pk_btree *tree, const uint8_t *page, uint8_t type,
                        uint32_t *cells) {
  *cells = pk_load16(page + CELLS_OFFSET, true);
  uint32_t header_size = type == LEAF ? LEAF_HEADER_SIZE : INTERIOR_HEADER_SIZE;
  return page[0] == type && header_size + 2 * *cells <= tree->usable_size;
}

static struct pk_error *add_children(struct pk_btree *tree, const uint8_t *page, int64_t last_key) {
  uint32_t cells;
  if (!count_cells(tree, page, INTERIOR, &cells))
    return pk_sqlite_malformed();
  for (size_t i = 0; i < cells; i++) {
    uint32_t offset = pk_load16(page + INTERIOR_HEADER_SIZE + 2 * i, true);
    if (offset >= tree->usable_size)
      return pk_sqlite_malformed();
    const uint8_t *key = page + offset + 4;
    PK_PUSH(tree->leaves,
            (struct pk_btree_leaf){(int64_t)take_varint(&key), pk_load32(page + offset, true)});
  }
  PK_PUSH(tree->leaves, (struct pk_btree_leaf){last_key, pk_load32(page + LEAF_HEADER_SIZE, true)});
  // Pages that lead to each other in a circle end here.
  return tree->leaves.size > tree->input->size / tree->page_size ? pk_sqlite_malformed() : NULL;
}

// Replaces the pages of one level, which `leaves` holds, by their children.
static struct pk_error *descend(struct pk_btree *tree, struct pk_buffer *page) {
  size_t count = tree->leaves.size;
  PK_AUTO_FREE struct pk_btree_leaf *parents = tree->leaves.data;
  memset(&tree->leaves, 0, sizeof tree->leaves);
  for (size_t i = 0; i < count; i++) {
    PK_TRY(read_pages(tree, parents[i].page, 1, page));
    PK_TRY(add_children(tree, (const uint8_t *)page->data, parents[i].last_key));
  }
  return NULL;
}

// At least one page stays.
static void keep_pages_of(struct pk_btree *tree, int64_t first_key, int64_t last_key) {
  struct pk_btree_leaf *pages = tree->leaves.data;
  size_t first = 0, end = tree->leaves.size;
  while (first + 1 < end && pages[first].last_key < first_key)
    first++;
  while (first + 1 < end && pages[end - 2].last_key > last_key)
    end--;
  memmove(pages, pages + first, (end - first) * sizeof *pages);
  tree->leaves.size = end - first;
}

// All leaves lie at one depth.
struct pk_error *pk_btree_open(struct pk_btree *tree, const struct pk_input *input,
                               uint32_t root_page, int64_t first_key, int64_t last_key) {
  enum { RESERVED_SIZE_OFFSET = 20 };
  *tree = (struct pk_btree){.input = input, .page_size = pk_sqlite_page_size(input)};
  tree->usable_size = tree->page_size - (uint8_t)input->head.data[RESERVED_SIZE_OFFSET];
  PK_PUSH(tree->leaves, (struct pk_btree_leaf){INT64_MAX, root_page});
  PK_AUTO(pk_buffer) page = {0};
  for (int depth = 0; depth < DEPTH_LIMIT; depth++) {
    PK_TRY(read_pages(tree, tree->leaves.data[0].page, 1, &page));
    if (page.data[0] == LEAF)
      return NULL;
    PK_TRY(descend(tree, &page));
    keep_pages_of(tree, first_key, last_key);
  }
  return pk_sqlite_malformed();
}

// Tables that were written together alternate in the file. One read that spans a few pages of other
// tables is cheaper than two.
static struct pk_error *fill_window(const struct pk_btree *tree, struct pk_btree_cursor *cursor,
                                    size_t first, size_t limit) {
  const struct pk_btree_leaf *leaves = tree->leaves.data;
  size_t end = first + 1;
  while (end < limit && leaves[end].page > leaves[end - 1].page &&
         leaves[end].page - leaves[end - 1].page <= WIDEST_GAP + 1 &&
         leaves[end].page - leaves[first].page < WINDOW_SIZE / tree->page_size)
    end++;
  cursor->first_leaf = cursor->end_leaf = first;
  PK_TRY(read_pages(tree, leaves[first].page, leaves[end - 1].page - leaves[first].page + 1,
                    &cursor->window));
  cursor->end_leaf = end;
  return NULL;
}

struct pk_error *pk_btree_enter(const struct pk_btree *tree, struct pk_btree_cursor *cursor,
                                size_t leaf, size_t limit) {
  cursor->page = NULL;
  if (leaf < cursor->first_leaf || leaf >= cursor->end_leaf)
    PK_TRY(fill_window(tree, cursor, leaf, limit));
  size_t pages_before = tree->leaves.data[leaf].page - tree->leaves.data[cursor->first_leaf].page;
  const uint8_t *page = (const uint8_t *)cursor->window.data + pages_before * tree->page_size;
  if (!count_cells(tree, page, LEAF, &cursor->rows))
    return pk_sqlite_malformed();
  cursor->page = page;
  cursor->leaf = leaf;
  cursor->last_found = UINT32_MAX;
  return NULL;
}

// How much of a record lies in its leaf.
static inline uint64_t local_size(uint64_t size, uint64_t usable) {
  uint64_t most = usable - 35;
  if (size <= most)
    return size;
  uint64_t least = (usable - 12) * 32 / 255 - 23, fitting = least + (size - least) % (usable - 4);
  return fitting <= most ? fitting : least;
}

struct pk_error *pk_btree_row_at(const struct pk_btree *tree, const struct pk_btree_cursor *cursor,
                                 uint32_t index, struct pk_btree_row *row) {
  uint32_t offset = pk_load16(cursor->page + LEAF_HEADER_SIZE + 2 * (size_t)index, true);
  if (PK_UNLIKELY(offset >= tree->usable_size))
    return pk_sqlite_malformed();
  const uint8_t *at = cursor->page + offset;
  uint64_t size = local_size(take_varint(&at), tree->usable_size);
  row->key = (int64_t)take_varint(&at);
  if (PK_UNLIKELY((uint64_t)(at - cursor->page) + size > tree->usable_size))
    return pk_sqlite_malformed();
  row->record = at;
  row->end = at + size;
  return NULL;
}

static struct pk_error *enter_leaf_of(const struct pk_btree *tree, struct pk_btree_cursor *cursor,
                                      int64_t key) {
  const struct pk_btree_leaf *leaves = tree->leaves.data;
  if (cursor->page && key <= leaves[cursor->leaf].last_key &&
      (!cursor->leaf || key > leaves[cursor->leaf - 1].last_key))
    return NULL;
  size_t low = 0;
  for (size_t high = tree->leaves.size - 1; low < high;) {
    size_t middle = (low + high) / 2;
    if (leaves[middle].last_key < key)
      low = middle + 1;
    else
      high = middle;
  }
  // The window doubles for as long as the leaves are wanted in their order.
  size_t ahead = low == cursor->end_leaf ? 2 * (cursor->end_leaf - cursor->first_leaf) : 0;
  return pk_btree_enter(tree, cursor, low, PK_MIN(low + ahead, tree->leaves.size));
}

struct pk_error *pk_btree_seek(const struct pk_btree *tree, struct pk_btree_cursor *cursor,
                               int64_t key, struct pk_btree_row *row) {
  PK_TRY(enter_leaf_of(tree, cursor, key));
  uint32_t low = 0, high = cursor->rows, guess = cursor->last_found + 1;
  for (uint32_t index = guess < high ? guess : 0; low < high; index = (low + high) / 2) {
    PK_TRY(pk_btree_row_at(tree, cursor, index, row));
    if (row->key == key) {
      cursor->last_found = index;
      return NULL;
    }
    if (row->key < key)
      low = index + 1;
    else
      high = index;
  }
  row->record = NULL;
  return NULL;
}

// Serial types 1 to 6 are integers of these sizes. Those from 12 up are blobs and texts.
enum { NULL_TYPE = 0, DOUBLE_TYPE = 7, ZERO_TYPE = 8, ONE_TYPE = 9, FIRST_BYTES_TYPE = 12 };
static const uint8_t value_sizes[FIRST_BYTES_TYPE] = {0, 1, 2, 3, 4, 6, 8, 8};

static inline uint64_t read_number(const uint8_t *at, uint64_t type, bool is_real) {
  if (type == NULL_TYPE || type > ONE_TYPE)
    return UINT64_MAX;
  uint64_t bits = pk_load64(at, true);
  if (type == DOUBLE_TYPE)
    return is_real ? bits : UINT64_MAX;
  int64_t whole =
      type >= ZERO_TYPE ? (int64_t)type - ZERO_TYPE : (int64_t)bits >> (64 - 8 * value_sizes[type]);
  if (!is_real)
    return (uint64_t)whole;
  double real = (double)whole;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

bool pk_btree_read_numbers(struct pk_btree_row row, const struct pk_btree_field *fields,
                           size_t count, uint64_t *slots) {
  const uint8_t *types = row.record;
  const uint64_t record_size = (uint64_t)(row.end - row.record), header_size = take_varint(&types);
  if (header_size > record_size)
    return false;
  const uint8_t *header_end = row.record + header_size;
  uint64_t offset = header_size;
  const struct pk_btree_field *end = fields + count;
  for (uint32_t column = 0; fields < end; column++) {
    if (PK_UNLIKELY(types >= header_end))
      return false;
    uint64_t type = PK_UNLIKELY(*types >= 0x80) ? take_varint(&types) : *types++;
    uint64_t size = type < FIRST_BYTES_TYPE ? value_sizes[type] : (type - FIRST_BYTES_TYPE) / 2;
    if (PK_UNLIKELY(size > record_size - offset))
      return false;
    for (; fields < end && fields->column == column; fields++)
      slots[fields->slot] = read_number(row.record + offset, type, fields->is_real);
    offset += size;
  }
  return true;
}
