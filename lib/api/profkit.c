// The public interface, which copies the shared models into arrays of stable layout.
#include "profkit/profkit.h"

#include "profkit/analysis/exports.h"
#include "profkit/import/profiles.h"
#include "profkit/support/cli/console.h"

struct profkit_profile {
  struct pk_strpool *names;
  const char *unit;
  struct pk_buffer description;
  uint64_t total;
  bool has_calls, has_estimated_stacks;
  PK_VECTOR(profkit_function) functions;
  PK_VECTOR(profkit_arc) arcs;
  PK_VECTOR(profkit_node) nodes;
};

const char *profkit_version(void) { return PK_VERSION; }

// A profkit_error is a pk_error under its public name.
static profkit_error *publish(struct pk_error *error) {
  if (error && error->cause.size)
    pk_put_format(&error->message, ": %s", error->cause.data);
  return (profkit_error *)error;
}

const char *profkit_error_message(const profkit_error *error) {
  return ((const struct pk_error *)error)->message.data;
}

void profkit_error_free(profkit_error *error) {
  if (error)
    pk_error_free((struct pk_error *)error);
}

struct request {
  struct pk_common_options common;
  struct pk_import_options options;
  struct pk_caller caller;
  const struct pk_caller *outer_caller;
};

static void request_cleanup(struct request *request) {
  pk_import_options_cleanup(&request->options);
  pk_arena_cleanup(&request->common.strings);
  pk_set_caller(request->outer_caller);
}

static void pass_message(void *context, enum pk_severity severity, struct pk_str message) {
  const profkit_options *options = context;
  if (options && options->warn)
    options->warn(options->context, message.data);
  else
    pk_print_message(NULL, severity, message);
}

static struct pk_error *set_flag(struct request *request, const char *flag) {
  struct pk_str value = pk_str_of(flag + strspn(flag, "-"));
  const char *name = pk_arena_copy(&request->common.strings, pk_str_take_until(&value, '=')).data;
  PK_TRY(pk_import_options_set(&request->options, name, strchr(flag, '=') ? value.data : NULL));
  const struct pk_option *option = pk_find_option(pk_import_flags(&request->options), name);
  return pk_output_check_spares(request->common.output, pk_option_file(option, value.data));
}

// The request borrows from the input and the options. `output` is "-" if no file is written.
static struct pk_error *make_request(const profkit_input *input, const profkit_options *options,
                                     const char *output, struct request *request) {
  *request = (struct request){
      .common = {.output = output,
                 .threads = input->threads,
                 .recover = input->recover,
                 .operands = {(const char **)input->paths, input->path_count}},
      .options = {.patterns = {[PK_FOCUS] = input->focus,
                               [PK_IGNORE] = input->ignore,
                               [PK_HIDE] = input->hide},
                  .common = &request->common},
      .caller = {pass_message, .context = (void *)options},
      .outer_caller = pk_set_caller(&request->caller),
  };
  if (!input->path_count)
    return pk_error_new("the input has no paths");
  if (input->executable)
    PK_TRY(pk_import_options_set(&request->options, "exe", input->executable));
  for (size_t i = 0; options && i < options->flag_count; i++)
    PK_TRY(set_flag(request, options->flags[i]));
  PK_TRY(pk_output_check_spares(output, input->executable));
  return pk_check_output_spares_operands(&request->common);
}

static int compare_functions(const void *left, const void *right) {
  const profkit_function *a = left, *b = right;
  if (a->self != b->self)
    return a->self > b->self ? -1 : 1;
  return strcmp(a->name, b->name);
}

static int compare_arcs(const void *left, const void *right) {
  const profkit_arc *a = left, *b = right;
  int order = strcmp(a->caller, b->caller);
  return order ? order : strcmp(a->callee, b->callee);
}

static void copy_functions(const struct pk_costs *costs, profkit_profile *profile) {
  for (uint32_t name = 0; name < costs->functions.size; name++) {
    struct pk_cost cost = costs->functions.data[name].cost;
    if (costs->functions.data[name].is_present)
      PK_PUSH(profile->functions, (profkit_function){pk_costs_label(costs, name).data, cost.self,
                                                     cost.total, cost.calls});
  }
  if (profile->functions.size)
    qsort(profile->functions.data, profile->functions.size, sizeof(profkit_function),
          compare_functions);
}

static void copy_arcs(const struct pk_costs *costs, profkit_profile *profile) {
  PK_FOR_EACH (arc, costs->arcs)
    if (arc->caller != PK_NO_ID)
      PK_PUSH(profile->arcs, (profkit_arc){pk_costs_label(costs, arc->caller).data,
                                           pk_costs_label(costs, arc->callee).data, arc->cost.self,
                                           arc->cost.total, arc->cost.calls});
  if (profile->arcs.size)
    qsort(profile->arcs.data, profile->arcs.size, sizeof(profkit_arc), compare_arcs);
}

