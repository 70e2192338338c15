#include "header.h"

#include <ctype.h>

// All that version 0.1 said of estimates.
#define OLD_ESTIMATE_COMMENT "stacks are estimated from call counts"

enum { COMMENT_LIMIT = 1000 };

static bool take_prefix(struct pk_str *text, const char *prefix) {
  bool is_there = pk_str_starts_with(*text, pk_str_of(prefix));
  *text = pk_str_skip(*text, is_there ? strlen(prefix) : 0);
  return is_there;
}

// They go before those of this reading, in the order in which they were applied.
static void add_filters(struct pk_provenance *provenance, struct pk_str saved) {
  PK_AUTO(pk_buffer) filters = {0};
  pk_put_printable(&filters, saved, "");
  struct pk_str later = pk_buffer_str(&provenance->filters);
  if (pk_str_contains(later, pk_buffer_str(&filters)))
    return;
  pk_put_format(&filters, "%s%s", later.size ? " " : "", later.data);
  provenance->filters.size = 0;
  pk_put_format(&provenance->filters, "%s", filters.data);
}

static void take_count(struct pk_str comment, const char *prefix, uint64_t *greatest) {
  uint64_t count;
  if (take_prefix(&comment, prefix) && pk_parse_u64(comment, &count))
    *greatest = PK_MAX(*greatest, count);
}

static void read_own_comment(struct pk_str comment, struct pk_provenance *provenance,
                             struct pk_pprof_header *header) {
  for (size_t i = 0; i < PK_COUNT(pk_pprof_estimates); i++)
    if (pk_str_equal(comment, pk_str_of(pk_pprof_estimates[i].comment)))
      provenance->estimates |= pk_pprof_estimates[i].estimate;
  provenance->lacks_stacks |= pk_str_equal(comment, PK_STR(PK_PPROF_NO_STACKS));
  header->is_mangled |= pk_str_equal(comment, PK_STR(PK_PPROF_MANGLED));
  header->has_optional_inlining |= pk_str_equal(comment, PK_STR(PK_PPROF_OPTIONAL_INLINING));
  header->has_recorded_totals |= pk_str_equal(comment, PK_STR(PK_PPROF_RECORDED_TOTALS));
  for (size_t i = 0; i < PK_COUNT(pk_pprof_shortfalls); i++)
    if (pk_str_equal(comment, pk_str_of(pk_pprof_shortfalls[i].comment)))
      provenance->shortfalls |= pk_pprof_shortfalls[i].shortfall;
  take_count(comment, PK_PPROF_THREADS, &header->thread_count);
  take_count(comment, PK_PPROF_RUNS, &header->run_count);
  take_count(comment, PK_PPROF_FEWEST_RANKS, &provenance->fewest_ranks);
  take_count(comment, PK_PPROF_MOST_RANKS, &provenance->most_ranks);
  take_count(comment, PK_PPROF_STEPS, &provenance->step_count);
  take_count(comment, PK_PPROF_LOST_KERNELS, &provenance->lost_kernels);
  if (take_prefix(&comment, PK_PPROF_RECORDER))
    header->recorder = comment;
  else if (take_prefix(&comment, PK_PPROF_FILTERS))
    add_filters(provenance, comment);
  else if (take_prefix(&comment, PK_PPROF_NOTE))
    pk_provenance_note(provenance, "%s", comment.data);
}

// Other writers' comments are left out: they name hosts, folders and commands. `own` gets ours.
static struct pk_error *read_comments(const struct pk_pprof_file *file,
                                      struct pk_provenance *provenance,
                                      struct pk_pprof_header *header, struct pk_str_vector *own) {
  PK_AUTO(pk_idmap) seen = {0};
  PK_FOR_EACH (index, file->comments) {
    struct pk_str comment;
    PK_TRY(pk_pprof_string(file, *index, &comment));
    if (pk_str_equal(comment, PK_STR(OLD_ESTIMATE_COMMENT)))
      provenance->estimates |= PK_ESTIMATED_STACKS | PK_ESTIMATED_TOTALS;
    if (take_prefix(&comment, PK_PPROF_MARK)) {
      if (!pk_str_equal(comment, PK_STR(PK_PPROF_VERSION)))
        return pk_error_new("this is version %.*s of profkit's profile, and only " PK_PPROF_VERSION
                            " is known; use a newer profkit",
                            PK_EXCERPT(comment));
      header->is_ours = true;
    } else if (header->is_ours && pk_idmap_intern(&seen, *index) == own->size) {
      if (own->size == COMMENT_LIMIT)
        return pk_error_new("there are more than %d comments", COMMENT_LIMIT);
      PK_PUSH(*own, comment);
      read_own_comment(comment, provenance, header);
    }
  }
  return NULL;
}

// Any other unit is a count.
static const struct unit {
  const char *name, *short_name;
  enum pk_unit unit;
  uint64_t factor;
} units[] = {
    {"nanosecond", "ns", PK_UNIT_NANOSECONDS, 1},
    {"microsecond", "us", PK_UNIT_NANOSECONDS, 1000},
    {"microsecond", "\xce\xbcs", PK_UNIT_NANOSECONDS, 1000},
    {"millisecond", "ms", PK_UNIT_NANOSECONDS, 1000000},
    {"second", "s", PK_UNIT_NANOSECONDS, 1000000000},
    {"sec", "s", PK_UNIT_NANOSECONDS, 1000000000},
    {"minute", "min", PK_UNIT_NANOSECONDS, 60000000000},
    {"hour", "hr", PK_UNIT_NANOSECONDS, 3600000000000},
    {"byte", "b", PK_UNIT_BYTES, 1},
    {"kilobyte", "kb", PK_UNIT_BYTES, 1 << 10},
    {"megabyte", "mb", PK_UNIT_BYTES, 1 << 20},
    {"gigabyte", "gb", PK_UNIT_BYTES, 1 << 30},
};

