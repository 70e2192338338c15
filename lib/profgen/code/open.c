#include "state.h"

#include <elf.h>
#include <unistd.h>

static struct pk_error *open_elf(const char *path, struct pk_companion *file) {
  PK_TRY(pk_input_open(path, false, &file->input));
  PK_TRY(pk_object_open(file->input, &file->object));
  if (file->object->format != PK_OBJECT_ELF)
    return pk_error_new("%s: only ELF files are supported, and this is a %s file", path,
                        file->object->format == PK_OBJECT_PE ? "COFF" : "Mach-O");
  return NULL;
}

static struct pk_error *open_binary(struct pk_code *code) {
  enum { PAGE_SIZE = 4096 };
  const char *path = code->options->binary;
  PK_TRY(open_elf(path, &code->binary));
  const struct pk_object *program = code->facts.program = code->symbols = code->binary.object;
  if (program->machine != EM_X86_64 && program->machine != EM_AARCH64)
    return pk_error_new("%s: only x86-64 and AArch64 are supported, and its ELF machine is %u",
                        path, program->machine);
  code->decode = program->machine == EM_X86_64 ? pk_decode_x86_64 : pk_decode_aarch64;
  code->instruction_alignment = program->machine == EM_X86_64 ? 1 : 4;
  if (!pk_object_has_code(program))
    return pk_error_new("%s holds no code; a separate debug file goes to --debug-binary", path);
  PK_FOR_EACH (segment, program->segments) {
    if (segment->is_code) {
      code->facts.base = segment->address / PAGE_SIZE * PAGE_SIZE;
      return NULL;
    }
  }
  return pk_error_new("%s has no executable segment; give the linked program or library", path);
}

static bool has_probes(const struct pk_object *object) {
  return pk_object_find_section(object, ".pseudo_probe") &&
         pk_object_find_section(object, ".pseudo_probe_desc");
}

static struct pk_error *open_debug_binary(struct pk_code *code) {
  PK_TRY(open_elf(code->options->debug_binary, &code->debug_binary));
  const struct pk_object *program = code->binary.object, *debug = code->debug_binary.object;
  if (program->build_id.size && debug->build_id.size &&
      !pk_str_equal(program->build_id, debug->build_id))
    return pk_error_new("%s is not the debug file of %s: their build ids differ",
                        code->options->debug_binary, code->options->binary);
  if (program->is_stripped || has_probes(debug))
    code->symbols = debug;
  return NULL;
}

struct pk_error *pk_code_open(const struct pk_profgen_options *options,
                              const struct pk_sprof_names *names, struct pk_code **opened) {
  struct pk_code *code = *opened = PK_NEW(struct pk_code, 1);
  code->options = options;
  code->names = names;
  PK_TRY(open_binary(code));
  if (options->debug_binary)
    PK_TRY(open_debug_binary(code));
  if (options->dwp && access(options->dwp, R_OK) != 0)
    return pk_error_from_errno("%s", options->dwp);
  code->uses_probes = !options->ignores_probes && has_probes(code->symbols);
  PK_FOR_EACH (symbol, code->symbols->symbols)
    code->facts.is_flow_sensitive |= strcmp(symbol->name, "__llvm_fs_discriminator__") == 0;
  code->dwarf = pk_dwarf_open(
      options->debug_binary ? code->debug_binary.object : code->binary.object, PK_PATHS_AS_LLVM);
  pk_dwarf_use_package(code->dwarf, options->dwp);
  pk_code_list_functions(code);
  return pk_code_list_stretches(code);
}

struct pk_error *pk_code_check(const struct pk_code *code, struct pk_error *error) {
  const struct pk_companion *files[] = {&code->binary, &code->debug_binary};
  for (size_t i = 0; i < PK_COUNT(files); i++) {
    const struct pk_input *input = files[i]->input;
    if (files[i]->object)
      error = error ? pk_input_blame_change(input, error) : pk_input_check(input);
  }
  return error;
}

void pk_code_close(struct pk_code *code) {
  if (!code)
    return;
  for (size_t i = 0; code->stretches && i < code->stretch_starts.addresses.size; i++) {
    struct pk_decoded_stretch *decoded = code->stretches[i].decoded;
    if (decoded)
      free(decoded->instructions.data);
    free(decoded);
  }
  free(code->stretches);
  pk_address_index_cleanup(&code->stretch_starts);
  free(code->joined.data);
  PK_FOR_EACH (function, code->functions)
    free(function->ranges.data);
  free(code->functions.data);
  pk_idmap_cleanup(&code->function_names);
  free(code->parts.data);
  pk_address_index_cleanup(&code->part_starts);
  pk_idmap_cleanup(&code->frame_names);
  pk_id_vector_cleanup(&code->frame_name_ids);
  pk_arena_cleanup(&code->frames);
  pk_dwarf_close(code->dwarf);
  pk_companion_close(&code->debug_binary);
  pk_companion_close(&code->binary);
  free(code);
}

const struct pk_code_facts *pk_code_facts(const struct pk_code *code) { return &code->facts; }
const struct pk_object *pk_code_object(const struct pk_code *code) { return code->symbols; }
bool pk_code_uses_probes(const struct pk_code *code) { return code->uses_probes; }
