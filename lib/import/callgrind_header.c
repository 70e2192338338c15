#include "callgrind_header.h"

#include "profkit/export/callgrind_marks.h"

void pk_callgrind_header_cleanup(struct pk_callgrind_header *header) {
  free(header->events.data);
  pk_remap_cleanup(&header->long_names);
}

bool pk_callgrind_take(struct pk_str *line, const char *prefix) {
  if (!pk_str_starts_with(*line, pk_str_of(prefix)))
    return false;
  *line = pk_str_trim(pk_str_skip(*line, strlen(prefix)));
  return true;
}

bool pk_is_callgrind_header_line(struct pk_str line) {
  static const char *const keys[] = {
      "version:", "creator:", "pid:",    "cmd:",       "part:",    "thread:",
      "desc:",    "event:",   "events:", "positions:", "summary:", "totals:"};
  for (size_t i = 0; i < PK_COUNT(keys); i++)
    if (pk_callgrind_take(&line, keys[i]))
      return true;
  return false;
}

static struct pk_str take_word(struct pk_str *rest) {
  struct pk_str word = {rest->data};
  while (word.size < rest->size && !pk_is_blank(word.data[word.size]))
    word.size++;
  *rest = pk_str_trim(pk_str_skip(*rest, word.size));
  return word;
}

static struct pk_error *read_positions(struct pk_callgrind_header *header, struct pk_str words) {
  struct pk_str rest = words;
  header->address_count = pk_callgrind_take(&rest, "instr");
  header->address_count += pk_callgrind_take(&rest, "bb");
  header->lacks_lines = !pk_callgrind_take(&rest, "line");
  if (rest.size || !words.size)
    return pk_error_new("expected positions out of 'instr bb line', not '%.*s'", PK_EXCERPT(words));
  return NULL;
}

static void read_events(struct pk_callgrind_header *header, struct pk_str words) {
  header->events.size = 0;
  while (words.size)
    PK_PUSH(header->events, (struct pk_callgrind_event){
                                pk_intern_text(header->profile->functions, take_word(&words))});
}

// NAME [= FORMULA] [: LONG NAME]
static void read_long_name(struct pk_callgrind_header *header, struct pk_str rest) {
  struct pk_functions *functions = header->profile->functions;
  uint32_t name = pk_intern_text(functions, pk_str_trim(pk_str_take_until(&rest, ':')));
  pk_remap_set(&header->long_names, name, pk_intern_text(functions, pk_str_trim(rest)));
}

// The estimator says anew that stacks are estimated.
static void read_note(struct pk_provenance *provenance, struct pk_str note) {
  static const unsigned estimates[] = {PK_ESTIMATED_STACKS, PK_ESTIMATED_TOTALS, PK_ESTIMATED_SELF};
  unsigned implied = 0;
  for (size_t i = 0; i < PK_COUNT(estimates); i++) {
    implied |= estimates[i];
    if (pk_str_equal(note, pk_str_of(pk_estimate_notice(implied)))) {
      provenance->estimates |= implied;
      return;
    }
  }
  // The words of the first release.
  if (pk_str_equal(note, PK_STR("stacks are estimated from call counts")))
    provenance->estimates |= PK_ESTIMATED_STACKS | PK_ESTIMATED_TOTALS;
  else
    pk_provenance_note(provenance, "%.*s", (int)note.size, note.data);
}

static struct pk_error *read_id(struct pk_str text, uint64_t *id) {
  return pk_parse_u64(text, id) ? NULL : pk_error_new("'%.*s' is not an id", PK_EXCERPT(text));
}