static struct unit find_unit(struct pk_str name) {
  struct pk_str singular = name;
  pk_str_drop_suffix(&singular, "s");
  for (size_t i = 0; i < PK_COUNT(units); i++)
    if (strcasecmp(name.data, units[i].short_name) == 0 ||
        (singular.size == strlen(units[i].name) && pk_str_ends_with(singular, units[i].name)))
      return units[i];
  return (struct unit){.unit = PK_UNIT_COUNT, .factor = 1};
}

static bool is_word(struct pk_str text) {
  PK_FOR_EACH (c, text)
    if (!isalpha((unsigned char)*c))
      return false;
  return text.size;
}

// The rest of a comment on a sample type, which has null data if there is no such comment.
static struct pk_str find_remark(const struct pk_str_vector *comments, const char *prefix,
                                 const char *type) {
  PK_FOR_EACH (comment, *comments) {
    struct pk_str rest = *comment;
    if (take_prefix(&rest, prefix) && take_prefix(&rest, type) &&
        (!rest.size || take_prefix(&rest, ": ")))
      return rest;
  }
  return (struct pk_str){0};
}

static const char *find_clock(const struct pk_str_vector *comments, const char *type) {
  struct pk_str clock = find_remark(comments, PK_PPROF_CLOCK, type);
  if (is_word(clock))
    return clock.data;
  if (strcasecmp(type, "cpu") == 0)
    return "CPU";
  return strcasecmp(type, "wall") == 0 ? "wall" : NULL;
}

// The one that the file names, or else its last.
static struct pk_error *find_default_type(const struct pk_pprof_file *file, size_t *index) {
  struct pk_str wanted, name;
  PK_TRY(pk_pprof_string(file, file->default_type, &wanted));
  for (*index = 0; *index + 1 < file->types.size; ++*index) {
    PK_TRY(pk_pprof_string(file, file->types.data[*index].name, &name));
    if (wanted.size && pk_str_equal(name, wanted))
      break;
  }
  return NULL;
}

static bool is_taken(const struct pk_pprof_header *header, const struct pk_profile *profile,
                     const char *name) {
  uint32_t column = pk_profile_find_column(profile, name);
  PK_FOR_EACH (earlier, header->columns)
    if (earlier->column == column)
      return true;
  return false;
}

// A type whose name an earlier one has gets its number appended, so that they are not added up.
static struct pk_error *add_column(const struct pk_pprof_file *file, bool is_default,
                                   const struct pk_str_vector *comments, struct pk_profile *profile,
                                   struct pk_pprof_header *header) {
  const struct pk_pprof_type *type = &file->types.data[header->columns.size];
  struct pk_str type_name, unit_name;
  PK_TRY(pk_pprof_string(file, type->name, &type_name));
  PK_TRY(pk_pprof_string(file, type->unit, &unit_name));
  PK_AUTO(pk_buffer) name = {0};
  pk_put_printable(&name, pk_utf8_prefix(type_name.size ? type_name : PK_STR("value"), 500), "");
  pk_put_format(&name, "%s", "");
  while (is_taken(header, profile, name.data))
    pk_put_format(&name, "_%zu", header->columns.size + 1);

  struct unit unit = find_unit(unit_name);
  struct pk_column_key key = {
      .name = pk_buffer_str(&name),
      .unit = unit.unit,
      .clock = unit.unit == PK_UNIT_NANOSECONDS ? find_clock(comments, type_name.data) : NULL,
      .is_default = is_default,
      .is_exact = find_remark(comments, PK_PPROF_EXACT, type_name.data).data};
  PK_TRY(pk_pprof_string(file, header->is_ours ? type->alias : 0, &key.alias));
  struct pk_pprof_column column = {.factor = unit.factor};
  PK_TRY(pk_profile_add_column(profile, key, &column.column));
  struct pk_str weight = find_remark(comments, PK_PPROF_WEIGHT, type_name.data);
  if (weight.size)
    pk_parse_u64(weight, &profile->columns.data[column.column].sample_weight);
  PK_PUSH(header->columns, column);
  return NULL;
}

struct pk_error *pk_pprof_read_header(const struct pk_pprof_file *file, struct pk_profile *profile,
                                      struct pk_pprof_header *header) {
  if (!file->types.size)
    return pk_error_new("there is no sample type; this is no pprof profile, or it is cut short");
  PK_AUTO(pk_str_vector) comments = {0};
  PK_TRY(read_comments(file, &profile->provenance, header, &comments));
  PK_TRY(pk_check_run_count(header->run_count));
  size_t default_type, known_columns = profile->columns.size;
  PK_TRY(find_default_type(file, &default_type));
  for (size_t i = 0; i < file->types.size; i++)
    PK_TRY(add_column(file, i == default_type, &comments, profile, header));

  // An input that lacks the event would otherwise add nothing, in silence.
  uint32_t chosen;
  PK_TRY(pk_profile_chosen_column(profile, &chosen));
  const char *name = profile->columns.data[chosen].name;
  if (known_columns && !is_taken(header, profile, name))
    return pk_error_new(
        "this does not measure %s, as the inputs before it do; they cannot be added", name);
  return NULL;
}
