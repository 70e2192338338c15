// The places in which a module's file may be, in the order in which they are tried.
#include "binaries.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/file.h"

#include <elf.h>
#include <inttypes.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

struct finder {
  const struct pk_perf_recording *recording;
  const struct pk_perf_search *search;
  const struct pk_perf_module *module;
  struct pk_perf_binary *binary;
  const char *root; // --symfs, or empty
  struct pk_buffer path;
};

static void finder_cleanup(struct finder *finder) { pk_buffer_cleanup(&finder->path); }

// Valid until the next call.
static const char *make_path(struct finder *finder, const char *format, ...) PK_PRINTF(2);

static const char *make_path(struct finder *finder, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  finder->path.size = 0;
  pk_put_vformat(&finder->path, format, arguments);
  va_end(arguments);
  return finder->path.data;
}

// `FOLDER/.build-id/ab/cdef...SUFFIX`. perf pads a short id in its cache, and debug folders do not.
static const char *make_id_path(struct finder *finder, const char *folder, struct pk_str id,
                                const char *suffix) {
  make_path(finder, "%s/.build-id/", folder);
  for (size_t i = 0; i < id.size; i++)
    pk_put_format(&finder->path, "%s%02x", i == 1 ? "/" : "", (uint8_t)id.data[i]);
  pk_put_format(&finder->path, "%s", suffix);
  return finder->path.data;
}

// Empty without an id or a home folder.
static const char *make_cache_path(struct finder *finder, const char *suffix) {
  const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
  if (!finder->module->build_id.size || (!chosen && !home))
    return "";
  PK_AUTO(pk_buffer) folder = {0};
  pk_put_format(&folder, "%s%s", chosen ? chosen : home, chosen ? "" : "/.debug");
  return make_id_path(finder, folder.data, finder->module->build_id, suffix);
}

static const char *make_debug_path(struct finder *finder, const char *root, struct pk_str id) {
  PK_AUTO(pk_buffer) folder = {0};
  pk_put_format(&folder, "%s/usr/lib/debug", root);
  return make_id_path(finder, folder.data, id, ".debug");
}

