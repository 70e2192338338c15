#include "sysinfo.h"

#include "schema.h"

struct table {
  struct pk_csv_dialect dialect;
  struct pk_csv_cells titles, cells;
};

static void table_cleanup(struct table *table) {
  pk_csv_cells_cleanup(&table->titles);
  pk_csv_cells_cleanup(&table->cells);
}

static struct pk_str find_cell(const struct table *table, const char *title) {
  size_t column = pk_roc_find_column(&table->titles, title);
  return column < table->cells.size ? pk_csv_bare(table->cells.data[column]) : PK_STR("");
}

// Returns the title of the architecture's column, which older releases spell otherwise, or null.
static const char *split_header(struct pk_str line, struct table *table) {
  static const char *const titles[] = {"gpu_arch", "gpu_soc"};
  for (const char *separator = ",;\t|"; *separator; separator++) {
    table->dialect.separator = *separator;
    if (!pk_csv_split_record(line, table->dialect, &table->titles))
      continue;
    for (size_t i = 0; i < PK_COUNT(titles); i++)
      if (pk_roc_find_column(&table->titles, titles[i]) != PK_NO_COLUMN)
        return titles[i];
  }
  return NULL;
}

static uint32_t read_count(const struct table *table, const char *title) {
  uint64_t count;
  return pk_csv_parse_u64(find_cell(table, title), &count) ? pk_roc_gpu_count(count) : 0;
}

struct pk_error *pk_roc_read_sysinfo(struct pk_input *input, struct pk_strpool *names,
                                     struct pk_roc_sysinfo *sysinfo) {
  PK_TRY(pk_input_decode_text(input));
  PK_AUTO(table) table = {.dialect.newline = input->newline};
  struct pk_str rest = pk_buffer_str(&input->head), model = {0};
  const char *model_title = NULL;
  while (rest.size && !model_title)
    model_title = split_header(pk_str_take_until(&rest, input->newline), &table);
  for (size_t size = 1; rest.size && size && !pk_str_starts_with(model, PK_STR("gfx"));
       rest = pk_str_skip(rest, size)) {
    size = pk_csv_split_record(rest, table.dialect, &table.cells);
    model = size ? find_cell(&table, model_title) : model;
  }
  if (!model.size)
    return NULL;
  sysinfo->model = pk_strpool_intern(names, model);
  struct pk_str product = find_cell(&table, "gpu_model");
  if (product.size)
    sysinfo->product = pk_strpool_intern(names, product);
  sysinfo->size =
      (struct pk_roc_gpu_size){.compute_units = read_count(&table, "cu_per_gpu"),
                               .dies = read_count(&table, "num_xcd"),
                               .waves_per_unit = read_count(&table, "max_waves_per_cu")};
  return NULL;
}
