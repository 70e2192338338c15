// Source files with call counts in the margin.
#include "reports.h"

#include "profkit/object/source_path.h"
#include "profkit/support/io/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { MARGIN = 16 };

// The symbols that start on one line.
struct line {
  uint32_t number, first_symbol;
  uint64_t calls;
  bool starts_function, has_run;
};

struct file {
  const char *path;
  uint32_t first_in_table;
  uint64_t calls;
  PK_VECTOR(struct pk_keyed) symbols; // by line
};

struct listing {
  struct pk_gmon_report *report;
  struct pk_idmap paths;
  PK_VECTOR(struct file) files;
  bool has_listed_file;

  // The state of the current file.
  PK_VECTOR(struct line) lines;
  uint64_t latest_count;
  size_t executed;
  struct pk_buffer mark;
};

static void listing_cleanup(struct listing *listing) {
  pk_idmap_cleanup(&listing->paths);
  PK_FOR_EACH (file, listing->files)
    free(file->symbols.data);
  free(listing->files.data);
  free(listing->lines.data);
  pk_buffer_cleanup(&listing->mark);
}

static void find_files(struct listing *listing) {
  struct pk_gmon_analysis *analysis = listing->report->analysis;
  for (uint32_t i = 0; i < analysis->symbols.size; i++) {
    const struct pk_gmon_symbol *symbol = pk_gmon_locate(&analysis->symbols, i);
    if (!symbol->path || !pk_gmon_is_selected(&analysis->selection, PK_GMON_SOURCE, i))
      continue;
    uint32_t id = pk_idmap_intern(&listing->paths, (uintptr_t)symbol->path);
    if (id == listing->files.size)
      PK_PUSH(listing->files, (struct file){symbol->path, symbol->table_index});
    struct file *file = &listing->files.data[id];
    file->first_in_table = PK_MIN(file->first_in_table, symbol->table_index);
    file->calls = pk_add_capped(file->calls, analysis->nodes.data[i].calls);
    PK_PUSH(file->symbols, (struct pk_keyed){symbol->line, i});
  }
}

static void find_lines(struct listing *listing, struct file *file) {
  const struct pk_gmon_analysis *analysis = listing->report->analysis;
  pk_sort_keyed(file->symbols.data, file->symbols.size);
  listing->lines.size = 0;
  PK_FOR_EACH (entry, file->symbols) {
    const struct pk_gmon_node *node = &analysis->nodes.data[entry->value];
    if (!listing->lines.size || PK_LAST(listing->lines).number != entry->key)
      PK_PUSH(listing->lines, (struct line){(uint32_t)entry->key, (uint32_t)entry->value});
    struct line *line = &PK_LAST(listing->lines);
    line->calls = pk_add_capped(line->calls, node->calls);
    line->starts_function |= analysis->symbols.data[entry->value].is_function;
    line->has_run |= listing->report->options->by_line && node->time > 0;
  }
}

static void add_to_mark(struct listing *listing, uint64_t count, uint64_t *sum) {
  pk_put(&listing->mark, listing->mark.size ? "," : "");
  pk_put_u64(&listing->mark, listing->latest_count = count);
  *sum = pk_add_capped(*sum, count);
}

static void put_margin(struct listing *listing, const struct line *line, struct pk_buffer *out) {
  const struct pk_gmon_report_options *options = listing->report->options;
  struct pk_buffer *mark = &listing->mark;
  uint64_t sum = 0;
  mark->size = 0;
  if (line) {
    if (line->starts_function)
      add_to_mark(listing, line->calls, &sum);
    struct pk_gmon_blocks blocks = pk_gmon_find_blocks(listing->report, line->first_symbol);
    PK_FOR_EACH (block, blocks)
      add_to_mark(listing, block->value, &sum);
    if (!mark->size && options->marks_all_lines)
      add_to_mark(listing, listing->latest_count, &sum);
    listing->executed += sum || line->has_run;
  }
  if (mark->size && sum < options->min_count) {
    mark->size = 0;
    pk_put(mark, "#####");
  }
  pk_put(mark, mark->size ? " -> " : "");
  pk_put_repeated(out, ' ', MARGIN - PK_MIN(mark->size, MARGIN));
  pk_put_str(out, pk_buffer_str(mark));
}

static void put_summary(const struct listing *listing, const struct file *file,
                        struct pk_buffer *out) {
  unsigned length = listing->report->options->table_length;
  PK_AUTO_VECTOR(struct pk_keyed) top = {0};
  PK_FOR_EACH (line, listing->lines)
    if (line->calls)
      PK_PUSH(top, (struct pk_keyed){~line->calls, line->number});
  pk_sort_keyed(top.data, top.size);
  if (length)
    pk_put_format(out, "\n\nTop %u Lines:\n\n     Line      Count\n\n", length);
  for (size_t i = 0; i < PK_MIN(top.size, length); i++)
    pk_put_format(out, "%9" PRIu64 " %10" PRIu64 "\n", top.data[i].value, ~top.data[i].key);
  double lines = (double)listing->lines.size;
  pk_put_format(
      out,
      "\nExecution Summary:\n\n%9zu   Executable lines in this file\n%9zu   Lines executed\n"
      "%9.2f   Percent of the file executed\n\n%9" PRIu64 "   Total number of line executions\n"
      "%9.2f   Average executions per line\n",
      listing->lines.size, listing->executed, 100 * (double)listing->executed / lines, file->calls,
      (double)file->calls / lines);
}

