// Chrome's trace-event JSON. Each file has its own processes, and its time starts at 0.
#include "importer.h"

#include "chrome/trace.h"
#include "clock.h"
#include "gpu_json.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

struct settings {
  int clock;
  bool ignores_detail;
};

static void list_options(void *memory, struct pk_option_vector *options) {
  struct settings *settings = memory;
  const struct pk_option own[] = {
      pk_clock_option(&settings->clock),
      {"no-detail", 0, NULL, "name clang's -ftime-trace slices only by their kind of work",
       .on = &settings->ignores_detail},
  };
  PK_APPEND(*options, own, PK_COUNT(own));
}

// Removes white space and then the character, if that is next.
static bool take_char(struct pk_str *text, char wanted) {
  while (text->size && (pk_is_blank(text->data[0]) || text->data[0] == '\n'))
    *text = pk_str_skip(*text, 1);
  bool is_next = text->size && text->data[0] == wanted;
  *text = pk_str_skip(*text, is_next);
  return is_next;
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  struct pk_str rest = probe->head;
  bool is_array = take_char(&rest, '[');
  if (!take_char(&rest, '{') || !(take_char(&rest, '"') || take_char(&rest, '}')) ||
      pk_is_gpu_json(probe))
    return PK_NOT_MINE;
  if (pk_str_contains(probe->head, is_array ? PK_STR("\"ph\"") : PK_STR("\"traceEvents\"")))
    return PK_SURE;
  return !is_array && probe->size > probe->head.size ? PK_MAYBE : PK_NOT_MINE;
}

// Tells the user, and the profile if there is one.
static void report_count(const struct pk_input *input, struct pk_profile *profile, uint64_t count,
                         const char *what) {
  if (!count)
    return;
  pk_warn("%s: %s: %" PRIu64, input->name, what, count);
  if (profile)
    pk_provenance_note(&profile->provenance, "The input has %s.", what);
}

static struct pk_error *read_slices(const struct pk_import *import, struct pk_input *input,
                                    struct pk_profile *profile, struct pk_chrome_trace *trace) {
  const struct settings *settings = import->settings;
  trace->ignores_detail = settings->ignores_detail;
  PK_TRY(pk_chrome_read_events(trace, input));
  if (settings->ignores_detail && !trace->is_from_llvm)
    return pk_error_new("%s is not from -ftime-trace, so --no-detail does not apply; leave it out",
                        input->name);
  PK_TRY(pk_chrome_pair_events(trace));
  report_count(input, profile, trace->stray_ends, "ends of slices that never began, left out");
  report_count(input, profile, trace->unfinished, "slices whose end was not recorded");
  return NULL;
}

static struct pk_error *choose_kind(const struct pk_import *import,
                                    const struct pk_chrome_trace *trace, enum pk_track_kind *kind) {
  const struct settings *settings = import->settings;
  const uint64_t *counts = trace->counts;
  if (!pk_uses_gpu_clock(settings->clock, counts[PK_TRACK_KERNELS])) {
    *kind = !counts[PK_TRACK_HOST] && counts[PK_TRACK_ASYNC] ? PK_TRACK_ASYNC : PK_TRACK_HOST;
    return NULL;
  }
  *kind = PK_TRACK_KERNELS;
  if (!counts[PK_TRACK_KERNELS])
    return pk_error_new("--clock=gpu: the trace has no kernels; leave it out");
  if (import->threads.ids.keys.size)
    return pk_error_new("--thread: the kernels of a Chrome trace have no thread; add --clock=cpu");
  return NULL;
}

static void describe_costs(const struct pk_chrome_trace *trace, enum pk_track_kind kind,
                           struct pk_provenance *provenance) {
  for (struct pk_str rest = pk_buffer_str(&trace->caveats); rest.size;) {
    struct pk_str line = pk_str_take_until(&rest, '\n');
    pk_provenance_note(provenance, "%.*s", PK_EXCERPT(line));
  }
  if (kind == PK_TRACK_KERNELS && trace->counts[PK_TRACK_HOST])
    pk_provenance_note(provenance, "Only kernels are counted; --clock=cpu gives the host's time.");
  if (kind == PK_TRACK_HOST && trace->counts[PK_TRACK_ASYNC])
    pk_provenance_note(provenance, "Asynchronous slices are on no thread, and are not counted.");
  if (kind == PK_TRACK_ASYNC)
    pk_provenance_note(provenance, "The slices are asynchronous, so their times may overlap.");
}

static struct pk_error *add_file(struct pk_import *import, struct pk_input *input,
                                 struct pk_profile *profile) {
  PK_AUTO(pk_chrome_trace) trace = {profile->functions};
  PK_TRY(read_slices(import, input, profile, &trace));
  enum pk_track_kind kind = PK_TRACK_HOST;
  PK_TRY(pk_error_within(choose_kind(import, &trace, &kind), "%s", input->name));
  if (!trace.counts[kind])
    report_count(input, NULL, trace.skipped, "no slices, but events of kinds that are not read");
  describe_costs(&trace, kind, &profile->provenance);
  return pk_error_within(
      pk_chrome_add_costs(&trace, kind, import->period, &import->threads, profile), "%s",
      input->name);
}

static struct pk_error *read_files(struct pk_import *import, struct pk_profile *profile) {
  const struct settings *settings = import->settings;
  if (settings->ignores_detail)
    pk_provenance_add_filter(&profile->provenance, "no-detail", NULL);
  return pk_import_each(import, add_file, profile);
}

static struct pk_error *emit_files(struct pk_import *import, struct pk_timeline *timeline) {
  const struct settings *settings = import->settings;
  PK_TRY(pk_check_timeline_clock(settings->clock));
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_AUTO(pk_chrome_trace) trace = {timeline->functions, .keeps_arguments = true};
    PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(pk_input_blame_change(input, read_slices(import, input, NULL, &trace)));
    pk_input_report_loss(input);
    report_count(input, NULL, trace.skipped, "flows, counters and other events, left out");
    PK_TRY(pk_chrome_emit_timeline(&trace, &import->threads, timeline));
  }
  return NULL;
}

const struct pk_importer pk_chrome_importer = {
    .name = "chrome",
    .description = "a Chrome trace",
    .advice = "this is a Chrome trace; prof-report and prof-convert read it",
    .probe = probe,
    .gives = PK_GIVES_THREADS | PK_GIVES_TIMES,
    .settings_size = sizeof(struct settings),
    .list_options = list_options,
    .read = read_files,
    .emit = emit_files,
};
