#include "profkit/export/formats.h"

#define ADDRESS(name) &pk_##name##_export,
#define NAME(name) #name,
const struct pk_export *const pk_exports[] = {PK_EXPORT_TABLE(ADDRESS)};
const char *const pk_export_names[] = {PK_EXPORT_TABLE(NAME) NULL};

void pk_list_exports(const char **names) {
  memcpy((void *)names, (const void *)pk_export_names, sizeof pk_export_names);
}

// The longest extension wins.
int pk_export_for_path(const char *path) {
  int found = -1;
  size_t longest = 0;
  struct pk_str name = pk_str_of(path), unpacked = name;
  pk_str_drop_suffix(&unpacked, ".gz");
  for (int i = 0; i < PK_EXPORTS; i++)
    for (const char *const *extension = pk_exports[i]->extensions; *extension; extension++) {
      size_t length = strlen(*extension);
      if (length > longest &&
          (pk_str_ends_with(name, *extension) || pk_str_ends_with(unpacked, *extension))) {
        found = i;
        longest = length;
      }
    }
  return found;
}

void pk_put_export_names(struct pk_buffer *out, bool are_timelines) {
  const char *names[PK_EXPORTS];
  size_t count = 0;
  for (size_t i = 0; i < PK_EXPORTS; i++)
    if ((pk_exports[i]->timeline_writer != NULL) == are_timelines)
      names[count++] = pk_export_names[i];
  for (size_t i = 0; i < count; i++)
    pk_put_format(out, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", names[i]);
}
