// pprof's profile.proto, from any writer. One of our own gives back the whole profile that it was
// written from. This file adds the samples and arcs; those in pprof/ prepare that.
#include "importer.h"

#include "perf.h"
#include "pprof/frames.h"
#include "stack_adder.h"

#include <inttypes.h>

// So many frames are allowed in a file of any size.
enum { FREE_FRAMES = 1 << 20 };

struct settings {
  struct pk_perf_settings filters; // first, since the functions of perf.h take it for the whole
  struct pk_pprof_settings programs;
  struct pk_perf_filter *tasks; // from --pid and --comm, while the inputs are read
  bool has_read_file, has_several_runs;
};

static void list_options(void *memory, struct pk_option_vector *options) {
  struct pk_pprof_settings *settings = &((struct settings *)memory)->programs;
  const struct pk_option own[] = {PK_EXE_OPTION(.list = &settings->executables),
                                  PK_FORCE_OPTION(settings->forces)};
  PK_APPEND(*options, own, PK_COUNT(own));
  pk_list_perf_filter_options(memory, options);
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  size_t messages = pk_pprof_count_messages(probe->head);
  if (messages >= 3)
    return PK_SURE;
  return messages ? PK_MAYBE : PK_NOT_MINE;
}

struct pprof_reader {
  struct pk_import *import;
  const struct settings *settings;
  struct pk_perf_filter *tasks;
  struct pk_profile *profile;
  struct pk_pprof_file file;
  struct pk_pprof_header header;
  struct pk_pprof_programs programs;
  struct pk_pprof_frames frames;
  struct pk_stack_adder adder;
  uint64_t frames_left;
  bool has_arc_totals;
  bool wants_latencies; // they are of all calls, and so of no use with a filter

  struct pk_remap roles, texts; // by string: what it means as a key, and its text
  struct pk_labels labels;      // of the last sample
  uint32_t root;
};

static void pprof_reader_cleanup(struct pprof_reader *reader) {
  pk_pprof_file_cleanup(&reader->file);
  pk_pprof_header_cleanup(&reader->header);
  pk_pprof_programs_cleanup(&reader->programs);
  pk_pprof_frames_cleanup(&reader->frames);
  pk_stack_adder_cleanup(&reader->adder);
  pk_remap_cleanup(&reader->roles);
  pk_remap_cleanup(&reader->texts);
}

enum role { NO_ROLE, THREAD, THREAD_NAME, PROCESS, PROCESS_NAME, RUN };

// The format leaves keys to its writers. These are ours, and other common ones.
static enum role role_of(const char *key) {
  static const struct {
    const char *key;
    enum role role;
  } keys[] = {
      {PK_PPROF_THREAD, THREAD},
      {"tid", THREAD},
      {"thread_id", THREAD},
      {"thread id", THREAD},
      {"thread.id", THREAD},
      {PK_PPROF_THREAD_NAME, THREAD_NAME},
      {"thread name", THREAD_NAME},
      {"thread.name", THREAD_NAME},
      {"thread_comm", THREAD_NAME},
      {PK_PPROF_PROCESS, PROCESS},
      {"process_id", PROCESS},
      {"process.pid", PROCESS},
      {PK_PPROF_PROCESS_NAME, PROCESS_NAME},
      {"comm", PROCESS_NAME},
      {PK_PPROF_RUN, RUN},
  };
  for (size_t i = 0; i < PK_COUNT(keys); i++)
    if (strcasecmp(key, keys[i].key) == 0)
      return keys[i].role;
  return NO_ROLE;
}

static uint32_t find_text(struct pprof_reader *reader, uint32_t string) {
  uint32_t text = pk_remap_get(&reader->texts, string);
  if (text != PK_NO_ID)
    return text;
  return pk_remap_set(
      &reader->texts, string,
      pk_intern_text(reader->profile->functions, reader->file.strings.data[string]));
}

