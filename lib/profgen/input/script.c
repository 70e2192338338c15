// Samples from the text of `perf script --show-mmap-events -F ip,brstack`:
//
//   PERF_RECORD_MMAP2 PID/TID: [0xSTART(0xLENGTH) @ OFFSET ...]: PROTECTION PATH
//   [COUNT]                        not indented; it repeats the next sample
//     IP 0xFROM/0xTO/... ...       a sample without a stack; a timer sample has no branches
//     ADDRESS                      or a line for each frame, and then
//    0xFROM/0xTO/... ...           the branches
//
// A first pass takes the maps and cuts the text between samples, so that any thread can parse a
// piece. Samples do not name their process, so an address belongs to the newest map of the binary
// that holds it. Memory: the maps, and a piece and its batch for each thread.
#include "../shares.h"
#include "locator.h"
#include "readers.h"

#include "profkit/perf/recording.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"
#include "profkit/support/io/reader.h"

#include <inttypes.h>

enum { PIECE_SIZE = 1 << 20, ONLY_PROCESS = 1 };

struct script {
  struct pk_collector *collector;
  struct pk_input *input;
  enum pk_sample_kind kind;
  struct pk_u64_vector cuts; // where pieces start, and where the last one ends
  struct pk_perf_modules modules;
  PK_VECTOR(bool) is_binary; // by module
  struct pk_perf_processes processes;
  struct pk_locator locator;
  uint64_t bad_lines, first_bad_offset;
  uint64_t samples, stackless;
  bool has_frames, ends_in_stack;
};

static void script_cleanup(struct script *script) {
  pk_input_close(script->input);
  pk_u64_vector_cleanup(&script->cuts);
  pk_perf_modules_cleanup(&script->modules);
  free(script->is_binary.data);
  pk_perf_processes_cleanup(&script->processes);
  pk_locator_cleanup(&script->locator);
}

enum line_kind { OTHER_LINE, RECORD_LINE, COUNT_LINE, ADDRESS_LINE, BRANCH_LINE };

struct line {
  enum line_kind kind;
  uint64_t number;    // the count or the address
  bool has_address;   // before the branches
  struct pk_str rest; // the branches, or the record from its name on
};

static bool starts_with_branch(struct pk_str text) {
  return pk_str_starts_with(text, PK_STR("0x")) && memchr(text.data, '/', PK_MIN(text.size, 20));
}

static bool starts_with_record(struct pk_str text) {
  return pk_str_starts_with(text, PK_STR("PERF_RECORD_"));
}

static struct line classify(struct pk_str text) {
  struct line line = {.rest = pk_str_trim(text)};
  if (!line.rest.size || line.rest.data[0] == '#')
    return line;
  if (pk_is_digit(text.data[0]) && pk_parse_u64(line.rest, &line.number))
    return (struct line){.kind = COUNT_LINE, .number = line.number};
  if (!starts_with_branch(line.rest) && !starts_with_record(line.rest))
    line.has_address = pk_parse_hex(pk_str_take_word(&line.rest), &line.number);
  // Other columns, such as the symbol, may come before the branches.
  while (line.rest.size && !starts_with_branch(line.rest) && !starts_with_record(line.rest))
    pk_str_take_word(&line.rest);
  if (starts_with_branch(line.rest)) {
    line.kind = BRANCH_LINE;
    return line;
  }
  const char *record = memmem(text.data, text.size, "PERF_RECORD_", strlen("PERF_RECORD_"));
  if (record)
    return (struct line){.kind = RECORD_LINE, .rest = pk_str_between(record, pk_str_end(text))};
  line.kind = line.has_address ? ADDRESS_LINE : OTHER_LINE;
  return line;
}

static bool parse_mapping(struct pk_str text, struct pk_perf_mapping *mapping,
                          struct pk_buffer *build_id, bool *is_code) {
  pk_str_take_word(&text);
  struct pk_str pid_text = pk_str_take_until(&text, '/');
  uint64_t pid = 0;
  mapping->is_kernel = pk_str_equal(pid_text, PK_STR("-1"));
  pk_str_take_until(&text, '[');
  struct pk_str fields = pk_str_take_until(&text, ']');
  if ((!mapping->is_kernel && !pk_parse_u64(pid_text, &pid)) ||
      !pk_parse_hex(pk_str_take_until(&fields, '('), &mapping->start) ||
      !pk_parse_hex(pk_str_take_until(&fields, ')'), &mapping->length))
    return false;
  pk_str_take_until(&fields, '@');
  fields = pk_str_trim(fields);
  if (!pk_parse_hex(pk_str_take_word(&fields), &mapping->offset))
    return false;
  if (pk_str_starts_with(fields, PK_STR("<")))
    pk_parse_build_id(pk_str_skip(fields, 1), build_id);
  pk_str_take_word(&text);
  *is_code = pk_str_contains(pk_str_take_word(&text), PK_STR("x"));
  mapping->pid = (int32_t)pid;
  mapping->path = text;
  mapping->build_id = pk_buffer_str(build_id);
  mapping->is_kernel |= pk_str_starts_with(text, PK_STR(PK_PERF_KERNEL_NAME));
  // The kernel's offset is the address of the symbol after its name, where perf knew that.
  if (mapping->is_kernel && mapping->offset - mapping->start >= mapping->length)
    mapping->offset = mapping->start;
  return text.size;
}