static void copy_tree(const struct pk_costs *costs, profkit_profile *profile) {
  PK_FOR_EACH (id, costs->preorder) {
    const struct pk_cost_node *node = &costs->nodes.data[*id];
    PK_PUSH(profile->nodes, (profkit_node){pk_costs_node_label(costs, *id).data, node->depth,
                                           node->cost.self, node->cost.total, node->cost.calls});
  }
}

static struct pk_error *open_profile(const profkit_input *input, const profkit_options *options,
                                     profkit_profile **result) {
  PK_AUTO(request) request = {0};
  PK_TRY(make_request(input, options, "-", &request));
  PK_AUTO(pk_profiles) profiles = {&request.options, PK_KEEP_CALLERS};
  PK_AUTO(pk_costs) costs = {0};
  PK_TRY(pk_profiles_read(&profiles, request.common.operands));
  PK_TRY(pk_profiles_finish(&profiles, PK_WITHIN_BUILD));
  PK_TRY(pk_costs_add_up(&costs, profiles.data, PK_COSTS_IN_ORDER | PK_COSTS_ARCS, input->threads));
  profkit_profile *profile = PK_NEW(profkit_profile, 1);
  *profile = (profkit_profile){.unit = pk_costs_unit(&costs),
                               .total = costs.total,
                               .has_calls = costs.has_calls,
                               .has_estimated_stacks = pk_costs_estimates(&costs)};
  pk_put_costs_heading(&profile->description, &costs);
  pk_put(&profile->description, ".\n");
  pk_put_caveats(&profile->description, &profiles.data->provenance, true);
  pk_put_char(&profile->description, 0);
  copy_functions(&costs, profile);
  copy_arcs(&costs, profile);
  copy_tree(&costs, profile);
  profile->names = profiles.functions.texts;
  profiles.functions.texts = NULL;
  *result = profile;
  return NULL;
}

profkit_error *profkit_open_with(const profkit_input *input, const profkit_options *options,
                                 profkit_profile **profile) {
  *profile = NULL;
  return publish(open_profile(input, options, profile));
}

profkit_error *profkit_open(const profkit_input *input, profkit_profile **profile) {
  return profkit_open_with(input, NULL, profile);
}

void profkit_close(profkit_profile *profile) {
  if (!profile)
    return;
  pk_strpool_free(profile->names);
  pk_buffer_cleanup(&profile->description);
  free(profile->functions.data);
  free(profile->arcs.data);
  free(profile->nodes.data);
  free(profile);
}

const char *profkit_description(const profkit_profile *profile) {
  return profile->description.data;
}

const char *profkit_unit(const profkit_profile *profile) { return profile->unit; }

uint64_t profkit_total(const profkit_profile *profile) { return profile->total; }

bool profkit_has_calls(const profkit_profile *profile) { return profile->has_calls; }

bool profkit_has_estimated_stacks(const profkit_profile *profile) {
  return profile->has_estimated_stacks;
}

const profkit_function *profkit_functions(const profkit_profile *profile, size_t *count) {
  *count = profile->functions.size;
  return profile->functions.data;
}

const profkit_arc *profkit_arcs(const profkit_profile *profile, size_t *count) {
  *count = profile->arcs.size;
  return profile->arcs.data;
}

const profkit_node *profkit_call_tree(const profkit_profile *profile, size_t *count) {
  *count = profile->nodes.size;
  return profile->nodes.data;
}

static struct pk_error *choose_format(const char *name, const char *path, int *format) {
  if (!name) {
    *format = pk_export_for_path(path);
    return *format < 0 ? pk_error_new("%s: the extension names no format", path) : NULL;
  }
  for (*format = 0; *format < PK_EXPORTS; ++*format)
    if (strcmp(pk_export_names[*format], name) == 0)
      return NULL;
  return pk_error_new("there is no format '%s'", name);
}

static struct pk_error *export_input(const profkit_input *input, const profkit_options *options,
                                     const char *name, const char *path) {
  PK_AUTO(request) request = {0};
  int format;
  PK_TRY(make_request(input, options, path, &request));
  PK_TRY(choose_format(name, path, &format));
  return pk_export_inputs(request.common.operands, &request.options, format, 0);
}

profkit_error *profkit_export_with(const profkit_input *input, const profkit_options *options,
                                   const char *format, const char *path) {
  return publish(export_input(input, options, format, path));
}

profkit_error *profkit_export(const profkit_input *input, const char *format, const char *path) {
  return profkit_export_with(input, NULL, format, path);
}
