// Reads the tables of an unsymbolized profile, whose layout is in unsymbolized.h.
#include "../unsymbolized.h"
#include "locator.h"
#include "readers.h"

#include "profkit/support/io/reader.h"

#include <inttypes.h>

struct row {
  struct pk_span span;
  bool is_address;
  uint64_t count;
};

// The tables of one context or one binary.
struct block {
  uint32_t context;
  bool has_label;
  size_t tables;
  uint64_t rows_due; // in the last table
  PK_VECTOR(struct row) rows;
  struct pk_buffer build_id, path;
};

struct parser {
  struct pk_collector *collector;
  uint64_t base;
  struct block block;
  struct pk_perf_modules binaries; // that comments have named
  bool has_tables, has_binary;
};

static void parser_cleanup(struct parser *parser) {
  free(parser->block.rows.data);
  pk_buffer_cleanup(&parser->block.build_id);
  pk_buffer_cleanup(&parser->block.path);
  pk_perf_modules_cleanup(&parser->binaries);
}

static bool is_of_the_binary(struct parser *parser) {
  const struct block *block = &parser->block;
  if (!block->path.size && !block->build_id.size)
    return true;
  struct pk_perf_mapping mapping = {.path = block->path.size ? pk_buffer_str(&block->path)
                                                             : PK_STR("a file"),
                                    .build_id = pk_buffer_str(&block->build_id)};
  mapping.is_kernel = pk_str_starts_with(mapping.path, PK_STR(PK_PERF_KERNEL_NAME));
  uint32_t module = pk_perf_modules_map(&parser->binaries, &mapping).module;
  return pk_is_the_binary(parser->collector->counters->code, parser->collector->options,
                          &parser->binaries.data[module]);
}

static size_t count_fits(struct pk_code *code, const struct block *block, uint64_t base) {
  size_t fits = 0;
  PK_FOR_EACH (row, block->rows) {
    const struct pk_span *span = &row->span;
    if (!pk_code_instruction_at(code, span->from + base) ||
        !pk_code_instruction_at(code, span->to + base))
      continue;
    uint64_t branch = span->is_branch ? span->from : span->to;
    fits += row->is_address || pk_code_kind_at(code, branch + base) != PK_INSTRUCTION_PLAIN;
  }
  return fits;
}

// The tools that write three tables do not agree on what an address is: one of the file, one
// counted from the first segment, or an offset in the file. The reading that fits the code wins.
static uint64_t choose_base(const struct parser *parser) {
  struct pk_code *code = parser->collector->counters->code;
  uint64_t best = parser->base;
  size_t best_fits = count_fits(code, &parser->block, best);
  PK_AUTO(pk_idmap) bases = {0};
  const struct pk_object *program = pk_code_facts(code)->program;
  pk_idmap_intern(&bases, program->segments.data->address);
  PK_FOR_EACH (segment, program->segments)
    if (segment->is_code)
      pk_idmap_intern(&bases, segment->address - segment->offset);
  pk_idmap_intern(&bases, 0);
  PK_FOR_EACH (base, bases.keys) {
    size_t fits = count_fits(code, &parser->block, *base);
    if (fits > best_fits) {
      best = *base;
      best_fits = fits;
    }
  }
  return best;
}

// An end outside the code says nothing. A range may stop at any instruction, since contexts cut it.
static void check_row(struct pk_collector *collector, struct pk_span span) {
  const struct pk_code *code = collector->counters->code;
  const struct pk_instruction *from = pk_code_instruction_at(code, span.from);
  const struct pk_instruction *to = pk_code_instruction_at(code, span.to);
  if ((!from && !pk_code_covers(code, span.from)) || (!to && !pk_code_covers(code, span.to)))
    return;
  collector->checked++;
  collector->misfits += !from || !to || (span.is_branch && from->kind == PK_INSTRUCTION_PLAIN);
}

// Single addresses are timer samples, which count only where there are no ranges.
static struct pk_error *add_rows(struct parser *parser) {
  const struct block *block = &parser->block;
  struct pk_collector *collector = parser->collector;
  struct pk_tally *tally = &collector->counters->tally;
  bool has_ranges = false, has_addresses = false;
  PK_FOR_EACH (row, block->rows) {
    has_addresses |= row->is_address;
    has_ranges |= !row->is_address && !row->span.is_branch;
  }
  bool is_timed = has_addresses && !has_ranges;
  PK_TRY(pk_collector_expect(collector, is_timed           ? PK_TIMER_SAMPLES
                                        : block->has_label ? PK_STACK_SAMPLES
                                                           : PK_BRANCH_SAMPLES));
  uint32_t context = collector->kind == PK_STACK_SAMPLES ? block->context : 0;
  uint64_t base = block->tables == 3 ? choose_base(parser) : parser->base;
  PK_FOR_EACH (row, block->rows) {
    struct pk_span span = {row->span.from + base, row->span.to + base, row->span.is_branch};
    if (is_timed != row->is_address)
      continue;
    if (!block->build_id.size)
      check_row(collector, span);
    if (is_timed)
      pk_counts_add(&collector->hits, span.from, row->count);
    else
      pk_tally_add(tally, context, pk_tally_span(tally, span), row->count);
  }
  return NULL;
}

