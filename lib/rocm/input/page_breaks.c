#include "page_breaks.h"

#include "extent.h"
#include "hash.h"
#include "profkit/support/base/remap.h"
#include "row_kind.h"
#include "scan.h"

// A serial is the id that counts a file's rows: that of the dispatch, the device or the call.
struct row {
  uint64_t key, serial, start, pid, domain;
};

struct page {
  uint32_t header; // a text
  bool stands_alone, has_rows;
  struct row first, last;
  struct pk_roc_extent times, serials;
};

struct reading {
  struct pk_input *input;
  struct pk_strpool *names;
  unsigned threads;
  struct page *pages;
  uint32_t page;
  struct pk_idmap first_rows;     // the keys of those of all pages
  struct pk_remap earliest_pages; // by first row: the page on which it is seen first
};

static void reading_cleanup(struct reading *reading) {
  free(reading->pages);
  pk_idmap_cleanup(&reading->first_rows);
  pk_remap_cleanup(&reading->earliest_pages);
}

static struct row describe_row(const uint64_t *row) {
  uint64_t serial = row[PK_ROLE_DISPATCH];
  serial = serial == PK_ROC_NONE ? row[PK_ROLE_LOGICAL_NODE] : serial;
  serial = serial == PK_ROC_NONE && row[PK_ROLE_CORRELATION] ? row[PK_ROLE_CORRELATION] : serial;
  uint64_t times = pk_roc_hash_pair(row[PK_ROLE_START], row[PK_ROLE_END]);
  return (struct row){.key =
                          pk_roc_hash_pair(times, pk_roc_hash_pair(serial, row[PK_ROLE_COUNTER])),
                      .serial = serial,
                      .start = row[PK_ROLE_START],
                      .pid = row[PK_ROLE_PID],
                      .domain = row[PK_ROLE_DOMAIN]};
}

static struct pk_error *note_first_row(void *context, const uint64_t *row) {
  struct reading *reading = context;
  struct page *page = &reading->pages[reading->page];
  if (!page->has_rows) {
    page->has_rows = true;
    page->first = describe_row(row);
    pk_idmap_intern(&reading->first_rows, page->first.key);
  }
  return NULL;
}

static struct pk_error *note_row(void *context, const uint64_t *values) {
  struct reading *reading = context;
  struct page *page = &reading->pages[reading->page];
  struct row row = page->last = describe_row(values);
  if (row.start != PK_ROC_NONE)
    pk_roc_extend(&page->times, (struct pk_roc_extent){row.start, row.start});
  if (row.serial != PK_ROC_NONE)
    pk_roc_extend(&page->serials, (struct pk_roc_extent){row.serial, row.serial});
  uint32_t id = pk_idmap_find(&reading->first_rows, row.key);
  if (id != PK_NO_ID && pk_remap_get(&reading->earliest_pages, id) == PK_NO_ID)
    pk_remap_set(&reading->earliest_pages, id, reading->page);
  return NULL;
}

static struct pk_error *read_page(struct reading *reading, struct pk_roc_segment segment,
                                  bool is_whole) {
  const uint64_t roles = PK_ROLE_BIT(PK_ROLE_START) | PK_ROLE_BIT(PK_ROLE_END) |
                         PK_ROLE_BIT(PK_ROLE_PID) | PK_ROLE_BIT(PK_ROLE_DOMAIN) |
                         PK_ROLE_BIT(PK_ROLE_CORRELATION) | PK_ROLE_BIT(PK_ROLE_DISPATCH) |
                         PK_ROLE_BIT(PK_ROLE_LOGICAL_NODE) | PK_ROLE_BIT(PK_ROLE_COUNTER);
  struct page *page = &reading->pages[reading->page];
  PK_AUTO(pk_roc_layout) layout = {0};
  PK_TRY(pk_roc_layout_read(reading->input, segment, &layout));
  struct pk_str header = {layout.head.data + layout.header_offset,
                          layout.rows_offset - layout.header_offset};
  page->header = pk_strpool_intern(reading->names, header);
  page->stands_alone |= layout.schema.content == PK_HOLDS_STATISTICS;
  if (page->stands_alone)
    return NULL;
  struct pk_roc_row_consumer consumer = {reading->names, roles,
                                         is_whole ? note_row : note_first_row, reading};
  return is_whole ? pk_roc_scan_rows(reading->input, &layout, reading->threads, &consumer)
                  : pk_roc_sample_rows(reading->input, &layout, &consumer, &is_whole);
}

static void read_pages(struct reading *reading, const struct pk_roc_segment *segments, size_t count,
                       bool is_whole) {
  for (reading->page = 0; reading->page < count; reading->page++) {
    struct pk_error *error = read_page(reading, segments[reading->page], is_whole);
    reading->pages[reading->page].stands_alone |= error != NULL;
    pk_error_free(error);
  }
}

static enum pk_roc_kind kind_of(const struct reading *reading, struct row row) {
  return row.domain == PK_ROC_NONE
             ? PK_ROC_OTHER
             : pk_roc_kind_of_domain(pk_strpool_get(reading->names, (uint32_t)row.domain).data);
}

// Within one run, ids are only roughly in order: an outer range is written after all that it holds,
// and the kernels of two queues overtake each other.
static bool ids_start_again(const struct page *before, const struct page *next) {
  struct pk_roc_extent old = before->serials, new = next->serials;
  bool is_same_dispatch =
      next->first.serial == before->last.serial && next->first.start == before->last.start;
  if (pk_roc_is_empty(old) || pk_roc_is_empty(new) || is_same_dispatch)
    return false;
  if (next->times.first <= before->times.last && before->times.first <= next->times.last)
    return new.first == old.first;
  return new.first <= old.first || new.first - old.first < (old.last - old.first) / 2;
}

static bool goes_on(const struct reading *reading, const struct page *before, uint32_t number) {
  const struct page *next = &reading->pages[number];
  if (before->stands_alone || next->stands_alone || before->header != next->header)
    return false;
  if (!before->has_rows || !next->has_rows)
    return true;
  uint32_t first_row = pk_idmap_find(&reading->first_rows, next->first.key);
  return pk_remap_get(&reading->earliest_pages, first_row) == number &&
         next->first.pid == before->last.pid &&
         kind_of(reading, next->first) == kind_of(reading, before->last) &&
         !ids_start_again(before, next);
}

size_t pk_roc_join_pages(struct pk_input *input, struct pk_strpool *names, unsigned threads,
                         struct pk_roc_segment *segments, size_t count) {
  PK_AUTO(reading) reading = {
      .input = input, .names = names, .threads = threads, .pages = PK_NEW(struct page, count)};
  for (size_t i = 0; i < count; i++)
    reading.pages[i].times = reading.pages[i].serials = PK_ROC_NO_EXTENT;
  read_pages(&reading, segments, count, false);
  read_pages(&reading, segments, count, true);
  size_t kept = 1;
  struct page joined = reading.pages[0];
  for (uint32_t number = 1; number < count; number++) {
    const struct page *next = &reading.pages[number];
    if (segments[kept - 1].end != segments[number].begin || !goes_on(&reading, &joined, number)) {
      segments[kept++] = segments[number];
      joined = *next;
      continue;
    }
    segments[kept - 1].end = segments[number].end;
    joined.has_rows |= next->has_rows;
    joined.last = next->has_rows ? next->last : joined.last;
    pk_roc_extend(&joined.times, next->times);
    pk_roc_extend(&joined.serials, next->serials);
  }
  return kept;
}