static struct pk_error *add_map(struct script *script, struct pk_str text, uint64_t offset) {
  const struct pk_profgen_options *options = script->collector->options;
  struct pk_perf_mapping mapping = {0};
  PK_AUTO(pk_buffer) build_id = {0};
  bool is_code;
  if (!parse_mapping(text, &mapping, &build_id, &is_code))
    return pk_input_on_line(script->input, offset,
                            pk_error_new("Cannot parse mmap event: %.*s", PK_EXCERPT(text)));
  if (!is_code || (options->pid >= 0 && !mapping.is_kernel && mapping.pid != options->pid))
    return NULL;
  struct pk_perf_map map = pk_perf_modules_map(&script->modules, &mapping);
  pk_collector_report_map(script->collector, script->modules.data[map.module].path, map.start);
  if (map.module == script->is_binary.size)
    PK_PUSH(script->is_binary, pk_is_the_binary(script->collector->counters->code, options,
                                                &script->modules.data[map.module]));
  if (!script->is_binary.data[map.module])
    return NULL;
  // The first map also serves the samples that come before it.
  struct pk_perf_change change = {.kind = PK_PERF_MAPS,
                                  .moment = script->processes.changes.size ? offset : 0,
                                  .pid = mapping.is_kernel ? PK_PERF_KERNEL_PID : ONLY_PROCESS,
                                  .map = map};
  PK_PUSH(script->processes.changes, change);
  return NULL;
}

// The first sample with branches decides the kind.
static struct pk_error *survey(struct script *script) {
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, script->input, 0, script->input->size, PIECE_SIZE / 8);
  PK_PUSH(script->cuts, 0);
  bool follows_address = false;
  while (pk_reader_remaining(&reader)) {
    uint64_t offset = pk_reader_offset(&reader);
    struct pk_str text;
    PK_TRY(pk_reader_line(&reader, &text));
    struct line line = classify(text);
    bool is_cut = !pk_reader_remaining(&reader) && pk_reader_offset(&reader) == offset + text.size;
    if (line.kind == RECORD_LINE && pk_str_starts_with(line.rest, PK_STR("PERF_RECORD_MMAP")) &&
        !is_cut)
      PK_TRY(add_map(script, line.rest, offset));
    if (line.kind == ADDRESS_LINE && !script->kind)
      script->kind = PK_TIMER_SAMPLES;
    if (line.kind == BRANCH_LINE && script->kind <= PK_TIMER_SAMPLES)
      script->kind = follows_address && !line.has_address ? PK_STACK_SAMPLES : PK_BRANCH_SAMPLES;
    follows_address = line.kind == ADDRESS_LINE;
    script->has_frames |= follows_address && text.data[0] == '\t';
    bool ends_sample = follows_address ? script->kind <= PK_BRANCH_SAMPLES && text.data[0] != '\t'
                                       : line.kind != COUNT_LINE;
    if (ends_sample && pk_reader_offset(&reader) - PK_LAST(script->cuts) >= PIECE_SIZE)
      PK_PUSH(script->cuts, pk_reader_offset(&reader));
  }
  script->ends_in_stack = follows_address && script->kind == PK_STACK_SAMPLES;
  PK_PUSH(script->cuts, script->input->size);
  pk_perf_processes_settle(&script->processes);
  return NULL;
}

struct piece {
  const struct script *script;
  struct pk_reader reader;
  struct pk_map_cache maps;
  struct pk_perf_view view;
  struct pk_u64_vector stack; // as the text has it
  struct pk_sample_batch batch;
  uint64_t bad_lines, first_bad_offset;
  uint64_t stackless;
};

static void release_piece(void *scratch) {
  struct piece *piece = scratch;
  pk_reader_cleanup(&piece->reader);
  pk_u64_vector_cleanup(&piece->stack);
  pk_sample_batch_cleanup(&piece->batch);
}

