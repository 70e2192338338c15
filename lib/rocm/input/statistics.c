// The profilers write one layout for every subject. So the subject comes from the column `kind`,
// which `roc-csv stats` adds; else from the file's name; else from the names in the rows.
#include "profkit/rocm/input/statistics.h"

#include "hash.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/number.h"
#include "scan.h"
#include "segments.h"

#include <fnmatch.h>

// The patterns are those of a shell, and each list ends with null.
static const struct {
  const char *name;
  const char *kinds[7], *files[8], *rows[8];
} subjects[PK_ROC_SUBJECTS] = {
    [PK_ROC_OF_KERNELS] = {"kernels", {"kernel"}, {"*kernel_stats.*", "*kernel*_summary.*"}},
    [PK_ROC_OF_CALLS] = {"API calls",
                         {"hip", "rccl", "rocdecode", "rocjpeg", "other"},
                         {"*hip_stats.*", "*hip_api_stats.*", "*rccl_api_stats.*",
                          "*rocdecode_api_stats.*", "*rocjpeg_api_stats.*"},
                         {"hip[A-Z]+([[:alnum:]_])", "__hip+([[:alnum:]_])",
                          "nccl!(*Kernel*|*[(<]*)", "rocDec+([[:alnum:]])",
                          "rocJpeg+([[:alnum:]])"}},
    [PK_ROC_OF_HSA_CALLS] = {"HSA calls",
                             {"hsa"},
                             {"*hsa_stats.*", "*hsa_api_stats.*"},
                             {"hsa_+([[:alnum:]_])"}},
    [PK_ROC_OF_RANGES] = {"ranges",
                          {"marker"},
                          {"*marker_stats.*", "*marker_api_stats.*", "*marker*_summary.*",
                           "*roctx_stats.*"}},
    [PK_ROC_OF_COPIES] = {"copies",
                          {"copy"},
                          {"*copy_stats.*"},
                          {"MEMORY_COPY_*", "Copy@(Host|Device)To@(Host|Device)*",
                           "@(HOST|DEVICE)_TO_@(HOST|DEVICE)"}},
    [PK_ROC_OF_ALLOCATIONS] = {"allocations",
                               {"allocation", "scratch"},
                               {"*memory_allocation_stats.*", "*scratch_memory_stats.*"},
                               {"MEMORY_ALLOCATION_*", "SCRATCH_MEMORY_*"}},
    [PK_ROC_OF_DOMAINS] = {"domains",
                           {NULL},
                           {"*domain_stats.*", "*domain_summary.*"},
                           {"+([A-Z_])_API*([A-Z_])", "KERNEL_DISPATCH", "MEMORY_COPY",
                            "MEMORY_ALLOCATION", "SCRATCH_MEMORY", "COUNTER_COLLECTION"}},
};

const char *pk_roc_subject_name(enum pk_roc_subject subject) { return subjects[subject].name; }

static bool matches_any(const char *text, const char *const *patterns, int flags) {
  enum { LONGEST_NAME = 255 }; // of a file, and of an API function
  if (strnlen(text, LONGEST_NAME + 1) > LONGEST_NAME)
    return false;
  while (*patterns && fnmatch(*patterns, text, flags) != 0)
    patterns++;
  return *patterns;
}

struct table {
  struct pk_strpool *names;
  const char *path;
  struct pk_roc_statistic_vector rows;
  bool has_kinds;
  uint64_t calls, total; // of the rows so far
};

static void table_cleanup(struct table *table) { pk_roc_statistic_vector_cleanup(&table->rows); }

// A spreadsheet would run a name such as `=x`, so `roc-csv` puts an apostrophe before it.
static uint32_t without_apostrophe(struct pk_strpool *names, uint32_t id) {
  struct pk_str name = pk_strpool_get(names, id);
  bool is_guarded =
      name.size > 1 && name.data[0] == '\'' && name.data[1] && strchr("=+-@\t\r", name.data[1]);
  return is_guarded ? pk_strpool_intern(names, pk_str_skip(name, 1)) : id;
}

static bool is_row_of_totals(const struct table *table, struct pk_roc_statistic row) {
  static const char *const labels[] = {"", "*total*", "sum*", "all", NULL};
  return table->rows.size && row.total == table->total &&
         (row.calls == table->calls || row.calls == PK_ROC_NONE) &&
         matches_any(pk_strpool_get(table->names, row.name).data, labels, FNM_CASEFOLD);
}

