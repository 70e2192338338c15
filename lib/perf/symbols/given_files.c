// The files that the user names, and where in a file a module's offsets lie.
#include "profkit/perf/binaries.h"

#include <sys/stat.h>

struct pk_error *pk_perf_search_start(struct pk_perf_search *search) {
  struct stat status;
  if (search->symfs && (stat(search->symfs, &status) != 0 || !S_ISDIR(status.st_mode)))
    return pk_error_new("--symfs: %s is not a folder", search->symfs);
  if (search->kallsyms && strcmp(search->kallsyms, "-") != 0 &&
      stat(search->kallsyms, &status) != 0)
    return pk_error_from_errno("--kallsyms: %s", search->kallsyms);
  PK_FOR_EACH (path, search->executables) {
    PK_PUSH(search->given, (struct pk_perf_given_file){0});
    struct pk_perf_given_file *file = &PK_LAST(search->given);
    PK_TRY(pk_input_open(*path, false, &file->input));
    PK_TRY(pk_object_open(file->input, &file->object));
    if (file->object->format != PK_OBJECT_ELF)
      return pk_error_new("%s is not an ELF file, as the programs in a perf recording are", *path);
  }
  PK_FOR_EACH (file, search->given)
    PK_FOR_EACH (other, search->given)
      if (other != file && file->object->build_id.size)
        pk_object_offer_debug_file(file->object, other->input->name);
  return NULL;
}

void pk_perf_search_cleanup(struct pk_perf_search *search) {
  PK_FOR_EACH (file, search->given) {
    pk_object_close(file->object);
    pk_input_close(file->input);
  }
  free(search->given.data);
}

bool pk_perf_is_file_of(const struct pk_perf_module *module,
                        const struct pk_perf_given_file *file) {
  const char *name = basename(file->input->name);
  if (module->build_id.size)
    return pk_perf_is_recorded_id(module->build_id, file->object->build_id);
  if (module->kind == PK_PERF_KERNEL)
    return strncmp(name, "vmlinux", strlen("vmlinux")) == 0;
  return strcmp(name, basename(module->path)) == 0;
}

// A separate debug file has the addresses of its segments, but not their offsets. That of the code
// follows from where it was mapped, since an offset and its address agree modulo the alignment.
static uint64_t offset_of(const struct pk_perf_module *module, const struct pk_segment *segment) {
  if (!segment->is_code || segment->file_size == segment->size || !segment->alignment)
    return segment->offset;
  return module->code_offset + (segment->address - module->code_offset) % segment->alignment;
}

// lld's segments share pages, so that one offset may be in two. Code comes first.
bool pk_perf_file_address(const struct pk_perf_module *module, const struct pk_object *object,
                          uint64_t offset, uint64_t *address) {
  bool is_found = false;
  PK_FOR_EACH (segment, object->segments) {
    uint64_t within = offset - offset_of(module, segment);
    if (within >= (segment->is_code ? segment->size : segment->file_size) ||
        (is_found && !segment->is_code))
      continue;
    *address = segment->address + within;
    is_found = true;
  }
  return is_found;
}
