#include "lines.h"

static struct pk_str take_last_word(struct pk_str *rest) {
  const char *begin = pk_str_end(*rest);
  while (begin > rest->data && !pk_is_blank(begin[-1]))
    begin--;
  struct pk_str word = pk_str_between(begin, pk_str_end(*rest));
  *rest = pk_str_trim_end(pk_str_between(rest->data, begin));
  return word;
}

// Seconds with up to nine decimals, and a colon. Some locales have a decimal comma.
static bool parse_time(struct pk_str word, uint64_t *time) {
  enum { DECIMALS = 9 };
  uint64_t seconds, fraction;
  if (!pk_str_drop_suffix(&word, ":"))
    return false;
  struct pk_str whole = pk_str_take_until(&word, memchr(word.data, ',', word.size) ? ',' : '.');
  if (word.size > DECIMALS || !pk_parse_u64(whole, &seconds) || !pk_parse_u64(word, &fraction))
    return false;
  for (size_t i = word.size; i < DECIMALS; i++)
    fraction *= 10;
  *time = seconds * 1000000000 + fraction;
  return true;
}

static bool parse_id(struct pk_str word, int32_t *id) {
  uint64_t value = UINT32_MAX;
  if (!pk_str_equal(word, PK_STR("-1")) && (!pk_parse_u64(word, &value) || value > INT32_MAX))
    return false;
  *id = (int32_t)value;
  return true;
}

static bool is_cpu(struct pk_str word) {
  uint64_t cpu;
  return pk_str_starts_with(word, PK_STR("[")) && pk_str_drop_suffix(&word, "]") &&
         (pk_parse_u64(pk_str_skip(word, 1), &cpu) || pk_str_equal(word, PK_STR("[-01")));
}

// `-F +misc` prints the processor's mode in letters.
static bool is_mode(struct pk_str word) { return word.size == 1 && strchr("KUHGg", *word.data); }

// A name may hold blanks and digits, so this is read from its end.
static struct pk_perf_task parse_task(struct pk_str text) {
  struct pk_str rest = text, ids = take_last_word(&rest);
  if (is_mode(ids) && rest.size) {
    text = rest;
    ids = take_last_word(&rest);
  }
  if (is_cpu(ids)) {
    text = rest;
    ids = take_last_word(&rest);
  }
  struct pk_perf_task task = {-1, -1, rest};
  struct pk_str first = pk_str_take_until(&ids, '/');
  if (ids.size ? parse_id(first, &task.pid) && parse_id(ids, &task.tid)
               : parse_id(first, &task.tid))
    return task;
  return (struct pk_perf_task){-1, -1, text};
}

static bool is_event(struct pk_str word) { return word.size > 1 && pk_str_ends_with(word, ":"); }

// Without an event, a number is the period only if nothing or an address follows it.
static void parse_after_time(struct pk_str rest, struct pk_script_header *header) {
  struct pk_str after = rest, word = pk_str_take_word(&after), further = after;
  struct pk_str next = pk_str_take_word(&further);
  uint64_t address;
  header->has_period = (is_event(next) || !next.size || pk_parse_hex(next, &address)) &&
                       pk_parse_u64(word, &header->period);
  if (header->has_period) {
    rest = after;
    word = next;
    after = further;
  }
  if (is_event(word))
    header->event = (struct pk_str){word.data, word.size - 1};
  header->rest = is_event(word) ? after : rest;
}

// Of two numbers before the event, the second is the period.
static bool parse_without_time(struct pk_str line, struct pk_script_header *header) {
  for (header->rest = line; header->rest.size;) {
    struct pk_str word = pk_str_take_word(&header->rest);
    if (!is_event(word))
      continue;
    struct pk_str before = pk_str_trim_end(pk_str_between(line.data, word.data)), task = before;
    header->has_period =
        pk_parse_u64(take_last_word(&task), &header->period) && parse_task(task).tid >= 0;
    header->task = parse_task(header->has_period ? task : before);
    header->event = (struct pk_str){word.data, word.size - 1};
    if (header->task.tid >= 0)
      return true;
  }
  return false;
}