static uint64_t locate(struct piece *piece, uint64_t address) {
  return pk_locate(&piece->script->locator, &piece->maps, piece->view, address);
}

// Reads `0xDIGITS/`, and returns what follows or null. The slash shows that the number is whole.
static inline const char *scan_address(const char *at, const char *end, uint64_t *address) {
  if (end - at < 4 || at[0] != '0' || at[1] != 'x')
    return NULL;
  const char *digits = at += 2;
  uint64_t value = 0;
  for (; at < end && (pk_is_digit(*at) || (unsigned char)((*at | 0x20) - 'a') < 6); at++)
    value = value << 4 | (uint64_t)((*at & 15) + 9 * (*at >> 6));
  *address = value;
  return at > digits && at - digits <= 16 && at < end && *at == '/' ? at + 1 : NULL;
}

// Returns false at a branch that is malformed. Those before it stay.
static bool parse_branches(struct piece *piece, struct pk_str text) {
  for (const char *at = text.data, *end = pk_str_end(text); at < end;) {
    uint64_t from, to;
    if (!(at = scan_address(at, end, &from)) || !(at = scan_address(at, end, &to)))
      return false;
    PK_PUSH(piece->batch.new_branches,
            (struct pk_taken_branch){locate(piece, from), locate(piece, to)});
    while (at < end && !pk_is_blank(*at))
      at++;
    while (at < end && pk_is_blank(*at))
      at++;
  }
  return true;
}

// Some versions of perf print a frame as an offset in its file, and do not say which file. Such a
// frame is taken for the binary's if it fits: a caller follows a call, and the newest branch falls
// through to the first frame.
static void locate_stack(struct piece *piece) {
  const struct pk_code *code = piece->script->locator.code;
  const struct pk_sample_batch *batch = &piece->batch;
  uint64_t target = batch->new_branches.size ? batch->new_branches.data->to : PK_EXTERNAL_ADDRESS;
  PK_FOR_EACH (frame, piece->stack) {
    uint64_t address = locate(piece, *frame);
    if (!pk_code_covers(code, address)) {
      uint64_t guess = pk_locate_offset(code, *frame);
      const struct pk_code_range *home = pk_code_range_at(code, guess);
      if (home && (frame == piece->stack.data ? home->start <= target && target <= guess
                                              : pk_code_call_before(code, guess) != 0))
        address = guess;
    }
    PK_PUSH(piece->batch.new_frames, address);
  }
}

static struct pk_error *parse_piece(void *context, struct pk_job *job) {
  const struct script *script = context;
  struct piece *piece = job->scratch;
  const struct pk_code *code = script->locator.code;
  enum pk_sample_kind kind = script->collector->kind;
  piece->script = script;
  piece->bad_lines = piece->stackless = piece->stack.size = 0;
  pk_sample_batch_clear(&piece->batch);
  pk_reader_start(&piece->reader, script->input, script->cuts.data[job->index],
                  script->cuts.data[job->index + 1], PIECE_SIZE / 8);
  for (uint64_t repeats = 1; pk_reader_remaining(&piece->reader);) {
    uint64_t offset = pk_reader_offset(&piece->reader);
    struct pk_str text;
    PK_TRY(pk_reader_line(&piece->reader, &text));
    struct line line = classify(text);
    piece->view = pk_perf_view_of(&script->processes, ONLY_PROCESS, offset);
    // The sample before this line had no branches, and its count ends with it.
    if (piece->stack.size && line.kind != ADDRESS_LINE &&
        (line.kind != BRANCH_LINE || line.has_address)) {
      piece->stack.size = 0;
      repeats = 1;
    }
    if (line.kind == COUNT_LINE) {
      repeats = line.number;
    } else if (line.kind == BRANCH_LINE) {
      if (!parse_branches(piece, line.rest) && !piece->bad_lines++)
        piece->first_bad_offset = offset;
      if (!piece->stack.size)
        pk_count_up(&piece->stackless, repeats);
      if (kind == PK_STACK_SAMPLES)
        locate_stack(piece);
      pk_sample_batch_add(&piece->batch, code, kind, repeats);
      repeats = 1;
    } else if (line.kind == ADDRESS_LINE && kind == PK_TIMER_SAMPLES &&
               (!piece->stack.size || text.data[0] != '\t')) {
      PK_PUSH(piece->batch.new_frames, locate(piece, line.number));
      pk_sample_batch_add(&piece->batch, code, kind, repeats);
      piece->stack.size = 0;
      repeats = 1;
    }
    if (line.kind == ADDRESS_LINE)
      PK_PUSH(piece->stack, line.number);
    else
      piece->stack.size = 0;
  }
  return NULL;
}

