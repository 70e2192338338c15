#include "profkit/analysis/naming.h"

#include <math.h>

void pk_naming_cleanup(struct pk_naming *naming) {
  pk_strpool_free(naming->modules);
  PK_FOR_EACH (run, naming->runs)
    free(run->modules.data);
  free(naming->runs.data);
}

// A module such as `[vdso]` gets no further brackets.
static bool is_whole_module(struct pk_str name, struct pk_str module) {
  if (pk_str_starts_with(module, PK_STR("[")))
    return pk_str_equal(name, module);
  return pk_str_starts_with(name, PK_STR("[")) && pk_str_drop_suffix(&name, "]") &&
         pk_str_equal(pk_str_skip(name, 1), module);
}

void pk_naming_add_run(struct pk_naming *naming, const struct pk_costs *costs) {
  const struct pk_functions *functions = costs->profile->functions;
  if (!naming->modules)
    naming->modules = pk_strpool_new();
  struct pk_run_naming run = {costs->title};
  for (uint32_t id = 0; costs->total && id < costs->functions.size; id++) {
    struct pk_function_cost function = costs->functions.data[id];
    if (!function.is_present || !functions->data[id].module)
      continue;
    struct pk_str base = pk_str_of(basename(pk_text(functions, functions->data[id].module).data));
    uint32_t index = pk_strpool_intern(naming->modules, base);
    PK_GROW_TO(run.modules, index);
    struct pk_module_naming *module = &run.modules.data[index];
    struct pk_naming_shares *shares =
        is_whole_module(pk_function_name(functions, id), base) ? &module->unnamed : &module->named;
    shares->self += (double)function.cost.self / (double)costs->total;
    shares->total = fmax(shares->total, (double)function.cost.total / (double)costs->total);
    shares->is_present = true;
  }
  PK_PUSH(naming->runs, run);
}

static struct pk_module_naming module_at(const struct pk_run_naming *run, size_t index) {
  return index < run->modules.size ? run->modules.data[index] : (struct pk_module_naming){0};
}

static bool is_present(struct pk_module_naming module) {
  return module.named.is_present || module.unnamed.is_present;
}

static bool matters(struct pk_naming_shares shares, struct pk_naming_question question) {
  return (question.metric == PK_METRIC_SELF ? shares.self : shares.total) > question.floor;
}

// A library that is stripped on both sides has names for some of its code, and is no obstacle. So
// the unnamed cost must have all but vanished in `other`, and have turned up under names.
static bool lacks_names(struct pk_module_naming module, struct pk_module_naming other,
                        struct pk_naming_question question) {
  if (!matters(module.unnamed, question) || !matters(other.named, question) ||
      other.unnamed.self > module.unnamed.self / 10)
    return false;
  return !module.named.is_present ||
         other.named.self - module.named.self > fmax(question.floor, module.unnamed.self / 2);
}

// The costliest module that only `other` has, which may be the same program under another name.
static struct pk_module_naming find_renamed(const struct pk_run_naming *run,
                                            const struct pk_run_naming *other) {
  struct pk_module_naming found = {0};
  for (size_t i = 0; i < other->modules.size; i++)
    if (!is_present(module_at(run, i)) && other->modules.data[i].named.total > found.named.total)
      found = other->modules.data[i];
  return found;
}

struct pk_error *pk_naming_check(const struct pk_naming *naming,
                                 struct pk_naming_question question) {
  const struct pk_run_naming *run = &naming->runs.data[question.run];
  const struct pk_run_naming *other = &naming->runs.data[question.other];
  struct pk_module_naming renamed = find_renamed(run, other);
  for (uint32_t i = 0; i < run->modules.size; i++) {
    struct pk_module_naming counterpart = module_at(other, i);
    if (lacks_names(run->modules.data[i], is_present(counterpart) ? counterpart : renamed,
                    question))
      return pk_error_new("the code of %s has no names in %s, so its functions cannot be compared "
                          "with those in %s; give the file that was recorded with %s",
                          pk_strpool_get(naming->modules, i).data, run->title, other->title,
                          question.flag);
  }
  return NULL;
}