// An id may be written as text, and a name may stand under the key for an id.
static struct pk_error *read_label(struct pprof_reader *reader, struct pk_pprof_label label,
                                   struct pk_labels *labels) {
  struct pk_str key, text;
  PK_TRY(pk_pprof_string(&reader->file, label.key, &key));
  PK_TRY(pk_pprof_string(&reader->file, label.text, &text));
  uint32_t role = pk_remap_get(&reader->roles, (uint32_t)label.key);
  if (role == PK_NO_ID)
    role = pk_remap_set(&reader->roles, (uint32_t)label.key, role_of(key.data));
  uint64_t number = label.number;
  bool is_number = !text.size || (text.size <= 20 && pk_parse_u64(text, &number));
  if (role == THREAD && is_number) {
    labels->thread = number;
    labels->has_thread = true;
  } else if (role == THREAD || role == THREAD_NAME) {
    labels->thread_name = find_text(reader, (uint32_t)label.text);
  } else if (role == PROCESS && is_number) {
    labels->process = number;
  } else if (role == PROCESS || role == PROCESS_NAME) {
    labels->process_name = find_text(reader, (uint32_t)label.text);
  } else if (role == RUN && reader->header.is_ours) {
    PK_TRY(pk_check_run_count(number));
    labels->run = (uint32_t)number;
  }
  return NULL;
}

static bool keeps_task(struct pprof_reader *reader, struct pk_labels labels) {
  uint32_t name = labels.thread_name ? labels.thread_name : labels.process_name;
  struct pk_perf_task task = {.pid = labels.process ? (int32_t)labels.process : -1,
                              .tid = -1,
                              .command = pk_text(reader->profile->functions, name)};
  unsigned matches = pk_perf_filter_match(reader->tasks, task);
  reader->tasks->matches |= matches;
  return matches == PK_PERF_MATCHES_ALL;
}

static bool keeps_all_threads(const struct pprof_reader *reader) {
  return !reader->import->threads.ids.keys.size && !reader->tasks->pids.ids.keys.size &&
         !reader->tasks->commands.size;
}

static struct pk_error *find_root(struct pprof_reader *reader, bool *is_kept) {
  struct pk_labels labels = {0};
  PK_FOR_EACH (label, reader->file.sample.labels)
    PK_TRY(read_label(reader, *label, &labels));
  struct pk_thread_filter *filter = &reader->import->threads;
  *is_kept = labels.has_thread ? pk_keeps_thread(filter, labels.thread) : !filter->ids.keys.size;
  *is_kept &= keeps_task(reader, labels);
  if (*is_kept && memcmp(&labels, &reader->labels, sizeof labels) != 0) {
    reader->labels = labels;
    reader->root = pk_profile_add_labels(reader->profile, labels);
  }
  return NULL;
}

static struct pk_error *check_value_count(const struct pprof_reader *reader, size_t count) {
  size_t types = reader->header.columns.size;
  return count == types
             ? NULL
             : pk_error_new("expected a value for each of %zu sample types, and found %zu", types,
                            count);
}

// Scales the values of the sample. As in pprof, it is of no use without a value of the wanted
// events, unless we wrote it without any in order to keep its stack.
static struct pk_error *convert_values(struct pprof_reader *reader, bool *is_useful) {
  struct pk_u64_vector *values = &reader->file.sample.values;
  PK_TRY(check_value_count(reader, values->size));
  bool has_kept = false, has_other = false;
  for (size_t i = 0; i < values->size; i++) {
    struct pk_pprof_column type = reader->header.columns.data[i];
    const struct pk_value_column *column = &reader->profile->columns.data[type.column];
    uint64_t *value = &values->data[i];
    has_other |= !column->is_kept && *value;
    if (!column->is_kept)
      continue;
    if (*value > INT64_MAX)
      return pk_error_new("a sample's %s is negative (%" PRId64 "), as in a difference of two "
                          "profiles; give those two to prof-diff",
                          column->name, (int64_t)*value);
    if (__builtin_mul_overflow(*value, type.factor, value))
      return pk_error_new("a sample's %s does not fit in 64 bits", column->name);
    has_kept |= *value > 0;
  }
  *is_useful = has_kept || (reader->header.is_ours && !has_other);
  return NULL;
}

// A dropped frame takes its callees with it, and its caller gets the cost. As in pprof, frames are
// dropped only below one that is not, so that no stack becomes empty.
static struct pk_error *list_frames(struct pprof_reader *reader) {
  const struct pk_u64_vector *ids = &reader->file.sample.locations;
  struct pk_id_vector *locations = &reader->adder.locations;
  locations->size = 0;
  bool may_drop = false;
  for (size_t i = ids->size; i--;) {
    struct pk_pprof_span span;
    PK_TRY(pk_pprof_find_frames(&reader->frames, ids->data[i], &span));
    if (__builtin_sub_overflow(reader->frames_left, span.count, &reader->frames_left))
      return pk_error_new("with their inlined calls, the stacks have more than %d frames for each "
                          "byte of the profile",
                          PK_PPROF_FRAMES_PER_BYTE);
    const struct pk_pprof_frame *frames = &reader->frames.all.data[span.first];
    for (uint32_t k = 0; k < span.count; k++) {
      if (frames[k].is_dropped && may_drop)
        return NULL;
      may_drop |= !frames[k].is_dropped;
      if (!frames[k].is_inlined || !reader->settings->filters.hides_inlined || !locations->size)
        PK_PUSH(*locations, frames[k].location);
    }
  }
  struct pk_profile *profile = reader->profile;
  if (!locations->size)
    PK_PUSH(*locations, pk_profile_add_entry(profile, pk_functions_add_name(profile->functions,
                                                                            PK_STR(PK_NO_STACK))));
  return NULL;
}

