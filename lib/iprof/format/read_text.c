#include "formats.h"

#include "profkit/llvm/bridge.h"
#include "text.h"

static bool is_skipped(struct pk_str line) {
  return !pk_str_trim(line).size || line.data[0] == '#';
}

static bool parse_decimal(struct pk_str text, uint64_t *value) {
  return pk_parse_u64(pk_str_trim(text), value);
}

// With C's prefixes for other bases.
static bool parse_integer(struct pk_str text, uint64_t *value) {
  text = pk_str_trim(text);
  if (text.size < 2 || text.data[0] != '0')
    return pk_parse_u64(text, value);
  char letter = (char)(text.data[1] | ' ');
  if (letter == 'x')
    return pk_parse_hex(text, value);
  unsigned bits = letter == 'b' ? 1 : 3;
  text = pk_str_skip(text, letter == 'b' || letter == 'o' ? 2 : 1);
  *value = 0;
  for (size_t i = 0; i < text.size; i++) {
    unsigned digit = (unsigned)(text.data[i] - '0');
    if (digit >> bits || *value >> (64 - bits))
      return false;
    *value = *value << bits | digit;
  }
  return text.size;
}

static const struct flag_line {
  const char *word;
  uint64_t set, cleared;
} flag_lines[] = {
    {":ir", PK_IPROF_IR},
    {":fe"},
    {":csir", PK_IPROF_IR | PK_IPROF_CS},
    {":entry_first", PK_IPROF_ENTRY_FIRST},
    {":not_entry_first", 0, PK_IPROF_ENTRY_FIRST},
    {":instrument_loop_entries", PK_IPROF_LOOP_ENTRIES},
    {":single_byte_coverage", PK_IPROF_SINGLE_BYTE},
    {":temporal_prof_traces", PK_IPROF_TEMPORAL},
};

static const struct flag_line *find_flag(struct pk_str line) {
  for (size_t i = 0; i < PK_COUNT(flag_lines); i++) {
    struct pk_str rest = pk_str_trim(line);
    if (pk_str_drop_suffix(&rest, flag_lines[i].word) && !rest.size)
      return &flag_lines[i];
  }
  return NULL;
}

// How many of the first three lines are as a profile has them. A flag or the writer's comment
// stands for all.
static int count_fitting_lines(struct pk_str head) {
  char newline = memchr(head.data, '\n', head.size) ? '\n' : '\r';
  int count = 0;
  while (head.size && count < 3) {
    struct pk_str line = pk_str_take_until(&head, newline);
    uint64_t number;
    if (count ? pk_str_starts_with(line, PK_STR(PK_IPROF_HASH_COMMENT)) : find_flag(line) != NULL)
      return 3;
    if (is_skipped(line))
      continue;
    if (count && !parse_integer(line, &number))
      break;
    if (!count && line.data[0] == ':')
      return 2;
    count++;
  }
  return count;
}

bool pk_iprof_is_text(struct pk_str head) { return count_fitting_lines(head) == 3; }
bool pk_iprof_starts_as_text(struct pk_str head) { return count_fitting_lines(head) >= 2; }

struct parser {
  struct pk_input *input;
  struct pk_iprof *profile;
  struct pk_iprof_module *module;
  struct pk_reader reader;
  struct pk_idmap other_names, vtable_names; // the MD5s of those in the table

  struct pk_str line; // its data is null at the end of the file
  uint64_t offset;    // of the line
  bool is_name;       // for sure, whatever it looks like
  bool is_cut;        // the error at hand says so
};

static void parser_cleanup(struct parser *parser) {
  pk_reader_cleanup(&parser->reader);
  pk_idmap_cleanup(&parser->other_names);
  pk_idmap_cleanup(&parser->vtable_names);
}

// Takes a line, with the start of the next still at hand.
static struct pk_error *take_line(struct parser *parser) {
  struct pk_reader *reader = &parser->reader;
  const size_t ahead = sizeof PK_IPROF_HASH_COMMENT;
  struct pk_str rest = pk_str_between(reader->at, reader->end);
  parser->offset = pk_reader_offset(reader);
  if (rest.size)
    parser->line = pk_str_take_until(&rest, parser->input->newline);
  if (rest.size < ahead) {
    PK_TRY(pk_reader_peek_lines(reader, &rest));
    PK_TRY(
        pk_reader_need(reader, pk_str_take_until(&rest, parser->input->newline).size + 1 + ahead));
    rest = pk_str_between(reader->at, reader->end);
    parser->line = pk_str_take_until(&rest, parser->input->newline);
  }
  reader->at = rest.data;
  parser->line = pk_str_trim_end(parser->line);
  parser->is_name = parser->line.size && pk_str_starts_with(rest, PK_STR(PK_IPROF_HASH_COMMENT));
  return NULL;
}

