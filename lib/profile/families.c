// The families of input. Each is a file family_NAME.c, and a row here.
#include "reading.h"

#include "profkit/gmon/profile.h"

#include <sys/stat.h>

extern const struct pk_family pk_gmon_family, pk_sprof_family, pk_xray_family;

// In the order in which they are tried: the surest marks first.
static const struct pk_family *const families[] = {&pk_gmon_family, &pk_rocm_family,
                                                   &pk_sprof_family, &pk_xray_family};

static const struct pk_family *recognize(const struct pk_input *input, bool has_executable) {
  struct pk_str head = pk_buffer_str(&input->head);
  if (has_executable && pk_gmon_fits_old_bsd(head, input->size))
    return &pk_gmon_family;
  for (size_t i = 0; i < PK_COUNT(families); i++)
    if (families[i]->recognize(head))
      return families[i];
  return NULL;
}

struct pk_error *pk_find_family(struct pk_reading *reading) {
  const struct pk_profile_options *options = reading->options;
  const char *path = reading->paths.data[0];
  struct stat status;
  if (options->reads_only_xray || (stat(path, &status) == 0 && S_ISDIR(status.st_mode))) {
    reading->family = options->reads_only_xray ? &pk_xray_family : &pk_rocm_family;
    return NULL;
  }
  PK_TRY(pk_input_open(path, options->common->recover, &reading->first));
  PK_TRY(pk_input_decode_if_marked(reading->first));
  reading->family = recognize(reading->first, options->executable);
  return reading->family
             ? NULL
             : pk_input_unrecognized(
                   reading->first, "not an XRay log, a sample profile, gprof data or ROCm output");
}
