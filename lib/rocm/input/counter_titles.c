#include "counter_titles.h"

#include "schema.h"

struct pk_str pk_roc_unnumbered_title(struct pk_str title) {
  size_t size = title.size;
  while (size && pk_is_digit(title.data[size - 1]))
    size--;
  bool is_numbered = size > 1 && size < title.size && title.data[size - 1] == '_';
  return is_numbered ? (struct pk_str){title.data, size - 1} : title;
}

const char *pk_roc_accumulator_of(struct pk_str counter) {
  static const char *const names[] = {"SQ_IFETCH_LEVEL_ACCUM", "SQ_INST_LEVEL_LDS_ACCUM",
                                      "SQ_INST_LEVEL_SMEM_ACCUM", "SQ_INST_LEVEL_VMEM_ACCUM",
                                      "SQ_LEVEL_WAVES_ACCUM"};
  for (size_t i = 0; i < PK_COUNT(names); i++)
    if (pk_roc_same_title(counter, (struct pk_str){names[i], strlen(names[i]) - strlen("_ACCUM")}))
      return names[i];
  return NULL;
}

static struct pk_str stem_at(const struct pk_csv_cells *titles, size_t column) {
  return pk_roc_unnumbered_title(pk_csv_bare(titles->data[column]));
}

static bool is_accumulator(const struct pk_csv_cells *titles, size_t column) {
  return pk_roc_same_title(stem_at(titles, column), PK_STR(PK_ROC_ACCUMULATOR));
}

struct pk_str pk_roc_counter_title(const struct pk_csv_cells *titles, size_t column) {
  const char *name = column && is_accumulator(titles, column)
                         ? pk_roc_accumulator_of(stem_at(titles, column - 1))
                         : NULL;
  return name ? pk_str_of(name) : pk_csv_bare(titles->data[column]);
}

// A number may also be part of a name, as in SQ_WAVES_LT_64; then no column has the rest of it.
size_t pk_roc_drop_repeated_counters(const struct pk_csv_cells *titles, size_t *columns,
                                     size_t count) {
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  for (size_t i = 0; i < count; i++)
    pk_strpool_intern(names, pk_csv_bare(titles->data[columns[i]]));
  size_t kept = 0, known = pk_strpool_size(names);
  for (size_t i = 0; i < count; i++) {
    struct pk_str stem = stem_at(titles, columns[i]);
    if (stem.size == pk_csv_bare(titles->data[columns[i]]).size ||
        is_accumulator(titles, columns[i]) || pk_strpool_intern(names, stem) >= known)
      columns[kept++] = columns[i];
  }
  return kept;
}
