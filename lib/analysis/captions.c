#include "profkit/analysis/captions.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

void pk_put_cost(struct pk_buffer *out, const struct pk_costs *costs, uint64_t cost) {
  if (costs->is_time)
    pk_put_duration(out, cost);
  else if (costs->column->unit == PK_UNIT_BYTES)
    pk_put_size(out, cost);
  else
    pk_put_u64(out, cost);
}

void pk_put_heading(struct pk_buffer *out, const struct pk_costs *costs) {
  PK_AUTO(pk_buffer) heading = {0};
  pk_put_costs_heading(&heading, costs);
  pk_put_printable(out, pk_buffer_str(&heading), "");
  pk_put(out, ": ");
  pk_put_cost(out, costs, costs->total);
  pk_put_char(out, '\n');
}

void pk_put_opening(struct pk_buffer *out, int format, const struct pk_buffer *lines) {
  if (pk_is_for_people(format))
    pk_put_caption(out, format, pk_buffer_str(lines));
  pk_put(out, format == PK_REPORT_TABLE ? "\n" : "");
}

const char *pk_shared_executable(const struct pk_import_options *options) {
  const char *executable = NULL;
  PK_FOR_EACH (setting, options->settings)
    if (strcmp(setting->name, "exe") == 0)
      executable = setting->value;
  return executable;
}

void pk_tell(struct pk_profiles *profiles, bool has_captions, const char *sentence) {
  if (!has_captions)
    pk_note("%s", sentence);
  PK_FOR_EACH (profile, *profiles)
    pk_provenance_note(&profile->provenance, "%s", sentence);
}

void pk_tell_of_events(struct pk_profiles *profiles, bool has_captions) {
  const struct pk_profile *profile = &PK_LAST(*profiles);
  PK_AUTO(pk_buffer) note = {0};
  for (uint32_t column = 0; !profile->event && column < profile->columns.size; column++) {
    const char *name = profile->columns.data[column].name;
    if (column != profile->default_column && strcmp(name, PK_CALLS) != 0)
      pk_put_format(&note, "%s %s", note.size ? "," : "Other events, for --event:", name);
  }
  if (!note.size)
    return;
  pk_put_format(&note, ".");
  pk_tell(profiles, has_captions, note.data);
}

static bool has_clock(const struct pk_profiles *profiles, const char *wanted) {
  PK_FOR_EACH (profile, *profiles) {
    uint32_t column = 0;
    pk_error_free(pk_profile_chosen_column(profile, &column));
    const char *clock = column < profile->columns.size ? profile->columns.data[column].clock : NULL;
    if (clock && strcmp(clock, wanted) == 0)
      return true;
  }
  return false;
}

void pk_tell_of_clocks(struct pk_profiles *profiles, bool has_captions) {
  if (has_clock(profiles, "CPU") && has_clock(profiles, "wall"))
    pk_tell(profiles, has_captions,
            "CPU time is compared with wall time, which also counts waiting.");
}

// About half of what tracing a call costs lies within that call, so the self time of the cheapest
// function bounds it. A function that takes longer than a microsecond says nothing about it.
static bool put_tracing_note(struct pk_buffer *note, const struct pk_profile *profile) {
  enum { ENOUGH_CALLS = 100, MICROSECOND = 1000 };
  uint32_t time = pk_profile_find_column(profile, "time");
  if (time == PK_NO_ID ||
      !pk_str_equal(pk_buffer_str(&profile->provenance.recorder), PK_STR("xray")))
    return false;
  PK_AUTO(pk_costs) costs = {0};
  pk_costs_add_up_column(&costs, profile, time, 0);
  uint64_t cheapest = UINT64_MAX, calls = 0;
  PK_FOR_EACH (function, costs.functions) {
    calls += function->cost.calls;
    if (function->cost.calls >= ENOUGH_CALLS)
      cheapest = PK_MIN(cheapest, function->cost.self / function->cost.calls);
  }
  if (cheapest > MICROSECOND || 2 * (pk_u128)cheapest * calls <= costs.total / 2)
    return false;
  pk_put(note, "Tracing itself is probably most of this time: XRay's overhead is up to ");
  pk_put_duration(note, 2 * (__int128)cheapest);
  pk_put(note, " a call, and a call takes ");
  pk_put_duration(note, costs.total / calls);
  pk_put_format(note, " on average. That hides slowdowns; record with callgrind or perf.");
  return true;
}

// A busy machine stretches the calls of some runs, so any run may tell.
void pk_tell_of_tracing(struct pk_profiles *profiles, bool has_captions) {
  PK_AUTO(pk_buffer) note = {0};
  for (size_t i = profiles->size; i--;)
    if (put_tracing_note(&note, &profiles->data[i])) {
      pk_tell(profiles, has_captions, note.data);
      return;
    }
}

void pk_tell_of_shared_executable(struct pk_profiles *profiles, bool has_captions) {
  if (pk_shared_executable(profiles->options))
    pk_tell(profiles, has_captions,
            "Both sides took their names from one --exe; if the old one is of another build, name "
            "its program with --old-exe.");
}