static struct pk_error *take_row(void *context, const uint64_t *values) {
  struct table *table = context;
  struct pk_roc_statistic row = {
      .name = without_apostrophe(table->names, (uint32_t)values[PK_ROLE_NAME]),
      .calls = values[PK_ROLE_CALLS],
      .total = values[PK_ROLE_TOTAL]};
  if (is_row_of_totals(table, row))
    return NULL;
  if (row.calls == PK_ROC_NONE || row.total == PK_ROC_NONE)
    return pk_error_new(
        "%s: the row '%.*s' lacks its calls or its total; if it was added by hand, delete it",
        table->path, PK_EXCERPT(pk_strpool_get(table->names, row.name)));
  table->has_kinds = values[PK_ROLE_KIND] != PK_ROC_NONE;
  if (table->has_kinds) {
    const char *kind = pk_strpool_get(table->names, (uint32_t)values[PK_ROLE_KIND]).data;
    while (row.subject < PK_ROC_SUBJECTS &&
           !matches_any(kind, subjects[row.subject].kinds, FNM_CASEFOLD))
      row.subject++;
    if (row.subject == PK_ROC_SUBJECTS)
      return pk_error_new("%s: '%.100s' is no kind that `roc-csv stats` writes", table->path, kind);
  }
  table->calls = pk_add_capped(table->calls, row.calls);
  table->total = pk_add_capped(table->total, row.total);
  PK_PUSH(table->rows, row);
  return NULL;
}

static bool are_all_rows_of(const struct table *table, enum pk_roc_subject subject) {
  PK_FOR_EACH (row, table->rows)
    if (!matches_any(pk_strpool_get(table->names, row->name).data, subjects[subject].rows,
                     FNM_EXTMATCH))
      return false;
  return true;
}

// Kernels and ranges can have any name, and kernels are by far the likelier.
static enum pk_roc_subject find_subject(const struct table *table) {
  for (enum pk_roc_subject subject = 0; subject < PK_ROC_SUBJECTS; subject++)
    if (matches_any(basename(table->path), subjects[subject].files, FNM_CASEFOLD))
      return subject;
  for (enum pk_roc_subject subject = 0; subject < PK_ROC_SUBJECTS; subject++)
    if (are_all_rows_of(table, subject))
      return subject;
  return PK_ROC_OF_KERNELS;
}

// A copy may have been sorted.
static bool was_read_before(struct pk_roc_statistics *statistics, const struct table *table) {
  uint64_t digest = 0;
  PK_FOR_EACH (row, table->rows)
    digest += pk_roc_hash_pair(pk_roc_hash_pair(row->name, row->calls), row->total);
  size_t known = statistics->tables.keys.size;
  return pk_idmap_intern(&statistics->tables, digest) < known;
}

static struct pk_error *read_table(struct pk_roc_statistics *statistics, struct pk_input *input,
                                   const struct pk_roc_layout *layout) {
  const size_t *columns = layout->schema.columns;
  if (columns[PK_ROLE_NAME] == PK_NO_COLUMN || columns[PK_ROLE_CALLS] == PK_NO_COLUMN)
    return pk_input_on_line(input, layout->segment.begin + layout->header_offset,
                            pk_error_new("the header has no column %s",
                                         columns[PK_ROLE_NAME] == PK_NO_COLUMN ? "Name" : "Calls"));
  PK_AUTO(table) table = {.names = statistics->names, .path = input->name};
  uint64_t roles = PK_ROLE_BIT(PK_ROLE_NAME) | PK_ROLE_BIT(PK_ROLE_KIND) |
                   PK_ROLE_BIT(PK_ROLE_CALLS) | PK_ROLE_BIT(PK_ROLE_TOTAL);
  PK_TRY(pk_roc_scan_rows(input, layout, 1,
                          &(struct pk_roc_row_consumer){table.names, roles, take_row, &table}));
  if (table.rows.size && was_read_before(statistics, &table)) {
    pk_note("left out statistics in %s that repeat others", input->name);
    return NULL;
  }
  enum pk_roc_subject subject = find_subject(&table);
  PK_FOR_EACH (row, table.rows)
    row->subject = table.has_kinds ? row->subject : subject;
  PK_APPEND(statistics->rows, table.rows.data, table.rows.size);
  return NULL;
}

struct pk_error *pk_roc_statistics_read(struct pk_roc_statistics *statistics,
                                        struct pk_input *input) {
  PK_TRY(pk_input_decode_text(input));
  PK_AUTO(pk_roc_segments) segments = {0};
  PK_TRY(pk_roc_find_segments(input, statistics->names, 1, &segments));
  PK_FOR_EACH (segment, segments) {
    PK_AUTO(pk_roc_layout) layout = {0};
    PK_TRY(pk_roc_layout_read(input, *segment, &layout));
    if (layout.schema.content == PK_HOLDS_STATISTICS)
      PK_TRY(read_table(statistics, input, &layout));
    else if (layout.schema.content != PK_HOLDS_DEVICES)
      return pk_error_new("%s: this is a trace, among statistics; give it first, or alone",
                          input->name);
  }
  return NULL;
}

struct pk_roc_statistics pk_roc_statistics_start(void) {
  return (struct pk_roc_statistics){.names = pk_strpool_new()};
}

void pk_roc_statistics_cleanup(struct pk_roc_statistics *statistics) {
  pk_strpool_free(statistics->names);
  pk_roc_statistic_vector_cleanup(&statistics->rows);
  pk_idmap_cleanup(&statistics->tables);
}
