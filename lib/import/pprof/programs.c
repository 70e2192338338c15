#include "programs.h"

#include "profkit/support/base/diagnostics.h"

void pk_pprof_programs_cleanup(struct pk_pprof_programs *programs) {
  PK_FOR_EACH (program, programs->opened) {
    pk_module_close(program->module);
    pk_symbolizer_close(program->symbolizer);
    pk_object_close(program->object);
    pk_input_close(program->input);
  }
  free(programs->opened.data);
  pk_remap_cleanup(&programs->by_mapping);
}

// A file without mappings is taken to have one, which holds the program's own addresses.
static size_t count_mappings(const struct pk_pprof_file *file) {
  return PK_MAX(file->mappings.size, 1);
}

static struct pk_pprof_mapping mapping_at(const struct pk_pprof_file *file, size_t index) {
  return file->mappings.size ? file->mappings.data[index] : (struct pk_pprof_mapping){0};
}

enum fit { NO_FIT, IS_MAIN_PROGRAM, HAS_NAME, HAS_BUILD_ID };

struct match {
  enum fit fit;
  bool is_other_build;
  struct pk_str path;
};

// `build_id` is the program's, in hexadecimal. perf pads one with zeros.
static struct pk_error *match_mapping(const struct pk_pprof_file *file, size_t index,
                                      const struct pk_pprof_program *program,
                                      struct pk_str build_id, struct match *match) {
  struct pk_str recorded_id;
  PK_TRY(pk_pprof_string(file, mapping_at(file, index).file, &match->path));
  PK_TRY(pk_pprof_string(file, mapping_at(file, index).build_id, &recorded_id));
  bool is_same_build =
      build_id.size && strncasecmp(recorded_id.data, build_id.data, build_id.size) == 0;
  match->is_other_build = build_id.size && recorded_id.size && !is_same_build;
  if (is_same_build)
    match->fit = HAS_BUILD_ID;
  else if (strcmp(basename(match->path.data), basename(program->input->name)) == 0)
    match->fit = HAS_NAME;
  else
    match->fit = index ? NO_FIT : IS_MAIN_PROGRAM;
  return NULL;
}

// A program is for the mappings that it fits best. The first mapping is the main program's.
static struct pk_error *assign_mappings(struct pk_pprof_programs *programs, uint32_t id) {
  const struct pk_pprof_file *file = programs->file;
  struct pk_pprof_program *program = &programs->opened.data[id];
  PK_AUTO(pk_buffer) build_id = {0};
  PK_FOR_EACH (byte, program->object->build_id)
    pk_put_format(&build_id, "%02x", (unsigned char)*byte);
  struct match best = {0}, match;
  for (size_t i = 0; i < count_mappings(file); i++) {
    PK_TRY(match_mapping(file, i, program, pk_buffer_str(&build_id), &match));
    best = match.fit > best.fit ? match : best;
  }
  if (best.fit == IS_MAIN_PROGRAM && id)
    return pk_error_new("%s is none of the profile's modules", program->input->name);
  if (best.is_other_build && !programs->settings->forces)
    return pk_error_new("%s has another build id than the profile's %.*s; --force uses it anyway",
                        program->input->name, PK_EXCERPT(best.path));
  for (uint32_t i = 0; i < count_mappings(file); i++) {
    PK_TRY(match_mapping(file, i, program, pk_buffer_str(&build_id), &match));
    if (match.fit == best.fit)
      pk_remap_set(&programs->by_mapping, i, id);
  }
  // The locations that the file names itself have their files and inlined calls too.
  struct pk_profile *profile = programs->profile;
  program->symbolizer = pk_symbolizer_open(program->object, NULL);
  program->module = pk_module_open(program->symbolizer, profile->functions, best.path,
                                   profile->details | PK_KEEP_FILES | PK_KEEP_INLINING);
  return NULL;
}

static struct pk_error *open_programs(struct pk_pprof_programs *programs) {
  PK_FOR_EACH (path, programs->settings->executables) {
    PK_PUSH(programs->opened, (struct pk_pprof_program){0});
    struct pk_pprof_program *program = &PK_LAST(programs->opened);
    PK_TRY(pk_input_open(*path, false, &program->input));
    PK_TRY(pk_object_open(program->input, &program->object));
    PK_TRY(assign_mappings(programs, (uint32_t)programs->opened.size - 1));
  }
  return NULL;
}

// From an address in the process to that in the program's file. For a program that is not moved
// when it is loaded they are the same, and some writers then give no offset.
static bool find_file_address(const struct pk_object *object, struct pk_pprof_mapping mapping,
                              uint64_t *address) {
  bool is_fixed = !object->segments.size || object->segments.data[0].address;
  if (!mapping.limit || (is_fixed && pk_object_find_code(object, *address)))
    return true;
  uint64_t offset = *address - mapping.start + mapping.offset;
  PK_FOR_EACH (segment, object->segments) {
    if (segment->is_code && offset - segment->offset < segment->file_size) {
      *address = offset - segment->offset + segment->address;
      return true;
    }
  }
  return false;
}

struct pk_error *pk_pprof_symbolize(struct pk_pprof_programs *programs,
                                    const struct pk_pprof_location *location,
                                    struct pk_location_ids *ids) {
  const struct pk_pprof_file *file = programs->file;
  *ids = (struct pk_location_ids){0};
  if (!programs->opened.size)
    PK_TRY(open_programs(programs));
  uint32_t mapping = file->mappings.size ? pk_idmap_find(&file->mapping_ids, location->mapping) : 0;
  uint32_t id = pk_remap_get(&programs->by_mapping, mapping);
  if (id == PK_NO_ID)
    return NULL;
  struct pk_pprof_program *program = &programs->opened.data[id];
  uint64_t address = location->address;
  if (find_file_address(program->object, mapping_at(file, mapping), &address))
    *ids = pk_module_add_locations(program->module, programs->profile, address);
  program->has_named |= ids->size > 0;
  return NULL;
}

void pk_pprof_warn_of_unused_programs(const struct pk_pprof_programs *programs) {
  const struct pk_arguments *paths = &programs->settings->executables;
  for (size_t i = 0; i < paths->size; i++)
    if (i >= programs->opened.size || !programs->opened.data[i].has_named)
      pk_warn("%s is not used: %s has no address for it to name", paths->data[i],
              programs->file->input->name);
}