bool pk_parse_script_header(struct pk_str line, struct pk_script_header *header) {
  line = pk_str_trim(line);
  *header = (struct pk_script_header){.event = PK_STR("")};
  for (struct pk_str rest = line; rest.size;) {
    struct pk_str word = pk_str_take_word(&rest);
    if (!parse_time(word, &header->time))
      continue;
    header->has_time = true;
    header->task = parse_task(pk_str_trim_end(pk_str_between(line.data, word.data)));
    parse_after_time(rest, header);
    return true;
  }
  return parse_without_time(line, header);
}

bool pk_take_script_address(struct pk_str *line, uint64_t *address) {
  *line = pk_str_trim(*line);
  return pk_parse_hex(pk_str_take_word(line), address);
}

// A data address or a tracepoint's values may come first. perf pads addresses to 16 digits.
bool pk_take_sample_address(struct pk_str *line, uint64_t *address) {
  enum { WIDTH = 16 };
  const char *previous_end = NULL;
  for (struct pk_str rest = *line; rest.size;) {
    struct pk_str word = pk_str_take_word(&rest);
    if (previous_end && pk_str_end(word) - previous_end > WIDTH && word.size <= WIDTH &&
        !pk_str_starts_with(word, PK_STR("0x")) && pk_parse_hex(word, address))
      *line = pk_str_between(word.data, pk_str_end(*line));
    previous_end = pk_str_end(word);
  }
  return pk_take_script_address(line, address);
}

bool pk_parse_script_source(struct pk_str line, struct pk_script_source *source) {
  line = pk_str_trim(line);
  *source = (struct pk_script_source){.is_inlined = pk_str_drop_suffix(&line, " (inlined)")};
  const char *colon = memrchr(line.data, ':', line.size);
  uint64_t number;
  if (!colon || !pk_parse_u64(pk_str_between(colon + 1, pk_str_end(line)), &number) ||
      number > UINT32_MAX)
    return source->is_inlined;
  source->file = pk_str_between(line.data, colon);
  source->line = (uint32_t)number;
  return true;
}

// Branches, registers and the instruction follow the frame on its line.
struct pk_str pk_drop_script_extras(struct pk_str text) {
  for (struct pk_str rest = text; rest.size;) {
    struct pk_str word = pk_str_take_word(&rest);
    bool is_branch = pk_str_starts_with(word, PK_STR("0x")) && pk_str_contains(word, PK_STR("/0x"));
    if (is_branch || pk_str_starts_with(word, PK_STR("ABI:")) ||
        pk_str_equal(word, PK_STR("ilen:")) || pk_str_equal(word, PK_STR("insn:")))
      return pk_str_trim_end(pk_str_between(text.data, word.data));
  }
  return text;
}

// Both the symbol and the module may hold brackets, but only the module's follow a blank.
static struct pk_str take_module(struct pk_str *text) {
  size_t depth = 0;
  for (size_t at = pk_str_ends_with(*text, ")") ? text->size : 0; at--;) {
    depth += (size_t)(text->data[at] == ')') - (text->data[at] == '(');
    if (depth)
      continue;
    if (at && !pk_is_blank(text->data[at - 1]))
      break;
    struct pk_str module = {text->data + at + 1, text->size - at - 2};
    *text = pk_str_trim_end((struct pk_str){text->data, at});
    return module;
  }
  return PK_STR("");
}

struct pk_script_frame pk_parse_script_frame(struct pk_str text) {
  struct pk_script_frame frame = {.module = take_module(&text)};
  frame.symbol = text;
  const char *plus = memrchr(text.data, '+', text.size);
  uint64_t offset;
  if (plus && pk_str_starts_with(pk_str_between(plus, pk_str_end(text)), PK_STR("+0x")) &&
      pk_parse_hex(pk_str_between(plus + 1, pk_str_end(text)), &offset))
    frame.symbol = pk_str_between(text.data, plus);
  frame.is_inlined = pk_str_equal(frame.module, PK_STR("inlined"));
  pk_str_drop_suffix(&frame.module, " (deleted)");
  if (frame.is_inlined || pk_str_equal(frame.module, PK_STR("[unknown]")))
    frame.module.size = 0;
  if (pk_str_equal(frame.symbol, PK_STR("[unknown]")))
    frame.symbol.size = 0;
  return frame;
}
