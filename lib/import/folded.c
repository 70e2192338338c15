// Folded stacks: a line `root;child;leaf COUNT` gives the self cost of one stack, and nothing says
// what is counted. Chunks of lines are split into frames on several threads, and added in order.
// Memory: the distinct frames and paths.
#include "importer.h"

#include "profkit/support/io/pipeline.h"
#include "profkit/support/io/reader.h"
#include "stack_adder.h"

// Once a count has a fraction, all counts are kept in millionths.
enum { DECIMALS = 6, MILLION = 1000000, CHUNK_SIZE = 1 << 18 };

static bool take_char(struct pk_str *text, char c) {
  bool is_there = text->size && text->data[0] == c;
  *text = pk_str_skip(*text, is_there);
  return is_there;
}

// Reads `12`, `0.25` or awk's `1.5e+06`, in millionths. What is too large gives more than fits.
static bool parse_count(struct pk_str text, pk_u128 *count) {
  const pk_u128 too_large = (pk_u128)1 << 120;
  int64_t shift = DECIMALS;
  bool has_point = false, has_digit = false;
  for (*count = 0; text.size; text = pk_str_skip(text, 1)) {
    if (text.data[0] == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (!pk_is_digit(text.data[0]))
      break;
    has_digit = true;
    if (*count < too_large) {
      *count = *count * 10 + (unsigned)(text.data[0] - '0');
      shift -= has_point;
    }
  }
  if (take_char(&text, 'e') || take_char(&text, 'E')) {
    bool is_negative = !take_char(&text, '+') && take_char(&text, '-');
    uint64_t exponent;
    if (!pk_parse_u64(text, &exponent) || exponent > 999)
      return false;
    shift += is_negative ? -(int64_t)exponent : (int64_t)exponent;
  } else if (text.size) {
    return false;
  }
  for (; shift > 0 && *count < too_large; shift--)
    *count *= 10;
  for (; shift < 0 && *count; shift++)
    *count = (*count + (shift == -1 ? 5 : 0)) / 10;
  return has_digit;
}

// Takes the last word off, if there is a blank before it.
static struct pk_str take_last_word(struct pk_str *text) {
  size_t start = text->size;
  while (start && !pk_is_blank(text->data[start - 1]))
    start--;
  if (!start)
    return PK_STR("");
  struct pk_str word = pk_str_skip(*text, start);
  *text = pk_str_trim((struct pk_str){text->data, start});
  return word;
}

enum line_kind { NOTHING, STACK, NEGATIVE_STACK, MALFORMED };

// Leaves the stack in `line`. A stack may start with `#`, as the names of XRay's ids do.
static enum line_kind split_line(struct pk_str *line, pk_u128 *count) {
  struct pk_str bare = pk_str_trim(*line);
  bool has_mark = take_char(&bare, '#');
  if (!bare.size || (has_mark && pk_is_blank(bare.data[0])))
    return NOTHING;
  *line = pk_str_trim_end(*line);
  struct pk_str word = take_last_word(line);
  bool is_negative = take_char(&word, '-');
  if (!parse_count(word, count))
    return has_mark ? NOTHING : MALFORMED;
  return is_negative && *count ? NEGATIVE_STACK : STACK;
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  struct pk_str rest = probe->head;
  if (pk_str_contains(rest, PK_STR("\0")))
    return PK_NOT_MINE;
  char newline = pk_str_contains(rest, PK_STR("\n")) ? '\n' : '\r';
  size_t stacks = 0, malformed = 0;
  bool has_calls = false;
  while (rest.size) {
    struct pk_str line = pk_str_take_until(&rest, newline);
    bool is_nested = pk_str_contains(line, PK_STR(";"));
    if (!rest.size && probe->head.size < probe->size) {
      // The head ends within this line, which may be one long stack.
      if (!stacks && !malformed && is_nested)
        return PK_MAYBE;
      break;
    }
    pk_u128 count;
    enum line_kind kind = split_line(&line, &count);
    // The body of a sample profile has lines such as ` 1: 100`.
    bool is_stack =
        kind != NOTHING && kind != MALFORMED && (is_nested || !pk_str_ends_with(line, ":"));
    stacks += is_stack;
    malformed += !is_stack && kind != NOTHING;
    has_calls |= is_stack && is_nested;
  }
  if (has_calls && !malformed)
    return PK_LIKELY;
  return stacks && (has_calls ? stacks >= malformed : !malformed) ? PK_MAYBE : PK_NOT_MINE;
}

struct stack {
  pk_u128 count;
  uint32_t shared, added; // frames: those of the stack before that it starts with, and its own
};

struct chunk {
  struct pk_buffer text;
  uint64_t offset;
  PK_VECTOR(struct stack) stacks;
  struct pk_id_vector frames; // the added ones of all stacks
  struct pk_id_vector ends;   // where the frames of the last stack end in its text
  bool has_single_count;
};

static void release_chunk(void *scratch) {
  struct chunk *chunk = scratch;
  pk_buffer_cleanup(&chunk->text);
  free(chunk->stacks.data);
  pk_id_vector_cleanup(&chunk->frames);
  pk_id_vector_cleanup(&chunk->ends);
}

struct folded_reader {
  struct pk_profile *profile;
  struct pk_input *input;
  struct pk_reader lines;
  struct pk_strpool *frames;
  struct pk_remap locations; // by frame
  struct pk_stack_adder adder;
  struct pk_u64_vector counts; // by node
  bool has_fractions, overflows;
  bool has_stack, has_single_count; // in the current input
};

static void folded_reader_cleanup(struct folded_reader *reader) {
  pk_reader_cleanup(&reader->lines);
  pk_strpool_free(reader->frames);
  pk_remap_cleanup(&reader->locations);
  pk_stack_adder_cleanup(&reader->adder);
  pk_u64_vector_cleanup(&reader->counts);
}

static struct pk_error *read_chunk(void *context, struct pk_job *job) {
  struct folded_reader *reader = context;
  struct chunk *chunk = job->scratch;
  struct pk_str lines = {0};
  PK_TRY(pk_reader_peek_lines(&reader->lines, &lines));
  chunk->offset = pk_reader_offset(&reader->lines);
  chunk->text.size = 0;
  pk_put_str(&chunk->text, lines);
  reader->lines.at = pk_str_end(lines);
  job->last = !pk_reader_remaining(&reader->lines);
  return NULL;
}

// Rounded down to whole words.
static size_t shared_size(struct pk_str a, struct pk_str b) {
  size_t size = 0, limit = PK_MIN(a.size, b.size);
  while (size + 8 <= limit && pk_le64(a.data + size) == pk_le64(b.data + size))
    size += 8;
  return size;
}

// Empty frames are left out, such as the one after the `;` with which llvm-xray ends a stack.
static void split_stack(struct folded_reader *reader, struct chunk *chunk, struct pk_str text,
                        struct pk_str previous, pk_u128 count) {
  struct pk_id_vector *ends = &chunk->ends;
  size_t same = shared_size(text, previous);
  while (ends->size && PK_LAST(*ends) >= same)
    ends->size--;
  size_t shared = ends->size;
  for (struct pk_str rest = pk_str_skip(text, shared ? PK_LAST(*ends) + 1 : 0); rest.size;) {
    struct pk_str frame = pk_str_take_until(&rest, ';'), name = pk_str_trim(frame);
    if (!name.size)
      continue;
    PK_PUSH(chunk->frames, pk_strpool_intern(reader->frames, name));
    PK_PUSH(*ends, (uint32_t)(pk_str_end(frame) - text.data));
  }
  PK_PUSH(chunk->stacks, (struct stack){.count = count,
                                        .shared = (uint32_t)shared,
                                        .added = (uint32_t)(ends->size - shared)});
}

static struct pk_error *refuse_line(enum line_kind kind, struct pk_str line) {
  line = pk_str_trim(line);
  if (kind == NEGATIVE_STACK)
    return pk_error_new("the count is negative, as in a difference of two profiles; give those two "
                        "to prof-diff");
  struct pk_str end = pk_str_skip(line, line.size - PK_MIN(line.size, 60));
  return pk_error_new(
      "expected a stack, a space and a count, such as `main;parse 12`, but the line "
      "ends in '%.*s'",
      PK_EXCERPT(end));
}

static struct pk_error *split_chunk(void *context, struct pk_job *job) {
  struct folded_reader *reader = context;
  struct pk_input *input = reader->input;
  struct chunk *chunk = job->scratch;
  chunk->stacks.size = chunk->frames.size = 0;
  chunk->has_single_count = false;
  struct pk_str previous = {0};
  for (struct pk_str rest = pk_buffer_str(&chunk->text); rest.size;) {
    struct pk_str line = pk_str_take_until(&rest, input->newline), stack = line;
    pk_u128 count;
    enum line_kind kind = split_line(&stack, &count);
    if (kind == NOTHING)
      continue;
    if (kind != STACK) {
      uint64_t offset = chunk->offset + (size_t)(line.data - chunk->text.data);
      struct pk_error *error = pk_input_on_line(input, offset, refuse_line(kind, line));
      bool is_cut = kind == MALFORMED && offset + line.size == input->size;
      return is_cut ? pk_input_cut_short(input, line.size, error) : error;
    }
    split_stack(reader, chunk, stack, previous, count);
    previous = stack;
    chunk->has_single_count = chunk->has_single_count || split_line(&stack, &count) != STACK;
  }
  return NULL;
}

// Writers mark a frame as of the kernel, inlined, a waker, or compiled at run time to some degree.
static uint32_t add_location(struct pk_profile *profile, struct pk_str name) {
  char mark = 0;
  if (name.size > 4 && pk_str_starts_with(pk_str_skip(name, name.size - 4), PK_STR("_[")) &&
      pk_str_ends_with(name, "]") &&
      pk_str_contains(PK_STR("kiwj01"), (struct pk_str){pk_str_end(name) - 2, 1})) {
    mark = name.data[name.size - 2];
    name.size -= 4;
  }
  struct pk_function_key key = {.symbol = name,
                                .module = mark == 'k' ? PK_STR("[kernel]") : PK_STR("")};
  return pk_profile_add_location(
      profile, (struct pk_location){.function = pk_functions_add(profile->functions, &key),
                                    .is_inlined = mark == 'i'});
}

static uint32_t find_location(struct folded_reader *reader, uint32_t frame) {
  uint32_t location = pk_remap_get(&reader->locations, frame);
  if (location != PK_NO_ID)
    return location;
  return pk_remap_set(&reader->locations, frame,
                      add_location(reader->profile, pk_strpool_get(reader->frames, frame)));
}

static void add_count(struct folded_reader *reader, uint32_t node, pk_u128 count) {
  pk_u128 whole = count / MILLION;
  if (whole * MILLION != count && !reader->has_fractions) {
    reader->has_fractions = true;
    PK_FOR_EACH (sum, reader->counts)
      *sum = pk_multiply_saturating(*sum, MILLION, &reader->overflows);
  }
  PK_GROW_TO(reader->counts, node);
  pk_u128 sum = reader->counts.data[node] + (reader->has_fractions ? count : whole);
  reader->overflows |= sum > UINT64_MAX;
  reader->counts.data[node] = (uint64_t)sum;
}

static struct pk_error *add_chunk(void *context, struct pk_job *job) {
  struct folded_reader *reader = context;
  const struct chunk *chunk = job->scratch;
  struct pk_id_vector *locations = &reader->adder.locations;
  const uint32_t *frame = chunk->frames.data;
  PK_FOR_EACH (stack, chunk->stacks) {
    locations->size = stack->shared;
    for (uint32_t i = 0; i < stack->added; i++)
      PK_PUSH(*locations, find_location(reader, *frame++));
    if (!locations->size)
      PK_PUSH(*locations, add_location(reader->profile, PK_STR(PK_NO_STACK)));
    add_count(reader, pk_add_stack(&reader->adder, reader->profile, PK_NO_ID), stack->count);
  }
  reader->has_stack |= chunk->stacks.size > 0;
  reader->has_single_count |= chunk->has_single_count;
  return NULL;
}

static struct pk_error *read_input(struct folded_reader *reader, struct pk_input *input,
                                   unsigned threads) {
  PK_TRY(pk_input_decode_text(input));
  pk_reader_start(&reader->lines, input, 0, input->size, CHUNK_SIZE);
  reader->input = input;
  reader->has_stack = reader->has_single_count = false;
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_chunk, PK_IN_ORDER}, {split_chunk}, {add_chunk, PK_IN_ORDER}},
      .context = reader,
      .job_count = SIZE_MAX,
      .scratch_size = sizeof(struct chunk),
      .release_scratch = release_chunk,
      .threads = threads,
      .useful_threads = input->size > CHUNK_SIZE ? 4 : 1}));
  // Where only some lines end in two numbers, the first is the end of a name.
  if (reader->has_stack && !reader->has_single_count)
    return pk_error_new("%s: every line has two counts, as in a differential flame graph; give the "
                        "two profiles to prof-diff",
                        input->name);
  if (reader->overflows)
    return pk_error_new("%s: the count of a stack does not fit in 64 bits%s", input->name,
                        reader->has_fractions ? " as millionths, which fractions need" : "");
  pk_input_report_loss(input);
  return NULL;
}

static struct pk_error *read_folded(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(folded_reader) reader = {.profile = profile, .frames = pk_strpool_new()};
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(
        pk_input_blame_change(input, read_input(&reader, input, import->options->common->threads)));
  }
  struct pk_column_key key = {.name =
                                  reader.has_fractions ? PK_STR("microsamples") : PK_STR("samples"),
                              .is_default = true};
  uint32_t column;
  PK_TRY(pk_profile_add_column(profile, key, &column));
  if (reader.has_fractions)
    pk_provenance_note(&profile->provenance,
                       "The counts have fractions, so all are multiplied by 1,000,000.");
  // The column may hold earlier runs.
  struct pk_u64_vector earlier = profile->columns.data[column].self;
  for (uint32_t node = 0; node < earlier.size; node++)
    pk_add_value_at(&reader.counts, node, earlier.data[node]);
  profile->columns.data[column].self = reader.counts;
  reader.counts = earlier;
  return NULL;
}

const struct pk_importer pk_folded_importer = {
    .name = "folded",
    .description = "a list of folded stacks",
    .advice = "these are folded stacks; prof-report reads them",
    .probe = probe,
    .read = read_folded,
};
