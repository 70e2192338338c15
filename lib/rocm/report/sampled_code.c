// rocprofv2's PC samples, which are bare addresses, by the kernel, line or instruction that a code
// object has there. Memory: the distinct addresses.
#include "report.h"

#include "profkit/llvm/bridge.h"
#include "profkit/object/amdgpu/code_object.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>
#include <stdio.h>

struct place {
  uint32_t kernel, source, instruction, address; // texts, or PK_NO_ID
  uint64_t samples;
};

struct sampled_code {
  struct pk_code_object *code;
  uint64_t load_base, total, undecoded;
  struct pk_idmap addresses;
  PK_VECTOR(uint64_t) counts; // by id in `addresses`
  struct pk_strpool *texts;
  struct pk_idmap keys;
  PK_VECTOR(struct place) places; // by id in `keys`
};

static void sampled_code_cleanup(struct sampled_code *sampled) {
  pk_code_object_close(sampled->code);
  pk_idmap_cleanup(&sampled->addresses);
  free(sampled->counts.data);
  pk_strpool_free(sampled->texts);
  pk_idmap_cleanup(&sampled->keys);
  free(sampled->places.data);
}

static struct pk_error *count_sample(void *context, const struct pk_roc_event *event) {
  struct sampled_code *sampled = context;
  if (event->address == PK_ROC_NONE)
    return pk_error_new("these samples name instructions and not addresses; --code-object is for "
                        "rocprofv2's");
  uint32_t id = pk_idmap_intern(&sampled->addresses, event->address);
  PK_GROW_TO(sampled->counts, id);
  sampled->counts.data[id]++;
  sampled->total++;
  return NULL;
}

static uint32_t intern(struct sampled_code *sampled, const char *text) {
  return text ? pk_strpool_intern(sampled->texts, pk_str_trim(pk_str_of(text))) : PK_NO_ID;
}

static struct place describe(struct sampled_code *sampled, uint64_t address) {
  char hex[PK_NUMBER_ROOM];
  snprintf(hex, sizeof hex, "0x%" PRIx64, address);
  struct place place = {PK_NO_ID, PK_NO_ID, PK_NO_ID, intern(sampled, hex)};
  if (address < sampled->load_base)
    return place;
  uint64_t offset = address - sampled->load_base;
  struct pk_instruction instruction = pk_code_object_decode(sampled->code, offset);
  const struct pk_symbol *function = pk_code_object_find_function(sampled->code, offset);
  PK_AUTO_FREE char *demangled = function ? pk_cxx_demangle(function->name) : NULL;
  if (function)
    place.kernel = intern(sampled, demangled ? demangled : function->name);
  place.source = intern(sampled, instruction.source);
  place.instruction = intern(sampled, instruction.text);
  return place;
}

static void group_samples(struct sampled_code *sampled, int grouping) {
  for (size_t i = 0; i < sampled->counts.size; i++) {
    struct place place = describe(sampled, sampled->addresses.keys.data[i]);
    uint64_t key = grouping == PK_ROC_BY_KERNEL ? place.kernel
                   : grouping == PK_ROC_BY_LINE ? pk_pair(place.kernel, place.source)
                                                : place.address;
    uint32_t id = pk_idmap_intern(&sampled->keys, key);
    if (id == sampled->places.size)
      PK_PUSH(sampled->places, place);
    sampled->places.data[id].samples += sampled->counts.data[i];
    sampled->undecoded += place.instruction == PK_NO_ID ? sampled->counts.data[i] : 0;
  }
}

static struct pk_cell text_cell(const struct sampled_code *sampled, uint32_t text) {
  return text == PK_NO_ID ? (struct pk_cell){.is_missing = true}
                          : pk_name_cell(pk_strpool_get(sampled->texts, text));
}

static struct pk_error *write_places(const struct sampled_code *sampled,
                                     const struct pk_roc_report_options *options,
                                     struct pk_output *output) {
  static const struct pk_column columns[] = {
      {"kernel", "Kernel", PK_COLUMN_NAME},       {"samples", "Samples", PK_COLUMN_COUNT},
      {"percentage", "Share", PK_COLUMN_PERCENT}, {"source", "Source", PK_COLUMN_NAME},
      {"address", "Address", PK_COLUMN_NAME},     {"instruction", "Instruction", PK_COLUMN_NAME},
  };
  PK_AUTO(pk_table) rows = {columns, options->grouping == PK_ROC_BY_KERNEL ? 3
                                     : options->grouping == PK_ROC_BY_LINE ? 4
                                                                           : PK_COUNT(columns)};
  PK_FOR_EACH (place, sampled->places)
    PK_ADD_ROW(&rows, text_cell(sampled, place->kernel), pk_number_cell(place->samples),
               pk_percent_cell(place->samples, sampled->total), text_cell(sampled, place->source),
               text_cell(sampled, place->address), text_cell(sampled, place->instruction));
  pk_table_sort(&rows, 1);
  return pk_table_write_top(&rows, options->top, options->format, output);
}

struct pk_error *pk_roc_report_sampled_code(struct pk_roc_trace *trace,
                                            const struct pk_roc_report_options *options,
                                            struct pk_output *output) {
  PK_AUTO(sampled_code) sampled = {.load_base = options->load_base, .texts = pk_strpool_new()};

  PK_TRY(pk_code_object_open(options->code_object, &sampled.code));
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_SAMPLE), PK_ROC_EVERYTHING, 0,
                                                   count_sample, &sampled}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_SAMPLE)));
  group_samples(&sampled, options->grouping);
  if (sampled.total && sampled.undecoded == sampled.total)
    return pk_error_new("no sample falls on an instruction of %s with --load-base=0x%" PRIx64
                        "; the first is at 0x%" PRIx64,
                        options->code_object, sampled.load_base, sampled.addresses.keys.data[0]);
  if (sampled.undecoded)
    pk_warn("%" PRIu64 " of %" PRIu64 " samples fall on no instruction of %s", sampled.undecoded,
            sampled.total, options->code_object);
  return write_places(&sampled, options, output);
}