// The command line is left out, since people publish their reports.
struct pk_error *pk_callgrind_read_header_line(struct pk_callgrind_header *header,
                                               struct pk_str line) {
  if (pk_callgrind_take(&line, "version:")) {
    struct pk_str rest = line, major = pk_str_take_until(&rest, '.');
    if (!pk_str_equal(major, PK_STR("0")) && !pk_str_equal(major, PK_STR("1")))
      return pk_error_new("version %.*s of the callgrind format is not known", PK_EXCERPT(line));
  } else if (pk_callgrind_take(&line, "creator:")) {
    if (pk_str_equal(line, PK_STR(PK_CALLGRIND_CREATOR)))
      header->writer = PK_PROFKIT;
    else
      header->writer = pk_callgrind_take(&line, "callgrind-") ? PK_CALLGRIND : PK_OTHER_WRITER;
  } else if (pk_callgrind_take(&line, "desc: I1 cache:")) {
    if (header->writer == PK_OTHER_WRITER && line.size)
      header->writer = PK_CACHEGRIND;
  } else if (pk_callgrind_take(&line, "pid:")) {
    return read_id(line, &header->labels.process);
  } else if (pk_callgrind_take(&line, "thread:")) {
    header->labels.has_thread = true;
    return read_id(line, &header->labels.thread);
  } else if (pk_callgrind_take(&line, "positions:")) {
    return read_positions(header, line);
  } else if (pk_callgrind_take(&line, "events:")) {
    read_events(header, line);
  } else if (pk_callgrind_take(&line, "event:")) {
    read_long_name(header, line);
  } else if (header->writer == PK_PROFKIT && pk_callgrind_take(&line, PK_CALLGRIND_NOTE)) {
    read_note(&header->profile->provenance, line);
  } else if (pk_callgrind_take(&line, PK_CALLGRIND_NO_CALLS)) {
    header->lacks_calls = true;
  }
  return NULL;
}

// Our long names are such as `wall time (ns)`.
static void describe_own_column(struct pk_str long_name, struct pk_column_key *key) {
  static const char *const clocks[] = {"wall", "CPU", "GPU"};
  key->unit = PK_UNIT_COUNT;
  if (pk_str_drop_suffix(&long_name, " (ns)"))
    key->unit = PK_UNIT_NANOSECONDS;
  else if (pk_str_drop_suffix(&long_name, " (bytes)"))
    key->unit = PK_UNIT_BYTES;
  key->name = long_name;
  struct pk_str first = take_word(&long_name);
  for (size_t i = 0; key->unit == PK_UNIT_NANOSECONDS && i < PK_COUNT(clocks); i++) {
    if (long_name.size && pk_str_equal(first, pk_str_of(clocks[i]))) {
      key->clock = clocks[i];
      key->name = long_name;
    }
  }
}

static struct pk_column_key describe_column(const struct pk_callgrind_header *header,
                                            uint32_t name) {
  const struct pk_functions *functions = header->profile->functions;
  uint32_t long_text = pk_remap_get(&header->long_names, name);
  struct pk_str long_name = pk_text(functions, long_text == PK_NO_ID ? PK_NO_TEXT : long_text);
  struct pk_column_key key = {.name = pk_text(functions, name), .alias = pk_text(functions, name)};
  if (header->writer == PK_PROFKIT && long_name.size) {
    describe_own_column(long_name, &key);
  } else if (pk_str_equal(key.name, PK_STR("Ir"))) {
    key.name = PK_STR("instructions");
  } else if (pk_str_equal(key.name, PK_STR("ns"))) {
    key.name = PK_STR("time");
    key.unit = PK_UNIT_NANOSECONDS;
  } else if (pk_str_ends_with(long_name, " ns)")) {
    key.unit = PK_UNIT_NANOSECONDS;
  }
  // Valgrind counts or simulates all events but the times of system calls.
  bool is_valgrinds = header->writer == PK_CALLGRIND || header->writer == PK_CACHEGRIND;
  key.is_exact = pk_str_equal(key.alias, PK_STR("Ir")) ||
                 (is_valgrinds && !pk_str_ends_with(key.alias, "Time"));
  return key;
}

struct pk_error *pk_callgrind_add_columns(struct pk_callgrind_header *header) {
  if (!header->events.size)
    return pk_error_new("expected an 'events:' line that names what is counted");
  PK_FOR_EACH (event, header->events) {
    struct pk_column_key key = describe_column(header, event->name);
    key.is_default = event == header->events.data;
    PK_TRY(pk_profile_add_column(header->profile, key, &event->column));
    for (const struct pk_callgrind_event *other = header->events.data; other < event; other++)
      if (other->column == event->column)
        return pk_error_new("the event '%.*s' is named twice", PK_EXCERPT(key.name));
  }
  return NULL;
}