static struct pk_error *end_block(struct parser *parser) {
  struct block *block = &parser->block;
  if (block->rows_due)
    return pk_error_new("Invalid raw profile: a table lacks %" PRIu64 " of its rows",
                        block->rows_due);
  if (block->tables == 1 || (block->has_label && !block->tables))
    return pk_error_new("Invalid raw profile: the table of branches is missing");
  if (block->tables && is_of_the_binary(parser)) {
    parser->has_binary = true;
    if (block->rows.size)
      PK_TRY(add_rows(parser));
  }
  block->tables = block->rows.size = block->build_id.size = block->path.size = block->context = 0;
  block->has_label = false;
  return NULL;
}

static void parse_comment(struct block *block, struct pk_str text) {
  const struct pk_str id_prefix = PK_STR("build_id: 0x");
  if (!block->tables)
    return;
  if (pk_str_starts_with(text, id_prefix) && !block->build_id.size)
    pk_parse_build_id(pk_str_skip(text, id_prefix.size), &block->build_id);
  else if (text.size && (text.data[0] == '/' || text.data[0] == '[') && !block->path.size)
    pk_put_str(&block->path, text);
}

static bool parse_row(struct pk_str text, struct row *row) {
  struct pk_str ends = pk_str_take_until(&text, ':');
  row->is_address = !memchr(ends.data, '-', ends.size);
  struct pk_str from = pk_str_take_until(&ends, '-');
  row->span.is_branch = pk_str_starts_with(ends, PK_STR(">"));
  struct pk_str to = row->is_address ? from : pk_str_skip(ends, row->span.is_branch);
  return pk_parse_hex(from, &row->span.from) && pk_parse_hex(to, &row->span.to) &&
         pk_parse_u64(pk_str_trim(text), &row->count);
}

static struct pk_error *parse_line(struct parser *parser, struct pk_str line) {
  struct block *block = &parser->block;
  if (pk_str_starts_with(line, PK_STR("//"))) {
    parse_comment(block, pk_str_trim(pk_str_skip(line, 2)));
    return NULL;
  }
  if (block->rows_due) {
    struct row row;
    if (!parse_row(line, &row))
      return pk_error_new("Invalid raw profile: expected START-END:COUNT or FROM->TO:COUNT, found "
                          "'%.*s'",
                          PK_EXCERPT(line));
    PK_PUSH(block->rows, row);
    block->rows_due--;
    return NULL;
  }
  if (line.data[0] == '[' && pk_str_drop_suffix(&line, "]")) {
    PK_TRY(end_block(parser));
    block->has_label = true;
    return pk_parse_context_label(parser->collector->counters, pk_str_skip(line, 1), parser->base,
                                  &block->context);
  }
  if (block->build_id.size || block->path.size)
    PK_TRY(end_block(parser));
  if (!pk_parse_u64(line, &block->rows_due))
    return pk_error_new("Invalid raw profile: expected the number of rows in a table, found '%.*s'",
                        PK_EXCERPT(line));
  block->tables++;
  parser->has_tables = true;
  return NULL;
}

static struct pk_error *end_input(struct parser *parser) {
  const struct pk_code *code = parser->collector->counters->code;
  PK_TRY(end_block(parser));
  if (!parser->has_tables)
    return pk_error_new("Invalid raw profile: it has no tables");
  if (parser->has_binary)
    return pk_collector_end_input(parser->collector, false, "rows");
  PK_TRY(pk_refuse_other_build(code, parser->collector->options, &parser->binaries));
  struct pk_error *error = pk_error_new("its counts are of other files: ");
  pk_describe_missing_binary(&error->message, code, &parser->binaries);
  return error;
}

struct pk_error *pk_collect_unsymbolized(struct pk_collector *collector, const char *path) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, collector->options->recover, &input));
  PK_TRY(pk_input_decode_text(input));
  PK_AUTO(parser)
  parser = {.collector = collector,
            .base = pk_unsymbolized_base(collector->counters->code, collector->options)};
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, 0, input->size, 1 << 16);
  while (pk_reader_remaining(&reader)) {
    uint64_t offset = pk_reader_offset(&reader);
    struct pk_str line;
    PK_TRY(pk_reader_line(&reader, &line));
    line = pk_str_trim(line);
    struct pk_error *error = line.size ? parse_line(&parser, line) : NULL;
    if (error && !parser.has_tables && !parser.block.has_label)
      pk_put_str(&error->unrecognized, pk_buffer_str(&input->head));
    PK_TRY(pk_input_on_line(input, offset, error));
  }
  pk_input_report_loss(input);
  return pk_error_within(end_input(&parser), "%s", input->name);
}
