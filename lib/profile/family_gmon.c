#include "reading.h"

#include "profkit/gmon/advice.h"
#include "profkit/gmon/costs.h"

static struct pk_error *read_gmon(struct pk_reading *reading, struct pk_costs *costs) {
  const struct pk_profile_options *options = reading->options;
  if (!options->executable)
    return pk_error_new("%s: gprof data needs its program; name it with --exe",
                        reading->paths.data[0]);
  PK_AUTO(pk_input) *executable = NULL;
  PK_AUTO(pk_object) *object = NULL;
  PK_AUTO(pk_gmon) profile = {0};
  PK_AUTO(pk_gmon_analysis) analysis = {0};
  PK_TRY(pk_input_open(options->executable, false, &executable));
  PK_TRY(pk_object_open(executable, &object));
  PK_TRY(pk_gmon_read(&(struct pk_gmon_files){reading->paths.data, reading->paths.size, object,
                                              .load_offset = options->load_offset,
                                              .threads = options->common->threads,
                                              .recover = options->common->recover,
                                              .first = &reading->first},
                      &profile));
  PK_TRY(pk_gmon_analyze(&profile, object, &(struct pk_gmon_analysis_options){0}, &analysis));
  pk_gmon_propagate(&analysis);
  if (!options->forces)
    PK_TRY(pk_gmon_check_fit(&analysis));
  pk_gmon_explain_gaps(&analysis);
  pk_gmon_costs(&analysis, costs);
  return pk_input_check(executable);
}

const struct pk_family pk_gmon_family = {"gprof data", pk_gmon_recognize, read_gmon,
                                         .options = PK_TAKES_EXE | PK_TAKES_GMON_OPTIONS};