static struct pk_error *collect_piece(void *context, struct pk_job *job) {
  struct script *script = context;
  const struct piece *piece = job->scratch;
  pk_collector_add(script->collector, &piece->batch);
  pk_count_up(&script->samples, piece->batch.statistics.samples);
  pk_count_up(&script->stackless, piece->stackless);
  if (!script->bad_lines)
    script->first_bad_offset = piece->first_bad_offset;
  script->bad_lines += piece->bad_lines;
  return NULL;
}

static struct pk_error *find_binary(struct script *script) {
  struct pk_collector *collector = script->collector;
  const struct pk_code *code = collector->counters->code;
  script->locator =
      pk_locator_start(code, collector->options, &script->modules, &script->processes);
  if (script->locator.has_binary)
    return NULL;
  PK_TRY(pk_refuse_other_build(code, collector->options, &script->modules));
  pk_warn("No relevant mmap event is matched for %s, will use preferred address (0x%" PRIx64
          ") as the base loading address!",
          basename(collector->options->binary), pk_code_facts(code)->base);
  collector->evidence.size = 0;
  pk_describe_missing_binary(&collector->evidence, code, &script->modules);
  return NULL;
}

static struct pk_error *warn_of_damage(const struct script *script) {
  if (script->ends_in_stack)
    pk_warn("%s ends within a call stack; that sample is left out", script->input->name);
  if (!script->bad_lines)
    return NULL;
  uint64_t line;
  PK_TRY(pk_input_find_line(script->input, script->first_bad_offset, &line));
  pk_warn("Invalid address in LBR record at line %" PRIu64 " of %s (%" PRIu64 " such line%s)", line,
          script->input->name, script->bad_lines, pk_plural(script->bad_lines));
  return NULL;
}

// A sample without a stack has no context to be counted in. Up to a tenth may be left out.
static struct pk_error *check_stacks(const struct script *script) {
  if (script->collector->kind != PK_STACK_SAMPLES)
    return NULL;
  if (script->stackless <= script->samples / 10) {
    pk_warn_of_share(script->stackless, script->samples,
                     "of samples have no call stack and are left out.");
    return NULL;
  }
  struct pk_error *error =
      pk_error_new("it has branches with stacks, but none in %" PRIu64 " of its %" PRIu64
                   " samples, so their counts do not add up",
                   script->stackless, script->samples);
  error->hint = "--ignore-stack-samples uses only the branches";
  return error;
}

// Without branches, nothing tells whether a frame that is an offset belongs to the binary.
static void explain_lost_frames(const struct script *script) {
  struct pk_collector *collector = script->collector;
  if (script->kind == PK_TIMER_SAMPLES && script->has_frames && !collector->statistics.used &&
      !collector->evidence.size)
    pk_put_format(&collector->evidence,
                  "some versions of perf print call stacks as offsets in files, so use `perf "
                  "script -G`, or give the perf.data itself");
}

struct pk_error *pk_collect_script(struct pk_collector *collector, const char *path) {
  PK_AUTO(script) script = {.collector = collector};
  PK_TRY(pk_input_open(path, collector->options->recover, &script.input));
  if (pk_perf_recognize(pk_buffer_str(&script.input->head)))
    return pk_collect_recording(collector, path, &script.input);
  PK_TRY(pk_input_decode_text(script.input));
  PK_TRY(survey(&script));
  const char *name = script.input->name;
  if (!script.kind)
    return pk_input_unrecognized(script.input,
                                 "Invalid perf script input! It has no samples as `perf script "
                                 "--show-mmap-events -F ip,brstack` prints them");
  PK_TRY(pk_error_within(pk_collector_expect(collector, script.kind), "%s", name));
  PK_TRY(pk_error_within(find_binary(&script), "%s", name));
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{parse_piece, PK_IN_PARALLEL}, {collect_piece, PK_IN_ORDER}},
      .context = &script,
      .job_count = script.cuts.size - 1,
      .scratch_size = sizeof(struct piece),
      .release_scratch = release_piece,
      .threads = collector->options->threads,
  }));
  PK_TRY(warn_of_damage(&script));
  PK_TRY(pk_error_within(check_stacks(&script), "%s", name));
  explain_lost_frames(&script);
  pk_input_report_loss(script.input);
  return pk_error_within(pk_collector_end_input(collector, script.locator.is_certain, NULL), "%s",
                         name);
}