static struct pk_error *add_sample(struct pprof_reader *reader) {
  bool is_kept, is_useful;
  PK_TRY(find_root(reader, &is_kept));
  PK_TRY(convert_values(reader, &is_useful));
  if (!is_kept || !is_useful)
    return NULL;
  PK_TRY(list_frames(reader));
  uint32_t node = pk_add_stack(&reader->adder, reader->profile, reader->root);
  for (size_t i = 0; i < reader->header.columns.size; i++)
    pk_profile_add(reader->profile, node, reader->header.columns.data[i].column,
                   reader->file.sample.values.data[i]);
  return NULL;
}

static struct pk_error *add_arc(struct pprof_reader *reader) {
  const struct pk_pprof_arc *saved = &reader->file.arc;
  if (saved->totals.size)
    PK_TRY(check_value_count(reader, saved->totals.size));
  else if (!(reader->profile->details & PK_KEEP_CALLERS))
    return NULL;
  struct pk_pprof_entry callee;
  PK_TRY(pk_pprof_find_entry(&reader->frames, saved->callee, saved->callee_mapping, &callee));
  struct pk_recorded_arc arc = {.caller = PK_NO_ID,
                                .callee = callee.function,
                                .calls = saved->calls,
                                .run = (uint32_t)saved->run};
  if (saved->caller) {
    struct pk_pprof_span span;
    PK_TRY(pk_pprof_find_frames(&reader->frames, saved->caller, &span));
    arc.caller = reader->frames.all.data[span.first].location;
  }
  uint32_t id = pk_profile_add_arc(reader->profile, arc);
  for (size_t i = 0; i < saved->totals.size; i++)
    pk_profile_add_to_arc(reader->profile, id, reader->header.columns.data[i].column,
                          saved->totals.data[i]);
  reader->has_arc_totals |= saved->totals.size > 0;
  return NULL;
}

static struct pk_error *add_latency(struct pprof_reader *reader) {
  const struct pk_pprof_arc *saved = &reader->file.arc;
  if (saved->totals.size < PK_PPROF_LATENCY_FIGURES)
    return pk_error_new("a function's durations are incomplete");
  struct pk_pprof_entry entry;
  PK_TRY(pk_pprof_find_entry(&reader->frames, saved->callee, saved->callee_mapping, &entry));
  const uint64_t *figures = saved->totals.data;
  struct pk_saved_latency added = {.function = entry.function,
                                   .run =
                                       pk_profile_number_run(reader->profile, (uint32_t)saved->run),
                                   .latency = {.calls = saved->calls,
                                               .min = figures[PK_PPROF_LATENCY_MIN],
                                               .max = figures[PK_PPROF_LATENCY_MAX]}};
  memcpy(added.latency.percentiles, figures + PK_PPROF_LATENCY_MEDIAN,
         sizeof added.latency.percentiles);
  PK_PUSH(reader->profile->saved_latencies, added);
  return NULL;
}

// Arcs are of all threads together.
static struct pk_error *add_field(void *context, const struct pk_proto_field *field) {
  struct pprof_reader *reader = context;
  if (field->number == PK_PPROF_SAMPLE) {
    PK_TRY(pk_pprof_decode_sample(&reader->file, field));
    return add_sample(reader);
  }
  bool is_latency = field->number == PK_PPROF_LATENCY && reader->wants_latencies;
  if ((field->number != PK_PPROF_ARC && !is_latency) || !reader->header.is_ours ||
      !keeps_all_threads(reader))
    return NULL;
  PK_TRY(pk_pprof_decode_arc(&reader->file, field));
  PK_TRY(pk_check_run_count(reader->file.arc.run));
  return is_latency ? add_latency(reader) : add_arc(reader);
}

