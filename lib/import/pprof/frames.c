#include "frames.h"

#include "profkit/support/base/demangle.h"

void pk_pprof_frames_cleanup(struct pk_pprof_frames *frames) {
  free(frames->all.data);
  free(frames->spans);
  pk_pattern_free(frames->drop);
  pk_pattern_free(frames->keep);
  pk_idmap_cleanup(&frames->entry_ids);
  free(frames->entries.data);
  pk_buffer_cleanup(&frames->scratch);
}

// It must match a whole name.
static struct pk_error *compile(struct pk_pprof_frames *frames, uint64_t index,
                                struct pk_pattern **pattern) {
  struct pk_str text;
  PK_TRY(pk_pprof_string(frames->file, index, &text));
  frames->scratch.size = 0;
  pk_put_format(&frames->scratch, "^(?:%s)$", text.data);
  return text.size ? pk_pattern_new(frames->scratch.data, PK_PATTERN_PERL, pattern) : NULL;
}

struct pk_error *pk_pprof_frames_start(struct pk_pprof_frames *frames) {
  frames->spans = PK_NEW(struct pk_pprof_span, frames->file->locations.size);
  PK_TRY(pk_error_within(compile(frames, frames->file->drop_frames, &frames->drop), "drop_frames"));
  return pk_error_within(compile(frames, frames->file->keep_frames, &frames->keep), "keep_frames");
}

struct pk_error *pk_pprof_frames_finish(const struct pk_pprof_frames *frames) {
  PK_TRY(pk_error_within(pk_pattern_check(frames->drop), "drop_frames"));
  return pk_error_within(pk_pattern_check(frames->keep), "keep_frames");
}

// pprof matches a name up to its parameters.
static bool is_dropped(struct pk_pprof_frames *frames, struct pk_str name) {
  if (!frames->drop)
    return false;
  frames->scratch.size = 0;
  pk_put_demangled(&frames->scratch, name);
  pk_put_char(&frames->scratch, 0);
  char *text = frames->scratch.data + (frames->scratch.data[0] == '.');
  for (char *at = strchr(text, '('); at; at = strchr(at + 1, '(')) {
    if (!pk_str_ends_with(pk_str_between(text, at), "operator") &&
        strncmp(at, "(anonymous namespace)", strlen("(anonymous namespace)")) != 0) {
      *at = 0;
      break;
    }
  }
  return pk_pattern_matches(frames->drop, text) &&
         !(frames->keep && pk_pattern_matches(frames->keep, text));
}

// Writers that know no modules make one mapping without addresses, to give the profile a title.
static struct pk_error *find_module(const struct pk_pprof_frames *frames, uint64_t mapping_id,
                                    struct pk_str *module) {
  const struct pk_pprof_file *file = frames->file;
  *module = PK_STR("");
  // pprof takes a mapping that is missing for none.
  uint32_t index = pk_idmap_find(&file->mapping_ids, mapping_id);
  if (index == PK_NO_ID ||
      (!frames->header->is_ours && file->mappings.size == 1 && !file->mappings.data[0].limit))
    return NULL;
  return pk_pprof_string(file, file->mappings.data[index].file, module);
}

// Lines that are negative or too large are not known.
static uint32_t to_line(uint64_t number) { return number <= INT32_MAX ? (uint32_t)number : 0; }

// Other writers cut the parameters off names, which would merge overloads. So where a symbol
// demangles, that gives the name.
static void choose_name(struct pk_pprof_frames *frames, const struct pk_pprof_function *function,
                        struct pk_function_key *key) {
  if (frames->header->is_ours && function->exact_name.data)
    key->name = function->exact_name;
  if (!key->symbol.size)
    key->symbol = key->name;
  if (frames->header->is_ours && !frames->header->is_mangled)
    return;
  frames->scratch.size = 0;
  pk_put_demangled(&frames->scratch, key->symbol);
  if (!pk_str_equal(pk_buffer_str(&frames->scratch), key->symbol))
    key->name = pk_buffer_str(&frames->scratch);
}

