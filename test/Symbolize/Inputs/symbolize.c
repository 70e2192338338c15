// Usage: symbolize PROGRAM THREADS < ADDRESSES
// Prints a line for each hexadecimal address: its symbol, and then the frames, innermost first, as
// name, path, line, column, discriminator, and the function's path and line. Tabs part them all.
// With `locations` in place of THREADS, it prints what a profile gets instead, outermost first.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#endif

#include "profkit/model/labels.h"
#include "profkit/support/base/caller.h"
#include "profkit/support/io/pipeline.h"
#include "profkit/symbolize/module.h"

#include <stdio.h>

enum { ADDRESSES_PER_JOB = 64, LINE_SIZE = 100 };

struct lookup {
  struct pk_symbolizer *symbolizer;
  struct pk_u64_vector addresses;
};

static const char *or_empty(const char *text) { return text ? text : ""; }

static struct pk_error *look_up(void *context, struct pk_job *job) {
  const struct lookup *lookup = context;
  size_t first = job->index * ADDRESSES_PER_JOB;
  for (size_t i = first; i < PK_MIN(first + ADDRESSES_PER_JOB, lookup->addresses.size); i++)
    pk_symbolize(lookup->symbolizer, lookup->addresses.data[i]);
  return NULL;
}

static struct pk_error *print_frames(struct lookup *lookup, unsigned threads) {
  PK_TRY(pk_pipeline_run(
      &(struct pk_pipeline){.stages = {{look_up, PK_IN_PARALLEL}},
                            .context = lookup,
                            .job_count = lookup->addresses.size / ADDRESSES_PER_JOB + 1,
                            .threads = threads}));
  PK_FOR_EACH (address, lookup->addresses) {
    const struct pk_symbol *symbol =
        pk_symbol_table_find(pk_symbolizer_symbols(lookup->symbolizer), *address);
    printf("%s", symbol ? symbol->name : "");
    struct pk_source_frames frames = pk_symbolize(lookup->symbolizer, *address);
    PK_FOR_EACH (frame, frames)
      printf("\t%s\t%s\t%u\t%u\t%u\t%s\t%u", or_empty(frame->function.name),
             or_empty(frame->location.path), frame->location.line, frame->location.column,
             frame->location.discriminator, or_empty(frame->function.path), frame->function.line);
    printf("\n");
  }
  return NULL;
}

static void print_locations(struct lookup *lookup) {
  PK_AUTO(pk_functions) functions = pk_functions_start();
  PK_AUTO(pk_profile) profile = {.functions = &functions, .details = PK_KEEP_SOURCE};
  struct pk_module *module =
      pk_module_open(lookup->symbolizer, &functions, PK_STR("program"), profile.details);
  PK_FOR_EACH (address, lookup->addresses)
    pk_module_add_locations(module, &profile, *address);
  pk_functions_label_all(&functions);
  PK_FOR_EACH (address, lookup->addresses) {
    struct pk_location_ids ids = pk_module_add_locations(module, &profile, *address);
    PK_FOR_EACH (id, ids) {
      struct pk_location location = pk_profile_location(&profile, *id);
      printf("%s%s from line %u at %s:%u", location.is_inlined ? " > " : "",
             pk_function_label(&functions, location.function).data,
             functions.data[location.function].line,
             basename(pk_text(&functions, pk_location_file(&profile, location)).data),
             location.line);
    }
    printf("\n");
  }
  pk_module_close(module);
}

static void lookup_cleanup(struct lookup *lookup) {
  pk_symbolizer_close(lookup->symbolizer);
  pk_u64_vector_cleanup(&lookup->addresses);
}

static struct pk_error *run(const char *path, const char *mode) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, false, &input));
  PK_AUTO(pk_object) *object = NULL;
  PK_TRY(pk_object_open(input, &object));
  PK_AUTO(lookup) lookup = {.symbolizer = pk_symbolizer_open(object, NULL)};
  for (char line[LINE_SIZE]; fgets(line, sizeof line, stdin);)
    PK_PUSH(lookup.addresses, strtoull(line, NULL, 16));
  if (strcmp(mode, "locations") != 0)
    return print_frames(&lookup, (unsigned)strtoul(mode, NULL, 10));
  print_locations(&lookup);
  return NULL;
}

static void show_message(void *context, enum pk_severity severity, struct pk_str message) {
  fprintf(context, "%s%.*s\n", severity == PK_SEVERITY_WARNING ? "warning: " : "",
          PK_EXCERPT(message));
}

int main(int argc, char **argv) {
  const struct pk_caller caller = {.show_message = show_message, .context = stderr};
  PK_AUTO(pk_caller_scope) scope = {pk_set_caller(&caller)};
  struct pk_error *error = argc == 3 ? run(argv[1], argv[2]) : pk_error_new("wrong arguments");
  if (!error)
    return 0;
  show_message(stderr, PK_SEVERITY_ERROR, pk_buffer_str(&error->message));
  pk_error_free(error);
  return 1;
}
