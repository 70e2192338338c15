// A profile's value columns, and the choice among them.
#include "profkit/model/profile.h"

enum { COLUMN_LIMIT = 1000 };

uint32_t pk_profile_find_column(const struct pk_profile *profile, const char *name) {
  for (uint32_t column = 0; column < profile->columns.size; column++)
    if (strcmp(profile->columns.data[column].name, name) == 0)
      return column;
  return PK_NO_ID;
}

static bool is_gpu_time(const struct pk_value_column *column) {
  return column->clock && strcmp(column->clock, "GPU") == 0;
}

bool pk_columns_are_comparable(const struct pk_value_column *a, const struct pk_value_column *b) {
  if (a->unit == PK_UNIT_NANOSECONDS && b->unit == PK_UNIT_NANOSECONDS)
    return !a->clock || !b->clock || is_gpu_time(a) == is_gpu_time(b);
  return a->unit == b->unit && strcmp(a->name, b->name) == 0;
}

void pk_put_measure(struct pk_buffer *out, const struct pk_value_column *column) {
  if (!column->clock)
    pk_put_format(out, "%s", column->name);
  else if (strcmp(column->name, "time") == 0 || strcasecmp(column->name, column->clock) == 0)
    pk_put_format(out, "%s time", column->clock);
  else
    pk_put_format(out, "%s time (%s)", column->clock, column->name);
}

static const char *keep_text(struct pk_profile *profile, struct pk_str text) {
  return pk_text(profile->functions, pk_intern_text(profile->functions, text)).data;
}

// A name may be typed in any letter case, and without the modifiers that perf appends, as in
// `cycles:u`.
static bool is_asked_for(const struct pk_profile *profile, const struct pk_value_column *column) {
  size_t size = profile->event ? strlen(profile->event) : 0;
  if (size && column->alias && strcasecmp(column->alias, profile->event) == 0)
    return true;
  return size && strncasecmp(column->name, profile->event, size) == 0 &&
         (!column->name[size] || column->name[size] == ':');
}

static bool has_default(const struct pk_profile *profile) {
  return profile->default_column < profile->columns.size &&
         profile->columns.data[profile->default_column].is_default;
}

struct pk_error *pk_profile_add_column(struct pk_profile *profile, struct pk_column_key key,
                                       uint32_t *column) {
  struct pk_value_column new = {.name = keep_text(profile, key.name),
                                .alias = key.alias.size ? keep_text(profile, key.alias) : NULL,
                                .clock =
                                    key.clock ? keep_text(profile, pk_str_of(key.clock)) : NULL,
                                .unit = key.unit,
                                .is_exact = key.is_exact,
                                .is_in_input = true,
                                .is_default = key.is_default && !has_default(profile)};
  *column = pk_profile_find_column(profile, new.name);
  if (*column != PK_NO_ID) {
    struct pk_value_column *old = &profile->columns.data[*column];
    old->is_in_input = true;
    old->is_exact &= new.is_exact;
    if (old->unit != new.unit || (old->clock && new.clock && old->clock != new.clock))
      return pk_error_new("'%s' is not measured as in the inputs before, so they cannot be added",
                          new.name);
    return NULL;
  }
  if (key.is_default && !new.is_default && !profile->event)
    return pk_error_new("this measures %s, and the inputs before it %s; they cannot be added",
                        new.name, profile->columns.data[profile->default_column].name);
  if (profile->columns.size == COLUMN_LIMIT)
    return pk_error_new("there are more than %d events", COLUMN_LIMIT);
  new.is_kept = profile->details & PK_KEEP_ALL_COLUMNS || strcmp(new.name, PK_CALLS) == 0 ||
                (profile->event ? is_asked_for(profile, &new) : new.is_default);
  *column = (uint32_t)profile->columns.size;
  if (new.is_default)
    profile->default_column = *column;
  PK_PUSH(profile->columns, new);
  return NULL;
}

uint32_t pk_profile_add_calls_column(struct pk_profile *profile) {
  uint32_t column = pk_profile_find_column(profile, PK_CALLS);
  if (column != PK_NO_ID)
    return column;
  PK_PUSH(profile->columns,
          (struct pk_value_column){.name = PK_CALLS, .is_exact = true, .is_kept = true});
  return (uint32_t)profile->columns.size - 1;
}

struct pk_error *pk_profile_chosen_column(const struct pk_profile *profile, uint32_t *column) {
  if (!profile->columns.size)
    return pk_error_new("nothing is measured in %s", pk_provenance_title(&profile->provenance));
  *column =
      profile->event ? pk_profile_find_column(profile, profile->event) : profile->default_column;
  for (uint32_t i = 0; *column == PK_NO_ID && i < profile->columns.size; i++)
    if (is_asked_for(profile, &profile->columns.data[i]))
      *column = i;
  if (*column != PK_NO_ID)
    return NULL;
  struct pk_error *error = pk_error_new("--event: there is no '%s' in %s, only", profile->event,
                                        pk_provenance_title(&profile->provenance));
  PK_FOR_EACH (other, profile->columns)
    pk_put_format(&error->message, "%s %s", other == profile->columns.data ? "" : ",", other->name);
  return error;
}

struct pk_error *pk_profile_finish_input(struct pk_profile *profile, const char *name) {
  bool has_columns = false;
  PK_FOR_EACH (column, profile->columns)
    has_columns |= column->is_in_input;
  // Calls are not an event of any one input.
  if (!has_columns || (profile->event && strcasecmp(profile->event, PK_CALLS) == 0))
    return NULL;
  uint32_t chosen;
  PK_TRY(pk_profile_chosen_column(profile, &chosen));
  const struct pk_value_column *wanted = &profile->columns.data[chosen];
  if (!wanted->is_in_input)
    return pk_error_new("%s does not measure %s, as the inputs before it do; they cannot be added",
                        name, wanted->name);
  PK_FOR_EACH (column, profile->columns)
    column->is_in_input = false;
  return NULL;
}