static struct pk_error *add_entry(struct pk_pprof_frames *frames,
                                  const struct pk_pprof_function *function, uint64_t mapping_id,
                                  struct pk_pprof_entry *entry) {
  const struct pk_pprof_file *file = frames->file;
  struct pk_functions *functions = frames->profile->functions;
  struct pk_str lines_file;
  PK_TRY(pk_pprof_string(file, function->file, &lines_file));
  entry->file = pk_intern_text(functions, lines_file);

  struct pk_function_key key = {0};
  if (frames->header->is_ours) {
    uint32_t whole;
    if (function->part_of) {
      PK_TRY(pk_pprof_find(&file->function_ids, "function", function->part_of, &whole));
      function = &file->functions.data[whole];
    }
    key.variant = (uint32_t)function->variant;
    key.is_hash = function->is_hash;
  }
  key.line = to_line(function->line);
  PK_TRY(pk_pprof_string(file, function->name, &key.name));
  PK_TRY(pk_pprof_string(file, function->symbol, &key.symbol));
  PK_TRY(pk_pprof_string(file, function->file, &key.file));
  PK_TRY(find_module(frames, mapping_id, &key.module));
  if (!key.name.size && !key.symbol.size) {
    entry->function = pk_functions_add_whole_module(functions, key.module);
    return NULL;
  }
  entry->is_dropped = is_dropped(frames, key.name.size ? key.name : key.symbol);
  choose_name(frames, function, &key);
  entry->function = pk_functions_add(functions, &key);
  return NULL;
}

struct pk_error *pk_pprof_find_entry(struct pk_pprof_frames *frames, uint64_t function_id,
                                     uint64_t mapping_id, struct pk_pprof_entry *entry) {
  const struct pk_pprof_file *file = frames->file;
  uint32_t function, mapping = pk_idmap_find(&file->mapping_ids, mapping_id);
  PK_TRY(pk_pprof_find(&file->function_ids, "function", function_id, &function));
  uint32_t id = pk_idmap_intern(&frames->entry_ids, pk_pair(function, mapping));
  if (id == frames->entries.size) {
    PK_PUSH(frames->entries, (struct pk_pprof_entry){0});
    PK_TRY(
        add_entry(frames, &file->functions.data[function], mapping_id, &PK_LAST(frames->entries)));
  }
  *entry = frames->entries.data[id];
  return NULL;
}

static void push_frame(struct pk_pprof_frames *frames, struct pk_location location,
                       bool is_dropped) {
  PK_PUSH(frames->all, (struct pk_pprof_frame){pk_profile_add_location(frames->profile, location),
                                               is_dropped, location.is_inlined});
}

static struct pk_error *push_address(struct pk_pprof_frames *frames,
                                     const struct pk_pprof_location *location) {
  const struct pk_profile *profile = frames->profile;
  struct pk_location_ids ids;
  PK_TRY(pk_pprof_symbolize(frames->programs, location, &ids));
  PK_FOR_EACH (id, ids) {
    struct pk_str name =
        pk_function_name(profile->functions, pk_profile_location(profile, *id).function);
    PK_PUSH(frames->all, (struct pk_pprof_frame){*id, is_dropped(frames, name), id != ids.data});
  }
  if (ids.size)
    return NULL;
  const struct pk_pprof_file *file = frames->file;
  uint32_t mapping = pk_idmap_find(&file->mapping_ids, location->mapping);
  struct pk_str module;
  PK_TRY(
      pk_pprof_string(file, mapping == PK_NO_ID ? 0 : file->mappings.data[mapping].file, &module));
  frames->unnamed_count++;
  uint32_t function = pk_functions_add_whole_module(frames->profile->functions, module);
  push_frame(frames, (struct pk_location){.function = function}, false);
  return NULL;
}

struct pk_error *pk_pprof_resolve_location(struct pk_pprof_frames *frames, uint32_t index) {
  const struct pk_pprof_location *location = &frames->file->locations.data[index];
  size_t first = frames->all.size;
  bool is_inlined = frames->header->is_ours && location->is_inlined;
  for (size_t i = location->line_count; i--;) {
    struct pk_pprof_line line = frames->file->lines.data[location->first_line + i];
    if (!line.function)
      continue;
    struct pk_pprof_entry entry;
    PK_TRY(pk_pprof_find_entry(frames, line.function, location->mapping, &entry));
    push_frame(frames,
               (struct pk_location){.function = entry.function,
                                    .line = to_line(line.number),
                                    .file = entry.file,
                                    .is_inlined = is_inlined},
               entry.is_dropped);
    if (frames->header->has_optional_inlining && !pk_profile_adds_inlined_frames(frames->profile))
      break;
    is_inlined = true;
  }
  if (frames->all.size == first)
    PK_TRY(push_address(frames, location));
  frames->spans[index] =
      (struct pk_pprof_span){(uint32_t)first, (uint32_t)(frames->all.size - first)};
  return NULL;
}