// A recording may name any path, so a device or a pipe must never be opened.
static bool is_regular_file(const char *path, struct stat *status) {
  return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

// Takes the input.
static bool try_input(struct finder *finder, struct pk_input *input) {
  struct pk_perf_binary *binary = finder->binary;
  struct pk_str id = finder->module->build_id;
  struct pk_object *object = NULL;
  struct pk_error *error = pk_object_open(input, &object);
  bool is_elf = !error && object->format == PK_OBJECT_ELF;
  pk_error_free(error);
  if (is_elf && (!id.size || pk_perf_is_recorded_id(id, object->build_id))) {
    binary->own = (struct pk_perf_given_file){input, object};
    binary->object = object;
    return true;
  }
  binary->absence = is_elf ? PK_PERF_OTHER_BUILD : PK_PERF_UNREADABLE;
  pk_object_close(object);
  pk_input_close(input);
  return false;
}

static bool try_file(struct finder *finder, const char *path) {
  struct stat status;
  struct pk_input *input = NULL;
  if (!is_regular_file(path, &status) || !status.st_size)
    return false;
  struct pk_error *error = pk_input_open(path, false, &input);
  if (!error)
    return try_input(finder, input);
  finder->binary->absence = PK_PERF_UNREADABLE;
  pk_error_free(error);
  pk_input_close(input);
  return false;
}

static bool try_given_files(struct finder *finder) {
  PK_FOR_EACH (file, finder->search->given)
    if (pk_perf_is_file_of(finder->module, file) &&
        (!finder->binary->object || pk_object_has_code(file->object)))
      finder->binary->object = file->object;
  return finder->binary->object;
}

// In an old cache the link is the file itself.
static bool try_cache(struct finder *finder, const char *suffix) {
  return try_file(finder, make_cache_path(finder, suffix)) ||
         try_file(finder, make_cache_path(finder, ""));
}

// Without a build id, only the file's age and its inode can tell that it was replaced.
static bool try_recorded_path(struct finder *finder) {
  const struct pk_perf_module *module = finder->module;
  struct stat status;
  if (module->path[0] != '/' || !is_regular_file(module->path, &status))
    return false;
  uint64_t modified =
      (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
  bool is_younger = finder->recording->modified_ns && modified > finder->recording->modified_ns;
  bool is_another = module->inode &&
                    module->device == pk_pair(major(status.st_dev), minor(status.st_dev)) &&
                    module->inode != status.st_ino;
  if (module->build_id.size ||
      !(is_younger || is_another || module->is_deleted || module->is_superseded))
    return try_file(finder, module->path);
  finder->binary->absence = PK_PERF_REPLACED;
  return false;
}

static bool try_debug_folders(struct finder *finder) {
  struct pk_str id = finder->module->build_id;
  return id.size && (try_file(finder, make_debug_path(finder, finder->root, id)) ||
                     (*finder->root && try_file(finder, make_debug_path(finder, "", id))));
}

// With --symfs this machine's own files are used only where a build id vouches for them.
static bool find_file(struct finder *finder) {
  const struct pk_perf_module *module = finder->module;
  if (*finder->root &&
      (try_file(finder, make_path(finder, "%s/%s", finder->root, module->path)) ||
       try_file(finder, make_path(finder, "%s/%s", finder->root, basename(module->path)))))
    return true;
  if ((!*finder->root || module->build_id.size) && try_recorded_path(finder))
    return true;
  return try_cache(finder, "/elf") || try_debug_folders(finder);
}

// The object layer has looked in this machine's debug folder, and beside the file.
static void find_debug_file(struct finder *finder) {
  struct pk_object *object = (struct pk_object *)finder->binary->object;
  if (!finder->binary->own.object || !object->build_id.size)
    return;
  pk_object_offer_debug_file(object, make_cache_path(finder, "/debug"));
  pk_object_offer_debug_file(object, make_cache_path(finder, "/elf"));
  pk_object_offer_debug_file(object, make_debug_path(finder, finder->root, object->build_id));
  pk_object_offer_debug_file(
      object, make_path(finder, "%s/usr/lib/debug%s.debug", finder->root, finder->module->path));
  pk_object_offer_debug_file(
      object, make_path(finder, "%s/usr/lib/debug%s", finder->root, finder->module->path));
  PK_FOR_EACH (file, finder->search->given)
    pk_object_offer_debug_file(object, file->input->name);
}

// A debug file lacks the rules for unwinding and the PLT, so the stripped file is looked for too.
static void find_program(struct finder *finder) {
  if (try_given_files(finder) &&
      (pk_object_has_code(finder->binary->object) || !finder->module->build_id.size))
    return;
  if (find_file(finder))
    find_debug_file(finder);
}

static bool has_this_kernel_release(const struct pk_perf_recording *recording) {
  struct utsname system;
  return recording->kernel_release && uname(&system) == 0 &&
         strcmp(system.release, recording->kernel_release) == 0;
}

// The kernel gives every process the same image, whose section headers come last.
static bool try_own_vdso(struct finder *finder) {
  const ElfW(Ehdr) *image =
      (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
  if (!image || (!finder->module->build_id.size && !has_this_kernel_release(finder->recording)))
    return false;
  size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
  struct pk_input *input;
  pk_warn_of(pk_input_from_bytes("[vdso]", (struct pk_str){(const char *)image, size}, &input));
  return try_input(finder, input);
}

// `may_have_moved` is for a file that is known to be of the recorded kernel.
static bool try_kallsyms(struct finder *finder, const char *path, bool may_have_moved) {
  struct pk_perf_binary *binary = finder->binary;
  struct stat status;
  uint64_t recorded = finder->module->anchor_address, anchor = 0;
  bool is_given = path == finder->search->kallsyms;
  if (!is_given && !is_regular_file(path, &status))
    return false;
  struct pk_error *error = pk_read_kallsyms(&binary->listed, path, finder->module->anchor, &anchor);
  bool is_damaged = error;
  if (is_given)
    binary->error = error;
  else
    pk_warn_of(error);
  binary->kernel_shift = recorded && anchor ? recorded - anchor : 0;
  if (!is_damaged && !binary->listed.symbols.size)
    binary->absence = PK_PERF_HIDDEN;
  if (binary->listed.symbols.size && (may_have_moved || (anchor && anchor == recorded)))
    return true;
  pk_symbol_list_cleanup(&binary->listed);
  binary->listed = (struct pk_symbol_list){0};
  binary->kernel_shift = 0;
  return false;
}

// The notes hold the id after a header that ends in `GNU`.
static bool has_this_kernel_id(struct pk_str id) {
  PK_AUTO(pk_input) *input = NULL;
  struct pk_error *error = pk_input_open("/sys/kernel/notes", false, &input);
  bool has_id = !error && pk_str_contains(pk_buffer_str(&input->head), id);
  pk_error_free(error);
  return has_id;
}

static bool try_installed_kernels(struct finder *finder) {
  static const char *const places[][2] = {{"/usr/lib/debug/boot/vmlinux-", ""},
                                          {"/usr/lib/debug/lib/modules/", "/vmlinux"},
                                          {"/lib/modules/", "/build/vmlinux"},
                                          {"/boot/vmlinux-", ""}};
  const char *release = finder->recording->kernel_release;
  for (size_t i = 0; release && i < PK_COUNT(places); i++)
    if ((*finder->root || finder->module->build_id.size) &&
        try_file(finder,
                 make_path(finder, "%s%s%s%s", finder->root, places[i][0], release, places[i][1])))
      return true;
  return false;
}

static bool find_kernel(struct finder *finder) {
  const struct pk_perf_recording *recording = finder->recording;
  struct pk_str id = finder->module->build_id;
  if (finder->search->kallsyms)
    return try_kallsyms(finder, finder->search->kallsyms, true);
  if (try_cache(finder, "/elf") || try_debug_folders(finder) || try_installed_kernels(finder))
    return true;
  if (recording->folder &&
      try_kallsyms(finder, make_path(finder, "%s/kcore_dir/kallsyms", recording->folder), true))
    return true;
  if (try_kallsyms(finder, make_cache_path(finder, "/kallsyms"), true))
    return true;
  return (id.size ? has_this_kernel_id(id) : has_this_kernel_release(recording)) &&
         try_kallsyms(finder, "/proc/kallsyms", id.size);
}

static bool try_jit_map(struct finder *finder, struct pk_str folder, const char *subfolder) {
  struct stat status;
  const char *path = make_path(finder, "%.*s%sperf-%" PRId32 ".map", (int)folder.size, folder.data,
                               subfolder, finder->module->pid);
  if (!is_regular_file(path, &status))
    return false;
  pk_warn_of(pk_read_jit_map(&finder->binary->listed, path));
  return true;
}

// A map that was kept with the recording comes first, since /tmp may hold that of a later process.
static bool find_jit_map(struct finder *finder) {
  const char *name = finder->recording->name;
  return try_jit_map(finder, pk_str_between(name, basename(name)), "") ||
         (*finder->root && try_jit_map(finder, pk_str_of(finder->root), "/")) ||
         try_jit_map(finder, pk_str_of(finder->root), "/tmp/");
}

void pk_perf_search_for(const struct pk_perf_binaries *binaries,
                        const struct pk_perf_module *module, struct pk_perf_binary *binary) {
  const struct pk_perf_search *search = binaries->search;
  PK_AUTO(finder) finder = {binaries->recording, search, module, binary,
                            .root = search->symfs ? search->symfs : ""};
  if (module->kind == PK_PERF_ANONYMOUS)
    find_jit_map(&finder);
  else if (module->kind == PK_PERF_FILE || module->kind == PK_PERF_KERNEL_MODULE)
    find_program(&finder);
  else if (module->kind == PK_PERF_BPF || try_given_files(&finder))
    return;
  else if (module->kind == PK_PERF_KERNEL)
    find_kernel(&finder);
  else if (!try_cache(&finder, "/vdso"))
    try_own_vdso(&finder);
}