// Moves to the next line that counts. Only where a record may start can a name begin with `#`.
static struct pk_error *advance(struct parser *parser, bool may_be_name) {
  while (pk_reader_remaining(&parser->reader)) {
    PK_TRY(take_line(parser));
    if (!is_skipped(parser->line) || (may_be_name && parser->is_name))
      return NULL;
    if (may_be_name && pk_str_equal(pk_str_trim(parser->line), PK_STR(PK_IPROF_ENTRY_ONLY_COMMENT)))
      parser->profile->flags |= PK_IPROF_ENTRY_ONLY;
  }
  parser->line = (struct pk_str){0};
  return NULL;
}

static struct pk_error *report_cut(struct parser *parser) {
  parser->is_cut = true;
  return pk_input_on_line(parser->input, parser->offset,
                          pk_error_new("truncated profile data: the file is cut short here"));
}

static struct pk_error *refuse(struct parser *parser, const char *detail) {
  if (parser->offset + parser->line.size == parser->input->size)
    return report_cut(parser);
  return pk_input_on_line(parser->input, parser->offset,
                          pk_error_new(PK_IPROF_MALFORMED "%s", detail));
}

static struct pk_error *need_line(struct parser *parser) {
  PK_TRY(advance(parser, false));
  return parser->line.data ? NULL : report_cut(parser);
}

static struct pk_error *read_number(struct parser *parser,
                                    bool (*parse)(struct pk_str text, uint64_t *value),
                                    const char *detail, uint64_t *value) {
  PK_TRY(need_line(parser));
  return parse(parser->line, value) ? NULL : refuse(parser, detail);
}

static uint64_t add_name(struct parser *parser, struct pk_str name, bool is_vtable) {
  struct pk_iprof_table *table = parser->module->table;
  struct pk_str_vector *names = is_vtable ? &table->vtable_names : &table->other_names;
  uint64_t md5 = pk_llvm_md5(name.data, name.size);
  if (pk_idmap_intern(is_vtable ? &parser->vtable_names : &parser->other_names, md5) == names->size)
    PK_PUSH(*names, pk_arena_copy(&table->names, name));
  return md5;
}

static struct pk_error *read_traces(struct parser *parser) {
  const char *detail = "a number of the temporal traces is not a valid integer";
  struct pk_iprof *profile = parser->profile;
  uint64_t count;
  PK_TRY(read_number(parser, parse_integer, detail, &count));
  PK_TRY(read_number(parser, parse_integer, detail, &profile->trace_stream_size));
  for (; count; count--) {
    struct pk_iprof_trace trace = {0};
    PK_TRY(read_number(parser, parse_integer, detail, &trace.weight));
    PK_TRY(need_line(parser));
    for (struct pk_str rest = parser->line; rest.size;) {
      struct pk_str name = pk_str_trim(pk_str_take_until(&rest, ','));
      if (name.size)
        PK_PUSH(trace.md5s, add_name(parser, name, false));
    }
    PK_PUSH(profile->traces, trace);
  }
  return NULL;
}

static struct pk_error *read_header(struct parser *parser) {
  PK_TRY(advance(parser, true));
  while (parser->line.data && parser->line.data[0] == ':' && !parser->is_name) {
    const struct flag_line *flag = find_flag(parser->line);
    if (!flag)
      return pk_input_on_line(
          parser->input, parser->offset,
          pk_error_new(PK_IPROF_CORRUPT_HEADER ": '%.*s' is no flag", PK_EXCERPT(parser->line)));
    parser->profile->flags = (parser->profile->flags | flag->set) & ~flag->cleared;
    if (flag->set == PK_IPROF_TEMPORAL)
      PK_TRY(read_traces(parser));
    PK_TRY(advance(parser, true));
  }
  return NULL;
}

static struct pk_error *read_counters(struct parser *parser, struct pk_iprof_record *record) {
  uint64_t count, value;
  PK_TRY(read_number(parser, parse_decimal, "number of counters is not a valid integer", &count));
  if (!count)
    return refuse(parser, "number of counters is zero");
  record->counter_count = (uint32_t)count;
  for (; count; count--) {
    PK_TRY(read_number(parser, parse_decimal, "count is invalid", &value));
    PK_PUSH(parser->module->counters, value);
  }
  return advance(parser, true);
}

// A line such as `$s4main1fyyF` is the name of a Swift function.
static struct pk_error *read_bitmap(struct parser *parser, struct pk_iprof_record *record) {
  const char *detail = "bitmap byte is not a valid integer";
  uint64_t count, value;
  if (!parser->line.data || parser->is_name || parser->line.data[0] != '$' ||
      !parse_integer(pk_str_skip(parser->line, 1), &count))
    return NULL;
  record->bitmap_size = (uint32_t)count;
  for (; count; count--) {
    PK_TRY(read_number(parser, parse_integer, detail, &value));
    if (value > UINT8_MAX)
      return refuse(parser, detail);
    pk_put_char(&parser->module->bitmaps, (char)value);
  }
  return advance(parser, true);
}