// The recorder is that of the profile which was saved. Several are listed.
static void add_recorder(struct pprof_reader *reader, bool is_first) {
  struct pk_buffer *recorder = &reader->profile->provenance.recorder;
  struct pk_str name = reader->header.recorder.size ? reader->header.recorder : PK_STR("pprof");
  if (is_first)
    recorder->size = 0;
  if (!pk_str_contains(pk_buffer_str(recorder), name))
    pk_put_format(recorder, "%s%s", is_first ? "" : ", ", name.data);
}

static struct pk_error *finish(struct pprof_reader *reader, bool is_first, bool had_stacks) {
  struct pk_profile *profile = reader->profile;
  struct pk_provenance *provenance = &profile->provenance;
  if (had_stacks && profile->has_recorded_totals != reader->has_arc_totals)
    return pk_error_new("of this and the inputs before it, only some have recorded totals, so they "
                        "cannot be added");
  profile->has_recorded_totals = reader->has_arc_totals;
  profile->has_optional_inlining |= reader->header.has_optional_inlining;
  if (reader->header.has_recorded_totals && !reader->has_arc_totals)
    provenance->estimates |= PK_ESTIMATED_STACKS | PK_ESTIMATED_TOTALS;
  if (keeps_all_threads(reader))
    provenance->thread_count = PK_MAX(provenance->thread_count, reader->header.thread_count);
  if (reader->frames.unnamed_count)
    pk_provenance_note(provenance, "Addresses without a name are shown as their module; --exe "
                                   "names them while the original profile is read.");
  if (!reader->import->shares_executable)
    pk_pprof_warn_of_unused_programs(&reader->programs);
  add_recorder(reader, is_first);
  return pk_pprof_frames_finish(&reader->frames);
}

// The files of one input are parts of one run, unless some hold several.
static void number_runs(struct settings *settings, uint32_t count, struct pk_profile *profile) {
  settings->has_several_runs |= count > 1;
  if (settings->has_read_file && settings->has_several_runs) {
    pk_profile_number_run(profile, 1);
    pk_profile_start_run(profile);
  }
  settings->has_read_file = true;
  pk_profile_number_run(profile, count);
}

static struct pk_error *read_input(struct pk_import *import, struct pk_input *input,
                                   struct pk_profile *profile) {
  struct settings *settings = import->settings;
  bool is_first = !profile->columns.size, had_stacks = pk_calltree_size(&profile->tree);
  PK_AUTO(pprof_reader)
  reader = {.import = import,
            .settings = settings,
            .tasks = settings->tasks,
            .profile = profile,
            .file = {.input = input},
            .programs = {.settings = &settings->programs, .file = &reader.file, .profile = profile},
            .frames = {.file = &reader.file,
                       .header = &reader.header,
                       .programs = &reader.programs,
                       .profile = profile},
            .frames_left = FREE_FRAMES + PK_PPROF_FRAMES_PER_BYTE * input->size,
            .wants_latencies = profile->details & PK_KEEP_DURATIONS && import->paths.size == 1 &&
                               !profile->provenance.filters.size,
            .root = PK_NO_ID};
  PK_TRY(pk_pprof_read_tables(&reader.file));
  struct pk_error *error = pk_pprof_read_header(&reader.file, profile, &reader.header);
  PK_TRY(pk_error_within(error ? error : pk_pprof_frames_start(&reader.frames), "%s", input->name));
  number_runs(settings, (uint32_t)reader.header.run_count, profile);
  PK_TRY(pk_pprof_visit_fields(&reader.file, add_field, &reader));
  return pk_error_within(finish(&reader, is_first, had_stacks), "%s", input->name);
}

static struct pk_error *read_pprof(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(pk_perf_filter) tasks = {0};
  PK_TRY(pk_start_perf_filter(import, &tasks, &profile->provenance));
  // --thread is applied apart from this, since ids may have more than perf's 32 bits.
  struct pk_thread_filter any_thread = {0};
  tasks.threads = &any_thread;
  struct settings *settings = import->settings;
  settings->tasks = &tasks;
  struct pk_error *error = pk_import_each(import, read_input, profile);
  settings->tasks = NULL;
  return error ? error : pk_perf_filter_finish(&tasks);
}

const struct pk_importer pk_pprof_importer = {
    .name = "pprof",
    .description = "a pprof profile",
    .advice = "this is a pprof profile; prof-report reads it",
    .probe = probe,
    .gives = PK_GIVES_THREADS,
    .settings_size = sizeof(struct settings),
    .list_options = list_options,
    .read = read_pprof,
};