static struct pk_error *annotate(struct listing *listing, struct file *file, const char *path,
                                 struct pk_output *output) {
  PK_AUTO(pk_input) *input = NULL;
  PK_AUTO(pk_reader) reader = {0};
  PK_TRY(pk_input_open(path, false, &input));
  PK_TRY(pk_input_decode_text(input));
  pk_reader_start(&reader, input, 0, input->size, 1 << 16);
  find_lines(listing, file);
  listing->executed = listing->latest_count = 0;
  size_t next = 0;
  for (uint32_t number = 1; pk_reader_remaining(&reader); number++) {
    struct pk_str text = {0};
    PK_TRY(pk_reader_line(&reader, &text));
    bool has_code = next < listing->lines.size && listing->lines.data[next].number == number;
    put_margin(listing, has_code ? &listing->lines.data[next++] : NULL, &output->pending);
    pk_put_str(&output->pending, text);
    pk_put_char(&output->pending, '\n');
    PK_TRY(pk_output_drain(output));
  }
  if (next < listing->lines.size)
    pk_warn("%s is shorter than the program's debug information says; has it changed?", path);
  put_summary(listing, file, &output->pending);
  return NULL;
}

static bool try_path(struct pk_buffer *path, struct pk_str folder, const char *name) {
  struct stat status;
  path->size = 0;
  pk_put_format(path, "%.*s%s%s", (int)folder.size, folder.data, folder.size ? "/" : "", name);
  return stat(path->data, &status) == 0 && S_ISREG(status.st_mode);
}

// Looks in the working folder, in the given folders and in those of GPROF_PATH.
static bool search_folders(const struct pk_arguments *folders, const char *name,
                           struct pk_buffer *path) {
  const char *from_environment = getenv("GPROF_PATH");
  if (try_path(path, PK_STR(""), name))
    return true;
  for (size_t list = 0; list < folders->size + (from_environment != NULL); list++)
    for (struct pk_str rest =
             pk_str_of(list < folders->size ? folders->data[list] : from_environment);
         rest.size;)
      if (try_path(path, pk_str_take_until(&rest, ':'), name))
        return true;
  return false;
}

// A Windows path cannot exist here as it is, so ever shorter ends of it are tried.
static bool find_windows_source(const struct pk_arguments *folders, const char *name,
                                struct pk_buffer *path) {
  PK_AUTO(pk_buffer) converted = {0};
  pk_put_format(&converted, "/%s", name);
  for (char *slash = converted.data; (slash = strchr(slash, '\\'));)
    *slash = '/';
  for (const char *slash = converted.data; slash; slash = strchr(slash + 1, '/'))
    if (search_folders(folders, slash + 1, path))
      return true;
  return false;
}

// Looks for the full name first, and then for the base name.
static bool find_source(const struct pk_arguments *folders, const char *name,
                        struct pk_buffer *path) {
  return search_folders(folders, name, path) ||
         (pk_is_windows_path(name) ? find_windows_source(folders, name, path)
                                   : search_folders(folders, pk_source_base_name(name), path));
}

static struct pk_error *write_file(struct listing *listing, struct file *file,
                                   struct pk_strpool *written_names) {
  struct pk_gmon_report *report = listing->report;
  PK_AUTO(pk_buffer) path = {0};
  if (!find_source(&report->options->source_folders, file->path, &path)) {
    pk_warn("cannot find %s; name its folder with -I", file->path);
    return NULL;
  }
  if (!report->options->writes_files) {
    pk_put(&report->output->pending, listing->has_listed_file ? "\n" : "");
    listing->has_listed_file = true;
    pk_gmon_start_page(report);
    pk_put_format(&report->output->pending, "*** File %s:\n", file->path);
    return annotate(listing, file, path.data, report->output);
  }
  // Files of different folders may share a name.
  PK_AUTO(pk_buffer) name = {0};
  pk_put_format(&name, "%s-ann", pk_source_base_name(file->path));
  uint32_t taken = pk_strpool_size(written_names);
  for (unsigned copy = 2; pk_strpool_intern(written_names, pk_buffer_str(&name)) < taken; copy++) {
    name.size = 0;
    pk_put_format(&name, "%s-ann.%u", pk_source_base_name(file->path), copy);
  }
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open(name.data, PK_OUTPUT_TEXT, &output));
  PK_TRY(annotate(listing, file, path.data, output));
  return pk_output_join(report->output, &output);
}

struct pk_error *pk_gmon_write_source(struct pk_gmon_report *report) {
  PK_AUTO(listing) listing = {report};
  PK_AUTO(pk_strpool) *written_names = pk_strpool_new();
  find_files(&listing);
  if (!listing.files.size)
    pk_warn("no selected function has a source file; build the program with -g");
  // gprof's order: the file that the symbol table mentions last comes first.
  PK_AUTO_VECTOR(struct pk_keyed) order = {0};
  for (size_t i = 0; i < listing.files.size; i++)
    if (listing.files.data[i].calls || report->options->show_unused)
      PK_PUSH(order, (struct pk_keyed){listing.files.data[i].first_in_table, i});
  pk_sort_keyed(order.data, order.size);
  for (size_t i = order.size; i--;)
    PK_TRY(write_file(&listing, &listing.files.data[order.data[i].value], written_names));
  return NULL;
}