static struct pk_error *read_pair(struct parser *parser, uint64_t kind) {
  PK_TRY(need_line(parser));
  const char *colon = memrchr(parser->line.data, ':', parser->line.size);
  struct pk_iprof_pair pair = {0};
  struct pk_str value = pk_str_between(parser->line.data, colon ? colon : parser->line.data);
  if (!value.size || memchr(value.data, 0, value.size) ||
      !parse_decimal(pk_str_skip(parser->line, value.size + 1), &pair.count) ||
      (kind == PK_IPROF_MEMOP_SIZES && !parse_decimal(value, &pair.value)))
    return refuse(parser, "expected VALUE:COUNT");
  if (kind != PK_IPROF_MEMOP_SIZES && !pk_str_equal(value, PK_STR(PK_IPROF_UNKNOWN_NAME)))
    pair.value = add_name(parser, value, kind == PK_IPROF_VTABLES);
  PK_PUSH(parser->module->pairs, pair);
  return NULL;
}

// Text may give the kinds in any order, so this moves the new sites before those of later kinds.
static void move_into_place(struct pk_iprof_module *module, const struct pk_iprof_record *record,
                            unsigned kind) {
  size_t first = pk_iprof_first_site(record, kind), count = record->site_counts[kind];
  size_t later = module->sites.size - count - first;
  if (!later || !count)
    return;
  PK_RESERVE(module->sites, later);
  struct pk_iprof_site *sites = module->sites.data + first;
  memcpy(sites + later + count, sites, later * sizeof *sites);
  memmove(sites, sites + later, (later + count) * sizeof *sites);
}

static struct pk_error *read_kind(struct parser *parser, struct pk_iprof_record *record) {
  struct pk_iprof_module *module = parser->module;
  uint64_t kind, sites, pairs;
  PK_TRY(read_number(parser, parse_decimal, "value kind is invalid", &kind));
  if (kind >= PK_IPROF_KINDS || record->site_counts[kind])
    return refuse(parser, "value kind is invalid");
  PK_TRY(
      read_number(parser, parse_decimal, "number of value sites is not a valid integer", &sites));
  record->site_counts[kind] = (uint32_t)sites;
  for (; sites; sites--) {
    PK_TRY(read_number(parser, parse_decimal, "number of values is not a valid integer", &pairs));
    PK_PUSH(module->sites, (struct pk_iprof_site){(uint32_t)module->pairs.size, pairs & INT32_MAX});
    for (; pairs; pairs--)
      PK_TRY(read_pair(parser, kind));
  }
  move_into_place(module, record, (unsigned)kind);
  return NULL;
}

static struct pk_error *read_values(struct parser *parser, struct pk_iprof_record *record) {
  uint64_t kinds;
  if (!parser->line.data || parser->is_name || !parse_decimal(parser->line, &kinds))
    return NULL;
  if (!kinds || kinds > PK_IPROF_KINDS)
    return refuse(parser, "number of value kinds is invalid");
  for (; kinds; kinds--)
    PK_TRY(read_kind(parser, record));
  return advance(parser, true);
}

static struct pk_error *read_record(struct parser *parser) {
  struct pk_iprof_record record;
  PK_TRY(pk_input_on_line(parser->input, parser->offset,
                          pk_iprof_start_record(parser->module, parser->line, &record)));
  PK_TRY(read_number(parser, parse_integer, "function hash is not a valid integer", &record.hash));
  PK_TRY(read_counters(parser, &record));
  PK_TRY(read_bitmap(parser, &record));
  PK_TRY(read_values(parser, &record));
  PK_PUSH(parser->module->table->records, record);
  return NULL;
}

struct pk_error *pk_iprof_read_text(struct pk_input *input, struct pk_iprof *profile) {
  PK_AUTO(parser) parser = {input, profile, pk_iprof_add_module(profile)};
  parser.module->table = pk_iprof_table_new();
  pk_reader_start(&parser.reader, input, 0, input->size, 1 << 17);
  PK_TRY(read_header(&parser));
  struct pk_error *error = NULL;
  uint64_t start = 0;
  while (parser.line.data && !error) {
    start = parser.offset;
    error = read_record(&parser);
  }
  pk_iprof_bound_counters(parser.module);
  return parser.is_cut && pk_iprof_has_records(profile)
             ? pk_input_cut_short(input, input->size - start, error)
             : error;
}
